//! One buffer with the latest reading of its project, and the name under a cursor.

use super::analysis::Analysis;
use super::documents::Document;
use super::index::File;
use super::play_names::cross_reference;
use super::text::{Position, Span, widen};
use sayso_compiler::editing::Cursor;
use sayso_compiler::model::{Language, Occurrence, Role, Symbol};

/// Only completion, hover and `name_at` may be asked while the editor has work left.
pub struct View<'e> {
    pub(super) document: &'e Document,
    pub(super) analysis: &'e Analysis,
    pub(super) file: &'e File,
}

/// A name in a buffer.
#[derive(Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub symbol: Symbol,
    pub role: Role,
    pub span: Span,
}

impl View<'_> {
    pub(super) fn offset(&self, at: Position) -> usize {
        self.document.lines.offset(&self.document.text, at)
    }

    /// `None` unless it is a script.
    pub(super) fn cursor(&self, offset: usize) -> Option<Cursor<'_>> {
        let language = self.file.language().filter(|&it| it != Language::Sheet)?;
        Some(Cursor::new(language, &self.document.text, offset, &self.analysis.setup.options))
    }

    /// The name that the cursor is in, or at the end of.
    pub fn name_at(&self, at: Position) -> Option<Name> {
        let (offset, xref) = (self.offset(at), self.file.xref());
        let line = self.document.lines.line(at.line);
        let on_line: Vec<(Occurrence, String)> = if xref.text == self.document.text {
            let all = &xref.occurrences;
            let later = &all[all.partition_point(|it| (it.bytes.start as usize) < line.start)..];
            let own = later.iter().take_while(|it| it.bytes.start as usize <= offset);
            own.map(|it| (it.clone(), xref.name(it).into())).collect()
        } else if self.file.source().is_some() {
            self.cursor(offset)?.names_on_line()
        } else {
            let xref =
                cross_reference(self.document.text[line.clone()].into(), &self.analysis.index);
            let shift = |at| at + line.start as u32;
            let moved = |it: &Occurrence| Occurrence {
                bytes: shift(it.bytes.start)..shift(it.bytes.end),
                ..it.clone()
            };
            xref.occurrences.iter().map(|it| (moved(it), xref.name(it).into())).collect()
        };
        on_line.into_iter().rev().find_map(|(it, text)| {
            let (symbol, bytes) = (it.role.symbol()?, widen(&it.bytes));
            let is_here = (bytes.start..=bytes.end).contains(&offset);
            is_here.then(|| Name {
                text,
                symbol,
                role: it.role,
                span: self.document.lines.span(bytes),
            })
        })
    }
}
