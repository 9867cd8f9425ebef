//! What stands at a cursor, and what may. The real parser answers, so that no grammar is written twice.
//!
//! It is given only the cursor's line and the lines that open the blocks around it, so the time
//! does not grow with the project. A stand-in word at the cursor shows which kinds of name the
//! parser takes there, and which keywords it looks for. Each of those is then tried in its place.

use super::lexemes::{LexemeKind, lexemes};
use super::with_keys;
use crate::files::MemoryFiles;
use crate::model::{Language, Occurrence, Role, Symbol};
use crate::options::Options;
use crate::project::{Project, read_text};
use crate::say::probe::{CURSOR, keywords_tried};
use crate::txt;
use std::ops::Range;
use std::sync::Arc;

const MOST_BLOCKS: usize = 8;
/// Nothing is offered where the lines to parse are longer than this.
const MOST_BYTES: usize = 16 << 10;
/// What may have to follow a word before the parser knows what kind of name it is.
const SAY_ENDINGS: &[&str] = &["", "=1", "}", "\"", "}\" fill", " is here"];
const TXT_ENDINGS: &[&str] = &["", " 1", "\"", "\" 1", ":1\"", ":1 0"];

/// What may be written at a place.
#[derive(Debug, Default)]
pub struct Expected {
    pub keywords: Vec<String>,
    /// Each with the key that it would be a value of.
    pub names: Vec<(Role, Option<String>)>,
}

/// A place in a script.
pub struct Cursor<'t> {
    language: Language,
    options: Options,
    /// The lines that open the blocks around it.
    heading: String,
    text: &'t str,
    line: Range<usize>,
    offset: usize,
}

impl<'t> Cursor<'t> {
    /// `options` are the project's.
    pub fn new(language: Language, text: &'t str, offset: usize, options: &Options) -> Self {
        let start = text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line = start..line_end(text, offset);
        let files = Some(Arc::new(MemoryFiles::default()) as _);
        let options =
            Options { dialect: options.dialect, draft: true, files, ..Options::default() };
        Self { language, options, heading: heading(language, text, &line), text, line, offset }
    }

    fn parse(&self, line: &str) -> Project {
        let file = if self.language == Language::Txt { "a.txt" } else { "a.say" };
        let mut text = [&self.heading, line, &"\n}".repeat(MOST_BLOCKS)].concat();
        if text.len() > MOST_BYTES {
            text.clear();
        }
        read_text(file, &text, &self.options)
    }

    /// The names on its line, with their ranges in the whole text.
    pub fn names_on_line(&self) -> Vec<(Occurrence, String)> {
        let project = self.parse(&self.text[self.line.clone()]);
        let (xref, skipped) = (&project.model.files[0].xref, self.heading.len() as u32);
        let shift = |at: u32| at - skipped + self.line.start as u32;
        let own = xref.occurrences.iter().filter(|it| it.bytes.start >= skipped);
        own.map(|it| {
            let bytes = shift(it.bytes.start)..shift(it.bytes.end);
            (Occurrence { bytes, ..it.clone() }, xref.name(it).into())
        })
        .collect()
    }

    /// What a word that starts at the cursor may be.
    pub fn expected(&self) -> Expected {
        let before = &self.text[self.line.start..self.offset];
        let end = (self.heading.len() + before.len() + CURSOR.len()) as u32;
        let (is_txt, mut names) = (self.language == Language::Txt, Vec::new());
        let mut keywords = keywords_tried(|| {
            for ending in if is_txt { TXT_ENDINGS } else { SAY_ENDINGS } {
                let project = self.parse(&[before, CURSOR, ending].concat());
                if project
                    .diagnostics()
                    .iter()
                    .any(|it| ["several-matchers", "missing-matcher"].contains(&it.code))
                {
                    continue;
                }
                let found =
                    with_keys(&project.model.files[0].xref).filter(|it| it.0.bytes.end == end);
                for name in found.map(|(it, key)| (it.role, key.map(String::from))) {
                    if name.0 != Role::Unparsed && !names.contains(&name) {
                        names.push(name);
                    }
                }
            }
        });
        // It defines a rule, but under a name that there is already.
        let last_words = before.split_whitespace().rev().map(str::to_ascii_lowercase);
        if !is_txt && last_words.take(2).eq(["rule", "replace"]) {
            let defined = names.iter_mut().filter(|it| it.0 == Role::Defines(Symbol::Rule));
            defined.for_each(|it| it.0 = Role::Reads(Symbol::Rule));
        }
        let line = [before, CURSOR].concat();
        if is_txt
            && lexemes(self.language, &line)
                .any(|it| it.kind != LexemeKind::Text && line[it.bytes] == *CURSOR)
        {
            keywords.extend(txt::keywords(self.options.dialect).map(String::from));
        }
        let is_word = |it: &String| it.starts_with(|c: char| c.is_alphabetic() || c == '#');
        let keywords = keywords.into_iter().filter(|it| is_word(it) && self.takes(before, it));
        Expected { keywords: keywords.collect(), names }
    }

