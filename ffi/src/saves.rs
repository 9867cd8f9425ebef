//! Saves and logs.

use crate::guard::{Outcome, call, read, write};
use crate::libraries::{read_with, write_with};
use crate::pointers::{Out, User, array, required, try_box};
use crate::status::Fault;
use crate::{
    SAYSO_ERROR_NULL, sayso_buffer, sayso_mount, sayso_runtime, sayso_speaker, sayso_status,
};
use alloc::boxed::Box;
use core::ffi::c_void;
use sayso::{Mount, SaveOptions, Snapshot, Speaker};

/// Takes the next bytes of a log, which last until it returns.
pub type sayso_sink_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const c_void, length: usize)>;

/// Leaves out the speakers' facts, which the game will set again. Memory is always saved.
pub const SAYSO_SAVE_NO_SPEAKER_FACTS: u32 = 1;
/// Leaves out the regions' facts.
pub const SAYSO_SAVE_NO_REGION_FACTS: u32 = 2;
/// Leaves out the world's facts.
pub const SAYSO_SAVE_NO_WORLD_FACTS: u32 = 4;
/// Leaves out all three.
pub const SAYSO_SAVE_NO_FACTS: u32 = 7;

/// A runtime's state at one moment, which is yet to be encoded as a save.
pub struct sayso_snapshot(Snapshot);

fn save_options(leave_out: u32) -> Outcome<SaveOptions> {
    let mut options = SaveOptions::default();
    options.speaker_facts = leave_out & SAYSO_SAVE_NO_SPEAKER_FACTS == 0;
    options.region_facts = leave_out & SAYSO_SAVE_NO_REGION_FACTS == 0;
    options.world_facts = leave_out & SAYSO_SAVE_NO_WORLD_FACTS == 0;
    let unknown = Fault::invalid("leave_out has a bit that is not a SAYSO_SAVE_ constant");
    if leave_out <= SAYSO_SAVE_NO_FACTS { Ok(options) } else { Err(unknown) }
}

/// Gives all state: speakers, facts, memory, what is spent, lines in progress, what is pending,
/// cues not yet polled, the clock and the random generator. The databases are not in it. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_save(
    runtime: *const sayso_runtime,
    save: *mut sayso_buffer,
) -> sayso_status {
    read_with(runtime, |runtime, libraries| {
        let out = Out::required(save)?.emptied();
        out.set(sayso_buffer::of_bytes(runtime.save_with(&libraries.all()?)?)?)
    })
}

/// Replaces all state with a save's. Mount the databases first. A save that is damaged, or too big
/// for the capacities, changes nothing. Nor does one with a story, in a build without. The bytes
/// need no alignment, and are not kept. Allocates.
///
/// A speaker who is both here and in the save keeps its handle. `lost`, unless null, gets a line of
/// text for each of the save's databases that is not mounted, and for each of its rules and lines
/// that has gone, saying so if that is only because its database has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_load(
    runtime: *mut sayso_runtime,
    bytes: *const c_void,
    length: usize,
    lost: *mut sayso_buffer,
) -> sayso_status {
    write_with(runtime, |runtime, libraries| {
        let (out, save) = (Out::optional(lost)?.emptied(), array(bytes.cast(), length)?);
        let lost = runtime.load_with(save, &mut libraries.all_mut()?)?;
        if !out.is_wanted() {
            return Ok(());
        }
        // The load has happened, so having no memory for its report is no reason to say otherwise.
        let unlisted = c"some things, which there was no memory to list\n";
        out.set(sayso_buffer::of_lines(lost).unwrap_or_else(|_| sayso_buffer::of_static(unlisted)))
    })
}

/// Copies what `sayso_save` holds, which is all that the game has to wait for. `leave_out` is 0 or
/// `SAYSO_SAVE_` bits. The snapshot keeps open the databases that are mounted. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_snapshot_create(
    runtime: *const sayso_runtime,
    leave_out: u32,
    snapshot: *mut *mut sayso_snapshot,
) -> sayso_status {
    read_with(runtime, |runtime, libraries| {
        let out = Out::required(snapshot)?.emptied();
        let taken = runtime.snapshot_with(save_options(leave_out)?, &libraries.all()?)?;
        out.set(Box::into_raw(try_box(sayso_snapshot(taken))?))
    })
}

/// Gives the bytes of a save for `sayso_load`. It may be called on any thread, whatever the runtime
/// is doing, and after that is destroyed. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_snapshot_encode(
    snapshot: *const sayso_snapshot,
    save: *mut sayso_buffer,
) -> sayso_status {
    call(|| {
        let out = Out::required(save)?.emptied();
        out.set(sayso_buffer::of_bytes(required(snapshot)?.0.encode()?)?)
    })
}

