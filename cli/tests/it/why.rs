//! `why`, and the hints that a first play file needs.

use crate::support::Folder;

const CREW: &str = r#"
concept Chat { when busy drop }
rule Ask { concept Chat line ask "Who ate the peaches?" then any Peaches }
rule Poll { concept Poll line poll "Well?" then all Peaches }
rule Name { concept Name line name "Bo?" then bo Peaches }
rule Call { concept Call begin conversation Intercom with ivo
    line call "Ivo?" then any Peaches }
rule Deny { concept Peaches line deny "Not me." }
rule Own { concept Peaches criteria who=bo line own_01 "Me." }
rule Greedy { concept Peaches criteria hungry=1 full=0 line greedy "Yum." }
memory world.tins
rule Tale { concept Tale beat { line tale_01 "[!] Once." line tale_02 "Twice." } }
rule Duet { concept Duet beat { line duet_01 "[!] You." line duet_02 "Me." by bo } }
rule Toast { concept Toast when busy wait 1 line toast_01 "To us." }
rule Sky { concept Sky line sky "Hm." line wet "Rain." if rain=1 line odd "Frogs." rare }
rule Yarn { concept Yarn criteria fight=0 keep its place line yarn "So." then bo Peaches }
rule Hail { concept Hail criteria ada is here line hail "Ada!" }
quest Leaks "Leaks" { point Start { succeeds on Ordered } }
"#;
const CAST: &str = "speaker nell\nspeaker ivo\nspeaker bo\n";

fn crew() -> Folder {
    let folder = Folder::new();
    folder.write("main.say", CREW);
    folder
}

#[track_caller]
fn shows(commands: &str, wanted: &[&str]) {
    let shown = crew().play(&format!("{CAST}{}", commands.replace(" / ", "\n"))).ok();
    assert!(wanted.iter().all(|part| shown.contains(part)), "{commands}\n{shown}");
}

#[test]
fn a_winner_that_was_dropped_says_so() {
    shows("say nell Chat / say bo Chat / why Ask", &["is dropped, because nell is saying Ask"]);
}

#[test]
fn a_followup_is_explained_for_the_speaker_whom_the_rule_suits() {
    for (before, reason) in [
        ("say nell Call", "not in the conversation"),
        ("place bo galley / say nell Chat", "in another place"),
        ("place bo galley / say nell Poll", "in another place"),
        ("place bo galley / say nell Name", "in another place"),
        ("place nell bridge / say nell Chat", "in another place"),
        ("earshot nell bo no / say nell Chat", "out of earshot"),
        ("park bo / say nell Chat", "parked"),
    ] {
        let heading = format!("was not asked of bo, who was {reason}");
        shows(&format!("{before} / wait / why Own"), &[&heading, "but the speaker is not asked"]);
    }
    shows("say nell Chat / wait / why Own", &["asked of bo at", "and wins\n"]);
    shows("say nell Poll / wait / why Deny", &["asked of ivo at", "and wins\n"]);
    shows("park bo / say nell Chat / wait / why Deny", &["asked of ivo", "Not asked: bo (parked)"]);
    shows(
        "speaker al hungry=1 full=0 / say nell Chat / wait / why Own",
        &["asked of bo", "but another speaker answers"],
    );
}

#[test]
fn a_replay_names_those_who_were_not_asked_and_what_it_compares() {
    let folder = crew();
    folder.write("a.play", format!("{CAST}say nell Call\nwait"));
    folder.run("play main.say a.play --record a.log").ok();
    let found = folder.run("replay a.log main.say --rule Own --format json").json();
    let [verdict] = &found[..] else { panic!("{found:?}") };
    assert_eq!(verdict["hindrance"]["code"], "not-asked");
    assert_eq!(verdict["not_asked"][0]["speaker"], "bo");
    folder.write("main.say", CREW.replace("Not me.", "Not I."));
    assert!(folder.run("replay a.log main.say").ok().contains("Wording is not compared"));
}

#[test]
fn why_takes_a_line_and_says_when_the_concept_never_came_up() {
    let never = "Own has had no chance: its concept was never raised. It needs concept=Peaches.";
    shows("why own_01", &[never]);
    shows("say nell Chat / why Own", &[&format!("{never}\n")]);
    shows("park bo / say nell Name / wait / why Own", &["would ask it of bo, who is parked."]);
    shows("remove bo / say nell Name / wait / why Own", &["bo, who is not among the speakers."]);
}

#[test]
fn what_no_query_shows_is_told_too() {
    shows("remove bo / say nell Name", &["(Peaches will not be asked of bo, who is not among"]);
    let cancelled = "The line ask, begun at 5 s, was cut off before it could raise Peaches.";
    shows("wait 5 / say nell Chat / cut nell / wait / why Deny", &["never raised", cancelled]);
    shows("say bo Peaches / wait 5 / say nell Chat / cut nell / why Own", &["wins", cancelled]);
    shows("say bo Peaches / why own_01", &["The line own_01 was last heard at 0 s.\n"]);
    let skipped = "tale_02 has not been heard. This time, its rule said only tale_01 (cut off).";
    shows("say bo Tale / wait 1.5 / cut bo / wait / why tale_02", &["wins", skipped]);
}

