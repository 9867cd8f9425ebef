//! What an explanation holds. It owns its text, and each part prints itself in a writer's words.

use super::{BlockingLine, Hindrance};
use crate::clock::Time;
use crate::error::Capacity;
use crate::facts::Layer;
use alloc::{string::String, vec::Vec};
use sayso_kernel::Score;

/// Why a query got the answer that it did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// When the query was made.
    pub time: Time,
    /// The name of who was asked.
    pub speaker: Option<String>,
    /// What about.
    pub concept: Option<String>,
    /// The line that the winner picks.
    pub line: Option<LineReport>,
    /// Until when the speaker keeps quiet about this concept, whatever rule wins.
    pub quiet_until: Option<Time>,
    /// Whom the line must wait for or give way to.
    pub in_the_way: Option<BlockingLine>,
    /// Every rule that matches, up to 10,000: the winner, if there is one, and then by score.
    pub matches: Vec<RuleReport>,
    /// The rules for this concept that fail the fewest tests: this speaker's, then other
    /// speakers', then those written for any concept.
    pub misses: Vec<RuleReport>,
    /// Every fact of every layer, first layer first.
    pub facts: Vec<FactReport>,
}

impl Explanation {
    /// The rule that wins.
    pub fn winner(&self) -> Option<&RuleReport> {
        self.matches.first().filter(|rule| rule.verdict == Verdict::Won)
    }
}

/// A line that a rule picks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineReport {
    /// Its id, as written.
    pub name: String,
    /// Its text, which may be empty.
    pub text: String,
}

/// How one rule fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RuleReport {
    /// Its identity.
    pub id: u64,
    /// Its name.
    pub name: String,
    /// The name of its database.
    pub database: String,
    /// `file:line:column`, unless the database is stripped.
    pub location: Option<String>,
    /// Whether it won, or why not.
    pub verdict: Verdict,
    /// If it won, what keeps it from being spoken all the same.
    pub hindrance: Option<Hindrance>,
    /// Its score, or if it does not match, what its passing criteria add up to.
    pub score: Score,
    /// The rule states its score, rather than adding it up.
    pub score_is_forced: bool,
    /// Its criteria, as written.
    pub criteria: Vec<CriterionReport>,
}

impl RuleReport {
    /// The required criteria that failed.
    pub fn failures(&self) -> impl Iterator<Item = &CriterionReport> {
        self.criteria.iter().filter(|criterion| criterion.required && !criterion.passed)
    }
}

/// Whether a rule won, or why not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It won.
    Won,
    /// It scored as much as the winner, and lost the draw.
    Tied {
        /// The winner's name.
        by: String,
    },
    /// It matched, but another scored more.
    Outscored {
        /// The winner's name.
        by: String,
        /// The winner's score.
        score: Score,
    },
    /// A required criterion failed.
    Failed,
    /// Nothing failed, but its weights add up to nothing.
    ScoresNothing,
    /// It is said once, and has been.
    Spent,
    /// It was said too lately.
    CoolingDown {
        /// When it may be said again.
        until: Time,
    },
    /// All its groups are exhausted.
    OutOfLines,
    /// The talk that it began is waiting to go on.
    KeepingPlace,
    /// It has lines that would be left, if their conditions held.
    NoLineFits,
    /// It takes part only some of the time, and not this time.
    LostToChance,
    /// A game-defined test failed.
    FailedGameTest {
        /// The test's name.
        test: String,
    },
    /// It needs a game-defined test that the game does not have.
    UnknownGameTest {
        /// The test's name.
        test: String,
    },
    /// It needs more room than is left in this capacity, and the game has such rules step aside.
    NoRoom(Capacity),
    /// Another database replaces it or switches it off.
    SwitchedOff {
        /// That database's name.
        by: String,
    },
    /// Its region applies only to the speakers in another place.
    #[non_exhaustive]
    OtherPlace {
        /// That place.
        place: String,
    },
}

impl Verdict {
    /// A stable name for the kind of verdict, such as `cooling-down`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Won => "won",
            Self::Tied { .. } => "tied",
            Self::Outscored { .. } => "outscored",
            Self::Failed => "failed",
            Self::ScoresNothing => "scores-nothing",
            Self::Spent => "spent",
            Self::CoolingDown { .. } => "cooling-down",
            Self::OutOfLines => "out-of-lines",
            Self::NoLineFits => "no-line-fits",
            Self::KeepingPlace => "keeping-place",
            Self::LostToChance => "lost-to-chance",
            Self::FailedGameTest { .. } => "failed-game-test",
            Self::UnknownGameTest { .. } => "unknown-game-test",
            Self::NoRoom(_) => "no-room",
            Self::SwitchedOff { .. } => "switched-off",
            Self::OtherPlace { .. } => "other-place",
        }
    }
}

/// How one criterion fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CriterionReport {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// What it tests, as `.say` would write it: `health<0.3`.
    pub test: String,
    /// `file:line:column`, unless the database is stripped.
    pub location: Option<String>,
    /// Its rule is out if it fails.
    pub required: bool,
    /// Whether it passed.
    pub passed: bool,
    /// What it adds to its rule's score.
    pub score: Score,
    /// The facts that it looked at.
    pub found: Vec<FactReport>,
    /// If it failed though some of its tests passed, the first eight that failed.
    #[doc(hidden)]
    pub blamed: Vec<String>,
}

impl CriterionReport {
    /// Whether it looked at `key`.
    #[doc(hidden)]
    pub fn tests(&self, key: &str) -> bool {
        self.found.iter().any(|fact| fact.key.eq_ignore_ascii_case(key))
    }
}

/// A fact, and where it came from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FactReport {
    /// Its key.
    pub key: String,
    /// Its value, unless it is missing.
    pub value: Option<String>,
    /// Its layer, unless it is missing.
    pub layer: Option<Layer>,
    /// An earlier layer has the same key, so rules do not see this one.
    pub hidden: bool,
    /// For memory, the rule that wrote it, unless the game did.
    pub written_by: Option<String>,
    /// For memory, when it was written.
    pub written_at: Option<Time>,
    /// For memory, when it will be forgotten, if ever.
    pub expires_at: Option<Time>,
}
