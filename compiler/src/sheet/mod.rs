//! The spreadsheet front end: a row for each line, with cells in `.say`'s own words.

mod columns;
mod delimited;
mod error_values;
mod grid;
mod headings;
mod memory;
mod neighbours;
mod normal_form;
mod rows;
mod skipped;
mod tidy;
#[cfg(feature = "workbooks")]
mod workbook;

pub use columns::plain as plain_heading;
pub use delimited::fill as fill_cells;
pub use grid::{Anomaly, Cell, Grid, Row, cell_at, is_blank};
pub use memory::declare_memory;
pub use tidy::FORMULA_STARTS;

use crate::decode::{Decoded, Doubt, Encoding, normalize};
use crate::diagnostic::EncodingWarning;
use crate::model::{CrossReference, Place, SourceFile};
use crate::reader::Reader;
use crate::say::template::Lists;
use columns::{Columns, Table};
use grid::{Budget, SheetError};

const ZIP: &[u8] = b"PK\x03\x04";
/// An Office 97 file, which is also what a password wraps a workbook in.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Gives how many bytes the file expanded to.
pub fn read(
    reader: &mut Reader,
    file: SourceFile,
    bytes: &[u8],
    encoding: Option<Encoding>,
    lists: &Lists,
) -> usize {
    let mut budget = Budget::default();
    let decoded = text_of(bytes, encoding);
    let whole_file = Place { file: reader.model.files.len() as u32, ..Place::default() };
    match grids(&file.path, bytes, &decoded.text, &mut budget) {
        Ok(grids) => read_grids(reader, file, grids, &decoded, whole_file, lists),
        Err(error) => {
            reader.model.files.push(file);
            match error {
                SheetError::TooLarge(message) => reader.stop(whole_file, message),
                SheetError::Unreadable { message, help } => {
                    reader.error(whole_file, "unreadable-sheet", message).help(help)
                }
            };
        }
    }
    budget.spent()
}

/// A file's cells as they are, and whether it is beyond doubt which characters they have.
pub fn read_cells(bytes: &[u8], encoding: Option<Encoding>) -> Result<(Vec<Grid>, bool), String> {
    let decoded = text_of(bytes, encoding);
    match grids("", bytes, &decoded.text, &mut Budget::default()) {
        Ok(grids) => Ok((grids, matches!(decoded.doubt, None | Some(Doubt::Damaged)))),
        Err(SheetError::TooLarge(message) | SheetError::Unreadable { message, .. }) => Err(message),
    }
}

pub const COMMENTS_LOST: &str = "the comments on its cells would be lost; move them to a column";

/// Whether `bytes` are a workbook with comments or notes on its cells.
#[cfg_attr(not(feature = "workbooks"), allow(unused_variables))]
pub fn has_comments(bytes: &[u8]) -> bool {
    #[cfg(feature = "workbooks")]
    if let Ok(mut archive) = zip::ZipArchive::new(std::io::Cursor::new(bytes)) {
        // Threaded comments come with a plain copy.
        return (0..archive.len()).any(|at| {
            archive.by_index(at).is_ok_and(|it| it.name_raw().starts_with(b"xl/comments"))
        });
    }
    false
}

/// Nothing, of a workbook.
fn text_of(bytes: &[u8], encoding: Option<Encoding>) -> Decoded<'_> {
    let is_text = !bytes.starts_with(ZIP) && !bytes.starts_with(COMPOUND_FILE);
    if is_text { Decoded::new(bytes, encoding) } else { Decoded::default() }
}

/// The contents decide, since programs save any of these under any ending.
fn grids(
    path: &str,
    bytes: &[u8],
    text: &str,
    budget: &mut Budget,
) -> Result<Vec<Grid>, SheetError> {
    if bytes.starts_with(ZIP) {
        #[cfg(feature = "workbooks")]
        return workbook::read(bytes, budget);
        #[cfg(not(feature = "workbooks"))]
        return Err(SheetError::Unreadable {
            message: "this build of sayso cannot read .xlsx or .ods".into(),
            help: "save the sheet as .csv, or build sayso-compiler with its \"workbooks\" feature",
        });
    }
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(SheetError::Unreadable {
            message: "this workbook has a password, or is in the old .xls format".into(),
            help: "save it as .xlsx, without a password",
        });
    }
    let is_tsv = path.to_ascii_lowercase().ends_with(".tsv");
    Ok(vec![delimited::read(&normalize(text), is_tsv, budget)?])
}

fn read_grids(
    reader: &mut Reader,
    file: SourceFile,
    mut grids: Vec<Grid>,
    decoded: &Decoded<'_>,
    whole_file: Place,
    lists: &Lists,
) {
    let add_file = |reader: &mut Reader, grid: &mut Grid| {
        let position = reader.model.files.len() as u32;
        let (text, sheet) = (grid.locate(position), grid.name.clone());
        let xref = match grid.delimiter {
            Some(_) => CrossReference::new(&*decoded.text),
            None => CrossReference::new(&text),
        };
        reader.model.files.push(SourceFile { text, sheet, xref, ..file.clone() });
        position
    };
    let (mut known, mut headers) = (skipped::Known::default(), vec![None; grids.len()]);
    // A workbook may also hold sheets of notes, which have no such header.
    for (grid, found) in grids.iter_mut().zip(&mut headers) {
        let Some(header) = Columns::find_header(grid) else { continue };
        let position = add_file(reader, grid);
        for (&line, row) in &grid.rows {
            row.iter()
                .for_each(|(_, cell)| reader.record_comment(cell.origin, &cell.text, line, line));
        }
        let tables = rows::read(reader, grid, position, header, lists);
        headings::check(reader, grid, &tables);
        reader.warn_of_encoding(encoding_warning(reader, decoded, grid, &tables, position));
        known.add(grid, &tables);
        *found = Some((position, header));
    }
    if headers.iter().all(Option::is_none) {
        reader.model.files.push(file);
        reader
            .error(whole_file, "missing-column", "no row of this spreadsheet names its columns")
            .help(match decoded.text.contains('\0') {
                true => "it holds NULs, as UTF-32 does; save it as \"CSV UTF-8\"",
                false => {
                    "above the lines, add a row with the headings Id, Text, Concept and Criteria"
                }
            });
        return;
    }
    for (grid, found) in grids.iter_mut().zip(headers) {
        let (position, header) = found.unzip();
        if let Some(line) = known.first_skipped(grid, header) {
            let file = position.unwrap_or_else(|| add_file(reader, grid));
            skipped::warn(
                reader,
                Place { file, line, column: grid.rows[&line][0].0, length: 0, stamp: 0 },
            );
        }
    }
}

fn encoding_warning(
    reader: &Reader,
    decoded: &Decoded<'_>,
    grid: &Grid,
    tables: &[Table],
    file: u32,
) -> Option<EncodingWarning> {
    let (doubt, xref) = (decoded.doubt.as_ref()?, &reader.model.files[file as usize].xref);
    let is_read = |at: Place| {
        let above = &tables[..tables.partition_point(|table| table.header.line <= at.line)];
        above.last().is_some_and(|table| table.reads(at))
    };
    let cells = grid.rows.iter().flat_map(|(&line, row)| row.iter().map(move |cell| (line, cell)));
    let places = cells.filter_map(|(line, (column, cell))| {
        let at = Place { file, line, column: *column, length: 0, stamp: 0 };
        decoded
            .doubtful(xref.range(cell.origin.offset, cell.origin.after(&cell.text).offset))
            .next()?;
        (doubt.matters_in_comments() || is_read(at)).then_some(at)
    });
    EncodingWarning::new(doubt, places, "row")
}
