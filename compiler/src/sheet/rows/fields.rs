//! A payload field's cell: a number, however the spreadsheet dressed it, or else text.

use crate::model::{FieldValue, Place};
use crate::reader::Reader;
use crate::sheet::columns::NAME_FIELDS;
use ahash::AHashMap;
use sayso_kernel::number::whole_decimal;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '￥', '₩', '₽', '₹'];
/// What some countries put between thousands, and before a unit.
const FIXED_BLANKS: [char; 2] = ['\u{a0}', '\u{202f}'];
/// Each way of writing 1,000.5: what parts the thousands, and what starts the fraction.
const CONVENTIONS: [(char, char); 2] = [(',', '.'), ('.', ',')];

pub struct FieldCell<'c> {
    pub name: &'c str,
    pub shown: &'c str,
    /// The value that a workbook keeps behind what it shows.
    pub stored: Option<&'c str>,
    /// The file's semicolons show that a point may part thousands.
    pub commas_are_decimal: bool,
    pub at: Place,
}

impl FieldCell<'_> {
    pub fn value(&self, reader: &mut Reader) -> FieldValue {
        let (text, number) = match self.stored {
            _ if self.is_name() => (self.shown, exact_number(self.shown)),
            Some(stored) => (stored, whole_decimal(stored)),
            None if is_zero_padded(self.shown) => (self.shown, None),
            None => (self.shown, self.typed_number(reader)),
        };
        match number.filter(|number| number.is_finite()) {
            Some(number) => {
                reader.check_exact(text, self.at);
                FieldValue::Number(number)
            }
            None => FieldValue::Text(text.to_owned()),
        }
    }

    fn is_name(&self) -> bool {
        NAME_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(self.name))
    }

    fn typed_number(&self, reader: &mut Reader) -> Option<f32> {
        let text = &*self.shown.chars().map(plain_character).collect::<String>();
        let plain = whole_decimal(text);
        if plain.is_some() && !self.commas_are_decimal {
            return plain;
        }
        let (amount, scale) = text.strip_suffix('%').map_or((text, 1.0), |amount| (amount, 100.0));
        let digits = amount.replace(CURRENCIES, "").replace(FIXED_BLANKS, "");
        let digits = digits.trim();
        // Without a unit or a fraction, 255,128,255 may as well be a list.
        let is_dressed = digits != text || text.contains(',') && text.contains('.');
        const THOUSANDS: &str = "may or may not be in thousands";
        match CONVENTIONS.map(|convention| reading(digits, convention)) {
            [None, None] if is_accounting(digits) => {
                self.unclear(reader, "may or may not be negative", None)
            }
            [None, None] if is_range(text) => {
                self.unclear(reader, "is a range only under Options", None)
            }
            [None, None] => plain,
            [Some(one), Some(other)] if one != other => self.unclear(reader, THOUSANDS, plain),
            _ if plain.is_some() => plain,
            [one, other] if is_dressed => one.or(other).map(|number| (number / scale) as f32),
            _ => self.unclear(reader, THOUSANDS, None),
        }
    }

    fn unclear(&self, reader: &mut Reader, why: &str, number: Option<f32>) -> Option<f32> {
        let Self { name, shown, at, .. } = self;
        let read_as = number.map_or("text".to_owned(), |number| number.to_string());
        let message = format!("{shown} {why}, and is read as {read_as}");
        reader.warning(*at, "unclear-number", message).help(format!(
            "write the number plainly, as 1500 or -1.5; or under Options, write {name}=1..3 for a range, or {name}=\"{shown}\" for text"
        ));
        number
    }
}

/// For each field, how many of its cells are numbers, and those that are words.
#[derive(Default)]
pub struct FieldTally(AHashMap<String, (usize, Vec<Place>)>);

impl FieldTally {
    pub fn add(&mut self, cell: &FieldCell<'_>, value: &FieldValue) {
        if !cell.is_name() {
            let (numbers, words) = self.0.entry(cell.name.to_ascii_lowercase()).or_default();
            match value {
                FieldValue::Text(text) => {
                    words.extend(text.contains(char::is_alphabetic).then_some(cell.at))
                }
                _ => *numbers += 1,
            }
        }
    }

    /// Warns of `n/a` or `2 kg` among numbers, which a game that expects a number cannot use.
    pub fn check(self, reader: &mut Reader) {
        let odd = self.0.into_values().filter(|(numbers, words)| *numbers > words.len());
        let mut odd: Vec<_> = odd.flat_map(|(_, words)| words).collect();
        odd.sort_unstable();
        for at in odd {
            reader
                .warning(at, "unclear-number", "this is read as text, though most of its column is numbers")
                .help("write the number alone, or leave the cell blank; or if text is meant, write NAME=\"TEXT\" under Options");
        }
    }
}

/// For a word processor's minus, and the full-width digits and signs of East Asian keyboards.
fn plain_character(c: char) -> char {
    match c {
        '−' | '–' => '-',
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    }
}

/// `(2.5)` or `2.5-`.
fn is_accounting(text: &str) -> bool {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let amount = bracketed.or(text.strip_suffix('-'));
    amount.is_some_and(|amount| CONVENTIONS.iter().any(|&it| reading(amount, it).is_some()))
}

fn is_range(text: &str) -> bool {
    text.split_once("..")
        .is_some_and(|(low, high)| whole_decimal(low).and(whole_decimal(high)).is_some())
}

/// The number that `text` is, unless that would lose some of how it is spelled.
fn exact_number(text: &str) -> Option<f32> {
    whole_decimal(text)
        .filter(|number| number.abs() <= (1 << 24) as f32 && number.to_string() == text)
}

fn is_zero_padded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// What `text` is by one of the [`CONVENTIONS`], if it keeps to it.
fn reading(text: &str, (thousands, point): (char, char)) -> Option<f64> {
    let (whole, fraction) = text.split_once(point).unwrap_or((text, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let mut groups = whole.strip_prefix('-').unwrap_or(whole).split(thousands);
    let first = groups.next().filter(|first| is_digits(first) && is_digits(fraction))?;
    let may_lead = first.len() <= 3 && !first.starts_with('0');
    let is_grouped = groups.all(|group| may_lead && group.len() == 3 && is_digits(group));
    format!("{}.{fraction}", whole.replace(thousands, "")).parse().ok().filter(|_| is_grouped)
}
