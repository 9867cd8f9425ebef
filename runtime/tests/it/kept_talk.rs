//! Chains and beats that keep their place through a fight.

use crate::promises::Random;
use crate::stage::Stage;
use sayso::{CueKind, Outcome, StopReason};

const SCRIPT: &str = "
    memory world.told default 0;
    concept Bark {; priority 9; };
    rule Bark {; concept Bark; line bark \"\" duration 1; };
    rule Rejoin {; concept Rejoin; line rejoin \"\" duration 1; };
    rule One {; concept Chain; criteria not fight=1 world.told=0 topic=tea; once; keep its place for 100;
        line one \"\" then b Two after 0.5; };
    rule Two {; concept Two; once; remember world.told+=1; response Outer; };
    response Outer {; response Inner then from Three; }; response Inner {; line two \"\" delay 0.3; };
    rule Three {; concept Three; beat {; line three \"\" predelay 0.2 delay 0.4; line four \"\" by c; }; then any Five; };
    rule Five {; concept Five; line five \"\" then any Unanswered; };
    rule Tale {; concept Tale; criteria not fight=1; once for each topic; keep its place for 100;
        beat {; line t1 \"\"; line t2 \"\" by b; line t3 \"\"; }; };
    rule Butt {; concept Butt; keep its place; line butt \"\" then b In after 1 from start; };
    rule In {; concept In; when busy interrupt; line in \"\"; }";

fn fight(stage: &mut Stage, bark: bool) {
    stage.set("world", "fight=1");
    if bark {
        stage.raise("c Bark");
    }
}

#[test]
fn a_chain_rejoins_at_the_line_that_was_cut() {
    let mut stage = Stage::say_script(SCRIPT);
    stage.raise("a Chain topic=tea");
    stage.wait(3.0);
    fight(&mut stage, true);
    stage.wait(50.0);
    assert!(stage.runtime.is_idle());
    assert_eq!(stage.heard(), "a:one@0 b:two@2.5 b:two!Interrupted c:bark@3");
    assert_eq!(stage.diary.take(), ["the talk keeps its place at \"Two\""]);
    stage.set("world", "fight=0");
    assert!(!stage.runtime.is_idle());
    stage.wait(50.0);
    assert!(stage.heard_in_order().starts_with("b:rejoin b:two a:three c:four "));
    assert_eq!((&*stage.recall("world", "world.told"), stage.diary.take()), ("1", vec![]));
}

#[test]
fn with_no_cut_the_line_ends_and_the_next_waits() {
    let mut stage = Stage::say_script(SCRIPT);
    stage.raise("a Tale topic=tea");
    stage.wait(1.0);
    fight(&mut stage, false);
    stage.wait(9.0);
    stage.set("world", "fight=0");
    // It is under way, and so does not begin again, even on another topic.
    assert_eq!(stage.raise("c Tale topic=jam"), Outcome::Silence);
    stage.wait(20.0);
    assert_eq!(stage.heard(), "a:t1@0 b:rejoin@10.25 b:t2@11.25 a:t3@13.25");
    assert_eq!(stage.raise("a Tale topic=tea"), Outcome::Silence);
}

#[test]
fn talk_that_is_never_finished_gives_its_once_back() {
    for request in ["a Chain topic=tea", "a Tale topic=tea"] {
        for ending in ["lapses", "leaves", "is abandoned"] {
            let mut stage = Stage::say_script(SCRIPT);
            stage.raise(request);
            stage.wait(2.2);
            fight(&mut stage, true);
            stage.wait(5.0);
            let a = stage.speaker("a");
            match ending {
                "lapses" => stage.wait(100.0),
                "leaves" => [true, false]
                    .into_iter()
                    .for_each(|it| stage.runtime.set_parked(a, it).unwrap()),
                _ => stage.runtime.abandon_talk(a).unwrap(),
            }
            stage.set("world", "fight=0");
            assert!(stage.runtime.is_idle(), "{request} {ending}");
            assert_eq!(
                stage.raise(request) == Outcome::Silence,
                ending == "is abandoned",
                "{request} {ending}"
            );
        }
    }
}

#[test]
fn so_does_talk_whose_next_speaker_has_left() {
    for request in ["a Chain topic=tea", "a Tale topic=tea"] {
        let mut stage = Stage::say_script(SCRIPT);
        stage.raise(request);
        stage.runtime.set_parked(stage.speaker("b"), true).unwrap();
        stage.wait(5.0);
        assert_eq!(stage.started().len(), 1);
        assert_ne!(stage.raise(request), Outcome::Silence);
    }
}

#[test]
fn a_reply_that_cuts_in_does_not_bring_the_line_back() {
    let mut stage = Stage::say_script(SCRIPT);
    stage.raise("a Butt");
    stage.wait(30.0);
    assert_eq!(stage.heard(), "a:butt@0 b:in@1");
    assert!(stage.runtime.is_idle());
}

#[test]
fn whatever_interrupts_it_each_line_is_finished_once_and_in_order() {
    let mut cuts = 0;
    for seed in 0..300 {
        let (mut stage, random) = (Stage::say_script(SCRIPT), &mut Random::new(seed));
        let (request, lines) = random
            .pick(&[("a Chain topic=tea", "one two three four five"), ("a Tale", "t1 t2 t3")]);
        stage.raise(request);
        let is_talk = |line: &str| !["bark", "rejoin"].contains(&line);
        let mut is_fighting = false;
        for _ in 0..40 {
            let speaker = random.pick(&["a", "b", "c"]);
            let ticket =
                stage.runtime.current_line(stage.speaker(speaker)).unwrap().map(|it| it.ticket());
            match random.below(12) {
                0 => _ = stage.raise(&format!("{speaker} Bark")),
                1 => ticket.into_iter().for_each(|it| _ = stage.runtime.cut_line(it)),
                2 => stage.save_and_load(),
                3 => {
                    is_fighting = !is_fighting;
                    stage.set("world", &format!("fight={}", u8::from(is_fighting)));
                }
                _ => {
                    stage.unchecked();
                    stage.wait(random.below(1200) as f64 / 1000.0);
                    // One that was chosen before its predelay still starts.
                    let begins = |it: &&crate::stage::Event| {
                        it.kind
                            == if it.line == "three" { CueKind::Chosen } else { CueKind::Started }
                    };
                    let mut begun = stage.unchecked().iter().filter(begins);
                    assert!(!is_fighting || begun.all(|it| it.line == "bark"), "seed {seed}");
                }
            }
        }
        stage.set("world", "fight=0");
        stage.wait(60.0);
        let stops =
            Vec::from_iter(stage.events.iter().filter(|it| is_talk(&it.line)).filter_map(|it| {
                if let CueKind::Stopped(reason) = it.kind {
                    Some((&*it.line, reason))
                } else {
                    None
                }
            }));
        let finished =
            Vec::from_iter(stops.iter().filter(|it| it.1 == StopReason::Ended).map(|it| it.0));
        assert_eq!(finished.join(" "), lines, "seed {seed}: {:?}", stage.diary.take());
        assert!(stage.runtime.is_idle());
        cuts += stops.len() - finished.len();
    }
    assert!(cuts > 100, "{cuts}");
}
