//! Tokens that are kept, to be parsed later.

use crate::model::Place;
use crate::reader::{Origin, Parsed, Reader};
use crate::say::lexer::{Kind, Lexer, Token};
use crate::say::parser::Parser;

/// A [`Token`] that owns its text.
#[derive(Clone, Debug)]
pub struct OwnedToken {
    pub(super) kind: Kind,
    pub text: String,
    pub(super) at: Place,
    pub(super) starts_line: bool,
    pub origin: Option<Origin>,
}

impl OwnedToken {
    pub fn token(&self) -> Token<'_> {
        let Self { kind, ref text, at, starts_line, origin } = *self;
        Token { kind, text, at, starts_line, origin }
    }

    /// What it counts for against the limit on parts.
    pub(super) fn parts(&self) -> usize {
        1 + self.text.len() / 32
    }

    /// As a script would spell it.
    pub fn source(&self) -> String {
        if self.kind == Kind::Text { format!("\"{}\"", self.text) } else { self.text.clone() }
    }

    /// Its text, with any escapes undone.
    pub fn plain(&self) -> String {
        let mut characters = self.text.chars();
        let unescaped = std::iter::from_fn(|| match characters.next()? {
            '\\' if self.kind == Kind::Text => {
                characters.next().map(|c| if c == 'n' { '\n' } else { c })
            }
            c => Some(c),
        });
        unescaped.collect()
    }
}

impl From<Token<'_>> for OwnedToken {
    fn from(Token { kind, text, at, starts_line, origin }: Token<'_>) -> Self {
        Self { kind, text: text.to_owned(), at, starts_line, origin }
    }
}

/// Parses kept tokens with `read`.
pub fn replay(
    reader: &mut Reader,
    kept: &[OwnedToken],
    read: impl FnOnce(&mut Parser<'_, '_>) -> Parsed,
) -> Parsed {
    let tokens = Vec::from_iter(kept.iter().map(OwnedToken::token));
    let count = |brace| tokens.iter().filter(|token| token.is(brace)).count();
    let mut parser = Parser::new(reader, Lexer::for_tokens(&tokens), &[]);
    parser.is_balanced = count("{") == count("}");
    read(&mut parser)
}
