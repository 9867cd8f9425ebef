//! Saving and loading. A mount goes the same way: the state is taken out by name, and put into a
//! story built afresh.

use super::Story;
use super::binding::{Binding, keys_of};
use crate::director::Saved;
use crate::error::{copy, decode_sound};
use crate::quest::Record;
use crate::quest::book::CAUSE_KEY;
use crate::{Director, Error, Role};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use sayso::library::fallible::{Grow, display, string};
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
    /// More things, which there was no memory to list. The load has still happened.
    Unlisted,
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
            Self::Unlisted => f.write_str("some things, which there was no memory to list"),
        }
    }
}

#[derive(Default)]
pub(super) struct Snapshot {
    pub quests: Vec<Record>,
    director: Option<Saved>,
    updated: Time,
}

wire_struct!(Snapshot { quests, director, updated });

impl Library for Story {
    const TAG: [u8; 4] = *b"STRY";
    const VERSION: u32 = 1;

    fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(&self.snapshot()?)
    }

    fn load_section(
        _: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<sayso::Lost>,
    ) -> Result<Self, sayso::Error> {
        let story = Self::read(setup, section.map(|it| it.bytes))?;
        for thing in &story.lost {
            lost.try_push(sayso::Lost::Library(display(thing)?))?;
        }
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
        let mut lost = core::mem::take(&mut self.lost);
        match lost.try_reserve(others.len()) {
            Ok(()) => lost.extend(others.map(Lost::Runtime)),
            Err(_) => lost.push(Lost::Unlisted),
        }
        Ok(lost)
    }

    pub(super) fn snapshot(&self) -> Result<Snapshot, sayso::Error> {
        let mut quests = self.binding.graph.records()?;
        quests.try_extend(copy(&self.unmounted)?)?;
        let director = self.director.as_ref().map(Director::to_saved).transpose()?;
        Ok(Snapshot { quests, director, updated: self.updated })
    }

    /// The story that a save's section holds, or with none a fresh one.
    pub(super) fn read(setup: &mut Setup<'_>, section: Option<&[u8]>) -> Result<Self, Error> {
        let is_sound = |snapshot: &Snapshot| snapshot.quests.iter().all(Record::is_sound);
        let snapshot = section.map(|bytes| decode_sound(bytes, "story", is_sound));
        Self::restore(setup, snapshot.transpose()?.unwrap_or_default())
    }

    pub(super) fn restore(setup: &mut Setup<'_>, snapshot: Snapshot) -> Result<Self, Error> {
        let (mut binding, mut lost) = (Binding::new(setup)?, Vec::new());
        let unmounted = binding.graph.restore(snapshot.quests, &mut lost)?;
        for thing in &lost {
            if let Lost::Point { quest, point } = thing {
                let (status, count) = keys_of(setup, quest, Some(point));
                binding.obsolete.try_extend(status.into_iter().chain(count))?;
            }
        }
        for record in &unmounted {
            lost.try_push(Lost::Quest(string(&record.name)?))?;
        }
        // A quest of that name keeps its fact.
        let name = CAUSE_KEY.trim_start_matches("quest.");
        let is_taken = binding.graph.find(name).is_some()
            || unmounted.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        binding.cause_key = setup.find_key(CAUSE_KEY).filter(|_| !is_taken);
        let director = match snapshot.director {
            Some(saved) => {
                let (director, kinds) = Director::from_saved(saved, copy(&binding.tuning)?)?;
                lost.try_extend(kinds.into_iter().map(|(role, kind)| Lost::Kind(role, kind)))?;
                Some(director)
            }
            None => None,
        };
        // For `Lost::Unlisted`.
        lost.try_reserve(1)?;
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
