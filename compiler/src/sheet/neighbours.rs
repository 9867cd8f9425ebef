//! Knows an ignored column for speakers or followups, by what the columns beside it hold.

use super::columns::{Column, Columns, plain};
use crate::model::fold_word;
use ahash::AHashSet;
use std::borrow::Cow;

/// Keys by which criteria say who speaks.
const SPEAKER_KEYS: [&str; 7] =
    ["who", "voice", "speaker", "character", "playerclass", "model", "classname"];
/// By its cells alone, a column of names may as well be of moods or scenes.
const SPEAKER_HEADINGS: [&str; 7] =
    ["voice", "char", "name", "role", "spokenby", "saidby", "person"];
const TARGETS: [&str; 6] = ["self", "subject", "from", "last", "any", "all"];

/// Whether a cell of criteria says who speaks.
pub fn names_speaker(cell: &&str) -> bool {
    let mut words = cell.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    words.any(|word| SPEAKER_KEYS.iter().any(|key| key.eq_ignore_ascii_case(word)))
}

/// A table's names, folded.
pub struct Neighbours<'g> {
    concepts: AHashSet<Cow<'g, str>>,
    speakers: AHashSet<Cow<'g, str>>,
    /// `mira`, of `mira_ouch_01`.
    starts_of_ids: AHashSet<Cow<'g, str>>,
    says_who_speaks: bool,
}

impl<'g> Neighbours<'g> {
    pub fn new(cells: impl Fn(Column) -> &'g [&'g str], columns: &Columns) -> Self {
        let names = |role| cells(role).iter().flat_map(|it| it.split('|')).map(fold_word).collect();
        let starts = cells(Column::Id).iter().filter_map(|id| Some(id.split_once('_')?.0));
        Self {
            concepts: names(Column::Concept),
            speakers: names(Column::Speaker),
            starts_of_ids: starts.map(fold_word).collect(),
            says_who_speaks: columns.of(Column::Speaker).is_some()
                || cells(Column::Criteria).iter().any(names_speaker),
        }
    }

    /// How to have the column read, if it seems to hold either.
    pub fn way_in(&self, heading: &str, cells: &[&str]) -> Option<String> {
        let advice = if self.holds_followups(cells) {
            "its cells look as if they belong in the column Followup"
        } else if self.holds_speakers(heading, cells) {
            "nothing says who speaks, so anyone may say these lines; if this column does, head it Speaker"
        } else {
            return None;
        };
        Some(advice.to_owned())
    }

    fn holds_speakers(&self, heading: &str, cells: &[&str]) -> bool {
        let names: AHashSet<_> = cells.iter().flat_map(|it| it.split('|')).map(fold_word).collect();
        let is_name = |name: &Cow<'_, str>| {
            name.starts_with(char::is_alphabetic)
                && name.split(' ').count() <= 2
                && !self.concepts.contains(name)
        };
        let start_ids = names.len() > 1 && names.is_subset(&self.starts_of_ids);
        // A name that is another in each of many rows is the line's own.
        let is_headed = SPEAKER_HEADINGS.contains(&&*plain(heading))
            && (1..=(cells.len() / 2).max(8)).contains(&names.len());
        !self.says_who_speaks && names.iter().all(is_name) && (start_ids || is_headed)
    }

    /// Whether half or more are like `dex Reply` or `any Reply after 2`.
    fn holds_followups(&self, cells: &[&str]) -> bool {
        let is_followup = |cell: &&&str| {
            let words = cell.strip_prefix("then ").unwrap_or(cell).split_whitespace();
            let (who, concept) = match words.take(3).collect::<Vec<_>>()[..] {
                [who, concept] | [who, concept, "after" | "with"] => (who, concept),
                _ => return false,
            };
            let is_speaker = self.speakers.contains(&fold_word(who));
            // Another file may have the concept or the speaker, but one of them must be known.
            let are_spelled_so =
                who.starts_with(char::is_lowercase) && concept.starts_with(char::is_uppercase);
            match self.concepts.contains(&fold_word(concept)) {
                true => is_speaker || TARGETS.contains(&who) || are_spelled_so && who != "see",
                false => (is_speaker || who == "any") && are_spelled_so,
            }
        };
        !cells.is_empty() && cells.iter().filter(is_followup).count() * 2 >= cells.len()
    }
}
