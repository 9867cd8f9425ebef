//! What wears thin: the lines that were heard most, and how soon each came round again.

use crate::event::{Event, Seconds};
use crate::play::{Session, transcript::Spoken};
use sayso::Time;
use std::cmp::Reverse;
use std::collections::HashMap;

/// How many lines are listed, unless the writer says.
const USUAL_COUNT: usize = 10;

struct Heard<'t> {
    latest: &'t Spoken,
    /// The time from each hearing to the next.
    gaps: Vec<Time>,
}

impl Session {
    pub(in crate::play) fn wear(&mut self, most: Option<usize>) {
        let (mut positions, mut heard) = (HashMap::new(), Vec::<Heard<'_>>::new());
        let (spoken, mut last_new) = (self.transcript.since_reset(), None);
        for it in spoken {
            let position = *positions.entry(&it.chosen.line).or_insert(heard.len());
            if let Some(Heard { latest, gaps }) = heard.get_mut(position) {
                gaps.push(it.waited.saturating_sub(std::mem::replace(latest, it).waited));
            } else {
                heard.push(Heard { latest: it, gaps: Vec::new() });
                last_new = Some(it.waited);
            }
        }
        let start = spoken.first().map_or(self.waited, |first| first.waited);
        let mut events = vec![Event::Wear {
            heard: spoken.len(),
            different: heard.len(),
            span: Seconds(self.waited.saturating_sub(start)),
            last_new: last_new.map(|it| Seconds(it.saturating_sub(start))),
        }];
        heard.retain(|it| !it.gaps.is_empty());
        heard.iter_mut().for_each(|it| it.gaps.sort_unstable());
        heard.sort_by_key(|it| (Reverse(it.gaps.len()), it.gaps[0]));
        let worn = heard.iter().take(most.unwrap_or(USUAL_COUNT));
        events.extend(worn.map(|Heard { latest: Spoken { chosen, .. }, gaps }| Event::WornLine {
            line: chosen.line.clone(),
            rule: chosen.rule.clone(),
            text: chosen.text.clone(),
            heard: gaps.len() + 1,
            soonest: Seconds(gaps[0]),
            median: Seconds(gaps[gaps.len() / 2]),
        }));
        self.events.extend(events);
    }
}
