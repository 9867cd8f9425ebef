//! What is asked of the game: traces through its physics, and the costs of its ground.

use super::mesh::Point;
use crate::vector::{LARGEST, Vec3};

/// The game's physics, and what it knows of the ground. Each answer has a default: nothing is in
/// the way, and all ground costs the same.
#[allow(unused_variables)]
pub trait Surroundings {
    /// The share of the way that is clear, from 0 to 1. One that starts inside something gives 0.
    /// Leave bodies out.
    fn trace(&mut self, trace: &Trace) -> f32 {
        1.0
    }

    /// What a length of this area costs this body. Less than 1 counts as 1. Infinity and NaN block it.
    fn area_cost(&mut self, body: u64, area: u32) -> f32 {
        1.0
    }

    /// The same for a link.
    fn link_cost(&mut self, body: u64, link: u32) -> f32 {
        1.0
    }
}

/// Surroundings in which nothing is in the way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Open;

impl Surroundings for Open {}

#[inline]
pub(crate) fn is_open(cost: f32) -> bool {
    cost <= LARGEST
}

/// A hull or a ray, to be swept through the game's world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// What it should hit.
    pub purpose: Purpose,
    /// Whose it is, or 0.
    pub body: u64,
    /// Where the middle of the hull's base starts.
    pub from: Point,
    /// Where that ends.
    pub to: Point,
    /// Half the width of the hull, which is an upright box or cylinder. It is 0 for a ray.
    pub radius: f32,
    /// The hull's height. It is 0 for a ray.
    pub height: f32,
}

/// What a trace is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// It should hit what the mesh does not account for, such as props.
    Feeler = 0,
    /// It should hit all that is solid.
    Climb = 1,
    /// It should hit all that cannot be seen through.
    Sight = 2,
}

/// Makes one body's traces. An answer that is out of range counts as blocked, and is noted.
pub(crate) struct Tracer<'a> {
    pub game: &'a mut dyn Surroundings,
    pub body: u64,
    pub has_failed: bool,
}

impl<'a> Tracer<'a> {
    pub const FAILED: super::error::Error =
        super::error::Error::Invalid("a trace gave NaN, or a share that is not from 0 to 1");

    pub fn new(game: &'a mut dyn Surroundings, body: u64) -> Self {
        Self { game, body, has_failed: false }
    }

    pub fn sweep(&mut self, purpose: Purpose, from: Vec3, to: Vec3, hull: [f32; 2]) -> f32 {
        let ([radius, height], body) = (hull, self.body);
        let trace = Trace { purpose, body, from: from.into(), to: to.into(), radius, height };
        let share = self.game.trace(&trace);
        let is_sound = (0.0..=1.0).contains(&share);
        self.has_failed |= !is_sound;
        if is_sound { share } else { 0.0 }
    }

    pub fn sees(&mut self, from: Vec3, to: Vec3) -> bool {
        self.sweep(Purpose::Sight, from, to, [0.0; 2]) == 1.0
    }
}
