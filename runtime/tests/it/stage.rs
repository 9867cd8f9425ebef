//! A runtime that is driven by names, and keeps a transcript.

use proptest::test_runner::RngSeed;
use sayso::{Config, CueKind, Database, Fact, Host, Moment, Notice, Outcome, Owner, Request};
use sayso::{Runtime, Speaker, Ticket, Time, Word};
use sayso_compiler::{Options, compile_text};
use std::sync::{Arc, Mutex};

pub fn seconds(seconds: f64) -> Time {
    (seconds * 1e6).round() as Time
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |asked| asked.parse().unwrap());
    proptest::test_runner::Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

/// In these scripts `;` stands for a line end, so that a rule fits on one line of a test.
pub fn build_with(file: &str, script: &str, options: &Options) -> Database {
    let compiled = compile_text(file, &script.replace(';', "\n"), options);
    let mistakes: Vec<_> = compiled.diagnostics().iter().map(ToString::to_string).collect();
    compiled.database().unwrap_or_else(|| panic!("{}", mistakes.join("\n")))
}

pub fn build(file: &str, script: &str) -> Database {
    build_with(file, script, &Options::default())
}

pub fn config(change: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::default();
    config.speakers = 8;
    change(&mut config);
    config
}

/// One cue.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub time: Time,
    pub kind: CueKind,
    pub ticket: Ticket,
    pub speaker: String,
    pub rule: String,
    pub line: String,
    pub payload: Vec<String>,
    /// Each as `listener:what they call the speaker`.
    pub listeners: Vec<String>,
}

pub fn drain(runtime: &mut Runtime, events: &mut Vec<Event>) {
    while runtime.poll().is_some() {
        let cue = runtime.last_cue().unwrap();
        let name = |speaker: Speaker| runtime.word_name(speaker.name()).unwrap().to_string();
        let field = |(field, value)| match value {
            sayso::Payload::Text(text) => format!("{field}={text}"),
            sayso::Payload::Value(value) => match value.as_word() {
                Some(word) => format!("{field}={}", runtime.word_name(word).unwrap()),
                None => format!("{field}={value:?}"),
            },
            _ => unreachable!(),
        };
        events.push(Event {
            time: cue.time(),
            kind: cue.kind(),
            ticket: cue.ticket(),
            speaker: name(cue.speaker()),
            rule: cue.rule().map_or("?", |rule| rule.name()).into(),
            line: cue.line().map_or("?", |line| line.name()).into(),
            payload: cue.payload().map(field).collect(),
            listeners: cue
                .listeners()
                .map(|it| format!("{}:{}", name(it.speaker), it.knows_as))
                .collect(),
        });
    }
}

/// Notes what it is told and asked. Its tests pass if their names start with `Yes`, fail with `No`.
#[derive(Clone, Default)]
pub struct Diary(Arc<Mutex<Vec<String>>>);

impl Diary {
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Host for Diary {
    fn test(&self, name: Word, moment: &Moment<'_>) -> Option<bool> {
        let name = moment
            .word_name(name)
            .filter(|name| name.starts_with("Yes") || name.starts_with("No"))?;
        self.0.lock().unwrap().push(format!("asked {name}"));
        Some(name.starts_with("Yes"))
    }

    fn notice(&self, notice: &Notice<'_>) {
        self.0.lock().unwrap().push(notice.to_string());
    }
}

pub struct Stage {
    pub runtime: Runtime,
    pub events: Vec<Event>,
    pub diary: Diary,
    checked: usize,
}

impl Stage {
    /// Speakers `a`, `b` and `c`, with the ids 1, 2 and 3.
    pub fn new(database: Database, config: Config) -> Self {
        let (mut runtime, diary) = (Runtime::new(config).unwrap(), Diary::default());
        runtime.set_host(Box::new(diary.clone()));
        runtime.mount(database).unwrap();
        for (id, name) in (1..).zip(["a", "b", "c"]) {
            let name = runtime.word(name).unwrap();
            runtime.add_speaker(id, name).unwrap();
        }
        Self { runtime, events: Vec::new(), diary, checked: 0 }
    }

    pub fn say_script(script: &str) -> Self {
        Self::new(build("game.say", script), config(|config| config.listeners = 64))
    }

    pub fn txt_script(script: &str) -> Self {
        let concepts = "criterion Go concept go required; criterion Reply concept reply required;";
        Self::new(build("game.txt", &format!("{concepts}{script}")), config(|_| ()))
    }

    pub fn word(&mut self, name: &str) -> Word {
        self.runtime.word(name).unwrap()
    }

    pub fn speaker(&self, name: &str) -> Speaker {
        let name = self.runtime.find_word(name).unwrap();
        *self.runtime.speakers().iter().find(|speaker| speaker.name() == name).unwrap()
    }

