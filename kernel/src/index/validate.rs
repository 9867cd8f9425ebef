//! Checks everything that the search takes on trust.
//!
//! Links lead only to lower positions and a block's counts are bytes, so a walk through any file
//! that passes takes time in proportion to the file's size at worst.

use super::{BLOCK_ENTRIES, Entry, IndexView, Node, NodeKind, encoding};
use crate::OpenError;
use crate::format::Tables;

pub(crate) fn validate(index: &IndexView<'_>, tables: &Tables<'_>) -> Result<(), OpenError> {
    let check = |sound: bool, part| sound.then_some(()).ok_or(OpenError::Damaged { part });
    // A frame has a spare cell after the last key's, so a spare lane can read cell 0 in any.
    let keys = tables.names.keys.len().max(1);
    let words = tables.names.words.len();

    let rows = index.rows.iter();
    let highest = rows.fold([0; 8], |most, row| core::array::from_fn(|i| row.keys[i].max(most[i])));
    check(highest.into_iter().all(|key| usize::from(key) < keys), "index rows")?;

    // The quick paths take all that is below `EVALUATED` for a position.
    let rule = |it: &Entry| if it.rule < Entry::EVALUATED { it.rule } else { it.position() };
    let rules = index.entries.iter().map(rule);
    check(all_below(rules, tables.rules.rules.len()), "index entries")?;

    let coded = index.words.len() == words && words <= encoding::MAX_WORDS;
    check(coded && all_below(index.words.iter().copied(), words), "index words")?;

    let mut nodes = index.nodes.iter().enumerate();
    // No floor is below 1, and no split leads to the end, so a walk reads only its best.
    let ends = nodes.next().is_some_and(|(_, end)| end.best == 0);
    check(ends && nodes.all(|(at, node)| is_sound(node, at as u64, index, keys)), "index nodes")
}

fn all_below(positions: impl Iterator<Item = u32>, end: usize) -> bool {
    positions.max().is_none_or(|highest| (highest as usize) < end)
}

fn is_sound(node: &Node, position: u64, index: &IndexView<'_>, keys: usize) -> bool {
    match node.kind {
        NodeKind::BLOCK => {
            let block = node.as_block();
            u64::from(block.next) < position
                && usize::from(block.entries) <= BLOCK_ENTRIES
                && block.mixed_rows >= 1
                && u64::from(block.first_row) + block.rows() as u64 <= index.rows.len() as u64
                && u64::from(block.first_entry) + u64::from(block.entries)
                    <= index.entries.len() as u64
        }
        NodeKind::DIRECT | NodeKind::HASHED => {
            let split = node.as_split();
            split.size >= 1
                && split.table >= 1
                && u64::from(split.table) + u64::from(split.size) <= position
                && usize::from(split.key) < keys
        }
        _ => false,
    }
}
