//! Criteria: comparisons, names, and `or`, `and` and `not`.

use super::lexer::Kind;
use super::parser::{AFTER_A_KEY, Keywords, Parser};
use super::values::with_plain_minus;
use crate::limits::MAX_COMPOSITE_DEPTH;
use crate::model::Role::Reads;
use crate::model::{CriterionId, Place, Symbol, Test};
use crate::reader::{Condition, Name, Parsed, Usage, is_member_name};
use sayso_kernel::number::whole_decimal;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

const ORDERINGS: Keywords = &["<", "<=", ">", ">="];

/// Words with a meaning among criteria.
pub(super) const CONNECTIVES: Keywords = &["and", "or", "not", "is", "weight"];

/// One end of a range: a number, or an enumeration's member whose value is filled in later.
#[derive(Clone)]
struct Limit {
    number: f32,
    member: Option<Name>,
}

fn number_test(key: &str, low: Bound<Limit>, high: Bound<Limit>, negated: bool) -> Condition {
    let member = |bound: &Bound<Limit>| match bound {
        Included(limit) | Excluded(limit) => limit.member.clone(),
        Unbounded => None,
    };
    let members = [member(&low), member(&high)];
    // Games pass a member by its name, which is a word.
    let reads_words = members.iter().any(Option::is_some);
    let (low, high) = (low.map(|limit| limit.number), high.map(|limit| limit.number));
    Condition::Enumerated(
        Test::Number { key: key.to_owned(), low, high, negated, if_missing: false, reads_words },
        members,
    )
}

/// Passes if the fact is there, whatever it is.
pub(super) fn presence(key: &str, is_present: bool) -> Condition {
    Condition::Test(Test::Word {
        key: key.to_owned(),
        words: Vec::new(),
        negated: is_present,
        if_missing: !is_present,
    })
}

impl Parser<'_, '_> {
    /// One or more criteria, each with any `weight`, up to the end of the statement or one of `until`.
    pub fn criteria(&mut self, required: bool, until: Keywords) -> Parsed<Vec<CriterionId>> {
        let mut criteria = Vec::new();
        loop {
            let start = self.token.at;
            let condition = self.condition()?;
            let at = self.since(start);
            let usage = Usage { weight: self.criterion_weight()?, required: Some(required) };
            criteria.push(self.reader.add_criterion(condition, usage, at));
            self.eat(",");
            if self.at_statement_end() || self.at_keyword(until) {
                return Ok(criteria);
            }
        }
    }

    pub(super) fn criterion_weight(&mut self) -> Parsed<Option<crate::model::Score>> {
        if !self.at_keyword(&["weight"]) {
            return Ok(None);
        }
        self.advance();
        self.weight().map(Some)
    }

    /// One criterion.
    pub fn condition(&mut self) -> Parsed<Condition> {
        self.either(0)
    }

    fn either(&mut self, depth: usize) -> Parsed<Condition> {
        let members = self.joined(|parser| parser.both(depth), |parser| parser.eat("or"))?;
        Ok(members.unwrap_or_else(|members| Condition::Test(Test::Any { members, negated: false })))
    }

    fn both(&mut self, depth: usize) -> Parsed<Condition> {
        // Inside brackets, criteria that stand side by side must all hold, as they must outside.
        let goes_on = |parser: &mut Self| {
            parser.eat("and")
                || depth > 0 && !parser.at_line_end() && !parser.token.is_any(&["or", ")"])
        };
        let members = self.joined(|parser| parser.negation(depth), goes_on)?;
        Ok(members.unwrap_or_else(|members| Condition::Test(Test::All { members, negated: false })))
    }

    /// The only member, or else the ids of several.
    fn joined(
        &mut self,
        member: impl Fn(&mut Self) -> Parsed<Condition>,
        goes_on: impl Fn(&mut Self) -> bool,
    ) -> Parsed<Result<Condition, Vec<CriterionId>>> {
        let mut members = Vec::new();
        loop {
            let start = self.token.at;
            let condition = member(self)?;
            let at = self.since(start);
            let is_last = !goes_on(self);
            if is_last && members.is_empty() {
                return Ok(Ok(condition));
            }
            members.push(self.reader.add_criterion(condition, Usage::default(), at));
            if is_last {
                return Ok(Err(members));
            }
        }
    }

