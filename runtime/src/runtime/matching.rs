//! Queries that change nothing: bare matches, and moments to explain.

use super::Runtime;
use crate::error::Error;
use crate::facts::Layers;
use crate::mounts::{Rule, RuleHandle};
use crate::names::keys;
use crate::request::{Query, Request};
use crate::search::{Best, Scratch};
use crate::speech::Engine;
use crate::state::{Context, Moment, State};
use sayso_kernel::{Fact, Score};

/// Gives `search` the layers of a bare match, without the cost of a [`Context`].
#[inline(always)]
fn with_layers<T>(
    state: &State,
    query: &Query<'_>,
    search: impl FnOnce(Layers<'_>) -> T,
) -> Result<T, Error> {
    let speaker = query.speaker.map(|it| state.speakers.get(it).map(|it| it.slot)).transpose()?;
    let concept = query.concept.map(|concept| Fact::new(keys::CONCEPT, concept));
    Ok(search(Layers { top: concept.as_slice(), given: query.layers, speaker, supplied: &[] }))
}

/// # Bare matching
///
/// These find rules and do nothing else. Spent rules take part, and so do those that rest on
/// chance or on a game-defined test. Rules come in no promised order.
impl Runtime {
    /// Finds the best score, and writes the rules that have it to the start of `ties`.
    #[inline]
    pub fn find_best(&mut self, query: &Query<'_>, ties: &mut [RuleHandle]) -> Result<Best, Error> {
        self.find_best_into(query, ties)
    }

    /// As [`Runtime::find_best`], from any thread, and among only the rules that `accept` allows.
    pub fn find_best_in(
        &self,
        scratch: &mut Scratch,
        query: &Query<'_>,
        ties: &mut [RuleHandle],
        accept: impl FnMut(RuleHandle) -> bool,
    ) -> Result<Best, Error> {
        self.find_best_into_in(scratch, query, ties, accept)
    }

    /// As [`Runtime::find_best`], into places that need not be initialised, as C's are not.
    #[doc(hidden)]
    #[inline]
    pub fn find_best_into(
        &mut self,
        query: &Query<'_>,
        ties: &mut [impl From<RuleHandle>],
    ) -> Result<Best, Error> {
        let Engine { state, scratch, .. } = &mut self.engine;
        with_layers(state, query, |layers| {
            state.search().best(scratch, layers, query.concept, ties, |_| true)
        })
    }

    /// As [`Runtime::find_best_in`], likewise.
    #[doc(hidden)]
    pub fn find_best_into_in(
        &self,
        scratch: &mut Scratch,
        query: &Query<'_>,
        ties: &mut [impl From<RuleHandle>],
        accept: impl FnMut(RuleHandle) -> bool,
    ) -> Result<Best, Error> {
        let search = self.state().search();
        search.check(scratch)?;
        with_layers(self.state(), query, |layers| {
            search.best(scratch, layers, query.concept, ties, accept)
        })
    }

    /// Shows `each` every rule that matches, with its score.
    pub fn find_all(
        &mut self,
        query: &Query<'_>,
        mut each: impl FnMut(Rule<'_>, Score),
    ) -> Result<(), Error> {
        let Engine { state, scratch, .. } = &mut self.engine;
        with_layers(state, query, |layers| {
            state.search().run(scratch, layers, query.concept, |spot, score| {
                each(Rule::new(&state.mounts, spot), score);
                false
            })
        })
    }

    /// Room for another thread's queries. Allocates.
    pub fn new_scratch(&self) -> Result<Scratch, Error> {
        self.state().search().new_scratch()
    }

    /// Makes a scratch fit what is mounted now. Allocates only if it does not already.
    pub fn refresh_scratch(&self, scratch: &mut Scratch) -> Result<(), Error> {
        if self.state().search().check(scratch).is_err() {
            *scratch = self.new_scratch()?;
        }
        Ok(())
    }
}

/// # Explaining
impl Runtime {
    /// The query that raising `request` next would make, to [explain](Moment::explain) or to read.
    pub fn moment<'a>(&'a self, request: &Request<'a>) -> Result<Moment<'a>, Error> {
        Context::next(self.state(), request).map(Moment::new)
    }

    /// The same for a bare match.
    pub fn bare_moment<'a>(&'a self, query: &Query<'a>) -> Result<Moment<'a>, Error> {
        Context::bare(self.state(), query).map(Moment::new)
    }
}
