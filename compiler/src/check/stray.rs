//! Characters that a name holds by accident, as against the punctuation of real names.

const APOSTROPHES: [char; 3] = ['\'', '‘', '’'];
/// Abbreviations with a vowel in them. Those without one, such as `Sgt`, need no list.
const ABBREVIATIONS: [&str; 21] = [
    "Adm", "Ave", "Bros", "Mlle", "Mme", "Sra", "Univ", "Capt", "Co", "Col", "Corp", "Dept", "Esq",
    "Gen", "Gov", "Inc", "Maj", "Misc", "Prof", "Rev", "Vol",
];

pub struct Stray {
    /// As in "a stray quote".
    pub description: String,
    /// The name without it, where that is surely what was meant.
    pub mended: Option<String>,
}

/// What a name may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A Source game's key or concept, which its code spells.
    Identifier,
    /// Any other key or concept.
    Name,
    Word,
}

/// `is_used` says whether rules use another spelling,
/// which settles what might be an abbreviation or an elision.
pub fn find(name: &str, style: Style, is_used: impl Fn(&str) -> bool) -> Option<Stray> {
    let stray = |description: &str, mended: &str| {
        let mended = (!mended.is_empty()).then(|| mended.to_owned());
        Some(Stray { description: description.into(), mended })
    };
    if name.trim_matches(' ') != name {
        return stray("a blank at one end", name.trim_matches(' '));
    }
    // A word with blanks in it is free text, such as the name by which a speaker is known.
    let is_phrase = style == Style::Word && name.contains(' ');
    if let Some(rest) = name.strip_suffix(['.', '。']).filter(|_| !is_phrase)
        && (!is_abbreviation(rest) || is_used(rest))
    {
        return stray("a full stop at its end", rest);
    }
    let without = |c: char| name.replace(c, "");
    let mut characters = name.char_indices();
    let found = characters.find_map(|(at, c)| match c {
        '\u{ff01}'..='\u{ff5e}' if !is_phrase => {
            stray(&format!("the full-width \"{c}\""), &name.chars().map(narrow).collect::<String>())
        }
        '\u{300}'..='\u{36f}' => stray("an accent that is stored apart from its letter", ""),
        ' ' if !is_phrase => stray("a blank", ""),
        '"' | '“' | '”' | '„' if !(is_phrase && quotes_a_part(name)) => {
            stray("a stray quote", &name.replace(['"', '“', '”', '„'], ""))
        }
        ',' | ';' | '=' | '<' | '>' | '{' | '}' if !is_phrase => {
            // Inside, it may part two names.
            let mended = name.trim_matches(c);
            stray(&format!("a stray \"{c}\""), if mended.contains(c) { "" } else { mended })
        }
        '\u{a0}' => stray("the invisible character U+00A0", name.replace(c, " ").trim()),
        // The zero-width joiners are not among these, since some scripts need them.
        '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fffd}' | '\0'..' ' => {
            let mended = if c == '\u{fffd}' { String::new() } else { without(c) };
            stray(&format!("the invisible character U+{:04X}", u32::from(c)), &mended)
        }
        '`' | '´' => stray(&format!("a stray \"{c}\""), &without(c)),
        _ if APOSTROPHES.contains(&c) => {
            let (before, after) = (&name[..at], &name[at + c.len_utf8()..]);
            let mended = [before, after].concat();
            let is_meant = is_apostrophe(before, after, style) && !is_used(&mended);
            stray("a stray apostrophe", mended.trim_matches(APOSTROPHES)).filter(|_| !is_meant)
        }
        _ => None,
    });
    found.or_else(|| {
        let (sign, mended) = loose_sign(name).filter(|_| !is_phrase)?;
        stray(&format!("a stray \"{sign}\""), mended)
    })
}

fn narrow(c: char) -> char {
    let is_wide = matches!(c, '\u{ff01}'..='\u{ff5e}');
    if is_wide { char::from((u32::from(c) - 0xfee0) as u8) } else { c }
}

