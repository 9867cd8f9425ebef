//! Saving and loading. A mount goes the same way: the state is taken out by name, and put into a
//! story built afresh.

use super::Story;
use super::binding::{Binding, keys_of};
use crate::director::Saved;
use crate::quest::Record;
use crate::wire::{self, wire_struct};
use crate::{Director, Error, Role};
use alloc::{string::String, vec::Vec};
use core::fmt;
use sayso::{OpenError, Runtime, Time};
use sayso_kernel::container::Section;

const TAG: [u8; 4] = sayso::STORY_SECTION;
const VERSION: u32 = 1;

/// Something that a save refers to, and that nothing mounted has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lost {
    /// A rule, a line or a database.
    Runtime(sayso::Lost),
    /// The quest of this name. Its progress is kept, in case its region is mounted later.
    Quest(String),
    /// A point of a mounted quest. Its progress is dropped.
    Point {
        /// The quest's name.
        quest: String,
        /// The point's name.
        point: String,
    },
    /// One of the director's kinds, in this role.
    Kind(Role, String),
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runtime(lost) => lost.fmt(f),
            Self::Quest(name) => write!(f, "the quest \"{name}\""),
            Self::Point { quest, point } => {
                write!(f, "the point \"{point}\" of the quest \"{quest}\"")
            }
            Self::Kind(role, kind) => write!(f, "the {} \"{kind}\"", role.name()),
        }
    }
}

#[derive(Default)]
pub(super) struct Snapshot {
    quests: Vec<Record>,
    director: Option<Saved>,
    updated: Time,
}

wire_struct!(Snapshot: quests, director, updated);

/// # Saves
///
/// Use these in place of [`Runtime::save`] and [`Runtime::load`]. One save holds both.
impl Story {
    /// All of the runtime's state and the story's, with the director's level.
    pub fn save(&self, runtime: &Runtime) -> Result<Vec<u8>, Error> {
        let bytes = &wire::encode(&self.snapshot());
        Ok(runtime.save_with(&[Section { tag: TAG, version: VERSION, bytes }])?)
    }

    /// Replaces the runtime's state and the story's with a save's, and lists what the save refers
    /// to that is not mounted. After an error neither has changed. A save with no story in it
    /// starts the quests afresh.
    pub fn load(&mut self, runtime: &mut Runtime, save: &[u8]) -> Result<Vec<Lost>, Error> {
        let snapshot = match sayso::save_section(save, TAG)? {
            Some(section) => wire::decode(section.up_to(VERSION)?),
            None => Some(Snapshot::default()),
        };
        let snapshot = snapshot.filter(|snapshot| snapshot.quests.iter().all(Record::is_sound));
        let mut lost = Vec::new();
        let story = Self::restore(
            runtime,
            snapshot.ok_or(OpenError::Damaged { part: "story" })?,
            &mut lost,
        )?;
        lost.extend(runtime.load(save)?.into_iter().map(Lost::Runtime));
        *self = story;
        self.resume(runtime);
        Ok(lost)
    }

    /// Whether `save` is sound and has a story in it.
    #[doc(hidden)]
    pub fn is_in(save: &[u8]) -> bool {
        matches!(sayso::save_section(save, TAG), Ok(Some(_)))
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let quests = self.binding.graph.records().chain(self.unmounted.iter().cloned()).collect();
        Snapshot {
            quests,
            director: self.director.as_ref().map(Director::to_saved),
            updated: self.updated,
        }
    }

    /// Changes nothing in the runtime but its table of names.
    pub(super) fn restore(
        runtime: &mut Runtime,
        snapshot: Snapshot,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, Error> {
        let mut binding = Binding::new(runtime)?;
        let unmounted = binding.graph.restore(snapshot.quests, lost);
        for thing in lost.iter() {
            if let Lost::Point { quest, point } = thing {
                let (status, count) = keys_of(runtime, quest, Some(point));
                binding.obsolete.extend(status.into_iter().chain(count));
            }
        }
        lost.extend(unmounted.iter().map(|record| Lost::Quest(record.name.clone())));
        let director =
            snapshot.director.map(|saved| Director::from_saved(saved, binding.tuning.clone()));
        let (director, kinds) = director.transpose()?.unzip();
        lost.extend(kinds.into_iter().flatten().map(|(role, kind)| Lost::Kind(role, kind)));
        Ok(Self { binding, unmounted, director, updated: snapshot.updated, is_unpublished: true })
    }
}
