//! What each key holds, to judge by how the sources use it.

use crate::check::Context;
use crate::check::schema::SUPPLIED;
use crate::model::{Constant, CriterionId, Operand, Place, SchemaValues, Test, WriteOp, fold_key};
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;

/// The numbers that sayso supplies itself.
const MEASURES: [&str; 2] = ["randomnum", "dist_from_issuer"];

#[derive(Clone, Default)]
pub struct Profile<'m> {
    pub spelling: &'m str,
    /// A test of it against a number: a range if there is one.
    pub number_test: Option<CriterionId>,
    /// It is given a number, or tested for one. That may be a name, as `weapon=357` is.
    pub has_numbers: bool,
    /// It is counted, or tested against a range.
    pub is_measure: bool,
    /// It is tested for a number other than 0 and 1.
    pub is_more_than_a_flag: bool,
    pub is_tested: bool,
    /// By a `memory` or `fact` statement, or by a rule that writes it.
    pub is_declared: bool,
    /// The schema says what it holds, so that has the last word.
    pub is_described: bool,
    /// The folded keys whose values it is given.
    pub sources: AHashSet<Cow<'m, str>>,
}

pub struct Profiles<'m> {
    /// Every key that is used, declared or supplied, by its folded name.
    keys: AHashMap<Cow<'m, str>, Profile<'m>>,
    /// Words here are listed beside numbers, as in `floor=1|2|roof`.
    pub number_tests: AHashSet<Place>,
    pub negated_word_tests: AHashSet<Place>,
}

impl<'m> Profiles<'m> {
    pub fn new(context: &Context<'m>) -> Self {
        let (keys, number_tests, negated_word_tests) = Default::default();
        let mut profiles = Self { keys, number_tests, negated_word_tests };
        let used = context.usage.keys.iter().map(|key| key.spelling);
        let supplied = SUPPLIED.into_iter().filter(|key| !key.ends_with('.'));
        used.chain(context.base_keys()).chain(supplied).for_each(|key| _ = profiles.entry(key));
        MEASURES.into_iter().for_each(|key| profiles.entry(key).measures());
        for entry in &context.schema {
            let profile = profiles.entry(&entry.key);
            profile.is_declared = true;
            profile.is_described |= entry.values != SchemaValues::Anything;
            profile.has_numbers |= matches!(entry.values, SchemaValues::Numbers { .. });
        }
        context.model.memories.iter().for_each(|it| profiles.entry(&it.key).is_declared = true);
        profiles.add_tests(context);
        profiles.add_writes(context);
        profiles
    }

    pub fn get<'a>(&'a self, key: &'a str) -> Option<&'a Profile<'a>> {
        self.keys.get(&fold_key(key))
    }

    fn entry(&mut self, key: &'m str) -> &mut Profile<'m> {
        self.keys
            .entry(fold_key(key))
            .or_insert_with(|| Profile { spelling: key, ..Profile::default() })
    }

    fn add_tests(&mut self, context: &Context<'m>) {
        for (id, criterion) in context.model.criteria.iter().enumerate() {
            let is_used = context.survey.criterion_uses[id].count > 0;
            let Some(key) = criterion
                .test
                .key()
                .filter(|_| is_used)
                .and_then(|key| context.model.source_key(key))
            else {
                continue;
            };
            let profile = self.entry(key);
            profile.is_tested |= !criterion.test.words().is_empty();
            match criterion.test {
                Test::Number { low, high, .. } => {
                    let is_range = low != high;
                    if profile.number_test.is_none() || is_range && !profile.is_measure {
                        profile.number_test = Some(id);
                    }
                    let is_flag = [0.0, 1.0].map(std::ops::Bound::Included).contains(&low);
                    (profile.is_tested, profile.has_numbers) = (true, true);
                    profile.is_measure |= is_range;
                    profile.is_more_than_a_flag |= is_range || !is_flag;
                    self.number_tests.insert(criterion.at);
                }
                Test::Word { negated: true, .. } => {
                    _ = self.negated_word_tests.insert(criterion.at)
                }
                _ => {}
            }
        }
    }

    fn add_writes(&mut self, context: &Context<'m>) {
        for write in context.model.rules.iter().flat_map(|rule| &rule.writes) {
            let profile = self.entry(context.model.source_key(&write.key).unwrap_or(&write.key));
            profile.is_declared = true;
            match &write.op {
                WriteOp::Set(value) => profile.is_given(value),
                WriteOp::Add(_)
                | WriteOp::Subtract(_)
                | WriteOp::Multiply(_)
                | WriteOp::Divide(_) => profile.measures(),
                WriteOp::Toggle => profile.has_numbers = true,
                WriteOp::Forget => {}
            }
        }
        for fact in context.survey.followups().flat_map(|issued| &issued.followup.facts) {
            self.entry(&fact.key).is_given(&fact.value);
        }
    }
}

impl<'m> Profile<'m> {
    fn measures(&mut self) {
        (self.has_numbers, self.is_measure, self.is_more_than_a_flag) = (true, true, true);
    }

    fn is_given(&mut self, value: &'m Operand) {
        match value {
            Operand::Fact(source) => _ = self.sources.insert(fold_key(source)),
            Operand::Constant(constant) => {
                self.has_numbers |= matches!(constant, Constant::Number(_))
            }
        }
    }
}
