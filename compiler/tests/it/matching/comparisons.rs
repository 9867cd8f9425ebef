//! Tests that compare two facts.

use super::{LEVELS, Mounted, build};
use sayso_compiler::model::Model;
use sayso_compiler::naive::value_of;
use sayso_compiler::{Options, read_text};
use sayso_kernel::format::RuleTables;
use sayso_kernel::{Score, index::Entry};

fn model(criteria: &str) -> Model {
    let source = format!("rule R {{ concept C\n criteria {criteria}\n line r \"R\" }}");
    let project = read_text("a.say", &source, &Options::default());
    assert!(!project.has_errors(), "{:?}", project.diagnostics());
    project.model
}

#[test]
fn two_facts_compare_as_the_manual_says() {
    let cases = [
        ("a={b}", "a=1 b=1.0, a=cat b=CAT, a=0 b=-0", "a=1 b=2, a=cat b=dog, a=0 b=cat, a=1, c=1"),
        ("a!={b}", "a=1 b=2, a=cat b=dog, a=0 b=cat", "a=cat b=cat, a=1, b=1, c=1"),
        ("a<{b}", "a=-2 b=-1", "a=1 b=1, a=2 b=1, a=cat b=dog, a=cat b=1, b=1"),
        ("a>={b}", "a=1 b=1, a=2 b=1", "a=0 b=1, a=cat b=cat, a=1 b=cat, a=1"),
        ("not a={b}", "a=1 b=2, a=1, c=1", "a=1 b=1"),
        ("a=cat|{b}", "a=cat, a=2 b=2", "a=dog b=2, b=2"),
        ("a!=3|{b}", "a=cat b=dog, a=1 b=2", "a=3 b=2, a=2 b=2, a=1"),
    ];
    for (criteria, passing, failing) in cases {
        let mut game = Mounted::new(build(&model(criteria)), &[]);
        for (queries, passes) in [(passing, true), (failing, false)] {
            for query in queries.split(", ") {
                let pairs = query.split(' ').filter_map(|fact| fact.split_once('='));
                let pairs = pairs.chain([("concept", "C")]);
                let facts: Vec<_> =
                    pairs.map(|(key, value)| game.fact(key, &value_of(value).unwrap())).collect();
                let found = game.all(LEVELS[0], (&[&facts], None), Score::ZERO);
                assert_eq!(found.len(), usize::from(passes), "{criteria} for {query}");
            }
        }
    }
}

#[test]
fn a_required_comparison_is_all_that_lanes_leave_of_its_rule() {
    let database = build(&model("a<{b} c=1"));
    let entries = database.index().entries;
    assert_eq!(entries, [Entry { rule: Entry::DEFERRED, score: 3000 }]);
}

#[test]
fn only_a_database_with_a_comparison_needs_a_later_release() {
    let version =
        |criteria| build(&model(criteria)).container().section(RuleTables::TAG).unwrap().version;
    assert_eq!(["a<1", "a<{b}"].map(version), [1, 2]);
}
