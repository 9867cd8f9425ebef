//! `// allow` comments, allowed codes and baselines.

use super::{brief, report, report_with, script};
use sayso_compiler::check::Baseline;

const DEAD: &str = "concept C criteria x=1 x=2 silence }";

#[test]
fn a_comment_silences_its_line_or_the_next_or_everything() {
    let left = |before: &str, after: &str| {
        let source = format!("{before}rule A {{ {DEAD}{after}\nrule B {{ criteria y=1 {DEAD}");
        brief(&report("a.say", &source))
    };
    let both = "never-matches A; never-matches B";
    assert_eq!(left("", ""), both);
    assert_eq!(left("", " // allow never-matches"), "never-matches B");
    assert_eq!(
        left("// Allow misspelt, never-matches: cut for now\n// Or later.\n\n", ""),
        "never-matches B"
    );
    assert_eq!(left("// allow never-matches everywhere\n", ""), "");
    assert_eq!(left("// allow never-wins\n", " // allow the player to leave"), both);
    assert_eq!(left("// allow never-matchs\n", ""), format!("{both}; unknown-code"));
}

#[test]
fn a_comment_on_a_rule_covers_its_lines_but_quoted_text_is_no_comment() {
    let rule = |comment: &str, text: &str| {
        brief(&report(
            "a.say",
            &format!("rule A {{ {comment}\nconcept C\nline a \"{text}\" then any X\n}}"),
        ))
    };
    assert_eq!(rule("// allow unanswered-followup", ""), "");
    assert_eq!(rule("", "\\\" // allow unanswered-followup "), "unanswered-followup A");
}

#[test]
fn a_comment_is_whatever_the_language_takes_for_one() {
    let left = |file_name, source: &str| brief(&report(file_name, source));
    for name in ["„x“", "“x\"", "\"x”", "“a “b” c”", "\"a “b\""] {
        let source = format!("rule {name} {{ // allow never-matches\n{DEAD}");
        assert_eq!(left("a.say", &source), "", "{name}");
    }
    let quoted = format!("rule “a “b” // allow never-matches ” {{ {DEAD}");
    assert!(left("a.say", &quoted).starts_with("never-matches"));
    let txt = "rule A\"B { concept c required } // allow stray-quote, stray-character";
    assert_eq!(left("a.txt", txt), "");
    let sheet =
        "Link,Notes,Id,Text,Concept,Criteria\nhttp://x,// allow never-matches,a,A,C,x=1 x=2";
    assert_eq!(left("a.csv", sheet), "");
}

#[test]
fn a_comment_in_any_cell_silences_its_row() {
    let sheet =
        "Notes,Id,Text,Concept,Criteria\n// allow never-matches,a,A,C,x=1 x=2\n,b,B,C,y=1 y=2";
    let report = report("a.csv", sheet);
    assert_eq!((brief(&report), report.allowed()), ("never-matches b".into(), 1));
}

#[test]
fn errors_cannot_be_silenced() {
    let source = "rule A { criteria x=1 silence } // allow no-concept";
    let report = report_with("a.say", source, |options| options.allow = vec!["no-concept".into()]);
    assert_eq!(brief(&report), "no-concept A");
    assert_eq!(report.baseline(), &Baseline::default());
}

#[test]
fn a_baseline_hides_old_findings_wherever_they_move() {
    let [a, b, c] = [
        "A: concept C; then any Gone",
        "B: concept D; criteria x=1 x=2",
        "N: concept E; criteria x=1 x=2",
    ];
    let written = report("a.say", &script(&[a, b].join(" / "))).baseline().to_string();
    let resaved = written.replace('\n', " \r\n\r\n").replace("gone", "Gone");
    let with_baseline = |parts: &[&str]| {
        let report = report_with("b.say", &script(&parts.join(" / ")), |o| {
            o.baseline = Baseline::parse(&resaved)
        });
        (brief(&report), report.known(), report.fixed(), report.has_faults())
    };
    assert_eq!(with_baseline(&[b, a]), (String::new(), 2, 0, false));
    assert_eq!(with_baseline(&[c, a]), ("never-matches N".into(), 1, 1, true));
    assert_eq!(Baseline::parse("rule A {}"), None);
}
