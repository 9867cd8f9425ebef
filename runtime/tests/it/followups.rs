//! Who answers, when, and with what facts.

use crate::stage::{Stage, build, config};
use sayso::{Fact, LineEnds, Request};

const REPLY: &str = "response Answer speak r; rule Replies { criteria Reply; response Answer; };";

fn asking(line: &str, rules: &str) -> Stage {
    Stage::txt_script(&format!(
        "response Q {{; speak q {line};}}; rule Asks {{ criteria Go; response Q; }}; {rules}"
    ))
}

fn talk(stage: &mut Stage, request: &str) -> String {
    stage.raise(request);
    stage.wait(20.0);
    stage.heard()
}

#[test]
fn each_single_target_is_found() {
    for (target, respondent) in [("self", "a"), ("subject", "b"), ("from", "c"), ("c", "c")] {
        let mut stage = asking(&format!("then {target} reply foo:0 0.5"), REPLY);
        assert_eq!(talk(&mut stage, "a go subject=b from=c"), format!("a:q@0 {respondent}:r@2.5"));
    }
    assert_eq!(talk(&mut asking("then nobody reply", REPLY), "a go"), "a:q@0");
}

#[test]
fn delays_count_from_the_end_or_if_negative_from_the_start() {
    assert_eq!(
        talk(&mut asking("predelay 1 delay 5 then b reply foo:0 0", REPLY), "a go"),
        "a:q@1 b:r@3"
    );
    assert_eq!(
        talk(&mut asking("predelay 1 then b reply foo:0 -0.5", REPLY), "a go"),
        "a:q@1 b:r@1.5"
    );
}

#[test]
fn a_fact_picks_one_guard_out_of_several_with_one_name() {
    let mut stage = asking("then subject reply", REPLY);
    let (guard, (speaker, go, _)) = (stage.word("guard"), stage.parse("a go"));
    let guards = [10, 11].map(|id| stage.runtime.add_speaker(id, guard).unwrap());
    let subject = [Fact::new(stage.runtime.key("subject").unwrap(), guards[1])];
    stage.runtime.raise(&Request::new(speaker, go).with(&subject)).unwrap();
    stage.wait(3.0);
    assert_eq!(stage.runtime.last_cue().unwrap().speaker_id(), 11);
}

#[test]
fn any_lets_the_best_reply_speak_and_the_others_spend_nothing() {
    let rules = "response Weak speak w; response Strong speak s; response Hush {;};
        rule Weak { criteria Reply; response Weak; matchonce; };
        rule Strong { criteria Reply; who c required; response Strong; matchonce; };
        rule Silent { criteria Reply; who c required; mute 1 required; response Hush; }";
    let mut stage = asking("then any reply", rules);
    assert_eq!(talk(&mut stage, "a go"), "a:q@0 c:s@2");
    stage.set("c", "mute=1");
    assert_eq!(talk(&mut stage, "a go"), "a:q@20 b:w@22");
}

#[test]
fn any_breaks_ties_evenly() {
    let mut stage = asking("then any reply", REPLY);
    let by_b = (0..400).filter(|_| talk(&mut stage, "a go").contains("b:r")).count();
    assert!((160..240).contains(&by_b), "{by_b}");
}

#[test]
fn all_answer_in_order_and_see_the_writes_before_them() {
    let rules = format!(
        "{REPLY} response F speak first; rule First {{ criteria Reply; worldsaid \"!=1\" required; response F; applycontext \"$said:1\"; }}"
    );
    assert_eq!(talk(&mut asking("then all reply", &rules), "a go"), "a:q@0 b:first@2 c:r@2");
}

#[test]
fn a_followup_carries_its_own_facts_and_none_of_the_issuers() {
    let rules = "response A speak r; rule R { criteria Reply; from a required; wound leg required; worldnews 1 required; subject \"!=c\" required; response A; }";
    let mut stage = asking("then b reply \"wound:leg,$news:1\" 0", rules);
    assert_eq!(talk(&mut stage, "a go subject=c"), "a:q@0 b:r@2");
    assert_eq!([stage.recall("world", "worldnews"), stage.recall("b", "wound")], ["1", ""]);

    let mut unanswered = asking("then b reply \"$news:1\" 0", "");
    talk(&mut unanswered, "a go");
    assert_eq!(unanswered.recall("world", "worldnews"), "");
}

