//! What edited rules would change about a log.

use sayso::{SECOND, SpokenLine, Time};
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// How far a line may shift and still count as the same one, said at another time.
const SHIFT: Time = 10 * SECOND;

/// A line of the log and what stands in its place now, as positions in their lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// `None` if the line is new.
    pub was: Option<usize>,
    /// `None` if it is no longer said.
    pub now: Option<usize>,
}

/// The lines that differ, in order of time.
pub fn differences(recorded: &[SpokenLine], replayed: &[SpokenLine]) -> Vec<Difference> {
    let mut pairing = Pairing {
        recorded,
        replayed,
        was: (0..recorded.len()).collect(),
        now: (0..replayed.len()).collect(),
    };
    pairing.take(|line| (line.time, line.speaker_id, line.concept, line.rule_id, line.line_id));
    let mut found = pairing.take(|line| (line.time, line.speaker_id, line.concept));
    found.extend(pairing.take(|line| (line.time, line.concept)));
    found.extend(pairing.take(|line| (line.speaker_id, line.line_id)));
    found.extend(pairing.was.iter().map(|&was| Difference { was: Some(was), now: None }));
    found.extend(pairing.now.iter().map(|&now| Difference { was: None, now: Some(now) }));
    found.sort_by_key(|it| {
        it.was.map(|at| recorded[at].time).or(it.now.map(|at| replayed[at].time))
    });
    found
}

struct Pairing<'a> {
    recorded: &'a [SpokenLine],
    replayed: &'a [SpokenLine],
    /// The lines of each that have no partner yet.
    was: Vec<usize>,
    now: Vec<usize>,
}

impl Pairing<'_> {
    /// Pairs off lines that agree on `key`, and are near in time.
    fn take<K: Eq + Hash>(&mut self, key: impl Fn(&SpokenLine) -> K) -> Vec<Difference> {
        let (mut waiting, mut pairs) = (HashMap::<_, VecDeque<_>>::new(), Vec::new());
        let mut is_paired = vec![false; self.replayed.len()];
        self.now
            .iter()
            .for_each(|&at| waiting.entry(key(&self.replayed[at])).or_default().push_back(at));
        self.was.retain(|&was| {
            let (line, time) = (&self.recorded[was], |now: usize| self.replayed[now].time);
            let Some(queue) = waiting.get_mut(&key(line)) else { return true };
            while queue.front().is_some_and(|&now| time(now) < line.time.saturating_sub(SHIFT)) {
                queue.pop_front();
            }
            let Some(&now) = queue.front().filter(|&&now| time(now).abs_diff(line.time) <= SHIFT)
            else {
                return true;
            };
            queue.pop_front();
            is_paired[now] = true;
            pairs.push(Difference { was: Some(was), now: Some(now) });
            false
        });
        self.now.retain(|&now| !is_paired[now]);
        pairs
    }
}
