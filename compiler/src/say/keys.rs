//! Keys, and those that are derived: `health of from`, `trust for subject`, `bo is here` and
//! `here(kind=guard)`.

use super::lexer::Kind;
use super::parser::{AFTER_A_KEY, Keywords, Parser};
use crate::limits::MAX_NAME_BYTES;
use crate::model::{Derivation, Role, Symbol, Target, Test, is_world_key};
use crate::reader::{Expression, Modifiers, Name, Parsed};
use std::ops::Bound::Included;

/// The words that may follow a key, and say whose it is or what it is for.
pub const QUALIFIERS: Keywords = &["for", "of"];

impl Parser<'_, '_> {
    /// A key, with any `for` and `of`, or a count of who is here.
    pub(super) fn key(&mut self, what: &str, role: fn(Symbol) -> Role) -> Parsed<Name> {
        if self.token.is("here") && self.ahead(1).is("(") {
            return self.listener_count();
        }
        let name = self.name(what, role(Symbol::Key))?;
        let (mut index, mut owner) = (None, None);
        while self.at_qualifier(0) {
            let word = self.advance();
            if word.is("for") && self.token.is("each") {
                let help =
                    format!("say which, as in: {} for from, or {0} for {{squad}}", name.text);
                return self.expected("a speaker or a {key}").help(help).fail();
            }
            let slot = if word.is("for") { &mut index } else { &mut owner };
            self.set(slot, word.text, word.at, Self::plain_target)?;
        }
        if let Some(owner) = owner.as_ref().filter(|_| is_world_key(&name.text)) {
            let message = format!("\"{}\" is the world's, so it is not {owner}'s", name.text);
            let help = format!(
                "for one that the world keeps for each, write \"{} for {owner}\"",
                name.text
            );
            return self.reader.error(self.since(name.at), "conflict", message).help(help).fail();
        }
        let at = self.since(name.at);
        Ok(Name { text: self.reader.qualify(name, index, owner), at })
    }

    /// The key that starts here, for advice. `from.health` is taken for `health of from`.
    pub(super) fn meant_key(&self) -> String {
        match self.token.text.split_once('.') {
            Some((whom @ ("from" | "subject"), key)) => format!("{key} of {whom}"),
            _ if self.at_qualifier(1) && self.ahead(2).is_name() => {
                [0, 1, 2].map(|distance| self.ahead(distance).text).join(" ")
            }
            _ => self.token.text.into(),
        }
    }

    /// Whether a `for` or `of`, and then someone, is so many tokens ahead. A time may follow `for`.
    fn at_qualifier(&self, distance: usize) -> bool {
        self.ahead(distance).is_any(QUALIFIERS) && {
            let next = self.ahead(distance + 1);
            let is_time = next.kind == Kind::Word
                && next.text.starts_with(|c: char| c.is_ascii_digit() || "-–−.".contains(c));
            let is_stand_in =
                self.reader.is_skimming && next.origin.is_none_or(|it| it.stamped_end.is_some());
            next.is("{") || next.is_name() && (!is_time || is_stand_in)
        }
    }

    /// Whether a key with a `for` or `of` starts a criterion. They may be criteria's names instead.
    pub(super) fn at_qualified_key(&mut self) -> bool {
        self.token.is_name()
            && self.at_qualifier(1)
            && self.reader.take_for_qualifier(self.ahead(1).text)
    }

    /// Whether a key with a `for` or `of`, or a count, is so many tokens ahead.
    pub(super) fn at_derived_key(&self, distance: usize) -> bool {
        self.at_qualifier(distance + 1)
            || self.ahead(distance).is("here") && self.ahead(distance + 1).is("(")
    }

    /// One speaker, or a `{key}` that is not derived.
    pub(super) fn plain_target(&mut self) -> Parsed<Target> {
        let (at, is_counting) = (self.token.at, std::mem::take(&mut self.reader.is_counting));
        let is_nested = self.token.is("{") && self.at_derived_key(1);
        let target = if is_nested {
            let help = "remember it under a key of its own first";
            self.reader.error(at, "syntax", "this must be a plain {key}").help(help).fail()
        } else {
            self.single_target()
        };
        self.reader.is_counting = is_counting;
        target
    }

