//! What the random strategies leave out: speech, memory, mounts, logs, refusals and damage.

use crate::game::{Game, Seen, TICK, build};
use sayso::library::{Library, Section, Setup};
use sayso::{Error, Fact, Lost, Owner, Replay, Request, Runtime};
use sayso_agents::stage::format::Book;
use sayso_agents::stage::{Field, LoggedCue, Outcome, Reason, Stage};
use std::sync::{Arc, Mutex};

pub const BLACKOUT: &str = include_str!("../../../examples/piano/stage/blackout.say");

pub fn blackout() -> Game {
    Game::new(&BLACKOUT.replace("strategy Blackout", "strategy S"))
}

fn script(tracks: &str, more: &str) -> String {
    format!(
        "strategy S {{ roles a b  block Main  branch Side on Bang }}\nbehaviour Main {{ {tracks} }}\n{more}"
    )
}

const SIDE: &str = "behaviour Side { track a { wait 1 } }\n";

#[test]
fn a_range_is_drawn_within_its_ends_and_differs() {
    let mut game = Game::new(&script(
        "track a { do Turn angle=10..20 to={b} how=\"Very slowly\" after 0.5..0.7 }",
        SIDE,
    ));
    let (mut draws, cast) = (Vec::new(), [game.speaker(0), game.speaker(1)]);
    for _ in 0..20 {
        let began = game.runtime.now();
        game.wait(10);
        let cue = game.stage.running(game.performance).next().unwrap();
        let fields = Vec::from_iter(cue.payload());
        let [("angle", Field::Number(angle)), rest @ ..] = &fields[..] else {
            panic!("{fields:?}")
        };
        assert_eq!(rest, [("to", Field::Speaker(Some(1))), ("how", Field::Text("Very slowly"))]);
        assert!(
            (5 * TICK..=7 * TICK).contains(&(cue.time() - began)) && (10.0..=20.0).contains(angle)
        );
        draws.extend([cue.time() - began, angle.to_bits().into()]);
        game.done("Turn");
        game.performance = game.stage.start(&mut game.runtime, "S", &cast).unwrap();
    }
    draws.sort_unstable();
    draws.dedup();
    assert_eq!(draws.len(), 40);
}

