//! String tables in spreadsheets.

use super::catalog::{Catalog, Context, Entry, language_tag};
use crate::decode::Encoding;
use crate::diagnostic::harmless;
use crate::sheet::{self, Anomaly, Cell, FORMULA_STARTS, Grid, Row};
use ahash::AHashMap;
use unicode_normalization::UnicodeNormalization;

/// The last two are there only if some line has one.
pub const STRING_TABLE: &[&str] = &[
    "Id",
    "Text",
    "Translation",
    "Speaker",
    "Situation",
    "Answers",
    "Writer's note",
    "Length limit",
];
const TRANSLATION: usize = 2;
const OPTIONAL: usize = 6;

/// The heading over the text that a stale translation was made for.
const TRANSLATED_FROM: &str = "Translated from";
const REMOVED: &str = "(not in the script)";
/// The ways out for a sheet in an encoding that it does not state.
pub const USE_UTF8: &str =
    "save it as \"CSV UTF-8\" or as .xlsx, or name its encoding, as in --encoding windows-1250";
/// Of all the cells, blank ones included.
const MOST_CELLS: usize = 10 << 20;

pub(super) fn not_utf8() -> String {
    format!("it is not UTF-8, so its translations could be garbled; {USE_UTF8}")
}

/// `text` without control codes, but for its line ends. Marks of direction are part of the text.
pub fn cell_text(text: &str) -> String {
    let kept = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() && c != '\n' => harmless(c),
        // XML cannot hold these.
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(kept).collect()
}

pub fn looks_like_formula(text: &str) -> bool {
    text.trim_start().starts_with(FORMULA_STARTS)
}

/// As much of a text as outlasts a trip through a spreadsheet. Moving its `[!]` does not reword it.
pub fn words(text: &str) -> String {
    let text = String::from_iter(cell_text(text).replace(crate::say::line::MARK, "").nfc());
    Vec::from_iter(text.split(sheet::is_blank).filter(|word| !word.is_empty())).join(" ")
}

/// With its blanks, and without the apostrophe that keeps a `.csv` file's text from being a formula.
pub fn text_of(cell: &Cell, grid: &Grid) -> String {
    let text = cell.untrimmed.as_deref().unwrap_or(&cell.text);
    let is_guarded = |rest: &&str| grid.delimiter.is_some() && looks_like_formula(rest);
    text.trim_start().strip_prefix('\'').filter(is_guarded).unwrap_or(text).into()
}

pub(super) fn read(bytes: &[u8], encoding: Option<Encoding>) -> Result<Option<Catalog>, String> {
    let (mut grids, is_exact) = sheet::read_cells(bytes, encoding)?;
    grids.retain(|grid| !grid.rows.is_empty());
    let mut tables = grids.iter().filter_map(|grid| Some((grid, header(grid)?)));
    let Some((grid, header)) = tables.next() else { return Ok(None) };
    if let Some((second, _)) = tables.next() {
        let name = second.name.as_deref().unwrap_or_default();
        return Err(format!("its sheet \"{name}\" is a second string table; keep one in a file"));
    }
    let mut catalog = Catalog { may_be_garbled: !is_exact, ..table(grid, header)? };
    if let Some(other) = grids.iter().find(|other| other.name != grid.name) {
        catalog.loss = Some(other.would_be_lost());
    }
    if sheet::has_comments(bytes) {
        catalog.loss = Some(sheet::COMMENTS_LOST.into());
    }
    if !is_exact && catalog.entries.iter().any(Entry::has_work) {
        return Err(not_utf8());
    }
    Ok(Some(catalog))
}

/// The position in [`STRING_TABLE`] of a heading, which may go on as `Translation (fr)` does.
fn role(heading: &str) -> Option<usize> {
    let heading = sheet::plain_heading(heading);
    STRING_TABLE.iter().position(|known| sheet::plain_heading(known) == heading)
}

/// The number of its row. A sheet that also has concepts is a source.
fn header(grid: &Grid) -> Option<u32> {
    let is_header = |row: &Row| {
        (0..=TRANSLATION).all(|wanted| row.iter().any(|(_, it)| role(&it.text) == Some(wanted)))
            && !row.iter().any(|(_, it)| it.text.to_ascii_lowercase().starts_with("concept"))
    };
    grid.rows.iter().find(|(_, row)| is_header(row)).map(|(&number, _)| number)
}

