//! Reading files of bounded size, and replacing them whole.

use crate::failure::{Failure, Result};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// The largest database, save, log or query file.
const MAX_BYTES: u64 = 512 << 20;

/// Every kind of file that sayso writes starts with so many bytes of its own.
pub const MAGIC_BYTES: usize = 8;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MAX_BYTES)
}

/// Reads text however an editor saved it. Every line ends in `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_up_to(path, sayso_compiler::limits::MAX_FILE_BYTES as u64)?;
    Ok(sayso_compiler::decode(&bytes))
}

fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let cannot = |error| Failure::at(path, format_args!("cannot read it: {error}"));
    let file = File::open(path).map_err(cannot)?;
    let (stated, mut bytes) = (file.metadata().map_err(cannot)?.len(), Vec::new());
    if stated > limit
        || file.take(limit + 1).read_to_end(&mut bytes).map_err(cannot)? as u64 > limit
    {
        return Err(Failure::at(path, format_args!("it is over the limit of {} MB", limit >> 20)));
    }
    Ok(bytes)
}

/// Whether the file begins with `magic`.
pub fn starts_with(path: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == magic
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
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
