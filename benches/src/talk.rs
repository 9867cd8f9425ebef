//! The scalar method of Ruskin's talk, given every advantage that keeps it that method.
//!
//! Rules are bucketed by concept and speaker and sorted by descending score, and their interval
//! tests run one at a time, with early exits. Here buckets are found by plain indexing, a bucket's
//! own tests are dropped, the tests most likely to fail come first, all data is contiguous, and
//! facts arrive with their slot and both readings already worked out.

use crate::workload::{Packed, Workload, answer};
use sayso::Score;
use sayso_compiler::model::{Constant, Model, Rule, Test, fold_key, fold_word};
use sayso_kernel::number::reading;
use std::collections::HashMap;
use std::ops::{Bound, Range};

/// A fact's word number and its reading. NaN is missing, and a number is word -1.
pub type Cell = [f32; 2];
pub const MISSING: Cell = [f32::NAN; 2];

#[derive(Clone, Copy)]
struct Interval {
    low: f32,
    high: f32,
    slot: u16,
    negated: bool,
    /// A missing fact, which is in no interval, gives the opposite of what that implies.
    flip_if_missing: bool,
}

impl Interval {
    #[inline(always)]
    fn passes(&self, slots: &impl Facts) -> bool {
        let x = slots.at(self.slot.into());
        ((self.low <= x) & (x <= self.high)) ^ self.negated ^ (x.is_nan() & self.flip_if_missing)
    }
}

/// So large that a `u16` needs no bounds check. Only the start is ever touched.
type Slots = [f32; 1 << 16];

/// Where the tests read a query's facts. A key's cell is two slots.
pub trait Facts {
    fn at(&self, slot: usize) -> f32;
}

impl Facts for Slots {
    #[inline(always)]
    fn at(&self, slot: usize) -> f32 {
        self[slot]
    }
}

/// An optional or composite criterion, with its weight in thousandths.
enum Extra {
    Simple(Interval, i64),
    Sum(Vec<Extra>, i64),
}

impl Extra {
    fn score(&self, slots: &impl Facts) -> Option<i64> {
        match self {
            Self::Simple(interval, weight) => interval.passes(slots).then_some(*weight),
            Self::Sum(members, weight) => {
                let sum: i64 = members.iter().filter_map(|member| member.score(slots)).sum();
                (sum != 0).then_some(sum * weight / 1000)
            }
        }
    }

    fn most(&self) -> i64 {
        match self {
            Self::Simple(_, weight) => *weight.max(&0),
            Self::Sum(members, weight) => {
                members.iter().map(Self::most).sum::<i64>() * weight / 1000
            }
        }
    }
}

struct Candidate {
    rule: u32,
    /// Its score, or if it has extras the most that it can be.
    most: i32,
    tests: Range<u32>,
    /// A position in `Talk::extras`, or 0.
    extras: u32,
}

#[derive(Default)]
struct Extras {
    /// Each with whether it is required.
    criteria: Vec<(Extra, bool)>,
    base: i64,
    forced: Option<i64>,
}

impl Extras {
    fn score(&self, slots: &impl Facts) -> Option<i32> {
        let add = |sum, (extra, required): &(Extra, bool)| {
            Some(sum + extra.score(slots).or((!required).then_some(0))?)
        };
        let sum: i64 = self.criteria.iter().try_fold(self.base, add)?;
        (sum > 0).then(|| self.forced.unwrap_or(sum) as i32)
    }
}

#[derive(Default)]
struct Symbols(HashMap<String, u32>);

impl Symbols {
    fn id(&mut self, name: &str) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(name.into()).or_insert(next)
    }
}

/// Numbers the words of `concept`, or of the speaker's key, from 2.
#[derive(Default)]
struct Axis {
    slot: usize,
    /// By word.
    places: Vec<u32>,
    count: u32,
}

/// On an axis: rules that test no word, and words that no rule tests.
const ANY: u32 = 0;
const UNKNOWN: u32 = 1;

impl Axis {
    fn place_of(&mut self, word: usize) -> u32 {
        self.places.resize(self.places.len().max(word + 1), UNKNOWN);
        if self.places[word] == UNKNOWN {
            self.places[word] = self.count;
            self.count += 1;
        }
        self.places[word]
    }

