//! `.xlsx` and `.ods`.

use super::{SAY, assert_means, lines, marks, read, shown};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use std::io::{Cursor, Write};

const HEADER: [&str; 4] = ["Id", "Text", "Concept", "Criteria"];

fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .set_name("Read me")
        .unwrap()
        .write_row(0, 0, ["Concept", "Who"])
        .unwrap();
    fill(workbook.add_worksheet().set_name("Barks").unwrap().write_row(1, 1, HEADER).unwrap());
    workbook.save_to_buffer().unwrap()
}

fn ods(rows: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    archive.start_file("content.xml", options).unwrap();
    let header = ods_row("", &HEADER.map(|heading| ("", heading)));
    write!(archive, "<table:table table:name=\"Barks\">{header}{rows}</table:table>").unwrap();
    archive.finish().unwrap().into_inner()
}

/// Each cell is its attributes and its text.
fn ods_row(attributes: &str, cells: &[(&str, &str)]) -> String {
    let cell = |(attributes, text): &(&str, &str)| {
        format!("<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>")
    };
    format!(
        "<table:table-row {attributes}>{}</table:table-row>",
        cells.iter().map(cell).collect::<String>()
    )
}

/// These are `CLEAN`, opened and saved by LibreOffice 7 with its default settings. It garbles the
/// accents, and takes one line for a formula.
#[test]
fn what_libreoffice_saves_gives_the_rules_of_the_script() {
    for bytes in [&include_bytes!("libreoffice.xlsx")[..], include_bytes!("libreoffice.ods")] {
        let project = read("a.xlsx", bytes);
        assert_eq!(marks(&project), "changed-cell barks!B3; changed-cell barks!B4");
        assert_means(project, SAY);
    }
}

#[test]
fn merged_cells_hold_for_each_row_and_numbers_are_text() {
    let say = "rule 101 { concept C criteria x=1 line 101 \"A b\" line b \"B\" }";
    let workbook = xlsx(|sheet| {
        sheet.write(2, 1, 101).unwrap().write_row(2, 2, ["A b", "C"]).unwrap();
        sheet.write_row(3, 1, ["b", "B", "C"]).unwrap();
        sheet.merge_range(2, 4, 3, 4, "x=1", &Format::new()).unwrap();
    });
    assert_means(read("a.xlsx", workbook), say);
    let text = "A<text:s/><text:span>b</text:span><office:annotation><text:p>Louder?</text:p></office:annotation>";
    let first = ods_row(
        "",
        &[("", "101"), ("", text), ("", "C"), ("table:number-rows-spanned=\"2\"", "x&#61;1")],
    );
    assert_means(
        read("a.ods", ods(&(first + &ods_row("", &[("", "b"), ("", "B"), ("", "C")])))),
        say,
    );
}

#[test]
fn a_workbooks_names_and_comments_are_found_in_its_text() {
    let row = ["a", "é\t“", "C", " x=\"y z\"\nHurt // why"];
    let project = read("a.xlsx", xlsx(|sheet| _ = sheet.write_row(2, 1, row).unwrap()));
    let xref = &project.model.files[0].xref;
    let names: Vec<_> = xref.occurrences.iter().map(|it| xref.spelling(&it.bytes)).collect();
    assert_eq!(names, ["a", "a", "C", "x", "y z", "Hurt"]);
    assert_eq!((xref.spelling(&xref.comments[0].bytes), xref.comments[0].line), ("// why", 3));
}

#[test]
fn mistakes_name_the_sheet_and_cell() {
    let project = read(
        "a.xlsx",
        xlsx(|sheet| {
            sheet
                .write_row(2, 1, ["a", "A", "C", "x<"])
                .unwrap()
                .write_row(3, 2, ["B", "C"])
                .unwrap();
            let date = ExcelDateTime::from_ymd(2020, 1, 2).unwrap();
            sheet.write_with_format(3, 1, date, &Format::new().set_num_format("d-m")).unwrap();
        }),
    );
    assert_eq!(marks(&project), "syntax Barks!E3; changed-cell Barks!B4");
}

#[test]
fn a_vast_sparse_sheet_is_read_by_what_it_holds() {
    let say = "rule a { concept C line a \"A\" }";
    let workbook = xlsx(|sheet| {
        sheet
            .write_row(1_048_575, 1, ["a", "A", "C"])
            .unwrap()
            .write(1_048_575, 16_383, "far")
            .unwrap();
    });
    assert_means(read("a.xlsx", workbook), say);
    let blank = ods_row(
        "table:number-rows-repeated=\"1000000\"",
        &[("table:number-columns-repeated=\"16384\"", "")],
    );
    assert_means(
        read("a.ods", ods(&(blank + &ods_row("", &[("", "a"), ("", "A"), ("", "C")])))),
        say,
    );
}

#[test]
fn a_workbook_that_expands_too_far_is_refused() {
    let text = "x".repeat(10_000);
    let repeated = ods_row("table:number-rows-repeated=\"4000000000\"", &[("", &text)]);
    for rows in [repeated, " ".repeat(sayso_compiler::limits::MAX_FILE_BYTES)] {
        let project = read("a.ods", ods(&rows));
        assert_eq!(marks(&project), "limit -");
        assert!(shown(&project).contains("expands to more than 64 MB"));
    }
}

