//! What `.txt` scripts mean.

use super::{best, line, read, sound};
use sayso_compiler::model::*;

fn model(source: &str) -> Model {
    sound(read("test.txt", source))
}

/// A group, and a rule so that there is one.
fn with_group(group: &str) -> Model {
    model(&format!(
        "response G {group}\nresponse Other\nrule R {{ concept c required response G }}"
    ))
}

fn payload(line: &Line) -> String {
    line.payload
        .iter()
        .map(|field| format!("{}={:?}", field.name, field.value))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn matchers_pass_on_these_values() {
    let values = ["", "cat", "dog", "0", "0.5", "1", "5x", "[E::one]"];
    for (matchers, passing) in [
        (&["dog", "=dog", "DOG", "cat,dog"][..], "dog"),
        (&["!=dog", "!dog", "d!og"], "missing cat 0 0.5 1 5x [E::one]"),
        (&["1", "=1", "1.0", "[e::ONE]", "1e0"], "1 [E::one]"),
        (&["0", "0.0", "", "-0", "[E::zero]"], "cat dog 0"),
        (&["!=1", "![E::one]"], "missing cat dog 0 0.5 5x"),
        (&["!=0", "!"], "0.5 1 5x [E::one]"),
        (&["<1", "!<1", "<[E::one]", "<9,<1", "<1,dog"], "missing cat dog 0 0.5"),
        (&[">=0", "=>0", "0>=", ">=abc"], "missing cat dog 0 0.5 1 5x [E::one]"),
        (&[">0,<=.5", ">0, <1"], "0.5"),
        (&["<>1"], "5x"),
        (&["05gate"], "5x"),
        (&["0x10", "[E::two]", "c*"], ""),
    ] {
        for matcher in matchers {
            let model = model(&format!(
                "enumeration E {{ zero 0 \"one\" \"1\" }} rule R {{ x \"{matcher}\" required }}"
            ));
            let passed = values.iter().filter(|value| best(&model, &format!("x={value}")) == "1 R");
            let passed: Vec<_> =
                passed.map(|&value| if value.is_empty() { "missing" } else { value }).collect();
            assert_eq!(passed.join(" "), passing, "{matcher}");
        }
    }
}

#[test]
fn rules_score_so() {
    let definitions = "criterion A a 1 required  criteria weight2 weight 2 \"required\" a 1
        criterion Free a 1 weight 0  criterion No b 1  criterion Needed b 1 required  criterion A a 9
        criterion Both\n weight 2 {\n A weight2\n Needed }\n criterion Filter { Free } required  criterion None { } required";
    for (statements, answer) in [
        ("criteria A A", "2 R"),
        ("criterion A criteria weight2 No", "3 R"),
        ("criteria A Needed", "0"),
        ("criteria Free", "0"),
        ("criteria Both", "6 R"),
        ("criteria A Filter", "0"),
        ("criteria A None", "0"),
        ("criteria A\n a 1 weight -.25", "0.75 R"),
        ("{ A weight2 } weight 2 criteria A", "7 R"),
        ("criteria A forceweight 300", "300 R"),
        ("criteria Free forceweight 300", "0"),
        ("\"criteria\" A// weight2\n", "1 R"),
    ] {
        let model = model(&format!("{definitions}\nRULE R {{ {statements} }}"));
        assert_eq!(best(&model, "a=1"), answer, "{statements}");
    }
}

#[test]
fn a_line_has_a_type_options_and_its_comment_for_text() {
    let model = with_group(
        "odds 20 noscene\n{ sequential norepeat
            Scene \"A.vcd\" predelay \".5, 2.8\" weight 3 displayfirst speakonce nodelay 4 // It's here!
            // Not this.
            speak b odds 150.5 defaultdelay respeakdelay 9 weapondelay 1,2 soundlevel LOUD fire door open 1.5 stop_on_nonidle
            print \"Hi: there\" response Other displaylast // Nor this.
        }",
    );
    let [scene, speak, print, other] =
        ["A.vcd", "b", "Hi: there", "Other"].map(|name| line(&model, name));
    let between = |low, high| Some(Interval { low, high });
    let options = LineOptions {
        weight: Some(Score::from_thousandths(3000)),
        odds: Some(20),
        first: true,
        once_each: true,
        predelay: between(500_000, 2_800_000),
        delay: between(0, 0),
        ..LineOptions::default()
    };
    assert_eq!(scene.options, options);
    assert_eq!(
        [scene, speak, print, other].map(|line| &*line.text),
        ["It's here!", "", "Hi: there", ""]
    );
    assert_eq!(
        (speak.options.odds, speak.options.delay),
        (Some(100), between(2_800_000, 3_200_000))
    );
    assert_eq!(payload(scene), r#"scene=Text("A.vcd") noscene=Number(1.0)"#);
    assert_eq!(
        payload(speak),
        r#"speak=Text("b") noscene=Number(1.0) weapondelay=Between(1.0, 2.0) soundlevel=Text("LOUD") fire=Text("door") fire_input=Text("open") fire_delay=Number(1.5) stop_on_nonidle=Number(1.0)"#
    );
    assert_eq!((print.options.duration, scene.options.duration), (Some(0), None));
    assert!(other.options.last && model.groups[other.group.unwrap()].lines.is_empty());
    assert!(model.groups[0].sequential && model.groups[0].no_repeat);
}

#[test]
fn a_group_needs_no_braces() {
    let model = model(
        "response A speak a odds 5\n speak b response B rule R { concept c required response A B }",
    );
    assert_eq!(
        model.rules[0].groups.iter().map(|&id| model.groups[id].lines.len()).collect::<Vec<_>>(),
        [2, 0]
    );
}

#[test]
fn followups_are_read_so() {
    for (clause, expected) in [
        ("self C", "Issuer C [] 0"),
        ("ANY C 1.5", "Any C [] 1500000"),
        ("all C foo:0 -2.5", "All C [foo=Number(0.0)] start+2500000"),
        ("Subject C \"a:b:9,:x,y:\" 0 odds 5", "Fact(\"subject\") C [a=Word(\"b\")] 0"),
        (
            "coach C delay : speak,$bell:1 1 speak next",
            "Named(\"coach\") C [delay=Word(\"speak\") $worldbell=Number(1.0)] 1000000",
        ),
    ] {
        let model = with_group(&format!("{{ print a then {clause} }}"));
        let [followup] = &line(&model, "a").followups[..] else { panic!("{clause}") };
        let fact = |fact: &CarriedFact| match &fact.value {
            Operand::Constant(value) => {
                format!("{}{}={value:?}", if fact.remembered { "$" } else { "" }, fact.key)
            }
            Operand::Fact(_) => panic!("{clause}"),
        };
        let facts = followup.facts.iter().map(fact).collect::<Vec<_>>().join(" ");
        let start = if followup.from_start { "start+" } else { "" };
        assert_eq!(
            format!(
                "{:?} {} [{facts}] {start}{}",
                followup.target, followup.concept, followup.delay
            ),
            expected
        );
    }
}

#[test]
fn write_backs_are_read_so() {
    let writes = |statements: &str| -> Vec<_> {
        let model = model(&format!("rule R {{ concept c required {statements} }}"));
        model.rules[0]
            .writes
            .iter()
            .map(|w| format!("{}|{} {:?} {} {:?}", w.key, w.to_world, w.op, w.whole, w.expiry))
            .collect()
    };
    let expected = [
        "a |false Set(Constant(Number(1.0))) false Some(500000)",
        "worldb|true Add(Constant(Number(2.0))) true None",
        "c|false Subtract(Constant(Number(1.0))) true None",
        "d|false Toggle true None",
        "e|false Forget false None",
    ];
    assert_eq!(writes("applycontext \"a :1:.5,$b:++2:0\" applycontext \"c:--1,d:!,e:\""), expected);
    assert_eq!(
        writes("applycontext \"a:x,$b:x\" applycontexttoworld"),
        ["a", "b"].map(|key| format!("world{key}|true Set(Constant(Word(\"x\"))) false None"))
    );
}
