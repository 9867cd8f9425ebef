//! `sayso.toml`.

use crate::manual::{blocks, copy_of, page};
use crate::support::{Folder, Run, repository};

/// Only the region uses `Tired` and answers `Moor`.
fn harbour() -> Folder {
    let folder = Folder::new();
    folder
        .write("sayso.toml", "entry = 'rules/town.say'\nregions = ['rules/docks.say']\n")
        .write("rules/town.say", "include barks.say\ncriterion Wet weather=rain\ncriterion Tired energy<1")
        .write("rules/barks.say", "rule Hi { concept Greet criteria Wet line hi \"Hi.\" then self Moor }")
        .write("rules/docks.say", "rule Tie { concept Moor criteria Tired line tie \"Tied.\" }")
        .write("plays/a.play", "seed 1\nspeaker ada energy=0\nsay ada Greet weather=rain\nwait\nexpect ada Hi\nexpect ada Tie");
    folder
}

#[test]
fn every_command_works_with_no_source_from_any_folder() {
    let folder = harbour();
    let run = |arguments| Run::of(folder.command(arguments).current_dir(folder.path("plays"))).ok();
    for (arguments, shown) in [
        ("check --all", "no findings"),
        ("build", "docks.saydb: 1 rule"),
        ("query concept=Moor energy=0", "Tie"),
        ("explain --rule Hi", "Wet"),
        ("play a.play --record a.saylog", "Tied."),
        ("replay a.saylog", "Replayed 2 lines exactly"),
        ("coverage", "Heard 2 of 2 rules"),
        ("coverage a.saylog", "Heard 2 of 2 rules"),
        ("info", "town"),
        ("ids", "docks.say"),
        ("export strings", "Hi."),
        ("export header", "Greet"),
        ("simulate --length 100", "peak"),
    ] {
        let printed = run(arguments);
        assert!(printed.contains(shown), "{arguments}: {printed}");
    }
    assert!(
        folder
            .run("query build/town.saydb build/docks.saydb concept=Moor energy=0")
            .ok()
            .contains("Tie")
    );
    assert!(folder.run("build rules/docks.say -o d.saydb").ok().contains("1 rule"));
}

#[test]
fn one_file_is_checked_as_part_of_its_project() {
    let folder = harbour();
    assert_eq!(folder.run("check rules/barks.say").ok(), "no findings\n");
    folder.write(
        "rules/docks.say",
        "rule Tie { concept Moor criteria Tired energy>2 line tie \"Tied.\" }",
    );
    assert_eq!(folder.run("check rules/barks.say").ok(), "no findings\n");
    for arguments in ["check", "check rules/docks.say"] {
        let run = folder.run(arguments);
        assert!(run.status == 1 && run.out.contains("0 errors, 1 warning, 0 notes"), "{}", run.out);
    }
    folder.run("check --write-baseline known.txt").ok();
    assert_eq!(folder.run("check --baseline known.txt").ok(), "no findings; 1 in the baseline\n");

    folder.write("rules/town.say", "include barks.say\ncriterion Tired energy<1");
    let run = folder.run("check rules/docks.say");
    assert!(
        run.out.contains("no criterion is called \"Wet\"") && run.out.contains("1 error"),
        "{}",
        run.out
    );
    folder.run("check main.say").fails(0, "nothing in sayso.toml includes main.say");
}

#[test]
fn memory_that_only_a_region_writes_is_written() {
    let folder = harbour();
    folder
        .write(
            "rules/town.say",
            "memory moored default 0\nrule A { concept A criteria moored=1 line a \"A.\" }",
        )
        .write("rules/docks.say", "rule B { concept B line b \"B.\" remember moored:=1 }");
    assert_eq!(folder.run("check").ok(), "no findings\n");
    assert!(
        folder
            .write("sayso.toml", "entry = 'rules/town.say'")
            .run("check")
            .out
            .contains("never-written")
    );
}

#[test]
fn an_add_on_is_a_project_and_a_rename_leaves_its_game_alone() {
    let folder = Folder::new();
    folder
        .write("sayso.toml", "entry = 'all.say'\nsearch-paths = ['mod', 'game']")
        .write("game/all.say", "include ada.say\ncriterion Wet weather=rain")
        .write("game/ada.say", "rule Hi { concept Greet criteria Wet line hi \"Hi.\" }")
        .write("mod/ada.say", "rule Arr { concept Greet criteria Wet line hi \"Arr.\" }");
    assert!(folder.run("query concept=Greet weather=rain").ok().contains("Arr."));
    assert_eq!(folder.run("check mod/ada.say").ok(), "no findings\n");
    folder.run("rename Wet Damp").fails(1, "all.say:2: it is the game's file");
    folder.run("rename Arr Yarr").fails(0, "saved games");
}

#[test]
fn flags_win_over_the_file() {
    let folder = Folder::new();
    folder.write(
        "sayso.toml",
        "entry = 'main.say'\nfact-weights = { concept = 5 }\nlanguages = 'pseudo'",
    );
    assert!(folder.run("query concept=Hit").ok().contains("score 5"));
    assert!(folder.run("query concept=Hit --fact-weight concept=2").ok().contains("score 2"));
    assert!(folder.run("build").ok().contains(".saylang"));
    assert!(!folder.run("build main.say -o main.saydb").ok().contains(".saylang"));
}

#[test]
fn the_sample_and_a_new_project_have_one() {
    let piano = copy_of(&repository().join("examples/piano"));
    assert_eq!(piano.run("check barks.say --all").ok(), "no findings\n");
    assert!(piano.run("build").ok().contains("piano.fr.saylang"));
    let folder = Folder::new();
    folder.run("new inn").ok();
    assert_eq!(
        Run::of(folder.command("check").current_dir(folder.path("inn"))).ok(),
        "no findings\n"
    );
    folder.run("check").fails(2, "sayso.toml");
}

#[test]
fn mistakes_have_a_place_and_a_way_out() {
    let (folder, manual) = (Folder::new(), page("projects.md"));
    let shown = blocks(&manual).find(|block| block.0 == "text").unwrap().1;
    for (text, message) in [
        ("entyr = \"main.say\"", shown),
        ("entry = 'mian.say'", "did you mean \"main.say\"?"),
        ("", "there is no \"entry\""),
        ("entry = 'main.say'\ndialect = 'mapbas'", "did you mean \"mapbase\"?"),
        ("entry = 3", "sayso.toml:1:9: error: expected text in quotes"),
        ("entry = “main.say”", "curly quotes"),
        ("entry = \"rules\\main.say\"", "with / between"),
        ("entry = 'main.say'\nregions = ['main.say']", "2:11: error: two databases"),
        ("entry = 'main.say'\nregions = [{ entri = 'a.say' }]", "did you mean \"entry\"?"),
        ("entry = 'main.say'\nencoding = 'klingon'", "2:12: error: sayso knows no such encoding"),
        ("entry = 'main.say'\nfact-weights = { who = -1 }", "2:24: error: the weight must be"),
    ] {
        folder.write("sayso.toml", text).run("info").fails(1, message);
    }
    folder.write("sayso.toml", "entry = 'main.say'\nassets = 'audio'").run("info").ok();
    folder.run("check").fails(1, "sayso.toml:2:10: warning: there is no \"audio\"");
    for (key, _) in sayso_tools::project::KEYS {
        assert!(manual.contains(&format!("| `{key}` |")), "{key}");
    }
}
