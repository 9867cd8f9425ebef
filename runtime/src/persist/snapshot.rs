//! A flat copy of all that a save holds, which is quick to take and can be encoded anywhere.

use super::wire::{Dictionary, NameKind};
use crate::agenda::Task;
use crate::conversations::Topic;
use crate::cues::{QueuedCue, QueuedListener};
use crate::error::Refusal;
use crate::facts::{Origin, Scope};
use crate::marks::{Keyed, Mark};
use crate::mounts::Mount;
use crate::playback::ActiveLine;
use crate::speakers::{SlotMask, Speaker, Status};
use crate::state::State;
use crate::storage::{filled, reserved};
use crate::voices::Voices;
use alloc::vec::Vec;
use sayso_kernel::container::Section;
use sayso_kernel::{Database, Fact, Word};

/// Whose facts a save holds. Leave out those that the game will set again after a load, which
/// leaves their owners with none. Memory is always saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveOptions {
    /// On by default, as the others are.
    pub speaker_facts: bool,
    /// The mounted databases' facts.
    pub region_facts: bool,
    /// The world's facts.
    pub world_facts: bool,
}

impl Default for SaveOptions {
    fn default() -> Self {
        Self { speaker_facts: true, region_facts: true, world_facts: true }
    }
}

impl SaveOptions {
    /// No facts at all.
    pub const WITHOUT_FACTS: Self =
        Self { speaker_facts: false, region_facts: false, world_facts: false };

    pub(super) fn facts(self, state: &State, scope: Scope) -> &[Fact] {
        let is_saved = match scope {
            Scope::Speaker(_) => self.speaker_facts,
            Scope::Region(_) => self.region_facts,
            Scope::World => self.world_facts,
        };
        if is_saved { state.facts.facts(scope) } else { &[] }
    }
}

/// Lists, end to end.
pub(super) struct Rows<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T: Copy> Rows<T> {
    fn copy<'a>(count: usize, row: &dyn Fn(usize) -> &'a [T]) -> Result<Self, Refusal>
    where
        T: 'a,
    {
        let (mut items, mut ends) = (Vec::new(), reserved(count as u32)?);
        items.try_reserve_exact((0..count).map(|nth| row(nth).len()).sum())?;
        for nth in 0..count {
            items.extend_from_slice(row(nth));
            ends.push(items.len());
        }
        Ok(Self { items, ends })
    }

    pub fn get(&self, nth: usize) -> Option<&[T]> {
        let start = nth.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before))?;
        self.items.get(*start..*self.ends.get(nth)?)
    }

    pub fn empty_each(&mut self) {
        self.items.clear();
        self.ends.fill(0);
    }

    pub fn row(&self, nth: usize) -> &[T] {
        self.get(nth).unwrap_or_default()
    }
}

fn copy<T>(count: usize, items: impl Iterator<Item = T>) -> Result<Vec<T>, Refusal> {
    let mut list = reserved(count as u32)?;
    list.extend(items);
    Ok(list)
}

/// A runtime's state at one moment, from [`Runtime::snapshot`](crate::Runtime::snapshot). It can be
/// sent to another thread, and keeps open the databases that were mounted.
pub struct Snapshot {
    /// For each [`NameKind`], the text of each id.
    spellings: [Rows<u8>; 3],
    /// By slot, each speaker's handle and lasting id.
    ids: Vec<(Speaker, u64)>,
    slot_of: SlotMask,
    /// Each with its place.
    pub(super) regions: Vec<(Mount, Database, Option<Word>)>,
    pub(super) clocks: [u64; 6],
    pub(super) speakers: Vec<((u64, Word), Status)>,
    /// A row for each speaker, one for the world, and then one for each region.
    pub(super) facts: Rows<Fact>,
    /// Likewise, without the regions.
    pub(super) memories: (Rows<Fact>, Rows<Origin>),
    pub(super) lines: Vec<ActiveLine>,
    pub(super) marks: Vec<(Mark, u64)>,
    /// What those of `marks` that are keyed stand for.
    pub(super) keyed: Vec<Keyed>,
    pub(super) used_lines: Vec<(u64, u32)>,
    pub(super) tasks: (Vec<Task>, Rows<Fact>),
    pub(super) conversations: (Vec<Topic>, Rows<Speaker>),
    pub(super) cues: (Vec<QueuedCue>, Vec<QueuedListener>),
    pub(super) voice_limits: Vec<(Voices, u32)>,
    /// The libraries': the tag and version of each, and its bytes.
    pub(super) sections: (Vec<([u8; 4], u32)>, Rows<u8>),
}

