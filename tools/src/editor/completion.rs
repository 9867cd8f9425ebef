//! What may be typed at a cursor.

use super::View;
use super::index::Entry;
use super::text::{Position, Span};
use crate::play::{parse, slots};
use crate::workspace::has_ending;
use sayso_compiler::editing::{Expected, describe, supplied_keys};
use sayso_compiler::model::Role::{Defines, Reads};
use sayso_compiler::model::{Language, Symbol};
use sayso_compiler::{editing::language_of, model::fold_key};
use std::cmp::Reverse;

/// More than this are not sent. The editor asks again as the word grows.
const MOST: usize = 200;

#[derive(Debug)]
pub struct Completion {
    /// As it is to be typed.
    pub text: String,
    /// `None` for a keyword.
    pub symbol: Option<Symbol>,
    pub detail: Option<String>,
}

/// The best first.
#[derive(Debug, Default)]
pub struct Completions {
    /// The part of a word that has been typed.
    pub span: Span,
    pub items: Vec<Completion>,
    pub is_incomplete: bool,
}

struct Candidate<'a> {
    name: &'a str,
    symbol: Option<Symbol>,
    entry: Option<&'a Entry>,
    uses: usize,
}

impl View<'_> {
    pub fn complete(&self, at: Position) -> Completions {
        let (text, offset, language) = (&self.document.text, self.offset(at), self.file.language());
        let line = self.document.lines.line(at.line).start;
        let start = line + word_start(&text[line..offset], language);
        let (before, typed) = (&text[line..start], &text[start..offset]);
        // `$$` is a dollar sign.
        let wants_parameter = language == Some(Language::Say)
            && (before.len() - before.trim_end_matches('$').len()) % 2 == 1;
        let parameters = wants_parameter.then(|| self.cursor(start)).flatten();
        let parameters = parameters.map(|it| it.parameters()).unwrap_or_default();
        let expected = match language {
            _ if wants_parameter => Expected::default(),
            None => expected_in_play(before),
            Some(_) => self.cursor(start).map(|it| it.expected()).unwrap_or_default(),
        };
        let wants_file = expected.names.iter().any(|it| it.0 == Reads(Symbol::File));
        let files = if wants_file { self.files_for(typed) } else { Vec::new() };

        let plain = |name, symbol| Candidate { name, symbol, entry: None, uses: 0 };
        let mut all = Vec::from_iter(expected.keywords.iter().map(|it| plain(&**it, None)));
        all.extend(files.iter().map(|it| plain(it, Some(Symbol::File))));
        all.extend(parameters.iter().map(|it| plain(it, Some(Symbol::Parameter))));
        for (role, key) in &expected.names {
            self.add_names(*role, key.as_deref(), &mut all);
        }
        // The half-typed word is in the index too, if the project has been read since.
        let is_itself = |it: &Candidate<'_>| {
            let is_here = |&(file, at): &(u32, u32)| {
                let file = &self.analysis.index.files[file as usize];
                std::ptr::eq(file, self.file) && file.occurrence(at).bytes.start as usize == start
            };
            it.entry.is_some_and(|it| !it.is_in_base && it.uses.len() == 1 && is_here(&it.uses[0]))
        };
        all.retain(|it| has_letters(it.name, typed) && !is_itself(it) && !it.name.contains('$'));
        let starts_line = before.trim().is_empty();
        let rank = |it: &Candidate<'_>| {
            let is_start =
                it.name.get(..typed.len()).is_some_and(|it| it.eq_ignore_ascii_case(typed));
            (!is_start, it.symbol.is_some() == starts_line, Reverse(it.uses))
        };
        all.sort_by_cached_key(|it| (rank(it), it.name, it.symbol));
        all.dedup_by_key(|it| (it.name, it.symbol));

        let is_quoted = before.ends_with(['"', '“', '„']);
        let items = all.iter().take(MOST).map(|it| {
            let criterion = it.entry.and_then(|it| it.criterion);
            let needs_quotes =
                it.symbol.is_some() && !is_quoted && word_start(it.name, language) > 0;
            Completion {
                text: match language {
                    _ if needs_quotes => format!("\"{}\"", it.name),
                    // Valve's scripts spell the world's keys without the dot.
                    Some(Language::Txt)
                        if it.symbol == Some(Symbol::Key)
                            && fold_key(it.name).len() < it.name.len() =>
                    {
                        it.name.replacen('.', "", 1)
                    }
                    _ => it.name.into(),
                },
                symbol: it.symbol,
                detail: criterion
                    .map(|(part, id)| describe(&self.analysis.parts[part].project.model, id)),
            }
        });
        let span = self.document.lines.span(start..offset);
        Completions { span, items: items.collect(), is_incomplete: all.len() > MOST || wants_file }
    }

    fn add_names<'a>(
        &'a self,
        role: sayso_compiler::model::Role,
        key: Option<&str>,
        all: &mut Vec<Candidate<'a>>,
    ) {
        use Symbol::*;
        let (index, Some(symbol)) = (&self.analysis.index, role.symbol()) else { return };
        let candidate = |symbol, entry: &'a Entry, uses| Candidate {
            name: &entry.spelling,
            symbol: Some(symbol),
            entry: Some(entry),
            uses,
        };
        let known = |symbol| index.all(symbol).map(move |it| candidate(symbol, it, it.uses.len()));
        match (role, symbol) {
            (_, File) => {}
            (_, Word | Member) => {
                let own = key.into_iter().flat_map(|key| index.values_of(key));
                all.extend(own.map(|(entry, count)| candidate(symbol, entry, count)));
                if key.is_some_and(|key| ["from", "subject"].contains(&&*fold_key(key))) {
                    all.extend(known(Speaker));
                }
            }
            (_, Key) => {
                // With a stand-in for its parameter, `$stat>0` reads as a test of the key `0`.
                all.extend(known(Key).filter(|it| it.name.contains(char::is_alphabetic)));
                let unused = supplied_keys()
                    .filter(|key| role == Reads(Key) && index.find(Key, key).is_none());
                all.extend(unused.map(|name| Candidate {
                    name,
                    symbol: Some(Key),
                    entry: None,
                    uses: 0,
                }));
            }
            (_, Concept | Speaker | Field | Scene | Conversation | Spawn | Pose) => {
                all.extend(known(symbol))
            }
            // A new name is wanted.
            (Defines(_), _) => {}
            _ => all.extend(
                known(symbol)
                    .filter(|it| it.entry.is_some_and(|it| it.is_defined || it.is_in_base)),
            ),
        }
    }

    /// The sources and folders in the folder that `typed` has reached.
    fn files_for(&self, typed: &str) -> Vec<String> {
        let folder = &typed[..typed.rfind('/').map_or(0, |at| at + 1)];
        let (files, path) =
            (self.analysis.sources.workspace.files(), self.document.path.with_file_name(folder));
        let names =
            files.list(&path).unwrap_or_default().into_iter().filter(|it| !it.starts_with('.'));
        let offered = names.filter_map(|name| match path.join(&name) {
            path if path == self.document.path => None,
            path if language_of(&path).is_some()
                || self.file.source().is_none() && has_ending(&path, "play") =>
            {
                Some(format!("{folder}{name}"))
            }
            path => files.list(&path).is_ok().then(|| format!("{folder}{name}/")),
        });
        offered.collect()
    }
}

