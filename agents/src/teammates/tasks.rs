//! What most needs doing, and whom to shoot. Humans come first in both.

use super::member::{Member, RESPITE};
use super::squad::Squad;
use super::steps::Step;
use crate::bodies::Known;
use crate::vector::Vec3;
use sayso::{Fact, SECOND, Speaker, Time};

/// How long an enemy that is out of sight still holds a bot's attention.
const RECENT: Time = 3 * SECOND;

impl Squad<'_> {
    pub fn think(&mut self, me: &mut Member, speaker: Speaker) {
        me.target = self.choose_target(me, speaker);
        let task = self.choose_task(me, speaker);
        // No item is worth a drop that there is no way back from.
        let item = self.known(me).find(|it| task == Step::Scavenge(it.id) && task != me.task);
        match item.filter(|it| !self.bodies.has_way_back(me.id, it.position, self.game)) {
            Some(trap) => {
                me.give_up(trap.id, self.now().saturating_add(RESPITE));
                me.task = Step::Watch;
            }
            None => me.task = task,
        }
    }

    fn threats(&self, me: &Member) -> impl Iterator<Item = Known> + use<'_> {
        let now = self.now();
        self.known(me).filter(move |it| it.is_enemy && now.saturating_sub(it.time) <= RECENT)
    }

    fn choose_target(&mut self, me: &Member, speaker: Speaker) -> Option<u64> {
        let (config, names, here) = (self.roster.config, self.roster.names, self.position(me));
        let mut best = None::<(f32, u64)>;
        // Asking the rules needs the runtime, so the list is not held meanwhile.
        let mut last = None;
        while let Some(threat) = { self.threats(me).find(|it| Some(it.id) > last) } {
            let there = Vec3::from(threat.position);
            let distance = there.distance(here);
            last = Some(threat.id);
            if distance > config.range {
                continue;
            }
            let facts = [
                Fact::new(names.kind, threat.kind),
                Fact::new(names.distance, distance),
                self.subject(threat.id),
            ];
            let danger = self.ask(speaker, names.how_dangerous, facts).unwrap_or(1.0);
            // One that stands over a helpless teammate is past leaving alone.
            let is_upon = |it: &Member| {
                !it.condition.is_able() && self.position(it).distance(there) <= config.danger
            };
            let danger =
                if danger <= 0.0 && self.roster.members.iter().any(is_upon) { 1.0 } else { danger };
            let menace = |it: &Member| {
                let is_held = it.condition.held_by == Some(threat.id);
                let weight = if it.is_human {
                    2.0
                } else if it.id == me.id {
                    1.0
                } else {
                    0.5
                };
                weight * if is_held { 100.0 } else { 1.0 }
                    / (self.position(it).distance(there) / config.reach + 1.0)
            };
            let is_clear =
                threat.is_in_sight && self.is_clear(me, there + Vec3::Y * self.chest(threat.id));
            let score = self.roster.members.iter().map(menace).fold(0.0, f32::max)
                * danger
                * if is_clear || distance < config.reach { 1.0 } else { 0.3 }
                // It does not flit between two that are much alike.
                * if me.target == Some(threat.id) { 1.5 } else { 1.0 };
            if score > best.map_or(0.0, |it| it.0) {
                best = Some((score, threat.id));
            }
        }
        best.map(|it| it.1)
    }

    fn choose_task(&mut self, me: &Member, speaker: Speaker) -> Step {
        let (config, here) = (self.roster.config, self.position(me));
        let distance = |it: &Known| here.distance(it.position.into());
        let target = self.threats(me).find(|it| Some(it.id) == me.target);
        let held = self.others(me).filter(|it| it.condition.held_by.is_some());
        let down = self
            .others(me)
            .filter(|it| it.condition.is_down && self.is_mine(me, Step::Revive(it.id), it));
        if !me.condition.is_able() {
            Step::Helpless
        } else if let Some(whom) = self.first_of(me, held) {
            Step::Free(whom)
        } else if target.is_some_and(|it| distance(&it) <= config.danger) {
            Step::Defend
        } else if let Some(whom) = self.first_of(me, down) {
            Step::Revive(whom)
        } else if target.is_some() {
            Step::Fight
        } else if let Some(whom) = self.choose_patient(me, speaker) {
            Step::Heal(whom)
        } else {
            self.choose_item(me, speaker).map_or(Step::Watch, Step::Scavenge)
        }
    }

    /// A human before a bot, and then the nearest.
    fn first_of<'m>(&self, me: &Member, all: impl Iterator<Item = &'m Member>) -> Option<u64> {
        let all = all.filter(|it| !me.has_given_up(it.id, self.now()));
        let rank = |it: &&Member| {
            (!it.is_human, me.task.object() != Some(it.id), self.distance(me, it).to_bits())
        };
        all.min_by_key(rank).map(|it| it.id)
    }

    /// Whether `task`, which takes only one, falls to `me`: no other has it, or is idle and nearer.
    fn is_mine(&self, me: &Member, task: Step, whom: &Member) -> bool {
        let is_rival = |it: &Member| {
            let is_free =
                it.task.urgency() < task.urgency() && !it.has_given_up(whom.id, self.now());
            it.task == task
                || is_free && it.id != whom.id && self.distance(it, whom) < self.distance(me, whom)
        };
        me.task == task
            || !self.others(me).any(|it| !it.is_human && it.condition.is_able() && is_rival(it))
    }

    fn choose_patient(&mut self, me: &Member, speaker: Speaker) -> Option<u64> {
        let (config, names) = (self.roster.config, self.roster.names);
        let mut wanted = 0u64;
        for at in (0..self.roster.members.len()).filter(|_| me.condition.has_kit) {
            let it = self.roster.members[at];
            let is_taken = self.others(me).any(|other| other.task == Step::Heal(it.id));
            if it.condition.is_able() && it.condition.health < 1.0 && !is_taken {
                let facts = [
                    self.subject(it.id),
                    Fact::new(names.subject_health, it.condition.health),
                    Fact::new(names.subject_is_human, f32::from(it.is_human)),
                ];
                let answer = self.ask(speaker, names.should_heal, facts);
                wanted |= u64::from(
                    answer.map_or(it.condition.health < config.heal_below, |it| it != 0.0),
                ) << at;
            }
        }
        let all = self.roster.members.iter().enumerate().filter(|it| wanted >> it.0 & 1 == 1);
        self.first_of(me, all.map(|it| it.1))
    }

    fn choose_item(&mut self, me: &Member, speaker: Speaker) -> Option<u64> {
        let (config, names, here) = (self.roster.config, self.roster.names, self.position(me));
        let (mut best, mut last) = (None::<(f32, u64)>, None);
        while let Some(item) = { self.known(me).find(|it| Some(it.id) > last && !it.is_enemy) } {
            let (there, task) = (Vec3::from(item.position), Step::Scavenge(item.id));
            let distance = if me.task == task { 0.0 } else { here.distance(there) };
            last = Some(item.id);
            let is_kit = config.kit == Some(item.kind);
            let is_wanted_by = |it: &Member| {
                let needs_it = is_kit && it.is_human && !it.condition.has_kit;
                it.task == task || needs_it && self.position(it).distance(there) <= config.scavenge
            };
            if distance > best.map_or(config.scavenge, |it| it.0)
                || self.member(item.id).is_some()
                || me.has_given_up(item.id, self.now())
                || self.others(me).any(is_wanted_by)
            {
                continue;
            }
            let facts = [
                Fact::new(names.kind, item.kind),
                Fact::new(names.distance, here.distance(there)),
                self.subject(item.id),
            ];
            let answer = self.ask(speaker, names.should_pick_up, facts);
            if answer.map_or(is_kit && !me.condition.has_kit, |it| it != 0.0) {
                best = Some((distance, item.id));
            }
        }
        best.map(|it| it.1)
    }
}
