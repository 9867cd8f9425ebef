//! Speaking: the procedures that change several parts at once.
//!
//! `raise` takes a request to a line, and `lines` takes that to its end. `timeline` lets time pass,
//! and hands what falls due to `followup`, `beat` and `actions`, which may raise again.

pub(crate) mod actions;
mod beat;
mod followup;
pub(crate) mod lines;
mod preview;
mod raise;
mod talk;
mod timeline;

pub(crate) use preview::{preview, preview_each};
pub(crate) use raise::RuleSource;
pub(crate) use talk::must_wait;

use crate::config::Config;
use crate::error::Refusal;
use crate::plan::Plan;
use crate::search::Scratch;
use crate::state::State;
use crate::storage::{reserved, room};
use alloc::vec::Vec;

/// The state, and buffers that hold nothing from one call to the next. They lie beside it so
/// that a query can borrow them all.
pub(crate) struct Engine {
    pub state: State,
    pub scratch: Scratch,
    pub plan: Plan,
    /// Room for the slots of all whom a followup may ask.
    audience: Vec<u32>,
}

impl Engine {
    pub fn new(config: Config) -> Result<Self, Refusal> {
        let state = State::new(config)?;
        let (scratch, plan) = (state.search().new_scratch()?, Plan::new(&state.config)?);
        Ok(Self { scratch, plan, audience: reserved(state.config.speakers)?, state })
    }

    /// As [`State::bytes`].
    pub fn bytes(config: &Config) -> u64 {
        State::bytes(config) + Plan::bytes(config) + room::<u32>(config.speakers)
    }
}
