//! How a game tunes its bots.

use crate::navigation::Error;
use crate::vector::LARGEST;
use sayso::{SECOND, Time, Word};

/// How bots behave. Lengths suit metres. Their senses and reaction time are their bodies'.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// Where the error in their aim, and their glances, come from.
    pub seed: u64,
    /// How long a bot is out of place before it asks to be moved.
    pub patience: Time,
    /// Teammates at once, humans included: 1 to 64.
    pub members: u32,
    /// The kind of body that heals. With none, bots pick up only what the rules tell them to.
    pub kit: Option<Word>,
    /// How far a bot lets its leader get.
    pub keep_near: f32,
    /// Beyond this from its leader, it is out of place.
    pub too_far: f32,
    /// How far its hands reach.
    pub reach: f32,
    /// It deals with an enemy this near before it helps anyone up.
    pub danger: f32,
    /// How far it goes for an item.
    pub scavenge: f32,
    /// It heals a teammate whose health is below this.
    pub heal_below: f32,
    /// How far its weapon carries.
    pub range: f32,
    /// The most that the game turns a shot from the aim, in degrees.
    pub spread: f32,
    /// The most that its aim is off, in degrees.
    pub aim_error: f32,
    /// Degrees in a second.
    pub turn_speed: f32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            seed: 0,
            patience: 8 * SECOND,
            members: 8,
            kit: None,
            keep_near: 5.0,
            too_far: 35.0,
            reach: 1.5,
            danger: 4.0,
            scavenge: 14.0,
            heal_below: 0.4,
            range: 25.0,
            spread: 1.5,
            aim_error: 2.0,
            turn_speed: 400.0,
        }
    }
}

impl Config {
    pub(super) fn check(&self) -> Result<(), Error> {
        let are = |least, most, all: &[f32]| all.iter().all(|it| (least..=most).contains(it));
        Err(Error::Invalid(if !(1..=64).contains(&self.members) {
            "members must be from 1 to 64"
        } else if !are(0.001, LARGEST, &[self.keep_near, self.too_far, self.reach, self.turn_speed])
        {
            "keep_near, too_far, reach and turn_speed must be from 0.001 to 1,000,000"
        } else if !are(0.0, LARGEST, &[self.danger, self.scavenge, self.range]) {
            "danger, scavenge and range must be from 0 to 1,000,000"
        } else if !are(0.0, 45.0, &[self.spread, self.aim_error]) {
            "spread and aim_error must be from 0 to 45"
        } else if !are(0.0, 1.0, &[self.heal_below]) {
            "heal_below must be from 0 to 1"
        } else {
            return Ok(());
        }))
    }
}
