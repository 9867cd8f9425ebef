//! Facts that are worked out for a query: other speakers', memory for one value of a fact, and who
//! is there to hear. Matching is then given them like any others, so their tests run in lanes.

use super::{Context, SUPPLIED, State, supplied};
use crate::facts::{Layer, Layers, Origin};
use crate::marks::Mark;
use crate::names::keys;
use crate::speakers::{Speaker, SpeakerRecord};
use alloc::vec::Vec;
use sayso_kernel::criteria::{ScalarEvaluator, Seen};
use sayso_kernel::format::{
    Derived, DerivedFlags, DerivedKind, KeyFlags, NONE, Target, TargetKind,
};
use sayso_kernel::identity::{combine, of_name};
use sayso_kernel::matcher::Matcher;
use sayso_kernel::number::sortable;
use sayso_kernel::{Fact, Key, Value};

/// A derived fact's value, where it came from, and for keyed memory who wrote it.
pub(crate) type Found = (Value, Layer, Option<Origin>);

/// The record of the key at `position`, if that is derived.
#[inline]
pub(crate) fn derivation(matcher: &Matcher, position: u32) -> Option<&Derived> {
    let tables = matcher.database().tables();
    let is_derived = tables.names.keys[position as usize].flags.has(KeyFlags::DERIVED);
    is_derived.then(|| tables.extensions.find_derived(position))?
}

/// Whether the criterion at `position` passes, with the value that `fact` gives for each key.
#[inline(never)]
pub(crate) fn passes(
    state: &State,
    matcher: &Matcher,
    position: u32,
    fact: &dyn Fn(u32) -> Value,
) -> bool {
    let (tables, names) = (matcher.database().tables(), state.names.tables());
    let fact: &dyn Fn(u32) -> Seen = &|key| matcher.see(names, fact(key));
    let judge = ScalarEvaluator { tables, names, fact };
    judge.criterion(position).is_some()
}

impl State {
    /// The speaker that `value` names, if it is a word that only one has for a name. Otherwise `value`.
    #[inline(never)]
    pub fn as_speaker(&self, value: Value) -> Value {
        let Some(name) = value.as_word().filter(|_| value.tag() == 0) else { return value };
        let slots = self.neighbours.namesakes(name).chain(self.neighbours.parked_namesakes(name));
        let mut named =
            slots.map(|slot| self.speakers.at(slot).handle).filter(|it| it.name() == name);
        named.next().filter(|_| named.next().is_none()).map_or(value, Value::from)
    }

    /// The mark under which `owner`, or else the world, remembers `key` for `index`. It also gives
    /// the index as it is kept. All that is missing or unreal shares one.
    pub fn keyed_mark(
        &self,
        (owner, key): (Option<&SpeakerRecord>, Key),
        index: Value,
        spends: bool,
    ) -> (Mark, Value) {
        let (hash, index) = match (Speaker::from_value(index), index.as_word(), index.as_number()) {
            (Some(speaker), ..) => (self.speakers.get(speaker).ok().map(|it| it.id), index),
            (_, Some(word), _) => (self.names.word_text(word).map(of_name), index),
            (.., number) => (number.map(|it| combine(1, sortable(it).into())), index),
        };
        let index = if hash.is_some() { index } else { Value::MISSING };
        let mark = Mark::Keyed {
            key,
            is_own: owner.is_some(),
            is_about_speaker: Speaker::from_value(index).is_some(),
            spends,
            speaker: owner.map_or(0, |it| it.id),
            index: hash.unwrap_or(0),
        };
        (mark, index)
    }
}

