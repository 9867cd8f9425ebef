//! A query's layers of facts, and the order in which they hide each other.

use super::{Facts, region_fact};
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

/// The layers that one query has to itself. They are only borrowed, so a query sets nothing up.
#[derive(Clone, Copy)]
pub(crate) struct Layers<'a> {
    /// The concept, and what goes with it.
    pub top: &'a [Fact],
    /// The game's layers, first layer first.
    pub given: &'a [&'a [Fact]],
    /// The slot of the speaker whose memory and facts lie under them.
    pub speaker: Option<u32>,
    /// What the runtime supplies for a speaker.
    pub supplied: &'a [Fact],
}

impl Facts {
    /// Shows `each` the query's own layers, last first.
    #[inline(always)]
    pub fn each_own_layer(&self, layers: Layers<'_>, mut each: impl FnMut(&[Fact], Layer)) {
        if let Some(slot) = layers.speaker {
            let store = &self.speakers[slot as usize];
            each(layers.supplied, Layer::Runtime);
            each(store.facts.as_slice(), Layer::SpeakerFacts);
            each(store.memory.table().as_slice(), Layer::SpeakerMemory);
        }
        layers.given.iter().rev().for_each(|layer| each(layer, Layer::Event));
        each(layers.top, Layer::Event);
    }

    /// Shows `each` the shared layers and then the query's own: all of them, last first.
    pub fn each_layer(&self, layers: Layers<'_>, mut each: impl FnMut(&[Fact], Layer)) {
        each(self.world.facts.as_slice(), Layer::WorldFacts);
        each(self.world.memory.table().as_slice(), Layer::WorldMemory);
        self.regions.iter().for_each(|table| each(table.as_slice(), Layer::Region));
        self.each_own_layer(layers, each);
    }

    /// The first layer that has `key`, of the query's own and then the shared ones.
    pub fn look_up(&self, layers: Layers<'_>, key: Key) -> Option<(Value, Layer)> {
        let mut found = None;
        self.each_own_layer(layers, |facts, layer| {
            let fact = facts.iter().rfind(|fact| fact.key == key && !fact.value.is_missing());
            found = fact.map(|fact| (fact.value, layer)).or(found);
        });
        found.or_else(|| self.look_up_shared(key))
    }

    pub(super) fn look_up_shared(&self, key: Key) -> Option<(Value, Layer)> {
        let in_region = region_fact(&self.regions, key).map(|value| (value, Layer::Region));
        in_region
            .or_else(|| self.world.memory.table().get(key).map(|value| (value, Layer::WorldMemory)))
            .or_else(|| self.world.facts.get(key).map(|value| (value, Layer::WorldFacts)))
    }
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
        Self { facts: [Fact::new(Key(0), 0.0); N], len: 0 }
    }
}

impl<const N: usize> InlineFacts<N> {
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
