//! The sample and the manual's examples do what they say.

use crate::support::{Folder, Run, repository};
use std::fs;
use std::path::{Path, PathBuf};

pub fn page(name: &str) -> String {
    fs::read_to_string(repository().join("docs").join(name)).unwrap().replace("\r\n", "\n")
}

/// Each fenced block's language and contents.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// A page's blocks in one language.
pub fn examples(name: &str, language: &str) -> Vec<String> {
    blocks(&page(name)).filter(|block| block.0 == language).map(|block| block.1.into()).collect()
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// A copy, since play files may save.
pub fn copy_of(original: &Path) -> Folder {
    let folder = Folder::new();
    for path in files_under(original) {
        folder.write(
            path.strip_prefix(original).unwrap().to_str().unwrap(),
            fs::read(&path).unwrap(),
        );
    }
    folder
}

#[test]
fn every_play_file_among_the_examples_passes() {
    let folder = copy_of(&repository().join("examples"));
    let mut plays = files_under(&folder.path(""));
    plays.retain(|path| path.extension().is_some_and(|ending| ending == "play"));
    assert!(plays.len() >= 4);
    for path in plays {
        assert_ne!(Run::of(folder.command("play --file").arg(&path)).ok(), "", "{path:?}");
    }
}

#[test]
fn the_sample_is_clean() {
    let run = copy_of(&repository().join("examples/piano")).run("check piano.say --all");
    assert_eq!((run.status, run.out + &run.err), (0, "no findings\n".into()));
}

#[test]
fn the_writers_guide_shows_what_is_heard() {
    assert!(check_transcripts("writers-guide.md") > 10);
}

/// Plays each script of a page, and counts them.
pub fn check_transcripts(name: &str) -> usize {
    let (guide, folder, mut transcripts) = (page(name), Folder::new(), 0);
    for (language, contents) in blocks(&guide) {
        match language {
            "say" | "play" => _ = folder.write(&format!("main.{language}"), contents),
            "text" => {
                assert_eq!(folder.run("play main.say --file main.play").ok(), contents);
                transcripts += 1;
            }
            _ => {}
        }
    }
    assert_eq!(transcripts, blocks(&guide).filter(|(language, _)| *language == "play").count());
    transcripts
}

#[test]
fn the_references_examples_print_what_is_shown() {
    let (reference, folder) = (page("cli.md"), copy_of(&repository().join("examples/piano")));
    let sessions = blocks(&reference).filter(|(language, _)| *language == "console");
    let examples: Vec<_> = sessions.flat_map(|(_, text)| text.split("$ sayso ").skip(1)).collect();
    assert!(examples.len() > 10);
    for (command, shown) in examples.iter().map(|example| example.split_once('\n').unwrap()) {
        let printed = folder.run(command).ok().replace("inn\\", "inn/");
        match shown.split_once("...\n") {
            Some((start, end)) => {
                assert!(printed.starts_with(start) && printed.ends_with(end), "{printed}")
            }
            None => assert_eq!(printed, shown),
        }
    }
}

#[test]
fn the_reference_has_every_play_command_and_flag() {
    let (reference, folder) = (page("cli.md").replace("\\|", "|"), Folder::new());
    let help = folder.write("a.play", "help").run("play a.play --format json").json();
    // The story's commands follow `quit`, and have pages of their own.
    for form in help.iter().map(|it| it["form"].as_str().unwrap()).take_while(|&it| it != "quit") {
        assert!(reference.contains(&format!("`{form}`")), "{form}");
    }
    for command in ["play", "build", "query", "explain", "replay", "coverage", "info"] {
        let usage = folder.run(&format!("{command} -h")).ok();
        for flag in usage
            .lines()
            .filter_map(|line| line.trim().split(' ').next().filter(|it| it.starts_with("--")))
        {
            assert!(reference.contains(flag), "{command} {flag}");
        }
    }
}

#[test]
fn the_readmes_rules_say_what_it_shows() {
    let readme = page("../README.md");
    let block = |language| blocks(&readme).find(|block| block.0 == language).unwrap().1;
    let folder = Folder::new();
    folder.write("main.say", block("say"));
    let commands = "speaker odo\nspeaker marge\nsay odo OnHit carrying=piano\nwait\n";
    assert_eq!(folder.play(commands).ok(), block("text"));
}
