//! Records names and comments in each file's cross-reference.
//!
//! Comments and skipped words count against no limit, so recording stops at [`MAX_PARTS`] of each.

use super::Reader;
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_PARTS;
use crate::model::{Comment, Occurrence, Place, Role};
use std::mem::swap;

/// Where some text starts, as an offset in its file's normalized text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub file: u32,
    pub offset: u32,
    /// It is in a quoted CSV cell, where the file has `""` for each `"`.
    pub doubles_quotes: bool,
    /// If the text was put together from parameters, where what it was made from ends.
    pub stamped_end: Option<u32>,
    /// What was put together is not recorded, as when the parameters are stand-ins.
    pub is_silent: bool,
}

impl Origin {
    pub fn start_of(file: u32) -> Self {
        Self { file, ..Self::default() }
    }

    /// For text that is put together from `written`, which starts here.
    pub fn stamped_from(self, written: &str) -> Self {
        Self { stamped_end: Some(self.after(written).offset), ..self }
    }

    /// Where `text`, which starts here, ends.
    pub fn after(self, text: &str) -> Self {
        if self.stamped_end.is_some() {
            return self;
        }
        let doubled = if self.doubles_quotes { text.matches('"').count() } else { 0 };
        Self { offset: self.offset + (text.len() + doubled) as u32, ..self }
    }
}

/// The blanks and comments between two tokens of a script.
#[derive(Clone, Copy, Default)]
pub struct Trivia<'t> {
    pub text: &'t str,
    pub origin: Origin,
    /// The line that it starts on.
    pub line: u32,
}

impl Reader {
    /// Records that `spelling`, which starts at `origin`, stands for `name`. Text with no origin is
    /// in no file: it is built in, or a quest put it together.
    pub fn record_name(&mut self, origin: Option<Origin>, spelling: &str, name: &str, role: Role) {
        let Some(origin) = origin.filter(|_| !spelling.is_empty()) else { return };
        let Some(file) = self.model.files.get_mut(origin.file as usize) else { return };
        if self.recorded.0 < MAX_PARTS {
            self.recorded.0 += 1;
            if let Some(end) = origin.stamped_end {
                if origin.is_silent {
                    return;
                }
                let (bytes, implied_name) =
                    (file.xref.range(origin.offset, end), Some(name.into()));
                return file.xref.stamped.push(Occurrence { role, bytes, implied_name });
            }
            let bytes = file.xref.range(origin.offset, origin.after(spelling).offset);
            let implied_name = (file.xref.spelling(&bytes) != name).then(|| name.into());
            file.xref.occurrences.push(Occurrence { role, bytes, implied_name });
        }
    }

    /// What the text at `origin` was put together from, and where that is. `None` if it was not.
    pub fn stamped_source(&self, origin: Option<Origin>) -> Option<(String, Origin)> {
        let origin = origin?;
        let xref = &self.model.files.get(origin.file as usize)?.xref;
        let source = xref.spelling(&xref.range(origin.offset, origin.stamped_end?));
        let source = source.replace("\r\n", "\n");
        let source = if origin.doubles_quotes { source.replace("\"\"", "\"") } else { source };
        Some((source, Origin { stamped_end: None, ..origin }))
    }

    /// Records the comment in a line's trivia or in a cell, if `text` has one.
    pub fn record_comment(&mut self, origin: Origin, text: &str, line: u32, subject_line: u32) {
        if let Some(at) = text.find("//")
            && let Some(file) = self.model.files.get_mut(origin.file as usize)
            && self.recorded.1 < MAX_PARTS
        {
            self.recorded.1 += 1;
            let bytes =
                file.xref.range(origin.after(&text[..at]).offset, origin.after(text).offset);
            file.xref.comments.push(Comment { bytes, line, subject_line, is_text: false });
        }
    }

    /// Records that the comment on the line of `at`, if there is one, is read as a line's words.
    pub fn record_comment_as_text(&mut self, at: Place) {
        let Some(file) = self.model.files.get_mut(at.file as usize) else { return };
        if let Ok(found) = file.xref.comments.binary_search_by_key(&at.line, |it| it.line) {
            file.xref.comments[found].is_text = true;
        }
    }

    pub fn record_trivia(&mut self, Trivia { text, mut origin, line: first }: Trivia<'_>) {
        if !text.contains('/') {
            return;
        }
        let (follows_token, last) = (origin.offset > 0, first + text.matches('\n').count() as u32);
        for (text, line) in text.split('\n').zip(first..) {
            let subject_line = if line == first && follows_token { line } else { last };
            self.record_comment(origin, text, line, subject_line);
            origin = origin.after(text).after("\n");
        }
    }

    /// Runs `parse` for the names that it records, and throws away its rules. Gives its
    /// mistakes, unreported. All such runs share one allowance of parts.
    pub fn skim(&mut self, parse: impl FnOnce(&mut Self)) -> Vec<(Place, Diagnostic)> {
        let mut scratch =
            Self { parts: self.skimmed_parts, recorded: self.recorded, ..Self::default() };
        scratch.is_skimming = true;
        if scratch.parts <= MAX_PARTS {
            swap(&mut self.model.files, &mut scratch.model.files);
            parse(&mut scratch);
            swap(&mut self.model.files, &mut scratch.model.files);
            (self.skimmed_parts, self.recorded) = (scratch.parts, scratch.recorded);
        }
        scratch.reports.list
    }
}
