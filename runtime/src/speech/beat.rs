//! Beats: lines spoken in a row, which survive interruption.
//!
//! A beat's rule spends and writes nothing until its point of no return. So a beat that is cut off
//! before that is replayed simply by making its query again, and one cut off after it never is.

use super::Engine;
use super::followup::would_be_answered;
use super::raise::commit;
use crate::agenda::{ActiveBeat, BeatPhase, Job, Task};
use crate::choose::{self, Answer, Pick};
use crate::error::Error;
use crate::mounts::Spot;
use crate::playback::Point;
use crate::precedence::{Cause, Precedence};
use crate::request::Request;
use crate::state::{Context, State};

/// The beat that the line in `slot` belongs to, and its position in the agenda.
fn beat_of(state: &mut State, slot: u32) -> Option<(usize, &mut ActiveBeat)> {
    let (utterance, mounts) = (&state.playback.get(slot)?.utterance, &state.mounts);
    let (position, beat) = state.agenda.playing_beat(utterance.ticket)?;
    // A patch or reload may have moved the line within its beat.
    if let Some(rule) = mounts.resolve_rule(beat.rule) {
        let is_it = |line| mounts.line(line).id.get() == utterance.line.id;
        if !mounts.beat_lines(rule).nth(beat.line as usize).is_some_and(is_it) {
            beat.line = mounts.beat_lines(rule).position(is_it).map_or(beat.line, |at| at as u32);
        }
    }
    Some((position, beat))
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

impl Engine {
    /// The line has reached the point of no return: its beat now counts as said.
    pub fn pass_point(&mut self, slot: u32) -> Result<(), Error> {
        let Self { state, plan, .. } = self;
        if let Some(line) = state.playback.get_mut(slot) {
            line.point = Point::Elsewhere;
        }
        let Some((position, beat)) = beat_of(state, slot).filter(|(_, beat)| !beat.passed) else {
            return Ok(());
        };
        beat.passed = true;
        let (beat, task) = (*beat, &state.agenda.tasks()[position]);
        let Some((context, rule)) = query_of(state, task, &beat) else { return Ok(()) };
        plan.clear();
        plan.add_rule_effects(&context, rule, task.remembered)?;
        plan.check(state).map(|()| plan.apply(state, 0, None))
    }

    /// The line is ending. If it is its beat's last, the beat closes.
    pub(super) fn finish_beat_if_last(&mut self, slot: u32) -> Result<(), Error> {
        let Some((_, &mut beat)) = beat_of(&mut self.state, slot) else { return Ok(()) };
        let mounts = &self.state.mounts;
        let has_more = |rule| mounts.beat_lines(rule).nth(beat.line as usize + 1).is_some();
        if mounts.resolve_rule(beat.rule).is_some_and(has_more) {
            return Ok(());
        }
        let passed = self.pass_point(slot);
        let Some((position, _)) = beat_of(&mut self.state, slot) else { return passed };
        if let Some(line) = self.state.playback.get_mut(slot) {
            line.in_beat = false;
        }
        passed.and(self.run_task(position, Self::close_beat))
    }

    /// Issues what follows a beat, and is done with it.
    fn close_beat(&mut self, task: &mut Task) -> Result<bool, Error> {
        let (Self { state, plan, .. }, Job::Beat(beat)) = (self, task.job) else {
            return Ok(false);
        };
        let Some((context, rule)) = query_of(state, task, &beat) else { return Ok(false) };
        plan.clear();
        plan.add_closing(&context, rule, beat.precedence)?;
        plan.check(state)?;
        plan.apply(state, task.ticket, None);
        Ok(false)
    }

    /// The quiet after one of a beat's lines is over.
    pub(super) fn continue_beat(&mut self, slot: u32) -> Result<(), Error> {
        let position = beat_of(&mut self.state, slot).map(|(position, _)| position);
        match self.state.check_room_for_line() {
            Err(error) if self.state.cues.polling_cures(&error) => return Err(error),
            _ => self.state.playback.remove(slot),
        }
        position.map_or(Ok(()), |position| self.run_task(position, Self::speak_next_line))
    }

    fn speak_next_line(&mut self, task: &mut Task) -> Result<bool, Error> {
        let Job::Beat(beat) = task.job else { return Ok(false) };
        let Self { state, plan, .. } = self;
        let Some((context, rule)) = query_of(state, task, &beat) else { return Ok(false) };
        let number = beat.line.saturating_add(1);
        let next = state.mounts.beat_lines(rule).nth(number as usize);
        let Some((next, speaker)) =
            next.and_then(|it| Some((it, choose::beat_speaker(&context, it)?)))
        else {
            return if beat.passed { self.close_beat(task) } else { Ok(false) };
        };
        if state.playback.get(speaker.slot).is_some() {
            task.interrupt_beat(state.clock.now());
            return Ok(true);
        }
        plan.clear();
        let answer = Answer { rule, pick: Pick::of_line(next), slot: speaker.slot };
        let mut line = plan.add_line(&context, &answer, beat.precedence)?;
        (line.in_beat, line.is_reaction) = (true, beat.is_reaction);
        line.point = Point::in_line(&state.mounts, rule, number);
        commit(state, plan, &answer, &line, None)?;
        (task.ticket, task.job) =
            (line.utterance.ticket, Job::Beat(ActiveBeat { line: number, ..beat }));
        Ok(true)
    }

    /// Bridges back to an interrupted beat, and the next time takes it up again.
    pub(super) fn resume_beat(&mut self, task: &mut Task) -> Result<bool, Error> {
        let Job::Beat(beat) = task.job else { return Ok(false) };
        let cause =
            Cause { precedence: Precedence { guard: None, ..beat.precedence }, ..Cause::default() };
        if beat.phase == BeatPhase::Interrupted && self.has_more_to_say(task, &beat) {
            self.raise_for_task(task, beat.rejoin, cause)?;
            task.job = Job::Beat(ActiveBeat { phase: BeatPhase::Rejoining, ..beat });
            task.due = self.state.clock.after(beat.lapse.max(1));
            return Ok(true);
        }
        match (beat.passed, beat.phase) {
            (true, _) => return self.close_beat(task),
            (false, BeatPhase::Rejoining) => {
                let cause =
                    Cause { remembered: task.remembered, is_reaction: beat.is_reaction, ..cause };
                self.raise_for_task(task, beat.concept, cause)?;
            }
            (false, _) => self.report_lapse(beat.concept),
        }
        Ok(false)
    }

    /// Nobody should say "Where was I?" and then nothing.
    fn has_more_to_say(&mut self, task: &Task, beat: &ActiveBeat) -> bool {
        let Self { state, scratch, plan } = self;
        let Some((context, rule)) = query_of(state, task, beat) else { return false };
        if !beat.passed {
            return choose::has_line(&context, scratch);
        }
        plan.clear();
        plan.add_closing(&context, rule, beat.precedence).is_ok()
            && would_be_answered(state, scratch, plan)
    }
}
