//! What has been spent and used, by identity. Nothing here knows a position in a database, so
//! mounting, reloading and patching leave it as it is.

mod keyed;

pub(crate) use keyed::{Keyed, KeyedMemory};

use crate::clock::{NEVER, Time};
use crate::config::Config;
use crate::error::{Capacity, Error, Refusal};
use crate::storage::{Chains, FixedHasher, Gauge, Heap, IdMap};
use crate::storage::{id_map, id_map_bytes, reserved, room, table_bytes};
use alloc::vec::Vec;
use core::hash::BuildHasher;
use hashbrown::HashTable;
use sayso_kernel::format::RuleFlags;
use sayso_kernel::identity::combine;
use sayso_kernel::{Key, Word};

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
    /// A memory, a `once` or a cooldown for one value of a fact. The value is when it expires.
    Keyed {
        key: Key,
        /// It is `speaker`'s. Otherwise it is the world's, and `speaker` is 0.
        is_own: bool,
        /// `index` is a lasting id. Otherwise it is a hash of a word or a number, or 0.
        is_about_speaker: bool,
        /// It is a `once` or a cooldown.
        spends: bool,
        speaker: u64,
        index: u64,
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

    /// Whether its value is a label.
    pub fn is_a_name(self) -> bool {
        matches!(self, Self::Knows { .. })
    }

    /// The identity of its rule, if it has one.
    pub fn rule(self) -> Option<u64> {
        match self {
            Self::Spent { rule }
            | Self::SpentFor { rule, .. }
            | Self::Cooling { rule }
            | Self::CoolingFor { rule, .. } => Some(rule),
            _ => None,
        }
    }

    /// The identity of its line, if it has one.
    pub fn line(self) -> Option<u64> {
        if let Self::Said { line, .. } = self { Some(line) } else { None }
    }

    fn is_timed(self) -> bool {
        use Mark::{Cooling, CoolingFor, Keyed, Quiet};
        matches!(self, Cooling { .. } | CoolingFor { .. } | Quiet { .. } | Keyed { .. })
    }

    pub fn holds(self, value: u64, now: Time) -> bool {
        !self.is_timed() || now < value
    }

    /// The lasting ids of the speakers whom it concerns.
    pub fn speakers(self) -> [Option<u64>; 2] {
        match self {
            Self::Spent { .. } | Self::Cooling { .. } => [None, None],
            Self::Knows { whom, speaker } => {
                [Some(speaker), Some(whom).filter(|&it| it != speaker)]
            }
            Self::Keyed { is_own, is_about_speaker, speaker, index, .. } => {
                let owner = is_own.then_some(speaker);
                [owner, is_about_speaker.then_some(index).filter(|&it| Some(it) != owner)]
            }
            Self::SpentFor { speaker, .. }
            | Self::CoolingFor { speaker, .. }
            | Self::Said { speaker, .. }
            | Self::Quiet { speaker, .. } => [Some(speaker), None],
        }
    }
}

fn speaker_key(id: u64) -> u32 {
    combine(0, id) as u32
}

/// A mark is cleared out as it runs its time, so all that are here hold.
pub(crate) struct Marks {
    /// Each with its value. The others give positions in this.
    entries: Vec<(Mark, u64)>,
    /// Beside each entry that is [`Mark::Keyed`]. Empty until something needs it.
    keyed: Vec<KeyedMemory>,
    vacant: Vec<u32>,
    table: HashTable<u32>,
    hasher: FixedHasher,
    /// An entry has two items, one for each of [`Mark::speakers`].
    by_speaker: Chains,
    expiries: Heap,
    /// The lines used in their groups' current rounds, each with its turn in the round. The highest
    /// turn in a group is therefore the line that it gave last.
    used: IdMap<u64, u32>,
    pub room: Gauge,
    pub room_for_lines: Gauge,
}

impl Marks {
    pub fn new(&Config { marks, used_lines, .. }: &Config) -> Result<Self, Refusal> {
        // As an `id_map`, it never allocates again.
        let mut table = HashTable::new();
        let reserved_table = table.try_reserve(2 * (marks as usize + 1), |_| 0);
        reserved_table.map_err(|_| Refusal(&Error::OutOfMemory))?;
        Ok(Self {
            entries: reserved(marks)?,
            keyed: Vec::new(),
            vacant: reserved(marks)?,
            table,
            hasher: FixedHasher::default(),
            by_speaker: Chains::new(marks, 2 * marks)?,
            expiries: Heap::new(marks)?,
            used: id_map(used_lines)?,
            room: Gauge::new(Capacity::Marks, marks),
            room_for_lines: Gauge::new(Capacity::UsedLines, used_lines),
        })
    }

    pub fn bytes(&Config { marks, used_lines, .. }: &Config) -> u64 {
        room::<(Mark, u64)>(marks)
            + room::<u32>(marks)
            + table_bytes::<u32>(2 * (u64::from(marks) + 1))
            + Chains::bytes(marks, 2 * marks)
            + Heap::bytes(marks)
            + id_map_bytes::<u64, u32>(used_lines)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline(always)]
    pub fn get(&self, mark: Mark) -> Option<u64> {
        let position = if self.table.is_empty() { None } else { self.find(mark) };
        Some(self.entries[position? as usize].1)
    }

