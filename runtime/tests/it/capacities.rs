//! Running out of room is an error that loses nothing.

use crate::stage::{Stage, build, config, seconds};
use sayso::{Capacity, Config, Error, LineEnds, Outcome, Request, Runtime, WhenFull};

const SCRIPT: &str = "memory x; memory y; memory world.x; memory world.y;
    rule Hum {; concept Hum; line hum \"\"; };
    rule All {; concept All; line l1 \"\" then any Hum with p=1; line l2 \"\" then any Hum with p=1; then b Hum; once; cooldown 5;
        remember x:=1; remember y:=1; remember world.x:=1; remember world.y:=1; begin conversation Talk with b; };
    rule Ask {; concept Ask; line ask \"\" then all Hum; };
    rule Brief {; concept Brief; line brief \"\"; cooldown 5 each; };
    rule Tale {; concept Tale; once; remember x:=1; remember world.x:=1; beat {; line t1 \"\"; line t2 \"\"; }; };
    rule Hello {; concept Greet; line hello \"\"; };
    rule Welcome {; concept Greet; criteria who is present; once each; line welcome \"\"; }";

fn stage(change: impl FnOnce(&mut Config)) -> Stage {
    Stage::new(build("game.say", SCRIPT), config(change))
}

#[test]
fn a_line_that_needs_more_room_changes_nothing() {
    type Shortage = (Capacity, fn(&mut Config));
    let shortages: [Shortage; 8] = [
        (Capacity::SpeakerMemory, |config| config.speaker_memory = 1),
        (Capacity::WorldMemory, |config| config.world_memory = 1),
        (Capacity::Marks, |config| config.marks = 1),
        (Capacity::UsedLines, |config| config.used_lines = 0),
        (Capacity::Pending, |config| config.pending = 1),
        (Capacity::PendingFacts, |config| config.pending_facts = 2),
        (Capacity::Conversations, |config| config.conversations = 0),
        (Capacity::Members, |config| config.members = 1),
    ];
    for (capacity, shorten) in shortages {
        let mut stage = stage(shorten);
        stage.raise("a Hum");
        let before = stage.runtime.save().unwrap();
        let request = Request::new(stage.speaker("a"), stage.word("All"));
        assert!(!stage.runtime.preview(&request).unwrap().unwrap().is_free_to_speak);
        let explanation = stage.runtime.moment(&request).unwrap().explain(0).to_string();
        assert!(explanation.contains(&Error::Full(capacity).to_string()), "{explanation}");
        assert_eq!(stage.try_raise("a All"), Err(Error::Full(capacity)));
        assert_eq!(stage.runtime.save().unwrap(), before, "{capacity:?}");
    }
}

#[test]
fn facts_are_set_all_or_none() {
    let mut stage = stage(|config| config.speaker_facts = 2);
    stage.set("a", "p=1 q=1 q=2 p=3");
    let (too_many, kept) = (stage.facts("p=9 r=9"), stage.facts("p=3 q=2"));
    assert_eq!(
        stage.runtime.set_facts(stage.speaker("a"), &too_many),
        Err(Error::Full(Capacity::SpeakerFacts))
    );
    assert_eq!(stage.runtime.facts(stage.speaker("a")).unwrap(), kept);
}

#[test]
fn cooldowns_that_are_over_make_room() {
    let mut stage = stage(|config| config.marks = 1);
    assert_eq!([stage.lines("a Brief", 1), stage.lines("b Brief", 1)], [["brief"]; 2]);
}

#[test]
fn an_update_that_fills_the_cues_goes_on_after_a_poll() {
    let mut stage = stage(|config| config.cues = 4);
    stage.raise("a Ask");
    assert_eq!(stage.runtime.advance(seconds(10.0)), Err(Error::Full(Capacity::Cues)));
    assert_eq!(stage.heard(), "a:ask@0 b:hum@2");
    stage.wait(0.0);
    assert_eq!((stage.heard().as_str(), stage.runtime.now()), ("c:hum@2", seconds(10.0)));
}

#[test]
fn only_cues_that_could_be_polled_take_room() {
    let mut stage = stage(|config| config.cues = 3);
    assert!(matches!(stage.try_raise("a Hum"), Ok(Outcome::Spoken(_))));
    let before = stage.runtime.save().unwrap();
    assert_eq!(stage.try_raise("b Hum"), Err(Error::Full(Capacity::Cues)));
    assert_eq!(stage.runtime.save().unwrap(), before);
    stage.wait(0.0);
    ["b Hum", "c Hum"].iter().for_each(|request| _ = stage.ticket(request));
    stage.wait(5.0);
    assert_eq!(stage.unchecked().len(), 6);
}

#[test]
fn a_crowd_larger_than_the_cues_all_answer() {
    let mut stage = stage(|config| (config.speakers, config.cues) = (100, 16));
    let name = stage.word("extra");
    (4..=100).for_each(|id| _ = stage.runtime.add_speaker(id, name).unwrap());
    stage.raise("a Ask");
    let (mut elapsed, mut lines) = (seconds(3.0), 0);
    while stage.runtime.advance(std::mem::take(&mut elapsed)).is_err() {
        lines += stage.started().len();
    }
    assert_eq!((lines + stage.started().len(), stage.diary.take()), (100, vec![]));
}

#[test]
fn a_line_needs_room_only_for_those_who_hear_it() {
    let mut stage = stage(|config| (config.speakers, config.listeners) = (4, 4));
    let name = stage.word("absent");
    let absent = stage.runtime.add_speaker(4, name).unwrap();
    stage.runtime.set_parked(absent, true).unwrap();
    let raised = ["a Hum", "b Hum", "c Hum"].map(|request| stage.try_raise(request).err());
    assert_eq!(raised, [None, None, Some(Error::Full(Capacity::Listeners))]);
}

#[test]
fn a_beat_that_cannot_write_all_its_memory_still_ends_and_is_spent() {
    let mut stage = stage(|it| (it.line_ends, it.speaker_memory) = (LineEnds::Reported, 0));
    let ticket = stage.ticket("a Tale");
    assert_eq!(stage.runtime.end_line(ticket), Ok(()));
    assert_eq!(
        stage.diary.take(),
        ["\"Tale\" could not write all that it should: the capacity `speaker_memory` is used up"]
    );
    stage.wait(0.0);
    assert_eq!(
        (stage.heard(), stage.recall("world", "world.x")),
        ("a:t1@0 a:t2@0".into(), "1".into())
    );
    assert_eq!(stage.raise("c Tale"), Outcome::Silence);
}

#[test]
fn a_beat_keeps_room_for_its_once_from_its_start() {
    let mut stage = stage(|config| config.marks = 1);
    stage.raise("a Tale");
    assert_eq!(stage.try_raise("b Brief"), Err(Error::Full(Capacity::Marks)));
    stage.wait(10.0);
    assert_eq!(stage.raise("a Tale"), Outcome::Silence);
}

#[test]
fn a_rule_with_no_room_steps_aside_if_the_game_asks() {
    let mut stage = stage(|config| (config.marks, config.when_full) = (1, WhenFull::StepAside));
    assert_eq!(stage.lines("a Greet", 1), ["welcome"]);
    let request = Request::new(stage.speaker("b"), stage.word("Greet"));
    let previewed = stage.runtime.preview(&request).unwrap().unwrap().line_id;
    assert_eq!(stage.runtime.find_line(previewed).unwrap().name(), "hello");
    let explanation = stage.runtime.moment(&request).unwrap().explain(0);
    assert_eq!(explanation.matches[1].verdict, sayso::Verdict::NoRoom(Capacity::Marks));
    assert_eq!(stage.lines("b Greet", 1), ["hello"]);
    assert_eq!(stage.diary.take(), ["\"Welcome\" steps aside: the capacity `marks` is used up"]);
}

#[test]
fn names_run_out_without_losing_any() {
    let mut stage = stage(|config| config.names = 4);
    let error = (0..100).find_map(|n| stage.runtime.key(&format!("key{n}")).err());
    assert_eq!(error, Some(Error::Full(Capacity::Names)));
    assert!(stage.runtime.find_key("key3").is_some());
}

#[test]
fn absurd_capacities_are_refused() {
    assert!(matches!(
        Runtime::new(config(|config| config.speaker_facts = u32::MAX)),
        Err(Error::Invalid(_))
    ));
    assert!(matches!(Runtime::new(config(|config| config.speakers = 0)), Err(Error::Invalid(_))));
}
