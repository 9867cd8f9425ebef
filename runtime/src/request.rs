//! What the game asks, and what it is told.

use crate::cues::Ticket;
use crate::mounts::Mount;
use crate::speakers::Speaker;
use sayso_kernel::{Fact, Score, Word};

/// A concept raised on a speaker, with the facts of the event.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// Who is to speak.
    pub speaker: Speaker,
    /// What about.
    pub concept: Word,
    /// The first layer of the query. Of two facts with one key, the later counts.
    pub facts: &'a [Fact],
}

impl<'a> Request<'a> {
    /// A request with no facts of its own.
    pub fn new(speaker: Speaker, concept: Word) -> Self {
        Self { speaker, concept, facts: &[] }
    }

    /// The same request, with these facts.
    #[must_use]
    pub fn with(self, facts: &'a [Fact]) -> Self {
        Self { facts, ..self }
    }
}

/// Facts for a bare match, which spends nothing, draws nothing and adds no facts of its own.
///
/// The first layer that has a key wins: `concept`, then `layers` in order, then the speaker's
/// memory and facts, the regions' facts, the world's memory and the world's facts.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Query<'a> {
    /// The concept. It may be an ordinary fact instead, but given here it spares a visit to each
    /// database that has no rule for it.
    pub concept: Option<Word>,
    /// The game's own layers. Within one, the later of two facts with one key counts.
    pub layers: &'a [&'a [Fact]],
    /// Whose memory and facts lie under them.
    pub speaker: Option<Speaker>,
}

impl<'a> Query<'a> {
    /// A query of these layers, over those of the regions and the world.
    pub fn new(layers: &'a [&'a [Fact]]) -> Self {
        Self { layers, ..Self::default() }
    }

    /// The same query, for this concept.
    #[must_use]
    pub fn concept(self, concept: Word) -> Self {
        Self { concept: Some(concept), ..self }
    }

    /// The same query, with this speaker's memory and facts.
    #[must_use]
    pub fn speaker(self, speaker: Speaker) -> Self {
        Self { speaker: Some(speaker), ..self }
    }
}

/// What came of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// No rule answers, or the one that does has nothing to say.
    Silence,
    /// A line was chosen. Its cues follow.
    Spoken(Ticket),
    /// Someone is talking. The query will be made again when its turn comes.
    Waiting,
    /// Someone is talking, or a more urgent request is waiting, and this one was given up.
    Dropped,
}

/// What would be said. Nothing has changed, and nothing will unless it is [spoken](crate::Runtime::speak).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The identity of the rule that wins.
    pub rule_id: u64,
    /// The identity of the line that it picks.
    pub line_id: u64,
    /// The rule's score.
    pub score: Score,
    /// Whether it would be spoken at once, rather than wait, be dropped, or fail for lack of room.
    pub is_free_to_speak: bool,
    /// The number of the raise whose draws it used.
    pub raise: u64,
}

impl Choice {
    /// A choice that was taken apart to cross the C boundary.
    #[doc(hidden)]
    pub fn from_parts(rule_id: u64, line_id: u64, raise: u64) -> Self {
        Self { rule_id, line_id, score: Score::ZERO, is_free_to_speak: true, raise }
    }
}

/// Whose facts or memory are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// Seen in every query. Rules know the world's memory by keys that start with `world.`.
    World,
    /// Seen in this speaker's queries.
    Speaker(Speaker),
    /// Seen in every query while this database is mounted. It has facts, but no memory.
    Region(Mount),
}

impl From<Speaker> for Owner {
    fn from(speaker: Speaker) -> Self {
        Self::Speaker(speaker)
    }
}

impl From<Mount> for Owner {
    fn from(mount: Mount) -> Self {
        Self::Region(mount)
    }
}
