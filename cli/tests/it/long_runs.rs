//! Play files that include, repeat and draw lots; and the prompt's ways to try lines out.

use crate::manual::{blocks, copy_of, page};
use crate::support::{Folder, Run, repository};
use serde_json::Value;

fn of_type<'a>(events: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    events.iter().filter(move |it| it["type"] == kind)
}

/// Also checks that the session replays exactly.
fn played(folder: &Folder, commands: &str, flags: &str) -> Vec<Value> {
    let command = format!("play main.say a.play --record a.saylog --format json {flags}");
    let events = folder.write("a.play", commands).run(&command).json();
    assert!(folder.run("replay a.saylog main.say").ok().contains("exactly"));
    events
}

fn lines(events: &[Value]) -> Vec<&str> {
    of_type(events, "line").map(|it| it["line"].as_str().unwrap()).collect()
}

#[test]
fn repeats_and_includes_play_what_their_lines_written_out_would() {
    let folder = Folder::new();
    folder.write("parts/cast.play", "seed 3\nspeaker al\nspeaker bea\ninclude hit.play");
    folder.write("parts/hit.play", "say al Hit\nwait");
    let short = "include parts/cast.play\nrepeat 2 times {\n  repeat 3 include parts/hit.play
        repeat for 10 {\n say bea Hit health=0.1 // ow\n wait 4\n }\n}\nrepeat 0 quit\nexpect memory al hits=7";
    let round = "say al Hit\nwait\n".repeat(3) + &"say bea Hit health=0.1\nwait 4\n".repeat(3);
    let long = format!("seed 3\nspeaker al\nspeaker bea\nsay al Hit\nwait\n{round}{round}");
    assert_eq!(folder.play(short).ok(), folder.play(&long).ok());
}

#[test]
fn chance_is_fair_and_comes_of_the_seed() {
    let commands = "repeat 2000 {\nchance 25% note a\none of {\nnote b\nnote c\n{\nnote d\nnote e\n}\n}
        chance 0% note f\nchance 100% note g\n}\nspeaker al\nrepeat 50 {\nsay al Hit\nwait 1..2min\n}";
    let folder = Folder::new();
    let events = played(&folder, commands, "");
    let count = |text| of_type(&events, "note").filter(|it| it["text"] == text).count();
    for (text, expected) in [("a", 500), ("b", 667), ("c", 667), ("d", 667)] {
        assert!(count(text).abs_diff(expected) < 80, "{text}: {}", count(text));
    }
    assert_eq!([count("e"), count("f"), count("g")], [count("d"), 0, 2000]);
    let times = Vec::from_iter(of_type(&events, "line").map(|it| it["time"].as_f64().unwrap()));
    assert!(times.windows(2).all(|it| (60.0..=120.0).contains(&(it[1] - it[0]))));
    assert!((80.0..100.0).contains(&(times[49] / 49.0)));
    assert!(
        events == played(&folder, commands, "") && events != played(&folder, commands, "--seed 1")
    );
}

#[test]
fn mistakes_name_their_place() {
    let folder = Folder::new();
    folder
        .write("loop.play", "note x\ninclude ./test.play")
        .write("bad.play", "\nexpect memory al hits=1");
    let deep = "{\n".repeat(65);
    for (commands, said) in [
        ("include loop.play", "loop.play:2:9: error: "),
        ("include loop.play", "it includes itself"),
        ("include nowhere.play", "test.play:1:9: error: nowhere.play: cannot read it"),
        (
            "speaker al\nrepeat 3 {\nsay al Hit\ninclude bad.play\n}",
            "included at test.play:4, in round 2 of the repeat at test.play:2",
        ),
        ("chance 0% {\nsya al Hit\n}", "test.play:2:1: error: no command is called"),
        ("repeat 2 {\nnote a", "test.play:1:10: error: this { is never closed"),
        ("}", "closes nothing"),
        ("repeat 2", "a command or a { is missing"),
        ("repeat 2 { note a }", "a { ends its line"),
        ("repeat 99999999999999999999 {", "a whole number up to"),
        ("repeat for 1h skip", "no time passes"),
        ("repeat 5000000 repeat 5000000 {\n}", "stopped after 5000000 steps"),
        (&deep, "nested more than 64 deep"),
        (&"repeat 1 ".repeat(100_000), "nested more than 64 deep"),
        ("chance 30 skip", "a percentage"),
        ("wait 5..2", "a range of times"),
        ("chance 50% note a\nseed 1", "must come before"),
        ("capacity speekers=1", "did you mean \"speakers\""),
        ("capacity cues=0", "3 cues"),
        ("capacity speakers=65536 speaker_memory=2000000", "over 8 GB"),
        ("unspend Oucg", "did you mean \"Ouch\""),
    ] {
        folder.play(commands).fails(1, said);
    }
    let mut piped = folder.write("open.play", "repeat 2 {\n").command("play main.say");
    piped.stdin(std::fs::File::open(folder.path("open.play")).unwrap());
    Run::of(&mut piped).fails(1, "never closed");
    let warned = folder.play("speaker al\nrepeat 9 say al Hti");
    assert_eq!(warned.err.matches("warning").count(), 1, "{}", warned.err);
}

