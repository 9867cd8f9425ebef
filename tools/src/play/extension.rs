//! How a library that stands beside the runtime takes part in a session.

use super::{Session, words::Words};
use crate::failure::Result;
use sayso::Time;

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

    /// A save with its own state in it too, in place of the runtime's.
    fn save(&self, _session: &Session) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Loads a save in place of the runtime, and says what no longer exists.
    fn load(&mut self, _session: &mut Session, _save: &[u8]) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
}

/// The extensions that a session starts with.
pub fn all() -> Vec<Box<dyn Extension>> {
    vec![Box::<super::story::StoryExtension>::default()]
}
