//! The quests of Trenton and others' "Quest Patterns for Story-Based Computer Games".

#[allow(missing_docs)]
pub mod book;
mod explain;
mod graph;
mod records;
mod views;

pub(crate) use graph::{Graph, NodeId, Transition};
pub(crate) use records::Record;
pub use views::{Change, JournalEntry, Point, Quest};

use sayso::wire::wire_enum;

/// How a quest or a point ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It succeeded.
    Success = 0,
    /// It failed.
    Failure = 1,
}

/// How a quest or a point stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A quest that has not begun, or a point that is not enabled.
    #[default]
    Waiting = 0,
    /// A point that is not enabled, and will succeed as soon as it is.
    Early = 1,
    /// A point that can be reached now.
    Enabled = 2,
    /// A quest that has begun.
    Active = 3,
    /// It succeeded.
    Succeeded = 4,
    /// It failed.
    Failed = 5,
    /// It no longer matters, because the quest that it is part of has ended.
    Closed = 6,
}

wire_enum!(Outcome { 0 => Success, 1 => Failure, });
wire_enum!(Status { 0 => Waiting, 1 => Early, 2 => Enabled, 3 => Active, 4 => Succeeded, 5 => Failed, 6 => Closed, });

impl Status {
    #[doc(hidden)]
    pub const NAMES: [&str; 7] =
        ["waiting", "early", "enabled", "active", "succeeded", "failed", "closed"];

    /// The word that a `quest.` fact holds.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether it will never change again.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Closed)
    }

    pub(crate) fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Succeeded => Some(Outcome::Success),
            Self::Failed => Some(Outcome::Failure),
            _ => None,
        }
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Success => Self::Succeeded,
            Outcome::Failure => Self::Failed,
        }
    }
}
