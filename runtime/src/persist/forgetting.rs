//! Taking things out of a snapshot, for the writers' tools. Loading the result changes a runtime
//! by a call that logs already hold, and a game that never asks links none of this.

use super::snapshot::Snapshot;
use crate::marks::{Keyed, Mark};

impl Snapshot {
    /// Forgets that these rules and lines, by identity, were spent, rested or used in a round.
    /// Gives whether any was.
    #[doc(hidden)]
    pub fn forget_spent(&mut self, rules: &[u64], is_line: &dyn Fn(u64) -> bool) -> bool {
        let before = (self.marks.len(), self.used_lines.len());
        let is_theirs = |(mark, memory): &Keyed| {
            matches!(mark, Mark::Keyed { spends: true, .. }) && rules.contains(&memory.origin.rule)
        };
        self.keyed.retain(|keyed| !is_theirs(keyed));
        self.marks.retain(|(mark, _)| {
            if mark.is_keyed() {
                return self.keyed.binary_search_by_key(mark, |it| it.0).is_ok();
            }
            !mark.rule().is_some_and(|it| rules.contains(&it)) && !mark.line().is_some_and(is_line)
        });
        self.used_lines.retain(|&(line, _)| !is_line(line));
        before != (self.marks.len(), self.used_lines.len())
    }

    /// Forgets all memory, all that is spent or learnt, and the talk that is under way. The
    /// speakers, the facts and the clock stay.
    #[doc(hidden)]
    pub fn forget_talk(&mut self) {
        self.speakers.iter_mut().for_each(|(_, status)| status.last_line = 0);
        self.memories.0.empty_each();
        self.memories.1.empty_each();
        self.lines.clear();
        self.marks.clear();
        self.keyed.clear();
        self.used_lines.clear();
        self.tasks.0.clear();
        self.conversations.0.clear();
        self.cues = Default::default();
    }
}
