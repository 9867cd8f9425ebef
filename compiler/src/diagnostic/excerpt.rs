//! The source text that a diagnostic quotes.

use crate::model::{Language, Place, SourceFile};

const CHARACTERS_BEFORE: usize = 120;
const CHARACTERS_AFTER: usize = 160;

/// The line or cell at `at`, and how many of its characters come before `at`.
pub(super) fn around(file: &SourceFile, at: Place) -> (String, u32) {
    let is_sheet = file.language == Language::Sheet;
    let within = |&c: &char| c != '\n' && !(is_sheet && c == '\t');
    let (head, tail) = file.text.split_at(file.offset_of(at));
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
