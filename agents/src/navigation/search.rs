//! A* over a mesh's areas.
//!
//! An area is entered at the point of its portal that is best for going on to the goal. That costs
//! little more than taking the middle, and chooses far better among long, thin triangles.

use super::error::{Error, sound};
use super::mesh::{Graph, Mesh, NONE, Point, Portal, Spot};
use super::surroundings::{Surroundings, is_open};
use crate::vector::{LARGEST, TINY, Vec3, flat};
use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;
use sayso::library::fallible::{filled, reserved};

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathQuery {
    /// The start.
    pub from: Point,
    /// The goal.
    pub to: Point,
    /// Whose costs are asked for. 0 by default.
    pub body: u64,
    /// How far each end may be from the mesh. 2 by default.
    pub reach: f32,
    /// The highest [climb](super::LinkKind::Climb) that it may take. 0 by default.
    pub climb: f32,
}

impl PathQuery {
    /// With the defaults.
    pub fn new(from: Point, to: Point) -> Self {
        Self { from, to, body: 0, reach: 2.0, climb: 0.0 }
    }
}

/// A point where a path enters an area.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where.
    pub point: Point,
    /// The area.
    pub area: u32,
    /// The link by which it enters, which starts at `point`.
    pub link: Option<u32>,
}

/// A portal on a path, and how far along it the path crosses. A link's share is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    pub portal: u32,
    pub share: f32,
}

impl Step {
    pub fn waypoint(self, graph: &Graph) -> Waypoint {
        let portal = graph.portal(self.portal);
        let link = portal.is_link().then_some(portal.link);
        Waypoint { point: portal.at(self.share).into(), area: portal.to, link }
    }
}

/// A path as it was found, unsmoothed.
pub struct Path<'a> {
    graph: &'a Graph,
    /// The last comes first.
    pub(crate) steps: &'a [Step],
    pub(crate) start: Spot,
    pub(crate) end: Spot,
    is_complete: bool,
    /// How many areas the search came to.
    pub(crate) work: u32,
}

impl Path<'_> {
    /// Whether it gets to the goal. If not, it ends as near as there is a way to.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Its start, each portal and link in order, and its end.
    pub fn waypoints(&self) -> impl Iterator<Item = Waypoint> {
        let of = |it: Spot| [Waypoint { point: it.point.into(), area: it.area, link: None }];
        let steps = self.steps.iter().rev().map(|it| it.waypoint(self.graph));
        of(self.start).into_iter().chain(steps).chain(of(self.end))
    }

    /// Its length from waypoint to waypoint. A body that follows it cuts the corners.
    pub fn length(&self) -> f32 {
        let (mut length, mut last) = (0.0, self.start.point);
        for step in self.steps.iter().rev() {
            let portal = self.graph.portal(step.portal);
            let point = portal.at(step.share);
            let onward = if portal.is_link() { portal.left } else { point };
            (length, last) = (length + last.distance(point) + point.distance(onward), onward);
        }
        length + last.distance(self.end.point)
    }
}

/// Who a search is for.
pub(crate) struct Traveller<'a> {
    pub body: u64,
    pub climb: f32,
    /// Portals that have given trouble. Such a climb is closed, and any other costs `penalty` more.
    pub shunned: &'a [u32],
    pub penalty: f32,
}

impl Traveller<'_> {
    /// What a length of the link costs.
    pub fn link_cost(
        &self,
        graph: &Graph,
        portal: &Portal,
        game: &mut (impl Surroundings + ?Sized),
    ) -> f32 {
        let is_too_high = graph.is_climb(portal) && portal.left.y - portal.right.y > self.climb;
        if is_too_high { f32::INFINITY } else { game.link_cost(self.body, portal.link) }
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The search that has come to it, or one more once that has closed it.
    stamp: u32,
    previous: u32,
    portal: u32,
    share: f32,
    point: Vec3,
    cost: f32,
    estimate: f32,
    /// What a length of the area costs.
    rate: f32,
}

/// Room for searching one mesh. A search allocates nothing, so give each thread its own.
pub struct Pathfinder {
    pub(crate) mesh: Mesh,
    nodes: Vec<Node>,
    stamp: u32,
    /// An estimate's bits, and then its area.
    open: BinaryHeap<Reverse<u64>>,
    closed: Vec<u32>,
    steps: Vec<Step>,
}

/// Where the shortest way from `from` to `goal` that touches the portal does so.
#[inline]
fn best_share(portal: &Portal, from: Vec3, goal: Vec3) -> f32 {
    let edge = flat(portal.left - portal.right);
    let (from, goal) = (flat(from - portal.right), flat(goal - portal.right));
    let (near, far) = (edge.perp_dot(from).abs(), edge.perp_dot(goal).abs() + TINY);
    let weight = near / (near + far);
    (edge.dot(from + (goal - from) * weight) / (edge.length_squared() + TINY)).clamp(0.0, 1.0)
}

impl Pathfinder {
    /// Reserves all the room that a search of `mesh` can need.
    pub fn new(mesh: &Mesh) -> Result<Self, Error> {
        let areas = mesh.0.len() as usize;
        Ok(Self {
            mesh: mesh.clone(),
            nodes: filled(areas, Node::default())?,
            stamp: 0,
            open: reserved(mesh.0.portals.items.len() + 1)?.into(),
            closed: reserved(areas)?,
            steps: reserved(areas)?,
        })
    }

