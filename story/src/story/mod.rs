//! Where quests and the director meet the runtime.

mod announce;
mod binding;
mod dormant;
mod progress;
mod saves;

pub use dormant::Dormant;
pub use progress::Progress;
pub use saves::Lost;

use crate::error::copy;
use crate::quest::{NodeId, Record};
use crate::{Change, Director, Error, JournalEntry, Level, Outcome, Quest, Status};
use alloc::vec::Vec;
use binding::Binding;
use core::cmp::Reverse;
use sayso::library::Setup;
use sayso::library::fallible::Grow;
use sayso::{Fact, Query, Runtime, Speaker, Time, Value, Word};

/// Something that happened in the game, which quests' encounters may be waiting for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Event<'a> {
    /// What kind of thing happened.
    pub concept: Word,
    /// Its details. The facts and memory of the regions and the world lie under them.
    pub facts: &'a [Fact],
    /// Who did it. Encounters then see `who`, and that speaker's facts and memory. The concepts
    /// that it brings go only to that speaker and those who hear it, with the fact `quest.causedBy`.
    pub speaker: Option<Speaker>,
}

impl<'a> Event<'a> {
    /// An event with no facts of its own.
    pub fn new(concept: Word) -> Self {
        Self { concept, facts: &[], speaker: None }
    }

    /// The same event, with these facts.
    #[must_use]
    pub fn with(self, facts: &'a [Fact]) -> Self {
        Self { facts, ..self }
    }

    /// The same event, done by this speaker.
    #[must_use]
    pub fn by(self, speaker: Speaker) -> Self {
        Self { speaker: Some(speaker), ..self }
    }
}

/// The quests of one [`Runtime`]'s databases, and its director. Always pass it that runtime.
///
/// If the runtime runs out of a capacity for a write or a line that a change brings, the change
/// still happens, as does all else that it brings, and the first error is returned.
pub struct Story {
    binding: Binding,
    /// The progress of quests that are not mounted now.
    unmounted: Vec<Record>,
    director: Option<Director>,
    /// The runtime's clock at the director's last update.
    updated: Time,
    /// The facts are still to be published in full, since a mount or a load.
    is_unpublished: bool,
    /// What the state that it was built from refers to, and nothing mounted has.
    lost: Vec<Lost>,
}

impl Story {
    /// Starts the quests of the mounted databases. If one's story is damaged, that is an error: to
    /// play on without a mod that is, mount it afterwards.
    pub fn new(runtime: &mut Runtime) -> Result<Self, Error> {
        let mut story = Self::restore(&mut Setup::new(runtime), Default::default())?;
        story.sync(runtime).map(|()| story)
    }

    /// Starts a story in `slot` unless there is one, and [syncs](Story::sync) it. Unlike
    /// [`Story::new`], it keeps the story even if a database's is damaged.
    #[doc(hidden)]
    pub fn start_or_sync(slot: &mut Option<Self>, runtime: &mut Runtime) -> Result<(), Error> {
        let story = match slot {
            Some(story) => story,
            None => slot.insert(Self::restore(&mut Setup::new(runtime), Default::default())?),
        };
        story.sync(runtime)
    }

    /// Catches up with mounts, unmounts and reloads. [`Story::event`] and [`Story::update`] do so
    /// too, so call this only to choose when the allocation happens, or to read the quests at once.
    ///
    /// Progress is kept by name, even while a quest is not mounted. A database whose story is
    /// damaged is left out, and gives [`Error::Database`] once.
    pub fn sync(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        self.binding.graph.transitions.clear();
        if !self.binding.is_current(runtime) {
            let snapshot = self.snapshot()?;
            *self = Self::restore(&mut Setup::new(runtime), snapshot)?;
        }
        self.republish(runtime);
        self.binding.refusal.take().map_or(Ok(()), Err)
    }

    /// Does what is left to do after a mount or a load. An error is kept for the next sync to give.
    fn republish(&mut self, runtime: &mut Runtime) {
        self.binding.graph.now = runtime.now();
        if !core::mem::take(&mut self.is_unpublished) {
            return;
        }
        // Every fact takes its room now, so that too small a capacity shows at once.
        let director = self.binding.publish_director(runtime, self.director.as_ref());
        let published = director.and(self.binding.publish_all(runtime, &self.unmounted));
        self.binding.graph.propagate_all();
        self.log_progress(runtime, 0);
        let announced = published.and(self.binding.announce(runtime, 0, None));
        self.binding.refusal = self.binding.refusal.take().or(announced.err());
        // Points are enabled afresh at every mount, which is no news.
        self.binding.graph.transitions.retain(|transition| transition.status != Status::Enabled);
    }
}

