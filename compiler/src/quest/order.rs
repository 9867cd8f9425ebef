//! Checks a quest's graph, and puts each point after those that enable it.

use super::draft::{PointKind, QuestDraft};
use crate::reader::{Parsed, Reader, Reported};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Points go by their positions in the draft.
pub struct Graph {
    /// For each point, those that it is after.
    pub after: Vec<Vec<usize>>,
    pub needs: Vec<usize>,
    /// The real points. The end is as late as it can be.
    pub order: Vec<usize>,
    pub end: usize,
}

pub fn graph(reader: &mut Reader, draft: &QuestDraft) -> Parsed<Graph> {
    let errors = reader.errors();
    check_placeholders(reader, draft);
    let Some(end) = draft.end.or(draft.last_in_line) else {
        let message = format!("the quest \"{}\" has no points", draft.name.text);
        return reader
            .error(draft.name.at, "no-points", message)
            .help("add a \"point\", or say which pattern it \"uses\"")
            .fail();
    };
    if draft.points[end].kind == PointKind::Placeholders {
        let message = "placeholders stand for many points, so they cannot end a quest";
        reader.error(draft.points[end].name.at, "syntax", message).help("add a point after them");
    }
    if reader.errors() > errors {
        return Err(Reported);
    }
    let (after, needs) =
        (0..draft.points.len()).map(|point| enablers(reader, draft, point)).unzip();
    let mut graph = Graph { after, needs, order: Vec::new(), end };
    if reader.errors() > errors {
        return Err(Reported);
    }
    graph.sort(reader, draft)?;
    graph.warn_of_unreachable(reader, draft);
    Ok(graph)
}

fn check_placeholders(reader: &mut Reader, draft: &QuestDraft) {
    for point in &draft.points {
        let name = &point.name.text;
        let example = match point.kind {
            PointKind::Placeholder => format!("point {name} {{ succeeds on ... }}"),
            PointKind::Placeholders if point.members.is_empty() => {
                format!("point NAME as {name} {{ succeeds on ... }}")
            }
            _ => continue,
        };
        let message = format!(
            "the quest \"{}\" leaves its pattern's placeholder \"{name}\" unbound",
            draft.name.text
        );
        reader
            .error(draft.uses.unwrap_or(draft.name.at), "unbound-placeholder", message)
            .help(format!("add: {example}"));
    }
}

/// The points that `point` is after, and how many of them it needs.
fn enablers(reader: &mut Reader, draft: &QuestDraft, point: usize) -> (Vec<usize>, usize) {
    let (point, mut enablers, mut is_known) = (&draft.points[point], Vec::new(), true);
    for name in point.after.names.iter().take_while(|_| point.kind == PointKind::Point) {
        match draft.find(&name.text) {
            _ if reader.has_stopped() => break,
            Some(group) if draft.points[group].kind == PointKind::Placeholders => {
                reader.count_parts(draft.points[group].members.len(), name.at);
                enablers.extend(&draft.points[group].members);
            }
            Some(enabler) => enablers.push(enabler),
            None => {
                let message = format!(
                    "the quest \"{}\" has no point called \"{}\"",
                    draft.name.text, name.text
                );
                let report = reader.error(name.at, "unknown-point", message);
                if std::mem::take(&mut is_known) {
                    report.suggest(&name.text, draft.point_names());
                }
            }
        }
    }
    enablers.sort_unstable();
    enablers.dedup();
    let (count, needs) =
        (enablers.len(), point.after.needs.filter(|_| point.kind == PointKind::Point));
    if let Some(needs) = needs.filter(|&needs| needs > count && is_known) {
        let message = format!(
            "the point \"{}\" needs {needs} to succeed, but is after only {count}",
            point.name.text
        );
        reader
            .error(point.after.at, "impossible-join", message)
            .help("lower the number, or name more points");
    }
    (enablers, needs.unwrap_or(count))
}

impl Graph {
    /// Kahn's algorithm, keeping to the written order where it may.
    fn sort(&mut self, reader: &mut Reader, draft: &QuestDraft) -> Parsed {
        let mut unmet: Vec<usize> = self.after.iter().map(Vec::len).collect();
        let mut enabled = vec![Vec::new(); unmet.len()];
        for (point, enablers) in self.after.iter().enumerate() {
            enablers.iter().for_each(|&enabler| enabled[enabler].push(point));
        }
        let rank = |point| Reverse((point == self.end, point));
        let real = (0..unmet.len()).filter(|&point| draft.points[point].kind == PointKind::Point);
        let mut ready: BinaryHeap<_> = real.filter(|&point| unmet[point] == 0).map(rank).collect();
        while let Some(Reverse((_, point))) = ready.pop() {
            self.order.push(point);
            for &next in &enabled[point] {
                unmet[next] -= 1;
                ready.extend((unmet[next] == 0).then(|| rank(next)));
            }
        }
        let Some(stuck) = unmet.iter().position(|&count| count > 0) else { return Ok(()) };
        // Going back from a point that is stuck always comes round to a ring.
        let back =
            |&point: &usize| self.after[point].iter().copied().find(|&enabler| unmet[enabler] > 0);
        let start = std::iter::successors(Some(stuck), back).nth(unmet.len()).unwrap_or(stuck);
        let mut ring: Vec<_> =
            std::iter::successors(back(&start), back).take_while(|&point| point != start).collect();
        ring.push(start);
        let first = (0..ring.len()).min_by_key(|&at| ring[at]).unwrap_or(0);
        ring.rotate_left(first);
        let names: Vec<_> = ring
            .iter()
            .chain(&ring[..1])
            .take(12)
            .map(|&point| &*draft.points[point].name.text)
            .collect();
        reader
            .error(
                draft.points[ring[0]].after.at,
                "cycle",
                format!("these points wait for each other: {}", names.join(" is after ")),
            )
            .help("a point comes after the one above it, unless it says \"first\" or \"after\"")
            .fail()
    }

    fn warn_of_unreachable(&self, reader: &mut Reader, draft: &QuestDraft) {
        let mut enables = vec![false; self.after.len()];
        for &point in &self.order {
            let is_reachable =
                self.after[point].iter().filter(|&&enabler| enables[enabler]).count()
                    >= self.needs[point];
            enables[point] = is_reachable && point != self.end;
            if !is_reachable {
                let (name, end) = (&draft.points[point].name, &draft.points[self.end].name.text);
                let message = format!(
                    "the point \"{}\" is never enabled: the quest is over once \"{end}\" succeeds",
                    name.text
                );
                reader
                    .warning(name.at, "unreachable-point", message)
                    .help("say what it comes \"after\"; or give it \"ends quest\"");
            }
        }
    }
}
