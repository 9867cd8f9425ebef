//! Overrides, and building against a base.

use super::{best, check, line, read, rule_names, shown, sound};
use sayso_compiler::model::Score;
use sayso_compiler::{Options, Project, compile_text, read_text};

fn against_base(file_name: &str, source: &str) -> Project {
    let base = "criterion Hurt health<1\nmemory seen default 0\nenumeration Mood { calm 1 }\nfact weight concept 5
        response Ouch { line ouch \"Ow.\" }\nrule Grumble { concept C response Ouch }";
    let mut options = Options::default();
    options.base = compile_text("base.say", base, &options).database();
    read_text(file_name, source, &options)
}

#[test]
fn the_last_override_of_a_name_wins() {
    let plain = "rule R { concept C line a \"plain\" }\n";
    let replace = |text| format!("replace rule r {{ concept C line a \"{text}\" }}\n");

    let model = sound(read(
        "test.say",
        &[&replace("1"), "disable rule R\n", &replace("2"), plain].concat(),
    ));
    assert_eq!((rule_names(&model), &*line(&model, "a").text), (vec!["r"], "2"));
    assert!(model.rules[0].replaces && model.disabled.is_empty());

    let model = sound(read(
        "test.say",
        &[plain, "disable rule R\n", &replace("1"), "disable rule r"].concat(),
    ));
    assert_eq!((model.rules.len(), model.disabled.len()), (0, 1));
}

#[test]
fn a_mod_uses_the_names_of_its_base() {
    let say = "rule R { concept C criteria Hurt mood=[Mood::calm] seen=0 response Ouch remember seen:=1 }";
    let txt = "rule R { concept C required\n criteria Hurt\n mood \"[Mood::calm]\"\n seen 0 response Ouch }";
    for project in [against_base("mod.say", say), against_base("mod.txt", txt)] {
        assert_eq!(shown(project.diagnostics()), "");
        let model = sound(project);
        assert_eq!(best(&model, "concept=C health=0 mood=1"), "8 R");
        assert!(model.groups[model.rules[0].groups[0]].imported);
    }
}

#[test]
fn a_mods_own_definitions_take_the_place_of_the_bases() {
    let project = against_base(
        "mod.say",
        "rule R { concept C criteria Hurt seen=[Mood::calm] response Ouch }
        criterion Hurt health<9  memory seen default 4  enumeration Mood { calm 4 }  response Ouch { line own \"\" }",
    );
    assert_eq!(shown(project.diagnostics()), "");
    let model = sound(project);
    assert_eq!(best(&model, "concept=C health=5"), "7 R");
    assert_eq!(model.groups[model.rules[0].groups[0]].lines.len(), 1);
}

#[test]
fn what_the_base_lacks_is_reported() {
    let read = |source: &str| against_base("mod.say", source);
    let overrides = [
        ("disable rule grumble", "", ""),
        ("disable rule Grumbel", "unknown-rule `Grumbel`", "\"Grumble\"?"),
    ];
    check(&overrides, false, read);
    check(&[("fact weight concept 2", "fact-weight `concept`", "5 in the base")], true, read);
}

#[test]
fn a_fact_weight_in_the_options_outweighs_the_sources() {
    let mut options = Options::default();
    options.fact_weights.push(("CONCEPT".into(), Score::from_thousandths(3000)));
    let model =
        sound(read_text("a.say", "fact weight concept 5\nrule R { concept C silence }", &options));
    assert_eq!(best(&model, "concept=C"), "3 R");
}