/// # Quests
impl Story {
    /// Shows an event to every quest. It costs one query, plus time for the quests it concerns.
    ///
    /// No character answers the event itself: raise its concept on a speaker for that.
    pub fn event(&mut self, runtime: &mut Runtime, event: &Event<'_>) -> Result<(), Error> {
        let synced = self.sync(runtime);
        if synced.is_err() && !self.binding.is_current(runtime) {
            return synced;
        }
        let announced = self.binding.graph.transitions.len();
        self.find_encounters(runtime, event)?;
        let Binding { graph, matches, dirty, .. } = &mut self.binding;
        // Of one point's encounters the most specific counts, and of equals a failure.
        matches.sort_unstable_by_key(|&(node_id, score, outcome)| {
            (node_id, Reverse((score, outcome)))
        });
        matches.dedup_by_key(|&mut (node_id, ..)| node_id);
        dirty.clear();
        for &(NodeId { quest, point }, _, outcome) in matches.iter() {
            if point.is_some_and(|point| graph.count_encounter(quest, point, outcome)) {
                dirty.push(graph.outermost(quest));
            }
        }
        dirty.sort_unstable();
        dirty.dedup();
        dirty.iter().for_each(|&quest| graph.propagate(quest));
        if let Some(cause) = event.speaker.filter(|_| graph.transitions.len() > announced) {
            self.binding.find_witnesses(runtime, cause)?;
        }
        self.log_progress(runtime, announced);
        synced.and(self.binding.announce(runtime, announced, event.speaker))
    }

    fn find_encounters(&mut self, runtime: &mut Runtime, event: &Event<'_>) -> Result<(), Error> {
        let Binding { matches, triggers, concepts, vocabulary, .. } = &mut self.binding;
        matches.clear();
        runtime.word_name(event.concept).ok_or(sayso::Error::UnknownName)?;
        event.speaker.map(|speaker| runtime.speaker_id(speaker)).transpose()?;
        let Ok(at) = concepts.binary_search_by_key(&event.concept, |pair| pair.0) else {
            return Ok(());
        };
        let who = [Fact::new(vocabulary.who, event.speaker.map_or(Value::MISSING, Value::from))];
        let layers = [event.facts, &who];
        let mut query = Query::new(&layers).concept(concepts[at].1);
        query.speaker = event.speaker;
        // Only a database that is mounted twice can outgrow the list.
        let mut listed = Ok(());
        runtime.find_all(&query, |rule, score| {
            let key = (rule.id(), rule.database().checksum());
            let found =
                triggers.binary_search_by_key(&key, |trigger| (trigger.rule, trigger.database));
            if let Ok(at) = found.map(|at| triggers[at])
                && listed.is_ok()
            {
                listed = matches.try_push((at.node_id, score, at.outcome));
            }
        })?;
        Ok(listed?)
    }

    /// Every mounted quest, subquests included.
    pub fn quests(&self) -> impl ExactSizeIterator<Item = Quest<'_>> + Clone {
        let graph = &self.binding.graph;
        (0..graph.quests.len() as u32).map(move |position| Quest { graph, position })
    }

    /// The mounted quest of this name.
    pub fn quest(&self, name: &str) -> Option<Quest<'_>> {
        let graph = &self.binding.graph;
        Some(Quest { graph, position: graph.find(name)? })
    }

    /// What the last event, update or sync changed in the quests, in order. Points that are
    /// enabled by a mount or a load are left out.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'_>> {
        let graph = &self.binding.graph;
        graph.transitions.iter().map(|transition| graph.describe_change(transition))
    }

    /// The entries of the mounted quests, oldest first.
    pub fn journal(&self) -> impl ExactSizeIterator<Item = JournalEntry<'_>> + DoubleEndedIterator {
        let graph = &self.binding.graph;
        graph.journal.iter().map(|&node_id| graph.describe_entry(node_id))
    }
}

/// # The director
impl Story {
    /// Starts pacing a level, in place of any before it. `team` is the game's ids of the players,
    /// who begin in the level's start. The tuning is that of the last database to have any.
    pub fn start_director(
        &mut self,
        runtime: &mut Runtime,
        level: Level,
        team: &[u64],
        seed: u64,
    ) -> Result<(), Error> {
        self.sync(runtime)?;
        let director = Director::new(copy(&self.binding.tuning)?, level, team, seed)?;
        self.binding.publish_director(runtime, Some(&director))?;
        (self.director, self.updated) = (Some(director), runtime.now());
        Ok(())
    }

    #[doc(hidden)]
    pub fn tuning(&self) -> &crate::format::Tuning {
        &self.binding.tuning
    }

    /// Stops pacing, and removes the director's facts.
    pub fn stop_director(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        self.director = None;
        self.binding.publish_director(runtime, None)
    }

    /// The director, to read its state and its [`spawns`](Director::spawns).
    pub fn director(&self) -> Result<&Director, Error> {
        self.director.as_ref().ok_or(Error::NoDirector)
    }

    /// The director, to report to.
    pub fn director_mut(&mut self) -> Result<&mut Director, Error> {
        self.director.as_mut().ok_or(Error::NoDirector)
    }

    /// Brings the director up to the runtime's clock. Call it after each [`Runtime::advance`], and
    /// then carry out its [`spawns`](Director::spawns), whether or not there was an error. If there
    /// is no memory to catch up with a mount, the director still goes on, and the next call tries again.
    pub fn update(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        let synced = self.sync(runtime);
        let Some(director) = &mut self.director else { return synced };
        let (previous, then) =
            (director.phase(), core::mem::replace(&mut self.updated, runtime.now()));
        director.advance(runtime.now().saturating_sub(then));
        synced.and(self.binding.announce_director(runtime, director, previous))
    }
}

/// An encounter that an event matched.
type Match = (NodeId, sayso::Score, Outcome);
