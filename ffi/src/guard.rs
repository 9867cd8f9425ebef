//! What wraps every export: a status for each fault, a stop to unwinding, and the runtime's borrow.

use crate::hooks::{Message, log};
use crate::pointers::required;
use crate::status::Fault;
use crate::{SAYSO_NONE, SAYSO_OK, sayso_runtime, sayso_status};
use core::any::type_name;
use core::mem::ManuallyDrop;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use sayso::{Error, Runtime};

pub(crate) use crate::status::Outcome;

#[cfg(feature = "std")]
std::thread_local! {
    pub(crate) static LAST_ERROR: core::cell::Cell<Message> = const { core::cell::Cell::new(Message::EMPTY) };
}

/// Runs the body of an export that needs no runtime.
#[inline(always)]
pub(crate) fn call<F: FnOnce() -> Outcome>(body: F) -> sayso_status {
    finish(type_name::<F>(), core::ptr::null(), body)
}

/// Runs the body of an export that changes the runtime.
#[inline(always)]
pub(crate) unsafe fn write<F: FnOnce(&mut Runtime) -> Outcome>(
    runtime: *mut sayso_runtime,
    body: F,
) -> sayso_status {
    finish(type_name::<F>(), runtime, || {
        let runtime = required(runtime)?;
        // SAFETY: `alone` refuses this thread another borrow, and the header forbids the others one.
        runtime.usage.alone(|| body(unsafe { &mut *runtime.inner.get() }))
    })
}

/// Runs the body of an export that reads the runtime, and calls nothing of the game's.
#[inline(always)]
pub(crate) unsafe fn read<F: FnOnce(&Runtime) -> Outcome>(
    runtime: *const sayso_runtime,
    body: F,
) -> sayso_status {
    read_maybe_calling_back(runtime, false, body)
}

/// As [`read`], for a body that may call the game, which must then be kept from changing the runtime.
#[inline(always)]
pub(crate) unsafe fn read_calling_back<F: FnOnce(&Runtime) -> Outcome>(
    runtime: *const sayso_runtime,
    body: F,
) -> sayso_status {
    read_maybe_calling_back(runtime, true, body)
}

/// Either of those two.
#[inline(always)]
pub(crate) unsafe fn read_maybe_calling_back<F: FnOnce(&Runtime) -> Outcome>(
    runtime: *const sayso_runtime,
    calls_back: bool,
    body: F,
) -> sayso_status {
    finish(type_name::<F>(), runtime, || {
        let runtime = required(runtime)?;
        // SAFETY: no call is changing it, and any that `body` lets the game make is refused.
        runtime.usage.shared(calls_back, || body(unsafe { &*runtime.inner.get() }))
    })
}

/// `closure` is the type name of the export's body, which has the export's name in it.
#[inline(always)]
fn finish(
    closure: &'static str,
    runtime: *const sayso_runtime,
    body: impl FnOnce() -> Outcome,
) -> sayso_status {
    let run = || match body() {
        Ok(()) => SAYSO_OK,
        // Every frame's last poll ends so.
        Err(Fault::Status(SAYSO_NONE)) => SAYSO_NONE,
        Err(fault) => ManuallyDrop::new(fault).report(closure, runtime),
    };
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(run))
        .unwrap_or_else(|panic| report_panic(closure, panic));
    #[cfg(not(feature = "std"))]
    run()
}

impl Fault {
    /// Tells the log and `sayso_last_error`, without allocating. `path` has the export's name in it.
    /// It frees what the fault holds, which spares every export the code to copy and drop one.
    #[cold]
    #[inline(never)]
    fn report(&mut self, path: &str, runtime: *const sayso_runtime) -> sayso_status {
        let fault = core::mem::replace(self, Self::NONE);
        let status = fault.status();
        if status < 0 {
            let export = path.rsplit(':').find(|part| part.starts_with("sayso_"));
            let export = export.unwrap_or("sayso");
            let message = match fault {
                Self::Runtime(Error::Full(capacity)) if !runtime.is_null() => {
                    // SAFETY: only a call that could borrow the runtime finds it full, and that call
                    // has ended its borrow and has yet to return.
                    let needed = unsafe { &*(*runtime).inner.get() }.needed(capacity);
                    Message::new(format_args!("{export}: {fault} ({needed} are needed)"))
                }
                _ => Message::new(format_args!("{export}: {fault}")),
            };
            #[cfg(feature = "std")]
            LAST_ERROR.set(message);
            // The old hooks may be in code that an editor has unloaded.
            if export != "sayso_set_hooks" {
                log(crate::SAYSO_LOG_ERROR, &message);
            }
        }
        status
    }
}

