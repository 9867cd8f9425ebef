//! Budgeting memory: what a config will take, and how much of it is used.

use super::Runtime;
use crate::config::Config;
use crate::error::{Capacity, Error};
use crate::facts::Facts;
use crate::labels::Labels;
use crate::marks::Marks;
use crate::mounts::Mounts;
use crate::names::{Names, keys};
use crate::search::Scratch;
use crate::speech::Engine;
use crate::storage::Usage;
use sayso_kernel::Database;
use sayso_kernel::matcher::Matcher;

/// For the small allocations that are not worth counting one by one.
const SLACK: u64 = 1024;

impl Config {
    /// The most bytes that a runtime with this config holds while these databases are mounted, not
    /// counting their own bytes. It fails if [`Runtime::new`] would refuse the config.
    ///
    /// The names of a database stay after it is unmounted, at some 50 bytes each. Saves, loads,
    /// explanations, logs and each [`Scratch`](crate::Scratch) take more for as long as they last.
    pub fn bytes(&self, databases: &[Database]) -> Result<u64, Error> {
        self.validate()?;
        // Each as a count, and the bytes of their text.
        let (mut keys, mut words, mut labels) = ((0, 0), (0, 0), (0, 0));
        let add = |(count, bytes): &mut (u64, u64), name: &str| {
            (*count, *bytes) = (*count + 1, *bytes + name.len() as u64);
        };
        for tables in databases.iter().map(Database::tables) {
            (0..tables.names.keys.len() as u32).for_each(|at| add(&mut keys, tables.key_name(at)));
            (0..tables.names.words.len() as u32)
                .for_each(|at| add(&mut words, tables.word_name(at)));
            let given = tables.rules.actions.iter().map(|action| tables.text.get(action.label));
            given.filter(|label| !label.is_empty()).for_each(|label| add(&mut labels, label));
        }
        // A table that grows for a label leaves room to spare.
        let is_grown = u64::from(labels.0 > 0);
        words = ((words.0 + labels.0) << is_grown, (words.1 + labels.1) << is_grown);
        let spare = (u64::from(self.names) + keys::NAMES.len() as u64 + 1) << is_grown;
        let ids = (keys.0 + spare, words.0 + spare);
        let cells = (u64::from(self.names) + 2 * labels.0 + labels.1 / 16) << is_grown;
        let count = databases.len() as u32;
        let mounted = |it| Matcher::bytes(it, self.speakers.into(), ids) + Mounts::bytes(it);
        let extensions = databases.iter().map(|it| &it.tables().extensions);
        let derives = extensions.clone().any(|it| !it.derived.is_empty());
        Ok(Engine::bytes(self)
            + u64::from(derives) * Marks::keyed_bytes(self.marks)
            + extensions.map(Scratch::derived_bytes).max().unwrap_or(0)
            + Scratch::bytes(self, count)
            + Facts::bytes(self, count, keys.0 as u32 + keys::NAMES.len() as u32 + 1)
            + Names::table_bytes(self.names, keys)
            + Names::table_bytes(self.names << is_grown, words)
            + Labels::bytes(cells as u32)
            + databases.iter().map(mounted).sum::<u64>()
            + u64::from(count > 0) * Mounts::index_bytes(ids)
            + size_of::<Runtime>() as u64
            + SLACK)
    }
}

/// # Memory
impl Runtime {
    /// How much of a capacity is in use, the most that has been, and what a call that lacked it needed.
    pub fn usage(&self, capacity: Capacity) -> Usage {
        self.state().usage(capacity)
    }

    /// [`Usage::needed`] alone, for C's messages, which every game links.
    #[doc(hidden)]
    pub fn needed(&self, capacity: Capacity) -> u32 {
        self.state().gauge(capacity).usage(0).needed
    }
}
