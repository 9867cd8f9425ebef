//! A cue as the game reads it.

use super::{CueKind, QueuedListener, Ticket, Utterance};
use crate::clock::Time;
use crate::mounts::{Line, Mounts, Payload, Reference, Rule, payload_of};
use crate::names::Names;
use crate::speakers::Speaker;
use core::fmt;
use sayso_kernel::language::plural::Decimal;
use sayso_kernel::{Database, Word};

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

/// News of a line, from [`Runtime::poll`](crate::Runtime::poll).
#[derive(Clone, Copy)]
pub struct Cue<'a> {
    names: &'a Names,
    mounts: &'a Mounts,
    kind: CueKind,
    time: Time,
    utterance: &'a Utterance,
    listeners: &'a [QueuedListener],
}

impl<'a> Cue<'a> {
    pub(crate) fn new(
        names: &'a Names,
        mounts: &'a Mounts,
        kind: CueKind,
        time: Time,
        utterance: &'a Utterance,
        listeners: &'a [QueuedListener],
    ) -> Self {
        Self { names, mounts, kind, time, utterance, listeners }
    }

    /// What has happened.
    pub fn kind(self) -> CueKind {
        self.kind
    }

    /// When it happened.
    pub fn time(self) -> Time {
        self.time
    }

    /// What to give [`Runtime::end_line`](crate::Runtime::end_line) and the like.
    pub fn ticket(self) -> Ticket {
        Ticket(self.utterance.ticket)
    }

    /// Who speaks. The handle is stale if the speaker has been removed.
    pub fn speaker(self) -> Speaker {
        self.utterance.speaker
    }

    /// The speaker's lasting id.
    pub fn speaker_id(self) -> u64 {
        self.utterance.speaker_id
    }

    /// The concept that the line answers.
    pub fn concept(self) -> Word {
        self.utterance.concept
    }

    /// The line's priority: its rule's, its concept's, or that of the line that it answers.
    pub fn priority(self) -> i32 {
        self.utterance.priority
    }

    /// The identity of the rule that won.
    pub fn rule_id(self) -> u64 {
        self.utterance.rule.id
    }

    /// The identity of the line.
    pub fn line_id(self) -> u64 {
        self.utterance.line.id
    }

    /// The rule, while it is mounted.
    #[inline(always)]
    pub fn rule(self) -> Option<Rule<'a>> {
        Some(Rule::new(self.mounts, self.mounts.resolve_rule(self.utterance.rule)?))
    }

    /// The line, while it is mounted.
    #[inline(always)]
    pub fn line(self) -> Option<Line<'a>> {
        Some(Line::new(self.mounts, self.mounts.resolve_line(self.utterance.line)?))
    }

    /// The line's database and its position there, without reading the line.
    #[inline(always)]
    pub(crate) fn line_position(self) -> Option<(&'a Database, u32)> {
        let spot = self.mounts.resolve_line(self.utterance.line)?;
        Some((self.mounts.at(spot).database(), spot.position))
    }

    /// The line's text as it is written, or nothing if it is no longer mounted.
    pub fn text(self) -> &'a str {
        self.line().map_or("", Line::text)
    }

    /// The text to show: if the line says `fill`, with the values that its keys had when it was
    /// chosen. Writing it allocates nothing.
    pub fn filled_text(self) -> impl fmt::Display + 'a {
        Filled(self)
    }

    /// The line's payload, then any other fields of the lines that referred to its group.
    pub fn payload(self) -> impl Iterator<Item = (&'a str, Payload<'a>)> {
        let (mounts, utterance) = (self.mounts, self.utterance);
        let beside = |id| mounts.resolve_line(Reference { id, ..utterance.line });
        let [near, far] = utterance.outer.map(|id| if id == 0 { None } else { beside(id) });
        let lines = [mounts.resolve_line(utterance.line), near, far];
        let fields = move |line| {
            payload_of(Line::new(mounts, line), utterance.facts.as_slice(), utterance.dice)
        };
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
    /// [`Config::listeners`](crate::Config::listeners) gives them room.
    pub fn listeners(self) -> impl ExactSizeIterator<Item = Listener<'a>> {
        let (names, name) = (self.names, self.utterance.speaker.name());
        self.listeners.iter().map(move |heard| Listener {
            speaker: heard.speaker,
            speaker_id: heard.speaker_id,
            knows_as: heard.label.map_or(names.word_name(name), |label| names.label_text(label)),
        })
    }
}

struct Filled<'a>(Cue<'a>);

impl fmt::Display for Filled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self(cue), mut rest) = (self, self.0.text());
        while cue.line().is_some_and(Line::is_filled)
            && let Some((before, after)) = rest.split_once('{')
        {
            f.write_str(before)?;
            let inside = after.split_once('}');
            let field = inside.and_then(|(name, rest)| Some((cue.field(name.trim_ascii())?, rest)));
            match field {
                None => f.write_str("{")?,
                Some((Payload::Text(text), _)) => f.write_str(text)?,
                Some((Payload::Value(value), _)) => match (value.as_word(), value.as_number()) {
                    (Some(word), _) => f.write_str(cue.names.word_name(word))?,
                    (_, Some(number)) => Decimal::from(number).fmt(f)?,
                    _ => {}
                },
            }
            rest = field.map_or(after, |it| it.1);
        }
        f.write_str(rest)
    }
}
