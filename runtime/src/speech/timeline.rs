//! Letting time pass: everything that falls due happens at its own moment, in a fixed order.

use super::{Engine, actions, lines, talk};
use crate::agenda::{ActiveBeat, Job, Task};
use crate::clock::{SECOND, Time};
use crate::error::Refusal;
use crate::notice::{Notice, UnsaidReason};
use crate::playback::{ActiveLine, Phase, Point};
use crate::precedence::{Cause, Precedence};
use crate::priority::{Among, next_in_turn};
use crate::request::{Outcome, Request};
use crate::state::{EarshotCandidates, State};
use sayso_kernel::Word;

/// Followups that come within this of the first are one burst.
const BURST: Time = SECOND / 100;
/// How many followups one burst may hold.
const MAX_DEPTH: u32 = 32;
/// What the runtime may ask by itself at one moment, beyond a little for each speaker. A request
/// deep in a burst costs more, so that loops that fan out are stopped early.
const MAX_EFFORT: u32 = 4096;

#[derive(Clone, Copy)]
enum Event {
    /// By its speaker's slot.
    Line(u32),
    /// By its id in the agenda.
    Task(u32),
}

/// Lines come before tasks that are due at the same time, and otherwise the older comes first.
#[inline(always)]
fn next_event(state: &State) -> (Event, Time) {
    let (slot, due) = state.playback.earliest();
    match state.agenda.earliest() {
        Some((id, sooner)) if sooner < due => (Event::Task(id), sooner),
        _ => (Event::Line(slot), due),
    }
}

#[inline(always)]
fn pass_time(state: &mut State, until: Time) {
    if state.clock.move_to(until) {
        state.write_facts().expire(until);
        state.marks.expire(until);
    }
}

impl Engine {
    #[inline]
    pub fn advance(&mut self, elapsed: Time) -> Result<(), Refusal> {
        let target = self.state.clock.extend_target(elapsed);
        if self.state.clock.next_due() <= target {
            return self.run_until(target);
        }
        pass_time(&mut self.state, target);
        Ok(())
    }

    /// An error that polling cures stops the update, and the next goes on from there. After any
    /// other, that one step is given up.
    fn run_until(&mut self, target: Time) -> Result<(), Refusal> {
        let (mut result, State { agenda, callbacks, .. }) = (Ok(()), &mut self.state);
        // Nothing says when the game's answers about earshot have changed.
        if agenda.has_waiting() && callbacks.earshot_candidates() != EarshotCandidates::Nobody {
            agenda.wake_all();
        }
        loop {
            let state = &mut self.state;
            let ((event, due), now) = (next_event(state), state.clock.now());
            let is_waiting = state.agenda.has_waiting();
            let ready =
                (is_waiting && due > now).then(|| next_in_turn(state, Among::RequestsAndBeats));
            let step = if let Some(id) = ready.flatten() {
                self.run_task(id, Self::take_turn)
            } else if due <= target {
                pass_time(state, due);
                match event {
                    Event::Line(slot) => self.step_line(slot),
                    Event::Task(id) => self.step_task(id),
                }
            } else {
                // Any call may wake one that waits.
                state.clock.sleep_until(if is_waiting { now } else { due });
                pass_time(state, target);
                return result;
            };
            if let Err(error) = step {
                if self.state.cues.polling_cures(&error) {
                    self.state.clock.wake_now();
                    return Err(error);
                }
                result = result.and(Err(error));
            }
        }
    }

    /// Does the next thing that is due for a line.
    fn step_line(&mut self, slot: u32) -> Result<(), Refusal> {
        let state = &mut self.state;
        let Some(line) = state.playback.get(slot) else { return Ok(()) };
        match line.phase {
            Phase::Chosen => lines::start_chosen(state, slot)?,
            Phase::Started if line.reaches_point() <= state.clock.now() => self.pass_point(slot)?,
            Phase::Started if line.in_beat => self.finish_line(slot)?,
            Phase::Started => lines::end(state, slot),
            Phase::QuietUntil(_) if line.in_beat => self.continue_beat(slot)?,
            Phase::QuietUntil(_) => state.remove_line(slot),
        }
        Ok(())
    }

    /// The line ends even if there is no room for what its beat writes or issues. That is reported.
    pub fn finish_line(&mut self, slot: u32) -> Result<(), Refusal> {
        let Some(&ActiveLine { point, in_beat, .. }) = self.state.playback.get(slot) else {
            return Ok(());
        };
        let passed = if point == Point::Elsewhere { Ok(()) } else { self.pass_point(slot) };
        let finished = if in_beat { self.finish_beat_if_last(slot) } else { Ok(()) };
        lines::end(&mut self.state, slot);
        passed.and(finished)
    }

