//! What is said about mistakes in `.say`.

use super::{check, read};

pub fn in_a_rule(statements: &str) -> sayso_compiler::Project {
    let definitions = "criterion IsHurt health<0.3\ntest Sees\nmemory barrels\nmemory world.bell\nresponse Ouch {}";
    read(
        "test.say",
        &format!("rule R {{\n concept C\n line own \"\"\n {statements}\n}}\n{definitions}"),
    )
}

#[rustfmt::skip]
#[test]
fn mistakes_in_a_rule() {
    check(&[
        ("criteria IsHrut", "unknown-criterion `IsHrut`", "did you mean \"IsHurt\"?"),
        ("criteria weapon=axe or saw", "unknown-criterion `saw`", "key=this|that"),
        ("criteria room=engine room", "unknown-criterion `room`", "quotes"),
        ("speaker bo", "unknown-keyword `speaker`", "criteria who=bo"),
        ("by bo", "unknown-keyword `by`", "criteria who=bo"),
        ("line a \"\" by bo", "outside-beat `a`", "criteria who=bo"),
        ("line a \"\" speaker bo", "unknown-keyword `speaker`", "criteria who=bo"),
        ("response Ouhc", "unknown-group `Ouhc`", "did you mean \"Ouch\"?"),
        ("critera IsHurt", "unknown-keyword `critera`", "did you mean \"criteria\"?"),
        ("criterion IsHurt", "unknown-keyword `criterion`", "lists those of a rule"),
        ("who=nick", "unknown-keyword `who`", "start the line with \"criteria\""),
        ("barrels:=1", "unknown-keyword `barrels`", "start the line with \"remember\""),
        ("predelay 1", "unknown-keyword `predelay`", "option of a line"),
        ("matchonce", "unknown-keyword `matchonce`", "write \"once\""),
        ("open Market", "unknown-keyword `open`", "\"open scene\""),
        ("criteria", "syntax ``", "expected a criterion"),
        ("criteria IsHurt or", "syntax ``", "expected a criterion"),
        ("criteria who= map=swamp", "syntax `map`", "has no value"),
        ("criteria who is nick", "syntax `nick`", "who=VALUE"),
        ("criteria who=\"\"", "syntax `\"\"`", "who is missing"),
        ("criteria who='nick'", "syntax `'nick'`", "double quotes"),
        ("criteria health<low", "syntax `low`", "expected a number"),
        ("criteria 0<health<{armour}", "syntax `{`", "join two tests"),
        ("criteria health<0,3", "syntax `0`", "0.5"),
        ("criteria health=>3", "syntax `=>`", "write >="),
        ("criteria health=1...3", "syntax `...`", "two dots"),
        ("criteria health=3..1", "empty-range `3..1`", ""),
        ("criteria 1<health<1", "empty-range `1<health<1`", ""),
        ("criteria health<1e99", "out-of-range `1e99`", "too large"),
        ("criteria !IsHurt", "syntax `!`", "not Hurt"),
        ("criteria (IsHurt or a=1", "syntax ``", "\")\""),
        ("criteria barrels:=1", "syntax `:=`", "remember"),
        ("criteria a=[Mood::calm]", "unknown-member `[Mood::calm]`", ""),
        ("criteria Sees or IsHurt", "misplaced-test `Sees or IsHurt`", ""),
        ("optional Sees", "misplaced-test `Sees`", ""),
        ("concept D", "repeated-option `concept`", "OnHit|OnFall"),
        ("line \"Ow.\"", "missing-id `\"Ow.\"`", ""),
        ("line a Ow", "syntax `Ow`", "in quotes"),
        ("line a: \"Ow.\"", "syntax `a:`", "no colon"),
        ("line a \"Say \"ow\".\"", "syntax `ow`", "a quote inside text"),
        ("line a \"Ow.", "unclosed-quote `\"Ow.`", ""),
        ("line a \"c:\\ow\"", "bad-escape `\"c:\\ow\"`", "use /"),
        ("line OWN \"\"", "repeated-name `OWN`", "test.say:3"),
        ("line a \"\" wieght 2", "unknown-keyword `wieght`", "did you mean \"weight\"?"),
        ("line a \"\" sound \"x\"", "unknown-keyword `sound`", "sound=VALUE"),
        ("line a \"\" s=1 S=2", "repeated-option `S`", ""),
        ("line a \"\" odds 120", "out-of-range `120`", "0 to 100"),
        ("line a \"\" weight -1", "out-of-range `-1`", "negative"),
        ("line a \"\" delay 2..1", "empty-range `2..1`", ""),
        ("line a \"\" delay soon", "syntax `soon`", "500ms"),
        ("line a \"So [!]\"", "outside-beat `a`", ""),
        ("line a \"\" then any B with x=1 y=2", "syntax `y`", "comma"),
        ("then Reply", "syntax ``", "then any Reply"),
        ("remember barels:=1", "undeclared-memory `barels`", "did you mean \"barrels\"?"),
        ("remember bell:=1", "undeclared-memory `bell`", "did you mean \"world.bell\"?"),
        ("remember worldbell:=1", "undeclared-memory `worldbell`", "did you mean \"world.bell\"?"),
        ("remember barrels=1", "syntax `=`", "barrels:=1"),
        ("remember barrels+=lots", "syntax `lots`", "a number"),
        ("remember barrels:=1 for 0", "out-of-range `0`", ""),
        ("cooldown -1", "out-of-range `-1`", "negative"),
        ("cooldown 1..2", "syntax `..`", "not a range"),
        ("cooldown 1 cooldown 2", "repeated-option `cooldown`", ""),
        ("cooldown 1;", "syntax `;`", "not needed"),
        ("chance 0.3", "syntax `0.3`", "did you mean 30%?"),
        ("score 0", "out-of-range `0`", ""),
        ("when busy sulk", "syntax `sulk`", "\"interrupt\" or \"wait\" or \"drop\""),
        ("introduce all as Ilse", "syntax `all`", "one speaker"),
        ("no repeat permit repeats", "conflict `R`", ""),
        ("beat { line b \"\" }", "conflict `R`", "no other lines"),
        ("beat { line b \"[!]\" line c \"[!]\" odds 5 }", "repeated-option `c`; conflict `c`", ""),
    ], true, in_a_rule);
}

