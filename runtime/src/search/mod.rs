//! Searching all mounted databases as one. Nothing else drives the kernel's matcher or its frames.

mod reads;

pub(crate) use reads::keys_read_by;

use crate::error::Error;
use crate::facts::{Facts, Layers};
use crate::mounts::{Mounted, Mounts, RuleHandle, Spot};
use crate::names::{Names, keys};
use crate::storage::reserved;
use alloc::sync::Arc;
use alloc::vec::Vec;
use sayso_kernel::matcher::{Frame, Lanes, Matcher};
use sayso_kernel::{Fact, Score, Simd, Word};

/// What searching keeps for a whole runtime.
pub(crate) struct Searcher {
    lanes: Lanes,
    /// Its address tells this runtime's scratches from another's.
    identity: Arc<()>,
}

impl Searcher {
    pub fn new(lanes: Lanes) -> Self {
        Self { lanes, identity: Arc::new(()) }
    }

    pub fn simd(&self) -> Simd {
        self.lanes.level()
    }

    pub fn set_lanes(&mut self, lanes: Lanes) {
        self.lanes = lanes;
    }
}

/// One thread's room for queries. With one each, threads can share a [`Runtime`](crate::Runtime) without a lock.
///
/// It must be [refreshed](crate::Runtime::refresh_scratch) after a mount, unmount or reload.
pub struct Scratch {
    runtime: Arc<()>,
    generation: u32,
    /// One for each mounted database.
    frames: Vec<CachedFrame>,
}

impl Scratch {
    /// Follows [`Mounts::install`], with the frame that [`Search::prepare_frame`] gave.
    pub(crate) fn install(&mut self, mounts: &Mounts, position: usize, frame: CachedFrame) {
        match self.frames.get_mut(position) {
            Some(replaced) => *replaced = frame,
            None => self.frames.push(frame),
        }
        self.generation = mounts.generation();
    }

    /// Follows [`Mounts::remove`].
    pub(crate) fn remove(&mut self, mounts: &Mounts, position: usize) {
        self.frames.remove(position);
        self.generation = mounts.generation();
    }
}

/// A frame, which keeps the shared layers as they were at `version`.
pub(crate) struct CachedFrame {
    frame: Frame,
    version: u64,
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

/// All that a search reads.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub searcher: &'a Searcher,
    pub names: &'a Names,
    pub mounts: &'a Mounts,
    pub facts: &'a Facts,
}

impl Search<'_> {
    /// Shows `accept` each live rule that scores at least as much as any that it has accepted.
    #[inline(always)]
    pub fn run(
        self,
        scratch: &mut Scratch,
        layers: Layers<'_>,
        mut concept: Option<Word>,
        mut accept: impl FnMut(Spot, Score) -> bool,
    ) {
        let (Self { mounts, names, facts, .. }, lanes) = (self, self.searcher.lanes);
        let mut floor = Score::LOWEST_WINNING;
        // Looking for a concept among the facts pays if it can spare handing them to a database.
        if mounts.list().len() > 1 && concept.is_none() {
            concept = facts.look_up(layers, keys::CONCEPT).and_then(|(value, _)| value.as_word());
        }
        for mount in mounts.answering(concept) {
            let (matcher, cached) = (mounts.list()[mount].matcher(), &mut scratch.frames[mount]);
            if cached.version != facts.shared().version() {
                cached.catch_up(matcher, names, facts);
            }
            let frame = &mut cached.frame;
            facts.each_own_layer(layers, |layer, _| {
                matcher.cover(frame, names.tables(), lanes, layer)
            });
            floor = matcher.search(frame, lanes, floor, |position, score| {
                let spot = Spot { mount: mount as u32, position };
                if mounts.overrider(spot).is_none() && accept(spot, score) {
                    floor = score;
                }
                floor
            });
            frame.uncover();
        }
    }

    /// Finds the best score among the rules that `accept` allows, and lists those that have it.
    #[inline(always)]
    pub fn best(
        self,
        scratch: &mut Scratch,
        layers: Layers<'_>,
        concept: Option<Word>,
        ties: &mut [impl From<RuleHandle>],
        mut accept: impl FnMut(RuleHandle) -> bool,
    ) -> Best {
        let mut best = Best::default();
        self.run(scratch, layers, concept, |spot, score| {
            let handle = self.mounts.rule_handle(spot);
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
        });
        best
    }

    pub fn new_scratch(self) -> Result<Scratch, Error> {
        let mut frames = reserved(self.mounts.list().len() as u32)?;
        for mounted in self.mounts.list() {
            frames.push(self.new_frame(mounted)?);
        }
        let runtime = self.searcher.identity.clone();
        Ok(Scratch { runtime, generation: self.mounts.generation(), frames })
    }

    #[inline]
    pub fn check(self, scratch: &Scratch) -> Result<(), Error> {
        let fits = Arc::ptr_eq(&scratch.runtime, &self.searcher.identity)
            && scratch.generation == self.mounts.generation();
        if fits { Ok(()) } else { Err(Error::StaleScratch) }
    }

    /// A frame for a database that is about to be mounted. Also makes room in `scratch` for it, and
    /// for the names that it brings.
    pub fn prepare_frame(self, scratch: &mut Scratch, new: &Mounted) -> Result<CachedFrame, Error> {
        scratch.frames.try_reserve(1)?;
        for cached in &mut scratch.frames {
            cached.frame.make_room(self.names.tables()).map_err(|_| Error::OutOfMemory)?;
        }
        self.new_frame(new)
    }

    fn new_frame(self, mounted: &Mounted) -> Result<CachedFrame, Error> {
        let frame =
            mounted.matcher().new_frame(self.names.tables()).map_err(|_| Error::OutOfMemory)?;
        let mut cached = CachedFrame { frame, version: 0 };
        cached.catch_up(mounted.matcher(), self.names, self.facts);
        Ok(cached)
    }
}

impl CachedFrame {
    fn catch_up(&mut self, matcher: &Matcher, names: &Names, facts: &Facts) {
        let (shared, keys) = (facts.shared(), matcher.database().tables().names.keys);
        let keep =
            |key| matcher.keep(&mut self.frame, names.tables(), Fact::new(key, shared.get(key)));
        match shared.changes_since(self.version) {
            Some(changes) => changes.for_each(keep),
            None => (0..keys.len() as u32).map(|key| matcher.key(key)).for_each(keep),
        }
        self.version = shared.version();
    }
}

/// Kept apart so that the usual store has a fixed address, which later loads need not wait for.
#[inline(never)]
fn add_tie(ties: &mut [impl From<RuleHandle>], position: usize, handle: RuleHandle) {
    if let Some(place) = ties.get_mut(position) {
        *place = handle.into();
    }
}
