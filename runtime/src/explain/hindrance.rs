//! What keeps a rule that wins from being heard.

use super::{Outcome, Seconds, text_of};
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
use crate::voices::Voices;
use alloc::string::String;
use core::fmt;
use core::fmt::{Display, Formatter};
use sayso_kernel::fallible::{display, string};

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
    /// A [limit on voices](crate::Runtime::set_voice_limit) is reached, by lines that it does not outrank.
    #[non_exhaustive]
    NoFreeVoice {
        /// Which limit, such as `4 for Idle`, `3 around player` or `12 in all`.
        limit: String,
        /// This request waits for a voice. Otherwise it is dropped.
        waits: bool,
    },
    /// The request fails with this error, for lack of room.
    Fails(Error),
    /// The concept has a cooldown, which another of its lines has started.
    #[non_exhaustive]
    CoolingDown {
        /// When that ends.
        until: Time,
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
            Self::GivesWay { .. } => "gives-way",
            Self::NoFreeVoice { .. } => "no-free-voice",
            Self::Fails(_) => "no-room",
            Self::KeepsQuiet { .. } => "keeps-quiet",
            Self::CoolingDown { .. } => "concept-cooling-down",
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
            Self::NoFreeVoice { limit, waits } => {
                let fate = if *waits { "has to wait" } else { "is dropped" };
                return write!(
                    f,
                    "{fate}, because voices are limited to {limit}, and it outranks none that it may take"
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
            Self::CoolingDown { until } => {
                return write!(f, "the concept is cooling down until {}", Seconds(*until));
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
pub(super) fn hindrance(context: &Context<'_>, winner: Option<Spot>) -> Outcome<Option<Hindrance>> {
    if context.is_bare() {
        return Ok(None);
    }
    if context.audibility.is_some_and(|audibility| audibility != Audibility::Candidate) {
        return Ok(Some(Hindrance::NotAsked));
    }
    let (cause, quiet_until) =
        (context.cause.copied().unwrap_or_default(), choose::quiet_until(context));
    let answer =
        winner.filter(|_| quiet_until.is_none()).and_then(|rule| choose::answer(context, rule));
    let (state, (decision, precedence)) =
        (context.state, priority::decide(context, answer.as_ref(), &cause));
    let voice = || priority::speaker_of(context, answer.as_ref());
    let held_up = |waits| -> Outcome<_> {
        if let Some((voices, most)) = priority::limit_in_the_way(context, answer.as_ref(), &cause) {
            let (scope, name) = match voices {
                Voices::All => ("in all", ""),
                Voices::Concept(concept) => ("for ", state.names.word_name(concept)),
                Voices::Around(listener) => ("around ", state.names.word_name(listener.name())),
            };
            let limit = display(&format_args!("{most} {scope}{name}"))?;
            return Ok(Hindrance::NoFreeVoice { limit, waits });
        }
        if let Some(claim) =
            voice().and_then(|it| priority::claim_over(state, it, precedence.priority, &cause))
        {
            let name = |word| string(state.names.word_name(word));
            let (speaker, concept) = (name(claim.voice.name())?, name(claim.concept)?);
            return Ok(Hindrance::GivesWay { speaker, concept, waits });
        }
        let line = voice().and_then(|voice| blocker(state, voice, &cause));
        let behind = line.map(|line| BlockingLine::of(state, line)).transpose()?;
        Ok(if waits { Hindrance::Waiting { behind } } else { Hindrance::Dropped { behind } })
    };
    let waiting = || match state.agenda.check_room(1, context.event.len()) {
        Ok(()) => held_up(true),
        Err(error) => Ok(Hindrance::Fails(error.into())),
    };
    Ok(Some(match (decision, &answer) {
        (_, Some(_)) if context.audibility.is_some() => Hindrance::PassedOver,
        (Decision::Wait(_), _) | (Decision::Hold(_), Some(_)) => waiting()?,
        (_, None) => match quiet_until {
            Some(until) if choose::cooling_until(context) == quiet_until => {
                Hindrance::CoolingDown { until }
            }
            Some(until) => Hindrance::KeepsQuiet { until },
            None => Hindrance::NoLine,
        },
        (Decision::Drop, _) => held_up(false)?,
        (Decision::Speak | Decision::Interrupt, Some(answer)) => {
            match Plan::new(&state.config)?.prepare(context, answer, precedence, &cause) {
                Ok(_) => return Ok(None),
                Err(refusal) => Hindrance::Fails(refusal.into()),
            }
        }
    }))
}

fn blocker(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Utterance> {
    let (guard, mut best) = (priority::guard_over(state, speaker, cause), None);
    priority::each_blocking_line(state, speaker, cause, &mut |line| {
        // The oldest with the guard, or else the latest of the most urgent.
        let (precedence, ticket) = (line.precedence, line.utterance.ticket);
        let rank = if guard.is_some() { (0, !ticket) } else { (precedence.priority, ticket) };
        if (guard.is_none() || precedence.guard == guard)
            && best.is_none_or(|(best, _)| rank > best)
        {
            best = Some((rank, line.utterance));
        }
        false
    });
    // A reply that would cut off the line that it answers has nothing else in its way.
    let own = state.playback.get(speaker.slot).filter(|_| guard.is_none());
    best.map(|(_, utterance)| utterance).or(own.map(|line| line.utterance))
}

impl BlockingLine {
    fn of(state: &State, Utterance { speaker, rule, .. }: Utterance) -> Outcome<Self> {
        let speaker = text_of(&state.names, speaker.into())?;
        Ok(Self { speaker, rule: string(state.mounts.rule_name(rule))? })
    }
}
