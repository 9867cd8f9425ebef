//! Scripts with random damage: whatever reads without an error also builds and opens.

use super::{read, shown};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use sayso_compiler::Options;

const SAY: &str = "memory n default 0 \n test T \n enumeration E { a 1 } \n criterion A x = 1 .. 2 | w or not ( y > [E::a] and z is missing ) \n \
    concept C { reaction 1 .. 2 escalates e up to 2 } \n response G { line g \"G\" f = { x } weight 2 \n response H } \n response H { } \n \
    rule R { concept C \n criteria A weight 2 T \n optional 0 < x < 3 \n response G \n remember n += 1 for 2 \n then any C with k = v after 1 } \n \
    replace rule S { concept any \n beat { line b \"B [!]\" by from \n lapse 3 } chance 5% begin conversation V with self } \n disable rule Q";

const TXT: &str = "enumeration E { a 1 } \n criterion A x \">1,<[E::a]\" required weight 2 \n criterion B { A A } weight 3 \n \
    response G odds 5 { norepeat \n speak a predelay 1,2 weapondelay 3 then any C k : v -1 \n response H fire a b 1 \n } \n response H print h weight 2 \n \
    rule R { criteria A B \n concept c required \n response G \n applycontext \"a:++1:2,$b:c\" forceweight 3 } \n rule S { { B } x 1 }";

const ODD: [&str; 14] = [
    "",
    "\"",
    "\"\"",
    "1e99",
    "-1e99",
    "1e-99",
    "-1",
    "0",
    "é",
    "\0",
    "\\",
    "//",
    "“",
    "99999999999999999999",
];

/// `script` with some of its tokens changed to others of its own, or to odd ones.
fn damaged(script: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(any::<(Index, Index, bool)>(), 1..4).prop_map(move |edits| {
        let original: Vec<_> = script.split(' ').collect();
        let mut tokens = original.clone();
        for (at, with, is_odd) in edits {
            *at.get_mut(&mut tokens) = *with.get(if is_odd { &ODD[..] } else { &original });
        }
        tokens.join(" ")
    })
}

fn builds_unless_refused(file_name: &str, source: &str) -> bool {
    let project = read(file_name, source);
    let compiled = project.compile(&Options::default());
    let text = shown(compiled.diagnostics());
    assert_eq!(compiled.bytes().is_none(), project.has_errors(), "{source}\n{text}");
    compiled.bytes().is_some()
}

#[test]
fn the_undamaged_scripts_build() {
    assert!(builds_unless_refused("a.say", SAY) && builds_unless_refused("a.txt", TXT));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_say(source in damaged(SAY)) {
        builds_unless_refused("a.say", &source);
    }

    #[test]
    fn damaged_txt(source in damaged(TXT)) {
        builds_unless_refused("a.txt", &source);
    }
}
