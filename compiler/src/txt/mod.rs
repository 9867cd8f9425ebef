//! The front end for the Source engine's response rules. Whatever shipped games get away with is
//! a warning here, and reading goes on.

mod criterion;
mod followup;
mod grammar;
mod group;
pub mod lexer;
pub mod manifest;
mod mapbase;
mod matcher;
mod numbers;
mod rule;
mod source2;

use crate::limits::{MAX_NAME_BYTES, MAX_TEXT_BYTES};
use crate::model::Role::{Defines, Reads};
use crate::model::{Dialect, Place, Role, Symbol};
use crate::reader::{DiagnosticBuilder, Name, Origin, Reader, Trivia, member_name};
use crate::suggest::suggest;
use grammar::Grammar;
use lexer::{Kind, Lexer, Token};

type Keywords = &'static [&'static str];

/// Those of every kind of block.
pub fn keywords(dialect: Option<crate::options::Dialect>) -> impl Iterator<Item = &'static str> {
    let Grammar { statements, rule_statements, line_types, options, .. } = *Grammar::of(dialect);
    let all = [statements, rule_statements, line_types, options, group::FLAGS, criterion::OPTIONS];
    all.into_iter().flatten().copied()
}

struct Parser<'t, 'r> {
    reader: &'r mut Reader,
    grammar: &'static Grammar,
    /// The next token.
    token: Token<'t>,
    lexer: Lexer<'t>,
    /// The whole file, which every token's text is a slice of.
    text: &'t str,
}

/// Reads a file. `include` is given the path and place of each `#include`.
pub fn read(
    reader: &mut Reader,
    text: &str,
    file: u32,
    mut include: impl FnMut(&mut Reader, &str, Place),
) {
    let mut lexer = Lexer::new(text, file);
    reader.model.dialect = reader.dialect;
    let mut parser =
        Parser { grammar: Grammar::of(reader.dialect), reader, token: lexer.next(), lexer, text };
    parser.record_trivia(1);
    while parser.token.kind != Kind::End {
        parser.statement(&mut include);
    }
}

