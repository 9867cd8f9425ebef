//! Versions, setting the hooks, and the latest error.

use crate::guard::call;
use crate::hooks::{install, sayso_hooks};
use crate::pointers::growable;
use crate::status::{Fault, SAYSO_ERROR_VERSION, sayso_status};
use core::ffi::c_char;

/// Changes when a program built against an older header would no longer work.
pub const SAYSO_ABI_MAJOR: u32 = 1;
/// Rises when functions, fields or constants are added.
pub const SAYSO_ABI_MINOR: u32 = 1;

/// The standard flavour: files, CPU detection and `sayso_last_error`.
pub const SAYSO_FEATURE_STANDARD: u32 = 1;
/// `sayso_compile_file` and `sayso_compile_text`.
pub const SAYSO_FEATURE_COMPILER: u32 = 2;
/// The compiler reads .xlsx and .ods.
pub const SAYSO_FEATURE_WORKBOOKS: u32 = 4;
/// Quests and the director.
pub const SAYSO_FEATURE_STORY: u32 = 8;
/// The action stack, group behaviours, navigation, bodies and teammates.
pub const SAYSO_FEATURE_AGENTS: u32 = 16;
/// Databases that were built from Mapbase's or Source 2's scripts.
pub const SAYSO_FEATURE_DIALECTS: u32 = 32;

/// The library's release, such as "1.2.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Checks that the library can serve this header. Pass `SAYSO_ABI_MAJOR` and `SAYSO_ABI_MINOR`.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_check_version(major: u32, minor: u32) -> sayso_status {
    let can_serve = major == SAYSO_ABI_MAJOR && (0..=SAYSO_ABI_MINOR).contains(&minor);
    call(|| if can_serve { Ok(()) } else { Err(Fault::Status(SAYSO_ERROR_VERSION)) })
}

/// The `SAYSO_FEATURE_` bits of this build. Every build has every function: those of a missing
/// feature return `SAYSO_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_features() -> u32 {
    let bit = |is_built: bool, feature: u32| if is_built { feature } else { 0 };
    bit(cfg!(feature = "std"), SAYSO_FEATURE_STANDARD)
        | bit(cfg!(feature = "compiler"), SAYSO_FEATURE_COMPILER)
        | bit(cfg!(feature = "workbooks"), SAYSO_FEATURE_WORKBOOKS)
        | bit(cfg!(feature = "story"), SAYSO_FEATURE_STORY)
        | bit(cfg!(feature = "agents"), SAYSO_FEATURE_AGENTS)
        | bit(sayso_kernel::DIALECTS, SAYSO_FEATURE_DIALECTS)
}

/// Sets the hooks for the whole process, or with null removes them. Nothing may be alive: call it
/// before anything is opened or created, or once all of that is closed, destroyed and freed.
/// Otherwise it gives `SAYSO_ERROR_INVALID`. It calls no hook, even to log that, and after it
/// succeeds the old hooks are never called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_set_hooks(hooks: *const sayso_hooks) -> sayso_status {
    call(|| {
        if hooks.is_null() {
            return install(None);
        }
        let hooks = growable(hooks)?;
        if hooks.allocate.is_some() != hooks.deallocate.is_some() {
            return Err(Fault::invalid("allocate and deallocate come as a pair"));
        }
        if hooks.begin_zone.is_some() != hooks.end_zone.is_some() {
            return Err(Fault::invalid("begin_zone and end_zone come as a pair"));
        }
        if !cfg!(feature = "std") && (hooks.allocate.is_none() || hooks.fatal.is_none()) {
            return Err(Fault::invalid("the console flavour needs allocate, deallocate and fatal"));
        }
        install(Some(hooks))
    })
}

/// The function and cause of this thread's latest error. The next error overwrites it.
///
/// The console flavour has no thread-local storage and returns "": use the log hook.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_last_error() -> *const c_char {
    #[cfg(feature = "std")]
    return crate::guard::LAST_ERROR.with(|message| message.as_ptr().cast());
    #[cfg(not(feature = "std"))]
    c"".as_ptr()
}
