//! The lines that edited rules say otherwise.

use super::index::{Index, Kind, MarkId};
use crate::logs::diff::{Difference, differences};
use sayso::{ReplayStep, Runtime, SpokenLine, Time, Word};
use sayso_kernel::identity::of_name;
use std::cell::OnceCell;

/// A line, with what only the runtime of its moment could tell.
#[derive(Clone)]
pub struct Said {
    pub line: SpokenLine,
    pub speaker: String,
    pub at: Time,
    /// A line that is no longer said has none.
    pub mark: Option<MarkId>,
}

/// The lines of the calls that came out otherwise. Those of the others would only pair off.
#[derive(Default)]
pub struct Changes {
    pub recorded: Vec<Said>,
    pub replayed: Vec<Said>,
    keeps_all: bool,
    found: OnceCell<Vec<Difference>>,
}

impl Changes {
    pub fn new(keeps_all: bool) -> Self {
        Self { keeps_all, ..Self::default() }
    }

    /// The call's marks are those of `index` from `first_mark` on.
    pub fn add_call(
        &mut self,
        step: ReplayStep,
        runtime: &Runtime,
        index: &Index,
        first_mark: usize,
    ) {
        if step.recorded == step.replayed && !self.keeps_all {
            return;
        }
        let name = |word| runtime.word_name(word).unwrap_or_default();
        let said = |(mut line, mark): (SpokenLine, _)| {
            // Two runs of a play file number their words differently.
            line.concept = Word(of_name(name(line.concept)) as u32);
            Said { speaker: name(line.speaker_name).into(), at: index.place(line.time), line, mark }
        };
        let marks =
            (first_mark..index.marks.len()).filter(|&id| index.marks[id].kind == Kind::Line);
        self.recorded.extend(step.recorded.into_iter().map(|line| said((line, None))));
        self.replayed
            .extend(step.replayed.into_iter().zip(marks.map(|id| Some(id as MarkId))).map(said));
        self.found.take();
    }

    /// Takes the lines of another run for the recorded ones.
    pub fn compare_with(&mut self, lines: Vec<Said>) {
        self.recorded = lines.into_iter().map(|it| Said { mark: None, ..it }).collect();
        self.found.take();
    }

    pub fn differences(&self) -> &[Difference] {
        let lines = |all: &[Said]| {
            let placed = |it: &Said| {
                let mut line = it.line.clone();
                line.time = it.at;
                line
            };
            Vec::from_iter(all.iter().map(placed))
        };
        self.found.get_or_init(|| differences(&lines(&self.recorded), &lines(&self.replayed)))
    }
}
