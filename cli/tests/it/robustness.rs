//! Files as people save them, hostile text, full disks and closed pipes.

use crate::support::{Folder, Run};
use std::fs::File;

const ACCENTED: &str =
    "rule Café { concept Olé criteria who=zoë drink=\"café noir\" line c \"Voilà.\" }";

/// `text`, which has only Latin-1 letters, as different editors would save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let curled = |open: char, close: char| {
        let pieces = text.split('"').zip([open, close].into_iter().cycle());
        let mut curled: String =
            pieces.flat_map(|(piece, quote)| piece.chars().chain([quote])).collect();
        curled.pop();
        curled
    };
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        text.into(),
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        curled('\u{93}', '\u{94}').chars().map(|c| c as u8).collect(),
        curled('“', '”').into(),
        curled('„', '“').into(),
        curled('‘', '’').into(),
        text.replace('\n', "\r").into(),
        format!("\n \n{}", text.replace('\n', " \t\u{a0}\n\n")).into(),
        text.trim_end().into(),
    ]
}

/// What keeps a Windows-1252 file from being warned about.
fn encoding_flag(saved: &[u8]) -> &'static str {
    let is_utf = saved.contains(&0) || str::from_utf8(saved).is_ok();
    if is_utf { "" } else { " --encoding windows-1252" }
}

#[test]
fn a_play_file_or_a_pipe_means_the_same_however_it_was_saved() {
    let folder = Folder::new();
    folder.write("scène un/règles.say", ACCENTED);
    let commands = "mount scène un/règles.say\nspeaker zoë // she\nsay zoë Olé drink=\"café noir\"\nexpect zoë Café\n";
    for saved in as_saved(commands) {
        folder.write("a.play", &saved);
        let play = format!("play{}", encoding_flag(&saved));
        let piped =
            Run::of(folder.command(&play).stdin(File::open(folder.path("a.play")).unwrap()));
        for run in [folder.run(&format!("{play} --file a.play")), piped] {
            assert_eq!(run.ok(), "   0.0  zoë: Voilà.  [Café]\n", "{saved:?}");
        }
    }
}

#[test]
fn a_query_file_means_the_same_however_it_was_saved() {
    let folder = Folder::new();
    folder.write("main.say", ACCENTED);
    for saved in as_saved("concept=Olé\twho=zoë\tdrink=\"café noir\"\nconcept=Olé\n") {
        let query = format!("query main.say --file q.tsv --ties{}", encoding_flag(&saved));
        let run = folder.write("q.tsv", &saved).run(&query);
        assert_eq!(run.ok(), "3\tcafé\n0\t\n", "{saved:?}");
    }
}

