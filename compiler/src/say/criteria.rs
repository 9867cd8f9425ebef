//! Criteria: comparisons, names, and `or`, `and` and `not`.

use super::lexer::Kind;
use super::parser::{AFTER_A_KEY, Keywords, Parser};
use super::values::with_plain_minus;
use crate::limits::MAX_COMPOSITE_DEPTH;
use crate::model::Role::Reads;
use crate::model::{CriterionId, Place, Relation, Symbol, Test};
use crate::reader::{Expression, Modifiers, Name, Parsed, help_with_brackets, is_member_name};
use sayso_kernel::number::whole_decimal;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

const ORDERINGS: Keywords = &["<", "<=", ">", ">="];

/// Words with a meaning among criteria.
pub(super) const CONNECTIVES: Keywords = &["and", "or", "not", "is", "weight"];

/// One end of a range: a number, or an enumeration's member whose value is filled in later.
#[derive(Clone)]
struct Endpoint {
    number: f32,
    member: Option<Name>,
}

fn number_test(
    key: &str,
    low: Bound<Endpoint>,
    high: Bound<Endpoint>,
    negated: bool,
) -> Expression {
    let member = |bound: &Bound<Endpoint>| match bound {
        Included(endpoint) | Excluded(endpoint) => endpoint.member.clone(),
        Unbounded => None,
    };
    let members = [member(&low), member(&high)];
    // Games pass a member by its name, which is a word.
    let reads_words = members.iter().any(Option::is_some);
    let (low, high) = (low.map(|endpoint| endpoint.number), high.map(|endpoint| endpoint.number));
    Expression::Enumerated(
        Test::Number { key: key.to_owned(), low, high, negated, if_missing: false, reads_words },
        members,
    )
}

/// `sign` is one of `=`, `!=` and the orderings.
fn comparison_of_facts(key: &str, sign: &str, other: String) -> Expression {
    let relation = Relation::ALL.into_iter().find(|relation| relation.sign() == sign);
    let relation = relation.unwrap_or(Relation::Equal);
    Expression::Test(Test::Compare { key: key.to_owned(), relation, other })
}

