//! Lays rules out as the kernel's matching data.
//!
//! Criteria become intervals of bits (`gaps`), rules become the ways that they can match (`ways`),
//! those are sorted into buckets (`plan`), and the buckets are written as blocks (`layout`).

mod gaps;
mod layout;
mod plan;
mod shape;
mod ways;

pub use shape::{Bucket, Cause, Shape, shape};

use sayso_kernel::format::Tables;
use sayso_kernel::index::IndexTables;

/// Room for so many lanes in all the rules' ways, and as many again in copies of those. Both can
/// multiply a rule many times, to make it quicker. Rules that find no room are only slower.
const ROOM: usize = 1 << 22;

/// The matching data for `tables`, which must be sound. The same tables give the same data.
pub fn pack(tables: &Tables<'_>) -> IndexTables {
    pack_within(tables, ROOM)
}

/// As [`pack`], with some other room than [`ROOM`].
pub fn pack_within(tables: &Tables<'_>, room: usize) -> IndexTables {
    let codes = gaps::Codes::new(tables);
    let plan = plan::plan(ways::of_all_rules(tables, &codes, room), room);
    IndexTables { words: codes.words, ..layout::lay_out(&plan) }
}
