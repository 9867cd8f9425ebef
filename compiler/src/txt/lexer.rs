//! Splits `.txt` text into tokens.

use crate::model::Place;

/// The signs that a matcher may have around its operand.
pub(super) const FLAGS: [char; 4] = ['<', '>', '=', '!'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A word, or one of `{ } ( ) ' :`.
    Bare,
    Quoted,
    /// Quoted, and ended by its line.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub at: Place,
    /// True of the end of the file too.
    pub starts_line: bool,
    /// The blanks and comments since the token before.
    pub trivia: &'t str,
}

impl<'t> Token<'t> {
    /// The comment on the line of the token before, if there is one.
    pub fn comment(&self) -> &'t str {
        let line = self.trivia.split('\n').next().unwrap_or_default();
        line.trim_start_matches(|c| c <= ' ')
    }

    /// Whether it is this keyword, quoted or not.
    pub fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    /// Which of `keywords` it is, quoted or not.
    pub fn among(&self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| self.is(keyword))
    }

    pub fn is_bare(&self, keywords: &[&'static str]) -> bool {
        self.kind == Kind::Bare && self.among(keywords).is_some()
    }

    pub fn is_brace(&self) -> bool {
        self.is_bare(&["{", "}"])
    }
}

#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    rest: &'t str,
    /// Where `rest` starts.
    at: Place,
    is_fresh: bool,
}

fn stands_alone(byte: u8) -> bool {
    matches!(byte, b'{' | b'}' | b'(' | b')' | b'\'' | b':')
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, file: u32) -> Self {
        Self {
            rest: text,
            at: Place { file, line: 1, column: 1, length: 0, stamp: 0 },
            is_fresh: true,
        }
    }

    pub fn next(&mut self) -> Token<'t> {
        let line = self.at.line;
        let trivia = self.skip_blanks();
        let (kind, text, bytes) = self.scan();
        let (passed, rest) = self.rest.split_at(bytes);
        let length = if passed.is_ascii() { bytes } else { passed.chars().count() } as u32;
        let at = Place { length, ..self.at };
        self.rest = rest;
        self.at.column += length;
        let starts_line = std::mem::take(&mut self.is_fresh) || at.line > line || kind == Kind::End;
        Token { kind, text, at, starts_line, trivia }
    }

    /// Reads again the quoted token that it has just given, which starts `text`. This time a quote
    /// straight after a backslash does not end it.
    pub fn with_escapes(&mut self, token: Token<'t>, text: &'t str) -> Token<'t> {
        let bytes = text.as_bytes();
        let ends = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'"' && bytes[at - 1] != b'\\';
        let end = (1..bytes.len()).find(ends).unwrap_or(bytes.len());
        let kind = if bytes.get(end) == Some(&b'"') { Kind::Quoted } else { Kind::Unclosed };
        let (passed, rest) = text.split_at(end + usize::from(kind == Kind::Quoted));
        let at = Place { length: passed.chars().count() as u32, ..token.at };
        (self.rest, self.at.column) = (rest, at.column + at.length);
        Token { kind, text: &text[1..end], at, ..token }
    }

    /// Skips blanks and comments, and gives them.
    fn skip_blanks(&mut self) -> &'t str {
        let (text, mut offset) = (self.rest, 0);
        loop {
            match text.as_bytes()[offset..] {
                [b'\n', ..] => {
                    (offset, self.at.line, self.at.column) = (offset + 1, self.at.line + 1, 1)
                }
                [..=b' ', ..] => (offset, self.at.column) = (offset + 1, self.at.column + 1),
                [b'/', b'/', ..] => {
                    offset += text[offset..].find('\n').unwrap_or(text.len() - offset)
                }
                _ => break,
            }
        }
        self.rest = &text[offset..];
        &text[..offset]
    }

    /// The next token's kind and text, and how many bytes it takes up.
    fn scan(&self) -> (Kind, &'t str, usize) {
        let (text, bytes) = (self.rest, self.rest.as_bytes());
        match bytes {
            [] => (Kind::End, "", 0),
            [b'"', inside @ ..] => {
                let end = 1 + inside
                    .iter()
                    .position(|&b| b == b'"' || b == b'\n')
                    .unwrap_or(inside.len());
                match bytes.get(end) {
                    Some(b'"') => (Kind::Quoted, &text[1..end], end + 1),
                    _ => (Kind::Unclosed, &text[1..end], end),
                }
            }
            [first, ..] if stands_alone(*first) => (Kind::Bare, &text[..1], 1),
            _ => {
                let ends_word = |&at: &usize| {
                    bytes[at] <= b' ' || stands_alone(bytes[at]) || bytes[at..].starts_with(b"//")
                };
                let end = (1..bytes.len()).find(ends_word).unwrap_or(bytes.len());
                (Kind::Bare, &text[..end], end)
            }
        }
    }
}
