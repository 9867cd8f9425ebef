//! A log that has been read so far: its index, and the way back to any of its queries.

use super::actions::ActionTracks;
use super::level::LevelTracks;
use super::stage::StageTracks;
use super::{catalog::Catalog, changes::Changes, index::Index, index::Trace, story::StoryTracks};
use crate::logs::watch::{Seen, watch};
use crate::{Failure, Result, facts::Pair};
use sayso::why::{Checkpoint, Paused};
use sayso::{Database, Error, Fact, Moment, Replay};
use std::cell::OnceCell;
use std::sync::mpsc::Receiver;

/// The fewest bytes of log between checkpoints. Replaying them takes about 10 ms.
const SPACING: usize = 256 << 10;

pub struct Recording {
    pub log: Vec<u8>,
    pub databases: Vec<Database>,
    pub index: Index,
    pub story: StoryTracks,
    pub actions: ActionTracks,
    pub stage: StageTracks,
    pub level: LevelTracks,
    pub changes: Changes,
    /// The databases that are not the builds that were recorded.
    pub edited: Vec<String>,
    pub is_cut_short: bool,
    /// What stopped the reading, for good.
    pub failure: Option<Error>,
    catalog: OnceCell<Catalog>,
    head: Option<Paused>,
    traces: Receiver<Trace>,
    /// Each with the count of queries before it. The log's start is not among them.
    checkpoints: Vec<(usize, Checkpoint)>,
    bytes_since_checkpoint: usize,
    spacing: Option<usize>,
}

impl Recording {
    /// With `keeps_all`, its `changes` hold every line, and not only those that differ.
    pub fn open(
        log: Vec<u8>,
        databases: Vec<Database>,
        keeps_all: bool,
        spacing: Option<usize>,
    ) -> std::result::Result<Self, Error> {
        let mut replay = Replay::open(&log, databases.clone())?;
        let traces = watch(&mut replay, 0, Trace::of);
        let mut recording = Self {
            head: Some(replay.pause(&log)),
            log,
            story: StoryTracks::default(),
            actions: ActionTracks::default(),
            stage: StageTracks::default(),
            level: LevelTracks::default(),
            databases,
            index: Index::default(),
            changes: Changes::new(keeps_all),
            edited: Vec::new(),
            is_cut_short: false,
            failure: None,
            catalog: OnceCell::new(),
            traces,
            checkpoints: Vec::new(),
            bytes_since_checkpoint: 0,
            spacing,
        };
        recording.read_on();
        Ok(recording)
    }

    pub fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::of(&self.databases))
    }

    /// How much of the log has been read, if it is of the kind that only grows.
    pub fn settled_bytes(&self) -> Option<usize> {
        self.head.as_ref()?.bytes_read(&self.log)
    }

    /// Reads all the whole calls that have not been read.
    pub fn read_on(&mut self) {
        let Some(head) = self.head.take() else { return };
        let log = std::mem::take(&mut self.log);
        let mut replay = head.resume(&log);
        self.failure = self.read_calls(&mut replay, &log).err();
        self.is_cut_short = self.failure.is_none() && replay.was_cut_short();
        self.edited = replay.edited().into();
        self.head = self.failure.is_none().then(|| replay.pause(&log));
        self.log = log;
    }

    fn read_calls(
        &mut self,
        replay: &mut Replay<'_>,
        log: &[u8],
    ) -> std::result::Result<(), Error> {
        loop {
            let bytes_left = replay.bytes_left();
            let Some(step) = replay.step_with(&mut |cue| self.index.add_cue(cue))? else {
                return Ok(());
            };
            let first_mark = self.index.marks.len();
            self.index.add_call(replay, self.traces.try_iter(), &step.replayed);
            self.stage.add_call(replay, &step.sections, self.index.end);
            self.story.add_call(replay, &step.sections, self.index.end);
            self.level.add_call(&step.sections, self.index.end);
            self.actions.add_call(&step.sections, self.index.end)?;
            self.changes.add_call(step, replay.runtime(), &self.index, first_mark);
            self.bytes_since_checkpoint += bytes_left - replay.bytes_left();
            // A large world gets fewer, so that they take about as much memory as the log.
            let usual = || self.checkpoints.last().map_or(0, |it| it.1.bytes()).max(SPACING);
            if self.bytes_since_checkpoint >= self.spacing.unwrap_or_else(usual) {
                self.checkpoints.push((self.index.queries(), replay.checkpoint(log)?));
                self.bytes_since_checkpoint = 0;
            }
        }
    }

    /// What `look` makes of the query with this number, and of `supposed` as facts.
    pub fn visit<T: Send + 'static>(
        &self,
        query: usize,
        supposed: &[Pair],
        look: impl Fn(&Moment<'_>, &[Fact]) -> T + Send + 'static,
    ) -> Result<T> {
        let earlier = self.checkpoints.partition_point(|&(before, _)| before < query);
        let (before, mut replay) = match self.checkpoints[..earlier].last() {
            Some((before, checkpoint)) => (*before, checkpoint.resume(&self.log)?),
            None => (0, Replay::open(&self.log, self.databases.clone())?),
        };
        let facts = supposed.iter().map(|(key, value)| replay.fact(key, value));
        let facts = facts.collect::<std::result::Result<Vec<_>, _>>()?;
        let found = watch(&mut replay, before, move |seen| match seen {
            Seen::Query(moment, number, _) if number == query => Some(look(moment, &facts)),
            _ => None,
        });
        while replay.step()?.is_some() {
            if let Ok(answer) = found.try_recv() {
                return Ok(answer);
            }
        }
        Err(Failure::new("the log has no such query"))
    }
}
