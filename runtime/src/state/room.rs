//! The checks for room that read several parts.

use super::State;
use crate::agenda::{DeferredAction, Job, Task};
use crate::error::{Capacity, Refusal};
use crate::labels::Label;
use crate::marks::Mark;
use crate::mounts::{Rule, Spot};

impl State {
    /// Checks for room to list who hears the speaker in `slot`: so many, if that is already `known`.
    #[inline]
    pub fn check_room_for_listeners(
        &self,
        slot: u32,
        known: impl FnOnce() -> Option<usize>,
    ) -> Result<(), Refusal> {
        if self.cues.has_room_for_listeners(self.speakers.handles().len()) {
            return Ok(());
        }
        let count = known().unwrap_or_else(|| self.count_hearers(slot));
        Capacity::Listeners.check(self.cues.has_room_for_listeners(count))
    }

    #[cold]
    fn count_hearers(&self, slot: u32) -> usize {
        self.speakers.all().filter(|it| self.hears(self.speakers.at(slot), it)).count()
    }

    pub fn marks_left_by(&self, rule: Spot) -> usize {
        let Rule { record, options, .. } = Rule::new(&self.mounts, rule);
        Mark::count_for(record.flags, options.cooldown.get())
    }

    /// Checks for room to set `marks` now and `later` more, beside those that beats under way will
    /// set at their points of no return.
    #[inline]
    pub fn check_room_for_marks(&self, marks: &[(Mark, u64)], later: usize) -> Result<(), Refusal> {
        let (count, tasks) = (marks.len() + later, self.agenda.tasks());
        if count == 0 || self.marks.has_ample_room(count + Mark::MOST_FOR_A_RULE * tasks.len()) {
            return Ok(());
        }
        self.count_room_for_marks(marks, later)
    }

    #[cold]
    fn count_room_for_marks(&self, marks: &[(Mark, u64)], later: usize) -> Result<(), Refusal> {
        let promised = self.agenda.tasks().iter().filter_map(|task| match task.job {
            Job::Beat(beat) if !beat.passed => self.mounts.resolve_rule(beat.rule),
            _ => None,
        });
        let promised: usize = promised.map(|rule| self.marks_left_by(rule)).sum();
        self.marks.check_room(marks, later + promised, self.clock.now())
    }

    pub fn set_mark(&mut self, mark: Mark, value: u64) -> Result<(), Refusal> {
        self.check_room_for_marks(&[(mark, value)], 0)?;
        self.marks.insert(&[(mark, value)], self.clock.now());
        Ok(())
    }

    /// The label with this text. If there is no room for it, those that nothing uses are freed.
    pub fn label(&mut self, text: &str) -> Result<Label, Refusal> {
        let label = self.names.label(text).or_else(|_| {
            self.free_labels();
            self.names.label(text)
        });
        self.mounts.learn_names(&self.names);
        label
    }

    pub fn free_labels(&mut self) {
        let given = self.speakers.all().filter_map(|speaker| speaker.status.label);
        let learnt = self.marks.holding(self.clock.now()).filter_map(|(mark, value)| {
            matches!(mark, Mark::Knows { .. }).then_some(Label(value as u32))
        });
        let coming = self.agenda.tasks().iter().filter_map(|task: &Task| match task.job {
            Job::Action(DeferredAction::Introduce { label, .. }) => Some(label),
            _ => None,
        });
        self.names.keep_labels(given.chain(learnt).chain(coming).chain(self.cues.labels()));
    }
}
