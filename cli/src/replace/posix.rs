//! Where a rename replaces any file, and locks are only advice.

use std::fs::{self, File};
use std::{io, path::Path};

/// Tells other runs that the draft is not abandoned, for as long as it is open.
pub fn claim(draft: &File) {
    // Where there are no locks, no draft is removed.
    let _ = draft.lock();
}

/// Opens a draft that no run has claimed, and keeps any from claiming it.
pub fn open_abandoned(draft: &Path) -> Option<File> {
    File::open(draft).ok().filter(|file| file.try_lock_shared().is_ok())
}

pub fn put_in_place(_claim: File, draft: &Path, path: &Path) -> io::Result<()> {
    fs::rename(draft, path)
}
