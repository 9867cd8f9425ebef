//! Translating and recording, there and back.

use crate::manual::{blocks, copy_of, page};
use crate::support::{Folder, repository};

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

fn edit(folder: &Folder, name: &str, old: &str, new: &str) {
    assert!(text(folder, name).contains(old), "{old}");
    folder.write(name, text(folder, name).replace(old, new));
}

#[test]
fn the_producers_page_prints_what_it_shows() {
    let (guide, folder, mut commands) = (page("production.md"), Folder::new(), 0);
    for (language, contents) in blocks(&guide) {
        match language {
            "say" => _ = folder.write("inn.say", contents),
            "csv" => _ = folder.write("cast.csv", contents),
            _ => {}
        }
        for (command, shown) in
            contents.split("$ sayso ").skip(1).map(|it| it.split_once('\n').unwrap())
        {
            if command.starts_with("check") {
                edit(&folder, "fr.po", "msgstr \"\"\n\n", "msgstr \"Non.\"\n\n");
                folder.write("fr.po", text(&folder, "fr.po") + "\"Halte !\"\n");
            } else if command == "export strings inn.say -o fr.po" {
                edit(&folder, "inn.say", "Wipe your boots.", "Boots. Wipe them.");
            }
            let run = folder.run(command);
            let printed = run.err + &run.out;
            let agrees = |(printed, shown): (&str, &str)| {
                shown
                    .strip_suffix("...")
                    .map_or(printed == shown, |start| printed.starts_with(start))
            };
            assert!(
                run.status == 0 && printed.lines().zip(shown.lines()).all(agrees),
                "{command}: {printed}"
            );
            commands += 1;
        }
    }
    assert_eq!(commands, 9);
    let pick_ups =
        folder.run("export call-sheets inn.say --cast cast.csv --since session-1.xlsx").out;
    assert!(
        pick_ups.contains("Boots. Wipe them.") && pick_ups.contains("reworded,Wipe your boots.")
    );
    let none = folder.run(
        "export call-sheets inn.say --cast cast.csv --since session-1.xlsx --since session-2.xlsx",
    );
    assert_eq!(none.ok().lines().count(), 1);
    folder
        .run("build inn.say -o a.saydb --strings fr.po --deny-warnings")
        .fails(1, "1 stale translation");

    edit(&folder, "fr.po", "#, fuzzy\n", "");
    let ship = blocks(&guide).find(|block| block.0 == "sh").unwrap().1;
    let ship = Vec::from_iter(ship.lines().map(|line| line.strip_prefix("sayso ").unwrap()));
    let files = ["", "--strings fr.po"].map(|strings| {
        let sheets = format!("export call-sheets inn.say --cast cast.csv {strings}");
        file_names(&folder.run(&sheets).ok())
    });
    let files = files.concat();
    folder.write("audio/notes.txt", "");
    for (arrived, file) in files.iter().enumerate() {
        let run = folder.run(ship[0]);
        assert_eq!((run.status, run.out.matches("[missing-take]").count()), (1, 7 - arrived));
        folder.write(&format!("audio/{file}"), wav(500));
    }
    ship.iter().for_each(|command| _ = folder.run(command).ok());
    let [pick_up] = &file_names(&pick_ups)[..] else { panic!("{pick_ups}") };
    std::fs::remove_file(folder.path(&format!("audio/{pick_up}"))).unwrap();
    let found = folder.run(ship[0]).out;
    assert!(found.contains(&format!("by Host actor is missing: there is no file \"{pick_up}\"")));
}

/// The files that printed call sheets name.
fn file_names(sheets: &str) -> Vec<String> {
    sheets.split(',').filter(|cell| cell.ends_with(".wav")).map(String::from).collect()
}

#[test]
fn the_sample_speaks_french_and_chooses_the_same_lines() {
    let folder = copy_of(&repository().join("examples/piano"));
    assert_eq!(folder.run("check piano.say --strings fr.po").ok(), "no findings\n");
    for play in ["piano", "phone", "haggle", "escalation"] {
        let [english, french] = ["", "--strings fr.po"]
            .map(|strings| folder.run(&format!("play {play}.play --format json {strings}")).json());
        let choices = |events: &[serde_json::Value]| {
            Vec::from_iter(
                events.iter().map(|it| [&it["type"], &it["line"], &it["time"]].map(Clone::clone)),
            )
        };
        assert_eq!(choices(&english), choices(&french));
        assert_ne!(english, french);
    }
    assert!(
        folder.run("play haggle.play --strings fr.po").ok().contains("grub: C'est un sou par pied")
    );
}

