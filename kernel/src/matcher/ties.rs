//! Collecting the rules with the best score, over any number of databases.
#![allow(unsafe_code)]

use crate::{RuleHandle, Score};
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

/// Says whether a rule that matches, with its position and score, may win. It is asked about none
/// that scores less than one that it has allowed.
pub type Filter<'a> = &'a mut dyn FnMut(u32, Score) -> bool;

/// The best score so far, and the rules that have it.
pub struct Ties<'a> {
    /// The lowest score that is still of interest, in thousandths. At least 1.
    wide_floor: i64,
    /// The same, or else as high as an index can say.
    pub(super) floor: u32,
    pub(super) count: usize,
    /// Kept out of `places` until the end. A store whose address waits for the match would hold
    /// up the loads after it.
    pub(super) first: u64,
    places: &'a mut [MaybeUninit<RuleHandle>],
}

impl<'a> Ties<'a> {
    /// None yet. As many as fit will be at the start of `places`.
    #[inline(always)]
    pub fn new(places: &'a mut [RuleHandle]) -> Self {
        // SAFETY: the layout is the same, and only whole handles are ever written.
        Self::uninit(unsafe {
            &mut *(core::ptr::from_mut(places) as *mut [MaybeUninit<RuleHandle>])
        })
    }

    /// As [`Ties::new`], for an array from C.
    #[inline(always)]
    pub fn uninit(places: &'a mut [MaybeUninit<RuleHandle>]) -> Self {
        Self { floor: 1, wide_floor: 1, count: 0, first: 0, places }
    }

    #[inline(always)]
    pub fn into_places(self) -> &'a mut [MaybeUninit<RuleHandle>] {
        self.places
    }

    /// Passes over the rules that score less.
    #[must_use]
    pub fn from_score(mut self, lowest: Score) -> Self {
        self.raise_floor(lowest);
        self
    }

    #[inline(always)]
    fn raise_floor(&mut self, score: Score) {
        self.wide_floor = score.thousandths().max(1);
        self.floor = self.wide_floor.min(u32::MAX.into()) as u32;
    }

    #[inline(always)]
    pub(super) fn lowest(&self) -> Score {
        Score::from_thousandths(self.wide_floor)
    }

    /// Takes a rule that scores the floor or more.
    #[inline]
    pub(super) fn push(&mut self, rule: RuleHandle, score: Score) {
        if score > self.lowest() || self.count == 0 {
            self.raise_floor(score);
            (self.count, self.first) = (0, rule.to_bits());
        } else if let Some(place) = self.places.get_mut(self.count) {
            place.write(rule);
        }
        self.count += 1;
    }

    /// Takes a rule if it scores the floor or more, with no branch unless it ties. The floor must
    /// not be wide.
    #[inline(always)]
    pub(super) fn offer(&mut self, rule: RuleHandle, score: u32) {
        if score == self.floor {
            if self.count == 0 {
                self.first = rule.to_bits();
            } else if let Some(place) = self.places.get_mut(self.count) {
                place.write(rule);
            }
            self.count += 1;
        } else {
            let is_better = score > self.floor;
            self.first = select_unpredictable(is_better, rule.to_bits(), self.first);
            self.count = select_unpredictable(is_better, 1, self.count);
            self.floor = self.floor.max(score);
        }
        self.wide_floor = self.floor.into();
    }

    /// The only rule with the best score, if there is just one.
    #[inline(always)]
    pub fn sole(&self) -> Option<(RuleHandle, Score)> {
        (self.count == 1).then_some((RuleHandle::from_bits(self.first), self.lowest()))
    }

    /// How many rules have the best score so far.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The best score, or zero if no rule matched, and how many rules have it.
    #[inline(always)]
    pub fn finish(self) -> (Score, usize) {
        let score = select_unpredictable(self.count == 0, Score::ZERO, self.lowest());
        if let Some(place) = self.places.first_mut() {
            place.write(RuleHandle::from_bits(self.first));
        }
        (score, self.count)
    }
}
