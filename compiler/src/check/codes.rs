//! Every kind of finding, but for errors, which keep a database from being built.

use crate::Severity::{self, Note, Warning};

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Code {
    /// As in [`Diagnostic::code`](crate::Diagnostic::code). It never changes.
    pub name: &'static str,
    /// A warning is probably a bug. A note is often harmless.
    pub severity: Severity,
    /// What it means, in a few words.
    pub summary: &'static str,
}

const fn code(name: &'static str, severity: Severity, summary: &'static str) -> Code {
    Code { name, severity, summary }
}

/// In the order that they are reported: those that most surely cost a line come first.
pub const CODES: &[Code] = &[
    code("never-matches", Warning, "a rule that no facts can satisfy"),
    code("stray-character", Warning, "a quote, blank or the like in a key or word"),
    code("unanswered-followup", Warning, "a followup whose concept has no rule"),
    code("wrong-respondent", Warning, "a followup to a speaker with no rule for it"),
    code("never-wins", Warning, "a rule that another always outscores"),
    code("misspelt", Warning, "a name one slip away from a common one"),
    code("outside-schema", Warning, "a test of something the game never sends"),
    code("wrong-speaker", Warning, "one speaker's rule with another's line"),
    code("wrong-flag", Warning, "a rule that tests one flag and sets another"),
    code("followup-loop", Warning, "followups that go round without end"),
    code("missing-asset", Warning, "a file that the assets folder lacks"),
    code("duplicate-rule", Warning, "a rule with another's criteria and lines"),
    code("written-twice", Warning, "a write-back that the same rule overwrites"),
    code("late-point-of-no-return", Warning, "a point of no return over 1.5 s into its beat"),
    code("never-written", Warning, "memory that rules test and never write"),
    code("unknown-code", Warning, "an allow comment that misspells its code"),
    code("never-tested", Note, "memory that rules write and never test"),
    code("same-criteria", Note, "two rules that always tie"),
    code("repeated-line", Note, "a line that is in its group twice"),
    code("unused-group", Note, "a group that no rule uses"),
    code("unused-criterion", Note, "a criterion that no rule uses"),
];

impl Code {
    /// The code of that name, in any letter case.
    pub fn find(name: &str) -> Option<&'static Self> {
        CODES.get(Self::rank(name))
    }

    pub(super) fn rank(name: &str) -> usize {
        CODES.iter().position(|code| code.name.eq_ignore_ascii_case(name)).unwrap_or(CODES.len())
    }
}
