//! Running out of room is an error that loses nothing.

use crate::stage::{Stage, build, config, seconds};
use sayso::{Capacity, Config, Error, Runtime};

const SCRIPT: &str = "memory x; memory y; memory world.x; memory world.y;
    rule Hum {; concept Hum; line hum \"\"; };
    rule All {; concept All; line l1 \"\" then any Hum with p=1; line l2 \"\" then any Hum with p=1; then b Hum; once; cooldown 5;
        remember x:=1; remember y:=1; remember world.x:=1; remember world.y:=1; begin conversation Talk with b; };
    rule Ask {; concept Ask; line ask \"\" then all Hum; };
    rule Brief {; concept Brief; line brief \"\"; cooldown 5 each; }";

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
