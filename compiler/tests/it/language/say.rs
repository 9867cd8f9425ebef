//! What sound `.say` scripts mean.

use super::{best, line, read, sound};
use sayso_compiler::model::*;

const SECOND: Time = 1_000_000;

#[track_caller]
fn model(source: &str) -> Model {
    let project = read("test.say", source);
    assert_eq!(super::shown(project.diagnostics()), "");
    sound(project)
}

/// A rule with these statements. What it names is defined after it.
#[track_caller]
fn with_rule(statements: &str) -> Model {
    model(&format!(
        "rule R {{\n concept C\n {statements}\n }}
        criterion Low x<1   criterion Heavy x=0 weight 3   criterion Alias Low   test Sees
        enumeration Mood {{ calm 0  angry 2 }}
        memory n   memory world.n"
    ))
}

#[test]
fn criteria_pass_on_these_values() {
    let values = ["", "0", "0.5", "1", "2", "axe", "saw", "[Mood::angry]"];
    for (criterion, passing) in [
        ("x=1", "1"),
        ("x == \"1\"", "1"),
        ("x!=1", "0 0.5 2"),
        ("x<1", "0 0.5"),
        ("x ≤ 1", "0 0.5 1"),
        ("x>1", "2"),
        ("x>=–1", "0 0.5 1 2"),
        ("1<x", "2"),
        ("x=0.5..1", "0.5 1"),
        ("x!=0.5..1", "0 2"),
        ("0<x<=1", "0.5 1"),
        ("2>x>=0.5", "0.5 1"),
        ("X=AXE", "axe"),
        ("x!=axe", "0 0.5 1 2 saw [Mood::angry]"),
        ("x=axe|saw", "axe saw"),
        ("x=0|1..2", "0 1 2"),
        ("x=axe | 2", "2 axe"),
        ("x!=0|2", "0.5 1"),
        ("x!=axe|2", "0 0.5 1 saw [Mood::angry]"),
        ("x is missing", "missing"),
        ("x is present", "0 0.5 1 2 axe saw [Mood::angry]"),
        ("x is not present", "missing"),
        ("x=[Mood::angry]", "2 [Mood::angry]"),
        ("[mood::calm]<x<[Mood::angry]", "0.5 1"),
        ("Low", "0 0.5"),
        ("Alias", "0 0.5"),
        ("not Low", "missing 1 2 axe saw [Mood::angry]"),
        ("not not Low", "0 0.5"),
        ("Low or x=axe", "0 0.5 axe"),
        ("x=2 or Low and x>0", "0.5 2"),
        ("(x=2 or Low) and x<2", "0 0.5"),
        ("(x>0 x<2) or x=saw", "0.5 1 saw"),
        ("not (x is missing or x>=0 or x=axe|saw)", "[Mood::angry]"),
    ] {
        let model = with_rule(&format!("criteria {criterion}\n silence"));
        let answers = values.map(|value| (value, best(&model, &format!("concept=C x={value}"))));
        assert!(
            answers.iter().all(|(_, answer)| answer == "0" || answer == "2 R"),
            "{criterion} scores 1"
        );
        let passed = answers.iter().filter(|(_, answer)| answer != "0");
        let passed: Vec<_> =
            passed.map(|&(value, _)| if value.is_empty() { "missing" } else { value }).collect();
        assert_eq!(passed.join(" "), passing, "{criterion}");
    }
}

#[test]
fn rules_score_so() {
    for (statements, score) in [
        ("criteria x=0, Low", "3"),
        ("criteria x=0 Low or x=5 x<3", "4"),
        ("criteria x=0 weight 2.5 Low", "4.5"),
        ("criteria Heavy", "4"),
        ("criteria Heavy weight 0 Heavy", "4"),
        ("criteria not Sees", "2"),
        ("optional x=7 Heavy Low weight 0.25", "4.25"),
        ("criteria x=0 score 10", "10"),
        ("criteria weight=5 line is missing", "3"),
    ] {
        let model = with_rule(&format!("{statements}\n silence"));
        assert_eq!(best(&model, "concept=C x=0 weight=5"), format!("{score} R"), "{statements}");
    }
}

