//! A key written where a value belongs, as in `target!=lastTarget`.

use super::profile::{Profile, Profiles};
use super::{Slip, Word, is_among};
use crate::model::{Language, fold_key, is_world_key};
use crate::survey::MAX_EXPANSION;

/// The facts that name a speaker.
const SPEAKERS: [&str; 3] = ["who", "from", "subject"];

pub fn slip(word: &Word<'_>, profiles: &Profiles<'_>) -> Option<Slip> {
    let bare = word.text.trim_start_matches(['$', '@']).trim_matches('%');
    let (own, other) = (profiles.get(word.key)?, profiles.get(bare)?);
    if std::ptr::eq(own, other) || bare == word.text && !is_meant_as_key(word, own, other) {
        return None;
    }
    let (key, other) = (word.key, other.spelling);
    let problem = format!("is read as a word, not as the value of the fact {other}");
    let help = match (word.name.read.any(), word.language) {
        (false, Language::Txt) => "only a .say rule can copy a fact".into(),
        (false, _) => format!("to copy the fact, write {{{other}}}"),
        (true, language) => {
            let sign = if profiles.negated_word_tests.contains(&word.at) { "!=" } else { "=" };
            let place = if language == Language::Txt { " in a .say rule" } else { "" };
            format!("to compare the two facts, write {key}{sign}{{{other}}}{place}")
        }
    };
    Some(Slip { code: "key-as-word", problem, help })
}

/// A word may share its name with a key by chance: `pickup=ammo` beside `ammo<5`.
fn is_meant_as_key(word: &Word<'_>, own: &Profile<'_>, other: &Profile<'_>) -> bool {
    let copies =
        |to: &Profile<'_>, from: &Profile<'_>| to.sources.contains(&fold_key(from.spelling));
    let is_plain = copies(own, other)
        || copies(other, own)
        || is_world_key(word.text)
        || last_part(own.spelling).eq_ignore_ascii_case(last_part(other.spelling));
    // What rules both write and test works as a word.
    if is_plain || word.name.is_paired() {
        return is_plain;
    }
    if other.has_numbers {
        // Memory that nothing else reads is there for this, unless the rule counts what it names.
        let usage = &word.context.usage;
        let memory = usage.key(other.spelling);
        let is_kept_for_it = memory.written.any()
            && !memory.read.any()
            && !other.is_described
            && memory.written.uses.first_rule != word.name.read.uses.first_rule;
        return own.has_numbers || is_kept_for_it && usage.words[word.key_id].len() == 1;
    }
    is_among(other.spelling, &SPEAKERS)
        || !other.sources.is_empty()
        || share_a_word(word, other.spelling)
        || !other.is_tested && !other.is_described && other.is_declared
}

/// `Target` for `lastTarget` or `last_target`.
fn last_part(key: &str) -> &str {
    let last = key.rsplit(['_', '.', '-']).next().filter(|it| !it.is_empty()).unwrap_or(key);
    let starts_part =
        |&(at, c): &(usize, char)| c.is_uppercase() && last[..at].ends_with(char::is_lowercase);
    last.char_indices().rfind(starts_part).map_or(last, |(at, _)| &last[at..])
}

fn share_a_word(word: &Word<'_>, other: &str) -> bool {
    let usage = &word.context.usage;
    let theirs = usage.key_id(other).into_iter().flat_map(|key| &usage.words[key]);
    theirs.take(MAX_EXPANSION).any(|it| usage.word(word.key_id, it.spelling).is_some())
}
