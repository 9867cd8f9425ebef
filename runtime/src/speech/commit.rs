//! Carries a plan out: first every check that can fail, then every change.

use super::{Cause, Pick, Plan, Speaking};
use crate::runtime::Engine;
use crate::state::{Asked, Job};
use crate::{Error, NEVER, Owner, Speaker, StopReason, Ticket};

impl Engine {
    /// Checks that there is room for all of `plan`. It may clear out cooldowns that are over.
    #[inline]
    pub(crate) fn check_plan(&mut self, plan: &Plan) -> Result<(), Error> {
        let speaker = plan.writes.iter().find_map(|write| write.owner);
        for owner in [None].into_iter().chain(speaker.map(Some)) {
            let (memory, capacity) = self.memory(owner.map_or(Owner::World, Owner::Speaker))?;
            let facts =
                plan.writes.iter().filter(|write| write.owner == owner).map(|write| write.fact);
            capacity.check(memory.table().has_room_for(facts))?;
        }
        let most_facts = plan.tasks.iter().map(|task| task.facts.len()).max();
        if let Some(most_facts) = most_facts {
            self.state.agenda.check_room(plan.tasks.len(), most_facts)?;
        }
        for opening in &plan.openings {
            self.state.scenes.check_room(plan.openings.len(), opening.members.len())?;
        }
        self.state.marks.make_room(&plan.marks, self.state.now)
    }

    /// Makes the changes in `plan`. Its tasks count from `line`, or with none from now.
    #[inline]
    pub(crate) fn apply_plan(&mut self, plan: &Plan, ticket: u64, line: Option<&Speaking>) {
        for write in &plan.writes {
            self.write_memory(write.owner, write.fact, write.origin);
        }
        for &(mark, value) in &plan.marks {
            self.state.marks.marks.insert(mark, value);
        }
        if let Some(speaker) = plan.abandoner {
            self.abandon_talks(speaker);
        }
        for opening in &plan.openings {
            self.state.begin_conversation(
                opening.name,
                opening.scene,
                &plan.members[opening.members.clone()],
            );
        }
        for planned in &plan.tasks {
            let (due, after_end) = match line {
                _ if matches!(planned.job, Job::Talk(_)) => (NEVER, None),
                Some(line) if planned.from_start => {
                    (line.starts.saturating_add(planned.delay), None)
                }
                Some(_) => (NEVER, Some(planned.delay)),
                None => (self.state.after(planned.delay), None),
            };
            let task = self.state.schedule(
                planned.speaker,
                due,
                planned.job,
                &plan.facts[planned.facts.clone()],
            );
            (task.ticket, task.after_end, task.remembered) =
                (ticket, after_end, planned.remembered);
        }
    }

    /// Speaks `line`, cutting off whoever is in its way if `interrupts`.
    #[inline]
    pub(crate) fn commit(
        &mut self,
        plan: &Plan,
        pick: &Pick,
        line: &Speaking,
        interrupts: Option<&Cause>,
    ) -> Result<Ticket, Error> {
        let state = &self.state;
        state.cues.check_room_for_line(state.speakers.busy.len())?;
        state.cues.check_room_for_listeners(state.speakers.order.len())?;
        if state.marks.check_room_for_lines(pick.deals().len()).is_err() {
            state.marks.check_room_for_lines(state.marks.lines_added_by(&self.mounts, pick))?;
        }
        self.check_plan(plan)?;

        let (ticket, speaker) = (self.state.next_serial(), line.take.speaker);
        if let Some(cause) = interrupts {
            self.cut_off_others(speaker, cause);
        }
        if self.stop_speaking(speaker, StopReason::Replaced) {
            self.state.agenda.cancel(|task| {
                matches!(task.job, Job::Followup { asked, standing, .. }
                    if asked == Asked::One(speaker) && standing.priority <= line.standing.priority)
            });
        }
        self.state.marks.use_lines(&self.mounts, pick);
        self.apply_plan(plan, ticket, Some(line));
        self.note_spoken(&line.take);
        self.begin_line(line);
        Ok(Ticket(ticket))
    }

    fn cut_off_others(&mut self, speaker: Speaker, cause: &Cause) {
        let mut position = 0;
        while let Some(&other) = self.state.speakers.busy.get(position) {
            let speakers = &self.state.speakers;
            let is_cut = speakers.get(speaker).ok().zip(speakers.get(other).ok()).is_some_and(
                |(own, theirs)| {
                    other != speaker
                        && theirs
                            .speaking
                            .as_ref()
                            .is_some_and(|line| self.is_in_the_way(own, cause, theirs, line))
                },
            );
            if !(is_cut && self.stop_speaking(other, StopReason::Interrupted)) {
                position += 1;
            }
        }
    }
}
