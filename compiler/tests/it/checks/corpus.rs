//! The mistakes that shipped in real games.

use sayso_compiler::check::{CheckOptions, Report, check};
use sayso_compiler::{Diagnostic, Options, read_file};
use std::path::PathBuf;

pub fn entry(game: &str) -> PathBuf {
    let corpus = PathBuf::from(std::env::var_os("SAYSO_CORPUS").expect("SAYSO_CORPUS is set"));
    corpus.join(game).join("scripts/talker/response_rules.txt")
}

fn report(game: &str) -> Report {
    let options = Options::default();
    check(&read_file(entry(game), &options), &options, &CheckOptions::default())
}

/// How many findings of that code say `said`, or are at that `file:line:`.
fn count(report: &Report, code: &str, said: &str) -> usize {
    let says = |found: &&Diagnostic| {
        format!("{}:{}: {}", found.file, found.line, found.message).contains(said)
    };
    report.findings().iter().filter(|found| found.code == code).filter(says).count()
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn every_known_mistake_is_found() {
    let [hl2, tf2, csgo, l4d2] = ["hl2", "tf2", "csgo", "l4d2"].map(report);
    for (report, code, said, expected) in [
        (&hl2, "stray-character", "VortigauntCure", 1),
        (&hl2, "no-concept", "CitizenFiringRPG", 1),
        (&tf2, "stray-character", "response_rules.txt:261:", 1),
        (&tf2, "stray-character", "and 8 other rules", 1),
        (&csgo, "no-concept", "ClearedAreaphoenix_coop", 1),
        (&csgo, "no-concept", "ClearedAreaphoenix_heavy_coop", 1),
        (&csgo, "unknown-group", "GuardianRoundIntro", 1),
        (&csgo, "unclosed-quote", "swat.txt:1003:", 1),
        (&csgo, "unclosed-quote", "swat.txt:1004:", 1),
        (&l4d2, "forgotten-criteria", "L4D1TeamKillResponseTeenGirl", 1),
        (&l4d2, "unknown-criterion", "\"ThePassing3DS\"; 1 other place", 1),
        (&l4d2, "unknown-criterion", "\"ConceptWitchDowned\"; 2 other places", 1),
        (&l4d2, "repeated-name", "another rule", 9),
        // One is the placeholder that the incomplete clauses below ask for.
        (&l4d2, "unanswered-followup", "", 9),
        (&l4d2, "incomplete-then", "whitaker.txt:363:", 1),
        (&l4d2, "incomplete-then", "teengirl.txt:6128:", 1),
    ] {
        assert_eq!(count(report, code, said), expected, "{code} {said}");
    }
    let warnings =
        l4d2.findings().iter().take_while(|found| found.severity != sayso_compiler::Severity::Note);
    assert!(
        warnings.clone().count() < 100
            && warnings.take(4).all(|found| found.message.contains("is dropped"))
    );
}
