//! Getting past props: two feelers find them, and a fan of more finds the way round.

use super::entry::Trip;
use super::ledge::find_ledge;
use super::walker::Walker;
use crate::navigation::{Purpose, Spot};
use crate::vector::{Vec2, Vec3, direction, flat, raised};

/// The seconds between feels while the way is clear.
const PERIOD: f32 = 0.15;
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
        if trip.until_feeling > 0.0 {
            return Some(heading);
        }
        let body = self.entry.body;
        let full =
            (body.speed * (PERIOD + 2.0 * self.elapsed)).max(body.height / 2.0) + body.radius;
        // What lies beyond the point that it steers for is not in its way.
        let length = full.min(distance + body.radius / 2.0);
        let whiskers = self.feel(heading, length, WIDE);
        if whiskers == [1.0; 2] {
            trip.until_feeling = if trip.side_for > 0.0 { 0.0 } else { PERIOD };
            trip.turns = if trip.side_for > 0.0 { trip.turns } else { 0 };
            return Some(heading);
        }

        let ahead = self.feel(heading, length, NARROW);
        if ahead == [1.0; 2] {
            // It would only graze something, or is touching it.
            let [right, left] = whiskers;
            let notches = if right.max(left) < 1.0 {
                0
            } else if right.min(left) > 0.2 {
                1
            } else {
                2
            };
            return Some(turned(heading, if right < left { 1.0 } else { -1.0 }, notches));
        }
        let is_new = trip.side_for <= 0.0;
        if is_new {
            trip.side = if ahead[0] > ahead[1] { -1.0 } else { 1.0 };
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
            let corridor = &self.entry.corridor;
            let next =
                corridor.steps.iter().rev().nth(corridor.strays as usize).map(|it| it.portal);
            trip.turns = 0;
            trip.shun(next.filter(|&it| !self.graph.portal(it).is_link()));
        }
        Some(turned(heading, trip.side, NOTCHES + 1))
    }

    /// `heading`, or that of a wall which it meets, if the mesh and the props leave room that way.
    fn way_past(&mut self, foot: Spot, heading: Vec2, length: f32) -> Option<Vec2> {
        let (end, _) = self.graph.slide(foot, flat(foot.point) + heading * length, |_, _, _| true);
        let way = flat(end.point - foot.point);
        let is_clear = way.length() > 0.4 * length
            && self.feel(direction(way), way.length(), NARROW) == [1.0; 2];
        is_clear.then(|| direction(way))
    }

    /// How much of the right feeler is clear, and of the left.
    fn feel(&mut self, heading: Vec2, length: f32, width: f32) -> [f32; 2] {
        let (body, radius) = (&self.entry.body, width * self.entry.body.hull_radius());
        let hull = [radius, body.height - body.step];
        let start = self.entry.position + Vec3::Y * body.step;
        [-1.0, 1.0].map(|side| {
            let from = start + raised(heading.perp() * (side * radius), 0.0);
            self.tracer.sweep(Purpose::Feeler, from, from + raised(heading * length, 0.0), hull)
        })
    }
}
