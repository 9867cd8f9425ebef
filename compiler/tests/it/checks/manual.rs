//! `docs/checks.md` lists every code, and its example is true.

use sayso_compiler::check::{CODES, Code};
use std::path::{Path, PathBuf};

fn crate_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn manual() -> String {
    std::fs::read_to_string(crate_folder().join("../docs/checks.md")).unwrap()
}

#[test]
fn the_manual_lists_each_code_under_its_severity_and_no_others() {
    let manual = manual();
    let tables = manual.split_once("## Warnings").unwrap().1.split_once("## JSON").unwrap().0;
    let (warnings, notes) = tables.split_once("## Notes").unwrap();
    let listed = |text: &str, severity: &str| -> Vec<String> {
        let names = text.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
        names.map(|(name, _)| format!("{severity} {name}")).collect()
    };
    let mut listed = [listed(warnings, "warning"), listed(notes, "note")].concat();
    let mut codes: Vec<_> =
        CODES.iter().map(|code| format!("{} {}", code.severity, code.name)).collect();
    listed.sort();
    codes.sort();
    assert_eq!(listed, codes);
}

#[test]
fn the_manuals_example_prints_what_it_says() {
    let manual = manual();
    let block = |fence: &str| manual.split_once(fence).unwrap().1.split_once("```").unwrap().0;
    let shown = super::shown(&super::report("barks.say", block("```say\n")));
    let printed = block("```text\n").replace("\n\n", "\n");
    assert!(!shown.is_empty() && printed.starts_with(&shown), "{shown}");
}

fn sources(folder: PathBuf) -> Vec<String> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        if path.is_dir() { sources(path) } else { vec![std::fs::read_to_string(path).unwrap()] }
    };
    entries.flat_map(read).collect()
}

/// A warning whose code is not listed could not be allowed, and would not be in the manual.
#[test]
fn every_warning_that_the_sources_can_give_has_a_listed_code() {
    let mut count = 0;
    for source in sources(crate_folder().join("src")) {
        for (at, call) in source.match_indices(".warning(") {
            let code = source[at + call.len()..].split('"').nth(1).unwrap_or_default();
            let is_code = code.chars().all(|c| c.is_ascii_lowercase() || c == '-');
            assert!(!is_code || Code::find(code).is_some(), "{code} is not in CODES");
            count += usize::from(is_code);
        }
    }
    assert!(count > 20);
}