#[test]
fn blanks_that_many_cells_share_count_as_expansion() {
    let blanks = "\u{3000}".repeat(32_000);
    let workbook = xlsx(|sheet| _ = sheet.write_row(2, 0, [&blanks; 720]).unwrap());
    assert_eq!(marks(&read("a.xlsx", workbook)), "limit -");
}

#[test]
fn a_damaged_or_locked_workbook_says_so() {
    let whole = xlsx(|_| {});
    for length in (4..whole.len()).step_by(499) {
        assert_eq!(marks(&read("a.xlsx", &whole[..length])), "unreadable-sheet -");
    }
    assert!(shown(&read("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")).contains("password"));
}

#[test]
fn text_is_what_a_cell_shows_and_a_field_is_its_value() {
    for (value, code, text) in [
        (0.35, "0%", "35%"),
        (12.0, "\"£\"#,##0.00", "£12.00"),
        (31.0, "0000", "0031"),
        (31.0, "\"ida_\"000", "ida_031"),
        (2400.0, "#,##0", "2,400"),
        (0.75, "# ?/?", "3/4"),
        (1.26, "0.0", "1.3"),
        (0.0, "0;-0;\"-\"", "-"),
    ] {
        let number = format!("Number({:?})", value as f32);
        let workbook = xlsx(|sheet| {
            let format = Format::new().set_num_format(code);
            sheet.write(1, 5, "Field pitch").unwrap().write(2, 3, "C").unwrap();
            for column in [1, 2, 5] {
                sheet.write_with_format(2, column, value, &format).unwrap();
            }
        });
        let attributes = format!("office:value-type=\"float\" office:value=\"{value}\"");
        let header = ["Id", "Text", "Concept", "Criteria", "Field pitch"].map(|it| ("", it));
        let cell = (&*attributes, text);
        let rows = ods_row("", &header) + &ods_row("", &[cell, cell, ("", "C"), ("", ""), cell]);
        for project in [read("a.xlsx", workbook), read("a.ods", ods(&rows))] {
            assert_eq!(
                (lines(&project), &*marks(&project)),
                (vec![format!("{text}|{text}|{number}")], "")
            );
        }
    }
}

#[test]
fn a_number_with_no_format_to_go_by_is_spelled_plainly() {
    let workbook = xlsx(|sheet| {
        sheet.write(2, 1, 410_005_123_456_f64).unwrap().write(2, 2, 0.7 + 0.1).unwrap();
        // A currency, in whichever country the file is opened.
        sheet.write_with_format(3, 2, 12, &Format::new().set_num_format_index(63)).unwrap();
        sheet.write(3, 1, "b").unwrap().write_column(2, 3, ["C", "C"]).unwrap();
    });
    let project = read("a.xlsx", workbook);
    assert_eq!(lines(&project), ["410005123456|0.8", "b|12"]);
    assert_eq!(marks(&project), "changed-cell Barks!C4");
    let unshown = ("office:value-type=\"float\" office:value=\"12\"", "");
    assert_eq!(
        lines(&read("a.ods", ods(&ods_row("", &[("", "a"), unshown, ("", "C")])))),
        ["a|12"]
    );
}

#[test]
fn lines_with_no_headings_are_reported_and_notes_and_lists_are_not() {
    for (rows, expected) in [
        ("Key|Words|Trigger|Speaker\nb1|Run for it.|Hi|dex", "skipped-lines More!A2"),
        ("b1|Run for it.|Hi|dex\nb2|Run now.|Hi|dex", "skipped-lines More!A1"),
        ("Id|Words|Trigger|Speaker\nb1|Run for it.|Flee|dex", "skipped-lines More!A2"),
        ("b1|Run.|Hi|dex\nId|Text|Concept|Who\nb2|Go.|Hi|dex", "skipped-lines More!A1"),
        ("b1|Run for it.|Hi|dex|// allow skipped-lines", ""),
        ("Concept|Who|Meaning\nHi|vera|When two meet.", ""),
        ("Id|Take|Remark\na1|Hi|Too loud.", ""),
        ("v2|Cut the second act.|Anne", ""),
        ("Keep the lines short.", ""),
    ] {
        let mut workbook = Workbook::new();
        let more = workbook.add_worksheet().set_name("More").unwrap();
        for (row, number) in rows.lines().zip(0..) {
            more.write_row(number, 0, row.split('|')).unwrap();
        }
        workbook.add_worksheet().write_row_matrix(0, 0, [HEADER, ["a1", "Go.", "Hi", ""]]).unwrap();
        assert_eq!(marks(&read("a.xlsx", workbook.save_to_buffer().unwrap())), expected, "{rows}");
    }
}

#[test]
fn a_formula_that_was_never_worked_out_is_not_said_to_fail() {
    let workbook = xlsx(|sheet| {
        sheet.write_row(2, 1, ["a", "", "C"]).unwrap();
        sheet.write_formula(2, 2, "=A9&\"x\"").unwrap();
    });
    let mut parts = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    let mut without_value = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..parts.len() {
        let part = parts.by_index(number).unwrap();
        without_value
            .start_file(part.name().unwrap(), zip::write::SimpleFileOptions::default())
            .unwrap();
        let xml = std::io::read_to_string(part).unwrap().replace("</f><v>0</v>", "</f><v/>");
        without_value.write_all(xml.as_bytes()).unwrap();
    }
    let project = read("a.xlsx", without_value.finish().unwrap().into_inner());
    assert_eq!(marks(&project), "changed-cell Barks!C3");
    assert!(shown(&project).contains("a formula with no stored value"), "{}", shown(&project));
}
