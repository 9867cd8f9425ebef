//! What a file defines, and searching all definitions by name.

use super::index::File;
use super::play_names::statements;
use super::text::{Location, Span, widen};
use super::{Editor, View};
use crate::play::Command;
use sayso_compiler::editing::with_keys;
use sayso_compiler::model::{Role, Symbol};
use std::collections::BTreeSet;

const MOST_FOUND: usize = 500;

#[derive(Debug)]
pub struct Heading {
    pub name: String,
    /// `None` for a play file's `note`.
    pub symbol: Option<Symbol>,
    pub name_span: Span,
    /// All of the definition.
    pub span: Span,
    pub children: Vec<Heading>,
}

/// Whether such a name is defined outside any other definition.
pub fn is_outermost(symbol: Symbol) -> bool {
    use Symbol::*;
    !matches!(symbol, Line | Point | Member | Parameter | Word | Speaker | Label)
}

impl File {
    fn heading(&self, name: &str, symbol: Option<Symbol>, name_span: Span) -> Heading {
        let span = self.lines().span(self.lines().line(name_span.start.line));
        let span = Span { end: span.end.max(name_span.end), ..span };
        Heading { name: name.into(), symbol, name_span, span, children: Vec::new() }
    }

    /// The end of the last line after `span`, and before line `next`, that is more than a comment.
    fn extend(&self, span: &mut Span, next: u32) {
        let has_code = |&line: &u32| {
            let text = self.xref().text[self.lines().line(line)].trim();
            !text.is_empty() && !text.starts_with("//")
        };
        if let Some(last) = (span.end.line..next).rev().find(has_code) {
            span.end = self.lines().position(self.lines().line(last).end);
        }
    }

    pub fn outline(&self) -> Vec<Heading> {
        let (xref, lines, mut all) = (self.xref(), self.lines(), Vec::<Heading>::new());
        if self.source().is_none() {
            for (line, statement) in statements(&xref.text, lines) {
                if let Ok(Command::Note(text)) = &statement.command
                    && !text.trim().is_empty()
                {
                    all.push(self.heading(text, None, lines.span(line)));
                }
            }
        }
        for (it, key) in with_keys(xref).filter(|_| self.source().is_some()) {
            let Role::Defines(symbol) = it.role else { continue };
            let heading = self.heading(xref.name(it), Some(symbol), lines.span(widen(&it.bytes)));
            match all.last_mut().filter(|_| key.is_some() || !is_outermost(symbol)) {
                _ if heading.name.trim().is_empty() => {}
                Some(parent) => {
                    parent.span.end = parent.span.end.max(heading.span.end);
                    parent.children.push(heading);
                }
                None => all.push(heading),
            }
        }
        let mut next = lines.position(xref.text.len()).line + 1;
        for heading in all.iter_mut().rev() {
            self.extend(&mut heading.span, next);
            next = heading.span.start.line;
        }
        all
    }
}

impl View<'_> {
    pub fn outline(&self) -> Vec<Heading> {
        self.file.outline()
    }
}

impl Editor {
    /// The definitions whose names hold `query`, in every project with an open file. A concept or a
    /// key that nothing declares is found where it is first written.
    pub fn search(&self, query: &str) -> Vec<(String, Symbol, Location)> {
        let (query, mut found) = (query.to_lowercase(), BTreeSet::new());
        for index in self.analyses().map(|it| &it.index) {
            for (symbol, entry) in
                index.entries().filter(|it| it.1.spelling.to_lowercase().contains(&query))
            {
                let mut uses = index.uses(symbol, &entry.spelling);
                let first = match entry.is_defined {
                    true => uses.find(|(_, it)| matches!(it.role, Role::Defines(_))),
                    false => {
                        uses.next().filter(|_| matches!(symbol, Symbol::Key | Symbol::Concept))
                    }
                };
                if let Some((file, it)) = first {
                    found.insert((
                        entry.spelling.len(),
                        &entry.spelling,
                        symbol,
                        file.location(file.span(it)),
                    ));
                }
            }
        }
        found
            .into_iter()
            .take(MOST_FOUND)
            .map(|(_, name, symbol, at)| (name.clone(), symbol, at))
            .collect()
    }
}
