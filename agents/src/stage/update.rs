//! Catching up with the runtime: its mounts, its speakers, its lines and its clock.

use super::format::Kind;
use super::perform::Performer;
use super::schedule::View;
use super::state::{NEVER, Phase, Reason};
use super::{Stage, speech};
use core::ops::Range;
use sayso::library::Setup;
use sayso::{Capacity, Error, Runtime, wire};

/// # Time
impl Stage {
    /// Brings every performance up to the runtime's clock. Call it after each [`Runtime::advance`].
    /// It allocates only after a mount, an unmount or a reload.
    ///
    /// If the cues fill up, it stops short with [`Error::Full`] and loses nothing: poll, and call it
    /// again.
    pub fn update(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        self.catch_up(runtime, 0..self.runs.len())?;
        self.shared.error.take().map_or(Ok(()), Err)?;
        if self.is_behind(runtime) { Err(Error::Full(Capacity::Cues)) } else { Ok(()) }
    }

    /// It notices the ends of lines only in `slots`.
    pub(super) fn catch_up(
        &mut self,
        runtime: &mut Runtime,
        slots: Range<usize>,
    ) -> Result<(), Error> {
        if !self.repertoire.is_current(runtime) {
            let saved = wire::decode(&self.to_bytes()?)?;
            let mut new = Self::build(&mut Setup::new(runtime), self.config, saved)?;
            new.shared.choices = self.shared.choices.take();
            new.shared.error = new.shared.error.or(self.shared.error.take());
            *self = new;
            // What an unmount ends, ends now.
            for run in self.runs.iter_mut().filter(|run| run.id != 0 && run.ending.is_some()) {
                run.clock = runtime.now();
            }
        }
        self.notice_removals(runtime);
        for at in (0..self.talking.len()).rev() {
            let slot = self.talking[at] as usize;
            if slots.contains(&slot) && !self.listen(runtime, slot) {
                self.runs[slot].is_talking = false;
                self.talking.swap_remove(at);
            }
        }
        self.make_moves(runtime);
        Ok(())
    }

    /// Speakers are listed in the order they were added, so the last keeps its place unless one goes.
    fn notice_removals(&mut self, runtime: &Runtime) {
        let all = runtime.speakers();
        let seen = core::mem::replace(&mut self.speakers, all.last().map(|&it| (all.len(), it)));
        if seen.is_some_and(|(count, last)| all.get(count - 1) == Some(&last)) {
            return;
        }
        for slot in 0..self.runs.len() {
            for player in 0..self.runs[slot].cast.len() {
                let (run, member) = (&self.runs[slot], self.runs[slot].cast[player]);
                if run.id != 0 && member.is_present && runtime.find_speaker(member.id).is_none() {
                    let is_behind = View::new(run, &self.repertoire)
                        .next()
                        .is_some_and(|it| it.0 < runtime.now());
                    if !is_behind {
                        self.runs[slot].clock = runtime.now();
                    }
                    self.dismiss(slot, player);
                    self.reschedule(slot);
                }
            }
        }
    }

    pub(super) fn dismiss(&mut self, slot: usize, player: usize) {
        let run = &mut self.runs[slot];
        run.cast[player].is_present = false;
        if run.cast.iter().all(|member| !member.is_present) {
            run.ending.get_or_insert(Reason::Gone);
        }
    }

    /// Notes the lines that are over, and lets those that wait try again. Returns whether any goes on.
    fn listen(&mut self, runtime: &Runtime, slot: usize) -> bool {
        let (mut goes_on, mut is_due) = (false, false);
        for frame in 0..self.runs[slot].frames.len() {
            for action in 0..self.runs[slot].frames[frame].steps.len() {
                let step = self.runs[slot].frames[frame].steps[action];
                if step.phase == Phase::Queued {
                    self.runs[slot].frames[frame].steps[action].until = runtime.now();
                    (goes_on, is_due) = (true, true);
                } else if step.phase == Phase::Running && step.rule.is_some() && step.until == NEVER
                {
                    let view = View::new(&self.runs[slot], &self.repertoire);
                    let talker = speech::talker(view, (frame, action), runtime);
                    let step = &mut self.runs[slot].frames[frame].steps[action];
                    match talker {
                        Some(talker) => (step.talker, goes_on) = (talker as u32, true),
                        None => (step.until, is_due) = (runtime.now(), true),
                    }
                }
            }
        }
        if is_due {
            self.reschedule(slot);
        }
        goes_on
    }

    pub(super) fn is_behind(&self, runtime: &Runtime) -> bool {
        self.next_due().is_some_and(|due| due <= runtime.now())
    }

    /// Follows a change that the game has made to a performance.
    pub(super) fn go_on(&mut self, runtime: &mut Runtime, slot: usize) {
        if !self.is_behind(runtime) {
            self.runs[slot].clock = runtime.now();
        }
        self.reschedule(slot);
        self.make_moves(runtime);
    }

    fn make_moves(&mut self, runtime: &mut Runtime) {
        while let Some((_, slot)) = self.due.first().filter(|&(due, _)| due <= runtime.now())
            && self.shared.cues.len() < self.config.cues as usize
        {
            let Self { runs, repertoire, shared, .. } = self;
            if let Some((time, next)) = View::new(&runs[slot], repertoire).next() {
                Performer { run: &mut runs[slot], repertoire, shared, runtime }.make(time, next);
            }
            self.reschedule(slot);
        }
    }

    pub(super) fn reschedule(&mut self, slot: usize) {
        let run = &self.runs[slot];
        if run.id == 0 {
            return self.due.set(slot, NEVER);
        }
        let view = View::new(run, &self.repertoire);
        self.due.set(slot, view.next().map_or(NEVER, |(due, _)| due));
        let mut running =
            view.steps().filter(|(.., step)| matches!(step.phase, Phase::Running | Phase::Queued));
        if !run.is_talking && running.any(|(_, _, action, _)| matches!(action.kind, Kind::Say(_))) {
            drop(running);
            self.runs[slot].is_talking = true;
            self.talking.push(slot as u32);
        }
    }
}
