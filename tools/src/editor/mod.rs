//! The language server's answers, and renaming.
//!
//! An [`Editor`] holds the buffers. Each project that they are in is read into an `Analysis`, and
//! questions are asked of a [`View`]: one buffer, with the latest analysis of its project.

mod analysis;
mod colours;
mod completion;
mod documents;
mod fixes;
mod hover;
mod index;
mod navigation;
mod outline;
mod play_names;
pub mod rename;
mod running;
mod setup;
mod situation;
mod text;
mod usage;
mod view;
mod witness;

pub use analysis::Problem;
pub use colours::Colour;
pub use completion::{Completion, Completions};
pub use documents::{Editor, Job, Outcome};
pub use fixes::Fix;
pub use outline::Heading;
pub use sayso_compiler::model::Symbol;
pub use text::{Edit, Lines, Location, Position, Span};
pub use view::View;