#[test]
fn wear_counts_each_line_and_its_gaps() {
    let commands = "speaker al\nspeaker bea\nsave a.save\nsay al Hit\nwait 10\nsay al Hit\nwait 30\nload a.save
        say al Hit\nwait 20\nsay al Hit\nwait 5\nsay al Hit health=0\nwait 35";
    let events = played(&Folder::new(), commands, "--quiet");
    let [all, worn] = &events[..] else { panic!("{events:?}") };
    let numbers = |it: &Value, keys: &[&str]| {
        Vec::from_iter(keys.iter().map(|key| it[key].as_f64().unwrap()))
    };
    assert_eq!(numbers(all, &["heard", "different", "span", "last_new"]), [6.0, 3.0, 100.0, 67.0]);
    assert_eq!(numbers(worn, &["heard", "soonest", "median"]), [4.0, 10.0, 20.0]);
    assert_eq!(worn["line"], "ouch_01");
}

const TRIED: &str = r#"memory n default 0
    response Inner { no repeat  line b "It’s a very long way down from here, you know." sound=b.wav }
    rule Tale { concept Tale  response Inner  remember n+=1 }
    rule Joke { concept Joke  line a "Ha." once
        once each
        cooldown 1000 then self Tale }
    rule Hum { concept Hum  line c "Hm, down we go." duration 7 }
    quest Q { point P { succeeds on Found } }"#;

#[test]
fn unspend_and_reset_take_back_what_was_said_and_replay() {
    let folder = Folder::new();
    let commands = "speaker al mood=low\nsay al Joke\nwait\nsay al Joke\nsay al Tale\nevent Found
        unspend Joke\nsay al Joke\nunspend Tale\nwait\nexpect memory al n=2\nexpect quest Q succeeded
        unspend Joke\nunspend b\nsay al Joke\nreset\nexpect memory al n=0\nexpect fact al mood=low
        expect quest Q.P enabled\nwait\nexpect silence\nsay al Joke\nwait\nexplain 1";
    let events = played(folder.write("main.say", TRIED), commands, "");
    assert_eq!(lines(&events), ["a", "b", "a", "b", "a", "a", "b"]);
}

#[test]
fn lines_are_found_and_auditioned_without_being_spent() {
    let folder = Folder::new();
    let commands = "speaker al\nfind DOWN\nfind way it's\nfind nothing\naudition Tale\nsay al Tale";
    let events = played(folder.write("main.say", TRIED), commands, "");
    let listed = Vec::from_iter(of_type(&events, "listed"));
    assert_eq!(Vec::from_iter(listed.iter().map(|it| &it["line"])), ["b", "c", "b", "b"]);
    assert_eq!(listed[3]["payload"]["sound"], "b.wav");
    assert_eq!((lines(&events), of_type(&events, "notice").count()), (vec!["b"], 1));
}

#[test]
fn a_paced_line_lasts_by_its_words_unless_it_has_a_duration() {
    let folder = Folder::new();
    let ends = |first: &str, flags| {
        let commands = format!("{first}\nspeaker al\nsay al Joke\nwait 10\nsay al Hum\nwait");
        let events = played(folder.write("main.say", TRIED), &commands, flags);
        Vec::from_iter(
            of_type(&events, "stopped").map(|it| (it["time"].as_f64().unwrap() * 10.0).round()),
        )
    };
    assert_eq!(ends("", ""), [20.0, 40.0, 170.0]);
    assert_eq!(ends("pace", ""), [5.0, 39.0, 170.0]);
    assert_eq!(ends("pace 300", "--pace"), ends("pace 150", ""));
    assert_eq!(ends("pace 300", ""), [4.0, 22.0, 170.0]);
}

#[test]
fn capacities_are_set_by_the_file_or_a_flag() {
    let (folder, two) =
        (Folder::new(), "capacity speakers=1 marks=9\nseed 1\nspeaker al\nspeaker bea");
    folder.play(two).fails(1, "speakers");
    played(&folder, two, "--capacity speakers=2");
    let crowd = String::from_iter((0..300).map(|n| format!("speaker s{n}\n")));
    played(&folder, &format!("capacity speakers=300\n{crowd}"), "");
}

#[test]
fn the_manuals_long_runs_do_what_it_says() {
    let (guide, folder) = (page("writers-guide.md"), Folder::new());
    let section =
        Vec::from_iter(blocks(guide.split_once("## What wears thin").unwrap().1).map(|it| it.1));
    folder.write("main.say", section[0]).write("evening.play", section[1]);
    assert_eq!(folder.run("play main.say evening.play --quiet").ok(), section[2]);

    let (reference, piano) = (page("cli.md"), copy_of(&repository().join("examples/piano")));
    let example = blocks(reference.split_once("### Long runs").unwrap().1).next().unwrap().1;
    piano.write("cast.play", "speaker odo\nspeaker marge").write("long.play", example);
    assert!(piano.run("play piano.say long.play --quiet").ok().contains("in 10.0 h"));
}
