//! Searching all mounted databases as one, and bare matching.

use super::Query;
use super::layers::OwnLayers;
use crate::error::reserved;
use crate::mounts::{Mounted, Spot};
use crate::runtime::Engine;
use crate::vocabulary::keys;
use crate::{Error, Fact, RuleHandle, Runtime, Score, Word};
use alloc::{sync::Arc, vec::Vec};
use sayso_kernel::matcher::Frame;

/// One thread's room for queries. With one each, threads can share a [`Runtime`] without a lock.
///
/// It must be [refreshed](Runtime::refresh_scratch) after a mount, unmount or reload.
pub struct Scratch {
    runtime: Arc<()>,
    pub(crate) edition: u32,
    /// One for each mounted database.
    pub(crate) frames: Vec<Kept>,
}

/// A frame, which keeps the shared layers as they were at `version`.
pub(crate) struct Kept {
    frame: Frame,
    version: u64,
}

impl Kept {
    pub fn new(engine: &Engine, mounted: &Mounted) -> Result<Self, Error> {
        let frame =
            mounted.matcher.new_frame(&engine.vocabulary.names).map_err(|_| Error::OutOfMemory)?;
        let mut kept = Self { frame, version: 0 };
        kept.catch_up(engine, mounted);
        Ok(kept)
    }

    /// Keeps the names that a later mount brings quick to hand over.
    pub fn make_room(&mut self, engine: &Engine) -> Result<(), Error> {
        self.frame.make_room(&engine.vocabulary.names).map_err(|_| Error::OutOfMemory)
    }

    fn catch_up(&mut self, engine: &Engine, mounted: &Mounted) {
        let (shared, matcher) = (&engine.state.world.shared, &mounted.matcher);
        let keep = |key| {
            matcher.keep(&mut self.frame, &engine.vocabulary.names, Fact::new(key, shared.get(key)))
        };
        match shared.changes_since(self.version) {
            Some(changes) => changes.for_each(keep),
            None => (0..mounted.tables().names.keys.len() as u32)
                .map(|key| matcher.key(key))
                .for_each(keep),
        }
        self.version = shared.version();
    }
}

impl Scratch {
    pub(crate) fn new(engine: &Engine) -> Result<Self, Error> {
        let mut frames = reserved(engine.mounts.list.len() as u32)?;
        for mounted in &engine.mounts.list {
            frames.push(Kept::new(engine, mounted)?);
        }
        Ok(Self { runtime: engine.identity.clone(), edition: engine.mounts.edition, frames })
    }

    #[inline]
    pub(crate) fn check(&self, engine: &Engine) -> Result<(), Error> {
        let fits =
            Arc::ptr_eq(&self.runtime, &engine.identity) && self.edition == engine.mounts.edition;
        if fits { Ok(()) } else { Err(Error::StaleScratch) }
    }
}

/// The result of a bare match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Best {
    /// The best score, or zero if no rule matches.
    pub score: Score,
    /// How many rules have it. This may be more than there was room for.
    pub count: usize,
}

impl Engine {
    /// Shows `accept` each live rule that scores at least as much as any that it has accepted.
    #[inline(always)]
    pub(crate) fn search(
        &self,
        scratch: &mut Scratch,
        layers: OwnLayers<'_>,
        mut concept: Option<Word>,
        mut accept: impl FnMut(Spot, Score) -> bool,
    ) {
        let Self { mounts, vocabulary, state, lanes, .. } = self;
        let mut floor = Score::LOWEST_WINNING;
        // Looking for a concept among the facts pays if it can spare handing them to a database.
        if mounts.list.len() > 1 && concept.is_none() {
            concept = layers.look_up(self, keys::CONCEPT).and_then(|(value, _)| value.as_word());
        }
        for mount in mounts.answering(concept) {
            let (mounted, kept) = (&mounts.list[mount], &mut scratch.frames[mount]);
            if kept.version != state.world.shared.version() {
                kept.catch_up(self, mounted);
            }
            let (matcher, frame) = (&mounted.matcher, &mut kept.frame);
            layers.each(|layer, _| matcher.cover(frame, &vocabulary.names, *lanes, layer));
            floor = matcher.search(frame, *lanes, floor, |position, score| {
                let spot = Spot { mount: mount as u32, position };
                if mounts.overrider(spot).is_none() && accept(spot, score) {
                    floor = score;
                }
                floor
            });
            frame.uncover();
        }
    }

