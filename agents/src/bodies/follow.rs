//! Reactive path following: steer for a point ahead, give way, and notice trouble.

use super::corridor::{Landmark, Target};
use super::entry::{Entry, Plan, Trip};
use super::event::{EventKind, Failure};
use super::neighbours::Neighbours;
use super::walker::Walker;
use crate::navigation::{Purpose, Spot, Traveller, is_open};
use crate::vector::{LARGEST, Vec2, Vec3, direction, flat, raised};

/// The seconds between checks that the rest of a path is still open.
const REVIEW: f32 = 0.5;
/// A trip is given up once it has been found stuck so many times in one place.
const MAX_STUCK: u32 = 6;
/// A partial path is planned again when so few steps are left.
const FEW_STEPS: usize = 6;

impl Walker<'_> {
    /// `number` is the body's among `neighbours`.
    pub fn walk(&mut self, neighbours: &Neighbours, number: usize) {
        let is_reported = core::mem::take(&mut self.entry.is_reported);
        if self.entry.passage.is_some() {
            return self.go_on_crossing();
        }
        let Some(foot) = self.entry.foot.filter(|_| self.entry.walks()) else {
            self.entry.velocity = Vec2::ZERO;
            if self.entry.trip.is_some() && self.entry.walks() {
                self.finish(Some(Failure::OffMesh));
            }
            return;
        };
        let (heading, speed, distance) = self.steer(foot).unwrap_or_default();
        if self.entry.passage.is_some() {
            self.entry.velocity = Vec2::ZERO;
        } else {
            let influence =
                neighbours.influence(number, self.entry.body.flocking, heading, distance);
            self.step(
                foot,
                direction(heading + influence.turn) * speed,
                influence.push,
                is_reported,
            );
        }
        if self.tracer.has_failed && self.entry.trip.is_some() {
            self.finish(Some(Failure::BadTrace));
        }
    }

    /// Its heading and speed, and how far off the point that it steers for is.
    fn steer(&mut self, foot: Spot) -> Option<(Vec2, f32, f32)> {
        let mut trip = self.entry.trip.filter(|it| it.plan != Plan::Wanted)?;
        let (body, here) = (self.entry.body, flat(foot.point));
        let (ahead, margin) = (body.look_ahead.max(trip.within), body.height / 20.0);
        let Target { point, is } = match self.is_end_at_hand(foot, &trip) {
            true => Target { point: flat(trip.end), is: Landmark::End },
            false => self.entry.corridor.look_ahead(self.graph, here, trip.end, ahead, margin),
        };
        let distance = point.distance(here);
        let exact = (body.height / 200.0).max(4.0 * self.graph.slack);
        if is == Landmark::End && trip.plan != Plan::Partial {
            let has_arrived =
                trip.plan == Plan::ToGoal || foot.point.distance(trip.goal) <= trip.within;
            if distance <= if has_arrived { trip.within.max(exact) } else { body.radius.max(exact) }
            {
                self.finish((!has_arrived).then_some(Failure::NoWay));
                return None;
            }
        }
        if !self.watch_progress(&mut trip, foot) {
            self.finish(Some(Failure::Stuck));
            return None;
        }
        let heading = match is {
            // Others may stand on a link's very start.
            Landmark::Link(portal) if distance <= (1.5 * body.radius).max(2.0 * margin) => {
                self.take_link(&mut trip, portal);
                None
            }
            _ => self.avoid_props(&mut trip, foot, direction(point - here), distance),
        };
        if self.entry.trip.is_some_and(|it| it.plan == Plan::Wanted) {
            trip.plan = Plan::Wanted;
        }
        self.entry.trip = Some(trip);
        let limit = match is {
            Landmark::Passing(leeway) => (distance + leeway) / self.elapsed,
            _ => libm::sqrtf(body.acceleration * distance).min(distance / self.elapsed),
        };
        Some((heading?, body.speed.min(limit), distance))
    }

    /// Whether the end is a short, straight walk away. Giving corners their margin would then take a
    /// body past it, if it lies in a sliver.
    fn is_end_at_hand(&mut self, foot: Spot, trip: &Trip) -> bool {
        let (id, game) = (self.entry.id, &mut *self.tracer.game);
        foot.point.distance(trip.end) < self.entry.body.height / 2.0
            && trip.plan != Plan::Partial
            && {
                let (end, met_wall) = self
                    .graph
                    .slide(foot, flat(trip.end), |_, it, _| is_open(game.area_cost(id, it.to)));
                !met_wall && (end.point.y - trip.end.y).abs() < self.entry.body.height / 2.0
            }
    }

    /// False if the trip should be given up.
    fn watch_progress(&mut self, trip: &mut Trip, foot: Spot) -> bool {
        let body = self.entry.body;
        trip.until_review -= self.elapsed;
        let is_due = trip.until_review <= 0.0;
        if is_due {
            trip.until_review = REVIEW;
        }
        let is_running_out =
            trip.plan == Plan::Partial && self.entry.corridor.steps.len() < FEW_STEPS;
        let is_shut_in = !is_open(self.tracer.game.area_cost(self.entry.id, foot.area));
        if is_running_out || is_shut_in || is_due && !self.review_path(trip, foot) {
            trip.plan = Plan::Wanted;
        }

        let leash = body.height / 2.0;
        trip.anchored_for += self.elapsed;
        if self.entry.position.distance(trip.anchor) > leash {
            (trip.anchor, trip.anchored_for) = (self.entry.position, 0.0);
            if core::mem::take(&mut trip.stuck_count) > 0 {
                self.emit(EventKind::Unstuck);
            }
        } else if trip.anchored_for > (4.0 * leash / body.speed).max(1.5) {
            (trip.anchored_for, trip.stuck_count) = (0.0, trip.stuck_count.saturating_add(1));
            (trip.side, trip.side_for) = (-trip.side, 2.0);
            // At first it only tries the other side, since a crowd may soon clear.
            let is_to_blame =
                |&it: &u32| trip.stuck_count > 1 && !self.graph.is_climb(self.graph.portal(it));
            trip.shun(self.entry.corridor.next_portal().filter(is_to_blame));
            if trip.stuck_count == 1 {
                self.emit(EventKind::Stuck);
            }
        }
        trip.time_left = trip.time_left.map(|it| it - self.elapsed);
        trip.stuck_count < MAX_STUCK && trip.time_left.is_none_or(|it| it > 0.0)
    }

    /// Straightens the path ahead. False if the body is far off it, or the game has blocked any of it.
    fn review_path(&mut self, trip: &Trip, foot: Spot) -> bool {
        let (Entry { id, body, corridor, .. }, game, graph) =
            (&mut *self.entry, &mut *self.tracer.game, self.graph);
        if corridor.stray_distance(graph, flat(foot.point)) > body.look_ahead / 2.0 {
            return false;
        }
        let rate = game.area_cost(*id, foot.area).clamp(1.0, LARGEST);
        corridor.straighten(graph, foot, body.look_ahead, |number, portal| {
            !trip.shunned.contains(&number) && game.area_cost(*id, portal.to) <= rate
        });
        let traveller = Traveller { body: *id, climb: body.climb, shunned: &[], penalty: 0.0 };
        corridor.steps.iter().map(|it| graph.portal(it.portal)).all(|portal| {
            is_open(game.area_cost(*id, portal.to))
                && (!portal.is_link() || is_open(traveller.link_cost(graph, portal, game)))
        })
    }

    fn step(&mut self, foot: Spot, wanted: Vec2, push: Vec2, is_reported: bool) {
        let (entry, elapsed) = (&mut *self.entry, self.elapsed);
        let (body, stride) = (entry.body, entry.body.speed * elapsed);
        entry.velocity += (wanted - entry.velocity).clamp_length_max(body.acceleration * elapsed);
        if entry.velocity.length_squared() < 1e-8 {
            entry.velocity = Vec2::ZERO;
        }
        // A push is weaker than a stride, so two who meet in a doorway squeeze past.
        let shift = entry.velocity * elapsed + push.clamp_length_max(0.6 * stride);
        if shift.length() <= self.graph.slack / 4.0 && !entry.is_aloft {
            return;
        }
        let offset = entry.position - foot.point;
        if flat(offset).length() > stride {
            // The game has put it beside the mesh, so it walks back first.
            entry.position -= raised(direction(flat(offset)) * stride, 0.0);
            return;
        }
        let (id, game) = (entry.id, &mut *self.tracer.game);
        let met_wall =
            entry.slide(self.graph, flat(foot.point) + shift, |it| is_open(game.area_cost(id, it)));
        let point = entry.foot.map_or(foot.point, |it| it.point);
        if met_wall {
            entry.velocity =
                (flat(point - foot.point) / elapsed).clamp_length_max(entry.velocity.length());
        }
        if !entry.is_facing_held && wanted != Vec2::ZERO && direction(entry.velocity) != Vec2::ZERO
        {
            entry.facing = raised(direction(entry.velocity), 0.0);
        }
        // The mesh's heights are rough, so a game that reports its own keeps them. Others come down to it.
        let fall =
            if is_reported || entry.is_aloft { 0.0 } else { offset.y.clamp(-stride, stride) };
        entry.position = point + Vec3::Y * (offset.y - fall);
        if entry.is_aloft {
            self.settle(point.y);
        }
    }

    /// Keeps a body that has climbed a prop on top of it, or lets it down to the mesh's `floor`.
    fn settle(&mut self, floor: f32) {
        let entry = &mut *self.entry;
        let (feet, step) = (entry.position, entry.body.step);
        let lowest = (feet.y - 2.0 * entry.body.speed * self.elapsed).max(floor);
        let (from, to) = (feet + Vec3::Y * step, raised(flat(feet), lowest));
        let hull = [entry.body.hull_radius(), entry.body.height - step];
        let share = self.tracer.sweep(Purpose::Climb, from, to, hull);
        entry.position.y = if share > 0.0 { from.y + (to.y - from.y) * share } else { feet.y };
        if entry.position.y <= floor + step / 2.0 {
            (entry.position.y, entry.is_aloft) = (floor, false);
        }
    }
}
