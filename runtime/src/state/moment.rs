//! The view of a query that callbacks get. `explain` adds the methods that allocate.

use super::{Audibility, Context};
use crate::clock::Time;
use crate::names::keys;
use crate::speakers::Speaker;
use sayso_kernel::{Key, Value, Word};

/// A query at the moment it is made: all its facts, and the state that decides its answer.
pub struct Moment<'a>(Context<'a>);

impl<'a> Moment<'a> {
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self(context)
    }

    pub(crate) fn context(&self) -> &Context<'a> {
        &self.0
    }

    /// Who is asked, unless this is a bare match with no speaker.
    pub fn speaker(&self) -> Option<Speaker> {
        self.0.speaker.map(|speaker| speaker.handle)
    }

    /// The lasting id of who is asked.
    pub fn speaker_id(&self) -> Option<u64> {
        self.0.speaker.map(|speaker| speaker.id)
    }

    /// The concept.
    pub fn concept(&self) -> Option<Word> {
        self.0.concept.or_else(|| self.fact(keys::CONCEPT).as_word())
    }

    /// The runtime's clock.
    pub fn time(&self) -> Time {
        self.0.state.clock.now()
    }

    /// The value of `key` in the first layer that has it.
    pub fn fact(&self, key: Key) -> Value {
        self.0.fact(key)
    }

    /// As [`Runtime::find_key`](crate::Runtime::find_key), for use inside a callback.
    pub fn find_key(&self, name: &str) -> Option<Key> {
        self.0.state.names.find_key(name)
    }

    /// As [`Runtime::word_name`](crate::Runtime::word_name), for use inside a callback.
    pub fn word_name(&self, word: Word) -> Option<&'a str> {
        self.0.state.names.text_in_query(word)
    }

    /// Set if this query is not really made, but only shown to `Host::trace_respondent`.
    #[doc(hidden)]
    pub fn audibility(&self) -> Option<Audibility> {
        self.0.audibility
    }

    /// A number that the traced moments of one followup share.
    #[doc(hidden)]
    pub fn followup(&self) -> Option<u64> {
        self.0.cause?.followup
    }
}
