//! Saving, loading and recording.

use super::Runtime;
use super::facts::scope;
use crate::error::Error;
use crate::mounts::Mount;
use crate::persist::{self, Blob, Call, Lost, Recorder, Sink};
use alloc::boxed::Box;
use alloc::vec::Vec;
use sayso_kernel::container::Section;

/// # Saves
///
/// Saving and loading allocate. The bytes are versioned and checksummed, and name everything, so
/// they load after a patch has added, removed and reordered rules and lines.
impl Runtime {
    /// All state: speakers, facts, memory, what is spent, lines in progress, what is pending, cues
    /// not yet polled, the clock and the random generator. The databases are not in it.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(persist::save(self.state(), &[])?)
    }

    /// A region's facts alone, to keep while it is unmounted.
    pub fn save_region(&self, mount: Mount) -> Result<Vec<u8>, Error> {
        Ok(persist::save_region(self.state(), self.facts(mount)?)?)
    }

    /// Replaces all state with a save's, and lists what the save refers to that is not mounted.
    /// Mount the databases first. A save that is damaged, or too big for the capacities, changes nothing.
    /// The sections of libraries are skipped: [`Runtime::load_with`] takes them.
    ///
    /// A speaker who is both here and in the save keeps its handle; [`Runtime::find_speaker`] gives
    /// the others. [`Runtime::current_line`] says who is in mid-line.
    pub fn load(&mut self, save: &[u8]) -> Result<Vec<Lost>, Error> {
        let lost = persist::load(self.state_mut(), save)?;
        self.record(|| Call::Load { save: Blob(save.into()) });
        Ok(lost)
    }

    /// Replaces a region's facts with those from [`Runtime::save_region`].
    pub fn load_region(&mut self, mount: Mount, save: &[u8]) -> Result<(), Error> {
        scope(self.state(), mount.into())?;
        let facts = persist::read_region(self.state_mut(), save)?;
        self.clear_facts(mount)?;
        self.set_facts(mount, &facts)
    }
}

/// # Recording
impl Runtime {
    /// Starts a log of the state as it is now and every call from now on, for [`Replay`](crate::Replay).
    ///
    /// `sink` gets each call's bytes as the call ends, and should append them to a file. A log that
    /// is cut short anywhere replays up to the cut. Recording allocates.
    pub fn start_recording(&mut self, sink: Sink) -> Result<(), Error> {
        self.start_recording_from(self.save()?, sink)
    }

    pub(crate) fn start_recording_from(&mut self, save: Vec<u8>, sink: Sink) -> Result<(), Error> {
        self.recorder = Some(Box::new(Recorder::start(self.state_mut(), sink)?));
        let mounted: Vec<_> =
            self.mounts().map(|(mount, database)| (mount, database.clone())).collect();
        for (mount, database) in mounted {
            self.record(|| Call::Mount {
                mount,
                name: database.name().into(),
                checksum: database.checksum(),
            });
        }
        self.record(|| Call::Load { save: Blob(save.into()) });
        Ok(())
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub(crate) fn record_entry(&mut self, entry: Section<'_>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.entry(&mut self.engine.state, entry);
        }
    }

    /// Ends the log, and drops its sink.
    pub fn stop_recording(&mut self) {
        self.recorder = None;
        self.state_mut().callbacks.set_transcript(None);
    }
}
