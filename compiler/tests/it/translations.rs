//! Writing a string table over one that translators have worked in.

use sayso_compiler::export::{Table, catalog, read_earlier, to_csv};
use sayso_compiler::translation::{Catalog, Entry, Format, Merged, Problem, Review};
use sayso_compiler::{Options, Project, read_text};

pub fn project(lines: &[(&str, &str)]) -> Project {
    let lines = String::from_iter(lines.iter().map(|(id, text)| format!("line {id} \"{text}\"\n")));
    read_text("a.say", &format!("rule R {{ concept C\n{lines}}}"), &Options::default())
}

pub fn export(
    old: &[u8],
    lines: &[(&str, &str)],
    format: Format,
) -> Result<(Catalog, Merged), String> {
    let mut fresh = catalog(&project(lines), None).unwrap();
    fresh.format = format;
    let old = if old.is_empty() { None } else { read_earlier("", old, None)? };
    let merged = old.map(|old| fresh.merge(old)).transpose()?;
    Ok((fresh, merged.unwrap_or_default()))
}

fn merge(old: impl AsRef<[u8]>, lines: &[(&str, &str)]) -> (Table, Merged) {
    let (catalog, merged) = export(old.as_ref(), lines, Format::Sheet).unwrap();
    (catalog.into(), merged)
}

fn refusal_of(old: &[u8], format: Format) -> String {
    export(old, &[("a", "Hi."), ("b", "Bye.")], format).err().unwrap_or_default()
}

fn csv(table: &Table) -> String {
    to_csv(std::slice::from_ref(table)).replace(['\u{feff}', '\r'], "")
}

#[test]
fn translations_follow_their_ids_through_edits_of_the_script() {
    let old = "Id,Text,Translation,Notes\nB,Bye.,Salut.,informal\na,Hi.,Bonjour.,\nc,Eh?,Hein ?,\nd,No.,,";
    let (first, merged) = merge(old, &[("new", "Oh."), ("a", "Hello."), ("b", "Bye.")]);
    assert_eq!(
        merged,
        Merged { stale: vec!["a".into()], removed: vec!["c".into()], replaced: vec![] }
    );
    let wanted = "Id,Text,Translation,Speaker,Situation,Answers,Notes,Translated from
new,Oh.,,anyone,C,,,\na,Hello.,Bonjour.,anyone,C,,,Hi.\nb,Bye.,Salut.,anyone,C,,informal,
c,Eh?,Hein ?,,(not in the script),,,\n";
    assert_eq!(csv(&first), wanted);

    let (same, _) = merge(wanted, &[("new", "Oh."), ("a", "Hello."), ("b", "Bye.")]);
    assert_eq!(csv(&same), wanted);
    let (back, merged) = merge(wanted, &[("c", "Eh?"), ("a", "Hi."), ("b", "Bye.")]);
    assert_eq!(merged, Merged::default());
    assert!(csv(&back).contains("\nc,Eh?,Hein ?,anyone,C,,,\na,Hi.,Bonjour.,anyone,C,,,\n"));
}

#[test]
fn a_translation_that_was_typed_over_the_text_is_kept() {
    let lines = [("a", "Hi."), ("b", "Bye.")];
    let (table, merged) = merge("Id,Text,Translation\na,Hallo.,\nb,Bye.,", &lines);
    let wanted = "Id,Text,Translation,Speaker,Situation,Answers,Replaced text
a,Hi.,,anyone,C,,Hallo.\nb,Bye.,,anyone,C,,\n";
    assert_eq!((&*csv(&table), merged.replaced), (wanted, vec!["a".into()]));
    let (same, merged) = merge(wanted, &lines);
    assert_eq!((&*csv(&same), merged), (wanted, Merged::default()));
    let (twice, _) = merge(wanted.replace("Hi.", "Tag."), &lines);
    assert_eq!(twice.rows()[0][6], "Hallo.\nTag.");

    let legacy = b"Id,Text,Translation\na,\xcf\xf0\xe8,";
    assert!(refusal_of(legacy, Format::Sheet).contains("not UTF-8"));
}

#[test]
fn a_second_translation_and_one_with_no_id_are_kept_too() {
    let (table, _) = merge("id;text;translation\na;Hi.;Un\na;Hi.;Deux\n;Act 2;", &[("a", "Hi.")]);
    let kept: Vec<_> = table.rows().iter().map(|row| row[..3].join("|")).collect();
    assert_eq!(kept, ["a|Hi.|Un", "a|Hi.|Deux", "|Act 2|"]);
}

