//! One query's layers, gathered but not merged.

use super::layers::OwnLayers;
use super::{Layer, Query, Request};
use crate::draw::{Dice, Purpose};
use crate::runtime::Engine;
use crate::speech::Cause;
use crate::state::Character;
use crate::vocabulary::keys;
use crate::{Aside, Error, Fact, Key, Speaker, Time, Value, Word};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use sayso_kernel::format::{Operand, OperandKind};
use sayso_kernel::matcher::Matcher;

/// A list of up to `N` facts, on the stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Few<const N: usize> {
    facts: [Fact; N],
    len: u32,
}

impl<const N: usize> Default for Few<N> {
    #[inline]
    fn default() -> Self {
        Self { facts: [Fact::new(Key(0), 0.0); N], len: 0 }
    }
}

impl<const N: usize> Few<N> {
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

/// A query at the moment it is made: all its facts, and the state that decides its answer.
pub struct Moment<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) character: Option<&'a Character>,
    pub(crate) concept: Option<Word>,
    /// `None` in a bare match, where nothing is drawn or spent.
    pub(crate) dice: Option<Dice>,
    /// The concept, then the level and step of an escalation.
    pub(crate) top: Few<3>,
    pub(crate) event: &'a [Fact],
    /// In a bare match, the game's layers, which take the place of `event`.
    layers: Option<&'a [&'a [Fact]]>,
    supplied: Few<6>,
    /// What is left of [`SPARE_STEPS`].
    spare_steps: AtomicU32,
    /// Why the query is made, once it is made in earnest.
    pub(crate) cause: Option<&'a Cause>,
    pub(crate) aside: Option<Aside>,
}

/// How many groups, lines and game-defined tests one query may look at to learn which rules can
/// speak. Rules share groups, even across databases, so nothing else bounds that. A rule that
/// would need more steps aside.
const SPARE_STEPS: u32 = 1 << 20;

impl<'a> Moment<'a> {
    pub(crate) fn bare(engine: &'a Engine, query: &Query<'a>) -> Result<Self, Error> {
        let character =
            query.speaker.map(|speaker| engine.state.speakers.get(speaker)).transpose()?;
        let (mut top, supplied) = (Few::default(), Few::default());
        if let Some(concept) = query.concept {
            top.push(keys::CONCEPT, concept);
        }
        Ok(Self {
            engine,
            character,
            concept: query.concept,
            dice: None,
            top,
            event: &[],
            layers: Some(query.layers),
            supplied,
            spare_steps: AtomicU32::new(SPARE_STEPS),
            cause: None,
            aside: None,
        })
    }

    /// The query for `request`, if it were the raise numbered `raise`.
    #[inline]
    pub(crate) fn of(engine: &'a Engine, request: &Request<'a>, raise: u64) -> Result<Self, Error> {
        Ok(Self::of_character(
            engine,
            engine.state.speakers.present(request.speaker)?,
            request,
            raise,
        ))
    }

    /// The same, though the request's speaker, `character`, may be parked.
    #[inline(always)]
    pub(crate) fn of_character(
        engine: &'a Engine,
        character: &'a Character,
        request: &Request<'a>,
        raise: u64,
    ) -> Self {
        let state = &engine.state;
        let dice = Dice::new(state.seed, raise, character.id);
        let mut moment = Self {
            engine,
            character: Some(character),
            concept: Some(request.concept),
            dice: Some(dice),
            top: Few::default(),
            event: request.facts,
            layers: None,
            supplied: Few::default(),
            spare_steps: AtomicU32::new(SPARE_STEPS),
            cause: None,
            aside: None,
        };
        moment.top.push(keys::CONCEPT, request.concept);
        moment.supplied.push(keys::WHO, request.speaker);
        if state.world.shared.get(keys::RANDOM_NUMBER).is_missing() {
            moment
                .supplied
                .push(keys::RANDOM_NUMBER, dice.below(Purpose::RandomNumber, 0, 101) as f32);
        }
        if let Some(place) = character.place {
            moment.supplied.push(keys::PLACE, place);
        }
        if let Some(conversation) = state.scenes.current(request.speaker) {
            moment.supplied.push(keys::CONVERSATION, conversation.name);
        }
        if engine.mounts.reads_labels {
            moment.supply_labels(character);
        }
        if let Some(escalation) = engine.escalate(character, request.concept) {
            escalation.into_iter().for_each(|fact| moment.top.push(fact.key, fact.value));
        }
        moment
    }

