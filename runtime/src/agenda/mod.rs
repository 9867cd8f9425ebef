//! What is yet to happen: followups, requests that wait, stimuli, and beats under way.
//!
//! Tasks are indexed by due time, speaker and ticket, so no step looks at one that it does not touch.

mod talk;
mod task;
mod turns;

pub(crate) use talk::{Kept, KeptPhase, Next, Talk};
pub(crate) use task::{ActiveBeat, BeatPhase, Claim, DeferredAction, Job, Respondents, Task};
pub(crate) use turns::Obstacle;

use crate::clock::Time;
use crate::config::Config;
use crate::error::{Capacity, Refusal};
use crate::speakers::Speaker;
use crate::storage::{Chains, Gauge, Heap, reserved, room};
use alloc::vec::Vec;
use sayso_kernel::Fact;
use turns::Turns;

/// The ways to find tasks. Each gives them oldest first.
#[derive(Clone, Copy)]
enum Index {
    Speaker,
    /// See [`Task::voice`].
    Voice,
    Ticket,
}

pub(crate) struct Agenda {
    /// A task's position here is its id. A vacant place keeps its room for facts.
    places: Vec<Task>,
    vacant: Vec<u32>,
    /// Every task that is on the agenda, by due time and then serial.
    due: Heap,
    indexes: [Chains; 3],
    turns: Turns,
    beats: usize,
    /// How many followups to `all` have stopped part of the way round.
    unfinished_rounds: usize,
    /// No claim has a higher priority, so most requests need not look for one.
    top_claim: i32,
    pub room: Gauge,
    pub room_for_facts: Gauge,
}