impl<'t> Parser<'t, '_> {
    fn statement(&mut self, include: &mut impl FnMut(&mut Reader, &str, Place)) {
        let keyword = self.advance();
        let was_read = match keyword.among(self.grammar.statements) {
            Some("rule") => self.rule(keyword),
            Some("response") => self.group(keyword),
            Some("enumeration") => self.enumeration(keyword),
            Some("#include") => self.argument(keyword, &[]).map(|path| {
                self.record(path.text, Reads(Symbol::File));
                if path.is("talker/mapbase.txt") {
                    self.reader.note_sign(Dialect::Mapbase, path.at);
                }
                include(self.reader, path.text, path.at)
            }),
            Some("conceptpriority") => self.concept_priority(keyword),
            Some(_) => self.named_criterion(keyword),
            None => {
                let message = format!(
                    "\"{}\" starts no definition, so it is skipped, and so is all up to the next one",
                    keyword.text
                );
                self.reader
                    .warning(keyword.at, "unknown-keyword", message)
                    .suggest(keyword.text, self.grammar.statements.iter().copied())
                    .help_if_remark(keyword.text);
                self.note_skipped_definition(keyword);
                None
            }
        };
        while was_read.is_none()
            && self.token.kind != Kind::End
            && !(self.token.starts_line && self.token.among(self.grammar.statements).is_some())
        {
            self.skip();
        }
    }

    /// `keyword` is misspelt or out of place. If it was meant to define the name that comes next,
    /// uses of that name are told so.
    fn note_skipped_definition(&mut self, keyword: Token<'_>) {
        self.note_unknown(keyword);
        let symbol = match suggest(keyword.text, self.grammar.statements.iter().copied()) {
            Some("criterion" | "criteria") => Symbol::Criterion,
            Some("response") => Symbol::Group,
            _ => return,
        };
        if !self.at_end_or(&[]) {
            let name = Name { text: self.token.text.to_owned(), at: self.token.at };
            self.reader.ignore_definition(symbol, &name);
        }
    }

    /// Passes over a token after a mistake.
    fn skip(&mut self) {
        let token = self.advance();
        if token.text.contains(char::is_alphanumeric) {
            self.record(token.text, Role::Unparsed);
        }
    }

    /// Takes the next token.
    fn advance(&mut self) -> Token<'t> {
        let token = self.token;
        if token.text.len() > MAX_TEXT_BYTES {
            self.reader.stop(token.at, format!("text may be {MAX_TEXT_BYTES} bytes long at most"));
        }
        self.check_quotes(token);
        if self.reader.has_stopped() {
            self.token = Token { kind: Kind::End, text: "", starts_line: true, ..token };
        } else {
            self.token = self.lexer.next();
            self.record_trivia(token.at.line);
        }
        token
    }

    /// Where a slice of the file starts.
    fn origin(&self, slice: &str) -> Origin {
        let offset = slice.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        debug_assert!(slice.is_empty() || offset < self.text.len(), "{slice} is not in the file");
        Origin { offset: offset as u32, ..Origin::start_of(self.token.at.file) }
    }

    fn record_trivia(&mut self, line: u32) {
        let text = self.token.trivia;
        self.reader.record_trivia(Trivia { text, origin: self.origin(text), line });
    }

    /// Records a slice of the file as a name.
    fn record(&mut self, slice: &str, role: Role) {
        self.record_as(slice, slice, role);
    }

    fn record_as(&mut self, slice: &str, name: &str, role: Role) {
        self.reader.record_name(Some(self.origin(slice)), slice, name, role);
    }

    fn check_quotes(&mut self, token: Token<'_>) {
        let (code, message, help) = match token.kind {
            Kind::Unclosed => (
                "unclosed-quote",
                "this quote is not closed, so it takes in the rest of the line",
                "add the closing quote",
            ),
            Kind::Bare if token.text.contains('"') => (
                "stray-quote",
                "this quote is part of the word",
                "remove it, or add the opening quote",
            ),
            Kind::Bare if token.text.is_ascii() => return,
            Kind::Bare if token.text.contains(['“', '”', '„']) => (
                "odd-character",
                "a curly quote is an ordinary character in .txt, and quotes nothing",
                "replace it with a straight quote: \"",
            ),
            Kind::Bare
                if token.text.contains(|c: char| {
                    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
                }) =>
            {
                (
                    "odd-character",
                    "this holds a non-breaking or invisible space, which does not separate words in .txt",
                    "replace it with an ordinary space",
                )
            }
            _ => return,
        };
        self.reader.warning(token.at, code, message).help(help);
    }

    /// Whether the line ends here, or a brace or one of `keywords` without quotes comes next.
    fn at_end_or(&self, keywords: Keywords) -> bool {
        self.token.starts_line || self.token.is_brace() || self.token.is_bare(keywords)
    }

    /// The token after `keyword`, if it is on that line and is not one of `ends`.
    fn argument(&mut self, keyword: Token<'_>, ends: Keywords) -> Option<Token<'t>> {
        if self.at_end_or(ends) {
            self.incomplete(keyword);
            return None;
        }
        Some(self.advance())
    }

    fn incomplete(&mut self, keyword: Token<'_>) -> DiagnosticBuilder<'_> {
        let message =
            format!("\"{}\" lacks something after it on its line, so it is ignored", keyword.text);
        self.reader.warning(keyword.at, "missing-argument", message)
    }

    fn is(&self, dialect: Dialect) -> bool {
        self.reader.dialect == Some(dialect)
    }

    /// `text` as a name, key or word, which are shorter than other text.
    fn word(&mut self, text: &str, at: Place) -> String {
        if text.len() > MAX_NAME_BYTES {
            self.reader
                .stop(at, format!("a name or word may be {MAX_NAME_BYTES} bytes long at most"));
            return String::new();
        }
        text.to_owned()
    }

    fn name(&mut self, token: Token<'_>) -> Name {
        Name { text: self.word(token.text, token.at), at: token.at }
    }

    /// The name that `keyword` defines.
    fn defined_name(&mut self, keyword: Token<'_>, symbol: Symbol) -> Option<Name> {
        let is_missing = self.token.starts_line && self.token.is_bare(self.grammar.statements);
        if is_missing || self.token.is_brace() || self.token.kind == Kind::End {
            self.reader.warning(
                keyword.at,
                "missing-argument",
                format!("this {} has no name, so it is dropped", keyword.text),
            );
            return None;
        }
        let token = self.advance();
        self.record(token.text, Defines(symbol));
        Some(self.name(token))
    }

    /// Takes the `{` of a definition that must have one.
    fn open_block(&mut self, kind: &str, name: &Name) -> Option<Place> {
        if self.token.is_bare(&["{"]) {
            return Some(self.advance().at);
        }
        let message =
            format!("the {kind} \"{}\" has no {{ after its name, so it is dropped", name.text);
        let report = self.reader.warning(name.at, "missing-brace", message);
        if !self.token.starts_line && self.token.kind == Kind::Bare {
            report.help(format!("if \"{}\" starts a remark, put // before it", self.token.text));
        }
        None
    }

    /// Whether the block that opened at `opening` is over. Takes its `}`, if it has one.
    fn close_block(&mut self, opening: Place) -> bool {
        if self.token.is_bare(&["}"]) {
            self.advance();
            return true;
        }
        let is_over = self.token.kind == Kind::End
            || self.token.starts_line && self.token.is_bare(&["rule", "enumeration", "#include"]);
        if is_over {
            let line = self.token.at.line;
            self.reader.warning(
                opening,
                "unclosed-brace",
                format!("this {{ is never closed, so its block is taken to end at line {line}"),
            );
        }
        is_over
    }

    fn enumeration(&mut self, keyword: Token<'_>) -> Option<()> {
        let name = self.defined_name(keyword, Symbol::Enumeration)?;
        let opening = self.open_block("enumeration", &name)?;
        let mut member = None;
        while !self.close_block(opening) {
            let token = self.advance();
            match member.take() {
                None => member = Some(token),
                Some(member) => {
                    let word = member_name(&name.text, &self.name(member).text);
                    self.record_as(member.text, &word, Defines(Symbol::Member));
                    let value = self.number(token.text, token.at);
                    self.reader.define_member(word, value, member.at);
                }
            }
        }
        if let Some(member) = member {
            self.incomplete(member);
        }
        Some(())
    }
}
