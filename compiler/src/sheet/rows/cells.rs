//! One row's cells, as they were typed.

use super::fields::FieldCell;
use crate::limits::MAX_TEXT_BYTES;
use crate::model::{Place, Role};
use crate::reader::{Origin, Parsed, Reader, Reported};
use crate::say::template::OwnedToken;
use crate::sheet::columns::{Column, Columns, Remark};
use crate::sheet::grid::{Anomaly, Cell, Grid, Row, cell_at};
use crate::sheet::{error_values, tidy};

const AS_TEXT: &str = "type it again with an apostrophe in front, which keeps it as text";

/// The roles whose cells may hold numbers.
const WITH_NUMBERS: [Column; 4] =
    [Column::Criteria, Column::Memory, Column::Followup, Column::Options];

#[derive(Clone)]
pub struct Cells<'c> {
    pub columns: &'c Columns,
    /// Those that are read and are not blank, by column.
    pub texts: Vec<(u32, String, Option<Origin>)>,
    /// In a row that is stamped out, what stands for each cell that is read as `.say`.
    pub tokens: Vec<(Column, Vec<OwnedToken>)>,
    /// In such a row, who it is for, if it names no speaker.
    pub speaker: Option<OwnedToken>,
    cells: &'c Row,
    commas_are_decimal: bool,
    pub row: Place,
}

impl<'c> Cells<'c> {
    /// `width` is how many cells the header has, in a text file.
    pub fn read(
        reader: &mut Reader,
        grid: &Grid,
        row: &'c Row,
        columns: &'c Columns,
        width: Option<u32>,
        at: Place,
    ) -> Parsed<Self> {
        let place = |column| Place { column, ..at };
        if let Some((column, _)) =
            row.iter().find(|(_, cell)| cell.anomaly == Some(Anomaly::OpenQuote))
        {
            let help = "close it at the end of the cell, and double any quote inside: \"a \"\"fun\"\" fair\"";
            return reader
                .error(place(*column), "unclosed-quote", "this cell's quote is not closed")
                .help(help)
                .fail();
        }
        if let Some(&(column, _)) =
            row.last().filter(|(last, _)| width.is_some_and(|width| *last > width))
        {
            let delimiter = grid.delimiter.unwrap_or(',');
            return reader
                .error(place(column), "extra-cell", "this row has more cells than the header")
                .help(format!("put quotes around a cell that holds {delimiter:?}, or give this column a heading"))
                .fail();
        }
        let (mut texts, commas_are_decimal) = (Vec::new(), grid.delimiter == Some(';'));
        for (column, cell) in row.iter().filter(|&&(column, _)| columns.is_read(column)) {
            let mut text = as_typed(reader, cell, place(*column))?;
            // A cell that had to be mended does not spell its names.
            let origin = cell.text.strip_suffix(&text).map(|guard| cell.origin.after(guard));
            let has = |role: Column| columns.of(role) == Some(*column);
            let is_field = columns.fields.iter().any(|(at, _)| at == column);
            if WITH_NUMBERS.into_iter().any(has) || is_field && !text.contains(char::is_alphabetic)
            {
                text = tidy::with_decimal_points(&text, commas_are_decimal);
            }
            if cell.anomaly == Some(Anomaly::UnknownFormat) && !is_field {
                let message =
                    format!("this number's format is unknown to sayso; it is read as \"{text}\"");
                reader.warning(place(*column), "changed-cell", message).help(AS_TEXT);
            } else if has(Column::Id) && tidy::is_scientific(&text) {
                let message = "the spreadsheet has taken this id for a number, and rounded it";
                reader.warning(place(*column), "changed-cell", message).help(AS_TEXT);
            }
            // Accounting formats show 0 as a dash.
            let is_blank = tidy::is_left_blank(&text) && cell.value.is_none();
            texts.extend((has(Column::Text) || !is_blank).then_some((*column, text, origin)));
        }
        let (tokens, speaker) = Default::default();
        Ok(Self { columns, texts, tokens, speaker, cells: row, commas_are_decimal, row: at })
    }

    fn in_column(&self, column: u32) -> Option<(&str, Place)> {
        let (_, text, _) = self.texts.iter().find(|cell| cell.0 == column)?;
        Some((text, Place { column, ..self.row }))
    }

