//! The paths that games use. Each is a pair of passes: the scalar rival's, and sayso's through the
//! C ABI. Their answers are seen to agree first.

use crate::c_abi::Engine;
use crate::script::Script;
use crate::talk::Talk;
use crate::talk_kept::KeptTalk;
use crate::timing::{Pass, cold_pass, pass};
use sayso_compiler::model::Constant;
use std::collections::HashMap;
use std::ffi::{CStr, CString};

pub type Pair<'a> = [Pass<'a>; 2];
pub type Path = for<'a> fn(&'a Script<'a>) -> Pair<'a>;

pub const PATHS: [(&str, Path); 8] = [
    ("kept", |script| kept(script, 0)),
    ("kept, 500 more", |script| kept(script, 500)),
    ("kept, cold", cold_kept),
    ("handed", handed),
    ("spoken", spoken),
    ("set", set),
    ("text", text),
    ("crowd", crowd),
];

/// These have no targets.
pub const COLD_PATHS: [(&str, Path); 2] =
    [("spoken, cold", cold_spoken), ("crowd, cold", cold_crowd)];

/// How many concepts a crowd is asked about.
const CROWD_EVENTS: usize = 200;

fn agreeing(script: &Script<'_>, more_facts: usize) -> (KeptTalk, Engine) {
    let (mut talk, mut engine) =
        (KeptTalk::new(script), Engine::kept(script).knowing_more(more_facts));
    for event in 0..script.events.len() {
        let (score, best) = (talk.event(event), engine.event(event));
        assert_eq!(
            engine.answer(best),
            talk.talk.answer(&script.workload.model, score),
            "event {event}"
        );
    }
    (talk, engine)
}

fn kept<'a>(script: &Script<'_>, more_facts: usize) -> Pair<'a> {
    let ((mut talk, mut engine), count) = (agreeing(script, more_facts), script.events.len());
    [pass(count, move |it| talk.event(it)), pass(count, move |it| engine.event(it))]
}

fn cold_kept<'a>(script: &Script<'_>) -> Pair<'a> {
    let ((mut talk, mut engine), count) = (agreeing(script, 0), script.events.len());
    [cold_pass(count, move |it| talk.event(it)), cold_pass(count, move |it| engine.event(it))]
}

fn handed<'a>(script: &'a Script<'_>) -> Pair<'a> {
    let (workload, order) = (script.workload, &script.order);
    let (mut talk, mut engine) = (Talk::new(workload, workload.speaker_key), Engine::new(workload));
    let theirs = pass(order.len() - 2, move |nth| {
        talk.queries.warm(order[nth + 2]);
        talk.query(order[nth])
    });
    let ours = pass(order.len() - 2, move |nth| {
        engine.queries.warm(order[nth + 2]);
        engine.query(order[nth])
    });
    [theirs, ours]
}

fn speaking(script: &Script<'_>) -> (KeptTalk, Engine) {
    let ((talk, mut engine), count) = (agreeing(script, 0), script.events.len());
    let lines: usize = (0..count).map(|event| engine.speak(event)).sum();
    assert!(lines > count / 10, "{count} events gave only {lines} lines");
    (talk, engine)
}

/// The rival only matches.
fn spoken<'a>(script: &Script<'_>) -> Pair<'a> {
    let ((mut talk, mut engine), count) = (speaking(script), script.events.len());
    [pass(count, move |it| talk.event(it)), pass(count, move |it| engine.speak(it))]
}

fn cold_spoken<'a>(script: &Script<'_>) -> Pair<'a> {
    let ((mut talk, mut engine), count) = (speaking(script), script.events.len());
    [cold_pass(count, move |it| talk.event(it)), cold_pass(count, move |it| engine.speak(it))]
}

fn set<'a>(script: &Script<'_>) -> Pair<'a> {
    let ((mut talk, mut engine), count) = (agreeing(script, 0), script.changes.len());
    [pass(count, move |it| talk.change(it)), pass(count, move |it| engine.change(it))]
}

/// The rival is the standard library's map and float parser, which fold no letter case.
fn text<'a>(script: &Script<'_>) -> Pair<'a> {
    let spelt = |(key, value): &(String, Constant)| {
        let value = match value {
            Constant::Number(number) => number.to_string(),
            Constant::Word(word) => word.clone(),
        };
        [key.clone(), value].map(|text| CString::new(text).expect("no name holds a NUL"))
    };
    let facts = script.workload.queries.iter().flatten().take(script.events.len());
    let texts: Vec<_> = facts.map(spelt).collect();
    let names: HashMap<Vec<u8>, usize> =
        texts.iter().flatten().map(|text| text.as_bytes().to_vec()).zip(0..).collect();
    let (engine, ours) = (Engine::new(script.workload), texts.clone());
    let theirs = pass(texts.len(), move |nth| {
        // As a C string, whose end must be found.
        let [key, value] = texts[nth].each_ref().map(|text| {
            CStr::from_bytes_until_nul(text.as_bytes_with_nul()).map_or(&[][..], CStr::to_bytes)
        });
        let number = str::from_utf8(value).ok().and_then(|text| text.parse::<f32>().ok());
        (names[key], number.ok_or_else(|| names[value]))
    });
    [theirs, pass(ours.len(), move |nth| engine.look_up(&ours[nth][0], &ours[nth][1], false))]
}

fn crowds(script: &Script<'_>) -> (impl FnMut(usize) + use<>, impl FnMut(usize) + use<>, f64) {
    let (mut talk, mut engine) = (KeptTalk::new(script), Engine::crowded(script));
    let members = engine.winners.len();
    for event in 0..CROWD_EVENTS {
        engine.crowd(event);
        for (member, winner) in engine.winners.iter().enumerate() {
            let score = talk.member(event, member).into();
            assert_eq!(
                (winner.score, winner.count),
                (score, talk.talk.tie_count()),
                "event {event}"
            );
        }
    }
    let theirs =
        move |event| (0..members).for_each(|it| _ = std::hint::black_box(talk.member(event, it)));
    (theirs, move |event| engine.crowd(event), members as f64)
}

fn for_each_member<'a>(pair: Pair<'a>, members: f64) -> Pair<'a> {
    pair.map(|mut pass| Box::new(move || pass() / members) as Pass<'a>)
}

fn crowd<'a>(script: &Script<'_>) -> Pair<'a> {
    let (theirs, ours, members) = crowds(script);
    for_each_member([pass(CROWD_EVENTS, theirs), pass(CROWD_EVENTS, ours)], members)
}

fn cold_crowd<'a>(script: &Script<'_>) -> Pair<'a> {
    let (theirs, ours, members) = crowds(script);
    for_each_member([cold_pass(CROWD_EVENTS, theirs), cold_pass(CROWD_EVENTS, ours)], members)
}
