//! Raising a concept: choose a rule and a line, decide on priority, plan, and commit.

use super::{Engine, lines};
use crate::agenda::{Job, Task};
use crate::choose::{self, Answer};
use crate::clock::Time;
use crate::cues::{StopReason, Ticket};
use crate::error::Error;
use crate::mounts::Spot;
use crate::plan::Plan;
use crate::playback::ActiveLine;
use crate::precedence::{Cause, Precedence};
use crate::priority::{self, Decision};
use crate::request::{Choice, Outcome, Request};
use crate::search::Scratch;
use crate::state::{Context, State};
use crate::transcript::SpokenLine;

/// Where a raise gets its rule.
#[derive(Clone, Copy)]
pub(crate) enum RuleSource {
    Search,
    /// The identity of the rule that a preview chose.
    Previewed(u64),
    /// The result of a search that has just been made.
    Found(Option<Spot>),
}

impl Engine {
    /// The count of raises moves on unless there is an error.
    #[inline]
    pub fn raise(&mut self, request: &Request<'_>, cause: &Cause) -> Result<Outcome, Error> {
        self.raise_with(request, cause, self.state.counters.raises(), RuleSource::Search)
    }

    /// As [`Engine::raise`], with the draws of the raise numbered `raise`.
    pub fn raise_with(
        &mut self,
        request: &Request<'_>,
        cause: &Cause,
        raise: u64,
        source: RuleSource,
    ) -> Result<Outcome, Error> {
        let Self { state, scratch, plan } = self;
        state.names.check_word(request.concept)?;
        let speaker = state.speakers.present(request.speaker)?;
        let mut context = Context::new(state, speaker, request.concept, request.facts, raise);
        context.cause = Some(cause);

        let rule = match source {
            RuleSource::Search => choose::best_rule(&context, scratch).map(|(rule, _)| rule),
            RuleSource::Previewed(id) => choose::still_answers(&context, id),
            RuleSource::Found(rule) => rule,
        };
        let answer = rule.and_then(|rule| choose::answer(&context, rule));
        let (decision, precedence) = priority::decide(&context, answer.as_ref(), cause);
        let outcome = match decision {
            Decision::Wait(_) => Outcome::Waiting,
            _ if answer.is_none() => Outcome::Silence,
            Decision::Drop => Outcome::Dropped,
            _ => Outcome::Spoken(Ticket::from_bits(state.counters.next_serial())),
        };
        if let Some(host) = state.callbacks.tracer() {
            host.trace(&context.moment(), outcome);
        }

        match (decision, &answer) {
            (Decision::Wait(limit), _) => wait(state, request, cause, precedence.priority, limit)?,
            (Decision::Speak | Decision::Interrupt, Some(answer)) => {
                plan.clear();
                let line = plan.add_answer(&context, answer, precedence, cause)?;
                let interrupts = (decision == Decision::Interrupt).then_some(cause);
                commit(state, plan, answer, &line, interrupts)?;
            }
            _ => {}
        }
        state.counters.count_raise();
        Ok(outcome)
    }
}

/// Puts the request on the agenda, to be made again when its turn comes.
fn wait(
    state: &mut State,
    request: &Request<'_>,
    cause: &Cause,
    priority: i32,
    limit: Time,
) -> Result<(), Error> {
    state.agenda.check_room(1, request.facts.len())?;
    let precedence = Precedence { priority, ..cause.precedence };
    let job = Job::Waiting { concept: request.concept, precedence, is_reaction: cause.is_reaction };
    let task = Task::new(request.speaker, state.clock.after(limit), job);
    state.schedule(Task { remembered: cause.remembered, ..task }, request.facts);
    state.clock.wake_now();
    Ok(())
}

/// Speaks `line`, cutting off whoever blocks it if it `interrupts`. Every check that can
/// fail comes before any change.
#[inline]
pub(super) fn commit(
    state: &mut State,
    plan: &Plan,
    &Answer { ref pick, slot, .. }: &Answer,
    line: &ActiveLine,
    interrupts: Option<&Cause>,
) -> Result<(), Error> {
    state.check_room_for_line()?;
    pick.check_room(&state.mounts, &state.marks)?;
    plan.check(state)?;

    let ticket = state.counters.take_serial();
    if let Some(cause) = interrupts {
        interrupt_others(state, slot, cause);
    }
    if lines::stop(state, slot, StopReason::Replaced) {
        state.agenda.cancel_followups_to(line.utterance.speaker, line.precedence.priority);
    }
    pick.mark_used(&state.mounts, &mut state.marks);
    plan.apply(state, ticket, Some(line.starts));
    if let Some(transcript) = state.callbacks.transcript() {
        transcript.note_spoken(SpokenLine::new(&state.mounts, state.clock.now(), &line.utterance));
    }
    lines::begin(state, slot, line);
    Ok(())
}

fn interrupt_others(state: &mut State, slot: u32, cause: &Cause) {
    let mut position = 0;
    while let Some(&other) = state.playback.busy().get(position) {
        if other != slot && priority::blocks(state, other, state.speakers.at(slot), cause) {
            lines::stop(state, other, StopReason::Interrupted);
        } else {
            position += 1;
        }
    }
}

/// What a raise would choose. It takes the same steps, up to the plan.
pub(crate) fn preview(
    state: &State,
    scratch: &mut Scratch,
    request: &Request<'_>,
) -> Result<Option<Choice>, Error> {
    let context = Context::next(state, request)?;
    Ok(choose::best_rule(&context, scratch).and_then(|(rule, score)| {
        let answer = choose::answer(&context, rule)?;
        let (decision, _) = priority::decide(&context, Some(&answer), &Cause::default());
        Some(Choice {
            rule_id: state.mounts.rule(rule).id.get(),
            line_id: state.mounts.line(answer.pick.line()).id.get(),
            score,
            is_free_to_speak: matches!(decision, Decision::Speak | Decision::Interrupt),
            raise: state.counters.raises(),
        })
    }))
}
