//! How a diagnostic finds and shows its place.

use super::{read, shown};
use proptest::{prelude::*, test_runner::RngSeed};
use sayso_compiler::model::{Language, Model, Place, SourceFile};
use sayso_compiler::{Diagnostic, Severity};

fn model_of(text: &str, language: Language, sheet: Option<&str>) -> Model {
    let file = SourceFile {
        path: "f".into(),
        text: text.into(),
        language,
        sheet: sheet.map(Into::into),
        ..SourceFile::default()
    };
    Model { files: vec![file], ..Model::default() }
}

fn at(model: &Model, line: usize, column: usize) -> Diagnostic {
    let place = Place { file: 0, line: line as u32, column: column as u32, length: 1, stamp: 0 };
    Diagnostic::new(model, place, Severity::Warning, "code", "message")
}

#[test]
fn the_fault_is_marked_under_tabs_and_wide_characters() {
    let project = read(
        "barks.say",
        "criterion Hurt a=1\r\nrule R { concept C silence\r\n\tcriteria 名=1 Hrut }",
    );
    let expected = "\
barks.say:3:15: error: no criterion is called \"Hrut\" [unknown-criterion]
 3 |     criteria 名=1 Hrut }
   |                   ^^^^
   = help: did you mean \"Hurt\"?
";
    assert_eq!(shown(project.diagnostics()), expected);
}

#[test]
fn control_codes_are_never_shown() {
    for file_name in ["\u{1b}]0;a.say", "\u{1b}]0;a.txt"] {
        let text = shown(
            read(file_name, "rule \"\u{1b}[2J\u{9b}\u{202e}\0\" { criteria \"\u{7}\" }")
                .diagnostics(),
        );
        assert!(
            text.contains('␛')
                && !text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{text}"
        );
    }
}

#[test]
fn a_huge_line_is_shown_around_the_fault() {
    let model =
        model_of(&format!("{}X{}", "a".repeat(100_000), "b".repeat(100_000)), Language::Say, None);
    let found = at(&model, 1, 100_001);
    assert!(
        found.source_line.len() < 300
            && found.source_line.starts_with('…')
            && found.source_line.ends_with('…')
    );
    assert_eq!(found.source_line.chars().nth(found.source_offset as usize), Some('X'));
}

#[test]
fn a_cell_is_named_as_a_spreadsheet_names_it() {
    let model = model_of(&format!("id\n{}who\tx", "\t".repeat(27)), Language::Sheet, Some("Barks"));
    assert_eq!(at(&model, 2, 28).to_string(), "f:2:28: warning: message [code]\n Barks!AB2 | who");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_place_finds_its_line_or_cell(lines in prop::collection::vec("[aé語\t]{0,40}", 1..80)) {
        let [script, sheet] = [Language::Say, Language::Sheet].map(|language| model_of(&lines.join("\n"), language, None));
        for (row, line) in lines.iter().enumerate() {
            for column in [0, line.chars().count() / 2, line.chars().count()] {
                let found = at(&script, row + 1, column + 1);
                prop_assert_eq!((&found.source_line, found.source_offset as usize), (line, column));
            }
            for (column, cell) in line.split('\t').chain([""]).enumerate() {
                prop_assert_eq!(at(&sheet, row + 1, column + 1).source_line, cell);
            }
        }
    }
}
