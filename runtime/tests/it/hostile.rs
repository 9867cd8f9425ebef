//! Small databases that stand for a great deal of work.

use crate::stage::{Stage, build, build_with};
use sayso::{AlignedBytes, Database, Explanation, OpenError, Outcome, Request, Verdict};
use sayso_compiler::Options;
use sayso_kernel::container::reseal;

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| text(n) + "\n").collect()
}

fn explain(stage: &mut Stage) -> Explanation {
    let request = Request::new(stage.speaker("a"), stage.word("Go"));
    stage.runtime.moment(&request).unwrap().explain(0)
}

#[test]
fn a_query_gives_up_on_rules_that_share_a_huge_spent_group_and_still_speaks() {
    let mut options = Options::default();
    options.base = Some(build("base.say", "response Unmounted { line gone \"\" }"));
    let script = format!(
        "response Huge {{ {} line last \"\" }} {}",
        "response Unmounted\n".repeat(8191),
        repeat(200, |n| format!("rule R{n} {{ concept Go response Huge }}"))
    );
    let mut stage = Stage::new(build_with("mod.say", &script, &options), Default::default());
    let matches = explain(&mut stage).matches;
    let looked_at = matches.iter().filter(|rule| rule.verdict != Verdict::OutOfLines).count();
    assert_eq!(looked_at, (1 << 20) / 8192);
    let request = Request::new(stage.speaker("a"), stage.word("Go"));
    assert!(matches!(stage.runtime.raise(&request), Ok(Outcome::Spoken(_))));
}

#[test]
fn a_line_after_many_references_to_large_groups_can_still_be_picked() {
    let mut stage = Stage::say_script(&format!(
        "rule R {{ concept Go response Outer }} response Outer {{ {} response Wanted first }}
         response Large {{ {} }} response Wanted {{ line wanted \"\" }}",
        "response Large\n".repeat(300),
        repeat(300, |n| format!("line l{n} \"\""))
    ));
    assert_eq!(explain(&mut stage).line.unwrap().name, "wanted");
}

#[test]
fn an_explanation_spells_out_only_so_much_of_a_shared_composite() {
    let key = "k".repeat(250);
    let mut stage = Stage::say_script(&format!(
        "criterion C0 {key} is missing\n{}{}",
        repeat(10, |n| format!("criterion C{} C{n} or C{n}", n + 1)),
        repeat(600, |n| format!("rule R{n} {{ concept Go criteria C10 silence }}"))
    ));
    let matches = explain(&mut stage).matches;
    let tests = || matches.iter().flat_map(|rule| &rule.criteria).map(|it| &it.test);
    assert_eq!((matches.len(), matches[0].criteria.len()), (600, 2));
    assert!(tests().any(|test| test.ends_with('…')) && matches[599].criteria.is_empty());
    assert!(tests().map(String::len).sum::<usize>() < 17 << 20);
}

/// Opens a copy of `database` in which each of `fields`, which lie in its bytes, has a new value.
fn forge<'a>(
    database: &Database,
    fields: impl Iterator<Item = (&'a u32, u32)>,
) -> Option<OpenError> {
    let mut bytes = database.bytes().to_vec();
    for (field, value) in fields {
        let at = std::ptr::from_ref(field).addr() - database.bytes().as_ptr().addr();
        bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }
    reseal(&mut bytes);
    Database::open(AlignedBytes::from(&bytes[..])).err()
}

#[test]
fn a_forged_database_whose_records_all_share_one_thing_is_refused() {
    let database = build(
        "game.say",
        &format!(
            "rule R {{ concept Go criteria x={} line long \"{}\" }} {}",
            (0..200).map(|n| format!("w{n}")).collect::<Vec<_>>().join("|"),
            "x".repeat(2000),
            repeat(4200, |n| format!("response G{n} {{ line l{n} \"\" }}"))
        ),
    );
    let (tables, too_large) = (database.tables(), "size, which is past a limit");
    let damaged = |part| Some(OpenError::Damaged { part });

    let spans = tables.lines.groups.iter().map(|group| &group.lines);
    let all_lines = spans.flat_map(|span| [(&span.start, 0), (&span.len, 4200)]);
    assert_eq!(forge(&database, all_lines), damaged(too_large));

    let long = (0..).find(|&text| tables.text.get(text).len() == 2000).unwrap();
    let words = tables.names.words.iter().map(|word| (&word.name, long));
    assert_eq!(forge(&database, words), damaged("name table"));
    let rules = tables.rules.rules.iter().map(|rule| (&rule.name, long));
    assert_eq!(forge(&database, rules), damaged(too_large));
}
