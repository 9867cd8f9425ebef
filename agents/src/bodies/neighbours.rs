//! Who is near whom, and what that does to a body's steering.

use super::entry::Entry;
use crate::navigation::NONE;
use crate::vector::{Vec2, Vec3, direction, flat};
use alloc::{collections::TryReserveError, vec::Vec};
use sayso::library::fallible::{filled, reserved};

/// The grid has so many cells each way, and then wraps round.
const SIDE: i32 = 64;
/// A body's feelers for others are so many times their two radii long.
const RANGE: f32 = 2.5;
/// How many others a body looks at, so that a heap of them costs no more than a crowd.
const MAX_NEIGHBOURS: usize = 48;

/// A body as it was when the update began, so that the order of bodies does not matter.
struct Neighbour {
    position: Vec3,
    velocity: Vec2,
    radius: f32,
    height: f32,
    team: u32,
    walks: bool,
    next: u32,
}

pub(super) struct Neighbours {
    all: Vec<Neighbour>,
    /// The first in each cell.
    cells: Vec<u32>,
    cells_in_a_length: f32,
}

/// What a body's neighbours do to it.
#[derive(Default)]
pub(super) struct Influence {
    /// How far it must move to overlap none.
    pub push: Vec2,
    /// What to add to its heading.
    pub turn: Vec2,
}

impl Neighbours {
    pub fn new(bodies: usize) -> Result<Self, TryReserveError> {
        let cells = filled((SIDE * SIDE) as usize, NONE)?;
        Ok(Self { all: reserved(bodies)?, cells, cells_in_a_length: 1.0 })
    }

    fn cell(&self, position: Vec3, [x, z]: [i32; 2]) -> usize {
        // The offset makes truncation round down, for all but the smallest bodies.
        let at = |it: f32, by| (f64::from(it * self.cells_in_a_length) + 1e9) as i32 - 1 + by;
        ((at(position.x, x) & (SIDE - 1)) * SIDE + (at(position.z, z) & (SIDE - 1))) as usize
    }

    pub fn refill(&mut self, entries: &[Entry]) {
        while let Some(last) = self.all.pop() {
            let cell = self.cell(last.position, [0; 2]);
            self.cells[cell] = NONE;
        }
        let widest = entries.iter().fold(0.01, |most, it| it.body.radius.max(most));
        self.cells_in_a_length = 1.0 / (2.0 * RANGE * widest);
        for (number, it) in (0..).zip(entries) {
            let (body, cell) = (&it.body, self.cell(it.position, [0; 2]));
            let is_solid = body.radius > 0.0 && it.passage.is_none();
            let next =
                if is_solid { core::mem::replace(&mut self.cells[cell], number) } else { NONE };
            let (radius, height, team) = (body.radius, body.height, body.team);
            let (position, velocity, walks) = (it.position, it.velocity, it.walks());
            self.all.push(Neighbour { position, velocity, radius, height, team, walks, next });
        }
    }

    /// `heading` is of length 1, or 0. Feelers reach no further than `distance`.
    pub fn influence(
        &self,
        number: usize,
        flocking: f32,
        heading: Vec2,
        distance: f32,
    ) -> Influence {
        let (me, mut result) = (&self.all[number], Influence::default());
        let (mut flock, mut allowance) =
            (Vec2::ZERO, if me.radius > 0.0 { MAX_NEIGHBOURS } else { 0 });
        let mut fellows = 0.0;
        for offset in [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, 1], [-1, 1], [1, -1]]
        {
            let mut next = self.cells[self.cell(me.position, offset)] as usize;
            while let Some(other) = self.all.get(next).filter(|_| allowance > 0) {
                let its_number = core::mem::replace(&mut next, other.next as usize);
                let (apart, touching) = (other.position - me.position, me.radius + other.radius);
                let (toward, range) = (flat(apart), RANGE * touching);
                allowance -= 1;
                if its_number == number
                    || toward.length_squared() > range * range
                    || !(-other.height..me.height).contains(&apart.y)
                {
                    continue;
                }
                let gap = toward.length();
                if gap < touching {
                    // Two in one spot part by their numbers.
                    let side = if number < its_number { 1.0 } else { -1.0 };
                    let parting =
                        Vec2::new(side, side * ((number + its_number) % 5) as f32 / 2.0 - side);
                    let away =
                        if gap > touching / 1000.0 { -toward / gap } else { direction(parting) };
                    result.push += away * ((touching - gap) * if other.walks { 0.5 } else { 1.0 });
                }
                let (ahead, aside) = (heading.dot(toward), heading.perp_dot(toward));
                let is_getting_away = heading.dot(other.velocity) > 0.7 * me.velocity.length();
                if ahead > 0.0 && ahead < distance && aside.abs() < touching && !is_getting_away {
                    // Two who meet head on both go to their right.
                    let side = if aside < -touching / 20.0 { 1.0 } else { -1.0 };
                    result.turn += heading.perp() * (side * (1.2 - gap / range));
                }
                if flocking > 0.0 && other.team == me.team {
                    let cohesion = toward * (3.0 * (gap - 1.3 * touching) / (range * touching));
                    (flock, fellows) =
                        (flock + direction(other.velocity) + cohesion, fellows + 1.0);
                }
            }
        }
        // The path must win, so the flock only turns a body, and by less than 30 degrees.
        let sideways =
            (heading.perp_dot(flock) / f32::max(fellows, 1.0)).clamp(-1.0, 1.0) * flocking / 2.0;
        result.turn = result.turn.clamp_length_max(1.2) + heading.perp() * sideways;
        result
    }
}
