//! What has been spent and used, by identity. Nothing here knows a position in a database, so
//! mounting, reloading and patching leave it as it is.

use crate::{Capacity, Config, Error, NEVER, Time};
use hashbrown::HashMap;

/// A table that only identities index. Its order must never decide anything.
pub(crate) type IdMap<K, V> = HashMap<K, V, FixedHasher>;

/// aHash, with keys that are fixed for the life of the process.
#[derive(Clone, Copy, Default)]
pub(crate) struct FixedHasher;

impl core::hash::BuildHasher for FixedHasher {
    type Hasher = ahash::AHasher;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        sayso_kernel::names::hasher()
    }
}

/// A table that holds `capacity` entries through any number of removals. At half load it tidies
/// itself in place, and so never allocates again.
pub(crate) fn id_map<K: Eq + core::hash::Hash, V>(capacity: u32) -> Result<IdMap<K, V>, Error> {
    let mut map = IdMap::default();
    map.try_reserve(2 * (capacity as usize + 1)).map_err(|_| Error::OutOfMemory)?;
    Ok(map)
}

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
        concept: crate::Word,
        speaker: u64,
    },
    /// The value is the label by which `speaker` knows `whom`.
    Knows {
        whom: u64,
        speaker: u64,
    },
}

impl Mark {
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
    pub marks: IdMap<Mark, u64>,
    /// The lines used in their groups' current rounds, each with its turn in the round. The highest
    /// turn in a group is therefore the line that it dealt last.
    pub used: IdMap<u64, u32>,
    capacity: usize,
    used_capacity: usize,
}

impl Marks {
    pub fn new(config: &Config) -> Result<Self, Error> {
        Ok(Self {
            marks: id_map(config.marks)?,
            used: id_map(config.used_lines)?,
            capacity: config.marks as usize,
            used_capacity: config.used_lines as usize,
        })
    }

    #[inline]
    pub fn get(&self, mark: Mark) -> Option<u64> {
        if self.marks.is_empty() { None } else { self.marks.get(&mark).copied() }
    }

    /// When a mark that holds now will stop holding.
    #[inline]
    pub fn held_until(&self, mark: Mark, now: Time) -> Option<Time> {
        let value = self.get(mark).filter(|&value| mark.holds(value, now))?;
        Some(if mark.is_timed() { value } else { NEVER })
    }

    /// Checks that all of `marks` can be set, clearing out those that have run their time if need be.
    #[inline]
    pub fn make_room(&mut self, marks: &[(Mark, u64)], now: Time) -> Result<(), Error> {
        if self.marks.len() + marks.len() <= self.capacity {
            return Ok(());
        }
        self.marks.retain(|mark, value| mark.holds(*value, now));
        let new = marks.iter().filter(|(mark, _)| !self.marks.contains_key(mark)).count();
        Capacity::Marks.check(self.marks.len() + new <= self.capacity)
    }

    pub fn set(&mut self, mark: Mark, value: u64, now: Time) -> Result<(), Error> {
        self.make_room(&[(mark, value)], now)?;
        self.marks.insert(mark, value);
        Ok(())
    }

    #[inline]
    pub fn check_room_for_lines(&self, lines: usize) -> Result<(), Error> {
        Capacity::UsedLines.check(self.used.len() + lines <= self.used_capacity)
    }

    pub fn forget_speaker(&mut self, id: u64) {
        self.marks.retain(|mark, _| !mark.concerns(id));
    }
}
