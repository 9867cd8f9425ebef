//! A game that knows nothing of its rules, and makes whatever calls its choices say.

use crate::choices::Choices;
use sayso::{
    Config, Database, Error, Fact, Host, Key, LineEnds, Moment, Notice, Owner, Query, Request,
    RuleHandle, Runtime, Simd, Speaker, Value, Voices, Word,
};
use sayso_story::Story;

const SPEAKERS: usize = 5;

struct Fickle;

impl Host for Fickle {
    fn test(&self, _: Word, moment: &Moment<'_>) -> Option<bool> {
        Some((moment.time() / 1000).wrapping_add(moment.speaker_id()?).is_multiple_of(2))
    }

    fn notice(&self, notice: &Notice<'_>) {
        notice.to_string();
    }
}

/// Small, so that it is quick to make and capacities run out.
pub fn config(seed: u64) -> Config {
    let mut it = Config::default();
    (it.seed, it.earshot, it.speakers, it.names) = (seed, 6.0, SPEAKERS as u32, 64);
    (it.speaker_facts, it.speaker_memory, it.world_facts, it.world_memory) = (8, 8, 64, 32);
    it.region_facts = 8;
    (it.marks, it.used_lines, it.pending, it.pending_facts) = (24, 24, 12, 8);
    (it.cues, it.listeners, it.conversations, it.members) = (24, 64, 3, 4);
    it.line_ends = if seed % 3 == 2 { LineEnds::Reported } else { LineEnds::Timed };
    it
}

pub struct Game {
    pub runtime: Runtime,
    pub story: Option<Story>,
    concepts: Vec<Word>,
    words: Vec<Word>,
    keys: Vec<Key>,
}

