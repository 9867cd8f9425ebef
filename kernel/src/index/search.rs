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

use super::cell::{Cell, Cells, INFINITY, MISSING_EXACT, SIGN, Stamp, WORD_BITS};
use super::{Block, Entry, IndexView, NodeKind, Row};
use crate::simd::{Job, Lanes};
use fearless_simd::{i32x8, prelude::*, u64x4};

/// Takes the entries that pass all their rows.
pub(crate) trait Survivors {
    /// The lowest score that is still of interest. At least 1.
    fn floor(&self) -> u32;
    fn visit(&mut self, entry: Entry);
}

/// # Safety
/// `index` must be one that [`validate`](super::validate) accepts, and `facts` must have a cell for
/// each key of its database.
#[inline(always)]
pub(crate) unsafe fn search(
    index: &IndexView<'_>,
    facts: Cells<'_>,
    lanes: Lanes,
    survivors: &mut impl Survivors,
) {
    lanes.run(Walk { index, facts, survivors });
}

/// Only [`search`] makes one.
struct Walk<'a, V> {
    index: &'a IndexView<'a>,
    facts: Cells<'a>,
    survivors: &'a mut V,
}

impl<V: Survivors> Job for Walk<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        // SAFETY: the caller of `search` has promised all that this needs.
        unsafe { walk(simd, self.index, self.facts, self.survivors) }
    }
}

/// # Safety
/// As for [`search`].
#[inline(always)]
unsafe fn walk<S: Simd>(
    simd: S,
    index: &IndexView<'_>,
    facts: Cells<'_>,
    survivors: &mut impl Survivors,
) {
    // SAFETY: validation checks that there is a root, and every link, key and run of entries.
    unsafe {
        let mut node = index.nodes.get_unchecked(index.nodes.len() - 1);
        while node.best >= survivors.floor() {
            if node.kind != NodeKind::BLOCK {
                let split = node.as_split();
                let cell = facts.cells.get_unchecked(usize::from(split.key));
                let choice = split.choose(cell.value(split.reading != 0, facts.now));
                node = index.nodes.get_unchecked(split.table as usize + choice as usize);
                continue;
            }
            let block = node.as_block();
            let mut left = passing_entries(simd, block, index.rows, facts);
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
/// The block's rows must be in `rows`, and their keys in `facts`.
#[inline(always)]
unsafe fn passing_entries<S: Simd>(simd: S, block: &Block, rows: &[Row], facts: Cells<'_>) -> u32 {
    let first = block.first_row as usize;
    // SAFETY: the caller's promise.
    let (uniform, mixed) = unsafe {
        rows.get_unchecked(first..first + block.rows())
            .split_at_unchecked(usize::from(block.uniform_rows))
    };
    // SAFETY: the caller's promise.
    let cell = |key: u16| unsafe { facts.cells.get_unchecked(usize::from(key)).0 };

    let mut out = i32x8::splat(simd, 0);
    for row in uniform {
        let value = Cell(cell(row.keys[0])).value(row.needed_by[0] >= SIGN, facts.now);
        out |= ruled_out(simd, row, i32x8::splat(simd, value as i32));
    }
    for row in mixed {
        let low = u64x4::from_fn(simd, |lane| cell(row.keys[lane])).bitcast();
        let high = u64x4::from_fn(simd, |lane| cell(row.keys[4 + lane])).bitcast();
        let (tags, bits) = simd.deinterleave_i32x8(low, high);
        out |= ruled_out(simd, row, values(simd, row, tags, bits, facts.now));
    }
    let (low, high) = simd.split_i32x8(out);
    let out = <[i32; 4]>::from(low | high).into_iter().fold(0, |all, lane| all | lane);
    !out as u32 & ((1 << block.entries) - 1)
}

/// [`Cell::value`] in each lane.
#[inline(always)]
fn values<S: Simd>(simd: S, row: &Row, tags: i32x8<S>, bits: i32x8<S>, now: Stamp) -> i32x8<S> {
    let reading = i32x8::from_slice(simd, bytemuck::cast_slice(&row.needed_by));
    let word_bits = !(reading >> 31) & WORD_BITS as i32;
    let present = (tags & word_bits).simd_eq(0).select(bits, tags | INFINITY as i32);
    tags.simd_lt(now.0 as i32).select(reading | MISSING_EXACT as i32, present)
}

/// For each lane, the entries that need it if it fails, and otherwise none.
#[inline(always)]
fn ruled_out<S: Simd>(simd: S, row: &Row, values: i32x8<S>) -> i32x8<S> {
    let load = |lanes: &[i32; 8]| i32x8::from_slice(simd, lanes);
    let failed = (values - load(&row.low)).simd_gt(load(&row.span));
    simd.to_vector_mask32x8(failed) & load(bytemuck::cast_ref(&row.needed_by))
}
