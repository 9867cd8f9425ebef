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

/// The bits of a cell's tag that say which word it holds. They are 0 for a number.
pub(crate) const WORD_BITS: u32 = (1 << 23) - 1;

/// Says which query a cell belongs to, in the bits of a tag where a float has its exponent.
///
/// A cell with an earlier stamp than the query at hand is missing. So ending a query is one
/// addition, where clearing its facts would cost nearly as much as setting them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(pub u32);

impl Stamp {
    pub const FIRST: Self = Self(WORD_BITS + 1);
    /// Later than any query's.
    pub const KEPT: Self = Self(INFINITY);

    #[inline(always)]
    pub fn next(self) -> Self {
        Self(self.0 + Self::FIRST.0)
    }
}

/// A tag in the low half, and the bits of a number or of a word's reading in the high half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Cell(pub u64);

impl Cell {
    /// Its stamp is earlier than any query's.
    pub const MISSING: Self = Self(0);

    /// Not yet stamped. `number` is not NaN.
    pub fn number(number: f32) -> Self {
        let bits = if number.to_bits() == SIGN { 0 } else { number.to_bits() };
        Self(u64::from(bits) << 32)
    }

    /// Not yet stamped.
    pub fn word(code: Option<u32>, reading: f32) -> Self {
        let exact = code.map_or(UNKNOWN_WORD, |code| FIRST_WORD + code);
        Self(Self::number(reading).0 | u64::from(exact & WORD_BITS))
    }

    #[inline(always)]
    pub fn stamped(self, stamp: Stamp) -> Self {
        Self(self.0 | u64::from(stamp.0))
    }

    /// What a test sees in the query with the stamp `now`.
    #[inline(always)]
    pub fn value(self, reading: bool, now: Stamp) -> u32 {
        let (tag, bits) = (self.0 as u32, (self.0 >> 32) as u32);
        let word_bits = u32::from(reading).wrapping_sub(1) & WORD_BITS;
        let present = select_unpredictable(tag & word_bits == 0, bits, tag | INFINITY);
        select_unpredictable(tag < now.0, MISSING_EXACT | u32::from(reading) << 31, present)
    }

    /// The exact value if this is a word, and otherwise one that is no word's. It takes fewer steps.
    #[inline(always)]
    pub fn word_value(self, now: Stamp) -> u32 {
        select_unpredictable((self.0 as u32) < now.0, MISSING_EXACT, self.0 as u32 | INFINITY)
    }

    /// `words` has the position of the word with each code.
    pub fn seen(self, now: Stamp, words: &[u32]) -> Seen {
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
