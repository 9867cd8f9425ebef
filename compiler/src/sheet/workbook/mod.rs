//! `.xlsx` and `.ods`: zip archives of XML, which can expand without end in several ways.

mod number_format;
mod ods;
mod xlsx;

use super::grid::{Budget, Grid, SheetError, cell_at};
use crate::limits::MAX_FILE_BYTES;
use std::fmt::Display;
use std::io::{Cursor, Read};
use zip::ZipArchive;

/// Each is an unpacked XML part of the archive, with its path.
type Parts = Vec<(String, Vec<u8>)>;

const MAX_PARTS: usize = 4096;

fn damaged(cause: impl Display) -> SheetError {
    SheetError::Unreadable {
        message: format!("this workbook is damaged, or is not an .xlsx or .ods file ({cause})"),
        help: "open it in a spreadsheet program, and save it again",
    }
}

pub fn read(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Grid>, SheetError> {
    let mut unpacked = Budget::default();
    let parts = unpack(bytes, &mut unpacked)?;
    let grids = match parts.iter().find(|(path, _)| path == "content.xml") {
        Some((_, content)) => ods::read(content, budget),
        None => xlsx::read(parts, budget),
    };
    // The larger of the two counts against all the sources together.
    budget.spend(unpacked.spent().saturating_sub(budget.spent()))?;
    grids
}

/// Counts what really comes out, since the sizes that an archive states may be false.
fn unpack(bytes: &[u8], budget: &mut Budget) -> Result<Parts, SheetError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() > MAX_PARTS {
        return Err(SheetError::TooLarge(format!("this workbook has more than {MAX_PARTS} parts")));
    }
    let mut parts = Parts::new();
    for position in 0..archive.len() {
        let part = archive.by_index(position).map_err(damaged)?;
        let path = String::from_utf8_lossy(part.name_raw()).into_owned();
        if [".xml", ".rels"].iter().any(|ending| path.to_ascii_lowercase().ends_with(ending)) {
            let mut contents = Vec::new();
            let most = MAX_FILE_BYTES - budget.spent() + 1;
            part.take(most as u64).read_to_end(&mut contents).map_err(damaged)?;
            budget.spend(contents.len())?;
            parts.push((path, contents));
        }
    }
    Ok(parts)
}

/// Cells in one column that are merged into the one in `row`, down to `last_row`.
struct Merge {
    row: u32,
    column: u32,
    last_row: u32,
}

/// A cell merged over several rows holds for each of them, as it seems to.
fn finish(grid: Grid, merges: &[Merge], budget: &mut Budget) -> Result<Grid, SheetError> {
    let mut grid = grid.finish(budget)?;
    let mut copies = Vec::new();
    for &Merge { row, column, last_row } in merges.iter().filter(|merge| merge.row < merge.last_row)
    {
        let Some(cell) = grid.rows.get(&row).and_then(|cells| cell_at(cells, column)) else {
            continue;
        };
        for (&below, _) in grid.rows.range(row + 1..=last_row) {
            budget.count_cell()?;
            budget.spend(cell.text.len())?;
            copies.push((below, column, cell.clone()));
        }
    }
    for (row, column, cell) in copies {
        let cells = grid.rows.entry(row).or_default();
        cells.push((column, cell));
    }
    if merges.is_empty() { Ok(grid) } else { grid.finish(budget) }
}

/// A number to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
fn plain_number(number: f64) -> String {
    let rounded = || format!("{number:.14e}").parse().unwrap_or(number);
    if number.fract() == 0.0 { number } else { rounded() }.to_string()
}
