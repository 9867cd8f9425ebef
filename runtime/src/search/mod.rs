//! Searching all mounted databases as one. Nothing else drives the kernel's matcher.

mod crowd;
mod reads;
mod scratch;

pub(crate) use reads::keys_read_by;
pub(crate) use scratch::{MOST_SUPPLIED, Scratch};

use crate::error::{Error, Refusal};
use crate::facts::{Facts, Layers};
use crate::mounts::{Mounts, Spot};
use crate::names::{Names, keys};
use alloc::vec::Vec;
use sayso_kernel::matcher::{Columns, Event, Filter, Frame, Lanes, Matcher, Ties};
use sayso_kernel::shared::Shared;
use sayso_kernel::{Fact, Score, Simd};

/// What searching keeps for a whole runtime.
pub(crate) struct Searcher {
    lanes: Lanes,
    /// Its address tells this runtime's scratches from another's.
    identity: Shared<()>,
}

impl Searcher {
    pub fn new(lanes: Lanes) -> Result<Self, Refusal> {
        Ok(Self { lanes, identity: Shared::try_new(()).ok_or(Refusal(&Error::OutOfMemory))? })
    }

    pub fn simd(&self) -> Simd {
        self.lanes.level()
    }

    pub fn set_lanes(&mut self, lanes: Lanes) {
        self.lanes = lanes;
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

impl Best {
    #[inline(always)]
    pub(crate) fn of(ties: Ties<'_>) -> Self {
        let (score, count) = ties.finish();
        Self { score, count }
    }
}

/// Is given a database's position, and adds the facts that are derived for it.
pub(crate) type Derive<'a> = &'a dyn Fn(usize, &mut Vec<Fact>);

/// All that a search reads.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub searcher: &'a Searcher,
    pub names: &'a Names,
    pub mounts: &'a Mounts,
    pub facts: &'a Facts,
}

impl Search<'_> {
    /// Finds the live rules with the best score in `mounts`, for the usual query. `None` if it turns
    /// out to be another, which [`Search::best`] must answer.
    #[inline(always)]
    pub fn best_usual(
        self,
        scratch: &mut Scratch,
        mounts: impl IntoIterator<Item = usize>,
        event: Event<'_>,
        mut ties: Ties<'_>,
    ) -> Option<Best> {
        if self.facts.has_irregular_layers() {
            return None;
        }
        for mount in mounts {
            let (matcher, cells) = self.database(&mut scratch.frames, mount);
            if !matcher.search_usual(self.searcher.lanes, cells, event, &mut ties) {
                return None;
            }
        }
        // Mods replace few rules, so it pays to look only at the winner.
        let is_live = !self.mounts.has_overrides()
            || ties.count() == 0
            || ties.sole().is_some_and(|(rule, _)| self.mounts.is_live(rule));
        is_live.then(|| Best::of(ties))
    }

    /// Collects the live rules with the best score, among those that `accept` allows. It is shown
    /// each live rule that scores at least as much as any that it has accepted.
    #[inline(always)]
    pub fn best(
        self,
        scratch: &mut Scratch,
        layers: &Layers<'_>,
        ties: &mut Ties<'_>,
        accept: impl FnMut(Spot, Score) -> bool,
    ) {
        self.best_deriving(scratch, layers, None, ties, accept);
    }

    /// The same for a query of one layer, under which `derive` adds facts for each database.
    #[inline(always)]
    pub fn best_deriving(
        self,
        scratch: &mut Scratch,
        layers: &Layers<'_>,
        derive: Option<Derive<'_>>,
        ties: &mut Ties<'_>,
        mut accept: impl FnMut(Spot, Score) -> bool,
    ) {
        let (is_irregular, with_local_facts) = (self.facts.has_irregular_layers(), &mut None);
        let with_local = match is_irregular {
            true => with_local_facts.insert(self.add_local_facts(layers, &mut scratch.supplied)),
            false => layers,
        };
        for mount in self.answering(layers) {
            if is_irregular && !self.facts.applies(mount, layers.speaker) {
                continue;
            }
            let mut filter = |position, score| {
                let spot = Spot { mount: mount as u32, position };
                self.overrider(spot, layers.speaker).is_none() && accept(spot, score)
            };
            let (matcher, cells) = self.database(&mut scratch.frames, mount);
            let is_mapbase = is_irregular && matcher.database().tables().dialect.is_mapbase();
            let layers = if is_mapbase { layers } else { with_local };
            let (given, with_derived);
            let layers = match derive {
                None => layers,
                Some(derive) => {
                    scratch.derived.clear();
                    derive(mount, &mut scratch.derived);
                    given = [layers.given.first().copied().unwrap_or_default(), &scratch.derived];
                    with_derived = Layers { given: &given, ..*layers };
                    &with_derived
                }
            };
            if is_mapbase {
                self.search_mapbase(matcher, cells, layers, ties, &mut filter);
            } else {
                matcher.search(self.searcher.lanes, cells, layers, ties, &mut filter);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn search_mapbase(
        self,
        matcher: &Matcher,
        (frame, columns): (&mut Frame, &Columns),
        layers: &Layers<'_>,
        ties: &mut Ties<'_>,
        filter: Filter<'_>,
    ) {
        let give = |fact: &Fact| matcher.give_ahead(frame, layers.names, fact);
        self.facts.each_mapbase_override(layers, give);
        let rest = Layers { given: &[], supplied: &[], ..*layers };
        matcher.search(self.searcher.lanes, (frame, columns), &rest, ties, filter);
    }

    /// The database that replaces the rule or switches it off, for the speaker in this slot.
    #[inline(always)]
    pub fn overrider(self, spot: Spot, speaker: Option<u32>) -> Option<u32> {
        let applies = |mount| self.facts.applies(mount, speaker);
        self.mounts.has_overrides().then(|| self.mounts.overrider_among(spot, &applies))?
    }

    /// Puts the local regions' facts under the supplied ones, in `room`.
    #[inline(never)]
    fn add_local_facts<'a>(self, layers: &Layers<'a>, room: &'a mut Vec<Fact>) -> Layers<'a> {
        room.clear();
        let local = self.facts.local_tables(layers.speaker).map(|table| table.as_slice());
        local.chain([layers.supplied]).for_each(|facts| room.extend_from_slice(facts));
        Layers { supplied: room, ..*layers }
    }

    /// The positions of the databases that may have a rule for the query's concept.
    #[inline(always)]
    fn answering(self, layers: &Layers<'_>) -> impl Iterator<Item = usize> + use<> {
        let mut concept = layers.concept;
        // Looking for a concept among the facts pays if it can spare handing them to a database.
        if concept.is_none() && self.mounts.list().len() > 1 {
            concept = self.facts.look_up(layers, keys::CONCEPT).and_then(|(it, _)| it.as_word());
        }
        self.mounts.answering(concept)
    }
}
