//! Group behaviours in `play`, `replay`, `check` and `export`.

use crate::manual::{check_transcripts, copy_of};
use crate::support::{Folder, repository};

fn sample() -> Folder {
    let folder = Folder::new();
    folder.write(
        "main.say",
        std::fs::read(repository().join("examples/piano/stage/blackout.say")).unwrap(),
    );
    folder
}

const BEGUN: &str = "speaker marge\nspeaker odo\nperform Blackout with marge odo\nwait 1\n";

#[test]
fn the_walk_through_shows_what_happens_and_the_sample_is_clean() {
    assert_eq!(check_transcripts("behaviours.md"), 2);
    assert_eq!(sample().run("check main.say --all").ok(), "no findings\n");
}

#[test]
fn a_misspelt_event_and_a_branch_that_is_no_answer_are_told_apart() {
    let folder = sample();
    let shown = folder.play(&format!("{BEGUN}event Doorbel")).err;
    assert!(
        shown.contains("no branch or quest waits") && shown.contains("\"Doorbell\""),
        "{shown}"
    );
    folder.write("door.say", "rule A { concept C line a \"Hm.\" then any Doorbell }");
    let shown = folder.run("check door.say").out;
    assert!(shown.contains("unanswered-followup") && !shown.contains("main.say"), "{shown}");
}

#[test]
fn a_replay_shows_the_tracks_that_were_played() {
    let folder = copy_of(&repository().join("examples/piano"));
    let tracks = |command| {
        Vec::from_iter(folder.run(command).json().into_iter().filter(|it| it["type"] == "track"))
    };
    let played = tracks("play --file blackout.play --record b.saylog --format json");
    assert!(played.len() > 80);
    assert_eq!(tracks("replay b.saylog stage/blackout.say --format json"), played);
    let coverage = folder.run("coverage b.saylog stage/blackout.say").ok();
    assert!(coverage.starts_with("Heard 7 of 8 rules"), "{coverage}");
}

#[test]
fn a_load_goes_back_into_a_branch() {
    let rest = "wait 8\nleave marge\nwait 3\nexpect action marge none\nstop Blackout\n";
    let commands = format!(
        "{BEGUN}done odo\nwait 3\nevent LampOut\nwait 0.7\nsave a.saysave\nnote x\n{rest}load a.saysave\nnote x\n{rest}"
    );
    let printed = sample().play(&commands).ok();
    let [_, first, second] = Vec::from_iter(printed.split("# x\n"))[..] else {
        panic!("{printed}")
    };
    assert!(
        first.starts_with(second)
            && second.contains("(boss_write ends: gone)")
            && second.ends_with("(strategy Blackout ends: stopped)\n"),
        "{printed}"
    );
}

#[test]
fn mistakes_in_commands_name_their_cause() {
    for (command, message) in [
        ("perform Blakout with odo", "did you mean \"Blackout\"?"),
        ("perform Blackout with odo", "one speaker for each of its roles: boss, lad"),
        ("perform Blackout with odo marge", "only one role at a time"),
        ("done marge", "but their actions are: TakeFive, boss_sit"),
        ("stop Blakout", "is not being performed"),
        ("expect action odo none", "but their actions are: LookAt"),
        ("expect behaviours Dark", "to be Dark, but they are SetDown"),
    ] {
        sample().play(&format!("{BEGUN}{command}\n")).fails(1, message);
    }
}

#[test]
fn the_graph_has_each_block_and_branch() {
    let graph = sample().run("export graph main.say --from blackout").ok();
    for part in [
        "n2 -> n4\n  n3 -> n4",
        "branch Dark\\nDark (lad)\\nor DarkAgain",
        "n0 -> n5 [label=\"on LampOut\"]",
        "n5 -> n8 [label=\"Bolt\"]",
    ] {
        assert!(graph.contains(part), "{part} in {graph}");
    }
    assert_eq!(sample().run("export graph main.say").ok(), graph);
}

#[test]
fn the_shoot_list_has_every_clip_and_is_replaced_only_while_untouched() {
    let folder = sample();
    for file in ["shoot.csv", "shoot.csv", "shoot.xlsx", "shoot.xlsx"] {
        folder.run(&format!("export shoot main.say -o {file}")).ok();
    }
    let [script, list] =
        ["main.say", "shoot.csv"].map(|it| String::from_utf8(folder.read(it)).unwrap());
    let clips = script.lines().filter_map(|line| line.strip_prefix("clip ")?.split(' ').next());
    assert_eq!(
        clips.inspect(|clip| assert!(list.contains(&format!(",{clip},")), "{clip}")).count(),
        16
    );
    assert!(list.contains("Blackout,Dark,LampOut,Dark,lad,after 0.2..0.4 within 2 then resume,lad_match,0.5,Crouching,Crouching,match,,\r\n"));
    assert!(list.contains("Blackout,Bell,Doorbell,Bell,boss,within 2 then resume,,"));
    folder.write("shoot.csv", list.replacen("Note\r", "Note,Take\r", 1));
    folder.run("export shoot main.say -o shoot.csv").fails(1, "would be lost");
}
