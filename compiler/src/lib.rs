//! Reads sayso's source languages into one rule model, checks it, and builds databases from it.
//!
//! [`compile_file`] does it all. [`read_file`] stops at the [`Project`], for tools that only look.

mod assets;
mod base;
mod behaviour;
pub mod check;
mod decode;
pub mod diagnostic;
#[doc(hidden)]
pub mod editing;
#[doc(hidden)]
pub mod emit;
pub mod export;
mod files;
#[doc(hidden)]
pub mod ids;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod naive;
mod options;
#[doc(hidden)]
pub mod pack;
mod project;
#[doc(hidden)]
pub mod quest;
mod reader;
mod regex;
mod say;
mod sheet;
mod source;
#[doc(hidden)]
pub mod suggest;
mod survey;
#[doc(hidden)]
pub mod translation;
mod txt;

pub use decode::Encoding;
#[doc(hidden)]
pub use decode::decode;
pub use diagnostic::{Diagnostic, Severity};
pub use files::{Disk, FileSystem, MemoryFiles};
pub use options::{Dialect, Options};
pub use project::{Compiled, Project, compile_file, compile_text, read_file, read_text};
