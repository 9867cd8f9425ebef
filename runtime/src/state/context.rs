//! One query as it is being made: who is asked, its layers of facts, and its draws.

use super::derived::{Found, derivation, passes};
use super::{Audibility, Moment, State};
use crate::clock::Time;
use crate::draw::{Dice, Purpose};
use crate::error::Refusal;
use crate::facts::{InlineFacts, Layer, Layers, Scope};
use crate::marks::Mark;
use crate::mounts::Spot;
use crate::names::keys;
use crate::precedence::Cause;
use crate::request::{Query, Request};
use crate::search::MOST_SUPPLIED;
use crate::speakers::SpeakerRecord;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use sayso_kernel::format::{ConceptFlags, NONE, Operand, OperandKind, Target, TargetKind};
use sayso_kernel::matcher::Matcher;
use sayso_kernel::{Fact, Key, Value, Word};

/// How many groups, lines and game-defined tests one query may look at to learn which rules can
/// speak. Rules share groups, even across databases, so nothing else bounds that. A rule that
/// would need more steps aside.
const STEP_BUDGET: u32 = 1 << 20;

/// The keys that the runtime supplies for every speaker.
pub(crate) const SUPPLIED: [Key; 4] =
    [keys::WHO, keys::RANDOM_NUMBER, keys::PLACE, keys::CONVERSATION];

/// The value of one of them. `dice` are the speaker's.
#[inline(always)]
pub(crate) fn supplied(
    state: &State,
    speaker: &SpeakerRecord,
    dice: Dice,
    key: Key,
) -> Option<Value> {
    match key {
        keys::WHO => Some(speaker.handle.into()),
        keys::PLACE => speaker.status.place.map(Value::word),
        keys::CONVERSATION => Some(state.conversations.current(speaker.handle)?.topic.name.into()),
        _ if state.facts.is_shared_with(speaker.slot, keys::RANDOM_NUMBER) => None,
        _ => Some(Value::number(dice.below(Purpose::RandomNumber, 0, 101) as u8 as f32)),
    }
}

/// What choosing, planning and explaining read. It cannot change the state.
pub(crate) struct Context<'a> {
    pub state: &'a State,
    /// Only a bare match may lack a speaker or a concept.
    pub speaker: Option<&'a SpeakerRecord>,
    pub concept: Option<Word>,
    pub dice: Dice,
    pub event: &'a [Fact],
    /// Why the query is made, unless it is only a preview.
    pub cause: Option<&'a Cause>,
    /// Set if the query is only shown to a trace.
    pub audibility: Option<Audibility>,
    /// The concept has a cooldown.
    pub cools: bool,
    /// The level and step of an escalation.
    top: InlineFacts<2>,
    /// In a bare match, the game's layers, which take the place of `event`.
    bare_layers: Option<&'a [&'a [Fact]]>,
    supplied: InlineFacts<MOST_SUPPLIED>,
    /// In an explanation of what might have been, the facts that hide all others of their keys.
    #[cfg(feature = "std")]
    supposed: Option<&'a &'a [Fact]>,
    /// What is left of [`STEP_BUDGET`]. Atomic only so that a [`Moment`] is `Sync`.
    steps_left: AtomicU32,
}

impl<'a> Context<'a> {
    #[inline(always)]
    fn empty(state: &'a State, speaker: Option<&'a SpeakerRecord>, concept: Option<Word>) -> Self {
        Self {
            state,
            speaker,
            concept,
            dice: Dice::default(),
            event: &[],
            cause: None,
            audibility: None,
            cools: false,
            top: InlineFacts::default(),
            bare_layers: None,
            supplied: InlineFacts::default(),
            #[cfg(feature = "std")]
            supposed: None,
            steps_left: AtomicU32::new(STEP_BUDGET),
        }
    }

    pub fn bare(state: &'a State, query: &Query<'a>) -> Result<Self, Refusal> {
        let speaker = query.speaker.map(|speaker| state.speakers.get(speaker)).transpose()?;
        Ok(Self { bare_layers: Some(query.layers), ..Self::empty(state, speaker, query.concept) })
    }

    /// The query that `request` would make if it were raised next.
    #[inline]
    pub fn next(state: &'a State, request: &Request<'a>) -> Result<Self, Refusal> {
        let speaker = state.speakers.present(request.speaker)?;
        Ok(Self::new(state, speaker, request.concept, request.facts, state.counters.raises()))
    }

