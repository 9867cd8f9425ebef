//! Names, text, numbers and times.

use super::lexer::Kind;
use super::parser::Parser;
use crate::limits::{MAX_NAME_BYTES, MAX_TEXT_BYTES};
use crate::model::Role::{Reads, Writes};
use crate::model::{
    Constant, Interval, Operand, Place, Role, Score, Symbol, Target, Time, is_world_key,
};
use crate::reader::{Name, Parsed, is_member_name};
use sayso_kernel::format::{MAX_TIME, MAX_WEIGHT};
use sayso_kernel::number::{decimal_prefix, whole_decimal};
use std::borrow::Cow;
use std::ops::RangeInclusive;

const SECOND: f64 = 1e6;

/// A word with a word processor's dash in front, as a negative number.
pub(super) fn with_plain_minus(word: &str) -> Cow<'_, str> {
    match word.strip_prefix(['−', '–', '—', '‑']) {
        Some(rest) if decimal_prefix(rest) > 0 => format!("-{rest}").into(),
        _ => word.into(),
    }
}

fn microseconds_in(unit: &str) -> Option<f64> {
    match unit.to_ascii_lowercase().as_str() {
        "ms" => Some(SECOND / 1000.0),
        "s" | "sec" | "second" | "seconds" => Some(SECOND),
        "min" | "minute" | "minutes" => Some(SECOND * 60.0),
        _ => None,
    }
}

impl Parser<'_, '_> {
    /// A name, which goes into the cross-reference. `what` is as in "the rule's name".
    pub fn name(&mut self, what: &str, role: Role) -> Parsed<Name> {
        self.name_if(what, |_| Some(role))
    }

    /// A word that is a name only if `role` gives it one.
    pub(super) fn name_if(
        &mut self,
        what: &str,
        role: impl Fn(&str) -> Option<Role>,
    ) -> Parsed<Name> {
        let (token, word) = (self.token, self.word(what)?);
        if let Some(role) = role(&word.text) {
            self.reader.record_name(token.origin, token.text, &word.text, role);
        }
        Ok(word)
    }

    /// A word, quoted or not, that names nothing.
    pub(super) fn word(&mut self, what: &str) -> Parsed<Name> {
        let at = self.token.at;
        let text = match self.token.kind {
            Kind::Word if self.token.text.ends_with(':') => {
                return self
                    .reader
                    .error(at, "syntax", "no colon is needed here")
                    .help("remove it")
                    .fail();
            }
            Kind::Word => self.advance().text.to_owned(),
            Kind::Text if !self.token.text.is_empty() => self.text(what)?,
            _ => return self.expected(what).fail(),
        };
        self.reader.count_parts(1, at);
        if text.len() > MAX_NAME_BYTES {
            return self
                .reader
                .error(
                    at,
                    "limit",
                    format!("a name or word may be {MAX_NAME_BYTES} bytes long at most"),
                )
                .fail();
        }
        if text.contains(|c: char| c.is_control() || c == '\u{fffd}') {
            return self
                .reader
                .error(at, "odd-character", "this name holds a control code or a damaged character")
                .help("type it again")
                .fail();
        }
        Ok(Name { text, at })
    }

    /// Quoted text, with its escapes undone.
    pub fn text(&mut self, what: &str) -> Parsed<String> {
        if self.token.kind != Kind::Text {
            return self.expected(&format!("{what} in quotes")).fail();
        }
        let token = self.advance();
        if token.text.len() > MAX_TEXT_BYTES {
            return self
                .reader
                .error(
                    token.at,
                    "limit",
                    format!("text may be {MAX_TEXT_BYTES} bytes long at most"),
                )
                .fail();
        }
        let mut text = String::with_capacity(token.text.len());
        let mut characters = token.text.chars();
        while let Some(c) = characters.next() {
            text.push(match c {
                '\\' => match characters.next() {
                    Some('n') => '\n',
                    Some(c @ ('\\' | '"' | '“' | '”' | '„')) => c,
                    other => {
                        let message = format!("\\{} means nothing in text", other.unwrap_or(' '));
                        let help = "write \\\\ for a backslash, \\\" for a quote or \\n for a line break; in a path, use /";
                        return self.reader.error(token.at, "bad-escape", message).help(help).fail();
                    }
                },
                _ => c,
            });
        }
        Ok(text)
    }

