//! Opening databases.

use crate::guard::{Outcome, call};
use crate::hooks::check_allocator;
use crate::pointers::{GrowableOut, Out, User, array, required, text, try_box};
use crate::sayso_status;
use crate::status::Fault;
use crate::strings;
use alloc::boxed::Box;
use core::ffi::{c_char, c_void};
use core::ptr::NonNull;
use sayso::{AlignedBytes, Database, Error};

/// The address of a database's bytes must be a multiple of this. 64 matches a little faster.
pub const SAYSO_DATABASE_ALIGNMENT: usize = 16;
const _: () = assert!(SAYSO_DATABASE_ALIGNMENT == Database::ALIGNMENT);

/// Skips validation. Only for the game's own signed data: damaged bytes are undefined behaviour.
pub const SAYSO_OPEN_TRUSTED: u32 = 1;
/// Keeps a copy, so the bytes need no alignment and the bytes or file may change afterwards.
pub const SAYSO_OPEN_COPY: u32 = 2;

/// Compiled rules. It never changes, so any threads and runtimes may share it.
pub struct sayso_database(pub(crate) Database);

/// Tells the game that sayso has finished with a database's bytes.
pub type sayso_release_fn = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// What a database is. The pointers last as long as it does.
#[repr(C)]
#[derive(Default)]
pub struct sayso_database_info {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The name that it was built with.
    pub name: *const c_char,
    /// Tells one build from another.
    pub checksum: u64,
    /// The contents of its .saydb file.
    pub bytes: *const c_void,
    /// How many bytes that is.
    pub length: usize,
}

impl sayso_database_info {
    pub(crate) fn of(database: &Database) -> Self {
        Self {
            size: 0,
            name: strings::database_name(database),
            checksum: database.checksum(),
            bytes: database.bytes().as_ptr().cast(),
            length: database.bytes().len(),
        }
    }
}

/// The game's bytes, which it keeps until this is dropped.
///
/// It holds a pointer because `release` may free them: a reference would have to outlast the drop.
struct BorrowedBytes {
    bytes: NonNull<[u8]>,
    release: sayso_release_fn,
    user: User,
}

// SAFETY: the bytes are only read, and the header lets any thread call `release`.
unsafe impl Send for BorrowedBytes {}
// SAFETY: as for `Send`.
unsafe impl Sync for BorrowedBytes {}

impl AsRef<[u8]> for BorrowedBytes {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the game keeps them unchanged until `release`, which only the drop calls.
        unsafe { self.bytes.as_ref() }
    }
}

impl Drop for BorrowedBytes {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the game gave this function for this use.
            unsafe { release(self.user.0) };
        }
    }
}

pub(crate) fn hand_over(database: Database, out: &Out<*mut sayso_database>) -> Outcome {
    out.set(Box::into_raw(try_box(sayso_database(database))?))
}

unsafe fn open(bytes: impl AsRef<[u8]> + Send + Sync + 'static, flags: u32) -> Outcome<Database> {
    if flags & !(SAYSO_OPEN_TRUSTED | SAYSO_OPEN_COPY) != 0 {
        return Err(Fault::invalid("a flag is not one of the SAYSO_OPEN_ constants"));
    }
    if flags & SAYSO_OPEN_COPY != 0 {
        let copy = AlignedBytes::try_copy(bytes.as_ref()).ok_or(Error::OutOfMemory)?;
        return open(copy, flags & !SAYSO_OPEN_COPY);
    }
    let is_trusted = flags & SAYSO_OPEN_TRUSTED != 0;
    // SAFETY: by that flag the game vouches for the bytes.
    Ok(if is_trusted { unsafe { Database::open_trusted(bytes) } } else { Database::open(bytes) }?)
}

/// Validates a .saydb file's bytes and uses them in place. This is the slow part of loading, and
/// any thread may do it. `flags` is 0 or `SAYSO_OPEN_` bits.
///
/// The bytes must stay unchanged until the database is closed and unmounted everywhere. `release`,
/// unless null, is then called with `user` by the call that let go last. It is called exactly once,
/// even if this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_database_open(
    bytes: *const c_void,
    length: usize,
    flags: u32,
    release: sayso_release_fn,
    user: *mut c_void,
    database: *mut *mut sayso_database,
) -> sayso_status {
    call(|| {
        let mut borrowed =
            BorrowedBytes { bytes: NonNull::from(&[][..]), release, user: User(user) };
        let out = Out::required(database)?.emptied();
        check_allocator()?;
        borrowed.bytes = array(bytes.cast::<u8>(), length)?.into();
        hand_over(open(borrowed, flags)?, &out)
    })
}

/// Maps a .saydb file and opens it. Standard flavour only.
///
/// Without `SAYSO_OPEN_COPY`, nothing may write into the file or shorten it while the database
/// lives. Replacing it by renames is fine, and is what `sayso build` does. Windows may refuse
/// another tool that tries to delete it or rename over it.
///
/// Rust's standard library copies a path of 384 bytes or more, and on Windows any path, and aborts
/// if that allocation is refused. To rule that out, read the file and call `sayso_database_open`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_database_open_file(
    path: *const c_char,
    flags: u32,
    database: *mut *mut sayso_database,
) -> sayso_status {
    call(|| {
        let out = Out::required(database)?.emptied();
        hand_over(open_file(text(path)?, flags)?, &out)
    })
}

#[cfg(feature = "std")]
unsafe fn open_file(path: &str, flags: u32) -> Outcome<Database> {
    use std::io::ErrorKind;
    let failure = |status, why: &dyn core::fmt::Display| {
        let text = sayso_kernel::fallible::display(&format_args!("{path}: {why}"));
        text.map_or(Fault::Status(status), |text| Fault::Described(status, text))
    };
    let file_failure = |why: &dyn core::fmt::Display| failure(crate::SAYSO_ERROR_FILE, why);
    // Printing the system's own words would allocate, with no way to fail.
    let unreadable = |error: std::io::Error| match (error.kind(), error.raw_os_error()) {
        (ErrorKind::OutOfMemory, _) => Error::OutOfMemory.into(),
        (ErrorKind::NotFound, Some(code)) => {
            file_failure(&format_args!("No such file or directory (os error {code})"))
        }
        (kind, Some(code)) => file_failure(&format_args!("{kind} (os error {code})")),
        (_, None) => file_failure(&error),
    };
    // Opening a pipe would wait for ever, and reading a device might never end.
    if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(file_failure(&"not a file"));
    }
    let opened = if flags & SAYSO_OPEN_COPY != 0 {
        open(std::fs::read(path).map_err(unreadable)?, flags)
    } else {
        let file = std::fs::File::open(path).map_err(unreadable)?;
        // SAFETY: the header forbids writing into the file or shortening it.
        open(unsafe { memmap2::Mmap::map(&file) }.map_err(unreadable)?, flags)
    };
    opened.map_err(|fault| failure(fault.status(), &fault))
}

#[cfg(not(feature = "std"))]
unsafe fn open_file(_: &str, _: u32) -> Outcome<Database> {
    Err(Fault::Lacks("files"))
}

/// Gives up this pointer. Runtimes keep what they have mounted, so it may be closed as soon as it
/// is mounted. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_database_close(database: *mut sayso_database) {
    if !database.is_null() {
        // SAFETY: it came from `hand_over`, and the game gives it up.
        drop(unsafe { Box::from_raw(database) });
    }
}

/// Gives a database's name, checksum and bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_database_describe(
    database: *const sayso_database,
    info: *mut sayso_database_info,
) -> sayso_status {
    call(|| GrowableOut::new(info)?.set(sayso_database_info::of(&required(database)?.0)))
}
