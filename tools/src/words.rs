//! Takes one line of a play file or a level file apart, a word at a time.

use crate::facts::{QUOTES, decimal_comma, excerpt, is_blank};
use crate::{Failure, Result};
use sayso::{SECOND, Time};
use sayso_kernel::{format::MAX_TIME, number::whole_decimal};
use std::ops::Range;

#[derive(Clone)]
pub struct Words<'a> {
    line: &'a str,
    /// Where the next word starts.
    at: usize,
    /// The word that was last looked at, which is the one that an error points to.
    last: Range<usize>,
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        let mut words = Self { line, at: 0, last: 0..0 };
        words.take(0);
        words
    }

    /// The bytes of the word that was last looked at.
    pub fn span(&self) -> Range<usize> {
        self.last.clone()
    }

    fn ahead(&self) -> &'a str {
        &self.line[self.at..]
    }

    /// Moves past `length` bytes, and the blanks, commas and comment after them.
    fn take(&mut self, length: usize) {
        self.last = self.at..self.at + length;
        let rest = self.ahead()[length..].trim_start_matches(|c| is_blank(c) || c == ',');
        self.at = self.line.len() - if rest.starts_with("//") { 0 } else { rest.len() };
    }

    pub fn is_done(&self) -> bool {
        self.ahead().is_empty()
    }

    /// The next word, unless it is in quotes.
    fn bare(&self) -> &'a str {
        let ahead = self.ahead();
        let ends = |&(at, c): &(usize, char)| match c {
            ',' => !ahead[at + 1..].starts_with(|c: char| c.is_ascii_digit()),
            ':' => ahead[at + 1..].starts_with('='),
            _ => c.is_whitespace() || c == '=' || c == '‘' || QUOTES.contains(&c),
        };
        &ahead[..ahead.char_indices().find(ends).map_or(ahead.len(), |(at, _)| at)]
    }

    fn is_quoted(&self) -> bool {
        self.ahead().starts_with(QUOTES) || self.ahead().starts_with('‘')
    }

    fn quoted(&mut self) -> Result<String> {
        let (ahead, mut text) = (self.ahead(), String::new());
        let closers: &[char] = if ahead.starts_with('‘') { &['’'] } else { &QUOTES };
        let mut characters = ahead.char_indices().skip(1).peekable();
        while let Some((at, c)) = characters.next() {
            if closers.contains(&c) {
                self.take(at + c.len_utf8());
                return Ok(text);
            }
            let escaped = characters.next_if(|&(_, next)| c == '\\' && closers.contains(&next));
            text.push(escaped.map_or(c, |(_, quote)| quote));
        }
        self.take(ahead.len());
        Err(Failure::new("this quote is never closed"))
    }

    /// Says that `wanted` belongs where the next word is.
    pub fn unexpected(&mut self, wanted: &str) -> Failure {
        let found = self.ahead().split_whitespace().next().unwrap_or_default();
        self.take(found.len());
        match found {
            "" => Failure::new(format_args!("{wanted} is missing")),
            _ => Failure::new(format_args!("{wanted} belongs here, not \"{}\"", excerpt(found))),
        }
    }

    /// Takes the words of `phrase` if they come next, in any letter case and without quotes.
    pub fn keyword(&mut self, phrase: &str) -> bool {
        let mut trial = self.clone();
        let mut takes = |word: &str| {
            let found = trial.bare();
            trial.take(found.len());
            found.eq_ignore_ascii_case(word)
        };
        let is_there = !self.is_fact() && phrase.split(' ').all(&mut takes);
        if is_there {
            *self = Self { last: self.at..trial.last.end, ..trial };
        }
        is_there
    }

    /// Whether [`Words::keyword`] would take `phrase`.
    pub fn is_at(&self, phrase: &str) -> bool {
        self.clone().keyword(phrase)
    }

    pub fn require(&mut self, phrase: &str) -> Result {
        if self.keyword(phrase) { Ok(()) } else { Err(self.unexpected(&format!("\"{phrase}\""))) }
    }

    /// A word, or any text in quotes. `what` describes it, as in "a speaker".
    pub fn word(&mut self, what: &str) -> Result<String> {
        if self.is_quoted() {
            return self.quoted();
        }
        let word = self.bare();
        if word.is_empty() || self.is_fact() {
            return Err(self.unexpected(what));
        }
        self.take(word.len());
        Ok(word.into())
    }

    pub fn yes_or_no(&mut self) -> Result<bool> {
        if self.keyword("yes") {
            return Ok(true);
        }
        if self.keyword("no") { Ok(false) } else { Err(self.unexpected("\"yes\" or \"no\"")) }
    }

    /// Takes the next word if `read` can make something of it.
    pub fn parsed<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.bare();
        read(word).inspect(|_| self.take(word.len()))
    }

    pub fn number(&mut self, what: &str) -> Result<f32> {
        self.parsed(whole_decimal).ok_or_else(|| self.unexpected(what))
    }

    pub fn time(&mut self) -> Result<Time> {
        let mut trial = self.clone();
        let number = trial.parsed(|word| word.parse::<f64>().is_ok().then(|| word.to_owned()));
        let with_unit = |unit: &str| {
            parse_time(&format!("{}{unit}", number?))
                .filter(|_| unit.starts_with(char::is_alphabetic))
        };
        if let Some(time) = trial.parsed(with_unit) {
            *self = trial;
            return Ok(time);
        }
        self.parsed(parse_time).ok_or_else(|| self.unexpected(A_TIME))
    }

    /// `2..5`, `30s..2min` or `1..3min`, if such a range comes next.
    pub fn times(&mut self) -> Result<Option<(Time, Time)>> {
        let Some((low, high)) = self.bare().split_once("..") else { return Ok(None) };
        let unit = &high[high.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..];
        let low = parse_time(low)
            .filter(|_| low.ends_with(char::is_alphabetic))
            .or_else(|| parse_time(&format!("{low}{unit}")));
        let range = self.parsed(|_| low.zip(parse_time(high)).filter(|(low, high)| low <= high));
        range.map(Some).ok_or_else(|| self.unexpected("a range of times, such as 2..5 or 1..3min,"))
    }

    /// Where the next word starts.
    pub fn position(&self) -> usize {
        self.at
    }

    fn equals_sign(&self) -> Option<usize> {
        ["=", ":="].into_iter().find(|sign| self.ahead().starts_with(sign)).map(str::len)
    }

    /// Whether `KEY=` comes next.
    pub fn is_fact(&self) -> bool {
        let mut trial = self.clone();
        if trial.is_quoted() {
            let _ = trial.quoted();
        } else {
            trial.take(trial.bare().len());
        }
        trial.at > self.at && trial.equals_sign().is_some()
    }

    /// `KEY=VALUE`. The value may be empty.
    pub fn fact(&mut self) -> Result<(String, String)> {
        const A_FACT: &str = "a fact, such as health=0.5,";
        if !self.is_fact() || self.bare().ends_with(['<', '>', '!', '+', '-']) {
            return Err(self.unexpected(A_FACT));
        }
        let (start, mut key) = (self.at, self.bare().to_owned());
        if self.is_quoted() {
            key = self.quoted()?;
        } else {
            self.take(key.len());
        }
        self.take(self.equals_sign().unwrap_or(0));
        let is_typed = !self.is_quoted();
        let value =
            if self.is_done() || self.is_fact() { "".into() } else { self.word("a value")? };
        self.last.start = start;
        match decimal_comma(&value).filter(|_| is_typed) {
            Some(advice) => Err(Failure::new(advice)),
            None => Ok((key, value)),
        }
    }

    /// All that is left before any comment, or else one text in quotes.
    pub fn rest(&mut self, what: &str) -> Result<String> {
        let mut trial = self.clone();
        if self.is_done() || (self.is_quoted() && trial.quoted().is_ok() && trial.is_done()) {
            return self.word(what);
        }
        let ahead = self.ahead();
        let mut comments = ahead.match_indices("//").map(|(at, _)| &ahead[..at]);
        let rest = comments.find(|before| before.ends_with(char::is_whitespace)).unwrap_or(ahead);
        self.take(rest.trim_end().len());
        Ok(rest.trim_end().into())
    }

    /// Checks that nothing is left.
    pub fn finish(&mut self) -> Result {
        if self.is_done() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }
}

/// Reads a flag's time.
pub fn time_argument(text: &str) -> std::result::Result<Time, String> {
    parse_time(text).ok_or_else(|| format!("{A_TIME} belongs here"))
}

const A_TIME: &str = "a time, such as 2, 1.5, 500ms or 3min,";

/// Seconds, or a number with a unit, up to about 30 years.
fn parse_time(text: &str) -> Option<Time> {
    let text = text.to_ascii_lowercase();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &text[number.len()..] {
        "ms" => SECOND / 1000,
        "" | "s" | "sec" | "second" | "seconds" => SECOND,
        "min" | "minute" | "minutes" => 60 * SECOND,
        "h" | "hour" | "hours" => 3600 * SECOND,
        _ => return None,
    };
    let time = (number.parse::<f64>().ok()? * unit as f64).round();
    (0.0..=MAX_TIME as f64).contains(&time).then_some(time as Time)
}
