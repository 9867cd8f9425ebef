//! Bots that play a level against the director, and talk as they go.
//!
//! This is a small game built on `sayso_agents`: it has the level, the physics, the weapons and the
//! wounds that a real game would.

mod bake;
mod controls;
mod enemies;
mod game;
mod horde;
mod level;
mod links;
mod map;
mod obj;
mod physics;
mod report;
mod scene;
mod speech;
mod state;
mod town;
mod wounds;

pub use game::Options;
pub use level::Level;
pub(super) use map::TITLE;
pub use physics::Physics;
pub use report::Playtest;
pub use scene::Scene;
pub use speech::{cast, doubts};
pub use state::{Game, TICK};
