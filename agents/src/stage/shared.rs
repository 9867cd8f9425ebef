//! What all performances share.

use super::state::{SLOT_BITS, Step};
use super::{choice::Choice, cue::Record};
use alloc::{collections::VecDeque, vec::Vec};
use sayso::Error;

pub(super) struct Shared {
    pub cues: VecDeque<Record>,
    /// Lists with room for the steps of any behaviour.
    pub spare: Vec<Vec<Step>>,
    /// How many handles have been given.
    pub serial: u64,
    /// The first error that has not been reported.
    pub error: Option<Error>,
    /// Kept only if the game has asked.
    pub choices: Option<Vec<Choice>>,
}

impl Shared {
    pub fn handle(&mut self, slot: usize) -> u64 {
        self.serial = self.serial % (u64::MAX >> SLOT_BITS) + 1;
        self.serial << SLOT_BITS | slot as u64
    }

    pub fn note<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| _ = self.error.get_or_insert(error)).ok()
    }
}
