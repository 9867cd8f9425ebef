//! Why a rule or a line did not play, from a log.

use crate::guard::{Outcome, call};
use crate::pointers::{GrowableOut, Out, array, required, text, try_box};
use crate::status::Fault;
use crate::{SAYSO_NEVER, sayso_database, sayso_status, sayso_time};
use alloc::{boxed::Box, ffi::CString, vec::Vec};
use core::ffi::{c_char, c_void};
use sayso::Database;

/// An answer of `sayso_log_why`. It never changes, so any threads may share it.
pub struct sayso_why {
    text: CString,
    /// The code, subject and detail of each, and its time.
    reasons: Vec<([CString; 3], Option<sayso_time>)>,
}

/// One part of an answer. The manual lists the codes, with what the other fields hold for each.
/// The strings are never null, and last as long as the answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_reason {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// A stable name, such as "cooling-down" or "out-of-earshot". Later releases may add more.
    pub code: *const c_char,
    /// The rule, line, speaker, test or key that it is about, or "".
    pub subject: *const c_char,
    /// A second name or a value, or "".
    pub detail: *const c_char,
    /// A time, or `SAYSO_NEVER`.
    pub time: sayso_time,
}

#[cfg(feature = "std")]
fn answer(log: &[u8], databases: &[&Database], name: &str) -> Outcome<sayso_why> {
    let owned = |text: &str| CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default();
    let databases: Vec<_> = databases.iter().copied().cloned().collect();
    let why = sayso::why::Why::of_log(log, &databases, name)?.ok_or(Fault::NONE)?;
    let reasons = why.reasons().into_iter();
    let reasons = reasons.map(|it| ([it.code, it.subject, it.detail].map(owned), it.time));
    Ok(sayso_why { text: owned(&alloc::format!("{why}")), reasons: reasons.collect() })
}

#[cfg(not(feature = "std"))]
fn answer(_: &[u8], _: &[&Database], _: &str) -> Outcome<sayso_why> {
    Err(Fault::Lacks("replay"))
}

/// Replays what `sayso_recording_start` has logged, and says how the rule or line `name` fared when
/// its concept was last raised: who was asked and who was not, the verdict, and any line that was
/// cut off before it could ask again. `databases` are those that the log mounts. It touches no
/// runtime, so any thread may call it. Gives `SAYSO_NONE` if there is no such rule or line, and
/// `SAYSO_ERROR_UNSUPPORTED` in the console flavour. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_log_why(
    log: *const c_void,
    length: usize,
    databases: *const *mut sayso_database,
    database_count: usize,
    name: *const c_char,
    why: *mut *mut sayso_why,
) -> sayso_status {
    call(|| {
        let out = Out::required(why)?.emptied();
        let databases = array(databases, database_count)?.iter().map(|&it| Ok(&required(it)?.0));
        let databases = databases.collect::<Outcome<Vec<_>>>()?;
        let answer = answer(array(log.cast(), length)?, &databases, text(name)?)?;
        out.set(Box::into_raw(try_box(answer)?))
    })
}

/// Gives the answer as a play file's `why` prints it. The text lasts as long as the answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_why_text(
    why: *const sayso_why,
    text: *mut *const c_char,
) -> sayso_status {
    call(|| Out::required(text)?.set(required(why)?.text.as_ptr()))
}

/// Gives the answer's reasons by `index`, from 0, and `SAYSO_NONE` after the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_why_reason(
    why: *const sayso_why,
    index: usize,
    reason: *mut sayso_reason,
) -> sayso_status {
    call(|| {
        let out = GrowableOut::new(reason)?;
        let (strings, time) = required(why)?.reasons.get(index).ok_or(Fault::NONE)?;
        let [code, subject, detail] = strings.each_ref().map(|it| it.as_ptr());
        out.set(sayso_reason { size: 0, code, subject, detail, time: time.unwrap_or(SAYSO_NEVER) })
    })
}

/// Frees an answer. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_why_destroy(why: *mut sayso_why) {
    if !why.is_null() {
        // SAFETY: it came from `sayso_log_why`, and the game gives it up.
        drop(unsafe { Box::from_raw(why) });
    }
}
