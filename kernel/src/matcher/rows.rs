//! Running a block's tests for one speaker, written once for every set of vector instructions.
//!
//! No branch depends on a single test, which is where a scalar matcher loses its time.
#![allow(unsafe_code)]

use super::columns::{ABSENT, Line};
use super::frame::{Cells, KeyCells};
use crate::index::{Block, Row};
use fearless_simd::{i32x4, i32x8, prelude::*};

/// A bit for each of the block's entries that fails a test. The top bit is set if a test needed the
/// reading of a key with both views, and then the others mean nothing.
///
/// # Safety
/// The block's rows must be in `rows`, and their keys in `cells`.
#[inline(always)]
pub unsafe fn failed_entries<S: Simd>(
    simd: S,
    block: &Block,
    rows: &[Row],
    cells: &Cells<'_>,
) -> u32 {
    debug_assert!(block.first_row as usize + block.rows() <= rows.len() && block.mixed_rows > 0);
    // SAFETY: the caller's promise.
    unsafe {
        let (mut row, mut out) =
            (rows.as_ptr().add(block.first_row as usize), i32x8::splat(simd, 0));
        for _ in 0..block.uniform_pairs {
            crate::cold();
            let key = usize::from((*row).keys[0]);
            let values = i32x8::splat(simd, cells.get(key) as i32);
            let both_views = i32x8::splat(simd, cells.of_key(key).both_views as i32);
            out |= ruled_out(simd, &*row, values, both_views);
            out |= ruled_out(simd, &*row.add(1), values, both_views);
            row = row.add(2);
        }
        let end = row.add(block.mixed_rows.into());
        loop {
            let (values, both_views) = gather(simd, &*row, cells);
            out |= ruled_out(simd, &*row, values, both_views);
            row = row.add(1);
            if row >= end {
                break;
            }
        }
        let (low, high) = simd.split_i32x8(out);
        <[i32; 4]>::from(low | high).into_iter().fold(0, |all, lane| all | lane) as u32
    }
}

/// [`Cells::get`] and whether the key has both views, in each lane. Plain loads are as quick as a hardware
/// gather.
///
/// # Safety
/// The row's keys must be in `cells`.
#[inline(always)]
unsafe fn gather<S: Simd>(simd: S, row: &Row, cells: &Cells<'_>) -> (i32x8<S>, i32x8<S>) {
    // One offset serves both loads, since a line is as long as four keys' cells.
    let offset = |lane: usize| opaque(usize::from(row.keys[lane]) * size_of::<KeyCells>());
    let offsets =
        [offset(0), offset(1), offset(2), offset(3), offset(4), offset(5), offset(6), offset(7)];
    debug_assert!(offsets.iter().all(|&offset| offset < size_of_val(cells.keys)));
    let load = |lane: usize| {
        // SAFETY: the caller's promise.
        let of_key = unsafe { &*cells.keys.as_ptr().byte_add(offsets[lane]) };
        i32x4::from_slice(simd, bytemuck::cast_ref::<KeyCells, [i32; 4]>(of_key))
    };
    let pair = |lane: usize| load(lane).combine(load(lane + 4));
    let (ac, bd) = (unpack(simd, pair(0), pair(2)), unpack(simd, pair(1), pair(3)));
    let ((given, stamps), (mut kept, both_views)) =
        (unpack(simd, ac.0, bd.0), unpack(simd, ac.1, bd.1));
    if let Some(own) = cells.own {
        const SCALE: usize = size_of::<Line>() / size_of::<KeyCells>();
        // SAFETY: the caller's promise.
        let at = |lane: usize| unsafe { own.at(offsets[lane] * SCALE) } as i32;
        let own =
            i32x8::from_slice(simd, &[at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
        kept = own.simd_eq(ABSENT as i32).select(kept, own);
    }
    (stamps.simd_eq(cells.stamp as i32).select(given, kept), both_views)
}

/// Hides how a number was made. Otherwise the optimiser shifts each key twice, where x86 can scale
/// an index for nothing.
#[inline(always)]
#[allow(unused_mut)]
fn opaque(mut number: usize) -> usize {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: it is only a comment.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) number, options(pure, nomem, nostack, preserves_flags));
    }
    number
}

/// Interleaves `a` and `b` within each half. Twice over, that transposes each half's 4 by 4 matrix.
#[inline(always)]
fn unpack<S: Simd>(simd: S, a: i32x8<S>, b: i32x8<S>) -> (i32x8<S>, i32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx2().is_some() {
        use core::arch::x86_64::{__m256i, _mm256_unpackhi_epi32, _mm256_unpacklo_epi32};
        let raw = |it: i32x8<S>| bytemuck::cast::<[i32; 8], __m256i>(it.into());
        let lanes = |it| i32x8::from_slice(simd, &bytemuck::cast::<__m256i, [i32; 8]>(it));
        // SAFETY: the level has AVX2.
        let (low, high) = unsafe {
            (_mm256_unpacklo_epi32(raw(a), raw(b)), _mm256_unpackhi_epi32(raw(a), raw(b)))
        };
        return (lanes(low), lanes(high));
    }
    let ((a_low, a_high), (b_low, b_high)) = (simd.split_i32x8(a), simd.split_i32x8(b));
    let (low, high) = (simd.interleave_i32x4(a_low, b_low), simd.interleave_i32x4(a_high, b_high));
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// For each lane, the entries that need it if it fails, and otherwise none.
#[inline(always)]
fn ruled_out<S: Simd>(simd: S, row: &Row, values: i32x8<S>, both_views: i32x8<S>) -> i32x8<S> {
    let load = |lanes: &[i32; 8]| i32x8::from_slice(simd, lanes);
    let failed = (values - load(&row.low)).simd_gt(load(&row.span));
    (simd.to_vector_mask32x8(failed) & i32::MAX | both_views)
        & load(bytemuck::cast_ref(&row.needed_by))
}
