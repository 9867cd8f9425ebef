//! Raising a concept: asking what would be said, and saying it.

use super::priority::Ruling;
use super::{Cause, Pick, Standing};
use crate::mounts::Spot;
use crate::persist::Call;
use crate::runtime::{Engine, Work};
use crate::state::{Character, Job};
use crate::{Error, Moment, Request, Runtime, Score, Scratch, Ticket};
use sayso_kernel::format::RuleFlags;

/// What came of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// No rule answers, or the one that does has nothing to say.
    Silence,
    /// A line was chosen. Its cues follow.
    Spoken(Ticket),
    /// Someone is talking. The query will be made again when its turn comes.
    Waiting,
    /// Someone is talking, and the request was given up.
    Dropped,
}

/// What would be said. Nothing has changed, and nothing will unless it is [spoken](Runtime::speak).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The identity of the rule that wins.
    pub rule_id: u64,
    /// The identity of the line that it picks.
    pub line_id: u64,
    /// The rule's score.
    pub score: Score,
    /// Whether it would be spoken at once, rather than wait or be dropped.
    pub is_free_to_speak: bool,
    /// The number of the raise whose draws it used.
    pub raise: u64,
}

impl Choice {
    /// A choice that was taken apart to cross the C boundary.
    #[doc(hidden)]
    pub fn from_parts(rule_id: u64, raise: u64) -> Self {
        Self { rule_id, line_id: 0, score: Score::ZERO, is_free_to_speak: true, raise }
    }
}

/// A rule, the line that it picked, and whose line that is.
pub(crate) struct Answer<'a> {
    pub rule: Spot,
    pub pick: Pick,
    pub voice: &'a Character,
}

impl<'a> Moment<'a> {
    #[inline(always)]
    pub(crate) fn answer(&self, rule: Spot) -> Option<Answer<'a>> {
        let pick = self.pick(rule)?;
        let is_beat = self.engine.mounts.rule(rule).flags.has(RuleFlags::BEAT);
        Some(Answer {
            rule,
            voice: if is_beat { self.voice_of(pick.line()) } else { self.character }?,
            pick,
        })
    }

    #[inline]
    pub(crate) fn ruling(&self, answer: Option<&Answer<'_>>, cause: &Cause) -> (Ruling, Standing) {
        match (answer.map(|answer| answer.voice).or(self.character), self.concept) {
            (Some(voice), Some(concept)) => {
                self.engine.rule_on(voice, concept, answer.map(|it| it.rule), cause)
            }
            _ => (Ruling::Drop, cause.standing),
        }
    }

    pub(crate) fn outcome(&self, has_answer: bool, ruling: Ruling) -> Outcome {
        match ruling {
            Ruling::Wait(_) => Outcome::Waiting,
            _ if !has_answer => Outcome::Silence,
            Ruling::Drop => Outcome::Dropped,
            _ => Outcome::Spoken(Ticket(self.engine.state.serial.wrapping_add(1))),
        }
    }
}

impl Engine {
    fn preview(
        &self,
        scratch: &mut Scratch,
        request: &Request<'_>,
    ) -> Result<Option<Choice>, Error> {
        let moment = Moment::of(self, request, self.state.raises)?;
        Ok(moment.winner(scratch).and_then(|(rule, score)| {
            let answer = moment.answer(rule)?;
            Some(Choice {
                rule_id: self.mounts.rule(rule).id.get(),
                line_id: self.mounts.line(answer.pick.line()).id.get(),
                score,
                is_free_to_speak: matches!(
                    moment.ruling(Some(&answer), &Cause::default()).0,
                    Ruling::Speak | Ruling::Interrupt
                ),
                raise: self.state.raises,
            })
        }))
    }

    /// Queries in earnest. The count of raises moves on unless there is an error.
    #[inline]
    pub(crate) fn raise(
        &mut self,
        work: &mut Work,
        request: &Request<'_>,
        cause: &Cause,
    ) -> Result<Outcome, Error> {
        self.raise_with(work, request, cause, self.state.raises, &|moment, scratch| {
            Some(moment.winner(scratch)?.0)
        })
    }

