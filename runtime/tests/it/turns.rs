//! Nothing is lost to something of lower priority: beats for several voices, and requests that wait.

use crate::stage::{Stage, build, config};
use sayso::{Outcome, Request};

const SCRIPT: &str = "
    concept News {; priority 50; when busy wait 10; };
    rule News {; concept News; criteria stale is missing; line news \"\"; };
    rule Duet {; concept News; criteria duet=1 weight 5; beat {; line duet \"\" by b; }; };
    rule Hum {; concept Hum; line hum \"\"; };
    rule Drone {; concept Drone; line drone \"\" duration 60; };
    rule Chant {; concept Chant; line chant \"\" then self Chant; };
    rule Oath {; concept Oath; line oath \"\"; uninterruptible others ignored; };
    rule Plan {; concept Plan; priority 80; beat {; line plan_a \"\"; line plan_b \"\" by b; line plan_c \"\"; }; };
    rule Rite {; concept Rite; uninterruptible others ignored; beat {; line rite_a \"\"; line rite_b \"\" by b; }; then self Hum after 4; };
    rule Order {; concept Order; priority 80; line order \"\" then self Mutter after 1 from start; };
    rule Call {; concept Call; priority 9; beat {; line call \"\" by b; }; };
    rule Mutter {; concept Mutter; priority 1; line mutter \"\"; }";

fn after(requests: &[(&str, f64)]) -> Stage {
    let mut stage = Stage::say_script(SCRIPT);
    for &(request, pause) in requests {
        stage.raise(request);
        stage.wait(pause);
    }
    stage
}

fn send_away(stage: &mut Stage, speaker: &str, is_away: bool) {
    let place = is_away.then_some(stage.word("yard"));
    stage.runtime.set_place(stage.speaker(speaker), place).unwrap();
}

#[test]
fn a_beats_next_voice_breaks_off_a_line_of_lower_priority() {
    let heard = after(&[("a Plan", 1.5), ("b Hum", 10.0)]).heard();
    assert_eq!(heard, "a:plan_a@0 b:hum@1.5 b:hum!Replaced b:plan_b@2 a:plan_c@4");
}

#[test]
fn a_beat_pauses_for_a_next_voice_that_is_uninterruptible() {
    let mut stage = after(&[("a Plan", 1.5), ("b Oath", 1.0)]);
    let save = stage.runtime.save().unwrap();
    stage.runtime.load(&save).unwrap();
    stage.wait(10.0);
    assert_eq!(stage.heard(), "a:plan_a@0 b:oath@1.5 b:plan_b@3.5 a:plan_c@5.5");
}

#[test]
fn an_uninterruptible_beat_pauses_for_a_next_voice_that_it_does_not_outrank() {
    let mut stage = after(&[("a Rite", 0.0)]);
    send_away(&mut stage, "b", true);
    stage.wait(1.0);
    stage.raise("b Hum");
    send_away(&mut stage, "b", false);
    stage.wait(3.0);
    assert_eq!(stage.heard(), "a:rite_a@0 b:hum@1 b:rite_b@3");
}

#[test]
fn a_beat_with_only_a_priority_interrupts() {
    let heard = after(&[("c Drone", 1.0), ("a Plan", 0.0)]).heard();
    assert_eq!(heard, "c:drone@0 c:drone!Interrupted a:plan_a@1");
}

#[test]
fn a_reply_of_lower_priority_does_not_cut_off_the_line_that_it_answers() {
    let mut stage = after(&[("a Order", 5.0)]);
    assert_eq!(stage.heard(), "a:order@0");
    assert_eq!(stage.diary.take(), ["a leaves \"Mutter\" unsaid: someone is talking"]);
}

#[test]
fn overlapping_chains_of_chatter_are_held_until_a_waiting_request_has_started() {
    let heard = after(&[("a Chant", 0.5), ("b Chant", 0.0), ("c News", 3.0)]).heard();
    assert_eq!(heard, "a:chant@0 b:chant@0.5 c:news@2.5 b:chant@2.5 a:chant@2.5");
}

#[test]
fn endless_chatter_does_not_starve_an_interrupted_beat() {
    let mut stage = after(&[]);
    let line = stage.ticket("a Plan");
    stage.runtime.cut_line(line).unwrap();
    // The game's own requests are still let in.
    stage.raise("c Chant");
    stage.wait(0.5);
    stage.raise("b Chant");
    stage.wait(2.2);
    let heard = stage.heard();
    assert!(heard.contains("c:chant@0 b:chant@0.5 a:plan_a@2.5"), "{heard}");
}

#[test]
fn the_games_own_barks_give_way_to_a_waiting_request_that_would_hear_them() {
    let mut stage = after(&[("a Hum", 1.0), ("c News", 0.0)]);
    let request = Request::new(stage.speaker("b"), stage.word("Hum"));
    let explanation = stage.runtime.moment(&request).unwrap().explain(0).to_string();
    assert!(explanation.contains("c is waiting to say News"), "{explanation}");
    assert_eq!(stage.raise("b Hum"), Outcome::Dropped);
    send_away(&mut stage, "b", true);
    stage.raise("b Hum");
    stage.wait(2.0);
    assert_eq!(stage.heard(), "a:hum@0 b:hum@1 c:news@2");
}

#[test]
fn a_waiting_request_with_nothing_to_say_silences_nobody() {
    let heard = after(&[("a Hum", 1.0), ("c News stale=1", 0.0), ("b Hum", 0.0)]).heard();
    assert_eq!(heard, "a:hum@0 b:hum@1");
}

#[test]
fn a_beat_that_another_opens_waits_for_quiet_around_that_one() {
    let mut stage = Stage::new(build("game.say", SCRIPT), config(|config| config.earshot = 5.0));
    for (speaker, x) in [("a", 0.0), ("b", 4.0), ("c", 8.0)] {
        stage.runtime.set_position(stage.speaker(speaker), Some([x, 0.0, 0.0])).unwrap();
    }
    stage.raise("c Hum");
    assert_eq!(stage.raise("a News duet=1"), Outcome::Waiting);
    stage.wait(5.0);
    assert_eq!((stage.heard().as_str(), stage.diary.take()), ("c:hum@0 b:duet@2", vec![]));
}

#[test]
fn a_beat_that_is_taken_up_again_does_not_interrupt_the_one_that_cut_it_off() {
    let mut stage = Stage::new(build("game.say", SCRIPT), config(|config| config.earshot = 5.0));
    for (speaker, x) in [("a", 0.0), ("b", 10.0), ("c", 20.0)] {
        stage.runtime.set_position(stage.speaker(speaker), Some([x, 0.0, 0.0])).unwrap();
    }
    stage.raise("a Call");
    stage.raise("c Call");
    stage.wait(5.0);
    assert_eq!(stage.heard(), "b:call@0 b:call!Replaced b:call@0 b:call@2");
}

#[test]
fn a_save_keeps_an_interrupted_beat_uninterruptible() {
    let mut stage = after(&[("a Rite", 3.0)]);
    let ticket = stage.runtime.current_line(stage.speaker("b")).unwrap().unwrap().ticket();
    stage.runtime.cut_line(ticket).unwrap();
    let save = stage.runtime.save().unwrap();
    stage.runtime.load(&save).unwrap();
    stage.wait(1.0);
    assert_eq!(stage.raise("c Hum"), Outcome::Dropped);
}
