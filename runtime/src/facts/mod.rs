//! All facts and memory: the world's, each region's and each speaker's.

mod layers;
mod shared;
mod tables;

pub use layers::Layer;
pub(crate) use layers::{InlineFacts, Layers};
pub(crate) use tables::Origin;

use crate::clock::{NEVER, Time};
use crate::config::Config;
use crate::error::{Capacity, Error};
use crate::names::Names;
use crate::storage::reserved;
use alloc::vec::Vec;
use sayso_kernel::{Fact, Key, Value};
use shared::Shared;
use tables::{FactTable, Memory};

/// Whose facts or memory are meant. Unlike the game's `Owner`, it is known to exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    World,
    /// By slot.
    Speaker(u32),
    /// By position among the mounts. A region has no memory: asking for it gives the world's.
    Region(u32),
}

/// One thing in a memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remembered {
    /// What is remembered.
    pub fact: Fact,
    /// The identity of the rule that wrote it, unless the game did.
    pub rule_id: Option<u64>,
    /// When it was written.
    pub written_at: Time,
    /// When it will be forgotten, if ever.
    pub expires_at: Option<Time>,
}

impl Remembered {
    pub(crate) fn new(fact: Fact, origin: Origin) -> Self {
        Self {
            fact,
            rule_id: Some(origin.rule).filter(|&rule| rule != 0),
            written_at: origin.written,
            expires_at: Some(origin.expires).filter(|&time| time != NEVER),
        }
    }
}

struct Store {
    facts: FactTable,
    memory: Memory,
}

impl Store {
    fn new(facts: u32, memory: u32) -> Result<Self, Error> {
        Ok(Self { facts: FactTable::new(facts)?, memory: Memory::new(memory)? })
    }
}

pub(crate) struct Facts {
    world: Store,
    speakers: Vec<Store>,
    regions: Vec<FactTable>,
    region_capacity: u32,
    shared: Shared,
    /// The slots of the speakers with memory that will expire.
    expiring: Vec<u32>,
    /// No memory expires before this.
    next_expiry: Time,
}

impl Facts {
    pub fn new(config: &Config, names: &Names) -> Result<Self, Error> {
        let mut speakers = reserved(config.speakers)?;
        for _ in 0..config.speakers {
            speakers.push(Store::new(config.speaker_facts, config.speaker_memory)?);
        }
        let mut facts = Self {
            world: Store::new(config.world_facts, config.world_memory)?,
            speakers,
            regions: Vec::new(),
            region_capacity: config.region_facts,
            shared: Shared::new(),
            expiring: reserved(config.speakers)?,
            next_expiry: NEVER,
        };
        facts.fit(names).map(|()| facts)
    }

    /// Makes room for every key that `names` has room for. Call it whenever that may have grown.
    pub fn fit(&mut self, names: &Names) -> Result<(), Error> {
        self.shared.fit(names.key_capacity())
    }

    /// Takes the place of `old` after a load, so that no scratch trusts what it kept of that.
    pub fn succeed(&mut self, old: &Self) {
        self.shared.succeed(&old.shared);
    }

    /// Adds an empty region after the others.
    pub fn add_region(&mut self) -> Result<(), Error> {
        self.regions.try_reserve(1)?;
        self.regions.push(FactTable::new(self.region_capacity)?);
        Ok(())
    }

    pub fn remove_region(&mut self, position: usize) {
        self.regions.remove(position).as_slice().iter().for_each(|fact| self.merge(fact.key));
    }

    /// Empties a slot for its next speaker.
    pub fn remove_speaker(&mut self, slot: u32) {
        let store = &mut self.speakers[slot as usize];
        store.facts.clear();
        store.memory.clear();
        self.expiring.retain(|&other| other != slot);
    }

    #[inline]
    fn table(&self, scope: Scope) -> &FactTable {
        match scope {
            Scope::World => &self.world.facts,
            Scope::Speaker(slot) => &self.speakers[slot as usize].facts,
            Scope::Region(position) => &self.regions[position as usize],
        }
    }

    #[inline]
    fn table_mut(&mut self, scope: Scope) -> (&mut FactTable, Capacity) {
        match scope {
            Scope::World => (&mut self.world.facts, Capacity::WorldFacts),
            Scope::Speaker(slot) => {
                (&mut self.speakers[slot as usize].facts, Capacity::SpeakerFacts)
            }
            Scope::Region(position) => {
                (&mut self.regions[position as usize], Capacity::RegionFacts)
            }
        }
    }