impl<'a> Context<'a> {
    /// The positions of the derived keys that a database's rules may test for this concept.
    pub fn derived_keys<'m>(&self, matcher: &'m Matcher) -> impl Iterator<Item = u32> + use<'m> {
        let extensions = &matcher.database().tables().extensions;
        let concept = self.concept.map_or(Value::MISSING, Value::word);
        let own = match matcher.see(self.state.names.tables(), concept) {
            Seen::Word { position, .. } if position != NONE => extensions.reads_of(position),
            _ => &[],
        };
        own.iter().chain(extensions.reads_of(NONE)).map(|read| read.key)
    }

    /// Adds their facts, for the database at this position.
    #[inline(never)]
    pub fn derive_all(&self, mount: usize, facts: &mut Vec<Fact>) {
        let matcher = self.state.mounts.list()[mount].matcher();
        for key in self.derived_keys(matcher).take(facts.capacity() - facts.len()) {
            facts.push(Fact::new(matcher.key(key), self.fact_in(matcher, key)));
        }
    }

    /// Works out a fact for the speaker, or in a count for one `listener`.
    #[inline(never)]
    pub(super) fn derive(
        &self,
        matcher: &Matcher,
        derived: &Derived,
        listener: Option<&'a SpeakerRecord>,
    ) -> Option<Found> {
        let (state, speaker) = (self.state, self.speaker.filter(|_| !self.is_bare())?);
        let owner = match derived.flags.has(DerivedFlags::OWNED) {
            true => self.speaker_named(matcher, &derived.owner),
            false => listener.or(Some(speaker)),
        };
        let number = match derived.kind {
            DerivedKind::HEARS => owner.is_some_and(|it| state.is_near(speaker.handle, it)).into(),
            DerivedKind::COUNT if listener.is_some() => return None,
            DerivedKind::COUNT => self.count(matcher, derived.source, speaker),
            kind => {
                let mark = || self.keyed_mark(matcher, derived, owner?).map(|it| it.0);
                let mark = (kind == DerivedKind::KEYED).then(mark).flatten();
                let Some(memory) = mark.and_then(|mark| state.marks.keyed(mark)) else {
                    let (value, layer) = self.fact_of(owner?, matcher, derived.source)?;
                    return Some((value, layer, None));
                };
                let is_world = derived.flags.has(DerivedFlags::WORLD);
                let layer = if is_world { Layer::WorldMemory } else { Layer::SpeakerMemory };
                return Some((memory.value, layer, Some(memory.origin)));
            }
        };
        Some((Value::number(number as f32), Layer::Runtime, None))
    }

    fn count(&self, matcher: &Matcher, criterion: u32, speaker: &'a SpeakerRecord) -> u32 {
        let (state, mut count) = (self.state, 0);
        state.any_speaker_near(speaker, &mut |slot| {
            let listener = state.speakers.at(slot);
            let fact = |key| match derivation(matcher, key) {
                Some(derived) => self.derive(matcher, derived, Some(listener)).map(|it| it.0),
                None => self.fact_of(listener, matcher, key).map(|it| it.0),
            };
            let fact = |key| fact(key).unwrap_or(Value::MISSING);
            let counts = state.hears(speaker, listener)
                && (criterion == NONE || passes(state, matcher, criterion, &fact));
            count += u32::from(counts);
            false
        });
        count
    }

    /// What `owner`'s rules would see. Only the speaker's see the event.
    #[inline(never)]
    fn fact_of(
        &self,
        owner: &SpeakerRecord,
        matcher: &Matcher,
        position: u32,
    ) -> Option<(Value, Layer)> {
        let (state, key) = (self.state, matcher.key(position));
        state.callbacks.note_read(owner.slot);
        let own = SUPPLIED.contains(&key).then(|| supplied(state, owner, self.dice, key)).flatten();
        let supplied = &[Fact::new(key, own.unwrap_or(Value::MISSING))];
        let (names, speaker) = (state.names.tables(), Some(owner.slot));
        let layers = match speaker == self.slot() {
            true => self.layers(),
            false => Layers { names, concept: None, top: &[], given: &[], speaker, supplied },
        };
        let default = Some((matcher.default_of(position), Layer::Default));
        state.facts.look_up(&layers, key).or(default.filter(|it| !it.0.is_missing()))
    }

    /// What a target stands for. Its key is never derived, so nothing here goes round.
    fn value_named(&self, matcher: &Matcher, target: &Target) -> Option<Value> {
        let speaker = self.speaker?;
        Some(match target.kind {
            TargetKind::NAMED => matcher.word(target.name).into(),
            TargetKind::FACT => self.fact_of(speaker, matcher, target.name)?.0,
            TargetKind::LAST => self.state.last_heard(speaker)?.handle.into(),
            _ => speaker.handle.into(),
        })
    }

    fn speaker_named(&self, matcher: &Matcher, target: &Target) -> Option<&'a SpeakerRecord> {
        self.state.speaker_meant(self.speaker?, self.value_named(matcher, target)?)
    }

    /// As [`State::keyed_mark`], with the index that this query gives.
    #[inline(never)]
    pub fn keyed_mark(
        &self,
        matcher: &Matcher,
        derived: &Derived,
        owner: &SpeakerRecord,
    ) -> Option<(Mark, Value)> {
        let Derived { flags, index: target, source, .. } = derived;
        let named = flags.has(DerivedFlags::INDEXED).then(|| self.value_named(matcher, target));
        let mut index = named.flatten().unwrap_or(Value::MISSING);
        // Other facts hold kinds as often as names, and thirty guards are of one kind.
        match (target.kind == TargetKind::FACT).then(|| matcher.key(target.name)) {
            Some(keys::WHO) => index = index.as_word().map_or(index, Value::word),
            None | Some(keys::FROM | keys::SUBJECT) => {
                let meant = self.state.speaker_meant(self.speaker?, index);
                index = meant.map_or_else(|| self.state.as_speaker(index), |it| it.handle.into());
            }
            _ => index = self.state.as_speaker(index),
        }
        let owner = Some(owner).filter(|_| !flags.has(DerivedFlags::WORLD));
        let spends = flags.has(DerivedFlags::SPENDS);
        Some(self.state.keyed_mark((owner, matcher.key(*source)), index, spends))
    }

    /// The mark that a write to the key at `position` leaves, if that is keyed, and its index.
    #[inline(never)]
    pub fn mark_of(&self, matcher: &Matcher, position: u32) -> Option<(Mark, Value)> {
        let derived = derivation(matcher, position).filter(|it| it.kind == DerivedKind::KEYED)?;
        self.keyed_mark(matcher, derived, self.speaker?)
    }
}
