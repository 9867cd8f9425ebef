//! Telling the game what goes unsaid.

use super::{Callbacks, State};
use crate::agenda::{Agenda, Job, Respondents, Task};
use crate::names::Names;
use crate::notice::{Notice, UnsaidReason};
use crate::speakers::Speaker;
use sayso_kernel::Word;

/// Borrows only what a notice needs, so that the agenda can be changed meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Reporter<'a> {
    callbacks: &'a Callbacks,
    names: &'a Names,
}

impl Reporter<'_> {
    #[cold]
    pub fn request(self, speaker: Option<Speaker>, concept: Word, reason: UnsaidReason<'_>) {
        let speaker = speaker.map_or("", |speaker| self.names.word_name(speaker.name()));
        let concept = self.names.word_name(concept);
        self.callbacks.notify(Notice::Unsaid { speaker, concept, reason });
    }

    /// `speaker` is the task's. An action that says nothing gets no notice.
    #[cold]
    pub fn job(self, speaker: Speaker, job: &Job, reason: UnsaidReason<'_>) {
        let speaker = match *job {
            Job::Followup { asked: Respondents::One(respondent), .. } => Some(respondent),
            Job::Followup { .. } | Job::Action(_) => None,
            _ => Some(speaker),
        };
        if let Some(concept) = job.concept() {
            self.request(speaker, concept, reason);
        }
    }

    pub fn task(self, task: &Task, reason: UnsaidReason<'_>) {
        self.job(task.speaker, &task.job, reason);
    }
}

impl State {
    pub fn reporter(&self) -> Reporter<'_> {
        Reporter { callbacks: &self.callbacks, names: &self.names }
    }

    /// The agenda, and what to call with each task that is cancelled for this reason.
    #[inline]
    pub fn cancelling(&mut self, reason: UnsaidReason<'static>) -> (&mut Agenda, impl Fn(&Task)) {
        let reporter = Reporter { callbacks: &self.callbacks, names: &self.names };
        (&mut self.agenda, move |task: &Task| reporter.task(task, reason))
    }
}
