//! A performance's state. It is plain data with no handles or ids in it, so it is saved as it is.

use super::draw::Dice;
use super::format::{Afterwards, Stance};
use alloc::vec::Vec;
use sayso::Time;
use sayso::wire::{wire_enum, wire_struct};

pub(super) const NEVER: Time = Time::MAX;
/// How many low bits of a handle hold its performance's slot.
pub(super) const SLOT_BITS: u32 = 16;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u64);

        impl $name {
            /// As a number, which is never 0.
            pub fn to_bits(self) -> u64 {
                self.0
            }

            /// The one that gave `bits`.
            pub fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }
    };
}

handle! {
    /// A strategy that is under way. It stays good through a save, a load and a reload.
    Performance
}
handle! {
    /// Names one run of one action, in the cues of its start and its end.
    ActionTicket
}

pub(super) fn slot_of(handle: u64) -> usize {
    (handle & ((1 << SLOT_BITS) - 1)) as usize
}

/// Why an action, a behaviour or a performance ended, or why an event was ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It ran its course.
    #[default]
    Complete,
    /// A branch halted it.
    Halted,
    /// Its participant has gone. For a performance, all have.
    Gone,
    /// The game stopped the performance.
    Stopped,
    /// An outro ended the performance, or is under way.
    Outro,
    /// The strategy, or a category that it needs, is no longer mounted.
    Unmounted,
    /// Nothing was said: no rule answered, or the speaker was not free in time.
    Silent,
    /// A block or a branch that is under way locks the event's branch out.
    LockedOut,
    /// As many branches are under way as may be.
    TooDeep,
    /// An earlier event is still held.
    Busy,
    /// The strategy has no branch for the event.
    NoBranch,
}

impl Reason {
    /// A word for it that never changes.
    pub fn code(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Halted => "halted",
            Self::Gone => "gone",
            Self::Stopped => "stopped",
            Self::Outro => "outro",
            Self::Unmounted => "unmounted",
            Self::Silent => "silent",
            Self::LockedOut => "locked-out",
            Self::TooDeep => "too-deep",
            Self::Busy => "busy",
            Self::NoBranch => "no-branch",
        }
    }
}

/// A slot, which is free while its `id` is 0.
#[derive(Default)]
pub(super) struct Run {
    pub id: u64,
    /// Its edition.
    pub strategy: u64,
    /// The time of its last move.
    pub clock: Time,
    /// One for each role.
    pub cast: Vec<Member>,
    pub is_announced: bool,
    /// Sets of blocks.
    pub begun: u64,
    pub complete: u64,
    /// The blocks under way, and then the branches, oldest first.
    pub frames: Vec<Frame>,
    /// A branch that is still to begin, with no steps yet.
    pub held: Option<Frame>,
    /// It is being wound up.
    pub ending: Option<Reason>,
    /// It is in the list of those that wait for speech.
    pub is_talking: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// The speaker's lasting id.
    pub id: u64,
    pub is_present: bool,
    pub stance: Stance,
}

/// A behaviour that fills a block or a branch.
#[derive(Default)]
pub(super) struct Frame {
    pub block: u32,
    /// Its edition.
    pub behaviour: u64,
    pub began: Time,
    pub dice: Dice,
    /// One for each action.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    Waiting,
    /// Its speaker was not free at `since`, and is asked again in each update, which sets `until`.
    Queued,
    Running,
    /// Between two rounds of a loop.
    Looping,
    Halted(Afterwards),
    Done,
}

/// How far one action has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub phase: Phase,
    /// When its two outputs fired.
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// When this run began, and when it will end if that is known.
    pub since: Time,
    pub until: Time,
    /// How much was played before this run.
    pub played: Time,
    /// How many rounds are complete.
    pub round: u32,
    pub clip: u32,
    pub ticket: u64,
    pub blends: bool,
    /// Of speech: the rule that answered, if one did, and the role that last spoke.
    pub rule: Option<u64>,
    pub talker: u32,
    /// Of a halt: how it found its character.
    pub left: Stance,
}

wire_enum!(Reason {
    0 => Complete, 1 => Halted, 2 => Gone, 3 => Stopped, 4 => Outro, 5 => Unmounted, 6 => Silent,
    7 => LockedOut, 8 => TooDeep, 9 => Busy, 10 => NoBranch,
});
wire_struct!(
    Run { id, strategy, clock, cast, is_announced, begun, complete, frames, held, ending },
    ..Self::default()
);
wire_struct!(Member { id, is_present, stance });
wire_struct!(Frame { block, behaviour, began, dice, steps });
wire_enum!(Phase { 0 => Waiting, 1 => Queued, 2 => Running, 3 => Looping, 4 => Halted(then), 5 => Done, });
wire_struct!(Step {
    phase,
    started,
    ended,
    since,
    until,
    played,
    round,
    clip,
    ticket,
    blends,
    rule,
    talker,
    left
});
