//! What is yet to happen: followups, requests that wait, stimuli, and beats under way.

mod task;

pub(crate) use task::{ActiveBeat, BeatPhase, Claim, DeferredAction, Job, Respondents, Task};

use crate::clock::Time;
use crate::config::Config;
use crate::error::{Capacity, Refusal};
use crate::speakers::Speaker;
use crate::storage::reserved;
use alloc::vec::Vec;
use sayso_kernel::Fact;

pub(crate) struct Agenda {
    /// In order of serial.
    tasks: Vec<Task>,
    /// A list of facts for each task that there is room for.
    spare: Vec<Vec<Fact>>,
    capacity: usize,
    facts_capacity: usize,
    /// No claim has a higher priority, so most requests need not look for one.
    top_claim: i32,
}

impl Agenda {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        // A task that is being carried out is off the list but keeps its facts: hence one more.
        let mut spare = reserved(config.pending + 1)?;
        for _ in 0..=config.pending {
            spare.push(reserved(config.pending_facts)?);
        }
        Ok(Self {
            tasks: reserved(config.pending + 1)?,
            spare,
            capacity: config.pending as usize,
            facts_capacity: config.pending_facts as usize,
            top_claim: i32::MIN,
        })
    }

    /// Oldest first.
    #[inline]
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The position of the task that falls due first.
    #[inline]
    pub fn earliest(&self) -> Option<(usize, Time)> {
        self.tasks.iter().map(|task| task.due).enumerate().min_by_key(|&(_, due)| due)
    }

    /// Whether some task waits for quiet, and so must be looked at in every update, as speakers move.
    pub fn waits_for_quiet(&self) -> bool {
        self.tasks.iter().any(|task| matches!(task.job, Job::Waiting { .. } | Job::Beat(_)))
    }

    #[inline]
    pub fn may_have_claims_above(&self, priority: i32) -> bool {
        priority < self.top_claim
    }

    #[inline]
    fn note_claim(&mut self, claim: Option<Claim>) {
        if let Some(claim) = claim {
            self.top_claim = self.top_claim.max(claim.priority);
        }
    }

    /// Call it when no task waits for quiet.
    #[inline]
    pub fn forget_claims(&mut self) {
        self.top_claim = i32::MIN;
    }

    /// Latest first, so that interruptions of interruptions unwind in order.
    pub fn interrupted_beats(&self) -> impl Iterator<Item = (usize, &Task)> {
        let tasks = self.tasks.iter().enumerate().rev();
        tasks.filter(
            |(_, task)| matches!(task.job, Job::Beat(beat) if beat.phase != BeatPhase::Playing),
        )
    }

    /// The beat that is playing the line with this ticket, and its position.
    pub fn playing_beat(&mut self, ticket: u64) -> Option<(usize, &mut ActiveBeat)> {
        self.tasks.iter_mut().enumerate().find_map(|(position, task)| match &mut task.job {
            Job::Beat(beat) if task.ticket == ticket && beat.phase == BeatPhase::Playing => {
                Some((position, beat))
            }
            _ => None,
        })
    }

    #[inline]
    pub fn check_room(&self, tasks: usize, most_facts: usize) -> Result<(), Refusal> {
        Capacity::Pending.check(self.tasks.len() + tasks <= self.capacity)?;
        Capacity::PendingFacts.check(most_facts <= self.facts_capacity)
    }

    /// Adds `task` with a copy of `facts` in place of its own. The caller has checked for room.
    #[inline]
    pub fn add(&mut self, task: &Task, facts: &[Fact]) {
        let mut held = self.spare.pop().unwrap_or_default();
        held.extend_from_slice(facts);
        self.note_claim(task.claim());
        self.tasks.push(Task { facts: held, ..*task });
    }

    /// Takes a task off the list. It must come back to [`Agenda::put_back`] or [`Agenda::recycle`].
    #[inline]
    pub fn take(&mut self, position: usize) -> Task {
        self.tasks.remove(position)
    }

    /// Returns a task to its place in the list.
    pub fn put_back(&mut self, task: Task) {
        let at = self.tasks.partition_point(|other| other.serial < task.serial);
        self.note_claim(task.claim());
        self.tasks.insert(at, task);
    }

    /// Takes back the room of a task that is off the list.
    #[inline]
    pub fn recycle(&mut self, mut task: Task) {
        task.facts.clear();
        self.spare.push(task.facts);
    }

    /// Cancels all that the speaker was to say. Its deferred actions stand.
    pub fn cancel_speech_of(&mut self, speaker: Speaker, lost: impl Fn(&Task)) {
        self.cancel(|task| task.speaker == speaker && !matches!(task.job, Job::Action(_)), lost);
    }

    /// Cancels the followups aimed at the speaker alone, of `priority` or lower.
    pub fn cancel_followups_to(&mut self, speaker: Speaker, priority: i32, lost: impl Fn(&Task)) {
        let is_aimed = |task: &mut Task| {
            matches!(task.job, Job::Followup { asked, precedence, .. }
                if asked == Respondents::One(speaker) && precedence.priority <= priority)
        };
        self.cancel(is_aimed, lost);
    }

    /// Keeps each followup to `all` at its place among `roster`, from which `speaker` is to go.
    pub fn skip_removed(&mut self, speaker: Speaker, roster: &[Speaker]) {
        for task in &mut self.tasks {
            if let Job::Followup { asked: Respondents::All { next }, .. } = &mut task.job
                && roster.iter().take(*next as usize).any(|&other| other == speaker)
            {
                *next -= 1;
            }
        }
    }

    /// Gives due times to the tasks that count from the end of the line with this ticket.
    #[inline]
    pub fn line_ended(&mut self, ticket: u64, now: Time) {
        for task in self.tasks.iter_mut().filter(|task| task.ticket == ticket) {
            if let Some(delay) = task.after_end.take() {
                task.due = now.saturating_add(delay);
            }
        }
    }

    /// Cancels what the line with this ticket issued to fall due from `unmet` on, unless it survives
    /// a cut.
    pub fn line_cut(
        &mut self,
        ticket: u64,
        [now, unmet]: [Time; 2],
        cancels_beat: bool,
        lost: impl Fn(&Task),
    ) {
        let is_cancelled = |task: &mut Task| match task.job {
            _ if task.ticket != ticket || task.due < unmet => false,
            Job::Beat(_) => cancels_beat,
            Job::Action(action) if action.survives_a_cut() => {
                (task.due, task.after_end) = (now, None);
                false
            }
            _ => true,
        };
        self.cancel(is_cancelled, lost);
    }

    pub fn interrupt_beat(&mut self, ticket: u64, now: Time) {
        for position in 0..self.tasks.len() {
            if self.tasks[position].ticket == ticket {
                self.tasks[position].interrupt_beat(now);
                self.note_claim(self.tasks[position].claim());
            }
        }
    }

    /// Makes the stimuli that the speaker has noticed and is holding fall due now.
    pub fn release_stimuli(&mut self, speaker: Speaker, now: Time) {
        for task in self.tasks.iter_mut().filter(|task| task.speaker == speaker) {
            if matches!(task.job, Job::Stimulus { held_from, .. } if held_from <= now) {
                task.due = now;
            }
        }
    }

    #[inline]
    fn cancel(&mut self, mut cancelled: impl FnMut(&mut Task) -> bool, lost: impl Fn(&Task)) {
        for mut task in self.tasks.extract_if(.., &mut cancelled) {
            lost(&task);
            task.facts.clear();
            self.spare.push(task.facts);
        }
    }
}
