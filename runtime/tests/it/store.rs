//! However facts, memory and databases come and go, every kind of match reads what plain maps hold.

use crate::stage::{build, config, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use sayso::{Fact, Key, Mount, Owner, Query, RuleHandle, Runtime, SECOND, Speaker, Time, Value};
use sayso_compiler::model::{Constant, Model};
use sayso_compiler::{Options, naive::Naive, read_text};
use std::collections::BTreeMap;

const KEYS: [&str; 6] = ["a", "b", "c", "d", "only_cave", "unread"];
/// No database has the last.
const WORDS: [&str; 3] = ["red", "blue", "puce"];
const SPEAKERS: usize = 20;

/// Each has rules for both concepts, and numbers the keys and words in its own way.
fn script(region: usize) -> String {
    let keys = [["a", "b", "c", "d"], ["d", "only_cave", "a", "b"], ["c", "b", "d", "a"]][region];
    let tests = ["=red", "=blue", "!=red", "=1", ">0", "<2", "=0"];
    let rule = |nth: usize| {
        let test = |at: usize| {
            format!("{}{}", keys[(nth + at) % 4], tests[(nth / 4 + at * 3 + region) % 7])
        };
        let tests: Vec<_> = (0..1 + nth % 3).map(test).collect();
        let concept = ["Look", "Hurt"][nth % 5 % 2];
        format!(
            "rule R{region}_{nth} {{\ncriteria concept={concept} {}\nline l{region}_{nth} \"Hm.\"\n}}\n",
            tests.join(" ")
        )
    };
    (0..28).map(rule).collect()
}

/// 0 is missing.
fn constant(value: usize) -> Option<Constant> {
    match value {
        0 => None,
        1..=3 => Some(Constant::Word(WORDS[value - 1].into())),
        4 => Some(Constant::Number(-0.0)),
        _ => Some(Constant::Number((value - 5) as f32)),
    }
}

/// By key: the value, and when it expires.
type Table = BTreeMap<usize, (usize, Time)>;

#[derive(Clone, Default)]
struct Plain {
    /// Facts, then memory. The world's come last.
    owners: [[Table; 2]; SPEAKERS + 1],
    regions: Vec<(usize, Mount, Table)>,
}

struct Game {
    runtime: Runtime,
    plain: Plain,
    speakers: Vec<Speaker>,
    models: Vec<Model>,
}

fn put(table: &mut Table, key: usize, value: usize, expires: Time) {
    table.insert(key, (value, expires));
    table.retain(|_, it| it.0 != 0);
}

impl Game {
    fn new() -> Self {
        let mut runtime = Runtime::new(config(|it| it.speakers = SPEAKERS as u32)).unwrap();
        let name = runtime.word("extra").unwrap();
        let speakers =
            (0..SPEAKERS as u64).map(|id| runtime.add_speaker(id, name).unwrap()).collect();
        let model = |region| read_text("r.say", &script(region), &Options::default()).model;
        let mut game = Self {
            runtime,
            plain: Plain::default(),
            speakers,
            models: (0..3).map(model).collect(),
        };
        game.toggle(0);
        game
    }

    fn fact(&mut self, key: usize, value: usize) -> Fact {
        let value = match constant(value) {
            Some(Constant::Word(word)) => self.runtime.word(&word).unwrap().into(),
            Some(Constant::Number(number)) => number.into(),
            None => Value::MISSING,
        };
        Fact { key: self.key(key), value }
    }

    fn key(&mut self, key: usize) -> Key {
        self.runtime.key(KEYS[key]).unwrap()
    }

    fn toggle(&mut self, region: usize) {
        match self.plain.regions.iter().position(|it| it.0 == region) {
            Some(at) => self.runtime.unmount(self.plain.regions.remove(at).1).unwrap(),
            None => {
                let database = build(&format!("r{region}.say"), &script(region));
                self.plain.regions.push((
                    region,
                    self.runtime.mount(database).unwrap(),
                    Table::new(),
                ));
            }
        }
    }

    fn step(&mut self, action: u8, who: usize, key: usize, value: usize) {
        let (fact, now) = (self.fact(key, value), self.runtime.now());
        let who = who.min(SPEAKERS);
        let owner = self.speakers.get(who).map_or(Owner::World, |&speaker| speaker.into());
        let [facts, memory] = &mut self.plain.owners[who];
        match action {
            0..=4 => {
                self.runtime.set_facts(owner, &[fact]).unwrap();
                put(facts, key, value, Time::MAX);
            }
            5..=7 => {
                let lasts = (action > 5).then_some(Time::from(action - 5) * SECOND);
                self.runtime.remember(owner, fact, lasts).unwrap();
                put(memory, key, value, lasts.map_or(Time::MAX, |lasts| now + lasts));
            }
            8 => {
                self.runtime.advance(SECOND).unwrap();
                let memories = self.plain.owners.iter_mut().map(|it| &mut it[1]);
                memories.for_each(|memory| memory.retain(|_, it| it.1 > now + SECOND));
            }
            9 => {
                self.runtime.clear_facts(owner).unwrap();
                facts.clear();
            }
            10 | 11 => {
                // The quick path is for present values of a key that all have.
                let lowest = usize::from(action == 11);
                if action == 11 {
                    let all = self.speakers.iter().map(|&speaker| (speaker, 9.0));
                    self.runtime.set_crowd_fact(fact.key, all).unwrap();
                }
                let value_of = |slot: usize| ((value + slot * who) % 8).max(lowest);
                let values: Vec<_> =
                    (0..SPEAKERS).map(|it| self.fact(key, value_of(it)).value).collect();
                self.runtime
                    .set_crowd_fact(fact.key, self.speakers.iter().copied().zip(values))
                    .unwrap();
                (0..SPEAKERS).for_each(|it| {
                    put(&mut self.plain.owners[it][0], key, value_of(it), Time::MAX)
                });
            }
            12 if who < SPEAKERS => {
                let old = self.speakers[who];
                self.runtime.remove_speaker(old).unwrap();
                self.speakers[who] = self.runtime.add_speaker(who as u64, old.name()).unwrap();
                self.plain.owners[who] = Default::default();
            }
            13 => self.toggle(key % 3),
            14 => {
                let save = self.runtime.save().unwrap();
                self.runtime.set_facts(owner, &[fact]).unwrap();
                self.runtime.load(&save).unwrap();
            }
            15 => {
                let Some((region, mount, _)) = self.plain.regions.first() else { return };
                self.runtime
                    .reload(*mount, build(&format!("r{region}.say"), &script(*region)))
                    .unwrap();
            }
            _ => {
                let Some((_, mount, table)) = self.plain.regions.get_mut(who % 3) else { return };
                self.runtime.set_facts(*mount, &[fact]).unwrap();
                put(table, key, value, Time::MAX);
            }
        }
    }

    /// The best score in thousandths, and the sorted names of the rules that have it.
    fn expected(&self, concept: &str, event: (usize, usize), who: usize) -> (i64, Vec<String>) {
        let (Plain { owners, regions }, event) =
            (&self.plain, Table::from([(event.0, (event.1, 0))]));
        let own = [&event, &owners[who][1], &owners[who][0]].into_iter();
        let tables =
            own.chain(regions.iter().rev().map(|it| &it.2)).chain(owners[SPEAKERS].iter().rev());
        let facts = tables.flatten().filter_map(|(&key, it)| Some((KEYS[key], constant(it.0)?)));
        let facts: Vec<_> = facts.chain([("concept", Constant::Word(concept.into()))]).collect();
        let mut all = Vec::new();
        for model in regions.iter().map(|it| &self.models[it.0]) {
            let naive = Naive::new(model);
            let matches = naive.matches(&naive.query(facts.clone()));
            all.extend(
                matches.iter().map(|it| (it.1.thousandths(), model.rules[it.0].name.clone())),
            );
        }
        all.sort();
        let best = all.last().map_or(0, |it| it.0);
        (best, all.into_iter().filter(|it| it.0 == best).map(|it| it.1).collect())
    }

    fn check(&mut self, scratch: &mut sayso::Scratch, concept: &str, event: (usize, usize)) {
        let facts = [self.fact(event.0, event.1)];
        let layers = [&facts[..]];
        let query = Query::new(&layers).concept(self.runtime.word(concept).unwrap());
        self.runtime.refresh_scratch(scratch).unwrap();
        let crowd: Vec<_> =
            self.runtime.find_best_for_crowd(&query, &self.speakers).unwrap().collect();
        let elsewhere =
            self.runtime.find_best_for_crowd_in(scratch, &query, &self.speakers).unwrap();
        assert!(elsewhere.eq(crowd.iter().copied()));
        for (who, winner) in crowd.into_iter().enumerate() {
            let (query, expected) =
                (query.speaker(self.speakers[who]), self.expected(concept, event, who));
            let [mut quick, mut full] = [[RuleHandle::default(); 64]; 2];
            let quick_best = self.runtime.find_best(&query, &mut quick).unwrap();
            let full_best =
                self.runtime.find_best_in(scratch, &query, &mut full, |_| true).unwrap();
            let name = |&rule: &RuleHandle| self.runtime.rule(rule).unwrap().name().to_owned();
            for (best, ties) in [(quick_best, quick), (full_best, full)] {
                let mut names: Vec<_> = ties[..best.count].iter().map(name).collect();
                names.sort();
                assert_eq!((best.score.thousandths(), names), expected, "speaker {who}");
            }
            assert_eq!((winner.score, winner.count), (full_best.score, full_best.count));
            assert!(winner.rule().is_none_or(|rule| full[..winner.count].contains(&rule)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn matches_read_what_plain_maps_hold(steps in vec((0..18u8, 0..SPEAKERS + 8, 0..6usize, 0..8usize), 60)) {
        let mut game = Game::new();
        let mut scratch = game.runtime.new_scratch().unwrap();
        for (nth, (action, who, key, value)) in steps.into_iter().enumerate() {
            game.step(action, who, key, value);
            game.check(&mut scratch, ["Look", "Hurt"][nth % 2], (who % 6, nth % 8));
        }
    }
}

#[test]
fn a_crowd_with_a_stale_speaker_or_no_room_changes_nobody() {
    let mut runtime = Runtime::new(config(|it| it.speaker_facts = 1)).unwrap();
    let (name, [a, b]) =
        (runtime.word("extra").unwrap(), ["a", "b"].map(|it| runtime.key(it).unwrap()));
    let [free, full, gone] = [1, 2, 3].map(|id| runtime.add_speaker(id, name).unwrap());
    runtime.set_facts(full, &[Fact::new(b, 1.0)]).unwrap();
    runtime.remove_speaker(gone).unwrap();
    for other in [full, gone] {
        assert!(runtime.set_crowd_fact(a, [(free, 1.0), (other, 2.0)]).is_err());
        assert_eq!(runtime.facts(free).unwrap(), []);
    }
    let query = Query::new(&[]);
    assert_eq!(
        runtime.find_best_for_crowd(&query, &[free, gone]).err(),
        Some(sayso::Error::StaleSpeaker)
    );
    assert!(runtime.find_best_for_crowd(&query.speaker(free), &[full]).is_err());
    assert_eq!(runtime.find_best_for_crowd(&query, &[]).unwrap().len(), 0);
}

#[test]
fn a_column_of_new_values_is_recorded() {
    let Game { mut runtime, speakers, .. } = Game::new();
    let (key, all) =
        (runtime.key("a").unwrap(), |value| speakers.iter().map(move |&it| (it, value)));
    runtime.set_crowd_fact(key, all(1.0)).unwrap();
    let log = crate::replay::record(&mut runtime);
    runtime.set_crowd_fact(key, all(2.0)).unwrap();
    let (log, databases) = (log(), [0, 1, 2].map(|it| build(&format!("r{it}.say"), &script(it))));
    let mut replay = sayso::Replay::open(&log, databases.into()).unwrap();
    crate::replay::run(&mut replay).unwrap();
    let replayed = replay.runtime();
    let value = |&speaker: &Speaker| replayed.facts(speaker).unwrap()[0].value.as_number();
    assert_eq!(replayed.speakers().iter().map(value).collect::<Vec<_>>(), [Some(2.0); SPEAKERS]);
}
