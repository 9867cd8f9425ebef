//! What has been spent and used, by identity. Nothing here knows a position in a database, so
//! mounting, reloading and patching leave it as it is.

use crate::clock::{NEVER, Time};
use crate::config::Config;
use crate::error::{Capacity, Refusal};
use crate::storage::{IdMap, id_map};
use sayso_kernel::Word;
use sayso_kernel::format::RuleFlags;

/// Something spent or learnt. `speaker` is a lasting id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mark {
    /// A `once` rule has spoken.
    Spent {
        rule: u64,
    },
    SpentFor {
        rule: u64,
        speaker: u64,
    },
    /// The value is when the cooldown ends.
    Cooling {
        rule: u64,
    },
    CoolingFor {
        rule: u64,
        speaker: u64,
    },
    /// A line that each speaker says once.
    Said {
        line: u64,
        speaker: u64,
    },
    /// The value is when the speaker may speak of the concept again.
    Quiet {
        concept: Word,
        speaker: u64,
    },
    /// The value is the label by which `speaker` knows `whom`.
    Knows {
        whom: u64,
        speaker: u64,
    },
}

impl Mark {
    /// The most that [`Mark::count_for`] gives.
    pub const MOST_FOR_A_RULE: usize = 3;

    /// The mark of a rule's cooldown, which is shared unless the rule says `each`.
    pub fn cooldown(flags: RuleFlags, rule: u64, speaker: u64) -> Self {
        if flags.has(RuleFlags::COOLDOWN_EACH) {
            Self::CoolingFor { rule, speaker }
        } else {
            Self::Cooling { rule }
        }
    }

    /// How many marks a rule leaves when it speaks.
    pub fn count_for(flags: RuleFlags, cooldown: Time) -> usize {
        let left = [flags.has(RuleFlags::ONCE), flags.has(RuleFlags::ONCE_EACH), cooldown > 0];
        left.into_iter().map(usize::from).sum()
    }

    fn is_timed(self) -> bool {
        matches!(self, Self::Cooling { .. } | Self::CoolingFor { .. } | Self::Quiet { .. })
    }

    pub fn holds(self, value: u64, now: Time) -> bool {
        !self.is_timed() || now < value
    }

    fn concerns(self, id: u64) -> bool {
        match self {
            Self::Spent { .. } | Self::Cooling { .. } => false,
            Self::Knows { whom, speaker } => whom == id || speaker == id,
            Self::SpentFor { speaker, .. }
            | Self::CoolingFor { speaker, .. }
            | Self::Said { speaker, .. }
            | Self::Quiet { speaker, .. } => speaker == id,
        }
    }
}

pub(crate) struct Marks {
    marks: IdMap<Mark, u64>,
    /// The lines used in their groups' current rounds, each with its turn in the round. The highest
    /// turn in a group is therefore the line that it gave last.
    used: IdMap<u64, u32>,
    capacity: usize,
    used_capacity: usize,
}

impl Marks {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        Ok(Self {
            marks: id_map(config.marks)?,
            used: id_map(config.used_lines)?,
            capacity: config.marks as usize,
            used_capacity: config.used_lines as usize,
        })
    }

    #[inline(always)]
    pub fn get(&self, mark: Mark) -> Option<u64> {
        if self.marks.is_empty() { None } else { self.find(mark) }
    }

    #[inline(never)]
    fn find(&self, mark: Mark) -> Option<u64> {
        self.marks.get(&mark).copied()
    }

    /// When a mark that holds now will stop holding.
    #[inline]
    pub fn held_until(&self, mark: Mark, now: Time) -> Option<Time> {
        let value = self.get(mark).filter(|&value| mark.holds(value, now))?;
        Some(if mark.is_timed() { value } else { NEVER })
    }

    /// The marks that hold at `now`, in no order.
    pub fn holding(&self, now: Time) -> impl Iterator<Item = (Mark, u64)> + Clone {
        let marks = self.marks.iter().map(|(&mark, &value)| (mark, value));
        marks.filter(move |&(mark, value)| mark.holds(value, now))
    }

    /// Whether `count` more would fit even if none had run its time.
    #[inline]
    pub fn has_ample_room(&self, count: usize) -> bool {
        self.marks.len() + count <= self.capacity
    }

    /// Checks that all of `marks` can be set, and leave room for `spare` more.
    pub fn check_room(
        &self,
        marks: &[(Mark, u64)],
        spare: usize,
        now: Time,
    ) -> Result<(), Refusal> {
        let is_new = |&&(mark, _): &&(Mark, u64)| self.held_until(mark, now).is_none();
        let new = marks.iter().filter(is_new).count();
        Capacity::Marks.check(
            self.has_ample_room(new + spare)
                || self.holding(now).count() + new + spare <= self.capacity,
        )
    }

    /// Sets `marks`, clearing out those that have run their time if need be. The caller has
    /// [checked for room](Marks::check_room).
    #[inline(never)]
    pub fn insert(&mut self, marks: &[(Mark, u64)], now: Time) {
        if !self.has_ample_room(marks.len()) {
            self.marks.retain(|mark, value| mark.holds(*value, now));
        }
        for &(mark, value) in marks {
            self.marks.insert(mark, value);
        }
    }

    pub fn forget_speaker(&mut self, id: u64) {
        self.marks.retain(|mark, _| !mark.concerns(id));
    }

    /// The line's turn in its group's current round, if it has been used in it.
    #[inline(always)]
    pub fn turn_of(&self, line: u64) -> Option<u32> {
        self.used.get(&line).copied()
    }

    /// Each used line with its turn, in no order.
    pub fn used_lines(&self) -> impl Iterator<Item = (u64, u32)> {
        self.used.iter().map(|(&line, &turn)| (line, turn))
    }

    #[inline]
    pub fn has_room_for_lines(&self, lines: usize) -> bool {
        self.used.len() + lines <= self.used_capacity
    }

    /// The caller has checked that there is room.
    #[inline]
    pub fn use_line(&mut self, line: u64, turn: u32) {
        self.used.insert(line, turn);
    }

    #[inline]
    pub fn free_line(&mut self, line: u64) {
        self.used.remove(&line);
    }
}