impl Snapshot {
    pub(crate) fn take(
        state: &State,
        options: SaveOptions,
        sections: &[Section<'_>],
    ) -> Result<Self, Refusal> {
        let State { names, speakers, facts, agenda, conversations, marks, .. } = state;
        let spellings = |kind, end| {
            Rows::copy(end, &|id| state.text(kind, id as u32).unwrap_or_default().as_bytes())
        };
        let (roster, mounts, slot_of) =
            (speakers.handles(), state.mounts.list(), speakers.slot_mask());
        let mut ids = filled(state.config.speakers, (Speaker::gone(Word(0)), 0))?;
        speakers.all().for_each(|it| ids[it.slot as usize] = (it.handle, it.id));
        let scope = |nth: usize| match nth.checked_sub(roster.len()) {
            None => Scope::Speaker(slot_of.apply(roster[nth])),
            Some(0) => Scope::World,
            Some(after) => Scope::Region(after as u32 - 1),
        };
        let ([now, target, effort], [seed, raises, serial]) =
            (state.clock.saved(), state.counters.saved());
        let regions = mounts.iter().enumerate();
        let (cues, listeners) = state.cues.queued();
        Ok(Self {
            spellings: [
                spellings(NameKind::Key, names.keys_end())?,
                spellings(NameKind::Word, names.words_end())?,
                spellings(NameKind::Label, names.labels_end())?,
            ],
            ids,
            slot_of,
            regions: copy(
                mounts.len(),
                regions
                    .map(|(at, it)| (it.handle(), it.database().clone(), facts.region_place(at))),
            )?,
            clocks: [now, target, seed, raises, serial, effort],
            speakers: copy(
                roster.len(),
                speakers.all().map(|it| ((it.id, it.handle.name()), it.status)),
            )?,
            facts: Rows::copy(roster.len() + 1 + mounts.len(), &|nth| {
                options.facts(state, scope(nth))
            })?,
            memories: (
                Rows::copy(roster.len() + 1, &|nth| facts.memories(scope(nth)).0)?,
                Rows::copy(roster.len() + 1, &|nth| facts.memories(scope(nth)).1)?,
            ),
            lines: copy(state.playback.busy().len(), state.playback.lines().map(|it| *it.1))?,
            marks: copy(marks.len(), marks.all())?,
            keyed: marks.keyed_among(&mut marks.all())?,
            used_lines: copy(marks.used_lines().len(), marks.used_lines())?,
            tasks: (
                copy(agenda.len(), agenda.tasks().map(|it| Task { facts: Vec::new(), ..*it }))?,
                Rows::copy(agenda.len(), &|nth| &agenda.nth(nth).facts)?,
            ),
            conversations: (
                copy(conversations.len(), conversations.all().map(|it| it.topic))?,
                Rows::copy(conversations.len(), &|nth| &conversations.nth(nth).members)?,
            ),
            cues: (
                copy(state.cues.len(), cues.copied())?,
                copy(listeners.len(), listeners.iter().copied())?,
            ),
            voice_limits: copy(
                state.voice_limits.all().len(),
                state.voice_limits.all().iter().copied(),
            )?,
            sections: (
                copy(sections.len(), sections.iter().map(|it| (it.tag, it.version)))?,
                Rows::copy(sections.len(), &|nth| sections[nth].bytes)?,
            ),
        })
    }
}

impl Dictionary for Snapshot {
    fn text(&self, kind: NameKind, id: u32) -> Option<&str> {
        let bytes = self.spellings[kind as usize].get(id as usize).filter(|_| id > 0)?;
        core::str::from_utf8(bytes).ok()
    }

    fn speaker_id(&self, speaker: Speaker) -> Option<u64> {
        let &(handle, id) = self.ids.get(self.slot_of.apply(speaker) as usize)?;
        (handle == speaker && handle != Speaker::gone(Word(0))).then_some(id)
    }

    fn database_number(&self, home: u32) -> u32 {
        let position = self.regions.iter().position(|region| region.0.to_bits() == home);
        position.map_or(0, |position| position as u32 + 1)
    }
}
