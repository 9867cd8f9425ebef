//! `sayso simulate --bots`.

use crate::manual::{examples, page};
use crate::support::{Folder, repository};

fn sample() -> Folder {
    let folder = Folder::new();
    folder.write("bots.say", std::fs::read(repository().join("examples/bots/bots.say")).unwrap());
    folder
}

#[test]
fn the_manual_s_run_is_as_shown_and_its_log_replays() {
    let ([command, shown], folder) =
        (["sh", "text"].map(|it| examples("bots.md", it).remove(0)), sample());
    let command =
        command.lines().next().unwrap().trim_start_matches("sayso").replace("examples/bots/", "");
    assert_eq!(folder.run(&command).ok(), shown);
    assert!(folder.read("run.svg") == page("bots.svg").as_bytes());
    let replayed = folder.run("replay run.saylog bots.say").ok();
    assert!(
        replayed.contains(" exactly, ")
            && replayed.contains("The ferry leaves")
            && replayed.contains("suspends for Fight")
    );
    assert!(folder.run("coverage run.saylog bots.say").ok().contains("Some"));
}

#[test]
fn a_level_of_one_s_own_is_played_by_the_bots_that_are_named() {
    let folder = sample();
    folder
        .write("a.obj", &examples("bots.md", "obj")[0])
        .write("ceiling.obj", "v 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 3\n");
    folder.write("mute.say", "rule Wait { concept ShouldAdvance  line wait \"Wait.\" }");
    for _ in 0..2 {
        let run = folder.run("simulate bots.say --bots=ada,bo --level a.obj -o a.svg --record a.saylog --format json").json();
        assert_eq!(
            (&run[0]["finished"], run[0]["bots"].to_string()),
            (&true.into(), r#"["ada","bo"]"#.into())
        );
    }
    folder.write("slips.say", "rule A { concept Grabed  criteria who=bram  line a \"A\" }");
    let warnings = folder.run("simulate slips.say --bots=brm --level a.obj").err;
    assert!(
        warnings.contains(r#"never raise "Grabed"; did you mean "Grabbed"?"#)
            && warnings.contains(r#""brm" as who; did you mean "bram"?"#),
        "{warnings}"
    );
    for (arguments, status, cause) in [
        ("--level a.obj", 2, "a.obj is a level for bots; add --bots"),
        ("--bots a.obj", 2, "write --level a.obj"),
        ("--bots ada,bo", 2, "write --bots=ada,bo"),
        ("--bots=ada --players 2", 2, "--bots names 1, and --players is 2"),
        ("--bots --players 65", 2, "64 players at most"),
        ("--record a.saylog", 2, "--bots"),
        ("bots.say --bots --record bots.say", 2, "bots.say is being read"),
        (
            "mute.say --bots",
            1,
            "the line wait does not answer ShouldAdvance: it has no field answer=",
        ),
        ("--bots --level ceiling.obj", 1, "ceiling.obj: it has no floor that a person fits on"),
    ] {
        folder.run(&format!("simulate {arguments}")).fails(status, cause);
    }
}

#[test]
fn the_manual_s_rules_build_and_pass_a_concept_on() {
    let folder = Folder::new();
    let scripts = [examples("bots.md", "say"), examples("navigation.md", "say")].concat().concat();
    folder.write("a.say", scripts + "rule Ouch { concept OnHit  line ouch \"Ow.\" }");
    folder.run("simulate a.say --bots --skill 1 --record a.saylog").ok();
    assert!(folder.run("replay a.saylog a.say").ok().contains(": Ow."));
}
