//! Colouring by what the parser took each word for.

use super::View;
use super::text::{Span, widen};
use sayso_compiler::editing::{LexemeKind, lexemes};
use sayso_compiler::model::{Language, Symbol};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Name(Symbol),
    Keyword,
    Number,
    Text,
    Comment,
}

impl View<'_> {
    /// In order. None overlaps another, or goes past the end of its line.
    pub fn colours(&self) -> Vec<(Span, Colour)> {
        let (xref, lines, language) = (self.file.xref(), self.file.lines(), self.file.language());
        let text = &xref.text;
        let mut all: Vec<(Range<usize>, Option<Colour>)> = Vec::new();
        all.extend(
            xref.occurrences
                .iter()
                .map(|it| (widen(&it.bytes), it.role.symbol().map(Colour::Name))),
        );
        all.extend(xref.comments.iter().map(|it| (widen(&it.bytes), Some(Colour::Comment))));
        // A play file's words are too free to tell from its keywords, but for the first.
        let lexemes = lexemes(language.unwrap_or(Language::Say), text)
            .filter(|it| language.is_some() || it.starts_line);
        let mut rest = Vec::new();
        for lexeme in lexemes.filter(|_| language != Some(Language::Sheet)) {
            let is_number = text[lexeme.bytes.clone()]
                .trim_start_matches(['-', '.'])
                .starts_with(|c: char| c.is_ascii_digit());
            let colour = match lexeme.kind {
                LexemeKind::Word if is_number => Colour::Number,
                LexemeKind::Word if !text[..lexeme.bytes.start].ends_with(['=', '|']) => {
                    Colour::Keyword
                }
                LexemeKind::Word | LexemeKind::Text => Colour::Text,
                _ => continue,
            };
            rest.push((lexeme.bytes, Some(colour)));
        }
        // What holds a name is left to the name.
        let names = &xref.occurrences;
        all.extend(rest.into_iter().filter(|(bytes, _)| {
            let next =
                names.get(names.partition_point(|it| (it.bytes.start as usize) < bytes.start));
            next.is_none_or(|it| it.bytes.start as usize >= bytes.end)
        }));
        all.sort_by_key(|(bytes, _)| bytes.start);
        let mut end = 0;
        all.retain(|(bytes, _)| {
            bytes.start >= end && std::mem::replace(&mut end, bytes.end) < bytes.end
        });
        let spans =
            all.into_iter().filter_map(|(bytes, colour)| Some((lines.span(bytes), colour?)));
        spans
            .filter(|(span, _)| span.start.line == span.end.line && span.start < span.end)
            .collect()
    }
}
