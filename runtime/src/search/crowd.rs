//! One query for many speakers, with a speaker in each SIMD lane.

use super::{Scratch, Search};
use crate::facts::Layers;
use crate::mounts::Spot;
use sayso_kernel::Winner;
use sayso_kernel::matcher::{Crowd, Supplied, Ties};

impl Scratch {
    /// The speakers of the next [`Search::crowd`], or of the last with their results.
    #[inline(always)]
    pub(crate) fn crowd(&mut self) -> &mut Crowd {
        &mut self.crowd
    }
}

impl Search<'_> {
    /// Finds the best live rules of the scratch's crowd, but for those members whom lanes do not
    /// suit. `layers` names no speaker.
    pub fn crowd(self, scratch: &mut Scratch, layers: &Layers<'_>, supplied: Supplied<'_>) {
        for mount in self.mounts.answering(layers.concept) {
            let spot = |position| Spot { mount: mount as u32, position };
            let mut is_live = |position, _| self.mounts.overrider(spot(position)).is_none();
            let (matcher, cells) = self.database(&mut scratch.frames, mount);
            let (lanes, crowd) = (self.searcher.lanes, &mut scratch.crowd);
            matcher.search_crowd(lanes, cells, (layers, supplied), crowd, &mut is_live);
        }
    }

    /// [`Search::crowd`] with nothing supplied, and then a search for each member that it left.
    /// Lanes do not know which regions apply to a speaker.
    pub fn whole_crowd(self, scratch: &mut Scratch, layers: &Layers<'_>) {
        if self.facts.has_irregular_layers() {
            scratch.crowd.leave_undecided();
        } else {
            self.crowd(scratch, layers, Supplied::NONE);
        }
        let mut from = 0;
        while let Some(slot) = scratch.crowd.next_undecided(from) {
            let (layers, mut winner) =
                (Layers { speaker: Some(slot), ..*layers }, Winner::default());
            self.best(scratch, &layers, &mut Ties::new(&mut []), |spot, score| {
                winner.offer(self.mounts.rule_handle(spot), score);
                true
            });
            scratch.crowd.decide(slot, winner);
            from = slot;
        }
    }
}
