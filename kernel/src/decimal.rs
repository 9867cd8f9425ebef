//! Decimal text to the nearest float, for builds without `std`, where the usual parser's tables
//! would add 17 KB to a game. It gives the same bits, in some microseconds.

/// Digits before the point: enough for the largest float.
const WHOLE: usize = 39;
/// Digits after it: enough for half of the smallest.
const FRACTION: usize = 150;

/// `text` is empty, or all of it is a decimal.
pub(crate) fn parse(text: &str) -> Option<f32> {
    let sign = u32::from(*text.as_bytes().first()? == b'-') << 31;
    let (digits, exponent) =
        text.split_at_checked(text.bytes().position(|b| b | 32 == b'e').unwrap_or(text.len()))?;
    let power =
        digits_of(exponent).fold(0, |power, digit| (power * 10 + i64::from(digit)).min(1 << 40));
    let power = if exponent.bytes().any(|b| b == b'-') { -power } else { power };
    let whole = digits.bytes().take_while(|&b| b != b'.').filter(u8::is_ascii_digit).count();

    let (mut fixed, mut inexact) = ([0; WHOLE + FRACTION], false);
    let first = WHOLE as i64 - whole as i64 - power;
    for (at, digit) in (first..).zip(digits_of(digits)).filter(|&(_, digit)| digit != 0) {
        if at < 0 {
            return Some(f32::from_bits(sign | f32::INFINITY.to_bits()));
        } else if at < fixed.len() as i64 {
            fixed[at as usize] = digit;
        } else {
            inexact = true;
        }
    }
    Some(f32::from_bits(sign | nearest(fixed, inexact)))
}

fn digits_of(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(u8::is_ascii_digit).map(|b| b - b'0')
}

/// Scales by twos until the whole part is a float's 24 bits and one to round by.
fn nearest(mut fixed: [u8; WHOLE + FRACTION], mut inexact: bool) -> u32 {
    let mut exponent = FRACTION as u32;
    loop {
        let whole = fixed[..WHOLE].iter().fold(0, |sum, &d| (sum * 10 + u32::from(d)).min(1 << 25));
        let mut carry = 0;
        if whole == 1 << 25 {
            for digit in &mut fixed {
                (*digit, carry) = (carry * 5 + *digit / 2, *digit % 2);
            }
            (exponent, inexact) = (exponent + 1, inexact || carry != 0);
        } else if whole < 1 << 24 && exponent > 0 {
            for digit in fixed.iter_mut().rev() {
                (*digit, carry) = (*digit % 5 * 2 + carry, *digit / 5);
            }
            exponent -= 1;
        } else {
            inexact |= fixed[WHOLE..].iter().any(|&digit| digit != 0);
            let rounds_up = whole & 1 != 0 && (inexact || whole & 2 != 0);
            let bits = (exponent << 23) + (whole >> 1) + u32::from(rounds_up);
            return bits.min(f32::INFINITY.to_bits());
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    fn check(text: &str) {
        let expected = text.parse().ok().map(f32::to_bits);
        assert_eq!(super::parse(text).map(f32::to_bits), expected, "{text}");
    }

    #[test]
    fn agrees_with_the_standard_library() {
        let edges = "0 -0 +.5 5. 0.3 16777217 3.4028235e38 3.4028236E+38 9e38 1e39 7e-46 7.1e-46 \
                     0e99999999999999999999 1e99999999999999999999 -1e-99999999999999999999 ";
        edges.split(' ').for_each(check);
        for bits in (0..f32::MAX.to_bits()).step_by(7_000_003) {
            let [low, high] = [bits, bits + 1].map(|bits| f64::from(f32::from_bits(bits)));
            let tie = format!("{:.160}", (low + high) / 2.0);
            [format!("{low:e}"), format!("-{high:.8e}"), format!("{tie}1"), tie]
                .iter()
                .for_each(|text| check(text));
        }
    }
}
