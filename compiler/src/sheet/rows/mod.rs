//! Reads the rows below a header.

mod cells;
mod fields;
mod lower;
mod production;
mod rules;
mod stamps;

use super::columns::{Column, Columns, Table};
use super::delimited::DELIMITERS;
use super::grid::{Anomaly, Grid, Row};
use crate::model::Place;
use crate::reader::Reader;
use crate::say::template::Lists;
use cells::Cells;
use rules::Rules;

/// Gives the tables that it found, in order.
pub fn read(reader: &mut Reader, grid: &Grid, file: u32, header: u32, lists: &Lists) -> Vec<Table> {
    let (mut rules, mut tables, mut open) = (Rules::default(), Vec::new(), None::<Table>);
    for (&line, row) in grid.rows.range(header..) {
        let at = Place { file, line, column: 1, length: 0, stamp: 0 };
        if reader.has_stopped() {
            return tables;
        }
        check_no_rows_inside(reader, grid, row, at);
        // Long sheets repeat their header, and a second table may order its columns otherwise.
        if line == header || Columns::headings_in(row) >= 4 {
            tables.extend(open);
            let table = |columns| Table { header: at, columns, rows: Vec::new() };
            open = Columns::read(reader, row, at).map(table);
        } else if let Some(Table { header, columns, rows }) = &mut open
            && holds_a_line(reader, row, columns, at)
        {
            rows.push(line);
            let width = grid.widths.get(&header.line).copied();
            if let Ok(cells) = Cells::read(reader, grid, row, columns, width, at) {
                check_text_is_whole(reader, grid, header.line, cells.place(Column::Text));
                stamps::each(reader, lists, &cells, |reader, cells| rules.add(reader, cells));
            }
        }
    }
    rules.finish(reader);
    tables.extend(open);
    tables
}

/// Warns if a delimiter with no quotes around it seems to have cut short the `text`.
fn check_text_is_whole(reader: &mut Reader, grid: &Grid, header: u32, text: Place) {
    let (Some(delimiter), row) = (grid.delimiter, &grid.rows[&text.line]) else { return };
    let cell = |wanted| row.iter().find(|(column, _)| *column == wanted).map(|(_, cell)| cell);
    let is_bare = cell(text.column).is_some_and(|cell| cell.is_bare);
    let Some(next) = cell(text.column + 1).filter(|_| is_bare) else { return };
    let others = row.iter().filter(|(column, _)| *column != text.column + 1);
    let mut usual = grid.rows[&header].iter().take(row.len()).chain(others);
    let blanks_are_usual =
        usual.any(|(column, cell)| *column > 1 && cell.anomaly == Some(Anomaly::AfterBlank));
    let is_long = grid.widths.get(&text.line) > grid.widths.get(&header);
    if is_long || next.anomaly == Some(Anomaly::AfterBlank) && !blanks_are_usual {
        let message = format!(
            "this text ends at a {delimiter:?}, and what follows is taken for the next cell"
        );
        reader
            .warning(text, "split-text", message)
            .help("if that belongs to the line, put quotes around the whole text");
    }
}

/// False for a comment, a note in a column of its own, or a heading between lines.
fn holds_a_line(reader: &mut Reader, row: &Row, columns: &Columns, at: Place) -> bool {
    let mut read = row.iter().filter(|&&(column, _)| columns.is_read(column));
    let is_comment = row.first().is_some_and(|(_, cell)| {
        let comment =
            cell.text.strip_prefix("//").map(|comment| comment.trim_start().to_ascii_lowercase());
        // `// allow CODE` is about the row's line, even in the first column.
        comment.is_some_and(|comment| !comment.starts_with("allow "))
            || row.len() == 1 && cell.text.starts_with('#')
    });
    match (read.next(), read.next()) {
        _ if is_comment => false,
        (Some(&(column, _)), None) if columns.of(Column::Text) != Some(column) || column == 1 => {
            reader
                .warning(
                    Place { column, ..at },
                    "skipped-row",
                    "this row has only one cell, so it is skipped",
                )
                .help("if it is a heading or a note, start it with //");
            false
        }
        (first, _) => first.is_some(),
    }
}

/// Warns of a quote that is closed only by another some rows below, which makes one cell of them
/// all. A spreadsheet that opens such a file keeps that cell.
fn check_no_rows_inside(reader: &mut Reader, grid: &Grid, row: &Row, at: Place) {
    let delimiters = grid.delimiter.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref);
    for (column, cell) in row {
        let Some((_, later_lines)) = cell.text.split_once('\n') else { continue };
        let blanks_are_usual = row.iter().any(|(_, it)| it.anomaly == Some(Anomaly::AfterBlank));
        let holds_rows = |&delimiter: &char| {
            // In a sentence, a blank follows a comma, or three digits do.
            let parts_cells = |after: &&str| {
                let is_thousand = after.bytes().take_while(u8::is_ascii_digit).count() == 3;
                delimiter == '\t'
                    || !is_thousand && (blanks_are_usual || !after.starts_with([' ', '\n']))
            };
            let count = |text: &str| text.split(delimiter).skip(1).filter(parts_cells).count();
            count(&cell.text) >= 2
                && later_lines.lines().any(|line| count(line) + 1 >= *column as usize)
        };
        if delimiters.iter().any(holds_rows) {
            let message = "this cell's quote is closed only some lines below, so the rows between are part of the cell";
            reader
                .warning(Place { column: *column, ..at }, "swallowed-rows", message)
                .help("put quotes around the whole cell, and double the quote inside: \"\"\"Once upon a time\"");
        }
    }
}