impl Game {
    pub fn new<'a>(
        databases: impl IntoIterator<Item = &'a Database>,
        seed: u64,
    ) -> Result<Self, Error> {
        let mut runtime = Runtime::new(config(seed))?;
        runtime.set_host(Box::new(Fickle));
        for database in databases {
            runtime.mount(database.clone())?;
        }
        for (id, name) in (0..).zip(["a", "b", "c"]) {
            let name = runtime.word(name)?;
            runtime.add_speaker(id, name)?;
        }
        let (concepts, words, keys) = Default::default();
        let mut game = Self { story: None, runtime, concepts, words, keys };
        game.learn_names();
        game.story = Story::new(&mut game.runtime).ok();
        Ok(game)
    }

    pub fn learn_names(&mut self) {
        self.concepts = self.runtime.concepts().collect();
        (self.words, self.keys) = (self.runtime.words().collect(), self.runtime.keys().collect());
    }

    /// Reads all that a tool can list.
    pub fn survey(&self) {
        let runtime = &self.runtime;
        runtime.mount_notices().for_each(|notice| drop(notice.to_string()));
        for rule in runtime.rules() {
            _ = (rule.name(), rule.location(), runtime.find_rule(rule.id()));
        }
        for line in runtime.lines() {
            _ = (
                line.name(),
                line.text(),
                line.duration(),
                line.location(),
                line.payload().count(),
            );
            runtime.find_line(line.id());
        }
        self.concepts.iter().take(4).for_each(|&concept| drop(runtime.keys_read_by(concept)));
    }

    pub fn save(&self) -> Vec<u8> {
        match &self.story {
            Some(story) => story.save(&self.runtime).unwrap(),
            None => self.runtime.save().unwrap(),
        }
    }

    pub fn load(&mut self, save: &[u8]) -> bool {
        match &mut self.story {
            Some(story) => story.load(&mut self.runtime, save).map(|it| shown(&it)).is_ok(),
            None => self.runtime.load(save).map(|it| shown(&it)).is_ok(),
        }
    }

    /// Whatever rules or saves have done to a game, it can load its own save.
    pub fn save_and_load(&mut self) {
        let save = self.save();
        assert!(self.load(&save), "its own save is refused: {:?}", self.runtime.load(&save).err());
    }

    /// Many calls fail, as those on speakers who are gone or parked do.
    pub fn play(&mut self, choices: &[u8]) {
        let choices = &mut Choices(choices);
        while !choices.is_over() {
            match choices.below(16) {
                0..6 => _ = self.ask(choices),
                6..9 => {
                    _ = self.runtime.advance(choices.time());
                    self.update_story();
                }
                9 | 10 => self.poll(),
                11 => _ = self.end_line(choices),
                12 | 13 => self.tell_story(choices),
                _ => _ = self.change_scene(choices),
            }
        }
    }

    pub fn speaker(&self, choices: &mut Choices<'_>) -> Speaker {
        choices.any(self.runtime.speakers()).unwrap_or(Speaker::from_bits(0))
    }

    pub fn word(&self, choices: &mut Choices<'_>) -> Word {
        choices.any(&self.words).unwrap()
    }

    fn concept(&self, choices: &mut Choices<'_>) -> Word {
        let concept = choices.any(&self.concepts).filter(|_| !choices.one_in(16));
        concept.unwrap_or_else(|| self.word(choices))
    }

    pub fn facts(&self, choices: &mut Choices<'_>) -> Vec<Fact> {
        choices.up_to(3, |choices| {
            let value = match choices.below(4) {
                0 => self.word(choices).into(),
                1 => self.speaker(choices).into(),
                _ => Value::number(choices.number()),
            };
            Fact::new(choices.any(&self.keys).unwrap(), value)
        })
    }

    fn ask(&mut self, choices: &mut Choices<'_>) -> Result<(), Error> {
        let (speaker, concept) = (self.speaker(choices), self.concept(choices));
        let (facts, other) = (self.facts(choices), self.speaker(choices));
        let (request, layers) = (Request::new(speaker, concept).with(&facts), [&facts[..]]);
        let (query, runtime) = (Query::new(&layers).concept(concept), &mut self.runtime);
        match choices.below(16) {
            0 => runtime.find_best(&query, &mut [RuleHandle::from_bits(0); 2]).map(drop),
            1 => runtime.find_all(&query.speaker(speaker), |rule, _| _ = rule.name()),
            2 => {
                let moment = runtime.moment(&request)?;
                let rule = runtime.rules().nth(choices.below(16)).map_or("", |rule| rule.name());
                shown(&[moment.explain(2)]);
                shown(&moment.explain_rule(rule));
                Ok(())
            }
            3 | 4 => match runtime.preview(&request)? {
                Some(choice) => runtime.speak(&request, &choice).map(drop),
                None => Ok(()),
            },
            5 | 6 => runtime.stimulate(concept, &facts, &[speaker, other]),
            _ => runtime.raise(&request).map(drop),
        }
    }

    pub fn poll(&mut self) {
        while let Some(cue) = self.runtime.poll() {
            _ = (cue.text(), cue.rule().map(|rule| rule.name()), cue.payload().count());
            cue.listeners().for_each(drop);
            let ticket = cue.ticket();
            self.runtime.find_lines_after(ticket, |line| _ = line.text()).unwrap();
            _ = self.runtime.encode_cue(self.runtime.find_speaker(0), &mut [0; 64]);
        }
    }

    fn end_line(&mut self, choices: &mut Choices<'_>) -> Result<(), Error> {
        let line = self.runtime.current_line(self.speaker(choices))?;
        let (ticket, runtime) = (line.ok_or(Error::StaleTicket)?.ticket(), &mut self.runtime);
        match choices.below(8) {
            0 => runtime.cut_line(ticket),
            1 => runtime.fail_line(ticket),
            2 => runtime.set_duration(ticket, choices.time()),
            3 => runtime.report_point_of_no_return(ticket),
            4 => runtime.move_point_of_no_return(ticket, choices.number()),
            _ => runtime.end_line(ticket),
        }
    }

    fn change_scene(&mut self, choices: &mut Choices<'_>) -> Result<(), Error> {
        let (speaker, other) = (self.speaker(choices), self.speaker(choices));
        let (word, facts) = (self.word(choices), self.facts(choices));
        let (mount, database) = self.runtime.mounts().last().map(|(m, d)| (m, d.clone())).unwrap();
        let owner = choices.pick([speaker.into(), Owner::World, Owner::Region(mount)]);
        let runtime = &mut self.runtime;
        match choices.below(28) {
            0..3 => runtime.add_speaker(choices.below(SPEAKERS) as u64, word).map(drop),
            3 => runtime.remove_speaker(speaker),
            4 | 5 => runtime.set_parked(speaker, choices.one_in(4)),
            6..9 => runtime.set_facts(owner, &facts),
            9 => runtime.clear_facts(owner),
            10 => {
                facts.iter().try_for_each(|&it| runtime.remember(owner, it, Some(choices.time())))
            }
            11 => runtime.set_position(speaker, Some([choices.number(), 0.0, 0.0])),
            12 => runtime.set_place(speaker, choices.one_in(2).then_some(word)),
            13 => runtime.report_safe_moment(speaker),
            14 => runtime.begin_conversation(word, &[speaker, other], None).map(drop),
            15 => {
                let latest = runtime.conversations_of(speaker)?.next();
                runtime.end_conversation(latest.ok_or(Error::StaleConversation)?.0)
            }
            16 => runtime.open_scene(word),
            17 => runtime.close_scene(word),
            18 => runtime.set_known_as(speaker, Some(other), "Stranger"),
            19 => runtime.known_as(speaker, other).map(drop),
            20 => runtime.abandon_talk(speaker),
            21 => runtime.set_simd(choices.any(Simd::ALL.as_ref()).unwrap()),
            22 => runtime.reload(mount, database),
            23 | 24 => {
                let voices =
                    choices.pick([Voices::All, Voices::Concept(word), Voices::Around(speaker)]);
                runtime.set_voice_limit(voices, choices.pick([None, Some(0), Some(1), Some(2)]))
            }
            25 => runtime.set_region_place(mount, choices.one_in(2).then_some(word)),
            26 => {
                let save = runtime.save_speaker(speaker, Default::default())?;
                runtime.remove_speaker(speaker)?;
                runtime.load_speaker(&save).map(drop)
            }
            _ => {
                runtime.unmount(mount)?;
                _ = runtime.advance(choices.time());
                runtime.mount(database).unwrap();
                Ok(())
            }
        }
    }
}

pub fn shown(items: &[impl ToString]) {
    items.iter().for_each(|item| drop(item.to_string()));
}