    #[inline(never)]
    fn step_task(&mut self, id: u32) -> Result<(), Refusal> {
        // A conversation cannot keep a more urgent request waiting, and one whose limit is up
        // still has its turn if the turn has come.
        let outranking = match self.state.agenda.get(id).job {
            Job::Followup { precedence, .. } => Some(Among::RequestsAbove(precedence.priority)),
            Job::Waiting { .. } => Some(Among::Requests),
            _ => None,
        };
        let outranking = outranking.filter(|_| self.state.agenda.has_waiting());
        match outranking.and_then(|among| next_in_turn(&mut self.state, among)) {
            Some(waiting) => self.run_task(waiting, Self::take_turn),
            None => self.run_task(id, Self::fall_due),
        }
    }

    /// Takes a task off the agenda to carry it out. `run` says whether it goes back on.
    pub(super) fn run_task(
        &mut self,
        id: u32,
        run: fn(&mut Self, &mut Task) -> Result<bool, Refusal>,
    ) -> Result<(), Refusal> {
        let mut task = self.state.agenda.take(id);
        let result = run(self, &mut task);
        let stays = result.unwrap_or_else(|error| self.state.cues.polling_cures(&error));
        self.state.agenda.put_back(id, task, stays);
        result.map(drop)
    }

    fn fall_due(&mut self, task: &mut Task) -> Result<bool, Refusal> {
        if self.state.mounts.keeps_places() && talk::hold_followup(&mut self.state, task) {
            return Ok(true);
        }
        match task.job {
            Job::Followup { .. } => self.ask_followup(task)?,
            Job::Kept(kept) => return self.resume_talk(task, kept),
            Job::Stimulus { concept, .. } => {
                self.raise_for_task(
                    task,
                    concept,
                    Cause { is_reaction: true, ..Cause::default() },
                )?;
            }
            Job::Action(action) => actions::perform(&mut self.state, task.speaker, action)?,
            Job::Waiting { concept, .. } | Job::Beat(ActiveBeat { concept, .. }) => {
                self.report_lapse(concept)
            }
        }
        Ok(false)
    }

    fn take_turn(&mut self, task: &mut Task) -> Result<bool, Refusal> {
        let Job::Waiting { concept, precedence, is_reaction, voice, .. } = task.job else {
            return self.resume_beat(task);
        };
        let cause =
            Cause { precedence, remembered: task.remembered, is_reaction, ..Cause::default() };
        if self.raise_for_task(task, concept, cause)? == Outcome::Silence && voice.is_some() {
            self.state.reporter().task(task, UnsaidReason::NoAnswer);
        }
        Ok(false)
    }

    pub(super) fn report_lapse(&self, concept: Word) {
        self.state.callbacks.notify(Notice::Lapsed(self.state.names.word_name(concept)));
    }

    /// Raises `concept` on the task's own speaker, with its facts. One that is in a loop is dropped.
    pub(super) fn raise_for_task(
        &mut self,
        task: &Task,
        concept: Word,
        cause: Cause,
    ) -> Result<Outcome, Refusal> {
        let Some(precedence) = self.deepen(cause.precedence, concept) else {
            return Ok(Outcome::Dropped);
        };
        let request = Request::new(task.speaker, concept).with(&task.facts);
        self.raise(&request, &Cause { precedence, ..cause })
    }

    /// Counts a request that the runtime makes by itself into its burst. `None` if it is in a loop.
    pub(super) fn deepen(&mut self, precedence: Precedence, concept: Word) -> Option<Precedence> {
        let (state, Precedence { depth, since, .. }) = (&mut self.state, precedence);
        let now = state.clock.now();
        let in_burst = depth > 0 && now.saturating_sub(since) < BURST;
        let (depth, since) = if in_burst { (depth.saturating_add(1), since) } else { (1, now) };
        let effort = state.clock.add_effort(if depth > 3 { 64 } else { 1 });
        if depth > MAX_DEPTH || effort > MAX_EFFORT + 4 * state.speakers.handles().len() as u32 {
            if state.clock.note_loop(concept.0) {
                state.callbacks.notify(Notice::FollowupLoop(state.names.word_name(concept)));
            }
            return None;
        }
        Some(Precedence { depth, since, ..precedence })
    }
}
