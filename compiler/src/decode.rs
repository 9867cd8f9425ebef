//! Turns bytes, as any editor saves them, into text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// Decodes a file that a person saved: UTF-8 or UTF-16, with or without a byte order mark, or
/// else Windows-1252. Every line end becomes `\n`, and NUL becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    normalize(&verbatim(bytes))
}

/// The text with its byte order mark and line ends as they are. Of valid UTF-8, the same bytes.
pub(crate) fn verbatim(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = Encoding::for_bom(bytes).map_or_else(|| guess(bytes), |(encoding, _)| encoding);
    encoding.decode_without_bom_handling(bytes).0
}

/// What [`decode`] does to text that is already decoded.
pub(crate) fn normalize(text: &str) -> String {
    let mut pieces = text.trim_start_matches('\u{feff}').split('\r');
    let mut normal = String::with_capacity(text.len());
    normal.extend(pieces.next());
    for piece in pieces {
        if !piece.starts_with('\n') {
            normal.push('\n');
        }
        normal.push_str(piece);
    }
    if normal.contains('\0') { normal.replace('\0', "\u{fffd}") } else { normal }
}

/// Maps offsets in normalized text back to the text that [`normalize`] was given. It has a pair of
/// offsets for each point at which the two shift apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct OffsetMap(Vec<(u32, u32)>);

impl OffsetMap {
    pub fn new(text: &str) -> Self {
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        let (mut last, mut pairs) = ((0, mark as u32), vec![(0, mark as u32)]);
        for (at, &byte) in (0..).zip(text.as_bytes()) {
            let (normal_width, width) = match byte {
                b'\r' if text[at as usize..].starts_with("\r\n") => (1, 2),
                0 => (3, 1),
                _ => continue,
            };
            last = (last.0 + (at - last.1) + normal_width, at + width);
            pairs.push(last);
        }
        Self(pairs)
    }

    pub fn verbatim(&self, offset: u32) -> u32 {
        let before = self.0[..self.0.partition_point(|pair| pair.0 <= offset)].last();
        before.map_or(offset, |(normal, verbatim)| verbatim + (offset - normal))
    }
}

/// Blanks, digits and line ends give UTF-16 in any script a zero in every other byte, which text
/// in the other encodings never has.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let pairs = || bytes.chunks_exact(2).take(4096);
    let ascii_in = |low: usize| pairs().filter(|p| p[1 - low] == 0 && p[low] != 0).count();
    let (little, big) = (ascii_in(0), ascii_in(1));
    let stands_out = |count: usize, other: usize| count * 16 > pairs().len() && count > other * 4;
    if stands_out(little, big) {
        UTF_16LE
    } else if stands_out(big, little) {
        UTF_16BE
    } else if str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        WINDOWS_1252
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "café “a”\r\nb\rc\n";
        let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            [mark, text].concat().encode_utf16().flat_map(bytes).collect()
        };
        for bytes in [
            text.as_bytes().to_vec(),
            ["\u{feff}", text].concat().into_bytes(),
            b"caf\xe9 \x93a\x94\r\nb\rc\n".to_vec(),
            utf16("\u{feff}", u16::to_le_bytes),
            utf16("\u{feff}", u16::to_be_bytes),
            utf16("", u16::to_le_bytes),
            utf16("", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes), "café “a”\nb\nc\n", "{bytes:?}");
        }
    }

    #[test]
    fn a_stray_nul_is_replaced() {
        assert_eq!(
            decode(b"a line that is long enough to judge by\0."),
            "a line that is long enough to judge by\u{fffd}."
        );
    }
}
