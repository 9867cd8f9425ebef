//! The layers that one query has to itself, over those that all queries share.

use crate::runtime::Engine;
use crate::state::Character;
use crate::{Fact, Key, Value};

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

/// They are only borrowed, so that a bare match sets nothing up.
#[derive(Clone, Copy)]
pub(crate) struct OwnLayers<'a> {
    /// The concept, and what goes with it.
    pub top: &'a [Fact],
    /// The game's layers, first layer first.
    pub given: &'a [&'a [Fact]],
    pub character: Option<&'a Character>,
    /// What the runtime supplies for a speaker.
    pub supplied: &'a [Fact],
}

impl OwnLayers<'_> {
    /// Shows `each` the layers, last first.
    #[inline(always)]
    pub fn each(self, mut each: impl FnMut(&[Fact], Layer)) {
        if let Some(character) = self.character {
            each(self.supplied, Layer::Runtime);
            each(character.facts.as_slice(), Layer::SpeakerFacts);
            each(character.memory.table().as_slice(), Layer::SpeakerMemory);
        }
        self.given.iter().rev().for_each(|layer| each(layer, Layer::Event));
        each(self.top, Layer::Event);
    }

    /// The first layer that has `key`, of these and then the shared ones.
    pub fn look_up(self, engine: &Engine, key: Key) -> Option<(Value, Layer)> {
        let mut found = None;
        self.each(|facts, layer| {
            let fact = facts.iter().rfind(|fact| fact.key == key && !fact.value.is_missing());
            found = fact.map(|fact| (fact.value, layer)).or(found);
        });
        found.or_else(|| engine.state.world.look_up(&engine.mounts, key))
    }
}
