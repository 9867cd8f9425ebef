//! Which performance is due first: a tournament tree, so those that wait cost nothing.

use super::state::NEVER;
use alloc::vec::Vec;
use sayso::library::fallible::filled;
use sayso::{Error, Time};

/// The second half has each slot's time. Before it, a node holds the earlier of its two children.
pub(super) struct DueTimes(Vec<(Time, u32)>);

impl DueTimes {
    pub fn new(slots: usize) -> Result<Self, Error> {
        Ok(Self(filled(2 * slots.max(1), (NEVER, 0))?))
    }

    pub fn set(&mut self, slot: usize, due: Time) {
        let mut node = self.0.len() / 2 + slot;
        self.0[node] = (due, slot as u32);
        while node > 1 {
            node /= 2;
            self.0[node] = self.0[2 * node].min(self.0[2 * node + 1]);
        }
    }

    /// Of equals, the lowest slot.
    pub fn first(&self) -> Option<(Time, usize)> {
        let (due, slot) = self.0[1];
        (due != NEVER).then_some((due, slot as usize))
    }
}