#[test]
fn a_draft_plays_and_is_neither_built_nor_sent_out() {
    let folder = Folder::new();
    folder.write("main.say", "rule Hi { concept Hi line \"Hello.\" }");
    assert!(folder.play("speaker a\nsay a Hi").ok().contains("a: Hello."));
    for command in
        ["build main.say -o a.saydb", "export strings main.say", "export call-sheets main.say"]
    {
        folder.run(command).fails(1, "run \"sayso ids\"");
    }
    assert!(folder.run("check main.say").out.contains("[missing-id]"));
    assert_eq!(folder.run("ids main.say --format json").json()[0]["count"], 1);
    assert_eq!(folder.run("ids main.say").ok(), "main.say: every line has an id\n");
}

#[test]
fn a_table_with_no_language_is_warned_of_before_it_goes_to_a_translator() {
    let folder = Folder::new();
    folder.write("main.say", "rule Hi { concept Hi line hi \"Hello.\" }");
    for ending in ["csv", "xlsx", "po", "xliff"] {
        let warnings = |rest: &str| folder.run(&format!("export strings main.say {rest}")).err;
        assert!(warnings(&format!("-o french.{ending}")).contains("--language"));
        assert_eq!(warnings(&format!("-o french.{ending} --language fr")), "");
        assert_eq!(warnings(&format!("-o french.{ending}")), "");
        assert_eq!(warnings(&format!("-o fr.{ending}")), "");
    }
}

#[test]
fn names_titles_and_the_journal_are_translated_and_a_translation_has_its_own_length() {
    let folder = Folder::new();
    let script = r#"rule Hi { concept Hi line hi "Hi." then self Bye  introduce self as "Tollman" }
        rule Bye { concept Bye line bye "Bye." }
        quest Q "Toll" { point P { succeeds on Paid  journal paid "I paid." } }"#;
    let table = "Id;Text;Translation;Duration\nhi;Hi.;Salut.;3,5\nname.Tollman;Tollman;Péager;\n\
        quest.Q;Toll;Péage;\npaid;I paid.;J'ai payé.;";
    folder.write("main.say", script).write("t.csv", table);
    folder.write("a.play", "speaker a\nspeaker b\nsay a Hi\nwait\nevent Paid\nquests\njournal");
    let heard = folder.run("play main.say a.play --strings t.csv --strings pseudo").ok();
    for part in [": Salut.", "3.5  a (to b as \"Péager\"): [Býé.~]", "Péage\n", "J'ai payé."] {
        assert!(heard.contains(part), "{part} in {heard}");
    }
    folder.run("build main.say -o a.saydb --strings t.csv").fails(1, "--language");
}

#[test]
fn check_reports_what_keeps_a_translation_from_shipping() {
    let folder = Folder::new();
    let script = r#"rule R { concept C
        line wide "Yes." limit 5
        line old "New."
        line lost "Hi, {name}."
        line none "None." }"#;
    folder.write("main.say", script);
    folder.write(
        "ja.csv",
        "Id,Text,Translation\nwide,Yes.,はい。\nold,Old.,古い\nlost,\"Hi, {name}.\",やあ\n",
    );
    folder.write("ja-JP.csv", "Id,Text,Translation\n");
    let found = folder.run("check main.say --strings ja.csv --strings ja-JP.csv").out;
    for finding in [
        "ja.csv:2:1: warning: the translation of \"wide\" is 6 characters wide, and its limit is 5",
        "ja.csv:3:1: warning: the translation of \"old\" was made for \"Old.\"",
        "ja.csv:4:1: warning: the translation of \"lost\" lacks {name}",
        "3 warning  missing-translation",
    ] {
        assert!(found.contains(finding), "{finding} in {found}");
    }
    assert!(
        folder
            .run("check main.say --strings pseudo --length-limit 12")
            .out
            .contains("2 warning  overlong")
    );
    // Stripping the text does not hide that a translation is stale.
    let run = folder.run("build main.say -o a.saydb --strings ja.csv --strip-text");
    assert!(run.out.contains("a.ja.saylang: 1 of 4 texts") && run.err.contains("left out: old"));
    edit(&folder, "ja.csv", "やあ", "{name");
    folder.run("build main.say -o b.saydb --strings ja.csv").fails(1, "ja.csv:4:1: error");
    assert!(!folder.path("b.saydb").exists());
}

