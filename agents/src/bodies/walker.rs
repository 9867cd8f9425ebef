//! One body's part in an update.

use super::entry::Entry;
use super::event::{Event, EventKind, Failure};
use super::facts::Vocabulary;
use crate::navigation::{Graph, Tracer};
use alloc::vec::Vec;
use sayso::Runtime;

/// The most events that walking gives one body in an update.
pub(super) const MAX_EVENTS: usize = 4;

pub(super) struct Walker<'a> {
    pub entry: &'a mut Entry,
    pub graph: &'a Graph,
    pub tracer: Tracer<'a>,
    pub runtime: &'a mut Runtime,
    pub vocabulary: &'a Vocabulary,
    pub events: &'a mut Vec<Event>,
    /// The length of the update, in seconds. It is above 0.
    pub elapsed: f32,
}

impl Walker<'_> {
    pub fn emit(&mut self, kind: EventKind) {
        self.events.push(Event { body: self.entry.id, kind });
    }

    /// Ends its trip, well or badly.
    pub fn finish(&mut self, failure: Option<Failure>) {
        if failure.is_none() && self.entry.trip.is_some_and(|it| it.stuck_count > 0) {
            self.emit(EventKind::Unstuck);
        }
        self.entry.stop();
        self.emit(failure.map_or(EventKind::Arrived, EventKind::Failed));
    }
}
