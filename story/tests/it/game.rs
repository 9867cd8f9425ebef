//! A runtime and a story, driven by text.

use sayso::{Config, CueKind, Database, Fact, Mount, Owner, Runtime, SECOND};
use sayso_story::{Error, Event, Level, Story};

pub const DRAGON: &str = include_str!("../../../examples/story/dragon.say");

pub fn compile(script: &str) -> Database {
    let compiled = sayso_compiler::compile_text("story.say", script, &Default::default());
    compiled.database().unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics()))
}

/// Areas from 0 to `exit`, 10 apart.
pub fn line(exit: u32) -> Level {
    let mut level = Level::new(0, exit);
    level.area(0, 0.0);
    (1..=exit).for_each(|area| _ = level.area(area, 0.0).link(area - 1, area, 10.0));
    level
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(8);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

pub struct Game {
    pub runtime: Runtime,
    pub story: Story,
    pub mount: Mount,
}

impl Game {
    pub fn new(script: &str) -> Self {
        Self::with(compile(script), Config::default())
    }

    pub fn with(database: Database, config: Config) -> Self {
        let mut runtime = Runtime::new(config).unwrap();
        let mount = runtime.mount(database).unwrap();
        Self { story: Story::new(&mut runtime).unwrap(), runtime, mount }
    }

    pub fn speaker(&mut self, name: &str) -> sayso::Speaker {
        let (id, name) =
            (self.runtime.speakers().len() as u64 + 1, self.runtime.word(name).unwrap());
        self.runtime.add_speaker(id, name).unwrap()
    }

    /// `Concept key=value ...`
    pub fn parse(&mut self, event: &str) -> (sayso::Word, Vec<Fact>) {
        let mut words = event.split(' ');
        let concept = self.runtime.word(words.next().unwrap()).unwrap();
        let facts = words.flat_map(|fact| fact.split_once('='));
        let fact = |(key, value)| {
            Fact::new(self.runtime.key(key).unwrap(), self.runtime.value(value).unwrap())
        };
        (concept, facts.map(fact).collect())
    }

    pub fn try_event(&mut self, event: &str) -> Result<(), Error> {
        let (concept, facts) = self.parse(event);
        self.story.event(&mut self.runtime, &Event::new(concept).with(&facts))
    }

    /// Events with `; ` between them.
    pub fn events(&mut self, events: &str) -> &mut Self {
        events.split("; ").for_each(|event| self.try_event(event).unwrap());
        self
    }

    pub fn sync(&mut self) -> &mut Self {
        self.story.sync(&mut self.runtime).unwrap();
        self
    }

    /// Of `Quest` or of `Quest.Point`.
    pub fn status(&self, path: &str) -> &'static str {
        let (quest, point) = path.split_once('.').unzip();
        let quest = self.story.quest(quest.unwrap_or(path)).unwrap();
        point.map_or(quest.status(), |point| quest.point(point).unwrap().status()).name()
    }

    /// A fact of the world, or something in its memory, as text.
    pub fn fact(&self, key: &str) -> String {
        let Some(key) = self.runtime.find_key(key) else { return String::new() };
        let fact = self.runtime.facts(Owner::World).unwrap().iter().find(|fact| fact.key == key);
        let value = fact.map_or(self.runtime.recall(Owner::World, key).unwrap(), |fact| fact.value);
        let word = value.as_word().and_then(|word| self.runtime.word_name(word)).map(String::from);
        word.or(value.as_number().map(|number| number.to_string())).unwrap_or_default()
    }

    pub fn journal(&self) -> Vec<&str> {
        self.story.journal().map(|entry| entry.name).collect()
    }

    /// The text of the lines that start in the next 20 seconds.
    pub fn heard(&mut self) -> Vec<String> {
        self.runtime.advance(20 * SECOND).unwrap();
        let mut lines = Vec::new();
        while let Some(cue) = self.runtime.poll() {
            lines.extend((cue.kind() == CueKind::Started).then(|| cue.text().to_owned()));
        }
        lines
    }

    pub fn save(&self) -> Vec<u8> {
        self.story.save(&self.runtime).unwrap()
    }

    pub fn load(&mut self, save: &[u8]) -> Result<Vec<String>, Error> {
        Ok(self.story.load(&mut self.runtime, save)?.iter().map(ToString::to_string).collect())
    }
}
