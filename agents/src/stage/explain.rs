//! What each part of a performance is doing, or waiting for.

use super::format::{Action, Afterwards, Kind, Name, members};
use super::schedule::{Spot, View};
use super::state::{NEVER, Phase, Step};
use alloc::{string::String, vec::Vec};
use core::fmt::{self, Display, Formatter};
use sayso::library::fallible::{Grow, display, string};
use sayso::{Error, Time};

/// A performance at one moment. It prints itself in a writer's words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What is being performed.
    pub strategy: String,
    /// Every block, and then the branches that are under way or held, oldest first.
    pub blocks: Vec<BlockReport>,
}

/// A block or a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockReport {
    /// Its name in the strategy.
    pub name: String,
    /// `waiting`, `running`, `held` or `complete`.
    pub state: &'static str,
    /// What fills it, or what it waits for.
    pub detail: String,
    /// While it runs, its actions, track by track.
    pub actions: Vec<ActionReport>,
}

/// An action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActionReport {
    /// Whose it is.
    pub role: String,
    /// What other actions call it.
    pub label: String,
    /// `waiting`, `running`, `halted` or `done`.
    pub state: &'static str,
    /// What it waits for, in order to start or to end.
    pub detail: String,
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "strategy {}", self.strategy)?;
        let gap = |detail: &str| if detail.is_empty() { "" } else { " " };
        for BlockReport { name, state, detail, actions } in &self.blocks {
            write!(f, "\n  {name}: {state}{}{detail}", gap(detail))?;
            for ActionReport { role, label, state, detail } in actions {
                write!(f, "\n    {role} {label}: {state}{}{detail}", gap(detail))?;
            }
        }
        Ok(())
    }
}

struct Written<F>(F);

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Written<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}

fn written(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> Result<String, Error> {
    Ok(display(&Written(write))?)
}

fn seconds(time: Time) -> impl Display {
    Written(move |f: &mut Formatter<'_>| {
        write!(f, "{}.{:02}", time / 1_000_000, time / 10_000 % 100)
    })
}

/// `for A and B`, one item at a time.
struct List(&'static str);

impl List {
    fn add(&mut self, f: &mut Formatter<'_>, item: fmt::Arguments<'_>) -> fmt::Result {
        write!(f, "{}{item}", core::mem::replace(&mut self.0, " and "))
    }
}

impl<'a> View<'a> {
    pub fn report(self, now: Time) -> Result<Report, Error> {
        let (run, mut blocks) = (self.run, Vec::new());
        let mut add = |block: usize, state, detail, actions| {
            let name = string(&self.strategy.blocks[block].name)?;
            blocks.try_push(BlockReport { name, state, detail, actions })
        };
        let main = self.strategy.blocks.iter().enumerate().filter(|(_, it)| !it.is_branch());
        let main =
            main.map(|(at, _)| (at, run.frames.iter().position(|it| it.block as usize == at)));
        let branches = run.frames.iter().enumerate().filter(|(_, it)| self.is_branch(it));
        for (block, frame) in main.chain(branches.map(|(at, it)| (it.block as usize, Some(at)))) {
            if let Some(frame) = frame {
                add(
                    block,
                    "running",
                    string(&self.behaviour(frame).name)?,
                    self.actions(frame, now)?,
                )?;
            } else if run.complete >> block & 1 == 1 {
                add(block, "complete", String::new(), Vec::new())?;
            } else {
                let detail = written(|f| {
                    let mut list = List("for ");
                    members(self.strategy.blocks[block].after & !run.complete).try_for_each(|at| {
                        list.add(f, format_args!("{}", self.strategy.blocks[at].name))
                    })
                });
                add(block, "waiting", detail?, Vec::new())?;
            }
        }
        if let Some(held) = &run.held {
            let detail = written(|f| {
                self.holder(held).iter().try_for_each(|it| write!(f, "until {} ends", it.label))
            });
            add(held.block as usize, "held", detail?, Vec::new())?;
        }
        Ok(Report { strategy: string(&self.strategy.name)?, blocks })
    }

    fn actions(self, frame: usize, now: Time) -> Result<Vec<ActionReport>, Error> {
        let mut reports = Vec::new();
        for track in &self.behaviour(frame).tracks {
            for (spot, role, action, step) in
                self.steps().filter(|it| it.0.0 == frame && it.1 == track)
            {
                let state = match step.phase {
                    Phase::Done if matches!(action.kind, Kind::Halt { .. }) => continue,
                    Phase::Done => "done",
                    Phase::Running => "running",
                    Phase::Halted(_) => "halted",
                    Phase::Waiting | Phase::Queued | Phase::Looping => "waiting",
                };
                let detail = written(|f| match step.phase {
                    Phase::Done => Ok(()),
                    Phase::Running => self.write_end(f, spot, action, step),
                    _ => self.write_wait(f, spot, role, now),
                })?;
                reports.try_push(ActionReport {
                    role: string(role)?,
                    label: string(&action.label)?,
                    state,
                    detail,
                })?;
            }
        }
        Ok(reports)
    }

    fn write_end(
        self,
        f: &mut Formatter<'_>,
        spot: Spot,
        action: &Action,
        step: &Step,
    ) -> fmt::Result {
        match &action.kind {
            Kind::Halt { within, .. } => {
                write!(f, "until the boundary at {}", seconds(self.halts_at(spot, *within)))
            }
            Kind::Say(_) => f.write_str("until the line ends"),
            _ if step.until == NEVER => f.write_str("until the game ends it"),
            _ => {
                let clip =
                    action.clips().get(step.clip as usize).filter(|it| it.name != action.label);
                clip.iter().try_for_each(|clip| write!(f, "{} ", clip.name))?;
                write!(f, "until {}", seconds(step.until))
            }
        }
    }

    fn write_wait(
        self,
        f: &mut Formatter<'_>,
        spot: Spot,
        role: &'a Name,
        now: Time,
    ) -> fmt::Result {
        let (actions, phase) = (&self.behaviour(spot.0).actions, self.step(spot).phase);
        let mut list = List(match phase {
            Phase::Halted(Afterwards::Resume) => "to resume after ",
            Phase::Halted(Afterwards::Restart) => "to restart after ",
            Phase::Halted(Afterwards::Drop) => "to be dropped after ",
            _ => "for ",
        });
        for (at, input) in actions[spot.1].inputs.iter().enumerate() {
            match (self.fires(spot, at, input), input.action.map(|it| &actions[it as usize])) {
                (Some(time), _) if time > now => {
                    list.add(f, format_args!("its delay until {}", seconds(time)))?
                }
                (None, Some(source)) => {
                    let (its, edge) = (
                        self.behaviour(spot.0).role_of(source),
                        if input.on_start { "start" } else { "end" },
                    );
                    list.add(f, format_args!("the {edge} of {its} {}", source.label))?
                }
                _ => {}
            }
        }
        if let Some((frame, _)) = self.takers(spot.0, role).next() {
            let branch = &self.strategy.blocks[self.run.frames[frame].block as usize];
            list.add(f, format_args!("the branch {}", branch.name))?;
        }
        if phase == Phase::Queued { list.add(f, format_args!("its turn to speak")) } else { Ok(()) }
    }
}
