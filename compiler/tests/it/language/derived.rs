//! `of`, `for` and `here`, conditions and values in lines, and talk that keeps its place.

use super::say_mistakes::in_a_rule;
use super::{best, check, read, sound};
use sayso_compiler::model::{Role, Symbol};

#[rustfmt::skip]
#[test]
fn mistakes() {
    check(&[
        ("criteria health of from", "syntax ``", "health of from>=1"),
        ("criteria hp<from.hp", "syntax `from.hp`", "{hp of from}"),
        ("criteria hp<hp of bo", "syntax `hp`", "{hp of bo}"),
        ("criteria here(kind=guard)", "unknown-criterion `here`", "here(kind=guard)>0"),
        ("cooldown 5 per squad", "syntax `per`", "for each squad"),
        ("criteria health of any<3", "syntax `any`", "one speaker"),
        ("criteria health of bo of from<3", "repeated-option `of`", ""),
        ("criteria world.bell of bo=1", "conflict `world.bell of bo`", "world.bell for bo"),
        ("criteria hp of {friend of bo}=1", "syntax `{`", "plain {key}"),
        ("criteria anyone is here", "syntax `anyone`", "here(anyone)>0"),
        ("criteria here(here(anyone)>1)>1", "conflict `here`", "another"),
        ("criteria here(Sees)>1", "misplaced-test `here(Sees)`", "in a count"),
        ("criteria here(IsHrut)>1", "unknown-criterion `IsHrut`", "IsHurt"),
        ("remember barrels of bo:=1", "conflict `barrels of bo`", "then"),
        ("remember barrels for each squad:=1", "syntax `each`", "barrels for {squad}"),
        ("remember barrels.{from}+=1", "syntax `barrels.`", "\"barrels for from\""),
        ("remember from.trust+=1", "undeclared-memory `from.trust`", "\"trust for from\""),
        ("remember trust for from+=1", "undeclared-memory `trust for from`", "memory trust default 0"),
        ("once for squad", "syntax `for`", "for each squad"),
        ("cooldown 5 for each", "syntax ``", "for each squad"),
        ("keep its place for 0", "out-of-range `0`", ""),
        ("keep place", "unknown-keyword `keep`", "keep its place"),
        ("line a \"\" if rain=1 wind=2", "syntax `wind`", "\"and\""),
        ("line a \"\" if Sees", "misplaced-test `a`", "if"),
        ("line a \"\" rare 5", "out-of-range `5`", "1% to 50%"),
        ("line a \"\" rare odds 5", "repeated-option `odds`", ""),
        ("line a \"Hi.\" fill", "syntax `a`", "{coins}"),
        ("line a \"{n, plural, other {#}}\" fill", "syntax `a`", "if coins=1"),
        ("line a \"{two words}\" fill", "syntax `a`", "the } after a key"),
    ], true, in_a_rule);
}

#[test]
fn a_count_cannot_come_into_another_by_name() {
    let source =
        "criterion Crowded here(anyone)>3\nrule R { concept C criteria here(Crowded)>0 silence }";
    check(&[(source, "conflict `here(Crowded)`", "another")], true, |it| read("a.say", it));
}

/// They are matched with no speaker, so such a criterion could never pass.
#[rustfmt::skip]
#[test]
fn encounters_and_behaviours_derive_nothing() {
    let special = "behaviour M { track a { } }\nbehaviour N for M { track a { } criteria";
    check(&[
        (&format!("{special} x=1 or bo is here }}"), "misplaced-test `N`", "a behaviour cannot"),
        (&format!("{special} here(anyone)>0 }}"), "misplaced-test `N`", "a behaviour cannot"),
        ("criterion Hurt hp of bo<3\nquest Q \"Q\" { point A { succeeds on Found Hurt } }", "misplaced-test `Found Hurt`", "\"hp of bo\""),
    ], true, |it| read("a.say", it));
}

/// Each was a sound script before these words meant anything.
#[test]
fn criteria_and_keys_may_still_be_called_of_for_and_here() {
    let rule = "rule R { concept C criteria Hurt of from=bo for x=1 here (y=1) here=2 silence }\n";
    let names = "criterion Hurt hp<1\ncriterion of a=1\ncriterion for b=1\ncriterion here c=1\n";
    for source in [[rule, names], [names, rule]] {
        let model = sound(read("a.say", &source.concat()));
        assert!(model.derived.is_empty());
        assert_eq!(best(&model, "concept=C hp=0 a=1 from=bo b=1 x=1 c=1 y=1 here=2"), "9 R");
    }
    let fields =
        "memory lit\nrule R { concept C toggle lit for 30 line a \"{x}\" if=1 rare=2 fill=3 }";
    assert_eq!(sound(read("a.say", fields)).groups[0].lines[0].payload.len(), 3);
}

#[test]
fn every_key_in_a_derived_one_is_in_the_cross_reference() {
    let source =
        "memory n\nrule R { concept C criteria hp of {pal}<{hp} here(kind=1)>0 once for each squad
        remember n for {room}:=1 line a \"\\\"{ gold of from}\" fill if rain=1 }";
    let model = sound(read("a.say", source));
    let xref = &model.files[0].xref;
    let is_key = |role| matches!(role, Role::Reads(Symbol::Key) | Role::Writes(Symbol::Key));
    let keys =
        xref.occurrences.iter().filter(|it| is_key(it.role)).map(|it| xref.spelling(&it.bytes));
    assert_eq!(Vec::from_iter(keys).join(" "), "hp pal hp kind squad n room gold rain");
}
