//! Criteria: named, inline and composite.

use super::lexer::{Kind, Token};
use super::{Keywords, Parser};
use crate::model::Role::Reads;
use crate::model::{CriterionId, Dialect, Role, Symbol, Test};
use crate::reader::{Expression, Modifiers};

pub(super) const OPTIONS: Keywords = &["required", "weight"];

/// What a definition has said so far.
#[derive(Default)]
struct Draft<'t> {
    modifiers: Modifiers,
    pair: Option<(Token<'t>, Token<'t>)>,
    members: Option<Vec<CriterionId>>,
    /// How many pairs and lists of members there have been.
    tests: usize,
    /// A key that has no matcher.
    lone_key: Option<Token<'t>>,
    /// The first token after a whole test that is no option.
    surplus: Option<Token<'t>>,
}

impl<'t> Parser<'t, '_> {
    pub(super) fn named_criterion(&mut self, keyword: Token<'_>) -> Option<()> {
        let name = self.defined_name(keyword, Symbol::Criterion)?;
        let mut draft = Draft::default();
        loop {
            let has_test = draft.tests > 0 || draft.lone_key.is_some();
            let is_over = match has_test {
                true => self.token.starts_line || self.token.is_bare(self.grammar.statements),
                false => {
                    self.token.kind == Kind::End
                        || self.token.starts_line
                            && self.token.among(self.grammar.statements).is_some()
                }
            };
            if is_over || self.token.is_bare(&["}"]) {
                break;
            }
            self.criterion_part(&mut draft, &[]);
        }
        match self.expression(&mut draft, name.at) {
            Some(expression) if self.is(Dialect::Mapbase) => {
                self.reader.redefine_criterion(name, expression, draft.modifiers)
            }
            Some(expression) => self.reader.define_criterion(name, expression, draft.modifiers),
            None => self.reader.ignore_definition(Symbol::Criterion, &name),
        }
        Some(())
    }

    /// Whatever in a rule does not start with a keyword.
    pub(super) fn inline_criterion(&mut self) -> Option<CriterionId> {
        let first = self.token;
        let mut draft = Draft::default();
        loop {
            self.criterion_part(&mut draft, self.grammar.rule_statements);
            if self.at_end_or(self.grammar.rule_statements)
                && (self.token.starts_line || !self.token.is_bare(&["{"]))
            {
                break;
            }
        }
        if self.looks_like_names(first, &draft) {
            let message = format!(
                "\"{}\" is a criterion's name, but here it is read as the key of a fact",
                first.text
            );
            self.reader
                .warning(first.at, "forgotten-criteria", message)
                .help("start the line with \"criteria\"");
            draft.tests = draft.tests.min(1);
            if draft.lone_key.is_some() {
                return None;
            }
        } else if first.among(&["respeakdelay", "rescenedelay"]).is_some() {
            let message = format!(
                "in a rule, \"{}\" tests a fact of that name, and so does nothing",
                first.text
            );
            self.reader
                .warning(first.at, "no-effect", message)
                .help("put \"respeakdelay\" on the lines of its groups");
        } else if first.is("forceweight") {
            let message = "Mapbase has no \"forceweight\", so this tests a fact of that name";
            self.reader
                .warning(first.at, "no-effect", message)
                .help("give a criterion a higher weight");
        }
        let expression = self.expression(&mut draft, first.at)?;
        Some(self.reader.add_criterion(expression, draft.modifiers, first.at))
    }

    fn looks_like_names(&self, first: Token<'_>, draft: &Draft<'_>) -> bool {
        let is_name = |token: Token<'_>| self.reader.find_criterion(token.text).is_some();
        is_name(first)
            && (draft.tests > 1
                || draft.lone_key.is_some()
                || draft.pair.is_some_and(|(_, matcher)| is_name(matcher)))
    }

    /// An option, a list of members, or a key and its matcher.
    fn criterion_part(&mut self, draft: &mut Draft<'t>, ends: Keywords) {
        let token = self.advance();
        if draft.tests > 0 && token.among(OPTIONS).is_none() {
            draft.surplus.get_or_insert(token);
        }
        if token.is("required") {
            draft.modifiers.required = Some(true);
        } else if token.is("weight") && self.token.is("required") {
            self.incomplete(token);
        } else if token.is("weight") {
            let weight =
                self.argument(token, if ends.is_empty() { self.grammar.statements } else { ends });
            draft.modifiers.weight =
                weight.map(|weight| self.weight(weight, true)).or(draft.modifiers.weight);
        } else if token.is_bare(&["{"]) {
            let mut members = Vec::new();
            while !self.close_block(token.at) {
                members.push(self.criterion_by_name());
            }
            (draft.pair, draft.members, draft.tests) = (None, Some(members), draft.tests + 1);
        } else if self.at_end_or(ends) {
            self.record(token.text, Role::Unparsed);
            draft.lone_key = Some(token);
        } else {
            self.record(token.text, Reads(Symbol::Key));
            (draft.pair, draft.members, draft.tests) =
                (Some((token, self.advance())), None, draft.tests + 1);
        }
    }

    /// Takes a criterion's name.
    pub(super) fn criterion_by_name(&mut self) -> CriterionId {
        let token = self.advance();
        self.record(token.text, Reads(Symbol::Criterion));
        self.reader.count_parts(1, token.at);
        self.reader.find_criterion(token.text).unwrap_or_else(|| {
            let name = self.name(token);
            self.reader.add_criterion(
                Expression::Named { name, negated: false },
                Modifiers::default(),
                token.at,
            )
        })
    }

    fn missing_matcher(&mut self, key: Token<'_>, surplus: Option<Token<'_>>) {
        let Some(surplus) = surplus else {
            let message = format!(
                "the key \"{}\" has no matcher on its line, so this criterion is ignored",
                key.text
            );
            let keywords = OPTIONS.iter().chain(self.grammar.rule_statements).copied();
            self.reader.warning(key.at, "missing-matcher", message).suggest(key.text, keywords);
            return;
        };
        let message = format!(
            "\"{}\" follows a whole test and is no option, so this criterion is ignored",
            surplus.text
        );
        let report = self.reader.warning(surplus.at, "missing-matcher", message);
        report.help(surplus_help(surplus)).suggest(surplus.text, OPTIONS.iter().copied());
    }

    /// `None` if the criterion is to be ignored.
    fn expression(&mut self, draft: &mut Draft<'_>, at: crate::model::Place) -> Option<Expression> {
        draft.modifiers.required.get_or_insert(false);
        if let Some(key) = draft.lone_key {
            self.missing_matcher(key, draft.surplus);
            return None;
        }
        if let Some(members) = draft.members.take() {
            return Some(Expression::Test(Test::Sum(members)));
        }
        let Some((key, matcher)) = draft.pair else {
            self.reader.warning(
                at,
                "missing-matcher",
                "this criterion has no key and no matcher, so it is ignored",
            );
            return None;
        };
        if draft.tests > 1 {
            let message = format!(
                "this criterion has several keys and matchers, and only the last counts: \"{}\" \"{}\"",
                key.text, matcher.text
            );
            let help = surplus_help(draft.surplus.unwrap_or(key));
            self.reader
                .warning(at, "several-matchers", message)
                .help(format!("{help}; in a rule, start a list of names with \"criteria\""));
        } else if matcher.is("required") {
            self.reader.warning(
                matcher.at,
                "missing-matcher",
                format!(
                    "\"required\" is read as the matcher of \"{}\", not as an option",
                    key.text
                ),
            );
        }
        let key = self.word(key.text, key.at);
        Some(Expression::Test(self.matcher(key, matcher)))
    }
}

fn surplus_help(surplus: Token<'_>) -> String {
    match surplus.text {
        "'" => "an apostrophe ends a word: take it out, or put the value in quotes".into(),
        ":" => "a colon ends a word: put the value in quotes, as in \"[Mood::calm]\"".into(),
        first => format!(
            "if \"{first}\" starts a remark, put the remark after // at the end of the line; quote a value that holds a blank"
        ),
    }
}
