//! Quick fixes: taking a suggestion, declaring memory, and giving lines their ids.

use super::View;
use super::analysis::Problem;
use super::text::{Edit, Position, Span};
use crate::count;
use sayso_compiler::model::{Language, Place};
use sayso_compiler::{ids, suggest::suggest};
use std::ops::Range;

#[derive(Debug)]
pub struct Fix {
    pub title: String,
    /// All in the buffer that was asked about.
    pub edits: Vec<Edit>,
    pub problem: Option<Problem>,
}

/// What is between each pair of quotes.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').skip(1).step_by(2)
}

impl View<'_> {
    /// For the lines that `span` touches. `problems` are the buffer's.
    pub fn fixes(&self, span: Span, problems: &[Problem]) -> Vec<Fix> {
        let lines = span.start.line..=span.end.line;
        let mut fixes = Vec::new();
        for problem in problems.iter().filter(|it| lines.contains(&it.span.start.line)) {
            let found =
                [self.take_suggestion(problem), self.declare_memory(problem)].into_iter().flatten();
            fixes.extend(found.map(|(title, edit)| Fix {
                title,
                edits: vec![edit],
                problem: Some(problem.clone()),
            }));
        }
        fixes.extend(self.add_ids(|line| lines.contains(&line)));
        fixes
    }

    /// A finding may point at more than the name that it doubts, which its message then quotes.
    fn take_suggestion(&self, problem: &Problem) -> Option<(String, Edit)> {
        let said = [&problem.message, problem.help.as_deref().unwrap_or_default()].join(" ");
        let (message, rest) = said.split_once("did you mean ")?;
        let meant =
            if rest.starts_with('"') { quoted(rest).next()? } else { rest.split('?').next()? };
        let (text, bytes) =
            (&self.document.text, self.offset(problem.span.start)..self.offset(problem.span.end));
        let line = self.document.lines.line(problem.span.start.line);
        let find = |name: &str| {
            find_word(text, bytes.clone(), name).or_else(|| find_word(text, line.clone(), name))
        };
        let written =
            quoted(message).flat_map(|it| [Some(it), it.rsplit(['/', '\\']).next()]).flatten();
        let written = Vec::from_iter(written.filter(|&it| it != meant && find(it).is_some()));
        let is_one_word =
            !bytes.is_empty() && !text[bytes.clone()].contains([' ', '\t', '=', '<', '>', ',']);
        let target = match suggest(meant, written.iter().copied()) {
            Some(name) => find(name)?,
            None if is_one_word => find(text[bytes.clone()].trim_matches('"'))?,
            // As when a key is the world's memory, and not the speaker's.
            None => find(written.iter().find(|it| meant.ends_with(*it) || it.ends_with(meant))?)?,
        };
        if text[target.clone()] == *meant {
            return None;
        }
        let edit = Edit { range: self.document.lines.span(target), new_text: meant.into() };
        Some((format!("Change to \"{meant}\""), edit))
    }

    /// After the file's last `memory` statement, or else before its first definition.
    fn declare_memory(&self, problem: &Problem) -> Option<(String, Edit)> {
        let name =
            self.name_at(problem.span.start).filter(|_| problem.code == "undeclared-memory")?;
        let (text, lines) = (&self.document.text, &self.document.lines);
        let headings = self.outline();
        let starts =
            |line: u32, start: &str| text[lines.line(line)].trim_start().starts_with(start);
        let last =
            headings.iter().map(|it| it.span.start.line).rfind(|&line| starts(line, "memory "));
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let key = &text[self.offset(name.span.start)..self.offset(name.span.end)];
        let (at, new_text) = match last {
            Some(line) => {
                (lines.position(lines.line(line).end), format!("{end}memory {key} default 0"))
            }
            None => {
                // A comment just above a definition is about that.
                let first = headings.first()?.span.start.line;
                let line =
                    (0..first).rev().take_while(|&it| starts(it, "//")).last().unwrap_or(first);
                (Position { line, character: 0 }, format!("memory {key} default 0{end}{end}"))
            }
        };
        Some((
            format!("Declare the memory \"{}\"", name.text),
            Edit { range: Span { start: at, end: at }, new_text },
        ))
    }

    /// As `sayso ids` would, if one of the lines for which `is_here` lacks an id.
    fn add_ids(&self, is_here: impl Fn(u32) -> bool) -> Option<Fix> {
        self.file.language().filter(|&it| it == Language::Say)?;
        let part = self.analysis.parts.iter().find(|part| {
            let model = &part.project.model;
            let drafts = model
                .groups
                .iter()
                .flat_map(|it| &it.lines)
                .filter(|it| it.lacks_id)
                .map(|it| it.at);
            let is_own = |at: &Place| {
                self.analysis.file_at(part, *at).is_some_and(|it| std::ptr::eq(it, self.file))
            };
            drafts
                .chain(model.draft_entries.keys().copied())
                .filter(is_own)
                .any(|at| is_here(at.line - 1))
        })?;
        let minted = ids::mint(&part.project, &part.options).into_iter();
        let own = minted.filter(|(at, _)| {
            self.analysis.file_at(part, *at).is_some_and(|it| std::ptr::eq(it, self.file))
        });
        let edits = Vec::from_iter(own.map(|(at, id)| {
            let start = self.file.span_at(at).start;
            let blank = if self.document.text[..self.offset(start)].ends_with(char::is_whitespace) {
                ""
            } else {
                " "
            };
            Edit { range: Span { start, end: start }, new_text: format!("{blank}{id} ") }
        }));
        Some(Fix {
            title: format!("Add this file's {}", count(edits.len(), "missing id")),
            edits,
            problem: None,
        })
    }
}

/// Where `word` first stands by itself within some bytes of `text`.
pub fn find_word(text: &str, within: Range<usize>, word: &str) -> Option<Range<usize>> {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_';
    let mut found = text[within.clone()]
        .match_indices(word)
        .map(|(at, _)| within.start + at..within.start + at + word.len());
    found.find(|it| {
        !it.is_empty()
            && !text[..it.start].ends_with(goes_on)
            && !text[it.end..].starts_with(goes_on)
    })
}
