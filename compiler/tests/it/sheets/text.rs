//! `.csv` and `.tsv`, as people save them.

use super::{CLEAN, SAY, assert_means, marks, meaning, read, shown};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso_compiler::{Options, read_file, read_text};

const EUROPEAN: &str = "Mira: barks, draft 2;;;;\r\n;;;;\r\n concept ;RESPONSE;Notes;criteria;Text:\r\n\
    OnHit;ow_1;;who = mira\u{a0};Ow. \r\n// Badly hurt;;;;\r\n\
    OnHit;low_1;\"two\r\nlines\";who=mira\u{a0}health<0,3 map=“old mill”;'=2+2, they say\r\n;;a note;;\r\n\
    concept;RESPONSE;Notes;criteria;Text\r\nonhit;ow_2;;WHO=Mira;Café’s shut, \"friend\".\r\n\r\n";

#[test]
fn every_way_of_saving_gives_the_rules_of_the_script() {
    let utf16 =
        |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let tabs = format!("\u{feff}{}", EUROPEAN.replace(';', "\t"));
    for (file_name, bytes) in [
        ("a.csv", CLEAN.as_bytes().to_vec()),
        ("a.CSV", format!("\u{feff}sep=,\r{}", CLEAN.replace('\n', ",,\r")).into_bytes()),
        ("a.tsv", utf16(&tabs)),
        ("a.csv", utf16(&tabs)),
        ("a.xlsx", CLEAN.replace(",OnHit,", ", OnHit, ").into_bytes()),
    ] {
        let project = read(file_name, &bytes);
        assert_eq!(shown(&project), "", "{}", String::from_utf8_lossy(&bytes));
        assert_means(project, SAY);
    }
    let project = read("a.csv", encoding_rs::WINDOWS_1252.encode(EUROPEAN).0);
    assert_eq!(marks(&project), "unknown-encoding D6");
    assert_means(project, SAY);
}

#[test]
fn the_optional_columns_say_what_a_script_can() {
    let sheet = "Line ID\tLine\tConcept\tSpeaker\tCriteria\tMemory\tFollow-up\tOptions\tRule\tSound\tField volume\n\
        a\t\"Fun\" fair\tSee\tmira\tseen=0 optional x>1\tseen+=1 for 1,5 toggle world.lamp\tany Reply after 0,5 then self See\tweight 2 cooldown 10 each no repeat\tFirst\tvo/a.wav\t0,8\n\
        b\tB\tSee\tmira\tseen=0 optional x>1\tseen += 1 for 1.5 toggle world.lamp\t-\tcooldown 10s each, once\n\
        c\tC\tReply\told man\t\tforget seen\n";
    let say = r#"memory seen default 0 memory world.lamp default 0
        rule First { concept See criteria who=mira seen=0 optional x>1
            remember seen+=1 for 1.5 toggle world.lamp cooldown 10 each no repeat
            line a "\"Fun\" fair" sound="vo/a.wav" volume=0.8 weight 2 then any Reply after 0.5 then self See
            line b "B" once }
        rule c { concept Reply criteria who="old man" forget seen line c "C" }"#;
    assert_means(read("a.tsv", sheet), say);
}

