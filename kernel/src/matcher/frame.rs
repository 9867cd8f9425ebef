//! One thread's cells: the facts that all queries share, under those given with the query at hand.
//!
//! A given fact carries the stamp of its query, and counts in no other. So starting a query is one
//! addition, where clearing the last one's facts would cost nearly as much as giving them.
#![allow(unsafe_code)]

use super::columns::{ABSENT, OwnCells};
use super::{Matcher, try_default};
use crate::index::encoding::SIGN;
use crate::names::{Names, NoRoom};
use crate::{Fact, Value};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::hint::select_unpredictable;

/// All that a frame has for one key. One load brings it into a vector.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct KeyCells {
    /// The cell that a query last gave, and that query's stamp.
    pub given: u32,
    pub stamp: u32,
    /// The cell when neither the query nor the speaker has the key.
    pub shared: u32,
    /// [`SIGN`] if the key has both views, so that a test of its reading cannot use its cells.
    pub both_views: u32,
}

impl KeyCells {
    /// The cell that the query with this stamp gave, if it gave one.
    #[inline(always)]
    pub fn given(&self, stamp: u32) -> Option<u32> {
        (self.stamp == stamp).then_some(self.given)
    }
}

/// One thread's facts for one [`Matcher`].
pub struct Frame {
    /// One for each of the database's keys, and the spare.
    keys: Vec<KeyCells>,
    /// Never 0, which no query's facts have.
    stamp: u32,
}

impl Frame {
    /// Forgets the last query's facts. Gives the cells for the next one's, and its stamp.
    #[inline(always)]
    pub(super) fn next_query(&mut self) -> (&mut [KeyCells], u32) {
        self.stamp = self.stamp.wrapping_add(1);
        if self.stamp == 0 {
            self.start_stamps_again();
        }
        (&mut self.keys, self.stamp)
    }

    #[cold]
    #[inline(never)]
    fn start_stamps_again(&mut self) {
        self.keys.iter_mut().for_each(|cells| cells.stamp = 0);
        self.stamp = 1;
    }
}

/// The cells of one query.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub keys: &'a [KeyCells],
    pub stamp: u32,
    pub own: Option<OwnCells<'a>>,
}

impl<'a> Cells<'a> {
    /// # Safety
    /// `key` must be a position in the database's key table, or the spare.
    #[inline(always)]
    pub unsafe fn of_key(&self, key: usize) -> &'a KeyCells {
        debug_assert!(key < self.keys.len());
        // SAFETY: the caller's promise.
        unsafe { self.keys.get_unchecked(key) }
    }

    /// The cell of the first layer that has `key`.
    ///
    /// # Safety
    /// As for [`Cells::of_key`].
    #[inline(always)]
    pub unsafe fn get(&self, key: usize) -> u32 {
        // SAFETY: the caller's promise.
        let cells = *unsafe { self.of_key(key) };
        let kept = self.own.map_or(cells.shared, |own| {
            // SAFETY: the caller's promise.
            let own = unsafe { own.get(key) };
            // As a select, this would become a branch.
            own & (cells.shared | u32::from(own == ABSENT).wrapping_sub(1))
        });
        select_unpredictable(cells.stamp == self.stamp, cells.given, kept)
    }
}

impl Matcher {
    /// A frame that holds the database's defaults and nothing else.
    pub fn new_frame(&self, names: &Names) -> Result<Frame, NoRoom> {
        let count = self.codec.key_count();
        let mut frame = Frame { keys: try_default(count + 1)?, stamp: 1 };
        for key in (0..count as u32).map(|position| self.key(position)) {
            self.set_shared(&mut frame, names, Fact::new(key, Value::MISSING));
        }
        Ok(frame)
    }

    /// Gives a fact to the next search in `frame`, under all that comes with it but over the
    /// speaker's own. It needs no room, however many there are.
    pub fn give_ahead(&self, frame: &mut Frame, names: &Names, fact: &Fact) {
        if frame.stamp == u32::MAX {
            frame.start_stamps_again();
        }
        if !fact.value.is_missing() {
            let place = self.codec.place(fact.key);
            let cells = &mut frame.keys[place.position()];
            (cells.given, cells.stamp) =
                (self.codec.encode(names, place, fact.value), frame.stamp + 1);
        }
    }

    /// Sets a fact that all queries see. A missing value brings back the default.
    pub fn set_shared(&self, frame: &mut Frame, names: &Names, Fact { key, value }: Fact) {
        let Some(position) = self.key_position(key) else { return };
        let value = if value.is_missing() { self.default_of(position) } else { value };
        let (place, cells) = (self.codec.place(key), &mut frame.keys[position as usize]);
        cells.both_views = if place.has_both_views() { SIGN } else { 0 };
        cells.shared = match value.is_missing() {
            true => place.missing(),
            false => self.codec.encode(names, place, value),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_old_stamp_outlives_the_count_starting_again() {
        let old = KeyCells { given: 7, stamp: 1, ..KeyCells::default() };
        let mut frame = Frame { keys: alloc::vec![old], stamp: u32::MAX };
        let (keys, stamp) = frame.next_query();
        assert_eq!((stamp, keys[0].given(stamp)), (1, None));
    }
}
