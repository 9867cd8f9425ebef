//! Cues: how the game learns what to play and what to stop.

use crate::draw::{Dice, Purpose};
use crate::error::reserved;
use crate::mounts::{Mounts, Reference, Spot};
use crate::persist::Call;
use crate::query::Few;
use crate::runtime::Engine;
use crate::vocabulary::Label;
use crate::{Capacity, Config, Error, Fact, Line, Rule, Runtime, Speaker, Time, Value, Word};
use alloc::{collections::VecDeque, vec::Vec};
use sayso_kernel::format::{MAX_PAYLOAD_FACTS, OperandKind};
use sayso_kernel::identity;

/// Names one speaking of one line, in all its cues. It stays good through a save and load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

impl Ticket {
    /// The ticket as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The ticket that gave `bits`.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// What has happened to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CueKind {
    /// It will start after its predelay, so its audio can be fetched. Other lines skip this.
    Chosen,
    /// Play it.
    Started,
    /// It is over. Every line gets exactly one of these, even if it never started.
    Stopped(StopReason),
}

/// Why a line is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// It reached its end.
    Ended,
    /// Someone nearby cut it off.
    Interrupted,
    /// Its speaker began another.
    Replaced,
    /// Its speaker was removed or parked.
    SpeakerGone,
    /// The game cut it off.
    CutByGame,
    /// The game could not play it.
    AudioFailed,
}

/// The value of one field of a payload.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Payload<'a> {
    /// Text, as written. A NUL follows it in memory.
    Text(&'a str),
    /// A number, or the value of a fact when the line was chosen.
    Value(Value),
}

/// Someone who hears a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listener<'a> {
    /// Who hears it.
    pub speaker: Speaker,
    /// Their lasting id.
    pub speaker_id: u64,
    /// What they call the one who speaks it, for subtitles. A NUL follows it in memory.
    pub knows_as: &'a str,
}

/// How many of the lines that led to a line can lend it their payloads.
pub(crate) const OUTER_LINES: usize = 2;

/// One speaking of a line. It borrows nothing from a database.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Take {
    pub ticket: u64,
    pub speaker: Speaker,
    pub speaker_id: u64,
    pub concept: Word,
    pub rule: Reference,
    pub line: Reference,
    /// The identities of the nearest lines with payloads that referred to this one's group, or 0.
    pub outer: [u64; OUTER_LINES],
    /// What the payload takes from the query.
    pub facts: Few<MAX_PAYLOAD_FACTS>,
    pub dice: Dice,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Queued {
    pub kind: CueKind,
    pub time: Time,
    /// How many in [`Cues::listeners`] are this cue's.
    pub listeners: u32,
    pub take: Take,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Heard {
    pub speaker: Speaker,
    pub speaker_id: u64,
    pub label: Option<Label>,
}

pub(crate) struct Cues {
    pub queue: VecDeque<Queued>,
    pub listeners: VecDeque<Heard>,
    polled: Option<Queued>,
    polled_listeners: Vec<Heard>,
    pub capacity: usize,
    /// 0 if cues list no listeners.
    pub listener_capacity: usize,
}

impl Cues {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let for_one_cue = if config.listeners == 0 { 0 } else { config.speakers };
        let listener_capacity = config.listeners.max(for_one_cue);
        Ok(Self {
            queue: reserved(config.cues)?.into(),
            listeners: reserved(listener_capacity)?.into(),
            polled: None,
            polled_listeners: reserved(for_one_cue)?,
            capacity: config.cues as usize,
            listener_capacity: listener_capacity as usize,
        })
    }

    /// A line gives three cues at most, and each in progress has two at most still to give. Holding
    /// room for those means that stopping a line never fails.
    #[inline]
    pub fn check_room_for_line(&self, lines_in_progress: usize) -> Result<(), Error> {
        Capacity::Cues.check(self.queue.len() + 2 * lines_in_progress + 3 <= self.capacity)
    }

    #[inline]
    pub fn check_room_for_listeners(&self, speakers: usize) -> Result<(), Error> {
        let room = self.listener_capacity == 0
            || self.listeners.len() + speakers <= self.listener_capacity;
        Capacity::Listeners.check(room)
    }

    fn pop(&mut self) {
        self.polled = self.queue.pop_front();
        self.polled_listeners.clear();
        if let Some(count) =
            self.polled.as_ref().map(|cue| cue.listeners as usize).filter(|&count| count > 0)
        {
            self.polled_listeners.extend(self.listeners.drain(..count));
        }
    }
}