#[test]
fn rows_form_one_rule_only_if_they_say_the_same() {
    let rules = |rows: &str| {
        let project =
            read("a.csv", format!("Id,Text,Concept,Criteria,Speaker,Memory,Options,Rule\n{rows}"));
        assert_eq!(shown(&project), "");
        let model = &project.model;
        let size = |rule: &sayso_compiler::model::Rule| model.groups[rule.groups[0]].lines.len();
        model
            .rules
            .iter()
            .map(|rule| format!("{}:{}", rule.name, size(rule)))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(rules("a,A,C,x=1 who=m\nb,B,D\nc,C,c,X = 1.0,m"), "a:2 b:1");
    assert_eq!(rules("a,A,C,x=1 or y=1 z=1\nb,B,C,x=1 or z=1 y=1"), "a:1 b:1");
    assert_eq!(rules("a,A,C,x=1 optional y=1\nb,B,C,optional y=1 x=1"), "a:1 b:1");
    assert_eq!(
        rules("a,A,C,,,n:=1\nb,B,C,,,n:=2\nc,C,C,,,,chance 5%\nd,D,C,,,,sequential\ne,E,C"),
        "a:1 b:1 c:1 d:2"
    );
    assert_eq!(rules("a,A,C,,,,,R\nb,B,C\nc,C,C,,,,,S\nd,D,C,,,,,r"), "R:3 S:1");
}

#[test]
fn a_sheets_memory_starts_at_0_unless_a_test_minds_that_it_is_missing() {
    let project =
        read("a.csv", "Id,Text,Concept,Criteria,Memory\na,A,C,n=0 m is missing,n:=1 m:=1");
    let memories =
        project.model.memories.iter().map(|memory| (&*memory.key, memory.default.is_some()));
    assert_eq!(memories.collect::<Vec<_>>(), [("n", true), ("m", false)]);
}

#[test]
fn what_is_wrong_or_ambiguous_is_named_with_its_cell() {
    let header = "Title\n\nId,Text,Concept,Criteria\n";
    for (sheet, expected, said) in [
        ("a,A,C,Hrut\nb,B,C,x<", "unknown-criterion D4; syntax D5", "Hrut"),
        ("a,A,C,\"x<1,000\"\nb,B,C,\"x=1,2\"", "syntax D4; syntax D5", "write a decimal as 0.5"),
        ("a,\"A\nB\",C\n,B,C\nc,C,", "missing-id A5; no-concept C6", "fill in every row"),
        ("a,Well, then,C,x=1", "extra-cell E4", "put quotes around"),
        ("a,\"Open,C\nb,\"Shut\",C", "unclosed-quote B4", "double any quote"),
        ("a,#NAME?,C", "changed-cell B4", "apostrophe"),
        ("a,A,C\nA,B,D", "repeated-name A5; repeated-name A5", "already defined"),
        ("Combat\na,A,C", "skipped-row A4", "start it with //"),
        ("a,seÃ±or,C", "changed-cell B4", "señor"),
    ] {
        let project = read("a.csv", format!("{header}{sheet}"));
        assert_eq!(marks(&project), expected, "{}", shown(&project));
        assert!(shown(&project).contains(said), "{}", shown(&project));
    }
    for (sheet, expected, said) in [
        ("Id,Text,Concept,Critera\na,A,C,x=1", "missing-column D1", "did you mean \"criteria\""),
        ("Text,Concept,Criteria\nA,C,x=1", "missing-column A1", "\"id\""),
        ("Id,Text,Concept,Criteria,Folowup\na,A,C", "unknown-column E1", "\"followup\""),
        ("Id,Text,Concept,Criteria,TEXT\na,A,C", "repeated-column E1", "text"),
        ("a,A,C,x=1", "missing-column -", "add a row"),
        ("", "missing-column -", "add a row"),
    ] {
        let project = read("a.csv", sheet);
        assert_eq!(marks(&project), expected, "{}", shown(&project));
        assert!(shown(&project).contains(said), "{}", shown(&project));
    }
}

#[test]
fn a_sheet_and_a_script_share_names() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    write("main.say", "criterion Hurt health<0.3\ninclude \"barks.csv\"\nmemory n default 5");
    write("barks.csv", "Id,Text,Concept,Criteria,Memory\na,A,C,Hurt,n+=1");
    let project = read_file(folder.path().join("main.say"), &Options::default());
    assert_means(
        project,
        "criterion Hurt health<0.3\nmemory n default 5\nrule a { concept C criteria Hurt remember n+=1 line a \"A\" }",
    );
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn a_sheet_saved_by_excel_gives_the_rules_of_the_clean_one() {
    let cases =
        std::path::PathBuf::from(std::env::var_os("SAYSO_CORPUS").unwrap()).join("../cases");
    let [clean, saved] = ["sheet.csv", "sheet-from-excel.csv"]
        .map(|name| read_file(cases.join(name), &Options::default()));
    assert_eq!((clean.model.rules.len(), &*marks(&saved)), (4, "unknown-encoding E6"));
    assert!(meaning(clean) == meaning(saved));
}

#[test]
fn the_speaker_may_be_headed_character_or_actor() {
    for (headings, cells) in [
        ("Character", "bo"),
        ("Actor", "bo"),
        ("Actor,Character", "Jo Bloggs,bo"),
        ("Character,Speaker", "The cook,bo"),
    ] {
        let sheet = format!("Id,Text,Concept,{headings},Criteria\na,Soup.,Meal,{cells},");
        assert_means(
            read("a.csv", sheet),
            "rule a { concept Meal criteria who=bo line a \"Soup.\" }",
        );
    }
}

#[test]
fn speakers_with_a_comma_between_are_told_of_the_bar() {
    let project = read("a.csv", "Id,Concept,Speaker,Text\na,Meal,\"bo, ivo\",Soup");
    assert_eq!(marks(&project), "syntax C2");
    assert!(project.diagnostics()[0].help.as_ref().unwrap().contains("put | between"));
}

#[test]
fn a_comma_that_cuts_a_line_short_is_reported() {
    let header = "Id,Concept,Speaker,Text,Notes";
    let marks_of = |header: &str, row| marks(&read("a.csv", format!("{header}\n{row}")));
    assert_eq!(marks_of(header, "a,Meal,bo,Soup, again"), "split-text D2");
    assert_eq!(marks_of(header, "a,Meal,bo,Soup,again,"), "split-text D2");
    assert_eq!(marks_of(header, "a,Meal,bo,\"Soup, again\",glum"), "");
    assert_eq!(marks_of(header, "a,Meal,bo,\"Soup\", glum,"), "");
    assert_eq!(marks_of(header, "a, Meal, bo, Soup, glum"), "");
    assert_eq!(marks_of(&header.replace(',', ", "), "a,Meal,bo,Soup, glum"), "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, cases: 500, ..Default::default() })]

    #[test]
    fn any_cells_give_a_database_or_errors_in_the_sources(
        pieces in prop::collection::vec(prop::sample::select(&[
            ",", ",", ",", ",", "\n", "\"", " ", "a", "b", "é", "=", ":=", "1", "0,5", "{", "}", "(", ")", "|", "//", "'", "-",
            "any ", "then ", "once ", "optional ", "or ", "no repeat ", "cooldown ", "[!]", "Ã", "“", "\t", ";", "\nx,X,C,",
        ][..]), 0..40)
    ) {
        let sheet = format!("Id,Text,Concept,Criteria,Speaker,Memory,Followup,Options,Rule,Sound\ny,Y,C,{}", pieces.concat());
        let compiled = read_text("a.csv", &sheet, &Options::default()).compile(&Options::default());
        prop_assert!(compiled.diagnostics().iter().all(|d| d.code != "internal"));
        prop_assert_eq!(compiled.bytes().is_none(), compiled.diagnostics().iter().any(|d| d.is_error()));
    }
}

#[test]
fn a_sheet_may_say_what_a_script_says_of_others_and_of_each() {
    let sheet = "Id,Text,Concept,Criteria,Memory,Options
a,Hi.,Hi,bo is here n for from<{hp of bo},n for from+=1 for 9,once for each squad keep its place
b,{n for from}!,Hi,bo is here n for from<{hp of bo},n for from+=1 for 9,\"rare, fill, if rain=1, once for each squad, keep its place\"
c,Yo.,Hi,bo is here n for bo<{hp of from},,cooldown 3 each for each squad
";
    let say = r#"memory n default 0
        rule a { concept Hi criteria bo is here n for from<{hp of bo} remember n for from+=1 for 9
            once for each squad keep its place line a "Hi." line b "{n for from}!" rare fill if rain=1 }
        rule c { concept Hi criteria bo is here n for bo<{hp of from} line c "Yo." cooldown 3 each for each squad }"#;
    let (from_sheet, from_say) = (read("a.csv", sheet), read("a.say", say));
    let rules = |project: &sayso_compiler::Project| {
        assert!(project.diagnostics().is_empty(), "{}", shown(project));
        let model = &project.model;
        let rules = model.rules.iter().map(|it| {
            let lines = model.groups[it.groups[0]].lines.iter();
            let lines =
                lines.map(|it| (it.options.rare, it.options.condition.is_some(), &it.payload));
            let writes = Vec::from_iter(it.writes.iter().map(|it| (&it.key, it.expiry)));
            format!(
                "{:?}",
                (&it.once, &it.cooldown, &it.keeps_place, writes, Vec::from_iter(lines))
            )
        });
        (
            Vec::from_iter(rules),
            Vec::from_iter(model.derived.keys().cloned()),
            model.memories[0].key.clone(),
        )
    };
    assert_eq!(rules(&from_sheet), rules(&from_say));
}
