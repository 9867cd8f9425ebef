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
                self.raise(&Request::new(respondent, concept).with(&task.facts), &cause)?;
            }
            Respondents::One(respondent) => {
                trace_respondent(&self.state, task, respondent, &cause, false);
                let is_there = self.state.speakers.present(respondent).is_ok();
                let reason =
                    if is_there { UnsaidReason::OutOfReach } else { UnsaidReason::SpeakerGone };
                self.state.reporter().task(task, reason);
            }
            Respondents::Any => self.ask_any(task, concept, &cause)?,
            Respondents::All { next } => {
                let mut result = Ok(());
                for next in next..self.state.speakers.handles().len() as u32 {
                    task.job =
                        Job::Followup { asked: Respondents::All { next }, concept, precedence };
                    let respondent = self.state.speakers.handles()[next as usize];
                    if aim_at(&self.state, task, respondent).is_some() {
                        let request = Request::new(respondent, concept).with(&task.facts);
                        match self.raise(&request, &cause) {
                            Err(error) if self.state.cues.polling_cures(&error) => {
                                return Err(error);
                            }
                            // One who lacks room does not silence the rest.
                            raised => result = result.and(raised.map(drop)),
                        }
                    } else {
                        trace_respondent(&self.state, task, respondent, &cause, false);
                    }
                }
                result?;
            }
        }
        Ok(())
    }

    /// Scores every listener, and lets the best speak. The others spend nothing.
    fn ask_any(&mut self, task: &mut Task, concept: Word, cause: &Cause) -> Result<(), Refusal> {
        let (state, mut best, mut first) = (&self.state, None, None);
        let (raise, scratch) = (state.counters.raises(), &mut self.scratch);
        let issuer = state.speakers.get(task.speaker).ok();
        let hearers =
            state.speakers.all().filter(|it| issuer.is_some_and(|by| state.hears(by, it)));
        scratch.crowd().gather(hearers.map(|it| Some(it.slot)));
        set_distance(task, Value::MISSING);
        let question = crowd::Question { concept, raise, facts: &task.facts, issuer };
        let is_sifted = crowd::sift(state, scratch, &question);
        for listener in state.speakers.all() {
            let (respondent, hears) = (listener.handle, scratch.crowd().has(listener.slot));
            trace_respondent(state, task, respondent, cause, hears);
            let Some(issuer) = issuer.filter(|_| hears) else { continue };
            first.get_or_insert(respondent);
            if is_sifted && crowd::is_ruled_out(scratch, listener) {
                continue;
            }
            set_distance(task, distance(issuer, listener));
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
        let Some(respondent) = respondent.or(first).filter(|&it| aim_at(state, task, it).is_some())
        else {
            self.state.counters.count_raise();
            return Ok(());
        };
        let request = Request::new(respondent, concept).with(&task.facts);
        self.raise_with(&request, cause, raise, RuleSource::Found(rule)).map(drop)
    }
}

/// If `respondent` hears the followup's issuer, puts its distance among the facts and returns it.
fn aim_at<'a>(state: &'a State, task: &mut Task, respondent: Speaker) -> Option<&'a SpeakerRecord> {
    let issuer = state.speakers.get(task.speaker).ok()?;
    let listener = state.speakers.get(respondent).ok().filter(|it| state.hears(issuer, it))?;
    set_distance(task, distance(issuer, listener));
    Some(listener)
}

fn set_distance(task: &mut Task, distance: Value) {
    if let Some(fact) = task.facts.get_mut(DISTANCE_AT) {
        *fact = Fact::new(keys::DISTANCE, distance);
    }
}

fn distance(issuer: &SpeakerRecord, listener: &SpeakerRecord) -> Value {
    issuer.distance_to(listener).map_or(Value::MISSING, Value::number)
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
        set_distance(task, distance(issuer, other));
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
        let is_asked = |other: &&SpeakerRecord| match asked {
            Respondents::One(one) => one == other.handle && state.may_address(issuer, one),
            _ => other.handle != issuer && state.is_near(issuer, other),
        };
        state.speakers.all().filter(is_asked).any(|other| {
            let request = Request::new(other.handle, concept).with(facts);
            Context::next(state, &request).is_ok_and(|context| choose::has_line(&context, scratch))
        })
    })
}