    fn negation(&mut self, depth: usize) -> Parsed<Condition> {
        let mut is_negated = false;
        while self.eat("not") {
            is_negated = !is_negated;
        }
        let start = self.token.at;
        let mut condition = self.simple_condition(depth)?;
        match &mut condition {
            _ if !is_negated => {}
            Condition::Named { negated, .. }
            | Condition::Test(Test::Any { negated, .. } | Test::All { negated, .. }) => {
                *negated = !*negated
            }
            _ => {
                let members =
                    vec![self.reader.add_criterion(condition, Usage::default(), self.since(start))];
                condition = Condition::Test(Test::Any { members, negated: true });
            }
        }
        Ok(condition)
    }

    fn simple_condition(&mut self, depth: usize) -> Parsed<Condition> {
        let start = self.token.at;
        if self.eat("(") {
            if depth == MAX_COMPOSITE_DEPTH {
                return self
                    .reader
                    .error(
                        start,
                        "limit",
                        format!("brackets are nested more than {MAX_COMPOSITE_DEPTH} deep"),
                    )
                    .fail();
            }
            let condition = self.either(depth + 1)?;
            return self.expect(")").map(|()| condition);
        }
        let is_key = self.ahead(1).is_any(AFTER_A_KEY);
        if self.at_limit() && self.ahead(1).is_any(ORDERINGS) {
            return self.between();
        }
        if self.at_number() || !is_key && self.token.is_any(CONNECTIVES) {
            return self
                .expected("a criterion")
                .help("write a criterion's name, or a test such as health<0.3")
                .fail();
        }
        let symbol = if is_key { Symbol::Key } else { Symbol::Criterion };
        let name = self.name("a criterion", Reads(symbol))?;
        if let Kind::Bad(_) = self.token.kind {
            return self.expected("a comparison").fail();
        }
        if is_key {
            self.comparison(&name.text)
        } else {
            Ok(Condition::Named { name, negated: false })
        }
    }

    fn comparison(&mut self, key: &str) -> Parsed<Condition> {
        let sign = self.advance();
        if sign.is("is") {
            let is_negated = self.eat("not");
            if !self.token.is_any(&["missing", "present"]) {
                return self
                    .expected("\"missing\" or \"present\"")
                    .help(format!("to test its value, write {key}=VALUE"))
                    .fail();
            }
            return Ok(presence(key, self.advance().is("present") != is_negated));
        }
        if sign.is_any(ORDERINGS) {
            let bound = self.bound(sign.text)?;
            let (low, high) =
                if sign.text.starts_with('>') { (bound, Unbounded) } else { (Unbounded, bound) };
            return Ok(number_test(key, low, high, false));
        }
        if !sign.is_any(&["=", "!="]) {
            let message = format!("{} changes memory, and does not test it", sign.text);
            return self
                .reader
                .error(sign.at, "syntax", message)
                .help("test with =, or move this to a \"remember\" statement")
                .fail();
        }
        self.equality(key, sign.is("!="))
    }

    fn at_limit(&self) -> bool {
        self.token.is_name()
            && (is_member_name(self.token.text)
                || whole_decimal(&with_plain_minus(self.token.text)).is_some())
    }

    fn limit(&mut self) -> Parsed<Limit> {
        if !self.at_limit() {
            let help = match self.token.is("{") {
                true => "a fact cannot be compared with another; have the game send the difference",
                false => "only plain numbers, such as 3 or 0.25, have an order",
            };
            return self.expected("a number").help(help).fail();
        }
        let name =
            self.name_if("a number", |text| is_member_name(text).then_some(Reads(Symbol::Member)))?;
        if is_member_name(&name.text) {
            return Ok(Limit { number: 0.0, member: Some(name) });
        }
        Ok(Limit { number: self.finite(&with_plain_minus(&name.text), name.at)?, member: None })
    }

    fn bound(&mut self, sign: &str) -> Parsed<Bound<Limit>> {
        self.limit().map(if sign.ends_with('=') { Included } else { Excluded })
    }

