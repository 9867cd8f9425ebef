//! Everything that changes as a game is played, which is what a save holds.

mod access;
mod agenda;
mod marks;
mod speakers;
mod tables;
mod world;

pub use access::{Owner, Remembered};
pub(crate) use agenda::*;
pub(crate) use marks::*;
pub use speakers::Speaker;
pub(crate) use speakers::{Character, Speakers};
pub(crate) use tables::*;
pub(crate) use world::World;

use crate::cue::Cues;
use crate::scenes::Scenes;
use crate::vocabulary::Vocabulary;
use crate::{Config, Error, NEVER, Time};

pub(crate) struct State {
    pub now: Time,
    /// What the game's clock says. `now` lags only while cues need polling.
    pub target: Time,
    pub seed: u64,
    /// How many concepts have been raised. With the seed, it is the random generator.
    pub raises: u64,
    /// The last number given to a line, task or conversation.
    pub serial: u64,
    pub speakers: Speakers,
    pub world: World,
    pub marks: Marks,
    pub agenda: Agenda,
    pub scenes: Scenes,
    pub cues: Cues,
    /// Nothing falls due before this, so an idle update looks at nothing else.
    pub next_due: Time,
    /// No memory expires before this.
    pub next_expiry: Time,
    /// An uninterruptible line has been spoken, so requests must look for one.
    pub guards_in_use: bool,
    /// How much the runtime has asked of its own accord since time last passed.
    pub instant_effort: u32,
}

impl State {
    pub fn new(config: &Config, vocabulary: &Vocabulary) -> Result<Self, Error> {
        Ok(Self {
            now: 0,
            target: 0,
            seed: config.seed,
            raises: 0,
            serial: 0,
            speakers: Speakers::new(config)?,
            world: World::new(config, vocabulary)?,
            marks: Marks::new(config)?,
            agenda: Agenda::new(config)?,
            scenes: Scenes::new(config)?,
            cues: Cues::new(config)?,
            next_due: NEVER,
            next_expiry: NEVER,
            guards_in_use: false,
            instant_effort: 0,
        })
    }

    #[inline]
    pub fn next_serial(&mut self) -> u64 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }

    /// The time so long from now.
    #[inline]
    pub fn after(&self, delay: Time) -> Time {
        self.now.saturating_add(delay)
    }

    #[inline]
    pub fn wake_at(&mut self, time: Time) {
        self.next_due = self.next_due.min(time);
    }
}