    #[inline(always)]
    fn find(&self, slots: &impl Facts) -> u32 {
        // Words are numbered from 1, and both NaN and -1 convert to 0.
        self.places.get(slots.at(self.slot) as u32 as usize).copied().unwrap_or(UNKNOWN)
    }
}

#[derive(Default)]
struct Compiler {
    keys: Symbols,
    words: Symbols,
}

impl Compiler {
    fn word(&mut self, word: &str) -> f32 {
        (self.words.id(&fold_word(word)) + 1) as f32
    }

    fn interval(&mut self, test: &Test) -> Option<Interval> {
        let slot = 2 * self.keys.id(&fold_key(test.key()?)) as u16;
        let end = |bound, step: fn(f32) -> f32, absent| match bound {
            Bound::Included(number) => number,
            Bound::Excluded(number) => step(number),
            Bound::Unbounded => absent,
        };
        let (slot, low, high, negated, if_missing) = match *test {
            Test::Word { ref words, negated, if_missing, .. } if words.len() == 1 => {
                (slot, self.word(&words[0]), self.word(&words[0]), negated, if_missing)
            }
            Test::Number { low, high, negated, if_missing, reads_words: true, .. } => {
                let low = end(low, f32::next_up, f32::NEG_INFINITY);
                (slot + 1, low, end(high, f32::next_down, f32::INFINITY), negated, if_missing)
            }
            _ => return None,
        };
        Some(Interval { low, high, slot, negated, flip_if_missing: negated != if_missing })
    }

    fn extra(&mut self, model: &Model, id: usize) -> Extra {
        let (test, weight) = (&model.criteria[id].test, model.criteria[id].weight.thousandths());
        match test {
            Test::Sum(members) => {
                Extra::Sum(members.iter().map(|&id| self.extra(model, id)).collect(), weight)
            }
            _ => Extra::Simple(self.interval(test).expect("only Valve's tests are used"), weight),
        }
    }

    fn rule(&mut self, model: &Model, rule: &Rule) -> (Vec<Interval>, Extras) {
        let forced = rule.forced_score.map(Score::thousandths);
        let (mut tests, mut extras) = (Vec::new(), Extras { forced, ..Extras::default() });
        for &id in &rule.criteria {
            match (self.extra(model, id), model.criteria[id].required) {
                (Extra::Simple(interval, weight), true) => {
                    tests.push(interval);
                    extras.base += weight;
                }
                other => extras.criteria.push(other),
            }
        }
        // Words rule out the most, then equal numbers, then ranges. "Is not" seldom fails.
        tests.sort_by_key(|test| (test.negated, test.slot % 2, test.low != test.high));
        (tests, extras)
    }

    fn cell(&mut self, model: &Model, value: &Constant) -> Cell {
        match value {
            Constant::Number(number) => [-1.0, *number],
            Constant::Word(word) => {
                let member =
                    model.enumerations.iter().find(|it| it.word.eq_ignore_ascii_case(word));
                [self.word(word), member.map_or_else(|| reading(word), |member| member.value)]
            }
        }
    }
}

#[derive(Default)]
struct Rules {
    axes: [Axis; 2],
    /// Where each bucket starts in `candidates`: a row for each concept, a column for each speaker.
    starts: Vec<u32>,
    candidates: Vec<Candidate>,
    tests: Vec<Interval>,
    extras: Vec<Extras>,
}

impl Rules {
    fn new(compiler: &mut Compiler, model: &Model, speaker_key: &str) -> Self {
        let axes = ["concept", speaker_key].map(|key| Axis {
            slot: 2 * compiler.keys.id(key) as usize,
            count: 2,
            places: Vec::new(),
        });
        let mut rules = Self { axes, extras: vec![Extras::default()], ..Self::default() };
        let mut filed = Vec::new();
        for (position, rule) in (0..).zip(&model.rules) {
            let (mut tests, extras) = compiler.rule(model, rule);
            let bucket = rules.axes.each_mut().map(|axis| {
                let names = |test: &Interval| usize::from(test.slot) == axis.slot && !test.negated;
                let own = tests.iter().position(names).map(|at| tests.remove(at));
                own.map_or(ANY, |test| axis.place_of(test.low as usize))
            });
            let sum = extras.base + extras.criteria.iter().map(|it| it.0.most()).sum::<i64>();
            if sum > 0 {
                filed.push((bucket, extras.forced.unwrap_or(sum) as i32, position, tests, extras));
            }
        }
        filed.sort_by_key(|&(bucket, most, ..)| (bucket, -most));

        for ([concept, speaker], most, rule, tests, extras) in filed {
            let bucket = (concept * rules.axes[1].count + speaker) as usize;
            rules.starts.resize(bucket + 1, rules.candidates.len() as u32);
            let first = rules.tests.len() as u32;
            rules.tests.extend(tests);
            let mut candidate =
                Candidate { rule, most, tests: first..rules.tests.len() as u32, extras: 0 };
            if !extras.criteria.is_empty() {
                candidate.extras = rules.extras.len() as u32;
                rules.extras.push(extras);
            }
            rules.candidates.push(candidate);
        }
        let buckets = (rules.axes[0].count * rules.axes[1].count) as usize;
        rules.starts.resize(buckets + 1, rules.candidates.len() as u32);
        rules
    }

