//! Reading an export that is there already: so that writing over it loses nobody's work, and to
//! list what has changed since.

use super::call_sheets::{CALL_SHEET, MORE_COLUMNS};
use super::casting::ANYONE;
use super::{Diagram, Table, shoot};
use crate::decode::Encoding;
use crate::sheet::{self, Grid};
use crate::translation::{Catalog, USE_UTF8, text_of, words};
use ahash::AHashMap;
use std::collections::BTreeSet;

const FOREIGN: &str = "it is not one of sayso's exports";
const CALL_SHEETS: &str = "it holds call sheets; choose another name, or delete it";
/// The headings of the columns that make a record. Only a cast gives the last.
const RECORD: [&str; 4] = ["actor", "id", "text", "character"];

/// The string table in a file that is about to be written over, or `None` for another export to
/// which nobody has added. Fails, with the cause, for call sheets and for any other file.
pub fn read_earlier(
    path: &str,
    bytes: &[u8],
    encoding: Option<Encoding>,
) -> Result<Option<Catalog>, String> {
    let text = crate::decode::decode(bytes);
    if Diagram::is_written_in(&text) || text.starts_with(super::identifiers::OPENING) {
        return Ok(None);
    }
    if let Some(replaceable) = check_shoot_list(bytes, encoding) {
        return replaceable.map(|()| None);
    }
    if let Some(catalog) = Catalog::read(path, bytes, encoding)? {
        return Ok(Some(catalog));
    }
    Err(if earlier_call_sheets(bytes, encoding)?.is_some() { CALL_SHEETS } else { FOREIGN }.into())
}

/// The call sheets in a file that is about to be written over, if it has any. Fails, with the
/// cause, if someone has added to them.
pub fn earlier_call_sheets(
    bytes: &[u8],
    encoding: Option<Encoding>,
) -> Result<Option<EarlierSheets>, String> {
    let Ok((mut grids, _)) = sheet::read_cells(bytes, encoding) else { return Ok(None) };
    grids.retain(|grid| !grid.rows.is_empty());
    if !grids.iter().any(is_call_sheet) {
        return Ok(None);
    }
    grids.iter().try_for_each(check_call_sheet)?;
    if sheet::has_comments(bytes) {
        return Err(sheet::COMMENTS_LOST.into());
    }
    let mut sheets = EarlierSheets::default();
    sheets.add_grids(&grids).map(|()| Some(sheets))
}

fn is_call_sheet(grid: &Grid) -> bool {
    has_headings(grid, CALL_SHEET)
}

fn has_headings(grid: &Grid, first: &[&str]) -> bool {
    let headings = grid.rows.get(&1).into_iter().flatten().take(first.len());
    headings.map(|(column, cell)| (*column, &*cell.text)).eq((1..).zip(first.iter().copied()))
}

fn check_call_sheet(grid: &Grid) -> Result<(), String> {
    if !is_call_sheet(grid) {
        return Err(grid.would_be_lost());
    }
    let more = grid.rows[&1].iter().skip(CALL_SHEET.len());
    let width =
        CALL_SHEET.len() + more.take_while(|(_, it)| MORE_COLUMNS.contains(&&*it.text)).count();
    check_width(grid, width)
}

/// `None` unless it is a shoot list. Then it fails, with the cause, if someone has added to it.
fn check_shoot_list(bytes: &[u8], encoding: Option<Encoding>) -> Option<Result<(), String>> {
    let (mut grids, _) = sheet::read_cells(bytes, encoding).ok()?;
    grids.retain(|grid| !grid.rows.is_empty());
    let (list, others) = grids.split_first().filter(|it| has_headings(it.0, &shoot::HEADINGS))?;
    Some(match others.first() {
        Some(other) => Err(other.would_be_lost()),
        None if sheet::has_comments(bytes) => Err(sheet::COMMENTS_LOST.into()),
        None => check_width(list, shoot::HEADINGS.len()),
    })
}

