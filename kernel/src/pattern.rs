//! Mapbase's tests: wildcards, regular expressions that the compiler has made tables of, and bits.

use crate::describe::Number;
use crate::format::{MAX_NAME_BYTES, Tables, TextView, automaton::Automaton, dialect::DialectView};
use crate::number::flush;
use core::fmt::{self, Write};

impl DialectView<'_> {
    pub fn matches(&self, texts: TextView<'_>, pattern: u32, text: &[u8]) -> bool {
        let pattern = &self.patterns[pattern as usize];
        match pattern.automaton.of(self.automata) {
            [] => wildcards_match(texts.get(pattern.text).as_bytes(), text),
            cells => Automaton(cells).matches(text),
        }
    }
}

impl Tables<'_> {
    pub fn pattern_text(&self, pattern: u32) -> &str {
        self.text.get(self.dialect.patterns[pattern as usize].text)
    }

    /// Whether the pattern at this position matches all of `text`, whatever its ASCII case.
    pub fn pattern_matches(&self, pattern: u32, text: &[u8]) -> bool {
        self.dialect.matches(self.text, pattern, text)
    }

    /// Whether some pattern tells `text` from the usual spelling of the number that it is, as `0*`
    /// tells `02` from `2`. Such a numeral has to stay a word.
    pub fn needs_spelling(&self, text: &str, number: f32) -> bool {
        if self.dialect.patterns.is_empty() || is_plainly_usual(text.as_bytes()) {
            return false;
        }
        let usual = Numeral::new(number);
        (0..self.dialect.patterns.len() as u32).any(|pattern| {
            self.pattern_matches(pattern, text.as_bytes())
                != self.pattern_matches(pattern, usual.as_bytes())
        })
    }
}

/// Spares spelling most numbers. A float keeps any six digits.
fn is_plainly_usual(numeral: &[u8]) -> bool {
    let has_spare_zero = matches!(numeral, [b'0', b'0'..=b'9', ..])
        || numeral.contains(&b'.') && matches!(numeral, [b'.', ..] | [.., b'0' | b'.']);
    numeral.len() <= 6
        && numeral.iter().all(|it| matches!(it, b'0'..=b'9' | b'.'))
        && !has_spare_zero
}

/// A number as patterns see it: the fewest digits that read back as it.
pub struct Numeral {
    bytes: [u8; 64],
    len: usize,
}

impl Numeral {
    pub fn new(number: f32) -> Self {
        let (mut numeral, number) = (Self { bytes: [0; 64], len: 0 }, flush(number));
        // The longest, near 1e-38, has 49 bytes.
        _ = match number as i16 {
            whole if f32::from(whole) == number => write!(numeral, "{whole}"),
            _ => write!(numeral, "{}", Number(number)),
        };
        numeral
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl Write for Numeral {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.bytes.get_mut(self.len..self.len + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

/// Unlike a file glob, it succeeds once the text ends at any `*`, and a `*` in the text takes the
/// pattern's as a letter. Time is the product of the two lengths at worst.
fn wildcards_match(mut pattern: &[u8], mut text: &[u8]) -> bool {
    let steps_past = |wanted: u8, found: u8| wanted == b'?' || wanted.eq_ignore_ascii_case(&found);
    if pattern.starts_with(b"???") {
        return false;
    }
    loop {
        match (pattern, text) {
            ([] | [b'*', ..], []) => return true,
            ([wanted, more @ ..], [found, rest @ ..]) if steps_past(*wanted, *found) => {
                (pattern, text) = (more, rest)
            }
            ([b'*'], _) => return true,
            ([b'*', ..], _) => break,
            _ => return false,
        }
    }
    // From the text's end back. For the pattern from each position: whether it matches the text from
    // here on, and whether it matches some tail of that which is not empty.
    const HERE: u8 = 1;
    const LATER: u8 = 2;
    let row = &mut [0; MAX_NAME_BYTES + 1][..=pattern.len()];
    row.iter_mut().zip(pattern).for_each(|(cell, &wanted)| *cell = u8::from(wanted == b'*'));
    row[pattern.len()] = HERE;
    for &found in text.iter().rev() {
        let mut after_step = core::mem::take(&mut row[pattern.len()]);
        for (at, &wanted) in pattern.iter().enumerate().rev() {
            let matches = match steps_past(wanted, found) {
                true => after_step & HERE != 0,
                false => wanted == b'*' && (at + 1 == pattern.len() || row[at + 1] & LATER != 0),
            };
            after_step = row[at];
            row[at] = if matches { HERE | LATER } else { after_step & LATER };
        }
    }
    row[0] & HERE != 0
}

/// A number cut toward zero to 32 bits. One out of range is -2^31, as on x86.
pub fn bits_of(number: f32) -> u32 {
    const LIMIT: f32 = (1u32 << 31) as f32;
    if number.to_bits() << 1 < LIMIT.to_bits() << 1 { number as i32 as u32 } else { 1 << 31 }
}
