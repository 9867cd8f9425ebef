//! The database format, its validation, facts, and matching.
//!
//! Games use the `sayso` crate, which re-exports what they need from here. This crate is the
//! contract between sayso's compiler and its runtime, and is versioned with them: the items it
//! does not document are not for other programs.
//!
//! The kernel parses no script, remembers nothing, and allocates nothing in a query.
#![no_std]

extern crate alloc;

#[cfg(target_endian = "big")]
compile_error!(
    "sayso reads its little-endian databases in place, so it needs a little-endian target"
);

#[doc(hidden)]
pub mod container;
#[doc(hidden)]
pub mod criteria;
mod database;
#[cfg(any(test, not(feature = "std")))]
mod decimal;
#[doc(hidden)]
pub mod describe;
mod fact;
#[doc(hidden)]
pub mod fallible;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod identity;
#[doc(hidden)]
pub mod index;
#[doc(hidden)]
pub mod language;
#[doc(hidden)]
pub mod matcher;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod number;
#[doc(hidden)]
pub mod pattern;
mod rule;
mod score;
#[doc(hidden)]
pub mod shared;
mod simd;
#[doc(hidden)]
pub mod table;

pub use container::OpenError;
pub use database::{AlignedBytes, Database};
pub use fact::{Fact, Key, Value, Word};
pub use rule::{RuleHandle, Winner};
pub use score::Score;
pub use simd::Simd;

/// Whether what only Mapbase and Source 2 need is built in. The runtime goes by this, and not by a
/// feature of its own, so that it plays whatever the kernel opens.
#[doc(hidden)]
pub const DIALECTS: bool = cfg!(feature = "dialects");

/// Marks the path that calls it as rare, so that its code is laid out away from the usual one.
#[doc(hidden)]
#[cold]
#[inline(always)]
pub const fn cold() {}
