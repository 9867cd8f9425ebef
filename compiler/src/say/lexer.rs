//! Splits `.say` text into words, quoted text and signs.

use crate::model::Place;
use crate::reader::{Origin, Trivia};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// Between quotes, with its escapes still in it.
    Text,
    /// One of `{ } ( ) , | .. = != < <= > >= := += -=`.
    Sign,
    /// One or more.
    LineEnd,
    End,
    /// Never right, wherever it stands.
    Error(&'static LexError),
}

#[derive(Debug, PartialEq)]
pub struct LexError {
    pub code: &'static str,
    pub message: &'static str,
    pub help: &'static str,
}

const fn lex_error(message: &'static str, help: &'static str) -> LexError {
    LexError { code: "syntax", message, help }
}

const UNCLOSED_QUOTE: LexError = LexError {
    code: "unclosed-quote",
    message: "this text has no closing quote",
    help: "text ends on the line where it starts; write \\n for a line break, and \\\" for a quote inside it",
};
const OTHER_QUOTE: LexError = lex_error(
    "this is not a quote that sayso knows",
    "put text between double quotes: \"like this\"",
);
const DECIMAL_COMMA: LexError = lex_error(
    "a comma stands between these digits",
    "write a decimal as 0.5, a range as 1..3, a choice as 1|2, and a thousand as 1000",
);
const OTHER_COMMENT: LexError = lex_error(
    "this is not how a comment starts",
    "a comment starts with // and runs to the end of the line",
);

/// Longer ones first.
const SIGNS: [(&str, Result<&str, &LexError>); 30] = {
    const OR_EQUAL: LexError = lex_error("these signs are the wrong way round", "write >= or <=");
    const RANGE: LexError = lex_error("a range has two dots", "write it as 1..3");
    const JOIN: LexError = lex_error("criteria are joined with words", "write \"and\" or \"or\"");
    const NOT: LexError =
        lex_error("this is not how to say \"not\"", "write \"not Hurt\", or key!=value");
    const SEMICOLON: LexError = lex_error(
        "a semicolon is not needed",
        "remove it; a statement ends with its line, and a comment starts with //",
    );
    [
        ("...", Err(&RANGE)),
        ("…", Err(&RANGE)),
        ("=>", Err(&OR_EQUAL)),
        ("=<", Err(&OR_EQUAL)),
        ("&&", Err(&JOIN)),
        ("||", Err(&JOIN)),
        ("<>", Err(&NOT)),
        (";", Err(&SEMICOLON)),
        ("..", Ok("..")),
        ("==", Ok("=")),
        ("!=", Ok("!=")),
        ("<=", Ok("<=")),
        (">=", Ok(">=")),
        (":=", Ok(":=")),
        ("+=", Ok("+=")),
        ("-=", Ok("-=")),
        ("–=", Ok("-=")),
        ("≠", Ok("!=")),
        ("≤", Ok("<=")),
        ("≥", Ok(">=")),
        ("!", Err(&NOT)),
        ("=", Ok("=")),
        ("<", Ok("<")),
        (">", Ok(">")),
        ("|", Ok("|")),
        (",", Ok(",")),
        ("{", Ok("{")),
        ("}", Ok("}")),
        ("(", Ok("(")),
        (")", Ok(")")),
    ]
};

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub at: Place,
    pub starts_line: bool,
    /// Where `text` starts, if it is in a file.
    pub origin: Option<Origin>,
}

impl Token<'_> {
    /// Whether it is this keyword or sign. Quoted text never is.
    pub fn is(&self, text: &str) -> bool {
        super::probe::compared(self.text, text);
        matches!(self.kind, Kind::Word | Kind::Sign) && self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Text)
    }
}

#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    rest: &'t str,
    /// Where `rest` starts.
    at: Place,
    origin: Option<Origin>,
    /// In a file, what came before the latest token.
    pub trivia: Trivia<'t>,
    /// A spreadsheet's cell is all one place, and its line ends are blanks.
    is_cell: bool,
    starts_line: bool,
    /// Given out before any of `rest`.
    tokens: &'t [Token<'t>],
}

fn is_blank(c: char) -> bool {
    c <= ' '
        || c.is_whitespace()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

fn sign_at(text: &str) -> Option<&'static (&'static str, Result<&'static str, &'static LexError>)> {
    if text.starts_with(|c: char| c.is_alphanumeric() || c == '_') {
        return None;
    }
    let first = text.bytes().next();
    SIGNS
        .iter()
        .find(|(spelling, _)| spelling.bytes().next() == first && text.starts_with(spelling))
}

impl<'t> Lexer<'t> {
    pub fn for_file(text: &'t str, file: u32) -> Self {
        let at = Place { file, line: 1, column: 1, length: 0, stamp: 0 };
        let origin = Some(Origin::start_of(file));
        Self { is_cell: false, starts_line: true, ..Self::for_cell(text, at, origin) }
    }

    /// For a script that is part of sayso, and so in no file.
    pub fn for_built_in(text: &'t str) -> Self {
        Self { origin: None, ..Self::for_file(text, 0) }
    }

    pub fn for_cell(text: &'t str, at: Place, origin: Option<Origin>) -> Self {
        let trivia = Trivia::default();
        Self { rest: text, at, origin, trivia, is_cell: true, starts_line: false, tokens: &[] }
    }

