//! A word for a key that otherwise holds numbers, as in `level=1-3` beside `level>5`.

use super::profile::Profiles;
use super::{Slip, Word, is_among};
use crate::model::Language;
use crate::reader::is_member_name;
use crate::survey::describe;
use sayso_kernel::number::{decimal_prefix, whole_decimal};

/// What a game may send where it has no number to give.
const SENTINELS: [&str; 6] = ["none", "unknown", "never", "infinite", "infinity", "unlimited"];

pub fn slip(word: &Word<'_>, profiles: &Profiles<'_>) -> Option<Slip> {
    let (text, profile) = (word.text, profiles.get(word.key)?);
    let is_tested = word.name.read.any();
    let is_judged_elsewhere = is_member_name(text) || profile.is_described && is_tested;
    if !profile.has_numbers
        || word.name.is_paired()
        || is_judged_elsewhere
        || is_among(text, &SENTINELS)
    {
        return None;
    }
    let truth = truth(text);
    let is_figures = text.contains(char::is_numeric) && !text.contains(char::is_alphabetic);
    let is_meant = match is_tested {
        true if is_figures || truth.is_some() && !profile.is_more_than_a_flag => true,
        true => {
            let is_listed_with_numbers = profiles.number_tests.contains(&word.at);
            profile.is_measure && (decimal_prefix(text) > 0 || !is_listed_with_numbers)
        }
        // Writing a word may be a way to fail every test.
        false => profile.number_test.is_some() && (decimal_prefix(text) > 0 || truth.is_some()),
    };
    if !is_meant {
        return None;
    }
    let Word { context, key, .. } = word;
    let problem = match profile.number_test {
        Some(test) => {
            let users = context.users(context.survey.criterion_uses[test]);
            let test = describe(context.model, test);
            format!("is no number, but {users} tests {key} as one: {test}")
        }
        None => format!("is no number, but {key} holds numbers"),
    };
    let help = truth.map(|number| format!("write {number} in its place")).or_else(|| advice(word));
    let help = help.unwrap_or_else(|| "write a plain number, such as 3 or 0.25".into());
    Some(Slip { code: "not-a-number", problem, help })
}

fn truth(word: &str) -> Option<u8> {
    let is_true = is_among(word, &["true", "yes", "on"]);
    (is_true || is_among(word, &["false", "no", "off"])).then_some(is_true.into())
}

/// How to write what a word that starts with a number seems to say.
fn advice(word: &Word<'_>) -> Option<String> {
    let Word { key, text, language, .. } = *word;
    let (first, rest) = text.split_at(decimal_prefix(text));
    let number = whole_decimal(first)?;
    if rest == "%" {
        let share = number / 100.0;
        return Some(format!("write {first} or {share} in its place, whichever the game sends"));
    }
    if !word.name.read.any() {
        let is_txt = language == Language::Txt;
        return is_txt.then(|| "is a colon or a comma missing? write \"key:value:seconds\"".into());
    }
    let after = |signs: &[&str]| {
        let second = signs.iter().find_map(|sign| rest.trim_start().strip_prefix(sign))?.trim();
        whole_decimal(second).map(|high| (second, high))
    };
    let range = after(&["-", "–", "—", "~", "…", "to"]).filter(|&(_, high)| number <= high);
    Some(match (range, language) {
        (Some((second, _)), Language::Txt) => {
            format!("for a range, write \">={first},<={second}\"")
        }
        (Some((second, _)), _) => format!("for a range, write {first}..{second} in its place"),
        (None, Language::Txt) if rest == "+" => format!("write \">={first}\""),
        (None, _) if rest == "+" => format!("write {key}>={first}"),
        (None, Language::Txt) => return None,
        (None, _) => format!("for a choice, write {first}|{} in its place", after(&["/"])?.0),
    })
}
