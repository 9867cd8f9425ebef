//! All facts and memory: the world's, each region's and each speaker's.
//!
//! Each is held twice. Its owner's table has it as the game gave it, for saves, explanations and
//! write-backs. Matching reads it encoded for each database: a speaker's from that database's
//! columns, and the others from a thread's frame, which follows `shared`. Only `writer` changes
//! either, so the two always agree.

mod layers;
mod memory;
mod shared;
mod writer;

pub(crate) use layers::InlineFacts;
pub use layers::Layer;
pub(crate) use memory::Origin;
pub(crate) use sayso_kernel::matcher::Layers;
pub(crate) use writer::{BATCH, FactWriter};

use crate::clock::{NEVER, Time};
use crate::config::Config;
use crate::error::{Capacity, Refusal};
use crate::mounts::Mounts;
use crate::names::Names;
use crate::storage::reserved;
use alloc::vec::Vec;
use memory::Memory;
use sayso_kernel::matcher::{Columns, Matcher};
use sayso_kernel::table::FactTable;
use sayso_kernel::{Fact, Key, Value};
use shared::Shared;

/// How many keys past those named so far the tables' indexes cover. Each costs a speaker four bits.
const INDEXED_SPARE_KEYS: usize = 512;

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

/// A speaker's or the world's.
#[repr(C)]
struct Store {
    facts: FactTable,
    /// Some key has been in both, so a new fact may be hidden by the memory.
    may_overlap: bool,
    memory: Memory,
}

impl Store {
    fn new(facts: u32, memory: u32) -> Result<Self, Refusal> {
        Ok(Self { facts: FactTable::new(facts)?, may_overlap: false, memory: Memory::new(memory)? })
    }
}

pub(crate) struct Facts {
    world: Store,
    speakers: Vec<Store>,
    /// These two go by position among the mounts.
    regions: Vec<FactTable>,
    columns: Vec<Columns>,
    region_capacity: u32,
    /// The fact tables' indexes cover the keys below this.
    indexed_keys: usize,
    shared: Shared,
    /// The slots of the speakers with memory that will expire.
    expiring: Vec<u32>,
    /// No memory expires before this.
    next_expiry: Time,
}

impl Facts {
    pub fn new(config: &Config, names: &Names) -> Result<Self, Refusal> {
        let mut speakers = reserved(config.speakers)?;
        for _ in 0..config.speakers {
            speakers.push(Store::new(config.speaker_facts, config.speaker_memory)?);
        }
        let mut facts = Self {
            world: Store::new(config.world_facts, config.world_memory)?,
            speakers,
            regions: Vec::new(),
            columns: Vec::new(),
            region_capacity: config.region_facts,
            indexed_keys: 0,
            shared: Shared::new(),
            expiring: reserved(config.speakers)?,
            next_expiry: NEVER,
        };
        facts.fit(names).map(|()| facts)
    }

    /// Makes room for every key that `names` has room for. Call it whenever that may have grown.
    pub fn fit(&mut self, names: &Names) -> Result<(), Refusal> {
        self.shared.fit(names.key_capacity())?;
        if self.indexed_keys < names.keys_end() + INDEXED_SPARE_KEYS / 2 {
            let end = names.keys_end() + INDEXED_SPARE_KEYS;
            let stores = self.speakers.iter_mut().chain([&mut self.world]);
            let mut tables = stores.map(|store| &mut store.facts).chain(&mut self.regions);
            tables.try_for_each(|table| table.index_keys(end))?;
            self.indexed_keys = end;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn writer<'a>(&'a mut self, mounts: &'a Mounts, names: &'a Names) -> FactWriter<'a> {
        FactWriter::new(self, mounts, names)
    }

    /// Takes the place of `old` after a load. Its columns are used again, and no scratch trusts
    /// what it kept of its shared layers.
    pub fn succeed(&mut self, old: &mut Self, mounts: &Mounts, names: &Names) {
        self.shared.succeed(&old.shared);
        let mut all = core::mem::take(&mut old.columns);
        for (columns, mounted) in all.iter_mut().zip(mounts.list()) {
            columns.clear();
            self.fill(columns, mounted.matcher(), names);
        }
        self.columns = all;
    }

    fn fill(&self, columns: &mut Columns, matcher: &Matcher, names: &Names) {
        for (slot, store) in self.speakers.iter().enumerate() {
            for table in [&store.facts, store.memory.table()] {
                matcher.set_own(columns, names.tables(), slot, table.as_slice());
            }
        }
    }

    /// The speakers' facts, encoded for a database that is about to be mounted.
    pub fn prepare_columns(
        &mut self,
        matcher: &Matcher,
        names: &Names,
    ) -> Result<Columns, Refusal> {
        self.columns.try_reserve(1)?;
        let mut columns = matcher.new_columns(self.speakers.len())?;
        self.fill(&mut columns, matcher, names);
        Ok(columns)
    }

    /// Follows [`Mounts::install`], with what [`Facts::prepare_columns`] gave.
    pub fn install_columns(&mut self, position: usize, columns: Columns) {
        match self.columns.get_mut(position) {
            Some(replaced) => *replaced = columns,
            None => self.columns.push(columns),
        }
    }

    /// How many speakers there is room for.
    pub fn slots(&self) -> usize {
        self.speakers.len()
    }

    #[inline(always)]
    pub fn columns(&self, mount: usize) -> &Columns {
        &self.columns[mount]
    }

    /// Adds an empty region after the others.
    pub fn add_region(&mut self) -> Result<(), Refusal> {
        let mut table = FactTable::new(self.region_capacity)?;
        table.index_keys(self.indexed_keys)?;
        self.regions.try_reserve(1)?;
        self.regions.push(table);
        Ok(())
    }

    pub fn remove_region(&mut self, position: usize) {
        self.columns.remove(position);
        self.regions.remove(position).as_slice().iter().for_each(|fact| self.merge(fact.key));
    }

    #[inline]
    fn table(&self, scope: Scope) -> (&FactTable, Capacity) {
        match scope {
            Scope::World => (&self.world.facts, Capacity::WorldFacts),
            Scope::Speaker(slot) => (&self.speakers[slot as usize].facts, Capacity::SpeakerFacts),
            Scope::Region(position) => (&self.regions[position as usize], Capacity::RegionFacts),
        }
    }

    #[inline]
    fn table_mut(&mut self, scope: Scope) -> &mut FactTable {
        match scope {
            Scope::World => &mut self.world.facts,
            Scope::Speaker(slot) => &mut self.speakers[slot as usize].facts,
            Scope::Region(position) => &mut self.regions[position as usize],
        }
    }

    /// In order of key.
    #[inline]
    pub fn facts(&self, scope: Scope) -> &[Fact] {
        self.table(scope).0.as_slice()
    }

    #[inline]
    pub fn check_room_to_set(&self, scope: Scope, facts: &[Fact]) -> Result<(), Refusal> {
        let (table, capacity) = self.table(scope);
        capacity.check(table.has_room_for(facts.iter().copied()))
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
    ) -> Result<(), Refusal> {
        let (memory, capacity) = self.memory(scope);
        capacity.check(memory.table().has_room_for(facts))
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
