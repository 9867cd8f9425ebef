//! What a line or request carries that decides who gives way to whom.

use crate::clock::Time;

/// What an uninterruptible line does with the requests that arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Guard {
    Wait(Time),
    Ignore,
}

/// A line's priority and guard. Its followups carry this on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Precedence {
    pub priority: i32,
    pub guard: Option<Guard>,
    /// How many followups have come in one burst, and when it began. They detect loops.
    pub depth: u32,
    pub since: Time,
}

/// Why a request is being made.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cause {
    /// That of the line that issued it. A rule that declares no priority takes this one.
    pub precedence: Precedence,
    /// The line that issued it, which does not stand in its way.
    pub issuer: u64,
    /// How many of the request's last facts the world remembers if it is spoken.
    pub remembered: u32,
    pub is_reaction: bool,
    /// It takes up an interrupted beat, and so interrupts nobody.
    pub resumes: bool,
    /// The serial of the followup that is being asked.
    pub followup: Option<u64>,
}
