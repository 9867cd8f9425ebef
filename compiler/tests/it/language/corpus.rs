//! Shipped games' scripts.

use sayso_compiler::{Options, read_file};
use std::path::PathBuf;

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn shipped_scripts_give_their_rules_and_their_known_mistakes() {
    let corpus = PathBuf::from(std::env::var_os("SAYSO_CORPUS").expect("SAYSO_CORPUS is set"));
    for (game, rules, mistakes) in [
        (
            "l4d2",
            9008,
            &[("forgotten-criteria", 1), ("incomplete-then", 3), ("unknown-criterion", 5)][..],
        ),
        ("csgo", 7514, &[("no-concept", 2), ("unclosed-quote", 2), ("unknown-group", 1)]),
        ("tf2", 1586, &[("no-concept", 0)]),
        ("hl2", 217, &[("no-concept", 2), ("stray-quote", 1)]),
    ] {
        let project = read_file(
            corpus.join(game).join("scripts/talker/response_rules.txt"),
            &Options::default(),
        );
        assert_eq!((project.model.rules.len(), project.has_errors()), (rules, false), "{game}");
        super::xref::assert_complete(&project.model);
        for &(code, count) in mistakes {
            assert_eq!(
                project.diagnostics().iter().filter(|d| d.code == code).count(),
                count,
                "{game} {code}"
            );
        }
    }
}