    /// The query for `concept`, with the draws of the raise numbered `raise`.
    #[inline(always)]
    pub fn new(
        state: &'a State,
        speaker: &'a SpeakerRecord,
        concept: Word,
        event: &'a [Fact],
        raise: u64,
    ) -> Self {
        state.callbacks.note_read(speaker.slot);
        let dice = Dice::new(state.counters.seed(), raise, speaker.id);
        let mut context = Self { dice, event, ..Self::empty(state, Some(speaker), Some(concept)) };
        let mut supply = |key| {
            if let Some(value) = supplied(state, speaker, dice, key) {
                context.supplied.push(key, value);
            }
        };
        let [who, random, place, conversation] = SUPPLIED;
        supply(who);
        supply(random);
        supply(place);
        supply(conversation);
        if state.mounts.reads_labels() {
            context.supply_labels(speaker);
        }
        context.escalate(speaker, concept);
        context
    }

    /// What holds for the speaker now, whatever is asked.
    #[inline(never)]
    pub fn without_event(state: &'a State, speaker: &'a SpeakerRecord, concept: Word) -> Self {
        Self::new(state, speaker, concept, &[], state.counters.raises())
    }

    fn supply_labels(&mut self, listener: &SpeakerRecord) {
        let state = self.state;
        for (key, label_key) in
            [(keys::FROM, keys::FROM_KNOWN_AS), (keys::SUBJECT, keys::SUBJECT_KNOWN_AS)]
        {
            if let Some(whom) = state.speaker_meant(listener, self.fact(key)) {
                let label = state.label_for(listener, whom).map(|it| state.names.label_word(it));
                self.supplied.push(label_key, label.unwrap_or(whom.handle.name()));
            }
        }
    }

    /// Adds the speaker's level, and this concept's step, as they will be if it reacts to `concept`.
    ///
    /// A concept goes one step further than it last did, but never below the shared level. So two
    /// different stimuli each get their mild reaction, but none does once either has escalated.
    #[inline]
    fn escalate(&mut self, speaker: &SpeakerRecord, concept: Word) {
        let Some((mounted, concept)) = self.state.mounts.concept(concept) else { return };
        self.cools = concept.flags.has(ConceptFlags::COOLS);
        if concept.level_key == NONE {
            return;
        }
        let [level_key, step_key] =
            [concept.level_key, concept.step_key].map(|key| mounted.matcher().key(key));
        let [level, step] = [level_key, step_key].map(|key| {
            let value = self.state.facts.recall(Scope::Speaker(speaker.slot), key);
            value.and_then(Value::as_number).map_or(0, |number| number as u32)
        });
        // A level that the writer has lowered or forgotten takes the steps down with it.
        let next = step.min(level).saturating_add(1).min(concept.top_step).max(level) as f32;
        self.top.push(level_key, next);
        self.top.push(step_key, next);
    }

    /// What the speaker remembers of the escalation if it speaks.
    #[inline]
    pub fn escalation(&self) -> &[Fact] {
        self.top.as_slice()
    }

