//! Asking a followup that has fallen due.

use super::raise::winner;
use super::{Engine, RuleSource};
use crate::agenda::{Job, Respondents, Task};
use crate::choose::{self, crowd};
use crate::draw::Purpose;
use crate::error::Refusal;
use crate::names::keys;
use crate::notice::UnsaidReason;
use crate::plan::Plan;
use crate::precedence::Cause;
use crate::priority::{self, Decision};
use crate::request::Request;
use crate::search::Scratch;
use crate::speakers::{Speaker, SpeakerRecord};
use crate::state::{Audibility, Context, Moment, State};
use alloc::vec::Vec;
use sayso_kernel::{Fact, Value, Word};

/// A followup's facts start with `from`, and then this, which differs for each respondent.
const DISTANCE_AT: usize = 1;

impl Engine {
    /// After an error the followup can be asked again, and goes on from where it was.
    pub(super) fn ask_followup(&mut self, task: &mut Task) -> Result<(), Refusal> {
        let Job::Followup { asked, concept, precedence } = task.job else { return Ok(()) };
        let Some(deepened) = self.deepen(precedence, concept) else { return Ok(()) };
        let cause = Cause {
            resumes: false,
            precedence: deepened,
            issuer: task.ticket,
            remembered: task.remembered,
            is_reaction: false,
            followup: Some(task.serial),
        };
        match asked {
            Respondents::One(respondent) if self.state.may_address(task.speaker, respondent) => {
                aim_at_one(&self.state, task, respondent);
                self.raise(&Request::new(respondent, concept).with(&task.facts), &cause)?;
            }
            Respondents::One(respondent) => {
                trace_respondent(&self.state, task, respondent, &cause, false);
                let is_there = self.state.speakers.present(respondent).is_ok();
                let reason =
                    if is_there { UnsaidReason::OutOfReach } else { UnsaidReason::SpeakerGone };
                self.state.reporter().task(task, reason);
            }
            Respondents::Any | Respondents::All { .. } => {
                let mut audience = core::mem::take(&mut self.audience);
                let ask = if asked == Respondents::Any { Self::ask_any } else { Self::ask_all };
                let result = ask(self, task, concept, &cause, &mut audience);
                self.audience = audience;
                result?;
            }
        }
        Ok(())
    }

    /// Asks each who hears, in the order they were added.
    fn ask_all(
        &mut self,
        task: &mut Task,
        concept: Word,
        cause: &Cause,
        audience: &mut Vec<u32>,
    ) -> Result<(), Refusal> {
        let Job::Followup { asked: Respondents::All { next }, precedence, .. } = task.job else {
            return Ok(());
        };
        let speakers = &self.state.speakers;
        let first = speakers.handles().get(next as usize).and_then(|&it| speakers.get(it).ok());
        let (mut from, mut result) = (first.map_or(u64::MAX, |it| it.ordinal), Ok(()));
        let issuer = task.speaker;
        let topic = |state: &State| state.conversations.current(issuer).map(|it| it.topic.handle);
        // An answer that draws the issuer into a conversation changes who hears the rest.
        'gather: loop {
            let conversation = topic(&self.state);
            gather_audience(&self.state, issuer, audience);
            for &slot in audience.iter() {
                let &SpeakerRecord { handle: respondent, ordinal, .. } =
                    self.state.speakers.at(slot);
                if ordinal < from {
                    continue;
                }
                from = ordinal + 1;
                if aim_at(&self.state, task, respondent).is_none() {
                    trace_respondent(&self.state, task, respondent, cause, false);
                    continue;
                }
                match self.raise(&Request::new(respondent, concept).with(&task.facts), cause) {
                    Err(error) if self.state.cues.polling_cures(&error) => {
                        let asked = Respondents::All {
                            next: self.state.speakers.position_of(ordinal) as u32,
                        };
                        task.job = Job::Followup { asked, concept, precedence };
                        return Err(error);
                    }
                    // One who lacks room does not silence the rest.
                    raised => result = result.and(raised.map(drop)),
                }
                if topic(&self.state) != conversation {
                    continue 'gather;
                }
            }
            return result;
        }
    }

    /// Scores every listener, and lets the best speak. The others spend nothing.
    fn ask_any(
        &mut self,
        task: &mut Task,
        concept: Word,
        cause: &Cause,
        listeners: &mut Vec<u32>,
    ) -> Result<(), Refusal> {
        let (state, mut best) = (&self.state, None);
        let (raise, scratch) = (state.counters.raises(), &mut self.scratch);
        let issuer = state.speakers.get(task.speaker).ok();
        gather_audience(state, task.speaker, listeners);
        listeners.retain(|&slot| {
            let other = state.speakers.at(slot);
            let hears = issuer.is_some_and(|issuer| state.hears(issuer, other));
            trace_respondent(state, task, other.handle, cause, hears);
            hears
        });
        set_distance(task, Value::MISSING);
        let question = crowd::Question { concept, raise, facts: &task.facts, issuer };
        let is_sifted = listeners.len() >= crowd::FEWEST_TO_SIFT && {
            scratch.crowd().gather(listeners.iter().copied().map(Some));
            crowd::sift(state, scratch, &question)
        };
        for listener in listeners.iter().map(|&slot| state.speakers.at(slot)) {
            let (respondent, Some(issuer)) = (listener.handle, issuer) else { break };
            state.callbacks.note_read(listener.slot);
            if is_sifted && crowd::is_ruled_out(scratch, listener) {
                continue;
            }
            aim(state, task, issuer, listener);
            let mut context = Context::new(state, listener, concept, &task.facts, raise);
            context.cause = Some(cause);
            let Some((rule, score)) = winner(&context, scratch, &mut self.plan, is_sifted) else {
                continue;
            };
            let Some(answer) = choose::answer(&context, rule) else { continue };
            // One who would be dropped gives way to one who can speak.
            let can_speak = priority::decide(&context, Some(&answer), cause).0 != Decision::Drop;
            let rank = (can_speak, score, context.dice.bits(Purpose::Respondent, 0));
            if best.is_none_or(|(best, _, _)| rank > best) {
                best = Some((rank, respondent, rule));
            }
        }
        // With no answer, the first listener stands for all: a trace then shows why it was silent.
        let (respondent, rule) = best.map(|(_, respondent, rule)| (respondent, rule)).unzip();
        let first = listeners.first().map(|&slot| state.speakers.at(slot).handle);
        let Some(respondent) = respondent.or(first).filter(|&it| aim_at(state, task, it).is_some())
        else {
            self.state.counters.count_raise();
            return Ok(());
        };
        let request = Request::new(respondent, concept).with(&task.facts);
        self.raise_with(&request, cause, raise, RuleSource::Found(rule)).map(drop)
    }
}

