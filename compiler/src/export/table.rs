//! Rows of text, and their form as CSV.

use crate::diagnostic::printable;
use crate::sheet::FORMULA_STARTS;

/// A sheet to export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub(super) name: String,
    pub(super) headings: &'static [&'static str],
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    /// For a call sheet, the actor.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One for each column.
    pub fn headings(&self) -> &[&str] {
        self.headings
    }

    /// The cells below the headings.
    pub fn rows(&self) -> &[Vec<String>] {
        &self.rows
    }

    /// A name for each table that no other has, and that any file system and workbook will take.
    #[doc(hidden)]
    pub fn safe_names(tables: &[Self]) -> Vec<String> {
        const RESERVED: [&str; 7] = ["con", "prn", "aux", "nul", "com", "lpt", "history"];
        let mut counts = ahash::AHashMap::new();
        let safe = |table: &Self| {
            let keep = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
            let mut name: String = table.name.chars().take(22).map(keep).collect();
            let folded = name.to_lowercase();
            if name.is_empty() || RESERVED.contains(&folded.trim_end_matches(char::is_numeric)) {
                name.push('_');
            }
            match counts.entry(name.to_lowercase()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                count => format!("{name} {count}"),
            }
        };
        tables.iter().map(safe).collect()
    }
}

/// `text` without control codes, but for its line ends.
pub(super) fn cell_text(text: &str) -> String {
    text.split('\n')
        .map(|line| printable(&line.replace('\t', " ")).into_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn looks_like_formula(text: &str) -> bool {
    text.trim_start().starts_with(FORMULA_STARTS)
}

/// The tables' rows under the first one's headings, as UTF-8 with the byte order mark that Excel
/// needs. Text that a spreadsheet would run as a formula gets an apostrophe in front.
pub fn to_csv(tables: &[Table]) -> String {
    let field = |text: &str| {
        let guard = if looks_like_formula(text) { "'" } else { "" };
        // Where semicolons part the cells, one of those could start a formula too.
        match text.contains([',', ';', '"', '\n']) {
            true => format!("\"{guard}{}\"", cell_text(text).replace('"', "\"\"")),
            false => format!("{guard}{}", cell_text(text)),
        }
    };
    let headings = tables.first().map(|table| table.headings.join(","));
    let rows = tables.iter().flat_map(|table| &table.rows);
    let rows = rows.map(|row| row.iter().map(|cell| field(cell)).collect::<Vec<_>>().join(","));
    headings.into_iter().chain(rows).fold("\u{feff}".to_owned(), |csv, row| csv + &row + "\r\n")
}
