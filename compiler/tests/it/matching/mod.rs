//! The packed database and the kernel, against the naive matcher.

mod comparisons;
mod corpus;
mod crowds;
mod damage;
mod layout;
mod patterns;
mod properties;
mod random;

use sayso_compiler::model::{Constant, Criterion, Model, Rule, Test};
use sayso_compiler::pack::{Budget, pack_within};
use sayso_compiler::{Options, emit::emit};
use sayso_kernel::index::IndexTables;
use sayso_kernel::matcher::{Columns, Event, Frame, Lanes, Layers, Matcher, Ties};
use sayso_kernel::names::Names;
use sayso_kernel::{
    AlignedBytes, Database, Fact, RuleHandle, Score, Simd, Value, container, format,
};
use std::io::Write;
use std::sync::LazyLock;

/// Every level that this CPU has. The others are named once, past the test harness's capture.
static LEVELS: LazyLock<Vec<Lanes>> = LazyLock::new(|| {
    let skipped = Simd::ALL.iter().filter(|level| !level.is_available()).map(|level| level.name());
    let skipped = skipped.collect::<Vec<_>>().join(", ");
    let notice = format!("levels skipped, since this CPU lacks them: {skipped}\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    Simd::ALL.iter().filter_map(|&level| Lanes::new(level)).collect()
});

fn build(model: &Model) -> Database {
    let bytes = emit(model, &Options::default()).unwrap();
    Database::open(AlignedBytes::from(&bytes[..])).unwrap()
}

/// `database`, packed again with only so much to spend.
fn repacked(database: &Database, budget: usize) -> Database {
    let index = pack_within(database.tables(), Budget::new(budget)).to_bytes().unwrap();
    let mut sections: Vec<_> = database.container().sections().collect();
    sections.iter_mut().find(|section| section.tag == IndexTables::TAG).unwrap().bytes = &index;
    let bytes = container::write(&format::DATABASE, &sections).unwrap();
    Database::open(AlignedBytes::from(&bytes[..])).unwrap()
}

fn required(test: Test) -> Criterion {
    let at = Default::default();
    Criterion { name: None, test, weight: Score::ONE, required: true, imported: false, at }
}

/// Adds a rule with criteria of its own.
fn add_rule(model: &mut Model, criteria: impl IntoIterator<Item = Criterion>) {
    let first = model.criteria.len();
    model.criteria.extend(criteria);
    let (name, criteria) = (format!("r{}", model.rules.len()), first..model.criteria.len());
    model.rules.push(Rule { name, criteria: criteria.collect(), ..Rule::default() });
}

/// A database as a game would have it.
struct Mounted {
    names: Names,
    matcher: Matcher,
    frame: Frame,
    columns: Columns,
}

/// How many speakers a [`Mounted`] has: more than one batch of a crowd, and not whole tiles.
const SLOTS: usize = 1100;

/// The given layers, the first uppermost, and the slot of the speaker under them.
type Query<'a> = (&'a [&'a [Fact]], Option<u32>);

impl Mounted {
    /// `early` is known to the game before the mount. Other unknown names come after it.
    fn new(database: Database, early: &[&str]) -> Self {
        let mut names = Names::default();
        for table in [&mut names.keys, &mut names.words] {
            table.reserve(4096, 1 << 16).unwrap();
            early.iter().for_each(|name| _ = table.intern(name).unwrap());
        }
        let concept = names.key("concept").unwrap();
        let matcher = Matcher::new(database, 1, concept, &mut names).unwrap();
        let (frame, columns) = (matcher.new_frame(&names), matcher.new_columns(SLOTS));
        Self { frame: frame.unwrap(), columns: columns.unwrap(), names, matcher }
    }

    fn fact(&mut self, key: &str, value: &Constant) -> Fact {
        let value = match value {
            Constant::Number(number) => Value::number(*number),
            Constant::Word(word) => Value::word(self.names.word(word).unwrap()),
        };
        Fact { key: self.names.key(key).unwrap(), value }
    }

    fn name(&self, rule: u32) -> &str {
        name_of(&self.matcher, rule)
    }

    fn search(
        &mut self,
        lanes: Lanes,
        (given, speaker): Query<'_>,
        ties: &mut Ties<'_>,
        mut filter: impl FnMut(&str, Score) -> bool,
    ) {
        let Self { names, matcher, frame, columns } = self;
        let layers = Layers { names, concept: None, top: &[], given, speaker, supplied: &[] };
        let mut filter = |rule, score| filter(name_of(matcher, rule), score);
        matcher.search(lanes, (frame, columns), &layers, ties, &mut filter);
    }

    /// Every match that scores `floor` or more, sorted.
    fn all(&mut self, lanes: Lanes, query: Query<'_>, floor: Score) -> Vec<(String, Score)> {
        let mut found = Vec::new();
        self.search(lanes, query, &mut Ties::new(&mut []).from_score(floor), |name, score| {
            found.push((name.to_owned(), score));
            false
        });
        found.sort();
        found
    }

    /// The best score, or `floor`, and the sorted ties among the rules that `accept` takes.
    fn best(
        &mut self,
        lanes: Lanes,
        query: Query<'_>,
        floor: Score,
        accept: fn(&str) -> bool,
    ) -> (Score, Vec<String>) {
        let (mut places, mut best) = ([RuleHandle::default(); 512], floor);
        let mut ties = Ties::new(&mut places).from_score(floor);
        self.search(lanes, query, &mut ties, |name, score| {
            assert!(score >= best, "a rule below the floor was offered");
            best = if accept(name) { score } else { best };
            accept(name)
        });
        let (score, count) = ties.finish();
        assert_eq!(score, if count == 0 { Score::ZERO } else { best });
        (best, self.sorted_names(&places[..count]))
    }

    /// The best score and its sorted ties by the quick path, if that takes the query. It is given
    /// the concept apart, if the last fact for it is a word.
    fn best_usual(
        &mut self,
        lanes: Lanes,
        facts: &[Fact],
        speaker: Option<u32>,
    ) -> Option<(Score, Vec<String>)> {
        self.matcher.learn_names(&self.names);
        let key = self.names.key("concept").unwrap();
        let concept = facts.iter().rfind(|it| it.key == key).and_then(|it| it.value.as_word());
        let mut places = [RuleHandle::default(); 512];
        let (mut ties, cells) = (Ties::new(&mut places), (&mut self.frame, &self.columns));
        let event = Event { concept, facts, speaker };
        let is_usual = self.matcher.search_usual(lanes, cells, event, &mut ties);
        let (score, count) = is_usual.then(|| ties.finish())?;
        Some((score, self.sorted_names(&places[..count])))
    }

    fn sorted_names(&self, rules: &[RuleHandle]) -> Vec<String> {
        let mut names: Vec<_> = rules.iter().map(|it| self.name(it.position).to_owned()).collect();
        names.sort();
        names
    }
}

fn name_of(matcher: &Matcher, rule: u32) -> &str {
    let tables = matcher.database().tables();
    tables.text.get(tables.rules.rules[rule as usize].name)
}

/// Runs `work`, with flush-to-zero and denormals-are-zero set if `flush`, as engines have them.
fn in_float_mode<T>(flush: bool, work: impl FnOnce() -> T) -> T {
    set_flush(flush);
    let result = work();
    set_flush(false);
    result
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn set_flush(flush: bool) {
    let control: u32 = if flush { 0x9fc0 } else { 0x1f80 };
    // SAFETY: this changes only how this thread treats denormals, which is what is being tested.
    unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &control) };
}

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
fn set_flush(flush: bool) {
    // SAFETY: this changes only how this thread treats denormals, which is what is being tested.
    unsafe { std::arch::asm!("msr fpcr, {}", in(reg) u64::from(flush) << 24) };
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn set_flush(_: bool) {}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn the_tests_can_really_flush_denormals() {
    use std::hint::black_box;
    let is_positive = || black_box(black_box(f32::from_bits(1)) > black_box(0.0));
    assert_eq!([false, true].map(|flush| in_float_mode(flush, is_positive)), [true, false]);
}