    /// In order of key.
    #[inline]
    pub fn facts(&self, scope: Scope) -> &[Fact] {
        self.table(scope).as_slice()
    }

    /// Sets all of `facts`, or none. A missing value removes its key.
    pub fn set(&mut self, scope: Scope, facts: &[Fact]) -> Result<(), Error> {
        let (table, capacity) = self.table_mut(scope);
        capacity.check(table.is_repeat(facts) || table.has_room_for(facts.iter().copied()))?;
        table.set_all(facts);
        if !matches!(scope, Scope::Speaker(_)) {
            facts.iter().for_each(|fact| self.merge(fact.key));
        }
        Ok(())
    }

    pub fn clear(&mut self, scope: Scope) {
        let mut table = core::mem::take(self.table_mut(scope).0);
        if !matches!(scope, Scope::Speaker(_)) {
            table.as_slice().iter().for_each(|fact| self.merge(fact.key));
        }
        table.clear();
        *self.table_mut(scope).0 = table;
    }

    #[inline]
    fn memory(&self, scope: Scope) -> (&Memory, Capacity) {
        match scope {
            Scope::Speaker(slot) => (&self.speakers[slot as usize].memory, Capacity::SpeakerMemory),
            _ => (&self.world.memory, Capacity::WorldMemory),
        }
    }

    #[inline]
    pub fn recall(&self, scope: Scope, key: Key) -> Option<Value> {
        self.memory(scope).0.table().get(key)
    }

    pub fn origin(&self, scope: Scope, key: Key) -> Option<Origin> {
        self.memory(scope).0.origin(key)
    }

    /// In order of key.
    pub fn memories(&self, scope: Scope) -> impl Iterator<Item = (Fact, Origin)> + Clone {
        self.memory(scope).0.entries()
    }

    #[inline]
    pub fn check_room_to_write(
        &self,
        scope: Scope,
        facts: impl Iterator<Item = Fact> + Clone,
    ) -> Result<(), Error> {
        let (memory, capacity) = self.memory(scope);
        capacity.check(memory.table().has_room_for(facts))
    }

    /// Checks for room, and [writes](Facts::write).
    pub fn remember(&mut self, scope: Scope, fact: Fact, origin: Origin) -> Result<(), Error> {
        self.check_room_to_write(scope, core::iter::once(fact))?;
        self.write(scope, fact, origin);
        Ok(())
    }

    /// The one way into memory. A missing value forgets its key. The caller has checked for room.
    pub fn write(&mut self, scope: Scope, fact: Fact, origin: Origin) {
        if let Scope::Speaker(slot) = scope {
            let memory = &mut self.speakers[slot as usize].memory;
            if memory.next_expiry() == NEVER && origin.expires != NEVER {
                self.expiring.push(slot);
            }
            memory.write(fact, origin);
        } else {
            self.world.memory.write(fact, origin);
            self.merge(fact.key);
        }
        self.next_expiry = self.next_expiry.min(origin.expires);
    }

    /// Forgets whatever has expired by `now`.
    #[inline]
    pub fn expire(&mut self, now: Time) {
        if self.next_expiry <= now {
            self.expire_all(now);
        }
    }

    fn expire_all(&mut self, now: Time) {
        let Self { world, speakers, regions, shared, expiring, next_expiry, .. } = self;
        world.memory.expire(now, |key| {
            let uncovered = region_fact(regions, key).or(world.facts.get(key));
            shared.set(key, uncovered.unwrap_or(Value::MISSING));
        });
        *next_expiry = world.memory.next_expiry();
        expiring.retain(|&slot| {
            let memory = &mut speakers[slot as usize].memory;
            memory.expire(now, |_| ());
            *next_expiry = memory.next_expiry().min(*next_expiry);
            memory.next_expiry() != NEVER
        });
    }

    /// The layers that every query shares, merged.
    #[inline]
    pub fn shared(&self) -> &Shared {
        &self.shared
    }

    /// Call after `key` has changed in any shared layer.
    fn merge(&mut self, key: Key) {
        let value = self.look_up_shared(key).map_or(Value::MISSING, |(value, _)| value);
        self.shared.set(key, value);
    }
}

/// Later regions hide earlier ones.
fn region_fact(regions: &[FactTable], key: Key) -> Option<Value> {
    regions.iter().rev().find_map(|table| table.get(key))
}
