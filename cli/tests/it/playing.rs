//! `play`.

use crate::support::{Folder, Run, SCRIPT};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

const DUET: &str = "speaker al\nspeaker bea\nsay al Hit health=0.1\nwait\n";

#[test]
fn every_form_of_expect_can_pass_and_can_fail() {
    let folder = Folder::new();
    let passing = "expect al down_01 saying \"No more.\" finished heard by bea as al
        expect anyone Ouch|Comfort\nexpect silence
        expect memory world alarm=1\nexpect memory al hits=0 hits=\nexpect fact bea world.alarm=1
        say al Hit\ncut al\nexpect al cut off\nsay al Hit\nskip\nexpect silence";
    folder.play(&format!("{DUET}{passing}")).ok();
    for (expectation, message) in [
        ("bea", "expected bea to speak, but al said NearlyDown (down_01) at 0 s"),
        ("al Ouch", "expected al to say Ouch"),
        ("al NearlyDwon", "did you mean \"NearlyDown\"?"),
        ("silence", "expected silence, but al said"),
        ("al saying \"No.\"", "but its text is \"No more.\""),
        ("al cut off", "but it was finished"),
        ("al heard by nobody", "but it was heard by bea as \"al\""),
        ("al heard by bea al", "but it was heard by"),
        ("al heard by bea as Albert", "but it was heard by"),
        ("memory world alarm=0", "expected alarm to be 0, but it is 1"),
        ("memory al hits=1", "expected hits to be 1, but it is 0"),
        ("fact al health=0.1", "but it is missing"),
    ] {
        let run = folder.play(&format!("{DUET}expect {expectation}\nsay al Hit"));
        assert!(run.err.starts_with("test.play:5:") && !run.out.contains("Ow."), "{}", run.err);
        run.fails(1, message);
    }
    folder.play("speaker al\nexpect al").fails(1, "nothing more was said");
}

#[test]
fn mistakes_name_their_place_and_a_near_name() {
    let folder = Folder::new();
    for (command, status, message) in [
        (
            "wiat 1",
            1,
            "test.play:2:1: error: no command is called \"wiat\"; did you mean \"wait\"?",
        ),
        ("say alcie Hit", 1, "2:5: error: no speaker is called \"alcie\"; did you mean \"alice\"?"),
        ("say alice", 1, "a concept is missing"),
        ("say alice Hit health", 1, "2:15: error: a fact, such as health=0.5, belongs here"),
        ("say alice Hit health>=1", 1, "a fact, such as"),
        ("say alice Hit health=0,5", 1, "write it with a point"),
        ("say alice \"Hit", 1, "never closed"),
        ("say alice Hti", 0, "test.play:2:1: warning: no rule is written for the concept"),
        ("set alice helth=1", 0, "did you mean \"health\"?"),
        ("wait -1", 1, "a time, such as"),
        ("wait 1e99", 1, "a time, such as"),
        ("wait 1 2", 1, "the end of the line belongs here"),
        ("speaker Alice", 1, "already a speaker"),
        ("speaker world", 1, "put it in quotes"),
        ("seed 3", 1, "must come before"),
        ("open Market", 1, "write it as: open scene NAME"),
        ("close scene Market", 1, "the scene is not open"),
        ("end conversation Call", 1, "no conversation \"Call\" is going on"),
        ("stimulus Hit on", 1, "a speaker is missing"),
        ("cut alice", 1, "alice is not talking"),
        ("unmount mian", 1, "did you mean \"main\"?"),
        ("mount absent.say", 1, "test.play:2:7: error: absent.say: not mounted"),
        ("load main.say", 1, "not a sayso save"),
        ("save main.say", 1, "it is not a save"),
        ("why Comfrot", 1, "did you mean \"Comfort\"?"),
        ("explain", 1, "nothing has been asked yet"),
    ] {
        folder.play(&format!("speaker alice\n{command}")).fails(status, message);
    }
}

#[test]
fn who_hears_follows_places_positions_and_parking() {
    let folder = Folder::new();
    let hears = |setup: &str, listeners: &str| {
        folder.play(&format!("earshot reaches 5\nspeaker al\nspeaker bea\nspeaker cy\n{setup}\nsay al Hit\nexpect al heard by {listeners}")).ok()
    };
    hears("position al 0 0\nposition bea 3 4\nposition cy 3 4 1", "bea");
    hears("place bea attic\npark cy", "nobody");
    hears("place bea attic\nplace bea none\npark cy\nunpark cy", "bea and cy");
    hears("place bea attic\nearshot bea al yes\nearshot al cy no", "bea");
    hears("earshot al cy no\nearshot al cy auto\nremove bea", "cy");
    hears(
        "begin conversation A with al, bea\nbegin conversation B with al cy\nend conversation B",
        "bea",
    );
    let transcript =
        hears("known al as “a man”\nknown al as Doc to cy", "cy as Doc, bea as \"a man\"");
    assert_eq!(transcript, "   0.0  al (to bea as \"a man\", cy as \"Doc\"): Ow.  [Ouch]\n");
}