#[test]
fn speech_waits_its_turn_and_starts_only_when_it_is_heard() {
    let rules = "rule Long { concept Long  line long \"L\" duration 3 }
        rule Polite { concept Polite  criteria mood=sour b=b  when busy wait  line polite \"P\" duration 1 }";
    let tracks = "track a { say Polite mood=sour as Ask after 0.1  say Unanswered } track b { do Nod after start of Ask }";
    let mut game = Game::new(&script(tracks, &[SIDE, rules].concat()));
    let long = Request::new(game.speaker(1), game.runtime.word("Long").unwrap());
    game.runtime.raise(&long).unwrap();
    game.run(5);
    let report = game.stage.explain(&game.runtime, game.performance).unwrap().to_string();
    assert!(
        report.contains("a Ask: waiting for its turn to speak\n")
            && report.ends_with("b Nod: waiting for the start of a Ask"),
        "{report}"
    );
    game.run(45);
    assert_eq!(game.news(), "30 +Polite, 30 +Nod, 40 +Unanswered, 40 -Unanswered:silent");
}

#[test]
fn a_beat_is_one_action_and_comes_back_only_after_the_branch() {
    let rules = "rule Deal { concept Deal  beat { line one \"1\" duration 1  line two \"2\" duration 1 by b no return after 0.9 } }";
    let mut game = Game::new(&script("track a { say Deal  do Shake }", &[SIDE, rules].concat()));
    game.run(15);
    game.event("Bang");
    game.run(9);
    assert!(game.runtime.is_idle());
    game.run(25);
    assert_eq!(game.news(), "0 +Deal, 15 -Deal:halted, 15 +wait, 25 +Deal, 45 +Shake");
}

#[test]
fn tracks_write_memory_and_specialisations_see_it_with_the_events_facts() {
    let more = "memory anger default 5  memory world.culprit  memory world.lit default 1
        behaviour Side { track b { remember anger+=2, world.culprit:={a}  toggle world.lit } }
        behaviour Angry for Side { criteria anger>6 who=b  track b { forget anger  do Glare } }
        behaviour Loud for Side { criteria anger>6 who=b volume>3  track b { do Jump } }";
    let mut game = Game::new(&script("track a { do Idle }", more));
    game.event("Bang");
    let [volume, culprit, lit] =
        ["volume", "world.culprit", "world.lit"].map(|it| game.runtime.key(it).unwrap());
    assert_eq!(
        [culprit, lit].map(|it| game.runtime.recall(Owner::World, it).unwrap()),
        [game.speaker(0).into(), 0.0.into()]
    );
    let bang = game.runtime.word("Bang").unwrap();
    game.stage.event(&mut game.runtime, game.performance, bang, &[Fact::new(volume, 4.0)]).unwrap();
    game.done("Jump");
    game.event("Bang");
    game.done("Glare");
    game.event("Bang");
    assert_eq!(
        game.news(),
        "0 +Idle, 0 +anger, 0 +world.lit, 0 +Jump, 0 +anger, 0 +Glare, 0 +anger, 0 +world.lit"
    );
}

#[test]
fn each_event_says_what_came_of_it() {
    let mut game = Game::new(&script(
        "track a { wait 1 uninterruptible  do Idle }",
        "behaviour Side { track a { do Flinch } }",
    ));
    let outcomes = ["Bang", "Bang", "Whisper"].map(|it| game.event(it));
    assert_eq!(
        outcomes,
        [Outcome::Held, Outcome::Ignored(Reason::Busy), Outcome::Ignored(Reason::NoBranch)]
    );
    game.wait(10);
    assert_eq!(["Bang"; 3].map(|it| game.event(it)), [Outcome::Branched; 3]);
    assert_eq!(game.event("Bang"), Outcome::Ignored(Reason::TooDeep));
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut game = blackout();
    let name = game.runtime.word("extra").unwrap();
    let extras = Vec::from_iter((10..14).map(|id| game.runtime.add_speaker(id, name).unwrap()));
    game.wait(6);
    let ticket = game.seen.last().unwrap().ticket.unwrap();
    game.done("LookAt");
    let (before, busy) = (game.stage.save_section(&game.runtime).unwrap(), game.speaker(0));
    let Game { runtime, stage, .. } = &mut game;
    for (strategy, cast) in [
        ("T", &extras[..2]),
        ("S", &extras[..1]),
        ("S", &[extras[0]; 2]),
        ("S", &[extras[0], busy]),
    ] {
        assert!(matches!(stage.start(runtime, strategy, cast), Err(Error::Invalid(_))));
    }
    assert_eq!(stage.end_action(runtime, ticket), Err(Error::StaleTicket));
    assert_eq!(stage.save_section(runtime).unwrap(), before);
    let second = stage.start(runtime, "s", &extras[..2]).unwrap();
    assert_eq!(
        stage.start(runtime, "S", &extras[2..]),
        Err(Error::Invalid("the stage has no room for more performances"))
    );
    stage.stop(runtime, second).unwrap();
    stage.start(runtime, "S", &extras[2..]).unwrap();
    assert_eq!(stage.stop(runtime, second), Err(Error::Invalid("the performance is over")));
}

#[test]
fn what_is_under_way_outlives_a_patch_and_ends_with_an_unmount() {
    let old = script("track a { do Old  do Older }", SIDE);
    let new = build(
        "main.say",
        &script("track b { do New }", "behaviour Side { track a { do Duck } }"),
        None,
    );
    for is_reload in [true, false] {
        let mut game = Game::new(&old);
        game.database = new.clone();
        if is_reload {
            game.runtime.reload(game.mount, new.clone()).unwrap()
        } else {
            game.restart()
        }
        game.event("Bang");
        ["Duck", "Old"].into_iter().for_each(|it| game.done(it));
        let save = game.runtime.save_with(&[&game.stage]).unwrap();
        game.runtime.advance(3 * TICK).unwrap();
        game.runtime.unmount(game.mount).unwrap();
        game.wait(0);
        assert_eq!(
            game.news(),
            "0 +Old, 0 -Old:halted, 0 +Duck, 0 +Old, 0 +Older, 3 -Older:unmounted, 3 end:unmounted"
        );
        let lost = game.runtime.load_with(&save, &mut [&mut game.stage]).unwrap();
        assert!(lost.contains(&Lost::Library("the strategy \"S\"".into())));
    }
}

#[test]
fn a_mod_specialises_and_replaces_its_bases_behaviours() {
    let mut game = Game::new(&script(
        "track b { do Idle }",
        "clip hop { length 1  from A  to A }\nbehaviour Side { track a { play hop } }",
    ));
    let text = "behaviour Side { track a { do Wave } }\nbehaviour Twice for Side { criteria wet=1  track a { play hop 2 times } }";
    let mount = game.runtime.mount(build("mod.say", text, Some(&game.database))).unwrap();
    game.event("Bang");
    game.done("Wave");
    let wet = Fact::new(game.runtime.key("wet").unwrap(), 1.0);
    game.runtime.set_facts(Owner::World, &[wet]).unwrap();
    game.event("Bang");
    game.runtime.unmount(mount).unwrap();
    game.wait(30);
    game.event("Bang");
    game.wait(30);
    assert_eq!(game.news(), "0 +Idle, 0 +Wave, 0 +hop, 10 +hop, 30 +hop");
}

#[test]
fn a_log_replays_without_the_stage_and_holds_its_cues() {
    let (mut game, log) = (blackout(), Arc::new(Mutex::new(Vec::new())));
    let sink = log.clone();
    game.runtime
        .start_recording_with(
            Box::new(move |bytes| sink.lock().unwrap().extend(bytes)),
            &[&game.stage],
        )
        .unwrap();
    game.seen.clear();
    for _ in 0..3 {
        game.run(40);
        game.done("LookAt");
        game.event("LampOut");
        game.run(60);
    }
    game.runtime.stop_recording();
    let log = log.lock().unwrap();
    let (mut replay, mut seen, mut lines) =
        (Replay::open(&log, vec![game.database.clone()]).unwrap(), Vec::new(), 0);
    while let Some(step) = replay.step().unwrap() {
        assert_eq!(step.recorded, step.replayed);
        lines += step.replayed.len();
        seen.extend(step.sections.iter().filter_map(LoggedCue::read).map(|it| Seen::of(it.cue())));
    }
    assert!(lines >= 4 && seen == game.seen);
}

/// Each shorter run of the bytes, and each byte changed in three ways.
fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).flat_map(|at| {
        let changed = [1, 0x42, 0x80]
            .map(|flip| [&bytes[..at], &[bytes[at] ^ flip], &bytes[at + 1..]].concat());
        changed.into_iter().chain([bytes[..at].to_vec()])
    })
}

