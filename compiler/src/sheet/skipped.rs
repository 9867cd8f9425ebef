//! Warns of lines that have no headings above them, and so are not read.

use super::columns::{Column, Columns, Table};
use super::grid::{Grid, Row, cell_at};
use super::headings::is_wording;
use crate::model::{Place, fold_word};
use crate::reader::Reader;
use ahash::AHashSet;

const ALLOW: &str = "// allow skipped-lines";

/// The folded names in the rows that were read, by which other rows are known for lines.
#[derive(Default)]
pub struct Known {
    ids: AHashSet<String>,
    concepts_and_speakers: AHashSet<String>,
}

impl Known {
    pub fn add(&mut self, grid: &Grid, tables: &[Table]) {
        for Table { columns, rows, .. } in tables {
            let names = |role| {
                let cells =
                    rows.iter().filter_map(move |it| cell_at(&grid.rows[it], columns.of(role)?));
                cells.map(|cell| fold_word(&cell.text).into_owned())
            };
            self.ids.extend(names(Column::Id));
            self.concepts_and_speakers.extend(names(Column::Concept).chain(names(Column::Speaker)));
        }
    }

    /// The first line above the row `header`, if lines are at least half of the full rows there.
    pub fn first_skipped(&self, grid: &Grid, header: Option<u32>) -> Option<u32> {
        let above = || grid.rows.iter().take_while(|(line, _)| Some(**line) != header);
        let is_comment = |row: &Row| row[0].1.text.starts_with("//");
        let full = || above().filter(|(_, row)| row.len() >= 3 && !is_comment(row));
        let is_headed = Columns::headings_in(full().next()?.1) >= 2;
        let lines: Vec<_> = full().filter(|(_, row)| self.is_line(row, is_headed)).collect();
        let is_allowed = above().flat_map(|(_, row)| row).any(|it| it.1.text.starts_with(ALLOW));
        (lines.len() * 2 >= full().count() && !is_allowed).then(|| *lines[0].0)
    }

    /// Lists of concepts or of the cast have no ids, and those of takes or translations no new ones.
    fn is_line(&self, row: &Row, is_headed: bool) -> bool {
        let cells = || row.iter().map(|(_, cell)| &*cell.text);
        let is_name = |cell: &str| self.concepts_and_speakers.contains(&*fold_word(cell));
        let is_id = |cell: &str| {
            cell.starts_with(char::is_alphabetic)
                && cell.contains(|c: char| c.is_ascii_digit() || c == '_')
                && cell.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        cells().any(is_wording)
            && cells().any(|cell| is_id(cell) && !is_name(cell))
            && !cells().any(|cell| self.ids.contains(&*fold_word(cell)))
            && (is_headed || cells().any(is_name))
    }
}

pub fn warn(reader: &mut Reader, at: Place) {
    let message = "this looks like a line, but no row above it names the columns, so it is skipped";
    reader.warning(at, "skipped-lines", message).help(format!(
        "head the columns Id, Text, Concept, and Speaker or Criteria; or if these rows are not for the game, put \"{ALLOW}\" in a cell beside them"
    ));
}
