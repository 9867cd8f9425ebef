//! Saving and loading.

use crate::play::{Session, names::id_of};
use crate::{Event, Failure, FileKind, Result};

impl Session {
    pub(super) fn save(&mut self, file: &str) -> Result {
        let save = self.runtime.save_with(&[&self.story, &self.stage])?;
        let (path, workspace) = (self.path(file), &self.settings.sources.workspace);
        match workspace.holds(&path, FileKind::Save)? {
            true => workspace.write(&path, &save)?,
            // An empty file may be a source.
            false => workspace.replace(&path, FileKind::Save, &save)?,
        }
        self.events.push(Event::Saved { file: file.into(), time: self.now() });
        Ok(())
    }

    pub(super) fn stream_out(&mut self, label: &str) -> Result {
        let speaker = self.speaker(label)?;
        let save = self.runtime.save_speaker(speaker, Default::default())?;
        self.game.lock().away.insert(id_of(label), save);
        Ok(self.runtime.remove_speaker(speaker)?)
    }

    pub(super) fn stream_in(&mut self, label: &str) -> Result {
        if self.runtime.find_speaker(id_of(label)).is_some() {
            return Err(Failure::new(format_args!("\"{label}\" is here already")));
        }
        let save = self.game.lock().away.get(&id_of(label)).cloned();
        let save = save
            .ok_or_else(|| Failure::new(format_args!("\"{label}\" has not been streamed out")))?;
        Ok(self.runtime.load_speaker(&save).map(drop)?)
    }

    pub(super) fn load(&mut self, file: &str) -> Result {
        let path = self.path(file);
        let save = self.settings.sources.workspace.read(&path)?;
        let lost = self.runtime.load_with(&save, &mut [&mut self.story, &mut self.stage]);
        let lost = lost
            .map_err(|why| Failure::at(&path, Failure::from(why)))?
            .iter()
            .map(ToString::to_string)
            .collect();
        self.events.push(Event::Loaded { file: file.into(), lost, time: self.now() });
        Ok(())
    }
}