    pub fn speakers(&self, names: &str) -> Vec<Speaker> {
        names.split(' ').map(|name| self.speaker(name)).collect()
    }

    pub fn owner(&self, name: &str) -> Owner {
        if name == "world" { Owner::World } else { self.speaker(name).into() }
    }

    /// From `key=value key=value`.
    pub fn facts(&mut self, text: &str) -> Vec<Fact> {
        let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        pairs
            .map(|(key, value)| {
                Fact::new(self.runtime.key(key).unwrap(), self.runtime.value(value).unwrap())
            })
            .collect()
    }

    pub fn set(&mut self, owner: &str, facts: &str) {
        let facts = self.facts(facts);
        self.runtime.set_facts(self.owner(owner), &facts).unwrap();
    }

    pub fn recall(&mut self, owner: &str, key: &str) -> String {
        let key = self.runtime.key(key).unwrap();
        let value = self.runtime.recall(self.owner(owner), key).unwrap();
        let word = value.as_word().map(|word| self.runtime.word_name(word).unwrap().into());
        word.or(value.as_number().map(|number| number.to_string())).unwrap_or_default()
    }

    /// From `speaker Concept key=value ...`.
    pub fn parse(&mut self, request: &str) -> (Speaker, Word, Vec<Fact>) {
        let mut parts = request.splitn(3, ' ');
        (
            self.speaker(parts.next().unwrap()),
            self.word(parts.next().unwrap()),
            self.facts(parts.next().unwrap_or("")),
        )
    }

    pub fn try_raise(&mut self, request: &str) -> Result<Outcome, sayso::Error> {
        let (speaker, concept, facts) = self.parse(request);
        self.runtime.raise(&Request::new(speaker, concept).with(&facts))
    }

    pub fn raise(&mut self, request: &str) -> Outcome {
        let outcome = self.try_raise(request).unwrap();
        drain(&mut self.runtime, &mut self.events);
        outcome
    }

    pub fn raise_each(&mut self, requests: &[&str]) {
        requests.iter().for_each(|request| _ = self.raise(request));
    }

    pub fn ticket(&mut self, request: &str) -> Ticket {
        match self.raise(request) {
            Outcome::Spoken(ticket) => ticket,
            outcome => panic!("{request}: {outcome:?}"),
        }
    }

    pub fn stimulate(&mut self, concept: &str, perceivers: &str) {
        let concept = self.word(concept);
        self.runtime.stimulate(concept, &[], &self.speakers(perceivers)).unwrap();
    }

    pub fn wait(&mut self, time: f64) {
        self.runtime.advance(seconds(time)).unwrap();
        drain(&mut self.runtime, &mut self.events);
    }

    /// Raises a request `times` times, letting each talk finish, and gives the lines: `-` for silence.
    pub fn lines(&mut self, request: &str, times: usize) -> Vec<String> {
        let once = |_| {
            self.raise(request);
            self.wait(10.0);
            self.started().first().map_or("-".into(), |event| event.line.clone())
        };
        (0..times).map(once).collect()
    }

    /// Saves, and goes on in a new runtime.
    pub fn save_and_load(&mut self) {
        let mut fresh = Runtime::new(self.runtime.config().clone()).unwrap();
        fresh.set_host(Box::new(self.diary.clone()));
        self.runtime.mounts().for_each(|(_, it)| _ = fresh.mount(it.clone()).unwrap());
        assert_eq!(fresh.load(&self.runtime.save().unwrap()).unwrap(), []);
        self.runtime = fresh;
    }

    /// The cues since the last look.
    pub fn unchecked(&mut self) -> &[Event] {
        drain(&mut self.runtime, &mut self.events);
        &self.events[std::mem::replace(&mut self.checked, self.events.len())..]
    }

    pub fn started(&mut self) -> Vec<Event> {
        self.unchecked().iter().filter(|event| event.kind == CueKind::Started).cloned().collect()
    }

    /// The lines since the last look, as `speaker:line@time`, with `speaker:line!why` for each cut.
    pub fn heard(&mut self) -> String {
        let show = |event: &Event| match event.kind {
            CueKind::Started => {
                Some(format!("{}:{}@{}", event.speaker, event.line, event.time as f64 / 1e6))
            }
            CueKind::Stopped(sayso::StopReason::Ended) | CueKind::Chosen => None,
            CueKind::Stopped(reason) => {
                Some(format!("{}:{}!{reason:?}", event.speaker, event.line))
            }
            _ => unreachable!(),
        };
        self.unchecked().iter().filter_map(show).collect::<Vec<_>>().join(" ")
    }

    /// As `heard`, without the times.
    pub fn heard_in_order(&mut self) -> String {
        self.heard()
            .split(' ')
            .map(|line| line.split('@').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
