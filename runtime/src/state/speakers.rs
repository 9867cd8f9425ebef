//! The table of speakers, and the handles that name them.

use super::{FactTable, IdMap, Memory, id_map};
use crate::error::reserved;
use crate::speech::Speaking;
use crate::vocabulary::Label;
use crate::{Capacity, Config, Error, Value, Word};
use alloc::{collections::VecDeque, vec::Vec};

/// A handle to a speaker. Once the speaker is removed, calls that are given it fail.
///
/// As a fact's [`Value`] it is tested as the speaker's name, and followups find that very speaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Laid out as `to_bits`, so that arrays from C are read in place.
#[repr(C)]
pub struct Speaker {
    name: Word,
    /// Its slot, plus the table's size for each time the slot has been used.
    serial: u32,
}

impl Speaker {
    /// Stands for a speaker who is no longer there. No table's serials reach it.
    const GONE: u32 = u32::MAX;

    /// The name that it was added with, which is its `who` unless a fact says otherwise.
    pub fn name(self) -> Word {
        self.name
    }

    /// The handle as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.name.0)
    }

    /// The handle that gave `bits`. Other numbers give stale handles.
    pub fn from_bits(bits: u64) -> Self {
        Self { name: Word(bits as u32), serial: (bits >> 32) as u32 }
    }

    /// The speaker that `value` was made from, if it was made from one.
    pub fn from_value(value: Value) -> Option<Self> {
        Some(Self { name: value.as_word()?, serial: value.tag() })
            .filter(|speaker| speaker.serial != 0)
    }

    pub(crate) fn gone(name: Word) -> Self {
        Self { name, serial: Self::GONE }
    }
}

impl From<Speaker> for Value {
    fn from(speaker: Speaker) -> Self {
        Self::tagged_word(speaker.name, speaker.serial)
    }
}

/// What the runtime holds for a speaker.
pub(crate) struct Character {
    pub handle: Speaker,
    in_use: bool,
    pub id: u64,
    pub parked: bool,
    pub facts: FactTable,
    pub memory: Memory,
    pub position: Option<[f32; 3]>,
    pub place: Option<Word>,
    /// What listeners call it until they learn better.
    pub label: Option<Label>,
    /// The ticket of its latest line, or 0.
    pub last_line: u64,
    pub speaking: Option<Speaking>,
}

pub(crate) struct Speakers {
    slots: Vec<Character>,
    /// Oldest first, so that a slot rests as long as it can before its next use.
    free: VecDeque<u32>,
    by_id: IdMap<u64, Speaker>,
    /// In the order they were added.
    pub order: Vec<Speaker>,
    /// Those with a line in progress.
    pub busy: Vec<Speaker>,
    /// Those with memory that will expire.
    pub expiring: Vec<Speaker>,
}

impl Speakers {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let (mut slots, mut free) = (reserved(config.speakers)?, reserved(config.speakers)?);
        for slot in 0..config.speakers {
            free.push(slot);
            slots.push(Character {
                handle: Speaker { name: Word(0), serial: slot },
                in_use: false,
                id: 0,
                parked: false,
                facts: FactTable::new(config.speaker_facts)?,
                memory: Memory::new(config.speaker_memory)?,
                position: None,
                place: None,
                label: None,
                last_line: 0,
                speaking: None,
            });
        }
        Ok(Self {
            slots,
            free: free.into(),
            by_id: id_map(config.speakers)?,
            order: reserved(config.speakers)?,
            busy: reserved(config.speakers)?,
            expiring: reserved(config.speakers)?,
        })
    }

    #[inline]
    fn slot(&self, speaker: Speaker) -> usize {
        (speaker.serial % self.slots.len() as u32) as usize
    }

    /// The speaker, parked or not.
    #[inline]
    pub fn get(&self, speaker: Speaker) -> Result<&Character, Error> {
        let character = &self.slots[self.slot(speaker)];
        if character.in_use && character.handle == speaker {
            Ok(character)
        } else {
            Err(Error::StaleSpeaker)
        }
    }

    #[inline]
    pub fn get_mut(&mut self, speaker: Speaker) -> Result<&mut Character, Error> {
        self.get(speaker)?;
        let slot = self.slot(speaker);
        Ok(&mut self.slots[slot])
    }

    /// The speaker, if it can speak and hear.
    #[inline]
    pub fn present(&self, speaker: Speaker) -> Result<&Character, Error> {
        self.get(speaker)
            .and_then(|character| if character.parked { Err(Error::Parked) } else { Ok(character) })
    }

    /// In the order they were added, parked ones too.
    pub fn all(&self) -> impl Iterator<Item = &Character> + Clone {
        self.order.iter().map(|&speaker| &self.slots[self.slot(speaker)])
    }

    /// Each line in progress, with its speaker.
    pub fn lines(&self) -> impl Iterator<Item = (&Character, &Speaking)> + Clone {
        let characters = self.busy.iter().map(|&speaker| &self.slots[self.slot(speaker)]);
        characters.filter_map(|character| Some((character, character.speaking.as_ref()?)))
    }

    pub fn find(&self, id: u64) -> Option<Speaker> {
        self.by_id.get(&id).copied()
    }

    pub fn add(&mut self, id: u64, name: Word) -> Result<Speaker, Error> {
        if self.by_id.contains_key(&id) {
            return Err(Error::DuplicateSpeaker(id));
        }
        let slot = self.free.pop_front().ok_or(Error::Full(Capacity::Speakers))?;
        let size = self.slots.len() as u32;
        let next = self.slots[slot as usize].handle.serial.checked_add(size);
        let serial = next.filter(|&serial| serial != Speaker::GONE).unwrap_or(slot + size);
        Ok(self.occupy(id, Speaker { name, serial }))
    }

    fn occupy(&mut self, id: u64, handle: Speaker) -> Speaker {
        let slot = self.slot(handle);
        let character = &mut self.slots[slot];
        (character.handle, character.id, character.in_use) = (handle, id, true);
        self.by_id.insert(id, handle);
        self.order.push(handle);
        handle
    }

    /// The speaker must have no line in progress.
    pub fn remove(&mut self, speaker: Speaker) -> Result<(), Error> {
        let character = self.get_mut(speaker)?;
        character.facts.clear();
        character.memory.clear();
        (character.in_use, character.parked, character.last_line) = (false, false, 0);
        (character.position, character.place, character.label) = (None, None, None);
        let id = character.id;
        self.by_id.remove(&id);
        self.order.retain(|&other| other != speaker);
        self.expiring.retain(|&other| other != speaker);
        self.free.push_back(self.slot(speaker) as u32);
        Ok(())
    }

    /// Fills an empty table that will take the place of `old`. A speaker whom both have keeps its
    /// handle, and every other handle of `old`'s goes stale.
    pub fn succeed(&mut self, old: &Self, roster: &[(u64, Word)]) -> Result<(), Error> {
        for (new, old) in self.slots.iter_mut().zip(&old.slots) {
            new.handle = old.handle;
        }
        let kept = |id, name| old.find(id).filter(|speaker| speaker.name == name);
        let mut is_kept = reserved(self.slots.len() as u32)?;
        is_kept.resize(self.slots.len(), false);
        for speaker in roster.iter().filter_map(|&(id, name)| kept(id, name)) {
            is_kept[self.slot(speaker)] = true;
        }
        self.free.retain(|&slot| !is_kept[slot as usize]);
        for &(id, name) in roster {
            match kept(id, name) {
                Some(speaker) if self.find(id).is_none() => self.occupy(id, speaker),
                _ => self.add(id, name)?,
            };
        }
        Ok(())
    }
}
