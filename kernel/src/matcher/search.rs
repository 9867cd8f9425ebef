//! The matching loop for one speaker.
//!
//! ```text
//! node = root
//! while node.best >= floor:
//!     while node is a split:  node = node.table[choose(cell(node.key))]
//!     out = 0
//!     for test in node.rows:  if test fails:  out |= test.needed_by         (8 at a time)
//!     for entry in node.entries, unless out, while entry.score >= floor:  floor = take(entry)
//!     node = node.next
//! ```
//!
//! A mispredicted branch costs about as much as the rest of a query. So a block's usual result, one
//! winner or none, is taken without a branch. Only [`Advance`] is compiled for each SIMD level.
#![allow(unsafe_code)]

use super::codec::Place;
use super::frame::Cells;
use super::rows::failed_entries;
use super::{Columns, Event, Filter, Frame, Lanes, Layers, Matcher, Ties};
use crate::criteria::ScalarEvaluator;
use crate::index::encoding::SIGN;
use crate::index::{Block, Entry, IndexView, Node, NodeKind, ROW_TESTS, Split};
use crate::names::Names;
use crate::simd::Job;
use crate::{RuleHandle, Score};
use core::hint::select_unpredictable;
use fearless_simd::Simd;

/// Where a walk starts. A root that splits on the concept is taken at once, from registers.
pub struct Start {
    pub concept: Place,
    pub root: u32,
    /// A direct split on the concept, which has only the root to choose if the root is not one.
    table: u32,
    factor: u32,
    last: u32,
}

impl Start {
    pub fn new(index: &IndexView<'_>, concept: Place) -> Self {
        let root = index.nodes.len() as u32 - 1;
        let &Split { table, size, factor, key, reading, kind, .. } =
            index.nodes[root as usize].as_split();
        if root > 0
            && kind == NodeKind::DIRECT
            && usize::from(key) == concept.position()
            && reading == 0
        {
            Self { concept, root, table, factor, last: size - 1 }
        } else {
            Self { concept, root, table: root, factor: 0, last: 0 }
        }
    }

    #[inline(always)]
    pub fn for_concept(&self, cell: u32) -> u32 {
        self.table + cell.wrapping_sub(self.factor).min(self.last)
    }
}

/// What the walk of one query reads.
struct Walk<'a> {
    index: &'a IndexView<'a>,
    cells: Cells<'a>,
}

/// From a node, follows splits to a block and runs its tests. Gives that block, and a bit for each
/// entry that passes. Where the reading of a key with both views is needed, it gives the node that
/// it has come to, and sets the top bit.
struct Advance<'a, 'w>(&'w Walk<'a>, &'a Node);

impl<'a> Job for Advance<'a, '_> {
    type Output = (&'a Node, u32);

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let Self(&Walk { index, cells }, mut node) = self;
        while node.kind != NodeKind::BLOCK {
            let (split, key) = (node.as_split(), usize::from(node.as_split().key));
            // SAFETY: validation checks every key and link, and the frame and columns fit the database.
            unsafe {
                if split.reading != 0 && cells.of_key(key).both_views != 0 {
                    crate::cold();
                    return (node, SIGN);
                }
                node = index.node(split.table + split.choose(cells.get(key)));
            }
        }
        let block = node.as_block();
        prefetch(index.entries.as_ptr().wrapping_add(block.first_entry as usize));
        // SAFETY: validation checks every block's rows, and their keys.
        let failed = unsafe { failed_entries(simd, block, index.rows, &cells) };
        let all = (1 << block.entries) - 1;
        (node, (failed & (all | SIGN)) ^ all)
    }
}

impl Matcher {
    /// [`Matcher::search`] for the usual query: one layer of usual facts, and no filter. It says
    /// whether that was all that it met. If not, the ties must be cleared for a full search.
    #[inline(always)]
    pub fn search_usual(
        &self,
        lanes: Lanes,
        (frame, columns): (&mut Frame, &Columns),
        event: Event<'_>,
        ties: &mut Ties<'_>,
    ) -> bool {
        let own = event.speaker.map(|slot| columns.of(self, slot));
        let Some((cells, start)) = self.begin_usual(lanes, frame, own, event) else { return false };
        let index = self.database.index();
        // SAFETY: validation checks that there is a root, and every link.
        let (walk, mut node) = (Walk { index, cells }, unsafe { index.node(start) });
        while node.best >= ties.floor {
            let (block, mut passed) = lanes.run(Advance(&walk, node));
            if passed >= SIGN {
                return false;
            }
            let block = block.as_block();
            let entries = index.entries.as_ptr().wrapping_add(block.first_entry as usize);
            let best_of = |passed: u32| {
                const NOBODY: *const Entry = &Entry { rule: 0, score: 0 };
                let first = entries.wrapping_add((passed | SIGN).trailing_zeros() as usize);
                debug_assert!(passed == 0 || index.entries.as_ptr_range().contains(&first));
                // SAFETY: validation checks every block's run of entries.
                unsafe { *select_unpredictable(passed == 0, NOBODY, first) }
            };
            let mut entry = best_of(passed);
            // The first entry, or the lack of one, is taken with no branch. Only a tie goes round.
            loop {
                if entry.rule >= Entry::EVALUATED {
                    return false;
                }
                ties.offer(
                    RuleHandle { generation: self.generation, position: entry.rule },
                    entry.score,
                );
                passed &= passed.wrapping_sub(1);
                entry = best_of(passed);
                if entry.score < ties.floor {
                    break;
                }
            }
            // SAFETY: validation checks every link.
            node = unsafe { index.node(block.next) };
        }
        true
    }

