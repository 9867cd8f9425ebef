//! Replacing a file whole, by writing a draft beside it and renaming that.

#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "posix.rs")]
mod system;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const DRAFT_PREFIX: &str = ".sayso-";
const DRAFT_SUFFIX: &str = ".tmp";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The one path of the file that writing to `path` makes or replaces. A link may lead to a file that
/// is not there yet.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = Path::new(".").join(path);
    for _ in 0..MOST_LINKS {
        let missing = match path.canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => error,
            found => return found,
        };
        let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let parts = path.parent().zip(path.file_name()).filter(|_| !is_folder);
        let (folder, name) = parts.ok_or(missing)?;
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::Error::other("it is a loop of links"))
}

/// A failure or a kill leaves the old file whole, and a game that has it mapped keeps the old
/// contents.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe is written to, never replaced.
        return fs::write(path, bytes);
    }
    refuse_read_only(old.as_ref())?;
    let path = destination(path)?;
    remove_abandoned_drafts(path.parent().unwrap_or(&path));
    let (draft, mut file) = create_draft(&path)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    if let Some(old) = old {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(old.permissions());
    }
    let placed = written.and_then(|()| system::put_in_place(file, &draft, &path));
    placed.inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Fails where [`replace`] would for want of a folder or of permission, and changes nothing.
pub fn rehearse(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        // Opening a pipe would wait for its reader, and closing it would end that.
        Ok(old) if !old.is_file() => Ok(()),
        old => {
            refuse_read_only(old.ok().as_ref())?;
            create_draft(&destination(path)?).and_then(|(draft, _claim)| fs::remove_file(draft))
        }
    }
}

/// On Windows that flag forbids replacing too, and marks a file that is not checked out.
fn refuse_read_only(old: Option<&fs::Metadata>) -> io::Result<()> {
    match cfg!(windows) && old.is_some_and(|old| old.permissions().readonly()) {
        true => Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")),
        false => Ok(()),
    }
}

/// The file is claimed for as long as it is open, which tells other runs that it is not abandoned.
fn create_draft(beside: &Path) -> io::Result<(PathBuf, File)> {
    loop {
        // Containers that share a folder may share process ids too.
        let (process, chance) = (std::process::id(), RandomState::new().hash_one(()));
        let draft =
            beside.with_file_name(format!("{DRAFT_PREFIX}{process}-{chance}{DRAFT_SUFFIX}"));
        let file = File::create_new(&draft)?;
        system::claim(&file);
        // Another run may have removed it before it was claimed.
        if draft.try_exists()? {
            return Ok((draft, file));
        }
    }
}

/// Clears up after runs that were killed, once for each folder.
fn remove_abandoned_drafts(folder: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !CLEARED.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.into()) {
        return;
    }
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|it| it.is_file())
            && let Some(_held) = system::open_abandoned(&entry.path())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_draft(name: &str) -> bool {
    let middle = name.strip_prefix(DRAFT_PREFIX).and_then(|it| it.strip_suffix(DRAFT_SUFFIX));
    let numbers = middle.and_then(|it| it.split_once('-'));
    numbers.is_some_and(|(a, b)| a.parse::<u32>().is_ok() && b.parse::<u64>().is_ok())
}
