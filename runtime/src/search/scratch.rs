//! What one thread changes while it searches.

use super::Search;
use crate::config::Config;
use crate::error::{Capacity, Error, Refusal};
use crate::facts::Facts;
use crate::mounts::{Mounted, Mounts};
use crate::names::Names;
use crate::storage::{reserved, room};
use alloc::vec::Vec;
use sayso_kernel::Fact;
use sayso_kernel::format::{ExtensionView, MAX_TESTED_DERIVED};
use sayso_kernel::matcher::{Columns, Crowd, Frame, Matcher};
use sayso_kernel::shared::Shared;

pub(crate) struct Scratch {
    runtime: Shared<()>,
    generation: u32,
    /// One for each mounted database.
    pub(super) frames: Vec<CachedFrame>,
    pub(super) crowd: Crowd,
    /// Room for every region's facts, and those that the runtime supplies.
    pub(super) supplied: Vec<Fact>,
    /// Room for the derived facts of any one database.
    pub(super) derived: Vec<Fact>,
}

/// The most facts that the runtime supplies to one query.
pub(crate) const MOST_SUPPLIED: usize = 6;

/// Those of one concept, and those of any.
fn most_derived(extensions: &ExtensionView<'_>) -> usize {
    extensions.reads.len().min(2 * MAX_TESTED_DERIVED)
}

impl Scratch {
    pub(crate) fn derived_bytes(extensions: &ExtensionView<'_>) -> u64 {
        room::<Fact>(most_derived(extensions) as u32)
    }

    /// The most that it takes with so many databases, but for what their frames hold.
    pub(crate) fn bytes(config: &Config, mounts: u32) -> u64 {
        let each = room::<Fact>(config.region_facts) + room::<CachedFrame>(4);
        Crowd::bytes(config.speakers as usize) as u64
            + room::<Fact>(MOST_SUPPLIED as u32)
            + u64::from(mounts) * each
    }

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

impl CachedFrame {
    #[cold]
    #[inline(never)]
    fn catch_up(&mut self, matcher: &Matcher, names: &Names, facts: &Facts) {
        let (shared, keys) = (facts.shared(), matcher.database().tables().names.keys);
        let set = |key| {
            matcher.set_shared(&mut self.frame, names.tables(), Fact::new(key, shared.get(key)))
        };
        match shared.changes_since(self.version) {
            Some(changes) => changes.for_each(set),
            None => (0..keys.len() as u32).map(|key| matcher.key(key)).for_each(set),
        }
        self.version = shared.version();
    }
}

impl<'a> Search<'a> {
    /// A database's matcher, and where its tests find the facts that are kept.
    #[inline(always)]
    pub(super) fn database<'s>(
        self,
        frames: &'s mut [CachedFrame],
        mount: usize,
    ) -> (&'a Matcher, (&'s mut Frame, &'a Columns)) {
        let (matcher, cached) = (self.mounts.list()[mount].matcher(), &mut frames[mount]);
        if cached.version != self.facts.shared().version() {
            cached.catch_up(matcher, self.names, self.facts);
        }
        (matcher, (&mut cached.frame, self.facts.columns(mount)))
    }

    pub fn new_scratch(self) -> Result<Scratch, Refusal> {
        let mut frames = reserved(self.mounts.list().len() as u32)?;
        let mut derived = Vec::new();
        for mounted in self.mounts.list() {
            frames.push(self.new_frame(mounted, &mut derived)?);
        }
        let (runtime, crowd) = (self.searcher.identity.clone(), Crowd::new(self.facts.slots())?);
        let (generation, mut supplied) = (self.mounts.generation(), Vec::new());
        self.fit_supplied(&mut supplied, frames.len())?;
        Ok(Scratch { runtime, generation, frames, crowd, supplied, derived })
    }

    fn fit_supplied(self, supplied: &mut Vec<Fact>, mounts: usize) -> Result<(), Refusal> {
        supplied.clear();
        let local = self.facts.gauge(Capacity::RegionFacts).limit().saturating_mul(mounts);
        Ok(supplied.try_reserve_exact(local.saturating_add(MOST_SUPPLIED))?)
    }

    #[inline]
    pub fn check(self, scratch: &Scratch) -> Result<(), Refusal> {
        let fits = Shared::ptr_eq(&scratch.runtime, &self.searcher.identity)
            && scratch.generation == self.mounts.generation();
        if fits { Ok(()) } else { Err(Refusal(&Error::StaleScratch)) }
    }

    /// A frame for a database that is about to be mounted. Also makes room in `scratch` for it.
    pub fn prepare_frame(
        self,
        scratch: &mut Scratch,
        new: &Mounted,
    ) -> Result<CachedFrame, Refusal> {
        scratch.frames.try_reserve(1)?;
        self.fit_supplied(&mut scratch.supplied, scratch.frames.len() + 1)?;
        self.new_frame(new, &mut scratch.derived)
    }

    /// Also makes room in `derived`.
    fn new_frame(self, mounted: &Mounted, derived: &mut Vec<Fact>) -> Result<CachedFrame, Refusal> {
        derived.clear();
        derived.try_reserve_exact(most_derived(&mounted.tables().extensions))?;
        let frame = mounted.matcher().new_frame(self.names.tables())?;
        let mut cached = CachedFrame { frame, version: 0 };
        cached.catch_up(mounted.matcher(), self.names, self.facts);
        Ok(cached)
    }
}
