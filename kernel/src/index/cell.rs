//! How a fact lies in a frame: two 32-bit slots, written by one store.
//!
//! | fact | exact slot | reading slot |
//! | --- | --- | --- |
//! | number | its bits | its bits |
//! | word | [`FIRST_WORD`] plus its code, or [`UNKNOWN_WORD`] | the bits of its reading |
//! | missing | [`MISSING_EXACT`] | [`MISSING_READING`] |
//!
//! Word tests and `.say` number tests use the exact slot, and Valve's number tests the reading.
//! Neither ever holds -0, nor a NaN other than these. The codes lie where the common tests come out
//! as one interval of bits: `< 5` runs from the least negative number up through minus infinity,
//! and around through 0.

use crate::criteria::Seen;
use bytemuck::{Pod, Zeroable};

pub const INFINITY: u32 = 0x7f80_0000;
pub const SIGN: u32 = 1 << 31;
pub const MISSING_EXACT: u32 = INFINITY + 1;
pub const FIRST_WORD: u32 = INFINITY + 2;
/// A word that the database does not have.
pub const UNKNOWN_WORD: u32 = SIGN - 1;
/// Beside 0, which is what a missing fact reads as in most of Valve's tests.
pub const MISSING_READING: u32 = u32::MAX;
/// The most words that one database may name.
pub const MAX_WORDS: usize = (UNKNOWN_WORD - FIRST_WORD) as usize;

/// The slot that a test on the key at `position` looks at.
pub fn slot(position: u32, reading: bool) -> u16 {
    (position * 2 + u32::from(reading)) as u16
}

/// The position of the key that `slot` belongs to.
pub fn key_of(slot: u16) -> u32 {
    u32::from(slot / 2)
}

/// The exact slot, in the low half, and the reading slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Cell(pub u64);

impl Cell {
    pub const MISSING: Self = Self::new(MISSING_EXACT, MISSING_READING);

    const fn new(exact: u32, reading: u32) -> Self {
        Self(exact as u64 | (reading as u64) << 32)
    }

    /// Whether a number's bits can go into a slot as they are: they are neither NaN nor -0.
    #[inline(always)]
    pub fn is_plain(bits: u32) -> bool {
        bits << 1 <= INFINITY << 1 && bits != SIGN
    }

    #[inline(always)]
    pub fn plain(bits: u32) -> Self {
        Self(u64::from(bits) * 0x1_0000_0001)
    }

    pub fn number(number: f32) -> Self {
        Self::plain(without_negative_zero(number))
    }

    pub fn word(code: Option<u32>, reading: f32) -> Self {
        let exact = code.map_or(UNKNOWN_WORD, |code| FIRST_WORD + code);
        Self::new(exact, without_negative_zero(reading))
    }

    /// `words` has the position of the word with each code.
    pub fn seen(self, words: &[u32]) -> Seen {
        let reading = f32::from_bits((self.0 >> 32) as u32);
        match self.0 as u32 {
            MISSING_EXACT => Seen::Missing,
            exact @ FIRST_WORD..=UNKNOWN_WORD => {
                let position = words.get((exact - FIRST_WORD) as usize);
                Seen::Word { position: position.copied().unwrap_or(crate::format::NONE), reading }
            }
            _ => Seen::Number(reading),
        }
    }
}

fn without_negative_zero(number: f32) -> u32 {
    if number.to_bits() == SIGN { 0 } else { number.to_bits() }
}