#[test]
fn a_line_that_was_left_out_is_told_from_one_that_was_unlucky() {
    let left_out = "It is in its group only if rain=1, but rain is 0 (event).";
    shows("say bo Sky rain=0 / why wet", &[left_out]);
    shows("say bo Sky / why odd", &["It takes part in only 5% of picks."]);
    shows("say bo Hail / why hail", &["but ada cannot hear, or is no speaker"]);
    let fight = "set world fight=0 / say nell Yarn / set world fight=1 / wait 5 / why Own";
    shows(fight, &["the talk had to wait at \"Peaches\""]);
}

#[test]
fn a_concept_that_a_wildcard_takes_is_not_called_unknown() {
    let folder = Folder::new();
    let script = "criterion OnHurt concept Hurt* required\nresponse Ow { print Ow }\nrule Ow { criteria OnHurt\nresponse Ow }\n";
    folder.write("a.txt", script).write("a.play", "speaker a\nsay a HurtArm\nsay a Wave\n");
    let said = folder.run("play a.txt a.play --dialect mapbase").err;
    assert!(said.contains("concept \"Wave\"") && !said.contains("HurtArm"), "{said}");
}

#[test]
fn a_beat_that_lacked_a_speaker_names_them() {
    let ended = "The beat ended before duet_02: nobody called bo was there to speak it.";
    let lost = "remove bo / say nell Duet / wait";
    shows(&format!("{lost} / why duet_02"), &[ended]);
    shows(&format!("{lost} / why Duet"), &[ended]);
    let again = format!("{CAST}{lost} / speaker bo / say nell Duet / wait / why duet_02");
    let shown = crew().play(&again.replace(" / ", "\n")).ok();
    assert!(shown.contains("duet_02 was last heard") && !shown.contains(ended), "{shown}");
}

#[test]
fn a_wait_that_came_to_nothing_says_how_it_ended() {
    let waits = "say nell Tale / say bo Toast";
    shows(&format!("{waits} / wait / why Toast"), &["Afterwards, \"Toast\" lapsed"]);
    shows(&format!("{waits} / park bo / why Toast"), &["Afterwards, bo leaves \"Toast\" unsaid"]);
    shows("say bo Toast / say bo Peaches / why toast_01", &["heard at 0 s. It was cut off."]);
}

#[test]
fn a_load_undoes_what_was_heard_before_it() {
    let undone = "wait 3 / save a.sav / say bo Toast / wait / load a.sav / why toast_01";
    shows(undone, &["not been asked since the save", "has not been heard", "the save of 3 s"]);
}

#[test]
fn slips_in_a_first_play_file_get_a_hint() {
    let folder = crew();
    let play = |commands| folder.play(&format!("{CAST}{commands}"));
    play("say nell Chat\nexpect nell Ask\nexpect bo Own").fails(1, "put \"wait\" before this");
    play("say Chat").fails(1, "that is a concept, so put a speaker before it");
    play("set world tins=2").fails(0, "remember world tins=");
    play("say bo Ordered").fails(0, "event Ordered");
    shows("wait 5 seconds / wait 1 minute / wait 500 ms / say bo Peaches", &["65.5  bo"]);
    for command in ["check test.play", "build test.play -o a.saydb", "query test.play concept=Chat"]
    {
        let run = folder.run(command);
        let shown = run.out + &run.err;
        assert!(run.status == 1 && shown.contains("is a play file"), "{shown}");
        assert!(!shown.contains("unknown-keyword"), "{shown}");
    }
}

#[test]
fn the_tests_that_fail_a_criterion_of_several_are_named() {
    let folder = Folder::new();
    let many = Vec::from_iter((0..9).map(|it| format!("k{it}=1")));
    let too_many = format!("a=1 and {}", many.join(" and "));
    for (test, blamed) in [
        ("a=1 and b=1", vec!["b=1"]),
        ("a=2 and b=1", vec![]),
        ("a=1 and b=2", vec![]),
        ("b=1", vec![]),
        ("(a=1 and b<2) or (c=1 and b=2)", vec!["b<2", "c=1"]),
        ("(a=1 or c=1) and b=1", vec!["b=1"]),
        (&too_many, many[..8].iter().map(String::as_str).collect()),
    ] {
        folder.write(
            "main.say",
            format!("criterion X {test} rule R {{ concept C criteria X silence }}"),
        );
        let events = folder.run("explain main.say concept=C a=1 b=2 --rule R --format json").json();
        assert_eq!(events[0]["criteria"][1]["blamed"], serde_json::json!(blamed), "{test}");
        let text = folder.run("explain main.say concept=C a=1 b=2 --rule R").ok();
        assert!(blamed.iter().all(|it| text.contains(&format!("; {it} fails"))), "{text}");
    }
}