fn table(grid: &Grid, header: u32) -> Result<Catalog, String> {
    let (mut catalog, mut positions) = (Catalog::default(), AHashMap::new());
    if let Some((number, _)) = grid.rows.range(..header).next() {
        catalog.loss = Some(format!("row {number} is above the headings, and would be lost"));
    }
    let mut is_claimed = [false; STRING_TABLE.len()];
    for (column, cell) in &grid.rows[&header] {
        let known = role(&cell.text).filter(|&at| !std::mem::replace(&mut is_claimed[at], true));
        if known == Some(TRANSLATION) {
            let tag = cell.text.split(['(', ')']).nth(1);
            catalog.language = tag.and_then(language_tag);
        }
        let position = known.unwrap_or(STRING_TABLE.len() + catalog.headings.len());
        catalog.headings.extend(known.is_none().then(|| text_of(cell, grid)));
        positions.insert(*column, position);
    }
    let width = STRING_TABLE.len() + catalog.headings.len();
    if width.saturating_mul(grid.rows.len()) > MOST_CELLS {
        return Err(format!("it has more than {MOST_CELLS} cells"));
    }
    let stale = catalog.column(TRANSLATED_FROM);
    for (&number, cells) in grid.rows.range(header + 1..) {
        // After a comma that has no quotes around it, each cell is under the wrong heading.
        if grid.widths.get(&number) > grid.widths.get(&header) {
            return Err(format!(
                "row {number} has more cells than there are headings; \
                put its translation in quotes, or add a heading"
            ));
        }
        let mut row = vec![String::new(); width];
        for (column, cell) in cells {
            let Some(&position) = positions.get(column) else {
                let text = cell.excerpt();
                let loss =
                    format!("\"{text}\" in row {number} has no heading over it, and would be lost");
                catalog.loss.get_or_insert(loss);
                continue;
            };
            let is_theirs = position == TRANSLATION || position >= STRING_TABLE.len();
            if let Some(fault) = fault(cell, is_theirs) {
                return Err(format!("row {number} {fault}"));
            }
            row[position] = text_of(cell, grid);
        }
        // Long sheets repeat their header.
        if role(&row[0]) != Some(0) || role(&row[TRANSLATION]) != Some(TRANSLATION) {
            catalog.entries.push(entry(row, number, stale));
            catalog.check_size()?;
        }
    }
    Ok(catalog)
}

fn fault(cell: &Cell, is_theirs: bool) -> Option<&'static str> {
    match cell.anomaly? {
        Anomaly::OpenQuote => Some("opens a quote and does not close it"),
        Anomaly::Date | Anomaly::FailedFormula if is_theirs => {
            Some("has a date or a failed formula; type it again as text")
        }
        Anomaly::Uncalculated if is_theirs => {
            Some("has a formula with no stored value; save the file from a spreadsheet program")
        }
        _ => None,
    }
}

fn entry(mut row: Vec<String>, line: u32, stale: Option<usize>) -> Entry {
    let mut own = row.split_off(STRING_TABLE.len());
    let translated_from = stale.map(|at| std::mem::take(&mut own[at])).filter(|it| !it.is_empty());
    let [id, text, translation, speaker, situation, answers, note, limit] =
        row.try_into().unwrap_or_default();
    let is_removed = situation == REMOVED;
    let context = Context { speaker, situation, answers, note, limit: limit.parse().ok() };
    Entry { translation, translated_from, is_removed, own, line, ..Entry::new(id, text, context) }
}

impl Catalog {
    /// The position among translators' own columns of the one with this heading.
    pub(super) fn column(&self, heading: &str) -> Option<usize> {
        self.headings.iter().position(|it| it.eq_ignore_ascii_case(heading))
    }

    /// The same, adding it if there is none.
    pub(super) fn add_column(&mut self, heading: &str) -> usize {
        self.column(heading).unwrap_or_else(|| {
            self.headings.push(heading.into());
            self.headings.len() - 1
        })
    }

    /// As a sheet: its headings, and its rows.
    pub(crate) fn into_cells(mut self) -> (Vec<String>, Vec<Vec<String>>) {
        let has_stale = self.entries.iter().any(|entry| entry.translated_from.is_some());
        let stale = has_stale.then(|| self.add_column(TRANSLATED_FROM));
        let mut headings = Vec::from_iter(STRING_TABLE.iter().map(|&it| it.to_owned()));
        headings[TRANSLATION].extend(self.language.iter().map(|tag| format!(" ({tag})")));
        headings.extend(self.headings.iter().cloned());
        let row =
            |Entry {
                 id, text, translation, translated_from, context, is_removed, mut own, ..
             }| {
                let Context { speaker, situation, answers, note, limit } = context;
                let situation = if is_removed { REMOVED.into() } else { situation };
                let limit = limit.map(|limit| limit.to_string()).unwrap_or_default();
                own.resize(self.headings.len(), String::new());
                stale.into_iter().zip(translated_from).for_each(|(at, text)| own[at] = text);
                [vec![id, text, translation, speaker, situation, answers, note, limit], own]
                    .concat()
            };
        let mut rows = Vec::from_iter(self.entries.into_iter().map(row));
        for column in (OPTIONAL..STRING_TABLE.len()).rev() {
            if rows.iter().all(|row| row[column].is_empty()) {
                rows.iter_mut().chain([&mut headings]).for_each(|row| _ = row.remove(column));
            }
        }
        (headings, rows)
    }
}