    /// Gives these tokens again, as when a pattern is used.
    pub fn for_tokens(tokens: &'t [Token<'t>]) -> Self {
        Self {
            tokens,
            ..Self::for_cell("", tokens.last().map(|last| last.at).unwrap_or_default(), None)
        }
    }

    pub fn next(&mut self) -> Token<'t> {
        if let Some(&token) = self.tokens.split_off_first() {
            return token;
        }
        let (before, origin, line) = (self.rest, self.origin, self.at.line);
        let line_end = self.skip_blanks();
        if let Some(origin) = origin.filter(|_| !self.is_cell) {
            self.trivia = Trivia { text: &before[..before.len() - self.rest.len()], origin, line };
        }
        if let Some(at) = line_end {
            self.starts_line = true;
            return Token { kind: Kind::LineEnd, text: "", at, starts_line: false, origin: None };
        }
        let (kind, text, bytes) = self.scan();
        let opening_quote = self.rest.chars().next().filter(|&c| is_quote(c));
        let quote = &self.rest[..opening_quote.map_or(0, char::len_utf8)];
        let origin = self.origin.map(|origin| origin.after(quote));
        let at = self.pass(bytes);
        Token { kind, text, at, starts_line: std::mem::take(&mut self.starts_line), origin }
    }

    /// Moves past `bytes` within a line, and gives their place.
    fn pass(&mut self, bytes: usize) -> Place {
        let (passed, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.origin = self.origin.map(|origin| origin.after(passed));
        if self.is_cell {
            return self.at;
        }
        let place = Place { length: passed.chars().count() as u32, ..self.at };
        self.at.column += place.length;
        place
    }

    /// Skips blanks and comments. If a line ends among them, gives where its statement ended.
    fn skip_blanks(&mut self) -> Option<Place> {
        let (start, mut line_ended) = (self.at, false);
        loop {
            match self.rest.chars().next() {
                Some('\n') if !self.is_cell => {
                    self.pass(1);
                    (self.at.line, self.at.column, line_ended) = (self.at.line + 1, 1, true);
                }
                Some(c) if is_blank(c) => _ = self.pass(c.len_utf8()),
                _ if self.rest.starts_with("//") => {
                    _ = self.pass(self.rest.find('\n').unwrap_or(self.rest.len()))
                }
                _ => return line_ended.then_some(start),
            }
        }
    }

    /// The next token's kind and text, and how many bytes it takes up.
    fn scan(&self) -> (Kind, &'t str, usize) {
        let rest = self.rest;
        let Some(first) = rest.chars().next() else { return (Kind::End, "", 0) };
        if is_quote(first) {
            return self.scan_text(first);
        }
        if let Some((spelling, meaning)) = sign_at(rest) {
            return match meaning {
                Ok(sign) => (Kind::Sign, sign, spelling.len()),
                Err(lex_error) => (Kind::Error(lex_error), spelling, spelling.len()),
            };
        }
        let ends_word = |&(at, c): &(usize, char)| {
            !c.is_ascii_alphanumeric()
                && (is_blank(c)
                    || is_quote(c)
                    || rest[at..].starts_with("//")
                    || sign_at(&rest[at..]).is_some())
        };
        let end = rest.char_indices().find(ends_word).map_or(rest.len(), |(at, _)| at);
        let (word, after) = rest.split_at(end);
        let digit_follows =
            after.strip_prefix(',').is_some_and(|a| a.starts_with(|c: char| c.is_ascii_digit()));
        let kind = match first {
            '\'' | '‘' | '’' | '‚' | '`' | '«' | '»' | '「' | '＂' => {
                Kind::Error(&OTHER_QUOTE)
            }
            _ if word.starts_with("/*") || word == "#" => Kind::Error(&OTHER_COMMENT),
            _ if digit_follows
                && word.trim_start_matches('-').bytes().all(|b| b.is_ascii_digit()) =>
            {
                Kind::Error(&DECIMAL_COMMA)
            }
            _ => Kind::Word,
        };
        (kind, word, end)
    }

    /// Curly quotes may stand inside straight ones, and in pairs inside curly ones. A word
    /// processor may also have curled only one of a pair.
    fn scan_text(&self, opening: char) -> (Kind, &'t str, usize) {
        let inside = &self.rest[opening.len_utf8()..];
        let closed = |at: usize, c: char| {
            (Kind::Text, &inside[..at], opening.len_utf8() + at + c.len_utf8())
        };
        let (mut depth, mut escaped, mut last_curly) = (0, false, None);
        for (at, c) in inside.char_indices().chain([(inside.len(), '\n')]) {
            match c {
                '\n' if !self.is_cell || at == inside.len() => {
                    let unclosed =
                        (Kind::Error(&UNCLOSED_QUOTE), &inside[..at], opening.len_utf8() + at);
                    return last_curly.map_or(unclosed, |at| closed(at, '”'));
                }
                _ if escaped => escaped = false,
                '\\' => escaped = true,
                '"' => return closed(at, c),
                '“' if opening == '„' => return closed(at, c),
                '“' => depth += 1,
                '”' if depth > 0 => depth -= 1,
                '”' if opening == '"' => last_curly = Some(at),
                '”' => return closed(at, c),
                _ => {}
            }
        }
        (Kind::Error(&UNCLOSED_QUOTE), inside, self.rest.len())
    }
}
