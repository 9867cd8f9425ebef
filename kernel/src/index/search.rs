//! The matching loop, written once for every set of vector instructions.
//!
//! ```text
//! node = root
//! while node.best >= floor:
//!     if node is a split:  node = node.table[choose(slots[node.slot])]
//!     else:
//!         out = 0
//!         for test in node.rows:  if test fails:  out |= test.needed_by     (8 at a time)
//!         for entry in node.entries, unless out, while entry.score >= floor:  floor = visit(entry)
//!         node = node.next
//! ```
//!
//! No branch depends on a single test, which is where a scalar matcher loses its time.
#![allow(unsafe_code)]

use super::{Block, Entry, IndexView, NodeKind, Row};
use crate::simd::Lanes;
use fearless_simd::{dispatch, i32x8, prelude::*};

/// Takes the entries that pass all their rows.
pub(crate) trait Survivors {
    /// The lowest score that is still of interest. At least 1.
    fn floor(&self) -> u32;
    fn visit(&mut self, entry: Entry);
}

/// # Safety
/// `index` must be one that [`validate`](super::validate) accepts, and `slots` must have two for
/// each key of its database.
#[inline(always)]
pub(crate) unsafe fn search(
    index: &IndexView<'_>,
    slots: &[u32],
    lanes: Lanes,
    survivors: &mut impl Survivors,
) {
    // SAFETY: the caller's promise is passed on.
    dispatch!(lanes.token(), simd => unsafe { walk(simd, index, slots, survivors) });
}

/// # Safety
/// As for [`search`].
#[inline(always)]
unsafe fn walk<S: Simd>(
    simd: S,
    index: &IndexView<'_>,
    slots: &[u32],
    survivors: &mut impl Survivors,
) {
    // SAFETY: validation checks that there is a root, and every link, slot and run of entries.
    unsafe {
        let mut node = index.nodes.get_unchecked(index.nodes.len() - 1);
        while node.best >= survivors.floor() {
            if node.kind != NodeKind::BLOCK {
                let split = node.as_split();
                let choice = split.choose(*slots.get_unchecked(usize::from(split.slot)));
                node = index.nodes.get_unchecked(split.table as usize + choice as usize);
                continue;
            }
            let block = node.as_block();
            let mut left = passing_entries(simd, block, index.rows, slots);
            while left != 0 {
                let at = block.first_entry as usize + left.trailing_zeros() as usize;
                let entry = *index.entries.get_unchecked(at);
                if entry.score < survivors.floor() {
                    break;
                }
                survivors.visit(entry);
                left &= left - 1;
            }
            node = index.nodes.get_unchecked(block.next as usize);
        }
    }
}

/// A bit for each of the block's entries that fails no test.
///
/// # Safety
/// The block's rows must be in `rows`, and their slots in `slots`.
#[inline(always)]
unsafe fn passing_entries<S: Simd>(simd: S, block: &Block, rows: &[Row], slots: &[u32]) -> u32 {
    let first = block.first_row as usize;
    // SAFETY: the caller's promise.
    let (uniform, mixed) = unsafe {
        rows.get_unchecked(first..first + block.rows())
            .split_at_unchecked(usize::from(block.uniform_rows))
    };
    // SAFETY: the caller's promise.
    let value = |slot: u16| unsafe { *slots.get_unchecked(usize::from(slot)) as i32 };

    let mut out = i32x8::splat(simd, 0);
    for row in uniform {
        out |= ruled_out(simd, row, i32x8::splat(simd, value(row.slots[0])));
    }
    for row in mixed {
        out |= ruled_out(simd, row, i32x8::from_fn(simd, |lane| value(row.slots[lane])));
    }
    let (low, high) = simd.split_i32x8(out);
    let out = <[i32; 4]>::from(low | high).into_iter().fold(0, |all, lane| all | lane);
    !out as u32 & ((1u64 << block.entries) - 1) as u32
}

/// For each lane, the entries that need it if it fails, and otherwise none.
#[inline(always)]
fn ruled_out<S: Simd>(simd: S, row: &Row, values: i32x8<S>) -> i32x8<S> {
    let load = |lanes: &[i32; 8]| i32x8::from_slice(simd, lanes);
    let failed = (values - load(&row.low)).simd_gt(load(&row.span));
    simd.to_vector_mask32x8(failed) & load(bytemuck::cast_ref(&row.needed_by))
}
