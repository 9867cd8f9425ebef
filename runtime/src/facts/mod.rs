//! All facts and memory: the world's, each region's and each speaker's.
//!
//! Each is held twice. Its owner's table has it as the game gave it, for saves, explanations and
//! write-backs. Matching reads it encoded for each database: a speaker's from that database's
//! columns, and the others from a thread's frame, which follows `shared`. Only `writer` changes
//! either, so the two always agree.

mod layers;
mod mapbase;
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
use crate::storage::{Gauge, Heap, reserved, room};
use alloc::vec::Vec;
use memory::Memory;
use sayso_kernel::matcher::{Columns, Matcher};
use sayso_kernel::table::FactTable;
use sayso_kernel::{Fact, Key, Value, Word};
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
    /// Where its speaker is, which says which regions apply to it.
    place: Option<Word>,
}

struct Region {
    facts: FactTable,
    /// With one it is *local*: its rules and facts apply only to the speakers there, and its facts
    /// come with each query instead of being among the shared ones.
    place: Option<Word>,
    /// Its database's rules take their layers in Mapbase's order.
    is_mapbase: bool,
}

/// The capacities of [`Facts::gauges`].
const CAPACITIES: [Capacity; 5] = [
    Capacity::SpeakerFacts,
    Capacity::SpeakerMemory,
    Capacity::WorldFacts,
    Capacity::WorldMemory,
    Capacity::RegionFacts,
];

fn gauge_of(capacity: Capacity) -> usize {
    capacity as usize - Capacity::SpeakerFacts as usize
}

impl Store {
    fn new(facts: u32, memory: u32) -> Result<Self, Refusal> {
        let (facts, memory) = (FactTable::new(facts)?, Memory::new(memory)?);
        Ok(Self { facts, may_overlap: false, memory, place: None })
    }

    fn clear(&mut self) {
        self.facts.clear();
        self.memory.clear();
        (self.may_overlap, self.place) = (false, None);
    }
}

