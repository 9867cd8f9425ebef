//! The process-wide hooks for allocation, logging, fatal errors and profiling.

use crate::status::{Fault, Outcome};
use core::cell::UnsafeCell;
use core::ffi::{CStr, c_char, c_void};
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicUsize, Ordering};

/// A `SAYSO_LOG_` constant.
pub type sayso_log_level = u32;
/// A call is returning an error.
pub const SAYSO_LOG_ERROR: sayso_log_level = 1;
/// Something went amiss, though no call failed.
pub const SAYSO_LOG_WARNING: sayso_log_level = 2;
/// Something that happens in ordinary play, such as a reply that a cut-off line takes with it.
pub const SAYSO_LOG_INFO: sayso_log_level = 3;

/// The library's ties to the engine. Any may be null. They run on whichever thread called sayso,
/// and must not call sayso. A message lasts until the hook returns.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct sayso_hooks {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Passed to each hook.
    pub user: *mut c_void,
    /// Gives all the library's memory, or null. `alignment` is a power of two. The console flavour
    /// has no other allocator. The compiler takes its hash seeds, which outlast any hooks, from the
    /// system.
    pub allocate: Option<
        unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void,
    >,
    /// Takes a block back, with the size and alignment that it was asked for with.
    pub deallocate: Option<
        unsafe extern "C" fn(user: *mut c_void, block: *mut c_void, size: usize, alignment: usize),
    >,
    /// Gets the cause of every error, and the notices of runtimes that have no `notice` callback.
    pub log: Option<
        unsafe extern "C" fn(user: *mut c_void, level: sayso_log_level, message: *const c_char),
    >,
    /// Called on a bug in sayso. In the standard flavour it may return, and the call then gives
    /// `SAYSO_ERROR_BUG`. The console flavour needs it, and there it must not return.
    pub fatal: Option<unsafe extern "C" fn(user: *mut c_void, message: *const c_char)>,
    /// Opens a zone in the engine's profiler, around each raise, update, batch, mount, save and load.
    /// `name` is static. Zones nest, and each is closed on the thread that opened it.
    pub begin_zone: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char)>,
    /// Closes the latest zone that is open, which has this name.
    pub end_zone: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char)>,
}

/// The hooks, and a count of what relies on them: blocks of memory, and calls of a hook.
struct Installed {
    holds: AtomicUsize,
    hooks: UnsafeCell<Option<sayso_hooks>>,
}

// SAFETY: `hooks` is read only under a hold, and written only while there can be none.
unsafe impl Sync for Installed {}

static INSTALLED: Installed =
    Installed { holds: AtomicUsize::new(0), hooks: UnsafeCell::new(None) };

/// Set in `holds` while the hooks are written.
const REPLACING: usize = 1 << (usize::BITS - 1);

/// Keeps the hooks from being replaced.
pub(crate) struct Hold(());

impl Hold {
    #[inline(never)]
    pub fn new() -> Self {
        let mut holds = INSTALLED.holds.fetch_add(1, Ordering::Acquire);
        while holds & REPLACING != 0 {
            core::hint::spin_loop();
            holds = INSTALLED.holds.load(Ordering::Acquire);
        }
        Self(())
    }

    /// # Safety
    /// It takes the place of one that was forgotten.
    pub unsafe fn resume() -> Self {
        Self(())
    }

    pub fn hooks(&self) -> Option<&sayso_hooks> {
        // SAFETY: they are not written while this is counted.
        unsafe { (*INSTALLED.hooks.get()).as_ref() }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        INSTALLED.holds.fetch_sub(1, Ordering::Release);
    }
}

pub(crate) fn install(hooks: Option<sayso_hooks>) -> Outcome {
    let claim =
        INSTALLED.holds.compare_exchange(0, REPLACING, Ordering::Acquire, Ordering::Relaxed);
    claim.map_err(|_| {
        Fault::invalid("hooks cannot change until everything is closed, destroyed and freed")
    })?;
    // SAFETY: there was no hold, and a new one waits for the next line.
    unsafe { *INSTALLED.hooks.get() = hooks };
    INSTALLED.holds.fetch_sub(REPLACING, Ordering::Release);
    Ok(())
}

/// Refuses to start on work that allocates, while there is nothing to allocate with.
pub(crate) fn check_allocator() -> Outcome {
    let has_allocator = cfg!(feature = "std") || Hold::new().hooks().is_some();
    if has_allocator { Ok(()) } else { Err(Fault::invalid("call sayso_set_hooks first")) }
}

pub(crate) fn has_profiler() -> bool {
    Hold::new().hooks().is_some_and(|hooks| hooks.begin_zone.is_some())
}

/// Opens or closes a zone.
pub(crate) fn zone(name: &'static CStr, opens: bool) {
    if let Some(&sayso_hooks { begin_zone: Some(begin), end_zone: Some(end), user, .. }) =
        Hold::new().hooks()
    {
        // SAFETY: the game gave these functions for this use.
        unsafe { (if opens { begin } else { end })(user, name.as_ptr()) };
    }
}

pub(crate) fn has_log() -> bool {
    Hold::new().hooks().is_some_and(|hooks| hooks.log.is_some())
}

pub(crate) fn log(level: sayso_log_level, message: &Message) {
    if let Some(&sayso_hooks { log: Some(log), user, .. }) = Hold::new().hooks() {
        // SAFETY: the game gave this function for this use.
        unsafe { log(user, level, message.as_ptr()) };
    }
}

/// Calls the fatal hook, if there is one.
pub fn report_fatal(why: fmt::Arguments<'_>) {
    if let Some(&sayso_hooks { fatal: Some(fatal), user, .. }) = Hold::new().hooks() {
        // SAFETY: the game gave this function for this use.
        unsafe { fatal(user, Message::new(why).as_ptr()) };
    }
}

/// A C string on the stack, cut between characters if it is too long.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Message([u8; 512]);

impl Message {
    pub const EMPTY: Self = Self([0; 512]);

    pub fn new(text: fmt::Arguments<'_>) -> Self {
        struct Room<'a>(&'a mut [u8]);
        impl Write for Room<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                for character in text.chars() {
                    let place = self.0.split_off_mut(..character.len_utf8()).ok_or(fmt::Error)?;
                    character.encode_utf8(place);
                }
                Ok(())
            }
        }
        let mut message = Self::EMPTY;
        let [room @ .., _nul] = &mut message.0;
        let _ = Room(room).write_fmt(text);
        message
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}
