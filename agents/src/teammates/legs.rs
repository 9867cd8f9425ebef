//! The `legs` behaviour: near the team, unless `main` or the game says otherwise.

use super::member::{Errand, Member};
use super::squad::Squad;
use super::steps::Step;
use crate::actions::Transition;
use crate::vector::Vec3;
use sayso::{SECOND, Time};

/// The least time between two changes of goal.
const PERIOD: Time = SECOND / 3;

impl Squad<'_> {
    fn legs_wanted(&self, me: &Member) -> Step {
        let is_tending = |it: &Member| {
            it.task == Step::Heal(me.id) && self.distance(me, it) < self.roster.config.keep_near
        };
        if !me.condition.is_able() || me.errand.is_none() && self.others(me).any(is_tending) {
            Step::Stay
        } else if me.errand.is_some() || me.order.is_some() {
            Step::Obey
        } else if self.leader(me).id == me.id {
            Step::Lead
        } else {
            Step::KeepNear
        }
    }

    /// One update of `step`. `may_advance` is the answer to `ShouldAdvance`, which only a leader asks.
    pub fn run_legs(&mut self, step: Step, me: &mut Member, may_advance: bool) -> Transition<Step> {
        let (config, wanted) = (self.roster.config, self.legs_wanted(me));
        let is_root = |it| matches!(it, Step::Lead | Step::KeepNear);
        if wanted != step {
            me.next_stride = 0;
            return match (is_root(step), is_root(wanted)) {
                (true, true) => Transition::change_to(wanted, wanted.cause()),
                (true, false) => Transition::suspend_for(wanted, wanted.cause()),
                (false, _) => Transition::done(step.ending()),
            };
        }
        let is_walking = self.bodies.state(me.id).is_ok_and(|it| it.goal.is_some());
        let errand = match step {
            Step::Obey => {
                me.errand.or(me.order.map(|goal| Errand { goal, within: config.reach / 2.0 }))
            }
            Step::Lead => {
                let goal = self
                    .roster
                    .goal
                    .filter(|_| may_advance && !self.is_anyone_behind(me, is_walking));
                goal.map(|goal| Errand { goal, within: config.reach / 2.0 })
            }
            Step::KeepNear => {
                let leader = self.leader(me);
                let is_behind = is_walking || self.distance(me, leader) > config.keep_near;
                is_behind
                    .then(|| Errand { goal: self.position(leader), within: config.keep_near / 2.0 })
            }
            _ => None,
        };
        self.stride(me, errand);
        Transition::Continue
    }

    /// Whether a leader should wait. One that is waiting lets the team close up before it goes on.
    fn is_anyone_behind(&self, me: &Member, is_walking: bool) -> bool {
        let limit = self.roster.config.keep_near * if is_walking { 2.5 } else { 1.5 };
        self.others(me).any(|it| {
            let is_coming = it.condition.is_able() && it.order.is_none() && !it.is_cut_off;
            matches!(it.task, Step::Heal(_) | Step::Revive(_) | Step::Free(_))
                || is_coming && self.distance(me, it) > limit
        })
    }

    fn stride(&mut self, me: &mut Member, errand: Option<Errand>) {
        let (Ok(state), now) = (self.bodies.state(me.id), self.now()) else { return };
        let Some(Errand { goal, within }) = errand else {
            let stopped = self.bodies.stop(me.id);
            return self.note(stopped).unwrap_or_default();
        };
        let heading_for = state.goal.map_or(state.position.into(), Vec3::from);
        // Having arrived, it does not set off again for a hair's breadth.
        let slack = if state.goal.is_some() { within / 2.0 } else { 1.25 * within };
        if now >= me.next_stride && heading_for.distance(goal) > slack {
            me.next_stride = now.saturating_add(PERIOD);
            let sent = self.bodies.go_to(me.id, goal.into(), within);
            self.note(sent);
        }
    }
}
