//! The stable 64-bit forms of names. Saves, logs and network messages hold these, so they are
//! part of the file formats and never change.

/// The identity of a name: FNV-1a over it in ASCII lower case, then the SplitMix64 finaliser.
pub fn of_name(name: &str) -> u64 {
    mix(name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x0000_0100_0000_01b3)
    }))
}

/// The identity of `part` within `whole`. The order matters.
#[inline]
pub const fn combine(whole: u64, part: u64) -> u64 {
    mix(whole.rotate_left(23).wrapping_add(0x9e37_79b9_7f4a_7c15) ^ part)
}

/// The SplitMix64 finaliser.
#[inline]
pub const fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// The identity of the lines that are written inside a rule or group.
pub fn of_inline_group(holder: u64) -> u64 {
    combine(holder, of_name("lines"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_does_not_change_an_identity() {
        assert_eq!(of_name("FirstBarrel"), of_name("firstbarrel"));
        // The published FNV-1a value of "a".
        assert_eq!(of_name("A"), mix(0xaf63_dc4c_8601_ec8c));
    }
}
