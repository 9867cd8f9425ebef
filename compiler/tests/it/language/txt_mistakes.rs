//! What is said about mistakes in `.txt`, and what is kept.

use super::{best, check, line, marks, read, rule_names, sound};
use sayso_compiler::Project;

fn among_others(source: &str) -> Project {
    let before = "criterion C concept c required\ncriterion IsHurt health <1\nresponse Ouch { }";
    read("test.txt", &format!("{before}\n{source}\nrule Last {{ criteria C }}"))
}

#[rustfmt::skip]
#[test]
fn mistakes_are_warnings() {
    check(&[
        ("rul R { x 1 } rule Skipped { }\n more", "unknown-keyword `rul`", "did you mean \"rule\"?"),
        ("rule R x 1", "missing-brace `R`", "dropped"),
        ("enumeration E a 1", "missing-brace `E`", "dropped"),
        ("rule { x 1 }", "missing-argument `rule`", "no name"),
        ("rule R { criteria C", "unclosed-brace `{`", "line 5"),
        ("response G { speak a", "unclosed-brace `{`", ""),
        ("criterion A { C", "unclosed-brace `{`", ""),
        ("enumeration E { a 1 b }", "missing-argument `b`", ""),
        ("criterion A key", "missing-matcher `key`", "ignored"),
        ("criterion A", "missing-matcher `A`", "ignored"),
        ("criterion A key required", "missing-matcher `required`", "not as an option"),
        ("rule R { criteria C\n matchonec }", "missing-matcher `matchonec`", "did you mean \"matchonce\"?"),
        ("criterion A a 1 b 2", "several-matchers `A`", "\"b\" \"2\""),
        ("rule R { criteria C\n IsHurt C }", "forgotten-criteria `IsHurt`", "start the line with \"criteria\""),
        ("rule R { criteria C\n IsHurt }", "forgotten-criteria `IsHurt`", ""),
        ("rule R { criteria C\n respeakdelay 4 }", "no-effect `respeakdelay`", ""),
        ("rule R { criteria C IsHrut }", "unknown-criterion `IsHrut`", "the rule \"R\" is dropped"),
        ("rule R { criteria C Late }\ncriterion Late a 1", "unknown-criterion `Late`", "at test.txt:5"),
        ("rule R { criteria C response Ouhc }", "unknown-group `Ouhc`", "did you mean \"Ouch\"?"),
        ("rule R { criteria C response Late }\nresponse Late", "unknown-group `Late`", "dropped"),
        ("criterion A { C Nope }", "unknown-criterion `Nope`", "skipped"),
        ("rule R { criteria IsHurt }", "no-concept `R`", "can answer any"),
        ("rule R { concept !c required }", "no-concept `R`", ""),
        ("rule R { criteria C forceweight 0 }", "out-of-range `0`", "ignored"),
        ("rule last { criteria C }", "repeated-name `Last`", "compete"),
        ("criterion c a 1", "repeated-name `c`", "Mapbase"),
        ("response ouch", "repeated-name `ouch`", "first definition"),
        ("response G { spaek a odds 5 }", "unknown-keyword `spaek`", "did you mean \"speak\"?"),
        ("response G { speak\n }", "missing-argument `speak`", ""),
        ("response G { speak a norepeat }", "unknown-keyword `norepeat`", "flag of the group"),
        ("response G { speak a odds\n }", "missing-argument `odds`", ""),
        ("response G { speak a fire door open }", "missing-argument `fire`", ""),
        ("response G { speak a delay speakonce }", "missing-argument `delay`", ""),
        ("response G odds \"weight\" 2 { speak a }", "missing-argument `odds`", ""),
        ("response G { speak a soundlevel odds 5 }", "missing-argument `soundlevel`", ""),
        ("response G { speak a fire door open predelay 1 }", "missing-argument `fire`", ""),
        ("response G { speak then any Reply a:1 0\n }", "missing-argument `speak`", ""),
        ("criterion A key 1 weight required", "missing-argument `weight`", ""),
        ("response G { speak a then any }", "incomplete-then `then`", "ignored"),
        ("response G { speak a then Reply foo:0 1 }", "incomplete-then `then Reply foo:0 1`", "\"Reply\" for the concept \"foo\""),
        ("response G { speak a then any Reply a:1 }", "incomplete-then `then any Reply a:1`", "lacks a delay"),
        ("response G { speak a odds 5x }", "not-a-number `5x`", "read as 5"),
        ("response G { speak \"a\n }", "unclosed-quote `\"a`", ""),
        ("response G { response Nope }", "unknown-group `Nope`", "skipped"),
        ("response G { response H }\nresponse H { response G }", "cycle `G`", "dropped"),
        ("rule R { criteria C applycontext \"a,:1\" }", "malformed-write `\"a,:1\"`; malformed-write `\"a,:1\"`", "no key"),
        ("criterion A key\" 1", "stray-quote `key\"`", ""),
        ("criterion A key “dog”", "odd-character `“dog”`", "curly"),
        ("criterion A key dog\u{a0}", "odd-character `dog\u{a0}`", "non-breaking"),
        ("criterion A key a,b", "ignored-clause `a,b`", "\"or\""),
        ("criterion A key \"[E::x]\"", "unknown-member `\"[E::x]\"`", "stays a word"),
        ("criterion A key 16777217", "large-integer `16777217`", ""),
        ("rule R { criteria C\n applycontexttosquad applycontexttoenemy }", "mapbase `applycontexttosquad`; mapbase `applycontexttoenemy`; dialect ``", ""),
        ("criterion A key !=*rocket", "mapbase `!=*rocket`; dialect ``", "wildcard"),
        ("criterion A key ~&4\ncriterion B key \"&[E::x]\"", "mapbase `~&4`; mapbase `\"&[E::x]\"`; dialect ``", "bit mask"),
        ("response G { speak a then !self Reply }", "mapbase `!self`; dialect ``", ""),
    ], false, among_others);
}

