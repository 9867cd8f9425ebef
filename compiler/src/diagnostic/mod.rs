//! Mistakes in sources, and where they are.

mod encoding;
mod excerpt;
mod show;
mod stamps;

pub(crate) use encoding::EncodingWarning;
#[doc(hidden)]
pub use encoding::decode_file;
#[doc(hidden)]
pub(crate) use show::harmless;
#[doc(hidden)]
pub use show::printable;
pub(crate) use stamps::fold_stamps;

use crate::model::{Language, Model, Place};

/// How bad a mistake is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// No database is built.
    Error,
    /// A database is built, though probably not the one that was meant.
    Warning,
    /// Untidy, and often harmless. Only [`check`](crate::check) gives these.
    Note,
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
    /// The text of that line or cell. Of a very long one, the part around the fault.
    pub source_line: String,
    /// How many characters of `source_line` come before the fault.
    pub source_offset: u32,
    /// Its place's, until `fold_stamps` has put that into the message.
    pub(crate) stamp: u32,
    /// The name, if the mistake is that nothing defines it.
    pub(crate) undefined: Option<Box<str>>,
}

impl Diagnostic {
    /// A mistake at a place in the model's sources. Takes the same time however large they are.
    #[doc(hidden)]
    pub fn new(
        model: &Model,
        at: Place,
        severity: Severity,
        code: &'static str,
        message: impl AsRef<str>,
    ) -> Self {
        let Some(file) = model.files.get(at.file as usize) else {
            return Self::in_file(&model.name, severity, code, message);
        };
        let whole_file = Self::in_file(&file.path, severity, code, message);
        if at.line == 0 {
            return whole_file;
        }
        let (source_line, source_offset) = excerpt::around(file, at);
        let cell = (file.language == Language::Sheet).then(|| excerpt::cell_name(file, at));
        let Place { line, column, length, stamp, .. } = at;
        Self { line, column, length, cell, source_line, source_offset, stamp, ..whole_file }
    }

    /// A mistake that concerns a whole file.
    #[doc(hidden)]
    pub fn in_file(
        file: &str,
        severity: Severity,
        code: &'static str,
        message: impl AsRef<str>,
    ) -> Self {
        Self {
            severity,
            code,
            message: show::sentence(message.as_ref()),
            help: None,
            rule: None,
            file: file.to_owned(),
            line: 0,
            column: 0,
            length: 0,
            cell: None,
            source_line: String::new(),
            source_offset: 0,
            stamp: 0,
            undefined: None,
        }
    }

    #[doc(hidden)]
    pub fn with_help(self, help: impl AsRef<str>) -> Self {
        Self { help: Some(show::sentence(help.as_ref())), ..self }
    }

    /// Asks "did you mean", if there is a `name`.
    #[doc(hidden)]
    pub fn with_suggestion(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.with_help(format!("did you mean \"{name}\"?")),
            None => self,
        }
    }

    #[doc(hidden)]
    pub fn with_rule(self, rule: impl Into<String>) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// Whether it keeps a database from being built.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
