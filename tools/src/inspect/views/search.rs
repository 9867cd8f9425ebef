//! Finding lines from words that someone half remembers.

use super::{Request, describe};
use crate::Result;
use serde_json::{Value, json};
use std::cmp::Reverse;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const MOST_FOUND: usize = 50;
const MOST_WORDS: usize = 32;

/// Words in lower case with no accents or apostrophes, each with a blank before and after.
fn folded(text: &str) -> String {
    let is_kept = |&c: &char| !is_combining_mark(c) && !"'’‘`".contains(c);
    let letters = String::from_iter(text.nfkd().filter(is_kept).flat_map(char::to_lowercase));
    let words = letters.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words.fold(" ".into(), |all: String, word| all + word + " ")
}

struct Quote {
    phrase: String,
    /// Each after a blank, so that it may be the start of a word.
    words: Vec<String>,
}

impl Quote {
    fn new(text: &str) -> Self {
        let phrase = folded(text);
        let words = phrase.split_whitespace().take(MOST_WORDS).map(|it| format!(" {it}")).collect();
        Self { phrase, words }
    }

    /// Higher is better: the phrase as whole words, then anywhere, then most of its letters' words.
    fn score(&self, text: &str) -> Option<(u8, usize)> {
        let text = folded(text);
        let letters = |word: &String| word.len() - 1;
        let found: usize = self.words.iter().filter(|it| text.contains(*it)).map(letters).sum();
        let rank =
            u8::from(text.contains(&self.phrase)) + u8::from(text.contains(self.phrase.trim()));
        let is_near = 2 * found > self.words.iter().map(letters).sum();
        (!self.words.is_empty() && (rank > 0 || is_near)).then_some((rank, found))
    }
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let (catalog, quote) =
        (recording.catalog(), Quote::new(params.text("words").unwrap_or_default()));
    let is_named = |name: &str| quote.score(name).filter(|&(rank, _)| rank > 0);
    let scored = catalog
        .lines
        .all
        .iter()
        .filter_map(|it| Some((quote.score(&it.text).max(is_named(&it.name))?, it)));
    let mut lines = Vec::from_iter(scored);
    lines.sort_by_key(|&(score, line)| (Reverse(score), line.text.len()));
    let mut rules =
        Vec::from_iter(catalog.rules.all.iter().filter(|it| is_named(&it.name).is_some()));
    rules.sort_by_key(|rule| rule.name.len());
    let found_lines = lines.iter().take(MOST_FOUND).map(|&((rank, _), line)| {
        let mut json = describe::line(recording, line);
        json["is_exact"] = (rank > 0).into();
        json
    });
    let found_rules = rules.iter().take(MOST_FOUND).map(|it| {
        let heard = recording.index.rules.get(&it.id).map_or(0, |it| it.0);
        json!({"rule": it.name, "location": it.location, "heard": heard})
    });
    Ok(json!({
        "line_count": lines.len(),
        "lines": Value::from_iter(found_lines),
        "rule_count": rules.len(),
        "rules": Value::from_iter(found_rules),
        "has_text": catalog.lines.all.iter().any(|it| !it.text.is_empty()),
    }))
}
