//! Noticing that files have been saved. Polling works on every file system, and with editors that
//! save by renaming.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const POLL: Duration = Duration::from_millis(150);

/// Files, and how each looked. A missing one has no stamp.
#[derive(Clone, Default, PartialEq)]
pub struct Stamps(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Stamps {
    /// A file that is already here keeps its stamp, so that a save during a read is not missed.
    pub fn add(&mut self, path: &Path) {
        self.0.entry(path.into()).or_insert_with(|| stamp(path));
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn refresh(&mut self) {
        self.0.iter_mut().for_each(|(path, old)| *old = stamp(path));
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, old)| *old != stamp(path))
    }

    /// Waits a moment. Returns whether a file has been saved, and is no longer being written.
    pub fn poll(&self) -> bool {
        let mut before = self.clone();
        before.refresh();
        std::thread::sleep(POLL);
        before != *self && !before.have_changed()
    }
}
