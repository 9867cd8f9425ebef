//! The 32 bits that an index's tests see for a fact, in each of its two views.
//!
//! | fact | exact view | reading view |
//! | --- | --- | --- |
//! | number | its bits | its bits |
//! | word | [`FIRST_WORD`] plus its code | the bits of its reading |
//! | missing | [`MISSING_EXACT`] | [`MISSING_READING`] |
//!
//! Word tests and `.say` number tests take the exact view, and Valve's number tests the reading.
//! Neither is ever -0, nor a NaN other than these. The codes lie where the common tests come out as
//! one interval of bits: `< 5` runs from the least negative number up through minus infinity, and
//! around through 0.
//!
//! No lane tells apart the codes past the database's own words, so a matcher is free to give them
//! to the game's words.

use crate::format::{Criterion, KeyFlags, TestFlags, TestKind};

pub const INFINITY: u32 = 0x7f80_0000;
pub const SIGN: u32 = 1 << 31;
pub const FIRST_WORD: u32 = INFINITY + 1;
/// The last code, which is no database's word.
pub const UNKNOWN_WORD: u32 = MISSING_EXACT - 1;
pub const MISSING_EXACT: u32 = SIGN - 1;
/// Beside 0, which is what a missing fact reads as in most of Valve's tests.
pub const MISSING_READING: u32 = u32::MAX;
/// The most words that one database may name.
pub const MAX_WORDS: usize = (UNKNOWN_WORD - FIRST_WORD) as usize;

/// The bits of a number that is not NaN, in either view.
#[inline(always)]
pub const fn number(bits: u32) -> u32 {
    if bits == SIGN { 0 } else { bits }
}

/// The keys that `criterion` itself tests, and the view that it takes of each.
pub fn views_of(criterion: &Criterion) -> impl Iterator<Item = (u32, KeyFlags)> + use<> {
    let reads = matches!(criterion.kind(), TestKind::Number | TestKind::Bits)
        && criterion.flags.has(TestFlags::READS_WORDS);
    let view = if reads { KeyFlags::READING_VIEW } else { KeyFlags::EXACT_VIEW };
    criterion.keys().map(move |key| (key, view))
}
