//! Talk that keeps its place through a fight: what it carries from line to line, and what waits.

use super::Respondents;
use crate::clock::Time;
use crate::mounts::Reference;
use crate::names::keys;
use crate::precedence::Precedence;
use crate::speakers::Speaker;
use sayso_kernel::{Fact, Value, Word};

/// How a talk began. It travels among the facts of its followups and beats, so that other talk
/// carries nothing more, and saves need nothing new.
#[derive(Clone, Copy)]
pub(crate) struct Talk {
    /// The name of the rule that opened it.
    pub rule: Word,
    pub opener: Speaker,
    /// A bit for each of that rule's criteria that it waits on.
    pub criteria: u32,
    /// The value that the rule is said once for, if it is.
    pub index: Value,
}

impl Talk {
    pub const FACTS: usize = 4;

    pub fn facts(self) -> [Fact; Self::FACTS] {
        let values =
            [self.rule.into(), self.opener.into(), (self.criteria as f32).into(), self.index];
        values.map(|value| Fact { key: keys::TALK, value })
    }

    /// Where its facts start.
    #[inline(never)]
    pub fn position(facts: &[Fact]) -> Option<usize> {
        facts
            .iter()
            .position(|it| it.key == keys::TALK)
            .filter(|at| at + Self::FACTS <= facts.len())
    }

    #[inline(never)]
    pub fn among(facts: &[Fact]) -> Option<Self> {
        let [rule, opener, criteria, index] = facts[Self::position(facts)?..].first_chunk()?;
        Some(Self {
            rule: rule.value.as_word()?,
            opener: Speaker::from_value(opener.value)?,
            criteria: criteria.value.as_number()? as u32,
            index: index.value,
        })
    }
}

/// The place of a [`Talk`]. Its task has the facts of the query that it will go on with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub phase: KeptPhase,
    pub next: Next,
    pub concept: Word,
    pub precedence: Precedence,
    /// When it lapses.
    pub until: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeptPhase {
    /// The line is being spoken. If it ends, there is no place to keep.
    Speaking,
    Waiting,
    /// The line that bridges back has been asked for.
    Rejoining,
}

/// What a talk goes on with.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Next {
    /// `leader` is the identity of the line that led to this one and gave it followups, or 0.
    Line {
        rule: Reference,
        line: Reference,
        leader: u64,
    },
    Beat {
        rule: Reference,
        line: u32,
        passed: bool,
    },
    Followup(Respondents),
}
