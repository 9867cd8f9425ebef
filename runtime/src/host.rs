//! What the runtime asks of the game, and tells it.

use crate::persist::Question;
use crate::runtime::Engine;
use crate::state::Character;
use crate::{Moment, Outcome, Speaker, Word};
use core::fmt;
use core::sync::atomic::Ordering;

/// The game's side of the runtime. Every method is optional.
///
/// Methods are called from inside the runtime's own, on whichever thread called those.
pub trait Host: Send + Sync {
    /// Answers the game-defined test called `name`, for a rule that passes everything else.
    /// `None` means that there is no such test: the rule fails, and a notice is given once.
    fn test(&self, name: Word, moment: &Moment<'_>) -> Option<bool> {
        let _ = (name, moment);
        None
    }

    /// Whether the listener is in earshot of the speaker. `None` leaves it to places and positions.
    fn in_earshot(&self, pair: &Pair) -> Option<bool> {
        let _ = pair;
        None
    }

    /// Something for the game's log.
    fn notice(&self, notice: &Notice<'_>) {
        let _ = notice;
    }

    /// While [tracing](crate::Runtime::set_tracing) is on, shows each query that is made in
    /// earnest, followups included, before its outcome changes anything.
    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        let _ = (moment, outcome);
    }

    /// While tracing is on, shows how a followup would go with each speaker whom it may pass over.
    #[doc(hidden)]
    fn trace_aside(&self, moment: &Moment<'_>) {
        let _ = moment;
    }
}

/// A speaker, and someone who may hear it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// Who speaks.
    pub speaker: Speaker,
    /// Its lasting id.
    pub speaker_id: u64,
    /// Who may hear.
    pub listener: Speaker,
    /// Its lasting id.
    pub listener_id: u64,
}

/// Something that went amiss, though no call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// A rule uses a game-defined test of this name, which the game does not have.
    UnknownTest(&'a str),
    /// Followups with no time between them kept coming, and were stopped at this concept.
    FollowupLoop(&'a str),
    /// An interrupted talk, or a request that waited, on this concept was given up.
    Lapsed(&'a str),
    /// A database copied a definition from its base, which has since changed or dropped it.
    StaleCopy {
        /// The name of the database that holds the copy.
        database: &'a str,
        /// What was copied, such as `criterion IsHurt`.
        definition: &'a str,
    },
    /// A database uses a group that none that is mounted defines. Rules with no other step aside.
    MissingGroup {
        /// The name of the database that uses it.
        database: &'a str,
        /// The group's name.
        group: &'a str,
    },
}

impl fmt::Display for Notice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownTest(name) => {
                write!(f, "the game has no test called \"{name}\", so it fails")
            }
            Self::FollowupLoop(concept) => {
                write!(f, "a followup loop with no delay was stopped at \"{concept}\"")
            }
            Self::Lapsed(concept) => write!(f, "\"{concept}\" lapsed before its turn came"),
            Self::StaleCopy { database, definition } => write!(
                f,
                "\"{database}\" has a copy of {definition} that no other mounted database shares; mount its base first, or rebuild it against that"
            ),
            Self::MissingGroup { database, group } => {
                write!(
                    f,
                    "\"{database}\" uses the group \"{group}\", which no mounted database has"
                )
            }
        }
    }
}

impl Engine {
    pub(crate) fn notify(&self, notice: Notice<'_>) {
        if let Some(host) = &self.host {
            host.notice(&notice);
        }
    }

    #[inline]
    pub(crate) fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        if let Some(host) = self.host.as_ref().filter(|_| self.tracing) {
            host.trace(moment, outcome);
        }
    }

    pub(crate) fn ask_test(&self, name: Word, moment: &Moment<'_>) -> Option<bool> {
        let answer = match &self.recorded_answers {
            Some(answers) => answers.answer(Question::test(name, moment)),
            None => self.host.as_ref().and_then(|host| host.test(name, moment)),
        };
        match answer {
            Some(passes) => self.note_answer(|| Question::test(name, moment), passes),
            None if !self.mounts.reported_tests[name.0 as usize].swap(true, Ordering::Relaxed) => {
                self.notify(Notice::UnknownTest(self.vocabulary.word_name(name)));
            }
            None => {}
        }
        answer
    }

    pub(crate) fn ask_earshot(&self, speaker: &Character, listener: &Character) -> Option<bool> {
        let question = || Question::earshot(speaker.id, listener.id);
        if let Some(answers) = &self.recorded_answers {
            return answers.answer(question());
        }
        let answer = self.host.as_ref()?.in_earshot(&Pair {
            speaker: speaker.handle,
            speaker_id: speaker.id,
            listener: listener.handle,
            listener_id: listener.id,
        })?;
        self.note_answer(question, answer);
        Some(answer)
    }
}
