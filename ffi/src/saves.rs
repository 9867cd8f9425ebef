//! Saves and logs.

use crate::guard::{read, write};
use crate::libraries::{read_with, write_with};
use crate::pointers::{Out, User, array, try_box};
use crate::status::Fault;
use crate::{SAYSO_ERROR_NULL, sayso_buffer, sayso_mount, sayso_runtime, sayso_status};
use core::ffi::c_void;
use sayso::Mount;

/// Takes the next bytes of a log, which last until it returns.
pub type sayso_sink_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const c_void, length: usize)>;

/// Gives all state: speakers, facts, memory, what is spent, lines in progress, what is pending,
/// cues not yet polled, the clock and the random generator. The databases are not in it. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_save(
    runtime: *const sayso_runtime,
    save: *mut sayso_buffer,
) -> sayso_status {
    read_with(runtime, |runtime, libraries| {
        let out = Out::required(save)?.emptied();
        out.set(sayso_buffer::of_bytes(runtime.save_with(&libraries.all())?)?)
    })
}

/// Replaces all state with a save's. Mount the databases first. A save that is damaged, or too big
/// for the capacities, changes nothing. Nor does one with a story, in a build without. The bytes
/// need no alignment, and are not kept. Allocates.
///
/// A speaker who is both here and in the save keeps its handle. `lost`, unless null, gets a line of
/// text for each rule, line or database that the save refers to and that is not mounted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_load(
    runtime: *mut sayso_runtime,
    bytes: *const c_void,
    length: usize,
    lost: *mut sayso_buffer,
) -> sayso_status {
    write_with(runtime, |runtime, libraries| {
        let (out, save) = (Out::optional(lost)?.emptied(), array(bytes.cast(), length)?);
        let lost = runtime.load_with(save, &mut libraries.all_mut())?;
        if !out.is_wanted() {
            return Ok(());
        }
        // The load has happened, so having no memory for its report is no reason to say otherwise.
        let unlisted = c"some things, which there was no memory to list\n";
        out.set(sayso_buffer::of_lines(lost).unwrap_or_else(|_| sayso_buffer::of_static(unlisted)))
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
        Ok(runtime.start_recording_with(try_box(append)?, &libraries.all())?)
    })
}

/// Ends the log. Its sink is not called again.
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
