//! The layers that every query shares: the regions' facts, the world's memory, the world's facts.

use super::{FactTable, Memory};
use crate::error::lengthen;
use crate::mounts::Mounts;
use crate::vocabulary::Vocabulary;
use crate::{Config, Error, Key, Layer, Time, Value};
use alloc::vec::Vec;

/// How many changes a frame can catch up on one by one.
const JOURNAL: usize = 256;

pub(crate) struct World {
    pub facts: FactTable,
    pub memory: Memory,
    pub shared: Shared,
}

/// The shared layers merged, and a journal of changes. Frames keep these facts between queries,
/// and catch up when they are next used, so a write costs the same however many there are.
pub(crate) struct Shared {
    by_key: Vec<Value>,
    journal: [Key; JOURNAL],
    version: u64,
}

impl Shared {
    #[inline]
    pub fn get(&self, key: Key) -> Value {
        self.by_key.get(key.0 as usize).copied().unwrap_or(Value::MISSING)
    }

    #[inline]
    fn set(&mut self, key: Key, value: Value) {
        if let Some(held) = self.by_key.get_mut(key.0 as usize).filter(|held| **held != value) {
            *held = value;
            self.journal[self.version as usize % JOURNAL] = key;
            self.version += 1;
        }
    }

    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The keys that have changed since `version`, unless it is too long ago to say.
    #[inline]
    pub fn changes_since(&self, version: u64) -> Option<impl Iterator<Item = Key>> {
        let changes = (version..self.version).map(|change| self.journal[change as usize % JOURNAL]);
        (self.version - version <= JOURNAL as u64).then_some(changes)
    }
}

impl World {
    pub fn new(config: &Config, vocabulary: &Vocabulary) -> Result<Self, Error> {
        // A frame at version 0 is too far behind to catch up, so it is filled afresh.
        let shared =
            Shared { by_key: Vec::new(), journal: [Key(0); JOURNAL], version: JOURNAL as u64 + 1 };
        let mut world = Self {
            facts: FactTable::new(config.world_facts)?,
            memory: Memory::new(config.world_memory)?,
            shared,
        };
        world.fit(vocabulary)?;
        Ok(world)
    }

    /// Makes room for every key that `vocabulary` has room for.
    pub fn fit(&mut self, vocabulary: &Vocabulary) -> Result<(), Error> {
        lengthen(&mut self.shared.by_key, vocabulary.names.keys.capacity(), || Value::MISSING)
    }

    /// The first shared layer that has `key`.
    pub fn look_up(&self, mounts: &Mounts, key: Key) -> Option<(Value, Layer)> {
        let in_region = mounts.region_fact(key).map(|value| (value, Layer::Region));
        in_region
            .or_else(|| self.memory.table().get(key).map(|value| (value, Layer::WorldMemory)))
            .or_else(|| self.facts.get(key).map(|value| (value, Layer::WorldFacts)))
    }

    /// Call after `key` has changed in any shared layer.
    pub fn merge(&mut self, mounts: &Mounts, key: Key) {
        let value = self.look_up(mounts, key).map_or(Value::MISSING, |(value, _)| value);
        self.shared.set(key, value);
    }

    /// Takes the place of `old`, whose frames must all be filled afresh.
    pub fn succeed(&mut self, old: &Self, mounts: &Mounts) {
        for key in 0..self.shared.by_key.len() as u32 {
            self.merge(mounts, Key(key));
        }
        self.shared.version = old.shared.version + JOURNAL as u64 + 1;
    }

    pub fn expire(&mut self, mounts: &Mounts, now: Time) {
        let Self { facts, memory, shared } = self;
        memory.expire(now, |key| {
            shared.set(key, mounts.region_fact(key).or(facts.get(key)).unwrap_or(Value::MISSING));
        });
    }
}