    /// The parameters of the template, pattern or encounter that it is in.
    pub fn parameters(&self) -> Vec<String> {
        let before = &self.text[..self.offset];
        let starts = before.rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]);
        let mut holders = starts.filter_map(|at| {
            let word = before[at..line_end(before, at)].split_whitespace().next()?;
            let is_word = |it: &&str| it.eq_ignore_ascii_case(word.trim_start_matches('\u{feff}'));
            Some((at, ["template", "pattern", "encounter"].into_iter().find(is_word)?))
        });
        let Some((start, keyword)) = holders.next() else { return Vec::new() };
        let count =
            |kind| lexemes(self.language, &before[start..]).filter(|it| it.kind == kind).count();
        if count(LexemeKind::Open) <= count(LexemeKind::Close) {
            return Vec::new();
        }
        let names = Cursor::new(self.language, self.text, start, &self.options).names_on_line();
        let own = names.into_iter().filter(|it| it.0.role == Role::Defines(Symbol::Parameter));
        own.map(|it| it.1).chain((keyword != "template").then(|| "quest".into())).collect()
    }

    /// Whether `keyword` is read as one after `before`, and brings no mistake but that of stopping there.
    fn takes(&self, before: &str, keyword: &str) -> bool {
        // A mistake in a text's `{key}` has no place of its own, so it is tried as a criterion.
        if let Some((outside, key)) = before.rsplit_once('{')
            && outside.contains(['"', '“', '„'])
            && !key.trim().is_empty()
            && !key.contains(['}', '"', '”'])
            && lexemes(self.language, outside).last().is_some_and(|it| it.kind == LexemeKind::Other)
        {
            let rule = Cursor::new(self.language, "", 0, &self.options);
            let before = format!("rule R {{ criteria {key}");
            if rule.refuses(&rule.parse(&[&before, keyword].concat()), &before) {
                return false;
            }
        }
        let project = self.parse(&[before, keyword].concat());
        let start = (self.heading.len() + before.len()) as u32;
        let names = &project.model.files[0].xref.occurrences;
        let is_name = names.iter().any(|it| it.bytes.start == start);
        !self.refuses(&project, before) && !is_name
    }

    /// Whether the word after `before` is a mistake.
    fn refuses(&self, project: &Project, before: &str) -> bool {
        let place =
            (self.heading.matches('\n').count() as u32 + 1, before.chars().count() as u32 + 1);
        project.diagnostics().iter().any(|it| match it.code {
            "unclosed-brace" => true,
            "missing-argument" | "incomplete-then" => false,
            _ => (it.line, it.column) == place,
        })
    }
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |at| offset + at)
}

/// The lines that open the blocks around `line`.
fn heading(language: Language, text: &str, line: &Range<usize>) -> String {
    // Both parsers start afresh at a rule.
    let starts_rule = |&at: &usize| {
        let start = text.as_bytes().get(at..at + 5);
        start.is_some_and(|it| it[..4].eq_ignore_ascii_case(b"rule") && it[4].is_ascii_whitespace())
    };
    let mut line_starts = text[..line.start].rmatch_indices('\n').map(|(at, _)| at + 1);
    let part = &text[line_starts.find(starts_rule).unwrap_or(0)..line.start];
    let (mut open, mut lines) = (Vec::new(), (0, 0));
    for lexeme in lexemes(language, part) {
        if lexeme.starts_line {
            lines = (lines.1, part[..lexeme.bytes.start].rfind('\n').map_or(0, |at| at + 1));
        }
        match lexeme.kind {
            LexemeKind::Open if lexeme.starts_line => open.push([lines.0, lines.1]),
            LexemeKind::Open => open.push([lines.1; 2]),
            LexemeKind::Close => _ = open.pop(),
            _ => {}
        }
    }
    open.truncate(MOST_BLOCKS);
    if text[line.clone()].trim_start().starts_with('{') {
        open.push([lines.1; 2]);
    }
    let mut starts = open.concat();
    starts.dedup();
    starts.into_iter().flat_map(|at| [&part[at..line_end(part, at)], "\n"]).collect()
}
