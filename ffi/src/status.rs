//! Status codes and their messages.

use alloc::string::String;
use core::ffi::{CStr, c_char};
use core::fmt;
use sayso::{Error, OpenError};

/// `SAYSO_OK`, `SAYSO_NONE`, or a negative `SAYSO_ERROR_` code. Later releases may add errors.
pub type sayso_status = i32;

/// The call did its work.
pub const SAYSO_OK: sayso_status = 0;
/// Not an error: there is no such thing, or no more of them.
pub const SAYSO_NONE: sayso_status = 1;
/// A pointer that is needed is null.
pub const SAYSO_ERROR_NULL: sayso_status = -1;
/// An argument makes no sense, such as a constant that this library does not know.
pub const SAYSO_ERROR_INVALID: sayso_status = -2;
/// A string is not UTF-8.
pub const SAYSO_ERROR_UTF8: sayso_status = -3;
/// An array is too short. It was filled, and the count says how long it needs to be.
pub const SAYSO_ERROR_SHORT_BUFFER: sayso_status = -4;
/// A struct's `size` is not set, or the header is newer than the library.
pub const SAYSO_ERROR_VERSION: sayso_status = -5;
/// The call was made from inside a callback, or while another thread was changing the runtime.
pub const SAYSO_ERROR_IN_CALLBACK: sayso_status = -6;
/// What a speaker, mount, ticket, conversation or rule handle stood for is gone, or a scratch
/// needs refreshing.
pub const SAYSO_ERROR_STALE: sayso_status = -7;
/// The speaker is parked.
pub const SAYSO_ERROR_PARKED: sayso_status = -8;
/// Another speaker has this lasting id.
pub const SAYSO_ERROR_DUPLICATE: sayso_status = -9;
/// A key or word did not come from this runtime.
pub const SAYSO_ERROR_UNKNOWN_NAME: sayso_status = -10;
/// One of the capacities in `sayso_config` is used up. The message says which, and how much is needed.
pub const SAYSO_ERROR_FULL: sayso_status = -11;
/// The allocator refused.
pub const SAYSO_ERROR_OUT_OF_MEMORY: sayso_status = -12;
/// This build of the library, or this CPU, cannot do it.
pub const SAYSO_ERROR_UNSUPPORTED: sayso_status = -13;
/// A database weighs a fact differently from one that is mounted.
pub const SAYSO_ERROR_FACT_WEIGHTS: sayso_status = -14;
/// A database or save is damaged, cut short, or some other kind of file.
pub const SAYSO_ERROR_DAMAGED: sayso_status = -15;
/// A database or save is from a later release.
pub const SAYSO_ERROR_NEWER: sayso_status = -16;
/// A database's address is not a multiple of `SAYSO_DATABASE_ALIGNMENT`.
pub const SAYSO_ERROR_MISALIGNED: sayso_status = -17;
/// A file could not be read.
pub const SAYSO_ERROR_FILE: sayso_status = -18;
/// The sources have errors.
pub const SAYSO_ERROR_COMPILE: sayso_status = -19;
/// A bug in sayso. A runtime that was being changed can now only be destroyed.
pub const SAYSO_ERROR_BUG: sayso_status = -20;