    /// Adds to `ties` the rules that match with its best score or a better one, each once, unless
    /// `filter` refuses them.
    // Not generic and not inlined, so that a game holds one copy.
    #[inline(never)]
    pub fn search(
        &self,
        lanes: Lanes,
        (frame, columns): (&mut Frame, &Columns),
        layers: &Layers<'_>,
        ties: &mut Ties<'_>,
        filter: Filter<'_>,
    ) {
        let own = layers.speaker.map(|slot| columns.of(self, slot));
        let (cells, start) = self.begin(lanes, frame, own, layers);
        let (index, names) = (self.database.index(), layers.names);
        // `evaluated` counts the criteria that this search has scored outside lanes.
        let (walk, mut evaluated) = (Walk { index, cells }, 0);
        let mut node = &index.nodes[start as usize];
        while node.best >= ties.floor {
            let (reached, mut passed) = lanes.run(Advance(&walk, node));
            if passed >= SIGN {
                if reached.kind != NodeKind::BLOCK {
                    node = self.split_on_reading(names, reached.as_split(), &walk.cells);
                    continue;
                }
                passed = self.passed_entries_scalar(names, reached.as_block(), &walk.cells);
            }
            let block = reached.as_block();
            let entries = block.entries_in(index);
            while let Some(entry) = entries.get(passed.trailing_zeros() as usize)
                && entry.score >= ties.floor
            {
                let position = entry.position();
                let score = match position == entry.rule {
                    true => Score::from_thousandths(entry.score.into()),
                    false => self
                        .evaluate(names, entry, &walk.cells, &mut evaluated)
                        .unwrap_or(Score::ZERO),
                };
                if score >= ties.lowest() && filter(position, score) {
                    ties.push(RuleHandle { generation: self.generation, position }, score);
                }
                passed &= passed - 1;
            }
            node = &index.nodes[block.next as usize];
        }
    }

    #[cold]
    #[inline(never)]
    fn split_on_reading(&self, names: &Names, split: &Split, cells: &Cells<'_>) -> &Node {
        // SAFETY: validation checks every split's key.
        let exact = unsafe { cells.get(split.key.into()) };
        let choice = split.choose(self.codec.reading(&self.database, names, exact));
        &self.database.index().nodes[(split.table + choice) as usize]
    }

    /// The entries that pass, found one test at a time, in a block that needs both views of a key.
    #[cold]
    #[inline(never)]
    fn passed_entries_scalar(&self, names: &Names, block: &Block, cells: &Cells<'_>) -> u32 {
        let mut failed = 0;
        for row in block.rows_in(self.database.index()) {
            for lane in 0..ROW_TESTS {
                let key = usize::from(row.keys[lane]);
                // SAFETY: validation checks every row's keys.
                let (mut cell, of_key) = unsafe { (cells.get(key), cells.of_key(key)) };
                if row.needed_by[lane] & of_key.both_views != 0 {
                    cell = self.codec.reading(&self.database, names, cell);
                }
                failed |= select_unpredictable(row.test(lane).passes(cell), 0, row.needed_by[lane]);
            }
        }
        !failed & ((1 << block.entries) - 1)
    }

    #[inline(never)]
    fn evaluate(
        &self,
        names: &Names,
        entry: &Entry,
        cells: &Cells<'_>,
        evaluated: &mut usize,
    ) -> Option<Score> {
        let (tables, rule) = (self.database.tables(), entry.position());
        *evaluated =
            evaluated.saturating_add(tables.rules.rules[rule as usize].criteria.len as usize);
        // A sound index offers each rule once. This keeps a hostile one from taking longer.
        if *evaluated > tables.rules.lists.len() {
            return None;
        }
        // SAFETY: validation checks every criterion's key.
        let fact =
            |key: u32| self.codec.decode(&self.database, names, unsafe { cells.get(key as usize) });
        let evaluator = ScalarEvaluator { tables, names, fact };
        if entry.rule < Entry::DEFERRED {
            return evaluator.rule(rule);
        }
        evaluator.passes_deferred(rule).then(|| Score::from_thousandths(entry.score.into()))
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
