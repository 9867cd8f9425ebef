//! Sheets that build, but might not say what their writer meant.

use super::{lines, marks, read, shown};

#[track_caller]
fn assert_marks(sheet: &str, expected: &str, said: &str) {
    let project = read("a.csv", sheet);
    assert_eq!(marks(&project), expected, "{sheet}\n{}", shown(&project));
    assert!(shown(&project).contains(said), "{}", shown(&project));
}

#[test]
fn a_field_is_its_number_and_a_sound_its_name() {
    for (heading, cell, value, mark) in [
        ("Field pitch", "35%", "Number(0.35)", ""),
        ("Field pitch", "12,5\u{a0}%", "Number(0.125)", ""),
        ("Field cost", "-£2,400.50", "Number(-2400.5)", ""),
        ("Field cost", "2.400,50 €", "Number(2400.5)", ""),
        ("Field cost", "2\u{202f}400", "Number(2400.0)", ""),
        ("Field cost", "0.125", "Number(0.125)", ""),
        ("Field cost", "2,400", "Text(\"2,400\")", "unclear-number E2"),
        ("Field cost", "2.400", "Number(2.4)", "unclear-number E2"),
        ("Field tint", "255,128,255", "Text(\"255,128,255\")", "unclear-number E2"),
        ("Field pan", "−0,5", "Number(-0.5)", ""),
        ("Field pan", "１２．５", "Number(12.5)", ""),
        ("Field pan", "(4)", "Text(\"(4)\")", "unclear-number E2"),
        ("Field pan", "4-", "Text(\"4-\")", "unclear-number E2"),
        ("Field pan", "1..4", "Text(\"1..4\")", "unclear-number E2"),
        ("Field spot", "1,2,3", "Text(\"1,2,3\")", ""),
        ("Field cost", "$", "Text(\"$\")", ""),
        ("Field take", "031", "Text(\"031\")", ""),
        ("Field seed", "20000001", "Number(20000000.0)", "large-integer E2"),
        ("Sound", "31", "Number(31.0)", ""),
        ("Sound", "031", "Text(\"031\")", ""),
        ("Sound", "2882343476", "Text(\"2882343476\")", ""),
        ("Animation", "4.20", "Text(\"4.20\")", ""),
        ("Animation", "12e3", "Text(\"12e3\")", ""),
    ] {
        let project = read("a.csv", format!("Id;Text;Concept;Criteria;{heading}\na;A;C;;{cell}"));
        assert_eq!((lines(&project), &*marks(&project)), (vec![format!("a|A|{value}")], mark));
    }
    assert_marks("Id,Text,Concept,Criteria,Field cost\na,A,C,,2.400", "", "");
    let column =
        |heading| format!("Id,Text,Concept,Criteria,{heading}\na,A,C,,1\nb,B,C,,tbd\nc,C,C,,3");
    assert_marks(&column("Field cost"), "unclear-number E3", "most of its column");
    assert_marks(&column("Sound"), "", "");
    assert_marks("Id,Text,Concept,Criteria\n4.10005E+12,A,C", "changed-cell A2", "rounded");
}

#[test]
fn a_failed_formula_is_known_in_any_language() {
    let outcome = |text: &str| {
        let project = read("a.tsv", format!("Id\tText\tConcept\tCriteria\na\t{text}\tC"));
        (marks(&project), project.has_errors())
    };
    for known in
        ["#BEZUG!", "#NV", "#¿NOMBRE?", "#Н/Д", "#SPILL!", "#YOK", "Err :509", "Fehler:522"]
    {
        assert_eq!(outcome(known), ("changed-cell B2".into(), true), "{known}");
    }
    for alike in ["#VRIJEDNOST!", "#N/V", "#名前?", "Virhe:502"] {
        assert_eq!(outcome(alike), ("changed-cell B2".into(), false), "{alike}");
    }
    for words in ["#1!", "#blessed!", "#WE WON!", "#TEAM", "Room:101"] {
        assert_eq!(outcome(words), (String::new(), false), "{words}");
    }
}

