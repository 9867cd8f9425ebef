//! The rule model: what every source language lowers to, and what is checked and compiled.
//!
//! Names keep their spelling. Compare keys through `fold_key` and all else through `fold_word`.
//! Times are microseconds.

mod criterion;
mod response;
mod rule;

pub use criterion::*;
pub use response::*;
pub use rule::*;
pub use sayso_kernel::Score;
pub use sayso_kernel::names::{fold_key, fold_word};

/// Microseconds.
pub type Time = u64;

/// Everything that a set of sources says.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The database's name.
    pub name: String,
    pub files: Vec<SourceFile>,
    /// Named and unnamed alike. A composite comes after its members.
    pub criteria: Vec<Criterion>,
    /// Each use of a named criterion that changes its name, weight or need is a copy: `(copy, original)`.
    pub adaptations: Vec<(CriterionId, CriterionId)>,
    pub groups: Vec<Group>,
    pub rules: Vec<Rule>,
    pub concepts: Vec<Concept>,
    pub memories: Vec<Memory>,
    pub enumerations: Vec<EnumerationMember>,
    /// Keys whose facts weigh other than 1.
    pub fact_weights: Vec<FactWeight>,
    /// Rules of other databases that this one switches off. A rule of its own that was switched
    /// off or replaced is no longer in `rules`.
    pub disabled: Vec<Disabled>,
    /// What the game says it sends. Empty if there is no schema.
    pub schema: Vec<SchemaEntry>,
    /// Sections for other crates, stored as they are.
    pub sections: Vec<ExtraSection>,
}

/// A file that was read, or one sheet of a workbook.
#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    /// As it is shown in messages.
    pub path: String,
    /// Relative to the entry file's folder, with `/`, so that builds agree between machines.
    pub stored_path: String,
    pub language: Language,
    /// Decoded, with `\n` line ends. For a sheet, a line for each row and a tab between cells.
    pub text: String,
    /// The sheet's name, in a workbook.
    pub sheet: Option<String>,
    /// Leave this at its default.
    pub landmarks: crate::diagnostic::Landmarks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Say,
    Txt,
    Sheet,
}

/// Where something was written. The default, line 0, is nowhere: it came from the base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// A position in [`Model::files`].
    pub file: u32,
    /// The line or row, from 1.
    pub line: u32,
    /// The character, or a sheet's column, from 1.
    pub column: u32,
    /// In characters.
    pub length: u32,
}

/// A `memory` statement.
#[derive(Clone, Debug)]
pub struct Memory {
    pub key: String,
    pub default: Option<Constant>,
    /// Copied from the base.
    pub imported: bool,
    pub at: Place,
}

#[derive(Clone, Debug)]
pub struct EnumerationMember {
    /// As facts spell it: `[Mood::calm]`.
    pub word: String,
    pub value: f32,
    /// Copied from the base.
    pub imported: bool,
}

#[derive(Clone, Debug)]
pub struct FactWeight {
    pub key: String,
    pub weight: Score,
}

#[derive(Clone, Debug)]
pub struct Disabled {
    pub rule: String,
    pub at: Place,
}

/// A `fact` statement: something that the game really sends. Its concepts are the words of `concept`.
#[derive(Clone, Debug)]
pub struct SchemaEntry {
    pub key: String,
    pub values: SchemaValues,
    pub at: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SchemaValues {
    Anything,
    Numbers { low: f32, high: f32 },
    Words(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct ExtraSection {
    pub tag: [u8; 4],
    pub version: u32,
    pub bytes: Vec<u8>,
}