    pub fn at_number(&self) -> bool {
        self.token.kind == Kind::Word && whole_decimal(&with_plain_minus(self.token.text)).is_some()
    }

    pub fn number(&mut self) -> Parsed<f32> {
        if !self.at_number() {
            return self.expected("a number").fail();
        }
        let token = self.advance();
        self.finite(&with_plain_minus(token.text), token.at)
    }

    pub(super) fn finite(&mut self, text: &str, at: Place) -> Parsed<f32> {
        match whole_decimal(text).filter(|number| number.is_finite()) {
            Some(number) => Ok(number),
            None => self.out_of_range(at, "this number is too large"),
        }
    }

    pub fn out_of_range<T>(&mut self, at: Place, message: impl AsRef<str>) -> Parsed<T> {
        self.reader.error(at, "out-of-range", message).fail()
    }

    /// A number, and whatever is written straight after it if `is_unit` knows that.
    fn measure(&mut self, what: &str, is_unit: fn(&str) -> bool) -> Parsed<(f64, String)> {
        let word = with_plain_minus(self.token.text);
        let (digits, unit) = word.split_at(decimal_prefix(&word));
        let number = digits
            .parse()
            .ok()
            .filter(|_| self.token.kind == Kind::Word && (unit.is_empty() || is_unit(unit)));
        let Some(number) = number else { return self.expected(what).fail() };
        self.advance();
        let stands_apart = unit.is_empty()
            && self.token.kind == Kind::Word
            && is_unit(self.token.text)
            && !self.ahead(1).is("=");
        Ok((number, if stands_apart { self.advance().text } else { unit }.to_owned()))
    }

    pub fn whole_number(&mut self, range: RangeInclusive<i64>) -> Parsed<i64> {
        let at = self.token.at;
        let (number, _) = self.measure("a whole number", |_| false)?;
        match number.fract() == 0.0 && range.contains(&(number as i64)) {
            true => Ok(number as i64),
            false => self.out_of_range(
                at,
                format!("this must be a whole number from {} to {}", range.start(), range.end()),
            ),
        }
    }

    /// A weight or score, to the nearest thousandth.
    pub fn weight(&mut self) -> Parsed<Score> {
        let at = self.token.at;
        let (number, _) = self.measure("a number", |_| false)?;
        let thousandths = (number * 1000.0).round();
        if thousandths.abs() > MAX_WEIGHT as f64 {
            return self.out_of_range(at, format!("this may be {} at most", MAX_WEIGHT / 1000));
        }
        if thousandths == 0.0 && number != 0.0 {
            return self.out_of_range(at, "this is too small: weights count in thousandths");
        }
        Ok(Score::from_thousandths(thousandths as i64))
    }

    /// From 0 to 100, and whether it had its `%`.
    pub fn percent(&mut self) -> Parsed<(f64, bool)> {
        let at = self.token.at;
        let (number, unit) = self.measure("a percentage, such as 30%", |unit| unit == "%")?;
        match (0.0..=100.0).contains(&number) {
            true => Ok((number, !unit.is_empty())),
            false => self.out_of_range(at, "a percentage runs from 0 to 100"),
        }
    }

    fn time_as_written(&mut self) -> Parsed<(f64, Option<f64>)> {
        let (number, unit) = self.measure("a time, such as 2, 1.5, 500ms or 3min", |unit| {
            microseconds_in(unit).is_some()
        })?;
        Ok((number, microseconds_in(&unit)))
    }

    fn checked_time(&mut self, microseconds: f64, start: Place) -> Parsed<Time> {
        match microseconds {
            ..0.0 => self.out_of_range(self.since(start), "a time cannot be negative"),
            _ if microseconds > MAX_TIME as f64 => {
                self.out_of_range(self.since(start), "a time may be about 30 years at most")
            }
            _ => Ok(microseconds.round() as Time),
        }
    }

    pub fn time(&mut self) -> Parsed<Time> {
        let at = self.token.at;
        let (number, unit) = self.time_as_written()?;
        if self.token.is("..") {
            return self
                .reader
                .error(self.token.at, "syntax", "this takes one time, not a range")
                .fail();
        }
        self.checked_time(number * unit.unwrap_or(SECOND), at)
    }

