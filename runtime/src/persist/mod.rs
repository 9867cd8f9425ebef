//! Saves and logs. Both refer to things by name or identity, never by position.

mod call;
mod encodings;
mod load;
mod record;
mod replay;
mod save;
mod wire;

pub(crate) use call::Call;
pub use load::{Lost, STORY_SECTION, save_section};
pub(crate) use record::{Question, Recorder};
pub(crate) use replay::Answers;
pub use replay::{Replay, ReplayStep, SpokenLine};
