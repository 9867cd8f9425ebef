//! `file:` URIs to paths, and back.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Editors spell one URI in several ways, so a file that one has named is named back in its way.
#[derive(Default)]
pub struct Uris(HashMap<PathBuf, String>);

impl Uris {
    pub fn remember(&mut self, path: &Path, uri: &str) {
        self.0.insert(path.into(), uri.into());
    }

    pub fn of(&self, path: &Path) -> String {
        let made = encode(&path.to_string_lossy(), cfg!(windows));
        to_path(&made).and_then(|path| self.0.get(&path).cloned()).unwrap_or(made)
    }
}

pub fn to_path(uri: &str) -> Option<PathBuf> {
    decode(uri, cfg!(windows)).map(PathBuf::from)
}

fn is_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

pub fn decode(uri: &str, is_windows: bool) -> Option<String> {
    let rest = uri.get(..5).filter(|it| it.eq_ignore_ascii_case("file:")).and(uri.get(5..))?;
    let rest = percent_decode_str(rest).decode_utf8().ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    let is_local = host.is_empty() || host == "localhost";
    let first = path.strip_prefix('/')?.split('/').next()?;
    match (is_windows, is_local) {
        (false, true) => Some(path.into()),
        (false, false) => None,
        (true, true) if is_drive(first) => {
            Some(first.to_ascii_uppercase() + &path[3..].replace('/', "\\"))
        }
        (true, true) => None,
        (true, false) => Some(format!("//{host}{path}").replace('/', "\\")),
    }
}

pub fn encode(path: &str, is_windows: bool) -> String {
    let path = match is_windows {
        true => path.replace('\\', "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1),
        false => path.into(),
    };
    let mut names = Vec::new();
    for name in path.split('/').filter(|&name| !name.is_empty() && name != ".") {
        match name {
            ".." => _ = names.pop(),
            _ if is_windows && is_drive(name) => names.push(name.to_owned()),
            _ => names.push(utf8_percent_encode(name, ESCAPED).to_string()),
        }
    }
    let start = if is_windows && path.starts_with("//") { "file://" } else { "file:///" };
    format!("{start}{}", names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_path_and_the_path_gives_the_first() {
        let cases: [(bool, &str, &[&str]); 3] = [
            (
                false,
                "/a b/café #1%.say",
                &[
                    "file:///a%20b/caf%C3%A9%20%231%25.say",
                    "file://localhost/a%20b/café%20%231%25.say",
                    "file:/a%20b/caf%c3%a9%20%231%25.say",
                ],
            ),
            (
                true,
                r"C:\My Game\é.say",
                &["file:///C:/My%20Game/%C3%A9.say", "file:///c%3A/My%20Game/%C3%A9.say"],
            ),
            (true, r"\\studio\share\a.say", &["file://studio/share/a.say"]),
        ];
        for (is_windows, path, uris) in cases {
            uris.iter().for_each(|uri| assert_eq!(decode(uri, is_windows).as_deref(), Some(path)));
            assert_eq!(encode(path, is_windows), uris[0]);
        }
        assert_eq!(encode(r"\\?\C:\game\rules\..\a.say", true), "file:///C:/game/a.say");
        assert_eq!(
            ["untitled:1", "file:", "file://far/a.say"].map(|it| decode(it, false)),
            [None, None, None]
        );
    }
}
