//! The compiler, for editors and development builds.

use crate::database::hand_over;
use crate::guard::{Outcome, call};
use crate::pointers::{Out, array, growable_or_default, text};
use crate::status::Fault;
use crate::{SAYSO_ERROR_UTF8, sayso_database, sayso_location, sayso_score, sayso_status};
use core::ffi::{c_char, c_void};

#[cfg(feature = "compiler")]
mod enabled;
#[cfg(feature = "compiler")]
use enabled::compile;

/// Leaves out where things were written.
pub const SAYSO_COMPILE_STRIP: u32 = 1;
/// Leaves out the lines' text, for a game that looks it up by id.
pub const SAYSO_COMPILE_STRIP_TEXT: u32 = 2;

/// `.txt` scripts are read as Valve's, with a warning if they look like another dialect.
pub const SAYSO_DIALECT_UNNAMED: u32 = 0;
/// Half-Life 2, Team Fortress 2, Left 4 Dead and their kin.
pub const SAYSO_DIALECT_VALVE: u32 = 1;
/// Mapbase, the fork of the Source SDK.
pub const SAYSO_DIALECT_MAPBASE: u32 = 2;
/// Source 2, as in Half-Life: Alyx.
pub const SAYSO_DIALECT_SOURCE2: u32 = 3;

/// One mistake in the sources. It lasts until the callback that was given it returns.
#[repr(C)]
pub struct sayso_diagnostic {
    /// The size of the library's struct, which a later release may lengthen.
    pub size: usize,
    /// Whether it keeps a database from being built.
    pub is_error: bool,
    /// Where it is. Line 0 means the whole file.
    pub location: sayso_location,
    /// A stable name for this kind of mistake, such as "unknown-criterion".
    pub code: *const c_char,
    /// What is wrong.
    pub message: *const c_char,
    /// What to do about it, or "".
    pub help: *const c_char,
    /// All of the above with the source line, as the `sayso` program prints it.
    pub report: *const c_char,
}

/// A key whose facts weigh other than 1000.
#[repr(C)]
pub struct sayso_fact_weight {
    /// The key's name.
    pub key: *const c_char,
    /// What a criterion on it is worth.
    pub weight: sayso_score,
}

/// How to compile. Every field but `size` may be left 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct sayso_compile_options {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// `SAYSO_COMPILE_` bits.
    pub flags: u32,
    /// The database's name. By default, the entry file's without its ending.
    pub name: *const c_char,
    /// A database whose named criteria, groups, memory and fact weights may be used.
    pub base: *const sayso_database,
    /// Folders that includes may read, besides the entry file's.
    pub include_dirs: *const *const c_char,
    /// How many there are.
    pub include_dir_count: usize,
    /// Weights that take the place of any that the sources give.
    pub fact_weights: *const sayso_fact_weight,
    /// How many there are.
    pub fact_weight_count: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Gets each error and warning, in order of file and line.
    pub on_diagnostic:
        Option<unsafe extern "C" fn(user: *mut c_void, diagnostic: *const sayso_diagnostic)>,
    /// Gets the path of each file to watch for changes, even if there are errors.
    pub on_file: Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char)>,
    /// How `.txt` scripts are read: a `SAYSO_DIALECT_` constant.
    pub dialect: u32,
    /// Folders that are laid over each other, add-ons first and the game last. The entry file, and
    /// each include, is read from the first of them that has its path, in any letter case.
    pub search_paths: *const *const c_char,
    /// How many there are.
    pub search_path_count: usize,
    /// A Mapbase level, whose files under `maps` are read after all others.
    pub map: *const c_char,
}

#[cfg(not(feature = "compiler"))]
unsafe fn compile(_: &str, _: Option<&str>, _: &sayso_compile_options) -> Outcome<sayso::Database> {
    Err(Fault::Lacks("compiler; turn on SAYSO_COMPILER"))
}

unsafe fn utf8<'a>(source: *const c_char, length: usize) -> Outcome<&'a str> {
    core::str::from_utf8(array(source.cast(), length)?).map_err(|_| Fault::Status(SAYSO_ERROR_UTF8))
}

/// Compiles a script or spreadsheet, and all that it includes, on any thread. `options` may be
/// null. Needs `SAYSO_FEATURE_COMPILER`. The first use keeps about 100 bytes for good.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_compile_file(
    path: *const c_char,
    options: *const sayso_compile_options,
    database: *mut *mut sayso_database,
) -> sayso_status {
    call(|| {
        let out = Out::required(database)?.emptied();
        hand_over(compile(text(path)?, None, &growable_or_default(options)?)?, &out)
    })
}

/// As `sayso_compile_file`, from `length` bytes in memory. The ending of `file_name` gives the
/// language. Includes can read only from `include_dirs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_compile_text(
    file_name: *const c_char,
    source: *const c_char,
    length: usize,
    options: *const sayso_compile_options,
    database: *mut *mut sayso_database,
) -> sayso_status {
    call(|| {
        let (out, source) = (Out::required(database)?.emptied(), utf8(source, length)?);
        hand_over(compile(text(file_name)?, Some(source), &growable_or_default(options)?)?, &out)
    })
}
