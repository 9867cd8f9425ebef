//! Scripts that were left out of a project, and concepts that nothing answers.

use super::{brief, script, shown};
use sayso_compiler::check::{CheckOptions, Report, check};
use sayso_compiler::{MemoryFiles, Options, read_file};
use std::sync::Arc;

/// Checks the first file.
fn report(sources: &[(&str, &str)]) -> Report {
    let (mut files, mut options) = (MemoryFiles::default(), Options::default());
    for (path, source) in sources {
        let source = if path.ends_with(".say") { script(source) } else { (*source).into() };
        files.insert(format!("game/{path}"), source);
    }
    options.files = Some(Arc::new(files));
    check(
        &read_file(format!("game/{}", sources[0].0), &options),
        &options,
        &CheckOptions::default(),
    )
}

const DECK: (&str, &str) = ("crew/deck.say", "Deck: concept Swab");
const GALLEY: (&str, &str) = ("crew/galley.say", "Galley: concept Stew");

#[test]
fn a_forgotten_script_is_named_with_the_include_that_mends_it() {
    let sheet = ("galley.csv", "Id,Text,Concept,Speaker\ncook_01,Hot.,Stew,cook");
    for forgotten in [GALLEY, sheet] {
        for (rest, expected) in [
            ("", "unincluded-file"),
            ("fact concept one of Swab Stew", "unanswered-concept"),
            ("concept Stew { priority 2 }", "unanswered-concept"),
            ("A: concept Bell; then any Stew", "unanswered-followup A"),
        ] {
            let main = format!("include \"crew/deck.say\" / {rest}");
            let found = report(&[("main.say", &main), DECK, forgotten]);
            assert_eq!(brief(&found), expected);
            let help = found.findings()[0].help.as_ref().unwrap();
            let mended = format!("{main} / {}", help.split_once("main.say: ").unwrap().1);
            assert_eq!(shown(&report(&[("main.say", &mended), DECK, forgotten])), "");
        }
    }
}

#[test]
fn other_projects_copies_and_prose_are_left_alone() {
    let main = ("main.say", "include \"crew/deck.say\"");
    for other in [
        ("crew/deck - Copy.say", DECK.1),
        ("demo.say", "include \"crew/deck.say\" / Demo: concept Demo"),
        ("strings.csv", "Id,Text,Translation\na,Hot.,Chaud."),
        ("notes.txt", "rule of thumb: keep it short"),
        ("mods/galley.say", GALLEY.1),
    ] {
        assert_eq!(shown(&report(&[main, DECK, other])), "", "{other:?}");
    }
    let cut = ("main.say", "include \"crew/deck.say\" / // include \"crew/galley.say\"");
    let allowed = ("main.say", "include \"crew/deck.say\" // allow unincluded-file");
    for main in [cut, allowed, ("main.say", "A: concept C")] {
        assert_eq!(shown(&report(&[main, DECK, GALLEY, ("other.say", "")])), "");
    }
}

#[test]
fn a_source_games_maps_may_load_whole_scripts_of_their_own() {
    let main = ("response_rules.txt", "criterion OnBell concept Bell required\n#include \"a.txt\"");
    let included = ("a.txt", "rule A { criteria OnBell }");
    let part = report(&[main, included, ("b.txt", "rule B { criteria OnBell\nx 1 }")]);
    assert!(shown(&part).contains("response_rules.txt:2:1: note: \"b.txt\""), "{}", shown(&part));
    assert!(shown(&part).contains("#include \"b.txt\""));
    assert!(!shown(&part).contains("lacks"));
    let stale = report(&[main, included, ("b.txt", "rule B { criteria OnBell IsCook }")]);
    assert!(shown(&stale).contains("lacks, such as \"IsCook\", and add"), "{}", shown(&stale));
    let whole = ("b.txt", "criterion OnHorn concept Horn required\nrule B { criteria OnHorn }");
    assert_eq!(shown(&report(&[main, included, whole])), "");
}

#[test]
fn a_concept_that_the_game_sends_and_nothing_answers_is_a_note() {
    let found = report(&[("main.say", "fact concept one of Swab Stew / A: concept Swab")]);
    assert_eq!((brief(&found), found.has_faults()), ("unused-concept".into(), false));
    assert_eq!((found.findings()[0].line, found.findings()[0].column), (1, 26));

    let main = ("main.say", "fact concept one of Swab Stew / A: concept Swab");
    let beside = report(&[main, ("region.say", GALLEY.1)]);
    assert!(
        !beside.has_faults() && shown(&beside).contains("region.say does"),
        "{}",
        shown(&beside)
    );
}

#[test]
fn a_forgotten_script_of_concept_blocks_is_named_if_it_would_change_something() {
    let (main, block) = ("include \"crew/deck.say\"", "concept Swab { priority 50 }");
    let found = |main, other| shown(&report(&[("main.say", main), DECK, ("ranks.say", other)]));
    assert!(found(main, block).contains("\"ranks.say\" has settings for your concepts"));
    let (mended, has_own) =
        (format!("{main} / include \"ranks.say\""), format!("{main} / {block}"));
    assert_eq!(found(&mended, block), "");
    assert_eq!(found(&has_own, block), "");
    assert_eq!(found(main, "concept Stew { priority 50 }"), "");
    assert_eq!(found(main, "fact concept one of Swab"), "");
}