/// Passes if the fact is there, whatever it is.
pub(super) fn presence(key: &str, is_present: bool) -> Expression {
    Expression::Test(Test::Word {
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
            let expression = self.expression()?;
            let at = self.since(start);
            let modifiers =
                Modifiers { weight: self.criterion_weight()?, required: Some(required) };
            criteria.push(self.reader.add_criterion(expression, modifiers, at));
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
    pub fn expression(&mut self) -> Parsed<Expression> {
        self.disjunction(0)
    }

    fn disjunction(&mut self, depth: usize) -> Parsed<Expression> {
        let members = self.joined(|parser| parser.conjunction(depth), |parser| parser.eat("or"))?;
        Ok(members
            .unwrap_or_else(|members| Expression::Test(Test::Any { members, negated: false })))
    }

    fn conjunction(&mut self, depth: usize) -> Parsed<Expression> {
        // Inside brackets, criteria that stand side by side must all hold, as they must outside.
        let goes_on = |parser: &mut Self| {
            parser.eat("and")
                || depth > 0 && !parser.at_line_end() && !parser.token.is_any(&["or", ")"])
        };
        let members = self.joined(|parser| parser.negation(depth), goes_on)?;
        Ok(members
            .unwrap_or_else(|members| Expression::Test(Test::All { members, negated: false })))
    }

    /// The only member, or else the ids of several.
    fn joined(
        &mut self,
        member: impl Fn(&mut Self) -> Parsed<Expression>,
        goes_on: impl Fn(&mut Self) -> bool,
    ) -> Parsed<Result<Expression, Vec<CriterionId>>> {
        let mut members = Vec::new();
        loop {
            let start = self.token.at;
            let expression = member(self)?;
            let at = self.since(start);
            let is_last = !goes_on(self);
            if is_last && members.is_empty() {
                return Ok(Ok(expression));
            }
            members.push(self.reader.add_criterion(expression, Modifiers::default(), at));
            if is_last {
                return Ok(Err(members));
            }
        }
    }

    fn negation(&mut self, depth: usize) -> Parsed<Expression> {
        let mut is_negated = false;
        while self.eat("not") {
            is_negated = !is_negated;
        }
        let start = self.token.at;
        let mut expression = self.primary(depth)?;
        match &mut expression {
            _ if !is_negated => {}
            Expression::Named { negated, .. }
            | Expression::Test(Test::Any { negated, .. } | Test::All { negated, .. }) => {
                *negated = !*negated
            }
            _ => {
                let members = vec![self.reader.add_criterion(
                    expression,
                    Modifiers::default(),
                    self.since(start),
                )];
                expression = Expression::Test(Test::Any { members, negated: true });
            }
        }
        Ok(expression)
    }

    pub(super) fn primary(&mut self, depth: usize) -> Parsed<Expression> {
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
            let expression = self.disjunction(depth + 1)?;
            return self.expect(")").map(|()| expression);
        }
        if self.at_presence() {
            return self.presence();
        }
        if let Some(key) = self.fact_reference()? {
            return self.derived_comparison(&key);
        }
        if self.at_count() || self.at_qualified_key() {
            let key = self.key("a key", Reads)?;
            return self.derived_comparison(&key.text);
        }
        let is_key = self.ahead(1).is_any(AFTER_A_KEY);
        if self.at_endpoint() && self.ahead(1).is_any(ORDERINGS) {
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
        if let Kind::Error(_) = self.token.kind {
            return self.expected("a comparison").fail();
        }
        if is_key {
            self.comparison(&name.text)
        } else {
            Ok(Expression::Named { name, negated: false })
        }
    }

    fn derived_comparison(&mut self, key: &str) -> Parsed<Expression> {
        match self.token.is_any(AFTER_A_KEY) {
            true => self.comparison(key),
            false => self.expected("a comparison").help(format!("write it as: {key}>=1")).fail(),
        }
    }

    fn comparison(&mut self, key: &str) -> Parsed<Expression> {
        let sign = self.advance();
        if sign.is("is") {
            let is_negated = self.eat("not");
            if !self.token.is_any(&["missing", "present"]) {
                return self
                    .expected("\"missing\", \"present\" or \"here\"")
                    .help(format!("to test its value, write {key}=VALUE"))
                    .fail();
            }
            return Ok(presence(key, self.advance().is("present") != is_negated));
        }
        if sign.is_any(ORDERINGS) {
            if let Some(other) = self.fact_reference()? {
                return Ok(comparison_of_facts(key, sign.text, other));
            }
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

    fn at_endpoint(&self) -> bool {
        self.token.is_name()
            && (is_member_name(self.token.text)
                || whole_decimal(&with_plain_minus(self.token.text)).is_some())
    }

    fn endpoint(&mut self) -> Parsed<Endpoint> {
        if !self.at_endpoint() {
            let help = match self.token.is("{") {
                true => "another fact stands alone after the sign, as in health<{armour}; for a range, join two tests with \"and\"".into(),
                false if self.token.text.starts_with(char::is_alphabetic) => format!(
                    "only plain numbers, such as 3 or 0.25, have an order; to compare with another fact, write {{{}}}",
                    self.meant_key()
                ),
                false => "only plain numbers, such as 3 or 0.25, have an order".into(),
            };
            let help = help_with_brackets(self.token.text).unwrap_or(help);
            return self.expected("a number").help(help).fail();
        }
        let name =
            self.name_if("a number", |text| is_member_name(text).then_some(Reads(Symbol::Member)))?;
        if is_member_name(&name.text) {
            return Ok(Endpoint { number: 0.0, member: Some(name) });
        }
        Ok(Endpoint { number: self.finite(&with_plain_minus(&name.text), name.at)?, member: None })
    }

    fn bound(&mut self, sign: &str) -> Parsed<Bound<Endpoint>> {
        self.endpoint().map(if sign.ends_with('=') { Included } else { Excluded })
    }

    /// `0.3<health<=0.7`, either way round, or its first half.
    fn between(&mut self) -> Parsed<Expression> {
        let start = self.token.at;
        let endpoint = self.endpoint()?;
        let sign = self.advance().text;
        let first = if sign.ends_with('=') { Included(endpoint) } else { Excluded(endpoint) };
        let key = self.key("a key", Reads)?;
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
        low: Bound<Endpoint>,
        high: Bound<Endpoint>,
        negated: bool,
        start: Place,
    ) -> Parsed<Expression> {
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

    /// What follows `=` or `!=`: words, numbers, ranges and other facts, with `|` between them.
    pub fn equality(&mut self, key: &str, negated: bool) -> Parsed<Expression> {
        let start = self.token.at;
        let (mut words, mut ranges, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            if let Some(other) = self.fact_reference()? {
                self.reader.count_parts(16, start);
                facts.push(comparison_of_facts(key, if negated { "!=" } else { "=" }, other));
            } else if self.at_endpoint() || self.token.is("{") {
                ranges.push(self.number_or_range(key, negated)?);
            } else {
                words.push(self.word_to_match(key)?);
            }
            if !self.eat("|") {
                break;
            }
        }
        let at = self.since(start);
        let has_words = !words.is_empty();
        let words =
            Expression::Test(Test::Word { key: key.to_owned(), words, negated, if_missing: false });
        if (has_words || !facts.is_empty()) && negated && !ranges.is_empty() {
            // A word fails every number test, so "none of the numbers" has to be said as a whole.
            for range in &mut ranges {
                if let Expression::Enumerated(Test::Number { negated, .. }, _) = range {
                    *negated = false;
                }
            }
            ranges = vec![Expression::Test(Test::Any {
                members: self.members(ranges, at),
                negated: true,
            })];
        }
        ranges.extend(has_words.then_some(words));
        ranges.extend(facts);
        Ok(match <[Expression; 1]>::try_from(ranges) {
            Ok([only]) => only,
            Err(several) if negated => {
                Expression::Test(Test::All { members: self.members(several, at), negated: false })
            }
            Err(several) => {
                Expression::Test(Test::Any { members: self.members(several, at), negated: false })
            }
        })
    }

    fn members(&mut self, expressions: Vec<Expression>, at: Place) -> Vec<CriterionId> {
        expressions
            .into_iter()
            .map(|expression| self.reader.add_criterion(expression, Modifiers::default(), at))
            .collect()
    }

    fn number_or_range(&mut self, key: &str, negated: bool) -> Parsed<Expression> {
        let first = self.token;
        let low = self.endpoint()?;
        self.reader.count_parts(16, first.at);
        let high = if self.eat("..") {
            self.endpoint()?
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
