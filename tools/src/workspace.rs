//! All that the tools ask of the world outside.

use crate::{Failure, Result};
use sayso_compiler::{FileSystem, MemoryFiles};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, path::Path};

pub(crate) const LOG_MAGIC: &[u8] = b"SAYSOLOG";
/// The largest database, save or log.
pub(crate) const MAX_BYTES: u64 = 512 << 20;

pub trait Workspace: Send + Sync {
    /// Where sources, databases, saves, levels and play files are read from.
    fn files(&self) -> Arc<dyn FileSystem>;

    /// Replaces a file whole, or not at all, whatever it holds. `replace` looks first.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result;

    /// Refuses an output that is a watched file, or another of the `outputs`, by whatever path.
    fn check_destinations(&self, _outputs: &[&Path]) -> Result {
        Ok(())
    }

    /// Up to `limit` bytes of a file that is not a source. Unlike a source, it may be a pipe.
    fn read_data(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.files().read(path, limit)
    }

    /// Up to `limit` bytes of such a file, from `offset` on.
    fn read_from(&self, path: &Path, offset: u64, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.files().read(path, offset.saturating_add(limit))?;
        Ok(bytes.get(offset as usize..).unwrap_or_default().into())
    }

    /// Hears of each file that a result depends on, whether it was found or not.
    fn watch(&self, _path: &Path) {}

    /// Hears that the watched files are about to be read again.
    fn rewatch(&self) {}

    /// Hears that long work starts, and whether it `streams` events as it goes. What this gives is
    /// called for each item done, and dropped at the end.
    fn progress(&self, _label: String, _streams: bool) -> Box<dyn Fn()> {
        Box::new(|| {})
    }
}

/// A project with no disk.
impl Workspace for Mutex<MemoryFiles> {
    fn files(&self) -> Arc<dyn FileSystem> {
        Arc::new(self.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result {
        self.lock().unwrap_or_else(PoisonError::into_inner).insert(path, bytes);
        Ok(())
    }
}

impl dyn Workspace + '_ {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_up_to(path, MAX_BYTES)
    }

    /// Reads text that sayso wrote, however an editor has saved it since. Every line ends in `\n`.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        Ok(sayso_compiler::decode(&self.read_undecoded(path)?))
    }

    pub(crate) fn read_undecoded(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_up_to(path, sayso_compiler::limits::MAX_FILE_BYTES as u64)
    }

    fn read_up_to(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        match self.read_data(path, limit + 1) {
            Ok(bytes) if bytes.len() as u64 <= limit => Ok(bytes),
            Err(error) if error.kind() != io::ErrorKind::FileTooLarge => {
                Err(Failure::at(path, format_args!("cannot read it: {error}")))
            }
            _ => Err(Failure::at(path, format_args!("it is over the limit of {} MB", limit >> 20))),
        }
    }

    pub fn is_database(&self, path: &Path) -> bool {
        has_ending(path, "saydb") || self.starts_with(path, &sayso_kernel::format::DATABASE.magic)
    }

    pub fn is_log(&self, path: &Path) -> bool {
        has_ending(path, "saylog") || self.starts_with(path, LOG_MAGIC)
    }

    /// A pack is for the game, and no command reads one.
    pub fn refuse_pack(&self, path: &Path) -> Result {
        let cause = "it is a language pack, which only a game reads; to see or hear a translation, give its table as --strings";
        match self.starts_with(path, &sayso_kernel::language::PACK.magic) {
            true => Err(Failure::at(path, cause)),
            false => Ok(()),
        }
    }

    fn starts_with(&self, path: &Path, magic: &[u8]) -> bool {
        self.files().read(path, magic.len() as u64).is_ok_and(|start| start == magic)
    }
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}
