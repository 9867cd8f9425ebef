//! Quests and the director, as a writer meets them: the samples, the manual and the commands.

use crate::manual::{copy_of, examples, page};
use crate::support::{Folder, repository};

fn samples() -> Folder {
    copy_of(&repository().join("examples/story"))
}

fn assert_clean(folder: &Folder, script: &str) {
    let run = folder.run(&format!("check {script} --all"));
    assert_eq!((run.status, run.out + &run.err), (0, "no findings\n".into()));
}

#[test]
fn the_samples_are_clean_and_pass_with_any_seed() {
    let folder = samples();
    for (sample, line) in [("dragon", "mira: Paid, and not"), ("director", "Break's over.")] {
        assert_clean(&folder, &format!("{sample}.say"));
        for seed in 0..5 {
            assert!(
                folder.run(&format!("play --file {sample}.play --seed {seed}")).ok().contains(line)
            );
        }
    }
}

#[test]
fn the_manuals_scripts_are_clean() {
    for script in [examples("quests.md", "say"), examples("director.md", "say")].concat() {
        assert_clean(Folder::new().write("a.say", script), "a.say");
    }
}

#[test]
fn the_quest_manual_plays_as_shown() {
    let [script, play, shown] =
        ["say", "play", "text"].map(|language| examples("quests.md", language).remove(0));
    assert_eq!(
        Folder::new()
            .write("rats.say", script)
            .write("a.play", play)
            .run("play --file a.play")
            .ok(),
        shown
    );
}

#[test]
fn the_director_manual_simulates_and_plays_as_shown() {
    let [script, command, shown, play, level] = ["say", "sh", "text", "play", "level"]
        .map(|language| examples("director.md", language).remove(0));
    let folder = Folder::new();
    folder.write("town.say", script).write("a.play", play).write("a.level", level);
    assert_eq!(folder.run(command.trim_start_matches("sayso")).ok(), shown);
    assert!(folder.read("pacing.svg") == page("pacing.svg").as_bytes());
    folder.run("play --file a.play").ok();
    assert_eq!(folder.run("simulate --level a.level --format json").json()[0]["finished"], true);

    folder.write("defaults.say", &examples("director.md", "say")[1]);
    assert_eq!(folder.run("simulate defaults.say").ok(), folder.run("simulate").ok());
}

#[test]
fn a_save_from_a_play_file_loads_and_is_explained() {
    let play = "event Killed victim=dragon\nsave a.save\nevent Talked with=elder
        expect journal dragon_job dragon_slain\nload a.save\nexpect journal\nexpect quest Dragon.Slay early";
    let folder = samples();
    folder.write("a.play", play).run("play dragon.say --file a.play").ok();
    for (command, part) in [
        ("explain dragon.say --quest Dragon --save a.save", "Slay: early, and waiting for TakeJob"),
        ("explain dragon.say --quest Dragon", "Slay: waiting for TakeJob"),
        ("export quests dragon.say --quest Gem --as mermaid", "quest Gem<br>The Stolen Ember"),
    ] {
        assert!(folder.run(command).ok().contains(part), "{command}");
    }
}

#[test]
fn a_line_that_a_quest_raised_can_be_explained_afterwards() {
    let play = "speaker mira\nevent Talked with=elder\nwait\nwhy Slain";
    let shown = samples().write("a.play", play).run("play dragon.say --file a.play").ok();
    assert!(
        shown.contains("PointSucceeded, asked of mira") && shown.contains("TakeJob"),
        "{shown}"
    );
}

#[test]
fn mistakes_in_commands_name_their_cause() {
    let folder = samples();
    folder
        .write("island.level", "start 0\nexit 1\nlink 0 1 5\nlink 7 8 5")
        .write("slip.level", "start 0\n\nlink 0 one 5");
    for (arguments, status, cause) in [
        (
            "simulate --level island.level",
            1,
            "island.level: the level is disconnected: no links lead from its start to area 7",
        ),
        (
            "simulate --level slip.level",
            1,
            "slip.level:3:8: an area's number belongs here, not \"one\"",
        ),
        ("simulate --players 0", 2, "the team is empty"),
        ("simulate dragon.say -o dragon.say", 2, "does not end in .svg"),
        ("explain dragon.say --quest Dragn", 1, "did you mean \"Dragon\"?"),
    ] {
        folder.run(arguments).fails(status, cause);
    }
}

#[test]
fn mistakes_in_play_files_name_their_cause() {
    let folder = samples();
    for (commands, status, cause) in [
        (
            "expect quest Dragon active",
            1,
            "expected Dragon to be active, but its status is waiting",
        ),
        ("expect quest Dragon.Sley waiting", 1, "did you mean \"Slay\"?"),
        ("expect journal dragon_job", 1, "but it is empty"),
        ("event Kiled victim=dragon", 0, "did you mean \"Killed\"?"),
        ("director hurt all 5", 1, "the director has not been started"),
        ("speaker a\ndirector start a\nexpect phase Relax", 1, "but it is BuildUp"),
        ("speaker a\nspeaker b\ndirector start a\ndirector down b", 1, "b is not in the team"),
    ] {
        folder.write("a.play", commands).run("play dragon.say --file a.play").fails(status, cause);
    }
}

#[test]
fn quests_and_the_director_go_on_from_files_of_format_1() {
    let folder = copy_of(&repository().join("cli/tests/fixtures/format-1"));
    assert!(folder.run("play --file opens.play").ok().contains("(quest Dragon: succeeded)"));
}
