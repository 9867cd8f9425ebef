//! `.csv` and `.tsv`.
//!
//! CSV libraries pass over blank rows, which have to count here so that a message names the row
//! that the writer sees. They also drop a misplaced quote, or let it swallow the rows below.

use super::columns::Columns;
use super::grid::{Anomaly, Budget, Cell, Grid, SheetError};
use crate::reader::Origin;

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
/// The header is looked for in this much of the file.
const SAMPLE_BYTES: usize = 64 << 10;

/// The delimiter is the one that makes the most of a header.
pub fn read(text: &str, is_tsv: bool, budget: &mut Budget) -> Result<Grid, SheetError> {
    let end = (0..=SAMPLE_BYTES.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let sample = &text[..end.unwrap_or(0)];
    let usual = if is_tsv { '\t' } else { ',' };
    let fit = |&delimiter: &char| {
        let grid = split(sample, delimiter, &mut Budget::default()).unwrap_or_default();
        (grid.rows.values().map(Columns::headings_in).max(), delimiter == usual)
    };
    split(text, DELIMITERS.into_iter().max_by_key(fit).unwrap_or(usual), budget)
}

fn split(text: &str, delimiter: char, budget: &mut Budget) -> Result<Grid, SheetError> {
    let mut grid = Grid { delimiter: Some(delimiter), ..Grid::default() };
    let (mut rest, mut row, mut column) = (text, 1, 1);
    loop {
        let (mut cell, after) = take_cell(rest, delimiter);
        cell.origin.offset += (text.len() - rest.len()) as u32;
        grid.put(row, column, cell, budget)?;
        if after.starts_with(delimiter) {
            column += 1;
        } else {
            if grid.rows.contains_key(&row) {
                grid.widths.insert(row, column);
            }
            (row, column) = (row + 1, 1);
        }
        match after.get(1..) {
            Some(next) => rest = next,
            None => return grid.finish(budget),
        }
    }
}

/// The first cell, with its origin in `text`, and the rest from the delimiter or line end after it.
fn take_cell(text: &str, delimiter: char) -> (Cell, &str) {
    let inside = text.trim_start_matches(' ').strip_prefix('"');
    if let Some(inside) = inside
        && let Some((cell, rest)) = take_quoted(inside, delimiter)
    {
        let offset = (text.len() - inside.len()) as u32;
        return (Cell { origin: Origin { file: 0, offset, doubles_quotes: true }, ..cell }, rest);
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
