//! Play files and the prompt: a stand-in for a game, which a writer drives with one command a line.
//!
//! [`parse`] turns a line into a [`Statement`] by the table in `grammar`, with no session. A
//! [`Session`] checks the statement's conditions in `check`, and does its command in `run`. `flow`
//! decides which lines run, and how often.

mod capacities;
mod check;
mod clock;
pub mod command;
mod complete;
mod flow;
mod grammar;
mod host;
mod languages;
mod mounts;
mod names;
mod pace;
mod parser;
mod run;
mod session;
mod transcript;

pub use capacities::parse as parse_capacity;
pub use command::{Command, Condition, Statement};
pub use complete::{complete, slots};
pub use grammar::parse;
pub use pace::{PACES, USUAL_PACE};
pub use session::{Overrides, Session, Settings};
