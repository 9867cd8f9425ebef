//! Finds the text at a place, without reading the file from its start each time.

use crate::model::{Language, Place, SourceFile};
use std::sync::OnceLock;

const CHARACTERS_BETWEEN_LANDMARKS: usize = 512;
const CHARACTERS_BEFORE: usize = 120;
const CHARACTERS_AFTER: usize = 160;

/// The line and column of some evenly spaced offsets in a file, worked out on first use.
#[derive(Clone, Debug, Default)]
pub struct Landmarks(OnceLock<Vec<Landmark>>);

#[derive(Clone, Copy, Debug)]
struct Landmark {
    offset: usize,
    position: (u32, u32),
}

const START: Landmark = Landmark { offset: 0, position: (1, 1) };

/// Every character's landmark, from `from` on.
fn walk(file: &SourceFile, from: Landmark) -> impl Iterator<Item = Landmark> {
    let is_sheet = file.language == Language::Sheet;
    let mut next = from.position;
    file.text.get(from.offset..).unwrap_or_default().char_indices().map(move |(offset, c)| {
        let position = next;
        next = match c {
            '\n' => (next.0 + 1, 1),
            _ => (next.0, next.1 + u32::from(!is_sheet || c == '\t')),
        };
        Landmark { offset: from.offset + offset, position }
    })
}

/// The offset of `at`, or of the end of its line if that comes first.
fn locate(file: &SourceFile, at: Place) -> usize {
    let all = || walk(file, START).step_by(CHARACTERS_BETWEEN_LANDMARKS).collect();
    let landmarks = file.landmarks.0.get_or_init(all);
    let wanted = (at.line, at.column);
    let before = landmarks[..landmarks.partition_point(|mark| mark.position < wanted)].last();
    match walk(file, before.copied().unwrap_or(START)).find(|mark| mark.position >= wanted) {
        Some(mark) => mark.offset - usize::from(mark.position.0 > at.line),
        None => file.text.len(),
    }
}

/// The line or cell at `at`, and how many of its characters come before `at`.
pub(super) fn around(file: &SourceFile, at: Place) -> (String, u32) {
    let is_sheet = file.language == Language::Sheet;
    let within = |&c: &char| c != '\n' && !(is_sheet && c == '\t');
    let (head, tail) = file.text.split_at(locate(file, at));
    let cut = |characters: &mut dyn Iterator<Item = char>, most: usize| {
        let mut kept: Vec<char> = characters.take(most + 1).collect();
        if let Some(last) = kept.get_mut(most) {
            *last = '…';
        }
        kept
    };
    let before =
        cut(&mut head.chars().rev().take_while(|c| !is_sheet && within(c)), CHARACTERS_BEFORE);
    let after = cut(&mut tail.chars().take_while(within), CHARACTERS_AFTER);
    let text = before.iter().rev().chain(&after);
    (
        text.map(|&c| if c == '\t' { c } else { super::show::harmless(c) }).collect(),
        before.len() as u32,
    )
}

/// A cell as a spreadsheet names it: `Barks!C7`, or `C7` outside a workbook.
pub(super) fn cell_name(file: &SourceFile, at: Place) -> String {
    let mut name = at.line.to_string();
    let mut column = at.column;
    while column > 0 {
        name.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
        column = (column - 1) / 26;
    }
    match &file.sheet {
        Some(sheet) => format!("{sheet}!{name}"),
        None => name,
    }
}
