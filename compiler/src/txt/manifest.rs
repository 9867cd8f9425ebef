//! A Mapbase level's manifest: a name, and in braces the kind and path of each file that it adds.

use super::lexer::{Kind, Lexer};
use crate::model::Place;
use crate::reader::Reader;
use sayso_kernel::number::reading;

/// A script that the manifest names.
pub struct Entry {
    /// From the game's folder.
    pub path: String,
    pub at: Place,
    /// `NoErrors` is set, so it need not exist.
    pub is_optional: bool,
}

/// The `talker` entries, in order. Those of other kinds are for other parts of the game.
pub fn entries(reader: &mut Reader, text: &str, file: u32, map: &str) -> Vec<Entry> {
    let mut lexer = Lexer::new(text, file);
    let tokens = std::iter::repeat_with(|| lexer.next()).take_while(|it| it.kind != Kind::End);
    let (mut entries, mut depth, mut is_optional, mut key) = (Vec::new(), 0, false, None);
    let mut has_block = false;
    // A condition such as `[$WIN32]` may follow a value.
    for token in tokens.filter(|it| !(it.kind == Kind::Bare && it.text.starts_with('['))) {
        if token.kind == Kind::Unclosed || token.text.contains(['“', '”', '„', '\u{a0}']) {
            let message = "this has a quote that is curly or not closed, or a non-breaking space";
            reader.warning(token.at, "odd-character", message);
        }
        match key.take() {
            _ if token.is_bare(&["{"]) => (depth, has_block) = (depth + 1, true),
            _ if token.is_bare(&["}"]) => depth -= 1,
            _ if depth != 1 => {}
            None => key = Some(token),
            Some(key) if key.is("noerrors") => is_optional = reading(token.text) != 0.0,
            Some(key) if key.is("talker") && !reader.has_stopped() => {
                let path = with_parameters(token.text, map);
                reader.count_parts(1 + path.len() / 32, token.at);
                entries.push(Entry { path, at: token.at, is_optional });
            }
            Some(_) => {}
        }
    }
    if !has_block {
        let at = Place { file, line: 1, column: 1, ..Place::default() };
        reader
            .warning(at, "missing-brace", "this manifest has no {, so it adds no files")
            .help("write: Manifest { talker \"maps/my_talker.txt\" }");
    }
    entries
}

/// Fills in `%mapname%`, and `%language%` as a server does.
fn with_parameters(path: &str, map: &str) -> String {
    let parts = path.split('%').zip([false, true].into_iter().cycle());
    let filled = parts.map(|(part, is_parameter)| match is_parameter {
        false => part,
        true if part.eq_ignore_ascii_case("mapname") => map,
        true if part.eq_ignore_ascii_case("language") => "english",
        true => "",
    });
    filled.collect()
}