    /// What follows a `for each`: a key, or anything that `for` takes but a name.
    pub(super) fn each_value(&mut self) -> Parsed<Target> {
        if self.token.is("{") || self.token.is_any(&["self", "last", "from", "subject"]) {
            return self.plain_target();
        }
        if self.at_statement_end() {
            return self.expected("a fact's key").help("write it as: for each squad").fail();
        }
        Ok(Target::Fact(self.name("a fact's key", Role::Reads(Symbol::Key))?.text))
    }

    /// Whether `bo is here` or `bo is not here` comes next.
    pub(super) fn at_presence(&self) -> bool {
        let is = if self.token.is("{") { 3 } else { 1 };
        self.ahead(is).is("is")
            && self.ahead(is + 1 + usize::from(self.ahead(is + 1).is("not"))).is("here")
    }

    pub(super) fn presence(&mut self) -> Parsed<Expression> {
        let at = self.token.at;
        if self.token.is_any(&["any", "anyone", "anybody", "someone", "somebody", "nobody"]) {
            let help = "to count who can hear, write here(anyone)>0, or here(anyone)=0";
            return self.expected("one speaker").help(help).fail();
        }
        let target = self.plain_target()?;
        let negated = self.expect("is").map(|()| self.eat("not"))?;
        self.expect("here")?;
        let key = self.reader.derive(format!("{target} is here"), Derivation::Hears(target), at);
        let (low, high) = (Included(1.0), Included(1.0));
        Ok(Expression::Test(Test::Number {
            key,
            low,
            high,
            negated,
            if_missing: negated,
            reads_words: false,
        }))
    }

    /// How a count that comes next is spelled, and how many tokens it has.
    fn spell_count(&self) -> Option<(String, usize)> {
        if !(self.token.is("here") && self.ahead(1).is("(")) {
            return None;
        }
        let (mut text, mut depth, mut last) = (String::from("here"), 0, self.token);
        for (distance, token) in self.tokens_ahead().enumerate().skip(1) {
            if text.len() > 2 * MAX_NAME_BYTES || !token.is_name() && token.kind != Kind::Sign {
                break;
            }
            let ends = last.is_name() || last.is_any(&[")", "}"]);
            if distance > 1 && ends && (token.is_name() || token.is_any(&["(", "{"])) {
                text.push(' ');
            }
            let quote = if token.kind == Kind::Text { "\"" } else { "" };
            text.extend([quote, token.text, quote]);
            (depth, last) =
                (depth + usize::from(token.is("(")) - usize::from(token.is(")")), token);
            if depth == 0 {
                return Some((text, distance + 1));
            }
        }
        None
    }

    /// Whether a count is compared with something. Otherwise `here` may be a criterion's name.
    pub(super) fn at_count(&self) -> bool {
        self.spell_count().is_some_and(|(_, tokens)| self.ahead(tokens).is_any(AFTER_A_KEY))
    }

    fn listener_count(&mut self) -> Parsed<Name> {
        let (start, spelling) = (self.token.at, self.spell_count());
        let Some((text, _)) = spelling.filter(|it| it.0.len() <= MAX_NAME_BYTES) else {
            let help = "end it with ) on this line; if it is long, give what is inside a name with \"criterion\"";
            return self.reader.error(start, "syntax", "this count does not end").help(help).fail();
        };
        if self.reader.is_counting {
            return self.reader.error(start, "conflict", "a count cannot hold another").fail();
        }
        self.advance();
        let criterion = if self.eat("( anyone )") || self.eat("( )") {
            None
        } else {
            let at = self.token.at;
            self.reader.is_counting = true;
            let expression = self.primary(0);
            self.reader.is_counting = false;
            Some(self.reader.add_criterion(expression?, Modifiers::default(), self.since(at)))
        };
        let at = self.since(start);
        Ok(Name { text: self.reader.derive(text, Derivation::Count(criterion), at), at })
    }
}