/// Whether a full stop belongs after `name`: `E.M.P`, `Ph.D`, `Sgt`, `Prof`, or `Wait..`.
fn is_abbreviation(name: &str) -> bool {
    let before = name.trim_end_matches(char::is_alphabetic);
    let last = &name[before.len()..];
    if before.ends_with('.') {
        return last.chars().count() <= 2 && (!last.is_empty() || before.ends_with(".."));
    }
    let Some(rest) = last.strip_prefix(char::is_uppercase) else {
        return ["approx", "etc", "misc", "vs"].contains(&last);
    };
    let is_consonant = |c: char| c.is_ascii_lowercase() && !"aeiouy".contains(c);
    match rest {
        "" => before.is_empty(),
        _ => rest.chars().all(is_consonant) || ABBREVIATIONS.contains(&last),
    }
}

/// Whether an apostrophe belongs between these: `O'Neil`, and in a word `Rockin'` or `Guns 'n Glory`.
fn is_apostrophe(before: &str, after: &str, style: Style) -> bool {
    if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) {
        return style != Style::Identifier || is_contraction(before, after);
    }
    let is_shortened = before.starts_with(char::is_uppercase)
        && (before.ends_with("in") || before.ends_with('s') && before.contains(' '));
    let is_year = after.bytes().take_while(u8::is_ascii_digit).count() == 2;
    style == Style::Word
        && match (before, after) {
            (_, "") => is_shortened || before.contains(" '") || before.contains(" ‘"),
            ("", _) => is_year,
            _ => before.contains(' ') || after.contains(' '),
        }
}

/// As in `Don'tMove`, `WE'RE_DONE` or `MeetO'Neil`.
fn is_contraction(before: &str, after: &str) -> bool {
    let starts_with_clitic = |clitic: &str| {
        after.split_at_checked(clitic.len()).is_some_and(|(start, rest)| {
            let is_capitals = start.starts_with(char::is_uppercase);
            let goes_on = |c: char| c.is_lowercase() || is_capitals && c.is_uppercase();
            start.eq_ignore_ascii_case(clitic) && !rest.starts_with(goes_on)
        })
    };
    let is_particle = before
        .strip_suffix(['O', 'D', 'L'])
        .is_some_and(|rest| !rest.ends_with(char::is_uppercase));
    is_particle || ["s", "t", "m", "d", "re", "ll", "ve"].into_iter().any(starts_with_clitic)
}

/// As in `Tam "Lucky" Reed` or `12" Blade`.
fn quotes_a_part(phrase: &str) -> bool {
    let quotes = || phrase.match_indices(['"', '“', '”', '„']).map(|(at, _)| at);
    let is_inches = |at: usize| phrase[..at].ends_with(|c: char| c.is_ascii_digit());
    let is_wholly_quoted = quotes().next() == Some(0) && phrase.ends_with(['"', '“', '”']);
    !is_wholly_quoted && quotes().filter(|&at| !is_inches(at)).count() % 2 == 0
}

/// A separator at the end, or a bracket with no partner at either end; and the name without it.
fn loose_sign(name: &str) -> Option<(char, &str)> {
    // A member's name has a finding of its own.
    if name.contains("::") {
        return None;
    }
    let brackets = [('(', ')'), ('[', ']')].into_iter().find_map(|(open, close)| {
        let opened = name.strip_prefix(open).filter(|_| !name.contains(close));
        let closed = name.strip_suffix(close).filter(|_| !name.contains(open));
        opened.map(|rest| (open, rest)).or(closed.map(|rest| (close, rest)))
    });
    let separator = || ":/\\|、".chars().find_map(|c| Some((c, name.strip_suffix(c)?)));
    brackets.or_else(separator).filter(|(_, rest)| rest.contains(char::is_alphanumeric))
}
