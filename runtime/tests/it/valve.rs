//! Where `.txt` scripts are spoken as Valve's runtime speaks them, and `.say` scripts are not.

use crate::stage::Stage;

const LONG: &str =
    "criterion Talk concept talk required; response Long { scene long then b Reply x:0 0; };
    response Yes { scene yes; }; rule Talk { criteria Talk; response Long; };
    rule Reply { criteria Reply; response Yes; };";

#[test]
fn a_print_leaves_the_speakers_line_and_its_followups_alone() {
    let mut stage = Stage::txt_script(&format!(
        "{LONG} response P {{ print note then c Reply x:0 0.5; }};
        rule Go {{ criteria Go; response P; applycontext \"noted:1\"; }}"
    ));
    stage.raise("a talk");
    stage.wait(1.0);
    stage.raise("a go");
    stage.wait(9.0);
    assert_eq!(stage.heard(), "a:long@0 a:note@1 c:yes@1.5 b:yes@2");
    assert_eq!((stage.events.len(), stage.recall("a", "noted")), (8, "1".into()));
}

#[test]
fn an_entityio_takes_no_time_and_writes_no_memory() {
    let mut stage = Stage::txt_script(&format!(
        "{LONG} response Io {{ entityio gate then c Reply x:0 0; }};
        rule Go {{ criteria Go; response Io; applycontext \"opened:1\"; }}"
    ));
    stage.raise("a go");
    stage.wait(5.0);
    ["a talk", "a go"].iter().for_each(|request| _ = stage.raise(request));
    assert_eq!(stage.heard(), "a:gate@0 c:yes@0 a:long@5 a:gate@5");
    assert_eq!(stage.recall("a", "opened"), "");
}

#[test]
fn a_group_that_a_txt_rule_lists_thrice_is_picked_thrice_as_often() {
    let share = |mut stage: Stage| stage.lines("a go", 1000).iter().filter(|it| *it == "x").count();
    let txt = "response X { scene x; }; response Y { scene y; }; rule Go { criteria Go; response X X Y X; }";
    let say = "response X {; line x \"\"; }; response Y {; line y \"\"; }; rule Go {; concept go; response X X Y X; }";
    assert!((700..800).contains(&share(Stage::txt_script(txt))));
    assert!((450..550).contains(&share(Stage::say_script(say))));
}

#[test]
fn any_written_value_that_starts_with_an_exclamation_mark_toggles() {
    let mut stage = Stage::txt_script(
        "response X { scene x; }; rule Go { criteria Go; response X; applycontext \"p:!1,q:!lit:60\"; }",
    );
    for expected in ["1", "0"] {
        stage.raise("a go");
        assert_eq!([stage.recall("a", "p"), stage.recall("a", "q")], [expected; 2]);
    }
}
