//! `--encoding`, and the warning without it.

use crate::support::{Folder, Run};
use std::fs::File;

/// `text` in Windows-1251, which has the Russian letters in order from 0xC0.
fn cyrillic(text: &str) -> Vec<u8> {
    text.chars()
        .map(|c| if c.is_ascii() { c as u8 } else { (c as u32 - 'А' as u32 + 0xc0) as u8 })
        .collect()
}

const RULES: &str = "rule R { concept Зов line a \"Иду\" }";

#[test]
fn a_guessed_encoding_is_a_warning_that_no_build_fails_on() {
    let folder = Folder::new();
    folder.write("a.say", cyrillic(RULES));
    let guessed = folder.run("build a.say -o a.saydb --deny-warnings");
    assert!(guessed.err.contains("a.say:1:18: warning") && guessed.err.contains("--encoding"));
    assert!(guessed.status == 0 && guessed.out.contains("1 warning"));
    assert!(folder.run("export strings a.say").err.contains("[unknown-encoding]"));
    assert!(folder.run("export strings a.say --encoding cp1251").ok().contains("a,Иду"));
    assert_eq!(folder.run("check a.say --encoding cp1251").ok(), "no findings\n");
    folder
        .run("build a.say -o a.saydb --deny-warnings --encoding utf-8")
        .fails(1, "wrong-encoding");
    folder.run("check a.say --encoding runic").fails(2, "no such encoding");
}

#[test]
fn play_query_and_level_files_are_decoded_as_sources_are() {
    let folder = Folder::new();
    folder.write("a.say", format!("{RULES}\ndirector {{ cache еда 1..1 }}"));
    folder.write("a.play", cyrillic("// Сцена\nspeaker b // он\nsay b Зов\n"));
    folder.write("a.tsv", cyrillic("// Сцена\n\nconcept=Зов\n"));
    folder.write("a.level", cyrillic("start 0\nexit 1\ncache еда 1\nlink 0 1 50\n"));
    let piped = |flag: &str| {
        let file = File::open(folder.path("a.play")).unwrap();
        Run::of(folder.command(&format!("play a.say{flag}")).stdin(file))
    };
    let runs = |flag: &str| {
        let commands = [
            "play a.say --file a.play",
            "query a.say --file a.tsv",
            "simulate a.say --level a.level",
        ];
        commands.map(|it| folder.run(&format!("{it}{flag}"))).into_iter().chain([piped(flag)])
    };
    for (run, file) in runs("").zip(["a.play", "a.tsv", "a.level", "standard input"]) {
        let warning = run.err.lines().find(|line| line.ends_with("[unknown-encoding]"));
        assert!(warning.is_some_and(|it| it.starts_with(&format!("{file}:3:"))), "{}", run.err);
    }
    for (run, said) in runs(" --encoding windows-1251").zip(["Иду", "R", "finished", "Иду"]) {
        assert_eq!(run.err, "");
        assert!(run.out.contains(said), "{}", run.out);
    }
}
