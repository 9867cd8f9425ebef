//! How a fact lies in a frame, and the two 32-bit values that tests see in it.
//!
//! | fact | exact value | reading |
//! | --- | --- | --- |
//! | number | its bits | its bits |
//! | word | [`FIRST_WORD`] plus its code, or [`UNKNOWN_WORD`] | the bits of its reading |
//! | missing | [`MISSING_EXACT`] | [`MISSING_READING`] |
//!
//! Word tests and `.say` number tests look at the exact value, and Valve's number tests at the
//! reading. Neither is ever -0, nor a NaN other than these. The codes lie where the common tests
//! come out as one interval of bits: `< 5` runs from the least negative number up through minus
//! infinity, and around through 0.

use crate::criteria::Seen;
use crate::format::NONE;
use bytemuck::{Pod, Zeroable};
use core::hint::select_unpredictable;

pub const INFINITY: u32 = 0x7f80_0000;
pub const SIGN: u32 = 1 << 31;
pub const FIRST_WORD: u32 = INFINITY + 1;
/// A word that the database does not have.
pub const UNKNOWN_WORD: u32 = MISSING_EXACT - 1;
pub const MISSING_EXACT: u32 = SIGN - 1;
/// Beside 0, which is what a missing fact reads as in most of Valve's tests.
pub const MISSING_READING: u32 = u32::MAX;
/// The most words that one database may name.
pub const MAX_WORDS: usize = (UNKNOWN_WORD - FIRST_WORD) as usize;

/// The bits of a tag that say which word a fact is. They are 0 for a number.
pub(crate) const WORD_BITS: u32 = (1 << 23) - 1;

/// Says which query a fact belongs to, in the bits of a tag where a float has its exponent.
///
/// A fact with an earlier stamp than the query at hand does not count. So ending a query is one
/// addition, where clearing its facts would cost nearly as much as setting them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(pub u32);

impl Stamp {
    pub const FIRST: Self = Self(WORD_BITS + 1);

    #[inline(always)]
    pub fn next(self) -> Option<Self> {
        (self.0 < INFINITY).then_some(Self(self.0 + Self::FIRST.0))
    }
}

/// A fact that is present: a tag in the low half, and in the high half the bits of a number or of
/// a word's reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Tagged(pub u64);

impl Tagged {
    /// `number` is not NaN.
    pub fn number(number: f32) -> Self {
        let bits = if number.to_bits() == SIGN { 0 } else { number.to_bits() };
        Self(u64::from(bits) << 32)
    }

    pub fn word(code: Option<u32>, reading: f32) -> Self {
        let exact = code.map_or(UNKNOWN_WORD, |code| FIRST_WORD + code);
        Self(Self::number(reading).0 | u64::from(exact & WORD_BITS))
    }

    #[inline(always)]
    pub fn stamped(self, stamp: Stamp) -> Self {
        Self(self.0 | u64::from(stamp.0))
    }

    #[inline(always)]
    fn value(self, reading: bool) -> u32 {
        let (tag, bits) = (self.0 as u32, (self.0 >> 32) as u32);
        let word_bits = u32::from(reading).wrapping_sub(1) & WORD_BITS;
        select_unpredictable(tag & word_bits == 0, bits, tag | INFINITY)
    }
}

/// All that a frame has for one key. One load brings it into a vector.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Cell {
    /// The fact that a query last gave.
    pub given: Tagged,
    /// The exact value and the reading that count when the query at hand gave none.
    kept: [u32; 2],
}

impl Cell {
    /// With no fact given, whatever the stamp.
    pub fn keeping(fact: Option<Tagged>) -> Self {
        let values = |fact: Tagged| [fact.value(false), fact.value(true)];
        Self { given: Tagged(0), kept: fact.map_or([MISSING_EXACT, MISSING_READING], values) }
    }

    #[inline(always)]
    fn is_stale(&self, now: Stamp) -> bool {
        (self.given.0 as u32) < now.0
    }

    /// What a test sees in the query with the stamp `now`.
    #[inline(always)]
    pub fn value(&self, reading: bool, now: Stamp) -> u32 {
        let kept = self.kept[usize::from(reading)];
        select_unpredictable(self.is_stale(now), kept, self.given.value(reading))
    }

    /// The exact value if that is a word, and otherwise one that is no word's. It takes fewer steps.
    #[inline(always)]
    pub fn word_value(&self, now: Stamp) -> u32 {
        select_unpredictable(self.is_stale(now), self.kept[0], self.given.0 as u32 | INFINITY)
    }

    /// `words` has the position of the word with each code.
    pub fn seen(&self, now: Stamp, words: &[u32]) -> Seen {
        let reading = f32::from_bits(self.value(true, now));
        match self.value(false, now) {
            MISSING_EXACT => Seen::Missing,
            exact @ FIRST_WORD..=UNKNOWN_WORD => {
                let position = words.get((exact - FIRST_WORD) as usize);
                Seen::Word { position: position.copied().unwrap_or(NONE), reading }
            }
            _ => Seen::Number(reading),
        }
    }
}

/// A frame, as a search reads it.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    /// By position in the key table.
    pub cells: &'a [Cell],
    pub now: Stamp,
}
