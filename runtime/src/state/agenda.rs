//! What is yet to happen: followups, requests that wait, stimuli, and beats under way.

use crate::error::reserved;
use crate::scenes::{Deed, Talk};
use crate::speech::Standing;
use crate::{Capacity, Config, Error, Fact, Speaker, Time, Word};
use alloc::vec::Vec;

/// Who a followup asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asked {
    One(Speaker),
    Any,
    /// Those before `next`, in the order they were added, have been asked.
    All {
        next: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Job {
    /// The task's speaker asks someone to answer.
    Followup {
        asked: Asked,
        concept: Word,
        standing: Standing,
    },
    /// The task's speaker will be asked when it is quiet. It gives up when the task falls due.
    Waiting {
        concept: Word,
        standing: Standing,
        is_reaction: bool,
    },
    /// The task's speaker will react. Until `held_from` it has not noticed; from then until the
    /// task falls due, it waits for a safe moment.
    Stimulus {
        concept: Word,
        held_from: Time,
    },
    Deed(Deed),
    /// A beat. It falls due when it lapses.
    Talk(Talk),
}

pub(crate) struct Task {
    /// Orders tasks that fall due together.
    pub serial: u64,
    pub speaker: Speaker,
    /// The line that issued it, which cancels it if cut off. 0 if none did.
    pub ticket: u64,
    /// While that line's end is unknown: how long after it the task falls due.
    pub after_end: Option<Time>,
    pub due: Time,
    pub job: Job,
    pub facts: Vec<Fact>,
    /// How many of the last `facts` the world remembers if the respondent speaks.
    pub remembered: u32,
}

pub(crate) struct Agenda {
    /// In order of serial.
    pub tasks: Vec<Task>,
    /// One for each task that there is room for.
    spare: Vec<Vec<Fact>>,
    capacity: usize,
    facts_capacity: usize,
}

impl Agenda {
    pub fn new(config: &Config) -> Result<Self, Error> {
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
        })
    }

    #[inline]
    pub fn check_room(&self, tasks: usize, most_facts: usize) -> Result<(), Error> {
        Capacity::Pending.check(self.tasks.len() + tasks <= self.capacity)?;
        Capacity::PendingFacts.check(most_facts <= self.facts_capacity)
    }

    /// A copy of `facts` for a new task. The caller has checked that there is room.
    #[inline]
    pub fn hold(&mut self, facts: &[Fact]) -> Vec<Fact> {
        let mut held = self.spare.pop().unwrap_or_default();
        held.extend_from_slice(facts);
        held
    }

    /// Takes back the room of a task that is off the list.
    #[inline]
    pub fn recycle(&mut self, mut task: Task) {
        task.facts.clear();
        self.spare.push(task.facts);
    }

    /// Returns a task to its place in the list.
    pub fn put_back(&mut self, task: Task) {
        let at = self.tasks.partition_point(|other| other.serial < task.serial);
        self.tasks.insert(at, task);
    }

    #[inline]
    pub fn cancel(&mut self, mut cancelled: impl FnMut(&mut Task) -> bool) {
        for mut task in self.tasks.extract_if(.., &mut cancelled) {
            task.facts.clear();
            self.spare.push(task.facts);
        }
    }

    /// The position of the task that falls due first.
    #[inline]
    pub fn earliest(&self) -> Option<(usize, Time)> {
        self.tasks.iter().map(|task| task.due).enumerate().min_by_key(|&(_, due)| due)
    }
}

impl super::State {
    /// Adds a task that no line issued.
    pub fn schedule(&mut self, speaker: Speaker, due: Time, job: Job, facts: &[Fact]) -> &mut Task {
        let (serial, facts) = (self.next_serial(), self.agenda.hold(facts));
        self.wake_at(due);
        let at = self.agenda.tasks.len();
        self.agenda.tasks.push(Task {
            serial,
            speaker,
            ticket: 0,
            after_end: None,
            due,
            job,
            facts,
            remembered: 0,
        });
        &mut self.agenda.tasks[at]
    }
}
