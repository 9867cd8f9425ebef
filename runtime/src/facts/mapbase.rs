//! Mapbase's order of layers, for the rules of its databases: a followup's facts, the speaker's
//! memory, the world's memory with or without `world`, the game's facts, and last the event's.

use super::{Facts, Layer, Layers, Origin, Scope};
use crate::names::keys;
use sayso_kernel::names::Names;
use sayso_kernel::{Fact, Key, Value};

/// A followup's facts are known by how they start, wherever they have waited or been saved.
fn is_followup(facts: &[Fact]) -> bool {
    matches!(facts, [from, distance, ..] if from.key == keys::FROM && distance.key == keys::DISTANCE)
}

/// The given layers that are a followup's, or those that are not, last first.
fn given<'a>(layers: &Layers<'a>, of_followup: bool) -> impl Iterator<Item = &'a [Fact]> {
    layers.given.iter().rev().copied().filter(move |facts| is_followup(facts) == of_followup)
}

/// `bell` for `worldbell`, if anything has named it.
fn bare_key(names: &Names, key: Key) -> Option<Key> {
    let (head, rest) = names.keys.name(key.0)?.split_at_checked(5)?;
    let bare = head.eq_ignore_ascii_case("world").then(|| rest.strip_prefix('.').unwrap_or(rest));
    names.keys.find(bare?).map(Key).filter(|&bare| bare != keys::CONCEPT)
}

impl Facts {
    pub fn set_mapbase(&mut self, position: usize, is_mapbase: bool) {
        self.regions[position].is_mapbase = is_mapbase;
        self.note_irregular_layers();
    }

    /// Whether any mounted database takes its layers in this order.
    #[inline(always)]
    pub fn has_mapbase(&self) -> bool {
        sayso_kernel::DIALECTS && self.has_mapbase
    }

    fn bare_memory<'a>(&'a self, names: &'a Names) -> impl Iterator<Item = Fact> {
        let memory = self.world.memory.table().as_slice().iter();
        memory.filter_map(|fact| Some(Fact { key: bare_key(names, fact.key)?, ..*fact }))
    }

    /// How the world came to remember what is seen as `bare`.
    pub fn bare_origin(&self, names: &Names, bare: Key) -> Option<Origin> {
        let (facts, origins) = self.memories(Scope::World);
        Some(origins[facts.iter().position(|fact| bare_key(names, fact.key) == Some(bare))?])
    }

    /// [`Facts::each_layer`] in this order.
    pub fn each_mapbase_layer(&self, layers: &Layers<'_>, each: &mut dyn FnMut(&[Fact], Layer)) {
        let store = layers.speaker.map(|slot| &self.speakers[slot as usize]);
        each(layers.supplied, Layer::Runtime);
        given(layers, false).for_each(|facts| each(facts, Layer::Event));
        each(self.world.facts.as_slice(), Layer::WorldFacts);
        let regions = self.regions.iter().filter(|it| it.place.is_none()).map(|it| &it.facts);
        let regions = regions.chain(self.local_tables(layers.speaker));
        regions.for_each(|table| each(table.as_slice(), Layer::Region));
        store.iter().for_each(|it| each(it.facts.as_slice(), Layer::SpeakerFacts));
        each(self.world.memory.table().as_slice(), Layer::WorldMemory);
        self.bare_memory(layers.names).for_each(|fact| each(&[fact], Layer::WorldMemory));
        store.iter().for_each(|it| each(it.memory.table().as_slice(), Layer::SpeakerMemory));
        given(layers, true).chain([layers.top]).for_each(|facts| each(facts, Layer::Event));
        each(layers.concept.map(|it| Fact::new(keys::CONCEPT, it)).as_slice(), Layer::Event);
    }

    /// [`Facts::look_up`] in this order.
    #[inline(never)]
    pub fn look_up_mapbase(&self, layers: &Layers<'_>, key: Key) -> Option<(Value, Layer)> {
        let mut found = None;
        self.each_mapbase_layer(layers, &mut |facts, layer| {
            let fact = facts.iter().rfind(|fact| fact.key == key && !fact.value.is_missing());
            found = fact.map(|fact| (fact.value, layer)).or(found);
        });
        found
    }

    /// Shows `give` what must lie over the kept facts for a matcher to see this order, but for the
    /// concept and the top layer. Of two facts with one key, the later counts.
    pub fn each_mapbase_override(&self, layers: &Layers<'_>, mut give: impl FnMut(&Fact)) {
        let store = layers.speaker.map(|slot| &self.speakers[slot as usize]);
        let remembers = |key| store.is_some_and(|it| it.memory.table().get(key).is_some());
        let owns = |key| remembers(key) || store.is_some_and(|it| it.facts.get(key).is_some());

        let lowest = [layers.supplied].into_iter().chain(given(layers, false)).flatten();
        lowest
            .filter(|it| self.shared.get(it.key).is_missing() && !owns(it.key))
            .for_each(&mut give);
        let local = self.local_tables(layers.speaker).flat_map(|table| table.as_slice());
        local.filter(|it| !owns(it.key)).for_each(&mut give);
        let memory = self.world.memory.table().as_slice().iter().copied();
        let memory = memory.chain(self.bare_memory(layers.names));
        memory.filter(|it| !remembers(it.key)).for_each(|it| give(&it));
        given(layers, true).flatten().for_each(give);
    }
}
