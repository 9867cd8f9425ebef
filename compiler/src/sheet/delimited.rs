//! `.csv` and `.tsv`.
//!
//! CSV libraries pass over blank rows, which have to count here so that a message names the row
//! that the writer sees. They also drop a misplaced quote, or let it swallow the rows below.

use super::columns::Columns;
use super::grid::{Anomaly, Budget, Cell, Grid, SheetError};
use crate::reader::Origin;
use std::{collections::BTreeMap, ops::Range};

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
/// The header is looked for in this much of the file.
const SAMPLE_BYTES: usize = 64 << 10;

/// The delimiter is the one that makes the most of a header.
pub fn read(text: &str, is_tsv: bool, budget: &mut Budget) -> Result<Grid, SheetError> {
    split(text, delimiter(text, is_tsv), budget)
}

fn delimiter(text: &str, is_tsv: bool) -> char {
    let end = (0..=SAMPLE_BYTES.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let sample = &text[..end.unwrap_or(0)];
    let usual = if is_tsv { '\t' } else { ',' };
    let fit = |&delimiter: &char| {
        let grid = split(sample, delimiter, &mut Budget::default()).unwrap_or_default();
        let headings = grid.rows.values().map(Columns::headings_in).max().filter(|&it| it > 1);
        // A cast has none of a source's headings.
        let parted = grid.rows.values().filter(|row| headings.is_none() && row.len() > 1).count();
        (headings, parted, delimiter == usual)
    };
    let candidates = DELIMITERS.into_iter().filter(|&it| it == usual || sample.contains(it));
    if candidates.clone().eq([usual]) { usual } else { candidates.max_by_key(fit).unwrap_or(usual) }
}

fn split(text: &str, delimiter: char, budget: &mut Budget) -> Result<Grid, SheetError> {
    let mut grid = Grid { delimiter: Some(delimiter), ..Grid::default() };
    for ((row, column), cell, row_end) in cells(text, delimiter) {
        grid.put(row, column, cell, budget)?;
        if row_end.is_some() && grid.rows.contains_key(&row) {
            grid.widths.insert(row, column);
        }
    }
    grid.finish(budget)
}

/// Every cell, blank or not, after its row and column. A row's last has the offset of the row's end.
fn cells(text: &str, delimiter: char) -> impl Iterator<Item = ((u32, u32), Cell, Option<u32>)> {
    let (mut rest, mut next) = (Some(text), (1, 1));
    std::iter::from_fn(move || {
        let ((mut cell, after), at) = (take_cell(rest?, delimiter), next);
        cell.origin.offset += (text.len() - rest?.len()) as u32;
        let row_end = (!after.starts_with(delimiter)).then(|| (text.len() - after.len()) as u32);
        next = if row_end.is_some() { (at.0 + 1, 1) } else { (at.0, at.1 + 1) };
        rest = after.get(1..);
        Some((at, cell, row_end))
    })
}

/// How to fill blank cells, given the column and the words for each row: as ranges of `text`, and
/// what to put in their place.
pub fn fill(
    text: &str,
    is_tsv: bool,
    words: &BTreeMap<u32, (u32, &str)>,
) -> Vec<(Range<u32>, String)> {
    let delimiter = delimiter(text, is_tsv);
    let edit = |((row, column), cell, row_end): ((u32, u32), Cell, Option<u32>)| {
        let (&(wanted, words), start) = (words.get(&row)?, cell.origin.offset);
        match wanted.checked_sub(column)? as usize {
            // A dash may stand for a blank.
            0 => Some((start..cell.origin.after(cell.text.trim_end()).offset, words.to_owned())),
            lacking => row_end.map(|end| (end..end, delimiter.to_string().repeat(lacking) + words)),
        }
    };
    cells(text, delimiter).filter_map(edit).collect()
}

/// The first cell, with its origin in `text`, and the rest from the delimiter or line end after it.
fn take_cell(text: &str, delimiter: char) -> (Cell, &str) {
    let inside = text.trim_start_matches(' ').strip_prefix('"');
    if let Some(inside) = inside
        && let Some((cell, rest)) = take_quoted(inside, delimiter)
    {
        let offset = (text.len() - inside.len()) as u32;
        return (
            Cell { origin: Origin { offset, doubles_quotes: true, ..Origin::default() }, ..cell },
            rest,
        );
    }
    let (cell, rest) = text.split_at(text.find([delimiter, '\n']).unwrap_or(text.len()));
    // Some programs never quote tab-separated text, and `"Fun" fair` is plain enough in any file.
    let is_open = inside.is_some() && delimiter != '\t' && cell.matches('"').count() % 2 == 1;
    let after_blank = (cell.starts_with(' ') && delimiter != '\t').then_some(Anomaly::AfterBlank);
    (
        Cell {
            text: cell.to_owned(),
            anomaly: is_open.then_some(Anomaly::OpenQuote).or(after_blank),
            is_bare: true,
            ..Cell::default()
        },
        rest,
    )
}

/// `None` unless the closing quote ends the cell.
fn take_quoted(inside: &str, delimiter: char) -> Option<(Cell, &str)> {
    let mut end = inside.find('"')?;
    while inside[end + 1..].starts_with('"') {
        end += 2 + inside[end + 2..].find('"')?;
    }
    let rest = inside[end + 1..].trim_start_matches([' ', '\u{a0}']);
    let is_whole = rest.is_empty() || rest.starts_with([delimiter, '\n']);
    is_whole.then(|| (inside[..end].replace("\"\"", "\"").into(), rest))
}