fn message_of(status: sayso_status) -> &'static CStr {
    match status {
        SAYSO_OK => c"no error",
        SAYSO_NONE => c"there is none",
        SAYSO_ERROR_NULL => c"a pointer that is needed is null",
        SAYSO_ERROR_INVALID => c"an argument makes no sense",
        SAYSO_ERROR_UTF8 => c"a string is not UTF-8",
        SAYSO_ERROR_SHORT_BUFFER => c"an array is too short",
        SAYSO_ERROR_VERSION => {
            c"a struct was not set up with SAYSO_INIT, or the header is newer than the library"
        }
        SAYSO_ERROR_IN_CALLBACK => c"called from inside a callback, or during another call",
        SAYSO_ERROR_STALE => c"a handle is stale",
        SAYSO_ERROR_PARKED => c"the speaker is parked",
        SAYSO_ERROR_DUPLICATE => c"another speaker has this id",
        SAYSO_ERROR_UNKNOWN_NAME => c"a key or word did not come from this runtime",
        SAYSO_ERROR_FULL => c"a capacity is used up",
        SAYSO_ERROR_OUT_OF_MEMORY => c"out of memory",
        SAYSO_ERROR_UNSUPPORTED => c"this build of sayso, or this CPU, cannot do that",
        SAYSO_ERROR_FACT_WEIGHTS => c"a mounted database weighs a fact differently",
        SAYSO_ERROR_DAMAGED => c"the file is damaged, or of another kind",
        SAYSO_ERROR_NEWER => c"the file is from a newer sayso",
        SAYSO_ERROR_MISALIGNED => c"the database's bytes are misaligned",
        SAYSO_ERROR_FILE => c"a file could not be read",
        SAYSO_ERROR_COMPILE => c"the sources have errors",
        SAYSO_ERROR_BUG => c"sayso has met a bug of its own",
        _ => c"not a sayso status",
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

/// Why an export does not return `SAYSO_OK`.
#[allow(dead_code, reason = "which of these can happen depends on the features")]
pub(crate) enum Fault {
    Status(sayso_status),
    /// What the pointer is for, or the path of its type.
    Null(&'static str),
    /// What this build leaves out.
    Lacks(&'static str),
    Runtime(Error),
    /// The position of a stale handle in an array of speakers.
    StaleAt(usize),
    Described(sayso_status, String),
    Told(sayso_status, &'static str),
}

impl Fault {
    pub const NONE: Self = Self::Status(SAYSO_NONE);

    pub const fn invalid(why: &'static str) -> Self {
        Self::Runtime(Error::Invalid(why))
    }

    pub fn status(&self) -> sayso_status {
        let error = match self {
            Self::Status(status) | Self::Described(status, _) | Self::Told(status, _) => {
                return *status;
            }
            Self::Lacks(_) => return SAYSO_ERROR_UNSUPPORTED,
            Self::Null(_) => return SAYSO_ERROR_NULL,
            Self::StaleAt(_) => return SAYSO_ERROR_STALE,
            Self::Runtime(error) => error,
        };
        match error {
            Error::StaleSpeaker
            | Error::StaleMount
            | Error::StaleTicket
            | Error::StaleConversation
            | Error::StaleScratch => SAYSO_ERROR_STALE,
            Error::Parked => SAYSO_ERROR_PARKED,
            Error::DuplicateSpeaker(_) => SAYSO_ERROR_DUPLICATE,
            Error::UnknownName => SAYSO_ERROR_UNKNOWN_NAME,
            Error::Full(_) => SAYSO_ERROR_FULL,
            Error::ShortBuffer(_) => SAYSO_ERROR_SHORT_BUFFER,
            Error::OutOfMemory => SAYSO_ERROR_OUT_OF_MEMORY,
            Error::SimdUnavailable(_) | Error::Unsupported(_) => SAYSO_ERROR_UNSUPPORTED,
            Error::FactWeightsDiffer(_) => SAYSO_ERROR_FACT_WEIGHTS,
            Error::Open(OpenError::Newer { .. }) => SAYSO_ERROR_NEWER,
            Error::Open(OpenError::NeedsDialects) => SAYSO_ERROR_UNSUPPORTED,
            Error::Open(OpenError::Misaligned) => SAYSO_ERROR_MISALIGNED,
            Error::Open(_) => SAYSO_ERROR_DAMAGED,
            _ => SAYSO_ERROR_INVALID,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => f.write_str(message_of(*status).to_str().unwrap_or_default()),
            Self::Lacks(part) => write!(f, "this build of sayso has no {part}"),
            Self::Null(role) => {
                write!(f, "the {} is null", role.rsplit(':').next().unwrap_or_default())
            }
            Self::Runtime(error) => error.fmt(f),
            Self::StaleAt(position) => write!(f, "speakers[{position}]: {}", Error::StaleSpeaker),
            Self::Described(_, why) => f.write_str(why),
            Self::Told(_, why) => f.write_str(why),
        }
    }
}

impl<E: Into<Error>> From<E> for Fault {
    #[inline(always)]
    fn from(error: E) -> Self {
        Self::Runtime(error.into())
    }
}

/// What a status means, in English. The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_status_message(status: sayso_status) -> *const c_char {
    message_of(status).as_ptr()
}
