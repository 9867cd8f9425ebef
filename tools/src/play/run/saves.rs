//! Saving and loading.

use crate::{Event, Failure, Result, play::Session};
use std::io::ErrorKind;

/// Every kind of file that sayso writes starts with so many bytes of its own.
const MAGIC_BYTES: usize = 8;

impl Session {
    pub(super) fn save(&mut self, file: &str) -> Result {
        let save = self.runtime.save_with(&[&self.story])?;
        let (path, workspace) = (self.path(file), &self.settings.sources.workspace);
        // A slip in a play file must not cost a writer a script.
        let is_other_file = match workspace.files().read(&path, MAGIC_BYTES as u64) {
            Ok(start) => !start.is_empty() && start != save[..MAGIC_BYTES],
            Err(error) => {
                error.kind() == ErrorKind::PermissionDenied
                    && workspace.files().canonicalize(&path).is_ok()
            }
        };
        if is_other_file {
            return Err(Failure::at(&path, "it is not a save, so it will not be replaced"));
        }
        workspace.write(&path, &save)?;
        self.events.push(Event::Saved { file: file.into(), time: self.now() });
        Ok(())
    }

    pub(super) fn load(&mut self, file: &str) -> Result {
        let path = self.path(file);
        let save = self.settings.sources.workspace.read(&path)?;
        let lost = self.runtime.load_with(&save, &mut [&mut self.story]);
        let lost =
            lost.map_err(|why| Failure::at(&path, why))?.iter().map(ToString::to_string).collect();
        self.events.push(Event::Loaded { file: file.into(), lost, time: self.now() });
        Ok(())
    }
}
