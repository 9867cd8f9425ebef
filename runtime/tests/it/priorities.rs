//! What happens when someone is already talking.

use crate::stage::Stage;
use sayso::Outcome;

const SCRIPT: &str = "
    concept Story {; priority 100; when busy wait 5; };
    concept Idle {; priority 1; when busy drop; };
    concept Scream {; priority 200; };
    concept Aside {; priority 10; when busy wait 3; };
    rule Story {; concept Story; criteria over is missing; line story \"\" duration 4; };
    rule Opener {; concept Story; criteria over is missing long=1; line opener \"\" then b Plain after 1; };
    rule Idle {; concept Idle; line idle \"\"; };
    rule Urgent {; concept Idle; criteria urgent=1; line urgent \"\"; priority 50; when busy interrupt; };
    rule Scream {; concept Scream; line scream \"\"; };
    rule Aside {; concept Aside; line aside \"\"; };
    rule Plain {; concept Plain; line plain \"\"; };
    rule Chat {; concept Chat; line chat \"\" then any Chat; priority 1; when busy drop; };
    rule Vow {; concept Vow; line vow \"\" then b Amen after 1; uninterruptible others wait 10; };
    rule Amen {; concept Amen; line amen \"\"; uninterruptible others ignored; }";

fn stage() -> Stage {
    Stage::say_script(SCRIPT)
}

#[test]
fn chatter_never_cuts_off_a_story_line() {
    let mut stage = stage();
    stage.raise("a Story");
    for request in ["a Idle", "b Idle", "a Plain", "a Idle urgent=1", "b Idle urgent=1"] {
        assert_eq!(stage.raise(request), Outcome::Dropped, "{request}");
    }
    assert_eq!(stage.heard(), "a:story@0");
}

#[test]
fn a_higher_priority_cuts_off_those_in_earshot_only() {
    let mut stage = stage();
    let cellar = stage.word("cellar");
    stage.runtime.set_place(stage.speaker("c"), Some(cellar)).unwrap();
    ["a Story", "c Idle", "b Scream"].iter().for_each(|request| _ = stage.raise(request));
    assert_eq!(stage.heard(), "a:story@0 c:idle@0 a:story!Interrupted b:scream@0");
}

#[test]
fn a_rules_own_declaration_beats_its_concepts() {
    let mut stage = stage();
    stage.raise("a Aside");
    stage.raise("b Idle urgent=1");
    assert_eq!(stage.heard(), "a:aside@0 a:aside!Interrupted b:urgent@0");
}

#[test]
fn those_who_wait_go_by_priority_and_give_up_at_their_limit() {
    let mut stage = stage();
    stage.raise("a Idle");
    assert_eq!([stage.raise("b Aside"), stage.raise("c Story")], [Outcome::Waiting; 2]);
    stage.wait(20.0);
    assert_eq!(stage.heard(), "a:idle@0 c:story@2");
    assert_eq!(stage.diary.take(), ["\"Aside\" lapsed before its turn came"]);
}

#[test]
fn a_request_that_waited_is_queried_when_its_turn_comes() {
    let mut stage = stage();
    stage.raise("a Idle");
    stage.raise("b Story");
    stage.set("world", "over=1");
    stage.wait(10.0);
    assert_eq!(stage.heard(), "a:idle@0");
}

#[test]
fn an_endless_chat_cannot_keep_a_story_line_waiting() {
    let mut stage = stage();
    stage.raise("a Chat");
    stage.raise("c Story");
    stage.wait(20.0);
    assert_eq!(stage.heard(), "a:chat@0 c:story@2");
}

#[test]
fn a_reply_that_declares_nothing_inherits_the_priority() {
    let mut stage = stage();
    stage.raise("a Story long=1");
    stage.wait(3.5);
    assert_eq!(stage.raise("b Idle urgent=1"), Outcome::Dropped);
    assert_eq!(stage.heard(), "a:opener@0 b:plain@3");
}

#[test]
fn an_uninterruptible_section_holds_through_its_gaps() {
    let mut stage = stage();
    stage.raise("a Vow");
    assert_eq!(stage.raise("c Scream"), Outcome::Waiting);
    stage.wait(2.5);
    assert_eq!(stage.raise("c Plain"), Outcome::Waiting);
    stage.wait(1.0);
    assert_eq!(stage.raise("b Scream"), Outcome::Dropped);
    stage.wait(20.0);
    assert_eq!(stage.heard(), "a:vow@0 b:amen@3 c:scream@5 c:plain@7");
}
