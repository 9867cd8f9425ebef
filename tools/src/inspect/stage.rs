//! What each performance's blocks and roles did over a log.

use sayso::{LoggedSection, Replay, Time};
use sayso_agents::stage::{Cue, CueKind, LoggedCue, Reason};
use std::collections::HashMap;

pub struct Span {
    pub at: Time,
    /// `None` while it goes on.
    pub end: Option<Time>,
    pub label: String,
    pub reason: Option<Reason>,
}

pub struct Performance {
    pub strategy: String,
    /// Each block, and each kind of action of each role, in the order they first appear.
    pub lanes: Vec<Lane>,
}

pub struct Lane {
    pub name: String,
    pub is_block: bool,
    pub spans: Vec<Span>,
    /// The ticket and position of each span that goes on. A block's ticket is 0.
    open: Vec<(u64, usize)>,
}

#[derive(Default)]
pub struct StageTracks {
    pub performances: Vec<Performance>,
    positions: HashMap<u64, usize>,
    loads: usize,
    /// Of the last load. What was under way then has no cue of its start.
    since: Time,
}

impl StageTracks {
    /// `at` is where the runtime's present moment lies on the timeline.
    pub fn add_call(&mut self, replay: &Replay<'_>, sections: &[LoggedSection], at: Time) {
        if std::mem::replace(&mut self.loads, replay.loads()) != replay.loads() {
            self.since = at;
            for lane in self.performances.iter_mut().flat_map(|it| &mut it.lanes) {
                lane.open.drain(..).for_each(|(_, span)| lane.spans[span].end = Some(at));
            }
        }
        for logged in sections.iter().filter_map(LoggedCue::read) {
            let ago = replay.runtime().now().saturating_sub(logged.cue().time());
            self.add(logged.cue(), at.saturating_sub(ago).max(self.since));
        }
    }

    fn lane(&mut self, cue: Cue<'_>) -> &mut Lane {
        let (id, strategy) = (cue.performance().to_bits(), cue.strategy());
        // After a load, an id may be given again.
        let known = self
            .positions
            .get(&id)
            .copied()
            .filter(|&at| self.performances[at].strategy == strategy);
        let position = known.unwrap_or_else(|| {
            self.performances.push(Performance { strategy: strategy.into(), lanes: Vec::new() });
            self.performances.len() - 1
        });
        self.positions.insert(id, position);
        let lanes = &mut self.performances[position].lanes;
        let is_block = cue.action().is_none();
        let name = cue
            .action()
            .map_or(cue.block().into(), |it| format!("{}: {}", cue.role(), it.keyword()));
        let at = lanes
            .iter()
            .position(|it| (&it.name, it.is_block) == (&name, is_block))
            .unwrap_or(lanes.len());
        if at == lanes.len() {
            lanes.push(Lane { name, is_block, spans: Vec::new(), open: Vec::new() });
        }
        &mut lanes[at]
    }

    fn add(&mut self, cue: Cue<'_>, at: Time) {
        if cue.block().is_empty() {
            return;
        }
        let (since, ticket) = (self.since, cue.ticket().map_or(0, |it| it.to_bits()));
        let label =
            [cue.name(), cue.label(), cue.behaviour()].into_iter().find(|it| !it.is_empty());
        let mut span = Span {
            at,
            end: Some(at),
            label: label.unwrap_or_default().into(),
            reason: Some(cue.reason()),
        };
        let lane = self.lane(cue);
        match cue.kind() {
            CueKind::ActionStarted | CueKind::BehaviourBegan => {
                lane.open.push((ticket, lane.spans.len()));
                (span.end, span.reason) = (None, None);
            }
            CueKind::EventIgnored => {}
            _ => match lane.open.iter().rposition(|it| it.0 == ticket) {
                Some(open) => {
                    let begun = &mut lane.spans[lane.open.remove(open).1];
                    (begun.end, begun.reason) = (span.end, span.reason);
                    return;
                }
                None => span.at = since,
            },
        }
        lane.spans.push(span);
    }
}
