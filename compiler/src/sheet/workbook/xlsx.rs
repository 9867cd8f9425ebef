//! Reads an `.xlsx` workbook cell by cell, since a whole range takes memory for its blanks too.

use super::number_format::NumberFormat;
use super::{Merge, Parts, damaged};
use crate::sheet::grid::{Anomaly, Budget, Cell, Grid, SheetError};
use ahash::AHashMap;
use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxFormulaMetadata};
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Stops a workbook whose sheets all point at one large part from having it read again and again.
struct Metered {
    archive: Cursor<Vec<u8>>,
    left: usize,
}

impl Metered {
    /// The parts are stored without compression, so that what is read is what is parsed.
    fn new(parts: Parts) -> zip::result::ZipResult<Self> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (path, contents) in parts {
            writer.start_file(path, stored)?;
            writer.write_all(&contents)?;
        }
        let archive = writer.finish()?;
        Ok(Self { left: archive.get_ref().len() * 4 + (1 << 20), archive })
    }
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.archive.read(buffer)?;
        let left = self.left.checked_sub(count);
        self.left = left.ok_or_else(|| io::Error::other("its sheets share their contents"))?;
        Ok(count)
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.archive.seek(to)
    }
}

pub fn read(parts: Parts, budget: &mut Budget) -> Result<Vec<Grid>, SheetError> {
    let part_count = parts.len();
    let mut workbook = Xlsx::new(Metered::new(parts).map_err(damaged)?).map_err(damaged)?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    if names.len() > part_count {
        return Err(damaged("it lists more sheets than it holds"));
    }
    names.into_iter().map(|name| sheet(&mut workbook, name, budget)).collect()
}

fn sheet(
    workbook: &mut Xlsx<Metered>,
    name: String,
    budget: &mut Budget,
) -> Result<Grid, SheetError> {
    let from_one = |index: u32| index.saturating_add(1);
    let areas = workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?;
    let merges = areas.iter().map(|area| Merge {
        row: from_one(area.start.0),
        column: from_one(area.start.1),
        last_row: from_one(area.end.0),
    });
    let mut grid = Grid::default();
    let styles = styles_of_numbers(workbook, &name)?;
    let mut formats = AHashMap::new();
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
    while let Some(record) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let (row, column) = record.pos;
        let style = styles.get(&record.pos).copied().unwrap_or(0);
        let format =
            formats.entry(style).or_insert_with(|| NumberFormat::of(cells.styles().get(style)));
        grid.put(
            from_one(row),
            from_one(column),
            cell(record.value, record.formula, format),
            budget,
        )?;
    }
    super::finish(Grid { name: Some(name), ..grid }, &merges.collect::<Vec<_>>(), budget)
}

/// By position, those that have one. calamine gives styles and formulas in separate passes.
fn styles_of_numbers(
    workbook: &mut Xlsx<Metered>,
    sheet: &str,
) -> Result<AHashMap<(u32, u32), usize>, SheetError> {
    let (mut styles, mut budget) = (AHashMap::new(), Budget::default());
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        if style > 0 && matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_)) {
            budget.count_cell()?;
            styles.insert(cell.get_position(), style);
        }
    }
    Ok(styles)
}

fn cell(value: DataRef<'_>, formula: Option<XlsxFormulaMetadata>, format: &NumberFormat) -> Cell {
    let flawed = |text, anomaly| Cell { text, anomaly: Some(anomaly), ..Cell::default() };
    let formula = match formula {
        Some(XlsxFormulaMetadata::Normal { formula }) => Some(format!("={formula}")),
        // One that is filled down from another cell has no text of its own.
        other => other.map(|_| "#N/A".to_owned()),
    };
    match value {
        DataRef::Int(number) => format.cell(number as f64),
        DataRef::Float(number) => format.cell(number),
        DataRef::String(text) => text.into(),
        DataRef::SharedString(text) => text.to_owned().into(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase().into(),
        DataRef::DateTime(date) => flawed(date.as_f64().to_string(), Anomaly::Date),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => flawed(text, Anomaly::Date),
        DataRef::Error(error) => {
            flawed(formula.unwrap_or_else(|| error.to_string()), Anomaly::FailedFormula)
        }
        // A program that writes workbooks may leave its formulas uncalculated.
        DataRef::Empty => flawed(formula.unwrap_or_default(), Anomaly::Uncalculated),
    }
}
