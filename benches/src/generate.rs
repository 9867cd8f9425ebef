//! Seeded rules and queries, shaped like those of shipped games.
//!
//! A rule has about nine criteria over about 900 keys, nearly half of them "is not". Most concepts
//! have one rule for each speaker, and a few have dozens. Each query aims at one rule: 70% satisfy
//! it, 20% miss it by one test, and 10% keep only its concept and speaker.

use crate::workload::{NamedFacts, Workload};
use fastrand::Rng;
use sayso_compiler::model::*;
use std::collections::{BTreeMap, HashMap};
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// Enough that a branch predictor cannot learn them.
pub const QUERIES: usize = 4000;
const FACTS_IN_A_QUERY: usize = 70;

/// A test, as the generator thinks of it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Wish {
    Is(String, String),
    Equals(String, u32),
    IsNotOne(String),
    Below(String, u32),
    Between(String, u32, u32),
    /// Valve's "or", on one key.
    Either(String, String, String),
}

impl Wish {
    /// A fact that passes, or one that fails.
    fn fact(&self, passes: bool) -> (String, Constant) {
        let number = |yes: u32, no: u32| Constant::Number(if passes { yes } else { no } as f32);
        match self {
            Self::Is(key, word) | Self::Either(key, _, word) => {
                (key.clone(), Constant::Word(if passes { word } else { "other" }.into()))
            }
            &Self::Equals(ref key, value) => (key.clone(), number(value, value + 1)),
            Self::IsNotOne(key) => (key.clone(), number(0, 1)),
            &Self::Below(ref key, high) => (key.clone(), number(high - 1, high)),
            &Self::Between(ref key, low, high) => (key.clone(), number(low, high + 1)),
        }
    }
}

#[derive(Default)]
struct Writer {
    model: Model,
    known: HashMap<Wish, CriterionId>,
    /// By criterion.
    wishes: Vec<Wish>,
}

impl Writer {
    fn criterion(&mut self, wish: Wish) -> CriterionId {
        if let Some(&id) = self.known.get(&wish) {
            return id;
        }
        let at = |number: u32| Included(number as f32);
        let number = |key, low: Bound<f32>, high, negated, if_missing| Test::Number {
            key,
            low,
            high,
            negated,
            if_missing,
            reads_words: true,
        };
        let test = match wish.clone() {
            Wish::Is(key, word) => {
                Test::Word { key, words: vec![word], negated: false, if_missing: false }
            }
            Wish::Equals(key, value) => number(key, at(value), at(value), false, false),
            Wish::IsNotOne(key) => number(key, at(1), at(1), true, true),
            Wish::Below(key, high) => number(key, Unbounded, Excluded(high as f32), false, true),
            Wish::Between(key, low, high) => number(key, at(low), at(high), false, low == 0),
            Wish::Either(key, a, b) => {
                Test::Sum([a, b].map(|word| self.criterion(Wish::Is(key.clone(), word))).into())
            }
        };
        let filter = matches!(&wish, Wish::IsNotOne(key) if key.starts_with("state"));
        let weight = if filter { Score::ZERO } else { Score::ONE };
        let at = Place::default();
        self.model.criteria.push(Criterion {
            name: None,
            test,
            weight,
            required: true,
            imported: false,
            at,
        });
        self.known.insert(wish.clone(), self.wishes.len());
        self.wishes.push(wish);
        self.wishes.len() - 1
    }

    /// Adds a rule that speaks from the latest group.
    fn rule(&mut self, wishes: Vec<Wish>) -> &mut Rule {
        let criteria = wishes.into_iter().map(|wish| self.criterion(wish)).collect();
        let name = format!("{}_{}", self.model.name, self.model.rules.len());
        let groups = vec![self.model.groups.len() - 1];
        self.model.rules.push(Rule { name, criteria, groups, ..Rule::default() });
        self.model.rules.last_mut().expect("one was just added")
    }

    fn group(&mut self) {
        let name = format!("{}_lines{}", self.model.name, self.model.groups.len());
        let line =
            |nth| Line { name: format!("{name}_{nth}"), has_own_id: true, ..Line::default() };
        self.model.groups.push(Group {
            lines: (0..3).map(line).collect(),
            name,
            ..Group::default()
        });
    }

    fn query(&self, rng: &mut Rng, mut facts: BTreeMap<String, Constant>) -> NamedFacts {
        let aim = &self.model.rules[rng.usize(..self.model.rules.len())].criteria;
        let (kept, missed) = match rng.u32(..10) {
            0 => (2, None),
            1 | 2 => (aim.len(), Some(rng.usize(2..aim.len()))),
            _ => (aim.len(), None),
        };
        let wishes = aim.iter().take(kept).map(|&id| &self.wishes[id]).enumerate();
        facts.extend(wishes.map(|(at, wish)| wish.fact(Some(at) != missed)));
        let mut facts = Vec::from_iter(facts);
        rng.shuffle(&mut facts);
        facts
    }
}

