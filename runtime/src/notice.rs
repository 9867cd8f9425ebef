//! What the runtime tells the game when something goes amiss.

use crate::error::{Capacity, Error};
use core::fmt;

/// Something that went amiss, though no call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// A rule uses a game-defined test of this name, which the game does not have.
    UnknownTest(&'a str),
    /// Followups with no time between them kept coming, and were stopped at this concept.
    FollowupLoop(&'a str),
    /// An interrupted beat, or a request that waited, on this concept ran out of time.
    Lapsed(&'a str),
    /// Talk has been interrupted at this concept, and will go on when its criteria hold.
    KeepsPlace(&'a str),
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
    /// A followup, a reaction, a request that waited or the rest of a beat will not be spoken.
    #[non_exhaustive]
    Unsaid {
        /// The name of who was to speak. It is empty for a followup to `any` or `all`.
        speaker: &'a str,
        /// What about.
        concept: &'a str,
        /// Why not.
        reason: UnsaidReason<'a>,
    },
    /// A beat passed its point of no return with no room for all that its rule writes.
    #[non_exhaustive]
    Unwritten {
        /// The rule's name.
        rule: &'a str,
        /// What is used up.
        capacity: Capacity,
    },
    /// A rule would have won, but [stepped aside](crate::WhenFull::StepAside) for lack of room.
    #[non_exhaustive]
    SteppedAside {
        /// The rule's name.
        rule: &'a str,
        /// What is used up.
        capacity: Capacity,
    },
    /// [`Runtime::speak`](crate::Runtime::speak) spoke another line than was previewed.
    #[non_exhaustive]
    OtherLine {
        /// The name of the line that was previewed, if it is still mounted.
        previewed: &'a str,
        /// The name of the line that took its place.
        spoken: &'a str,
    },
    /// Two databases have a rule of one name, and so share what it has spent.
    #[non_exhaustive]
    RuleClash {
        /// The name of the database that was mounted later.
        database: &'a str,
        /// The name of the other.
        other: &'a str,
        /// The rule's name.
        rule: &'a str,
    },
    /// Two databases give one id to different lines.
    #[non_exhaustive]
    LineClash {
        /// The name of the database that was mounted later.
        database: &'a str,
        /// The name of the other.
        other: &'a str,
        /// The id, as written.
        line: &'a str,
    },
    /// The log has ended, for this reason.
    RecordingStopped(&'a str),
    /// A [message](crate::Runtime::receive) is from a server whose database of this name is another
    /// build than this runtime's, or is not mounted here.
    OtherBuild(&'a str),
    /// Something that a [library](crate::library::notify) reports, in its words.
    Library(&'a str),
}

/// Why something goes [unsaid](Notice::Unsaid).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnsaidReason<'a> {
    /// Someone is talking.
    Busy,
    /// A request of higher priority, on this concept, is waiting its turn.
    GivesWay(&'a str),
    /// A [limit on voices](crate::Runtime::set_voice_limit) is reached, by lines that outrank it.
    NoFreeVoice,
    /// Its turn came, and nothing answers it any more.
    NoAnswer,
    /// The beat's rule has a criterion that no longer holds, and no other rule answers.
    #[non_exhaustive]
    Unmet {
        /// The criterion's name. It is empty for one that has none.
        criterion: &'a str,
        /// The fact that it tests, or one of them.
        key: &'a str,
    },
    /// The line before it was cut off.
    CutOff,
    /// The beat was interrupted after its point of no return, so the rest of it is skipped.
    Skipped,
    /// Its speaker began another line while busy.
    Replaced,
    /// Its speaker, or whoever issued it, was removed or parked.
    SpeakerGone,
    /// Its speaker has left the issuer's place or conversation.
    OutOfReach,
    /// Nobody is there to speak the beat's line of this name.
    NoVoice(&'a str),
    /// A rule or the game abandoned the talk.
    Abandoned,
    /// The game could not play the line before it.
    AudioFailed,
    /// Its rule or line is no longer mounted.
    Unmounted,
    /// This capacity is used up.
    Full(Capacity),
    /// It is past one of the fixed limits, which this names.
    Limit(&'a str),
}

impl UnsaidReason<'_> {
    pub(crate) fn of(error: &Error) -> Self {
        match *error {
            Error::Full(capacity) => Self::Full(capacity),
            Error::Invalid(limit) => Self::Limit(limit),
            Error::StaleSpeaker | Error::Parked => Self::SpeakerGone,
            _ => Self::NoAnswer,
        }
    }
}

impl fmt::Display for UnsaidReason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Busy => "someone is talking",
            Self::GivesWay(concept) => {
                return write!(f, "\"{concept}\" is waiting, and has a higher priority");
            }
            Self::NoFreeVoice => "the limit on voices is reached",
            Self::NoAnswer => "nothing answers it any more",
            Self::Unmet { criterion: "", key } => {
                return write!(f, "its criterion on \"{key}\" no longer holds");
            }
            Self::Unmet { criterion, .. } => {
                return write!(f, "its criterion \"{criterion}\" no longer holds");
            }
            Self::CutOff => "the line before it was cut off",
            Self::Skipped => "it was interrupted after its point of no return",
            Self::Replaced => "its speaker began another line",
            Self::SpeakerGone => "a speaker was removed or parked",
            Self::OutOfReach => "its speaker is out of reach",
            Self::NoVoice(line) => return write!(f, "nobody is there to speak {line}"),
            Self::Abandoned => "the talk was abandoned",
            Self::AudioFailed => "the line before it could not be played",
            Self::Unmounted => "it is no longer mounted",
            Self::Full(capacity) => return Error::Full(*capacity).fmt(f),
            Self::Limit(limit) => limit,
        })
    }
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
            Self::KeepsPlace(concept) => write!(f, "the talk keeps its place at \"{concept}\""),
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
            Self::Unsaid {
                speaker,
                concept,
                reason: reason @ (UnsaidReason::Skipped | UnsaidReason::NoVoice(_)),
            } => {
                write!(f, "{speaker} leaves the rest of \"{concept}\" unsaid: {reason}")
            }
            Self::Unsaid { speaker: "", concept, reason } => {
                write!(f, "\"{concept}\" goes unsaid: {reason}")
            }
            Self::Unsaid { speaker, concept, reason } => {
                write!(f, "{speaker} leaves \"{concept}\" unsaid: {reason}")
            }
            Self::Unwritten { rule, capacity } => {
                write!(
                    f,
                    "\"{rule}\" could not write all that it should: {}",
                    Error::Full(*capacity)
                )
            }
            Self::SteppedAside { rule, capacity } => {
                write!(f, "\"{rule}\" steps aside: {}", Error::Full(*capacity))
            }
            Self::OtherLine { previewed, spoken } => write!(
                f,
                "\"{spoken}\" is spoken in place of the previewed \"{previewed}\", which has since been used or changed"
            ),
            Self::RecordingStopped(why) => write!(f, "recording has stopped: {why}"),
            Self::Library(message) => f.write_str(message),
            Self::OtherBuild(database) => {
                write!(f, "the server has a build of \"{database}\" that is not mounted here")
            }
            Self::RuleClash { database, other, rule } => write!(
                f,
                "\"{database}\" and \"{other}\" both have a rule \"{rule}\", so they share its once and cooldown; rename one, or write replace"
            ),
            Self::LineClash { database, other, line } => write!(
                f,
                "\"{database}\" and \"{other}\" give the id \"{line}\" to different lines, so the id alone finds only the first's; rename one"
            ),
        }
    }
}
