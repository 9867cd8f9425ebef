//! Each limit refuses what is past it, and no chain of names overflows the stack.

use super::{read, sound};
use sayso_compiler::limits::*;

const RULE: &str = "rule R { concept C silence }\n";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// `source` builds at the size `most`, and is refused at one more.
#[track_caller]
fn holds(most: usize, file_name: &str, source: impl Fn(usize) -> String) {
    let rule = if file_name.ends_with("say") { RULE } else { "rule R { concept c required }\n" };
    sound(read(file_name, &[rule, &source(most)].concat()));
    let project = read(file_name, &[rule, &source(most + 1)].concat());
    let errors: Vec<_> =
        project.diagnostics().iter().filter(|d| d.is_error()).map(|d| d.code).collect();
    assert_eq!(errors, ["limit"]);
}

#[test]
fn criteria_nest_and_expand_only_so_far() {
    holds(MAX_COMPOSITE_DEPTH, "a.say", |n| {
        format!("criterion A {}a=1{}", "(".repeat(n), ")".repeat(n))
    });
    holds(MAX_COMPOSITE_DEPTH, "a.txt", |n| {
        format!("criterion c0 a 1\n{}", lines(n, |n| format!("criterion c{} {{ c{n} }}", n + 1)))
    });
    holds(MAX_COMPOSITE_TESTS.ilog2() as usize, "a.say", |n| {
        format!("criterion c0 a=1\n{}", lines(n, |n| format!("criterion c{} c{n} or c{n}", n + 1)))
    });
}

#[test]
fn a_large_criterion_may_be_used_only_so_often() {
    let doubled = lines(12, |n| format!("criterion c{} c{n} or c{n}", n + 1));
    let uses = MAX_STEPS / (2 * MAX_COMPOSITE_TESTS - 1);
    let rules = lines(uses, |n| format!("rule R{n} {{ concept C criteria c12 silence }}"));
    let project = read("a.say", &format!("criterion c0 a=1\n{doubled}{rules}"));
    let compiled = project.compile(&Default::default());
    assert!(compiled.diagnostics()[0].message.contains("use large criteria in fewer rules"));
}

#[test]
fn a_line_with_too_many_effects_is_refused_when_it_is_built() {
    use sayso_kernel::format::MAX_EFFECTS;
    for effect in ["remember n+=1", "then self Again"] {
        let codes = |count| {
            let effects = lines(count, |_| effect.into());
            let source = format!("memory n\nrule R {{ concept C line a \"\"\n{effects} }}");
            let compiled = read("a.say", &source).compile(&Default::default());
            compiled.diagnostics().iter().map(|it| it.code).collect::<Vec<_>>()
        };
        assert_eq!((codes(MAX_EFFECTS), codes(MAX_EFFECTS + 1)), (vec![], vec!["limit"]));
    }
}

#[test]
fn groups_nest_only_so_deep() {
    holds(MAX_GROUP_DEPTH, "a.txt", |n| {
        format!(
            "response g0\n{}",
            lines(n - 1, |n| format!("response g{} {{ response g{n} }}", n + 1))
        )
    });
}

#[test]
fn names_text_and_payloads_are_only_so_long() {
    holds(MAX_NAME_BYTES, "a.say", |n| format!("memory {}", "x".repeat(n)));
    holds(MAX_NAME_BYTES, "a.txt", |n| format!("criterion A {} 1", "x".repeat(n)));
    holds(MAX_TEXT_BYTES, "a.say", |n| format!("response G {{ line a \"{}\" }}", "x".repeat(n)));
    holds(MAX_TEXT_BYTES, "a.txt", |n| format!("response G print {}", "x".repeat(n)));
    holds(MAX_PAYLOAD_FIELDS, "a.say", |n| {
        format!("response G {{ line a \"\" {{ {} }} }}", lines(n, |n| format!("f{n}=1")))
    });
    holds(MAX_PAYLOAD_FACTS, "a.say", |n| {
        format!("response G {{ line a \"\" {{ {} }} }}", lines(n, |n| format!("f{n}={{x}}")))
    });
}

#[test]
fn rules_and_includes_are_only_so_many() {
    holds(MAX_FILES, "a.txt", |n| "#include x\n".repeat(n));
    let project = read("a.txt", &"rule R{}".repeat(MAX_RULES + 1));
    assert_eq!(project.diagnostics()[0].message, format!("there are more than {MAX_RULES} rules"));
}

#[test]
fn copies_of_defaults_count_too() {
    let source = format!(
        "response G then any C {} 0 {{ {} }}",
        "a:1,".repeat(20_000),
        "speak a\n".repeat(20_000)
    );
    assert!(
        read("a.txt", &source).diagnostics().iter().any(|diagnostic| diagnostic.code == "limit")
    );
}

#[test]
fn long_chains_need_no_stack() {
    const LONG: usize = 20_000;
    let aliases = lines(LONG, |n| format!("criterion c{n} c{}", n + 1));
    sound(read("a.say", &format!("{RULE}{aliases}criterion c{LONG} {}a=1", "not ".repeat(LONG))));
    for source in [
        lines(LONG, |n| format!("response g{n} {{ response g{} }}", (n + 1) % LONG)),
        format!("criterion A {}", "(".repeat(LONG)),
        format!("rule R {}", "{ beat ".repeat(LONG)),
    ] {
        assert!(read("a.say", &source).has_errors());
    }
}

#[test]
fn only_so_many_mistakes_are_reported() {
    let errors = read("a.say", &"} ".repeat(MAX_DIAGNOSTICS * 2));
    assert_eq!(errors.diagnostics().len(), MAX_DIAGNOSTICS + 1);
    assert_eq!(errors.diagnostics()[MAX_DIAGNOSTICS].code, "limit");

    let warnings = read(
        "a.txt",
        &format!(
            "rule R {{ concept c required applycontext {} }}",
            ",".repeat(MAX_DIAGNOSTICS + 6)
        ),
    );
    assert_eq!(warnings.diagnostics()[MAX_DIAGNOSTICS].message, "7 more warnings are not shown");
    sound(warnings);
}
