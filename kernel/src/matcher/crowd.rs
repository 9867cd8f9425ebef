//! Matching one query for many speakers, with a speaker in each lane.
//!
//! ```text
//! for each batch of 256 slots:
//!     groups = [(root, the members in the batch)]
//!     for (node, speakers) in groups:
//!         if node is a split:  add a group for each child that some of them choose
//!         else:
//!             for entry in node.entries, until all are taken:
//!                 winners = speakers & passing(test) & ...  for each test that the entry needs
//!             add the group (node.next, those who could still do better)
//! ```
//!
//! `passing` compares a key's column with an interval for the whole batch, and is remembered, since
//! sibling buckets have many of the same tests. What lanes are no good for is left *undecided*, for
//! an ordinary search: a group of very few, and entries that need scalar evaluation.
#![allow(unsafe_code)]

use super::columns::{ABSENT, Line, TILE};
use super::frame::Cells;
use super::{Columns, Filter, Frame, Lanes, Layers, Matcher, try_collect};
use crate::index::encoding::SIGN;
use crate::index::{Block, Entry, NodeKind, Split, Test};
use crate::names::{Names, NoRoom};
use crate::simd::Job;
use crate::{Key, RuleHandle, Score, Value, Winner};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::ops::{BitAnd, BitOr, Not};
use fearless_simd::{i32x8, i32x16, prelude::*};

const TILES: usize = 16;
const BATCH: usize = TILES * TILE;
/// An ordinary search for each of fewer speakers is quicker than a visit to a node.
const FEWEST_IN_LANES: u32 = 3;
/// How many tests' results a batch remembers.
const MEMO: usize = 128;

/// Some of the speakers in a batch.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
struct Set([u64; BATCH / 64]);

