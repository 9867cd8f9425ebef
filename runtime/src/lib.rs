//! Decides what a game character says next.
//!
//! A game mounts [`Database`]s of rules in a [`Runtime`], adds [`Speaker`]s, and raises concepts
//! on them. The runtime finds the most specific rule that matches the facts, picks a line,
//! remembers it, and asks whoever should answer. The game polls for [`Cue`]s and plays them.
//!
//! ```
//! use sayso::{Config, CueKind, Fact, Request, Runtime};
//! # let script = "rule Ouch {\n concept OnHit\n criteria health<0.3\n line ouch_01 \"That stung.\"\n}";
//! # let compiled = sayso_compiler::compile_text("barks.say", script, &Default::default());
//! # let database = compiled.database().unwrap();
//!
//! let mut runtime = Runtime::new(Config::default())?;
//! runtime.mount(database)?;
//! let (name, on_hit, health) = (runtime.word("nick")?, runtime.word("OnHit")?, runtime.key("health")?);
//! let nick = runtime.add_speaker(1, name)?;
//!
//! runtime.raise(&Request::new(nick, on_hit).with(&[Fact::new(health, 0.2)]))?;
//! runtime.advance(16_667)?;
//! let cue = runtime.poll().unwrap();
//! assert_eq!((cue.kind(), cue.text()), (CueKind::Started, "That stung."));
//! # Ok::<(), sayso::Error>(())
//! ```
//!
//! The runtime reads no clock, starts no thread and has no global state. It allocates only while
//! it is created, mounts, saves, loads, explains or records.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod config;
mod cue;
mod draw;
mod error;
mod explain;
#[cfg(feature = "std")]
mod file;
mod host;
mod mounts;
mod persist;
mod query;
mod runtime;
mod scenes;
mod sort;
mod speech;
mod state;
mod vocabulary;

pub use config::{Config, LineEnds};
pub use cue::{Cue, CueKind, Listener, Payload, StopReason, Ticket};
pub use error::{Capacity, Error};
#[doc(hidden)]
pub use explain::Aside;
pub use explain::{
    CriterionReport, Explanation, FactReport, Hindrance, LineReport, RuleReport, Talker, Verdict,
};
#[cfg(feature = "std")]
pub use file::map_database;
pub use host::{Host, Notice, Pair};
pub use mounts::{Line, Location, Mount, Rule, RuleHandle};
pub use persist::{Lost, Replay, ReplayStep, SpokenLine};
#[doc(hidden)]
pub use persist::{STORY_SECTION, save_section};
pub use query::{Best, Layer, Moment, Query, Request, Scratch};
pub use runtime::Runtime;
pub use sayso_kernel::{AlignedBytes, Database, Fact, Key, OpenError, Score, Simd, Value, Word};
pub use scenes::Conversation;
pub use speech::{Choice, Outcome};
pub use state::{Owner, Remembered, Speaker};

/// A time, or a length of time, in microseconds of the game's clock.
pub type Time = u64;

/// One second, as a [`Time`].
pub const SECOND: Time = 1_000_000;

/// Later than anything happens.
const NEVER: Time = Time::MAX;
