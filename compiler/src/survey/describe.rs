//! Criteria as a writer would read them.

use crate::model::{CriterionId, Model, Test};
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// Longer lists are cut short, and composites that lie deeper are not opened.
const MAX_LISTED: usize = 6;
const DEEPEST: usize = 2;

/// The test, much as `.say` spells it: `health<0.3`.
pub fn describe(model: &Model, id: CriterionId) -> String {
    test(model, id, 0)
}

/// `Hurt (health<0.3)`, or the test alone if it has no name.
pub fn describe_with_name(model: &Model, id: CriterionId) -> String {
    match &model.criteria[id].name {
        Some(name) => format!("{name} ({})", describe(model, id)),
        None => describe(model, id),
    }
}

fn test(model: &Model, id: CriterionId, depth: usize) -> String {
    let criterion = &model.criteria[id];
    let composite = |joint: &str, negated: bool| {
        if depth == DEEPEST {
            return criterion.name.clone().unwrap_or_else(|| "…".into());
        }
        let members = criterion.test.members().iter();
        let members = list(members.map(|&member| test(model, member, depth + 1)), joint);
        match (negated, depth) {
            (true, _) => format!("not ({members})"),
            (false, 0) => members,
            (false, _) => format!("({members})"),
        }
    };
    match &criterion.test {
        Test::Word { key, words, negated, .. } => match (words.is_empty(), negated) {
            (true, true) => format!("{key} is present"),
            (true, false) => format!("{key} is missing"),
            (false, true) => format!("{key}!={}", list(words.iter().cloned(), "|")),
            (false, false) => format!("{key}={}", list(words.iter().cloned(), "|")),
        },
        Test::Number { key, low, high, negated, .. } => range(key, *low, *high, *negated),
        Test::Sum(_) => composite(" or ", false),
        Test::Any { negated, .. } => composite(" or ", *negated),
        Test::All { negated, .. } => composite(" and ", *negated),
        Test::Game { name, negated: true } => format!("not {name}"),
        Test::Game { name, negated: false } => name.clone(),
    }
}

fn list(mut items: impl Iterator<Item = String>, joint: &str) -> String {
    let mut listed: Vec<_> = items.by_ref().take(MAX_LISTED).collect();
    listed.extend(items.next().map(|_| "…".into()));
    listed.join(joint)
}

fn range(key: &str, low: Bound<f32>, high: Bound<f32>, negated: bool) -> String {
    let equals = if negated { "!=" } else { "=" };
    let or_equal = |bound| if matches!(bound, Included(_)) { "=" } else { "" };
    let (above, below) = (or_equal(low), or_equal(high));
    let inside = match (low, high) {
        (Included(a), Included(b)) if a == b => return format!("{key}{equals}{a}"),
        (Included(a), Included(b)) => return format!("{key}{equals}{a}..{b}"),
        (Unbounded, Unbounded) => format!("{key} is a number"),
        (Included(a) | Excluded(a), Unbounded) => format!("{key}>{above}{a}"),
        (Unbounded, Included(b) | Excluded(b)) => format!("{key}<{below}{b}"),
        (Included(a) | Excluded(a), Included(b) | Excluded(b)) => {
            format!("{a}<{above}{key}<{below}{b}")
        }
    };
    if negated { format!("not {inside}") } else { inside }
}
