//! Letting time pass: everything that falls due happens at its own moment, in a fixed order.

use super::{Cause, Standing};
use crate::persist::Call;
use crate::runtime::{Engine, Work};
use crate::state::{Job, Task};
use crate::{Capacity, Error, NEVER, Notice, Request, Runtime, SECOND, Speaker, Time, Word};

/// Followups that come within this of each other's start are in a rush.
const RUSH: Time = SECOND / 100;
/// How many followups one rush may hold.
const MAX_DEPTH: u32 = 32;
/// What the runtime may ask of its own accord at one moment, beyond a little for each speaker. A
/// request deep in a rush costs more, so that loops that fan out are stopped early.
const MAX_EFFORT: u32 = 4096;

#[derive(Clone, Copy)]
enum Event {
    Line(Speaker),
    Task(usize),
}

/// What an error does to an update.
pub(crate) enum Setback {
    /// Polling will make room, so the update stops here and the next goes on from here.
    Pause(Error),
    /// The step is given up, and the update goes on.
    Skip(Error),
}

impl Engine {
    pub(crate) fn setback(&self, error: Error) -> Setback {
        let needs_polling = matches!(error, Error::Full(Capacity::Cues | Capacity::Listeners));
        if needs_polling && !self.state.cues.queue.is_empty() {
            Setback::Pause(error)
        } else {
            Setback::Skip(error)
        }
    }

    /// The standing of a request that the runtime makes itself, or `None` if it is part of a loop.
    pub(crate) fn carry_on(&mut self, standing: Standing, concept: Word) -> Option<Standing> {
        let state = &mut self.state;
        let in_rush = standing.depth > 0 && state.now.saturating_sub(standing.since) < RUSH;
        let (depth, since) = if in_rush {
            (standing.depth.saturating_add(1), standing.since)
        } else {
            (1, state.now)
        };
        state.instant_effort = state.instant_effort.saturating_add(if depth > 3 { 64 } else { 1 });
        if depth > MAX_DEPTH
            || state.instant_effort > MAX_EFFORT + 4 * state.speakers.order.len() as u32
        {
            self.notify(Notice::FollowupLoop(self.vocabulary.word_name(concept)));
            return None;
        }
        Some(Standing { depth, since, ..standing })
    }

    #[inline]
    fn pass_time(&mut self, until: Time) {
        if until > self.state.now {
            (self.state.now, self.state.instant_effort) = (until, 0);
            if self.state.next_expiry <= until {
                self.expire_memory();
            }
        }
    }

    /// Lines come before tasks that are due at the same time, and otherwise the older comes first.
    fn next_event(&self) -> Option<(Event, Time)> {
        let lines = self
            .state
            .speakers
            .lines()
            .map(|(character, line)| (Event::Line(character.handle), line.due()));
        let task = self.state.agenda.earliest().map(|(position, due)| (Event::Task(position), due));
        lines.chain(task).min_by_key(|&(_, due)| due)
    }

    #[inline]
    fn advance(&mut self, work: &mut Work, elapsed: Time) -> Result<(), Error> {
        self.state.target = self.state.target.saturating_add(elapsed).min(NEVER - 1);
        if self.state.next_due <= self.state.target {
            return self.run_events(work);
        }
        self.pass_time(self.state.target);
        Ok(())
    }

    fn run_events(&mut self, work: &mut Work) -> Result<(), Error> {
        let mut result = Ok(());
        loop {
            let (next, now) = (self.next_event(), self.state.now);
            let due = next.map_or(NEVER, |(_, due)| due);
            let step = match next.filter(|_| due <= now) {
                Some((event, _)) => self.run_event(work, event),
                None => match self.next_in_turn(None).or_else(|| self.next_to_resume()) {
                    Some(position) => self.run_task(work, position, Self::take_turn),
                    None if due <= self.state.target => {
                        self.pass_time(due);
                        continue;
                    }
                    None => {
                        // Those who wait for quiet are looked at in every update, as speakers move.
                        let is_watched =
                            |task: &Task| matches!(task.job, Job::Waiting { .. } | Job::Talk(_));
                        self.state.next_due =
                            if self.state.agenda.tasks.iter().any(is_watched) { now } else { due };
                        self.pass_time(self.state.target);
                        return result;
                    }
                },
            };
            match step.map_err(|error| self.setback(error)) {
                Ok(()) => {}
                Err(Setback::Skip(error)) => result = result.and(Err(error)),
                Err(Setback::Pause(error)) => {
                    self.state.wake_at(now);
                    return Err(error);
                }
            }
        }
    }

