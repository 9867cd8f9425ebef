//! Opening a database from a mapped file.
#![allow(unsafe_code)]

use sayso_kernel::Database;
use std::{fs::File, io, path::Path};

/// Maps the file at `path` and opens it in place. A refused file gives an error of kind
/// [`io::ErrorKind::InvalidData`] that holds the [`OpenError`](crate::OpenError).
///
/// # Safety
/// Nothing may write into the file or shorten it while the database lives. Replacing it by renames
/// is fine, and is what `sayso build` does; Windows may refuse another tool that tries. For a file
/// that you cannot vouch for, read it into [`AlignedBytes`](crate::AlignedBytes) instead.
pub unsafe fn map_database(path: impl AsRef<Path>) -> io::Result<Database> {
    // SAFETY: the caller keeps the file unchanged.
    let bytes = unsafe { memmap2::Mmap::map(&File::open(path)?) }?;
    Database::open(bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}
