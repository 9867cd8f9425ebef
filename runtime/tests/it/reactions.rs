//! Stimuli and escalation.

use crate::stage::{Stage, seconds};

fn stage() -> Stage {
    let steps = ["Music", "Lights"].map(|kind| {
        let rules = (1..=3).map(|step| format!("rule {kind}{step} {{; concept {kind}; criteria anger={step}; line {kind}{step} \"\"; }};"));
        format!("concept {kind} {{; escalates anger up to 3; }}; {}", rules.collect::<String>())
    });
    Stage::say_script(&format!(
        "{} concept Knock {{; reaction 1; hold 5; }}; rule Knock {{; concept Knock; line knock \"\"; }};
        rule Bang {{; concept Bang; line bang \"\"; }}; rule Boo {{; concept Boo; line boo \"\"; stimulus Bang; }};
        rule Calm {{; concept Calm; line calm \"\"; forget anger; }}",
        steps.concat()
    ))
}

fn reactions(stage: &mut Stage, stimuli: &str) -> String {
    for stimulus in stimuli.split(' ') {
        stage.stimulate(stimulus, "a");
        stage.wait(10.0);
    }
    stage.heard_in_order().replace("a:", "")
}

#[test]
fn escalation_is_one_way_and_shared() {
    assert_eq!(reactions(&mut stage(), "Lights Music"), "Lights1 Music1");
    assert_eq!(
        reactions(&mut stage(), "Music Music Lights Lights Music"),
        "Music1 Music2 Lights2 Lights3 Music3"
    );
    assert_eq!(
        reactions(&mut stage(), "Music Music Music Music Calm Music"),
        "Music1 Music2 Music3 Music3 calm Music1"
    );
}

#[test]
fn only_perceivers_react_each_after_a_delay_of_its_own() {
    let mut stage = stage();
    for round in 0..50 {
        stage.stimulate("Bang", "a b");
        stage.wait(10.0);
        assert_eq!(
            stage
                .unchecked()
                .iter()
                .filter(|cue| cue.kind == sayso::CueKind::Stopped(sayso::StopReason::Ended))
                .count(),
            2
        );
        let cues = &stage.events[4 * round..];
        let delays = [0, 1].map(|cue| cues[cue].time % seconds(10.0));
        assert!(seconds(0.2) <= delays[0] && delays[0] < delays[1] && delays[1] <= seconds(0.5));
        assert!(cues.iter().all(|cue| cue.speaker != "c"));
    }
}

#[test]
fn a_held_stimulus_waits_for_a_safe_moment_after_it_is_noticed() {
    let mut stage = stage();
    stage.stimulate("Knock", "a b");
    for _ in 0..2 {
        stage.wait(0.75);
        stage.runtime.report_safe_moment(stage.speaker("a")).unwrap();
    }
    stage.wait(10.0);
    assert_eq!(stage.heard(), "a:knock@1.5 b:knock@6");
}

#[test]
fn a_line_can_startle_its_listeners() {
    let mut stage = stage();
    stage.runtime.set_parked(stage.speaker("c"), true).unwrap();
    stage.raise("a Boo");
    stage.wait(10.0);
    assert_eq!(stage.heard_in_order(), "a:boo a:boo!Interrupted b:bang");
}
