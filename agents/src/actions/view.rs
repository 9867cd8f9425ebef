//! What can be read of an actor.

use super::text::{Name, Reason};
use core::fmt;
use sayso::Time;
use sayso::wire::{wire_enum, wire_struct};

/// How an action stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has not started, so it hears nothing and is owed no end.
    Waiting,
    /// It is updated.
    Running,
    /// It is buried, or its parent is.
    Suspended,
}

wire_enum!(Status { 0 => Waiting, 1 => Running, 2 => Suspended, });

/// One action of a behaviour. A stack is listed from its top down, with each action followed by
/// its child's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The action's name.
    pub action: Name,
    /// How many parents it has.
    pub level: u32,
    /// How it stands.
    pub status: Status,
    /// When it started, or began to wait.
    pub since: Time,
}

wire_struct!(Frame { action, level, status, since });

/// What a [`Record`] tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The behaviour was added, with the action as its first.
    Begin,
    /// The action changed to the next.
    ChangeTo,
    /// The action suspended for the next.
    SuspendFor,
    /// The action was done.
    Done,
    /// Endless transitions were stopped, before the action could start or resume.
    Stopped,
}

wire_enum!(Change { 0 => Begin, 1 => ChangeTo, 2 => SuspendFor, 3 => Done, 4 => Stopped, });

/// A transition that was made. It displays as `main: Patrol suspends for Chase (saw a thief)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// When.
    pub time: Time,
    /// In which behaviour.
    pub behaviour: Name,
    /// Which kind.
    pub change: Change,
    /// Whose result it was.
    pub action: Name,
    /// The action that it led to, or nothing.
    pub next: Name,
    /// The reason that was given.
    pub reason: Reason,
}

wire_struct!(Record { time, behaviour, change, action, next, reason });

impl Record {
    pub(super) const BLANK: Self = Self {
        time: 0,
        behaviour: Name::EMPTY,
        change: Change::Begin,
        action: Name::EMPTY,
        next: Name::EMPTY,
        reason: Reason::EMPTY,
    };
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { behaviour, action, next, reason, .. } = self;
        let verb = match self.change {
            Change::Begin => "begins",
            Change::ChangeTo => "changes to ",
            Change::SuspendFor => "suspends for ",
            Change::Done => "is done",
            Change::Stopped => "is held back",
        };
        write!(f, "{behaviour}: {action} {verb}{next}")?;
        if reason.is_empty() { Ok(()) } else { write!(f, " ({reason})") }
    }
}