    #[inline(never)]
    fn find_best(&self, slots: &impl Facts, ties: &mut Vec<u32>) -> i32 {
        let [concept, speaker] = self.axes.each_ref().map(|axis| axis.find(slots));
        let row = concept * self.axes[1].count;
        let mut best = 0;
        ties.clear();
        for bucket in [row + speaker, row + ANY, speaker, ANY].map(|bucket| bucket as usize) {
            let bucket = self.starts[bucket] as usize..self.starts[bucket + 1] as usize;
            for candidate in &self.candidates[bucket] {
                if candidate.most < best {
                    break;
                }
                let tests =
                    &self.tests[candidate.tests.start as usize..candidate.tests.end as usize];
                if !tests.iter().all(|test| test.passes(slots)) {
                    continue;
                }
                let score = match candidate.extras {
                    0 => Some(candidate.most),
                    extras => self.extras[extras as usize].score(slots),
                };
                if let Some(score) = score.filter(|&score| score >= best) {
                    if score > best {
                        ties.clear();
                    }
                    best = score;
                    ties.push(candidate.rule);
                }
            }
        }
        best
    }
}

pub struct Talk {
    rules: Rules,
    pub queries: Packed<(u16, Cell)>,
    pub key_count: usize,
    slots: Box<Slots>,
    ties: Vec<u32>,
}

impl Talk {
    /// Buckets by `concept` and `speaker_key`, and checks its own answers.
    pub fn new(workload: &Workload, speaker_key: &str) -> Self {
        let (model, mut compiler) = (&workload.model, Compiler::default());
        let rules = Rules::new(&mut compiler, model, speaker_key);
        let queries = Packed::new(&workload.queries, |key, value| {
            (compiler.keys.id(&fold_key(key)) as u16, compiler.cell(model, value))
        });
        let slots = vec![f32::NAN; 1 << 16].try_into().expect("the length is right");
        let key_count = compiler.keys.0.len();
        let mut talk = Self { rules, queries, key_count, slots, ties: Vec::with_capacity(256) };
        workload.verify("the talk's method", |query| {
            let score = talk.query(query);
            talk.answer(model, score)
        });
        talk
    }

    /// The last query's answer.
    pub fn answer(&self, model: &Model, score: i32) -> String {
        let ties = self.ties.iter().map(|&rule| &*model.rules[rule as usize].name);
        answer(Score::from_thousandths(score.into()), ties)
    }

    pub fn tie_count(&self) -> usize {
        self.ties.len()
    }

    #[inline]
    pub fn find_best(&mut self, facts: &impl Facts) -> i32 {
        self.rules.find_best(facts, &mut self.ties)
    }

    #[inline(always)]
    fn with_facts<T>(&mut self, query: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let place = |key: u16| usize::from(key & 0x7fff);
        let cells = self.slots.as_chunks_mut().0;
        self.queries[query].iter().for_each(|&(key, cell)| cells[place(key)] = cell);
        let result = work(self);
        let cells = self.slots.as_chunks_mut().0;
        self.queries[query].iter().for_each(|&(key, _)| cells[place(key)] = MISSING);
        result
    }

    /// Sets a query's facts, matches, and clears them.
    #[inline]
    pub fn query(&mut self, query: usize) -> i32 {
        self.with_facts(query, |talk| talk.rules.find_best(&*talk.slots, &mut talk.ties))
    }
}