#[test]
fn namesakes_are_told_apart() {
    let folder = Folder::new();
    folder.write(
        "main.say",
        "rule Hail { concept Hail line h \"You!\" then subject Me }
        rule Me { concept Me criteria who=guard line m \"Me?\" }",
    );
    let cast = "speaker al\nspeaker guard\nspeaker guard2 as guard\nspeaker cy who=guard\n";
    for hailed in ["guard", "guard2", "cy"] {
        folder
            .play(&format!(
                "{cast}say al Hail subject={hailed}\nwait\nexpect al\nexpect {hailed} Me"
            ))
            .ok();
    }
}

#[test]
fn facts_and_memory_are_set_listed_and_cleared() {
    let commands = "speaker al health = 0.5 mood=\"so so\"\nset world rain=1\nset region main fog=2
        unset al health\nfacts\nremember world alarm:=3 for 500ms\nremember al hits=2\nmemory
        forget al hits\nwait 0.5\nmemory";
    let listed = "al: mood=so so\nregion main: fog=2\nworld: rain=1
al: hits=2 (written by the game at 0 s)
world: world.alarm=3 (written by the game at 0 s, expires at 0.5 s)\nnothing is remembered\n";
    assert_eq!(Folder::new().play(commands).ok(), listed);
}

#[test]
fn the_writer_answers_the_games_tests() {
    let folder = Folder::new();
    folder.write("main.say", "test Sees\nrule Wave { concept Idle criteria Sees line w \"Hi\" }");
    let commands =
        "speaker al\nspeaker bea\nsay al Idle\nexpect silence\ntest sees yes\ntest Sees no for al
        say al Idle\nexpect silence\nwhy Wave\nsay bea Idle\nexpect bea Wave";
    let transcript = folder.play(commands).ok();
    assert!(transcript.contains("answer it with: test Sees yes"), "{transcript}");
    assert!(transcript.contains("fails the game's test Sees"), "{transcript}");
}

#[test]
fn the_games_reports_steer_a_beat() {
    let folder = Folder::new();
    folder.write(
        "main.say",
        "rule Tale { concept Tell\n beat { line one \"1\" no return reported\n line two \"2\" } }",
    );
    for (reports, heard) in [
        ("finish al", "one finished\nexpect al two"),
        ("cut al", "one cut off\nexpect al one\nexpect al two"),
        ("no return al\ncut al", "one cut off"),
        ("fail al", "one cut off"),
    ] {
        let commands =
            format!("speaker al\nsay al Tell\n{reports}\nwait\nexpect al {heard}\nexpect silence");
        folder.play(&commands).ok();
    }
}

#[test]
fn a_save_in_mid_conversation_goes_on_in_another_session() {
    let folder = Folder::new();
    folder.play("speaker al\nspeaker bea\nsay al Hit health=0\nwait 1\nsave my game.sav").ok();
    let later = "load my game.sav // a comment\nwait\nexpect bea Comfort\nsay al Hit health=0\nexpect al Ouch";
    assert!(folder.play(later).ok().contains("   2.0  bea: Lean on me."));
    folder.write("main.say", SCRIPT.replace("NearlyDown", "Renamed"));
    assert!(folder.play("load \"my game.sav\"").ok().contains("NearlyDown"));
}

#[test]
fn paths_start_from_the_play_file_and_a_mod_sees_its_base() {
    let folder = Folder::new();
    folder.write(
        "tests/mods/gore.say",
        "replace rule Ouch { concept Hit criteria not Hurt line g \"Argh\" }",
    );
    let commands = "mount ../main.say\nmount mods\\gore.say\nspeaker al\nsay al Hit\nexpect al g
        unmount mods/gore.say\nwait\nsay al Hit\nexpect al ouch_01";
    folder.write("tests/a.play", commands).run("play --file tests/a.play").ok();
}

#[test]
fn any_earlier_moment_is_explained_as_it_was() {
    let folder = Folder::new();
    let commands = "say al Hit health=0\nwait\nsay al Comfort
        explain 2\nwhy NearlyDown\nwhy NearlyDown 1\nwhy Comfort bea Comfort\nexplain\nmoments";
    folder.write("a.play", format!("{DUET}{commands}"));
    let all = folder.run("play main.say a.play --format json").json();
    let [followup, spent, won, preview, last, .., fourth] = &all[all.len() - 9..] else { panic!() };
    assert!(followup["winner"] == "Comfort" && followup["time"] == 2.0, "{followup}");
    assert!(spent["verdict"] == "spent" && spent["time"] == 4.0, "{spent}");
    assert!(won["verdict"] == "won" && preview["verdict"] == "won", "{won} {preview}");
    assert!(last["winner"].is_null() && last["misses"][0]["rule"] == "Comfort", "{last}");
    assert!(fourth["moment"] == 4 && fourth["outcome"] == "silence", "{fourth}");
}

#[test]
fn the_seed_decides_and_the_flag_overrides_the_file() {
    let folder = Folder::new();
    let lines: String = (0..50).map(|n| format!("line l{n} \"{n}\"\n")).collect();
    folder.write("main.say", format!("rule Any {{ concept Hit\n{lines}}}"));
    let [one, two] = [1, 2]
        .map(|seed| folder.play(&format!("seed {seed}\nspeaker al\nsay al Hit\nsay al Hit")).ok());
    assert_ne!(one, two);
    assert_eq!(folder.run("play main.say --file test.play --seed 1").ok(), one);
}

#[test]
fn an_endless_loop_ends_the_wait_and_an_idle_age_takes_no_time() {
    let folder = Folder::new();
    folder.play("speaker al\nsay al Hit\nwait 900000000\nexpect al finished").ok();
    folder.write("main.say", "rule Again { concept Hit line a \"a\" duration 20ms then self Hit }");
    for wait in ["wait 900000000", "wait"] {
        folder.play(&format!("speaker al\nsay al Hit\n{wait}")).fails(1, "form a loop?");
    }
}

#[test]
fn watching_swaps_in_saved_rules_and_keeps_the_old_on_errors() {
    let folder = Folder::new();
    folder.write("top.say", "include \"main.say\"");
    let mut command = folder.command("play top.say --watch");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |commands: &str| {
        input.write_all(commands.as_bytes()).unwrap();
        output.next().unwrap().unwrap()
    };
    assert!(ask("speaker al\nsay al Hit\n").contains("Ow."));
    folder.write("main.say", SCRIPT.replace("Ow.", "Oh dear."));
    assert!(ask("wait\nsay al Hit\n").contains("Oh dear."));
    folder.write("main.say", "rule {");
    assert!(ask("wait\nsay al Hit\n").contains("Oh dear."));
    assert!(ask("memory al\n").contains("hits=3"));
    drop(input);
    let ended = child.wait_with_output().unwrap();
    let run = Run {
        status: ended.status.code().unwrap(),
        out: String::new(),
        err: String::from_utf8(ended.stderr).unwrap(),
    };
    run.fails(0, "its old rules are still running");
}

#[test]
fn a_load_says_what_became_of_the_things_that_it_cannot_find() {
    let folder = Folder::new();
    folder.play("speaker al\nsay al Hit health=0\nwait\nsave a.sav").ok();
    folder.write("main.say", crate::support::SCRIPT.replace("NearlyDown", "Fading"));
    let report = "(loaded a.sav; the rule \"NearlyDown\" is gone, or is not mounted)\n";
    let shown = folder.play("load a.sav").ok();
    assert!(shown.ends_with(report), "{shown}");
}

#[test]
fn a_full_capacity_is_given_with_its_size_and_the_manual_lists_them() {
    let folder = Folder::new();
    let many = |line: &str| String::from_iter((0..1100).map(|n| line.replace('#', &n.to_string())));
    folder.play(&many("speaker s#\n")).fails(1, "`speakers` is used up: it is 256 here");
    let memories = format!("speaker a\n{}", many("remember a k#=1\n"));
    folder.play(&memories).fails(1, "`speaker_memory` is used up: it is 1024 here");

    let page = crate::manual::page("limits.md").replace(',', "");
    let config = format!("{:#?}", sayso::Config::roomy()).replace(',', "");
    let fields = config.lines().filter_map(|line| line.trim().split_once(": "));
    let capacities: Vec<_> = fields.skip_while(|(name, _)| *name != "speakers").collect();
    assert!(capacities.len() >= 15);
    for (name, size) in capacities {
        let mut rows = page.lines().filter(|row| row.ends_with(&format!("| {size} |")));
        assert!(rows.any(|row| row.contains(&format!("`{name}`"))), "{name}");
    }
}

#[test]
fn a_build_stands_in_for_the_source_that_a_play_file_mounts() {
    let folder = Folder::new();
    let script = |text: &str| format!("rule R {{ concept C once line a \"{text}\" }}");
    folder.write("main.say", script("Built.")).run("build main.say -o out.saydb").ok();
    let commands = "speaker al\nsay al C\nunmount main.say";
    folder.write("a.play", format!("mount main.say\n{commands}"));
    let heard = "   0.0  al: Built.  [R]\n";
    assert_eq!(folder.run("play out.saydb a.play").ok(), heard);
    for edited in [script("Reworded."), script("Built.") + " rule New { concept D silence }"] {
        let run = folder.write("main.say", edited).run("play out.saydb a.play");
        assert_eq!((&*run.out, run.err.lines().count()), (heard, 1));
        run.fails(0, "out.saydb is played in place of main.say, and differs");
    }

    folder.write("other/main.say", "rule Other { concept C criteria who=al line b \"Other.\" }");
    folder.write("a.play", "mount other/main.say\nspeaker al\nsay al C");
    assert!(folder.run("play out.saydb a.play").out.contains("Other."));
    folder.write("mod/main.say", format!("replace {}", script("Modded.").replace(" a ", " b ")));
    let run = folder
        .write("a.play", "mount mod/main.say\nspeaker al\nsay al C")
        .run("play out.saydb a.play");
    assert!(run.out.contains("Modded.") && !run.err.contains("in place"), "{}{}", run.out, run.err);
}
