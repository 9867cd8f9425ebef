//! Which concepts a rule answers, and likewise which speakers it is for.

use super::{CriterionId, Model, Rule, Test, fold_key};

/// Which criteria restrict one key: they pass only while it is one of the words that they list.
///
/// An "or" restricts it if all of its members do, and an "and" if any does. A negation never does.
pub(crate) struct Restrictions<'m> {
    model: &'m Model,
    restricts: Vec<bool>,
}

impl<'m> Restrictions<'m> {
    pub fn on(key: &str, model: &'m Model) -> Self {
        let (wanted, mut restricts) = (fold_key(key), Vec::with_capacity(model.criteria.len()));
        for criterion in &model.criteria {
            let mut members = criterion.test.members().iter();
            restricts.push(match &criterion.test {
                Test::Word { key, negated: false, if_missing: false, .. } => {
                    fold_key(key) == wanted
                }
                Test::Sum(_) | Test::Any { negated: false, .. } => members.all(|&id| restricts[id]),
                Test::All { negated: false, .. } => members.any(|&id| restricts[id]),
                _ => false,
            });
        }
        Self { model, restricts }
    }

    pub fn by(&self, criterion: CriterionId) -> bool {
        self.restricts[criterion]
    }

    /// The rule's required criteria that restrict the key. With none, any value may match.
    pub fn of_rule(&self, rule: &Rule) -> impl Iterator<Item = CriterionId> {
        rule.criteria.iter().copied().filter(|&id| self.by(id) && self.model.criteria[id].required)
    }
}
