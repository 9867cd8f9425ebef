//! Source files, and places in them.

use super::CrossReference;
use std::sync::OnceLock;

/// A file that was read, or one sheet of a workbook.
#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    /// As it is shown in messages.
    pub path: String,
    /// Relative to the entry file's folder, with `/`, so that builds agree between machines.
    pub stored_path: String,
    pub language: Language,
    /// Decoded, with `\n` line ends. For a sheet, a line for each row and a tab between cells.
    pub text: String,
    /// The sheet's name, in a workbook.
    pub sheet: Option<String>,
    pub xref: CrossReference,
    /// Leave this at its default.
    pub line_index: LineIndex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Say,
    Txt,
    Sheet,
}

/// Where something was written. The default, line 0, is nowhere: it came from the base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// A position in [`Model::files`](super::Model::files).
    pub file: u32,
    /// The line or row, from 1.
    pub line: u32,
    /// The character, or a sheet's column, from 1.
    pub column: u32,
    /// In characters.
    pub length: u32,
    /// In a template, which stamp of it this is: see [`Model::stamp`](super::Model::stamp). Else 0.
    pub stamp: u32,
}

impl Place {
    /// The place in the file, which all stamps of a template share.
    pub fn written(self) -> Self {
        Self { stamp: 0, ..self }
    }
}

/// One copy of a template, or of a sheet's row, with its parameters filled in.
#[derive(Clone, Debug)]
pub struct Stamp {
    /// `None` for a row.
    pub template: Option<String>,
    /// The member of a list that it is for.
    pub member: Option<String>,
    /// The `use`, which may itself be in a stamp.
    pub at: Place,
}

/// The line and column of every 512th character, built on first use. Finding a place is then a
/// binary search and a short scan, however long the file or the line.
#[derive(Clone, Debug, Default)]
pub struct LineIndex(OnceLock<Vec<Position>>);

#[derive(Clone, Copy, Debug)]
struct Position {
    offset: usize,
    line_column: (u32, u32),
}

const START: Position = Position { offset: 0, line_column: (1, 1) };

impl SourceFile {
    /// Every character's position, from `from` on.
    fn positions(&self, from: Position) -> impl Iterator<Item = Position> {
        let is_sheet = self.language == Language::Sheet;
        let mut next = from.line_column;
        self.text.get(from.offset..).unwrap_or_default().char_indices().map(move |(offset, c)| {
            let line_column = next;
            next = match c {
                '\n' => (next.0 + 1, 1),
                _ => (next.0, next.1 + u32::from(!is_sheet || c == '\t')),
            };
            Position { offset: from.offset + offset, line_column }
        })
    }

    /// The offset in `text` of `at`, or of the end of its line if that comes first.
    pub(crate) fn offset_of(&self, at: Place) -> usize {
        let index = self.line_index.0.get_or_init(|| self.positions(START).step_by(512).collect());
        let wanted = (at.line, at.column);
        let before = index[..index.partition_point(|it| it.line_column < wanted)].last();
        match self.positions(before.copied().unwrap_or(START)).find(|it| it.line_column >= wanted) {
            Some(found) => found.offset - usize::from(found.line_column.0 > at.line),
            None => self.text.len(),
        }
    }
}
