//! The part of a path that is still ahead, and the point on it to steer for.

use crate::navigation::{Graph, Portal, Spot, Step};
use crate::vector::{TINY, Vec2, Vec3, direction, flat, share_along};
use alloc::vec::Vec;

/// How many portals ahead are looked through.
const MAX_PORTALS: usize = 32;

/// Steps that a path keeps free, for the way back to it.
pub(super) const STRAY_ROOM: usize = 8;

/// The portals from a body's area to the end of its path. The next is last.
#[derive(Default)]
pub(super) struct Corridor {
    pub steps: Vec<Step>,
    /// How many of the next steps only lead back to the path.
    pub strays: u32,
}

sayso::wire::wire_struct!(Corridor { steps, strays });
sayso::wire::wire_struct!(Step { portal, share });

/// What a body steers for.
pub(super) struct Target {
    pub point: Vec2,
    pub is: Landmark,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Landmark {
    /// A point on the way, which a body may run past by so much.
    Passing(f32),
    /// The start of the link that is this portal.
    Link(u32),
    End,
}

/// The directions in which a straight walk passes every portal so far.
struct Funnel {
    /// Each side's corner, from the body, and how far past it a body may run.
    right: (Vec2, f32),
    left: (Vec2, f32),
}

impl Funnel {
    /// The corner that hides all from `right` to `left`.
    fn hider(&self, right: Vec2, left: Vec2) -> Option<(Vec2, f32)> {
        let ahead = direction(self.right.0) + direction(self.left.0);
        let (past_left, past_right) =
            (self.left.0.perp_dot(right) > 0.0, self.right.0.perp_dot(left) < 0.0);
        match (past_left, past_right) {
            (true, true) => {
                Some(if ahead.perp_dot(right + left) > 0.0 { self.left } else { self.right })
            }
            (true, false) => Some(self.left),
            (false, true) => Some(self.right),
            (false, false) => None,
        }
    }
}

impl Corridor {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.strays = 0;
    }

    /// Follows the body from area `from` through `portal`, near `point`. False if the path is lost.
    pub fn cross(&mut self, graph: &Graph, from: u32, portal: &Portal, point: Vec2) -> bool {
        let leads_there = |step: &Step| graph.portal(step.portal).to == portal.to;
        if let Some(nth) = self.steps.iter().rev().take(MAX_PORTALS).position(leads_there) {
            self.steps.truncate(self.steps.len() - nth - 1);
            self.strays = self.strays.saturating_sub(nth as u32 + 1);
            return true;
        }
        // It has left the path, which now begins with the way back.
        let back = graph.portals_of(portal.to).filter(|it| it.1.to == from && !it.1.is_link());
        let back = back.min_by_key(|it| it.1.gap(point).to_bits());
        let Some((portal, back)) = back.filter(|_| self.steps.len() < self.steps.capacity()) else {
            return false;
        };
        self.steps
            .push(Step { portal, share: share_along(flat(back.right), flat(back.left), point) });
        self.strays = self.strays.saturating_add(1);
        true
    }

