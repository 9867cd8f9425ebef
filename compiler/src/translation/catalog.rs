//! A string table, whatever kind of file it is kept in.

use super::sources::{NAME_PREFIX, TAUGHT_BY};
use crate::limits::MAX_TRANSLATIONS;
use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// `.csv`, `.xlsx` or `.ods`.
    #[default]
    Sheet,
    Po,
    Xliff,
}

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// As it is shown in messages.
    pub path: String,
    pub format: Format,
    /// The tag of the translations' language, if the file states it.
    pub language: Option<String>,
    /// The tag of the script's language, which only XLIFF states.
    pub source_language: Option<String>,
    pub entries: Vec<Entry>,
    /// In a sheet, the headings of translators' own columns. In PO, the comments on the header.
    pub(super) headings: Vec<String>,
    /// In PO and XLIFF, what comes before the entries, as it is written.
    pub(super) header: String,
    /// In XLIFF, the declarations of other programs' namespaces.
    pub(super) namespaces: String,
    /// What writing the file again would lose.
    pub(super) loss: Option<String>,
    pub(super) may_be_garbled: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub id: String,
    /// The script's text, when the file was written.
    pub text: String,
    pub translation: String,
    /// If the translation is marked stale, the text that it was made for, or [`Entry::UNKNOWN`].
    pub translated_from: Option<String>,
    pub context: Context,
    /// The script no longer has it.
    pub is_removed: bool,
    /// A sheet's cells under [`Catalog::headings`], or else the translator's comments.
    pub(super) own: Vec<String>,
    pub(super) markup: Markup,
    /// Its line or row in the file.
    pub(super) line: u32,
}

/// What the script tells a translator.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub speaker: String,
    pub situation: String,
    pub answers: String,
    pub note: String,
    pub limit: Option<u32>,
}

/// What translators' programs keep in an entry, as it is written.
#[derive(Clone, Debug, Default)]
pub(super) struct Markup {
    /// PO's flags, or the attributes of XLIFF's unit.
    pub flags: Vec<String>,
    /// The attributes of XLIFF's target.
    pub target: Vec<String>,
    /// The other elements in XLIFF's unit.
    pub elements: Vec<String>,
}

impl Context {
    /// Reads back a line of [`Context::notes`]. Only the situation is of use later.
    pub(super) fn read_note(&mut self, note: &str) {
        if let Some(situation) = note.trim().strip_prefix("Situation: ") {
            self.situation = situation.into();
        }
    }

    /// For formats with no columns: `Speaker: odo`, and so on.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let Self { speaker, situation, answers, note, limit } = self;
        let notes =
            [("Speaker", speaker), ("Situation", situation), ("Answers", answers), ("Note", note)];
        let notes = notes.into_iter().flat_map(|(label, text)| {
            text.lines().map(move |line| format!("{label}: {}", super::cell_text(line)))
        });
        notes.chain(limit.map(|limit| format!("Length limit: {limit}")))
    }
}

impl Entry {
    pub const UNKNOWN: &str = "(needs review)";

    pub fn new(id: String, text: String, context: Context) -> Self {
        Self { id, text, context, ..Self::default() }
    }

    /// A mark of staleness whose earlier text is the present one was put there for another reason.
    pub(super) fn mark_stale(&mut self, earlier: Option<String>) {
        let earlier = earlier.filter(|earlier| super::words(earlier) != super::words(&self.text));
        self.translated_from = Some(earlier.unwrap_or_else(|| Self::UNKNOWN.into()));
    }

    pub(super) fn is_translated(&self) -> bool {
        !self.translation.trim().is_empty()
    }

    /// Whether anyone has written in it.
    pub(super) fn has_work(&self) -> bool {
        !self.translation.is_empty()
            || self.own.iter().any(|cell| !cell.is_empty())
            || !self.markup.elements.is_empty()
            || self.id.is_empty()
    }

    /// Whether someone added it for a name that no rule teaches, by which a game may call a speaker.
    pub(super) fn is_added_name(&self) -> bool {
        self.key().starts_with(NAME_PREFIX)
            && !self.is_removed
            && !self.context.situation.starts_with(TAUGHT_BY)
    }

    /// What tells its id from others.
    pub(super) fn key(&self) -> String {
        key(&self.id)
    }
}

pub(super) fn key(id: &str) -> String {
    super::words(id).to_ascii_lowercase()
}

impl Catalog {
    pub(super) fn check_size(&self) -> Result<(), String> {
        match self.entries.len() > MAX_TRANSLATIONS {
            true => Err(format!("it has more than {MAX_TRANSLATIONS} entries")),
            false => Ok(()),
        }
    }

    /// Whether it holds only what an export would write again.
    pub fn is_blank(&self) -> bool {
        self.loss.is_none() && self.headings.is_empty() && !self.entries.iter().any(Entry::has_work)
    }

    /// As the file states it, or else as it is named: `fr.csv` or `barks.fr-CA.xlsx`.
    pub fn tag(&self) -> Option<String> {
        self.language.clone().or_else(|| {
            let name = Path::new(&self.path).file_stem()?.to_str()?.rsplit('.').next()?;
            // Too many words have three letters.
            language_tag(name).filter(|tag| tag.find('-').unwrap_or(tag.len()) == 2)
        })
    }

    /// What an entry gives for `duration` or `audio`: a cell under that heading, or a comment that
    /// starts with it and a colon.
    pub(super) fn detail<'e>(&self, entry: &'e Entry, name: &str) -> Option<&'e str> {
        let found = match self.format {
            Format::Sheet => {
                let is_it = |heading: &String| crate::sheet::plain_heading(heading) == name;
                entry.own.get(self.headings.iter().position(is_it)?).map(String::as_str)
            }
            _ => entry.own.iter().flat_map(|comment| comment.lines()).find_map(|line| {
                let (label, value) = line.split_once(':')?;
                label.trim().eq_ignore_ascii_case(name).then_some(value)
            }),
        };
        found.map(str::trim).filter(|value| !value.is_empty())
    }
}

/// `fr_ca` is `fr-CA`. `None` if it is no tag of BCP 47.
pub fn language_tag(text: &str) -> Option<String> {
    let tag = text.trim().replace('_', "-").parse::<icu_locale_core::LanguageIdentifier>().ok()?;
    Some(tag.to_string()).filter(|_| (2..=3).contains(&tag.language.as_str().len()))
}

/// Whether `shorter` is a shorter form of `tag`, as `fr` is of `fr-CA`.
pub fn falls_back_on(tag: &str, shorter: &str) -> bool {
    tag.strip_prefix(shorter).is_some_and(|rest| rest.starts_with('-'))
}
