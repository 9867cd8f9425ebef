//! Mistakes in strategies, behaviours and clips, and their names in the cross-reference.

use super::{check, read, sound};
use sayso_compiler::model::{Role, Symbol};

#[test]
fn each_mistake_is_reported_once_at_its_place() {
    const M: &str = "behaviour M { track a { wait 1 } }";
    let strategy = |body: &str| format!("strategy S {{ {body} }}\n{M}");
    let track = |body: &str| format!("behaviour N {{ track a {{ {body} }} }}");
    let cases = [
        (strategy("roles a  block Mm"), "no-default `Mm`", "has no default"),
        (strategy("roles b  block M"), "unknown-role `a`", "has no role \"a\""),
        (strategy("block M"), "incomplete `S`", "needs \"roles\""),
        (strategy("roles a a  block M"), "repeated-name `a`", ""),
        (strategy("roles a who  block M"), "reserved-name `who`", ""),
        (strategy("roles a  block M  block M"), "repeated-name `M`", "block Again does M"),
        (strategy("roles a  block M  block X does M first"), "conflict `X`", "can run at once"),
        (
            strategy("roles a  block M after X  block X does M"),
            "cycle `M`",
            "it waits for \"X\", which waits for \"M\"",
        ),
        (strategy("roles a  block M after Y"), "unknown-block `Y`", "no block called"),
        (strategy("roles a  block M locks out M"), "unknown-block `M`", "no branch called"),
        (strategy("roles a  block M  branch B does M"), "syntax `}`", "\"on\" and an event"),
        (
            strategy("roles a  block M  branch B does M on E  branch C does M on e"),
            "conflict `e`",
            "already starts",
        ),
        (format!("{M}\nbehavior m {{ track a {{ }} }}"), "repeated-name `m`", ""),
        (format!("{M}\nbehaviour N for M {{ track a {{ }} }}"), "incomplete `N`", "needs criteria"),
        (
            format!("{M}\ntest T\nbehaviour N for M {{ criteria T  track a {{ }} }}"),
            "misplaced-test `N`",
            "a behaviour cannot",
        ),
        ("behaviour N { criteria x=1  track a { } }".into(), "conflict `N`", "is a default"),
        ("behaviour N for M { criteria x=1  track a { } }".into(), "no-default `M`", ""),
        (
            strategy("roles a  block M  branch B does M on E")
                + "\nbehaviour N for E { criteria x=1  track a { } }",
            "no-default `E`",
            "a behaviour for M",
        ),
        ("behaviour N { }".into(), "incomplete `N`", "has no track"),
        (track("do A as X after Y  do B as Y"), "cycle `X`", "can never start"),
        (track("do A  do B after A"), "unknown-label `A`", "write \"as A\""),
        (track("do A as X  do B as X"), "repeated-name `X`", ""),
        (track("do A  halt"), "syntax `halt`", "must come first"),
        (track("say \"Hello there\""), "syntax `\"Hello there\"`", "put the words in a rule"),
        (track("play hop"), "unknown-clip `hop`", ""),
        (track("play hop forever uninterruptible"), "conflict `uninterruptible`", ""),
        (track("remember x:=1"), "undeclared-memory `x`", ""),
        (track(&"do A\n".repeat(70)), "limit `do`", "64 actions"),
        (
            format!("clip hop {{ length 1  from A }}\n{}", track("play hop")),
            "incomplete `hop`",
            "has no \"to\"",
        ),
        ("clip hop { length 0  holds A }".into(), "out-of-range `0`", ""),
    ];
    check(
        &Vec::from_iter(cases.iter().map(|(source, marks, said)| (&**source, *marks, *said))),
        true,
        |it| read("a.say", it),
    );
}

#[test]
fn the_keywords_are_still_names_in_older_scripts() {
    sound(read(
        "a.say",
        "fact ammo one of clip strategy behaviour\nrule clip { concept strategy  line behaviour \"Hm.\" }",
    ));
}

#[test]
fn every_name_is_in_the_cross_reference() {
    let source =
        "strategy S { roles a  block M  branch B does M on E }\nclip c { length 1  holds P }
        behaviour M { track a { play c as L  say C k=v  do D f={a} after L } }";
    let xref = &sound(read("a.say", source)).files[0].xref;
    let found = Vec::from_iter(xref.occurrences.iter().map(|it| (xref.name(it), it.role)));
    use {Role::*, Symbol as S};
    #[rustfmt::skip]
    assert_eq!(found, [
        ("S", Defines(S::Strategy)), ("a", Writes(S::Key)), ("M", Reads(S::Behaviour)),
        ("B", Defines(S::Behaviour)), ("M", Reads(S::Behaviour)), ("E", Reads(S::Concept)),
        ("c", Defines(S::Clip)), ("P", Writes(S::Pose)), ("M", Defines(S::Behaviour)), ("a", Reads(S::Key)),
        ("c", Reads(S::Clip)), ("L", Defines(S::Label)), ("C", Writes(S::Concept)), ("k", Writes(S::Key)),
        ("v", Writes(S::Word)), ("D", Writes(S::Word)), ("f", Writes(S::Field)), ("a", Reads(S::Key)),
        ("L", Reads(S::Label)),
    ]);
}