#[test]
fn any_text_outlasts_any_number_of_exports() {
    let right_to_left = "\u{2067}שלום\u{2069} \u{202b}x\u{202c}\u{200f}";
    let texts = [right_to_left, "-Oui.", "=1+1", "'tis", " a, \"b\";\nc\u{3000}", "007", "_x0041_"];
    for text in texts {
        let lines = [("a", right_to_left), ("b", "-Yes.")];
        let quoted = text.replace('"', "\"\"");
        let old = format!("Id,Text,Translation\na,{right_to_left},\"{quoted}\"\nb,'-Yes.,x");
        let mut files = vec![csv(&merge(&old, &lines).0).into_bytes()];
        files.push(format!("\u{feff}{old}").encode_utf16().flat_map(u16::to_le_bytes).collect());
        #[cfg(feature = "workbooks")]
        files.push(sayso_compiler::export::to_xlsx(&[merge(&old, &lines).0]).unwrap());
        for file in files {
            let (table, merged) = merge(file, &lines);
            assert_eq!(table.rows()[0][1..3], [right_to_left, text]);
            assert_eq!(merged, Merged::default(), "{text}");
            assert!(csv(&table).contains(&format!("\na,{right_to_left},")));
        }
    }
}

#[test]
fn what_a_merge_would_lose_is_refused() {
    let call_sheet = b"Actor,Id,Text,Situation,Answers,Rule,Audio,Best take\nal,a,Hi.,C,,R,,3";
    for (old, cause) in [
        (&b"Id,Text,Translation\na,Hi.,\xcf\xf0\xe8\xe2\xe5\xf2"[..], "not UTF-8"),
        (b"Id,Text,Translation,Speaker\na,Hi.,Salut, toi,", "row 2 has more cells"),
        (b"Id,Text,Translation,\na,Hi.,Salut,sure?", "\"sure?\" in row 2 has no heading"),
        (b"Id,Text,Translation\na,Hi.,\"Salut\nb,Oh.,Ah", "row 2 opens a quote"),
        (b"French, by Anne\nId,Text,Translation\na,Hi.,Salut", "row 1 is above"),
        (b"Id,Text,French\na,Hi.,Salut", "not one of sayso's"),
        (b"Id,Text,Translation,Concept,Criteria\na,Hi.,Salut,C,", "not one of sayso's"),
        (b"flowchart LR\n  start --> finish\n", "not one of sayso's"),
        (call_sheet, "\"Best take\", which was added to row 1"),
    ] {
        let refusal = refusal_of(old, Format::Sheet);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[cfg(feature = "workbooks")]
#[test]
fn a_workbooks_other_sheets_and_its_comments_are_not_lost() {
    let refusal = |add: fn(&mut rust_xlsxwriter::Workbook)| {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        workbook.add_worksheet().write_row(0, 0, ["Id", "Text", "Translation"]).unwrap();
        add(&mut workbook);
        refusal_of(&workbook.save_to_buffer().unwrap(), Format::Sheet)
    };
    assert_eq!(refusal(|it| _ = it.add_worksheet()), "");
    let glossary = refusal(|it| _ = it.add_worksheet().write(0, 0, "mill: moulin").unwrap());
    assert_eq!(glossary, "its sheet \"Sheet2\" would be lost");
    let commented = refusal(|it| {
        it.worksheets_mut()[0].insert_note(1, 2, &rust_xlsxwriter::Note::new("Tu?")).unwrap();
    });
    assert!(commented.starts_with("the comments on its cells"), "{commented}");
}

#[test]
fn a_po_files_header_comments_flags_and_obsolete_entries_are_kept() {
    let old = b"# By the team\r\nmsgid \"\"\r\nmsgstr \"Language: fr_CA\\nX-Tool: 1\\n\"\r\n\
        \"Content-Type: text/plain; charset=ISO-8859-1\\n\"\r\n\r\n\
        # tu or vous?\r\n#, no-wrap\r\nmsgctxt \"a\"\r\nmsgid \"Hi.\"\r\nmsgstr \"\"\r\n\"All\xf4\"\r\n\
        #~ msgctxt \"z\"\r\n#~ msgid \"Old.\"\r\n#~ msgstr \"Vieux\"\r\n#~ \".\"\r\n";
    let (catalog, merged) = export(old, &[("a", "Hello.")], Format::Po).unwrap();
    assert_eq!((merged.stale, merged.removed), (vec!["a".into()], vec!["z".into()]));
    let po = catalog.to_po();
    for kept in [
        "# By the team\nmsgid",
        "\"Language: fr_CA\\n\"\n\"X-Tool: 1\\n\"\n\"Content-Type: text/plain; charset=UTF-8",
        "# tu or vous?\n",
        "#, fuzzy, no-wrap\n#| msgid \"Hi.\"\nmsgctxt \"a\"\nmsgid \"Hello.\"\nmsgstr \"Allô\"",
        "#~ msgstr \"Vieux.\"",
    ] {
        assert!(po.contains(kept), "{kept} in {po}");
    }
    assert_eq!(export(po.as_bytes(), &[("a", "Hello.")], Format::Po).unwrap().0.to_po(), po);
}

#[test]
fn what_other_programs_put_in_xliff_is_kept_but_for_their_approval_of_a_stale_text() {
    let old = r#"<xliff version="1.2" xmlns:t="urn:tool"><file source-language="de" target-language="fr">
        <header><tool tool-id="t"/></header><body><group>
        <trans-unit id="a" approved="yes" t:seen="1"><source>Hi.</source>
        <target state="final"><mrk mtype="seg">Sa</mrk><![CDATA[lut <3]]></target><note>tu?</note><t:x/></trans-unit>
        </group></body></file></xliff>"#;
    let xliff = |text| export(old.as_bytes(), &[("a", text)], Format::Xliff).unwrap().0.to_xliff();
    let (same, reworded) = (xliff("Hi."), xliff("Hello."));
    let kept = ["xmlns:t=", "\"de\"", "<tool ", "t:seen", ">Salut &lt;3<", "<note>tu?", "<t:x/>"];
    assert!(kept.iter().all(|it| same.contains(it) && reworded.contains(it)), "{same}");
    assert!(["approved", "final"].iter().all(|it| same.contains(it) && !reworded.contains(it)));
    let again = export(reworded.as_bytes(), &[("a", "Hello.")], Format::Xliff).unwrap();
    assert_eq!(again.0.to_xliff(), reworded);
}

#[test]
fn a_broken_file_is_refused_with_its_place() {
    let unit = |inside| {
        format!(
            "<xliff><file><body>\n<trans-unit id='a'>{inside}</trans-unit></body></file></xliff>"
        )
    };
    for (old, format, cause) in [
        ("msgid \"Hi.\"\nmsgstr \"Salut".into(), Format::Po, "line 2 opens a quote"),
        ("msgid \"Hi.\"\nmsgstr \"a \"b\" c\"".into(), Format::Po, "line 2 goes on after"),
        ("msgid \"Hi.\"\nmsgstr “Salut”".into(), Format::Po, "line 2 lacks the straight quote"),
        (
            "msgid \"Hi.\"\n\nmsgid \"Bye.\"\nmsgstr \"\"".into(),
            Format::Po,
            "line 3 starts an entry",
        ),
        ("msgid \"Hi.\"\nmsgid_plural \"Hi.\"".into(), Format::Po, "line 2 has gettext's plural"),
        ("msgid \"Hi.\"\nmsgstr \"a\"\n<<<<<<< HEAD".into(), Format::Po, "line 3 is not msgctxt"),
        ("msgid \"Hi.\"\nmsgstr \"a\"".into(), Format::Xliff, "in another format"),
        (unit("<target>a & b</target>"), Format::Xliff, "at 2:"),
        (unit("<target>a <x id='1'/></target>"), Format::Xliff, "line 2 has <x>"),
        ("<xliff version='2.0'/>".into(), Format::Xliff, "not XLIFF 1.2"),
    ] {
        let refusal = refusal_of(old.as_bytes(), format);
        assert!(refusal.contains(cause), "{old}: {refusal}");
    }
}

#[test]
fn a_translations_faults_are_named() {
    let database =
        project(&[("a", "{n} for {who}")]).compile(&Options::default()).database().unwrap();
    let plural = |forms| format!("{{who}} {{n, plural, {forms}}}");
    for (translation, code, cause) in [
        ("{who}: {n}".into(), "", ""),
        (plural("one {#} few {#} many {#} other {#}"), "", ""),
        ("{n} {qui}".into(), "different-placeholders", "lacks {who}, and adds {qui}"),
        ("{n} [!] {who}".into(), "different-placeholders", "adds [!]"),
        (plural("one {#} other {#}"), "missing-plural", "few, many"),
        (plural("one {a} few {b} many {c} other {d}"), "different-placeholders", "never shows {n}"),
        (plural("one {#}"), Problem::BROKEN, "\"other\""),
        (plural("один {#} other {#}"), Problem::BROKEN, "\"один\" is no plural form"),
        (plural("one {#}, other {#}"), Problem::BROKEN, "each is a word"),
        ("{n, number} {who}".into(), Problem::BROKEN, "is not a placeholder"),
        ("{n} {who".into(), Problem::BROKEN, "not closed"),
        ("{a, select, other {".repeat(50), Problem::BROKEN, "8 deep"),
    ] {
        let sheet = format!("Id,Text,Translation (ru)\na,{{n}} for {{who}},\"{translation}\"");
        let catalog = Catalog::read("t.csv", sheet.as_bytes(), None).unwrap().unwrap();
        let problems = Review::new(&catalog, &database).problems;
        let found = problems.first().map_or(("", ""), |it| (it.code, &*it.diagnostic.message));
        assert!(found.0 == code && found.1.contains(cause), "{translation}: {found:?}");
    }
}

#[test]
fn texts_that_share_an_id_are_all_translated() {
    let story = "rule R { concept C line x \"Line.\" }\nquest Q { point P { succeeds on Paid  journal x \"Entry.\" } }";
    let valve = "response G {\nscene a.vcd // Hello.\n}\nresponse H {\nscene a.vcd // Hello!\n}\nrule R {\nconcept c required\nresponse G H }";
    for (name, script, wanted) in
        [("a.say", story, ["x", "story.x"]), ("a.txt", valve, ["a.vcd"; 2])]
    {
        let project = read_text(name, script, &Options::default());
        let mut table = catalog(&project, None).unwrap();
        table.entries.iter_mut().for_each(|entry| entry.translation = entry.id.clone());
        let review = Review::new(&table, &project.compile(&Options::default()).database().unwrap());
        assert_eq!(Vec::from_iter(review.translated.iter().map(|it| it.longest())), wanted);
    }
}

#[test]
fn a_name_that_is_no_longer_taught_is_set_aside_and_one_that_was_added_stays() {
    let teaching = |name: &str| {
        let script = format!("rule R {{ concept C line a \"A\" introduce self as \"{name}\" }}");
        read_text("a.say", &script, &Options::default())
    };
    let database = teaching("New").compile(&Options::default()).database().unwrap();
    for format in [Format::Sheet, Format::Po, Format::Xliff] {
        let table = |name| {
            let mut table = catalog(&teaching(name), None).unwrap();
            table.format = format;
            table
        };
        let reopen = |table: Catalog| {
            let text = match format {
                Format::Sheet => csv(&table.into()),
                Format::Po => table.to_po(),
                Format::Xliff => table.to_xliff(),
            };
            Catalog::read("fr", text.as_bytes(), None).unwrap().unwrap()
        };
        let mut old = table("Old");
        old.entries.push(Entry::new("name.Own".into(), "Own".into(), Default::default()));
        old.entries.iter_mut().for_each(|entry| entry.translation = "x".into());
        for _ in 0..2 {
            let (theirs, mut new) = (reopen(old), table("New"));
            let held =
                Review::new(&theirs, &database).translated.into_iter().map(|it| it.source.id);
            assert_eq!(Vec::from_iter(held), ["a", "name.Own"], "{format:?}");
            assert_eq!(new.merge(theirs).unwrap().removed, ["name.Old"], "{format:?}");
            old = new;
        }
    }
}

#[test]
fn a_voice_type_is_named_as_the_speaker_unless_anyone_has_the_line_too() {
    let script = r#"response Shared { line shared "S" }
        response Open { line open "O" }
        rule A { concept A criteria voice=guard response Shared Open }
        rule B { concept B criteria voice=thief|monk response Shared }
        rule C { concept C criteria who=bo response Shared }
        rule D { concept D response Open }"#;
    let table = catalog(&read_text("a.say", script, &Options::default()), None).unwrap();
    let speakers = Vec::from_iter(table.entries.iter().map(|it| &it.context.speaker));
    assert_eq!(speakers, ["bo, voice=guard, voice=thief|monk", "anyone"]);
}
