//! Facts as people type them: `KEY=VALUE`.

use crate::{Failure, Result, Sink, did_you_mean};
use sayso::{Fact, Runtime, Value};
use sayso_kernel::number::whole_decimal;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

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

/// `text` with plain blanks and minus signs, and with each accent joined to its letter.
pub fn plain(text: &str) -> String {
    let plain = |c: char| match c {
        '−' => '-',
        _ if c.is_whitespace() && !c.is_ascii() => ' ',
        _ => c,
    };
    text.nfc().map(plain).collect()
}

/// `typed`, unless only another way to store the same text `is_known`.
fn known_spelling(typed: &str, is_known: impl Fn(&str) -> bool) -> Cow<'_, str> {
    if typed.is_ascii() || is_known(typed) {
        return typed.into();
    }
    let joined = plain(typed.trim_matches(is_blank));
    let apart = joined.nfd().collect();
    [joined, apart].into_iter().find(|it: &String| is_known(it)).map_or(typed.into(), Cow::Owned)
}

/// A value or a word, spelled as the rules spell it.
pub fn as_meant<'a>(runtime: &Runtime, value: &'a str) -> Cow<'a, str> {
    known_spelling(value, |it| runtime.find_word(it).is_some() || whole_decimal(it).is_some())
}

/// A key, spelled as the rules spell it.
pub fn key_as_meant<'a>(runtime: &Runtime, key: &'a str) -> Cow<'a, str> {
    known_spelling(key, |it| runtime.find_key(it).is_some())
}

/// A warning, if `value` is a new word that was probably meant as a number or as a known word.
pub fn value_slip(runtime: &Runtime, value: &str) -> Option<String> {
    if runtime.find_word(value).is_some() {
        return None;
    }
    if has_grouped_digits(value) {
        return Some(format!("\"{}\" is not a number; write its digits together", excerpt(value)));
    }
    if value.contains(char::is_control) {
        return Some(format!("\"{}\" has a control code in it", excerpt(value)));
    }
    if has_symbol_after_digits(value) {
        return Some(format!("\"{}\" is not a number; write only its digits", excerpt(value)));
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

/// `50%` or `12**`, but not a name, a date or a list, such as `2fort`, `10:30` or `1 2 3`.
fn has_symbol_after_digits(value: &str) -> bool {
    let rest = value.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '-' | '.'));
    let is_symbol = |c: char| !c.is_alphanumeric() && !"_:/,+ ".contains(c);
    whole_decimal(&value[..value.len() - rest.len()]).is_some()
        && rest.trim_start().starts_with(is_symbol)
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
        let (key, value) = (&key_as_meant(runtime, key), &as_meant(runtime, value));
        let is_concept = key.eq_ignore_ascii_case("concept");
        let concept_slip = is_concept.then(|| unknown_concept(runtime, value)).flatten();
        let value_slip = decimal_comma(value).or_else(|| value_slip(runtime, value));
        let slips = [key_slip(runtime, key), concept_slip, value_slip];
        slips.into_iter().flatten().try_for_each(|slip| sink.warn(slip))?;
        Ok(Fact::new(runtime.key(key)?, runtime.value(value)?))
    };
    pairs.iter().map(fact).collect()
}

/// A warning, if `key` is new and has markup or a control code stuck to it, or is a known one
/// written as words.
pub fn marked_key(runtime: &Runtime, key: &str) -> Option<String> {
    if runtime.find_key(key).is_some() {
        return None;
    }
    if key.contains(|c: char| c.is_control() || "<>*`".contains(c)) {
        return Some(format!("no rule tests \"{}\"; remove what is around the key", excerpt(key)));
    }
    let joined = key.contains(' ').then(|| ["", "_"].map(|joint| key.replace(' ', joint)))?;
    let known = runtime.key_name(joined.iter().find_map(|it| runtime.find_key(it))?)?;
    Some(format!("no rule tests \"{key}\"; did you mean \"{known}\"?"))
}

/// A warning, if `key` is new and near one that the rules use.
pub fn key_slip(runtime: &Runtime, key: &str) -> Option<String> {
    if runtime.find_key(key).is_some() {
        return None;
    }
    let known = runtime.keys().filter_map(|key| runtime.key_name(key));
    let hint = did_you_mean(key, known);
    let near = (!hint.is_empty()).then(|| format!("no rule tests \"{key}\"{hint}"));
    near.or_else(|| marked_key(runtime, key))
}

/// A rule may take a concept without naming it, as by a wildcard.
fn passes_a_test_of_concept(runtime: &Runtime, concept: sayso::Word) -> bool {
    runtime.bare_moment(&sayso::Query::new(&[]).concept(concept)).is_ok_and(|moment| {
        let explanation = moment.explain(1);
        let rules = explanation.matches.iter().chain(&explanation.misses);
        rules
            .flat_map(|rule| &rule.criteria)
            .any(|it| it.passed && it.tests("concept") && !it.test.contains('!'))
    })
}

/// A warning, if no rule is written for `concept`.
pub fn unknown_concept(runtime: &Runtime, concept: &str) -> Option<String> {
    let word = runtime.find_word(concept);
    if runtime.concepts().any(|known| Some(known) == word) {
        return None;
    }
    if word.is_some_and(|word| passes_a_test_of_concept(runtime, word)) {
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