/// Where the last word of `text` starts.
fn word_start(text: &str, language: Option<Language>) -> usize {
    let is_txt = language == Some(Language::Txt)
        && !text.rsplit(char::is_whitespace).next().is_some_and(|it| it.contains('['));
    let parts_words =
        |c: char| c.is_whitespace() || "{}()=<>!|,;\"“”„$".contains(c) || is_txt && c == ':';
    text.trim_end_matches(|c| !parts_words(c)).len()
}

/// Whether `name` has the letters of `typed` in order, as editors match.
fn has_letters(name: &str, typed: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|wanted| letters.any(|c| c.eq_ignore_ascii_case(&wanted)))
}

/// The forms of the commands say.
fn expected_in_play(before: &str) -> Expected {
    let mut expected = Expected::default();
    if before.contains("//") {
        return expected;
    }
    if let Some(fact) = before.strip_suffix('=') {
        let key = fact.rsplit(char::is_whitespace).next().unwrap_or(fact);
        expected.names.push((Reads(Symbol::value_of(key)), Some(key.into())));
        return expected;
    }
    // Any command may follow `repeat 3` or `chance 20%`.
    let start = parse(&format!("{before}x"), |_| false).map_or(0, |it| it.start);
    let before = before.get(start..).unwrap_or_default();
    let words = Vec::from_iter(before.split_whitespace());
    // What has been typed of `A|B` is no word yet.
    let words = &words[..words.len() - usize::from(before.ends_with(['|', '"']))];
    for slot in slots(words) {
        let symbol = match slot {
            "KEY=VALUE" | "KEY" => Symbol::Key,
            "SPEAKER" | "OWNER" => Symbol::Speaker,
            "NAME" if words == ["speaker"] => Symbol::Speaker,
            "CONCEPT" => Symbol::Concept,
            "RULE" => Symbol::Rule,
            "LINE" => Symbol::Line,
            "TEST" => Symbol::Criterion,
            "STRATEGY" => Symbol::Strategy,
            "FILE" => Symbol::File,
            _ if slot.starts_with("QUEST") => Symbol::Quest,
            _ => {
                expected.keywords.extend(slot.starts_with(char::is_lowercase).then(|| slot.into()));
                continue;
            }
        };
        expected.keywords.extend((slot == "OWNER").then(|| "world".into()));
        expected.names.push((Reads(symbol), None));
    }
    expected
}
