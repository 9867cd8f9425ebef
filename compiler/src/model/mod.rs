//! The rule model: what every source language lowers to, and what is checked and compiled.
//!
//! Names keep their spelling. Compare keys through `fold_key` and all else through `fold_word`.
//! Times are microseconds.

mod criterion;
mod derived;
mod response;
mod restriction;
mod rule;
mod source;
mod xref;

pub use crate::options::Dialect;
pub use criterion::*;
pub use derived::*;
pub use response::*;
pub(crate) use restriction::Restrictions;
pub use rule::*;
pub use sayso_kernel::Score;
pub use sayso_kernel::names::{fold_key, fold_word};
pub use source::*;
pub use xref::*;

/// Whether `.say` means the world's memory by this key.
pub fn is_world_key(key: &str) -> bool {
    key.get(..6).is_some_and(|head| head.eq_ignore_ascii_case("world."))
}

/// Microseconds.
pub type Time = u64;

/// Everything that a set of sources says.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The database's name.
    pub name: String,
    pub files: Vec<SourceFile>,
    /// The one that its `.txt` files were read in, or else its base's.
    pub dialect: Option<Dialect>,
    /// Named and unnamed alike. A composite comes after its members.
    pub criteria: Vec<Criterion>,
    /// Each use of a named criterion that changes its name, weight or need is a copy: `(copy, original)`.
    pub adaptations: Vec<(CriterionId, CriterionId)>,
    pub groups: Vec<Group>,
    pub rules: Vec<Rule>,
    pub concepts: Vec<Concept>,
    pub voice_limits: Vec<VoiceLimit>,
    pub memories: Vec<Memory>,
    /// By folded key.
    pub derived: std::collections::BTreeMap<String, Derived>,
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
    /// Where the parts of strategies, behaviours and clips are written, by `behaviour::Site`.
    pub behaviour_places: std::collections::BTreeMap<u64, Place>,
    /// Journal entries with no id yet, by where it belongs.
    pub draft_entries: std::collections::BTreeMap<Place, DraftEntry>,
    pub stamps: Vec<Stamp>,
}

impl Model {
    /// What a [`Place::stamp`] stands for.
    pub fn stamp(&self, number: u32) -> Option<&Stamp> {
        self.stamps.get((number as usize).checked_sub(1)?)
    }
}

#[derive(Clone, Debug)]
pub struct DraftEntry {
    /// `None` in a pattern, which any quest may use.
    pub quest: Option<String>,
    pub text: String,
}

/// A `limit voices` statement.
#[derive(Clone, Debug)]
pub struct VoiceLimit {
    pub voices: Voices,
    pub limit: u32,
    pub at: Place,
}

/// Which lines a limit counts.
#[derive(Clone, Debug)]
pub enum Voices {
    All,
    Concept(String),
    /// Those that a speaker of this name speaks or hears.
    Around(String),
}

impl Voices {
    /// For messages.
    pub fn phrase(&self) -> String {
        match self {
            Self::All => "in all".to_owned(),
            Self::Concept(concept) => format!("for {concept}"),
            Self::Around(listener) => format!("around {listener}"),
        }
    }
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

impl SchemaEntry {
    /// The words that it lists.
    pub fn words(&self) -> &[String] {
        if let SchemaValues::Words(words) = &self.values { words } else { &[] }
    }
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
