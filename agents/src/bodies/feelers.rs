//! Getting past props: two feelers find them, and a fan of more finds the way round.

use super::entry::Trip;
use super::ledge::find_ledge;
use super::walker::Walker;
use crate::navigation::{Purpose, Spot};
use crate::vector::{Vec2, Vec3, direction, flat, raised};

/// The seconds between feels while the way is clear.
const PERIOD: f32 = 0.15;
/// The seconds for which a body that is stuck backs away.
const BACKING_OFF: f32 = 0.3;
/// The cosine and sine of the angle between two directions of the fan, which is 22.5 degrees.
const NOTCH: Vec2 = Vec2::new(0.923_879_5, 0.382_683_43);
/// Half a feeler's width, in radii of a climb's hull. A wide pair is a little wider than the body.
/// A narrow pair starts inside it, and so clear of whatever it touches.
const WIDE: f32 = 0.8;
const NARROW: f32 = 0.57;
/// The widest turn, in notches. Needing more means that this side is a dead end.
const NOTCHES: u32 = 5;
/// After so many dead ends, the path is taken to be blocked.
const MAX_TURNS: u32 = 3;

fn turned(heading: Vec2, side: f32, notches: u32) -> Vec2 {
    (0..notches).fold(heading, |it, _| Vec2::new(NOTCH.x, NOTCH.y * side).rotate(it))
}

impl Walker<'_> {
    /// The heading that passes the props ahead. `None` if the body has begun to climb one.
    pub fn avoid_props(
        &mut self,
        trip: &mut Trip,
        foot: Spot,
        heading: Vec2,
        distance: f32,
    ) -> Option<Vec2> {
        trip.side_for -= self.elapsed;
        trip.until_feeling -= self.elapsed;
        if trip.stuck_count > 0 && trip.anchored_for < BACKING_OFF {
            return Some(turned(heading, trip.side, NOTCHES + 1));
        } else if trip.until_feeling > 0.0 {
            return Some(heading);
        }
        let body = self.entry.body;
        let full =
            (body.speed * (PERIOD + 2.0 * self.elapsed)).max(body.height / 2.0) + body.radius;
        // What lies beyond the point that it steers for is not in its way.
        let length = full.min(distance + body.radius / 2.0);
        let rise = self.stride(foot, heading, length).y;
        let [right, left] = self.feel(raised(heading * length, rise));
        if right.min(left) == 1.0 {
            trip.until_feeling = if trip.side_for > 0.0 { 0.0 } else { PERIOD };
            trip.turns = if trip.side_for > 0.0 { trip.turns } else { 0 };
            return Some(heading);
        }

        if foot.point.distance(trip.end) < body.height {
            // The prop may be on the very goal, so it goes round once and no more.
            trip.time_left = trip.time_left.map(|it| it.min(8.0 * body.height / body.speed + 1.0));
        }
        let is_new = trip.side_for <= 0.0;
        if is_new {
            trip.side = if right > left { -1.0 } else { 1.0 };
        }
        trip.side_for = trip.side_for.max(0.7);
        let length = length.max(body.height / 2.0);
        for notches in 1..=NOTCHES {
            if notches == 2 && body.climb > body.step {
                // A swerve will not do, so it goes over if it can.
                let feet = self.entry.position;
                if let Some((ledge, top)) =
                    find_ledge(&body, feet, heading, length, &mut self.tracer)
                {
                    let near = 2.0 * body.hull_radius() + body.speed * self.elapsed;
                    if flat(Vec3::from(ledge.edge) - feet).length() > near + body.radius {
                        trip.side_for = 0.0;
                        return Some(heading);
                    } else if self.climb_prop(foot, ledge, top) {
                        return None;
                    }
                }
            }
            for side in [trip.side, -trip.side].into_iter().take(1 + usize::from(is_new)) {
                if let Some(way) = self.way_past(foot, turned(heading, side, notches), length) {
                    trip.side = side;
                    return Some(way);
                }
            }
        }
        (trip.side, trip.side_for, trip.turns) = (-trip.side, 1.5, trip.turns.saturating_add(1));
        if trip.turns >= MAX_TURNS {
            trip.turns = 0;
            trip.shun(self.entry.corridor.next_portal());
        }
        Some(turned(heading, trip.side, NOTCHES + 1))
    }

    /// Where the mesh would take a body that set off this way, from where it is.
    fn stride(&self, foot: Spot, heading: Vec2, length: f32) -> Vec3 {
        self.graph.slide(foot, flat(foot.point) + heading * length, |_, _, _| true).0.point
            - foot.point
    }

    /// `heading`, or that of a wall which it meets, if the mesh and the props leave room that way.
    fn way_past(&mut self, foot: Spot, heading: Vec2, length: f32) -> Option<Vec2> {
        let way = self.stride(foot, heading, length);
        (flat(way).length() > 0.4 * length && self.feel(way) == [1.0; 2])
            .then(|| direction(flat(way)))
    }

    /// How much of the right feeler is clear, and of the left.
    fn feel(&mut self, way: Vec3) -> [f32; 2] {
        let (body, across) = (&self.entry.body, raised(direction(flat(way)).perp(), 0.0));
        let start = self.entry.position + Vec3::Y * body.step;
        [-1.0, 1.0].map(|side| {
            let mut sweep = |width: f32, aside: f32| {
                let radius = width * body.hull_radius();
                let (from, hull) =
                    (start + across * (side * radius), [radius, body.height - body.step]);
                let to = from + way + across * (side * aside * body.hull_radius());
                self.tracer.sweep(Purpose::Feeler, from, to, hull)
            };
            // One that starts in what the body touches is drawn in, and splayed to its width instead.
            Some(sweep(WIDE, 0.0))
                .filter(|&it| it > 0.0)
                .unwrap_or_else(|| sweep(NARROW, 2.0 * (WIDE - NARROW)))
        })
    }
}