    fn run_event(&mut self, work: &mut Work, event: Event) -> Result<(), Error> {
        let position = match event {
            Event::Line(speaker) => return self.step_line(work, speaker),
            Event::Task(position) => position,
        };
        // A conversation cannot keep a more urgent request waiting, and one whose limit is up
        // still has its turn if the turn has come.
        let outranking = match self.state.agenda.tasks[position].job {
            Job::Followup { standing, .. } => self.next_in_turn(Some(standing.priority)),
            Job::Waiting { .. } => self.next_in_turn(None),
            _ => None,
        };
        match outranking {
            Some(waiting) => self.run_task(work, waiting, Self::take_turn),
            None => self.run_task(work, position, Self::fall_due),
        }
    }

    /// Takes a task off the list to carry it out. `run` says whether it goes back on.
    pub(crate) fn run_task(
        &mut self,
        work: &mut Work,
        position: usize,
        run: fn(&mut Self, &mut Work, &mut Task) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let mut task = self.state.agenda.tasks.remove(position);
        let result = run(self, work, &mut task);
        if result.clone().unwrap_or_else(|error| matches!(self.setback(error), Setback::Pause(_))) {
            self.state.agenda.put_back(task);
        } else {
            self.state.agenda.recycle(task);
        }
        result.map(drop)
    }

    fn fall_due(&mut self, work: &mut Work, task: &mut Task) -> Result<bool, Error> {
        match task.job {
            Job::Followup { .. } => self.ask_followup(work, task)?,
            Job::Stimulus { concept, .. } => {
                let cause = Cause { is_reaction: true, ..Cause::default() };
                self.ask_own(work, task, concept, cause)?;
            }
            Job::Deed(deed) => self.do_deed(task.speaker, deed)?,
            Job::Waiting { concept, .. } => {
                self.notify(Notice::Lapsed(self.vocabulary.word_name(concept)))
            }
            Job::Talk(talk) => self.notify(Notice::Lapsed(self.vocabulary.word_name(talk.concept))),
        }
        Ok(false)
    }

    /// Raises `concept` on the task's own speaker, with its facts.
    pub(crate) fn ask_own(
        &mut self,
        work: &mut Work,
        task: &Task,
        concept: Word,
        cause: Cause,
    ) -> Result<(), Error> {
        if let Some(standing) = self.carry_on(cause.standing, concept) {
            self.raise(
                work,
                &Request::new(task.speaker, concept).with(&task.facts),
                &Cause { standing, ..cause },
            )?;
        }
        Ok(())
    }

    /// The most urgent waiting request, of a priority above `above`, that nothing now holds up.
    fn next_in_turn(&self, above: Option<i32>) -> Option<usize> {
        let ready = self.state.agenda.tasks.iter().enumerate().filter_map(|(position, task)| {
            let Job::Waiting { standing, is_reaction, .. } = task.job else { return None };
            let (speaker, cause) = (
                self.state.speakers.get(task.speaker).ok()?,
                Cause { standing, is_reaction, ..Cause::default() },
            );
            let is_ready = Some(standing.priority) > above
                && self.lines_in_the_way(speaker, &cause).next().is_none()
                && self.guard_over(speaker, &cause).is_none();
            is_ready.then_some((core::cmp::Reverse(standing.priority), position))
        });
        ready.min().map(|(_, position)| position)
    }

    fn take_turn(&mut self, work: &mut Work, task: &mut Task) -> Result<bool, Error> {
        let Job::Waiting { concept, standing, is_reaction } = task.job else {
            return self.resume_talk(work, task);
        };
        self.ask_own(
            work,
            task,
            concept,
            Cause { standing, remembered: task.remembered, is_reaction, ..Cause::default() },
        )?;
        Ok(false)
    }
}

/// # Time
impl Runtime {
    /// Lets time pass. Lines start and end, followups are asked and memory expires, each at its own
    /// moment within `elapsed`, so the length of a frame does not change what is said.
    ///
    /// If the cues fill up, it stops short with [`Error::Full`] and loses nothing: poll, and the
    /// next call (`advance(0)` will do) catches up. If a line needs some other capacity that is used
    /// up, that line goes unsaid, the rest of the update happens, and the error is returned.
    pub fn advance(&mut self, elapsed: Time) -> Result<(), Error> {
        // A signed difference that went below 0 would take the clock to the end of time.
        if elapsed.cast_signed() < 0 {
            return Err(Error::Invalid("the time that has passed is negative"));
        }
        self.recorded(|| Call::Advance { elapsed }, |engine, work| engine.advance(work, elapsed))
    }
}
