//! What turns barks into scenes: who hears whom, conversations, beats and reactions.

mod actions;
mod beat;
mod conversation;
mod hearing;
mod stimulus;

pub(crate) use actions::Deed;
pub(crate) use beat::{Talk, TalkPhase};
pub use conversation::Conversation;
pub(crate) use conversation::Scenes;
