//! All that is kept of one body.

use super::body::Body;
use super::corridor::Corridor;
use super::event::Crossing;
use super::senses::Senses;
use crate::navigation::{Graph, NONE, Point, Spot};
use crate::vector::{Vec2, Vec3, flat, raised};

/// How a body stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Of its feet.
    pub position: Point,
    /// What it walked at in the last update, on the ground plane.
    pub velocity: Point,
    /// Where it looks, of length 1.
    pub facing: Point,
    /// `None` if it is off the mesh.
    pub area: Option<u32>,
    /// Where it is going.
    pub goal: Option<Point>,
    /// Whether it is trying to move, and has got nowhere for a while.
    pub is_stuck: bool,
    /// The link or ledge that it is on.
    pub crossing: Option<Crossing>,
}

/// How a trip's path stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plan {
    Wanted,
    ToGoal,
    /// It ends as near as there is a way to.
    ToNearest,
    /// There was no room for all of it.
    Partial,
}

/// A body's way to one goal. Its timers count seconds of walking.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trip {
    pub goal: Vec3,
    pub within: f32,
    pub plan: Plan,
    pub end: Vec3,
    pub end_area: u32,
    /// Until it is given up. The first plan sets it.
    pub time_left: Option<f32>,
    /// What that was last set to.
    pub allowed: f32,
    /// Where it last got to, and how long ago.
    pub anchor: Vec3,
    pub anchored_for: f32,
    /// How many times it has been found stuck there.
    pub stuck_count: u32,
    /// Portals that have given trouble, latest first.
    pub shunned: [u32; 4],
    pub until_feeling: f32,
    pub until_review: f32,
    /// The side on which it passes props, as 1 or -1, and for how much longer.
    pub side: f32,
    pub side_for: f32,
    /// How many times it has changed sides since it was last clear.
    pub turns: u32,
}

impl Trip {
    pub fn new(from: Vec3, goal: Vec3, within: f32) -> Self {
        Self {
            goal,
            within,
            plan: Plan::Wanted,
            end: goal,
            end_area: NONE,
            time_left: None,
            allowed: 0.0,
            anchor: from,
            anchored_for: 0.0,
            stuck_count: 0,
            shunned: [NONE; 4],
            until_feeling: 0.0,
            until_review: 0.0,
            side: 1.0,
            side_for: 0.0,
            turns: 0,
        }
    }

    /// Plans again, keeping away from `portal` if there is another way.
    pub fn shun(&mut self, portal: Option<u32>) {
        if let Some(portal) = portal.filter(|it| !self.shunned.contains(it)) {
            self.shunned.rotate_right(1);
            self.shunned[0] = portal;
        }
        self.plan = Plan::Wanted;
    }
}

/// A crossing under way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    pub crossing: Crossing,
    /// `None` if the game ends it.
    pub duration: Option<f32>,
}

pub(super) struct Entry {
    pub id: u64,
    pub body: Body,
    /// The position of its kind in the vocabulary.
    pub kind: u32,
    pub position: Vec3,
    /// The nearest point of the mesh. During a crossing, that of its end.
    pub foot: Option<Spot>,
    pub velocity: Vec2,
    pub facing: Vec3,
    /// The game says where it faces.
    pub is_facing_held: bool,
    /// Only the game moves it.
    pub is_driven: bool,
    /// The game has said where it is since the last update.
    pub is_reported: bool,
    /// It stands on a prop.
    pub is_aloft: bool,
    pub trip: Option<Trip>,
    pub passage: Option<Passage>,
    pub corridor: Corridor,
    pub senses: Senses,
}

impl Entry {
    pub fn new(
        id: u64,
        body: Body,
        kind: u32,
        position: Vec3,
        (corridor, senses): (Corridor, Senses),
    ) -> Self {
        Self {
            id,
            body,
            kind,
            position,
            foot: None,
            velocity: Vec2::ZERO,
            facing: Vec3::X,
            is_facing_held: false,
            is_driven: false,
            is_reported: false,
            is_aloft: false,
            trip: None,
            passage: None,
            corridor,
            senses,
        }
    }

    pub fn state(&self) -> State {
        State {
            position: self.position.into(),
            velocity: raised(self.velocity, 0.0).into(),
            facing: self.facing.into(),
            area: self.foot.map(|it| it.area),
            goal: self.trip.map(|it| it.goal.into()),
            is_stuck: self.trip.is_some_and(|it| it.stuck_count > 0),
            crossing: self.passage.map(|it| it.crossing),
        }
    }

    pub fn walks(&self) -> bool {
        !self.is_driven && self.body.speed > 0.0
    }

    pub fn stop(&mut self) {
        self.trip = None;
        self.corridor.clear();
    }

    pub fn plan_again(&mut self) {
        self.corridor.clear();
        self.trip.iter_mut().for_each(|trip| trip.plan = Plan::Wanted);
    }

    /// Finds it on the mesh afresh.
    pub fn relocate(&mut self, graph: Option<&Graph>) {
        self.foot = graph.and_then(|it| it.locate(self.position, self.body.reach()));
        self.is_aloft = false;
        self.plan_again();
    }

    /// Moves its foot over the mesh, through areas that are `open`, and keeps its path in step.
    /// Says whether it met a wall.
    pub fn slide(
        &mut self,
        graph: &Graph,
        target: Vec2,
        mut is_open: impl FnMut(u32) -> bool,
    ) -> bool {
        let Some(foot) = self.foot else { return true };
        let mut is_on_path = self.trip.is_some_and(|it| it.plan != Plan::Wanted);
        let (had_path, corridor) = (is_on_path, &mut self.corridor);
        let (foot, met_wall) = graph.slide(foot, target, |_, portal, from| {
            let is_open = is_open(portal.to);
            is_on_path = is_on_path && (!is_open || corridor.cross(graph, from, portal, target));
            is_open
        });
        self.foot = Some(foot);
        if had_path && !is_on_path {
            self.plan_again();
        }
        met_wall
    }

    /// Makes the next update end its crossing where it now is.
    pub fn break_off_crossing(&mut self, graph: Option<&Graph>) {
        if let Some(Passage { crossing, .. }) = &mut self.passage {
            (crossing.progress, crossing.to) = (1.0, self.position.into());
            self.relocate(graph);
        }
    }

    /// Takes the game's word for where it is.
    pub fn place(&mut self, graph: Option<&Graph>, position: Vec3) {
        self.position = position;
        if let Some(Passage { crossing: Crossing { from, to, progress, .. }, .. }) = self.passage {
            let (from, to) = (Vec3::from(from), Vec3::from(to));
            let detour = position.distance(from) + position.distance(to) - 1.5 * from.distance(to);
            if detour <= self.body.reach() && progress < 1.0 {
                return;
            }
            return self.break_off_crossing(graph);
        }
        if let Some(graph) = graph {
            self.slide(graph, flat(position), |_| true);
        }
        let headroom = self.body.height + if self.is_aloft { self.body.climb } else { 0.0 };
        let is_over = |foot: Spot| {
            let offset = position - foot.point;
            flat(offset).length() <= self.body.height / 2.0
                && (-self.body.height..=headroom).contains(&offset.y)
        };
        if !self.foot.is_some_and(is_over) {
            self.relocate(graph);
        }
    }
}
