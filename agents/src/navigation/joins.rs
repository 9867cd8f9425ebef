//! Finding where areas adjoin: by shared vertices, and then by edges that run together.

use super::error::Error;
use super::mesh::{Graph, NONE, Portal};
use super::tree::{Bounds, Tree};
use crate::vector::{Vec3, between, direction, flat, share_along};
use alloc::vec::Vec;
use sayso::library::fallible::{Grow, list, reserved};

/// How many edges, on average, may lie near each that shares no vertices.
const MAX_NEAR: usize = 64;

#[derive(Clone, Copy)]
struct Edge {
    /// Its vertices, lowest first.
    key: [u32; 2],
    is_reversed: bool,
    area: u32,
    from: Vec3,
    to: Vec3,
}

impl Edge {
    fn portal(&self, to: &Self, [start, end]: [Vec3; 2]) -> (u32, Portal) {
        (self.area, Portal { right: start, left: end, to: to.area, link: NONE })
    }

    /// The part of it that `other` runs back along.
    fn shared_with(&self, other: &Self, weld: f32, reach: f32) -> Option<[Vec3; 2]> {
        let nearest = |edge: &Self, point: Vec3| {
            between(edge.from, edge.to, share_along(flat(edge.from), flat(edge.to), flat(point)))
        };
        let ends = [nearest(self, other.to), nearest(self, other.from)];
        let is_beside = |&end: &Vec3| {
            let gap = nearest(other, end) - end;
            flat(gap).length() <= weld && gap.y.abs() <= reach
        };
        // Areas that only touch at a corner do not adjoin.
        let length = direction(flat(self.to - self.from)).dot(flat(ends[1] - ends[0]));
        (self.area != other.area && length > 2.0 * weld && ends.iter().all(is_beside))
            .then_some(ends)
    }
}

/// Each portal, after the area that it leaves. `vertices` lie as the graph's corners do.
pub(super) fn join(
    graph: &Graph,
    vertices: &[u32],
    weld: f32,
    reach: f32,
) -> Result<Vec<(u32, Portal)>, Error> {
    let mut edges = reserved(vertices.len())?;
    for area in 0..graph.len() {
        let range = graph.corners.range(area);
        let mut start = vertices[range.end as usize - 1];
        for (end, (from, to)) in range.map(|it| vertices[it as usize]).zip(graph.edges(area)) {
            let key = [start.min(end), start.max(end)];
            edges.push(Edge { key, is_reversed: start > end, area, from, to });
            start = end;
        }
    }
    edges.sort_unstable_by_key(|it| (it.key, it.area));
    let (mut portals, mut loose) = (Vec::new(), Vec::new());
    for sharers in edges.chunk_by(|a, b| a.key == b.key) {
        if let Some(fifth) = sharers.get(4) {
            return Err(Error::Area(fifth.area, "has an edge that four other areas have too"));
        }
        for edge in sharers {
            let (before, facing) = (portals.len(), |it: &&Edge| it.is_reversed != edge.is_reversed);
            let ends = [edge.from, edge.to];
            portals.try_extend(sharers.iter().filter(facing).map(|it| edge.portal(it, ends)))?;
            loose.try_extend((portals.len() == before && weld > 0.0).then_some(*edge))?;
        }
    }
    weld_edges(&loose, weld.max(graph.slack), reach, &mut portals)?;
    Ok(portals)
}

fn weld_edges(
    edges: &[Edge],
    weld: f32,
    reach: f32,
    portals: &mut Vec<(u32, Portal)>,
) -> Result<(), Error> {
    let tree = Tree::new(list(edges.iter().map(|it| Bounds::of([it.from, it.to])).zip(0..))?)?;
    let (margin, mut near) = (Vec3::new(weld, reach, weld), Vec::new());
    let mut allowance = MAX_NEAR * edges.len().max(1 << 14);
    near.try_reserve(edges.len())?;
    for edge in edges {
        let Bounds { low, high } = Bounds::of([edge.from, edge.to]);
        tree.visit(&Bounds { low: low - margin, high: high + margin }, 0.0, |other| {
            near.push(other);
            0.0
        });
        let crowded = Error::Area(edge.area, "lies among too many others that overlap");
        allowance = allowance.checked_sub(near.len()).ok_or(crowded.clone())?;
        near.sort_unstable();
        for other in near.drain(..).map(|it| &edges[it as usize]) {
            portals.try_extend(
                edge.shared_with(other, weld, reach).map(|it| edge.portal(other, it)),
            )?;
        }
        if portals.len() > 1 << 22 {
            return Err(crowded);
        }
    }
    Ok(())
}
