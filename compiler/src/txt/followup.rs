//! `then TARGET CONCEPT FACTS DELAY`.

use super::{Keywords, Parser, lexer::Token};
use crate::model::Role::{Reads, Writes};
use crate::model::{CarriedFact, Constant, Dialect, Followup, Operand, Place, Symbol, Target};

const FORM: &str = "write: then TARGET CONCEPT key:value DELAY";

/// A followup's facts. The lexer splits them at each colon, so they are joined and split anew.
struct Joined<'t> {
    text: String,
    /// Each token's text, with its offset in `text`.
    pieces: Vec<(usize, &'t str)>,
}

impl<'t> Joined<'t> {
    fn new(tokens: &[Token<'t>]) -> Self {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for token in tokens {
            pieces.push((text.len(), token.text));
            text += token.text;
        }
        Self { text, pieces }
    }

    /// The slice of the file that a slice of `text` came from. Empty if it spans two tokens.
    fn in_file(&self, slice: &str) -> &'t str {
        let at = slice.as_ptr().addr() - self.text.as_ptr().addr();
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.0 <= at)].last();
        piece.and_then(|(start, text)| text[at - start..].get(..slice.len())).unwrap_or_default()
    }
}

impl<'t> Parser<'t, '_> {
    pub(super) fn followup(&mut self, then: Token<'_>, ends: Keywords) -> Option<Followup> {
        let clause = self.clause(ends);
        let [target, concept, rest @ ..] = &clause[..] else {
            self.reader
                .warning(
                    then.at,
                    "incomplete-then",
                    "this \"then\" lacks a target or a concept, so it is ignored",
                )
                .help(FORM);
            return None;
        };
        let last = rest.last().unwrap_or(concept).at;
        let at = Place { length: last.column + last.length - then.at.column, ..then.at };
        let (tokens, seconds) = match rest {
            [facts @ .., delay] => (facts, self.precise(delay.text, delay.at)),
            [] => (rest, 0.0),
        };
        let joined = Joined::new(tokens);
        let facts = &joined.text;
        if facts.starts_with(':') {
            let message = format!(
                "this \"then\" lacks a target or a concept, so it asks \"{}\" for the concept \"{}\"",
                target.text, concept.text
            );
            self.reader.warning(at, "incomplete-then", message).help(FORM);
        } else if facts.ends_with(':') {
            self.reader
                .warning(
                    at,
                    "incomplete-then",
                    "this \"then\" lacks a delay, so its last fact's value is taken for one",
                )
                .help(FORM);
        } else if !facts.is_empty() && facts.split(',').any(|entry| !entry.contains(':')) {
            self.reader
                .warning(
                    at,
                    "incomplete-then",
                    "a fact in this \"then\" has no colon, so it is ignored",
                )
                .help(FORM);
        }
        self.record(concept.text, Writes(Symbol::Concept));
        Some(Followup {
            target: self.target(*target),
            concept: self.word(concept.text, concept.at),
            facts: facts
                .split(',')
                .filter_map(|entry| self.carried_fact(&joined, entry, at))
                .collect(),
            delay: self.time(seconds.abs(), at),
            from_start: seconds < 0.0,
            at,
        })
    }

    /// The tokens of a `then`. A keyword next to a colon is a key or a value.
    fn clause(&mut self, ends: Keywords) -> Vec<Token<'t>> {
        let mut clause = Vec::<Token<'_>>::new();
        while !self.at_end_or(&[]) {
            if self.token.is_bare(self.grammar.options) || self.token.is_bare(ends) {
                let next = { self.lexer }.next();
                let is_colon = |token: &Token<'_>| token.is_bare(&[":"]) && !token.starts_line;
                if !clause.last().is_some_and(is_colon) && !is_colon(&next) {
                    break;
                }
            }
            self.reader.count_parts(1, self.token.at);
            clause.push(self.advance());
        }
        clause
    }

    fn target(&mut self, token: Token<'_>) -> Target {
        if self.is(Dialect::Mapbase)
            && let Some(target) = self.entity(token)
        {
            return target;
        }
        if token.text.starts_with('!') || super::mapbase::is_pattern(token.text) {
            self.only_in_mapbase(
                token.at,
                &format!("the target {}", token.text),
                "it is taken for a speaker's name",
            );
        }
        match token.among(&["self", "any", "all", "subject", "from"]) {
            Some("self") => Target::Issuer,
            Some("any") => Target::Any,
            Some("all") => Target::All,
            Some(key) => Target::Fact(key.to_owned()),
            None => {
                self.record(token.text, Reads(Symbol::Speaker));
                Target::Named(self.word(token.text, token.at))
            }
        }
    }

    fn carried_fact(&mut self, joined: &Joined<'_>, entry: &str, at: Place) -> Option<CarriedFact> {
        let mut parts = entry.split(':');
        let (written, value) = (parts.next()?, parts.next()?);
        let key = written.strip_prefix('$').unwrap_or(written);
        if key.is_empty() || value.is_empty() || self.reader.has_stopped() {
            return None;
        }
        self.reader.count_parts(1, at);
        let remembered = key != written;
        let name = [if remembered { "world" } else { "" }, &self.word(key, at)].concat();
        self.record_as(joined.in_file(key), &name, Writes(Symbol::Key));
        let constant = self.constant(value, at);
        if let Constant::Word(_) = constant {
            self.record(joined.in_file(value), Writes(Symbol::value_of(key)));
        }
        Some(CarriedFact { key: name, value: Operand::Constant(constant), remembered })
    }
}
