//! The `main` behaviour: attention, and what the hands do.

use super::member::{Act, Errand, Member, RESPITE};
use super::squad::Squad;
use super::steps::Step;
use crate::actions::Transition;
use crate::vector::Vec3;
use sayso::{SECOND, Speaker, Time};

/// The time between thoughts, unless something happens.
const PERIOD: Time = SECOND / 5;
/// How long it keeps at something that needs a walk.
const PERSISTENCE: Time = 40 * SECOND;

impl Squad<'_> {
    /// One update of `step`, which began `age` ago.
    pub fn run_main(
        &mut self,
        step: Step,
        me: &mut Member,
        speaker: Speaker,
        age: Time,
        elapsed: f32,
    ) -> Transition<Step> {
        let now = self.now();
        if let Some(object) = step.object().filter(|_| age > PERSISTENCE && me.task == step) {
            me.give_up(object, now.saturating_add(RESPITE));
        }
        if now >= me.next_thought {
            me.next_thought = now.saturating_add(PERIOD);
            self.think(me, speaker);
        }
        me.move_to = self.find_place(me);
        // Whatever is decided is acted on at once, so that a transition costs no frame.
        self.act(me, elapsed);
        if me.task.urgency() > step.urgency() {
            Transition::suspend_for(me.task, me.task.cause())
        } else if me.task != step && step != Step::Watch {
            Transition::done(step.ending())
        } else {
            Transition::Continue
        }
    }

    fn act(&mut self, me: &mut Member, elapsed: f32) {
        let reach = self.roster.config.reach;
        let place_of = |id| match self.member(id) {
            Some(teammate) => Some(self.position(teammate)),
            None => self.known(me).find(|it| it.id == id).map(|it| Vec3::from(it.position)),
        };
        let place = me.task.object().and_then(place_of);
        // Once begun, it keeps at one who moves about.
        let leash = if me.begun.take() == Some(me.task) { 2.0 * reach } else { reach };
        let act = match me.task {
            Step::Helpless => return,
            Step::Scavenge(item) => Some(Act::PickUp(item)),
            Step::Heal(whom) => Some(Act::Heal(whom)),
            Step::Revive(whom) => Some(Act::Revive(whom)),
            _ => None,
        };
        me.errand = place.map(|goal| Errand { goal, within: 0.6 * reach });
        if let Some((act, place)) =
            act.zip(place).filter(|it| it.1.distance(self.position(me)) <= leash)
        {
            (me.act, me.begun) = (Some(act), Some(me.task));
            if act != Act::Heal(me.id) {
                self.look_at(me, place, elapsed);
            }
        } else if !self.attack(me, elapsed) {
            match place {
                Some(place) => self.look_at(me, place + Vec3::Y * self.chest(me.id), elapsed),
                None => self.glance(me, elapsed),
            }
        }
    }
}