    /// `0.3<health<=0.7`, either way round, or its first half.
    fn between(&mut self) -> Parsed<Condition> {
        let start = self.token.at;
        let limit = self.limit()?;
        let sign = self.advance().text;
        let first = if sign.ends_with('=') { Included(limit) } else { Excluded(limit) };
        let key = self.name("a key", Reads(Symbol::Key))?;
        let rises = sign.starts_with('<');
        let second = match self.token.is_any(ORDERINGS) {
            true => self
                .one_of(if rises { &ORDERINGS[..2] } else { &ORDERINGS[2..] })
                .and_then(|sign| self.bound(sign))?,
            false => Unbounded,
        };
        let (low, high) = if rises { (first, second) } else { (second, first) };
        self.range(&key.text, low, high, false, start)
    }

    fn range(
        &mut self,
        key: &str,
        low: Bound<Limit>,
        high: Bound<Limit>,
        negated: bool,
        start: Place,
    ) -> Parsed<Condition> {
        let holds_some = match (&low, &high) {
            (Included(a) | Excluded(a), Included(b) | Excluded(b))
                if a.member.is_none() && b.member.is_none() =>
            {
                a.number < b.number
                    || a.number == b.number && matches!((&low, &high), (Included(_), Included(_)))
            }
            _ => true,
        };
        self.in_order(holds_some, start).map(|()| number_test(key, low, high, negated))
    }

    /// What follows `=` or `!=`: words, numbers and ranges, with `|` between them.
    pub fn equality(&mut self, key: &str, negated: bool) -> Parsed<Condition> {
        let start = self.token.at;
        let (mut words, mut ranges) = (Vec::new(), Vec::new());
        loop {
            match self.at_limit() || self.token.is("{") {
                true => ranges.push(self.number_or_range(key, negated)?),
                false => words.push(self.word_to_match(key)?),
            }
            if !self.eat("|") {
                break;
            }
        }
        let at = self.since(start);
        let has_words = !words.is_empty();
        let words =
            Condition::Test(Test::Word { key: key.to_owned(), words, negated, if_missing: false });
        if has_words && negated && !ranges.is_empty() {
            // A word fails every number test, so "none of the numbers" has to be said as a whole.
            for range in &mut ranges {
                if let Condition::Enumerated(Test::Number { negated, .. }, _) = range {
                    *negated = false;
                }
            }
            ranges = vec![Condition::Test(Test::Any {
                members: self.members(ranges, at),
                negated: true,
            })];
        }
        ranges.extend(has_words.then_some(words));
        Ok(match <[Condition; 1]>::try_from(ranges) {
            Ok([only]) => only,
            Err(several) if negated => {
                Condition::Test(Test::All { members: self.members(several, at), negated: false })
            }
            Err(several) => {
                Condition::Test(Test::Any { members: self.members(several, at), negated: false })
            }
        })
    }

    fn members(&mut self, conditions: Vec<Condition>, at: Place) -> Vec<CriterionId> {
        conditions
            .into_iter()
            .map(|condition| self.reader.add_criterion(condition, Usage::default(), at))
            .collect()
    }

    fn number_or_range(&mut self, key: &str, negated: bool) -> Parsed<Condition> {
        let first = self.token;
        let low = self.limit()?;
        self.reader.count_parts(16, first.at);
        let high = if self.eat("..") {
            self.limit()?
        } else {
            self.reader.check_exact(first.text, first.at);
            low.clone()
        };
        self.range(key, Included(low), Included(high), negated, first.at)
    }

    fn word_to_match(&mut self, key: &str) -> Parsed<String> {
        if self.token.kind == Kind::Text && self.token.text.is_empty() {
            return self
                .expected("a value")
                .help(format!("an empty fact is missing: write \"{key} is missing\""))
                .fail();
        }
        if self.token.kind == Kind::Word && self.ahead(1).is_any(&["=", "!=", "<", "<=", ">", ">="])
        {
            return self
                .reader
                .error(self.token.at, "syntax", format!("the test of \"{key}\" has no value"))
                .fail();
        }
        Ok(self.name("a value", Reads(Symbol::value_of(key)))?.text)
    }
}
