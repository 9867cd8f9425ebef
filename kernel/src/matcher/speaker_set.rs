//! Bit sets of a batch of speakers.
//!
//! A word holds one lane of 32 tiles, not 32 neighbours. So testing a column shifts each line's
//! result into place, and never packs lanes into bits, which is slow on AVX2 and slower on NEON.

use super::columns::{Column, TILE};
use crate::index::Test;
use crate::simd::Job;
use bytemuck::{Pod, Zeroable};
use core::ops::{BitAnd, BitOr, Sub};
use fearless_simd::{i32x16, prelude::*};

const TILES_IN_A_WORD: usize = u32::BITS as usize;
const HALF: usize = TILES_IN_A_WORD * TILE;
/// Walking the index costs as much for a batch of any size, so batches are large.
pub const BATCH: usize = 2 * HALF;

/// Some of the speakers in a batch, which are numbered from 0.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct SpeakerSet([[u32; TILE]; 2]);

impl SpeakerSet {
    pub const ALL: Self = Self([[u32::MAX; TILE]; 2]);

    #[inline(always)]
    pub fn has(&self, speaker: usize) -> bool {
        self.0[speaker / HALF % 2][speaker % TILE] & bit_of(speaker) != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, speaker: usize) {
        self.0[speaker / HALF % 2][speaker % TILE] |= bit_of(speaker);
    }

    #[inline(always)]
    pub fn remove(&mut self, speaker: usize) {
        self.0[speaker / HALF % 2][speaker % TILE] &= !bit_of(speaker);
    }

    #[inline(always)]
    fn pairs(&self) -> &[u64; TILE] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.pairs().iter().map(|pair| pair.count_ones()).sum()
    }

    #[inline(always)]
    pub fn any(&self) -> Option<usize> {
        let pair = self.pairs().iter().position(|&pair| pair != 0)?;
        Some(speaker_at(pair, self.pairs()[pair]))
    }

    /// In no useful order.
    #[inline(always)]
    pub fn for_each<S: Simd>(&self, simd: S, mut each: impl FnMut(usize)) {
        let [low, high] = self.load(simd).0.map(
            #[inline(always)]
            |half| !half.simd_eq(0).to_bitmask() as u16,
        );
        let words = u32::from(high) << 16 | u32::from(low);
        let mut pairs = (words | words >> 1) & 0x5555_5555;
        while pairs != 0 {
            let pair = pairs.trailing_zeros() as usize / 2;
            let mut bits = self.pairs()[pair];
            while bits != 0 {
                each(speaker_at(pair, bits));
                bits &= bits - 1;
            }
            pairs &= pairs - 1;
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> InLanes<S> {
        let half = |nth: usize| i32x16::from_slice(simd, bytemuck::cast_slice(&self.0[nth]));
        InLanes([half(0), half(1)])
    }
}

#[inline(always)]
fn bit_of(speaker: usize) -> u32 {
    1 << (speaker / TILE % TILES_IN_A_WORD)
}

/// The speaker of the lowest bit in a pair of words.
#[inline(always)]
fn speaker_at(pair: usize, bits: u64) -> usize {
    let (word, bit) = (2 * pair, bits.trailing_zeros() as usize);
    word / TILE * HALF + word % TILE + bit / TILES_IN_A_WORD + bit % TILES_IN_A_WORD * TILE
}

/// A [`SpeakerSet`] in vector registers.
#[derive(Clone, Copy)]
pub struct InLanes<S: Simd>([i32x16<S>; 2]);

impl<S: Simd> InLanes<S> {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        (self.0[0] | self.0[1]).simd_eq(0).all_true()
    }

    #[inline(always)]
    pub fn store(self) -> SpeakerSet {
        bytemuck::cast([<[i32; TILE]>::from(self.0[0]), self.0[1].into()])
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl<S: Simd> $name for InLanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let half = |$a: i32x16<S>, $b: i32x16<S>| $result;
                Self([half(self.0[0], other.0[0]), half(self.0[1], other.0[1])])
            }
        }
    };
}
operator!(BitAnd, bitand, |a, b| a & b);
operator!(BitOr, bitor, |a, b| a | b);
operator!(Sub, sub, |a, b| a & !b);

/// Flips, in a set, the speakers whose cell in a column fails a test.
pub struct FlipFailing<'a>(pub &'a mut SpeakerSet, pub Column<'a>, pub Test);

impl Job for FlipFailing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(set, column, test) = self;
        for (nth, half) in set.0.iter_mut().enumerate() {
            let mut failing = i32x16::splat(simd, 0);
            for line in column.lines(nth * TILES_IN_A_WORD..(nth + 1) * TILES_IN_A_WORD).rev() {
                let cells = i32x16::from_slice(simd, bytemuck::cast_slice(&line.0));
                let fails = (cells + test.low.wrapping_neg()).simd_gt(test.span);
                failing = failing + failing - simd.to_vector_mask32x16(fails);
            }
            let half: &mut [i32] = bytemuck::cast_slice_mut(half);
            (i32x16::from_slice(simd, half) ^ failing).store_slice(half);
        }
    }
}