#[test]
fn these_rules_are_kept() {
    for (source, kept) in [
        ("bogus rule Skipped { criteria C }\nrule R { criteria C }", &["R", "Last"][..]),
        ("rule Dropped\nrule R { criteria C", &["R", "Last"]),
        ("criterion A key\nrule Dropped { criteria C A }", &["Last"]),
        ("rule Dropped { criteria C response Ouch Nope }", &["Last"]),
        ("rule Last { criteria C }", &["Last", "Last"]),
    ] {
        assert_eq!(rule_names(&sound(among_others(source))), kept, "{source}");
    }
}

#[test]
fn these_lines_are_kept() {
    for (lines, kept) in [
        ("bogus a speak b\n speak c", "c"),
        ("speak\n speak a norepeat odds\n speak b weight speak c", "a b c"),
        ("response Nope response G response Ouch", "Ouch"),
        ("speak \"a }\n speak b", "a } b"),
    ] {
        let model = sound(among_others(&format!("response G {{ {lines} }}")));
        let names: Vec<_> = model.groups[1].lines.iter().map(|line| line.name.as_str()).collect();
        assert_eq!(names.join(" "), kept, "{lines}");
    }
}

#[test]
fn the_last_pair_counts_and_a_lone_key_does_not() {
    let model = sound(among_others("rule R { criteria C\n a 1 b 2 required\n lone\n }"));
    assert_eq!(
        ["concept=c b=2", "concept=c a=1"].map(|facts| best(&model, facts)),
        ["2 R", "1 Last"]
    );
}

#[test]
fn a_source_without_rules_is_an_error() {
    let project = read("test.txt", "criterion A a 1");
    assert_eq!(
        (marks(project.diagnostics()).as_str(), project.has_errors()),
        ("no-rules ``", true)
    );
}

#[test]
fn an_option_that_lacks_its_argument_leaves_the_next_one_whole() {
    for option in ["odds", "weight", "respeakdelay", "fire", "fire gate", "fire gate Open"] {
        let project =
            among_others(&format!("response G {{ speak a {option} then all Reply a:1 2 }}"));
        assert_eq!(project.diagnostics().len(), 1, "{option}");
        assert_eq!(line(&sound(project), "a").followups[0].concept, "Reply");
    }
    let project = among_others("response G { speak fire fire delay Fire 1 }");
    assert_eq!(marks(project.diagnostics()), "");
    assert_eq!(line(&sound(project), "fire").payload.len(), 4);
}
