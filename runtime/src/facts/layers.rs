//! A query's layers of facts, and the order in which they hide each other.

use super::{Facts, region_fact};
use crate::names::keys;
use sayso_kernel::matcher::Layers;
use sayso_kernel::{Fact, Key, Value};

/// Where a fact in a query comes from. The first of these that has a key wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// The request or followup.
    Event,
    /// The speaker's memory.
    SpeakerMemory,
    /// The speaker's facts.
    SpeakerFacts,
    /// The runtime, which supplies `who`, `randomnum` and the like.
    Runtime,
    /// A mounted database's facts.
    Region,
    /// The world's memory.
    WorldMemory,
    /// The world's facts.
    WorldFacts,
    /// The default that a `memory` statement declares.
    Default,
}

impl Facts {
    /// Shows `each` every layer, last first.
    pub fn each_layer(&self, layers: &Layers<'_>, mut each: impl FnMut(&[Fact], Layer)) {
        if self.has_mapbase() {
            return self.each_mapbase_layer(layers, &mut each);
        }
        each(self.world.facts.as_slice(), Layer::WorldFacts);
        each(self.world.memory.table().as_slice(), Layer::WorldMemory);
        let regions = self.regions.iter().filter(|it| it.place.is_none()).map(|it| &it.facts);
        let regions = regions.chain(self.local_tables(layers.speaker));
        regions.for_each(|table| each(table.as_slice(), Layer::Region));
        each(layers.supplied, Layer::Runtime);
        if let Some(store) = layers.speaker.map(|slot| &self.speakers[slot as usize]) {
            each(store.facts.as_slice(), Layer::SpeakerFacts);
            each(store.memory.table().as_slice(), Layer::SpeakerMemory);
        }
        layers.given.iter().rev().for_each(|layer| each(layer, Layer::Event));
        each(layers.top, Layer::Event);
        each(concept_of(layers).as_slice(), Layer::Event);
    }

    /// The first layer that has `key`.
    #[inline(never)]
    pub fn look_up(&self, layers: &Layers<'_>, key: Key) -> Option<(Value, Layer)> {
        let find = |facts: &[Fact]| {
            Some(facts.iter().rfind(|fact| fact.key == key && !fact.value.is_missing())?.value)
        };
        let event = find(concept_of(layers).as_slice())
            .or_else(|| find(layers.top))
            .or_else(|| layers.given.iter().find_map(|facts| find(facts)));
        let own = || {
            let store = &self.speakers[layers.speaker? as usize];
            let remembered = store.memory.table().get(key).map(|it| (it, Layer::SpeakerMemory));
            remembered.or_else(|| Some((store.facts.get(key)?, Layer::SpeakerFacts)))
        };
        event
            .map(|value| (value, Layer::Event))
            .or_else(own)
            .or_else(|| Some((find(layers.supplied)?, Layer::Runtime)))
            .or_else(|| Some((self.local_fact(layers.speaker, key)?, Layer::Region)))
            .or_else(|| self.look_up_shared(key))
    }

    pub(super) fn look_up_shared(&self, key: Key) -> Option<(Value, Layer)> {
        let in_region = region_fact(&self.regions, key).map(|value| (value, Layer::Region));
        in_region
            .or_else(|| self.world.memory.table().get(key).map(|value| (value, Layer::WorldMemory)))
            .or_else(|| self.world.facts.get(key).map(|value| (value, Layer::WorldFacts)))
    }
}

fn concept_of(layers: &Layers<'_>) -> Option<Fact> {
    layers.concept.map(|concept| Fact::new(keys::CONCEPT, concept))
}

/// A list of up to `N` facts, on the stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InlineFacts<const N: usize> {
    facts: [Fact; N],
    len: u32,
}

impl<const N: usize> Default for InlineFacts<N> {
    #[inline]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const N: usize> InlineFacts<N> {
    pub const EMPTY: Self =
        Self { facts: [Fact { key: Key(0), value: Value::number(0.0) }; N], len: 0 };

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Takes on the facts of `other`, which is quick if it has none.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        if other.len == 0 { self.clear() } else { *self = *other }
    }

    /// Adds a fact, if there is room.
    #[inline]
    pub fn push(&mut self, key: Key, value: impl Into<Value>) {
        if let Some(place) = self.facts.get_mut(self.len as usize) {
            *place = Fact::new(key, value);
            self.len += 1;
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[Fact] {
        &self.facts[..self.len as usize]
    }
}
