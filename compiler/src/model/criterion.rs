//! Tests on facts.

use super::{Place, Score};
pub use sayso_kernel::format::Relation;
use std::ops::Bound;

/// A position in [`Model::criteria`](super::Model::criteria).
pub type CriterionId = usize;

#[derive(Clone, Debug)]
pub struct Criterion {
    /// `None` if it was written in place.
    pub name: Option<String>,
    pub test: Test,
    pub weight: Score,
    /// Ignored where it is a member of another criterion.
    pub required: bool,
    /// Copied from the base.
    pub imported: bool,
    pub at: Place,
}

/// A test that passes scores its criterion's weight. For a test with a `key` whose fact is
/// present, that is multiplied by the fact's weight.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// The fact is one of `words`, or if `negated` is anything else, a number included.
    /// With no words this is "is missing" (`if_missing`) or "is present" (`negated`).
    Word { key: String, words: Vec<String>, negated: bool, if_missing: bool },
    /// The fact is within the bounds, or if `negated` is outside them. A word counts as its
    /// reading if `reads_words`, and otherwise fails, negated or not.
    Number {
        key: String,
        low: Bound<f32>,
        high: Bound<f32>,
        negated: bool,
        if_missing: bool,
        reads_words: bool,
    },
    /// Both facts are present, and `relation` holds between them. A word is unequal to any number.
    Compare { key: String, relation: Relation, other: String },
    /// The fact's text fits Mapbase's wildcards, or after `@/` a regular expression; or if `negated`
    /// it does not. A missing fact is the empty text.
    Pattern { key: String, pattern: String, negated: bool },
    /// The fact's reading shares a bit with `mask`, or if `negated` none. A missing fact is 0.
    Bits { key: String, mask: u32, negated: bool },
    /// Valve's composite: the sum of its members' scores, times its weight. Fails if the sum is 0.
    Sum(Vec<CriterionId>),
    /// A member passes, or if `negated` none does.
    Any { members: Vec<CriterionId>, negated: bool },
    /// Every member passes, or if `negated` not every one.
    All { members: Vec<CriterionId>, negated: bool },
    /// A function of the game's. Always required, and never a member. A bare match takes it to pass.
    Game { name: String, negated: bool },
}

impl Test {
    /// The key that it tests. Of two that are compared, the first.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Word { key, .. }
            | Self::Number { key, .. }
            | Self::Compare { key, .. }
            | Self::Pattern { key, .. }
            | Self::Bits { key, .. } => Some(key),
            _ => None,
        }
    }

    /// Every key that it reads itself, and not through members.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let other = if let Self::Compare { other, .. } = self { Some(&**other) } else { None };
        self.key().into_iter().chain(other)
    }

    /// The words of a word test.
    pub fn words(&self) -> &[String] {
        if let Self::Word { words, .. } = self { words } else { &[] }
    }

    /// The members of a composite.
    pub fn members(&self) -> &[CriterionId] {
        match self {
            Self::Sum(members) | Self::Any { members, .. } | Self::All { members, .. } => members,
            _ => &[],
        }
    }
}

/// The bound's number, and whether that number is excluded.
pub(crate) fn stored_bound(bound: Bound<f32>, absent: f32) -> (f32, bool) {
    match bound {
        Bound::Included(number) => (number, false),
        Bound::Excluded(number) => (number, true),
        Bound::Unbounded => (absent, false),
    }
}
