//! The cross-reference: where each name and comment is written, for editors and for renaming.
//!
//! Parsers record it as they go, so it also covers what the model leaves out: rules that are
//! replaced, disabled or broken, second definitions, and patterns that nothing uses.

use crate::decode::OffsetMap;
use std::ops::Range;

/// One file's names and comments, each in order of offset.
#[derive(Clone, Debug, Default)]
pub struct CrossReference {
    /// What the ranges are in: the file decoded, with its byte order mark and line ends kept. For
    /// UTF-8, that is the file itself. For a workbook's sheet, it is `SourceFile::text`.
    pub text: String,
    pub occurrences: Vec<Occurrence>,
    /// The names that templates put together, as `$who_Spot` makes `gus_Spot`. Each has the range
    /// of what it was made from, and its `implied_name`. They cannot be renamed where they stand.
    pub stamped: Vec<Occurrence>,
    pub comments: Vec<Comment>,
    offsets: OffsetMap,
}

/// A name, at one place where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub role: Role,
    /// Without any quotes around it.
    pub bytes: Range<u32>,
    /// The name, where it is not spelled out: it has an escape in it, `.txt` puts `world` before
    /// it, or it is a member inside its enumeration's braces.
    pub implied_name: Option<Box<str>>,
}

/// What an occurrence does with its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Defines(Symbol),
    /// Tests it, answers it or refers to it.
    Reads(Symbol),
    /// Sets a key, gives a word as a value, raises a concept, or opens or closes something.
    Writes(Symbol),
    /// It was skipped after a mistake, so it may be any kind of name, or none.
    Unparsed,
}

/// The kinds of name. Keys compare through `fold_key`, and the rest through `fold_word`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Key,
    /// A value of any key but `concept` and `who`.
    Word,
    Concept,
    Speaker,
    /// A named criterion, or a test of the game's.
    Criterion,
    Rule,
    Group,
    /// The id of a line or of a journal entry.
    Line,
    /// A payload field.
    Field,
    Enumeration,
    Member,
    Scene,
    Conversation,
    Quest,
    Point,
    Pattern,
    Encounter,
    Template,
    /// A list of characters, for templates.
    List,
    Parameter,
    /// Something that the Director spawns.
    Spawn,
    Strategy,
    /// A behaviour, a category, a block or a branch, which may all share one name.
    Behaviour,
    /// What `as` calls an action.
    Label,
    Clip,
    Pose,
    /// The path of an include.
    File,
}

/// From `//` to the end of its line, or of its cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub bytes: Range<u32>,
    /// The line or row that it is on.
    pub line: u32,
    /// The line that it is about: its own, or if it stands alone, the next with a token on it.
    pub subject_line: u32,
    /// It gives the words of a line, as in `.txt`.
    pub is_text: bool,
}

impl Role {
    /// `None` if it was skipped.
    pub fn symbol(self) -> Option<Symbol> {
        match self {
            Self::Defines(symbol) | Self::Reads(symbol) | Self::Writes(symbol) => Some(symbol),
            Self::Unparsed => None,
        }
    }
}

impl Symbol {
    /// What the words that `key` can hold are.
    pub fn value_of(key: &str) -> Self {
        match key {
            _ if key.eq_ignore_ascii_case("concept") => Self::Concept,
            _ if key.eq_ignore_ascii_case("who") => Self::Speaker,
            _ => Self::Word,
        }
    }
}

impl CrossReference {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { offsets: OffsetMap::new(&text), text, ..Self::default() }
    }

    /// The text in a range of an occurrence or a comment.
    pub fn spelling(&self, bytes: &Range<u32>) -> &str {
        self.text.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
    }

    /// The name as the model has it.
    pub fn name<'a>(&'a self, occurrence: &'a Occurrence) -> &'a str {
        occurrence.implied_name.as_deref().unwrap_or_else(|| self.spelling(&occurrence.bytes))
    }

    /// The range in `text` of a range in the normalized text that lexers read.
    pub(crate) fn range(&self, start: u32, end: u32) -> Range<u32> {
        self.offsets.verbatim(start)..self.offsets.verbatim(end)
    }

    /// Sorts the names, and drops the repeats that come of parsing a pattern once for each use.
    pub(crate) fn finish(&mut self) {
        self.occurrences.sort_by_key(|it| (it.bytes.start, it.role));
        self.occurrences.dedup();
        self.occurrences.shrink_to_fit();
        self.stamped.sort_by(|a, b| {
            (a.bytes.start, a.role, &a.implied_name).cmp(&(b.bytes.start, b.role, &b.implied_name))
        });
        self.stamped.dedup();
        self.offsets = OffsetMap::default();
    }
}
