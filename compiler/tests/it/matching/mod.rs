//! The packed database and the kernel, against the naive matcher.

mod corpus;
mod damage;
mod layout;
mod properties;
mod random;

use sayso_compiler::model::{Constant, Criterion, Model, Rule, Test};
use sayso_compiler::pack::{Budget, pack_within};
use sayso_compiler::{Options, emit::emit};
use sayso_kernel::index::IndexTables;
use sayso_kernel::matcher::{Frame, Lanes, Matcher};
use sayso_kernel::names::Names;
use sayso_kernel::{AlignedBytes, Database, Fact, Score, Simd, Value, container, format};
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
}

impl Mounted {
    /// `early` is known to the game before the mount. Other unknown names come after it.
    fn new(database: Database, early: &[&str]) -> Self {
        let mut names = Names::default();
        for table in [&mut names.keys, &mut names.words] {
            table.reserve(4096, 1 << 16).unwrap();
            early.iter().for_each(|name| _ = table.intern(name).unwrap());
        }
        let matcher = Matcher::new(database, &mut names).unwrap();
        Self { frame: matcher.new_frame(&names).unwrap(), names, matcher }
    }

    fn fact(&mut self, key: &str, value: &Constant) -> Fact {
        let value = match value {
            Constant::Number(number) => Value::number(*number),
            Constant::Word(word) => Value::word(self.names.word(word).unwrap()),
        };
        Fact { key: self.names.key(key).unwrap(), value }
    }

    fn name(&self, rule: u32) -> &str {
        let tables = self.matcher.database().tables();
        tables.text.get(tables.rules.rules[rule as usize].name)
    }

    /// Runs `search` with `layers` over the frame, the first uppermost.
    fn with<T>(&mut self, lanes: Lanes, layers: &[&[Fact]], search: impl FnOnce(&Self) -> T) -> T {
        for layer in layers.iter().rev() {
            self.matcher.cover(&mut self.frame, &self.names, lanes, layer);
        }
        let result = search(self);
        self.frame.uncover();
        result
    }

    /// Every match that scores `floor` or more, sorted.
    fn all(&self, lanes: Lanes, floor: Score) -> Vec<(String, Score)> {
        let mut found = Vec::new();
        self.matcher.search(&self.frame, lanes, floor, &mut |rule, score| {
            found.push((self.name(rule).to_owned(), score));
            floor
        });
        found.sort();
        found
    }

    /// The best score, or `floor`, and the sorted ties among the rules that `accept` takes.
    fn best(&self, lanes: Lanes, floor: Score, accept: fn(&str) -> bool) -> (Score, Vec<String>) {
        let (mut best, mut ties) = (floor, Vec::new());
        let returned = self.matcher.search(&self.frame, lanes, floor, &mut |rule, score| {
            assert!(score >= best, "a rule below the floor was offered");
            if accept(self.name(rule)) {
                if score > best {
                    ties.clear();
                }
                best = score;
                ties.push(self.name(rule).to_owned());
            }
            best
        });
        assert_eq!(returned, best);
        ties.sort();
        (best, ties)
    }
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
