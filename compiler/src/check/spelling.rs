//! Keys, concepts and words that hold stray characters, or are one slip away from a common one.

use super::stray::{self, Style};
use super::typo::is_slip;
use super::usage::Name;
use super::{Context, Findings, quoted};
use crate::model::{Language, fold_key, fold_word};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::identity::of_name;

/// A name is common if rules use it this often, and this many times as often as the rare one.
const COMMON: usize = 3;
/// Shorter names are all near one another, and longer ones cost too much to compare.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=64;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let usage = &context.usage;
    let declared = context.schema.iter().map(|entry| &*entry.key).chain(context.base_keys());
    let mut vouched: AHashSet<_> = declared.map(fold_key).collect();
    vouched.extend(context.schema.iter().flat_map(|entry| entry.words()).map(|it| fold_word(it)));
    vouched.extend(context.base_concepts().map(fold_word));

    let words = usage.keys.iter().map(|key| Kind::value_of(key.spelling)).zip(&usage.words);
    for (kind, names) in [(Kind::Key, &usage.keys)].into_iter().chain(words) {
        let (common, twins) = (CommonNames::new(names), Twins::new(names));
        for name in names.iter().filter(|name| !vouched.contains(&fold_key(name.spelling))) {
            let sites = name.all_sites();
            let Some(rule) = sites.uses.first_rule else { continue };
            if kind == Kind::Key && super::quests::is_story_key(name.spelling) {
                continue;
            }
            let (subject, users) = (|| kind.describe(name.spelling), || context.users(sites.uses));
            let style = match kind {
                Kind::WordOf(_) => Style::Word,
                _ if context.language(sites.first) == Language::Txt && !name.is_paired() => {
                    Style::Identifier
                }
                _ => Style::Name,
            };
            let is_used = |other: &str| twins.commonest(other).is_some();
            let (code, message, help) = if let Some(stray) =
                stray::find(name.spelling, style, is_used)
            {
                let harm = match name.is_paired() {
                    true => "it works only while every rule repeats the slip",
                    false => "a game is unlikely to send or read it spelled this way",
                };
                let help = match stray.mended {
                    Some(mended) => format!("{harm}; write {}", quoted(&mended)),
                    None => harm.into(),
                };
                let message = format!("{} holds {}, in {}", subject(), stray.description, users());
                ("stray-character", message, help)
            } else if kind == Kind::Concept && !name.read.any() {
                // It is reported as an unanswered followup.
                continue;
            } else if let Some(meant) = common.meant_by(name) {
                let (count, meant) = (meant.all_sites().uses.count, quoted(meant.spelling));
                let help = format!("did you mean {meant}, which is used {count} times?");
                ("misspelt", format!("{} in {} looks misspelt", subject(), users()), help)
            } else if let Some(twin) = twins.of(name).map(|twin| quoted(twin.spelling)) {
                let message = format!("{} in {} is not the same as {twin}", subject(), users());
                let help = format!("letter case is ignored only from A to Z; write {twin}");
                ("misspelt", message, help)
            } else {
                continue;
            };
            let at = context.place_of(name.spelling, sites.first);
            findings.add(code, at, message).about(subject()).rule(rule).help(help);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'m> {
    Key,
    Concept,
    WordOf(&'m str),
}

impl<'m> Kind<'m> {
    pub fn value_of(key: &'m str) -> Self {
        if key.eq_ignore_ascii_case("concept") { Self::Concept } else { Self::WordOf(key) }
    }

    pub fn describe(self, name: &str) -> String {
        match self {
            Self::Key => format!("the key {}", quoted(name)),
            Self::Concept => format!("the concept {}", quoted(name)),
            Self::WordOf(key) => format!("the word {} for {key}", quoted(name)),
        }
    }
}

/// By its lower case in any alphabet, the commonest spelling of each name.
struct Twins<'a, 'm>(AHashMap<String, &'a Name<'m>>);

impl<'a, 'm> Twins<'a, 'm> {
    fn new(names: &'a [Name<'m>]) -> Self {
        let mut spellings = AHashMap::new();
        for name in names {
            let commonest = spellings.entry(name.spelling.to_lowercase()).or_insert(name);
            if name.all_sites().uses.count > commonest.all_sites().uses.count {
                *commonest = name;
            }
        }
        Self(spellings)
    }

    fn commonest(&self, spelling: &str) -> Option<&'a Name<'m>> {
        self.0.get(&spelling.to_lowercase()).copied()
    }

    /// The name that a writer would take for this one, though sayso does not.
    fn of(&self, name: &Name<'_>) -> Option<&'a Name<'m>> {
        self.commonest(name.spelling).filter(|twin| twin.spelling != name.spelling)
    }
}

/// A symmetric-delete index, as in SymSpell. Two names one edit apart become equal when each loses
/// one character at most, so common names are indexed by each such deletion.
struct CommonNames<'a, 'm>(AHashMap<u64, &'a Name<'m>>);

fn deletions(name: &str) -> impl Iterator<Item = u64> {
    let without = |(at, c): (usize, char)| [&name[..at], &name[at + c.len_utf8()..]].concat();
    name.char_indices().map(move |c| of_name(&without(c))).chain([of_name(name)])
}

impl<'a, 'm> CommonNames<'a, 'm> {
    fn new(names: &'a [Name<'m>]) -> Self {
        let uses = |name: &Name<'_>| name.all_sites().uses.count;
        let mut index = AHashMap::new();
        let comparable = names.iter().filter(|name| LENGTHS.contains(&name.spelling.len()));
        for name in comparable.filter(|name| uses(name) >= COMMON) {
            for deletion in deletions(name.spelling) {
                let commonest = index.entry(deletion).or_insert(name);
                if uses(name) > uses(commonest) {
                    *commonest = name;
                }
            }
        }
        Self(index)
    }

    fn meant_by(&self, name: &Name<'_>) -> Option<&'a Name<'m>> {
        let sites = name.all_sites();
        let is_rare = sites.spellings <= 2 && !name.is_paired();
        if !is_rare || self.0.is_empty() || name.spelling.len() > *LENGTHS.end() {
            return None;
        }
        deletions(name.spelling).filter_map(|deletion| self.0.get(&deletion).copied()).find(
            |common| {
                // The steps of a conversation are often named by adding to the first one's name.
                let is_later_step = common.carried.any()
                    && fold_word(common.spelling).starts_with(&*fold_word(name.spelling));
                !is_later_step
                    && common.all_sites().uses.count >= sites.uses.count.saturating_mul(COMMON)
                    && is_slip(name.spelling, common.spelling)
            },
        )
    }
}
