//! Places, conversations, scenes, and what listeners call a speaker.

use crate::stage::Stage;
use sayso::{Error, Host, Speaker};

const SCRIPT: &str = "
    rule Ask {; concept Ask; line ask \"\" then all Reply; };
    rule Name {; concept Name; line name \"\" then c Reply; };
    rule Reply {; concept Reply; line reply \"\"; };
    rule Doctor {; concept Reply; criteria from.knownAs=\"the doctor\"; line doctor \"\"; learn from as \"Doc\"; };
    rule Meet {; concept Meet; line meet \"\" then b Reply; introduce self as \"the doctor\"; };
    rule Dial {; concept Dial; line dial \"\"; open scene Office; begin conversation Call with b in scene Office; };
    rule Bye {; concept Bye; criteria conversation=Call scene.Office=1; line bye \"\"; close scene Office; };
    rule HangUp {; concept HangUp; line hangup \"\"; end conversation; }";

fn listeners(stage: &mut Stage, request: &str) -> String {
    stage.raise(request);
    stage.wait(10.0);
    stage.started()[0].listeners.join(" ")
}

fn stage_with_b_away() -> Stage {
    let mut stage = Stage::say_script(SCRIPT);
    let away = stage.word("away");
    stage.runtime.set_place(stage.speaker("b"), Some(away)).unwrap();
    stage
}

#[test]
fn a_line_stays_in_its_place_but_a_conversation_does_not() {
    let mut stage = stage_with_b_away();
    assert_eq!(listeners(&mut stage, "a Ask"), "c:a");
    let call = stage.word("Call");
    stage.runtime.begin_conversation(call, &stage.speakers("a b"), None).unwrap();
    for (request, expected) in [("a Ask", "a:ask b:reply"), ("a Name", "a:name")] {
        stage.raise(request);
        stage.wait(10.0);
        assert_eq!(stage.heard_in_order(), expected);
    }
}

#[test]
fn conversations_nest_and_end_in_any_order() {
    let mut stage = stage_with_b_away();
    let name = stage.word("Talk");
    let [outer, middle, inner] = ["a b", "a b c", "a c"].map(|members| {
        stage.runtime.begin_conversation(name, &stage.speakers(members), None).unwrap()
    });
    assert_eq!(
        [listeners(&mut stage, "a Reply"), listeners(&mut stage, "b Reply")],
        ["c:a", "a:b c:b"]
    );
    stage.runtime.end_conversation(middle).unwrap();
    assert_eq!(
        [listeners(&mut stage, "a Reply"), listeners(&mut stage, "b Reply")],
        ["c:a", "a:b"]
    );
    stage.runtime.end_conversation(inner).unwrap();
    assert_eq!(listeners(&mut stage, "a Reply"), "b:a");
    stage.runtime.remove_speaker(stage.speaker("b")).unwrap();
    assert_eq!(
        stage.runtime.end_conversation(outer),
        Err(Error::StaleConversation),
        "nobody was left to talk to"
    );
}

#[test]
fn rules_open_before_their_line_and_close_after_it() {
    let mut stage = stage_with_b_away();
    assert_eq!(
        ["a Dial", "a Bye", "a Reply"].map(|request| listeners(&mut stage, request)),
        ["b:a", "b:a", "c:a"]
    );
    listeners(&mut stage, "a Dial");
    let ticket = stage.ticket("b HangUp");
    stage.runtime.cut_line(ticket).unwrap();
    stage.wait(0.0);
    assert_eq!(stage.runtime.conversations_of(stage.speaker("a")).unwrap().count(), 0);
}

#[test]
fn each_listener_has_its_own_name_for_the_speaker() {
    let mut stage = Stage::say_script(SCRIPT);
    stage.runtime.set_known_as(stage.speaker("a"), None, "a man").unwrap();
    stage.raise("a Meet");
    stage.wait(10.0);
    let said = stage.started();
    assert_eq!(
        (said[0].listeners.join(" ").as_str(), said[1].line.as_str()),
        ("b:a man c:a man", "doctor")
    );
    assert_eq!(listeners(&mut stage, "a Reply"), "b:Doc c:the doctor");
}

#[test]
fn a_name_that_is_cut_off_is_not_learnt() {
    let mut stage = Stage::say_script(SCRIPT);
    let ticket = stage.ticket("a Meet");
    stage.runtime.cut_line(ticket).unwrap();
    stage.wait(10.0);
    assert_eq!(stage.runtime.known_as(stage.speaker("a"), stage.speaker("b")), Ok("a"));
}

#[test]
fn the_game_can_decide_earshot() {
    struct OnlyTo(Speaker);
    impl Host for OnlyTo {
        fn in_earshot(&self, pair: &sayso::Pair) -> Option<bool> {
            Some(pair.listener == self.0)
        }
    }
    let mut stage = stage_with_b_away();
    stage.runtime.set_host(Box::new(OnlyTo(stage.speaker("b"))));
    assert_eq!(listeners(&mut stage, "a Ask"), "b:a");
}

#[test]
fn mistakes_are_refused_and_change_nothing() {
    let mut stage = Stage::say_script(SCRIPT);
    let (name, [a, b, gone]) =
        (stage.word("Call"), ["a", "b", "c"].map(|name| stage.speaker(name)));
    let runtime = &mut stage.runtime;
    runtime.remove_speaker(gone).unwrap();
    let ended = runtime.begin_conversation(name, &[a, b], None).unwrap();
    runtime.end_conversation(ended).unwrap();
    let before = runtime.save().unwrap();
    let errors = [
        runtime.end_conversation(ended),
        runtime.begin_conversation(name, &[a, gone], None).map(drop),
        runtime.begin_conversation(name, &[a, a], None).map(drop),
        runtime.begin_conversation(name, &[a, b], Some(name)).map(drop),
        runtime.close_scene(name),
        runtime.stimulate(name, &[], &[]),
        runtime.stimulate(name, &[], &[a, gone]),
        runtime.set_position(a, Some([f32::NAN, 0.0, 0.0])),
    ];
    let expected = [
        "the conversation has already ended",
        "the speaker was removed, or never added",
        "a speaker is listed twice",
        "the scene is not open",
        "the scene is not open",
        "a stimulus needs someone to perceive it",
        "the speaker was removed, or never added",
        "a position must be three finite numbers",
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().to_string()), expected);
    assert_eq!(runtime.save().unwrap(), before);
}
