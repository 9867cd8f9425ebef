//! An open database: its bytes, and the tables read in place from them.
#![allow(unsafe_code)]

use crate::container::{Container, OpenError};
use crate::format::{self, LineView, NameView, RuleView, SourceView, Tables, TextView};
use crate::index::{self, IndexView};
use crate::shared::SharedBytes;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::{fmt, mem::MaybeUninit};

/// Compiled rules, read in place. Opening may be done on any thread.
///
/// A clone shares the bytes, which are dropped with the last clone.
#[derive(Clone)]
pub struct Database {
    /// Always initialised, and borrowed from `_bytes`. Bare references would have to stay valid
    /// through all of a call that takes the database by value, even one that drops it.
    views: MaybeUninit<Views<'static>>,
    _bytes: SharedBytes,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Views<'a> {
    index: IndexView<'a>,
    tables: Tables<'a>,
    file: Container<'a>,
}

impl Database {
    /// The address of a database's bytes must be a multiple of this. A mapped file's is;
    /// [`AlignedBytes`] aligns a copy of any others.
    pub const ALIGNMENT: usize = 16;

    /// Checks `bytes` through, and keeps them. Nothing is copied.
    pub fn open(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, OpenError> {
        // SAFETY: nothing is taken on trust.
        unsafe { Self::read(SharedBytes::of_bytes(bytes), false) }
    }

    /// Opens `bytes` in constant time, checking only the header.
    ///
    /// # Safety
    /// The bytes must be ones that [`Database::open`] accepts, such as the game's own signed data.
    pub unsafe fn open_trusted(
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self, OpenError> {
        // SAFETY: the caller vouches for the bytes.
        unsafe { Self::read(SharedBytes::of_bytes(bytes), true) }
    }

    unsafe fn read(owner: Option<SharedBytes>, trusted: bool) -> Result<Self, OpenError> {
        let owner = owner.ok_or(OpenError::OutOfMemory)?;
        // SAFETY: the slice borrows from the owner's contents, which never move, are never borrowed
        // mutably, and live as long as the database that holds the slice.
        let bytes: &'static [u8] = unsafe { &*core::ptr::from_ref((*owner).as_ref()) };
        let file = Container::open(&format::DATABASE, bytes)?;
        if !bytes.as_ptr().addr().is_multiple_of(Self::ALIGNMENT) {
            return Err(OpenError::Misaligned);
        }
        if !trusted {
            file.verify_checksum()?;
        }
        let tables = Tables {
            // SAFETY: `trusted` is the caller's promise.
            text: unsafe { TextView::read(&file, trusted) }?,
            names: NameView::read(&file)?,
            rules: RuleView::read(&file)?,
            lines: LineView::read(&file)?,
            source: SourceView::read(&file)?,
            dialect: format::dialect::DialectView::read_if_built(&file)?,
            extensions: format::ExtensionView::read(&file)?,
        };
        let index = IndexView::read(&file)?;
        if !trusted {
            format::validate(&tables)?;
            index::validate(&index, &tables)?;
        }
        Ok(Self { views: MaybeUninit::new(Views { index, tables, file }), _bytes: owner })
    }

    #[inline(always)]
    fn views(&self) -> &Views<'_> {
        // SAFETY: `read` initialised them, and the bytes live as long as `self`.
        unsafe { self.views.assume_init_ref() }
    }

    /// The name it was built with: by default, its entry file's without the ending.
    pub fn name(&self) -> &str {
        self.tables().text.get(self.tables().names.title[0])
    }

    /// A hash of its contents, which tells one build from another.
    pub fn checksum(&self) -> u64 {
        self.container().checksum()
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        self.container().bytes()
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn tables(&self) -> &Tables<'_> {
        &self.views().tables
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn index(&self) -> &IndexView<'_> {
        &self.views().index
    }

    #[doc(hidden)]
    pub fn container(&self) -> &Container<'_> {
        &self.views().file
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").field("name", &self.name()).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A copy of some bytes, aligned as [`Database::open`] needs.
#[derive(Clone)]
pub struct AlignedBytes {
    lines: Vec<CacheLine>,
    len: usize,
}

impl AlignedBytes {
    /// A copy of `bytes`, unless the allocator refuses.
    pub fn try_copy(bytes: &[u8]) -> Option<Self> {
        let mut lines = Vec::new();
        lines.try_reserve_exact(bytes.len().div_ceil(64)).ok()?;
        Some(Self::copy_into(lines, bytes))
    }

    fn copy_into(mut lines: Vec<CacheLine>, bytes: &[u8]) -> Self {
        lines.resize(bytes.len().div_ceil(64), CacheLine::zeroed());
        bytemuck::cast_slice_mut(&mut lines)[..bytes.len()].copy_from_slice(bytes);
        Self { lines, len: bytes.len() }
    }
}

impl From<&[u8]> for AlignedBytes {
    fn from(bytes: &[u8]) -> Self {
        Self::copy_into(Vec::new(), bytes)
    }
}

impl AsRef<[u8]> for AlignedBytes {
    fn as_ref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}