#[rustfmt::skip]
#[test]
fn mistakes_in_a_script() {
    check(&[
        ("", "no-rules ``", ""),
        ("rule R { silence }", "no-concept `R`", "concept any"),
        ("rule R { concept C }", "no-lines `R`", "silence"),
        ("rule R { concept A B silence }", "syntax `B`", "OnHit|OnFall"),
        ("rule R { concept C silence }\nrule r { concept C silence }", "repeated-name `r`", "replace rule"),
        ("rule First Barrel {\n concept C\n}", "syntax `Barrel`", "one word"),
        ("rul R\n{\n concept C\n}", "unknown-keyword `rul`", "did you mean \"rule\"?"),
        ("rule R\n concept C\n silence\n}", "syntax ``", "expected {"),
        ("rule R {\n concept C\n silence\nrule S { concept C silence }", "unclosed-brace `{`", ""),
        ("rule R { concept C silence } }", "syntax `}`", "closes nothing"),
        ("line a \"Ow.\"", "unknown-keyword `line`", "inside a rule"),
        ("# a note", "syntax `#`", "starts with //"),
        ("#include \"x.say\"", "unknown-keyword `#include`", "write \"include\""),
        ("criterion A a=1 b=2", "syntax `b`", "\"and\""),
        ("criterion health<1", "syntax `<`", "a name and then a test"),
        ("criterion Once a=1", "reserved-name `Once`", "IsOnce"),
        ("criterion A a=1\ncriterion a a=2", "repeated-name `a`", "test.say:1"),
        ("criterion A not B\ncriterion B A or c=1", "cycle `A`", "in terms of itself"),
        ("response A { response B }\nresponse B { response A }", "cycle `A`", "leads back"),
        ("memory a default 0\nmemory a default 1", "repeated-name `a`", ""),
        ("memory a = 0", "syntax `=`", "memory a default 0"),
        ("concept C { hold 1 }\nconcept c { hold 2 }", "repeated-name `c`", ""),
        ("enumeration E { a 1 a 2 }", "repeated-name `a`", ""),
        ("fact weight a 2\nfact weight a 3", "fact-weight `a`", ""),
    ], true, |source| read("test.say", source));
}

