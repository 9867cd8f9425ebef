//! Words that were meant as something else: a member, a key, a number, a list or "anyone".
//!
//! Whatever is not a number is a word, so these build, and then equal nothing that the game sends.

mod keys;
mod lists;
mod members;
mod numbers;
mod profile;

use super::spelling::Kind;
use super::usage::Name;
use super::{Context, Findings, quoted};
use crate::model::{Language, Place, Symbol, fold_key, fold_word};
use crate::survey::NameId;
use ahash::AHashSet;

/// One word, as rules use it for one key.
struct Word<'c> {
    context: &'c Context<'c>,
    key: &'c str,
    key_id: NameId,
    name: &'c Name<'c>,
    text: &'c str,
    /// Where it is first tested, or else written.
    at: Place,
    language: Language,
}

/// What a word was meant as.
struct Slip {
    code: &'static str,
    /// Follows the word and its rules.
    problem: String,
    help: String,
}

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let usage = &context.usage;
    let (profiles, members) = (profile::Profiles::new(context), members::Members::new(context));
    let reported = findings.subjects(&["stray-character", "misspelt"]);
    let dead = findings.subjects(&["never-matches"]);
    let listed: AHashSet<_> = (context.schema.iter())
        .flat_map(|entry| entry.words().iter().map(|word| (fold_key(&entry.key), fold_word(word))))
        .collect();
    for (key_id, (key, names)) in usage.keys.iter().zip(&usage.words).enumerate() {
        let key = key.spelling;
        for name in names {
            let (text, sites) = (name.spelling, name.all_sites());
            let Some(rule) = sites.uses.first_rule else { continue };
            let (at, language) = (sites.first, context.language(sites.first));
            let word = Word { context, key, key_id, name, text, at, language };
            let slip = match Kind::value_of(key) {
                // That is a wildcard or a mask, and reading it has said so.
                _ if language == Language::Txt && (text.contains('*') || text.starts_with('&')) => {
                    None
                }
                _ if listed.contains(&(fold_key(key), fold_word(text))) => None,
                Kind::Concept => lists::slip(&word),
                _ => (members.slip(&word, &profiles))
                    .or_else(|| keys::slip(&word, &profiles))
                    .or_else(|| numbers::slip(&word, &profiles))
                    .or_else(|| lists::slip(&word)),
            };
            let Some(Slip { code, problem, help }) = slip else { continue };
            let subject = Kind::value_of(key).describe(text);
            let is_moot = sites.uses.count == 1 && dead.contains(&context.model.rules[rule].name);
            if !reported.contains(&subject) && !is_moot {
                let shown = match Symbol::value_of(key) {
                    Symbol::Speaker => format!("the speaker {}", quoted(text)),
                    _ => subject.clone(),
                };
                let message = format!("{shown}, in {}, {problem}", context.users(sites.uses));
                let finding = findings.add(code, context.place_of(text, at), message);
                finding.about(subject).rule(rule).help(help);
            }
        }
    }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|it| it.eq_ignore_ascii_case(word))
}
