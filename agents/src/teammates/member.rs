//! One teammate: what the game says of it, what it asks of the game, and what it has in mind.

use super::steps::Step;
use crate::navigation::Point;
use crate::vector::Vec3;
use sayso::{SECOND, Time};

/// How long a bot leaves be what it has failed to get to.
pub(super) const RESPITE: Time = 15 * SECOND;

/// How a teammate is, as the game reports it. Teammates know this of each other, and where they are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Condition {
    /// From 0 to 1. More or less counts as those.
    pub health: f32,
    /// It must be helped up.
    pub is_down: bool,
    /// The body that has hold of it, which another must kill or shove.
    pub held_by: Option<u64>,
    /// It can heal someone.
    pub has_kit: bool,
}

impl Default for Condition {
    fn default() -> Self {
        Self { health: 1.0, is_down: false, held_by: None, has_kit: false }
    }
}

impl Condition {
    pub(super) fn is_able(&self) -> bool {
        !self.is_down && self.held_by.is_none()
    }
}

/// What a bot is doing with its hands, and to which body. It goes on until the game reports the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Act {
    /// Shooting along its aim. No teammate is in the line of fire.
    Fire(u64),
    /// Pushing off an enemy that is too near to shoot safely.
    Shove(u64),
    /// Helping a teammate up.
    Revive(u64),
    /// Using its kit on a teammate, or on itself.
    Heal(u64),
    /// Taking an item.
    PickUp(u64),
}

/// What a bot asks of the game, as of the last update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// From its eyes, which are at nine tenths of its height. It is of length 1.
    pub aim: Point,
    /// What its hands do.
    pub act: Option<Act>,
    /// It is far out of place, and would be moved here. No human could see either place.
    pub move_to: Option<Point>,
}

/// Somewhere to go, and how near.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Errand {
    pub goal: Vec3,
    pub within: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub id: u64,
    pub is_human: bool,
    pub condition: Condition,
    pub aim: Vec3,
    pub act: Option<Act>,
    pub move_to: Option<Vec3>,
    /// Where `main` wants the legs in this update, and where the game does until it says otherwise.
    pub errand: Option<Errand>,
    pub order: Option<Vec3>,
    /// What most needs doing, whom it would shoot, and when it next thinks about both.
    pub task: Step,
    pub target: Option<u64>,
    /// The task whose act its hands were at in the last update.
    pub begun: Option<Step>,
    pub next_thought: Time,
    /// The bodies that it has failed to get to, and until when it leaves them be. The latest is first.
    pub given_up: [(u64, Time); 4],
    /// When its legs may next change their goal, and whether they failed to get to the last.
    pub next_stride: Time,
    pub is_cut_off: bool,
    pub astray_since: Option<Time>,
}

impl Member {
    pub fn new(id: u64, aim: Vec3) -> Self {
        Self {
            id,
            is_human: true,
            condition: Condition::default(),
            aim,
            act: None,
            move_to: None,
            errand: None,
            order: None,
            task: Step::Watch,
            target: None,
            begun: None,
            next_thought: 0,
            given_up: [(0, 0); 4],
            next_stride: 0,
            is_cut_off: false,
            astray_since: None,
        }
    }

    pub fn give_up(&mut self, body: u64, until: Time) {
        self.given_up.rotate_right(1);
        (self.given_up[0], self.next_thought) = ((body, until), 0);
    }

    pub fn has_given_up(&self, body: u64, now: Time) -> bool {
        self.given_up.iter().any(|it| it.0 == body && now < it.1)
    }
}
