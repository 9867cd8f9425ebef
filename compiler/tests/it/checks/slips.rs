//! Slips in one line, and whether the advice for them works.

use super::{brief, report, script, shown};
use sayso_compiler::{Options, read_text};

fn sheet(options: &str) -> String {
    format!("Id,Text,Concept,Speaker,Options\na,Go,Hi,vera,{options}")
}

#[test]
fn a_miswritten_option_is_advised_in_a_form_that_sets_it() {
    for (written, advised) in [
        ("priority: 80", "priority 80"),
        ("Priority:80", "priority 80"),
        ("priority:=80", "priority 80"),
        ("priority=80", "priority 80"),
        ("cool down 10", "cooldown 10"),
        ("cooldown=10s", "cooldown 10s"),
        ("chance=30", "chance 30%"),
        ("chance: 0.3", "chance 30%"),
        ("duration=2", "duration 2"),
        ("delay:1..2", "delay 1..2"),
        ("odds=50", "odds 50"),
        ("once=1", "once"),
        ("no_repeat=1", "no repeat"),
        ("when busy: drop", "when busy drop"),
    ] {
        let said = shown(&report("a.csv", &sheet(written)));
        assert!(said.contains(&format!("help: write \"{advised}\"")), "{written}: {said}");
        assert_eq!(shown(&report("a.csv", &sheet(advised))), "");
    }
    for (written, advice) in [
        ("sound: a.wav", "write sound=VALUE"),
        ("priorty 80", "did you mean \"priority\"?"),
        ("met:=1", "the column Memory"),
    ] {
        assert!(shown(&report("a.csv", &sheet(written))).contains(advice), "{written}");
    }
    let in_block = report("a.say", &script("A: concept C; LINE { priority 80 }"));
    assert!(shown(&in_block).contains("\"priority 80\" in the rule, on a row of its own"));
}

#[test]
fn a_field_with_an_options_name_builds_cleanly_and_is_a_finding_unless_it_is_plainly_meant() {
    for (field, expected) in [
        ("priority=80", "option-as-field A"),
        ("duration=2", "option-as-field A"),
        ("\"priority\"=80", ""),
        ("priority=80 // allow option-as-field", ""),
        ("by={attacker}", ""),
    ] {
        let source = script(&format!("A: concept C; LINE {field}"));
        assert_eq!(brief(&report("a.say", &source)), expected);
        let project = read_text("a.say", &source, &Options::default());
        assert!(project.diagnostics().is_empty());
        assert_eq!(project.model.groups[0].lines[0].payload.len(), 1);
    }
}

#[test]
fn a_mark_that_lacks_a_bracket_is_found() {
    let found = |text| {
        brief(&report("a.say", &script(&format!("A: concept C; beat {{ line a \"{text}\" }}"))))
    };
    for text in ["Go [! now", "Go !] now", "Go [ ! ] now", "[! Go [sighs]", "[sighs] Go (!]"] {
        assert_eq!(found(text), "broken-mark A", "{text}");
    }
    for text in ["Go [!] now", "[Gasp!] Go", "[!loud] Go", "[[b]Go!]", "Go! [", "Él]"] {
        assert_eq!(found(text), "", "{text}");
    }
}
