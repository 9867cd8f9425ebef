//! Abstract interpretation of criteria over sets of values and intervals of scores: what a rule's
//! required criteria imply about others. Every conclusion is certain, and
//! what would take too long to work out is left open.

use super::values::{Values, Word};
use crate::model::{Criterion, CriterionId, Rule, Score, Test};
use crate::survey::{Interner, MAX_EXPANSION, NameId, Survey};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::criteria::{FineScore, fine, weigh};
use sayso_kernel::number::{reading, sortable};
use std::borrow::Cow;

/// The most tests on one key that are combined.
const MAX_ON_A_KEY: usize = 16;

/// A position in [`Logic::conditions`].
pub type ConditionId = usize;

/// A word or number test, apart from its name, weight and spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub key: NameId,
    pub values: Values,
}

/// The least and the most that something scores.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub low: FineScore,
    pub high: FineScore,
}

impl Bounds {
    fn spanning(a: FineScore, b: FineScore) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }
}

impl std::iter::Sum for Bounds {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self { low: a.low + b.low, high: a.high + b.high })
    }
}

/// What a criterion may do.
#[derive(Clone, Copy)]
pub struct Evaluation {
    pub can_pass: bool,
    pub can_fail: bool,
    on_passing: Bounds,
}

impl Evaluation {
    /// What it adds to a rule that matches.
    pub fn score(self, required: bool) -> Bounds {
        let Bounds { low, high } = self.on_passing;
        match (self.can_pass, self.can_fail && !required) {
            (false, _) => Bounds::default(),
            (true, false) => self.on_passing,
            (true, true) => Bounds { low: low.min(0), high: high.max(0) },
        }
    }
}

/// What the facts must be for a rule to match, in order of key.
#[derive(Default)]
pub struct Constraints<'l>(pub Vec<Cow<'l, Condition>>);

pub struct Logic<'m> {
    survey: &'m Survey<'m>,
    pub conditions: Vec<Condition>,
    /// For each criterion.
    condition_ids: Vec<Option<ConditionId>>,
    /// For each criterion, whatever the facts.
    evaluations: Vec<Evaluation>,
    /// For each criterion, in thousandths.
    fact_weights: Vec<i64>,
}

impl<'m> Logic<'m> {
    pub fn new(survey: &'m Survey<'m>) -> Self {
        let model = survey.model;
        let (mut keys, mut words) = (Interner::of_keys(), Interner::of_words());
        let weights: AHashMap<_, _> =
            model.fact_weights.iter().map(|fact| (keys.add(&fact.key), fact.weight)).collect();
        let with_default = model.memories.iter().filter(|memory| memory.default.is_some());
        let with_default: AHashSet<_> = with_default.map(|memory| keys.add(&memory.key)).collect();
        // Reversed, so that the first definition of a member wins.
        let members = model.enumerations.iter().rev();
        let members: AHashMap<_, _> = members.map(|m| (words.add(&m.word), m.value)).collect();
        let mut word = |name: &'m String| {
            let id = words.add(name);
            Word { id, reading: sortable(members.get(&id).copied().unwrap_or(reading(name))) }
        };