impl Agenda {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        // A task that is being carried out is off the agenda but keeps its place: hence one more.
        let count = config.pending + 1;
        let (mut places, mut vacant) = (reserved(count)?, reserved(count)?);
        for id in (0..count).rev() {
            places.push(Task { facts: reserved(config.pending_facts)?, ..Task::BLANK });
            vacant.push(id);
        }
        let by_speaker = || Chains::new(config.speakers, count);
        Ok(Self {
            places,
            vacant,
            due: Heap::new(count)?,
            indexes: [by_speaker()?, by_speaker()?, Chains::new(count, count)?],
            turns: Turns::new(config.speakers, count)?,
            beats: 0,
            unfinished_rounds: 0,
            top_claim: i32::MIN,
            room: Gauge::new(Capacity::Pending, config.pending),
            room_for_facts: Gauge::new(Capacity::PendingFacts, config.pending_facts),
        })
    }

    pub fn bytes(config: &Config) -> u64 {
        let count = config.pending + 1;
        u64::from(count) * (room::<Task>(1) + room::<u32>(1) + room::<Fact>(config.pending_facts))
            + Heap::bytes(count)
            + 2 * Chains::bytes(config.speakers, count)
            + Chains::bytes(count, count)
            + Turns::bytes(config.speakers, count)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.due.len()
    }

    pub fn beat_count(&self) -> usize {
        self.beats
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Task {
        &self.places[id as usize]
    }

    /// In no order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.due.items()
    }

    /// One of [`Agenda::tasks`].
    pub fn nth(&self, nth: usize) -> &Task {
        self.get(self.due.nth(nth))
    }

    /// In no order.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = &Task> + Clone {
        self.ids().map(|id| self.get(id))
    }

    /// The tasks whose speaker or voice is in this slot. One may come twice.
    pub fn involving(&self, slot: u32) -> impl Iterator<Item = u32> {
        let [speaking, voiced, _] = &self.indexes;
        speaking.iter(slot).chain(voiced.iter(slot))
    }

    pub fn issued_by(&self, ticket: u64) -> impl Iterator<Item = &Task> {
        let ids = self.indexes[Index::Ticket as usize].iter(ticket as u32);
        ids.map(|id| self.get(id)).filter(move |task| task.ticket == ticket)
    }

    /// The id of the first task of the line with this ticket that `is_wanted`.
    #[inline(never)]
    pub fn find_issued(&self, ticket: u64, is_wanted: &dyn Fn(&Task) -> bool) -> Option<u32> {
        let mut ids = self.indexes[Index::Ticket as usize].iter(ticket as u32);
        ids.find(|&id| self.get(id).ticket == ticket && is_wanted(self.get(id)))
    }

    /// The task that falls due first.
    #[inline]
    pub fn earliest(&self) -> Option<(u32, Time)> {
        self.due.first()
    }

    #[inline]
    pub fn may_have_claims_above(&self, priority: i32) -> bool {
        priority < self.top_claim
    }

    /// The beat that is playing the line with this ticket, and its id.
    pub fn playing_beat(&mut self, ticket: u64) -> Option<(u32, &mut ActiveBeat)> {
        let id =
            self.find_issued(ticket, &|task| matches!(task.job, Job::Beat(it) if it.is_playing()))?;
        let Job::Beat(beat) = &mut self.places[id as usize].job else { return None };
        Some((id, beat))
    }

    #[inline]
    pub fn check_room(&self, tasks: usize, most_facts: usize) -> Result<(), Refusal> {
        self.room.check(self.len() + tasks)?;
        self.room_for_facts.check(most_facts)
    }

    /// Adds `task` with a copy of `facts` in place of its own. The caller has checked for room.
    #[inline]
    pub fn add(&mut self, task: &Task, facts: &[Fact]) {
        let Some(id) = self.vacant.pop() else { return };
        let place = &mut self.places[id as usize];
        *place = Task { facts: core::mem::take(&mut place.facts), ..*task };
        place.facts.clear();
        place.facts.extend_from_slice(facts);
        self.link(id);
        self.room.note(self.len());
        self.room_for_facts.note(facts.len());
    }

    #[inline(never)]
    fn link(&mut self, id: u32) {
        let (places, task) = (&self.places, &self.places[id as usize]);
        let is_later = |other: u32| places[other as usize].serial > task.serial;
        let ticket = (task.ticket != 0).then_some(task.ticket as u32);
        let keys = [Some(task.speaker.key()), task.voice().map(Speaker::key), ticket];
        for (index, key) in self.indexes.iter_mut().zip(keys) {
            key.into_iter().for_each(|key| index.insert(key, id, &is_later));
        }
        self.due.set(id, (task.due, task.serial));
        self.beats += usize::from(matches!(task.job, Job::Beat(_)));
        self.unfinished_rounds += usize::from(task.is_unfinished_round());
        self.top_claim = task.claim().map_or(self.top_claim, |it| it.priority.max(self.top_claim));
        self.turns.add(id, task);
    }

    #[inline(never)]
    fn unlink(&mut self, id: u32) {
        let task = &self.places[id as usize];
        self.indexes.iter_mut().for_each(|index| index.remove(id));
        self.due.remove(id);
        self.beats -= usize::from(matches!(task.job, Job::Beat(_)));
        self.unfinished_rounds -= usize::from(task.is_unfinished_round());
        self.turns.remove(id, task);
        if !self.has_waiting() {
            self.top_claim = i32::MIN;
            return;
        }
        for speaker in [task.speaker, task.voice().unwrap_or(task.speaker)] {
            self.wake(Obstacle::TaskOf(self.slot_of(speaker)));
        }
    }

    fn slot_of(&self, speaker: Speaker) -> u32 {
        self.indexes[Index::Speaker as usize].list_of(speaker.key())
    }

    /// Takes a task off the agenda. It must come back to [`Agenda::put_back`].
    #[inline]
    pub fn take(&mut self, id: u32) -> Task {
        self.unlink(id);
        core::mem::replace(&mut self.places[id as usize], Task::BLANK)
    }

    /// Returns a task to the agenda if it `stays`, and otherwise frees its room.
    #[inline]
    pub fn put_back(&mut self, id: u32, task: Task, stays: bool) {
        self.places[id as usize] = task;
        if stays { self.link(id) } else { self.vacant.push(id) }
    }

    pub fn remove(&mut self, id: u32) {
        self.unlink(id);
        self.vacant.push(id);
    }

    pub fn clear(&mut self) {
        while let Some((id, _)) = self.earliest() {
            self.remove(id);
        }
    }

    /// Shows `keeps` the tasks under a key, and removes those that it refuses. It may change their
    /// times.
    #[inline(always)]
    fn retain(&mut self, index: Index, key: u32, mut keeps: impl FnMut(&mut Task) -> bool) {
        if let Some(first) = self.indexes[index as usize].first(key) {
            self.retain_from(index, first, &mut keeps);
        }
    }

    #[inline(never)]
    fn retain_from(&mut self, index: Index, first: u32, keeps: &mut dyn FnMut(&mut Task) -> bool) {
        let mut next = Some(first);
        while let Some(id) = next {
            next = self.indexes[index as usize].next(id);
            let task = &mut self.places[id as usize];
            if keeps(task) { self.due.set(id, (task.due, task.serial)) } else { self.remove(id) }
        }
    }

    #[inline(always)]
    fn cancel(
        &mut self,
        (index, key): (Index, u32),
        is_cancelled: impl Fn(&mut Task) -> bool,
        lost: impl Fn(&Task),
    ) {
        self.retain(index, key, |task| is_cancelled(task).then(|| lost(task)).is_none());
    }

    /// Cancels all that the speaker was to say. Its deferred actions stand.
    pub fn cancel_speech_of(&mut self, speaker: Speaker, lost: impl Fn(&Task)) {
        let speaks = |it: &mut Task| it.speaker == speaker && !matches!(it.job, Job::Action(_));
        self.cancel((Index::Speaker, speaker.key()), speaks, lost);
    }

    /// Cancels the followups aimed at the speaker alone, of `priority` or lower, but for those that
    /// keep their place.
    pub fn cancel_followups_to(&mut self, speaker: Speaker, priority: i32, lost: impl Fn(&Task)) {
        let is_aimed = |task: &mut Task| {
            matches!(task.job, Job::Followup { asked, precedence, .. }
                if asked == Respondents::One(speaker) && precedence.priority <= priority)
                && Talk::position(&task.facts).is_none()
        };
        self.cancel((Index::Voice, speaker.key()), is_aimed, lost);
    }

    /// Keeps each followup to `all` at its place in the roster, from which the speaker at `position`
    /// has gone.
    pub fn skip_removed(&mut self, position: usize) {
        if self.unfinished_rounds == 0 {
            return;
        }
        for id in self.due.items() {
            if let Job::Followup { asked: Respondents::All { next }, .. } =
                &mut self.places[id as usize].job
                && position < *next as usize
            {
                *next -= 1;
                self.unfinished_rounds -= usize::from(*next == 0);
            }
        }
    }

    /// Gives due times to the tasks that count from the end of the line with this ticket.
    #[inline]
    pub fn line_ended(&mut self, ticket: u64, now: Time) {
        self.retain(Index::Ticket, ticket as u32, |task| {
            if let Some(delay) = task.after_end.take_if(|_| task.ticket == ticket) {
                task.due = now.saturating_add(delay);
            }
            true
        });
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
        self.cancel((Index::Ticket, ticket as u32), is_cancelled, lost);
    }

    pub fn interrupt_beat(&mut self, ticket: u64, now: Time) {
        if let Some((id, _)) = self.playing_beat(ticket) {
            let mut task = self.take(id);
            task.interrupt_beat(now);
            self.put_back(id, task, true);
        }
    }

    /// Makes the stimuli that the speaker has noticed and is holding fall due now.
    pub fn release_stimuli(&mut self, speaker: Speaker, now: Time) {
        self.retain(Index::Speaker, speaker.key(), |task| {
            let is_held = matches!(task.job, Job::Stimulus { held_from, .. } if held_from <= now);
            if is_held && task.speaker == speaker {
                task.due = now;
            }
            true
        });
    }
}
