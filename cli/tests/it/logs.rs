//! `replay` and `coverage`.

use crate::support::{Folder, SCRIPT};
use serde_json::{Value, json};

fn recorded() -> Folder {
    let folder = Folder::new();
    let commands = "speaker al\nspeaker bea\nsay al Hit health=0\nwait 20\nsay al Hit health=0\nwait 5\nsay al Comfort";
    folder.write("a.play", commands).run("play main.say --file a.play --record a.log").ok();
    folder
}

#[test]
fn a_log_replays_exactly() {
    let transcript = "   0.0  al: No more.  [NearlyDown]\n   2.0  bea: Lean on me.  [Comfort]
  20.0  al: Ow.  [Ouch]\nReplayed 3 lines exactly, over 25 s.\n";
    let folder = recorded();
    assert_eq!(folder.run("replay a.log main.say --deny-changes").ok(), transcript);
    folder.run("replay a.log").fails(1, "needs the database \"main\"");
    folder.run("replay main.say").fails(2, "name one log");
}

#[test]
fn a_replay_fills_in_values_and_marks_loads() {
    let folder = Folder::new();
    let script = "rule R { concept C when busy interrupt line a \"{n} left.\" fill predelay 1 }
        rule Plain { concept Plain line b \"{n} stays.\" }";
    let commands = "speaker al\nsay al C n=3\nsay al C n=2\nwait 9\nsave a.saysave
        say al C n=1\nwait 0.5\nload a.saysave\nsay al C n=0\nwait 9\nsay al Plain n=5";
    folder.write("main.say", script).write("a.play", commands);
    folder.run("play main.say --file a.play --record a.log").ok();
    let transcript = "   0.0  al: 3 left.  [R]\n   0.0  al: 2 left.  [R]\n   9.0  al: 1 left.  [R]
   9.0  (a save was loaded)\n   9.0  al: 0 left.  [R]\n  18.0  al: {n} stays.  [Plain]
Replayed 5 lines exactly, over 18 s.\n";
    assert_eq!(folder.run("replay a.log main.say").ok(), transcript);
    let events = folder.run("replay a.log main.say --format json").json();
    assert_eq!(events[3], json!({"type": "restored", "time": 9.0}));
}

#[test]
fn any_moment_of_a_log_is_explained() {
    let folder = recorded();
    let ask = |flags: &str, field: &str| -> Value {
        let found = folder.run(&format!("replay a.log main.say --format json {flags}")).json();
        found.iter().map(|object| object[field].clone()).collect()
    };
    assert_eq!(ask("--at 2.4", "winner"), json!(["Comfort"]));
    assert_eq!(ask("--moment 3 --rule NearlyDown", "verdict"), json!(["spent"]));
    assert_eq!(ask("--rule NearlyDown", "verdict"), json!(["won", "spent"]));
    assert_eq!(ask("--moments", "outcome"), json!(["spoken", "spoken", "spoken", "silence"]));
    folder.run("replay a.log main.say --moment 5").fails(1, "no such query");
}

#[test]
fn edited_rules_list_what_would_differ() {
    let folder = recorded();
    for (from, to, differences) in [
        ("Ow.", "Ouch.", json!([])),
        ("ouch_01", "ouch_02", json!([["ouch_01", "ouch_02"]])),
        ("then any Comfort", "", json!([["comfort_01", null]])),
        ("then any", "duration 3 then any", json!([["comfort_01", "comfort_01"]])),
        ("who=bea", "who=bea|al", json!([[null, "comfort_01"]])),
    ] {
        folder.write("main.say", SCRIPT.replace(from, to));
        let mut found = folder.run("replay a.log main.say --format json").json();
        assert_eq!(found.pop().unwrap()["edited"], json!(["main"]));
        let ids: Value =
            found.iter().map(|it| json!([it["was"]["line"], it["now"]["line"]])).collect();
        assert_eq!(ids, differences, "{to}");
        let status = folder.run("replay a.log main.say --deny-changes").status;
        assert_eq!(status, i32::from(!found.is_empty()));
    }
}

#[test]
fn a_log_that_is_cut_short_replays_up_to_the_cut() {
    let folder = recorded();
    let mut log = folder.read("a.log");
    folder.write("cut.log", &log[..log.len() - 1]);
    let replayed = folder.run("replay cut.log main.say").ok();
    assert!(replayed.contains("[Ouch]") && replayed.contains("cut short at 25 s"), "{replayed}");
    folder.run("coverage cut.log main.say").fails(0, "cut short");
    folder.write("zeros.log", [&log[..], &[0; 64]].concat());
    assert!(folder.run("replay zeros.log main.say").ok().contains("cut short at 25 s"));
    let last = log.len() - 1;
    log[last] ^= 0xff;
    log.extend([1; 8]);
    let damaged = folder.write("bad.log", log).run("replay bad.log main.say");
    assert!(damaged.out.contains("[Ouch]"));
    damaged.fails(1, "bad.log: the file is damaged");
}

#[test]
fn a_failed_run_is_still_recorded() {
    let folder = Folder::new();
    folder.write("a.play", "speaker al\nsay al Hit\nexpect silence");
    folder.run("play main.say --file a.play --record a.log").fails(1, "expected silence");
    assert!(folder.run("replay a.log main.say").ok().contains("[Ouch]"));
    folder.run("coverage main.say a.play").fails(1, "a.play:3:");
}

#[test]
fn coverage_adds_up_logs_and_play_files() {
    let folder = recorded();
    folder.write("extra.say", "rule Never { concept Never line never_01 \"Never.\" }");
    let hits = "say al Hit\nwait 10\n".repeat(3);
    folder.write("b.play", format!("speaker al\n{hits}wait 10min\n{hits}say al Comfort"));
    let found =
        folder.run("coverage main.say extra.say a.log b.play --often 2 --format json").json();
    let expected = json!([
        {"type": "coverage", "rules": 4, "rules_heard": 3, "lines": 4, "lines_heard": 3},
        {"type": "silent-concept", "concept": "Comfort", "raised": 3, "silences": 2, "examined": 2,
         "obstacle": "who=bea fails", "obstacle_count": 2},
        {"type": "overused-line", "line": "ouch_01", "location": "main.say:8:10", "heard": 7, "within": 3},
        {"type": "unheard-rule", "rule": "Never", "location": "extra.say:1:6"},
        {"type": "unheard-line", "line": "never_01", "location": "extra.say:1:33"},
    ]);
    assert_eq!(Value::from(found), expected);
}

#[test]
fn more_runs_hear_what_chance_hid() {
    let folder = Folder::new();
    folder.write(
        "main.say",
        "rule A { concept Hit line a \"a\" }\nrule B { concept Hit line b \"b\" }",
    );
    folder.write("a.play", "mount main.say\nspeaker al\nsay al Hit");
    let heard = |runs| {
        folder.run(&format!("coverage a.play --runs {runs} --format json")).json()[0]["rules_heard"]
            .clone()
    };
    assert_eq!([heard(1), heard(8)], [1, 2]);
}

#[test]
fn the_obstacle_comes_from_the_speakers_own_rule_for_the_concept() {
    let folder = Folder::new();
    let script = "rule Own { concept Hit criteria armed=1 awake=1 line a \"a\" }
        rule Theirs { concept Hit criteria who=bea line b \"b\" }
        rule General { concept any criteria alarm=1 line c \"c\" }
        rule Weightless { concept any criteria who=al weight 0 line d \"d\" }";
    folder.write("main.say", script).write("a.play", "speaker al\nsay al Hit\nsay al Hit armed=1");
    let silence = &folder.run("coverage main.say a.play --format json").json()[1];
    assert!(silence["obstacle"] == "awake=1 fails" && silence["obstacle_count"] == 2, "{silence}");
}

#[test]
fn a_tally_counts_what_stood_in_the_way() {
    let folder = Folder::new();
    let script = "rule Plain { concept Hit line plain \"a\" }
        rule Brave { concept Hit criteria armed=1 mood=calm cooldown 60 line brave \"b\" then bea Cheer }
        rule Cheer { concept Cheer line cheer \"c\" }";
    let hits = [
        "",
        "armed=0",
        "armed=0 mood=calm",
        "armed=1 mood=calm",
        "armed=1 mood=calm",
        "armed=1 mood=calm",
    ];
    let commands = hits.map(|facts| format!("say al Hit {facts}\ncut al\nwait 5\n")).concat();
    folder
        .write("main.say", script)
        .write("a.play", format!("speaker al\nspeaker bea\n{commands}"));
    folder.run("play main.say a.play --record a.log").ok();
    let tally = folder.run("replay a.log main.say --rule brave --tally").ok();
    let expected = "Brave was asked 6 times, and spoken once. It chose brave once.

What stood in its way, and how often:
     3  it needs armed=1 (1 with nothing else, first at 10 s)
             2  armed is 0
             1  armed is missing
     2  it is cooling down (2 with nothing else, first at 20 s)
     2  it needs mood=calm (first at 0 s)
             2  mood is missing
";
    assert_eq!(tally, expected);
    assert!(folder.run("replay a.log main.say --rule brave").ok().ends_with(expected));
    let lost = &folder.run("replay a.log main.say --rule Cheer --tally --format json").json()[0];
    let notice = "bea leaves \"Cheer\" unsaid: the line before it was cut off";
    assert_eq!(
        (&lost["asked"], &lost["unsaid"]),
        (&json!(0), &json!([{"text": notice, "times": 1}]))
    );
    folder.run("replay a.log main.say --tally").fails(2, "--rule");
}
