//! The director's enemies: bringing them in, running them, and taking them out.

use super::enemies::{Conduct, Deed, Hunt};
use super::state::{ENEMIES, Enemy, Game, Horde, ITEMS, MAX_ENEMIES, TEAM, traits};
use crate::simulation::Arrival;
use crate::{Failure, Result};
use parry3d::math::Vec3;
use sayso::SECOND;
use sayso_agents::bodies::Body;
use sayso_agents::navigation::Point;
use sayso_story::{Role, Side};

/// An enemy that is left so far behind is taken out.
const FORGOTTEN: f32 = 90.0;

impl Game<'_> {
    /// Carries out what the director asks.
    pub(super) fn obey_director(&mut self) -> Result {
        let spawns = self.story.director()?.spawns();
        let spawns = Vec::from_iter(spawns.map(|it| {
            (it.despawn, it.role, it.kind.to_owned(), it.area, it.count, it.side, it.spot)
        }));
        for (despawn, role, kind, area, count, side, spot) in spawns {
            if despawn {
                let all = self
                    .horde
                    .enemies
                    .iter()
                    .filter(|(_, it)| (it.role, &it.kind, it.area) == (role, &kind, area));
                Vec::from_iter(all.map(|it| *it.0).take(count as usize))
                    .into_iter()
                    .try_for_each(|id| self.remove_enemy(id).map(drop))?;
            } else if role == Role::Cache {
                self.add_kit(self.spots[spot as usize])?;
            } else {
                self.add_enemies(role, &kind, area, count, side)?;
            }
        }
        Ok(())
    }

    fn add_kit(&mut self, position: Point) -> Result {
        let mut body = Body::new(self.runtime.word("Kit")?);
        (body.team, body.radius, body.height, body.speed) = (ITEMS, 0.0, 0.4, 0.0);
        self.next_id += 1;
        match self.bodies.add(&mut self.runtime, self.next_id, &body, position) {
            Err(sayso_agents::navigation::Error::Full(_)) => Ok(()),
            added => Ok(added?),
        }
    }

    fn add_enemies(&mut self, role: Role, kind: &str, area: u32, count: u32, side: Side) -> Result {
        let mut body = Body::new(self.runtime.word(kind)?);
        (body.team, body.enemies, body.climb, body.crossing_speed) = (ENEMIES, 1 << TEAM, 3.2, 3.5);
        (body.sight, body.reaction, body.speed) = (16.0, SECOND * 3 / 4, 0.8);
        let is_waiting = matches!(role, Role::Wanderer | Role::Boss);
        (body.notices, body.flocking) =
            (u32::from(is_waiting) << TEAM, f32::from(role == Role::Mob));
        let corners = Vec::from_iter(self.level.mesh.corners(area).map(Vec3::from));
        let centre = Vec3::from(self.level.mesh.centre(area).unwrap_or_default());
        let room =
            count.min(MAX_ENEMIES - self.horde.enemies.len() as u32).min(self.room_for_bodies());
        for _ in 0..room {
            let corner = corners[self.rng.below(corners.len() as u64) as usize];
            let position = self
                .level
                .physics
                .ground((centre + (corner - centre) * (self.chance() * 0.9)).into());
            self.next_id += 1;
            let (id, horde) = (self.next_id, &mut self.horde);
            self.bodies.add(&mut self.runtime, id, &body, position)?;
            let name = horde.runtime.word("enemy")?;
            let speaker = horde.runtime.add_speaker(id, name)?;
            let first = if is_waiting { Conduct::Wander } else { Conduct::Chase { next_plan: 0 } };
            horde.actions.add(&mut horde.runtime, speaker, "main", first).map_err(Failure::new)?;
            horde.enemies.insert(
                id,
                Enemy {
                    role,
                    kind: kind.into(),
                    area,
                    health: traits(role).health,
                    reeling_until: 0,
                },
            );
        }
        if role != Role::Wanderer {
            self.report.run.arrivals.push(Arrival {
                time: self.runtime.now(),
                role,
                kind: kind.into(),
                count,
                side,
            });
        }
        Ok(self.story.director_mut()?.report_gone(role, kind, area, count - room)?)
    }

    fn remove_enemy(&mut self, id: u64) -> Result<Option<Enemy>> {
        let Some(speaker) = self.horde.runtime.find_speaker(id) else { return Ok(None) };
        self.horde.runtime.remove_speaker(speaker)?;
        self.bodies.remove(id)?;
        self.let_go(id)?;
        Ok(self.horde.enemies.remove(&id))
    }

    /// Takes out an enemy that the director did not ask to be.
    pub(super) fn lose_enemy(&mut self, id: u64) -> Result {
        let Some(it) = self.remove_enemy(id)? else { return Ok(()) };
        Ok(self.story.director_mut()?.report_gone(it.role, &it.kind, it.area, 1)?)
    }

    pub(super) fn run_enemies(&mut self) -> Result {
        let (prey, Horde { runtime, actions, .. }) = (self.prey(), &mut self.horde);
        runtime.advance(self.runtime.now() - runtime.now())?;
        let events = self.bodies.events().to_vec();
        let mut hunt = Hunt {
            runtime,
            bodies: &mut self.bodies,
            prey: &prey,
            seed: self.report.run.seed,
            deeds: Vec::new(),
        };
        for event in events {
            if let Some(speaker) = hunt.runtime.find_speaker(event.body) {
                actions.send(&mut hunt, speaker, event.kind).map_err(Failure::new)?;
            }
        }
        actions.update(&mut hunt).map_err(Failure::new)?;
        for (id, deed) in hunt.deeds {
            match deed {
                Deed::Roused => {
                    let (mut body, role) = (*self.bodies.body(id)?, self.horde.enemies[&id].role);
                    (body.speed, body.notices) = (traits(role).speed, 0);
                    self.bodies.change(&mut self.runtime, id, &body)?;
                }
                Deed::Strikes(victim) => self.strike(id, victim)?,
                Deed::Leaves => self.lose_enemy(id)?,
            }
        }
        // The director takes back its own wanderers.
        let is_far = |id| prey.iter().all(|it| self.position(id).distance(it.position) > FORGOTTEN);
        let left = self
            .horde
            .enemies
            .iter()
            .filter(|(id, it)| matches!(it.role, Role::Mob | Role::Special) && is_far(**id));
        Vec::from_iter(left.map(|it| *it.0)).into_iter().try_for_each(|id| self.lose_enemy(id))
    }
}
