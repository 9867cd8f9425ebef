//! Places in a text as editors count them: lines from 0, and UTF-16 units within a line.

use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: PathBuf,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub range: Span,
    pub new_text: String,
}

/// Converts between a text's offsets and positions. Any position is taken: the nearest place is given.
#[derive(Clone, Debug)]
pub struct Lines {
    /// The bytes of each line, without its end.
    lines: Vec<Range<u32>>,
    /// For each character beyond ASCII: where it ends, and how many more bytes than units so far.
    wide: Vec<(u32, u32)>,
}

impl Lines {
    /// A byte order mark is no part of the first line, since editors hide it.
    pub fn new(text: &str) -> Self {
        let (mut lines, mut wide, mut excess) = (Vec::new(), Vec::new(), 0);
        let mut start = if text.starts_with('\u{feff}') { 3 } else { 0 };
        for at in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|at| at as u32) {
            if at >= start {
                lines.push(start..at);
                start = at + if text[at as usize..].starts_with("\r\n") { 2 } else { 1 };
            }
        }
        lines.push(start..text.len() as u32);
        if !text.is_ascii() {
            for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
                excess += (c.len_utf8() - c.len_utf16()) as u32;
                wide.push(((at + c.len_utf8()) as u32, excess));
            }
        }
        Self { lines, wide }
    }

    /// The bytes of a line. Past the last, there is only the end of the text.
    pub fn line(&self, line: u32) -> Range<usize> {
        let end = self.lines.last().map_or(0, |last| last.end);
        let bytes = self.lines.get(line as usize).cloned().unwrap_or(end..end);
        bytes.start as usize..bytes.end as usize
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.lines.len() as u32).map(|line| self.line(line))
    }

    fn units_before(&self, offset: u32) -> u32 {
        let before = &self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, excess)| excess)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.lines.partition_point(|it| it.start as usize <= offset).saturating_sub(1);
        let Range { start, end } = self.lines[line];
        let character =
            self.units_before((offset as u32).clamp(start, end)) - self.units_before(start);
        Position { line: line as u32, character }
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    pub fn offset(&self, text: &str, at: Position) -> usize {
        let (line, mut units) = (self.line(at.line), 0);
        let found = text[line.clone()].char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > at.character as usize
        });
        found.map_or(line.end, |(offset, _)| line.start + offset)
    }

    /// The bytes of a place as the compiler counts it: from 1, and in characters.
    pub fn bytes(&self, text: &str, line: u32, column: u32, length: u32) -> Range<usize> {
        let line = self.line(line.saturating_sub(1));
        let after = |start: usize, characters: u32| match self.wide.is_empty() {
            true => (start + characters as usize).min(line.end),
            false => {
                let found = text[start..line.end].char_indices().nth(characters as usize);
                found.map_or(line.end, |(at, _)| start + at)
            }
        };
        let start = after(line.start, column.saturating_sub(1));
        start..after(start, length)
    }
}

pub fn widen(bytes: &Range<u32>) -> Range<usize> {
    bytes.start as usize..bytes.end as usize
}
