//! What keeps a rule that wins from being heard.

use super::Seconds;
use super::text_of;
use crate::choose;
use crate::clock::Time;
use crate::cues::Utterance;
use crate::error::Error;
use crate::mounts::Spot;
use crate::plan::Plan;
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
    /// A request of higher priority is waiting, and goes first.
    #[non_exhaustive]
    GivesWay {
        /// The name of who is waiting to speak.
        speaker: String,
        /// What about.
        concept: String,
        /// This request is made again afterwards. Otherwise it is dropped.
        waits: bool,
    },
    /// The request fails with this error, for lack of room.
    Fails(Error),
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
            Self::GivesWay { .. } => "gives-way",
            Self::Fails(_) => "no-room",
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
            Self::GivesWay { speaker, concept, waits } => {
                let fate = if *waits { "has to wait" } else { "is dropped" };
                return write!(
                    f,
                    "{fate}, because {speaker} is waiting to say {concept}, which has a higher priority"
                );
            }
            Self::Fails(error) => return write!(f, "the request fails: {error}"),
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
    let (state, (decision, precedence)) =
        (context.state, priority::decide(context, answer.as_ref(), &cause));
    let gives_way = |waits| {
        let voice = priority::speaker_of(context, answer.as_ref())?;
        let claim = priority::claim_over(state, voice, precedence.priority, &cause)?;
        let [speaker, concept] =
            [claim.voice.name(), claim.concept].map(|word| state.names.word_name(word).into());
        Some(Hindrance::GivesWay { speaker, concept, waits })
    };
    let waiting = || match state.agenda.check_room(1, context.event.len()) {
        Ok(()) => gives_way(true).unwrap_or_else(|| Hindrance::Waiting { behind: behind() }),
        Err(error) => Hindrance::Fails(error.into()),
    };
    match decision {
        _ if context.audibility.is_some() && answer.is_some() => Some(Hindrance::PassedOver),
        Decision::Wait(_) => Some(waiting()),
        _ if answer.is_none() => {
            Some(quiet_until.map_or(Hindrance::NoLine, |until| Hindrance::KeepsQuiet { until }))
        }
        Decision::Hold(_) => Some(waiting()),
        Decision::Drop => {
            gives_way(false).or_else(|| Some(Hindrance::Dropped { behind: behind() }))
        }
        Decision::Speak | Decision::Interrupt => {
            let mut plan = Plan::new(&state.config).ok()?;
            let refusal = plan.prepare(context, answer.as_ref()?, precedence, &cause).err()?;
            Some(Hindrance::Fails(refusal.into()))
        }
    }
}

fn blocker(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<BlockingLine> {
    let mut blocking = priority::blocking_lines(state, speaker, cause);
    let line = match priority::guard_over(state, speaker, cause) {
        guard @ Some(_) => blocking.find(|it| it.precedence.guard == guard)?,
        // A reply that would cut off the line that it answers has nothing else in its way.
        None => {
            blocking.max_by_key(|it| it.precedence.priority).or(state.playback.get(speaker.slot))?
        }
    };
    let Utterance { speaker, rule, .. } = line.utterance;
    Some(BlockingLine {
        speaker: text_of(&state.names, speaker.into()),
        rule: state.mounts.rule_name(rule).into(),
    })
}
