//! Reading logs: replaying them, comparing what was said, and tallying it.

pub mod coverage;
pub mod diff;

use crate::{failure::Result, files};
use sayso::{Database, Host, Moment, Outcome, Replay, ReplayStep, Runtime};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// Stands for the number of a query that was not made in earnest.
const UNNUMBERED: usize = usize::MAX;

pub fn is_log(path: &Path) -> bool {
    files::has_ending(path, "saylog") || files::starts_with(path, b"SAYSOLOG")
}

/// One call of a log, replayed.
pub struct Step<'a, T> {
    pub lines: ReplayStep,
    /// What was made of the queries in this call.
    pub seen: Vec<T>,
    /// The runtime after the call.
    pub runtime: &'a Runtime,
}

/// How a replay ended.
pub struct Ending {
    pub calls: usize,
    pub time: sayso::Time,
    pub was_cut_short: bool,
    /// The databases that are not the builds that were recorded.
    pub edited: Vec<String>,
}

struct Watching<T, F> {
    look: F,
    sees_asides: bool,
    moments: usize,
    seen: Vec<T>,
}

struct Watcher<T, F>(Arc<Mutex<Watching<T, F>>>);

impl<T: Send, F: FnMut(usize, &Moment<'_>, Outcome) -> Option<T> + Send> Host for Watcher<T, F> {
    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        let watching = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        watching.moments += 1;
        watching.seen.extend((watching.look)(watching.moments, moment, outcome));
    }

    fn trace_aside(&self, moment: &Moment<'_>) {
        let watching = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if watching.sees_asides {
            watching.seen.extend((watching.look)(UNNUMBERED, moment, Outcome::Silence));
        }
    }
}

/// Replays `log`. `look` sees each query as it is made, numbered from 1, and `each` sees each call.
/// If `sees_asides`, `look` also sees how a followup would go with those whom it may pass over.
pub fn replay<T: Send + 'static>(
    log: &[u8],
    databases: Vec<Database>,
    sees_asides: bool,
    look: impl FnMut(usize, &Moment<'_>, Outcome) -> Option<T> + Send + 'static,
    mut each: impl FnMut(Step<'_, T>) -> Result,
) -> Result<Ending> {
    let watching =
        Arc::new(Mutex::new(Watching { look, sees_asides, moments: 0, seen: Vec::new() }));
    let (mut replay, mut calls) = (Replay::open(log, databases)?, 0);
    replay.trace(Box::new(Watcher(watching.clone())));
    while let Some(lines) = replay.step()? {
        let seen =
            std::mem::take(&mut watching.lock().unwrap_or_else(PoisonError::into_inner).seen);
        each(Step { lines, seen, runtime: replay.runtime() })?;
        calls += 1;
    }
    let (time, was_cut_short) = (replay.runtime().now(), replay.was_cut_short());
    Ok(Ending { calls, time, was_cut_short, edited: replay.edited().to_vec() })
}