/// What a rule asks of the situation, beyond who is speaking about what.
fn circumstance(rng: &mut Rng) -> Wish {
    let word = |rng: &mut Rng| format!("kind{}", rng.u32(..12));
    match rng.u32(..20) {
        0..7 => Wish::Equals(format!("flag{}", rng.u32(..120)), rng.u32(..2)),
        7..11 => Wish::Below(format!("distance{}", rng.u32(..20)), 100 * rng.u32(1..8)),
        11..13 => Wish::Between(format!("level{}", rng.u32(..20)), rng.u32(..4), rng.u32(4..8)),
        13..19 => Wish::Is(format!("thing{}", rng.u32(..20)), word(rng)),
        _ => Wish::Either(format!("thing{}", rng.u32(..20)), word(rng), "special".into()),
    }
}

fn said(rng: &mut Rng) -> String {
    format!("worldsaid{}", rng.u32(..700))
}

/// `name` starts each concept's name, so that databases with other names share none.
fn write_game(name: &str, rules: usize, rng: &mut Rng) -> Writer {
    let mut writer = Writer::default();
    writer.model.name = name.into();
    let speakers = ((rules as f64).sqrt() * 0.08).max(4.0) as u32;
    while writer.model.rules.len() < rules {
        let concept = format!("{name}{}", writer.model.groups.len());
        writer.group();
        let variants = match rng.u32(..100) {
            0..75 => 1,
            75..98 => rng.usize(2..6),
            _ => rng.usize(6..60),
        };
        let first_speaker = rng.u32(..speakers);
        let cast = (0..rng.u32(1..=8).min(speakers)).map(|nth| (first_speaker + nth) % speakers);
        let cast: Vec<_> = cast.collect();
        for variant in 0..variants {
            let mut shared: Vec<_> = (0..rng.usize(..3)).map(|_| circumstance(rng)).collect();
            let states = (0..8).filter(|_| rng.u32(..8) < 3);
            shared.extend(states.map(|state| Wish::IsNotOne(format!("state{state}"))));
            if variants > 5 && variant % 8 != 0 {
                shared.push(Wish::Is("subject".into(), format!("landmark{}", rng.u32(..300))));
            }
            let flag = rng.bool().then(|| said(rng));
            shared.extend(flag.clone().map(Wish::IsNotOne));
            for speaker in cast.iter().take(rules - writer.model.rules.len()) {
                let mut wishes = vec![
                    Wish::Is("concept".into(), concept.clone()),
                    Wish::Is("who".into(), format!("speaker{speaker}")),
                    Wish::IsNotOne(format!("talking{speaker}")),
                    Wish::IsNotOne("worldtalking".into()),
                ];
                wishes.extend(shared.iter().cloned());
                writer.rule(wishes).writes.extend(flag.clone().map(remember_briefly));
            }
        }
    }
    writer
}

fn remember_briefly(key: String) -> Write {
    let op = WriteOp::Set(Operand::Constant(Constant::Number(1.0)));
    Write { key, to_world: true, op, whole: false, expiry: Some(10_000_000), at: Place::default() }
}

/// The rules alone.
pub fn rules(name: &str, count: usize) -> Model {
    write_game(name, count, &mut Rng::with_seed(2012)).model
}

/// A game of so many rules. More rules are spread over more concepts and speakers.
pub fn game(count: usize) -> Workload {
    game_with(count, QUERIES)
}

pub fn game_with(count: usize, queries: usize) -> Workload {
    let rng = &mut Rng::with_seed(2012);
    let writer = write_game("game", count, rng);
    let query = |_| {
        let filler = |_| match rng.u32(..3) {
            0 => Wish::IsNotOne(said(rng)).fact(rng.bool()),
            _ => circumstance(rng).fact(rng.u32(..8) > 0),
        };
        let facts = (0..FACTS_IN_A_QUERY).map(filler).collect();
        writer.query(rng, facts)
    };
    let queries = (0..queries).map(query).collect();
    Workload::new(&format!("generated-{count}"), writer.model, "who", queries)
}

/// The talk's own case: one bucket of 50 rules, each with ranges of its own on 8 of 12 keys.
pub fn one_bucket() -> Workload {
    let rng = &mut Rng::with_seed(2012);
    let mut writer = Writer::default();
    writer.model.name = "bucket".into();
    writer.group();
    let mut keys: Vec<_> = (0..12).map(|key| format!("measure{key}")).collect();
    for _ in 0..50 {
        rng.shuffle(&mut keys);
        let mut wishes = vec![
            Wish::Is("concept".into(), "alert".into()),
            Wish::Is("who".into(), "guard".into()),
        ];
        wishes.extend(keys[..8].iter().map(|key| {
            let low = rng.u32(1..500);
            Wish::Between(key.clone(), low, low + rng.u32(300..700))
        }));
        writer.rule(wishes);
    }
    let query = |_| {
        let facts = keys.iter().map(|key| (key.clone(), Constant::Number(rng.u32(..1000) as f32)));
        let facts = facts.collect();
        writer.query(rng, facts)
    };
    let queries = (0..QUERIES).map(query).collect();
    Workload::new("one-bucket", writer.model, "who", queries)
}
