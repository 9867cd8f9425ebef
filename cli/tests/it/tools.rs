//! `check`, `export`, and spreadsheets as sources.

use crate::support::{Folder, repository};

const DEAD: &str = "rule Dead { concept Hit criteria x=1 x=2 silence }\n";

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn warnings_fail_a_check_and_notes_do_not() {
    let folder = Folder::new();
    assert!(folder.run("check main.say").ok().ends_with("0 errors, 0 warnings, 2 notes\n"));
    let run = folder.write("a.say", DEAD).run("check a.say");
    assert_eq!((run.status, &*run.err), (1, ""));
    assert!(
        run.out.starts_with("a.say:1:6: warning: rule \"Dead\" can never match"),
        "{}",
        run.out
    );
    let allowed = folder.run("check a.say --allow misspelt,never-matches").ok();
    assert_eq!(allowed, "no findings; 1 left out as asked\n");
    folder.run("check a.say --allow never-match").fails(2, "did you mean \"never-matches\"");
    folder.run("build a.say -o a.saydb").ok();
    folder.run("check a.saydb").fails(1, "give its source");
}

#[test]
fn many_notes_are_counted_and_shown_on_request() {
    let spare: String = (0..11).map(|n| format!("criterion C{n} x={n}\n")).collect();
    let folder = Folder::new();
    folder.write("a.say", spare + "rule R { concept Hit silence }");
    let shown =
        |flags: &str| folder.run(&format!("check a.say {flags}")).ok().matches("note: ").count();
    assert_eq!(
        ["", "--all", "--only unused-criterion", "--only misspelt"].map(shown),
        [1, 11, 11, 0]
    );
    let objects = folder.run("check a.say --format json").json();
    assert_eq!((objects.len(), &objects[10]["line"]), (12, &11.into()));
    assert_eq!(objects[11]["codes"]["unused-criterion"], 11);
}

#[test]
fn a_baseline_leaves_only_new_findings_and_replaces_no_other_file() {
    let folder = Folder::new();
    let written = folder.write("a.say", DEAD).run("check a.say --write-baseline known.txt");
    assert_eq!(written.ok(), "known.txt: 1 finding\n");
    folder.write("a.say", format!("\n\n{DEAD}")).run("check a.say --baseline known.txt").ok();
    folder.write("a.say", format!("rule New {{ concept Hit then any Gone silence }}\n{DEAD}"));
    let run = folder.run("check a.say --baseline known.txt");
    assert!(run.status == 1 && run.out.contains("New") && !run.out.contains("Dead"), "{}", run.out);
    folder.run("check a.say --write-baseline main.say").fails(1, "not a baseline");
    assert_eq!(text(&folder, "main.say"), crate::support::SCRIPT);
}

#[test]
fn a_check_reads_the_assets_folder_and_the_schema() {
    let folder = Folder::new();
    folder.write("a.csv", "Id,Text,Concept,Criteria,Sound\na,A,Hit,,vo/a.wav\nb,B,Fall,,vo/b.wav");
    folder.write("audio/vo/a.wav", "").write("game.say", "fact concept one of Hit");
    let run = folder.run("check a.csv --assets audio --schema game.say");
    assert!(run.out.contains("no file \"vo/b.wav\"") && run.out.contains("the concept \"Fall\""));
    assert!(run.out.ends_with("2 warnings, 0 notes\n"), "{}", run.out);
    folder.run("check a.csv --assets nowhere").fails(1, "nowhere: cannot list it");
    folder.run("check a.csv --schema main.say").fails(1, "no schema");
}

