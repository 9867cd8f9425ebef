//! Mistakes in sources, and where they are.

/// How bad a mistake is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// No database is built.
    Error,
    /// A database is built, though probably not the one that was meant.
    Warning,
}

/// One mistake, ready to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// A stable name for this kind of mistake, such as `unknown-criterion`.
    pub code: &'static str,
    /// What is wrong, in a writer's words.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The rule that it concerns, if there is one.
    pub rule: Option<String>,
    /// The path of the file.
    pub file: String,
    /// The line, or a spreadsheet's row, from 1. 0 if the whole file is meant.
    pub line: u32,
    /// The character in that line, or a spreadsheet's column, from 1.
    pub column: u32,
    /// How many characters are at fault.
    pub length: u32,
    /// In a spreadsheet, the sheet and cell, such as `Barks!C7`.
    pub cell: Option<String>,
    /// The text of that line or cell.
    pub source_line: String,
}