#[cfg(feature = "std")]
#[cold]
fn report_panic(
    closure: &'static str,
    panic: alloc::boxed::Box<dyn core::any::Any + Send>,
) -> sayso_status {
    let formatted = panic.downcast_ref::<alloc::string::String>().map(|text| &**text);
    let why = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    crate::report_fatal(format_args!("{why}"));
    Fault::Described(crate::SAYSO_ERROR_BUG, why.into()).report(closure, core::ptr::null())
}

/// Which calls are under way on an object. It catches a callback that calls back in; it is not a
/// lock, so that the common calls pay for no atomic read-modify-write.
#[derive(Default)]
pub(crate) struct Usage(AtomicU32);

impl Usage {
    // The bits below these count the readers that may call back.
    const WRITING: u32 = 1 << 30;
    const BROKEN: u32 = 1 << 31;

    #[inline(always)]
    fn check(&self, in_the_way: u32) -> Outcome {
        let usage = self.0.load(Relaxed) & in_the_way;
        if usage == 0 {
            return Ok(());
        }
        sayso_kernel::cold();
        match usage {
            Self::BROKEN => Err(Fault::Status(crate::SAYSO_ERROR_BUG)),
            _ => Err(Fault::Status(crate::SAYSO_ERROR_IN_CALLBACK)),
        }
    }

    #[inline(always)]
    pub fn alone(&self, body: impl FnOnce() -> Outcome) -> Outcome {
        struct BreakOnPanic<'a>(&'a AtomicU32);
        impl Drop for BreakOnPanic<'_> {
            fn drop(&mut self) {
                self.0.store(Usage::BROKEN, Relaxed);
            }
        }
        self.check(u32::MAX)?;
        self.0.store(Self::WRITING, Relaxed);
        let on_panic = BreakOnPanic(&self.0);
        let outcome = body();
        core::mem::forget(on_panic);
        self.0.store(0, Relaxed);
        outcome
    }

    #[inline(always)]
    fn shared(&self, calls_back: bool, body: impl FnOnce() -> Outcome) -> Outcome {
        struct Leave<'a>(&'a AtomicU32);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Relaxed);
            }
        }
        self.check(Self::WRITING | Self::BROKEN)?;
        let _leave = calls_back.then(|| {
            self.0.fetch_add(1, Relaxed);
            Leave(&self.0)
        });
        body()
    }

    /// Inside [`Usage::alone`], lets a callback make calls of its own. Also says whether one broke it.
    #[cfg(feature = "agents")]
    pub fn lend<T>(&self, callback: impl FnOnce() -> T) -> (T, bool) {
        self.0.store(0, Relaxed);
        let result = callback();
        let is_broken = self.0.load(Relaxed) == Self::BROKEN;
        self.0.store(Self::WRITING, Relaxed);
        (result, is_broken)
    }

    /// Whether no call is under way, or the one that is has lent the object.
    pub fn check_free(&self) -> Outcome {
        self.check(!Self::BROKEN)
    }

    /// Refuses all further calls, ahead of destruction. A broken object may still be destroyed.
    pub fn retire(&self) -> Outcome {
        self.check_free()?;
        self.0.store(Self::WRITING, Relaxed);
        Ok(())
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use crate::*;
    use core::{ffi::CStr, ptr};

    #[test]
    fn a_panic_becomes_a_status_and_breaks_the_runtime() {
        let mut runtime = ptr::null_mut();
        // SAFETY: every pointer is null or valid.
        unsafe {
            assert_eq!(sayso_runtime_create(ptr::null(), &mut runtime), SAYSO_OK);
            assert_eq!(super::write(runtime, |_| panic!("planted")), SAYSO_ERROR_BUG);
            assert!(CStr::from_ptr(sayso_last_error()).to_bytes().ends_with(b"planted"));
            assert_eq!(sayso_advance(runtime, 1), SAYSO_ERROR_BUG);
            assert_eq!(sayso_runtime_now(runtime, &mut 0), SAYSO_ERROR_BUG);
            assert_eq!(sayso_runtime_destroy(runtime), SAYSO_OK);
        }
    }
}