impl BitAnd for Set {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(core::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl BitOr for Set {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(core::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl Not for Set {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(core::array::from_fn(|at| !self.0[at]))
    }
}

impl Set {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline(always)]
    fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    #[inline(always)]
    fn for_each(&self, mut each: impl FnMut(usize)) {
        for (nth, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                each(64 * nth + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

/// Facts that differ by speaker but that no speaker keeps. Each is asked for only if it is tested.
#[derive(Clone, Copy)]
pub struct Supplied<'a> {
    /// At most [`Supplied::MOST_KEYS`].
    pub keys: &'a [Key],
    /// So many of the first keys lie over a speaker's own facts, and the others under them.
    pub over_own: usize,
    /// The value for the speaker in a slot.
    pub value: &'a dyn Fn(u32, Key) -> Value,
}

impl Supplied<'_> {
    pub const MOST_KEYS: usize = 5;
    pub const NONE: Supplied<'static> =
        Supplied { keys: &[], over_own: 0, value: &|_, _| Value::MISSING };
}

/// Some speakers, and the best rule of each in the databases searched so far.
pub struct Crowd {
    members: Vec<Set>,
    undecided: Vec<Set>,
    /// By slot.
    winners: Vec<Winner>,
    /// Nodes still to visit. No speaker is in two, so a batch's worth always fits.
    groups: Vec<(u32, Set)>,
    memo_tests: Vec<Test>,
    memo_sets: Vec<Set>,
    supplied_columns: Vec<[Line; TILES]>,
}

impl Crowd {
    /// Room for the speakers in so many slots.
    pub fn new(slots: usize) -> Result<Self, NoRoom> {
        let sets = |count: usize| try_collect((0..count).map(|_| Set::default()));
        let mut groups = Vec::new();
        groups.try_reserve_exact(slots.min(BATCH) + 1).map_err(|_| NoRoom)?;
        Ok(Self {
            members: sets(slots.div_ceil(BATCH))?,
            undecided: sets(slots.div_ceil(BATCH))?,
            winners: try_collect((0..slots).map(|_| Winner::default()))?,
            groups,
            memo_tests: try_collect((0..MEMO).map(|_| Test::NONE))?,
            memo_sets: sets(MEMO)?,
            supplied_columns: try_collect(
                (0..Supplied::MOST_KEYS).map(|_| [Line([ABSENT; TILE]); TILES]),
            )?,
        })
    }

    /// Makes these slots its only members. Says whether there was no `None` among them.
    #[inline(always)]
    pub fn gather(&mut self, slots: impl Iterator<Item = Option<u32>>) -> bool {
        self.members.fill(Set::default());
        self.undecided.fill(Set::default());
        let (members, winners) = (words_mut(&mut self.members), &mut self.winners[..]);
        // Neighbours share a word, which so stays in a register.
        let (mut word, mut bits) = (0, 0);
        for slot in slots {
            let Some(slot) = slot.map(|slot| slot as usize) else { return false };
            winners[slot] = Winner::default();
            if slot / 64 != word {
                members[word] |= bits;
                (word, bits) = (slot / 64, 0);
            }
            bits |= 1 << (slot % 64);
        }
        members[word] |= bits;
        true
    }

    #[inline(always)]
    pub fn has(&self, slot: u32) -> bool {
        has_bit(&self.members, slot)
    }

    /// How many members there are.
    pub fn count(&self) -> usize {
        self.members.iter().map(|set| set.len() as usize).sum()
    }

    /// A member's result, unless it needs an ordinary search.
    #[inline(always)]
    pub fn decided(&self, slot: u32) -> Option<Winner> {
        (!has_bit(&self.undecided, slot)).then(|| self.winner(slot))
    }

    /// The first member that needs one, from slot `from` on.
    pub fn next_undecided(&self, from: u32) -> Option<u32> {
        let words: &[u64] = bytemuck::cast_slice(&self.undecided);
        let mut mask = u64::MAX << (from % 64);
        (from / 64..).zip(words.get(from as usize / 64..)?).find_map(|(nth, word)| {
            let bits = word & core::mem::replace(&mut mask, u64::MAX);
            (bits != 0).then(|| 64 * nth + bits.trailing_zeros())
        })
    }

    /// Takes the result of a member's ordinary search.
    pub fn decide(&mut self, slot: u32, winner: Winner) {
        self.winners[slot as usize] = winner;
        words_mut(&mut self.undecided)[slot as usize / 64] &= !(1 << (slot % 64));
    }

    /// The result of a member that is not undecided.
    #[inline(always)]
    pub fn winner(&self, slot: u32) -> Winner {
        self.winners[slot as usize]
    }
}

#[inline(always)]
fn words_mut(sets: &mut [Set]) -> &mut [u64] {
    bytemuck::cast_slice_mut(sets)
}

#[inline(always)]
fn has_bit(sets: &[Set], slot: u32) -> bool {
    bytemuck::cast_slice::<_, u64>(sets)[slot as usize / 64] >> (slot % 64) & 1 != 0
}

impl Matcher {
    /// Improves each member's winner with this database's rules that `filter` allows. `layers`
    /// names no speaker.
    pub fn search_crowd(
        &self,
        lanes: Lanes,
        (frame, columns): (&mut Frame, &Columns),
        (layers, supplied): (&Layers<'_>, Supplied<'_>),
        crowd: &mut Crowd,
        filter: Filter<'_>,
    ) {
        columns.assert_fit(self);
        assert!(supplied.keys.len() <= Supplied::MOST_KEYS);
        let (cells, start) = self.begin(lanes, frame, None, layers);
        let (matcher, names) = (self, layers.names);
        let mut batch = Batch {
            matcher,
            names,
            cells,
            columns,
            supplied,
            filter,
            crowd,
            start,
            nth: 0,
            built: 0,
        };
        for nth in 0..batch.crowd.members.len() {
            (batch.nth, batch.built) = (nth, 0);
            if let Err(batch) = lanes.run_on_vectors(&mut batch) {
                batch.leave_undecided(batch.crowd.members[nth]);
            }
        }
    }
}

impl Job for &mut Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        self.search(simd);
    }
}

struct Batch<'a> {
    matcher: &'a Matcher,
    names: &'a Names,
    cells: Cells<'a>,
    columns: &'a Columns,
    supplied: Supplied<'a>,
    filter: Filter<'a>,
    crowd: &'a mut Crowd,
    /// The position of the first node.
    start: u32,
    nth: usize,
    /// A bit for each supplied key whose column is this batch's.
    built: u32,
}

impl Batch<'_> {
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S) {
        let nodes = self.matcher.database.index().nodes;
        let members = self.crowd.members[self.nth] & !self.crowd.undecided[self.nth];
        if members.is_empty() {
            return;
        }
        self.crowd.memo_tests.fill(Test::NONE);
        self.crowd.groups.clear();
        self.go_on(self.start, members);
        while let Some((position, speakers)) = self.crowd.groups.pop() {
            match &nodes[position as usize] {
                node if node.kind == NodeKind::BLOCK => self.block(simd, node.as_block(), speakers),
                node => self.split(simd, node.as_split(), speakers),
            }
        }
    }

    #[inline(always)]
    fn go_on(&mut self, node: u32, speakers: Set) {
        if speakers.is_empty() || self.matcher.database.index().nodes[node as usize].best == 0 {
        } else if speakers.len() < FEWEST_IN_LANES {
            self.leave_undecided(speakers);
        } else {
            self.crowd.groups.push((node, speakers));
        }
    }

    #[inline(always)]
    fn leave_undecided(&mut self, speakers: Set) {
        self.crowd.undecided[self.nth] = self.crowd.undecided[self.nth] | speakers;
    }

    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, split: &Split, mut speakers: Set) {
        let key = usize::from(split.key);
        // SAFETY: validation checks every split's key.
        let of_key = unsafe { self.cells.of_key(key) };
        let given = of_key.given(self.cells.stamp);
        if u32::from(split.reading) << 31 & of_key.both_views != 0 {
            return self.leave_undecided(speakers);
        }
        if given.is_some() || split.size == 1 {
            return self.go_on(split.table + split.choose(given.unwrap_or(0)), speakers);
        }
        while let Some(lane) = speakers.first() {
            let own = self.column(key).nth(lane / TILE).map_or(ABSENT, |line| line.0[lane % TILE]);
            let cell = if own == ABSENT { of_key.shared } else { own };
            let alike = speakers & self.passing(simd, split.test_for_same_choice(cell));
            self.go_on(split.table + split.choose(cell), alike);
            speakers = speakers & !alike;
        }
    }

    #[inline(always)]
    fn block<S: Simd>(&mut self, simd: S, block: &Block, mut speakers: Set) {
        let index = self.matcher.database.index();
        let (rows, next_best) = (block.rows_in(index), index.nodes[block.next as usize].best);
        // `open` may still take an entry of the present score, and `left` a lower one.
        let (mut open, mut left, mut score) = (speakers, speakers, 0);
        'entries: for (nth, entry) in block.entries_in(index).iter().enumerate() {
            if entry.score != score {
                (open, score) = (left, entry.score);
                if open.is_empty() {
                    break;
                }
            }
            let mut winners = open;
            for row in rows {
                let needed_by = i32x8::from_slice(simd, bytemuck::cast_slice(&row.needed_by));
                let mut lanes = (needed_by << (31 - nth as u32)).simd_lt(0).to_bitmask();
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize % 8;
                    let test = row.test(lane);
                    // SAFETY: validation checks every row's keys.
                    let both_views = unsafe { self.cells.of_key(test.key.into()) }.both_views;
                    if row.needed_by[lane] & both_views >= SIGN {
                        return self.leave_undecided(speakers | open);
                    }
                    winners = winners & self.passing(simd, test);
                    if winners.is_empty() {
                        continue 'entries;
                    }
                    lanes &= lanes - 1;
                }
            }
            if entry.rule >= Entry::EVALUATED {
                self.leave_undecided(winners);
            } else if !self.take(entry, winners) {
                continue;
            }
            left = left & !winners;
            if entry.score > next_best {
                speakers = speakers & !winners;
            }
        }
        self.go_on(block.next, speakers);
    }

    /// Says whether the rule may win.
    #[inline(always)]
    fn take(&mut self, entry: &Entry, speakers: Set) -> bool {
        let score = Score::from_thousandths(entry.score.into());
        let rule = RuleHandle { generation: self.matcher.generation, position: entry.rule };
        let is_allowed = entry.score > 0 && (self.filter)(entry.rule, score);
        if is_allowed {
            let winners = &mut self.crowd.winners[self.nth * BATCH..];
            speakers.for_each(|lane| winners[lane].offer(rule, score));
        }
        is_allowed
    }

    /// The speakers of the whole batch who pass `test`.
    #[inline(always)]
    fn passing<S: Simd>(&mut self, simd: S, test: Test) -> Set {
        let hash = (test.low as u32 ^ (test.span as u32).rotate_left(16))
            .wrapping_add(u32::from(test.key) << 8);
        let at = (hash.wrapping_mul(0x9e37_79b9) >> (32 - MEMO.ilog2())) as usize;
        if self.crowd.memo_tests[at] != test {
            (self.crowd.memo_tests[at], self.crowd.memo_sets[at]) =
                (test, self.compare(simd, test));
        }
        self.crowd.memo_sets[at]
    }

    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S, test: Test) -> Set {
        let key = usize::from(test.key);
        // SAFETY: validation checks the key of every row and split.
        let of_key = unsafe { self.cells.of_key(key) };
        let given = of_key.given(self.cells.stamp);
        if let Some(given) = given {
            return if test.passes(given) { !Set::default() } else { Set::default() };
        }
        let shared = i32x16::splat(simd, of_key.shared as i32);
        let mut failing = [0u16; TILES];
        for (failing, line) in failing.iter_mut().zip(self.column(key)) {
            let own = i32x16::from_slice(simd, bytemuck::cast_slice(&line.0));
            let cells = own.simd_eq(ABSENT as i32).select(shared, own);
            *failing = (cells - test.low).simd_gt(test.span).to_bitmask() as u16;
        }
        !bytemuck::cast::<_, Set>(failing)
    }

    /// The batch's lines for a key: the speakers' own, or those with what is supplied under them.
    #[inline(always)]
    fn column(&mut self, key: usize) -> core::iter::StepBy<core::slice::Iter<'_, Line>> {
        let is_it = |&supplied: &Key| self.matcher.codec.place(supplied).position() == key;
        let Some(nth) = self.supplied.keys.iter().position(is_it) else {
            return self.columns.column(key, self.nth * BATCH);
        };
        if self.built & 1 << nth == 0 {
            self.build_supplied_column(nth, key);
        }
        self.crowd.supplied_columns[nth].iter().step_by(1)
    }

    #[inline(never)]
    fn build_supplied_column(&mut self, nth: usize, position: usize) {
        let (lines, first) = (&mut self.crowd.supplied_columns[nth], self.nth * BATCH);
        lines.iter_mut().zip(self.columns.column(position, first)).for_each(|(to, own)| *to = *own);
        let key = self.supplied.keys[nth];
        self.crowd.members[self.nth].for_each(|lane| {
            let cell = &mut lines[lane / TILE].0[lane % TILE];
            let value = (self.supplied.value)((first + lane) as u32, key);
            if !value.is_missing() && (*cell == ABSENT || nth < self.supplied.over_own) {
                *cell = self.matcher.own_cell(self.names, key, value).1;
            }
        });
        self.built |= 1 << nth;
    }
}
