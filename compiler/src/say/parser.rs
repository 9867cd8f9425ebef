//! The cursor over `.say` tokens: keywords, blocks, and getting going again after a mistake.

use super::lexer::{Kind, Lexer, Token};
use crate::model::{Place, Role};
use crate::reader::{DiagnosticBuilder, Parsed, Reader, Reported};

/// The statements of one kind of block, in lower case. Each is one word or two.
pub type Keywords = &'static [&'static str];

/// After one of these a word is a key, even if it is spelled like a keyword.
pub const AFTER_A_KEY: Keywords = &["=", "!=", "<", "<=", ">", ">=", ":=", "+=", "-=", "is"];

/// How many tokens are searched for the `}` of the open blocks.
const MAX_LOOK_AHEAD: usize = 4096;

pub struct Parser<'t, 'r> {
    pub reader: &'r mut Reader,
    /// The next token.
    pub token: Token<'t>,
    lexer: Lexer<'t>,
    /// Where the token before was.
    last: Place,
    /// Those of the block being read. Each ends the statement before it, so a block may be one line.
    keywords: Keywords,
    /// How many blocks are open.
    depth: usize,
    /// The column at which the line of the token before starts.
    indent: u32,
    /// Every `{` is known to have its `}`, so a statement that is out of place shows no missing one.
    pub is_balanced: bool,
}

impl<'t, 'r> Parser<'t, 'r> {
    pub fn new(reader: &'r mut Reader, mut lexer: Lexer<'t>, keywords: Keywords) -> Self {
        let token = lexer.next();
        reader.record_trivia(lexer.trivia);
        Self {
            reader,
            token,
            lexer,
            last: token.at,
            keywords,
            depth: 0,
            indent: 0,
            is_balanced: false,
        }
    }

    /// Reads all of a spreadsheet's cell with `read`. Any of `keywords` ends a statement in it.
    pub fn cell<T>(
        reader: &'r mut Reader,
        lexer: Lexer<'t>,
        keywords: Keywords,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut parser = Self::new(reader, lexer, keywords);
        let value = read(&mut parser).and_then(|value| match parser.token.kind {
            Kind::End => Ok(value),
            _ => parser.expected("the end of the cell").fail(),
        });
        while parser.token.kind != Kind::End {
            parser.skip();
        }
        value
    }

