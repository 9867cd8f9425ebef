//! Saving and loading.

use crate::{Event, Failure, FileKind, Result, play::Session};

impl Session {
    pub(super) fn save(&mut self, file: &str) -> Result {
        let save = self.runtime.save_with(&[&self.story])?;
        let (path, workspace) = (self.path(file), &self.settings.sources.workspace);
        match workspace.holds(&path, FileKind::Save)? {
            true => workspace.write(&path, &save)?,
            // An empty file may be a source.
            false => workspace.replace(&path, FileKind::Save, &save)?,
        }
        self.events.push(Event::Saved { file: file.into(), time: self.now() });
        Ok(())
    }

    pub(super) fn load(&mut self, file: &str) -> Result {
        let path = self.path(file);
        let save = self.settings.sources.workspace.read(&path)?;
        let lost = self.runtime.load_with(&save, &mut [&mut self.story]);
        let lost = lost
            .map_err(|why| Failure::at(&path, Failure::from(why)))?
            .iter()
            .map(ToString::to_string)
            .collect();
        self.events.push(Event::Loaded { file: file.into(), lost, time: self.now() });
        Ok(())
    }
}
