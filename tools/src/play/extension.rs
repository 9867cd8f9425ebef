//! How a library that stands beside the runtime takes part in a session.

use super::{Session, words::Words};
use crate::failure::Result;
use sayso::Time;
use sayso::library::AnyLibrary;

/// One way to write a command, and what it does.
///
/// In the first, capitals such as `SPEAKER`, `CONCEPT` and `KEY=VALUE` tell the prompt what to
/// complete. Brackets mark what is optional, and `...` what may be repeated.
pub type Form = (&'static str, &'static str);

pub trait Extension: Send {
    /// Its commands, for `help`, completion and suggestions.
    fn forms(&self) -> &'static [Form];

    /// Is offered each line before the session's own commands. Returns whether it took the line.
    fn run(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result<bool>;

    /// Follows each command, reload and step of time, with how much time that took.
    fn update(&mut self, session: &mut Session, elapsed: Time) -> Result;

    /// Whether time must pass in short steps even while nobody is talking.
    fn is_busy(&self) -> bool {
        false
    }

    /// Its library, which is saved and loaded with the runtime.
    fn library(&mut self) -> &mut dyn AnyLibrary;
}

/// The extensions that a session starts with.
pub fn all() -> Vec<Box<dyn Extension>> {
    vec![Box::<super::story::StoryExtension>::default()]
}