/// Silence, in bytes at 8 kHz.
fn wav(milliseconds: u32) -> Vec<u8> {
    let length = 8 * milliseconds;
    let format = [16, 0x0001_0001, 8000, 8000, 0x0008_0001].map(u32::to_le_bytes).concat();
    let (whole, data) = ((36 + length).to_le_bytes(), length.to_le_bytes());
    [b"RIFF", &whole[..], b"WAVEfmt ", &format, b"data", &data, &vec![128; length as usize]]
        .concat()
}

#[test]
fn a_path_with_a_line_break_fails_a_strict_build() {
    let folder = Folder::new();
    folder.write("main.say", r#"rule Hi { concept Hi line hi "Hi." sound="vo\new.wav" }"#);
    folder.run("build main.say -o a.saydb --deny-warnings").fails(1, "holds a line break");
}

#[test]
fn audio_on_which_its_reader_panics_is_only_named() {
    let folder = Folder::new();
    let fuzzed = std::fs::read(repository().join("fuzz/regressions/production/opus-no-channels"));
    folder.write("vo/down_01.opus", &fuzzed.unwrap()[1..]);
    let said = folder.run("build main.say -o a.saydb --durations vo").err;
    assert!(said.contains("damaged: down_01.opus") && !said.contains("panic"), "{said}");
    assert!(folder.path("a.saydb").exists());
}

#[test]
fn durations_come_from_each_languages_longest_take() {
    let folder = Folder::new();
    folder.write("vo/a/ouch_01.wav", wav(500)).write("vo/b/ouch_01.wav", wav(750));
    folder.write("vo/fr/ouch_01.wav", wav(1250)).write("vo/down_01.wav", "not sound");
    folder.write("fr.csv", "Id,Text,Translation\nouch_01,Ow.,Aïe.");
    let run = folder.run("build main.say -o a.saydb --strings fr.csv --durations vo --format json");
    assert!(
        run.err.contains("no audio file: comfort_01") && run.err.contains("knows: down_01.wav"),
        "{}",
        run.err
    );

    let mut runtime = sayso::Runtime::new(Default::default()).unwrap();
    runtime
        .mount(
            sayso::Database::open(sayso::AlignedBytes::from(&folder.read("a.saydb")[..])).unwrap(),
        )
        .unwrap();
    let mut languages = sayso::language::Languages::default();
    languages.mount(sayso::language::Pack::open(folder.read("a.fr.saylang")).unwrap()).unwrap();
    languages.set_voice("fr").unwrap();
    let line = runtime.lines().find(|line| line.name() == "ouch_01").unwrap();
    assert_eq!(
        (line.duration(), languages.voice(line).unwrap().duration),
        (Some(750_000), Some(1_250_000))
    );
}

#[test]
fn journal_entries_play_without_ids_and_are_given_them() {
    let folder = Folder::new();
    let draft = r#"pattern Hunt needs beast { point Kill { succeeds on Kill  journal "The $beast is dead." } }
        quest Wolves { uses Hunt with beast=wolf }
        quest Bears { uses Hunt with beast=bear }
        quest LastFerry { point Pay { succeeds on Paid  if failed journal "Too late." }
            journal "The ferry sails." }"#;
    let journal = || {
        folder.write("a.play", "event Kill\nevent Paid\njournal");
        let events = folder.run("play main.say a.play --format json").json();
        let entries = events.into_iter().filter(|it| it["entry"].is_string());
        let fields = |it: serde_json::Value| {
            ["text", "entry"].map(|key| it[key].as_str().unwrap().to_owned())
        };
        let mut entries = Vec::from_iter(entries.map(fields));
        entries.sort();
        entries.into_iter().map(|[text, id]| (text, id)).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    folder.write("main.say", draft);
    let texts = ["The bear is dead.", "The ferry sails.", "The wolf is dead."];
    assert_eq!(journal().0, texts);
    folder.run("build main.say -o a.saydb").fails(1, "this journal entry has no id");
    let found = folder.run("check main.say").out;
    assert!(found.contains("this journal entry (and 2 other texts) has no id"), "{found}");

    assert_eq!(folder.run("ids main.say").ok(), "main.say: 3 new ids\n");
    let (same, ids) = journal();
    assert_eq!(same, texts);
    assert_eq!(
        Vec::from_iter(ids.iter().map(|id| &id[..id.len() - 6])),
        ["Bears_", "last_ferry_", "Wolves_"]
    );
    folder.run("build main.say -o a.saydb").ok();
}

#[test]
fn play_prefers_a_regional_table_and_explains_quests_by_their_translated_titles() {
    let folder = Folder::new();
    let script = r#"rule Hi { concept Hi line hi "Hi." }
        quest Q "Toll" { point P { subquest S } }
        quest S "Coins" { point P { succeeds on Paid } }"#;
    folder.write("main.say", script).write("a.play", "speaker a\nsay a Hi\nexplain quest Q");
    folder.write(
        "fr.csv",
        "Id,Text,Translation\nhi,Hi.,Salut.\nquest.Q,Toll,Péage\nquest.S,Coins,Sous",
    );
    folder.write("fr-CA.csv", "Id,Text,Translation\nhi,Hi.,Allô.");
    for tables in ["fr.csv --strings fr-CA.csv", "fr-CA.csv --strings fr.csv"] {
        let heard = folder.run(&format!("play main.say a.play --strings {tables}")).ok();
        for part in ["a: Allô.", "quest Q \"Péage\":", "quest S \"Sous\":"] {
            assert!(heard.contains(part), "{part} in {heard}");
        }
    }
}

#[test]
fn a_sheet_in_an_old_encoding_is_read_once_that_is_named() {
    let folder = Folder::new();
    folder.write("pl.csv", b"Id,Text,Translation\nouch_01,Ow.,B\xf3l \xb3ba.");
    folder
        .write("cast.csv", b"Actor,Character\n\xafaneta,bea")
        .write("a.play", "speaker a\nsay a Hit");
    for (command, shown) in [
        ("play main.say a.play --strings pl.csv", "Ból łba."),
        ("export call-sheets main.say --cast cast.csv", "Żaneta"),
    ] {
        folder.run(command).fails(1, "--encoding windows-1250");
        assert!(folder.run(&format!("{command} --encoding windows-1250")).ok().contains(shown));
    }
}

#[test]
fn a_number_that_a_line_or_its_translation_would_lose_is_reported() {
    let (folder, plural) = (Folder::new(), "{Coins, plural, one {# sou} other {# sous}}");
    let write = |options: &str, translation: &str| {
        folder
            .write("main.say", format!("rule A {{ concept Pay line a \"{{coins}}.\" {options} }}"));
        folder.write("fr.csv", format!("Id,Text,Translation\na,{{coins}}.,\"{translation}\""));
    };
    write("", &plural.to_lowercase());
    let run = folder.run("check main.say --strings fr.csv");
    assert!(run.status == 1 && run.out.contains("help: write \"fill\""), "{}", run.out);

    write("fill", "{Coins} !");
    assert_eq!(folder.run("check main.say --strings fr.csv").ok(), "no findings\n");
    folder.write("a.play", "speaker a\nsay a Pay coins=2\nwait\nsay a Pay\naudition a");
    let heard = folder.run("play main.say --file a.play --strings fr.csv").ok();
    assert_eq!(heard.matches("the line \"a\" has no value for {coins}").count(), 1, "{heard}");
    assert!(heard.contains("a: 2 !") && !heard.contains("coins="), "{heard}");

    folder.run("build main.say --strings fr.csv -o main.saydb").ok();
    for command in ["info main.fr.saylang", "check main.say --strings main.fr.saylang"] {
        folder.run(command).fails(1, "it is a language pack");
    }
}

#[test]
fn a_table_cast_or_project_past_its_limit_is_refused() {
    let folder = Folder::new();
    folder.write("main.say", "rule A { concept C line a \"A.\" }");
    folder.write("fr.xliff", format!("<xliff>{}", "<a/>".repeat(3_000_000)));
    folder.run("check main.say --strings fr.xliff").fails(1, "more than 3000000 tags");
    folder.write("cast.csv", format!("Actor,Character\n{}", "a,b\n".repeat(5001)));
    folder
        .run("export call-sheets main.say --cast cast.csv")
        .fails(1, "at row 5002 it has more than 5000");
    folder.write("sayso.toml", "#".repeat(2 << 20));
    folder.run("check").fails(1, "a project file may be 1 MB at most");
}

#[test]
fn check_finds_a_translators_slips() {
    let folder = Folder::new();
    let select = |name, case| format!("hi,Hi.,\"{{{name}, select, {case} {{A}} other {{B}}}}\"");
    let schema = "fact gender one of female male";
    for (facts, row, wanted) in [
        (schema, select("listener.gender", "Female"), &[][..]),
        (schema, select("listener.gendr", "female"), &["[unknown-choice]", "mean \"gender\"?"]),
        (schema, select("listner.gender", "female"), &["[unknown-choice]"]),
        (schema, select("gender", "kobieta"), &["[unknown-choice]", "one of: female, male"]),
        ("fact gender", select("gender", "kobieta"), &[]),
        ("", select("listener.gendr", "female"), &["[unchecked-choice]", "fact gendr"]),
        ("", select("who", "bo"), &[]),
        ("", "hi,Hi.,A\nfare_01,Pay now.,B".into(), &["[dropped-mark]"]),
        ("", "hi,Hi.,A\nfare_02,Pay now.,B".into(), &["[unused-translation]", "mean \"fare_01\"?"]),
    ] {
        let rules = r#"rule Hi { concept Hi line hi "Hi." }
            rule Fare { concept Fare beat { line fare_01 "Pay [!] now." line end "End." } }"#;
        folder.write("main.say", format!("{facts}\n{rules}"));
        folder.write("pl.csv", format!("Id,Text,Translation\n{row}"));
        let found = folder.run("check main.say --strings pl.csv --allow missing-translation").out;
        assert_eq!(found.starts_with("no findings"), wanted.is_empty(), "{row}: {found}");
        assert!(wanted.iter().all(|part| found.contains(part)), "{row}: {found}");
    }
}

#[test]
fn a_translation_with_other_placeholders_is_left_out_and_the_source_can_have_a_table() {
    let folder = Folder::new();
    folder.write("main.say", "rule R { concept Count line n \"{coins} coins.\" coins={money} }");
    folder.write(
        "pl.csv",
        "Id,Text,Translation\nn,{coins} coins.,\"{monety, plural, other {# monet}}\"",
    );
    folder.write("en.csv", "Id,Text,Translation\nn,{coins} coins.,{coins} coins.");
    let warning = "pl.csv: 1 translation with different placeholders left out: n";
    folder.run("build main.say -o a.saydb --strings pl.csv --deny-warnings").fails(1, warning);
    assert!(folder.run("build main.say -o a.saydb --strings pl.csv").out.contains("0 of 1 text"));
    folder.write("a.play", "speaker a\nsay a Count money=3");
    let heard = folder.run("play main.say a.play --strings pl.csv --strings en.csv").out;
    assert!(heard.contains("a: 3 coins."), "{heard}");
}

#[test]
fn the_files_that_call_sheets_name_are_those_that_check_and_build_look_for() {
    let folder = Folder::new();
    let script = r#"rule R { concept C criteria who=ivo|tom
        line a "A" sound="Play_Bell"
        line b "B" sound="event:/VO/Oh.yes"
        line c "C" sound="vo/c.wav"
        line d "D" sound="Play_$character_D" }"#;
    folder.write("main.say", script).write("audio/notes.txt", "");
    folder.write("cast.csv", "Actor,Character,Language\nCy,ivo|tom,\nPiotr,ivo|tom,pl");
    folder.write("pl-PL.csv", "Id,Text,Translation\na,A,a\nb,B,b\nc,C,c\nd,D,d");
    let files = |more: &str| {
        let sheets =
            folder.run(&format!("export call-sheets main.say --cast cast.csv {more}")).ok();
        Vec::from_iter(file_names(&sheets).into_iter().filter(|file| file != "vo/c.wav"))
    };
    let (own, dubbed) = (files(""), files("--strings pl-PL.csv"));
    assert_eq!(
        own[..4],
        ["ivo/Play_Bell.wav", "ivo/VO_Oh.yes.wav", "ivo/vo/c.wav", "Play_ivo_D.wav"]
    );
    assert_eq!((own.len(), &*dubbed[0]), (8, "pl-pl/ivo/Play_Bell.wav"));
    let check = "check main.say --cast cast.csv --assets audio --strings pl-PL.csv";
    let record = |files: &[String], bytes: &[u8]| {
        files.iter().for_each(|file| _ = folder.write(&format!("audio/{file}"), bytes));
    };

    // Neither a dub nor an empty file is the script's own take.
    record(&dubbed, &wav(500));
    assert!(folder.run(check).out.ends_with("8 warnings, 0 notes\n"));
    record(&own, b"");
    assert_eq!(folder.run(check).out.matches(".wav\" is empty").count(), 8);
    let listed =
        folder.run("export call-sheets main.say --cast cast.csv --unrecorded --assets audio");
    assert!(own.iter().all(|file| file_names(&listed.out).contains(file)), "{}", listed.out);

    record(&own, &wav(500));
    assert_eq!(folder.run(check).ok(), "no findings\n");
    assert!(files("--unrecorded --assets audio --strings pl-PL.csv").is_empty());
    let build = "build main.say -o a.saydb --durations audio --cast cast.csv --deny-warnings";
    folder.run(&format!("{build} --strings pl-PL.csv")).ok();
    folder.run("check main.say --cast cast.csv --assets audio").fails(0, "looked for in pl;");
}

#[test]
fn a_take_that_cannot_be_played_is_not_recorded_and_each_command_says_why() {
    let folder = Folder::new();
    folder.write("main.say", "rule R { concept C criteria who=bo line a \"A\" }");
    folder.write("cast.csv", "Actor,Character\nCy,bo").write("more/notes.txt", "");
    let inputs = "main.say --cast cast.csv --assets more --assets vo";
    let (sheets, check) =
        (format!("export call-sheets {inputs} --unrecorded"), format!("check {inputs}"));
    let build = "build main.say -o a.saydb --durations vo";
    for (bytes, cause) in [
        (&b""[..], "is empty"),
        (b"to do", "is not audio that sayso knows"),
        (&wav(500)[..2000], "is cut short or damaged"),
        (&wav(0), "is cut short or damaged"),
    ] {
        let fault = format!("the file \"a.wav\" {cause}");
        let listed = folder.write("vo/a.wav", bytes).run(&sheets);
        assert_eq!(file_names(&listed.out), ["a.wav"]);
        listed.fails(0, &fault);
        assert!(folder.run(&check).out.contains(&fault), "{cause}");
        folder.run(build).fails(0, &format!("as it {cause}: a.wav"));
    }
    folder.write("vo/a.wav", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n");
    assert_eq!(folder.run(&check).ok(), "no findings\n");
    folder.run(build).fails(0, "fetched from Git LFS");
    let mut piped = wav(500);
    [4..8, 40..44].into_iter().for_each(|size| piped[size].fill(0xff));
    let mut flac = std::fs::read(repository().join("fuzz/samples/audio/silence.flac")).unwrap();
    flac[22..26].fill(0);
    for bytes in [piped, flac, [b"RF64", &wav(500)[4..]].concat()] {
        assert_eq!(folder.write("vo/a.wav", bytes).run(&check).ok(), "no findings\n");
        folder.run(build).fails(0, "needs converting");
    }
    std::fs::rename(folder.path("vo/a.wav"), folder.path("vo/a.wem")).unwrap();
    assert_eq!(folder.write("vo/a.wem", "Wwise's").run(&check).ok(), "no findings\n");
}

#[test]
fn an_add_on_owes_its_own_takes_and_not_the_games() {
    let folder = Folder::new();
    let rule = |id: &str| format!("rule {id} {{ concept {id} criteria who=bo line {id} \"Hm.\" }}");
    folder.write("game/all.say", rule("old") + " include extra.say").write("game/extra.say", "");
    folder.write("mod/extra.say", rule("new")).write("vo/notes.txt", "");
    folder.write("cast.csv", "Actor,Character\nCy,bo");
    let check = "check all.say --search-path mod --search-path game --cast cast.csv --assets vo";
    let found = folder.run(check).out;
    assert!(found.contains("take of \"new\"") && !found.contains("take of \"old\""), "{found}");
}

#[test]
fn subtitles_need_no_audio_unless_the_cast_dubs_them() {
    let folder = Folder::new();
    folder.write("main.say", "rule R { concept C criteria who=bo line a \"A\" line b \"B\" }");
    folder.write("vo/a.wav", wav(500)).write("vo/b.wav", wav(500));
    folder.write("fr-CA.csv", "Id,Text,Translation\na,A,a\nb,B,b");
    folder.write("cast.csv", "Actor,Character,Language\nLuc,bo,fr");
    let build = "build main.say -o a.saydb --durations vo --strings fr-CA.csv";
    folder.run(build).ok();
    folder.run(&format!("{build} --cast cast.csv")).fails(0, "no audio file: a, b");
    folder.write("vo/fr-ca/a.wav", wav(500)).run(build).fails(0, "no audio file: b");
}

#[test]
fn a_dub_that_was_not_named_does_not_time_the_script() {
    let folder = Folder::new();
    folder.write("main.say", "rule R { concept C criteria who=bo|tom line a \"A\" }");
    folder.write("vo/bo/a.wav", wav(750)).write("vo/tom/a.wav", wav(500));
    folder.write("vo/pl/bo/a.wav", wav(2000));
    folder.write("cast.csv", "Actor,Character,Language\nPiotr,bo,pl");
    for (cast, warnings) in [("", 1), ("--cast cast.csv", 0)] {
        let said = folder.run(&format!("build main.say -o a.saydb --durations vo {cast}")).err;
        assert_eq!([said.lines().count(), said.matches("folder \"pl\"").count()], [warnings; 2]);
        let mut runtime = sayso::Runtime::new(Default::default()).unwrap();
        let bytes = sayso::AlignedBytes::from(&folder.read("a.saydb")[..]);
        runtime.mount(sayso::Database::open(bytes).unwrap()).unwrap();
        assert_eq!(runtime.lines().next().unwrap().duration(), Some(750_000));
    }
}

#[test]
fn a_dubs_variants_each_need_a_file_and_it_answers_lines_in_its_own_language() {
    let folder = Folder::new();
    let script = r#"fact gender one of female male
        rule Hi { concept Hi criteria who=bo line hi "Hi." then bo Ask }
        rule Ask { concept Ask line ready "Ready?" }"#;
    let guide = page("recording.md");
    let varied = blocks(&guide).find(|block| block.0 == "po").unwrap().1;
    let table = |entry| format!("msgctxt \"hi\"\nmsgid \"Hi.\"\nmsgstr \"Salut.\"\n\n{entry}");
    folder.write("main.say", script).write("cast.csv", "Actor,Character,Language\nLuc,bo,fr");
    ["hi", "ready", "ready_f"]
        .iter()
        .for_each(|it| _ = folder.write(&format!("audio/fr/{it}.wav"), wav(9)));
    let inputs = "main.say --cast cast.csv --strings fr.po --assets audio";
    let (sheets, check) =
        (format!("export call-sheets {inputs} --unrecorded"), format!("check {inputs}"));

    folder.write("fr.po", table(varied.split_once('\n').unwrap().1));
    folder.run(&sheets).fails(0, "1 line with variants and one file name");
    assert!(folder.run(&check).out.contains("1 warning  unvoiced-variant"));

    let listed = folder.write("fr.po", table(varied)).run(&sheets).ok();
    assert!(
        listed.contains("bo: Salut.") && listed.contains("fr/ready_f.wav\nfr/ready_m.wav"),
        "{listed}"
    );
    let found = folder.run(&check).out;
    assert!(
        found.contains("no file \"fr/ready_m.wav\"") && found.contains("1 warning,"),
        "{found}"
    );
    assert_eq!(folder.write("audio/fr/ready_m.wav", wav(9)).run(&check).ok(), "no findings\n");
}