#[rustfmt::skip]
#[test]
fn what_may_be_meant_is_only_a_warning() {
    check(&[
        ("criteria id=16777217", "large-integer `16777217`", "16777216"),
        ("criteria id=16777216 id>16777217", "", ""),
        ("line a \"\" weight=2", "option-as-field `weight`", ""),
        ("line a \"\" \"weight\"=2", "", ""),
        ("line a \"\" first last", "conflict `last`", ""),
    ], false, in_a_rule);
}

#[test]
fn a_missing_brace_is_reported_at_the_block_that_lacks_it() {
    for (body, expected) in [
        (" beat {\n line a \"\"\n then any D\n}", "unclosed-brace 3"),
        (" beat {\n  line a \"\"\n}", "unclosed-brace 3"),
        (" line a \"\" {\n  odds 5\n line b \"\"\n}", "unclosed-brace 3"),
        (" beat {\n  line a \"\"\n }", "unclosed-brace 1"),
        (" beat {\n  line a \"\"\n  then any D\n }\n}", "unknown-keyword 5"),
        (" beat {\n  line a \"\"\n}\n}", ""),
    ] {
        for rest in ["", "rule S { concept D silence }"] {
            let project = read("test.say", &format!("rule R {{\n concept C\n{body}\n{rest}"));
            let found = project.diagnostics().iter().map(|it| format!("{} {}", it.code, it.line));
            assert_eq!(found.collect::<Vec<_>>().join("; "), expected, "{body}");
        }
    }
}

#[test]
fn every_mistake_is_reported_in_one_pass_and_in_order() {
    let source = "criterion Bad a<b\nrule R {\n concept C\n criteria Bad Nope\n cooldown x\n line a \"\" { odds y\n delay z }\n}\nbogus";
    let expected = "syntax `b`; unknown-criterion `Nope`; syntax `x`; syntax `y`; syntax `z`; unknown-keyword `bogus`";
    check(&[(source, expected, "")], true, |source| read("test.say", source));
    let rules: Vec<_> =
        read("test.say", source).diagnostics().iter().map(|d| d.rule.is_some()).collect();
    assert_eq!(rules, [false, true, true, true, true, false]);
}

#[rustfmt::skip]
#[test]
fn a_pattern_that_nothing_uses_is_still_read() {
    let read = |source: &str| super::read("test.say", source);
    check(&[
        ("pattern P needs x { point $x rule R { concept C silence } }", "unknown-keyword `rule`", "outside any block"),
        ("pattern P {\n point A\nrule R { concept C silence }", "unclosed-brace `{`", ""),
        ("pattern P {\n point A { succeeds on Found }\n line a \"Hi.\"\n}", "unknown-keyword `line`", ""),
        ("pattern P {\n  rule R {\n concept C\n }\n}", "unknown-keyword `rule`", "a pattern has no statement called"),
        ("pattern P { point A { times } }", "syntax `}`", "whole number"),
        ("encounter E needs x {\n on Found item=$x\n response G { }\n}", "unknown-keyword `response`", ""),
    ], true, read);
    let any_parameters = "needs a, b {\n point $a $b Other\n point $b { succeeds on $a $b n<2 $a }\n $a\n point Z { fails on X $a is missing }\n}";
    check(&[(&format!("pattern P {any_parameters}\nrule R {{ concept C silence }}"), "", "")], false, read);
}
