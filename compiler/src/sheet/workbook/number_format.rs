//! What an `.xlsx` cell shows of its number. Unlike `.ods`, the file holds only a format code.

use super::plain_number;
use crate::sheet::grid::{Anomaly, Cell};
use calamine::Style;
use ssfmt::{FormatOptions, Section};

/// Excel's own limit.
const MAX_CODE_BYTES: usize = 255;
/// Formats below this id are built in, and some of those depend on the reader's country.
const FIRST_CUSTOM_ID: u32 = 164;

pub enum NumberFormat {
    Plain,
    Code(ssfmt::NumberFormat),
    Unknown,
}

impl NumberFormat {
    pub fn of(style: Option<&Style>) -> Self {
        let Some(format) = style.and_then(|style| style.number_format.as_ref()) else {
            return Self::Plain;
        };
        match (&*format.format_code, format.format_id) {
            ("General", Some(1..FIRST_CUSTOM_ID)) => Self::Unknown,
            (code, _) => Self::parse(code),
        }
    }

    fn parse(code: &str) -> Self {
        // How many digits these show depends on the column's width. ssfmt panics on `]General`.
        let last = code.split_once(']').map_or(code, |(_, after_colour)| after_colour);
        if code == "@" || last.trim().eq_ignore_ascii_case("general") {
            return Self::Plain;
        }
        let parsed =
            (code.len() <= MAX_CODE_BYTES).then(|| ssfmt::NumberFormat::parse(code).ok()).flatten();
        // ssfmt can panic on a date's code.
        parsed
            .filter(|it| !it.sections().iter().any(Section::has_date_parts))
            .map_or(Self::Unknown, Self::Code)
    }

    pub fn cell(&self, number: f64) -> Cell {
        let value = plain_number(number);
        let shown = match self {
            Self::Plain => Some(value.clone()),
            Self::Code(code) => code.try_format(number, &FormatOptions::default()).ok(),
            Self::Unknown => None,
        };
        // A format that hides a number must not lose it.
        let shown = shown.filter(|shown| !shown.trim().is_empty());
        Cell {
            anomaly: shown.is_none().then_some(Anomaly::UnknownFormat),
            text: shown.unwrap_or_else(|| value.clone()),
            value: Some(value.into()),
            ..Cell::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NumberFormat;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const PIECES: &[&str] = &[
        "0",
        "#",
        "?",
        ".",
        ",",
        "%",
        "/",
        "E+",
        "\"",
        "\\",
        "_",
        "*",
        "[",
        "]",
        ";",
        "@",
        " ",
        "€",
        "[$€-407]",
        "[>1]",
        "General",
        "0000000000",
        "??????????",
        "99999999999",
        "m",
        "[h]",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 5000, ..Default::default() })]

        #[test]
        fn no_format_code_loses_a_number(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..7),
            number in prop::sample::select(&[0.0, -1.0, 0.5, 1e-300, 99999.995, 1e15, 1e300][..]),
        ) {
            let cell = NumberFormat::parse(&pieces.concat()).cell(number);
            prop_assert!(!cell.text.trim().is_empty());
            prop_assert_eq!(cell.value.unwrap().parse(), Ok(number));
        }
    }
}
