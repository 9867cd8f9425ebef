//! Writing a string table over one that translators have worked in.

use sayso_compiler::export::{Additions, Merged, Table, string_table, to_csv};
use sayso_compiler::{Options, read_text};

fn table(lines: &[(&str, &str)]) -> Table {
    let lines = String::from_iter(lines.iter().map(|(id, text)| format!("line {id} \"{text}\"\n")));
    let script = format!("rule R {{ concept C\n{lines}}}");
    string_table(&read_text("a.say", &script, &Options::default())).unwrap()
}

fn merge(old: impl AsRef<[u8]>, lines: &[(&str, &str)]) -> (Table, Merged) {
    let mut table = table(lines);
    let merged = Additions::read(old.as_ref()).unwrap().merge_into(&mut table).unwrap();
    (table, merged)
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

    let legacy = Additions::read(b"Id,Text,Translation\na,\xcf\xf0\xe8,").unwrap();
    assert!(legacy.merge_into(&mut self::table(&lines)).unwrap_err().contains("not UTF-8"));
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
        let refusal = Additions::read(old).unwrap_err();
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
        Additions::read(&workbook.save_to_buffer().unwrap()).err().unwrap_or_default()
    };
    assert_eq!(refusal(|it| _ = it.add_worksheet()), "");
    let glossary = refusal(|it| _ = it.add_worksheet().write(0, 0, "mill: moulin").unwrap());
    assert_eq!(glossary, "its sheet \"Sheet2\" would be lost");
    let commented = refusal(|it| {
        it.worksheets_mut()[0].insert_note(1, 2, &rust_xlsxwriter::Note::new("Tu?")).unwrap();
    });
    assert!(commented.starts_with("the comments on its cells"), "{commented}");
}
