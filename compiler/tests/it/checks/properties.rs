//! A rule that is reported as dead is dead, by the naive matcher, for every query there can be.

use super::{brief, shown};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sayso_compiler::check::{CheckOptions, check};
use sayso_compiler::naive::{Naive, value_of};
use sayso_compiler::{Options, read_text};
use std::cell::RefCell;

/// One of each kind of value that the tests below can tell apart.
const VALUES: [&str; 14] =
    ["", "-1", "0", "0.5", "1", "1.5", "2", "3", "cat", "dog", "elk", "1st", "2nd", "3rd"];
const WEIGHTS: &[&str] = &["1", "1", "1", "0", "2", "3", "-1", "0.001"];

/// A rule's statements, and whether it can step aside for the next best.
type Rule = (String, bool);

fn key() -> impl Strategy<Value = &'static str> {
    select(&["a", "a", "b"][..])
}

fn txt_rule() -> impl Strategy<Value = Rule> {
    let matcher =
        select(&["0", "1", "!=0", "!=1", "<1", "<=2", ">0", "\">0,<2\"", "cat", "!=cat"][..]);
    let plain = (key(), matcher).prop_map(|(key, matcher)| format!("{key} {matcher}"));
    let composite =
        select(&["Either", "Signed", "Nested"][..]).prop_map(|name| format!("criteria {name}"));
    let criterion = (plain, select(&["required", "required", ""][..]), select(WEIGHTS))
        .prop_map(|(test, need, weight)| format!("{test} {need} weight {weight}"));
    let ending = select(vec![
        ("response Lasting", false),
        ("response Lasting Finite", false),
        ("forceweight 3", false),
        ("", false),
        ("matchonce", true),
        ("response Finite", true),
        ("response Outer", true),
    ]);
    (vec(prop_oneof![5 => criterion, 1 => composite], 0..4), ending).prop_map(
        |(criteria, (ending, yields))| {
            (format!("concept c required\n{}\n{ending}", criteria.join("\n")), yields)
        },
    )
}

const TXT: &str = "criterion A a 1\ncriterion B b !=cat weight 2\ncriterion Minus a >0 weight -1
    criterion Either { A B } required\ncriterion Signed { A Minus B } required weight -1
    criterion Nested { Either Minus } weight 0.5\nresponse Lasting { scene x }
    response Finite { norepeat\nscene x }\nresponse Outer { response Finite\nscene y speakonce }\n";

fn say_rule() -> impl Strategy<Value = Rule> {
    let tests = &[
        "=0",
        "=1",
        "!=1",
        "<1",
        "<=2",
        ">0",
        "=0..2",
        "=cat",
        "=cat|dog",
        "!=cat",
        "!=1|cat",
        " is missing",
        " is present",
    ];
    let plain = (key(), select(&tests[..])).prop_map(|(key, test)| format!("{key}{test}"));
    let condition = plain.prop_recursive(2, 4, 2, |inner| {
        (select(&["", "not "][..]), inner.clone(), select(&["or", "and"][..]), inner)
            .prop_map(|(not, a, joint, b)| format!("{not}({a} {joint} {b})"))
    });
    let criterion = (select(&["criteria", "criteria", "optional"][..]), condition, select(WEIGHTS))
        .prop_map(|(need, test, weight)| format!("{need} {test} weight {weight}"));
    let ending = select(vec![
        ("", false),
        ("", false),
        ("score 3", false),
        ("once each", true),
        ("cooldown 5", true),
        ("chance 50%", true),
        ("criteria Game", true),
    ]);
    (vec(criterion, 0..3), ending).prop_map(|(criteria, (ending, yields))| {
        (format!("concept c\n{}\n{ending}\nsilence", criteria.join("\n")), yields)
    })
}

/// Gives the findings, in brief.
fn dead_rules_are_dead(
    file_name: &str,
    start: &str,
    rules: &[Rule],
    weight: Option<i64>,
) -> String {
    let written =
        rules.iter().enumerate().map(|(n, (body, _))| format!("rule {n}r {{\n{body}\n}}\n"));
    let source = start.to_owned() + &written.collect::<String>();
    let mut options = Options::default();
    options
        .fact_weights
        .extend(weight.map(|w| ("a".into(), sayso_kernel::Score::from_thousandths(w))));
    let project = read_text(file_name, &source, &options);
    let report = check(&project, &options, &CheckOptions::default());
    assert!(
        !project.has_errors() && project.model.rules.len() == rules.len(),
        "{}",
        shown(&report)
    );

    let naive = Naive::new(&project.model);
    for (a, b) in VALUES.into_iter().flat_map(|a| VALUES.map(|b| (a, b))) {
        let facts = [("concept", "c"), ("a", a), ("b", b)].into_iter();
        let matches =
            naive.matches(&naive.query(facts.filter_map(|(k, v)| Some((k, value_of(v)?)))));
        // A rule's best chance is when all that can step aside have done so.
        let to_beat =
            matches.iter().filter(|&&(rule, _)| !rules[rule].1).map(|&(_, score)| score).max();
        for &(rule, score) in &matches {
            let name = Some(&project.model.rules[rule].name);
            for finding in report.findings().iter().filter(|finding| finding.rule.as_ref() == name)
            {
                let is_false = finding.code == "never-matches"
                    || finding.code == "never-wins" && Some(score) >= to_beat;
                assert!(!is_false, "{finding}\nis false for a={a} b={b} in\n{source}");
            }
        }
    }
    brief(&report)
}

fn run(file_name: &str, starts: &[&'static str], rule: impl Strategy<Value = Rule>) {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|count| count.parse().ok()).unwrap_or(150);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };
    let weight = prop::option::of(select(&[0, 500, 5000, -1000][..]));
    let found = RefCell::new(String::new());
    TestRunner::new(config)
        .run(&(select(starts.to_vec()), vec(rule, 2..8), weight), |(start, rules, weight)| {
            *found.borrow_mut() += &dead_rules_are_dead(file_name, start, &rules, weight);
            Ok(())
        })
        .unwrap();
    for code in ["never-matches", "never-wins"] {
        assert!(found.borrow().matches(code).count() > 20, "too few cases give {code}");
    }
}

#[test]
fn in_txt_a_rule_reported_as_never_winning_never_wins() {
    run("a.txt", &[TXT], txt_rule());
}

#[test]
fn in_say_a_rule_reported_as_never_winning_never_wins() {
    run("a.say", &["test Game\n", "test Game\nmemory a default 0\n"], say_rule());
}
