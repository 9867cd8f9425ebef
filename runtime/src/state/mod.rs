//! The parts side by side, and what is read across several of them: who hears, a query's facts, and
//! the game's answers. These share a module because a callback sees the state that called it.

mod context;
mod hearing;
mod host;
mod moment;
mod room;
mod unsaid;

pub(crate) use context::{Context, SUPPLIED, supplied};
pub use hearing::Audibility;
pub(crate) use host::Callbacks;
pub use host::{Host, Pair};
pub use moment::Moment;

use crate::agenda::{Agenda, Task};
use crate::clock::{Clock, Counters};
use crate::config::Config;
use crate::conversations::{Conversation, Conversations};
use crate::cues::Cues;
use crate::error::{Error, Refusal};
use crate::facts::{FactWriter, Facts};
use crate::marks::Marks;
use crate::mounts::Mounts;
use crate::names::Names;
use crate::notice::UnsaidReason;
use crate::playback::Playback;
use crate::search::{Search, Searcher};
use crate::speakers::{Speaker, Speakers};
use sayso_kernel::matcher::Lanes;
use sayso_kernel::{Fact, Simd, Word};

/// All that a query can read. Each part keeps its own fields private.
pub(crate) struct State {
    pub config: Config,
    pub names: Names,
    pub mounts: Mounts,
    pub searcher: Searcher,
    pub callbacks: Callbacks,
    /// A log of format 1 is being replayed, so turns are taken as in the release that wrote it.
    pub is_format_1: bool,
    // A save holds the rest.
    pub clock: Clock,
    pub counters: Counters,
    pub speakers: Speakers,
    pub facts: Facts,
    pub marks: Marks,
    pub conversations: Conversations,
    pub cues: Cues,
    pub playback: Playback,
    pub agenda: Agenda,
}

impl State {
    pub fn new(config: Config) -> Result<Self, Refusal> {
        let names = Names::new(config.names)?;
        let lanes =
            Lanes::new(Simd::best()).ok_or(Refusal(&Error::SimdUnavailable(Simd::Scalar)))?;
        Ok(Self {
            mounts: Mounts::default(),
            searcher: Searcher::new(lanes),
            callbacks: Callbacks::default(),
            is_format_1: false,
            clock: Clock::START,
            counters: Counters::new([config.seed, 0, 0]),
            speakers: Speakers::new(&config)?,
            facts: Facts::new(&config, &names)?,
            marks: Marks::new(&config)?,
            conversations: Conversations::new(&config)?,
            cues: Cues::new(&config)?,
            playback: Playback::new(&config)?,
            agenda: Agenda::new(&config)?,
            names,
            config,
        })
    }

    #[inline(always)]
    pub fn search(&self) -> Search<'_> {
        Search {
            searcher: &self.searcher,
            names: &self.names,
            mounts: &self.mounts,
            facts: &self.facts,
        }
    }

    #[inline(always)]
    pub fn write_facts(&mut self) -> FactWriter<'_> {
        self.facts.writer(&self.mounts, &self.names)
    }

    /// Call it whenever the room for names may have grown.
    pub fn fit_names(&mut self) -> Result<(), Refusal> {
        self.facts.fit(&self.names).and(self.mounts.fit(&self.names))
    }

    /// Adds `task`, with the next serial and a copy of `facts`. The caller has checked for room.
    #[inline]
    pub fn schedule(&mut self, task: Task, facts: &[Fact]) {
        self.clock.wake_at(task.due);
        self.agenda.add(&Task { serial: self.counters.take_serial(), ..task }, facts);
    }

    /// The caller has checked that there is room.
    pub fn begin_conversation(
        &mut self,
        name: Word,
        scene: Option<Word>,
        members: &[Speaker],
    ) -> Conversation {
        let handle = Conversation::from_bits(self.counters.take_serial());
        self.conversations.add(handle, name, scene, members);
        handle
    }

    /// Gives up the interrupted beats that the speaker began or can hear.
    pub fn abandon_beats(&mut self, speaker: Speaker) {
        loop {
            let Ok(speaker) = self.speakers.get(speaker) else { return };
            let near = self
                .agenda
                .interrupted_beats()
                .find(|(_, task)| self.is_near(task.speaker, speaker));
            let Some((position, _)) = near else { return };
            let task = self.agenda.take(position);
            self.reporter().task(&task, UnsaidReason::Abandoned);
            self.agenda.recycle(task);
        }
    }
}
