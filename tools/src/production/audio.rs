//! The length of an audio file, or why it has none.

use crate::{Workspace, workspace::has_ending};
use lofty::file::{AudioFile, FileType, TaggedFileExt};
use lofty::{config::ParseOptions, probe::Probe};
use sayso::Time;
use std::{cell::Cell, io::Cursor, panic, path::Path, sync::Once};

/// Why a file cannot be measured. The first says least about it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Unreadable,
    Empty,
    NotFetched,
    EnginesOwn,
    NoLength,
    NotAudio,
    Damaged,
}

impl Fault {
    /// It follows the file's name.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Unreadable => "cannot be opened or is too large",
            Self::Empty => "is empty",
            Self::NotFetched => "has not been fetched from Git LFS",
            Self::EnginesOwn => "is in an engine's own format",
            Self::NoLength => "was written as a stream or as RF64, and needs converting",
            Self::NotAudio => "is not audio that sayso knows",
            Self::Damaged => "is cut short or damaged",
        }
    }
}

pub(super) fn length(workspace: &dyn Workspace, path: &Path) -> Result<Time, Fault> {
    if ["wem", "vcd"].iter().any(|ending| has_ending(path, ending)) {
        return Err(Fault::EnginesOwn);
    }
    workspace.watch(path);
    let bytes = workspace.read(path).or(Err(Fault::Unreadable))?;
    match bytes[..] {
        [] => return Err(Fault::Empty),
        // A program that writes to a pipe cannot go back, so it states the greatest size.
        [b'R', b'F', b'6', b'4', ..] | [b'R', b'I', b'F', b'F', _, _, 0xff, 0x7f | 0xff, ..] => {
            return Err(Fault::NoLength);
        }
        _ if bytes.starts_with(b"version https://git-lfs") => return Err(Fault::NotFetched),
        _ => {}
    }
    let read = || {
        let probe = Probe::new(Cursor::new(bytes)).options(ParseOptions::new().read_tags(false));
        let probe = probe.guess_file_type().ok().filter(|it| it.file_type().is_some());
        let file = probe.ok_or(Fault::NotAudio)?.read().or(Err(Fault::Damaged))?;
        match file.properties().duration().as_micros() as Time {
            0 if file.file_type() == FileType::Flac => Err(Fault::NoLength),
            length => Ok(length),
        }
    };
    let length = contained(read).unwrap_or(Err(Fault::Damaged))?;
    // No line lasts an hour: its header is wrong.
    (1..3600 * sayso::SECOND).contains(&length).then_some(length).ok_or(Fault::Damaged)
}

/// lofty panics on some headers, such as one with no channels. That is the file's fault, so it is
/// not shown as a bug.
fn contained<T>(read: impl FnOnce() -> T + panic::UnwindSafe) -> Option<T> {
    thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let show = panic::take_hook();
        panic::set_hook(Box::new(move |it| {
            if !IS_READING.get() {
                show(it);
            }
        }));
    });
    IS_READING.set(true);
    let result = panic::catch_unwind(read);
    IS_READING.set(false);
    result.ok()
}
