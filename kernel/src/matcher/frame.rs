//! Handing facts over, which in a real game costs about as much as matching them.
//!
//! A fact's key and word are looked up in two tables, and it goes into its cell with one store.
//! Nothing is cleared afterwards: see [`Stamp`].
#![allow(unsafe_code)]

use super::bulk::{self, Limits};
use super::{Lanes, Matcher, try_collect};
use crate::index::cell::{Cell, Cells, INFINITY, SIGN, Stamp, Tagged};
use crate::names::{Names, NoRoom};
use crate::simd::Job;
use crate::{Fact, Key, Simd, Value, Word};
use alloc::vec::Vec;

/// One thread's facts for one [`Matcher`]: those that are kept, under those of the query at hand.
pub struct Frame {
    /// One for each of the database's keys, and a spare one that all other keys share.
    cells: Vec<Cell>,
    now: Stamp,
    /// By the game's id, each key's place in `cells`.
    places: Vec<u16>,
    /// By the game's id. This and `places` grow into their spare capacity as newer names turn up.
    words: Vec<Tagged>,
    /// For those two.
    limits: Limits,
}

impl Frame {
    /// Keeps new names quick to hand over after `names` has been given more room, as by a mount.
    /// Answers are the same without it.
    pub fn make_room(&mut self, names: &Names) -> Result<(), NoRoom> {
        let more = |capacity: usize, len| capacity.max(1).saturating_sub(len);
        let keys = self.places.try_reserve_exact(more(names.keys.capacity(), self.places.len()));
        let words = self.words.try_reserve_exact(more(names.words.capacity(), self.words.len()));
        keys.and(words).map_err(|_| NoRoom)
    }

    #[inline(always)]
    pub(super) fn cells(&self) -> Cells<'_> {
        Cells { cells: &self.cells, now: self.now }
    }

    /// Takes off every layer, leaving the facts that are kept.
    #[inline]
    pub fn uncover(&mut self) {
        self.now = self.now.next().unwrap_or_else(|| self.start_stamps_again());
    }

    /// Says whether it could. Without lanes, it is quicker to check each fact as it is stored.
    #[inline(never)]
    fn cover_in_bulk(&mut self, layer: &&[Fact], lanes: Lanes) -> bool {
        lanes.level() != Simd::Scalar && lanes.run(Cover(self, layer))
    }

    #[cold]
    fn start_stamps_again(&mut self) -> Stamp {
        self.cells.iter_mut().for_each(|cell| cell.given = Tagged(0));
        Stamp::FIRST
    }
}

/// Two pointers, so that it is passed in registers.
struct Cover<'a>(&'a mut Frame, &'a &'a [Fact]);

impl Job for Cover<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: fearless_simd::Simd>(self, simd: S) -> bool {
        let Self(Frame { cells, now, places, words, limits }, &layer) = self;
        let is_allowed = limits.allow(simd, layer);
        if is_allowed {
            // SAFETY: the limits are the tables', and `learn_names` adds only places in `cells`.
            unsafe { bulk::store(layer, places, words, *now, cells) };
        }
        is_allowed
    }
}

impl Matcher {
    /// A frame that holds the database's defaults and nothing else.
    pub fn new_frame(&self, names: &Names) -> Result<Frame, NoRoom> {
        let count = self.keys.len() as u32;
        let default = |at| (at < count).then(|| self.tagged(names, self.default_of(at))).flatten();
        let mut frame = Frame {
            cells: try_collect((0..count + 1).map(default).map(Cell::keeping))?,
            now: Stamp::FIRST,
            places: Vec::new(),
            words: Vec::new(),
            limits: Limits::default(),
        };
        frame.make_room(names)?;
        self.learn_names(&mut frame, names);
        Ok(frame)
    }

    /// Unchecked access to a frame rests on this.
    #[inline(always)]
    pub(super) fn assert_fits(&self, frame: &Frame) {
        assert!(frame.cells.len() == self.keys.len() + 1, "the frame is another database's");
    }

    /// Adds what names there is room for to the frame's tables.
    fn learn_names(&self, frame: &mut Frame, names: &Names) {
        self.assert_fits(frame);
        let spare = self.keys.len() as u32;
        let keys = frame.places.len()..names.keys.end().min(frame.places.capacity());
        let place = |key| self.key_position(Key(key as u32)).unwrap_or(spare) as u16;
        frame.places.extend(keys.map(place));
        let words = frame.words.len()..names.words.end().min(frame.words.capacity());
        frame.words.extend(words.map(|word| self.tagged_word(names, Word(word as u32))));
        frame.limits = Limits::new(frame.places.len(), frame.words.len());
    }

    /// Sets a fact that outlasts queries. A missing value brings back the default.
    pub fn keep(&self, frame: &mut Frame, names: &Names, fact: Fact) {
        if let Some(at) = self.key_position(fact.key) {
            let value = if fact.value.is_missing() { self.default_of(at) } else { fact.value };
            frame.cells[at as usize] = Cell::keeping(self.tagged(names, value));
        }
    }

    /// Lays `layer` over what the frame holds, so the first layer goes on last. Missing values and
    /// unknown keys change nothing.
    #[inline(always)]
    pub fn cover(&self, frame: &mut Frame, names: &Names, lanes: Lanes, layer: &[Fact]) {
        if layer.is_empty() || layer.len() >= bulk::BATCH && frame.cover_in_bulk(&layer, lanes) {
            return;
        }
        self.cover_each(frame, names, layer);
    }

    fn cover_each(&self, frame: &mut Frame, names: &Names, layer: &[Fact]) {
        for fact in layer {
            let Value { word, bits } = fact.value;
            match (frame.places.get(fact.key.0 as usize), frame.words.get(word as usize)) {
                (Some(&at), Some(&as_word)) if bits << 1 <= INFINITY << 1 && bits != SIGN => {
                    frame.cells[usize::from(at)].given =
                        bulk::tagged(fact, as_word).stamped(frame.now);
                }
                _ if fact.value.is_missing() => {}
                _ => self.cover_unusual(frame, names, fact),
            }
        }
    }

    /// Takes -0, and names that the frame has not met.
    #[cold]
    #[inline(never)]
    fn cover_unusual(&self, frame: &mut Frame, names: &Names, fact: &Fact) {
        self.learn_names(frame, names);
        if let Some((at, tagged)) = self.key_position(fact.key).zip(self.tagged(names, fact.value))
        {
            frame.cells[at as usize].given = tagged.stamped(frame.now);
        }
    }
}
