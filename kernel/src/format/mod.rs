//! What a database holds. Each section is an rkyv archive of flat tables of plain records, which
//! refer to each other by position and are read in place.

mod records;
mod tables;
mod validate;

pub use records::*;
pub(crate) use tables::section;
pub use tables::*;
pub(crate) use validate::validate;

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
/// How many of a line's payload fields may take their value from the query.
pub const MAX_PAYLOAD_FACTS: usize = 8;
/// The largest weight or forced score, either side of zero, in thousandths.
pub const MAX_WEIGHT: i64 = 1_000_000_000_000;
/// The longest time that a script may state, in microseconds: about 30 years.
pub const MAX_TIME: u64 = 1_000_000_000_000_000;
