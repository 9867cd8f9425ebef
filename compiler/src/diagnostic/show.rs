//! Prints a diagnostic, keeping a script's control codes from the terminal.

use super::{Diagnostic, Severity};
use std::{borrow::Cow, fmt};
use unicode_width::UnicodeWidthStr;

const LONGEST_SENTENCE: usize = 1000;

/// A visible stand-in for a character that would steer a terminal or reorder what it shows.
pub(crate) fn harmless(c: char) -> char {
    match c {
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    }
}

/// `text` with a visible stand-in for each control code, tabs and line ends included.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| harmless(c) == c) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().map(harmless).collect())
    }
}

pub(super) fn sentence(text: &str) -> String {
    match text.char_indices().nth(LONGEST_SENTENCE) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// `file:line:column: severity: message [code]`, then the source line with the fault marked, then
/// any help. There is no line end after the last line.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.file))?;
        if self.line > 0 {
            write!(f, ":{}:{}", self.line, self.column)?;
        }
        write!(f, ": {}: {} [{}]", self.severity, printable(&self.message), self.code)?;
        let label = self.cell.as_deref().map_or_else(|| self.line.to_string().into(), printable);
        let margin = " ".repeat(label.width());
        if !self.source_line.trim().is_empty() {
            let piece = |skip: usize, take: usize| {
                let text: String = self.source_line.chars().skip(skip).take(take).collect();
                printable(&text.replace('\t', "    ")).into_owned()
            };
            write!(f, "\n {label} | {}", piece(0, usize::MAX).trim_end())?;
            if self.cell.is_none() {
                let offset = self.source_offset as usize;
                let indent = " ".repeat(piece(0, offset).width());
                let carets = "^".repeat(piece(offset, self.length as usize).width().max(1));
                write!(f, "\n {margin} | {indent}{carets}")?;
            }
        }
        match &self.help {
            Some(help) => write!(f, "\n {margin} = help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}
