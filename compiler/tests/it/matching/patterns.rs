//! Mapbase's wildcards, regular expressions and bit tests.

use super::properties::config;
use super::{LEVELS, Mounted, add_rule, build, required};
use proptest::prelude::*;
use sayso_compiler::model::{Constant, Model, Test};
use sayso_compiler::naive::Naive;
use sayso_compiler::{Dialect, Options, read_text};
use sayso_kernel::format::{RuleTables, dialect::DialectTables};
use sayso_kernel::index::Entry;
use sayso_kernel::{AlignedBytes, Database, OpenError, Score, container, format};

fn model(matcher: &str) -> Model {
    let mut options = Options::default();
    options.dialect = Some(Dialect::Mapbase);
    read_text("a.txt", &format!("rule R {{ k \"{matcher}\" required }}"), &options).model
}

/// Whether the one rule matches, on which the kernel and the naive matcher must agree.
fn passes(model: &Model, game: &mut Mounted, text: &str) -> bool {
    let value = Some(Constant::Word(text.into())).filter(|_| !text.is_empty());
    let facts = Vec::from_iter(value.iter().map(|value| game.fact("k", value)));
    let passes = !game.all(LEVELS[0], (&[&facts], None), Score::ZERO).is_empty();
    let naive = Naive::new(model);
    let expected = !naive.matches(&naive.query(value.map(|value| ("k", value)))).is_empty();
    assert_eq!(passes, expected, "{:?} for {text:?}", model.criteria[0].test);
    passes
}

/// Each case is a matcher, the texts that pass it and those that fail. `_` is a missing fact.
fn check(cases: &[(&str, &str, &str)]) {
    for (matcher, passing, failing) in cases {
        let model = model(matcher);
        let mut game = Mounted::new(build(&model), &[]);
        for (texts, expected) in [(passing, true), (failing, false)] {
            for text in texts.split_whitespace().map(|it| if it == "_" { "" } else { it }) {
                assert_eq!(passes(&model, &mut game, text), expected, "{matcher} for {text:?}");
            }
        }
    }
}

#[test]
fn wildcards_succeed_when_the_text_ends_at_a_star() {
    check(&[
        ("car_*wheel", "car_backwheel CAR_WHEEL car_", "car_wheels car _"),
        ("*oa*", "boat oak _", "ship o"),
        ("!=*_9", "deck_8", "deck_9 _"),
        ("?*", "a 0", "_"),
        ("a*", "a a* abc", "a*b"),
        ("caf??", "café", "cafe"),
        ("???", "", "abc ??? _"),
        ("!???*", "abc _", ""),
        ("0*", "0 02 0.5 0x", "2 .5 _"),
        ("*.5", "0.5 -12.5", "0.50 5"),
        ("7*", "7 7up 07", "77"),
    ]);
}

#[test]
fn regular_expressions_match_whole_texts_as_ecmascript_has_them() {
    check(&[
        ("@/a|ab", "a ab AB", "abc b _"),
        (r"@/DECK_\D+", "deck_12", "deck_a"),
        ("!@/(?:up)*", "u", "upup _"),
        (r"@/\a\z[[]\x41?]}", "az[]}", "az[a]}"),
        (r"@/[^a-c\d-][[:alpha:]]\b.{2}?", "zz-1", "az-1 -z-1 zzz1"),
        (r"@/-?\d+", "12 -3 007", "1.5 1e3"),
        ("x,@/a.", "ab", "a"),
        ("@/a[]|b[^]", "bb", "a a]"),
        ("@/a**", "", "a _"),
        ("@/(?i)a", "", "a"),
        ("@/a)|(b", "", "a b"),
        ("!@/(", "( _", ""),
    ]);
}

#[test]
fn bit_tests_take_a_reading_as_32_bits() {
    check(&[
        ("&6", "2 4 7 2.9 -1 -2.5 4x", "1 8 1.9 cat _"),
        ("!&4", "3 cat _", "4"),
        ("~4", "3 _", "4"),
        ("&~4", "3 _", "4"),
        (">100,&2.9", "2", "101"),
        ("&4,2", "2", "4"),
        ("&1e3", "1", "1000"),
        ("&0x4", "", "4 -1"),
        ("~cat", "4 _", ""),
        ("&2", "", "536870914"),
        ("&536870914", "2", "4"),
        ("&2147483648", "3e9 -3e9 -1", "1"),
        ("&1", "", "3e9"),
    ]);
}

#[test]
fn many_stars_take_no_exponential_time() {
    let mut game = Mounted::new(build(&model(&format!("{}b", "*a".repeat(120)))), &[]);
    for (end, matches) in [("c", 0), ("b", 1)] {
        let facts = [game.fact("k", &Constant::Word("a".repeat(1000) + end))];
        assert_eq!(game.all(LEVELS[0], (&[&facts], None), Score::ZERO).len(), matches);
    }
}

#[test]
fn lanes_settle_a_pattern_for_the_words_that_the_database_knows() {
    let mut model = model("ca?");
    let (key, words) = ("j".into(), vec!["cat".into(), "dog".into()]);
    add_rule(&mut model, [required(Test::Word { key, words, negated: false, if_missing: false })]);
    let database = build(&model);
    let entries = database.index().entries.iter().filter(|entry| entry.position() == 0);
    let mut marks = Vec::from_iter(entries.map(|entry| entry.rule));
    marks.sort_unstable();
    assert_eq!(marks, [0, Entry::DEFERRED]);
}

#[test]
fn a_dialect_needs_a_later_release_and_its_own_section() {
    let database = build(&model("@/a"));
    assert_eq!(build(&model("plain")).container().section(RuleTables::TAG).unwrap().version, 2);
    let others = database.container().sections().filter(|it| it.tag != DialectTables::TAG);
    let bytes = container::write(&format::DATABASE, &Vec::from_iter(others)).unwrap();
    let refusal = Database::open(AlignedBytes::from(&bytes[..])).unwrap_err();
    assert_eq!(refusal, OpenError::Damaged { part: "criterion table" });
}

fn text_of(parts: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(parts), 0..most).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn patterns_match_as_the_naive_matcher_has_them(
        pattern in prop_oneof![
            2 => text_of(&["a", "B", "0", "*", "*", "?"], 8),
            1 => text_of(&["a", "b", "0", ".", "*", "+", "?", "|", "(a|b)", "[^a]", "\\b", "{2}", "$"], 7)
                .prop_map(|expression| format!("@/{expression}")),
        ],
        texts in prop::collection::vec(text_of(&["a", "A", "b", "0", "*", "."], 7), 40),
    ) {
        let mut model = Model::default();
        add_rule(&mut model, [required(Test::Pattern { key: "k".into(), pattern, negated: false })]);
        let mut game = Mounted::new(build(&model), &[]);
        texts.iter().for_each(|text| _ = passes(&model, &mut game, text));
    }
}
