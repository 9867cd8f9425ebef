//! Criteria as a writer would read them.

use crate::model::{CriterionId, Model, Test, stored_bound};
use sayso_kernel::describe::Form;

/// Longer lists are cut short, and composites that lie deeper are not opened.
const MAX_LISTED: usize = 6;
const MAX_DEPTH: usize = 2;

/// The test, as `.say` spells it: `health<0.3`.
pub fn describe(model: &Model, id: CriterionId) -> String {
    let is_derived = |key: &str| model.derivation(key).is_some();
    sayso_kernel::describe::describe((id, 0), MAX_LISTED, &is_derived, &|(id, depth)| {
        let criterion = &model.criteria[id];
        let members = criterion.test.members().iter().take(MAX_LISTED + 1);
        let members = members.map(|&member| (member, depth + 1)).collect();
        match criterion.test {
            Test::Word { ref key, ref words, negated, .. } => (
                Form::Words(key, words.iter().take(MAX_LISTED + 1).map(|word| &**word).collect()),
                negated,
            ),
            Test::Number { ref key, low, high, negated, .. } => {
                let low = stored_bound(low, f32::NEG_INFINITY);
                (Form::Range(key, low, stored_bound(high, f32::INFINITY)), negated)
            }
            Test::Compare { ref key, relation, ref other } => {
                (Form::Compare(key, relation, other), false)
            }
            Test::Pattern { ref key, ref pattern, negated } => {
                (Form::Pattern(key, pattern), negated)
            }
            Test::Bits { ref key, mask, negated } => (Form::Bits(key, mask), negated),
            Test::Game { ref name, negated } => (Form::Name(name), negated),
            _ if depth == MAX_DEPTH => {
                (Form::Name(criterion.name.as_deref().unwrap_or("…")), false)
            }
            Test::Sum(_) => (Form::Any(members), false),
            Test::Any { negated, .. } => (Form::Any(members), negated),
            Test::All { negated, .. } => (Form::All(members), negated),
        }
    })
}

/// `Hurt (health<0.3)`, or the test alone if it has no name.
pub fn describe_with_name(model: &Model, id: CriterionId) -> String {
    match &model.criteria[id].name {
        Some(name) => format!("{name} ({})", describe(model, id)),
        None => describe(model, id),
    }
}