#[test]
fn a_rule_for_any_concept_yields_to_one_that_names_it() {
    let model = model(
        "rule Any { concept any silence }  rule Two { concept A|B silence }  fact weight concept 5",
    );
    assert_eq!(["concept=b", "concept=Z"].map(|facts| best(&model, facts)), ["5 Two", "0.005 Any"]);
}

#[test]
fn text_is_understood_in_any_quotes() {
    for (written, text) in [
        (r#""a \"b\" \\ c\nd // e""#, "a \"b\" \\ c\nd // e"),
        ("“It’s “fine”.”", "It’s “fine”."),
        ("\"She said “no”.\"", "She said “no”."),
        ("“half\"", "half"),
        ("\"half”", "half"),
        ("„Tschüss“", "Tschüss"),
        ("\u{a0}\"\"", ""),
    ] {
        assert_eq!(line(&with_rule(&format!("line 台詞_01 {written}")), "台詞_01").text, text);
    }
}

#[test]
fn a_line_has_options_and_a_payload() {
    let model = with_rule(
        "line a \"A\" weight 2, odds 50% first once predelay 200..500ms delay 1.5 s at={subject}
        {
            respeak 3min  duration 2
            sound=\"x.wav\" anim=flinch gain=-3 pitch=0.9..1.1
        }",
    );
    let between = |low, high| Some(Interval { low, high });
    let options = LineOptions {
        weight: Some(Score::from_thousandths(2000)),
        odds: Some(50),
        first: true,
        once_each: true,
        predelay: between(200_000, 500_000),
        delay: between(1_500_000, 1_500_000),
        respeak: between(180 * SECOND, 180 * SECOND),
        duration: Some(2 * SECOND),
        ..LineOptions::default()
    };
    assert_eq!(line(&model, "a").options, options);
    let payload =
        line(&model, "a").payload.iter().map(|field| format!("{}={:?}", field.name, field.value));
    assert_eq!(
        payload.collect::<Vec<_>>().join(" "),
        r#"at=Fact("subject") sound=Text("x.wav") anim=Text("flinch") gain=Number(-3.0) pitch=Between(0.9, 1.1)"#
    );
}

#[test]
fn a_followup_has_a_target_facts_and_a_time() {
    let model = with_rule(
        "line a \"A\" then coach Reply with wound=leg, thing={object}, world.n:=1 after 2 from start
        then self A  then subject A  then {boss} A  then last A  then any A  then all A after 1  then \"any\" A",
    );
    let reply = &line(&model, "a").followups[0];
    assert_eq!((&*reply.concept, reply.delay, reply.from_start), ("Reply", 2 * SECOND, true));
    let facts: Vec<_> =
        reply.facts.iter().map(|fact| (&*fact.key, fact.value.clone(), fact.remembered)).collect();
    let (leg, one) =
        (Operand::Constant(Constant::Word("leg".into())), Operand::Constant(Constant::Number(1.0)));
    assert_eq!(
        facts,
        [
            ("wound", leg, false),
            ("thing", Operand::Fact("object".into()), false),
            ("world.n", one, true)
        ]
    );
    let targets: Vec<_> =
        model.rules[0].followups.iter().map(|followup| &followup.target).collect();
    assert_eq!(
        format!("{targets:?}"),
        r#"[Issuer, Fact("subject"), Fact("boss"), Last, Any, All, Named("any")]"#
    );
}

#[test]
fn a_rule_writes_memory() {
    let model = with_rule(
        "silence  remember n:=up, world.n+=2 for 30  remember n-={cost}  toggle n for 1  forget n",
    );
    let writes = model.rules[0]
        .writes
        .iter()
        .map(|w| format!("{} {} {:?} {:?}", w.key, w.to_world, w.op, w.expiry));
    let expected = [
        r#"n false Set(Constant(Word("up"))) None"#,
        "world.n true Add(Constant(Number(2.0))) Some(30000000)",
        r#"n false Subtract(Fact("cost")) None"#,
        "n false Toggle Some(1000000)",
        "n false Forget None",
    ];
    assert_eq!(writes.collect::<Vec<_>>(), expected);
}

#[test]
fn a_rule_has_options_and_actions() {
    let model = with_rule(
        "silence  once each  cooldown 10  chance 12.5%  priority -3  when busy wait 4  uninterruptible others ignored
        open scene Market  close scene Dock
        begin conversation Call with ilse, subject in scene Market
        end conversation  end conversation Call
        introduce self as \"Ilse\"  learn from as \"the doctor\"  stimulus Startled  abandon talk",
    );
    let rule = &model.rules[0];
    assert_eq!(
        (rule.once.clone(), rule.cooldown.clone()),
        (Some(Scope::EachSpeaker.into()), Some((10 * SECOND, Scope::Everyone.into())))
    );
    assert_eq!(rule.chance, Some(125_000));
    let (when_busy, uninterruptible) = (Some(WhenBusy::Wait(4 * SECOND)), Some(Guard::Ignore));
    assert_eq!(rule.policy, Policy { priority: Some(-3), when_busy, uninterruptible });
    let members = vec![Target::Named("ilse".into()), Target::Fact("subject".into())];
    let expected = [
        ActionKind::OpenScene("Market".into()),
        ActionKind::CloseScene("Dock".into()),
        ActionKind::BeginConversation {
            name: "Call".into(),
            members,
            scene: Some("Market".into()),
        },
        ActionKind::EndConversation(None),
        ActionKind::EndConversation(Some("Call".into())),
        ActionKind::Introduce { whom: Target::Issuer, label: "Ilse".into() },
        ActionKind::Learn { whom: Target::Fact("from".into()), label: "the doctor".into() },
        ActionKind::Stimulus("Startled".into()),
        ActionKind::AbandonTalk,
    ];
    assert_eq!(rule.actions.iter().map(|action| action.kind.clone()).collect::<Vec<_>>(), expected);
}

#[test]
fn a_beat_is_one_group_with_a_point_of_no_return() {
    let model =
        with_rule("beat {\n line a \"Up, [!] Bo.\"\n line b \"No.\" by grizz\n lapse 20\n }");
    let (rule, first) = (&model.rules[0], line(&model, "a"));
    assert_eq!(
        (&*first.text, first.options.point_of_no_return),
        ("Up, Bo.", Some(PointOfNoReturn::Mark(571)))
    );
    assert_eq!(line(&model, "b").options.by, Some(Target::Named("grizz".into())));
    let beat = rule.beat.as_ref().unwrap();
    assert_eq!((beat.rejoin.as_deref(), beat.lapse, rule.groups.len()), (None, 20 * SECOND, 1));
}

#[test]
fn groups_are_found_wherever_they_are_defined() {
    let model = model(
        "rule R { concept C  response Outer  no repeat  line own \"O\" }
        response Outer { sequential  line a \"A\"  response inner weight 2 }
        response Inner { permit repeats }",
    );
    let [own, outer] = [0, 1].map(|at| &model.groups[model.rules[0].groups[at]]);
    assert!(own.inline && own.no_repeat && outer.sequential);
    assert!(model.groups[outer.lines[1].group.unwrap()].permit_repeats);
}

#[test]
fn declarations_reach_the_model() {
    let model = model(
        "rule R { concept C  silence  remember annoyance:=0 }
        concept C { uninterruptible  reaction 0.2..0.5  hold 2  escalates annoyance up to 3 }
        fact health number 0..1
        fact weight number
        fact name
        fact concept one of A, B
        fact concept one of {\n C\n }",
    );
    let concept = &model.concepts[0];
    assert_eq!(
        (concept.policy.uninterruptible, concept.hold),
        (Some(Guard::Wait(10 * SECOND)), Some(2 * SECOND))
    );
    assert_eq!(
        concept.escalation.as_ref().map(|e| (&*e.level, e.top_step)),
        Some(("annoyance", 3))
    );
    assert_eq!(model.memories[0].default, Some(Constant::Number(0.0)));
    let schema: Vec<_> = model.schema.iter().map(|entry| &entry.values).collect();
    assert_eq!(
        format!("{schema:?}"),
        r#"[Numbers { low: 0.0, high: 1.0 }, Numbers { low: -inf, high: inf }, Anything, Words(["A", "B", "C"])]"#
    );
}