    /// Replaces the next `distance` of the path with a straight walk, if one leads there by portals
    /// that are `is_cheap`. Where areas meet in the open, the search's choice among them is chance.
    pub fn straighten(
        &mut self,
        graph: &Graph,
        foot: Spot,
        distance: f32,
        mut is_cheap: impl FnMut(u32, &Portal) -> bool,
    ) {
        let (from, ahead) = (flat(foot.point), self.steps.iter().rev().take(MAX_PORTALS));
        let ahead =
            ahead.map(|it| (graph.portal(it.portal), it.share)).take_while(|it| !it.0.is_link());
        let mut is_near = true;
        let ahead = ahead.take_while(|it| {
            core::mem::replace(&mut is_near, flat(it.0.at(it.1)).distance(from) < distance)
        });
        let Some((nth, (last, share))) =
            ahead.enumerate().last().filter(|it| it.0 >= 1.max(self.strays as usize))
        else {
            return;
        };
        // Just beyond it, so that the walk ends in a known area.
        let beyond = -direction(flat(last.left - last.right)).perp() * (8.0 * graph.slack);
        let (to, mut fresh) = (
            flat(last.at(share.clamp(0.01, 0.99))) + beyond,
            [Step { portal: 0, share: 0.0 }; MAX_PORTALS],
        );
        let mut count = 0;
        let (end, met_wall) = graph.slide(foot, to, |number, portal, _| {
            let [right, left] =
                [portal.right, portal.left].map(|it| (to - from).perp_dot(flat(it) - from).abs());
            let is_taken = count < MAX_PORTALS && is_cheap(number, portal);
            if is_taken {
                fresh[count] = Step { portal: number, share: right / (right + left + TINY) };
                count += 1;
            }
            is_taken
        });
        let kept = self.steps.len() - nth - 1;
        if !met_wall
            && end.area == last.to
            && kept + count + STRAY_ROOM / 2 <= self.steps.capacity()
        {
            self.steps.truncate(kept);
            self.steps.extend(fresh[..count].iter().rev());
            self.strays = 0;
        }
    }

    /// The next portal of the path itself.
    pub fn next_portal(&self) -> Option<u32> {
        self.steps.iter().rev().nth(self.strays as usize).map(|it| it.portal)
    }

    /// How far it is from `position` back to the path.
    pub fn stray_distance(&self, graph: &Graph, position: Vec2) -> f32 {
        let last = self.steps.iter().rev().take(self.strays as usize).next_back();
        last.map_or(0.0, |it| libm::sqrtf(graph.portal(it.portal).gap(position)))
    }

    /// The point `distance` along the path, or the corner that hides it. Corners are given `margin`.
    pub fn look_ahead(
        &self,
        graph: &Graph,
        from: Vec2,
        end: Vec3,
        mut distance: f32,
        margin: f32,
    ) -> Target {
        let (mut funnel, mut last) = (None::<Funnel>, Vec2::ZERO);
        let mut target = (flat(end) - from, Landmark::End);
        for (nth, step) in self.steps.iter().rev().enumerate() {
            let portal = graph.portal(step.portal);
            let point = flat(portal.at(step.share)) - from;
            let leg = point.distance(last);
            // It always looks past the first portal, or it would make for that point of it exactly.
            if nth > 0 && (leg > distance || nth == MAX_PORTALS) {
                let share = (distance.max(margin) / (leg + TINY)).min(1.0);
                target = (last + (point - last) * share, Landmark::Passing(margin));
                break;
            } else if portal.is_link() {
                target = (point, Landmark::Link(step.portal));
                break;
            }
            (distance, last) = (distance - leg, point);

            let edge = flat(portal.left - portal.right);
            let width = edge.length() + TINY;
            let inset = edge * (margin / width).min(0.4);
            // Aiming a little beyond the first takes a body through it, even from on its line.
            let beyond = if nth == 0 { -inset.perp() / 4.0 } else { Vec2::ZERO };
            let right = flat(portal.right) + inset + beyond - from;
            let left = flat(portal.left) - inset + beyond - from;
            let (right, left) = ((right, width / 2.0), (left, width / 2.0));
            let funnel = funnel.get_or_insert(Funnel { right, left });
            if let Some((corner, leeway)) = funnel.hider(right.0, left.0).filter(|_| nth > 0) {
                return Target { point: from + corner, is: Landmark::Passing(leeway) };
            }
            if funnel.right.0.perp_dot(right.0) > 0.0 {
                funnel.right = right;
            }
            if funnel.left.0.perp_dot(left.0) < 0.0 {
                funnel.left = left;
            }
        }
        match funnel.and_then(|it| it.hider(target.0, target.0)) {
            Some((corner, leeway)) => {
                Target { point: from + corner, is: Landmark::Passing(leeway) }
            }
            None => Target { point: from + target.0, is: target.1 },
        }
    }
}
