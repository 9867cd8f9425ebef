//! What goes unsaid is reported, with its reason.

use crate::stage::{Stage, build, config, seconds};
use sayso::{Capacity, Config, Error, LineEnds, Request};

const SCRIPT: &str = "memory met;
    concept Aside {; when busy wait 9; };
    rule Aside {; concept Aside; criteria over is missing; line aside \"\"; };
    rule Ask {; concept Ask; line ask \"\" then b Answer after 1; };
    rule Poll {; concept Poll; line poll \"\" then all Answer; };
    rule Answer {; concept Answer; line answer \"\"; remember met:=1; };
    rule Tale {; concept Tale; criteria over is missing; beat {; line t1 \"\"; line t2 \"\" by b; lapse 99; }; };
    rule Cheer {; concept Cheer; line hurrah \"\"; line huzzah \"\"; sequential; }";
const REGION: &str =
    "rule Late {; concept Late; line late \"\" predelay 1 then b Answer after 0 from start; };
    rule Soon {; concept Soon; line soon \"\"; }";

fn stage(change: impl FnOnce(&mut Config)) -> Stage {
    Stage::new(build("game.say", SCRIPT), config(change))
}

/// The notices that come of doing `meddle` half a second into the line that `request` gets.
fn notices(request: &str, meddle: impl FnOnce(&mut Stage, sayso::Ticket)) -> String {
    let mut stage = stage(|_| ());
    let ticket = stage.ticket(request);
    stage.wait(0.5);
    meddle(&mut stage, ticket);
    stage.wait(30.0);
    stage.diary.take().join("\n")
}

fn park_b(stage: &mut Stage, _: sayso::Ticket) {
    stage.runtime.set_parked(stage.speaker("b"), true).unwrap();
}

#[test]
fn a_followup_that_is_never_asked_says_why() {
    let reason = |meddle: fn(&mut Stage, _)| {
        notices("a Ask", meddle).strip_prefix("b leaves \"Answer\" unsaid: ").unwrap().to_owned()
    };
    assert_eq!(reason(park_b), "a speaker was removed or parked");
    assert_eq!(
        reason(|it, line| it.runtime.cut_line(line).unwrap()),
        "the line before it was cut off"
    );
    assert_eq!(
        reason(|it, _| ["b Cheer"; 2].iter().for_each(|request| _ = it.raise(request))),
        "its speaker began another line"
    );
    let leave = |stage: &mut Stage, _| {
        let yard = stage.word("yard");
        stage.runtime.set_place(stage.speaker("b"), Some(yard)).unwrap();
    };
    assert_eq!(reason(leave), "its speaker is out of reach");
}

#[test]
fn a_beat_that_is_not_finished_says_why() {
    let reason = |meddle: fn(&mut Stage, _)| {
        notices("a Tale", meddle).split_once("\"Tale\" unsaid: ").unwrap().1.to_owned()
    };
    assert_eq!(reason(park_b), "nobody is there to speak t2");
    assert_eq!(
        reason(|it, line| it.runtime.fail_line(line).unwrap()),
        "the line before it could not be played"
    );
    let butt_in = |stage: &mut Stage, _| _ = stage.raise("b Cheer");
    assert_eq!(reason(butt_in), "it was interrupted after its point of no return");
    let outdate = |stage: &mut Stage, line| {
        stage.runtime.cut_line(line).unwrap();
        stage.set("world", "over=1");
    };
    assert_eq!(reason(outdate), "its criterion on \"over\" no longer holds");
    let abandon = |stage: &mut Stage, line| {
        stage.runtime.cut_line(line).unwrap();
        stage.runtime.abandon_talk(stage.speaker("c")).unwrap();
    };
    assert_eq!(reason(abandon), "the talk was abandoned");
    let unmount = |stage: &mut Stage, _| {
        let mount = stage.runtime.mounts().next().unwrap().0;
        stage.runtime.unmount(mount).unwrap();
    };
    assert_eq!(reason(unmount), "it is no longer mounted");
}

#[test]
fn a_beat_that_the_facts_have_left_behind_names_the_criterion() {
    for (criteria, named) in [
        ("mood!=glum alert!=combat", "on \"alert\""),
        ("not (mood=glum or alert=combat)", "on \"alert\""),
        ("mood!=glum Calm", "\"Calm\""),
        ("(mood!=glum and alert!=combat) or luck>1", "on \"alert\""),
    ] {
        let script = format!(
            "criterion Calm alert!=combat;
            rule Boat {{; concept Idle; criteria {criteria}; beat {{; line boat \"\"; lapse 600; }}; }}"
        );
        let mut stage = Stage::new(build("game.say", &script), config(|_| ()));
        stage.set("world", "mood=fine alert=calm");
        let line = stage.ticket("a Idle");
        stage.wait(0.5);
        stage.runtime.cut_line(line).unwrap();
        stage.set("world", "alert=combat");
        stage.wait(30.0);
        let notice = format!("a leaves \"Idle\" unsaid: its criterion {named} no longer holds");
        assert_eq!(stage.diary.take(), [notice]);
    }
}

#[test]
fn a_request_that_waited_for_nothing_says_so() {
    let outdate = |stage: &mut Stage, _| {
        stage.raise("b Aside");
        stage.set("world", "over=1");
    };
    assert_eq!(
        notices("a Cheer", outdate),
        "b leaves \"Aside\" unsaid: nothing answers it any more"
    );
}

#[test]
fn one_respondent_who_lacks_room_does_not_silence_the_rest() {
    let mut stage = stage(|config| config.speaker_memory = 1);
    let fact = stage.facts("other=1")[0];
    stage.runtime.remember(stage.speaker("b"), fact, None).unwrap();
    stage.raise("a Poll");
    assert_eq!(stage.runtime.advance(seconds(3.0)), Err(Error::Full(Capacity::SpeakerMemory)));
    assert_eq!(stage.heard(), "a:poll@0 c:answer@2");
    assert_eq!(
        stage.diary.take(),
        ["b leaves \"Answer\" unsaid: the capacity `speaker_memory` is used up"]
    );
}

#[test]
fn removing_a_speaker_while_the_cues_are_full_skips_no_respondent() {
    let mut stage = stage(|config| config.cues = 4);
    stage.raise("a Poll");
    assert_eq!(stage.runtime.advance(seconds(3.0)), Err(Error::Full(Capacity::Cues)));
    stage.runtime.remove_speaker(stage.speaker("b")).unwrap();
    stage.heard();
    stage.wait(0.0);
    assert_eq!(stage.heard(), "c:answer@2");
}

#[test]
fn no_line_starts_after_it_is_unmounted() {
    for (request, concept) in [("a Late", "Late"), ("a Soon", "Soon")] {
        let mut stage = stage(|config| config.line_ends = LineEnds::Reported);
        let region = stage.runtime.mount(build("cave.say", REGION)).unwrap();
        stage.try_raise(request).unwrap();
        stage.runtime.unmount(region).unwrap();
        stage.wait(5.0);
        assert_eq!((stage.heard().as_str(), stage.runtime.is_idle()), ("a:?!Unmounted", true));
        let notice = format!("a leaves \"{concept}\" unsaid: it is no longer mounted");
        assert_eq!(stage.diary.take()[0], notice);
    }
}

#[test]
fn a_line_that_is_mounted_again_in_time_starts() {
    let (mut stage, region) = (stage(|_| ()), build("cave.say", REGION));
    let mount = stage.runtime.mount(region.clone()).unwrap();
    stage.raise("a Late");
    stage.runtime.unmount(mount).unwrap();
    stage.runtime.mount(region).unwrap();
    stage.wait(1.0);
    assert_eq!(stage.heard(), "a:late@1 b:answer@1");
}

#[test]
fn speaking_another_line_than_was_previewed_is_reported() {
    let mut stage = stage(|_| ());
    let cheer = stage.word("Cheer");
    let requests = ["a", "b"].map(|name| Request::new(stage.speaker(name), cheer));
    let choices = requests.map(|request| stage.runtime.preview(&request).unwrap().unwrap());
    stage.runtime.speak(&requests[0], &choices[0]).unwrap();
    assert!(stage.diary.take().is_empty());
    stage.runtime.speak(&requests[1], &choices[1]).unwrap();
    assert_eq!(stage.heard(), "a:hurrah@0 b:huzzah@0");
    assert!(
        stage.diary.take()[0]
            .starts_with("\"huzzah\" is spoken in place of the previewed \"hurrah\"")
    );
}
