//! Queries: their layers of facts, and searching the mounted databases with them.

mod layers;
mod moment;
mod search;

pub use layers::Layer;
pub(crate) use moment::Few;
pub use moment::Moment;
pub(crate) use search::Kept;
pub use search::{Best, Scratch};

use crate::{Fact, Speaker, Word};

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
