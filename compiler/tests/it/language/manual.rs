//! The examples and figures in the manual are right.

use super::{best, read, rule_names, shown, sound};
use sayso_compiler::{Dialect, Options, limits::*, read_file, read_text};
use std::fs;

fn page(name: &str) -> String {
    let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn examples(page: &str, language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn every_say_example_builds_without_a_warning() {
    let page = page("language.md");
    let scripts = examples(&page, "say");
    for script in &scripts {
        let project = read("barks.say", script);
        assert_eq!(shown(project.diagnostics()), "");
        sound(project);
    }
    let first = sound(read("barks.say", &scripts[0]));
    assert_eq!(best(&first, "concept=OnHit who=ilse health=0.1"), "3 NearlyDown");
    let misspelt = read("barks.say", &scripts[0].replace("ilse Hurt", "ilse Hrut"));
    assert_eq!(shown(misspelt.diagnostics()), examples(&page, "text")[0]);
}

#[test]
fn old_scripts_can_be_included_as_shown() {
    let (page, scripts) = (page("source-scripts.md"), tempfile::tempdir().unwrap());
    fs::create_dir(scripts.path().join("talker")).unwrap();
    for (path, text) in [
        ("main.say", examples(&page, "say")[0].as_str()),
        ("talker/response_rules.txt", "#include \"talker/sentry.txt\""),
        ("talker/sentry.txt", &examples(&page, "txt")[0]),
    ] {
        fs::write(scripts.path().join(path), text).unwrap();
    }
    let project = read_file(scripts.path().join("main.say"), &Options::default());
    assert_eq!(shown(project.diagnostics()), "");
    let model = sound(project);
    assert!(rule_names(&model) == ["SentryAlarm"] && model.rules[0].replaces);
}

#[test]
fn the_limits_are_as_stated() {
    let page = page("limits.md");
    let rows = page.split("| Files inside a workbook").next().unwrap().lines();
    let figure =
        |row: &str| row.split('|').nth(2)?.replace([',', ' ', 'M', 'B'], "").parse::<usize>().ok();
    let limits = [
        MAX_FILE_BYTES >> 20,
        MAX_TOTAL_BYTES >> 20,
        MAX_FILES,
        MAX_INCLUDE_DEPTH,
        MAX_TEMPLATE_DEPTH,
        MAX_RULES,
        MAX_CRITERIA,
        MAX_GROUPS,
        MAX_LINES,
        MAX_PARTS,
        sayso_kernel::format::MAX_KEYS,
        MAX_NAME_BYTES,
        MAX_TEXT_BYTES,
        MAX_PAYLOAD_FIELDS,
        MAX_PAYLOAD_FACTS,
        sayso_kernel::format::MAX_EFFECTS,
        sayso_kernel::format::MAX_KEYED_WRITES - 1,
        sayso_kernel::format::MAX_TESTED_DERIVED,
        sayso_kernel::format::Opener::CRITERIA,
        MAX_COMPOSITE_DEPTH,
        MAX_COMPOSITE_TESTS,
        MAX_STEPS,
        MAX_GROUP_DEPTH,
        (sayso_kernel::format::MAX_WEIGHT / 1000) as usize,
        (sayso_kernel::format::MAX_TIME / 1_000_000) as usize,
        MAX_DIAGNOSTICS,
        MAX_CELLS,
        MAX_FILE_BYTES >> 20,
    ];
    assert_eq!(rows.filter_map(figure).collect::<Vec<_>>(), limits);
}

#[test]
fn each_dialects_example_builds_without_a_warning() {
    let scripts = examples(&page("dialects.md"), "txt");
    for (nth, dialect) in [Dialect::Mapbase, Dialect::Source2].into_iter().enumerate() {
        let mut options = Options::default();
        options.dialect = Some(dialect);
        let project = read_text("a.txt", &scripts[nth], &options);
        assert_eq!(shown(project.diagnostics()), "");
        sound(project);
    }
}