fn check_width(grid: &Grid, width: usize) -> Result<(), String> {
    let mut last_cells = grid.rows.iter().filter_map(|(number, row)| Some((number, row.last()?)));
    match last_cells.find(|(_, (column, _))| *column as usize > width) {
        Some((number, (_, cell))) => {
            Err(format!("\"{}\", which was added to row {number}, would be lost", cell.excerpt()))
        }
        None => Ok(()),
    }
}

/// The texts that actors were given in earlier call sheets.
#[derive(Clone, Debug, Default)]
pub struct EarlierSheets {
    /// By actor, character and id.
    texts: AHashMap<[String; 3], String>,
}

fn key(names: [&str; 3]) -> [String; 3] {
    names.map(|name| words(name).to_lowercase())
}

impl EarlierSheets {
    /// Adds a file of call sheets, which is later than those added before. An error has the cause.
    pub fn add(&mut self, bytes: &[u8], encoding: Option<Encoding>) -> Result<(), String> {
        let (grids, is_exact) = sheet::read_cells(bytes, encoding)?;
        if !is_exact {
            return Err(format!("it is not UTF-8, so its lines could be garbled; {USE_UTF8}"));
        }
        self.add_grids(&grids)
    }

    fn add_grids(&mut self, grids: &[Grid]) -> Result<(), String> {
        let mut has_header = false;
        for grid in grids {
            let mut columns = None;
            for row in grid.rows.values() {
                let headed =
                    |name| row.iter().find(|(_, it)| sheet::plain_heading(&it.text) == name);
                let found = RECORD.map(|name| headed(name).map(|it| it.0));
                if found[..3].iter().all(Option::is_some) {
                    (columns, has_header) = (Some(found), true);
                } else if let Some(columns) = columns {
                    let cell =
                        |column: Option<u32>| Some(text_of(sheet::cell_at(row, column?)?, grid));
                    self.add_row(columns.map(|it| cell(it).unwrap_or_default()));
                }
            }
        }
        has_header
            .then_some(())
            .ok_or("it is no call sheet, with the headings Actor, Id and Text".into())
    }

    fn add_row(&mut self, [actor, id, text, character]: [String; RECORD.len()]) {
        // A row of totals has no id.
        if !id.is_empty() {
            self.texts.insert(key([&actor, &character, &id]), text);
        }
    }

    /// Whether they were made with a cast.
    #[doc(hidden)]
    pub fn has_cast(&self) -> bool {
        self.texts.keys().any(|[_, character, _]| !character.is_empty())
    }

    /// The ids of the lines that `tables` add, drop, reword or give to another actor. Sheets with
    /// no lines record nothing, and so differ from none.
    #[doc(hidden)]
    pub fn differences(&self, tables: &[Table]) -> BTreeSet<String> {
        let mut new = Self::default();
        for table in tables.iter().filter(|_| !self.texts.is_empty()) {
            let headed = |name| table.all_headings().position(|it| it.eq_ignore_ascii_case(name));
            let columns = RECORD.map(headed);
            for row in table.rows() {
                new.add_row(columns.map(|at| at.map(|at| row[at].clone()).unwrap_or_default()));
            }
        }
        let wording = |sheets: &Self, key| sheets.texts.get(key).map(|text| words(text));
        let keys = self.texts.keys().chain(new.texts.keys());
        let changed = keys.filter(|&key| wording(self, key) != wording(&new, key));
        changed.map(|[_, _, id]| id.clone()).collect()
    }

    /// A sheet that was made before there was a cast has the character, or anyone, as its actor.
    pub(super) fn text(&self, actor: &str, character: &str, id: &str) -> Option<&str> {
        let keys = [[actor, character, id], [actor, "", id], [character, "", id], [ANYONE, "", id]];
        keys.into_iter().find_map(|names| self.texts.get(&key(names))).map(String::as_str)
    }
}
