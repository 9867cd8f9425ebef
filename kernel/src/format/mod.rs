//! What a database holds. Each section is an rkyv archive of flat tables of plain records, which
//! refer to each other by position and are read in place.

pub mod automaton;
pub mod dialect;
mod excess;
mod extensions;
mod records;
mod relation;
mod tables;
mod validate;
mod voices;

pub use excess::{Excess, excess};
pub use extensions::*;
pub use records::*;
pub use relation::Relation;
pub(crate) use tables::section;
pub use tables::*;
pub(crate) use validate::validate;
pub use voices::{VoiceLimit, VoiceScope};

use crate::container::Kind;

pub const DATABASE: Kind = Kind { name: "database", magic: *b"SAYSODB\0", version: 1 };

/// The most keys that one database may name.
pub const MAX_KEYS: usize = 32_000;
/// How deep composite criteria may nest.
pub const MAX_COMPOSITE_DEPTH: u32 = 32;
/// How many tests a composite may expand to, counting each use of a shared member.
pub const MAX_COMPOSITE_TESTS: u32 = 4096;
/// How deep groups may refer to groups.
pub const MAX_GROUP_DEPTH: usize = 16;
/// How many tests, writes, followups, lines and the like a database may hold, counting each use of
/// a shared one. It bounds the work of a query.
pub const MAX_STEPS: u64 = 1 << 24;
/// The most bytes in a name or a path. Scripts allow fewer, since the compiler joins some names.
pub const MAX_NAME_BYTES: usize = 1024;
/// The most bytes in any text.
pub const MAX_TEXT_BYTES: usize = 64 << 10;
/// The most fields in a line's payload.
pub const MAX_PAYLOAD_FIELDS: usize = 64;
/// How many of a line's payload fields may take their value from the query.
pub const MAX_PAYLOAD_FACTS: usize = 8;
/// How many facts one line may write, and likewise how many followups it may have.
pub const MAX_EFFECTS: usize = 256;
/// The largest weight or forced score, either side of zero, in thousandths.
pub const MAX_WEIGHT: i64 = 1_000_000_000_000;
/// The longest time that a script may state, in microseconds: about 30 years.
pub const MAX_TIME: u64 = 1_000_000_000_000_000;