pub(crate) fn payload_of<'a>(
    mounts: &'a Mounts,
    line: Spot,
    facts: &'a [Fact],
    dice: Dice,
) -> impl Iterator<Item = (&'a str, Payload<'a>)> + Clone {
    let (matcher, tables) = (&mounts.at(line).matcher, mounts.at(line).tables());
    mounts.line_details(line).fields.of(tables.lines.fields).iter().map(move |field| {
        let (name, operand) = (tables.text.get(field.name), field.value);
        let value = match operand.kind {
            OperandKind::TEXT => return (name, Payload::Text(tables.text.get(operand.a))),
            OperandKind::LINE_NAME => {
                return (name, Payload::Text(tables.text.get(mounts.line(line).name)));
            }
            OperandKind::FACT => {
                let fact = facts.iter().find(|fact| fact.key == matcher.key(operand.a));
                fact.map_or(Value::MISSING, |fact| fact.value)
            }
            OperandKind::BETWEEN => {
                const STEPS: u64 = 1 << 24;
                let along = dice.below(Purpose::Payload, identity::of_name(name), STEPS + 1) as f32
                    / STEPS as f32;
                let (low, high) = (f32::from_bits(operand.a), f32::from_bits(operand.b));
                Value::number(low + (high - low) * along)
            }
            _ => matcher.constant(&operand),
        };
        (name, Payload::Value(value))
    })
}

/// News of a line, from [`Runtime::poll`].
#[derive(Clone, Copy)]
pub struct Cue<'a> {
    engine: &'a Engine,
    kind: CueKind,
    time: Time,
    take: &'a Take,
    listeners: &'a [Heard],
}

impl<'a> Cue<'a> {
    pub(crate) fn in_progress(
        engine: &'a Engine,
        kind: CueKind,
        time: Time,
        take: &'a Take,
    ) -> Self {
        Self { engine, kind, time, take, listeners: &[] }
    }

    /// What has happened.
    pub fn kind(self) -> CueKind {
        self.kind
    }

    /// When it happened.
    pub fn time(self) -> Time {
        self.time
    }

    /// What to give [`Runtime::end_line`] and the like.
    pub fn ticket(self) -> Ticket {
        Ticket(self.take.ticket)
    }

    /// Who speaks. The handle is stale if the speaker has been removed.
    pub fn speaker(self) -> Speaker {
        self.take.speaker
    }

    /// The speaker's lasting id.
    pub fn speaker_id(self) -> u64 {
        self.take.speaker_id
    }

    /// The concept that the line answers.
    pub fn concept(self) -> Word {
        self.take.concept
    }

    /// The identity of the rule that won.
    pub fn rule_id(self) -> u64 {
        self.take.rule.id
    }

    /// The identity of the line.
    pub fn line_id(self) -> u64 {
        self.take.line.id
    }

    /// The rule, while it is mounted.
    pub fn rule(self) -> Option<Rule<'a>> {
        Some(Rule::new(&self.engine.mounts, self.engine.mounts.resolve_rule(self.take.rule)?))
    }

    /// The line, while it is mounted.
    pub fn line(self) -> Option<Line<'a>> {
        Some(Line::new(&self.engine.mounts, self.engine.mounts.resolve_line(self.take.line)?))
    }

    /// The line's text, or nothing if it is no longer mounted.
    pub fn text(self) -> &'a str {
        self.line().map_or("", Line::text)
    }

    /// The line's payload, then any other fields of the lines that referred to its group.
    pub fn payload(self) -> impl Iterator<Item = (&'a str, Payload<'a>)> {
        let (mounts, take) = (&self.engine.mounts, self.take);
        let [near, far] = take.outer.map(|id| if id == 0 { None } else { mounts.find_line(id) });
        let lines = [mounts.resolve_line(take.line), near, far];
        let fields = move |line| payload_of(mounts, line, take.facts.as_slice(), take.dice);
        (0..lines.len()).flat_map(move |depth| {
            let inner = lines.into_iter().take(depth).flatten().flat_map(fields);
            let own = lines[depth].into_iter().flat_map(fields);
            own.filter(move |(name, _)| {
                !inner.clone().any(|(other, _)| other.eq_ignore_ascii_case(name))
            })
        })
    }

    /// One field of the payload.
    pub fn field(self, name: &str) -> Option<Payload<'a>> {
        self.payload().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Who heard the line start. Only [`CueKind::Started`] has any, and only if
    /// [`Config::listeners`] gives them room.
    pub fn listeners(self) -> impl ExactSizeIterator<Item = Listener<'a>> {
        let (vocabulary, name) = (&self.engine.vocabulary, self.take.speaker.name());
        self.listeners.iter().map(move |heard| Listener {
            speaker: heard.speaker,
            speaker_id: heard.speaker_id,
            knows_as: heard
                .label
                .map_or(vocabulary.word_name(name), |label| vocabulary.label_text(label)),
        })
    }
}

/// # Cues
impl Runtime {
    /// Takes the oldest cue. Call it after each [`Runtime::advance`] until there is none.
    pub fn poll(&mut self) -> Option<Cue<'_>> {
        let has_cue = !self.engine.state.cues.queue.is_empty();
        if has_cue {
            self.recorded(|| Call::Poll {}, |engine, _| engine.state.cues.pop());
        }
        self.last_cue().filter(|_| has_cue)
    }

    /// The cue that [`Runtime::poll`] last gave.
    pub fn last_cue(&self) -> Option<Cue<'_>> {
        let cues = &self.engine.state.cues;
        let Queued { kind, time, take, .. } = cues.polled.as_ref()?;
        Some(Cue {
            engine: &self.engine,
            kind: *kind,
            time: *time,
            take,
            listeners: &cues.polled_listeners,
        })
    }
}
