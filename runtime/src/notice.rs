//! What the runtime tells the game when something goes amiss.

use core::fmt;

/// Something that went amiss, though no call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// A rule uses a game-defined test of this name, which the game does not have.
    UnknownTest(&'a str),
    /// Followups with no time between them kept coming, and were stopped at this concept.
    FollowupLoop(&'a str),
    /// An interrupted beat, or a request that waited, on this concept was given up.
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