#[test]
fn a_damaged_save_is_refused_or_plays_on_safely() {
    let more = "clip c { length 0.5  from A  to A }\nbehaviour Side { track a { halt after 0.2  play c uninterruptible  say Hm } }";
    let mut game =
        Game::new(&script("track a { play c 3 times } track b { do Idle to={a} }", more));
    for _ in 0..2 {
        game.event("Bang");
        game.wait(6);
    }
    let bang = game.runtime.word("Bang").unwrap();
    let b = game.speaker(1);
    game.stage.leave(&mut game.runtime, b).unwrap();
    let (saved, mut counts) = (game.stage.save_section(&game.runtime).unwrap(), [0; 2]);
    for bytes in damaged(&saved) {
        let runtime: &mut Runtime = &mut game.runtime;
        let section = Section { tag: Stage::TAG, version: Stage::VERSION, bytes: &bytes };
        let loaded = Stage::load_section(
            Some(&game.stage),
            &mut Setup::new(runtime),
            Some(section),
            &mut Vec::new(),
        );
        counts[usize::from(loaded.is_ok())] += 1;
        let Ok(mut stage) = loaded else { continue };
        for performance in Vec::from_iter(stage.performances().map(|it| it.0)) {
            _ = (stage.explain(runtime, performance), stage.event(runtime, performance, bang, &[]));
        }
        _ = runtime.advance_with(50 * TICK, &mut [&mut stage]);
        while stage
            .poll()
            .inspect(|&it| _ = (Seen::of(it), it.speaker_id(), it.payload().count()))
            .is_some()
        {}
    }
    assert!(counts.iter().all(|&it| it > 100), "{counts:?}");
}

#[test]
fn a_book_with_a_cycle_or_a_position_out_of_range_is_refused() {
    let sound = Book::of(&blackout().database).unwrap();
    let faults: [fn(&mut Book); 6] = [
        |it| it.strategies[0].blocks[0].after = 1 << 3,
        |it| it.strategies[0].blocks[0].after = 1 << 40,
        |it| it.strategies[0].roles.clear(),
        |it| it.behaviours[0].actions[2].inputs[0].action = Some(3),
        |it| it.behaviours[0].actions[2].inputs[0].action = Some(64),
        |it| it.behaviours[0].actions[2].track = 2,
    ];
    let read = |book: &Book| {
        Book::read(Section {
            tag: Book::TAG,
            version: Book::VERSION,
            bytes: &book.to_bytes().unwrap(),
        })
    };
    assert_eq!(read(&sound).as_ref(), Ok(&sound));
    for fault in faults {
        let mut book = sound.clone();
        fault(&mut book);
        assert!(matches!(read(&book), Err(Error::Open(_))));
    }
}