        let (conditions, condition_ids, evaluations, fact_weights) = Default::default();
        let mut logic = Self { survey, conditions, condition_ids, evaluations, fact_weights };
        let mut ids = AHashMap::new();
        for (id, criterion) in model.criteria.iter().enumerate() {
            let key = criterion.test.key().map(|key| keys.add(key));
            let values = is_short(criterion).then(|| Values::passing(&criterion.test, &mut word));
            let condition = key.zip(values.flatten()).map(|(key, values)| {
                let values =
                    if with_default.contains(&key) { values.never_missing() } else { values };
                *ids.entry(Condition { key, values }).or_insert_with_key(|condition| {
                    logic.conditions.push(condition.clone());
                    logic.conditions.len() - 1
                })
            });
            let fact_weight = key.and_then(|key| weights.get(&key)).unwrap_or(&Score::ONE);
            logic.condition_ids.push(condition);
            logic.fact_weights.push(fact_weight.thousandths());
            let evaluation =
                logic.evaluate(id, &Constraints::default(), |member| logic.evaluations[member]);
            logic.evaluations.push(evaluation);
        }
        logic
    }

    pub fn condition_id(&self, criterion: CriterionId) -> Option<ConditionId> {
        self.condition_ids[criterion]
    }

    pub fn condition(&self, criterion: CriterionId) -> Option<&Condition> {
        self.condition_ids[criterion].map(|id| &self.conditions[id])
    }

    /// The word and number tests that must all pass for the rule to match.
    pub fn required_tests(&self, rule: &Rule) -> Vec<(CriterionId, &Condition)> {
        let criteria = &self.survey.model.criteria;
        let mut tests: Vec<_> = rule.criteria.iter().filter(|&&id| criteria[id].required).collect();
        let mut next = 0;
        while let Some(&&id) = tests.get(next) {
            next += 1;
            if let Test::All { members, negated: false } = &criteria[id].test
                && self.survey.sizes[id] <= MAX_EXPANSION
            {
                tests.extend(members);
            }
        }
        tests.into_iter().filter_map(|&id| Some((id, self.condition(id)?))).collect()
    }

    /// What the rule requires, or else some of its tests that no value can pass together.
    pub fn constraints(&self, rule: &Rule) -> Result<Constraints<'_>, Vec<CriterionId>> {
        let mut tests = self.required_tests(rule);
        tests.sort_by_key(|(_, condition)| condition.key);
        let on_each_key = tests.chunk_by(|(_, a), (_, b)| a.key == b.key).map(|tests| {
            let tests = &tests[..tests.len().min(MAX_ON_A_KEY)];
            let mut known = Cow::Borrowed(tests[0].1);
            for (_, condition) in &tests[1..] {
                known.to_mut().values = known.values.and(&condition.values);
            }
            if known.values.is_empty() { Err(fewest_in_conflict(tests)) } else { Ok(known) }
        });
        on_each_key.collect::<Result<_, _>>().map(Constraints)
    }

    pub fn evaluation(&self, id: CriterionId, known: &Constraints<'_>) -> Evaluation {
        if self.survey.sizes[id] > MAX_EXPANSION {
            return self.evaluations[id];
        }
        self.evaluate(id, known, |member| self.evaluation(member, known))
    }

    /// What each of the rule's criteria adds to its score when it matches.
    pub fn scores(&self, rule: &Rule, known: &Constraints<'_>) -> impl Iterator<Item = Bounds> {
        let criteria = &self.survey.model.criteria;
        rule.criteria.iter().map(|&id| self.evaluation(id, known).score(criteria[id].required))
    }

    fn evaluate(
        &self,
        id: CriterionId,
        known: &Constraints<'_>,
        member: impl Fn(CriterionId) -> Evaluation,
    ) -> Evaluation {
        let criterion = &self.survey.model.criteria[id];
        let weight = criterion.weight.thousandths();
        let members: Vec<_> = criterion.test.members().iter().map(|&id| member(id)).collect();
        let plain = |can_pass, can_fail, negated| {
            let (can_pass, can_fail) =
                if negated { (can_fail, can_pass) } else { (can_pass, can_fail) };
            Evaluation {
                can_pass,
                can_fail,
                on_passing: Bounds::spanning(fine(weight), fine(weight)),
            }
        };
        let (mut passes, mut fails) =
            (members.iter().map(|m| m.can_pass), members.iter().map(|m| m.can_fail));
        match criterion.test {
            Test::Word { .. }
            | Test::Number { .. }
            | Test::Compare { .. }
            | Test::Pattern { .. }
            | Test::Bits { .. } => self.evaluate_leaf(id, weight, known),
            Test::Any { negated, .. } => plain(passes.any(|x| x), fails.all(|x| x), negated),
            Test::All { negated, .. } => plain(passes.all(|x| x), fails.any(|x| x), negated),
            Test::Game { .. } => plain(true, true, false),
            Test::Sum(_) => {
                let Bounds { low, high } = members.iter().map(|m| m.score(false)).sum();
                Evaluation {
                    can_pass: low != 0 || high != 0,
                    can_fail: low <= 0 && 0 <= high,
                    on_passing: Bounds::spanning(weigh(low, weight), weigh(high, weight)),
                }
            }
        }
    }

    fn evaluate_leaf(&self, id: CriterionId, weight: i64, known: &Constraints<'_>) -> Evaluation {
        let condition = self.condition(id);
        let present = weigh(fine(weight), self.fact_weights[id]);
        let may_be_missing = condition.is_none_or(|condition| condition.values.has_missing());
        let on_passing =
            Bounds::spanning(present, if may_be_missing { fine(weight) } else { present });
        let Some(Condition { key, values }) = condition else {
            return Evaluation { can_pass: true, can_fail: true, on_passing };
        };
        let (can_pass, can_fail) = match known.0.binary_search_by_key(key, |known| known.key) {
            Ok(at) => (known.0[at].values.overlaps(values), !known.0[at].values.is_within(values)),
            Err(_) => (!values.is_empty(), true),
        };
        Evaluation { can_pass, can_fail, on_passing }
    }
}

fn is_short(criterion: &Criterion) -> bool {
    !matches!(&criterion.test, Test::Word { words, .. } if words.len() > MAX_EXPANSION)
}

/// Of tests that cannot all pass: one that never does, or two that conflict, or all of them.
fn fewest_in_conflict(tests: &[(CriterionId, &Condition)]) -> Vec<CriterionId> {
    let alone = tests.iter().find(|(_, test)| test.values.is_empty()).map(|&(id, _)| vec![id]);
    let pair = || {
        let mut pairs = tests.iter().flat_map(|a| tests.iter().map(move |b| (a, b)));
        pairs.find(|(a, b)| !a.1.values.overlaps(&b.1.values)).map(|(a, b)| vec![a.0, b.0])
    };
    alone.or_else(pair).unwrap_or_else(|| tests.iter().map(|&(id, _)| id).collect())
}
