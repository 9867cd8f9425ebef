//! A bot's steps as actions of the action stack.

use super::member::{Member, RESPITE};
use super::squad::Squad;
use super::steps::Step;
use crate::actions::{Action, Context, Response, Transition};
use crate::bodies::EventKind;
use crate::vector::seconds;
use alloc::vec::Vec;
use sayso::library::Setup;
use sayso::{Request, Runtime, SECOND, Value, wire};

type Cx<'a, 'w> = Context<'a, 'w, Step>;

/// Lends `work` a copy of the actor's member, so that it can read the whole team meanwhile.
fn with_member<T>(
    cx: &mut Cx<'_, '_>,
    work: impl FnOnce(&mut Squad<'_>, &mut Member) -> T,
) -> Option<T> {
    let at = cx.world.roster.find(cx.id).ok()?;
    let mut me = cx.world.roster.members[at];
    let result = work(cx.world, &mut me);
    cx.world.roster.members[at] = me;
    Some(result)
}

impl Action for Step {
    type World<'w> = Squad<'w>;
    type Event = EventKind;
    const SET: u8 = b'T';

    fn name(&self) -> &str {
        self.title()
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(self)
    }

    fn load(_: &str, state: &[u8], _: &mut Setup<'_>) -> Result<Option<Self>, sayso::Error> {
        wire::decode(state).map(Some)
    }

    fn update(&mut self, cx: &mut Cx<'_, '_>) -> Transition<Self> {
        let (step, speaker, age, elapsed) = (*self, cx.speaker, cx.age, seconds(cx.elapsed));
        let query = Request::new(speaker, cx.world.roster.names.should_advance);
        let answer = if step == Self::Lead { cx.ask(&query) } else { Ok(None) };
        let may_advance = cx.world.note(answer).flatten().is_none_or(|it| it.is_yes());
        let transition = with_member(cx, |squad, me| match step.urgency() {
            Some(_) => squad.run_main(step, me, speaker, age, elapsed),
            None => squad.run_legs(step, me, may_advance),
        });
        transition.unwrap_or(Transition::Continue)
    }

    fn on_event(&mut self, cx: &mut Cx<'_, '_>, event: &EventKind) -> Option<Response<Self>> {
        with_member(cx, |squad, me| match (*self, event) {
            (Self::Watch, EventKind::Sight(_) | EventKind::LostSight(_)) => me.next_thought = 0,
            (Self::Lead | Self::KeepNear, EventKind::Arrived) => me.is_cut_off = false,
            (Self::Lead | Self::KeepNear, EventKind::Failed(_)) => {
                (me.is_cut_off, me.next_stride) = (true, squad.now().saturating_add(SECOND));
            }
            (step, EventKind::Failed(_)) if step == me.task => {
                step.object()
                    .into_iter()
                    .for_each(|it| me.give_up(it, squad.now().saturating_add(RESPITE)));
            }
            _ => {}
        });
        None
    }

    fn answer(&self, cx: &mut Cx<'_, '_>, query: &Request<'_>) -> Option<Value> {
        let is_asked = query.concept == cx.world.roster.names.should_advance;
        // An enemy that will not die holds the team up only for a while.
        let is_busy = *self == Self::Defend || *self == Self::Fight && cx.age < 8 * SECOND;
        (is_asked && is_busy).then_some(Value::number(0.0))
    }
}
