//! What each rule scores, and which others it may have to beat. It outlives the check, for editors.

use super::Context;
use super::logic::{Bounds, Condition, ConditionId, Constraints};
use crate::model::{Score, fold_word};
use crate::survey::{Required, RuleId};
use sayso_kernel::criteria::round;

/// How the rules of a model stand to one another.
#[derive(Debug, Default)]
pub struct Standings {
    /// One for each of the model's rules.
    pub rules: Vec<Standing>,
    conditions: Vec<Condition>,
}

#[derive(Debug)]
pub struct Standing {
    /// The least and the most that it scores when it matches.
    pub score: (Score, Score),
    /// Those that it is only for, folded. Empty if it is for any.
    pub concepts: Vec<String>,
    pub speakers: Vec<String>,
    required: Vec<ConditionId>,
}

impl Standings {
    pub(super) fn new(Context { model, survey, logic, .. }: &Context<'_>) -> Self {
        let words = |ids: &Required| {
            let ids = ids.iter().flat_map(|ids| ids.iter());
            ids.map(|&id| fold_word(survey.words.name(id)).into_owned()).collect()
        };
        let rules = model.rules.iter().enumerate().map(|(id, rule)| {
            let Bounds { low, high } = logic.scores(rule, &Constraints::default()).sum();
            let required = logic.required_tests(rule).into_iter();
            Standing {
                score: rule.forced_score.map_or((round(low), round(high)), |it| (it, it)),
                concepts: words(&survey.concepts[id]),
                speakers: words(&survey.speakers[id]),
                required: required.filter_map(|(id, _)| logic.condition_id(id)).collect(),
            }
        });
        Self { rules: rules.collect(), conditions: logic.conditions.clone() }
    }

    /// The other rules that nothing shows to be unable to match the same query.
    pub fn rivals(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        let own = &self.rules[rule];
        let meet = |a: &[String], b: &[String]| {
            a.is_empty() || b.is_empty() || a.iter().any(|word| b.contains(word))
        };
        let agree = |a: &Condition, b: &Condition| a.key != b.key || a.values.overlaps(&b.values);
        (0..self.rules.len()).filter(move |&id| {
            let other = &self.rules[id];
            id != rule
                && meet(&own.concepts, &other.concepts)
                && meet(&own.speakers, &other.speakers)
                && self.required(own).all(|a| self.required(other).all(|b| agree(a, b)))
        })
    }

    fn required(&self, rule: &Standing) -> impl Iterator<Item = &Condition> {
        rule.required.iter().take(crate::survey::MAX_EXPANSION).map(|&id| &self.conditions[id])
    }
}
