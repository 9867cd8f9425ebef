//! What Mapbase adds: bit tests, patterns, operators in write-backs, targets, and lines' lengths.

use super::{Parser, lexer::Token};
use crate::model::{Constant, Dialect, FieldValue, Line, Operand, Place, Target, Test, WriteOp};
use crate::regex::{self, MAX_TABLE_BYTES, Refusal};
use sayso_kernel::pattern::bits_of;

/// How long a `print` takes for each byte.
const PRINT_TIME: u64 = 100_000;
/// What compiling a regular expression counts for, so that the limit on parts bounds the time.
const REGEX_PARTS: usize = 4096;

pub(super) const BIT_FLAGS: [char; 2] = ['&', '~'];

pub(super) fn is_pattern(operand: &str) -> bool {
    operand.contains(['*', '?']) || operand.starts_with(regex::PREFIX)
}

/// The sign and digits that `text` starts with, and whether they are all of it.
fn leading_integer(text: &str) -> (i64, bool) {
    let text = text.trim_matches(|c| c <= ' ');
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let values = digits.bytes().map_while(|byte| char::from(byte).to_digit(10));
    let size =
        values.clone().fold(0i64, |n, digit| n.saturating_mul(10).saturating_add(digit.into()));
    (if text.starts_with('-') { -size } else { size }, values.count() == digits.len().max(1))
}

impl Parser<'_, '_> {
    /// A warning for one use of something of Mapbase's, if no dialect was named.
    pub(super) fn only_in_mapbase(&mut self, at: Place, construct: &str, outcome: &str) {
        if self.reader.dialect.is_none() {
            self.reader.note_sign(Dialect::Mapbase, at);
            let message =
                format!("{construct} is from Mapbase, whose dialect was not named: {outcome}");
            self.reader.warning(at, "mapbase", message);
        }
    }

    fn integer(&mut self, text: &str, at: Place) -> i64 {
        let (number, is_whole) = leading_integer(text);
        if !is_whole {
            let message = format!(
                "\"{text}\" is not a whole number in decimal digits, so it is read as {number}"
            );
            self.reader.warning(at, "not-a-number", message);
        }
        number
    }

    pub(super) fn bit_test(&mut self, key: String, matcher: Token<'_>) -> Test {
        let (at, clause) = (matcher.at, matcher.text.rsplit(',').next().unwrap_or_default());
        if clause != matcher.text {
            let message = "in a bit test only the last part counts, and bounds are ignored";
            self.reader.warning(at, "ignored-clause", message).help("write two criteria");
        }
        let operand = clause.replace(super::lexer::FLAGS, "").replace(BIT_FLAGS, "");
        let is_flag = |c| super::lexer::FLAGS.contains(&c) || BIT_FLAGS.contains(&c);
        let mask = match self.member(clause.trim_matches(is_flag), &operand, at) {
            Some(value) => bits_of(value),
            None if crate::reader::is_member_name(&operand) => 0,
            None => self.integer(&operand, at) as u32,
        };
        Test::Bits { key, mask, negated: clause.contains(['!', '~']) }
    }

    /// Warns if it is one that can match nothing.
    pub(super) fn pattern(&mut self, written: &str, at: Place) -> String {
        let pattern = self.word(written, at);
        let Some(expression) = pattern.strip_prefix(regex::PREFIX) else {
            if pattern.starts_with("???") {
                self.reader
                    .warning(at, "pattern", "a pattern that starts with ??? matches nothing")
                    .help("for any three bytes, write the regular expression @/...");
            }
            return pattern;
        };
        self.reader.count_parts(REGEX_PARTS, at);
        let (problem, help) = match regex::table(expression) {
            Ok(_) => return pattern,
            Err(Refusal::Invalid) => (
                "is not valid".to_owned(),
                "a matcher loses each of < > = ! & ~, and all up to its last comma, so it can hold no lookahead and no {2,3}",
            ),
            Err(Refusal::Backreference) => (
                "has a backreference, which sayso cannot compile".to_owned(),
                "list the choices with |, or compare two facts in a .say rule",
            ),
            Err(Refusal::TooLarge) => (
                format!("needs a table of more than {} KB", MAX_TABLE_BYTES >> 10),
                "use smaller counts, or split it among the members of a composite",
            ),
        };
        let message =
            format!("the regular expression \"{expression}\" {problem}, so it matches nothing");
        self.reader.warning(at, "pattern", message).help(help);
        pattern
    }

    /// What a write-back's value does, if it starts with an operator.
    pub(super) fn operator(&mut self, value: &str, at: Place) -> Option<WriteOp> {
        let (op, long): (fn(Operand) -> WriteOp, _) = match value.bytes().next()? {
            b'+' => (WriteOp::Add, "++"),
            b'-' => (WriteOp::Subtract, "--"),
            b'*' => (WriteOp::Multiply, "**"),
            b'/' => (WriteOp::Divide, "/="),
            // A pattern can tell `02` from `2`.
            b'0' if value[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                return Some(WriteOp::Set(Operand::Constant(Constant::Word(self.word(value, at)))));
            }
            _ => return None,
        };
        Some(match value.strip_prefix(long) {
            Some("") => WriteOp::Set(Operand::Constant(Constant::Word(value.to_owned()))),
            amount => {
                let amount = self.integer(amount.unwrap_or(&value[1..]), at);
                op(Operand::Constant(Constant::Number(amount as f32)))
            }
        })
    }

    /// The target that a pattern, or a name that starts with `!`, stands for.
    pub(super) fn entity(&mut self, token: Token<'_>) -> Option<Target> {
        if token.among(&["!activator", "!caller"]).is_some() {
            let message = format!("{} finds nobody in a response", token.text);
            self.reader
                .warning(token.at, "no-effect", message)
                .help("name the speaker, or write subject or from");
            return Some(Target::Pattern("???".into()));
        }
        match token.text {
            _ if token.is("!self") => Some(Target::Issuer),
            name if name.starts_with('!') => Some(Target::Fact(self.word(name, token.at))),
            name => is_pattern(name).then(|| Target::Pattern(self.pattern(name, token.at))),
        }
    }
}

/// Where `fire` is aimed at whoever a fact names, the value of that fact.
pub(super) fn fired_entity(target: Token<'_>) -> Option<FieldValue> {
    target.among(&["subject", "from"]).map(|key| FieldValue::Fact(key.into()))
}

/// A `print` keeps its speaker busy for as long as it takes to read.
pub(super) fn time_print(line: &mut Line) {
    let options = &mut line.options;
    options.duration = Some(PRINT_TIME * line.name.len() as u64);
    (options.timed, options.passing) = (true, line.name.is_empty());
}