    #[inline(always)]
    fn search_bare(
        &self,
        scratch: &mut Scratch,
        query: &Query<'_>,
        accept: impl FnMut(Spot, Score) -> bool,
    ) -> Result<(), Error> {
        let character =
            query.speaker.map(|speaker| self.state.speakers.get(speaker)).transpose()?;
        let concept = query.concept.map(|concept| Fact::new(keys::CONCEPT, concept));
        let layers =
            OwnLayers { top: concept.as_slice(), given: query.layers, character, supplied: &[] };
        self.search(scratch, layers, query.concept, accept);
        Ok(())
    }

    #[inline]
    fn handle(&self, spot: Spot) -> RuleHandle {
        RuleHandle { edition: self.mounts.at(spot).edition, position: spot.position }
    }

    #[inline]
    fn find_best(
        &self,
        scratch: &mut Scratch,
        query: &Query<'_>,
        ties: &mut [impl From<RuleHandle>],
        mut accept: impl FnMut(RuleHandle) -> bool,
    ) -> Result<Best, Error> {
        let mut best = Best::default();
        self.search_bare(scratch, query, |spot, score| {
            let handle = self.handle(spot);
            if !accept(handle) {
                return false;
            }
            if score == best.score {
                add_tie(ties, best.count, handle);
                best.count += 1;
            } else {
                ties.iter_mut().take(1).for_each(|first| *first = handle.into());
                best = Best { score, count: 1 };
            }
            true
        })?;
        Ok(best)
    }
}

/// Kept apart so that the usual store has a fixed address, which later loads need not wait for.
#[inline(never)]
fn add_tie(ties: &mut [impl From<RuleHandle>], position: usize, handle: RuleHandle) {
    if let Some(place) = ties.get_mut(position) {
        *place = handle.into();
    }
}

/// # Bare matching
///
/// These find rules and do nothing else. Spent rules take part, and so do those that rest on
/// chance or on a game-defined test. Rules come in no promised order.
impl Runtime {
    /// Finds the best score, and writes the rules that have it to the start of `ties`.
    #[inline]
    pub fn find_best(&mut self, query: &Query<'_>, ties: &mut [RuleHandle]) -> Result<Best, Error> {
        self.engine.find_best(&mut self.work.scratch, query, ties, |_| true)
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
    pub fn find_best_into(
        &mut self,
        query: &Query<'_>,
        ties: &mut [impl From<RuleHandle>],
    ) -> Result<Best, Error> {
        self.engine.find_best(&mut self.work.scratch, query, ties, |_| true)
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
        scratch.check(&self.engine)?;
        self.engine.find_best(scratch, query, ties, accept)
    }

    /// Shows `each` every rule that matches, with its score.
    pub fn find_all(
        &mut self,
        query: &Query<'_>,
        mut each: impl FnMut(crate::Rule<'_>, Score),
    ) -> Result<(), Error> {
        self.engine.search_bare(&mut self.work.scratch, query, |spot, score| {
            each(crate::Rule::new(&self.engine.mounts, spot), score);
            false
        })
    }

    /// Room for another thread's queries. Allocates.
    pub fn new_scratch(&self) -> Result<Scratch, Error> {
        Scratch::new(&self.engine)
    }

    /// Makes a scratch fit what is mounted now. Allocates only if it does not already.
    pub fn refresh_scratch(&self, scratch: &mut Scratch) -> Result<(), Error> {
        if scratch.check(&self.engine).is_err() {
            *scratch = self.new_scratch()?;
        }
        Ok(())
    }
}
