//! The disk, as the tools see it, and replacing files whole.

use crate::{progress::Progress, watch::Stamps};
use sayso_compiler::FileSystem;
use sayso_tools::{Failure, Result, Workspace};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct Disk(Mutex<Stamps>);

impl Disk {
    /// Every file that has been read or missed, as it was then.
    pub fn stamps(&self) -> MutexGuard<'_, Stamps> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Workspace for Disk {
    fn files(&self) -> Arc<dyn FileSystem> {
        Arc::new(sayso_compiler::Disk)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result {
        replace(path, bytes)
    }

    fn read_data(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        if file.metadata()?.len() >= limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        file.take(limit).read_to_end(&mut bytes).and(Ok(bytes))
    }

    fn watch(&self, path: &Path) {
        self.stamps().add(path);
    }

    fn rewatch(&self) {
        self.stamps().refresh();
    }

    fn progress(&self, label: String, streams: bool) -> Box<dyn Fn()> {
        let progress =
            if streams { Progress::unless_results_show(label) } else { Progress::start(label) };
        Box::new(move || progress.step())
    }
}

/// Refuses an `output` that is one of the files that it is made from.
pub fn check_is_not_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        let name = output.display();
        return Err(Failure::Usage(format!("{name} is being read, so it cannot be the output")));
    }
    Ok(())
}

/// Writes `bytes` beside `path` and renames them over it. A failure or a kill leaves the old file
/// whole, and a game that has it mapped keeps the old contents.
pub fn replace(path: &Path, bytes: &[u8]) -> Result {
    let written = match fs::metadata(path) {
        // A device or a pipe is written to, never replaced.
        Ok(old) if !old.is_file() => fs::write(path, bytes),
        Ok(old) => path.canonicalize().and_then(|real| swap_in(&real, bytes, Some(old))),
        Err(_) => swap_in(path, bytes, None),
    };
    written.map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::at(path, format_args!("cannot write it: {error}"))
}

fn swap_in(path: &Path, bytes: &[u8], old: Option<fs::Metadata>) -> io::Result<()> {
    let (draft, mut file) = create_draft(path)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    if let Some(old) = old {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(old.permissions());
    }
    drop(file);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

fn create_draft(beside: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0;
    loop {
        let draft = beside.with_file_name(format!(".sayso-{}-{attempt}.tmp", std::process::id()));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return created.map(|file| (draft, file)),
        }
    }
}