    /// Takes from the query's spare steps, and says whether there were enough.
    #[inline]
    pub(crate) fn spend(&self, steps: u32) -> bool {
        // Atomic only so that a moment can be shared between threads, where this need not be exact.
        let left = self.spare_steps.load(Relaxed).checked_sub(steps);
        self.spare_steps.store(left.unwrap_or(0), Relaxed);
        left.is_some()
    }

    #[inline]
    pub(crate) fn restore_spare_steps(&self) {
        self.spare_steps.store(SPARE_STEPS, Relaxed);
    }

    fn supply_labels(&mut self, listener: &Character) {
        for (key, label) in
            [(keys::FROM, keys::FROM_KNOWN_AS), (keys::SUBJECT, keys::SUBJECT_KNOWN_AS)]
        {
            if let Some(whom) = self.engine.speaker_meant(listener, self.fact(key)) {
                let known = self.engine.label_for(listener, whom);
                self.supplied.push(
                    label,
                    known.map_or(whom.handle.name(), |it| self.engine.vocabulary.label_word(it)),
                );
            }
        }
    }

    #[inline(always)]
    pub(crate) fn own_layers(&self) -> OwnLayers<'_> {
        OwnLayers {
            top: self.top.as_slice(),
            given: self.layers.unwrap_or(core::slice::from_ref(&self.event)),
            character: self.character,
            supplied: self.supplied.as_slice(),
        }
    }

    pub(crate) fn look_up(&self, key: Key) -> Option<(Value, Layer)> {
        self.own_layers().look_up(self.engine, key)
    }

    /// The value of the key at `position` in a database, which may declare a default.
    pub(crate) fn fact_in(&self, matcher: &Matcher, position: u32) -> Value {
        self.look_up(matcher.key(position))
            .map_or_else(|| matcher.default_of(position), |(value, _)| value)
    }

    #[inline]
    pub(crate) fn evaluate(&self, matcher: &Matcher, operand: &Operand) -> Value {
        if operand.kind != OperandKind::FACT {
            return matcher.constant(operand);
        }
        // An event's facts are not checked, and this one is about to be kept.
        let value = self.fact_in(matcher, operand.a);
        let is_real =
            value.as_word().is_none_or(|word| self.engine.vocabulary.check_word(word).is_ok());
        if is_real { value } else { Value::MISSING }
    }

    /// Who is asked, unless this is a bare match with no speaker.
    pub fn speaker(&self) -> Option<Speaker> {
        self.character.map(|character| character.handle)
    }

    /// The lasting id of who is asked.
    pub fn speaker_id(&self) -> Option<u64> {
        self.character.map(|character| character.id)
    }

    /// The concept.
    pub fn concept(&self) -> Option<Word> {
        self.concept.or_else(|| self.fact(keys::CONCEPT).as_word())
    }

    /// The runtime's clock.
    pub fn time(&self) -> Time {
        self.engine.state.now
    }

    /// The value of `key` in the first layer that has it.
    pub fn fact(&self, key: Key) -> Value {
        self.look_up(key).map_or(Value::MISSING, |(value, _)| value)
    }

    /// As [`Runtime::find_key`](crate::Runtime::find_key), for use inside a callback.
    pub fn find_key(&self, name: &str) -> Option<Key> {
        self.engine.vocabulary.names.keys.find(name).map(Key)
    }

    /// As [`Runtime::word_name`](crate::Runtime::word_name), for use inside a callback.
    pub fn word_name(&self, word: Word) -> Option<&'a str> {
        self.engine.vocabulary.names.words.name(word.0)
    }
}
