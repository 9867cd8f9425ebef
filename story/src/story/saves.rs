//! Saving and loading. A mount goes the same way: the state is taken out by name, and put into a
//! story built afresh.

use super::Story;
use super::binding::{Binding, keys_of};
use crate::director::Saved;
use crate::quest::Record;
use crate::{Director, Error, Role};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use sayso::library::{Library, Section, Setup};
use sayso::wire::{self, wire_struct};
use sayso::{Runtime, Time};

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

wire_struct!(Snapshot { quests, director, updated });

impl Library for Story {
    const TAG: [u8; 4] = *b"STRY";
    const VERSION: u32 = 1;

    fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(&self.snapshot())
    }

    fn load_section(
        _: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<sayso::Lost>,
    ) -> Result<Self, sayso::Error> {
        let is_sound = |snapshot: &Snapshot| snapshot.quests.iter().all(Record::is_sound);
        let snapshot = section.map(|it| crate::error::decode_sound(it.bytes, "story", is_sound));
        let story = Self::restore(setup, snapshot.transpose()?.unwrap_or_default())?;
        lost.extend(story.lost.iter().map(|thing| sayso::Lost::Library(thing.to_string())));
        Ok(story)
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        self.republish(runtime);
    }

    fn update(&mut self, runtime: &mut Runtime) -> Result<(), sayso::Error> {
        Ok(Story::update(self, runtime)?)
    }
}

/// # Saves
///
/// Use these in place of [`Runtime::save`] and [`Runtime::load`]. One save holds both. A game with
/// other libraries too lists the story to [`Runtime::save_with`] and [`Runtime::load_with`].
impl Story {
    /// All of the runtime's state and the story's, with the director's level.
    pub fn save(&self, runtime: &Runtime) -> Result<Vec<u8>, Error> {
        Ok(runtime.save_with(&[self])?)
    }

    /// Replaces the runtime's state and the story's with a save's, and lists what the save refers
    /// to that is not mounted. After an error neither has changed. A save with no story in it
    /// starts the quests afresh.
    pub fn load(&mut self, runtime: &mut Runtime, save: &[u8]) -> Result<Vec<Lost>, Error> {
        // The list starts with the story's own, as text.
        let others = runtime.load_with(save, &mut [self])?.into_iter().skip(self.lost.len());
        Ok(self.lost.drain(..).chain(others.map(Lost::Runtime)).collect())
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let quests = self.binding.graph.records().chain(self.unmounted.iter().cloned()).collect();
        Snapshot {
            quests,
            director: self.director.as_ref().map(Director::to_saved),
            updated: self.updated,
        }
    }

    pub(super) fn restore(setup: &mut Setup<'_>, snapshot: Snapshot) -> Result<Self, Error> {
        let (mut binding, mut lost) = (Binding::new(setup)?, Vec::new());
        let unmounted = binding.graph.restore(snapshot.quests, &mut lost);
        for thing in &lost {
            if let Lost::Point { quest, point } = thing {
                let (status, count) = keys_of(setup, quest, Some(point));
                binding.obsolete.extend(status.into_iter().chain(count));
            }
        }
        lost.extend(unmounted.iter().map(|record| Lost::Quest(record.name.clone())));
        let director =
            snapshot.director.map(|saved| Director::from_saved(saved, binding.tuning.clone()));
        let (director, kinds) = director.transpose()?.unzip();
        lost.extend(kinds.into_iter().flatten().map(|(role, kind)| Lost::Kind(role, kind)));
        Ok(Self {
            binding,
            unmounted,
            director,
            updated: snapshot.updated,
            is_unpublished: true,
            lost,
        })
    }
}
