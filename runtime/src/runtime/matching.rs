//! Queries that change nothing: bare matches, and moments to explain.

use super::{Runtime, Scratch};
use crate::error::Error;
use crate::facts::Layers;
use crate::mounts::Rule;
use crate::names::keys;
use crate::plan::Plan;
use crate::request::{Query, Request};
use crate::search::{self, Best};
use crate::speakers::Speaker;
use crate::speech::Engine;
use crate::state::{Context, Moment, State};
use core::mem::MaybeUninit;
use sayso_kernel::matcher::{Event, Ties};
use sayso_kernel::{Fact, RuleHandle, Score, Word};

/// The layers of a bare match, without the cost of a [`Context`].
pub(super) fn layers_of<'a>(state: &'a State, query: &Query<'a>) -> Result<Layers<'a>, Error> {
    let speaker = query.speaker.map(|it| state.speakers.slot_of(it)).transpose()?;
    let (names, &Query { concept, layers: given, .. }) = (state.names.tables(), query);
    Ok(Layers { names, concept, top: &[], given, speaker, supplied: &[] })
}

#[inline(always)]
fn find_usual(
    state: &State,
    scratch: &mut search::Scratch,
    concept: Option<Word>,
    speaker: Option<Speaker>,
    facts: &[Fact],
    ties: Ties<'_>,
) -> Option<Best> {
    let speaker = if let Some(it) = speaker { Some(state.speakers.find_slot(it)?) } else { None };
    // With no loop over databases, next to nothing leaves the registers.
    match state.mounts.sole_answering(concept) {
        Some(mount) => {
            state.search().best_usual(scratch, [mount], Event { concept, speaker, facts }, ties)
        }
        None => find_usual_in_several(state, scratch, concept, speaker, facts, ties.into_places()),
    }
}

#[inline(never)]
fn find_usual_in_several(
    state: &State,
    scratch: &mut search::Scratch,
    concept: Option<Word>,
    speaker: Option<u32>,
    facts: &[Fact],
    places: &mut [MaybeUninit<RuleHandle>],
) -> Option<Best> {
    // Looking for a concept among the facts pays, since it spares handing them to a database.
    let among_facts = || facts.iter().rfind(|fact| fact.key == keys::CONCEPT)?.value.as_word();
    let mounts = state.mounts.answering(concept.or_else(among_facts));
    state.search().best_usual(
        scratch,
        mounts,
        Event { concept, speaker, facts },
        Ties::uninit(places),
    )
}

fn find_best(
    state: &State,
    scratch: &mut search::Scratch,
    query: &Query<'_>,
    mut ties: Ties<'_>,
    accept: &mut dyn FnMut(RuleHandle) -> bool,
) -> Result<Best, Error> {
    let accept = |spot, _| accept(state.mounts.rule_handle(spot));
    state.search().best(scratch, &layers_of(state, query)?, &mut ties, accept);
    Ok(Best::of(ties))
}

/// # Bare matching
///
/// These find rules and do nothing else. Spent rules take part, and so do those that rest on
/// chance or on a game-defined test. Rules come in no promised order.
impl Runtime {
    /// Finds the best score, and writes the rules that have it to the start of `ties`.
    #[inline]
    pub fn find_best(&mut self, query: &Query<'_>, ties: &mut [RuleHandle]) -> Result<Best, Error> {
        if let &Query { concept, speaker, layers: [facts] } = query
            && let Some(best) = self.find_usual(concept, speaker, facts, Ties::new(ties))
        {
            return Ok(best);
        }
        self.find_best_into(query, Ties::new(ties))
    }

    /// As [`Runtime::find_best`], from any thread, and among only the rules that `accept` allows.
    pub fn find_best_in(
        &self,
        scratch: &mut Scratch,
        query: &Query<'_>,
        ties: &mut [RuleHandle],
        mut accept: impl FnMut(RuleHandle) -> bool,
    ) -> Result<Best, Error> {
        self.find_best_into_in(scratch, query, Ties::new(ties), &mut accept)
    }

    /// [`Runtime::find_best`] for a query of one layer, unless anything in it is unusual or wrong.
    #[doc(hidden)]
    #[inline(always)]
    pub fn find_usual(
        &mut self,
        concept: Option<Word>,
        speaker: Option<Speaker>,
        facts: &[Fact],
        ties: Ties<'_>,
    ) -> Option<Best> {
        let Engine { state, scratch, .. } = &mut self.engine;
        find_usual(state, scratch, concept, speaker, facts, ties)
    }

    /// The same from any thread.
    #[doc(hidden)]
    #[inline(always)]
    pub fn find_usual_in(
        &self,
        scratch: &mut Scratch,
        concept: Option<Word>,
        speaker: Option<Speaker>,
        facts: &[Fact],
        ties: Ties<'_>,
    ) -> Option<Best> {
        self.state().search().check(&scratch.search).ok()?;
        find_usual(self.state(), &mut scratch.search, concept, speaker, facts, ties)
    }

    /// As [`Runtime::find_best`], into places that need not be initialised, as C's are not.
    #[doc(hidden)]
    pub fn find_best_into(&mut self, query: &Query<'_>, ties: Ties<'_>) -> Result<Best, Error> {
        let Engine { state, scratch, .. } = &mut self.engine;
        find_best(state, scratch, query, ties, &mut |_| true)
    }

    /// As [`Runtime::find_best_in`], likewise.
    #[doc(hidden)]
    pub fn find_best_into_in(
        &self,
        scratch: &mut Scratch,
        query: &Query<'_>,
        ties: Ties<'_>,
        accept: &mut dyn FnMut(RuleHandle) -> bool,
    ) -> Result<Best, Error> {
        self.state().search().check(&scratch.search)?;
        find_best(self.state(), &mut scratch.search, query, ties, accept)
    }

    /// Shows `each` every rule that matches, with its score.
    pub fn find_all(
        &mut self,
        query: &Query<'_>,
        mut each: impl FnMut(Rule<'_>, Score),
    ) -> Result<(), Error> {
        let Engine { state, scratch, .. } = &mut self.engine;
        let (layers, mut none) = (layers_of(state, query)?, Ties::new(&mut []));
        state.search().best(scratch, &layers, &mut none, |spot, score| {
            each(Rule::new(&state.mounts, spot), score);
            false
        });
        Ok(())
    }

    /// Room for another thread's queries. Allocates.
    pub fn new_scratch(&self) -> Result<Scratch, Error> {
        let state = self.state();
        Ok(Scratch { search: state.search().new_scratch()?, plan: Plan::new(&state.config)? })
    }

    /// Makes a scratch fit what is mounted now. Allocates only if it does not already.
    pub fn refresh_scratch(&self, scratch: &mut Scratch) -> Result<(), Error> {
        if self.state().search().check(&scratch.search).is_err() {
            *scratch = self.new_scratch()?;
        }
        Ok(())
    }
}

/// # Explaining
impl Runtime {
    /// The query that raising `request` next would make, to [explain](Moment::explain) or to read.
    pub fn moment<'a>(&'a self, request: &Request<'a>) -> Result<Moment<'a>, Error> {
        Ok(Context::next(self.state(), request).map(Moment::new)?)
    }

    /// The same for a bare match.
    pub fn bare_moment<'a>(&'a self, query: &Query<'a>) -> Result<Moment<'a>, Error> {
        Ok(Context::bare(self.state(), query).map(Moment::new)?)
    }
}
