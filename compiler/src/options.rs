//! What the caller chooses about reading and compiling.

use crate::decode::Encoding;
use crate::files::{Disk, FileSystem};
use sayso_kernel::{Database, Score};
use std::path::PathBuf;
use std::sync::Arc;

/// How to read and compile. Start from `Options::default()` and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The database's name. By default, the entry file's without its ending.
    pub name: Option<String>,
    /// A database whose named criteria, groups, memory, enumerations and fact weights may be used.
    pub base: Option<Database>,
    /// Keys whose facts weigh other than 1. These take the place of any that the sources give.
    pub fact_weights: Vec<(String, Score)>,
    /// Folders that includes may read, besides the entry file's. They are searched in order.
    pub include_dirs: Vec<PathBuf>,
    /// Folders that are laid over each other, add-ons first and the game last. The entry file, and
    /// each include, is read from the first of them that has its path, in any letter case. One
    /// alone is laid over the entry file's game.
    pub search_paths: Vec<PathBuf>,
    /// Leaves out where things were written.
    pub strip: bool,
    /// Leaves out the lines' text, for a game that looks it up by id.
    pub strip_text: bool,
    /// Lets lines lack ids. Each is known by its place, so no save or translation can rely on it.
    pub draft: bool,
    /// Keeps the lines whose status is `cut`, for tools that rewrite sources.
    #[doc(hidden)]
    pub keep_cut: bool,
    /// The encoding of sources that are not UTF. Without it, they are read as Windows-1252, with
    /// the warning `unknown-encoding`.
    pub encoding: Option<Encoding>,
    /// The dialect of `.txt` scripts. Without one they are read as Valve's, with a warning if they
    /// look like another.
    pub dialect: Option<Dialect>,
    /// A Mapbase level, whose files under `maps` are read after all others.
    pub map: Option<String>,
    /// Where sources are read from. By default, the [`Disk`].
    pub files: Option<Arc<dyn FileSystem>>,
}

impl Options {
    /// [`Options::files`], or else the disk.
    pub fn file_system(&self) -> &dyn FileSystem {
        self.files.as_deref().unwrap_or(&Disk)
    }
}

/// Which engine's reading of `.txt` scripts is meant. Nothing in a file says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Half-Life 2, Team Fortress 2, Left 4 Dead and their kin.
    Valve,
    /// Mapbase, the fork of the Source SDK that many mods use.
    Mapbase,
    /// Source 2, as in Half-Life: Alyx.
    Source2,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Valve, Self::Mapbase, Self::Source2];

    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Valve => "valve",
            Self::Mapbase => "mapbase",
            Self::Source2 => "source2",
        }
    }

    /// The dialect of that name, in any letter case.
    pub fn for_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|dialect| dialect.name().eq_ignore_ascii_case(name))
    }
}
