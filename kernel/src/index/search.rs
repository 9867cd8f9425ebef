//! The matching loop.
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
#![allow(unsafe_code)]

use super::cell::Cells;
use super::rows::Tester;
use super::{Entry, IndexView, NodeKind};
use crate::simd::Lanes;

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
pub(crate) unsafe fn walk(
    lanes: Lanes,
    index: &IndexView<'_>,
    facts: Cells<'_>,
    mut floor: u32,
    survivors: &mut impl Survivors,
) {
    let tester = Tester { rows: index.rows, facts };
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
                    let mut left = tester.passing_entries(block, lanes);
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
