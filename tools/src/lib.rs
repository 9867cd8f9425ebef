//! What the `sayso` program does, apart from its arguments. It promises nothing to other programs.
#![doc(hidden)]

pub mod explain;
pub mod facts;
pub mod failure;
pub mod files;
pub mod json;
pub mod load;
pub mod logs;
mod lookup;
pub mod output;
pub mod play;
pub mod progress;
pub mod story;
