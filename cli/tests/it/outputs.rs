//! No command destroys work.

use crate::support::{Folder, Run, SCRIPT};

/// Each way to write a file, by the kind that it writes. `@` stands for its name.
const WRITERS: [(&str, &str); 12] = [
    ("database", "build main.say -o @.svg"),
    ("depfile", "build main.say -o a.saydb --depfile @.svg"),
    ("log", "play main.say --file idle.play --record @.svg"),
    ("save", "play main.say --file save.play"),
    ("baseline", "check main.say --write-baseline @.svg"),
    ("chart", "simulate main.say --length 10 -o @.svg"),
    ("export", "export strings main.say --language fr --as csv -o @.svg"),
    ("export", "export strings main.say --language fr --as xlsx -o @.svg"),
    ("call sheets", "export call-sheets main.say --as csv -o @.svg"),
    ("call sheets", "export call-sheets main.say --as xlsx -o @.svg"),
    ("export", "export graph main.say --as dot -o @.svg"),
    ("export", "export graph main.say --as mermaid -o @.svg"),
];

/// Writes `NAME.svg`, since only `simulate` insists on an ending.
fn write(folder: &Folder, command: &str, name: &str) -> Run {
    folder.write("idle.play", "speaker al").write("save.play", format!("save {name}.svg"));
    folder.run(&command.replace('@', name))
}

#[test]
fn an_output_replaces_only_its_own_kind() {
    let folder = Folder::new();
    let mut olds = vec![
        ("script", SCRIPT.into()),
        ("sheet", b"Id,Text,Concept,Speaker\na,A,Hit,bea\n".to_vec()),
        ("workbook", include_bytes!("../../../compiler/tests/it/sheets/libreoffice.xlsx").to_vec()),
        ("makefile", b"all: a.saydb\n".to_vec()),
        (
            "drawing",
            b"<svg xmlns=\"http://www.w3.org/2000/svg\">\n<title>Map</title></svg>".to_vec(),
        ),
        ("graph", b"digraph {\n  a -> b\n}\n".to_vec()),
    ];
    for (kind, command) in WRITERS {
        write(folder.write("out.svg", ""), command, "out").ok();
        olds.push((kind, folder.read("out.svg")));
    }
    for (kind, command) in WRITERS {
        for (old_kind, old) in &olds {
            let run = write(folder.write("out.svg", old), command, "out");
            if kind == *old_kind || (kind, *old_kind) == ("call sheets", "export") {
                run.ok();
            } else {
                run.fails(1, "so it will not be replaced");
                assert!(folder.read("out.svg") == *old, "{command} over a {old_kind}");
            }
        }
    }
}

#[test]
fn not_even_an_empty_source_is_replaced() {
    let folder = Folder::new();
    folder.write("main.say", format!("include more.say\n{SCRIPT}")).write("more.say", "");
    folder.write("in/x", "").write("idle.play", "").write("save.play", "save in/../more.say");
    for (_, command) in WRITERS.into_iter().filter(|&(kind, _)| kind != "chart") {
        let run = folder.run(&command.replace("@.svg", "in/../more.say"));
        assert!(run.status != 0 && run.err.contains("is being read"), "{command}: {}", run.err);
        assert!(folder.read("more.say").is_empty());
    }
    folder.run("build main.say -o base.saydb").ok();
    folder
        .write("mod.say", "")
        .run("build mod.say --base base.saydb -o base.saydb")
        .fails(2, "read");
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = Folder::new();
    folder.write("in/x", "");
    folder.run("build main.say -o a.saydb --depfile in/../a.saydb").fails(2, "two outputs");
    folder.run("build main.say -o a.saydb --depfile main.say").fails(2, "being read");
    assert!(!folder.path("a.saydb").exists());
    folder
        .write("a.play", "save a.sav")
        .run("play --file a.play --record a.sav")
        .fails(1, "not a log");
    folder.play("load a.sav").ok();
}

#[test]
fn a_log_that_cannot_be_written_is_refused_before_the_session() {
    let folder = Folder::new();
    folder.write("a.play", "speaker al\nsay al Hit\nsave a.sav").write("in/notes", "Act two");
    for (log, status, cause) in [
        ("in/notes", 1, "not a log"),
        ("a.play", 2, "being read"),
        ("main.say", 2, "being read"),
        ("in", 1, "cannot write it"),
        ("nowhere/a.saylog", 1, "cannot write it: there is no folder nowhere"),
    ] {
        let run = folder.run(&format!("play main.say a.play --record {log}"));
        assert!(run.out.is_empty() && !folder.path("a.sav").exists(), "{log}: {}", run.out);
        run.fails(status, cause);
    }
    folder.run("play main.say a.play --record in/a.saylog").ok();
    assert_eq!(folder.path("in").read_dir().unwrap().count(), 2);
}