#[test]
fn any_reaches_those_in_earshot_and_tells_them_the_distance() {
    let script = "rule Q {; concept Go; line q \"\" then all Reply; }; rule R {; concept Reply; line r \"\" far={dist_from_issuer}; };
        rule S {; concept Shout; line s \"\" then c Reply; }";
    let mut stage = Stage::new(build("game.say", script), config(|config| config.earshot = 5.0));
    for (name, position) in [("a", [0.0; 3]), ("b", [3.0, 4.0, 0.0]), ("c", [0.0, 0.0, 5.1])] {
        stage.runtime.set_position(stage.speaker(name), Some(position)).unwrap();
    }
    assert_eq!(talk(&mut stage, "a Go"), "a:q@0 b:r@2");
    assert_eq!(stage.events[2].payload, ["far=5.0"]);
    assert_eq!(talk(&mut stage, "a Shout"), "a:s@20 c:r@22", "a name carries further");
}

#[test]
fn the_last_speaker_can_be_answered() {
    let mut stage = Stage::say_script(
        "rule H {; concept Hum; line h \"\"; }; rule Q {; concept Go; line q \"\" then last Hum; }",
    );
    ["b Hum", "c Hum", "a Hum"].iter().for_each(|request| _ = talk(&mut stage, request));
    assert_eq!(talk(&mut stage, "a Go"), "a:q@60 c:h@62");
}

#[test]
fn the_reply_is_chosen_when_the_game_reports_the_end() {
    let script = "rule Q {; concept Go; line q \"\" duration 1 then b Reply; };
        rule Calm {; concept Reply; line calm \"\"; }; rule Run {; concept Reply; criteria danger=1; line run \"\"; }";
    let mut stage = Stage::new(
        build("game.say", script),
        config(|config| config.line_ends = LineEnds::Reported),
    );
    let ticket = stage.ticket("a Go");
    stage.wait(7.0);
    stage.set("world", "danger=1");
    stage.runtime.end_line(ticket).unwrap();
    stage.wait(0.0);
    assert_eq!(stage.heard(), "a:q@0 b:run@7");
}

#[test]
fn a_line_that_is_cut_off_or_fails_cancels_its_followups() {
    for (fails, why) in [(false, "CutByGame"), (true, "AudioFailed")] {
        let mut stage = asking("then b reply", REPLY);
        let ticket = stage.ticket("a go");
        if fails { stage.runtime.fail_line(ticket) } else { stage.runtime.cut_line(ticket) }
            .unwrap();
        stage.wait(10.0);
        assert_eq!(stage.heard(), format!("a:q@0 a:q!{why}"));
    }
}

#[test]
fn a_busy_respondent_answers_but_one_who_talks_over_itself_drops_the_question() {
    let mut stage = asking("then b reply", REPLY);
    stage.raise("a go");
    stage.wait(1.0);
    assert_eq!(talk(&mut stage, "b reply"), "a:q@0 b:r@1 b:r!Replaced b:r@2");
    stage.raise("a go");
    stage.raise("b reply");
    assert_eq!(talk(&mut stage, "b reply"), "a:q@21 b:r@21 b:r!Replaced b:r@21");
}

#[test]
fn removing_either_party_in_mid_conversation_harms_nothing() {
    for (gone, expected) in [("a", "a:q@0 a:q!SpeakerGone"), ("b", "a:q@0")] {
        let mut stage = asking("then b reply", REPLY);
        stage.raise("a go");
        let (speaker, name) = (stage.speaker(gone), stage.word(gone));
        stage.runtime.remove_speaker(speaker).unwrap();
        stage.runtime.add_speaker(9, name).unwrap();
        stage.wait(10.0);
        assert_eq!(stage.heard(), expected);
        assert!(stage.runtime.is_idle());
    }
}

#[test]
fn a_loop_with_no_delay_is_stopped_and_reported() {
    for (target, delay) in [("self", "0"), ("any", "0.000001"), ("all", "0")] {
        let mut stage = Stage::txt_script(&format!(
            "response L print x then {target} go foo:0 {delay}; rule Loop {{ criteria Go; response L; }}"
        ));
        stage.raise("a go");
        let mut updates = 0;
        while !stage.runtime.is_idle() {
            _ = stage.runtime.advance(16_000);
            stage.unchecked();
            updates += 1;
            assert!(updates < 5, "{target}");
        }
        assert!(stage.diary.take()[0].contains("loop"), "{target}");
    }
}

#[test]
fn the_length_of_a_frame_does_not_change_what_is_said() {
    let script = "memory world.hot; rule Q {; concept Go; line q \"\" predelay 0.1..0.9 then any Go after 0.3; };
        rule H {; concept Go; criteria world.hot is missing; line h \"\" then any Go; remember world.hot:=1 for 5; }";
    let [fine, coarse] = [(3000, 0.01), (1, 30.0)].map(|(frames, length)| {
        let mut stage = Stage::say_script(script);
        stage.raise("a Go");
        (0..frames).for_each(|_| stage.wait(length));
        stage.events
    });
    assert!(fine.len() > 20);
    assert_eq!(fine, coarse);
}
