//! What the game decides about a body, and about them all.

use crate::navigation::Error;
use crate::vector::{LARGEST, Vec3, radians};
use sayso::{SECOND, Time, Word};

/// The room that is reserved once, and how often things are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Bodies at once.
    pub bodies: u32,
    /// Areas of a path that each keeps. A longer path is planned again on the way.
    pub path: u32,
    /// Others that each can know of. The nearest are kept.
    pub known: u32,
    /// No more paths are begun in an update once so many areas have been searched.
    pub search: u32,
    /// The time between one body's looks.
    pub look_every: Time,
    /// The time between a log's pictures of all bodies. At 0 there are none.
    pub log_every: Time,
}

impl Default for Config {
    fn default() -> Self {
        let (look_every, log_every) = (SECOND / 10, SECOND / 4);
        Self { bodies: 128, path: 128, known: 32, search: 8192, look_every, log_every }
    }
}

impl Config {
    pub(super) fn check(&self) -> Result<(), Error> {
        let is_sound = (1..=1 << 16).contains(&self.bodies)
            && (16..=1 << 16).contains(&self.path)
            && (1..=256).contains(&self.known)
            && u64::from(self.bodies) * u64::from(self.path + 8 * self.known) <= 1 << 26
            && self.search > 0;
        let why = "bodies must be 1 to 65,536, path 16 to 65,536, known 1 to 256 and search above 0, \
                   in 512 MB together";
        is_sound.then_some(()).ok_or(Error::Invalid(why))
    }
}

/// What a body is like. Start from [`Body::new`], whose lengths suit a person in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// What rules call it, in the facts of those who see it. There may be 64 kinds.
    pub kind: Word,
    /// From 0 to 31.
    pub team: u32,
    /// A bit for each team that it looks out for. With none, the default, it does not look.
    pub notices: u32,
    /// A bit for each team that is a threat to it.
    pub enemies: u32,
    /// Others keep clear of this, unless it is 0.
    pub radius: f32,
    /// From its feet, where its position is.
    pub height: f32,
    /// What it walks over without climbing.
    pub step: f32,
    /// The highest ledge that it climbs. At 0, the default, it climbs none.
    pub climb: f32,
    /// Lengths in a second. At 0, only the game moves it.
    pub speed: f32,
    /// How much its velocity can change in a second.
    pub acceleration: f32,
    /// Its speed over links and up ledges. At 0, a crossing lasts until the game ends it.
    pub crossing_speed: f32,
    /// How far along its path it steers for.
    pub look_ahead: f32,
    /// From 0 to 1: how much it keeps with the neighbours of its team.
    pub flocking: f32,
    /// How far it sees.
    pub sight: f32,
    /// The whole angle that it sees, in degrees, up to 360.
    pub field_of_view: f32,
    /// How long something must be in unbroken sight before it knows.
    pub reaction: Time,
    /// How long it remembers what it no longer senses.
    pub memory: Time,
}

impl Body {
    /// A person who runs, and neither looks nor climbs.
    pub fn new(kind: Word) -> Self {
        Self {
            kind,
            team: 0,
            notices: 0,
            enemies: 0,
            radius: 0.35,
            height: 1.8,
            step: 0.45,
            climb: 0.0,
            speed: 4.5,
            acceleration: 30.0,
            crossing_speed: 2.5,
            look_ahead: 8.0,
            flocking: 0.0,
            sight: 40.0,
            field_of_view: 120.0,
            reaction: SECOND / 4,
            memory: 10 * SECOND,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let Self { radius, height, step, climb, speed, crossing_speed, sight, .. } = *self;
        let are = |least, all: &[f32]| all.iter().all(|it| (least..=LARGEST).contains(it));
        Err(Error::Invalid(if !are(0.0, &[radius, climb, speed, crossing_speed, sight]) {
            "radius, climb, speed, crossing_speed and sight must be from 0 to 1,000,000"
        } else if !are(0.001, &[height, self.acceleration, self.look_ahead]) {
            "height, acceleration and look_ahead must be from 0.001 to 1,000,000"
        } else if !(0.0..=LARGEST).contains(&step) || speed > 0.0 && step >= height {
            "step must be from 0 to less than the height"
        } else if !(0.0..=1.0).contains(&self.flocking) {
            "flocking must be from 0 to 1"
        } else if !(0.0..=360.0).contains(&self.field_of_view) {
            "field_of_view must be from 0 to 360"
        } else if self.team > 31 {
            "team must be from 0 to 31"
        } else {
            return Ok(());
        }))
    }

    /// How far it may be from the mesh, and still be on it.
    pub(super) fn reach(&self) -> f32 {
        1.5 * self.height
    }

    pub(crate) fn eyes(&self, feet: Vec3) -> Vec3 {
        feet + Vec3::Y * (0.9 * self.height)
    }

    /// Its centre, its eyes and its feet, of which a watcher must see one.
    pub(crate) fn outline(&self, feet: Vec3) -> [Vec3; 3] {
        [0.5, 0.9, 0.1].map(|share| feet + Vec3::Y * (share * self.height))
    }

    /// The cosine of the widest angle from its facing that it sees.
    pub(crate) fn cone(&self) -> f32 {
        if self.field_of_view < 360.0 {
            libm::cosf(radians(self.field_of_view / 2.0))
        } else {
            -2.0
        }
    }
}
