//! Seeing what happens inside the calls of a replay.

use sayso::{Host, Moment, Notice, Outcome, Replay};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};

pub(crate) enum Seen<'a> {
    /// A query that is made in earnest, with its number.
    Query(&'a Moment<'a>, usize, Outcome),
    /// How a followup would go with a speaker whom it may pass over.
    Respondent(&'a Moment<'a>),
    Notice(&'a Notice<'a>),
}

struct Watcher<F>(Mutex<(usize, F)>);

impl<F: FnMut(Seen<'_>) + Send> Host for Watcher<F> {
    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        let (count, look) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        look(Seen::Query(moment, *count, outcome));
    }

    fn trace_respondent(&self, moment: &Moment<'_>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1(Seen::Respondent(moment));
    }

    fn notice(&self, notice: &Notice<'_>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1(Seen::Notice(notice));
    }
}

/// Sends on what `look` makes of each thing. So many queries have been made `before` now.
pub(crate) fn watch<T: Send + 'static>(
    replay: &mut Replay<'_>,
    before: usize,
    mut look: impl FnMut(Seen<'_>) -> Option<T> + Send + 'static,
) -> Receiver<T> {
    let (sender, seen) = channel();
    let send = move |it: Seen<'_>| _ = look(it).map(|it| sender.send(it));
    replay.trace(Box::new(Watcher(Mutex::new((before, send)))));
    seen
}
