//! What others need from a script: call sheets for actors, a string table for translators, its
//! names for programmers, and a picture of how lines lead to one another.

mod call_sheets;
mod cast;
mod casting;
mod conversation;
mod cpp;
mod csharp;
mod diagram;
mod earlier;
mod identifiers;
mod quests;
mod roster;
mod script;
mod shoot;
mod strategies;
mod strings;
mod table;
mod vocabulary;
#[cfg(feature = "workbooks")]
mod workbook;

pub use call_sheets::{CallSheetOptions, call_sheets};
#[doc(hidden)]
pub use cast::Cast;
pub use conversation::followup_graph;
pub use diagram::Diagram;
pub(crate) use diagram::Shape;
#[doc(hidden)]
pub use earlier::EarlierSheets;
pub use quests::quest_graph;
pub use strings::string_table;
pub use table::{Table, to_csv};
#[cfg(feature = "workbooks")]
pub use workbook::to_xlsx;
#[doc(hidden)]
pub use {
    call_sheets::{Sessions, sessions},
    cpp::to_cpp_header,
    csharp::to_csharp,
    earlier::{earlier_call_sheets, read_earlier},
    shoot::shoot_list,
    strings::catalog,
    vocabulary::{Vocabulary, vocabulary},
};

use std::fmt;

/// Why nothing was exported.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportError {
    /// No actor, rule or concept has the name that was asked for.
    #[non_exhaustive]
    UnknownName {
        /// What kind of thing was wanted.
        kind: &'static str,
        /// The name.
        name: String,
        /// One that is spelled nearly the same.
        nearest: Option<String>,
    },
    /// The result would be larger than its format, or sayso, allows.
    TooLarge(String),
    /// What was asked for makes no sense.
    Invalid(String),
}

impl ExportError {
    fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let nearest = crate::suggest::suggest(name, known).map(str::to_owned);
        Self::UnknownName { kind, name: name.to_owned(), nearest }
    }
}

impl fmt::Display for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownName { kind, name, nearest } => {
                write!(f, "no {kind} is called \"{name}\"")?;
                nearest.iter().try_for_each(|nearest| write!(f, "; did you mean \"{nearest}\"?"))
            }
            Self::TooLarge(cause) => write!(f, "the export is too large: {cause}"),
            Self::Invalid(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for ExportError {}

/// A shared group is exported again for each speaker who uses it, so the work can be quadratic.
/// This caps it, in bytes written or steps taken.
struct Budget(usize);

impl Budget {
    fn new() -> Self {
        Self(256 << 20)
    }

    /// For one item, which owns so many `bytes`.
    fn spend(&mut self, bytes: usize) -> Result<(), ExportError> {
        self.take(64 + bytes)
    }

    /// For looking at something, and keeping nothing.
    fn step(&mut self) -> Result<(), ExportError> {
        self.take(8)
    }

    fn take(&mut self, bytes: usize) -> Result<(), ExportError> {
        let cause = "making it would pass 256 MB, as a shared group counts again for each speaker \
            or rule that uses it; export the script's parts one by one";
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| ExportError::TooLarge(cause.into()))?;
        Ok(())
    }
}
