//! The rules of the game for the team: shooting, wounds, healing and being helped up.

use super::enemies::Prey;
use super::game::{Game, TICK};
use super::horde::traits;
use super::physics::hull_at;
use super::report::MarkKind;
use super::speech::{Detail, raise};
use crate::Result;
use parry3d::math::Vec3;
use parry3d::query::{Ray, RayCast};
use sayso::{Fact, SECOND, Time};
use sayso_agents::teammates::{Act, Condition};
use sayso_story::{Report, Role};

const SHOT: Time = SECOND * 3 / 16;
const SHOT_DAMAGE: f32 = 50.0;
const SHOVE: Time = SECOND * 3 / 4;
/// How long it takes to help someone up, or to heal them.
const TENDING: Time = 4 * SECOND;
/// The health of one who is down, which drains by so much in a second.
const LAST_BREATH: f32 = 200.0;
const BLEEDING: f32 = 2.0;

pub(super) struct Survivor {
    pub id: u64,
    pub health: f32,
    pub condition: Condition,
    /// What its hands are doing, and since when.
    act: Option<(Act, Time)>,
    ready_at: Time,
    pub struck_at: Option<Time>,
    pub area: u32,
}

impl Survivor {
    pub fn new(id: u64, area: u32) -> Self {
        let mut condition = Condition::default();
        condition.has_kit = true;
        Self { id, health: 100.0, condition, act: None, ready_at: 0, struck_at: None, area }
    }
}

impl Game<'_> {
    fn survivor(&mut self, id: u64) -> Option<&mut Survivor> {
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
                        .for_each(|it| it.health += 0.8 * (100.0 - it.health));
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

    /// Frees whoever this enemy has hold of.
    pub(super) fn let_go(&mut self, enemy: u64) -> Result {
        let Some(it) = self.survivors.iter_mut().find(|it| it.condition.held_by == Some(enemy))
        else {
            return Ok(());
        };
        let id = it.id;
        it.condition.held_by = None;
        self.publish_survivors()?;
        raise(&mut self.runtime, id, "Freed", &[])
    }

    pub(super) fn strike(&mut self, by: u64, victim: u64) -> Result {
        let now = self.runtime.now();
        let enemy = self.horde.enemies.get(&by).filter(|it| now >= it.reeling_until);
        let Some((role, kind)) = enemy.map(|it| (it.role, it.kind.clone())) else { return Ok(()) };
        let is_holding = self.survivors.iter().any(|it| it.condition.held_by == Some(by));
        let Some(it) = self.survivor(victim) else { return Ok(()) };
        let (damage, mut concept) = (traits(role).damage, Some("Hurt"));
        (it.health, it.struck_at) = (it.health - damage, Some(now));
        if it.condition.is_down {
            concept = None;
        } else if it.health <= 0.0 {
            (it.health, it.condition.is_down, it.condition.held_by, concept) =
                (LAST_BREATH, true, None, Some("Downed"));
            self.story.director_mut()?.report(victim, Report::Incapacitated)?;
            self.mark(victim, MarkKind::Down);
        } else if role == Role::Special && it.condition.held_by.is_none() && !is_holding {
            (it.condition.held_by, concept) = (Some(by), Some("Grabbed"));
        }
        self.story.director_mut()?.report(victim, Report::Hurt(damage))?;
        self.bodies.alert(&self.runtime, victim, by)?;
        self.blows.push((victim, by));
        self.publish_survivors()?;
        concept.map_or(Ok(()), |it| {
            raise(
                &mut self.runtime,
                victim,
                it,
                &[Detail::Kind(&kind), Detail::Number("damage", damage)],
            )
        })
    }

    /// Those who are down bleed, and die if nobody comes.
    pub(super) fn bleed(&mut self) -> Result {
        let down = self.survivors.iter_mut().filter(|it| it.condition.is_down);
        down.for_each(|it| it.health -= BLEEDING * TICK as f32 / SECOND as f32);
        while let Some(at) = self.survivors.iter().position(|it| it.health <= 0.0) {
            let id = self.survivors.remove(at).id;
            self.mark(id, MarkKind::Death);
            if let Some(witness) = self.survivors.first().map(|it| it.id) {
                self.story.director_mut()?.report(id, Report::Left)?;
                raise(&mut self.runtime, witness, "TeammateDied", &[Detail::Subject(id)])?;
            }
            self.bodies.remove(id)?;
            self.runtime.find_speaker(id).map_or(Ok(()), |it| self.runtime.set_parked(it, true))?;
        }
        Ok(())
    }

    /// Tells the bots and the rules how each of the team is.
    pub(super) fn publish_survivors(&mut self) -> Result {
        for it in &mut self.survivors {
            let condition = &mut it.condition;
            condition.health =
                if condition.is_down { 0.0 } else { it.health.ceil().clamp(0.0, 100.0) / 100.0 };
            self.team.set_condition(it.id, *condition)?;
            let runtime = &mut self.runtime;
            let flags = [condition.is_down, condition.held_by.is_some(), condition.has_kit];
            let mut facts = vec![Fact::new(runtime.key("health")?, condition.health)];
            for (key, flag) in ["down", "held", "kit"].into_iter().zip(flags) {
                facts.push(Fact::new(runtime.key(key)?, f32::from(flag)));
            }
            facts.push(Fact::new(runtime.key("task")?, runtime.word(self.team.task(it.id)?)?));
            let speaker = runtime.find_speaker(it.id);
            let is_news = |speaker: &_| {
                runtime.facts(*speaker).is_ok_and(|old| !facts.iter().all(|it| old.contains(it)))
            };
            speaker.filter(is_news).map_or(Ok(()), |it| runtime.set_facts(it, &facts))?;
        }
        Ok(())
    }
}
