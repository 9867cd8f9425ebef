//! From the rule model to a database, and from a base back to a model.

use sayso_compiler::model::{Model, Score};
use sayso_compiler::{Options, compile_file, compile_text, emit::emit, read_text};
use sayso_kernel::Database;
use sayso_kernel::format::NONE;
use std::collections::BTreeMap;

#[track_caller]
fn build_with(file_name: &str, source: &str, set: impl FnOnce(&mut Options)) -> Database {
    let mut options = Options::default();
    set(&mut options);
    let compiled = compile_text(file_name, source, &options);
    compiled.database().unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics()))
}

fn build(file_name: &str, source: &str) -> Database {
    build_with(file_name, source, |_| {})
}

/// The ids of rules, groups and lines, by kind and name.
fn ids(database: &Database) -> BTreeMap<u64, String> {
    let tables = database.tables();
    let rules = tables.rules.rules.iter().map(|rule| ("rule", rule.id, rule.name));
    let groups = tables.lines.groups.iter().map(|group| ("group", group.id, group.name));
    let lines = tables.lines.lines.iter().map(|line| ("line", line.id, line.name));
    // A group and a rule may share a name, and so an id.
    let entry = |(kind, id, name): (&str, sayso_kernel::format::Wide, u32)| {
        (
            id.get() ^ kind.len() as u64 ^ u64::from(kind.as_bytes()[0]),
            format!("{kind} {}", tables.text.get(name)),
        )
    };
    rules.chain(groups).chain(lines).map(entry).collect()
}

#[test]
fn identities_are_distinct_and_outlive_additions_and_moves() {
    let names =
        "criterion A concept a required\ncriterion B b 1\nresponse G {\nscene x\nscene x\n}\n";
    let rules = ["rule R { criteria A response G }", "rule R { criteria A B response G }"];
    let before = ids(&build("a.txt", &format!("{names}{}\n{}\n{}", rules[0], rules[1], rules[1])));
    assert_eq!(before.len(), 6);
    let patched = format!(
        "response New {{ scene x }}\n{names}rule S {{ criteria A response New }}\n{}\n{}\n{}",
        rules[1], rules[1], rules[0]
    );
    let after = ids(&build("a.txt", &patched));
    assert_eq!(after.len(), 9);
    assert!(before.iter().all(|(id, name)| after.get(id) == Some(name)), "{before:?}\n{after:?}");
}

#[test]
fn identities_are_those_of_the_format() {
    use sayso_kernel::identity::{combine, of_name};
    let database = build("a.say", "rule Ouch { concept OnHit line ow_01 \"Ow.\" }");
    let tables = database.tables();
    assert_eq!(tables.find_rule(of_name("ouch")), Some(0));
    assert_eq!(tables.find_group(combine(of_name("ouch"), of_name("lines"))), Some(0));
    assert_eq!(tables.find_line(of_name("OW_01")), Some(0));
}

#[test]
fn the_answered_concepts_leave_out_none_that_a_rule_can_answer() {
    for (criteria, expected) in [
        ("concept A|B", "A B"),
        ("concept any\ncriteria concept=A or concept=B", "A B"),
        ("concept any\ncriteria (concept=A and x=1) or concept=B", "A B"),
        ("concept any\ncriteria concept=A or x=1", "any"),
        ("concept any\ncriteria concept!=A", "any"),
        ("concept any\ncriteria not (concept=A or concept=B)", "any"),
        ("concept any\noptional concept=A", "any"),
    ] {
        let database = build("a.say", &format!("rule R {{\n{criteria}\nsilence }}"));
        let tables = database.tables();
        let name = |&word| if word == NONE { "any" } else { tables.word_name(word) };
        let answered: Vec<_> = tables.names.answered_concepts.iter().map(name).collect();
        assert_eq!(answered.join(" "), expected, "{criteria}");
    }
}

