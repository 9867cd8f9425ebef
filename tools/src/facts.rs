//! Facts as people type them: `KEY=VALUE`.

use crate::{Failure, Result, Sink, did_you_mean};
use sayso::{Fact, Runtime, Value};
use sayso_kernel::number::whole_decimal;
use std::borrow::Cow;

pub const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// With those that take no room, such as the mark at the start of a file that was pasted in.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// `text` without the blanks and the pair of quotes around it.
fn bare(text: &str) -> &str {
    let text = text.trim_matches(is_blank);
    let inside = |quotes: &[char]| text.strip_prefix(quotes)?.strip_suffix(quotes);
    inside(&QUOTES).or_else(|| inside(&['‘', '’'])).unwrap_or(text)
}

/// The key and the value of `KEY=VALUE`.
pub fn split(text: &str) -> Result<(&str, &str)> {
    match bare(text).split_once('=').map(|(key, value)| (bare(key), bare(value))) {
        Some((key, value)) if !key.is_empty() && !key.ends_with(['<', '>', '!']) => {
            Ok((key, value))
        }
        _ => Err(Failure::new(format_args!(
            "\"{}\" is not a fact; write KEY=VALUE, such as health=0.5",
            excerpt(text)
        ))),
    }
}

/// The advice for a value such as `0,5`, which is a word though it was probably meant as a number.
pub fn decimal_comma(value: &str) -> Option<String> {
    let with_point = value.contains(',').then(|| value.replacen(',', ".", 1))?;
    whole_decimal(&with_point)?;
    Some(format!("\"{}\" is not a number; write it with a point", excerpt(value)))
}

/// Undoes a word processor's blanks and minus sign, if that gives a number or a word that is known.
pub fn as_meant<'a>(runtime: &Runtime, value: &'a str) -> Cow<'a, str> {
    if value.is_ascii() || runtime.find_word(value).is_some() {
        return value.into();
    }
    let plain = value.trim_matches(is_blank).replace(char::is_whitespace, " ").replace('−', "-");
    let is_known = whole_decimal(&plain).is_some() || runtime.find_word(&plain).is_some();
    if is_known { plain.into() } else { value.into() }
}

/// A warning, if `value` is a new word that was probably meant as a number or as a known word.
pub fn value_slip(runtime: &Runtime, value: &str) -> Option<String> {
    if runtime.find_word(value).is_some() {
        return None;
    }
    if has_grouped_digits(value) {
        return Some(format!("\"{}\" is not a number; write its digits together", excerpt(value)));
    }
    let lower = (!value.is_ascii()).then(|| value.to_lowercase())?;
    let (first, rest) = lower.split_at(lower.chars().next()?.len_utf8());
    let spellings = [value.to_uppercase(), first.to_uppercase() + rest, lower];
    let known = runtime.word_name(spellings.iter().find_map(|it| runtime.find_word(it))?)?;
    Some(format!("\"{value}\" is not \"{known}\": letter case is ignored only from A to Z"))
}

/// `12 500`, `12'500` or `1,250,000.5`.
fn has_grouped_digits(value: &str) -> bool {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '\'' | '’');
    let whole = value.trim_start_matches('-').split('.').next().unwrap_or_default();
    let Some((first, others)) = whole.split_once(is_separator) else { return false };
    (1..=3).contains(&first.len())
        && others.split(is_separator).all(|group| group.len() == 3)
        && whole_decimal(&value.replace(is_separator, "")).is_some()
}

/// Enough of `text` to know it by.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// A key and a value, as they were typed.
pub type Pair = (String, String);

/// The facts of a query. Warns of each that looks like a slip.
pub fn of_query(runtime: &mut Runtime, pairs: &[Pair], sink: &mut dyn Sink) -> Result<Vec<Fact>> {
    let fact = |(key, value): &Pair| {
        let is_concept = key.eq_ignore_ascii_case("concept");
        let concept_slip = is_concept.then(|| unknown_concept(runtime, value)).flatten();
        let value = &as_meant(runtime, value);
        let value_slip = decimal_comma(value).or_else(|| value_slip(runtime, value));
        let slips = [key_slip(runtime, key), concept_slip, value_slip];
        slips.into_iter().flatten().try_for_each(|slip| sink.warn(slip))?;
        Ok(Fact::new(runtime.key(key)?, runtime.value(value)?))
    };
    pairs.iter().map(fact).collect()
}

/// A warning, if `key` is new and near one that the rules use.
pub fn key_slip(runtime: &Runtime, key: &str) -> Option<String> {
    if runtime.find_key(key).is_some() {
        return None;
    }
    let known = runtime.keys().filter_map(|key| runtime.key_name(key));
    let hint = did_you_mean(key, known);
    (!hint.is_empty()).then(|| format!("no rule tests \"{key}\"{hint}"))
}

/// A warning, if no rule is written for `concept`.
pub fn unknown_concept(runtime: &Runtime, concept: &str) -> Option<String> {
    let word = runtime.find_word(concept);
    if runtime.concepts().any(|known| Some(known) == word) {
        return None;
    }
    let known = runtime.concepts().filter_map(|word| runtime.word_name(word));
    let hint = match crate::quests::unknown_event(runtime, concept) {
        None => format!(
            "; a quest waits for it as an event, which a play file sends with: event {concept}"
        ),
        Some(_) => did_you_mean(concept, known),
    };
    Some(format!("no rule is written for the concept \"{concept}\"{hint}"))
}

/// A value as it would be typed. A missing one is empty.
pub fn text_of(runtime: &Runtime, value: Value) -> String {
    match value.as_word() {
        Some(word) => runtime.word_name(word).unwrap_or_default().into(),
        None => value.as_number().map(|number| number.to_string()).unwrap_or_default(),
    }
}
