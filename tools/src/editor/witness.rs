//! Facts under which a rule matches, so that it can be tried with no play file.
//!
//! Of an `or`, the first way that agrees with the rest is taken. So this can miss, and whoever
//! plays the facts asks why.

use sayso_compiler::model::{CriterionId, Model, Relation, Test, fold_key};
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

const MOST_STEPS: usize = 2000;
const MOST_DEPTH: usize = 32;
/// A word that no rule is likely to test for.
const OTHER: &str = "other";

#[derive(Clone, Default)]
pub struct Witness<'m> {
    /// By folded key: each test on it, and whether that is to pass.
    demands: BTreeMap<String, Vec<(&'m Test, bool)>>,
    comparisons: Vec<(&'m str, Relation, &'m str, bool)>,
    /// The game's tests, and their answers.
    pub tests: Vec<(&'m str, bool)>,
}

/// `None` is a missing fact.
fn passes(test: &Test, value: Option<&str>) -> bool {
    match (test, value) {
        (Test::Word { if_missing, .. } | Test::Number { if_missing, .. }, None) => *if_missing,
        (Test::Word { words, negated, .. }, Some(value)) => {
            words.iter().any(|it| it.eq_ignore_ascii_case(value)) != *negated
        }
        (Test::Number { low, high, negated, reads_words, .. }, Some(value)) => {
            let number = value.parse().ok().or(reads_words.then_some(0.0));
            number.is_some_and(|number: f32| (*low, *high).contains(&number) != *negated)
        }
        (Test::Bits { mask, negated, .. }, _) => {
            (value.and_then(|it| it.parse().ok()).unwrap_or(0u32) & mask != 0) != *negated
        }
        (Test::Pattern { pattern, negated, .. }, _) => {
            (value == Some(&fitting(pattern))) != *negated
        }
        _ => true,
    }
}

/// A text that fits wildcards.
fn fitting(pattern: &str) -> String {
    pattern.replace(['*', '?'], "x")
}

fn holds(relation: Relation, a: &str, b: &str) -> bool {
    let order = a.parse::<f32>().ok().zip(b.parse().ok()).and_then(|(a, b)| a.partial_cmp(&b));
    match relation {
        Relation::Equal => a == b,
        Relation::Unequal => a != b,
        Relation::Less => order.is_some_and(Ordering::is_lt),
        Relation::LessOrEqual => order.is_some_and(Ordering::is_le),
        Relation::Greater => order.is_some_and(Ordering::is_gt),
        Relation::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

/// A value that meets all the demands on one key, if one of the obvious ones does.
fn value_for(demands: &[(&Test, bool)]) -> Option<Option<String>> {
    let mut ends = Vec::new();
    for (test, _) in demands {
        if let Test::Number { low, high, .. } = test {
            ends.extend([low, high].into_iter().filter_map(|bound| match bound {
                Bound::Included(end) | Bound::Excluded(end) => Some(*end),
                Bound::Unbounded => None,
            }));
        }
    }
    ends.sort_by(f32::total_cmp);
    let between = ends.windows(2).map(|it| it[0].midpoint(it[1]));
    let beyond = ends.iter().flat_map(|end| [end + 1.0, end - 1.0]);
    let numbers =
        ends.iter().copied().chain([0.0]).filter(|_| !ends.is_empty()).chain(between).chain(beyond);
    let words = demands.iter().flat_map(|(test, _)| match test {
        Test::Bits { mask, .. } => vec![mask.to_string()],
        Test::Pattern { pattern, .. } => vec![fitting(pattern)],
        _ => test.words().iter().take(MOST_DEPTH).cloned().collect(),
    });
    let mut values =
        words.chain(numbers.map(|it| it.to_string())).map(Some).chain([None, Some(OTHER.into())]);
    values.find(|value| {
        demands.iter().all(|&(test, wanted)| passes(test, value.as_deref()) == wanted)
    })
}

impl<'m> Witness<'m> {
    pub fn of(model: &'m Model, criteria: &[CriterionId]) -> Self {
        let (mut witness, mut steps) = (Self::default(), MOST_STEPS);
        let mut criteria = criteria.to_vec();
        // What leaves no choice comes first.
        criteria.sort_by_key(|&id| {
            (!model.criteria[id].required, !model.criteria[id].test.members().is_empty())
        });
        for id in criteria {
            witness = witness.clone().with(model, (id, true), 0, &mut steps).unwrap_or(witness);
        }
        witness
    }

    /// With the demand that a criterion pass, or fail. `None` if it cannot.
    fn with(
        mut self,
        model: &'m Model,
        (id, wanted): (CriterionId, bool),
        depth: usize,
        steps: &mut usize,
    ) -> Option<Self> {
        *steps = steps.checked_sub(1).filter(|_| depth < MOST_DEPTH)?;
        let test = &model.criteria[id].test;
        let (is_any, wanted) = match test {
            Test::Sum(_) => (true, wanted),
            Test::Any { negated, .. } => (true, wanted != *negated),
            Test::All { negated, .. } => (false, wanted != *negated),
            Test::Game { name, negated } => {
                self.tests.push((name, wanted != *negated));
                return Some(self);
            }
            Test::Compare { key, relation, other, .. } => {
                self.comparisons.push((key, *relation, other, wanted));
                return Some(self);
            }
            _ => {
                let Some(key) = test.key() else { return Some(self) };
                let demands = self.demands.entry(fold_key(key).into()).or_default();
                demands.push((test, wanted));
                return (demands.len() <= MOST_DEPTH && value_for(demands).is_some())
                    .then_some(self);
            }
        };
        let mut members = test.members().iter().map(|&member| (member, wanted));
        match is_any == wanted {
            true => members.find_map(|member| self.clone().with(model, member, depth + 1, steps)),
            false => members
                .try_fold(self, |witness, member| witness.with(model, member, depth + 1, steps)),
        }
    }

    /// By folded key: its spelling, and its value.
    pub fn facts(&self) -> BTreeMap<String, (&'m str, String)> {
        let valued = self.demands.iter().filter_map(|(key, demands)| {
            Some((key.clone(), (demands.first()?.0.key()?, value_for(demands)??)))
        });
        let mut facts = BTreeMap::from_iter(valued);
        for &(key, relation, other, wanted) in &self.comparisons {
            let given = |key| facts.get(&*fold_key(key)).map(|it: &(&str, String)| it.1.clone());
            let (left, right) = (given(key), given(other));
            let start = left.clone().or(right.clone()).unwrap_or("1".into());
            let near = start.parse().map_or([OTHER.into(), OTHER.into()], |it: f32| {
                [it + 1.0, it - 1.0].map(|it| it.to_string())
            });
            let mut pairs = [&start].into_iter().chain(&near).map(|it| match (&left, &right) {
                (None, Some(right)) => (it, right),
                (_, right) => (&start, right.as_ref().unwrap_or(it)),
            });
            if let Some((a, b)) = pairs.find(|(a, b)| holds(relation, a, b) == wanted) {
                facts.extend([
                    (fold_key(key).into(), (key, a.clone())),
                    (fold_key(other).into(), (other, b.clone())),
                ]);
            }
        }
        facts
    }
}
