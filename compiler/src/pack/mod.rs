//! Lays rules out as the kernel's matching data.
//!
//! Criteria become intervals of bits (`gaps`), rules become clauses of such tests (`clauses`),
//! those are sorted into buckets (`plan`), and the buckets are written as blocks (`layout`).

mod budget;
mod clauses;
mod gaps;
mod layout;
mod plan;
mod screens;
mod shape;

pub use budget::Budget;
pub use shape::{Bucket, Cause, Shape, shape};

use sayso_kernel::format::Tables;
use sayso_kernel::index::IndexTables;

/// The matching data for `tables`, which must be sound. The same tables give the same data.
pub fn pack(tables: &Tables<'_>) -> IndexTables {
    pack_within(tables, Budget::of(tables))
}

/// Expanding the rules and planning their buckets may each spend `budget`.
pub fn pack_within(tables: &Tables<'_>, budget: Budget) -> IndexTables {
    let codes = gaps::Codes::new(tables);
    let plan = plan::plan(clauses::of_all_rules(tables, &codes, &budget.clone()), &budget);
    IndexTables { words: codes.words, ..layout::lay_out(&plan) }
}
