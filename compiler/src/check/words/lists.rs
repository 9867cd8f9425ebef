//! A name that is really several, such as `mira/tam`, or none, such as `n/a`.

use super::{Slip, Word, is_among};
use crate::model::{Language, Symbol};
use crate::survey::MAX_EXPANSION;

const EVERY: [&str; 14] = [
    "*",
    "both",
    "either",
    "all",
    "any",
    "anyone",
    "anybody",
    "everyone",
    "everybody",
    "various",
    "whoever",
    "any speaker",
    "all speakers",
    "all characters",
];
const NONE: [&str; 11] =
    ["n/a", "n.a", "n.a.", "none", "nobody", "tbd", "tba", "tbc", "todo", "null", "(none)"];

const SIGNS: [char; 7] = ['/', '\\', '|', '+', '&', ';', '\n'];

pub fn slip(word: &Word<'_>) -> Option<Slip> {
    if !word.name.read.any() || word.name.is_paired() {
        return None;
    }
    let symbol = Symbol::value_of(word.key);
    let (problem, help) = placeholder(word, symbol).or_else(|| list(word, symbol))?;
    Some(Slip { code: "not-a-name", problem: problem.into(), help })
}

fn placeholder(word: &Word<'_>, symbol: Symbol) -> Option<(&'static str, String)> {
    let Word { key, text, language, .. } = *word;
    // `.txt` has no way to say "any concept", so there the word is a name.
    if language == Language::Txt && symbol != Symbol::Speaker {
        return None;
    }
    let is_signs = text.chars().all(|c| "-–—?_.".contains(c));
    // A script has no cell to fill, so there a concept such as `Todo` parks its rule on purpose.
    let is_cell = language == Language::Sheet || symbol == Symbol::Speaker;
    let is_blank = is_signs || text == "NA" || is_among(text, &NONE);
    let is_placeholder = is_cell && is_blank || is_among(text, &EVERY);
    let help = match (symbol, language) {
        (Symbol::Speaker, Language::Sheet) if is_placeholder => {
            "for a line that anyone may say, leave the speaker blank".into()
        }
        (Symbol::Speaker, _) if is_placeholder => {
            "for a rule that anyone may use, take this criterion out".into()
        }
        (Symbol::Concept, _) if is_placeholder => {
            "name a concept that the game raises, or write \"any\" for them all".into()
        }
        _ if text == "*" => format!("for any value, write: {key} is present"),
        _ => return None,
    };
    Some(("is read as a name, and has no other meaning", help))
}

fn list(word: &Word<'_>, symbol: Symbol) -> Option<(&'static str, String)> {
    let (usage, text) = (&word.context.usage, word.text);
    let is_known = |part: &&str| usage.word(word.key_id, part).is_some();
    let is_speaker = symbol == Symbol::Speaker;
    // A direction to the actor: `Mira (whispering)`, `Mira?`.
    let name = text.split(['(', '[', '?']).next().map(str::trim).filter(|it| it.len() < text.len());
    if let Some(name) = name.filter(|name| is_speaker && is_known(name)) {
        return Some(("is read as another speaker's name", format!("write only \"{name}\"")));
    }
    let joined = text.split(" and ").flat_map(|part| part.split(" or "));
    let joined = tidy(joined.flat_map(|part| part.split(SIGNS)));
    let spaced = tidy(text.split([',', ' ']));
    let parts = if joined.len() > 1 {
        let is_meant = text.contains('|')
            || joined.iter().all(is_known)
            || symbol != Symbol::Word && joined.iter().any(is_known)
            || is_speaker && !shares_a_folder(word) && joined.iter().any(|part| part.len() > 1);
        is_meant.then_some(joined)
    } else {
        (is_speaker && spaced.len() > 1 && spaced.iter().all(is_known)).then_some(spaced)
    }?;
    let spelled =
        |part: &&str| if part.contains(' ') { format!("\"{part}\"") } else { (*part).into() };
    let help = match word.language {
        Language::Txt => "define a criterion for each, and list them in a composite".into(),
        _ => format!(
            "for any one of them, write {} in its place",
            parts.iter().map(spelled).collect::<Vec<_>>().join("|")
        ),
    };
    Some(("is read as one name, not several", help))
}

fn tidy<'t>(parts: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// Whether names go like paths here, as `npc/guard` and `npc/cook` do.
fn shares_a_folder(word: &Word<'_>) -> bool {
    let folder =
        |name: &'_ str| name.split_once(['/', '\\']).map(|(it, _)| it.to_ascii_lowercase());
    let Some(own) = folder(word.text) else { return false };
    let mut others = word.context.usage.words[word.key_id].iter().take(MAX_EXPANSION);
    others.any(|other| other.spelling != word.text && folder(other.spelling).as_ref() == Some(&own))
}
