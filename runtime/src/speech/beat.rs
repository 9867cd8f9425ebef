//! Beats: lines spoken in a row, which survive interruption.
//!
//! A beat's rule spends and writes nothing until its point of no return. So a beat that is cut off
//! before that is replayed simply by making its query again, and one cut off after it never is.

use super::followup::would_be_answered;
use super::raise::{commit, steal_voices};
use super::{Engine, lines, talk};
use crate::agenda::{ActiveBeat, BeatPhase, Job, Next, Talk, Task};
use crate::choose::{self, Answer, Pick};
use crate::clock::NEVER;
use crate::cues::StopReason;
use crate::error::{Error, Refusal};
use crate::mounts::{Line, Rule, Spot};
use crate::notice::{Notice, UnsaidReason};
use crate::playback::Point;
use crate::precedence::{Cause, Precedence};
use crate::priority::{self, NextLine, budget};
use crate::request::{Outcome, Request};
use crate::state::{Context, State};

/// The beat that the line in `slot` belongs to, and its id in the agenda.
fn beat_of(state: &mut State, slot: u32) -> Option<(u32, &mut ActiveBeat)> {
    let (utterance, mounts) = (&state.playback.get(slot)?.utterance, &state.mounts);
    let (id, beat) = state.agenda.playing_beat(utterance.ticket)?;
    // A patch or reload may have moved the line within its beat.
    if let Some(rule) = mounts.resolve_rule(beat.rule) {
        let is_it = |line: Line<'_>| line.id() == utterance.line.id;
        if !mounts.beat_lines(rule).nth(beat.line as usize).is_some_and(is_it) {
            beat.line = mounts.beat_lines(rule).position(is_it).map_or(beat.line, |at| at as u32);
        }
    }
    Some((id, beat))
}

/// A beat's query as it stands now, and its rule, if that is still mounted.
fn query_of<'a>(
    state: &'a State,
    task: &'a Task,
    beat: &ActiveBeat,
) -> Option<(Context<'a>, Spot)> {
    let request = Request::new(task.speaker, beat.concept).with(&task.facts);
    Some((Context::next(state, &request).ok()?, state.mounts.resolve_rule(beat.rule)?))
}

fn line_of<'a>(state: &'a State, beat: &ActiveBeat, number: u32) -> Option<Line<'a>> {
    state.mounts.beat_lines(state.mounts.resolve_rule(beat.rule)?).nth(number as usize)
}

fn next_line_of<'a>(state: &'a State, beat: &ActiveBeat) -> Option<Line<'a>> {
    line_of(state, beat, beat.line.saturating_add(1))
}

/// Checks for the room that polling would make, before anything of the beat has changed.
fn check_cues_for_next_line(state: &State, task: &Task) -> Result<(), Refusal> {
    let Job::Beat(beat) = task.job else { return Ok(()) };
    state.cues.check_room_for_line()?;
    let voice =
        || choose::beat_speaker(&query_of(state, task, &beat)?.0, next_line_of(state, &beat)?);
    let voice = state.cues.lists_listeners().then(voice).flatten();
    voice.map_or(Ok(()), |voice| state.check_room_for_listeners(voice.slot, || None))
}

impl Engine {
    /// The line has reached the point of no return: its beat now counts as said, even if there is no
    /// room for all that it writes. That is reported.
    pub fn pass_point(&mut self, slot: u32) -> Result<(), Refusal> {
        let Self { state, plan, .. } = self;
        state.playback.change(slot, |line| line.point = Point::Elsewhere);
        let Some((id, beat)) = beat_of(state, slot).filter(|(_, beat)| !beat.passed) else {
            return Ok(());
        };
        beat.passed = true;
        let (beat, task) = (*beat, state.agenda.get(id));
        let Some((context, rule)) = query_of(state, task, &beat) else { return Ok(()) };
        plan.clear();
        let planned =
            plan.add_rule_effects(&context, Rule::new(&state.mounts, rule), task.remembered);
        let result = planned.and(plan.apply_what_fits(state));
        if let Err(Refusal(&Error::Full(capacity))) = result {
            let rule = state.mounts.rule_name(beat.rule);
            state.callbacks.notify(Notice::Unwritten { rule, capacity });
        }
        result
    }

