//! Play files and the prompt: a stand-in for a game, which a writer drives with one command a line.

mod clock;
mod commands;
mod complete;
mod extension;
mod hindsight;
mod host;
mod mounts;
mod names;
pub mod prompt;
mod session;
mod story;
mod transcript;
pub mod watch;
mod words;

pub use session::{Session, Settings};
pub use story::level::read as read_level;
pub use transcript::{outcome_code, said};
pub use words::time_argument;