#[test]
fn rows_inside_a_cell_are_reported_and_a_text_of_several_lines_is_not() {
    let header = "Id,Text,Concept,Speaker,Notes\n";
    for (rows, expected) in [
        ("a,\"Who goes,C,ida\nb,Only me\",C,ned", "swallowed-rows B2"),
        ("a,\"Who goes, C, ida\nb, Only me\", C, ned", "swallowed-rows B2"),
        ("a,A,C,ida,\"flat\nb,B,C,ned,\nc,C,C,ned,tall as 7\"", "swallowed-rows E2"),
        ("a,\"Well, well, well,\nlook, a 1,000,000 crowns\",C,ida", ""),
        ("a,A,C,ida,\"takes 1,2,3\nor 4,5\"", ""),
    ] {
        assert_marks(&format!("{header}{rows}"), expected, "");
    }
    assert_marks(
        "Id\tConcept\tWho\tText\na\tC\tida\t\"Halt\nb\tC\tned\t Me\"",
        "swallowed-rows D2",
        "double the quote",
    );
}

#[test]
fn an_ignored_column_is_reported_if_it_looks_meant_for_sayso() {
    let sheet = |heading, cell| {
        let table = |id| format!("Id,Text,Concept,Criteria,{heading}\n{id},A,{id},,{cell}\n");
        table("a") + &table("b")
    };
    for (heading, cell, said) in [
        ("Weight", "3", "\"weight\", with any value after it, in the column Options"),
        ("Cool-down (s)", "12", "\"cooldown\""),
        ("Priorty", "2", "\"priority\""),
        ("No repeat?", "x", "\"no repeat\""),
        ("SpeakOnce", "TRUE", "\"once\""),
        ("Toggle", "lamp", "column Memory"),
        ("Condition 2", "Hurt", "headed \"criteria\""),
        ("Sounds", "a.wav", "headed \"sound\""),
        ("Field:pitch", "2", "Field NAME"),
        ("Only when", "ammo < 3", "column Criteria"),
        ("Ammo", "<3", "column Criteria"),
        ("Effect", "met:=1", "column Memory"),
        ("Flags", "delay 2", "column Options"),
    ] {
        assert_marks(&sheet(heading, cell), "unknown-column E1", said);
    }
    for (heading, cell) in [
        ("Weight", ""),
        ("Weight", "-"),
        ("// Priority", "high"),
        ("Height", "3"),
        ("Direction", "once more; she is tired"),
        ("Notes", "Ida is angry"),
        ("Beat", "2"),
    ] {
        assert_marks(&sheet(heading, cell), "", "");
    }
}

#[test]
fn a_heading_with_two_meanings_is_reported_if_its_cells_suggest_the_other() {
    for (sheet, expected, said) in [
        ("Id,Text,Concept,Actor\na,A,C,Ann Ames", "unclear-column D1", "head it Cast"),
        ("Id,Text,Concept,Actor,Criteria\na,A,C,Ann,voice=crone", "unclear-column D1", "the cast"),
        ("Id,Text,Concept,Cast,Criteria\na,A,C,Ann Ames,voice=crone", "", ""),
        ("Id,Text,Concept,Actor,Criteria\na,A,C,Ida,ammo=0", "", ""),
        (
            "Line,Response,Concept,Who\nida_1,Stay back!,C,ida",
            "unclear-column B1",
            "as the lines' ids",
        ),
        ("Id,Line,Subtitle,Concept,Who\na,1,Stay back!,C,ida", "unclear-column B1", "only numbers"),
        ("Id,Line,Concept,Who\na,Stay back!,C,ida", "", ""),
        ("Line,Text,Concept,Who\nStay back,A,C,ida", "unclear-column A1", "as the lines' ids"),
        ("Line,Text,Concept,Who\nScene 2 a,A,C,ida", "", ""),
        ("Id,Text,Line,Concept,Who\na,,Stay back!,C,ida", "unknown-column C1", "the column Text"),
        ("Id,Text,Line,Concept,Who\na,A,12,C,ida", "", ""),
    ] {
        assert_marks(sheet, expected, said);
    }
}

