//! The mesh as the Director sees it: which areas adjoin, and how far each is from the start.

use super::build::gather;
use super::error::Error;
use super::mesh::{Graph, Mesh};
use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;
use sayso::library::fallible::{Grow, filled, list, reserved};

/// Two areas that adjoin or are linked, in either direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Connection {
    /// The areas, lowest first.
    pub areas: [u32; 2],
    /// From the centre of one to that of the other, by the middle of what joins them.
    pub length: f32,
}

fn all_connections(graph: &Graph) -> Result<Vec<Connection>, Error> {
    let mut all = Vec::new();
    for area in 0..graph.len() {
        for portal in graph.portals.of(area).iter().filter(|it| it.to != area) {
            let middle = portal.at(0.5);
            let [out, on] =
                if portal.is_link() { [portal.right, portal.left] } else { [middle; 2] };
            let length = graph.centre(area).distance(out)
                + out.distance(on)
                + on.distance(graph.centre(portal.to));
            // The Director counts in thousandths.
            let (areas, length) = ([area.min(portal.to), area.max(portal.to)], length.max(0.002));
            all.try_push(Connection { areas, length })?;
        }
    }
    all.sort_unstable_by_key(|it| (it.areas, it.length.to_bits()));
    all.dedup_by_key(|it| it.areas);
    Ok(all)
}

fn flow_over(areas: u32, connections: &[Connection], start: u32) -> Result<Vec<f32>, Error> {
    if start >= areas {
        return Err(Error::Area(start, "is not in the mesh"));
    }
    let both_ways = |&Connection { areas: [a, b], length }| [(a, (b, length)), (b, (a, length))];
    let neighbours = gather(areas, &list(connections.iter().flat_map(both_ways))?)?;
    let mut flow = filled(areas as usize, f32::INFINITY)?;
    let mut open = BinaryHeap::from(reserved(neighbours.items.len() + 1)?);
    open.push(Reverse((0, start)));
    while let Some(Reverse((bits, area))) = open.pop() {
        let distance = f32::from_bits(bits);
        if flow[area as usize] == f32::INFINITY {
            flow[area as usize] = distance;
            let onward = neighbours.of(area).iter();
            open.extend(
                onward.map(|&(next, length)| Reverse(((distance + length).to_bits(), next))),
            );
        }
    }
    Ok(flow)
}

/// # For the Director
impl Mesh {
    /// Each area's flow distance: how far it is from `start` by [`Mesh::connections`], or infinity.
    pub fn flow(&self, start: u32) -> Result<Vec<f32>, Error> {
        flow_over(self.0.len(), &all_connections(&self.0)?, start)
    }

    /// What joins the areas that `start` is connected with. They are the links of the Director's level.
    pub fn connections(&self, start: u32) -> Result<Vec<Connection>, Error> {
        let mut all = all_connections(&self.0)?;
        let flow = flow_over(self.0.len(), &all, start)?;
        all.retain(|it| flow[it.areas[0] as usize].is_finite());
        Ok(all)
    }
}
