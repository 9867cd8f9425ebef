//! Cues in a log.

use super::cue::{Cue, Record};
use super::format::{Action, Name};
use super::repertoire::Repertoire;
use alloc::vec::Vec;
use sayso::library::Library;
use sayso::wire::{self, MALFORMED, Reader, Wire, Writer, wire_struct};
use sayso::{Error, LoggedSection};

/// A cue from a log, which holds all that it refers to.
pub struct LoggedCue {
    record: Record,
    strategy: Name,
    roles: Vec<Name>,
    frame: Option<(Name, Name)>,
    action: Option<(Name, Action)>,
}

wire_struct!(LoggedCue { record, strategy, roles, frame, action });

impl LoggedCue {
    /// `None` if the section is not a stage's entry.
    pub fn read(section: &LoggedSection) -> Option<Self> {
        let is_ours = (section.tag, section.version) == (super::Stage::TAG, super::Stage::VERSION);
        let cue: Self =
            (is_ours && !section.is_state).then(|| wire::decode(&section.bytes))?.ok()?;
        cue.action.iter().all(|it| it.1.is_sound()).then_some(cue)
    }

    /// As the game was told it.
    pub fn cue(&self) -> Cue<'_> {
        Cue {
            record: self.record,
            strategy: &self.strategy,
            roles: &self.roles,
            frame: self.frame.as_ref().map(|(block, behaviour)| (block, behaviour)),
            action: self.action.as_ref().map(|(role, action)| (role, action)),
        }
    }
}

/// Writes a [`LoggedCue`] without making one, and costs nothing unless a log is kept.
struct Unwritten<'a>(Record, &'a Repertoire);

fn put_pair(writer: &mut Writer, pair: Option<(&Name, &impl Wire)>) {
    writer.put(&pair.is_some());
    if let Some((first, second)) = pair {
        writer.put(first);
        writer.put(second);
    }
}

impl Wire for Unwritten<'_> {
    fn write(&self, writer: &mut Writer) {
        let Some(cue) = self.0.resolve(self.1) else { return };
        writer.put(&cue.record);
        writer.put(cue.strategy);
        writer.put(&self.1.strategy(self.0.strategy).roles);
        put_pair(writer, cue.frame);
        put_pair(writer, cue.action);
    }

    fn read(_: &mut Reader<'_>) -> Result<Self, Error> {
        Err(MALFORMED)
    }
}

impl Record {
    pub fn entry(self, repertoire: &Repertoire) -> impl Wire {
        Unwritten(self, repertoire)
    }
}
