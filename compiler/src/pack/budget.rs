//! A bound on what packing may spend to make matching faster.
//!
//! A criterion with a long list can be named in a few bytes, any number of times, and both "or" and
//! filing multiply it again. Without a bound, a small script could take gigabytes to compile. Once
//! it is spent, rules are packed plainly: they match more slowly, with the same answers.

use sayso_kernel::format::Tables;
use std::cell::Cell;

/// In tests that are copied.
#[derive(Clone)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(tests: usize) -> Self {
        Self(Cell::new(tests))
    }

    /// Several times what shipped games use, and in proportion to the rules.
    pub fn of(tables: &Tables<'_>) -> Self {
        Self::new((8 << 20) + 8 * tables.rules.lists.len())
    }

    /// Spends so much, unless there is not enough left.
    pub fn spend(&self, tests: usize) -> bool {
        self.0.get().checked_sub(tests).map(|left| self.0.set(left)).is_some()
    }
}
