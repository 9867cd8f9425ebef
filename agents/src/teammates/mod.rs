//! Bots that stand in for players on a team.
//!
//! A teammate is a speaker and a [body](crate::bodies) of one id. A bot runs two behaviours at once:
//! `main` picks targets, fights, heals, scavenges and rescues, and `legs` keeps near the team. It
//! walks its body, and for the rest it holds [`Controls`], as a player holds buttons. The game decides
//! what comes of them, and reports each teammate's [`Condition`].

mod aim;
mod behaviours;
mod config;
mod hands;
mod legs;
mod member;
mod place;
mod saves;
mod squad;
mod steps;
mod tasks;
mod team;

pub use config::Config;
pub use member::{Act, Condition, Controls};
pub use team::Teammates;
