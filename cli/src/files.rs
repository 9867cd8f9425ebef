//! The disk, as the tools see it.

use crate::replace::{destination, rehearse, replace};
use crate::{progress::Progress, watch::Stamps};
use sayso_compiler::FileSystem;
use sayso_tools::{Failure, FileKind, Result, Workspace};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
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
        write(path, bytes)
    }

    fn check_destinations(&self, outputs: &[&Path]) -> Result {
        let inputs: BTreeSet<_> = self.stamps().paths().flat_map(|it| it.canonicalize()).collect();
        let mut taken = BTreeSet::new();
        // A device takes any number of outputs.
        for output in outputs.iter().filter(|it| it.is_file() || !it.exists()) {
            // One that leads nowhere fails when it is written.
            let Ok(real) = destination(output) else { continue };
            let clash = match inputs.contains(&real) {
                true => "is being read, so it cannot be the output",
                false if taken.insert(real) => continue,
                false => "is the place of two outputs; give each a file of its own",
            };
            return Err(Failure::Usage(format!("{} {clash}", output.display())));
        }
        Ok(())
    }

    fn read_data(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        if file.metadata()?.len() >= limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        file.take(limit).read_to_end(&mut bytes).and(Ok(bytes))
    }

    fn read_from(&self, path: &Path, offset: u64, limit: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(io::SeekFrom::Start(offset))?;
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

pub fn write(path: &Path, bytes: &[u8]) -> Result {
    replace(path, bytes).map_err(|error| cannot_write(path, &error))
}

/// Refuses an output before the long work that makes it.
pub fn check_ahead(workspace: &dyn Workspace, path: Option<&Path>, kind: FileKind) -> Result {
    let Some(path) = path else { return Ok(()) };
    workspace.check_outputs(&[(path, kind)])?;
    rehearse(path).map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    let is_missing = |it: &&Path| error.kind() == io::ErrorKind::NotFound && !it.exists();
    match path.parent().filter(|it| *it != Path::new("")).filter(is_missing) {
        Some(it) => {
            Failure::at(path, format_args!("cannot write it: there is no folder {}", it.display()))
        }
        None => Failure::at(path, format_args!("cannot write it: {error}")),
    }
}