/// The slots of all who may hear `issuer`, in the order they were added. A trace sees everyone.
fn gather_audience(state: &State, issuer: Speaker, slots: &mut Vec<u32>) {
    slots.clear();
    match state.speakers.get(issuer) {
        _ if state.callbacks.tracer().is_some() => {
            slots.extend(state.speakers.all().map(|it| it.slot))
        }
        Ok(issuer) => state.gather_near(issuer, slots),
        Err(_) => {}
    }
}

/// If `respondent` hears the followup's issuer, puts its distance among the facts and returns it.
fn aim_at<'a>(state: &'a State, task: &mut Task, respondent: Speaker) -> Option<&'a SpeakerRecord> {
    let issuer = state.speakers.get(task.speaker).ok()?;
    let listener = state.speakers.get(respondent).ok().filter(|it| state.hears(issuer, it))?;
    aim(state, task, issuer, listener);
    Some(listener)
}

/// Sets the facts that differ for each respondent.
#[inline(always)]
fn aim(state: &State, task: &mut Task, issuer: &SpeakerRecord, listener: &SpeakerRecord) {
    set_distance(task, distance(state, issuer, listener));
    if state.facts.has_mapbase() {
        state.describe_respondent(listener, &mut task.facts);
    }
}

/// Only Mapbase tells a single target its distance.
#[inline(always)]
fn aim_at_one(state: &State, task: &mut Task, respondent: Speaker) {
    if state.facts.has_mapbase()
        && let (Ok(issuer), Ok(other)) =
            (state.speakers.get(task.speaker), state.speakers.get(respondent))
        && state.describe_respondent(other, &mut task.facts)
    {
        set_distance(task, distance(state, issuer, other));
    }
}

fn set_distance(task: &mut Task, distance: Value) {
    if let Some(fact) = task.facts.get_mut(DISTANCE_AT) {
        *fact = Fact::new(keys::DISTANCE, distance);
    }
}

fn distance(state: &State, issuer: &SpeakerRecord, listener: &SpeakerRecord) -> Value {
    state.distance(issuer, listener).map_or(Value::MISSING, Value::number)
}

/// Shows a trace the query of one whom a followup does not reach, or who `hears` it but may not be
/// the one to answer.
#[inline]
fn trace_respondent(
    state: &State,
    task: &mut Task,
    respondent: Speaker,
    cause: &Cause,
    hears: bool,
) {
    let Some(host) = state.callbacks.tracer().filter(|_| respondent != task.speaker) else {
        return;
    };
    let (Job::Followup { concept, asked, .. }, Ok(issuer), Ok(other)) =
        (task.job, state.speakers.get(task.speaker), state.speakers.get(respondent))
    else {
        return;
    };
    if asked != Respondents::One(respondent) {
        aim(state, task, issuer, other);
    }
    let mut context = Context::new(state, other, concept, &task.facts, state.counters.raises());
    context.cause = Some(cause);
    context.audibility =
        Some(if hears { Audibility::Candidate } else { state.why_unheard(issuer, other) });
    host.trace_respondent(&Moment::new(context));
}

/// Whether any followup in `plan` would get a line from anyone, if it were asked now.
pub(super) fn would_be_answered(state: &State, scratch: &mut Scratch, plan: &Plan) -> bool {
    plan.tasks().any(|(issuer, job, facts)| {
        let &Job::Followup { asked, concept, .. } = job else { return false };
        is_answered(state, scratch, issuer, (asked, concept), facts)
    })
}

pub(super) fn is_answered(
    state: &State,
    scratch: &mut Scratch,
    issuer: Speaker,
    (asked, concept): (Respondents, Word),
    facts: &[Fact],
) -> bool {
    let mut answers = |respondent| {
        let request = Request::new(respondent, concept).with(facts);
        Context::next(state, &request).is_ok_and(|context| choose::has_line(&context, scratch))
    };
    match (asked, state.speakers.get(issuer)) {
        (Respondents::One(one), _) => state.may_address(issuer, one) && answers(one),
        (_, Ok(issuer)) => state.any_speaker_near(issuer, &mut |slot| {
            let other = state.speakers.at(slot);
            state.hears(issuer, other) && answers(other.handle)
        }),
        _ => false,
    }
}
