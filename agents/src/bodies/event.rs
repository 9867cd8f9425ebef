//! What happens to bodies.

use super::ledge::Ledge;
use crate::navigation::{LinkKind, Point};

/// Something that happened to a body in the last update. Send it on to the body's actions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The body's id.
    pub body: u64,
    /// What happened.
    pub kind: EventKind,
}

/// What happened to a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// It got to its goal.
    Arrived,
    /// It has given its goal up.
    Failed(Failure),
    /// It is trying to move, and has got nowhere for a while.
    Stuck,
    /// It has come free.
    Unstuck,
    /// It has begun to cross a link or climb a ledge. Its [state](super::State::crossing) says how.
    Crossing,
    /// That is over.
    Crossed,
    /// It has had the body with this id in sight for its reaction time.
    Sight(u64),
    /// It no longer has.
    LostSight(u64),
}

/// Why a body gave its goal up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// It is not on the mesh, or there is none.
    OffMesh = 1,
    /// It has come as near as there is a way to.
    NoWay = 2,
    /// It stayed stuck, or has taken far too long.
    Stuck = 3,
    /// A trace gave NaN, or a share that is not from 0 to 1.
    BadTrace = 4,
}

/// A body's way over a link, or up a ledge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// How.
    pub kind: LinkKind,
    /// The mesh's link. A prop has none.
    pub link: Option<u32>,
    /// Where its feet start.
    pub from: Point,
    /// Where they end.
    pub to: Point,
    /// What a climb's traces found.
    pub ledge: Option<Ledge>,
    /// The identity of the line that the rules chose for a climb, whose payload names its animation.
    pub line: Option<u64>,
    /// How much of it is done, from 0 to 1. It stays 0 if the game is to end it.
    pub progress: f32,
}
