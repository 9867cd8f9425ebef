//! Handing facts over, which in a real game costs about as much as matching them.
//!
//! A fact's key and word are looked up in two tables, and its cell is one store. Nothing is
//! cleared afterwards: see [`Stamp`]. Only a fact that hides a kept one has to be taken off again.
#![allow(unsafe_code)]

use super::bulk::{self, Limits};
use super::{Lanes, Matcher, try_collect};
use crate::index::cell::{Cell, Cells, INFINITY, SIGN, Stamp};
use crate::names::{Names, NoRoom};
use crate::{Fact, Key, Value, Word};
use alloc::vec::Vec;

/// After its keys' cells a frame has one for keys that the database lacks, and then the trap.
const SPARE_CELLS: usize = 2;

/// One thread's facts for one [`Matcher`]: those that are kept, under those of the query at hand.
pub struct Frame {
    seen: Vec<Cell>,
    /// As many.
    kept: Vec<Cell>,
    now: Stamp,
    /// By the game's id, each key's place in `seen`. A key with a kept value has the trap's, so
    /// that one look tells whether any fact of a layer hides one.
    places: Vec<u16>,
    /// By the game's id, each word's cell. This and `places` grow into their spare capacity as
    /// newer names turn up.
    words: Vec<Cell>,
    /// For those two.
    limits: Limits,
    /// The places of the kept cells that are covered. It has room for all.
    hidden: Vec<u16>,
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
        Cells { cells: &self.seen, now: self.now }
    }

    #[inline(always)]
    fn trap(&self) -> usize {
        self.seen.len() - 1
    }

    /// Takes off every layer, leaving the facts that are kept.
    #[inline]
    pub fn uncover(&mut self) {
        self.now = self.now.next();
        if self.now == Stamp::KEPT || !self.hidden.is_empty() {
            self.restore();
        }
    }

    fn restore(&mut self) {
        for at in self.hidden.drain(..).map(usize::from) {
            self.seen[at] = self.kept[at];
        }
        if self.now == Stamp::KEPT {
            self.seen.copy_from_slice(&self.kept);
            self.now = Stamp::FIRST;
        }
    }
}

impl Matcher {
    /// A frame that holds the database's defaults and nothing else.
    pub fn new_frame(&self, names: &Names) -> Result<Frame, NoRoom> {
        let cells = || try_collect((0..self.keys.len() + SPARE_CELLS).map(|_| Cell::MISSING));
        let mut frame = Frame {
            seen: cells()?,
            kept: cells()?,
            now: Stamp::FIRST,
            places: Vec::new(),
            words: Vec::new(),
            limits: Limits::default(),
            hidden: Vec::new(),
        };
        frame.hidden.try_reserve_exact(self.keys.len()).map_err(|_| NoRoom)?;
        frame.make_room(names)?;
        self.learn_names(&mut frame, names);
        for &key in &self.keys {
            self.keep(&mut frame, names, Fact::new(Key(key), Value::MISSING));
        }
        Ok(frame)
    }

    /// Unchecked access to a frame rests on this.
    #[inline(always)]
    pub(super) fn assert_fits(&self, frame: &Frame) {
        let fits = frame.seen.len() == self.keys.len() + SPARE_CELLS;
        assert!(fits, "the frame is another database's");
    }

    /// Adds what names there is room for to the frame's tables.
    fn learn_names(&self, frame: &mut Frame, names: &Names) {
        self.assert_fits(frame);
        let place =
            |key| self.key_position(Key(key as u32)).unwrap_or(self.keys.len() as u32) as u16;
        let keys = frame.places.len()..names.keys.end().min(frame.places.capacity());
        frame.places.extend(keys.map(place));
        let words = frame.words.len()..names.words.end().min(frame.words.capacity());
        frame.words.extend(words.map(|word| self.word_cell(names, Word(word as u32))));
        frame.limits = Limits::new(frame.places.len(), frame.words.len());
    }

    /// Sets a fact that outlasts queries. A missing value brings back the default.
    pub fn keep(&self, frame: &mut Frame, names: &Names, fact: Fact) {
        if let Some(at) = self.key_position(fact.key) {
            let value = if fact.value.is_missing() { self.default_of(at) } else { fact.value };
            let (at, cell) = (at as usize, self.cell(names, value, Stamp::KEPT));
            (frame.kept[at], frame.seen[at]) = (cell, cell);
            let place = if value.is_missing() { at } else { frame.trap() };
            frame.places[fact.key.0 as usize] = place as u16;
        }
    }

    /// Lays `layer` over what the frame holds, so the first layer goes on last. Missing values and
    /// unknown keys change nothing.
    #[inline(always)]
    pub fn cover(&self, frame: &mut Frame, names: &Names, lanes: Lanes, layer: &[Fact]) {
        if layer.len() >= bulk::BATCH {
            self.cover_many(frame, names, lanes, layer);
        } else if !layer.is_empty() {
            self.cover_each(frame, names, layer);
        }
    }

    fn cover_many(&self, frame: &mut Frame, names: &Names, lanes: Lanes, layer: &[Fact]) {
        if !frame.limits.allow(lanes, layer) {
            return self.cover_each(frame, names, layer);
        }
        // SAFETY: the limits are those of the tables, and only places in `seen` are ever stored.
        unsafe { bulk::store(layer, &frame.places, &frame.words, frame.now, &mut frame.seen) };
        let trap = frame.trap();
        if core::mem::replace(&mut frame.seen[trap], Cell::MISSING) != Cell::MISSING {
            self.cover_trapped(frame, names, layer);
        }
    }

    #[inline(never)]
    fn cover_trapped(&self, frame: &mut Frame, names: &Names, layer: &[Fact]) {
        for fact in layer {
            if usize::from(frame.places[fact.key.0 as usize]) == frame.trap() {
                self.cover_with_care(frame, names, fact);
            }
        }
    }

    fn cover_each(&self, frame: &mut Frame, names: &Names, layer: &[Fact]) {
        for fact in layer {
            let Value { word, bits } = fact.value;
            let is_usual =
                |at| usize::from(at) < frame.trap() && bits << 1 <= INFINITY << 1 && bits != SIGN;
            match (frame.places.get(fact.key.0 as usize), frame.words.get(word as usize)) {
                (Some(&at), Some(&as_word)) if is_usual(at) => {
                    frame.seen[usize::from(at)] = bulk::cell_of(fact, as_word).stamped(frame.now);
                }
                _ if fact.value.is_missing() => {}
                _ => self.cover_with_care(frame, names, fact),
            }
        }
    }

    /// Takes -0, a fact that hides a kept one, and names that the frame has not met.
    #[inline(never)]
    fn cover_with_care(&self, frame: &mut Frame, names: &Names, fact: &Fact) {
        let word = fact.value.word as usize;
        if fact.key.0 as usize >= frame.places.len() || word >= frame.words.len() {
            self.learn_names(frame, names);
        }
        let Some(at) = self.key_position(fact.key) else { return };
        let known = frame.words.get(word).filter(|_| word != 0).map(|cell| cell.stamped(frame.now));
        let cell = known.unwrap_or_else(|| self.cell(names, fact.value, frame.now));
        let old = core::mem::replace(&mut frame.seen[at as usize], cell);
        if old.0 as u32 >= Stamp::KEPT.0 && frame.hidden.len() < frame.hidden.capacity() {
            frame.hidden.push(at as u16);
        }
    }
}
