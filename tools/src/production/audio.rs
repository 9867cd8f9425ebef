//! The length of an audio file.

use lofty::{config::ParseOptions, file::AudioFile, probe::Probe};
use sayso::Time;
use std::{cell::Cell, io::Cursor, panic, sync::Once};

/// `None` if the bytes are no audio that is known, or are damaged.
pub(super) fn length(bytes: Vec<u8>) -> Option<Time> {
    let duration = contained(|| {
        let probe = Probe::new(Cursor::new(bytes)).options(ParseOptions::new().read_tags(false));
        Some(probe.guess_file_type().ok()?.read().ok()?.properties().duration())
    })?;
    // No line lasts an hour: its header is wrong.
    Some(duration.as_micros() as Time).filter(|it| (1..3600 * sayso::SECOND).contains(it))
}

/// lofty panics on some headers, such as one with no channels. That is the file's fault, so it is
/// not shown as a bug.
fn contained<T>(read: impl FnOnce() -> Option<T> + panic::UnwindSafe) -> Option<T> {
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
    result.ok()?
}