    /// A time above 0.
    pub fn length_of_time(&mut self) -> Parsed<Time> {
        let at = self.token.at;
        match self.time()? {
            0 => self.out_of_range(at, "this time must be above 0"),
            time => Ok(time),
        }
    }

    /// A time or a range of times. In `200..500ms` the unit is that of both.
    pub fn interval(&mut self) -> Parsed<Interval> {
        let at = self.token.at;
        let first = self.time_as_written()?;
        let second = if self.eat("..") { self.time_as_written()? } else { first };
        let unit = second.1.unwrap_or(SECOND);
        let low = self.checked_time(first.0 * first.1.unwrap_or(unit), at)?;
        let high = self.checked_time(second.0 * unit, at)?;
        self.in_order(low <= high, at)?;
        Ok(Interval { low, high })
    }

    /// A number, or the two ends of a range.
    pub fn number_range(&mut self) -> Parsed<(f32, f32)> {
        let at = self.token.at;
        let low = self.number()?;
        let high = if self.eat("..") { self.number()? } else { low };
        self.in_order(low <= high, at).map(|()| (low, high))
    }

    pub fn in_order(&mut self, is_in_order: bool, start: Place) -> Parsed {
        match is_in_order {
            true => Ok(()),
            false => self
                .reader
                .error(self.since(start), "empty-range", "nothing is in this range")
                .help("a range runs from its lower end to its higher")
                .fail(),
        }
    }

    /// A value for `key`. Only a whole decimal is a number, quoted or not, as with the game's facts.
    pub fn constant(&mut self, key: &str) -> Parsed<Constant> {
        let name = self.name_if("a number or a word", |text| match text {
            _ if is_member_name(text) => Some(Reads(Symbol::Member)),
            _ if whole_decimal(&with_plain_minus(text)).is_some() => None,
            _ => Some(Writes(Symbol::value_of(key))),
        })?;
        let text = with_plain_minus(&name.text);
        if whole_decimal(&text).is_some() {
            return self.finite(&text, name.at).map(Constant::Number);
        }
        if is_member_name(&name.text) {
            self.reader.refer_to_member(name.clone());
        }
        Ok(Constant::Word(name.text))
    }

    /// The key of a `{key}`, if one comes next.
    pub fn fact_reference(&mut self) -> Parsed<Option<String>> {
        if !(self.token.is("{") && (self.ahead(2).is("}") || self.at_derived_key(1))) {
            return Ok(None);
        }
        self.advance();
        let is_plain = !self.at_derived_key(0);
        let key = self.key("a key", Reads);
        let key = key.and_then(|key| self.expect("}").map(|()| key));
        let key = key.inspect_err(|_| _ = self.eat("}"))?;
        // In a count, braces reach back to the speaker's own query.
        let owner = (self.reader.is_counting && is_plain && !is_world_key(&key.text))
            .then_some(Target::Issuer);
        Ok(Some(self.reader.qualify(key, None, owner)))
    }

    /// A value for `key`, or `{other}` for the value of another fact.
    pub fn operand(&mut self, key: &str) -> Parsed<Operand> {
        match self.fact_reference()? {
            Some(key) => Ok(Operand::Fact(key)),
            None => self.constant(key).map(Operand::Constant),
        }
    }

    pub fn target(&mut self) -> Parsed<Target> {
        if let Some(key) = self.fact_reference()? {
            return Ok(Target::Fact(key));
        }
        const WHAT: &str = "a speaker: self, subject, from, last, any, all or a name";
        if !self.token.is_any(&["self", "subject", "from", "last", "any", "all"]) {
            return Ok(Target::Named(self.name(WHAT, Reads(Symbol::Speaker))?.text));
        }
        Ok(match &*self.word(WHAT)?.text.to_ascii_lowercase() {
            "self" => Target::Issuer,
            "last" => Target::Last,
            "any" => Target::Any,
            "all" => Target::All,
            key => Target::Fact(key.to_owned()),
        })
    }

    /// A target that is one speaker.
    pub fn single_target(&mut self) -> Parsed<Target> {
        let at = self.token.at;
        match self.target()? {
            Target::Any | Target::All => self
                .reader
                .error(at, "syntax", "this must be one speaker")
                .help("write self, subject, from, last, {key} or a name")
                .fail(),
            target => Ok(target),
        }
    }
}