#[test]
fn an_export_goes_where_it_is_told_and_never_over_a_source() {
    let folder = Folder::new();
    let printed = folder.run("export call-sheets main.say --actor bea").ok();
    assert!(
        printed.contains("bea,comfort_01,Lean on me.,Comfort,No more.,Comfort,\r\nanyone,ouch_01"),
        "{printed}"
    );
    let written = folder.run("export call-sheets main.say -o cast --split --format json").json();
    assert_eq!(written.iter().map(|file| file["count"].clone()).collect::<Vec<_>>(), [2, 1]);
    assert_eq!(text(&folder, "cast/bea.csv"), printed.split_once("anyone").unwrap().0);

    let sheet = "Id,Text,Concept,Speaker\na,A,Hit,bea";
    folder.write("bea.csv", sheet).run("export strings bea.csv -o bea.csv").fails(2, "being read");
    folder.run("export call-sheets bea.csv -o . --split").fails(2, "being read");
    assert_eq!(text(&folder, "bea.csv"), sheet);
    folder.run("export graph main.say -o talk.png").fails(2, ".dot or");
    folder.run("export strings main.say --as xlsx").fails(2, "-o");
    folder
        .write("bad.say", "rule {")
        .run("export strings bad.say -o out.csv")
        .fails(1, "bad.say:1");
    assert!(!folder.path("out.csv").exists());
}

#[test]
fn the_spreadsheet_manuals_commands_work_on_its_sheet() {
    let page = std::fs::read_to_string(repository().join("docs/spreadsheets.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Id"));
    let rows = table.take_while(|line| line.starts_with('|')).filter(|row| !row.contains("---"));
    let folder = Folder::new();
    folder.write("barks.csv", rows.map(|row| row.replace('|', ",") + "\n").collect::<String>());
    folder.write("audio/mira_ouch_01.wav", "RIFF");
    let commands = page.lines().filter_map(|line| line.strip_prefix("sayso ")).chain([
        "export call-sheets barks.csv -o session.xlsx",
        "export call-sheets barks.csv -o actors --split --as xlsx",
        "export call-sheets barks.csv -o mira.csv --actor mira --unrecorded --assets audio",
    ]);
    let printed: String = commands.map(|command| folder.run(command).ok()).collect();
    for said in [
        "feel my legs",
        "no findings",
        "session.xlsx: 4 lines",
        "tam.xlsx: 1 line",
        "mira.csv: 2 lines",
    ] {
        assert!(printed.contains(said), "{said}\n{printed}");
    }
    assert!(text(&folder, "talk.dot").contains("They're still on."));
    assert!(text(&folder, "talk.mmd").starts_with("flowchart"));
}

#[test]
fn check_and_play_put_a_point_of_no_return_at_the_same_time() {
    let script = r#"rule Tale { concept Tale
        beat { line tale "It was the winter that the mill froze solid, and so [!] we left town." } }
        rule Cough { concept Cough when busy interrupt line cough "Ahem." }
        rule Anyway { concept Rejoin line anyway "Anyway." }"#;
    let folder = Folder::new();
    let found = folder.write("main.say", script).run("check main.say").out;
    assert!(found.contains("comes about 1.6 s into its beat, or 3.5 s once it is"), "{found}");
    let tellings = |time: &str| {
        let commands = format!("speaker a\nspeaker b\nsay a Tale\nwait {time}\nsay b Cough\nwait");
        folder.play(&commands).ok().matches("[Tale]").count()
    };
    assert_eq!(["1.5", "1.7"].map(tellings), [2, 1]);
}

#[test]
fn a_picture_too_large_for_mermaid_is_written_with_a_warning() {
    let folder = Folder::new();
    let warning = |rules: usize, name: &str, command: &str| {
        let rule = |n| format!("rule {name}{n} {{ concept A line a{n} \"Hm.\" then any B }}\n");
        folder.write("big.say", (0..rules).map(rule).collect::<String>());
        let run = folder.run(command);
        assert!(run.out.contains("n0"), "{}", run.err);
        run.err
    };
    let (mermaid, long) = ("export graph big.say --as mermaid", "R".repeat(200));
    assert_eq!(warning(500, "R", mermaid), "");
    assert!(warning(501, "R", mermaid).contains("has 501 arrows (its maxEdges is 500); draw"));
    assert!(warning(250, &long, mermaid).contains("characters (its maxTextSize is 50000); draw"));
    assert_eq!(warning(501, &long, "export graph big.say"), "");

    let points: String = (0..600).map(|n| format!("point P{n} {{ succeeds on E{n} }}\n")).collect();
    folder.write("long.say", format!("quest Long {{\n{points}}}"));
    assert!(folder.run("export quests long.say --as mermaid").err.contains("with --quest"));
}
