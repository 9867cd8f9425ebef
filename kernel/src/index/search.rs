//! The matching loop, written once for every set of vector instructions.
//!
//! ```text
//! node = root
//! while node.best >= floor:
//!     if node is a split:  node = node.table[choose(facts[node.key])]
//!     else:
//!         out = 0
//!         for test in node.rows:  if test fails:  out |= test.needed_by     (8 at a time)
//!         for entry in node.entries, unless out, while entry.score >= floor:  floor = visit(entry)
//!         node = node.next
//! ```
//!
//! No branch depends on a single test, which is where a scalar matcher loses its time.
#![allow(unsafe_code)]

use super::cell::{Cell, Cells, INFINITY, SIGN, Stamp, WORD_BITS};
use super::{Block, Entry, IndexView, NodeKind, Row};
use fearless_simd::{i32x4, i32x8, prelude::*};

/// Takes the entries that pass all their rows.
pub(crate) trait Survivors {
    /// Returns the lowest score that is still of interest, which is at least 1.
    fn visit(&mut self, entry: Entry) -> u32;
}

/// Shows `survivors` the entries that pass and score `floor` or more.
///
/// # Safety
/// `index` must be one that [`validate`](super::validate) accepts, `facts` must have a cell for
/// each key of its database, and no floor may be 0.
#[inline(always)]
pub(crate) unsafe fn walk<S: Simd>(
    simd: S,
    index: &IndexView<'_>,
    facts: Cells<'_>,
    mut floor: u32,
    survivors: &mut impl Survivors,
) {
    // SAFETY: validation checks that there is a root, and every link, key and run of entries.
    unsafe {
        let mut node = index.nodes.get_unchecked(index.nodes.len() - 1);
        while node.best >= floor {
            let (split, block) = (node.as_split(), node.as_block());
            let cell = || facts.cells.get_unchecked(usize::from(split.key));
            let next = match node.kind {
                NodeKind::DIRECT => split.table + split.choose(cell().word_value(facts.now)),
                NodeKind::BLOCK => {
                    prefetch(index.entries.as_ptr().wrapping_add(block.first_entry as usize));
                    let mut left = passing_entries(simd, block, index.rows, facts);
                    while left != 0 {
                        let at = block.first_entry as usize + left.trailing_zeros() as usize;
                        let entry = *index.entries.get_unchecked(at);
                        if entry.score < floor {
                            break;
                        }
                        floor = survivors.visit(entry);
                        left &= left - 1;
                    }
                    block.next
                }
                _ => split.table + split.choose(cell().value(split.reading != 0, facts.now)),
            };
            node = index.nodes.get_unchecked(next as usize);
        }
    }
}

/// Starts a cache line on its way, where stable Rust can.
#[inline(always)]
fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: the CPU has SSE, and a prefetch of any address is harmless.
    unsafe {
        core::arch::x86_64::_mm_prefetch(address.cast(), core::arch::x86_64::_MM_HINT_T0);
    }
    let _ = address;
}

/// A bit for each of the block's entries that fails no test.
///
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
