//! Reading logs: replaying them, explaining them, comparing what was said, and tallying it.

mod actions;
mod capacities;
mod compare;
pub mod coverage;
pub(crate) mod diff;
pub(crate) mod tally;
pub(crate) mod watch;

pub use tally::Subject;

use crate::event::{Event, Seconds, outcome_code};
use crate::why::{self, Question};
use crate::{Failure, Result, Sink, Workspace};
use sayso::why::Why;
use sayso::{Config, Database, Moment, Outcome, Replay, ReplayStep, Runtime, Time};
use std::path::Path;

/// A log, and the databases that it mounts or edited versions of them.
pub struct Log<'a> {
    /// What errors call it.
    pub path: &'a Path,
    pub bytes: &'a [u8],
    pub databases: &'a [Database],
    pub workspace: &'a dyn Workspace,
}

/// Whether the compiler made this rule or concept, for a quest or a behaviour. It never speaks.
pub(crate) fn is_generated(name: &str) -> bool {
    [sayso_story::format::CONCEPT_PREFIX, sayso_agents::stage::format::RULE_PREFIX]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// Which queries of a log to explain.
#[derive(Clone, Copy)]
pub enum Selection {
    /// Those nearest to this time.
    At(Time),
    /// The one with this number, from 1.
    Numbered(usize),
}

/// One call of a log, replayed.
struct Step<'a, T> {
    lines: ReplayStep,
    /// What was made of the queries in this call.
    seen: Vec<T>,
    /// The runtime after the call.
    runtime: &'a Runtime,
}

/// How a replay ended.
pub(crate) struct Ending {
    calls: usize,
    time: Seconds,
    was_cut_short: bool,
    /// The databases that are not the builds that were recorded.
    edited: Vec<String>,
}

impl Log<'_> {
    /// `look` sees each query, as in [`Replay::observe`], and `each` sees each call.
    fn replay<T: Send + 'static>(
        &self,
        streams: bool,
        look: impl FnMut(&Moment<'_>, Option<(usize, Outcome)>) -> Option<T> + Send + 'static,
        mut each: impl FnMut(Step<'_, T>) -> Result,
    ) -> Result<Ending> {
        let mut replay = self.open(&|_| ())?;
        let seen = replay.observe(look);
        self.run(&mut replay, streams, |lines, runtime| {
            each(Step { lines, seen: seen.try_iter().collect(), runtime })
        })
    }

    fn failure(&self, error: sayso::Error) -> Failure {
        match error {
            sayso::Error::Full(_) => Failure::at(self.path, error),
            _ => Failure::at(self.path, Failure::from(error)),
        }
    }

    /// Its config gets a `change` first.
    fn open(&self, change: &dyn Fn(&mut Config)) -> Result<Replay<'_>> {
        Replay::open_with(self.bytes, self.databases.into(), change).map_err(|it| self.failure(it))
    }

    fn run(
        &self,
        replay: &mut Replay<'_>,
        streams: bool,
        mut each: impl FnMut(ReplayStep, &Runtime) -> Result,
    ) -> Result<Ending> {
        self.drive(replay, streams, |replay| {
            let step = replay.step().map_err(|it| self.failure(it))?;
            step.map_or(Ok(false), |step| each(step, replay.runtime()).and(Ok(true)))
        })
    }

    /// `call` makes the next call, and gives whether there was one.
    fn drive(
        &self,
        replay: &mut Replay<'_>,
        streams: bool,
        mut call: impl FnMut(&mut Replay<'_>) -> Result<bool>,
    ) -> Result<Ending> {
        let tick = self.workspace.progress(format!("Replaying {}", self.path.display()), streams);
        let mut calls = 0;
        while call(replay)? {
            calls += 1;
            tick();
        }
        let (time, was_cut_short) = (Seconds(replay.runtime().now()), replay.was_cut_short());
        Ok(Ending { calls, time, was_cut_short, edited: replay.edited().to_vec() })
    }

    fn warn(&self, ending: &Ending, sink: &mut dyn Sink) -> Result {
        if !ending.edited.is_empty() {
            sink.warn(
                "the rules have changed since the log was made; this is what they do now".into(),
            )?;
        }
        if ending.was_cut_short {
            sink.warn(format!(
                "{} is cut short at {} s",
                self.path.display(),
                ending.time.as_f64()
            ))?;
        }
        Ok(())
    }

    /// Numbers every query.
    pub fn moments(&self, sink: &mut dyn Sink) -> Result {
        let look = |moment: &Moment<'_>, made: Option<(usize, Outcome)>| {
            Some(Event::Moment {
                moment: made?.0,
                time: Seconds(moment.time()),
                speaker: moment.word_name(moment.speaker()?.name())?.into(),
                concept: moment.word_name(moment.concept()?)?.into(),
                outcome: outcome_code(made?.1),
            })
        };
        let each = |step: Step<'_, _>| step.seen.into_iter().try_for_each(|it| sink.emit(it));
        let ending = self.replay(true, look, each)?;
        self.warn(&ending, sink)
    }

    fn nearest_time(&self, wanted: Time, sees_all: bool) -> Result<Option<Time>> {
        let mut nearest = None;
        let look =
            move |it: &Moment<'_>, made: Option<_>| (sees_all || made.is_some()).then(|| it.time());
        self.replay(false, look, |step| {
            nearest = nearest.into_iter().chain(step.seen).min_by_key(|it| it.abs_diff(wanted));
            Ok(())
        })?;
        Ok(nearest)
    }

    pub fn explain(&self, question: Question, which: Selection, sink: &mut dyn Sink) -> Result {
        // A question about one rule may concern a speaker whom a followup passed over.
        let sees_all = matches!(question, Question::Rule(_));
        let nearest = match which {
            Selection::At(time) => self.nearest_time(time, sees_all)?,
            _ => None,
        };
        let mut shown = 0;
        let look = move |moment: &Moment<'_>, made: Option<(usize, Outcome)>| {
            let is_wanted = match which {
                Selection::At(_) => Some(moment.time()) == nearest,
                Selection::Numbered(wanted) => made?.0 == wanted,
            };
            (is_wanted && (sees_all || made.is_some())).then(|| question.ask(moment))
        };
        let ending = self.replay(true, look, |step| {
            let (mut answers, mut whys) = (Vec::new(), Vec::new());
            for answer in step.seen {
                match answer {
                    Event::Why(why) => whys.push(*why),
                    answer => answers.push(answer),
                }
            }
            answers.extend(Why::one_for_each_followup(&whys).map(|why| Event::Why(why.into())));
            answers.into_iter().try_for_each(|answer| {
                if shown > 0 {
                    sink.emit(Event::Caption(""))?;
                }
                shown += 1;
                why::emit(answer, step.runtime.now(), sink)
            })
        })?;
        self.warn(&ending, sink)?;
        let why = "it has no such query; --moments lists them";
        if shown > 0 { Ok(()) } else { Err(Failure::at(self.path, why)) }
    }
}
