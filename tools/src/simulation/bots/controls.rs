//! What comes of the bots' controls: shots, shoves, healing and helping up.

use super::physics::hull_at;
use super::report::MarkKind;
use super::speech::{Detail, raise};
use super::state::Game;
use crate::Result;
use parry3d::math::Vec3;
use parry3d::query::{Ray, RayCast};
use sayso::{SECOND, Time};
use sayso_agents::teammates::Act;
use sayso_story::{Report, Role};

const SHOT: Time = SECOND * 3 / 16;
const SHOT_DAMAGE: f32 = 50.0;
const SHOVE: Time = SECOND * 3 / 4;
/// How long it takes to help someone up, or to heal them.
const TENDING: Time = 4 * SECOND;
impl Game<'_> {
    /// Does what each bot asks.
    pub(super) fn obey_bots(&mut self) -> Result {
        for at in 0..self.survivors.len() {
            let (id, now) = (self.survivors[at].id, self.runtime.now());
            let (controls, me) = (self.team.controls(id)?, &mut self.survivors[at]);
            me.act = controls.act.map(|act| me.act.filter(|it| it.0 == act).unwrap_or((act, now)));
            let (is_ready, has_kit) = (now >= me.ready_at, me.condition.has_kit);
            match me.act.map(|(act, since)| (act, now - since)) {
                Some((Act::Fire(_), _)) if is_ready => self.shoot(at, controls.aim.into())?,
                Some((Act::Shove(enemy), _)) if is_ready => {
                    me.ready_at = now + SHOVE;
                    self.horde
                        .enemies
                        .get_mut(&enemy)
                        .into_iter()
                        .filter(|it| it.role != Role::Boss)
                        .for_each(|it| it.reeling_until = now + 2 * SECOND);
                    self.let_go(enemy)?;
                    self.wound_enemy(id, enemy, SHOT_DAMAGE / 2.0)?;
                }
                Some((Act::Revive(whom), 0)) => {
                    raise(&mut self.runtime, id, "Reviving", &[Detail::Subject(whom)])?
                }
                Some((Act::Revive(whom), TENDING)) => {
                    if let Some(it) = self.survivor(whom).filter(|it| it.condition.is_down) {
                        (it.health, it.condition.is_down) = (30.0, false);
                        self.report.revives += 1;
                        self.publish_survivors()?;
                        raise(&mut self.runtime, whom, "Revived", &[Detail::Subject(id)])?;
                    }
                }
                Some((Act::Heal(whom), 0)) => {
                    let details =
                        [Detail::Subject(whom), Detail::Number("self", f32::from(whom == id))];
                    raise(&mut self.runtime, id, "Healing", &details)?;
                }
                Some((Act::Heal(whom), TENDING)) if has_kit => {
                    me.condition.has_kit = false;
                    self.survivor(whom)
                        .into_iter()
                        .for_each(|it| (it.health, it.downs) = (80.0 + 0.2 * it.health, 0));
                    self.report.heals += 1;
                }
                Some((Act::PickUp(item), _)) if self.kits().any(|it| it == item) => {
                    self.survivors[at].condition.has_kit = true;
                    self.bodies.remove(item)?;
                    raise(&mut self.runtime, id, "PickedUp", &[Detail::Kind("Kit")])?;
                }
                _ => {}
            }
            if let Some(place) = controls.move_to {
                self.mark(id, MarkKind::Moved);
                self.bodies.set_position(id, place)?;
            }
        }
        Ok(())
    }

    /// The shot hits whoever is first in its way, friend or foe.
    fn shoot(&mut self, at: usize, aim: Vec3) -> Result {
        let id = self.survivors[at].id;
        self.survivors[at].ready_at = self.runtime.now() + SHOT;
        self.report.shots += 1;
        let scatter =
            Vec3::from_array([(); 3].map(|()| self.chance() * 2.0 - 1.0)).clamp_length_max(1.0);
        let eyes = self.position(id) + Vec3::Y * (0.9 * self.bodies.body(id)?.height);
        let shot = (aim + scatter * (self.tuning.spread * 0.0174)).normalize() * self.tuning.range;
        let (ray, clear) =
            (Ray::new(eyes, shot), self.level.physics.ray(eyes.into(), (eyes + shot).into()));
        let hits = self.bodies.ids().filter(|&it| it != id).filter_map(|it| {
            let body = self.bodies.body(it).ok().filter(|it| it.radius > 0.0)?;
            Some((
                hull_at(self.position(it), body.radius, body.height)
                    .cast_local_ray(&ray, clear, true)?,
                it,
            ))
        });
        match hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, hit)) if self.horde.enemies.contains_key(&hit) => {
                self.wound_enemy(id, hit, SHOT_DAMAGE)
            }
            hit => {
                self.report.friendly_hits += u32::from(hit.is_some());
                Ok(())
            }
        }
    }

    fn wound_enemy(&mut self, by: u64, id: u64, damage: f32) -> Result {
        let Some(enemy) = self.horde.enemies.get_mut(&id) else { return Ok(()) };
        enemy.health -= damage;
        if enemy.health > 0.0 {
            return Ok(self.bodies.alert(&self.runtime, id, by)?);
        }
        let (kind, distance) = (enemy.kind.clone(), self.position(id).distance(self.position(by)));
        self.report.kills += 1;
        self.mark(id, MarkKind::Kill);
        self.story.director_mut()?.report(by, Report::Kill(distance))?;
        self.lose_enemy(id)?;
        raise(
            &mut self.runtime,
            by,
            "Killed",
            &[Detail::Kind(&kind), Detail::Number("distance", distance.round())],
        )
    }
}
