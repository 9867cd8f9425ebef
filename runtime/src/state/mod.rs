//! The parts side by side, and what is read across several of them: who hears, a query's facts, and
//! the game's answers. These share a module because a callback sees the state that called it.

mod context;
mod derived;
mod hearing;
mod host;
mod mapbase;
mod moment;
mod room;
mod unsaid;

pub(crate) use context::{Context, SUPPLIED, supplied};
pub use hearing::Audibility;
pub(crate) use hearing::Visit;
pub(crate) use host::Callbacks;
pub use host::{EarshotCandidates, Host, Pair};
pub use moment::Moment;

use crate::agenda::{Agenda, Task};
use crate::clock::{Clock, Counters};
use crate::config::Config;
use crate::conversations::{Conversation, Conversations, Topic};
use crate::cues::Cues;
use crate::error::{Error, Refusal};
use crate::facts::{FactWriter, Facts};
use crate::marks::Marks;
use crate::mounts::Mounts;
use crate::names::Names;
use crate::neighbours::Neighbours;
use crate::notice::UnsaidReason;
use crate::playback::Playback;
use crate::search::{Search, Searcher};
use crate::speakers::{Speaker, Speakers, Status};
use crate::storage::{reserved, room};
use crate::voices::VoiceLimits;
use alloc::vec::Vec;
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
    /// Follows `speakers`.
    pub neighbours: Neighbours,
    /// Room for every slot. It holds nothing from one use to the next.
    pub gathered: Vec<u32>,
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
    pub voice_limits: VoiceLimits,
}

impl State {
    pub fn new(config: Config) -> Result<Self, Refusal> {
        let names = Names::new(config.names)?;
        let lanes =
            Lanes::new(Simd::best()).ok_or(Refusal(&Error::SimdUnavailable(Simd::Scalar)))?;
        Ok(Self {
            mounts: Mounts::default(),
            searcher: Searcher::new(lanes)?,
            callbacks: Callbacks::default(),
            is_format_1: false,
            neighbours: Neighbours::new(&config)?,
            gathered: reserved(config.speakers)?,
            clock: Clock::START,
            counters: Counters::new([config.seed, 0, 0]),
            speakers: Speakers::new(&config)?,
            facts: Facts::new(&config, &names)?,
            marks: Marks::new(&config)?,
            conversations: Conversations::new(&config)?,
            cues: Cues::new(&config)?,
            playback: Playback::new(&config)?,
            agenda: Agenda::new(&config)?,
            voice_limits: VoiceLimits::new()?,
            names,
            config,
        })
    }

    /// What [`State::new`] reserves, but for names and facts, which grow with each mount.
    pub fn bytes(config: &Config) -> u64 {
        let parts = [Neighbours::bytes, Speakers::bytes, Marks::bytes, Conversations::bytes];
        let parts = parts.into_iter().chain([Cues::bytes, Playback::bytes, Agenda::bytes]);
        parts.map(|bytes| bytes(config)).sum::<u64>()
            + room::<u32>(config.speakers)
            + VoiceLimits::BYTES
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

    /// Empties all that a load fills, but for the speakers, which it has replaced.
    pub fn restart(&mut self, clock: Clock, counters: Counters) {
        (self.clock, self.counters) = (clock, counters);
        self.neighbours.clear();
        self.facts.clear();
        self.marks.clear();
        self.conversations.end_if(&|_| true, &mut |_| ());
        self.cues.clear();
        self.cues.doubt_lines();
        self.playback.clear();
        self.agenda.clear();
        self.voice_limits.retain_listeners(&|speaker| self.speakers.find_slot(speaker).is_some());
    }

    /// The one way to move or park a speaker, or to change what it is called.
    pub fn set_status(&mut self, slot: u32, status: Status) {
        self.speakers.set_status(slot, status);
        self.neighbours.update(self.speakers.at(slot));
        self.facts.set_speaker_place(slot, status.place);
        self.agenda.hearing_changed(slot);
    }

    /// Ends a speaker's line, or the quiet after it, with no cue.
    #[inline]
    pub fn remove_line(&mut self, slot: u32) {
        self.playback.remove(slot);
        self.agenda.line_gone(slot);
    }

    /// The caller has checked that there is room.
    pub fn begin_conversation(
        &mut self,
        name: Word,
        scene: Option<Word>,
        members: &[Speaker],
    ) -> Conversation {
        let handle = Conversation::from_bits(self.counters.take_serial());
        self.conversations.add(Topic { handle, name, scene }, members);
        let slot_of = self.speakers.slot_mask();
        members.iter().for_each(|&member| self.agenda.hearing_changed(slot_of.apply(member)));
        handle
    }

    pub fn end_conversations(&mut self, ends: &dyn Fn(&Topic) -> bool) {
        let (agenda, slot_of) = (&mut self.agenda, self.speakers.slot_mask());
        self.conversations.end_if(ends, &mut |it| agenda.hearing_changed(slot_of.apply(it)));
    }

    pub fn leave_conversations(&mut self, speaker: Speaker) {
        let (agenda, slot_of) = (&mut self.agenda, self.speakers.slot_mask());
        self.conversations.leave(speaker, &mut |it| agenda.hearing_changed(slot_of.apply(it)));
    }

    /// Gives up the interrupted beats and kept talk that the speaker began or can hear, latest first.
    pub fn abandon_beats(&mut self, speaker: Speaker) {
        loop {
            let (Ok(speaker), mut latest) = (self.speakers.get(speaker), None) else { return };
            self.any_task_near(speaker, &mut |id| {
                let task = self.agenda.get(id);
                if task.job.is_interrupted_talk() && self.is_near(task.speaker, speaker) {
                    latest = latest.max(Some((task.serial, id)));
                }
                false
            });
            let Some((_, id)) = latest else { return };
            self.reporter().task(self.agenda.get(id), UnsaidReason::Abandoned);
            self.agenda.remove(id);
        }
    }
}