#[test]
fn a_row_that_plays_more_often_by_standing_apart_is_reported() {
    let sheet = |first: &str, others: &str| {
        let rows = ["b", "c", "d"].map(|id| format!("{id},B,C,ida,{others}\n")).concat();
        format!("Id,Text,Concept,Who,Options,Memory,Rule\na,A,C,ida,{first}\n{rows}")
    };
    for (first, others) in
        [("cooldown 45", ""), (",met:=1", ""), ("", "priority 2"), ("chance 90%", "")]
    {
        assert_marks(&sheet(first, others), "split-rule A2", "1 of the 4 lines");
    }
    for (first, others) in [
        ("cooldown 45", "cooldown 45"),
        ("odds 20", ""),
        ("chance 10%", ""),
        ("cooldown 45 score 9", ""),
        ("cooldown 45,,Apart", ""),
    ] {
        assert_marks(&sheet(first, others), "", "");
    }
    assert_marks(
        "Id,Text,Concept,Who,Options,Rule\na,A,C,ida,cooldown 5,R\nb,B,C,ida,,R",
        "repeated-name F3",
        "rows are one rule only if",
    );
}

#[test]
fn an_ignored_column_of_assets_is_reported_unless_their_field_has_one() {
    let sheet = |headings, cells| format!("Id,Text,Concept,Who,{headings}\na,A,C,ida,{cells}");
    assert_marks(&sheet("Audio file", "vo/a.wav"), "unknown-column E1", "\"Sound\"");
    assert_marks(&sheet("Anim", "wave_01"), "unknown-column E1", "\"Animation\"");
    assert_marks(&sheet("Audio", "recorded"), "", "");
    assert_marks(&sheet("Audio file,Sound", "vo/a.wav,ida.a"), "", "");
}

#[test]
fn a_cell_that_shows_only_hashes_is_reported() {
    let sheet = |text| format!("Id,Text,Concept,Who\na,{text},C,ida");
    assert_marks(&sheet("##########"), "changed-cell B2", "formula");
    assert_marks(&sheet("####"), "", "");
}

#[test]
fn an_ignored_column_of_speakers_is_reported_if_nothing_else_says_who_speaks() {
    let sheet = |heading, [a, b]: [&str; 2], criteria| {
        format!("Id,Text,Concept,{heading},Criteria\nida_1,A,C,{a},{criteria}\nned_1,B,C,{b},")
    };
    for heading in ["Voice", "Char", "Name", "Role", "Spoken by"] {
        assert_marks(&sheet(heading, ["vera", "dex"], ""), "unknown-column D1", "head it Speaker");
        assert_marks(&sheet(heading, ["vera", "dex"], "who=vera"), "", "");
    }
    assert_marks(&sheet("Sprecher", ["Ida", "Ned"], ""), "unknown-column D1", "head it Speaker");
    assert_marks(&sheet("Mood", ["calm", "angry"], ""), "", "");
    assert_marks(&sheet("Voice", ["as if far away", ""], ""), "", "");
    assert_marks("Id,Text,Concept,Speaker,Voice\na,A,C,ida,Ann", "", "");
}

#[test]
fn an_ignored_column_of_followups_is_reported() {
    let sheet = |cell| format!("Id,Text,Concept,Who,Next\na,A,Hi,vera,{cell}\nb,B,Reply,dex,");
    for cell in ["dex Reply", "any Reply after 2", "dex Elsewhere", "then tam Reply"] {
        assert_marks(&sheet(cell), "unknown-column E1", "the column Followup");
    }
    for cell in ["dex shrugs", "Dex Smith", "see Reply", "dex Reply is too long"] {
        assert_marks(&sheet(cell), "", "");
    }
}
