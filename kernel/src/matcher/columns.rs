//! Every speaker's own facts, encoded for one database: a column of cells for each key.
//!
//! Columns are cut into tiles of 16 speakers, a cache line each, and a tile's keys lie together.
//! A crowd's test loads whole lines. One speaker's test loads one cell of a line, and only the
//! lines of keys that are really tested stay in the cache.
#![allow(unsafe_code)]

use super::{Matcher, try_collect};
use crate::names::{Names, NoRoom};
use crate::{Fact, Key, Value};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::{marker::PhantomData, ops::Range, ptr::NonNull};

/// How many speakers a tile has.
pub const TILE: usize = 16;
/// The cell of a key that the speaker lacks. A fact that is present never encodes as this.
pub const ABSENT: u32 = u32::MAX;

/// One key's cells for the speakers of one tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u32; TILE]);

/// Speakers are known by their slot, from 0.
pub struct Columns {
    lines: Vec<Line>,
    /// Lines in a tile: one for each key, and the spare that takes facts with other keys.
    stride: usize,
    slots: usize,
}

/// One speaker's cells.
#[derive(Clone, Copy)]
pub struct OwnCells<'a> {
    first: NonNull<u32>,
    columns: PhantomData<&'a Columns>,
}

impl OwnCells<'_> {
    /// # Safety
    /// `key` must be a position in the key table of the columns' database, or the spare.
    #[inline(always)]
    pub unsafe fn get(self, key: usize) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { self.at(key * size_of::<Line>()) }
    }

    /// # Safety
    /// `offset` must be the size of so many lines as a key for [`OwnCells::get`].
    #[inline(always)]
    pub unsafe fn at(self, offset: usize) -> u32 {
        // SAFETY: `first` is in the first line of a tile, which has a line for each such key.
        unsafe { self.first.byte_add(offset).read() }
    }
}

/// One key's lines in some tiles. `lines` reaches at least to the last of them.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    lines: &'a [Line],
    stride: usize,
    tiles: usize,
}

impl<'a> Column<'a> {
    #[inline(always)]
    pub fn new(lines: &'a [Line]) -> Self {
        Self { lines, stride: 1, tiles: lines.len() }
    }

    #[inline(always)]
    pub fn cell(self, speaker: usize) -> u32 {
        self.lines[speaker / TILE * self.stride].0[speaker % TILE]
    }

    #[inline(always)]
    pub fn lines(self, tiles: Range<usize>) -> impl DoubleEndedIterator<Item = &'a Line> {
        debug_assert!((self.tiles - 1) * self.stride < self.lines.len());
        // SAFETY: both constructors count only the tiles that there are.
        let line = move |tile| unsafe { self.lines.get_unchecked(tile * self.stride) };
        (tiles.start..tiles.end.min(self.tiles)).map(line)
    }
}

impl Columns {
    /// Where the tile that has `slot` starts. All of it is in `lines`.
    #[inline(always)]
    fn tile(&self, slot: usize) -> usize {
        assert!(slot < self.slots);
        let start = slot / TILE * self.stride;
        debug_assert!(start + self.stride <= self.lines.len());
        start
    }

    #[inline(always)]
    pub(super) fn of(&self, matcher: &Matcher, slot: u32) -> OwnCells<'_> {
        self.assert_fit(matcher);
        let (slot, cells) = (slot as usize, NonNull::from(&self.lines[..]).cast::<u32>());
        // SAFETY: the whole tile is in `lines`.
        let first = unsafe { cells.add(self.tile(slot) * TILE + slot % TILE) };
        OwnCells { first, columns: PhantomData }
    }

    /// A key's line in each tile, from the tile that has `slot`.
    #[inline(always)]
    pub(super) fn column(&self, key: usize, slot: usize) -> Column<'_> {
        assert!(key < self.stride);
        let tiles = self.slots.div_ceil(TILE) - slot / TILE;
        Column { lines: &self.lines[self.tile(slot) + key..], stride: self.stride, tiles }
    }

    /// Unchecked access to the cells rests on this.
    #[inline(always)]
    pub(super) fn assert_fit(&self, matcher: &Matcher) {
        assert!(self.stride > matcher.codec.key_count(), "the columns are another database's");
    }

    /// Takes every speaker's facts away.
    pub fn clear(&mut self) {
        self.lines.fill(Line([ABSENT; TILE]));
    }
}

impl Matcher {
    /// Columns for so many speakers, who have no facts.
    pub fn new_columns(&self, speakers: usize) -> Result<Columns, NoRoom> {
        let stride = self.codec.key_count() + 1;
        let count = speakers.div_ceil(TILE).checked_mul(stride).ok_or(NoRoom)?;
        Ok(Columns {
            lines: try_collect((0..count).map(|_| Line([ABSENT; TILE])))?,
            stride,
            slots: speakers,
        })
    }

    /// Sets facts of the speaker in `slot`, or removes those whose value is missing.
    pub fn set_own(&self, columns: &mut Columns, names: &Names, slot: usize, facts: &[Fact]) {
        facts.iter().for_each(self.own_setter(columns, names, slot));
    }

    /// [`Matcher::set_own`] for one fact at a time, to share a loop with other work.
    #[inline(always)]
    pub fn own_setter(
        &self,
        columns: &mut Columns,
        names: &Names,
        slot: usize,
    ) -> impl FnMut(&Fact) {
        columns.assert_fit(self);
        let (first, stride) = (columns.tile(slot) * TILE + slot % TILE, columns.stride);
        let cells: &mut [u32] = bytemuck::cast_slice_mut(&mut columns.lines);
        let encoder = self.codec.encoder();
        #[inline(always)]
        move |fact| {
            let usual = encoder.encode_usual(fact);
            let (position, cell) =
                usual.unwrap_or_else(|| self.own_cell(names, fact.key, fact.value));
            debug_assert!(position < stride);
            // SAFETY: the tile has a line for each of the codec's places.
            *unsafe { cells.get_unchecked_mut(first + position * TILE) } = cell;
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn own_cell(&self, names: &Names, key: Key, value: Value) -> (usize, u32) {
        let place = self.codec.place(key);
        let cell = self.codec.encode(names, place, value);
        (place.position(), core::hint::select_unpredictable(value.is_missing(), ABSENT, cell))
    }
}