/// Frees a snapshot, on any thread. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_snapshot_destroy(snapshot: *mut sayso_snapshot) {
    if !snapshot.is_null() {
        // SAFETY: it came from `sayso_snapshot_create`, and the game gives it up.
        drop(unsafe { Box::from_raw(snapshot) });
    }
}

/// Gives one speaker alone: its id, name, place, position, facts and memory, all that it has spent,
/// and what it and others call each other. Keep the bytes, and then remove it, so that a world needs
/// room only for those who are present. `leave_out` is 0 or `SAYSO_SAVE_` bits. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_save(
    runtime: *const sayso_runtime,
    speaker: sayso_speaker,
    leave_out: u32,
    save: *mut sayso_buffer,
) -> sayso_status {
    read(runtime, |runtime| {
        let (out, options) = (Out::required(save)?.emptied(), save_options(leave_out)?);
        out.set(sayso_buffer::of_bytes(
            runtime.save_speaker(Speaker::from_bits(speaker), options)?,
        )?)
    })
}

/// Adds the speaker that `sayso_speaker_save` saved, with a new handle. Its cooldowns and memory have
/// gone on expiring by the runtime's clock. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_load(
    runtime: *mut sayso_runtime,
    bytes: *const c_void,
    length: usize,
    speaker: *mut sayso_speaker,
) -> sayso_status {
    write(runtime, |runtime| {
        let out = Out::required(speaker)?.emptied();
        out.set(runtime.load_speaker(array(bytes.cast(), length)?)?.to_bits())
    })
}

/// Gives a region's facts alone, to keep while it is unmounted. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_region_save(
    runtime: *const sayso_runtime,
    mount: sayso_mount,
    save: *mut sayso_buffer,
) -> sayso_status {
    read(runtime, |runtime| {
        let out = Out::required(save)?.emptied();
        out.set(sayso_buffer::of_bytes(runtime.save_region(Mount::from_bits(mount))?)?)
    })
}

/// Replaces a region's facts with those from `sayso_region_save`. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_region_load(
    runtime: *mut sayso_runtime,
    mount: sayso_mount,
    bytes: *const c_void,
    length: usize,
) -> sayso_status {
    write(runtime, |runtime| {
        Ok(runtime.load_region(Mount::from_bits(mount), array(bytes.cast(), length)?)?)
    })
}

/// Starts a log of the state as it is and every call from now on, for `sayso replay`. `sink` gets
/// each call's bytes as the call ends, and should append them to a file. A log that is cut short
/// anywhere replays up to the cut. While recording, every call may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_recording_start(
    runtime: *mut sayso_runtime,
    sink: sayso_sink_fn,
    user: *mut c_void,
) -> sayso_status {
    write_with(runtime, |runtime, libraries| {
        let (sink, user) = (sink.ok_or(Fault::Status(SAYSO_ERROR_NULL))?, User(user));
        // SAFETY: the game gave this function for this use.
        let append =
            move |bytes: &[u8]| unsafe { sink({ user }.0, bytes.as_ptr().cast(), bytes.len()) };
        let libraries = libraries.all()?;
        Ok(runtime.start_recording_with(try_box(append)?, &libraries)?)
    })
}

/// Starts a log that keeps only the latest calls, for a crash report, in one buffer of `size` bytes.
/// `log` gets its address. It stays there until recording stops, and its `size` bytes are always a
/// log that replays, so a crash handler can write them out with no call on sayso.
///
/// `SAYSO_ERROR_SHORT_BUFFER` means that `size` is less than three times that of a save. Each time
/// that half of it fills, the call that filled it takes a save. While recording, every call may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_recording_start_latest(
    runtime: *mut sayso_runtime,
    size: u32,
    log: *mut *const c_void,
) -> sayso_status {
    write(runtime, |runtime| {
        let out = Out::required(log)?.emptied();
        runtime.start_recording_latest(size)?;
        out.set(runtime.latest_log().unwrap_or_default().as_ptr().cast())
    })
}

/// Ends the log. Its sink is not called again, or its buffer is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_recording_stop(runtime: *mut sayso_runtime) -> sayso_status {
    write(runtime, |runtime| {
        runtime.stop_recording();
        Ok(())
    })
}

#[cfg(all(test, feature = "std", not(feature = "story")))]
mod tests {
    use crate::*;
    use core::ptr::{null, null_mut};

    #[test]
    fn a_build_without_the_story_refuses_a_save_that_has_one() {
        let save = include_bytes!("../../cli/tests/fixtures/format-1/story.saysave");
        let mut runtime = null_mut();
        // SAFETY: every pointer is null or valid.
        unsafe {
            assert_eq!(sayso_runtime_create(null(), &mut runtime), SAYSO_OK);
            let status = sayso_load(runtime, save.as_ptr().cast(), save.len(), null_mut());
            assert_eq!(status, SAYSO_ERROR_UNSUPPORTED);
            assert_eq!(sayso_runtime_destroy(runtime), SAYSO_OK);
        }
    }
}
