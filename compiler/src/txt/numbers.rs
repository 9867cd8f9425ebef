//! Numbers, weights and times. Any text has a reading, so none of these fails.

use super::{Parser, lexer::Token};
use crate::model::{Constant, Interval, Place, Score, Time};
use crate::reader::{help_with_brackets, is_member_name};
use sayso_kernel::format::{MAX_TIME, MAX_WEIGHT};
use sayso_kernel::number::{decimal_prefix, reading, whole_decimal};

impl Parser<'_, '_> {
    /// The reading of `text`, with a warning unless it is all a number.
    pub(super) fn number(&mut self, text: &str, at: Place) -> f32 {
        let number = reading(text);
        if whole_decimal(text.trim_matches(|c| c <= ' ')).is_none() {
            let text = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            let message = format!("\"{text}\" is not a number, so it is read as {number}");
            let report = self.reader.warning(at, "not-a-number", message);
            if let Some(help) = help_with_brackets(&text).filter(|_| !is_member_name(&text)) {
                report.help(help);
            }
        }
        number
    }

    /// The reading with all its digits, so that 2.8 seconds is a whole number of microseconds.
    pub(super) fn precise(&mut self, text: &str, at: Place) -> f64 {
        self.number(text, at);
        let text = text.trim_start_matches(|c| c <= ' ');
        text[..decimal_prefix(text)].parse().unwrap_or(0.0)
    }

    /// `number`, or the nearest that is allowed.
    pub(super) fn within(&mut self, number: f64, low: f64, high: f64, at: Place) -> f64 {
        let nearest = number.clamp(low, high);
        if nearest != number {
            self.reader.warning(
                at,
                "out-of-range",
                format!("this must be from {low} to {high}, so it is read as {nearest}"),
            );
        }
        nearest
    }

    pub(super) fn weight(&mut self, token: Token<'_>, may_be_negative: bool) -> Score {
        const MOST: f64 = (MAX_WEIGHT / 1000) as f64;
        let weight = self.precise(token.text, token.at);
        let weight = self.within(weight, if may_be_negative { -MOST } else { 0.0 }, MOST, token.at);
        Score::from_thousandths((weight * 1000.0).round() as i64)
    }

    pub(super) fn time(&mut self, seconds: f64, at: Place) -> Time {
        (self.within(seconds, 0.0, MAX_TIME as f64 / 1e6, at) * 1e6).round() as Time
    }

    /// `N` or `N,M`.
    pub(super) fn interval(&mut self, token: Token<'_>) -> Interval {
        let mut time = |text| {
            let seconds = self.precise(text, token.at);
            self.time(seconds, token.at)
        };
        let (first, second) = match token.text.split_once(',') {
            Some((first, second)) => (time(first), time(second)),
            None => [time(token.text); 2].into(),
        };
        Interval { low: first.min(second), high: first.max(second) }
    }

    /// A fact's value. Only a whole decimal is a number, as with the game's facts.
    pub(super) fn constant(&mut self, text: &str, at: Place) -> Constant {
        whole_decimal(text).map_or_else(|| Constant::Word(self.word(text, at)), Constant::Number)
    }
}
