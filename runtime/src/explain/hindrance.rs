//! What keeps a rule that wins from being heard.

use super::Seconds;
use super::text_of;
use crate::choose;
use crate::clock::Time;
use crate::cues::Utterance;
use crate::mounts::Spot;
use crate::precedence::Cause;
use crate::priority;
use crate::priority::Decision;
use crate::speakers::SpeakerRecord;
use crate::state::{Audibility, Context, State};
use alloc::string::String;
use core::fmt;
use core::fmt::{Display, Formatter};

/// Why the rule that wins is not spoken, or not yet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hindrance {
    /// Someone is talking, and the request is given up.
    Dropped {
        /// `None` between the lines of an uninterruptible exchange.
        behind: Option<BlockingLine>,
    },
    /// Someone is talking, and the query will be made again when its turn comes.
    Waiting {
        /// `None` between the lines of an uninterruptible exchange.
        behind: Option<BlockingLine>,
    },
    /// An earlier line's `respeak` keeps the speaker off the concept.
    KeepsQuiet {
        /// When that ends.
        until: Time,
    },
    /// The rule picks no line.
    NoLine,
    /// The followup does not reach this speaker.
    NotAsked,
    /// The followup is to `any`, and another speaker answers it.
    PassedOver,
}

/// Another name for [`BlockingLine`].
pub type Talker = BlockingLine;

/// A line in progress that is in the way of another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockingLine {
    /// The speaker's name.
    pub speaker: String,
    /// The name of the line's rule.
    pub rule: String,
}

impl Display for BlockingLine {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} is saying {}", self.speaker, self.rule)
    }
}

impl Hindrance {
    /// A stable name for the kind of hindrance, such as `keeps-quiet`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Dropped { .. } => "dropped",
            Self::Waiting { .. } => "waiting",
            Self::KeepsQuiet { .. } => "keeps-quiet",
            Self::NoLine => "no-line",
            Self::NotAsked => "not-asked",
            Self::PassedOver => "passed-over",
        }
    }
}

impl Display for Hindrance {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (fate, behind) = match self {
            Self::Dropped { behind } => ("is dropped", behind),
            Self::Waiting { behind } => ("has to wait", behind),
            Self::KeepsQuiet { until } => {
                return write!(
                    f,
                    "respeak keeps the speaker off this concept until {}",
                    Seconds(*until)
                );
            }
            Self::NoLine => return f.write_str("picks no line"),
            Self::NotAsked => return f.write_str("the speaker is not asked"),
            Self::PassedOver => return f.write_str("another speaker answers"),
        };
        match behind {
            Some(line) => write!(f, "{fate}, because {line}"),
            None => write!(f, "{fate}, because an uninterruptible exchange is under way"),
        }
    }
}

/// What keeps `winner` from being spoken, or with none, the request from being settled now.
pub(super) fn hindrance(context: &Context<'_>, winner: Option<Spot>) -> Option<Hindrance> {
    if context.is_bare() {
        return None;
    }
    if context.audibility.is_some_and(|audibility| audibility != Audibility::Candidate) {
        return Some(Hindrance::NotAsked);
    }
    let (cause, quiet_until) =
        (context.cause.copied().unwrap_or_default(), choose::quiet_until(context));
    let answer =
        winner.filter(|_| quiet_until.is_none()).and_then(|rule| choose::answer(context, rule));
    let behind = || blocker(context.state, priority::speaker_of(context, answer.as_ref())?, &cause);
    match priority::decide(context, answer.as_ref(), &cause).0 {
        _ if context.audibility.is_some() && answer.is_some() => Some(Hindrance::PassedOver),
        Decision::Wait(_) => Some(Hindrance::Waiting { behind: behind() }),
        _ if answer.is_none() => {
            Some(quiet_until.map_or(Hindrance::NoLine, |until| Hindrance::KeepsQuiet { until }))
        }
        Decision::Drop => Some(Hindrance::Dropped { behind: behind() }),
        Decision::Speak | Decision::Interrupt => None,
    }
}

fn blocker(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<BlockingLine> {
    let line =
        priority::blocking_lines(state, speaker, cause).max_by_key(|it| it.precedence.priority)?;
    let Utterance { speaker, rule, .. } = line.utterance;
    Some(BlockingLine {
        speaker: text_of(&state.names, speaker.into()),
        rule: state.mounts.rule_name(rule).into(),
    })
}
