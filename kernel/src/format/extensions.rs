//! What few databases have: derived facts, cooldowns of whole concepts, conditions on lines, and
//! talk that keeps its place. Without any of them there is no such section.

use super::records::{Target, Wide, choices, flags, records};
use super::section;
use bytemuck::{Pod, Zeroable};

/// The most derived facts that one database's rules may test.
pub const MAX_TESTED_DERIVED: usize = 2048;
/// The most that one rule may write or spend for one value of a fact, its concept's cooldown included.
pub const MAX_KEYED_WRITES: usize = 16;

choices! {
    DerivedKind {
        /// The owner's fact or memory whose key is in `source`.
        FACT = 0,
        /// What the owner remembers of that key for the index, or else as `FACT`.
        KEYED = 1,
        /// 1 if the owner can hear the speaker, and otherwise 0.
        HEARS = 2,
        /// How many hear the speaker and pass the criterion in `source`, which may be `NONE`.
        COUNT = 3,
    }
}

flags! {
    DerivedFlags {
        /// It has an `owner`. Otherwise that is the speaker, or in a count each listener.
        OWNED = 0,
        INDEXED = 1,
        /// The world remembers it.
        WORLD = 2,
        /// It is no memory of the writer's, but says that a rule or a concept is spent.
        SPENDS = 3,
    }
}

records! {
    /// A fact that the runtime works out for each query. Matching takes it for any other.
    Derived {
        key: u32,
        kind: DerivedKind,
        flags: DerivedFlags,
        source: u32,
        owner: Target,
        index: Target,
    }
    /// A rule for `concept`, or with `NONE` for any, tests the derived fact of this key.
    DerivedRead { concept: u32, key: u32, }
    /// `key` is derived, and spends.
    ConceptCooldown { concept: u32, key: u32, time: Wide, }
    /// The line is in its group only while the criterion passes.
    Condition { line: u32, criterion: u32, }
    /// The talk that this rule opens keeps its place.
    Opener {
        rule: u32,
        /// The rule's name, as a word.
        name: u32,
        /// A bit for each of its first [`Opener::CRITERIA`] criteria that the talk may wait on.
        criteria: u32,
    }
}

impl Opener {
    /// As many bits as a fact's number holds.
    pub const CRITERIA: usize = 24;
}

section! {
    /// Each table is in order of its records' first field.
    b"EXTN", 1, "extension section", ExtensionTables, ExtensionView, {
        derived: Derived,
        reads: DerivedRead,
        cooldowns: ConceptCooldown,
        conditions: Condition,
        openers: Opener,
    }
}

/// The records that start with `first`, in a table of records that are `width` numbers long.
#[inline(never)]
fn run_of(numbers: &[u32], width: usize, first: u32) -> &[u32] {
    let (mut start, mut end) = (0, numbers.len() / width);
    while start < end {
        let middle = (start + end) / 2;
        if numbers[middle * width] < first { start = middle + 1 } else { end = middle }
    }
    let rest = &numbers[start * width..];
    &rest[..width * rest.iter().step_by(width).take_while(|&&it| it == first).count()]
}

fn starting_with<T: Pod>(table: &[T], first: u32) -> &[T] {
    bytemuck::cast_slice(run_of(bytemuck::cast_slice(table), size_of::<T>() / 4, first))
}

impl<'a> ExtensionView<'a> {
    pub fn is_empty(&self) -> bool {
        self.derived.len() | self.conditions.len() | self.openers.len() == 0
    }

    pub fn find_derived(&self, key: u32) -> Option<&'a Derived> {
        starting_with(self.derived, key).first()
    }

    pub fn reads_of(&self, concept: u32) -> &'a [DerivedRead] {
        starting_with(self.reads, concept)
    }

    pub fn cooldown_of(&self, concept: u32) -> Option<&'a ConceptCooldown> {
        starting_with(self.cooldowns, concept).first()
    }

    pub fn condition_of(&self, line: u32) -> Option<u32> {
        Some(starting_with(self.conditions, line).first()?.criterion)
    }

    pub fn opener(&self, rule: u32) -> Option<&'a Opener> {
        starting_with(self.openers, rule).first()
    }
}