#[test]
fn no_command_passes_control_codes_on() {
    let folder = Folder::new();
    let text = "a\u{1b}[2J\u{9b}\u{7}\u{202e}z";
    let script = format!("#include \"{text}.txt\"\ncriterion C concept Hit required
        response G {{ speak \"{text}\" // {text}\n}}\nrule \"R{text}\" {{ criteria C\n response G }}");
    folder.write("main.txt", script.split_once('\n').unwrap().1).write("bad.txt", &script);
    let commands = format!(
        "note {text}\nspeaker \"{text}\" k=\"{text}\"\nsay \"{text}\" Hit\nfacts\nspeakers\nexplain\nmoments\n"
    );
    folder
        .write("a.play", &commands)
        .write("bad.play", text)
        .write("q.tsv", format!("concept=Hit\n{text}"));
    for command in [
        "play main.txt --file a.play --details --record a.log",
        "play main.txt --file bad.play",
        "replay a.log main.txt",
        "replay a.log main.txt --at 0",
        "coverage main.txt a.log --often 0",
        "query main.txt --file q.tsv --ties",
        "query main.txt concept=Hit",
        "explain main.txt concept=Hit",
        "build bad.txt -o a.saydb",
    ] {
        for format in ["text", "json"] {
            let run = folder.run(&format!("{command} --format {format}"));
            let shown = run.out + &run.err;
            let steers = |c: char| c == '\u{202e}' || (c.is_control() && c != '\n' && c != '\t');
            assert!(
                shown.to_lowercase().contains("[2j") && !shown.contains(steers),
                "{command}: {shown:?}"
            );
        }
    }
    let answer = folder.run("query main.txt concept=Hit --format json").json();
    assert_eq!(answer[0]["rule"], format!("R{text}"));
}

const PRINTING: [&str; 6] = [
    "query main.say concept=Hit",
    "explain main.say concept=Hit",
    "info main.say",
    "play main.say --file a.play",
    "coverage main.say a.play",
    "completions zsh",
];

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let folder = Folder::new();
    folder.write("a.play", "speaker al\nsay al Hit");
    for command in PRINTING {
        let (_, closed) = std::io::pipe().unwrap();
        Run::of(folder.command(command).stdout(closed)).ok();
    }
    let (_, closed) = std::io::pipe().unwrap();
    assert_eq!(Run::of(folder.command("info absent.say").stderr(closed)).status, 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    folder.write("a.play", "speaker al\nsay al Hit");
    for command in PRINTING {
        let full = File::options().write(true).open("/dev/full").unwrap();
        Run::of(folder.command(command).stdout(full)).fails(1, "cannot write the results");
    }
    folder.run("build main.say -o /dev/full").fails(1, "/dev/full: cannot write it");
    folder.run("play main.say --file a.play --record /dev/full").fails(1, "cannot write it");
    folder.play("save /dev/full").fails(1, "cannot write it");
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_or_is_killed_leaves_the_old_file_whole() {
    let folder = Folder::new();
    for (on_limit, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        folder.write("a.saydb", "old");
        let script =
            format!("{on_limit} ulimit -c 0; ulimit -f 1; exec \"$0\" build main.say -o a.saydb");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_sayso")]).current_dir(folder.path(""));
        assert_eq!(shell.output().unwrap().status.code(), status);
        assert_eq!(folder.read("a.saydb"), b"old");
    }
}

#[test]
#[cfg(unix)]
fn rebuilding_leaves_an_open_database_as_it_was() {
    let folder = Folder::new();
    folder.run("build main.say -o a.saydb").ok();
    std::os::unix::fs::symlink("a.saydb", folder.path("link.saydb")).unwrap();
    let (old, mut open) = (folder.read("a.saydb"), File::open(folder.path("a.saydb")).unwrap());
    folder.run("build main.say -o link.saydb --strip").ok();
    let mut seen = Vec::new();
    std::io::Read::read_to_end(&mut open, &mut seen).unwrap();
    assert!(seen == old && folder.read("a.saydb") != old && folder.path("link.saydb").is_symlink());
}

#[test]
fn a_typed_value_means_what_it_seems_to_or_gets_a_warning() {
    let folder = Folder::new();
    folder.write("main.say", ACCENTED.replace("line c", "criteria debt<0 line c"));
    let facts = |who: &str, drink: &str, debt: &str| {
        format!("who={who}\tdrink=\"{drink}\"\tdebt=\"{debt}\"")
    };
    let runs = |facts: String| {
        folder.write("q.tsv", format!("\n\u{feff}concept=Olé\t{facts}"));
        let typed = facts.split('\t');
        [
            folder.run("query main.say --file q.tsv"),
            Run::of(folder.command("query main.say concept=Olé").args(typed)),
            folder.play(&format!("speaker al\nsay al Olé {facts}")),
        ]
    };
    for run in runs(facts("zoë", "café\u{a0}noir", "−2.5")) {
        assert!(run.ok().contains("Voilà."));
    }
    for run in runs(facts("ZOË", "café noir", "-1")) {
        run.fails(0, "\"ZOË\" is not \"zoë\": letter case");
    }
    folder.play("speaker ZOË").fails(0, "is not \"zoë\"");
    for grouped in ["-1 500", "-1\u{202f}500.5", "-12'500", "-1,250,000"] {
        for run in runs(facts("zoë", "café noir", grouped)) {
            run.fails(0, "is not a number; write its digits together");
        }
    }
    for run in runs(facts("zoe\u{308}", "cafe\u{301} noir", "-1")) {
        assert!(run.ok().contains("Voilà."));
    }
    for (debt, advice) in
        [("-5%", "only its digits"), ("-5 €", "only its"), ("-5\u{1b}[0m", "control code")]
    {
        for run in runs(facts("zoë", "café noir", debt)) {
            run.fails(0, advice);
        }
    }
    for name in ["2fort", "10:30", "\"1 2 3\"", "2024-01-02"] {
        for run in runs(facts(name, "café noir", "-1")) {
            assert_eq!((run.status, &*run.err), (0, ""));
        }
    }
    for run in runs("**debt=-1".into()) {
        run.fails(0, "no rule tests \"**debt\"");
    }
    for (line, advice) in [("who=zoë debt=-1", "a tab before"), ("debt=-1 // owes", "its own")] {
        folder.write("q.tsv", format!("concept=Olé\t{line}"));
        folder.run("query main.say --file q.tsv").fails(0, advice);
    }
    folder.write("q.tsv", "concept=Olé\tde bt=-1");
    folder.run("query main.say --file q.tsv").fails(0, "did you mean \"debt\"?");
}

#[test]
fn an_accent_is_the_same_with_its_letter_or_apart_from_it() {
    let apart = |text: &str| text.replace('é', "e\u{301}").replace('ë', "e\u{308}");
    let script = "rule Café { concept Olé criteria who=zoë été=1 line c \"Un café.\" }";
    let commands = "speaker zoë été=1\nsay zoë Olé\nexpect zoë Café saying \"Un café.\"";
    let query = "concept=Olé\twho=zoë\tété=1";
    let folder = Folder::new();
    for (script, commands, query) in [
        (script.into(), apart(commands), apart(query)),
        (script.into(), commands.replace("say zoë", &apart("say zoë")), query.into()),
        (apart(script), commands.into(), query.into()),
    ] {
        folder.write("main.say", script).write("q.tsv", query).play(&commands).ok();
        assert!(folder.run("query main.say --file q.tsv --ties").ok().starts_with("3\t"));
    }
}
