//! What a log holds of the action stack, and the way back to any moment of it.

use sayso::{Error, LoggedSection, Time};
use sayso_agents::actions::LogReader;

/// How many entries lie between checkpoints, for each actor and one more.
const SPACING: usize = 256;

#[derive(Default)]
pub struct ActionTracks {
    /// In order of time.
    entries: Vec<(Time, LoggedSection)>,
    /// Each with the count of entries that it has read.
    checkpoints: Vec<(usize, LogReader)>,
    latest: LogReader,
    until_checkpoint: usize,
}

impl ActionTracks {
    pub fn add_call(&mut self, sections: &[LoggedSection], at: Time) -> Result<(), Error> {
        for section in sections.iter().filter(|it| LogReader::reads(it)) {
            if self.until_checkpoint == 0 {
                self.checkpoints.push((self.entries.len(), self.latest.clone()));
                self.until_checkpoint = SPACING * (self.latest.actors().count() + 1);
            }
            self.latest.read(section)?;
            self.entries.push((at, section.clone()));
            self.until_checkpoint -= 1;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The actors once all that happened at `at` has.
    pub fn at(&self, at: Time) -> Result<LogReader, Error> {
        let end = self.entries.partition_point(|it| it.0 <= at);
        let earlier = &self.checkpoints[..self.checkpoints.partition_point(|it| it.0 <= end)];
        let (start, mut reader) = earlier.last().cloned().unwrap_or_default();
        self.entries[start..end].iter().try_for_each(|it| reader.read(&it.1).map(drop))?;
        Ok(reader)
    }

    /// The nearest times before and after `at` when anything changed.
    pub fn around(&self, at: Time) -> [Option<Time>; 2] {
        let before = self.entries[..self.entries.partition_point(|it| it.0 < at)].last();
        let after = self.entries.get(self.entries.partition_point(|it| it.0 <= at));
        [before, after].map(|entry| entry.map(|it| it.0))
    }
}