    /// As [`Engine::raise`], with the draws of the raise numbered `raise`, and the rule that `find` gives.
    pub(crate) fn raise_with(
        &mut self,
        work: &mut Work,
        request: &Request<'_>,
        cause: &Cause,
        raise: u64,
        find: &dyn Fn(&Moment<'_>, &mut Scratch) -> Option<Spot>,
    ) -> Result<Outcome, Error> {
        self.vocabulary.check_word(request.concept)?;
        let mut moment = Moment::of(self, request, raise)?;
        moment.cause = Some(cause);
        let answer = find(&moment, &mut work.scratch).and_then(|rule| moment.answer(rule));
        let (ruling, standing) = moment.ruling(answer.as_ref(), cause);
        let outcome = moment.outcome(answer.is_some(), ruling);
        self.trace(&moment, outcome);

        match (ruling, &answer) {
            (Ruling::Wait(limit), _) => self.wait(request, cause, standing.priority, limit)?,
            (Ruling::Speak | Ruling::Interrupt, &Some(Answer { rule, ref pick, voice })) => {
                let plan = &mut work.plan;
                plan.clear();
                let mut line = moment.plan_line(plan, voice, rule, pick, standing)?;
                line.is_reaction = cause.is_reaction;
                moment.plan_opening_actions(plan, rule)?;
                if self.mounts.rule(rule).flags.has(RuleFlags::BEAT) {
                    moment.plan_beat(plan, rule, &mut line, cause)?;
                } else {
                    moment.plan_rule(plan, rule, cause.remembered)?;
                    moment.plan_sequel(plan, rule, standing)?;
                }
                self.commit(plan, pick, &line, (ruling == Ruling::Interrupt).then_some(cause))?;
            }
            _ => {}
        }
        self.state.raises = self.state.raises.wrapping_add(1);
        Ok(outcome)
    }

    fn wait(
        &mut self,
        request: &Request<'_>,
        cause: &Cause,
        priority: i32,
        limit: crate::Time,
    ) -> Result<(), Error> {
        self.state.agenda.check_room(1, request.facts.len())?;
        let standing = Standing { priority, ..cause.standing };
        let job =
            Job::Waiting { concept: request.concept, standing, is_reaction: cause.is_reaction };
        self.state
            .schedule(request.speaker, self.state.after(limit), job, request.facts)
            .remembered = cause.remembered;
        self.state.wake_at(self.state.now);
        Ok(())
    }
}

/// # Speaking
impl Runtime {
    /// Raises a concept on a speaker, and speaks the answer.
    pub fn raise(&mut self, request: &Request<'_>) -> Result<Outcome, Error> {
        let Request { speaker, concept, facts } = *request;
        self.recorded(
            || Call::Raise { speaker, concept, facts: facts.into() },
            |engine, work| engine.raise(work, request, &Cause::default()),
        )
    }

    /// Raises with the draws of an earlier preview.
    pub(crate) fn raise_as(&mut self, request: &Request<'_>, raise: u64) -> Result<Outcome, Error> {
        let find = |moment: &Moment<'_>, scratch: &mut Scratch| Some(moment.winner(scratch)?.0);
        self.engine.raise_with(&mut self.work, request, &Cause::default(), raise, &find)
    }

    /// What [`Runtime::raise`] would choose if it were called next. Changes nothing.
    pub fn preview(&mut self, request: &Request<'_>) -> Result<Option<Choice>, Error> {
        self.engine.preview(&mut self.work.scratch, request)
    }

    /// Previews each request into the same position of `choices`. To share a crowd between threads,
    /// give each a part of both slices and a scratch of its own, then [speak](Runtime::speak) the
    /// choices on the game thread. A speaker who is stale or parked gets `None`.
    pub fn preview_batch(
        &self,
        scratch: &mut Scratch,
        requests: &[Request<'_>],
        choices: &mut [Option<Choice>],
    ) -> Result<(), Error> {
        scratch.check(&self.engine)?;
        if choices.len() < requests.len() {
            return Err(Error::Invalid("there are more requests than places for choices"));
        }
        for (request, choice) in requests.iter().zip(choices) {
            *choice = self.engine.preview(scratch, request).ok().flatten();
        }
        Ok(())
    }

    /// Speaks what a preview of `request` chose, without matching again.
    ///
    /// If the rule has since been spent or unmounted, the outcome is silence; if the line has since
    /// been used, the rule picks another.
    pub fn speak(&mut self, request: &Request<'_>, choice: &Choice) -> Result<Outcome, Error> {
        let (Request { speaker, concept, facts }, Choice { rule_id: rule, raise, .. }) =
            (*request, *choice);
        let find = |moment: &Moment<'_>, _: &mut Scratch| {
            let mounts = &moment.engine.mounts;
            let spot = mounts.find_rule(rule)?;
            let is_clear = mounts.overrider(spot).is_none() && moment.quiet_until().is_none();
            (is_clear && moment.obstacle(spot).is_none()).then_some(spot)
        };
        self.recorded(
            || Call::Speak { speaker, concept, facts: facts.into(), rule, raise },
            |engine, work| engine.raise_with(work, request, &Cause::default(), raise, &find),
        )
    }
}
