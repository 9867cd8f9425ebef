//! The names by which listeners know speakers, and the room that they take.

use crate::stage::{Stage, build, config};
use sayso::{Capacity, Error, Replay, Request};
use std::sync::{Arc, Mutex};

const SCRIPT: &str = "rule Hail {; concept Hail; line stranger \"\"; };
    rule Friend {; concept Hail; criteria subject.knownAs=Pip; line friend \"\"; };
    rule Meet {; concept Meet; line meet \"\"; introduce self as \"the Baker\"; }";

fn stage(script: &str) -> Stage {
    Stage::new(build("game.say", script), config(|it| (it.names, it.listeners) = (8, 64)))
}

fn call(stage: &mut Stage, whom: &str, listener: Option<&str>, name: &str) -> Result<(), Error> {
    let listener = listener.map(|listener| stage.speaker(listener));
    stage.runtime.set_known_as(stage.speaker(whom), listener, name)
}

#[test]
fn as_many_fit_as_the_capacity_that_the_error_names() {
    let mut stage = stage(SCRIPT);
    let pairs = ["a", "b", "c"].map(|whom| ["a", "b", "c"].map(|listener| (whom, listener)));
    let mut name = |&(whom, listener): &(_, _)| {
        call(&mut stage, whom, Some(listener), &format!("{whom} to {listener}")).err()
    };
    let errors = Vec::from_iter(pairs.iter().flatten().map(&mut name));
    assert_eq!(errors[..8], vec![None; 8]);
    assert_eq!(errors[8], Some(Error::Full(Capacity::Names)));
}

#[test]
fn they_are_freed_with_their_speakers_and_those_in_use_stay() {
    let mut stage = stage(SCRIPT);
    let (extra, b) = (stage.word("extra"), stage.speaker("b"));
    call(&mut stage, "c", None, "a cue's only").unwrap();
    stage.try_raise("c Hail").unwrap();
    call(&mut stage, "c", None, "a stranger").unwrap();
    for number in 0..500 {
        let name = format!("Villager {number}{}", "!".repeat(number % 70));
        let villager = stage.runtime.add_speaker(9, extra).unwrap();
        stage.runtime.set_known_as(villager, (number % 2 == 0).then_some(b), &name).unwrap();
        assert_eq!(stage.runtime.known_as(villager, b), Ok(&*name));
        stage.runtime.remove_speaker(villager).unwrap();
    }
    assert_eq!(stage.started()[0].listeners, ["a:a cue's only", "b:a cue's only"]);
    stage.lines("a Meet", 1);
    assert_eq!(stage.runtime.known_as(stage.speaker("a"), b), Ok("the Baker"));
    assert_eq!(stage.runtime.known_as(stage.speaker("c"), b), Ok("a stranger"));
}

#[test]
fn rules_and_explanations_see_one_that_no_word_spells() {
    let mut stage = stage(SCRIPT);
    call(&mut stage, "b", Some("a"), "PIP").unwrap();
    call(&mut stage, "c", Some("a"), "Old Tom").unwrap();
    assert_eq!(stage.lines("a Hail subject=b", 1), ["friend"]);
    assert_eq!(stage.lines("a Hail subject=c", 1), ["stranger"]);
    let (speaker, concept, facts) = stage.parse("a Hail subject=c");
    let request = Request::new(speaker, concept).with(&facts);
    let explanation = stage.runtime.moment(&request).unwrap().explain(1).to_string();
    assert!(explanation.contains("subject.knownAs is Old Tom"), "{explanation}");
}

#[test]
fn a_rule_that_is_mounted_later_can_keep_one() {
    let mut stage = stage(SCRIPT);
    call(&mut stage, "b", Some("a"), "Old Tom").unwrap();
    let keeper = "memory last; rule Note {; concept Note; line note \"\"; remember last:={subject.knownAs}; }";
    stage.runtime.mount(build("diary.say", keeper)).unwrap();
    stage.raise("a Note subject=b");
    assert_eq!(stage.recall("a", "last"), "Old Tom");
    call(&mut stage, "b", Some("a"), "Thomas").unwrap();
    stage.raise("a Note subject=b");
    assert_eq!(stage.recall("a", "last"), "Thomas");
}

#[test]
fn a_log_replays_names_that_took_each_others_room() {
    let (mut stage, log) = (stage(SCRIPT), Arc::new(Mutex::new(Vec::new())));
    let sink = Arc::clone(&log);
    stage.runtime.start_recording(Box::new(move |it| sink.lock().unwrap().extend(it))).unwrap();
    (0..30).for_each(|number| call(&mut stage, "a", None, &format!("No. {number}")).unwrap());
    let log = log.lock().unwrap();
    let mut replay = Replay::open(&log, vec![build("game.say", SCRIPT)]).unwrap();
    crate::replay::run(&mut replay).unwrap();
    assert_eq!(replay.runtime().save(), stage.runtime.save());
}