pub(crate) struct Facts {
    world: Store,
    speakers: Vec<Store>,
    /// These two go by position among the mounts.
    regions: Vec<Region>,
    columns: Vec<Columns>,
    has_local_regions: bool,
    has_mapbase: bool,
    /// Either of those two.
    has_irregular_layers: bool,
    gauges: [Gauge; 5],
    /// The fact tables' indexes cover the keys below this.
    indexed_keys: usize,
    shared: Shared,
    /// The slots of the speakers with memory that will expire, by when it next may.
    expiring: Heap,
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
            has_local_regions: false,
            has_mapbase: false,
            has_irregular_layers: false,
            gauges: CAPACITIES.map(|it| Gauge::new(it, *config.clone().capacity_mut(it))),
            indexed_keys: 0,
            shared: Shared::new(),
            expiring: Heap::new(config.speakers)?,
            next_expiry: NEVER,
        };
        facts.fit(names).map(|()| facts)
    }

    /// The most that it takes with so many regions and keys, but for its columns.
    pub fn bytes(config: &Config, regions: u32, keys: u32) -> u64 {
        let index = room::<u32>((keys + INDEXED_SPARE_KEYS as u32).div_ceil(8));
        let table = |facts| room::<Fact>(facts) + if facts > 0 { index } else { 0 };
        let store = |facts, memory| table(facts) + room::<Fact>(memory) + room::<Origin>(memory);
        let speaker = room::<Store>(1) + store(config.speaker_facts, config.speaker_memory);
        u64::from(config.speakers) * speaker
            + store(config.world_facts, config.world_memory)
            + u64::from(regions) * (table(config.region_facts) + room::<(Region, Columns)>(4))
            + room::<Value>(keys + config.names + 1)
            + Heap::bytes(config.speakers)
    }

    pub fn gauge(&self, capacity: Capacity) -> &Gauge {
        &self.gauges[gauge_of(capacity)]
    }

    /// How much of a capacity the fullest of its tables uses.
    pub fn used(&self, capacity: Capacity) -> usize {
        let speakers = (0..self.speakers.len() as u32).map(Scope::Speaker);
        let regions = (0..self.regions.len() as u32).map(Scope::Region);
        let tables = speakers.chain(regions).chain([Scope::World]).flat_map(|scope| {
            let (memory, kind) = self.memory(scope);
            [self.table(scope), (memory.table(), kind)]
        });
        tables.filter(|it| it.1 == capacity).map(|it| it.0.as_slice().len()).max().unwrap_or(0)
    }

    /// Makes room for every key that `names` has room for. Call it whenever that may have grown.
    pub fn fit(&mut self, names: &Names) -> Result<(), Refusal> {
        self.shared.fit(names.key_capacity())?;
        if self.indexed_keys < names.keys_end() + INDEXED_SPARE_KEYS / 2 {
            let end = names.keys_end() + INDEXED_SPARE_KEYS;
            let stores = self.speakers.iter_mut().chain([&mut self.world]);
            let mut tables = stores
                .map(|store| &mut store.facts)
                .chain(self.regions.iter_mut().map(|it| &mut it.facts));
            tables.try_for_each(|table| table.index_keys(end))?;
            self.indexed_keys = end;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn writer<'a>(&'a mut self, mounts: &'a Mounts, names: &'a Names) -> FactWriter<'a> {
        FactWriter::new(self, mounts, names)
    }

    /// Empties all for a load. The regions keep their places.
    pub fn clear(&mut self) {
        self.speakers.iter_mut().chain([&mut self.world]).for_each(Store::clear);
        self.regions.iter_mut().for_each(|region| region.facts.clear());
        self.columns.iter_mut().for_each(Columns::clear);
        self.shared.clear();
        self.expiring.clear();
        self.next_expiry = NEVER;
    }

    /// Lends the room of an empty table, to be filled with facts that fit, in any order.
    pub fn take_places(&mut self, scope: Scope, in_memory: bool) -> Vec<Fact> {
        self.any_table_mut(scope, in_memory).take_list()
    }

    /// Takes it back. The facts must then be written, which finds each key in place. Adding many
    /// keys out of order would take time for the square of their number.
    pub fn put_places(&mut self, scope: Scope, in_memory: bool, mut facts: Vec<Fact>) {
        sort_by_key(&mut facts);
        facts.dedup_by_key(|fact| fact.key);
        self.any_table_mut(scope, in_memory).put_list(facts);
        self.store_mut(scope).memory.fit_origins();
    }

    fn store_mut(&mut self, scope: Scope) -> &mut Store {
        if let Scope::Speaker(slot) = scope {
            &mut self.speakers[slot as usize]
        } else {
            &mut self.world
        }
    }

    fn any_table_mut(&mut self, scope: Scope, in_memory: bool) -> &mut FactTable {
        if in_memory { self.store_mut(scope).memory.table_mut() } else { self.table_mut(scope) }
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
        let mut table = FactTable::new(self.gauge(Capacity::RegionFacts).limit() as u32)?;
        table.index_keys(self.indexed_keys)?;
        self.regions.try_reserve(1)?;
        self.regions.push(Region { facts: table, place: None, is_mapbase: false });
        Ok(())
    }

    pub fn remove_region(&mut self, position: usize) {
        self.regions[position].is_mapbase = false;
        self.set_region_place(position, None);
        self.columns.remove(position);
        self.regions.remove(position).facts.as_slice().iter().for_each(|fact| self.merge(fact.key));
    }

    pub fn region_place(&self, position: usize) -> Option<Word> {
        self.regions[position].place
    }

    pub fn set_region_place(&mut self, position: usize, place: Option<Word>) {
        self.regions[position].place = place;
        self.has_local_regions = self.regions.iter().any(|region| region.place.is_some());
        self.note_irregular_layers();
        for at in 0..self.regions[position].facts.as_slice().len() {
            self.merge(self.regions[position].facts.as_slice()[at].key);
        }
    }

    pub fn set_speaker_place(&mut self, slot: u32, place: Option<Word>) {
        self.speakers[slot as usize].place = place;
    }

    #[inline(always)]
    pub fn has_local_regions(&self) -> bool {
        self.has_local_regions
    }

    fn note_irregular_layers(&mut self) {
        self.has_mapbase = sayso_kernel::DIALECTS && self.regions.iter().any(|it| it.is_mapbase);
        self.has_irregular_layers = self.has_local_regions || self.has_mapbase;
    }

    /// Whether some rules see other facts than the matcher's own layers would give them.
    #[inline(always)]
    pub fn has_irregular_layers(&self) -> bool {
        self.has_irregular_layers
    }

    /// Whether a database takes part in the queries of the speaker in this slot. With no speaker, all do.
    #[inline]
    pub fn applies(&self, mount: usize, speaker: Option<u32>) -> bool {
        let place = self.regions[mount].place;
        place.is_none() || speaker.is_none_or(|slot| self.speakers[slot as usize].place == place)
    }

    /// The facts of the local regions that apply to a speaker, earliest mounted first.
    pub fn local_tables(
        &self,
        speaker: Option<u32>,
    ) -> impl DoubleEndedIterator<Item = &FactTable> {
        let regions = if self.has_local_regions { &self.regions[..] } else { &[] };
        let applies =
            move |&(at, it): &(usize, &Region)| it.place.is_some() && self.applies(at, speaker);
        regions.iter().enumerate().filter(applies).map(|(_, region)| &region.facts)
    }

    /// Whether a region or the world gives `key` to the speaker in `slot`.
    #[inline(always)]
    pub fn is_shared_with(&self, slot: u32, key: Key) -> bool {
        !self.shared.get(key).is_missing()
            || self.has_local_regions && self.local_fact(Some(slot), key).is_some()
    }

    #[inline(never)]
    fn local_fact(&self, speaker: Option<u32>, key: Key) -> Option<Value> {
        self.local_tables(speaker).rev().find_map(|table| table.get(key))
    }

    #[inline]
    fn table(&self, scope: Scope) -> (&FactTable, Capacity) {
        match scope {
            Scope::World => (&self.world.facts, Capacity::WorldFacts),
            Scope::Speaker(slot) => (&self.speakers[slot as usize].facts, Capacity::SpeakerFacts),
            Scope::Region(position) => {
                (&self.regions[position as usize].facts, Capacity::RegionFacts)
            }
        }
    }

    #[inline]
    fn table_mut(&mut self, scope: Scope) -> &mut FactTable {
        match scope {
            Scope::World => &mut self.world.facts,
            Scope::Speaker(slot) => &mut self.speakers[slot as usize].facts,
            Scope::Region(position) => &mut self.regions[position as usize].facts,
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
        self.check_room(table, capacity, facts.iter().copied())
    }

    #[inline]
    fn check_room(
        &self,
        table: &FactTable,
        capacity: Capacity,
        facts: impl Iterator<Item = Fact> + Clone,
    ) -> Result<(), Refusal> {
        if table.has_room_for(facts.clone()) {
            return Ok(());
        }
        let new = facts.filter(|fact| !fact.value.is_missing() && table.get(fact.key).is_none());
        Err(self.gauge(capacity).refuse(table.as_slice().len() + new.count()))
    }

    /// The gauge of a scope's facts, or of its memory.
    pub fn gauge_for(&self, scope: Scope, in_memory: bool) -> &Gauge {
        self.gauge(if in_memory { self.memory(scope).1 } else { self.table(scope).1 })
    }

    /// Where `key` is among a speaker's [facts](Facts::facts).
    pub fn position(&self, slot: u32, key: Key) -> Option<usize> {
        self.speakers[slot as usize].facts.position(key).ok()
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

    /// In order of key, and the origin of each.
    pub fn memories(&self, scope: Scope) -> (&[Fact], &[Origin]) {
        self.memory(scope).0.entries()
    }

    #[inline]
    pub fn check_room_to_write(
        &self,
        scope: Scope,
        facts: impl Iterator<Item = Fact> + Clone,
    ) -> Result<(), Refusal> {
        let (memory, capacity) = self.memory(scope);
        self.check_room(memory.table(), capacity, facts)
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

/// Of the regions that are not local. Later ones hide earlier ones.
fn region_fact(regions: &[Region], key: Key) -> Option<Value> {
    regions.iter().rev().filter(|it| it.place.is_none()).find_map(|it| it.facts.get(key))
}

pub(crate) fn sort_by_key(facts: &mut [Fact]) {
    if !facts.is_sorted_by_key(|fact| fact.key) {
        crate::sort::by(facts, |a, b| a.key.cmp(&b.key));
    }
}