    /// A copy for a callback to look at.
    pub fn moment(&self) -> Moment<'a> {
        Moment::new(Self { steps_left: AtomicU32::new(STEP_BUDGET), ..*self })
    }

    #[cfg(feature = "std")]
    pub fn supposing(&self, facts: &'a &'a [Fact]) -> Moment<'a> {
        Self { supposed: Some(facts), steps_left: AtomicU32::new(0), ..*self }.moment()
    }

    /// In a bare match, nothing is drawn or spent.
    pub fn is_bare(&self) -> bool {
        self.bare_layers.is_some()
    }

    /// The speaker's lasting id, or 0.
    #[inline]
    pub fn speaker_id(&self) -> u64 {
        self.speaker.map_or(0, |speaker| speaker.id)
    }

    #[inline]
    pub fn slot(&self) -> Option<u32> {
        self.speaker.map(|speaker| speaker.slot)
    }

    /// Whether a rule takes part: its region applies here, and none that does overrides it.
    pub fn is_in_force(&self, rule: Spot) -> bool {
        self.state.facts.applies(rule.mount as usize, self.slot())
            && self.state.search().overrider(rule, self.slot()).is_none()
    }

    /// The speaker's facts and memory.
    #[inline]
    pub fn own_scope(&self) -> Scope {
        self.speaker.map_or(Scope::World, |speaker| Scope::Speaker(speaker.slot))
    }

    /// Takes from the query's budget of steps, and says whether there were enough.
    #[inline]
    pub fn spend(&self, steps: u32) -> bool {
        let left = self.steps_left.load(Relaxed).checked_sub(steps);
        self.steps_left.store(left.unwrap_or(0), Relaxed);
        left.is_some()
    }

    #[inline]
    pub fn reset_budget(&self) {
        self.steps_left.store(STEP_BUDGET, Relaxed);
    }

    #[inline(always)]
    pub fn layers(&self) -> Layers<'_> {
        Layers {
            names: self.state.names.tables(),
            concept: self.concept,
            top: self.top.as_slice(),
            given: self.bare_layers.unwrap_or(core::slice::from_ref(&self.event)),
            speaker: self.slot(),
            supplied: self.supplied.as_slice(),
        }
    }

    pub fn look_up(&self, key: Key) -> Option<(Value, Layer)> {
        self.look_up_in_order(self.state.facts.has_mapbase(), key)
    }

    /// As the rules of one database see it.
    pub fn look_up_for(&self, matcher: &Matcher, key: Key) -> Option<(Value, Layer)> {
        self.look_up_in_order(matcher.database().tables().dialect.is_mapbase(), key)
    }

    fn look_up_in_order(&self, is_mapbase: bool, key: Key) -> Option<(Value, Layer)> {
        #[cfg(feature = "std")]
        if let Some(fact) = self.supposed.and_then(|all| all.iter().rfind(|it| it.key == key)) {
            return (!fact.value.is_missing()).then_some((fact.value, Layer::Event));
        }
        let (facts, layers) = (&self.state.facts, &self.layers());
        match sayso_kernel::DIALECTS && is_mapbase {
            true => facts.look_up_mapbase(layers, key),
            false => facts.look_up(layers, key),
        }
    }

    pub fn fact(&self, key: Key) -> Value {
        self.look_up(key).map_or(Value::MISSING, |(value, _)| value)
    }

    /// The fact of the key at `position` in a database, which may derive it or declare a default.
    #[inline(never)]
    pub fn look_up_in(&self, matcher: &Matcher, position: u32) -> Option<Found> {
        let found = self.look_up_for(matcher, matcher.key(position));
        if found.is_none_or(|it| it.1 != Layer::Event)
            && let Some(derived) = derivation(matcher, position)
            && let derived @ Some(_) = self.derive(matcher, derived, None)
        {
            return derived;
        }
        let (value, layer) =
            found.unwrap_or_else(|| (matcher.default_of(position), Layer::Default));
        (!value.is_missing()).then_some((value, layer, None))
    }

    pub fn fact_in(&self, matcher: &Matcher, position: u32) -> Value {
        self.look_up_in(matcher, position).map_or(Value::MISSING, |it| it.0)
    }

    /// Whether the criterion at `position` in a database passes.
    pub fn passes(&self, matcher: &Matcher, position: u32) -> bool {
        passes(self.state, matcher, position, &|key| self.fact_in(matcher, key))
    }

    /// The mark of the concept's cooldown, its index and its length, if it has one.
    #[inline(never)]
    pub fn concept_cooldown(&self) -> Option<(Mark, Value, Time)> {
        let (mounted, concept) = self.state.mounts.concept(self.concept?)?;
        let cooldown = mounted.tables().extensions.cooldown_of(concept.word)?;
        let (mark, index) = self.mark_of(mounted.matcher(), cooldown.key)?;
        Some((mark, index, cooldown.time.get()))
    }

    #[inline]
    pub fn evaluate(&self, matcher: &Matcher, operand: &Operand) -> Value {
        if operand.kind != OperandKind::FACT {
            return matcher.constant(operand);
        }
        // An event's facts are not checked, and this one is about to be kept.
        let value = self.fact_in(matcher, operand.a);
        let is_real = value.as_word().is_none_or(|word| self.state.names.check_word(word).is_ok());
        if is_real { value } else { Value::MISSING }
    }

    /// The one speaker that `target`, in the database of `spot`, stands for when `issuer` speaks.
    pub fn find_target(
        &self,
        issuer: &'a SpeakerRecord,
        spot: Spot,
        target: &Target,
    ) -> Option<&'a SpeakerRecord> {
        let (state, matcher) = (self.state, self.state.mounts.at(spot).matcher());
        match target.kind {
            TargetKind::ISSUER => Some(issuer),
            TargetKind::NAMED => state.speaker_meant(issuer, matcher.word(target.name).into()),
            TargetKind::FACT if matcher.database().tables().dialect.is_mapbase() => {
                self.entity_in_fact(issuer, matcher, target.name)
            }
            TargetKind::PATTERN if sayso_kernel::DIALECTS => {
                state.first_matching(matcher.database().tables(), target.name)
            }
            TargetKind::FACT => state.speaker_meant(issuer, self.fact_in(matcher, target.name)),
            TargetKind::LAST => state.last_heard(issuer),
            _ => None,
        }
    }
}
