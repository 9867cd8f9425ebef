//! What keeps a rule that wins from being heard.

use super::display::Seconds;
use crate::mounts::Spot;
use crate::speech::Cause;
use crate::{Moment, Outcome, Rule, Time};
use alloc::string::String;
use core::fmt::{self, Display, Formatter};

/// Why the rule that wins is not spoken, or not yet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hindrance {
    /// Someone is talking, and the request is given up.
    Dropped {
        /// `None` between the lines of an uninterruptible exchange.
        behind: Option<Talker>,
    },
    /// Someone is talking, and the query will be made again when its turn comes.
    Waiting {
        /// `None` between the lines of an uninterruptible exchange.
        behind: Option<Talker>,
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

/// Someone whose line is in the way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Talker {
    /// The speaker's name.
    pub speaker: String,
    /// The name of the line's rule.
    pub rule: String,
}

impl Display for Talker {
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
            Some(talker) => write!(f, "{fate}, because {talker}"),
            None => write!(f, "{fate}, because an uninterruptible exchange is under way"),
        }
    }
}

/// How a speaker stands to a followup that may pass it over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aside {
    /// It hears a followup to `any`, which only one will answer.
    Candidate,
    /// It is parked.
    Parked,
    /// It is not in the issuer's conversation.
    OutsideConversation,
    /// It is in another place.
    Elsewhere,
    /// It is too far off, or the game says that it cannot hear.
    OutOfEarshot,
}

impl Moment<'_> {
    /// Set if this is not a query made in earnest, but one shown to `Host::trace_aside`.
    #[doc(hidden)]
    pub fn aside(&self) -> Option<Aside> {
        self.aside
    }

    /// A number that the traced moments of one followup share.
    #[doc(hidden)]
    pub fn followup(&self) -> Option<u64> {
        self.cause?.followup
    }

    /// What keeps `winner` from being spoken, or with none, the request from being settled now.
    pub(super) fn hindrance(&self, winner: Option<Spot>) -> Option<Hindrance> {
        self.dice?;
        if self.aside.is_some_and(|aside| aside != Aside::Candidate) {
            return Some(Hindrance::NotAsked);
        }
        let (cause, quiet_until) = (self.cause.copied().unwrap_or_default(), self.quiet_until());
        let answer = winner.filter(|_| quiet_until.is_none()).and_then(|rule| self.answer(rule));
        let behind =
            || self.line_in_the_way(answer.as_ref().map(|it| it.voice).or(self.character)?, &cause);
        match self.outcome(answer.is_some(), self.ruling(answer.as_ref(), &cause).0) {
            _ if self.aside.is_some() && answer.is_some() => Some(Hindrance::PassedOver),
            Outcome::Spoken(_) => None,
            Outcome::Waiting => Some(Hindrance::Waiting { behind: behind() }),
            Outcome::Dropped => Some(Hindrance::Dropped { behind: behind() }),
            Outcome::Silence => {
                Some(quiet_until.map_or(Hindrance::NoLine, |until| Hindrance::KeepsQuiet { until }))
            }
        }
    }

    fn line_in_the_way(&self, voice: &crate::state::Character, cause: &Cause) -> Option<Talker> {
        let (lines, mounts) = (self.engine.lines_in_the_way(voice, cause), &self.engine.mounts);
        let line = lines.max_by_key(|line| line.standing.priority)?.take;
        let rule = mounts.resolve_rule(line.rule).map_or("", |spot| Rule::new(mounts, spot).name());
        Some(Talker { speaker: self.text_of(line.speaker.into()), rule: rule.into() })
    }
}