    /// The line is ending. If it is its beat's last, the beat closes.
    pub(super) fn finish_beat_if_last(&mut self, slot: u32) -> Result<(), Refusal> {
        let Some((_, &mut beat)) = beat_of(&mut self.state, slot) else { return Ok(()) };
        if next_line_of(&self.state, &beat).is_some() {
            return Ok(());
        }
        let passed = self.pass_point(slot);
        let Some((id, _)) = beat_of(&mut self.state, slot) else { return passed };
        self.state.playback.change(slot, |line| line.in_beat = false);
        passed.and(self.run_task(id, Self::close_beat))
    }

    /// Issues what follows a beat, and is done with it.
    fn close_beat(&mut self, task: &mut Task) -> Result<bool, Refusal> {
        let (Self { state, plan, .. }, Job::Beat(beat)) = (self, task.job) else {
            return Ok(false);
        };
        let Some((context, rule)) = query_of(state, task, &beat) else {
            state.reporter().task(task, UnsaidReason::Unmounted);
            return Ok(false);
        };
        plan.clear();
        let planned = plan.add_closing(&context, rule, beat.precedence);
        if let Err(error) = planned.and_then(|()| plan.check(state)) {
            let (reporter, reason) = (state.reporter(), UnsaidReason::of(&error));
            match planned {
                Ok(()) => plan.tasks().for_each(|(who, job, _)| reporter.job(who, job, reason)),
                Err(_) => reporter.task(task, reason),
            }
            return Err(error);
        }
        plan.apply(state, task.ticket, None);
        Ok(false)
    }

    /// The quiet after one of a beat's lines is over.
    pub(super) fn continue_beat(&mut self, slot: u32) -> Result<(), Refusal> {
        let id = beat_of(&mut self.state, slot).map(|(id, _)| id);
        if let Some(id) = id {
            check_cues_for_next_line(&self.state, self.state.agenda.get(id))?;
        }
        self.state.remove_line(slot);
        id.map_or(Ok(()), |id| self.run_task(id, Self::speak_next_line))
    }

    fn speak_next_line(&mut self, task: &mut Task) -> Result<bool, Refusal> {
        let Job::Beat(beat) = task.job else { return Ok(false) };
        self.speak_line(task, beat, beat.line.saturating_add(1))
    }

    /// Goes on with the beat's line of this number. The task's job may still be a kept place.
    pub(super) fn speak_line(
        &mut self,
        task: &mut Task,
        beat: ActiveBeat,
        number: u32,
    ) -> Result<bool, Refusal> {
        let Self { state, plan, .. } = self;
        let (Some((context, rule)), Some(next)) =
            (query_of(state, task, &beat), line_of(state, &beat, number))
        else {
            return self.end_early(task, UnsaidReason::Unmounted);
        };
        let Some(speaker) = choose::beat_speaker(&context, next) else {
            let reason = UnsaidReason::NoVoice(next.name());
            state.reporter().task(task, reason);
            if let Some(talk) = Talk::among(&task.facts) {
                talk::give_back_once(state, talk);
                return Ok(false);
            }
            return if beat.passed { self.close_beat(task) } else { Ok(false) };
        };
        let paused = Job::Beat(ActiveBeat { phase: BeatPhase::Paused(speaker.handle), ..beat });
        let voice = budget::admit_next(state, speaker, beat.concept, beat.precedence.priority);
        let turn = priority::next_line(state, &beat.precedence, speaker.slot);
        if state.mounts.keeps_places()
            && Talk::position(&task.facts).is_some()
            && (turn != NextLine::Speak || voice.is_err() || talk::must_wait(state, task))
        {
            talk::hold(
                state,
                task,
                Next::Beat { rule: beat.rule, line: number, passed: beat.passed },
            );
            return Ok(true);
        }
        let stolen = match (turn, voice) {
            (NextLine::Speak, Ok(stolen)) => stolen,
            (NextLine::Pause, _) => {
                (task.job, task.due) = (paused, task.due.min(state.clock.after(beat.lapse)));
                return Ok(true);
            }
            (NextLine::BeInterrupted, _) | (_, Err(_)) => {
                task.interrupt_beat(state.clock.now());
                return Ok(true);
            }
        };
        plan.clear();
        let (pick, slot) = (Pick::of_line(next), speaker.slot);
        let answer = Answer { rule: Rule::new(&state.mounts, rule), pick, voice: speaker };
        let planned = plan.add_line(&context, &answer, beat.precedence);
        let checked = planned.and_then(|()| plan.check_with_line(state, slot));
        checked.inspect_err(|error| match state.cues.polling_cures(error) {
            true if matches!(task.job, Job::Beat(_)) => task.job = paused,
            true => {}
            false => state.reporter().task(task, UnsaidReason::of(error)),
        })?;
        let line = &mut plan.line;
        (line.in_beat, line.is_reaction) = (true, beat.is_reaction);
        line.point = Point::in_line(&state.mounts, rule, number);
        stolen.iter().for_each(|stolen| steal_voices(state, stolen));
        // Stopped here, the speaker's line takes no followup to that speaker with it.
        lines::stop(state, slot, StopReason::Replaced);
        commit(state, plan, slot, None);
        task.job = Job::Beat(ActiveBeat { line: number, phase: BeatPhase::Playing, ..beat });
        (task.ticket, task.due) = (plan.line.utterance.ticket, NEVER);
        Ok(true)
    }

