//! Rules, queries to put to them, and the right answers.

use sayso::{AlignedBytes, Database, Score};
use sayso_compiler::model::{Constant, Model};
use sayso_compiler::naive::{Naive, value_of};
use sayso_compiler::{Options, emit::emit, read_file};
use std::ops::Index;
use std::path::{Path, PathBuf};

/// The corpus games, each with the key that names its speakers.
pub const GAMES: [(&str, &str); 4] =
    [("l4d2", "who"), ("tf2", "playerclass"), ("csgo", "model"), ("hl2", "classname")];

/// The naive matcher answers as many queries as it can in this many rule tests.
const NAIVE_BUDGET: usize = 40_000_000;

pub type NamedFacts = Vec<(String, Constant)>;

pub struct Workload {
    pub name: String,
    pub model: Model,
    pub database: Database,
    /// The key that names speakers.
    pub speaker_key: &'static str,
    pub queries: Vec<NamedFacts>,
    /// For the first queries, or all, as [`answer`] spells them.
    expected: Vec<String>,
}

/// The folder in `SAYSO_CORPUS`.
pub fn corpus() -> Option<PathBuf> {
    std::env::var_os("SAYSO_CORPUS").map(PathBuf::from)
}

pub fn entry_file(corpus: &Path, game: &str) -> PathBuf {
    corpus.join(game).join("scripts/talker/response_rules.txt")
}

/// One query to a line, as `key=value` with tabs between. An error starts with its line's number.
pub fn parse_queries(text: &str) -> Result<Vec<NamedFacts>, String> {
    let query = |(number, line): (usize, &str)| {
        let cells = line.split('\t').map(unquoted);
        let pairs = cells.filter(|pair| !pair.is_empty() && !line.starts_with('#'));
        let facts = pairs.filter_map(|pair| match pair.split_once('=') {
            Some((_, value)) if value.contains('=') => {
                Some(Err(format!("{number}: the facts in {pair:?} need tabs between them")))
            }
            Some((key, value)) => Some(Ok((key.to_owned(), value_of(value)?))),
            None => Some(Err(format!("{number}: {pair:?} is not key=value"))),
        });
        facts.collect()
    };
    (1..).zip(text.lines()).map(query).collect()
}

/// A cell without the blanks and quotes that a spreadsheet may put around it.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

pub fn build(model: &Model) -> Database {
    let bytes = emit(model, &Options::default()).expect("the rules are within the limits");
    Database::open(AlignedBytes::from(&bytes[..])).expect("the compiler's output opens")
}

/// A score and the rules that tie on it, in one form whoever found them.
pub fn answer<'a>(score: Score, ties: impl IntoIterator<Item = &'a str>) -> String {
    let mut ties: Vec<_> = ties.into_iter().map(str::to_ascii_lowercase).collect();
    ties.sort();
    format!("{score}\t{}", ties.join(","))
}

pub fn borrowed(facts: &NamedFacts) -> impl Iterator<Item = (&str, Constant)> {
    facts.iter().map(|(key, value)| (key.as_str(), value.clone()))
}

impl Workload {
    /// Takes the naive matcher's answers to be right.
    pub fn new(
        name: &str,
        model: Model,
        speaker_key: &'static str,
        queries: Vec<NamedFacts>,
    ) -> Self {
        let naive = Naive::new(&model);
        let expected = queries.iter().take(NAIVE_BUDGET / model.rules.len().max(1)).map(|facts| {
            let (score, ties) = naive.best(&naive.query(borrowed(facts)));
            answer(score, ties.into_iter().map(|rule| &*model.rules[rule].name))
        });
        let expected = expected.collect();
        Self { name: name.into(), database: build(&model), model, speaker_key, queries, expected }
    }

    /// One of [`GAMES`], with the answers that come with it.
    pub fn game(corpus: &Path, (name, speaker_key): (&str, &'static str)) -> Self {
        let read = |file| {
            let path = corpus.join(name).join(file);
            std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()))
        };
        let queries = parse_queries(&read("queries.tsv")).expect("the queries are sound");
        let expected = read("expected.tsv").lines().map(String::from).collect();
        let model = read_file(entry_file(corpus, name), &Options::default()).model;
        Self { name: name.into(), database: build(&model), model, speaker_key, queries, expected }
    }

    /// Panics unless `who` gives the right answer to each query whose answer is known.
    pub fn verify(&self, who: &str, answer: impl FnMut(usize) -> String) {
        self.verify_first(usize::MAX, who, answer);
    }

    pub fn verify_first(&self, count: usize, who: &str, mut answer: impl FnMut(usize) -> String) {
        for (query, expected) in self.expected.iter().enumerate().take(count) {
            assert_eq!(
                &answer(query),
                expected,
                "{who} is wrong on query {query} of {}",
                self.name
            );
        }
    }
}

/// Each query's facts, end to end, so that every matcher reads them in the same way.
pub struct Packed<T> {
    items: Vec<T>,
    starts: Vec<usize>,
}

impl<T> Packed<T> {
    pub fn new(queries: &[NamedFacts], mut item: impl FnMut(&str, &Constant) -> T) -> Self {
        let mut packed = Self { items: Vec::new(), starts: vec![0] };
        for facts in queries {
            packed.items.extend(facts.iter().map(|(key, value)| item(key, value)));
            packed.starts.push(packed.items.len());
        }
        packed
    }

    pub fn map<U>(&self, item: impl FnMut(&T) -> U) -> Packed<U> {
        Packed { items: self.items.iter().map(item).collect(), starts: self.starts.clone() }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Brings a query's facts into the cache, where they are when a game has just written them.
    #[inline]
    pub fn warm(&self, query: usize) {
        #[cfg(target_arch = "x86_64")]
        for line in self[query].chunks(64 / size_of::<T>()) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 CPU has SSE.
            #[allow(unsafe_code)]
            unsafe {
                _mm_prefetch(line.as_ptr().cast(), _MM_HINT_T0)
            };
        }
        let _ = query;
    }
}

impl<T> Index<usize> for Packed<T> {
    type Output = [T];

    #[inline]
    fn index(&self, query: usize) -> &[T] {
        &self.items[self.starts[query]..self.starts[query + 1]]
    }
}

impl<T> Index<(usize, usize)> for Packed<T> {
    type Output = T;

    fn index(&self, (query, at): (usize, usize)) -> &T {
        &self[query][at]
    }
}
