//! Quests' progress in a log. Facts alone would not show it, since only those that a rule tests are set.

use super::Story;
use super::saves::Snapshot;
use crate::Status;
use crate::quest::Record;
use alloc::{vec, vec::Vec};
use sayso::library::{Library, identity};
use sayso::wire::{self, wire_struct};
use sayso::{LoggedSection, Runtime};

/// How far a quest, or one of its points, has come. Each is named by the identity of its name.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub quest: u64,
    pub point: Option<u64>,
    pub status: Status,
    pub count: u32,
}

wire_struct!(Progress { quest, point, status, count });

impl Progress {
    /// What a section of a log says. One that is damaged, or not the story's, says nothing.
    pub fn all_in(section: &LoggedSection) -> Vec<Self> {
        match (section.tag, section.version, section.is_state) {
            (Story::TAG, Story::VERSION, false) => Vec::from_iter(wire::decode(&section.bytes)),
            (Story::TAG, Story::VERSION, true) => {
                let records = wire::decode(&section.bytes).map_or(vec![], |it: Snapshot| it.quests);
                records.iter().filter(|it| it.is_sound()).flat_map(Self::of_record).collect()
            }
            _ => Vec::new(),
        }
    }

    fn of_record(record: &Record) -> impl Iterator<Item = Self> {
        let quest = identity(&record.name);
        let points = record.points().map(|(name, status, count)| (Some(name), status, count));
        let all = points.chain([(None, record.status(), 0)]);
        all.map(move |(point, status, count)| Self {
            quest,
            point: point.map(identity),
            status,
            count,
        })
    }
}

impl Story {
    /// Logs the changes from position `from` on.
    pub(super) fn log_progress(&self, runtime: &mut Runtime, from: usize) {
        for change in self.changes().skip(from) {
            // Only tools read it, so the game goes on without it.
            _ = runtime.log_entry::<Self>(&Progress {
                quest: identity(change.quest.name()),
                point: change.point.map(|point| identity(point.name())),
                status: change.status,
                count: change.point.map_or(0, |point| point.count()),
            });
        }
    }
}
