//! Files that are not UTF-8, in whole or in part.

use encoding_rs::{EUC_KR, GBK, MACINTOSH, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use sayso_compiler::{Encoding, MemoryFiles, Options, Project, read_file};

fn read_all(files: &[(&str, &[u8])], label: Option<&str>) -> Project {
    let (mut memory, mut options) = (MemoryFiles::default(), Options::default());
    files.iter().for_each(|(name, bytes)| memory.insert(name, bytes));
    options.files = Some(std::sync::Arc::new(memory));
    options.encoding = label.map(|label| Encoding::for_label(label).unwrap());
    read_file(files[0].0, &options)
}

/// The lines' texts, and each diagnostic's code and place.
fn outcome(project: &Project) -> (String, String) {
    let lines = project.model.groups.iter().flat_map(|group| &group.lines);
    let marks = project.diagnostics().iter().map(|d| format!("{} {}:{}", d.code, d.line, d.column));
    (
        lines.map(|line| &*line.text).collect::<Vec<_>>().join("|"),
        marks.collect::<Vec<_>>().join("; "),
    )
}

/// Each language's file with one line, and where that line's text is. `NOTE` is read by nothing.
const FORMS: [(&str, &str, &str); 4] = [
    ("a.say", "// NOTE\r\nrule R { concept C\r\n line a \"TEXT\" } // NOTE", "3:10"),
    (
        "a.txt",
        "// NOTE\r\rresponse G print \"TEXT\" // NOTE\rrule R { concept C required response G }",
        "3:19",
    ),
    (
        "a.txt",
        "response G speak a //TEXT\nrule R { concept C required response G } // NOTE",
        "1:22",
    ),
    ("a.csv", "NOTE\nId,Notes,Text,Concept,Criteria\n// NOTE\na,\"NOTE\nNOTE\",TEXT,C,", "4:3"),
];

#[test]
fn a_legacy_file_is_reported_at_its_text_until_its_encoding_is_named() {
    for (encoding, text) in [
        (WINDOWS_1251, "Кто идёт".to_owned()),
        (WINDOWS_1250, "Łódź płonie".into()),
        (WINDOWS_1252, "Été à Nîmes".into()),
        (MACINTOSH, "Él está aquí".into()),
        // The second byte of its first character is a backslash.
        (SHIFT_JIS, "ソ連の表".into()),
        (GBK, "快跑吧".into()),
        (EUC_KR, "도망가".into()),
    ] {
        for (name, form, place) in FORMS {
            let source = form.replace("TEXT", &text).replace("NOTE", &text);
            let files = [(name, &*encoding.encode(&source).0)];
            let (_, marks) = outcome(&read_all(&files, None));
            assert!(marks.contains(&format!("unknown-encoding {place}")), "{source}: {marks}");
            assert_eq!(marks.matches("encoding").count(), 1);
            assert_eq!(
                outcome(&read_all(&files, Some(encoding.name()))),
                (text.clone(), "".into())
            );
        }
    }
}

#[test]
fn legacy_bytes_that_nothing_reads_are_not_reported() {
    for (name, form, _) in FORMS {
        let source = form.replace("TEXT", "Halt").replace("NOTE", "déjà vu");
        let project = read_all(&[(name, &WINDOWS_1252.encode(&source).0)], None);
        assert_eq!(outcome(&project), ("Halt".into(), "".into()), "{source}");
    }
}

#[test]
fn a_stray_byte_spoils_nothing_else_and_is_reported_wherever_it_is() {
    let rule = "rule R { concept C line a \"Ωμέγα\"\n".as_bytes();
    for (rest, texts, marks) in [
        (&b"}\n// na\xefve"[..], "Ωμέγα", "unknown-encoding 3:6"),
        (b"line b \"\xce\xa9 it\x92s\" }", "Ωμέγα|Ω it’s", "unknown-encoding 2:13"),
    ] {
        for mark in ["", "\u{feff}"] {
            let project = read_all(&[("a.say", &[mark.as_bytes(), rule, rest].concat())], None);
            assert_eq!(outcome(&project), (texts.into(), marks.into()));
        }
    }
    let sheet = ["Id,Text,Concept,Criteria,Notes\na,Ωμέγα,C,,na".as_bytes(), b"\xefve"].concat();
    let project = read_all(&[("a.csv", &sheet)], None);
    assert_eq!(outcome(&project), ("Ωμέγα".into(), "unknown-encoding 2:5".into()));
}

#[test]
fn a_windows_1252_line_that_happens_to_be_utf8_keeps_its_meaning() {
    let source = "rule R { concept C\nline a \"Ich weiß…\"\nline b \"Grüße\" }";
    let project = read_all(&[("a.say", &WINDOWS_1252.encode(source).0)], None);
    assert_eq!(outcome(&project), ("Ich weiß…|Grüße".into(), "unknown-encoding 2:16".into()));
    let [warning] = project.diagnostics() else { panic!() };
    assert!(warning.message.ends_with("see also line 3") && !warning.fails_strict_build());
}

#[test]
fn a_named_encoding_leaves_utf_files_alone_and_reports_what_it_cannot_decode() {
    let main = "include b.say rule R { concept C line a \"Ещё\" }".as_bytes();
    let other = WINDOWS_1251.encode("rule S { concept D line b \"Нет\" }").0;
    let files = [("a.say", main), ("b.say", &*other)];
    assert_eq!(outcome(&read_all(&files, Some("cp1251"))), ("Нет|Ещё".into(), "".into()));
    let project = read_all(&files, Some("utf-8"));
    assert_eq!(outcome(&project).1, "wrong-encoding 1:28");
    assert!(project.diagnostics()[0].fails_strict_build());
    assert_eq!(["klingon", "iso-2022-jp", "iso-2022-kr"].map(Encoding::for_label), [None; 3]);
}

#[test]
fn a_character_that_was_lost_earlier_is_reported_in_a_text() {
    for (name, form, place) in FORMS {
        for lost in ["\0", "\u{fffd}"] {
            let source =
                form.replace("TEXT", &format!("{lost}tude")).replace("NOTE", "caf\u{fffd}");
            let project = read_all(&[(name, source.as_bytes())], None);
            assert_eq!(
                outcome(&project),
                ("\u{fffd}tude".into(), format!("wrong-encoding {place}"))
            );
        }
    }
}

#[test]
fn utf32_is_advised_to_be_saved_as_utf8() {
    for (name, form, _) in FORMS {
        for order in [u32::to_le_bytes, u32::to_be_bytes] {
            let text = format!("\u{feff}{form}");
            let bytes: Vec<_> = text.chars().flat_map(|c| order(c.into())).collect();
            let said = super::shown(read_all(&[(name, &bytes)], None).diagnostics());
            assert!(said.contains("UTF-32") && said.contains("UTF-8"), "{said}");
        }
    }
}
