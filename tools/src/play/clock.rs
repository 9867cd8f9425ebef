//! Letting time pass in a session, which always comes to an end.

use super::Session;
use crate::{Failure, Result};
use sayso::{Capacity, Error, SECOND, Time};

/// Notices carry no time, so time passes in steps to put them in their place in the transcript.
const STEP: Time = SECOND / 10;
const HOUR: Time = 3600 * SECOND;
/// How many short steps one wait may take. After those, it goes by the hour.
const SHORT_STEPS: u64 = HOUR / STEP;
/// How many lines one command may bring before it is taken for a loop.
const MAX_LINES: usize = 10_000;

impl Session {
    /// Does all that is due now.
    pub(super) fn settle(&mut self) -> Result {
        self.step(0, self.transcript.len() + MAX_LINES)
    }

    pub(super) fn wait(&mut self, mut left: Time) -> Result {
        let (limit, mut steps) = (self.transcript.len() + MAX_LINES, 0);
        while left > 0 {
            let is_busy = !self.runtime.is_idle() || self.is_directing();
            let step = match is_busy {
                false => left,
                true if steps < SHORT_STEPS => left.min(STEP),
                true => left.min(HOUR),
            };
            let step = step.min(self.until_stage_is_due());
            self.step(step, limit)?;
            (left, steps) = (left - step, steps + 1);
        }
        Ok(())
    }

    pub(super) fn wait_for_quiet(&mut self) -> Result {
        let limit = self.transcript.len() + MAX_LINES;
        for _ in 0..SHORT_STEPS {
            if self.runtime.is_idle() {
                return Ok(());
            }
            self.step(STEP.min(self.until_stage_is_due()), limit)?;
        }
        Err(Failure::new("the talk is not over after an hour; do its followups form a loop?"))
    }

    fn step(&mut self, elapsed: Time, line_limit: usize) -> Result {
        self.control.steps += u64::from(elapsed > 0);
        if self.control.is_spent() {
            return Err(self.control.spent());
        }
        self.waited = self.waited.saturating_add(elapsed);
        // A command's cues come before the lines that they bring.
        self.collect_tracks();
        self.advance(elapsed, line_limit)?;
        self.update_story()?;
        while self.update_stage()? {
            self.advance(0, line_limit)?;
        }
        self.advance(0, line_limit)
    }

    fn advance(&mut self, mut elapsed: Time, line_limit: usize) -> Result {
        loop {
            let result = self.runtime.advance(std::mem::take(&mut elapsed));
            let cues = self.collect_news();
            if self.transcript.len() > line_limit {
                return Err(Failure::new(format_args!(
                    "stopped after {MAX_LINES} lines; do the followups form a loop?"
                )));
            }
            match result {
                Err(Error::Full(Capacity::Cues | Capacity::Listeners)) if cues > 0 => {}
                result => return Ok(result?),
            }
        }
    }
}
