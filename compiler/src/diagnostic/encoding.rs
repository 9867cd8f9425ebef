//! The warning for a file whose characters may not be those that were typed.

use super::{Diagnostic, Severity};
use crate::decode::{Decoded, Doubt, Encoding, normalize};
use crate::model::{Model, Place, SourceFile};
use std::ops::Range;

const UNKNOWN_ENCODING: &str = "unknown-encoding";
/// How many more lines one warning lists.
const MOST_LINES: usize = 12;

impl Diagnostic {
    /// Whether it fails a build that denies warnings. All do but `unknown-encoding`, since a file
    /// that is in Windows-1252 has been read rightly, and `unreplaced-file`, which is a guess.
    pub fn fails_strict_build(&self) -> bool {
        ![UNKNOWN_ENCODING, "unreplaced-file"].contains(&self.code)
    }
}

/// One warning for a file, at the first of its doubtful places.
pub(crate) struct EncodingWarning {
    pub at: Place,
    pub code: &'static str,
    pub message: String,
    pub help: &'static str,
}

impl EncodingWarning {
    /// `places` are in order, and `unit` is "line" or "row".
    pub fn new(doubt: &Doubt, places: impl Iterator<Item = Place>, unit: &str) -> Option<Self> {
        let mut last = 0;
        let mut places = places.filter(|at| std::mem::replace(&mut last, at.line) != at.line);
        let at = places.next()?;
        let (code, mut message, help) = match doubt {
            Doubt::NotUtf => (
                UNKNOWN_ENCODING,
                "this file is not UTF-8, so it is read as Windows-1252, which may garble this"
                    .into(),
                "save it as UTF-8, or name its encoding, as in --encoding windows-1252, windows-1251 or shift_jis",
            ),
            Doubt::StrayBytes(_) => (
                UNKNOWN_ENCODING,
                "this is not UTF-8 like the rest of the file, so it is read as Windows-1252".into(),
                "type it again, and save the file as UTF-8; or if all of the file is in another encoding, name that with --encoding",
            ),
            Doubt::Malformed(encoding) => (
                "wrong-encoding",
                format!("this is not valid {encoding}, so a character is lost"),
                "type it again; or if the file is in another encoding, name that with --encoding",
            ),
            Doubt::Damaged => (
                "wrong-encoding",
                "this holds a NUL, or the mark of a character that was lost when the file was saved".into(),
                "if all of the file is garbled, as UTF-32 is, save it as UTF-8; otherwise type this again",
            ),
        };
        let others: Vec<_> =
            places.by_ref().take(MOST_LINES).map(|at| at.line.to_string()).collect();
        if !others.is_empty() {
            let plural = if others.len() > 1 { "s" } else { "" };
            message += &format!("; see also {unit}{plural} {}", others.join(", "));
        }
        if let more @ 1.. = places.count() {
            message += &format!(" and {more} more");
        }
        Some(Self { at, code, message, help })
    }

    /// For a file of lines. `comments` are the ranges of its text that nothing reads, in order.
    pub fn in_lines(decoded: &Decoded<'_>, file: u32, comments: &[Range<u32>]) -> Option<Self> {
        let (doubt, text) = (decoded.doubt.as_ref()?, &*decoded.text);
        let matters = |offset: &u32| {
            let next = comments.get(comments.partition_point(|it| it.end <= *offset));
            doubt.matters_in_comments() || !next.is_some_and(|it| it.contains(offset))
        };
        let mut passed = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut at = Place { file, line: 1, column: 1, length: 1, stamp: 0 };
        let places = decoded.doubtful(0..text.len() as u32).filter(matters).map(|offset| {
            let between = &text[std::mem::replace(&mut passed, offset as usize)..offset as usize];
            let between = normalize(between);
            let ends = between.matches('\n').count() as u32;
            let start = if ends == 0 { at.column } else { 1 };
            at.line += ends;
            at.column = start + between.chars().rev().take_while(|&c| c != '\n').count() as u32;
            at
        });
        Self::new(doubt, places, "line")
    }
}

impl Doubt {
    /// A stray byte does: enough of them would have the whole file read as Windows-1252.
    pub fn matters_in_comments(&self) -> bool {
        matches!(self, Self::StrayBytes(_))
    }
}

/// Decodes a file that is no source, such as a play file, and warns as for a source. Every line
/// of the text ends in `\n`. `comment_in` gives the offset at which a line's comment starts.
pub fn decode_file(
    path: &str,
    bytes: &[u8],
    encoding: Option<Encoding>,
    comment_in: impl Fn(&str) -> Option<usize>,
) -> (String, Option<Diagnostic>) {
    let decoded = Decoded::new(bytes, encoding);
    let (text, mut end) = (normalize(&decoded.text), 0);
    if decoded.doubt.is_none() {
        return (text, None);
    }
    let comments = decoded.text.split_inclusive(['\r', '\n']).filter_map(|line| {
        let start = end;
        end += line.len() as u32;
        Some(start + comment_in(line)? as u32..end)
    });
    let warning = EncodingWarning::in_lines(&decoded, 0, &comments.collect::<Vec<_>>()).map(|it| {
        let file = SourceFile { path: path.into(), text: text.clone(), ..SourceFile::default() };
        let model = Model { files: vec![file], ..Model::default() };
        Diagnostic::new(&model, it.at, Severity::Warning, it.code, it.message).with_help(it.help)
    });
    (text, warning)
}
