//! Each finding, beside the nearest thing that is not a mistake.

use super::{brief, report, report_with, script, shown};
use sayso_compiler::check::{Assets, CheckOptions, check};
use sayso_compiler::{Options, compile_text, read_text};

/// Each case is a short [`script`], its [`brief`] findings, and something that is said of them.
#[track_caller]
fn expect(cases: &[(&str, &str, &str)]) {
    let mut failures = String::new();
    for (short, expected, said) in cases {
        let report = report("a.say", &script(short));
        if brief(&report) != *expected || !shown(&report).contains(said) {
            failures +=
                &format!("{short}\nexpected {expected}, saying {said}\n{}\n", shown(&report));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn rules_that_can_never_match() {
    expect(&[
        ("A: concept C; criteria x<1 y=2 x>=1", "never-matches A", "both x<1 and x>=1"),
        ("A: concept C; criteria x<=1 x>=1", "", ""),
        (
            "criterion Nick who=nick / A: concept C; criteria Nick who=zoe",
            "never-matches A",
            "Nick (who=nick)",
        ),
        ("A: concept C; criteria x=a|b x!=a x!=b", "never-matches A", "all of x=a|b, x!=a, x!=b"),
        ("A: concept C; criteria x=axe x>0", "never-matches A", ""),
        ("A: concept C; criteria x=1 (x=2 or x=3)", "never-matches A", "rule out x=2 or x=3"),
        ("A: concept C; criteria x=1 (x=2 or y=3)", "", ""),
        ("A: concept C; criteria x=1; optional x=2", "", ""),
        (
            "memory m default 0 / A: concept C; criteria m is missing; remember m:=1",
            "never-matches A",
            "",
        ),
        ("A: concept C; criteria x=1 weight -1", "never-matches A", "never score above 0"),
        ("A: concept C; chance 0%", "never-matches A", "0%"),
    ]);
}

#[test]
fn rules_that_can_never_win() {
    let loser = "A: concept C; criteria x<1 y=1 / B: concept C; criteria x<2 weight 3";
    expect(&[
        (loser, "never-wins A", "\"B\" matches too and scores more"),
        ("A: concept C; criteria x<1 / B: concept C|D; score 9", "never-wins A", ""),
        (
            "A: concept C; criteria x>1 x<5 / B: concept C; criteria x=0..6 weight 3",
            "never-wins A",
            "",
        ),
        (
            "A: concept C; criteria x=1 / B: concept C; criteria x=1; optional x>0",
            "never-wins A",
            "",
        ),
        (
            "fact weight x 5 / A: concept C; criteria x<1 y=1 / B: concept C; criteria x<2 weight 2",
            "never-wins A",
            "",
        ),
        ("A: concept C; criteria x=1 / B: concept C; criteria x=1; optional y>0", "", ""),
        ("A: concept C; criteria x<3 y=1 / B: concept C; criteria x<2 weight 3", "", ""),
        ("A: concept C; criteria x<1 y=1 / B: concept C; criteria x<2 weight 2", "", ""),
    ]);
    for yields in [
        "once",
        "once each",
        "cooldown 1",
        "chance 99%",
        "no repeat",
        "LINE once",
        "criteria T / test T",
    ] {
        expect(&[(&format!("{loser}; {yields}"), "", "")]);
    }
}

#[test]
fn duplicates() {
    expect(&[
        (
            "A: concept C; criteria x=1 y=2 / B: concept c; criteria Y=2 x=1.0",
            "same-criteria B",
            "\"A\" at a.say:1",
        ),
        ("A: concept C; line a \"Hi.\" / B: concept C; line b \"Hi.\"", "duplicate-rule B", ""),
        (
            "A: concept C; line a \"Hi.\" / B: concept D; line A \"Ho.\"",
            "repeated-name B",
            "a.say:3",
        ),
        ("A: criteria x=1", "no-concept A", ""),
    ]);
}

#[test]
fn followups() {
    let nick = "B: concept Reply; criteria who=nick / Z: concept D; criteria who=zoe";
    expect(&[
        (
            "A: concept C; then any Replly / B: concept Reply",
            "unanswered-followup A",
            "did you mean \"Reply\"",
        ),
        ("A: concept C; stimulus Bang", "unanswered-followup A", ""),
        ("A: concept C; LINE then any Reply / B: concept any; criteria x=1", "", ""),
        (&format!("A: concept C; then zoe Reply / {nick}"), "wrong-respondent A", "asks zoe"),
        (
            &format!("A: concept C; criteria who=zoe; then self Reply / {nick}"),
            "wrong-respondent A",
            "",
        ),
        (&format!("A: concept C; then nik Reply / {nick}"), "wrong-respondent A", "mean \"nick\""),
        (&format!("A: concept C; then nick Reply / {nick}"), "", ""),
        (&format!("A: concept C; then guard7 Reply / {nick}"), "", ""),
    ]);
}

#[test]
fn loops() {
    let ping = "A: concept Ping; then any Pong / B: concept Pong; LINE then from Ping";
    expect(&[
        (ping, "followup-loop A", "\"A\", \"B\""),
        (&format!("{ping}; criteria door=shut"), "conditional-loop A", "door=shut"),
        (&format!("{ping}; once"), "", ""),
        (&format!("{ping}; line quiet \"Enough.\""), "", ""),
        (&format!("memory n default 0 / {ping}; criteria n<3; remember n+=1"), "", ""),
        ("A: concept C; then self C", "followup-loop A", "its own"),
        ("A: concept C; criteria who=a; then b C / B: concept C; criteria who=b", "", ""),
    ]);
}

#[test]
fn memory() {
    let flags = "memory saidDoor default 0; memory saidLamp default 0";
    let door = "A: concept Door; criteria saidDoor=0; remember saidDoor:=1";
    expect(&[
        ("memory m default 0 / A: concept C; criteria m>0", "never-written A", "\"m\""),
        ("memory m default 0; fact m / A: concept C; criteria m>0", "", ""),
        ("memory m / A: concept C; remember m:=1", "never-tested A", "\"m\""),
        ("memory m / A: concept C; remember m:=1; LINE count={m}", "", ""),
        (
            "memory m default 6 / A: concept C; criteria m>5; remember m:=1, m:=2",
            "written-twice A",
            "",
        ),
        ("concept C { escalates anger up to 2 } / A: concept C; criteria anger=1", "", ""),
        (
            &format!(
                "{flags} / {door} / B: concept Lamp; criteria saidLamp=0; remember saidDoor:=1"
            ),
            "wrong-flag B; never-written B",
            "tests the flag \"saidLamp\" but sets \"saidDoor\"",
        ),
        (
            &format!(
                "{flags} / {door} / B: concept Lamp; criteria saidDoor=0; remember saidLamp:=1"
            ),
            "wrong-flag B; never-tested B",
            "",
        ),
        (
            &format!(
                "{flags} / {door} / B: concept Lamp; criteria saidDoor=0 saidLamp=0; remember saidLamp:=1"
            ),
            "",
            "",
        ),
    ]);
}

#[test]
fn spelling() {
    let common: Vec<_> =
        (1..4).map(|n| format!("R{n}: concept OnHit; criteria health={n} map=circus")).collect();
    let with = |rule: &str| format!("{} / A: {rule}", common.join(" / "));
    expect(&[
        (&with("concept OnHit; criteria helth=1"), "misspelt A", "did you mean \"health\""),
        (&with("concept OnHti"), "misspelt A", "the concept \"OnHti\""),
        (&with("concept OnHit; criteria map=cirkus"), "misspelt A", "for map"),
        (&with("concept OnHit; criteria map=circus2 wealth=1 other=cirkus"), "", ""),
        ("A: concept C; criteria \"map \"=x", "stray-character A", "a blank at one end"),
        (
            r#"A: concept C; line a "A." sound="vo\new.wav""#,
            "stray-character A",
            "holds a line break",
        ),
        (r#"A: concept C; line a "A.\nB." sound="vo\\new.wav" hint="Run.\nHide.""#, "", ""),
        ("A: concept OnHit.", "stray-character A", "a full stop"),
        ("A: concept ＯnHit", "stray-character A", "full-width"),
        ("A: concept Cafe\u{301}", "stray-character A", "accent"),
        ("A: concept C; criteria map=\"a\u{200b}b\"", "stray-character A", "U+200B"),
        ("A: concept C; criteria from.knownAs=\"Ilse, the doctor\"", "", ""),
    ]);
}

#[test]
fn the_schema() {
    let schema = "fact concept one of OnHit; fact health number 0..1; fact map one of swamp circus";
    let with = |rule: &str| format!("{schema} / A: {rule}");
    expect(&[
        (&with("concept OnHit; criteria health<0.3 map=swamp who=nick scene.Fair=1"), "", ""),
        (
            &with(
                "concept OnHit; then any Reply with wound=leg / B: concept Reply; criteria wound=leg",
            ),
            "",
            "",
        ),
        (&with("concept OnFall"), "outside-schema A", "the concept \"OnFall\""),
        (&with("concept OnHit; criteria helth<1"), "outside-schema A", "did you mean \"health\""),
        (&with("concept OnHit; criteria map=moon"), "outside-schema A", "\"moon\" as map"),
        (&with("concept OnHit; criteria health>30"), "outside-schema A", "from 0 to 1"),
        (&with("concept OnHit; criteria map>1"), "outside-schema A", "as a word"),
    ]);
    let apart = read_text("game.say", &script(schema), &Options::default());
    let report = report_with("a.csv", "Id,Text,Concept,Criteria\na,A,OnHit,ammo=0", |o| {
        o.schema = Some(apart)
    });
    assert_eq!(brief(&report), "outside-schema a");
}

#[test]
fn lines_and_what_is_unused() {
    let nick = "response G { line nick_01 \"Hi.\" } / A: concept C; criteria who=nick; response G";
    expect(&[
        (
            &format!("{nick} / B: concept C; criteria who=zoe; response G"),
            "wrong-speaker B",
            "is nick's",
        ),
        (&format!("{nick} / B: concept C; criteria who=zoe; line zoe_to_nick \"Ho.\""), "", ""),
        (&format!("{nick} / B: concept D; response G"), "", ""),
        (
            "criterion Spare x=1; response Idle { line a \"A\" } / A: concept C",
            "unused-group; unused-criterion",
            "\"Spare\"",
        ),
        ("criterion X x=1; criterion Y X / A: concept C; criteria Y weight 2", "", ""),
    ]);
}

#[test]
fn a_late_point_of_no_return() {
    let beat = |lines: &str| format!("A: concept C; beat {{; {lines}; }} / R: concept Rejoin");
    let late = "late-point-of-no-return A";
    expect(&[
        (&beat("line a \"One two [!] three four five six seven eight nine.\""), "", ""),
        (&beat("line a \"One two three four five six [!] seven.\""), late, "1.9 s"),
        (&beat("line a \"One two three four five six [!] seven.\""), late, "1.6 s into its"),
        (&beat(&format!("line a \"{0}[!] {0}{0}\"", "and so on ".repeat(4))), "", ""),
        (&beat("line a \"One two three four five six [!] seven.\" duration 1.5"), "", ""),
        (
            &beat("line a \"Hm.\" duration 1 delay 0.5; line b \"Hm.\" no return after 0.1"),
            late,
            "1.6 s",
        ),
        (&beat("line a \"Hm.\" duration 2"), late, "end of the first line"),
        (&beat("line a \"Hm.\" duration 9 no return reported"), "", ""),
    ]);
}

#[test]
fn missing_assets() {
    let assets =
        |options: &mut CheckOptions| options.assets = Some(Assets::from_paths(["vo/Ow.wav"]));
    let say =
        |field: &str| report_with("a.say", &script(&format!("A: concept C; LINE {field}")), assets);
    assert_eq!(brief(&say("sound=\"./vo/Ow.wav\" event=guard.ouch")), "");
    assert_eq!(brief(&say("sound=\"vo/oh.wav\"")), "missing-asset A");
    assert!(shown(&say("sound=\"vo/ow.wav\"")).contains("did you mean \"vo/Ow.wav\""));
    let txt = "response G {\nscene VO\\ow.WAV\nscene vo/$gender.vcd\n}\nrule R {\nconcept c required\nresponse G }";
    assert_eq!(brief(&report_with("a.txt", txt, assets)), "unchecked-asset");
}

#[test]
fn a_parsers_warning_names_the_rule_that_it_affects() {
    let source = "response G {\nscene a then any\n}\nrule R {\nconcept c required\nresponse G\napplycontext oops }";
    let report = report("a.txt", source);
    assert_eq!(brief(&report), "incomplete-then R; malformed-write R");
    assert!(report.findings().iter().all(|finding| finding.message.contains("\"R\"")));
}

#[test]
fn nothing_is_blamed_on_what_an_error_has_hidden() {
    let asks = "memory m default 0; criterion X x=1 / A: concept C; criteria m=1; then any Reply";
    let answers = "B: concept Reply; criteria X Unknown; remember m:=1";
    expect(&[(&format!("{asks} / {answers}"), "unknown-criterion B", "")]);
}

#[test]
fn a_mod_may_lean_on_its_base() {
    let base = script("memory m default 0 / A: concept Reply; criteria m=1; remember m:=0");
    let mut options = Options::default();
    options.base = compile_text("base.say", &base, &options).database();
    let project =
        read_text("mod.say", &script("M: concept C; remember m:=1; then any Reply"), &options);
    assert_eq!(brief(&check(&project, &options, &CheckOptions::default())), "");
}

#[test]
fn long_chains_of_followups_need_no_stack() {
    let rules: Vec<_> =
        (0..5000).map(|n| format!("R{n}: concept C{n}; then any C{}", (n + 1) % 5000)).collect();
    let source = script(&rules.join(" / "));
    let thread =
        std::thread::Builder::new().stack_size(256 << 10).spawn(move || report("a.say", &source));
    assert!(shown(&thread.unwrap().join().unwrap()).contains("and 4994 more"));
}

#[test]
fn a_declared_concept_that_no_rule_answers() {
    expect(&[
        ("concept Alram { priority 100 } / A: concept Alarm", "unanswered-concept", "\"Alarm\"?"),
        ("concept ALARM { priority 100 } / A: concept Alarm", "", ""),
        ("concept Alarm { priority 100 } / A: concept any", "", ""),
    ]);
}

#[test]
fn memory_that_only_rules_waiting_for_it_write() {
    let count = "A: concept C; criteria n=0; remember n+=1";
    let crossed = "memory x / memory y / A: concept C; criteria x=1; remember y:=1 / B: concept D; criteria y=1; remember x:=1";
    expect(&[
        (&format!("memory n / {count}"), "never-written A", "memory n default 0"),
        (&format!("memory n default 1 / {count}"), "never-written A", "it needs n=0"),
        (&format!("memory n default 0 / {count}"), "", ""),
        (&format!("memory n / {count} / B: concept D; remember n:=0"), "", ""),
        ("memory n / A: concept C; criteria n is missing; remember n+=1", "", ""),
        (crossed, "never-written A; never-written B", ""),
        (&format!("{crossed} / E: concept E; remember x:=1"), "", ""),
    ]);
}

#[test]
fn a_concept_that_quests_do_not_raise() {
    let with = |rule| {
        format!("quest Leaks \"Leaks\" {{; point Fix {{ succeeds on Patched }}; }} / A: {rule}")
    };
    expect(&[
        (
            &with("concept QuestCompleted; criteria quest=Leaks"),
            "unknown-story-fact A",
            "QuestSucceeded",
        ),
        (&with("concept QuestSuceeded"), "unknown-story-fact A", "QuestSucceeded"),
        (&with("concept QuestSucceeded; criteria quest=Leaks"), "", ""),
        (&with("concept QuestSucceeded; criteria quest.causedBy=mira"), "", ""),
        (&with("concept Question"), "", ""),
    ]);
}

#[test]
fn a_rules_option_that_trails_one_of_several_lines() {
    expect(&[
        ("A: concept C; LINE cooldown 30; line b \"Two.\"", "option-of-rule A", "whole rule"),
        ("A: concept C; line b \"Two.\"; LINE chance 5%", "option-of-rule A", "\"chance\""),
        ("A: concept C; LINE once; line b \"Two.\"; cooldown 30", "", ""),
        ("A: concept C; LINE cooldown 30", "", ""),
    ]);
}

#[test]
fn a_limit_on_voices_that_counts_nothing_or_is_repeated() {
    let cast = "A: concept Alarm; criteria who=player";
    let cases = [
        ("to 2 for Alram", "unanswered-concept", "\"Alarm\"?"),
        ("to 2 around playre", "unknown-speaker", "\"player\"?"),
        ("to 2 for ALARM / limit voices to 0 around player / limit voices to 65536", "", ""),
        ("to 2 / limit voices to 3", "repeated-name", "already limited, to 2"),
        ("8", "syntax", "limit voices to 8"),
        ("to 2 near player", "syntax", "around"),
    ];
    for (limit, expected, said) in cases {
        expect(&[(&format!("limit voices {limit} / {cast}"), expected, said)]);
    }
}
