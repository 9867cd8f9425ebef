//! Finding a ledge by hull traces, in the five steps of Booth's talk.

use super::body::Body;
use crate::navigation::{Point, Purpose, Tracer};
use crate::vector::{Vec2, Vec3, raised};

/// The most heights that are tried.
const MAX_RUNGS: f32 = 32.0;
/// How many traces step back from where the body will stand.
const BACK_STEPS: u16 = 16;

/// The top of something that can be climbed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ledge {
    /// Above the body's feet.
    pub height: f32,
    /// Its forward edge, where the hands go.
    pub edge: Point,
}

impl Body {
    /// Half the width of a climb's hull. A box of this fits in the body's cylinder, so that no trace
    /// starts inside a wall that the body touches.
    pub(super) fn hull_radius(&self) -> f32 {
        (0.7 * self.radius).max(self.height / 50.0)
    }
}

/// The ledge within `reach` in `direction`, and where the body would stand on it.
pub(super) fn find_ledge(
    body: &Body,
    feet: Vec3,
    direction: Vec2,
    reach: f32,
    tracer: &mut Tracer<'_>,
) -> Option<(Ledge, Vec3)> {
    let (radius, ahead) = (body.hull_radius(), raised(direction, 0.0));
    let at = |distance: f32, height: f32| feet + ahead * distance + Vec3::Y * height;
    let mut sweep = |from, to, height| tracer.sweep(Purpose::Climb, from, to, [radius, height]);
    let (above_step, clearance) = (body.height - body.step, body.height / 100.0);

    // The obstacle. There is none under an overhang, which a higher trace meets instead.
    let share = sweep(at(0.0, body.step), at(reach, body.step), above_step);
    let mut obstacle = (share < 1.0).then_some(share * reach);

    // The ceiling.
    let most = body.climb + 2.0 * clearance;
    let room = most * sweep(at(0.0, body.step), at(0.0, body.step + most), above_step) - clearance;

    // The ledge: the lowest height, above something in the way, at which a whole body goes forward.
    let (rung, mut height) = (body.step.max(most / MAX_RUNGS).max(clearance), body.step);
    let depth = loop {
        if height >= room {
            return None;
        }
        height = (height + rung).min(room);
        let length = obstacle.map_or(reach, |it| it + 2.0 * radius);
        let share = sweep(at(0.0, height), at(length, height), body.height);
        match obstacle {
            Some(_) if share == 1.0 => break length,
            None if share < 1.0 => obstacle = Some(share * reach),
            _ => {}
        }
    };

    // Its height.
    let top = height * (1.0 - sweep(at(depth, height), at(depth, 0.0), body.height));
    if top <= body.step || top > body.climb + clearance {
        return None;
    }

    // Its forward edge: the hull steps back until nothing holds it up.
    let (stride, below) = (depth.min(4.0 * radius) / f32::from(BACK_STEPS), top - 4.0 * clearance);
    let mut back = (1..=BACK_STEPS).map(|nth| depth - stride * f32::from(nth));
    let clear = back.find(|&it| sweep(at(it, height), at(it, below), body.height) == 1.0);
    let edge = clear.unwrap_or(depth - stride * f32::from(BACK_STEPS)) + stride / 2.0 + radius;
    Some((Ledge { height: top, edge: at(edge, top).into() }, at(depth, top)))
}
