//! Followups: issuing them with a line, and asking them when they fall due.

use super::{Cause, Plan, PlannedTask, Standing, add};
use crate::draw::Purpose;
use crate::mounts::Spot;
use crate::runtime::{Engine, Work};
use crate::state::{Asked, Character, Job, Task};
use crate::vocabulary::keys;
use crate::{
    Aside, Capacity, Error, Fact, Moment, Outcome, Request, Scratch, Speaker, Value, Word,
};
use sayso_kernel::format::{FollowupFlags, Span, Target, TargetKind, WriteFlags};

/// A followup's facts start with `from`, and then this, which differs for each respondent.
const DISTANCE_AT: usize = 1;

impl<'a> Moment<'a> {
    /// The one speaker that `target`, in the database of `spot`, stands for when `issuer` speaks.
    pub(crate) fn find_target(
        &self,
        issuer: &'a Character,
        spot: Spot,
        target: &Target,
    ) -> Option<&'a Character> {
        let (engine, matcher) = (self.engine, &self.engine.mounts.at(spot).matcher);
        match target.kind {
            TargetKind::ISSUER => Some(issuer),
            TargetKind::NAMED => engine.speaker_meant(issuer, matcher.word(target.name).into()),
            TargetKind::FACT => engine.speaker_meant(issuer, self.fact_in(matcher, target.name)),
            TargetKind::LAST => {
                let spoke = engine
                    .state
                    .speakers
                    .all()
                    .filter(|other| other.last_line != 0 && engine.hears(other, issuer));
                spoke.max_by_key(|other| other.last_line)
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn plan_followups(
        &self,
        plan: &mut Plan,
        issuer: &'a Character,
        spot: Spot,
        followups: Span,
        standing: Standing,
    ) -> Result<(), Error> {
        let mounted = self.engine.mounts.at(spot);
        let (rules, matcher) = (&mounted.tables().rules, &mounted.matcher);
        for followup in followups.of(rules.followups) {
            let asked = match followup.target.kind {
                TargetKind::ANY => Asked::Any,
                TargetKind::ALL => Asked::All { next: 0 },
                _ => match self.find_target(issuer, spot, &followup.target) {
                    Some(target) => Asked::One(target.handle),
                    None => continue,
                },
            };
            let carried = |remembered: bool| {
                let facts = followup.facts.of(rules.writes).iter();
                let facts =
                    facts.filter(move |fact| fact.flags.has(WriteFlags::WORLD) == remembered);
                facts.map(|fact| {
                    Fact::new(matcher.key(fact.key), self.evaluate(matcher, &fact.value))
                })
            };
            let start = plan.facts.len();
            let supplied =
                [Fact::new(keys::FROM, issuer.handle), Fact::new(keys::DISTANCE, Value::MISSING)];
            for fact in supplied.into_iter().chain(carried(false)).chain(carried(true)) {
                add(&mut plan.facts, fact, Capacity::PendingFacts)?;
            }
            let task = PlannedTask {
                speaker: issuer.handle,
                job: Job::Followup { asked, concept: matcher.word(followup.concept), standing },
                delay: followup.delay.get(),
                from_start: followup.flags.has(FollowupFlags::FROM_START),
                facts: start..plan.facts.len(),
                remembered: carried(true).count() as u32,
            };
            add(&mut plan.tasks, task, Capacity::Pending)?;
        }
        Ok(())
    }
}

impl Engine {
    /// Asks a followup that has fallen due. After an error it can be asked again, and goes on from there.
    pub(super) fn ask_followup(&mut self, work: &mut Work, task: &mut Task) -> Result<(), Error> {
        let Job::Followup { asked, concept, standing } = task.job else { return Ok(()) };
        let Some(carried_on) = self.carry_on(standing, concept) else { return Ok(()) };
        let cause = Cause {
            standing: carried_on,
            issuer: task.ticket,
            remembered: task.remembered,
            is_reaction: false,
            followup: Some(task.serial),
        };
        match asked {
            Asked::One(respondent) if self.may_address(task.speaker, respondent) => {
                self.raise(work, &Request::new(respondent, concept).with(&task.facts), &cause)?;
            }
            Asked::One(respondent) => self.trace_aside(task, respondent, &cause, false),
            Asked::Any => self.ask_any(work, task, concept, &cause)?,
            Asked::All { next } => {
                for next in next..self.state.speakers.order.len() as u32 {
                    task.job = Job::Followup { asked: Asked::All { next }, concept, standing };
                    let respondent = self.state.speakers.order[next as usize];
                    if let Some(request) = self.request_for_listener(task, respondent, concept) {
                        self.raise(work, &request, &cause)?;
                    } else {
                        self.trace_aside(task, respondent, &cause, false);
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether a planned followup would get a line from anyone, if it were asked now.
    pub(crate) fn would_be_answered(
        &self,
        scratch: &mut Scratch,
        planned: &PlannedTask,
        facts: &[Fact],
    ) -> bool {
        let Job::Followup { asked, concept, .. } = planned.job else { return false };
        let is_asked = |respondent: &Character| match asked {
            Asked::One(one) => one == respondent.handle && self.may_address(planned.speaker, one),
            _ => respondent.handle != planned.speaker && self.is_near(planned.speaker, respondent),
        };
        self.state.speakers.all().filter(|respondent| is_asked(respondent)).any(|respondent| {
            let request =
                Request::new(respondent.handle, concept).with(&facts[planned.facts.clone()]);
            let moment = Moment::of(self, &request, self.state.raises).ok();
            moment.and_then(|moment| moment.pick(moment.winner(scratch)?.0)).is_some()
        })
    }

    /// The followup's request to `respondent`, if it hears the issuer.
    fn request_for_listener<'a>(
        &self,
        task: &'a mut Task,
        respondent: Speaker,
        concept: Word,
    ) -> Option<Request<'a>> {
        let (issuer, listener) = (
            self.state.speakers.get(task.speaker).ok()?,
            self.state.speakers.get(respondent).ok()?,
        );
        if !self.hears(issuer, listener) {
            return None;
        }
        let distance = issuer.distance_to(listener).map_or(Value::MISSING, Value::number);
        *task.facts.get_mut(DISTANCE_AT)? = Fact::new(keys::DISTANCE, distance);
        Some(Request::new(respondent, concept).with(&task.facts))
    }

    /// Shows a trace the query of one whom a followup does not reach, or who `hears` it but may not
    /// be the one to answer.
    fn trace_aside(&self, task: &mut Task, respondent: Speaker, cause: &Cause, hears: bool) {
        let Some(host) = self.host.as_ref().filter(|_| self.tracing) else { return };
        let (Job::Followup { concept, asked, .. }, Ok(issuer), Ok(other)) =
            (task.job, self.state.speakers.get(task.speaker), self.state.speakers.get(respondent))
        else {
            return;
        };
        if issuer.handle == other.handle {
            return;
        }
        if let Some(fact) =
            task.facts.get_mut(DISTANCE_AT).filter(|_| asked != Asked::One(respondent))
        {
            fact.value = issuer.distance_to(other).map_or(Value::MISSING, Value::number);
        }
        let aside = match self.state.scenes.current(task.speaker) {
            _ if hears => Aside::Candidate,
            _ if other.parked => Aside::Parked,
            Some(_) => Aside::OutsideConversation,
            None if issuer.place != other.place => Aside::Elsewhere,
            None => Aside::OutOfEarshot,
        };
        let request = Request::new(respondent, concept).with(&task.facts);
        let mut moment = Moment::of_character(self, other, &request, self.state.raises);
        (moment.cause, moment.aside) = (Some(cause), Some(aside));
        host.trace_aside(&moment);
    }

    /// Scores every listener, and lets the best speak. The others spend nothing.
    fn ask_any(
        &mut self,
        work: &mut Work,
        task: &mut Task,
        concept: Word,
        cause: &Cause,
    ) -> Result<(), Error> {
        let (raise, mut best, mut unanswered) = (self.state.raises, None, None);
        for &respondent in &self.state.speakers.order {
            let hears = self.request_for_listener(task, respondent, concept).is_some();
            self.trace_aside(task, respondent, cause, hears);
            if !hears {
                continue;
            }
            let request = Request::new(respondent, concept).with(&task.facts);
            let moment = Moment::of(self, &request, raise)?;
            unanswered.get_or_insert(respondent);
            let Some((rule, score)) = moment.winner(&mut work.scratch) else { continue };
            let Some(answer) = moment.answer(rule) else { continue };
            // One who would be dropped gives way to one who can speak.
            let can_speak =
                moment.outcome(true, moment.ruling(Some(&answer), cause).0) != Outcome::Dropped;
            let rank = (can_speak, score, moment.drawer().1.bits(Purpose::Respondent, 0));
            if best.is_none_or(|(best, _, _)| rank > best) {
                best = Some((rank, respondent, rule));
            }
        }
        // With no answer, the first listener stands for all: a trace then shows why it was silent.
        let respondent = best.map(|(_, respondent, _)| respondent).or(unanswered);
        match respondent.and_then(|respondent| self.request_for_listener(task, respondent, concept))
        {
            Some(request) => {
                _ = self.raise_with(work, &request, cause, raise, &|_, _| Some(best?.2))?
            }
            None => self.state.raises = raise.wrapping_add(1),
        }
        Ok(())
    }
}