#[test]
fn stripping_drops_places_and_comments_and_then_text() {
    let source = "response G {\nscene a.vcd // Hello.\nprint \"Shown.\"\n}\nrule R {\nconcept c required\nresponse G }";
    let kept = |strip, strip_text| {
        let database =
            build_with("a.txt", source, |o| (o.strip, o.strip_text) = (strip, strip_text));
        let tables = database.tables();
        let texts =
            tables.lines.lines.iter().map(|line| tables.lines.details[line.details as usize].text);
        (tables.source.lines.len(), texts.map(|text| tables.text.get(text)).collect::<String>())
    };
    assert_eq!(kept(false, false), (2, "Hello.Shown.".into()));
    assert_eq!(kept(true, false), (0, "Shown.".into()));
    assert_eq!(kept(true, true), (0, String::new()));
}

const BASE: &str = "memory seen default 0\nmemory spare\nenumeration Mood { calm 0  angry 2 }
    fact weight unused 3\ncriterion Hurt health<0.3\ncriterion Bad Hurt or ammo=0\ncriterion Other x=1
    response Shared { line a \"A\" }\nresponse Idle { line b \"B\" }\nrule R { concept C response Shared }";
const MOD: &str = "rule M { concept C criteria Bad seen=0 response Shared }";

#[test]
fn a_mod_copies_only_what_it_uses_even_from_a_stripped_base() {
    let base = build_with("base.say", BASE, |options| options.strip = true);
    let database = build_with("mod.say", MOD, |options| options.base = Some(base));
    let tables = database.tables();
    let copies = tables.names.imports.iter().map(|copy| tables.text.get(copy.description));
    assert_eq!(copies.collect::<Vec<_>>(), ["criterion Hurt", "criterion Bad", "memory seen"]);
    assert_eq!((tables.lines.groups.len(), tables.lines.lines.len()), (1, 0));
    assert!(tables.names.exports.is_empty());
    let weighted = tables.names.keys.iter().find(|key| tables.text.get(key.name) == "unused");
    assert_eq!(weighted.map(|key| key.weight.signed()), Some(3000));
}

#[test]
fn a_copy_goes_stale_only_when_its_meaning_changes() {
    let database =
        build_with("mod.say", MOD, |options| options.base = Some(build("base.say", BASE)));
    let tables = database.tables();
    let stale = |from: &str, to: &str| {
        let patched = build("base.say", &BASE.replace(from, to));
        let copies = tables.names.imports.iter();
        let stale =
            copies.filter(|copy| !patched.tables().names.exports.contains(&copy.fingerprint));
        stale.map(|copy| tables.text.get(copy.description)).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(stale("Hurt or ammo=0", "AMMO = 0.0 or hurt"), "");
    assert_eq!(stale("x=1", "x=2"), "");
    assert_eq!(stale("<0.3", "<=0.3"), "criterion Hurt, criterion Bad");
    assert_eq!(stale("default 0", "default 1"), "memory seen");
}

#[test]
fn a_model_past_a_limit_gets_an_error_and_no_file() {
    let refusal = |source: &str, change: fn(&mut Model)| {
        let mut model = read_text("a.say", source, &Options::default()).model;
        change(&mut model);
        let errors = emit(&model, &Options::default()).expect_err("it is past a limit");
        assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), ["limit"]);
        errors[0].message.clone()
    };
    let rule = "rule R { concept C cooldown 1 silence }";
    assert!(
        refusal(rule, |m| m.criteria[0].weight = Score::from_thousandths(i64::MAX))
            .contains("weight")
    );
    assert!(refusal(rule, |m| m.rules[0].cooldown.as_mut().unwrap().0 = u64::MAX).contains("time"));
    let keys: String = (0..32_001).map(|n| format!("memory k{n}\n")).collect();
    assert!(refusal(&keys, |_| {}).contains("32000 keys"));
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn l4d2_strips_to_at_most_4_mb_and_to_the_same_bytes_each_time() {
    let mut options = Options::default();
    options.strip = true;
    let [first, second] = [(); 2].map(|()| compile_file(crate::checks::entry("l4d2"), &options));
    let size = first.bytes().unwrap().len();
    assert!(size <= 4_000_000, "{size} bytes");
    assert!(first.bytes() == second.bytes());
}
