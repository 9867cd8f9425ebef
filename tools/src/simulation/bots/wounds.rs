//! The rules of the game for being struck, held and down.

use super::report::MarkKind;
use super::speech::{Detail, raise};
use super::state::{Game, TICK, traits};
use crate::Result;
use sayso::{Fact, SECOND};
use sayso_story::{Report, Role};

/// The health of one who is down, which drains by so much in a second.
const LAST_BREATH: f32 = 400.0;
const BLEEDING: f32 = 4.0;
/// How many times one can be down, with no healing between, and live.
const LIVES: u32 = 2;

impl Game<'_> {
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
            it.downs += 1;
            if it.downs > LIVES {
                it.health = 0.0;
            }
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
