//! For tools that go back to any moment of a log, or follow one that is growing.

use super::{Replay, blank_runtime, records_of};
use crate::config::Config;
use crate::error::Error;
use crate::mounts::Mount;
use crate::persist::{ring, wire::Defined};
use crate::state::EarshotCandidates;
use crate::transcript::Answers;
use alloc::{string::String, vec::Vec};
use sayso_kernel::{Database, Fact, Value, number::whole_decimal};

/// All that a replay needs to go on from between two calls.
pub struct Checkpoint {
    position: usize,
    config: Config,
    is_format_1: bool,
    candidates: EarshotCandidates,
    /// In order of id, so that `defined` stays true.
    keys: Vec<String>,
    words: Vec<String>,
    defined: Defined,
    answers: Answers,
    /// In order of mounting, each with the log's handle.
    mounted: Vec<(Mount, Database)>,
    databases: Vec<Database>,
    edited: Vec<String>,
    loads: usize,
    save: Vec<u8>,
}

impl Checkpoint {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.save.len() + 64 * (self.keys.len() + self.words.len())
    }

    /// `log` is the one that it was taken from, and may have grown.
    pub fn resume<'a>(&self, log: &'a [u8]) -> Result<Replay<'a>, Error> {
        let mut runtime = blank_runtime(self.config.clone(), self.is_format_1)?;
        self.keys
            .iter()
            .try_for_each(|key| runtime.state_mut().names.key_growing(key).map(drop))?;
        self.words
            .iter()
            .try_for_each(|it| runtime.state_mut().names.word_growing(it).map(drop))?;
        let state = runtime.state_mut();
        state.facts.fit(&state.names)?;
        runtime.set_earshot_candidates(self.candidates);
        let mut mounts = Vec::new();
        for (logged, database) in &self.mounted {
            mounts.push((*logged, runtime.mount(database.clone())?));
        }
        runtime.load(&self.save)?;
        *runtime.state_mut().callbacks.replayed_answers() = self.answers.clone();
        let replay = Replay {
            runtime,
            rest: &[],
            later_half: &[],
            defined: self.defined.clone(),
            databases: self.databases.clone(),
            mounts,
            edited: self.edited.clone(),
            loads: self.loads,
            world_writes: 0,
        };
        Ok(Paused { replay, position: self.position }.resume(log))
    }
}

/// A replay that has let go of its log, so that the log can grow.
pub struct Paused {
    replay: Replay<'static>,
    position: usize,
}

impl Paused {
    /// How many of the bytes of `log` have been read. `None` for a ring, which does not grow.
    pub fn bytes_read(&self, log: &[u8]) -> Option<usize> {
        let unread = records_of(log)[0].len().saturating_sub(self.position);
        ring::halves(log).is_none().then(|| log.len() - unread)
    }

    /// `log` starts with the bytes that have been read.
    pub fn resume(self, log: &[u8]) -> Replay<'_> {
        let [first, second] = records_of(log);
        let (rest, later_half) = match first.get(self.position..) {
            Some(rest) => (rest, second),
            None => (second.get(self.position - first.len()..).unwrap_or_default(), &[][..]),
        };
        Replay { rest, later_half, ..self.replay }
    }
}

/// Where these take a `log`, it is the one that is being replayed.
#[doc(hidden)]
impl Replay<'_> {
    /// How many bytes of records have yet to be read.
    pub fn bytes_left(&self) -> usize {
        self.rest.len() + self.later_half.len()
    }

    /// How many saves have been loaded, counting the one that the log opens with.
    pub fn loads(&self) -> usize {
        self.loads
    }

    /// It changes whenever the world's facts may have.
    pub fn world_version(&self) -> usize {
        self.loads + self.world_writes
    }

    fn position(&self, log: &[u8]) -> usize {
        let [first, second] = records_of(log);
        (first.len() + second.len()).saturating_sub(self.bytes_left())
    }

    pub fn pause(self, log: &[u8]) -> Paused {
        let position = self.position(log);
        let Self { runtime, defined, databases, mounts, edited, loads, world_writes, .. } = self;
        let (rest, later_half) = Default::default();
        let replay = Replay {
            runtime,
            rest,
            later_half,
            defined,
            databases,
            mounts,
            edited,
            loads,
            world_writes,
        };
        Paused { replay, position }
    }

    pub fn checkpoint(&mut self, log: &[u8]) -> Result<Checkpoint, Error> {
        let answers = self.runtime.state_mut().callbacks.replayed_answers().clone();
        let (runtime, state) = (&self.runtime, self.runtime.state());
        let logged = |mount| self.mounts.iter().find(|it| it.1 == mount).map_or(mount, |it| it.0);
        Ok(Checkpoint {
            position: self.position(log),
            config: state.config.clone(),
            is_format_1: state.is_format_1,
            candidates: state.callbacks.earshot_candidates(),
            keys: runtime.keys().map(|key| state.names.key_name(key).into()).collect(),
            words: runtime.words().map(|word| state.names.word_name(word).into()).collect(),
            defined: self.defined.clone(),
            answers,
            mounted: runtime.mounts().map(|(mount, it)| (logged(mount), it.clone())).collect(),
            databases: self.databases.clone(),
            edited: self.edited.clone(),
            loads: self.loads,
            save: runtime.save()?,
        })
    }

    /// A fact for [`Moment::explain_supposing`](crate::Moment::explain_supposing). An empty `value` is missing.
    pub fn fact(&mut self, key: &str, value: &str) -> Result<Fact, Error> {
        let value = match whole_decimal(value) {
            Some(number) => Value::number(number),
            None if value.is_empty() => Value::MISSING,
            None => self.runtime.word_growing(value)?.into(),
        };
        Ok(Fact::new(self.runtime.key_growing(key)?, value))
    }
}
