//! The tokens of either script language, as ranges of the text.

use crate::model::Language;
use crate::{say, txt};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    /// What is between quotes.
    Text,
    Open,
    Close,
    Other,
}

#[derive(Clone, Debug)]
pub struct Lexeme {
    pub kind: LexemeKind,
    pub bytes: Range<usize>,
    pub starts_line: bool,
}

pub fn lexemes(language: Language, text: &str) -> Box<dyn Iterator<Item = Lexeme> + '_> {
    let bare = |text: &str, is_word| match text {
        "{" => LexemeKind::Open,
        "}" => LexemeKind::Close,
        _ if is_word => LexemeKind::Word,
        _ => LexemeKind::Other,
    };
    if language == Language::Txt {
        use txt::lexer::{Kind, Lexer};
        let mut lexer = Lexer::new(text, 0);
        let tokens = std::iter::repeat_with(move || lexer.next());
        return Box::new(tokens.take_while(|it| it.kind != Kind::End).map(move |it| {
            let start = it.text.as_ptr().addr() - text.as_ptr().addr();
            let is_word = it.text.contains(char::is_alphanumeric);
            let kind =
                if it.kind == Kind::Bare { bare(it.text, is_word) } else { LexemeKind::Text };
            Lexeme { kind, bytes: start..start + it.text.len(), starts_line: it.starts_line }
        }));
    }
    use say::lexer::{Kind, Lexer};
    let mut lexer = Lexer::for_file(text, 0);
    let tokens = std::iter::repeat_with(move || lexer.next());
    Box::new(tokens.take_while(|it| it.kind != Kind::End).filter_map(move |it| {
        let start = it.origin?.offset as usize;
        let kind = match it.kind {
            Kind::Text => LexemeKind::Text,
            Kind::Error(_) => LexemeKind::Other,
            _ => bare(it.text, it.kind == Kind::Word),
        };
        // A sign's text is its plain spelling, which may not be the file's.
        let length = if kind == LexemeKind::Other { 0 } else { it.text.len() };
        Some(Lexeme { kind, bytes: start..start + length, starts_line: it.starts_line })
    }))
}