    /// Gives up the rest of a beat. Past its point of no return, what follows it is still issued.
    fn end_early(&mut self, task: &mut Task, reason: UnsaidReason<'_>) -> Result<bool, Refusal> {
        let Job::Beat(beat) = task.job else { return Ok(false) };
        let is_mounted = self.state.mounts.resolve_rule(beat.rule).is_some();
        if !is_mounted || !beat.passed || next_line_of(&self.state, &beat).is_some() {
            let reason = match reason {
                _ if !is_mounted => UnsaidReason::Unmounted,
                UnsaidReason::NoAnswer => query_of(&self.state, task, &beat)
                    .and_then(|(context, rule)| choose::unmet(&context, rule))
                    .unwrap_or(reason),
                _ => reason,
            };
            self.state.reporter().task(task, reason);
        }
        if is_mounted && beat.passed { self.close_beat(task) } else { Ok(false) }
    }

    /// Goes on with a paused beat. Bridges back to an interrupted one, and the next time takes it up
    /// again.
    pub(super) fn resume_beat(&mut self, task: &mut Task) -> Result<bool, Refusal> {
        let Job::Beat(beat) = task.job else { return Ok(false) };
        let cause =
            Cause { precedence: Precedence { guard: None, ..beat.precedence }, ..Cause::default() };
        if beat.phase == BeatPhase::Interrupted && self.has_more_to_say(task, &beat) {
            let rejoined = self.raise_for_task(task, beat.rejoin, cause);
            // The beat does not go down with a bridge that there is no room for.
            if let Err(error) = rejoined
                && self.state.cues.polling_cures(&error)
            {
                return Err(error);
            }
            task.job = Job::Beat(ActiveBeat { phase: BeatPhase::Rejoining, ..beat });
            task.due = self.state.clock.after(beat.lapse.max(1));
            return Ok(true);
        }
        match (beat.passed, beat.phase) {
            (_, BeatPhase::Paused(_)) => self.speak_next_line(task),
            (true, _) => self.end_early(task, UnsaidReason::Skipped),
            (false, BeatPhase::Rejoining) => {
                let cause = Cause {
                    remembered: task.remembered,
                    is_reaction: beat.is_reaction,
                    resumes: !self.state.is_format_1,
                    ..cause
                };
                match self.raise_for_task(task, beat.concept, cause)? {
                    Outcome::Silence => self.end_early(task, UnsaidReason::NoAnswer),
                    _ => Ok(false),
                }
            }
            (false, _) => self.end_early(task, UnsaidReason::NoAnswer),
        }
    }

    /// Nobody should say "Where was I?" and then nothing.
    fn has_more_to_say(&mut self, task: &Task, beat: &ActiveBeat) -> bool {
        let Self { state, scratch, plan, .. } = self;
        let Some((context, rule)) = query_of(state, task, beat) else { return false };
        if !beat.passed {
            return choose::has_line(&context, scratch);
        }
        plan.clear();
        plan.add_closing(&context, rule, beat.precedence).is_ok()
            && would_be_answered(state, scratch, plan)
    }
}
