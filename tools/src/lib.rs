//! What sayso's program and editors do, with no I/O of its own: files come through a
//! [`Workspace`], and results leave as [`Event`]s through a [`Sink`].
//!
//! The JSON that events serialize to is stable. This crate's Rust interface promises nothing.
#![doc(hidden)]

pub mod check;
pub mod editor;
pub mod event;
pub mod facts;
mod failure;
pub mod info;
pub mod inspect;
pub mod level;
pub mod logs;
pub mod lsp;
pub mod outputs;
pub mod play;
pub mod production;
pub mod project;
pub mod query;
pub mod quests;
pub mod simulation;
mod sources;
mod tracks;
pub mod why;
mod words;
pub mod workspace;

pub use event::{Event, Remark, Sink, count};
pub use failure::{Failure, Result, did_you_mean};
pub use outputs::FileKind;
pub use sources::Sources;
pub use words::time_argument;
pub use workspace::Workspace;
