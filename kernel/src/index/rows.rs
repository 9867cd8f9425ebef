//! Running a block's tests, written once for every set of vector instructions.
//!
//! No branch depends on a single test, which is where a scalar matcher loses its time.
#![allow(unsafe_code)]

use super::cell::{Cell, Cells, INFINITY, SIGN, Stamp, WORD_BITS};
use super::{Block, Row};
use crate::simd::{Job, Lanes};
use fearless_simd::{i32x4, i32x8, prelude::*};

/// What every block of one search is tested with.
pub(super) struct Tester<'a> {
    pub rows: &'a [Row],
    pub facts: Cells<'a>,
}

impl Tester<'_> {
    /// A bit for each of the block's entries that fails no test.
    ///
    /// # Safety
    /// The block's rows must be in `rows`, and their keys in `facts`.
    // Not inlined, so that it is optimised as this crate is, whatever its caller is optimised for.
    #[inline(never)]
    pub unsafe fn passing_entries(&self, block: &Block, lanes: Lanes) -> u32 {
        lanes.run(Trial(self, block))
    }
}

/// Two pointers, so that it is passed in registers.
struct Trial<'a>(&'a Tester<'a>, &'a Block);

impl Job for Trial<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u32 {
        // SAFETY: only `Tester::passing_entries` makes a trial, and it asks the same.
        unsafe { passing_entries(simd, self.1, self.0.rows, self.0.facts) }
    }
}

/// # Safety
/// The block's rows must be in `rows`, and their keys in `facts`.
#[inline(always)]
unsafe fn passing_entries<S: Simd>(simd: S, block: &Block, rows: &[Row], facts: Cells<'_>) -> u32 {
    // SAFETY: the caller's promise.
    let row = |at: usize| unsafe { rows.get_unchecked(at) };
    // SAFETY: the caller's promise.
    let cell = |key: u16| unsafe { facts.cells.get_unchecked(usize::from(key)) };

    let (mut at, mut out) = (block.first_row as usize, i32x8::splat(simd, 0));
    for _ in 0..block.uniform_pairs {
        let value = cell(row(at).keys[0]).value(row(at).needed_by[0] >= SIGN, facts.now);
        let values = i32x8::splat(simd, value as i32);
        out |= ruled_out(simd, row(at), values) | ruled_out(simd, row(at + 1), values);
        at += 2;
    }
    let end = at + usize::from(block.mixed_rows);
    loop {
        out |= ruled_out(simd, row(at), values(simd, row(at), facts.now, cell));
        at += 1;
        if at >= end {
            break;
        }
    }
    let (low, high) = simd.split_i32x8(out);
    let out = <[i32; 4]>::from(low | high).into_iter().fold(0, |all, lane| all | lane);
    !out as u32 & ((1 << block.entries) - 1)
}

/// [`Cell::value`] in each lane. Plain loads are as quick as a hardware gather.
#[inline(always)]
fn values<'a, S: Simd>(simd: S, row: &Row, now: Stamp, cell: impl Fn(u16) -> &'a Cell) -> i32x8<S> {
    let keys = &row.keys;
    let low = transposed(simd, [cell(keys[0]), cell(keys[1]), cell(keys[2]), cell(keys[3])]);
    let high = transposed(simd, [cell(keys[4]), cell(keys[5]), cell(keys[6]), cell(keys[7])]);
    let (tags, bits) = (low[0].combine(high[0]), low[1].combine(high[1]));
    let (kept_exact, kept_reading) = (low[2].combine(high[2]), low[3].combine(high[3]));

    let is_reading = i32x8::from_slice(simd, bytemuck::cast_slice(&row.needed_by)).simd_lt(0);
    let word_bits = !simd.to_vector_mask32x8(is_reading) & WORD_BITS as i32;
    let given = (tags & word_bits).simd_eq(0).select(bits, tags | INFINITY as i32);
    tags.simd_lt(now.0 as i32).select(is_reading.select(kept_reading, kept_exact), given)
}

/// Four cells, with a vector for each of their four numbers.
#[inline(always)]
fn transposed<S: Simd>(simd: S, [a, b, c, d]: [&Cell; 4]) -> [i32x4<S>; 4] {
    let load = |cell: &Cell| i32x4::from_slice(simd, bytemuck::cast_ref::<_, [i32; 4]>(cell));
    let (ac, bd) =
        (simd.interleave_i32x4(load(a), load(c)), simd.interleave_i32x4(load(b), load(d)));
    let (given, kept) = (simd.interleave_i32x4(ac.0, bd.0), simd.interleave_i32x4(ac.1, bd.1));
    [given.0, given.1, kept.0, kept.1]
}

/// For each lane, the entries that need it if it fails, and otherwise none.
#[inline(always)]
fn ruled_out<S: Simd>(simd: S, row: &Row, values: i32x8<S>) -> i32x8<S> {
    let load = |lanes: &[i32; 8]| i32x8::from_slice(simd, lanes);
    let failed = (values - load(&row.low)).simd_gt(load(&row.span));
    simd.to_vector_mask32x8(failed) & load(bytemuck::cast_ref(&row.needed_by))
}