    /// Takes the next token.
    pub fn advance(&mut self) -> Token<'t> {
        let token = self.token;
        self.last = token.at;
        if token.starts_line {
            self.indent = token.at.column;
        }
        self.token = match self.reader.has_stopped() {
            true => Token { kind: Kind::End, ..token },
            false => {
                let next = self.lexer.next();
                self.reader.record_trivia(self.lexer.trivia);
                next
            }
        };
        token
    }

    /// The token `distance` after the next.
    pub fn ahead(&self, distance: usize) -> Token<'t> {
        let mut lexer = self.lexer;
        (0..distance).fold(self.token, |_, _| lexer.next())
    }

    /// The next token and all that follow it.
    pub(super) fn tokens_ahead(&self) -> impl Iterator<Item = Token<'t>> + use<'t> {
        let mut lexer = self.lexer;
        let all = std::iter::successors(Some(self.token), move |_| Some(lexer.next()));
        all.take_while(|token| token.kind != Kind::End)
    }

    /// Lets `look` take tokens of a template, and then puts them back.
    pub fn look_ahead(&mut self, look: impl FnOnce(&mut Self)) {
        let before = (self.token, self.lexer, self.last);
        look(self);
        (self.token, self.lexer, self.last) = before;
    }

    /// From `start` to the end of the last token taken, if that is on the same line.
    pub fn since(&self, start: Place) -> Place {
        match self.last.line == start.line && self.last.column > start.column {
            true => Place { length: self.last.column + self.last.length - start.column, ..start },
            false => start,
        }
    }

    /// Whether the next token follows the one before with no blank between.
    pub(super) fn touches_last(&self) -> bool {
        (self.last.line, self.last.column + self.last.length)
            == (self.token.at.line, self.token.at.column)
    }

    /// Whether these keywords or signs, with a blank between them, come next.
    pub fn at_phrase(&self, phrase: &str) -> bool {
        super::probe::compared(self.token.text, phrase);
        phrase.split(' ').enumerate().all(|(distance, word)| self.ahead(distance).is(word))
    }

    /// Takes these keywords or signs, if they come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let is_next = self.at_phrase(phrase);
        if is_next {
            for _ in phrase.split(' ') {
                self.advance();
            }
        }
        is_next
    }

    pub fn expect(&mut self, phrase: &'static str) -> Parsed {
        self.one_of(&[phrase]).map(drop)
    }

    /// Takes whichever of `phrases` comes next.
    pub fn one_of(&mut self, phrases: &[&'static str]) -> Parsed<&'static str> {
        if let Some(phrase) = phrases.iter().find(|phrase| self.eat(phrase)) {
            return Ok(phrase);
        }
        let quoted: Vec<_> = phrases.iter().map(|phrase| format!("\"{phrase}\"")).collect();
        self.expected(&quoted.join(" or ")).fail()
    }

    /// Reports that the next token is not `what` it should be.
    pub fn expected(&mut self, what: &str) -> DiagnosticBuilder<'_> {
        let Token { kind, text, at, .. } = self.token;
        let found = match kind {
            Kind::Error(lex_error) => {
                return self
                    .reader
                    .error(at, lex_error.code, lex_error.message)
                    .help(lex_error.help)
                    .keep_help();
            }
            Kind::LineEnd | Kind::End => "there is nothing more".to_owned(),
            Kind::Text => "found quoted text".to_owned(),
            Kind::Word | Kind::Sign => format!("found \"{text}\""),
        };
        self.reader.error(at, "syntax", format!("expected {what}, but {found}"))
    }

    fn keyword_ahead(&self, keywords: Keywords) -> Option<&'static str> {
        keywords
            .iter()
            .copied()
            .find(|keyword| self.token.kind == Kind::Word && self.at_phrase(keyword))
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.token.kind, Kind::LineEnd | Kind::End) || self.token.is("}")
    }

    /// Whether the line or the block ends here, or another statement starts.
    pub fn at_statement_end(&self) -> bool {
        self.at_line_end() || self.at_keyword(self.keywords)
    }

    /// Whether one of `keywords` comes next, and not as a key.
    pub fn at_keyword(&self, keywords: Keywords) -> bool {
        self.keyword_ahead(keywords).is_some() && !self.ahead(1).is_any(AFTER_A_KEY)
    }

    /// Takes the keyword that starts a statement of `holder`, such as "a rule".
    pub fn keyword(&mut self, holder: &str) -> Parsed<(&'static str, Place)> {
        let (token, keywords) = (self.token, self.keywords);
        if let Some(keyword) = self.keyword_ahead(keywords) {
            self.eat(keyword);
            return Ok((keyword, self.since(token.at)));
        }
        if token.kind != Kind::Word {
            return self
                .expected(if token.starts_line { "a statement" } else { "the end of the line" })
                .fail();
        }
        let help = super::misplaced(token, self.ahead(1), keywords);
        let message = match token.starts_line {
            true => format!("{holder} has no statement called \"{}\"", token.text),
            false => format!("\"{}\" is not expected here", token.text),
        };
        let report = self.reader.error(token.at, "unknown-keyword", message);
        match help {
            Some(help) => report.help(help),
            None if token.starts_line => report
                .help(format!("{holder} may hold: {}", keywords.join(", ")))
                .suggest(token.text, keywords.iter().copied()),
            None => report.suggest(token.text, keywords.iter().copied()),
        }
        .fail()
    }

    /// Whether a `{` comes next, on this line or the one after.
    pub fn at_block(&self) -> bool {
        self.ahead(usize::from(self.token.kind == Kind::LineEnd)).is("{")
    }

    /// Reads `{ statements }`. `statement` is given each one's keyword and reads the rest of it.
    pub fn block(
        &mut self,
        holder: &str,
        keywords: Keywords,
        mut statement: impl FnMut(&mut Self, &'static str, Place) -> Parsed,
    ) -> Parsed {
        self.braces(keywords, |parser| {
            let (keyword, at) = parser.keyword(holder)?;
            statement(parser, keyword, at)
        })
    }

    /// Reads `{ items }`. `item` takes at least one token, or fails.
    pub fn braces(
        &mut self,
        keywords: Keywords,
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        let opening = self.open_brace(keywords)?;
        let outer = std::mem::replace(&mut self.keywords, keywords);
        let indent = self.indent;
        self.depth += 1;
        loop {
            let is_left_open =
                !self.is_balanced && (self.at_outer_statement() || self.is_back_in(outer, indent));
            if self.token.kind == Kind::End || is_left_open {
                if let Some(at) = opening {
                    self.reader
                        .error(at, "unclosed-brace", "this { is never closed")
                        .help("add a } where the block ends");
                }
                break;
            }
            if self.eat("}") {
                break;
            } else if self.token.kind == Kind::LineEnd {
                self.advance();
            } else if item(self).is_err() {
                self.recover();
            }
        }
        self.depth -= 1;
        self.keywords = outer;
        Ok(())
    }

    /// Where the `{` is. `None` if it was forgotten, but the block's statements follow all the same.
    fn open_brace(&mut self, keywords: Keywords) -> Parsed<Option<Place>> {
        if self.at_block() {
            if self.token.kind == Kind::LineEnd {
                self.advance();
            }
            return Ok(Some(self.advance().at));
        }
        let is_forgotten = self.token.kind == Kind::LineEnd && self.ahead(1).is_any(keywords);
        let has_second_word = self.token.kind == Kind::Word && self.ahead(1).is("{");
        let report = self.expected("{");
        if has_second_word {
            report.help("a name is one word; join the words, or put the name in quotes");
        }
        if is_forgotten { Ok(None) } else { Err(Reported) }
    }

    /// Whether a statement starts here that shows that a `}` was left out.
    fn at_outer_statement(&self) -> bool {
        let is_outermost =
            self.token.at.column == 1 || self.token.is_any(&["rule", "replace", "disable"]);
        self.token.starts_line
            && is_outermost
            && self.at_keyword(super::STATEMENTS)
            && self.keyword_ahead(self.keywords).is_none()
    }

    /// Whether a block that was opened at `indent` lacks its `}`, and what comes next belongs to the
    /// block around it, whose statements are `outer`.
    fn is_back_in(&self, outer: Keywords, indent: u32) -> bool {
        let is_outers = || match self.token.is("}") {
            true => self.token.at.column < indent,
            false => self.at_keyword(outer) && self.keyword_ahead(self.keywords).is_none(),
        };
        self.depth > 1 && self.token.starts_line && is_outers() && self.lacks_brace()
    }

    /// Whether the file ends, or another rule starts, before the open blocks are all closed.
    fn lacks_brace(&self) -> bool {
        let (mut lexer, mut token, mut depth) = (self.lexer, self.token, self.depth);
        for _ in 0..MAX_LOOK_AHEAD {
            let next = lexer.next();
            let starts_rule = token.starts_line && token.is("rule") && next.is_name();
            if token.kind == Kind::End || starts_rule && { lexer }.next().is("{") {
                return true;
            }
            depth = depth + usize::from(token.is("{")) - usize::from(token.is("}"));
            if depth == 0 {
                break;
            }
            token = next;
        }
        false
    }

    /// Passes over a token after a mistake.
    fn skip(&mut self) -> Token<'t> {
        let token = self.advance();
        if token.is_name() {
            self.reader.record_name(token.origin, token.text, token.text, Role::Unparsed);
            self.skip_keys(token.text, token.origin);
        }
        token
    }

    /// Skips the rest of a statement, and any block that belongs to it.
    pub(super) fn recover(&mut self) {
        let mut depth = 0usize;
        loop {
            let is_over = match depth {
                0 => self.at_line_end() && !self.at_block(),
                _ => {
                    self.token.kind == Kind::End || self.token.starts_line && self.token.is("rule")
                }
            };
            if is_over {
                return;
            }
            let token = self.skip();
            depth = depth + usize::from(token.is("{")) - usize::from(token.is("}"));
        }
    }

    /// Fills `slot` with what `read` reads. It is a mistake if the `keyword` at `at` has filled it before.
    pub fn set<T>(
        &mut self,
        slot: &mut Option<T>,
        keyword: &str,
        at: Place,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed {
        if slot.replace(read(self)?).is_some() {
            self.reader
                .error(at, "repeated-option", format!("\"{keyword}\" is given twice"))
                .help("keep one of them");
        }
        Ok(())
    }
}
