//! What one thread changes while it searches.

use super::Search;
use crate::error::{Error, Refusal};
use crate::facts::Facts;
use crate::mounts::{Mounted, Mounts};
use crate::names::Names;
use crate::storage::reserved;
use alloc::sync::Arc;
use alloc::vec::Vec;
use sayso_kernel::Fact;
use sayso_kernel::matcher::{Columns, Crowd, Frame, Matcher};

pub(crate) struct Scratch {
    runtime: Arc<()>,
    generation: u32,
    /// One for each mounted database.
    pub(super) frames: Vec<CachedFrame>,
    pub(super) crowd: Crowd,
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
        for mounted in self.mounts.list() {
            frames.push(self.new_frame(mounted)?);
        }
        let (runtime, crowd) = (self.searcher.identity.clone(), Crowd::new(self.facts.slots())?);
        Ok(Scratch { runtime, generation: self.mounts.generation(), frames, crowd })
    }

    #[inline]
    pub fn check(self, scratch: &Scratch) -> Result<(), Refusal> {
        let fits = Arc::ptr_eq(&scratch.runtime, &self.searcher.identity)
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
        self.new_frame(new)
    }

    fn new_frame(self, mounted: &Mounted) -> Result<CachedFrame, Refusal> {
        let frame = mounted.matcher().new_frame(self.names.tables())?;
        let mut cached = CachedFrame { frame, version: 0 };
        cached.catch_up(mounted.matcher(), self.names, self.facts);
        Ok(cached)
    }
}
