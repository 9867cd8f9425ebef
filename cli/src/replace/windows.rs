//! Windows may refuse to rename over a file that is open or mapped, and its locks shut readers out.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::{path::Path, time::Duration};

const FILE_SHARE_DELETE: u32 = 4;
const ERROR_SHARING_VIOLATION: i32 = 32;
/// A virus scanner, or a game that is reading the file, lets go within these.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// Being open is claim enough.
pub fn claim(_: &File) {}

/// Opens a draft that nothing else has open, and keeps it so.
pub fn open_abandoned(draft: &Path) -> Option<File> {
    File::options().read(true).share_mode(FILE_SHARE_DELETE).open(draft).ok()
}

pub fn put_in_place(written: File, draft: &Path, path: &Path) -> io::Result<()> {
    // A game may refuse to share its file with a writer, so the claim passes to a reader.
    let _claim = File::open(draft)?;
    drop(written);
    for _ in 1..TRIES {
        match rename_over(draft, path) {
            Err(error) if is_in_use(&error) => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
    rename_over(draft, path)
}

fn is_in_use(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
}

/// A file that cannot be replaced can still be moved aside, if those who have it open allow that.
fn rename_over(draft: &Path, path: &Path) -> io::Result<()> {
    match fs::rename(draft, path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied || is_in_use(&error) => {
            if !path.metadata().is_ok_and(|old| old.is_file()) {
                return Err(error);
            }
        }
        result => return result,
    }
    // Under this name it is never cleared away, so a kill between the renames loses nothing.
    let aside = draft.with_extension("old");
    fs::rename(path, &aside)?;
    fs::rename(draft, path).inspect_err(|_| _ = fs::rename(&aside, path))?;
    // If it cannot go while it is mapped, a later run takes it for an abandoned draft.
    let _ = fs::rename(aside, draft).and_then(|()| fs::remove_file(draft));
    Ok(())
}