    pub fn get(&self, role: Column) -> Option<(&str, Place)> {
        self.in_column(self.columns.of(role)?)
    }

    pub fn origin(&self, role: Column) -> Option<Origin> {
        self.texts.iter().find(|cell| Some(cell.0) == self.columns.of(role))?.2
    }

    /// Records the whole of a cell as a name.
    pub fn record(&self, reader: &mut Reader, column: Column, role: Role) {
        let text = self.get(column).map_or("", |(text, _)| text);
        reader.record_name(self.origin(column), text, text, role);
    }

    /// Where the cell is, blank or not.
    pub fn place(&self, role: Column) -> Place {
        Place { column: self.columns.of(role).unwrap_or(1), ..self.row }
    }

    /// A cell that is for people, and so is taken as it is.
    pub fn remark(&self, remark: Remark) -> Option<(&str, Place)> {
        let column = self.columns.remarks[remark as usize]?;
        let typed = tidy::without_formula_guard(&cell_at(self.cells, column)?.text);
        let text = self.in_column(column).map_or(typed, |(stamped, _)| stamped);
        Some((text, Place { column, ..self.row })).filter(|_| !tidy::is_left_blank(text))
    }

    /// A copy whose `texts` have the writer's notes too, so that parameters are filled in there.
    pub fn with_remarks(&self) -> Self {
        let remarks = [Remark::Note, Remark::Limit, Remark::Status].map(|it| self.remark(it));
        let remarks = remarks.into_iter().flatten().map(|(text, at)| {
            let cell = cell_at(self.cells, at.column).filter(|cell| cell.text == text);
            (at.column, text.to_owned(), cell.map(|cell| cell.origin))
        });
        Self { texts: self.texts.iter().cloned().chain(remarks).collect(), ..self.clone() }
    }

    /// The payload fields that are not blank.
    pub fn fields(&self) -> impl Iterator<Item = FieldCell<'_>> {
        self.columns.fields.iter().filter_map(|(column, name)| {
            let (shown, at) = self.in_column(*column)?;
            let stored = cell_at(self.cells, *column)?.value.as_deref();
            Some(FieldCell { name, shown, stored, commas_are_decimal: self.commas_are_decimal, at })
        })
    }
}

fn as_typed(reader: &mut Reader, cell: &Cell, at: Place) -> Result<String, Reported> {
    let mut text = tidy::without_formula_guard(&cell.text);
    if text.len() > MAX_TEXT_BYTES {
        return reader
            .error(at, "limit", format!("a cell may hold {MAX_TEXT_BYTES} bytes at most"))
            .fail();
    }
    if cell.anomaly == Some(Anomaly::Date) {
        return reader
            .error(at, "changed-cell", "the spreadsheet has made a date of this cell")
            .help(AS_TEXT)
            .fail();
    }
    let is_uncalculated = cell.anomaly == Some(Anomaly::Uncalculated);
    if is_uncalculated
        || cell.anomaly == Some(Anomaly::FailedFormula)
        || error_values::is_known(text)
    {
        let Some(words) = tidy::text_of_formula(text) else {
            let (what, mend) = match is_uncalculated {
                true => (
                    "with no stored value",
                    "open the workbook in a spreadsheet program and save it, which works out its formulas",
                ),
                false => ("that fails", "mend the formula"),
            };
            let help = format!("{mend}; or if it is meant as words, {AS_TEXT}");
            return reader
                .error(at, "changed-cell", format!("this cell is a formula {what}"))
                .help(help)
                .fail();
        };
        let message =
            format!("the spreadsheet took this cell for a formula; it is read as \"{words}\"");
        reader.warning(at, "changed-cell", message).help(AS_TEXT);
        text = words;
    } else if error_values::resembles(text) {
        reader
            .warning(at, "changed-cell", "this cell looks like a formula that fails")
            .help("mend the formula; or if these words are meant, put \"// allow changed-cell\" in a spare cell of this row");
    }
    let Some(mended) = tidy::repair_mojibake(text) else { return Ok(text.to_owned()) };
    reader
        .warning(
            at,
            "changed-cell",
            format!("this cell's accents are garbled; it is read as \"{mended}\""),
        )
        .help("type it again; when opening a .csv file, choose the character set UTF-8");
    Ok(mended)
}
