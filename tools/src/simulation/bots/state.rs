//! All that a run keeps.

use super::enemies::{Conduct, Prey};
use super::level::Level;
use super::report::{Mark, MarkKind, Playtest};
use crate::simulation::STEP;
use crate::{Failure, Result};
use parry3d::math::Vec3;
use sayso::{Runtime, Time};
use sayso_agents::actions::{self, Actions};
use sayso_agents::bodies::Bodies;
use sayso_agents::navigation::Point;
use sayso_agents::teammates::{self, Act, Condition, Teammates};
use sayso_story::{Rng, Role, Story};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// The length of a frame.
pub const TICK: Time = STEP / 4;
/// The teams of bodies.
pub(super) const TEAM: u32 = 0;
pub(super) const ENEMIES: u32 = 1;
pub(super) const ITEMS: u32 = 2;
pub(super) const MAX_ENEMIES: u32 = 300;
pub(super) const MAX_BODIES: u32 = 512;

pub(super) struct Survivor {
    pub id: u64,
    pub health: f32,
    pub condition: Condition,
    /// What its hands are doing, and since when.
    pub act: Option<(Act, Time)>,
    pub ready_at: Time,
    /// How many times it has been down since it was last healed.
    pub downs: u32,
    pub struck_at: Option<Time>,
    pub area: u32,
}

impl Survivor {
    pub fn new(id: u64, area: u32) -> Self {
        let mut condition = Condition::default();
        condition.has_kit = true;
        Self {
            id,
            health: 100.0,
            condition,
            act: None,
            ready_at: 0,
            downs: 0,
            struck_at: None,
            area,
        }
    }
}

pub(super) struct Enemy {
    pub role: Role,
    pub kind: String,
    pub area: u32,
    pub health: f32,
    /// It was shoved, and strikes nobody until then.
    pub reeling_until: Time,
}

pub(super) struct Traits {
    pub health: f32,
    pub speed: f32,
    pub damage: f32,
}

pub(super) fn traits(role: Role) -> Traits {
    match role {
        Role::Boss => Traits { health: 2500.0, speed: 4.0, damage: 15.0 },
        Role::Special => Traits { health: 400.0, speed: 6.5, damage: 5.0 },
        _ => Traits { health: 100.0, speed: 5.5, damage: 4.0 },
    }
}

pub(super) struct Horde {
    pub runtime: Runtime,
    pub actions: Actions<Conduct>,
    pub enemies: BTreeMap<u64, Enemy>,
}

impl Horde {
    pub fn new() -> Result<Self> {
        let (mut config, mut room) = (sayso::Config::default(), actions::Config::default());
        (config.speakers, room.actors, room.actions) =
            (2 * MAX_ENEMIES, 2 * MAX_ENEMIES, 4 * MAX_ENEMIES);
        let actions = Actions::new(room).map_err(Failure::new)?;
        Ok(Self { runtime: Runtime::new(config)?, actions, enemies: BTreeMap::new() })
    }
}

pub struct Game<'a> {
    pub(super) level: &'a Level,
    pub(super) runtime: Runtime,
    pub(super) story: Story,
    pub bodies: Bodies,
    pub team: Teammates,
    pub(super) tuning: teammates::Config,
    /// Those who are alive.
    pub(super) survivors: Vec<Survivor>,
    pub(super) horde: Horde,
    /// Where the director's caches may be.
    pub(super) spots: Vec<Point>,
    pub(super) rng: Rng,
    pub(super) next_id: u64,
    /// Who was struck in the last frame, and by whom.
    pub blows: Vec<(u64, u64)>,
    pub(super) report: Playtest,
    pub(super) log: Arc<Mutex<Vec<u8>>>,
    /// How far the team has got, and when.
    pub(super) furthest: (u32, Time),
}

impl Game<'_> {
    pub fn now(&self) -> Time {
        self.runtime.now()
    }

    pub(super) fn position(&self, id: u64) -> Vec3 {
        self.bodies.state(id).map_or(Vec3::ZERO, |it| it.position.into())
    }

    pub(super) fn kits(&self) -> impl Iterator<Item = u64> {
        self.bodies.ids().filter(|&it| self.bodies.body(it).is_ok_and(|it| it.team == ITEMS))
    }

    pub(super) fn room_for_bodies(&self) -> u32 {
        MAX_BODIES - self.bodies.ids().len() as u32
    }

    /// From 0 to 1.
    pub(super) fn chance(&mut self) -> f32 {
        self.rng.below(1 << 16) as f32 / 65_535.0
    }

    pub(super) fn mark(&mut self, id: u64, kind: MarkKind) {
        self.report.marks.push(Mark { time: self.now(), id, position: self.position(id), kind });
    }

    pub(super) fn survivor(&mut self, id: u64) -> Option<&mut Survivor> {
        self.survivors.iter_mut().find(|it| it.id == id)
    }

    pub(super) fn prey(&self) -> Vec<Prey> {
        let all = self.survivors.iter();
        all.map(|it| Prey {
            id: it.id,
            position: self.position(it.id),
            is_down: it.condition.is_down,
        })
        .collect()
    }
}