    #[inline(never)]
    fn hash(hasher: &FixedHasher, mark: &Mark) -> u64 {
        hasher.hash_one(mark)
    }

    #[inline(never)]
    fn find(&self, mark: Mark) -> Option<u32> {
        let is_it = |&position: &u32| self.entries[position as usize].0 == mark;
        self.table.find(Self::hash(&self.hasher, &mark), is_it).copied()
    }

    /// When a mark that holds now will stop holding.
    #[inline]
    pub fn held_until(&self, mark: Mark) -> Option<Time> {
        self.get(mark).map(|value| if mark.is_timed() { value } else { NEVER })
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = (Mark, u64)> + Clone {
        self.table.iter().map(|&position| self.entries[position as usize])
    }

    /// The speaker that an item of `by_speaker` stands for.
    fn speaker_of(&self, item: u32) -> Option<u64> {
        self.entries[item as usize / 2].0.speakers()[item as usize % 2]
    }

    /// What this speaker has spent and learnt, and what others call it. They come in no order.
    pub fn of_speaker(&self, id: u64) -> impl Iterator<Item = (Mark, u64)> + Clone {
        let items = self.by_speaker.iter(speaker_key(id));
        let own = items.filter(move |&item| self.speaker_of(item) == Some(id));
        own.map(|item| self.entries[item as usize / 2])
    }

    /// How many there would be with `marks` set too.
    pub fn count_with(&self, marks: &[(Mark, u64)]) -> usize {
        self.len() + marks.iter().filter(|&&(mark, _)| self.get(mark).is_none()).count()
    }

    /// The caller has checked that there is room.
    #[inline(never)]
    pub fn insert(&mut self, mark: Mark, value: u64) {
        let position = self.find(mark).unwrap_or_else(|| self.add(mark));
        self.entries[position as usize].1 = value;
        if mark.is_timed() {
            self.expiries.set(position, (value, 0));
        }
    }

    fn add(&mut self, mark: Mark) -> u32 {
        let Self { entries, table, hasher, .. } = self;
        let position = self.vacant.pop().unwrap_or(entries.len() as u32);
        match entries.get_mut(position as usize) {
            Some(entry) => entry.0 = mark,
            None => entries.push((mark, 0)),
        }
        let hash = |&position: &u32| Self::hash(hasher, &entries[position as usize].0);
        table.insert_unique(hash(&position), position, hash);
        for (item, id) in (2 * position..).zip(mark.speakers()) {
            id.into_iter().for_each(|id| self.by_speaker.push(speaker_key(id), item));
        }
        self.room.note(self.table.len());
        position
    }

    #[inline(never)]
    fn remove(&mut self, position: u32) {
        let hash = Self::hash(&self.hasher, &self.entries[position as usize].0);
        if let Ok(entry) = self.table.find_entry(hash, |&other| other == position) {
            entry.remove();
        }
        (2 * position..2 * position + 2).for_each(|item| self.by_speaker.remove(item));
        self.expiries.remove(position);
        self.vacant.push(position);
    }

    /// Clears out those that have run their time by `now`.
    #[inline(always)]
    pub fn expire(&mut self, now: Time) {
        while let Some((position, _)) = self.expiries.first().filter(|&(_, ends)| ends <= now) {
            self.remove(position);
        }
    }

    pub fn forget_speaker(&mut self, id: u64) {
        let mut next = self.by_speaker.first(speaker_key(id));
        while let Some(item) = next {
            let is_own = self.speaker_of(item) == Some(id);
            if is_own {
                // The mark's other item may be the next in this very list.
                self.by_speaker.remove(item ^ 1);
            }
            next = self.by_speaker.next(item);
            if is_own {
                self.remove(item / 2);
            }
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.vacant.clear();
        self.table.clear();
        self.by_speaker.clear();
        self.expiries.clear();
        self.used.clear();
    }

    /// The line's turn in its group's current round, if it has been used in it.
    #[inline(always)]
    pub fn turn_of(&self, line: u64) -> Option<u32> {
        self.used.get(&line).copied()
    }

    /// Each used line with its turn, in no order.
    pub fn used_lines(&self) -> impl ExactSizeIterator<Item = (u64, u32)> + Clone {
        self.used.iter().map(|(&line, &turn)| (line, turn))
    }

    #[inline]
    pub fn has_room_for_lines(&self, lines: usize) -> bool {
        self.used.len() + lines <= self.room_for_lines.limit()
    }

    /// The caller has checked that there is room.
    #[inline]
    pub fn use_line(&mut self, line: u64, turn: u32) {
        self.used.insert(line, turn);
        self.room_for_lines.note(self.used.len());
    }

    #[inline]
    pub fn free_line(&mut self, line: u64) {
        self.used.remove(&line);
    }
}
