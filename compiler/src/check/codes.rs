//! Every kind of finding, but for errors, which keep a database from being built.

use crate::diagnostic::Severity::{self, Note, Warning};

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
#[rustfmt::skip]
pub const CODES: &[Code] = &[
    code("needs-game", Warning, "rules that are only a part of a game's"),
    code("unreplaced-file", Warning, "an add-on's file that does not take the game's place"),
    code("dialect", Warning, "scripts that look like a dialect that was not named"),
    code("missing-include", Warning, "an include of a file that is not there"),
    code("forbidden-include", Warning, "an include from outside the project"),
    code("unreadable-file", Warning, "an include that cannot be read"),
    code("unknown-criterion", Warning, "a criterion that is not defined"),
    code("unknown-group", Warning, "a group that is not defined"),
    code("never-matches", Warning, "a rule that no facts can satisfy"),
    code("forgotten-criteria", Warning, "names of criteria without their keyword"),
    code("unreachable-point", Warning, "a quest's point that can never succeed"),
    code("never-ends", Warning, "a clip that plays forever, with nothing to end it"),
    code("seam", Warning, "a clip that can follow one that ends in another pose"),
    code("no-reaction", Warning, "a pose from which a branch has no clip"),
    code("long-wait", Warning, "a clip that can keep a reaction waiting past its limit"),
    code("fork", Warning, "a change that some ways through a strategy make and others do not"),
    code("unknown-story-fact", Warning, "a test of a quest, point or status that does not exist"),
    code("stray-character", Warning, "a quote, blank or the like in a key, word or path"),
    code("member-as-word", Warning, "an enumeration's member without its brackets"),
    code("key-as-word", Warning, "a fact's key where a value belongs"),
    code("not-a-name", Warning, "a list or a placeholder, read as one name"),
    code("unknown-speaker", Warning, "a line or followup for a misspelt speaker"),
    code("unanswered-followup", Warning, "a followup whose concept has no rule"),
    code("unanswered-concept", Warning, "a declared concept that has no rule"),
    code("incomplete-then", Warning, "a followup that lacks a part"),
    code("never-wins", Warning, "a rule that another always outscores"),
    code("no-concept", Warning, "a rule that can answer any concept"),
    code("missing-brace", Warning, "a block with no opening brace"),
    code("unclosed-brace", Warning, "a block with no closing brace"),
    code("unclosed-quote", Warning, "text with no closing quote"),
    code("stray-quote", Warning, "a quote in the middle of a word"),
    code("odd-character", Warning, "a curly quote, or a space that parts no words"),
    code("unknown-keyword", Warning, "a word that means nothing where it stands"),
    code("missing-argument", Warning, "a keyword without its name or value"),
    code("missing-matcher", Warning, "a key with nothing to compare it to"),
    code("several-matchers", Warning, "one criterion with several keys"),
    code("ignored-clause", Warning, "part of a matcher that has no effect"),
    code("malformed-write", Warning, "a write-back that is not KEY:VALUE"),
    code("unknown-member", Warning, "an enumeration member that is not defined"),
    code("cycle", Warning, "groups that refer to each other"),
    code("mapbase", Warning, "something that only Mapbase understands"),
    code("pattern", Warning, "a pattern that can match nothing"),
    code("wrong-encoding", Warning, "bytes that mean nothing in the file's encoding"),
    code("unknown-encoding", Warning, "text that is not UTF-8, and may be garbled"),
    code("skipped-lines", Warning, "lines with no headings above them"),
    code("unknown-column", Warning, "an ignored column that looks meant for sayso"),
    code("unclear-column", Warning, "a column that seems to hold something else"),
    code("swallowed-rows", Warning, "rows inside a cell whose quote is left open"),
    code("split-rule", Warning, "a row that stands apart, and so plays more often"),
    code("unclear-number", Warning, "a payload field that may be meant as another number"),
    code("skipped-row", Warning, "a row with only one cell"),
    code("split-text", Warning, "a line cut short by a comma outside quotes"),
    code("changed-cell", Warning, "a cell that the spreadsheet has altered"),
    code("misspelt", Warning, "a name one slip away from a common one"),
    code("outside-schema", Warning, "a test of something the game never sends"),
    code("wrong-respondent", Warning, "a followup to a speaker with no rule for it"),
    code("wrong-speaker", Warning, "one speaker's rule with another's line"),
    code("wrong-flag", Warning, "a rule that tests one flag and sets another"),
    code("followup-loop", Warning, "followups that go round for ever"),
    code("missing-asset", Warning, "a file or audio event that the assets lack"),
    code("missing-take", Warning, "a recording that an actor still owes"),
    code("unvoiced-variant", Warning, "a dubbed line with variants and one recording"),
    code("stale-translation", Warning, "a translation of an older text"),
    code("different-placeholders", Warning, "a translation that lacks or adds a placeholder"),
    code("unknown-choice", Warning, "a variant for a fact or word that is never sent"),
    code("missing-plural", Warning, "a plural without a form that its language has"),
    code("overlong", Warning, "a text or translation past its length limit"),
    code("missing-translation", Warning, "a text with no translation"),
    code("missing-id", Warning, "lines of a draft, which cannot be built"),
    code("not-for-each", Warning, "memory that was meant to be kept for each, and is not"),
    code("never-written", Warning, "memory that rules test and never write"),
    code("written-twice", Warning, "a write-back that the same rule overwrites"),
    code("late-point-of-no-return", Warning, "a point of no return over 1.5 s into its beat"),
    code("broken-mark", Warning, "a mistyped [!] in a line's text"),
    code("not-rare", Warning, "a line that is not heard as seldom as was meant"),
    code("duplicate-rule", Warning, "a rule with another's criteria and lines"),
    code("repeated-name", Warning, "two definitions with one name"),
    code("unknown-rule", Warning, "replacing a rule that the base lacks"),
    code("unused-value", Warning, "a value in a list that no template needs"),
    code("not-a-number", Warning, "a word where a number belongs"),
    code("out-of-range", Warning, "a number outside its range"),
    code("large-integer", Warning, "a whole number too large to be exact"),
    code("conflict", Warning, "options that contradict each other"),
    code("option-of-rule", Warning, "a rule's option written as if it were one line's"),
    code("option-as-field", Warning, "an option written as a payload field"),
    code("no-effect", Warning, "a keyword that does nothing where it stands"),
    code("no-rules", Warning, "sources with no rule"),
    code("unknown-code", Warning, "an allow comment that misspells its code"),
    code("more-warnings", Warning, "too many warnings to show"),
    code("unincluded-file", Note, "a script that nothing includes"),
    code("unchecked-asset", Note, "audio that could not be looked for"),
    code("unchecked-choice", Note, "a variant for a fact that nothing declares"),
    code("unused-translation", Note, "a translation whose id is not in the script"),
    code("dropped-mark", Note, "a translation that lacks its source's [!]"),
    code("unused-concept", Note, "a concept that the game sends and no rule answers"),
    code("uneven-weights", Note, "weights that change only the order of lines"),
    code("not-filled", Note, "a {key} in a line that does not say fill"),
    code("never-tested", Note, "memory that rules write and never test"),
    code("conditional-loop", Note, "followups that go round while facts hold"),
    code("same-criteria", Note, "two rules that always tie"),
    code("repeated-line", Note, "a line that is in its group twice"),
    code("unchecked-poses", Note, "a strategy with too many ways through it to check"),
    code("unused-behaviour", Note, "a behaviour that no strategy uses"),
    code("unused-clip", Note, "a clip that no behaviour plays"),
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
