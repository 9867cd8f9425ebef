//! Quests and a pacing director that sayso's characters can talk about.
//!
//! A [`Story`] stands beside a [`sayso::Runtime`] and reads its quests and the director's tuning
//! from the mounted databases. It publishes how things stand as the world's facts `quest.*` and
//! `director.*`, and raises concepts when they change, so that any rule can react. It is a
//! [`sayso::library::Library`], so it can share a save with others.
//!
//! ```
//! use sayso::{Config, Fact, Runtime};
//! use sayso_story::{Event, Status, Story};
//! # let script = "quest Rats {\n point Kill { succeeds on Killed victim=rat }\n}";
//! # let database = sayso_compiler::compile_text("rats.say", script, &Default::default()).database().unwrap();
//!
//! let mut runtime = Runtime::new(Config::default())?;
//! runtime.mount(database)?;
//! let mut story = Story::new(&mut runtime)?;
//!
//! let facts = [Fact::new(runtime.key("victim")?, runtime.word("rat")?)];
//! let killed = Event::new(runtime.word("Killed")?).with(&facts);
//! story.event(&mut runtime, &killed)?;
//! assert_eq!(story.quest("Rats").unwrap().status(), Status::Succeeded);
//! # Ok::<(), sayso_story::Error>(())
//! ```
//!
//! The same calls give the same results on every platform. A story allocates only while it is
//! made, catches up with a mount, starts the director, saves or loads. If the allocator refuses,
//! the call gives [`sayso::Error::OutOfMemory`] and can be made again.
#![no_std]

extern crate alloc;

mod director;
mod error;
mod quest;
mod story;

pub use director::{Director, Level, Phase, Report, Role, Side, Spawn};
// For the simulation in `sayso-tools`.
#[doc(hidden)]
pub use director::{level::thousandths, rng::Rng};
pub use error::Error;
pub use quest::{Change, JournalEntry, Outcome, Point, Quest, Status};
// For the C interface.
#[doc(hidden)]
pub use story::Dormant;
// For the inspector in `sayso-tools`.
#[doc(hidden)]
pub use story::Progress;
pub use story::{Event, Lost, Story};

/// The story's sections of a database, for the compiler.
#[doc(hidden)]
pub mod format {
    pub use crate::director::tuning::*;
    pub use crate::quest::book::*;
}
