//! What a word reads as, and comparing numbers without the floating-point unit.

#[cfg(not(feature = "std"))]
use crate::decimal::parse;

#[cfg(feature = "std")]
fn parse(text: &str) -> Option<f32> {
    text.parse().ok()
}

/// The length of the longest prefix that is a decimal number: sign, digits, point, exponent.
pub fn decimal_prefix(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits = |from: usize| bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let sign = |at: usize| usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));

    let mut end = sign(0);
    let mut count = digits(end);
    end += count;
    if bytes.get(end) == Some(&b'.') {
        let fraction = digits(end + 1);
        count += fraction;
        end += 1 + fraction;
    }
    if count == 0 {
        return 0;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let start = end + 1 + sign(end + 1);
        if digits(start) > 0 {
            end = start + digits(start);
        }
    }
    end
}

/// The number that `text` is, if all of it is a decimal. `9mm` and `inf` are words.
pub fn whole_decimal(text: &str) -> Option<f32> {
    if !matches!(text.as_bytes().first()?, b'+'..=b'9') {
        return None;
    }
    short_decimal(text.as_bytes())
        .or_else(|| (decimal_prefix(text) == text.len()).then(|| parse(text))?)
}

/// Up to seven digits and perhaps a point. The digits and the power of ten are both exact as
/// floats, so one division rounds as a full parser does.
#[inline(always)]
pub(crate) fn short_decimal(text: &[u8]) -> Option<f32> {
    let (mut digits, mut count, mut power, mut factor) = (0, 0, 1, 1);
    for &byte in text {
        match byte {
            b'0'..=b'9' if count < 7 => {
                (digits, count, power) =
                    (digits * 10 + i32::from(byte - b'0'), count + 1, power * factor);
            }
            b'.' if factor == 1 => factor = 10,
            _ => return None,
        }
    }
    (count > 0).then(|| digits as f32 / power as f32)
}

/// What Valve's scripts read a text as: its decimal prefix after leading blanks, or 0.
pub fn reading(text: &str) -> f32 {
    let text = text.trim_start_matches(|c| c <= ' ');
    text.get(..decimal_prefix(text)).and_then(parse).unwrap_or(0.0)
}

/// A float's bits, rearranged so that unsigned order is numeric order and -0 is 0.
///
/// Engines run with denormals-are-zero set, which changes float comparisons but not these.
pub const fn sortable(number: f32) -> u32 {
    const SIGN: u32 = 1 << 31;
    let bits = number.to_bits();
    if bits > SIGN { !bits } else { bits | SIGN }
}

/// Takes a number too small to be a normal float for 0, as some floating-point modes would.
#[inline]
pub fn flush(number: f32) -> f32 {
    if number.to_bits() << 1 < f32::MIN_POSITIVE.to_bits() << 1 { 0.0 } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_is_the_longest_decimal_prefix() {
        let texts = [".5", "12abc", "abc", "0x10", "inf", " -2.", "1e2x", "3e", "+.e1", "", "1e+"];
        assert_eq!(texts.map(reading), [0.5, 12.0, 0.0, 0.0, 0.0, -2.0, 100.0, 3.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn only_a_whole_decimal_is_a_number() {
        assert_eq!(["9mm", "", "nan", "-", " 1"].map(whole_decimal), [None; 5]);
        assert_eq!(["9", "-.5", "1e3"].map(whole_decimal), [Some(9.0), Some(-0.5), Some(1000.0)]);
    }

    #[test]
    fn short_decimals_parse_as_the_standard_library_has_them() {
        for digits in (0..100_000_000).step_by(49_999).map(|number: u32| alloc::format!("{number}"))
        {
            for point in 0..=digits.len() {
                let text = [&digits[..point], &digits[point..]].join(".");
                assert_eq!(whole_decimal(&text), text.parse().ok(), "{text}");
            }
            assert_eq!(whole_decimal(&digits), digits.parse().ok());
        }
        assert_eq!([".", "1..", "1.2.", "/"].map(whole_decimal), [None; 4]);
    }

    #[test]
    fn sortable_bits_keep_numeric_order() {
        let rising = [f32::NEG_INFINITY, -1.0, -1e-45, 0.0, 1e-45, 1.0, f32::INFINITY];
        assert!(rising.map(sortable).is_sorted_by(|a, b| a < b));
        assert_eq!(sortable(-0.0), sortable(0.0));
    }
}