    /// A cheap way to the goal, or to the nearest point that can be reached. A start that is off the
    /// mesh is an error, and a goal that is off it cannot be reached.
    pub fn find(
        &mut self,
        query: &PathQuery,
        game: &mut (impl Surroundings + ?Sized),
    ) -> Result<Path<'_>, Error> {
        let PathQuery { body, reach, climb, .. } = *query;
        if ![reach, climb].iter().all(|it| (0.0..=LARGEST).contains(it)) {
            return Err(Error::Invalid("reach and climb must be from 0 to 1,000,000"));
        }
        let (start, goal) = (self.mesh.0.locate(sound(query.from)?, reach), sound(query.to)?);
        let start =
            start.ok_or(Error::Invalid("the start is further from the mesh than its reach"))?;
        let traveller = Traveller { body, climb, shunned: &[], penalty: 0.0 };
        Ok(self.search(start, goal, reach, &traveller, game))
    }

    pub(crate) fn search(
        &mut self,
        start: Spot,
        goal: Vec3,
        reach: f32,
        traveller: &Traveller<'_>,
        game: &mut (impl Surroundings + ?Sized),
    ) -> Path<'_> {
        let target = self.mesh.0.locate(goal, reach);
        let aim = target.unwrap_or(Spot { area: NONE, point: goal });
        let rate = game.area_cost(traveller.body, start.area);
        self.begin(start, rate);
        // From a blocked area the nearest way out is the only one, so that nobody passes a door as it shuts.
        let mut way_out = (!is_open(rate)).then(|| {
            let ways =
                self.mesh.0.portals_of(start.area).filter(|it| {
                    !it.1.is_link() && is_open(game.area_cost(traveller.body, it.1.to))
                });
            ways.min_by_key(|it| it.1.gap(flat(start.point)).to_bits()).map_or(NONE, |it| it.0)
        });
        while let Some(Reverse(key)) = self.open.pop() {
            let (area, node) = (key as u32, &mut self.nodes[key as u32 as usize]);
            if node.stamp == self.stamp {
                node.stamp += 1;
                self.closed.push(area);
                if area == aim.area {
                    break;
                }
                self.expand(area, way_out.take(), aim, traveller, game);
            }
        }
        let (graph, found) =
            (&*self.mesh.0, target.filter(|it| self.closed.last() == Some(&it.area)));
        let end = found.unwrap_or_else(|| {
            let spots = self.closed[usize::from(!is_open(rate))..]
                .iter()
                .map(|&area| Spot { area, point: graph.nearest_in(area, goal) });
            spots.min_by_key(|it| it.point.distance_squared(goal).to_bits()).unwrap_or(start)
        });
        let mut node = &self.nodes[end.area as usize];
        while node.previous != NONE {
            self.steps.push(Step { portal: node.portal, share: node.share });
            node = &self.nodes[node.previous as usize];
        }
        let (is_complete, work) = (found.is_some(), self.closed.len() as u32);
        Path { graph, steps: &self.steps, start, end, is_complete, work }
    }

    fn begin(&mut self, start: Spot, rate: f32) {
        self.stamp = self.stamp.wrapping_add(2);
        if self.stamp == 0 {
            self.nodes.fill(Node::default());
            self.stamp = 2;
        }
        self.open.clear();
        self.closed.clear();
        self.steps.clear();
        let rate = if is_open(rate) { rate.max(1.0) } else { 1.0 };
        let (stamp, point) = (self.stamp, start.point);
        self.nodes[start.area as usize] =
            Node { stamp, previous: NONE, point, rate, ..Node::default() };
        self.open.push(Reverse(start.area.into()));
    }

    #[inline]
    fn expand(
        &mut self,
        area: u32,
        only: Option<u32>,
        goal: Spot,
        traveller: &Traveller<'_>,
        game: &mut (impl Surroundings + ?Sized),
    ) {
        let (graph, here, stamp) = (&*self.mesh.0, self.nodes[area as usize], self.stamp);
        for (number, portal) in graph.portals_of(area) {
            let next = &mut self.nodes[portal.to as usize];
            if next.stamp == stamp + 1 || only.is_some_and(|it| it != number) {
                continue;
            }
            let is_open_already = next.stamp == stamp;
            let rate =
                if is_open_already { next.rate } else { game.area_cost(traveller.body, portal.to) };
            if !is_open(rate) {
                continue;
            }
            let (rate, is_shunned) = (rate.max(1.0), traveller.shunned.contains(&number));
            let penalty = if is_shunned { traveller.penalty } else { 0.0 };
            let (share, point, cost);
            if portal.is_link() {
                let link_rate = traveller.link_cost(graph, portal, game);
                if is_shunned && graph.is_climb(portal) || !is_open(link_rate) {
                    continue;
                }
                (share, point) = (0.0, portal.left);
                cost = here.cost
                    + here.point.distance(portal.right) * here.rate
                    + portal.right.distance(point) * link_rate.max(1.0)
                    + penalty;
            } else {
                share = best_share(portal, here.point, goal.point);
                point = portal.at(share);
                cost = here.cost + here.point.distance(point) * here.rate + penalty;
            }
            let last_rate = if portal.to == goal.area { rate } else { 1.0 };
            let estimate = cost + point.distance(goal.point) * last_rate;
            if !is_open_already || estimate < next.estimate {
                *next = Node {
                    stamp,
                    previous: area,
                    portal: number,
                    share,
                    point,
                    cost,
                    estimate,
                    rate,
                };
                self.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(portal.to)));
            }
        }
    }
}
