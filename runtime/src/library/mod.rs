//! How any number of libraries share a runtime's save, load, update and log.
//!
//! A library is state that the game keeps beside its [`Runtime`], and that acts through the
//! runtime's public calls. It implements [`Library`]. The game then lists its libraries to
//! [`Runtime::save_with`], [`Runtime::load_with`], [`Runtime::advance_with`] and
//! [`Runtime::start_recording_with`], which visit them in that order.
//!
//! ```
//! use sayso::library::{Library, Section, Setup};
//! use sayso::{Config, Error, Lost, Runtime, wire};
//!
//! struct Frames(u64);
//!
//! impl Library for Frames {
//!     const TAG: [u8; 4] = *b"FRMS";
//!     const VERSION: u32 = 1;
//!
//!     fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
//!         wire::encode(&self.0)
//!     }
//!
//!     fn load_section(
//!         _: Option<&Self>,
//!         _: &mut Setup<'_>,
//!         section: Option<Section<'_>>,
//!         _: &mut Vec<Lost>,
//!     ) -> Result<Self, Error> {
//!         section.map_or(Ok(0), |it| wire::decode(it.bytes)).map(Self)
//!     }
//!
//!     fn update(&mut self, _: &mut Runtime) -> Result<(), Error> {
//!         self.0 += 1;
//!         Ok(())
//!     }
//! }
//!
//! let (mut runtime, mut frames) = (Runtime::new(Config::default())?, Frames(0));
//! runtime.advance_with(16_667, &mut [&mut frames])?;
//! let save = runtime.save_with(&[&frames])?;
//! runtime.advance_with(16_667, &mut [&mut frames])?;
//! runtime.load_with(&save, &mut [&mut frames])?;
//! assert_eq!((frames.0, runtime.now()), (1, 16_667));
//! # Ok::<(), Error>(())
//! ```

mod list;

pub use list::{Absent, AnyLibrary};

use crate::error::Error;
use crate::mounts::{Line, Rule};
use crate::persist::Lost;
use crate::runtime::Runtime;
use crate::speakers::Speaker;
use alloc::vec::Vec;
use core::ops::Deref;
use sayso_kernel::{Database, Key, Word};

#[doc(inline)]
pub use sayso_kernel::container::Section;
#[doc(inline)]
pub use sayso_kernel::identity::of_name as identity;

// What is hidden serves the libraries that are released with this crate, and may change.
#[doc(hidden)]
pub use sayso_kernel::{
    fallible,
    identity::combine,
    number::{flush as flush_denormal, sortable},
    shared::Shared,
};

/// State that is kept beside a runtime, with a section of its own in each save.
pub trait Library: Sized {
    /// The tag of its section.
    const TAG: [u8; 4];
    /// The version of the section that it writes, from 1. A save with a later one is refused.
    const VERSION: u32;

    /// All of its state. Ids and handles differ from run to run, so it names keys and words by
    /// their text, and speakers by their lasting ids.
    fn save_section(&self, runtime: &Runtime) -> Result<Vec<u8>, Error>;

    /// Builds the state that `section` holds, or a fresh one if the save has no such section. It
    /// adds to `lost` what the section refers to that is not mounted.
    ///
    /// Nothing has been loaded yet, and the load may still be refused. The result then is dropped,
    /// and otherwise takes the place of `current`, which is given for the sake of its settings.
    fn load_section(
        current: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, Error>;

    /// Follows a load, once the runtime and every library have their new state. It can find its
    /// speakers and publish its facts. It cannot undo the load, so it keeps any error for later.
    fn resume(&mut self, runtime: &mut Runtime) {
        let _ = runtime;
    }

    /// Catches up with the runtime's clock and mounts.
    fn update(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        let _ = runtime;
        Ok(())
    }
}

/// A runtime that can be read and given names, and not otherwise changed.
pub struct Setup<'a>(&'a mut Runtime);

impl<'a> Setup<'a> {
    /// For a library that starts, or catches up with a mount.
    pub fn new(runtime: &'a mut Runtime) -> Self {
        Self(runtime)
    }

    /// As [`Runtime::key`], but it may allocate, and takes none of the game's `names` capacity.
    pub fn key(&mut self, name: &str) -> Result<Key, Error> {
        self.0.key_growing(name)
    }

    /// As [`Setup::key`], for a word.
    pub fn word(&mut self, name: &str) -> Result<Word, Error> {
        self.0.word_growing(name)
    }
}

impl Deref for Setup<'_> {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        self.0
    }
}

/// The section of a database that has this tag. Opening has not checked what it holds.
pub fn database_section(database: &Database, tag: [u8; 4]) -> Option<Section<'_>> {
    database.container().section(tag)
}

/// The lines of a rule's own groups, in order. Groups that those refer to are not followed.
#[doc(hidden)]
pub fn lines_of<'a>(runtime: &'a Runtime, rule: Rule<'a>) -> impl Iterator<Item = Line<'a>> {
    let mounts = &runtime.state().mounts;
    let groups =
        rule.groups().iter().filter_map(move |&it| mounts.bind_group(rule.spot.beside(it)));
    let lines = groups.flat_map(move |group| {
        mounts.group(group).lines.range().map(move |it| Line::new(mounts, group.beside(it as u32)))
    });
    lines.filter(|line| line.details.group == sayso_kernel::format::NONE)
}

/// Whether the game has given `speaker` a place or a position.
#[doc(hidden)]
pub fn is_located(runtime: &Runtime, speaker: Speaker) -> bool {
    let status = runtime.state().speakers.get(speaker).map(|it| &it.status);
    status.is_ok_and(|it| it.place.is_some() || it.position.is_some())
}

/// Gives the runtime's host a [`Notice::Library`](crate::Notice::Library).
pub fn notify(runtime: &Runtime, message: &str) {
    runtime.state().callbacks.notify(crate::notice::Notice::Library(message));
}

/// Whether a log is being kept, so that an [entry](Runtime::log_entry) is worth making.
pub fn is_recording(runtime: &Runtime) -> bool {
    runtime.is_recording()
}
