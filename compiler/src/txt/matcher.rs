//! Compiles a matcher, such as `!=dog` or `>0,<=.5`, to a test.

use super::mapbase::{BIT_FLAGS, is_pattern};
use super::{Parser, lexer::FLAGS, lexer::Token};
use crate::model::Role::Reads;
use crate::model::{Dialect, Place, Symbol, Test};
use crate::reader::is_member_name;
use sayso_kernel::number::{reading, whole_decimal};
use std::ops::{Bound, RangeBounds};

impl Parser<'_, '_> {
    pub(super) fn matcher(&mut self, key: String, matcher: Token<'_>) -> Test {
        let at = matcher.at;
        if matcher.text.contains(BIT_FLAGS) {
            if self.is(Dialect::Mapbase) {
                return self.bit_test(key, matcher);
            }
            self.only_in_mapbase(at, "a bit mask", "& and ~ are ordinary characters");
        }
        let (mut low, mut high, mut plain) = (Bound::Unbounded, Bound::Unbounded, 0);
        for clause in matcher.text.split(',') {
            self.reader.count_parts(1, at);
            let bound = match clause {
                _ if clause.contains('>') => &mut low,
                _ if clause.contains('<') => &mut high,
                _ => {
                    plain += 1;
                    continue;
                }
            };
            let operand = clause.replace(FLAGS, "");
            let number =
                self.member(clause, &operand, at).unwrap_or_else(|| self.number(&operand, at));
            *bound = if clause.contains('=') {
                Bound::Included(number)
            } else {
                Bound::Excluded(number)
            };
        }
        let is_range = (low, high) != (Bound::Unbounded, Bound::Unbounded);
        if plain > usize::from(!is_range) {
            let counts = if is_range {
                "only the parts with < or > count"
            } else {
                "only the last part counts"
            };
            self.reader
                .warning(at, "ignored-clause", format!("a comma does not mean \"or\": {counts}"))
                .help(
                    "for a choice, define a criterion for each value and list them in a composite",
                );
        }
        if is_range {
            let if_missing = (low, high).contains(&0.0);
            return Test::Number { key, low, high, negated: false, if_missing, reads_words: true };
        }
        self.equality(key, matcher.text.rsplit(',').next().unwrap_or_default(), at)
    }

    fn equality(&mut self, key: String, clause: &str, at: Place) -> Test {
        let (operand, negated) = (clause.replace(FLAGS, ""), clause.contains('!'));
        let number = match self.member(clause, &operand, at) {
            Some(value) => value,
            None if operand.is_empty() => 0.0,
            None if whole_decimal(&operand).is_some() || reading(&operand) != 0.0 => {
                self.reader.check_exact(&operand, at);
                self.number(&operand, at)
            }
            None if self.is(Dialect::Mapbase) && is_pattern(&operand) => {
                return Test::Pattern { key, pattern: self.pattern(&operand, at), negated };
            }
            None => {
                if is_pattern(&operand) {
                    self.only_in_mapbase(
                        at,
                        "a wildcard or regular expression",
                        "it matches only its own text",
                    );
                }
                if !is_member_name(&operand) {
                    let role = Reads(Symbol::value_of(&key));
                    self.record_as(clause.trim_matches(FLAGS), &operand, role);
                }
                return Test::Word {
                    key,
                    words: vec![self.word(&operand, at)],
                    negated,
                    if_missing: negated,
                };
            }
        };
        let (only, if_missing) = (Bound::Included(number), negated && number != 0.0);
        Test::Number { key, low: only, high: only, negated, if_missing, reads_words: true }
    }

    /// The value of the enumeration's member that `operand` names: `clause` without its signs.
    pub(super) fn member(&mut self, clause: &str, operand: &str, at: Place) -> Option<f32> {
        if !is_member_name(operand) {
            return None;
        }
        self.record_as(clause.trim_matches(FLAGS), operand, Reads(Symbol::Member));
        let value = self.reader.find_member(operand);
        if value.is_none() {
            self.reader.warning(
                at,
                "unknown-member",
                format!("no enumeration above defines {operand}, so it stays a word"),
            );
        }
        value
    }
}
