//! From a request to a line that is spoken, and on to its end.
//!
//! `choose` and `deck` find the rule and the line, and `priority` decides whether it may be said
//! now. None of those changes anything. `plan` then lists all that saying it will change and checks
//! that there is room, so that `commit` cannot fail half way.

mod choose;
mod commit;
mod deck;
mod followup;
mod lines;
mod plan;
mod priority;
mod request;
mod timeline;

pub(crate) use choose::Obstacle;
pub(crate) use deck::Pick;
pub(crate) use lines::{Phase, Point, Speaking};
pub(crate) use plan::{Opening, Plan, PlannedTask, add};
pub(crate) use priority::{Cause, Guard, Standing};
pub use request::{Choice, Outcome};
pub(crate) use timeline::Setback;