#[test]
fn call_sheets_are_all_written_or_none() {
    let folder = Folder::new();
    folder.write("cast/bea.csv", "Day,Fee\nMonday,200\n");
    folder.run("export call-sheets main.say -o cast --split").fails(1, "bea.csv: it is not one");
    assert!(!folder.path("cast/anyone.csv").exists());
}

#[test]
fn the_record_of_a_session_is_not_replaced_by_other_lines_or_words() {
    let folder = Folder::new();
    folder.write("cast.csv", "Actor,Character\nAnn,bea");
    let export = |to: &str| folder.run(&format!("export call-sheets main.say {to}"));
    let records = [("a.xlsx", "a.xlsx"), ("a.csv", "a.csv"), ("all --split", "all/Ann.csv")];
    for (to, file) in records {
        let to = format!("--cast cast.csv -o {to}");
        folder.write("main.say", SCRIPT);
        export(&to).ok();
        folder.write("main.say", SCRIPT.replace("\"Ow.\"", "\"Ow.\" note \"Loud\""));
        export(&to).ok();
        let record = folder.read(file);
        for (script, id) in [
            (SCRIPT.replace("Ow.", "Ouch!"), "ouch_01"),
            (SCRIPT.replace("\"Ow.\"", "\"Ow.\" status cut"), "ouch_01"),
            (format!("{SCRIPT} rule New {{ concept New line new \"Oh.\" }}"), "new"),
        ] {
            folder.write("main.say", script);
            export(&to).fails(1, &format!("differ in 1 line ({id}), so it will not be replaced"));
        }
        export(&format!("-o {file}")).fails(1, "choose another name, or delete it");
        assert!(folder.read(file) == record);
    }

    export("-o plain.csv").ok();
    folder.write("main.say", SCRIPT);
    export("-o plain.csv").fails(0, "replaced call sheets that differ in 1 line (new)");
    export("-o plain.csv").ok();
}

#[test]
#[cfg(unix)]
fn a_link_is_the_file_that_it_leads_to() {
    let folder = Folder::new();
    let link = |name, target| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    link("notes.svg", "notes.txt");
    folder.write("notes.txt", "Ideas for act two");
    for (_, command) in WRITERS {
        write(&folder, command, "notes").fails(1, "so it will not be replaced");
    }
    assert_eq!(folder.read("notes.txt"), b"Ideas for act two");

    link("ahead.saydb", "b.saydb");
    folder.run("build main.say -o ahead.saydb --depfile b.saydb").fails(2, "two outputs");
    folder.run("build main.say -o ahead.saydb").ok();
    assert!(folder.path("ahead.saydb").is_symlink() && folder.path("b.saydb").is_file());
    link("script.saydb", "other.say");
    folder
        .write("other.say", SCRIPT)
        .run("build main.say -o script.saydb")
        .fails(1, "not a database");
    link("loop", "loop");
    folder.run("build main.say -o loop").fails(1, "cannot write it");
}

#[test]
fn exporting_again_keeps_translations_and_says_which_need_a_look() {
    let folder = Folder::new();
    folder.run("export strings main.say -o fr.csv").ok();
    let text = || String::from_utf8(folder.read("fr.csv")).unwrap();
    let translated = text().replace("Ow.,,", "Ow.,Aïe.,").replace("No more.,,", "No more.,Assez.,");
    folder.write("fr.csv", &translated).run("export strings main.say -o fr.csv").ok();
    assert_eq!(text(), translated);
    folder.run("export call-sheets main.say -o fr.csv").fails(1, "translators have filled in");

    folder.write("main.say", SCRIPT.replace("Ow.", "Ouch!").replace("down_01", "down_02"));
    let run = folder.run("export strings main.say -o fr.csv");
    assert!(run.err.contains("\"Translated from\": ouch_01\n"), "{}", run.err);
    run.fails(0, "1 row kept at the end, with no line in the script: down_01");
    assert!(text().contains("ouch_01,Ouch!,Aïe.,") && text().contains("down_01,No more.,Assez.,"));
}

#[test]
fn exporting_again_says_which_texts_it_replaced() {
    let folder = Folder::new();
    folder.write("de.csv", "Id,Text,Translation\nouch_01,Aua.,\n");
    folder.run("export strings main.say -o de.csv").fails(0, "\"Replaced text\": ouch_01\n");
    assert!(String::from_utf8(folder.read("de.csv")).unwrap().contains(",Aua.\r\n"));
}

#[test]
fn a_write_clears_away_the_drafts_of_killed_runs_and_no_others() {
    let folder = Folder::new();
    let names = [".sayso-7-0.tmp", ".sayso-8-0.tmp", ".sayso-notes.tmp"];
    names.iter().for_each(|name| _ = folder.write(name, "half"));
    let in_use = std::fs::File::options().write(true).open(folder.path(names[1])).unwrap();
    in_use.lock().unwrap();
    folder.run("build main.say -o a.saydb").ok();
    assert_eq!(names.map(|name| folder.path(name).exists()), [false, true, true]);
}
