//! Random games, with events, saves and loads at random moments.

use crate::model::{Model, Stack, frames, random_reply, waiting};
use crate::puppet::{Call, Game, Puppet, Reply, puppet};
use proptest::prelude::*;
use sayso::library::combine;
use sayso::{Replay, Request, Speaker};
use sayso_agents::actions::{Context, LogReader, Source};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug)]
enum Step {
    Update,
    Add(u64, &'static str),
    Send(u64),
    Ask(u64),
    Remove(u64),
    Save,
    /// Goes back to the last save, in a new runtime or this one.
    Load {
        is_new: bool,
    },
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        10 => Just(Step::Update),
        4 => (0..3u64, prop::sample::select(&["main", "legs"][..])).prop_map(|(id, it)| Step::Add(id, it)),
        12 => (0..3u64).prop_map(Step::Send),
        2 => (0..3u64).prop_map(Step::Ask),
        1 => (0..3u64).prop_map(Step::Remove),
        2 => Just(Step::Save),
        1 => any::<bool>().prop_map(|is_new| Step::Load { is_new }),
    ];
    prop::collection::vec(step, 0..150)
}

fn random(cx: &mut Context<Puppet>, _: &str, call: Call) -> Reply {
    random_reply(cx.world.seed, cx.world.trace.len(), call)
}

/// Also calls back in, in every way that it can.
fn meddling(cx: &mut Context<Puppet>, name: &str, call: Call) -> Reply {
    let (reply, number) = (random(cx, name, call), cx.world.trace.len());
    let draw = combine(!cx.world.seed, number as u64);
    let (id, bot) = ((draw >> 32) % 3, cx.runtime().word("bot").unwrap());
    let other = cx.runtime().find_speaker(id).unwrap_or(Speaker::from_bits(0));
    match draw % 64 {
        0 => drop(cx.remove(other)),
        1 => drop(cx.runtime().remove_speaker(other)),
        2..6 => drop(cx.runtime().add_speaker(id, bot)),
        6..10 => drop(cx.add(other, "extra", puppet(&format!("b{number}")))),
        10..16 => drop(cx.send(other, 0)),
        16..20 => drop(cx.ask(&Request::new(other, bot))),
        _ => {}
    }
    reply
}

/// Holds each action to: start, then updates, or suspend and resume in turn, and one end.
fn check_lifetimes(trace: &[(u64, Puppet, Call)]) {
    let mut last = BTreeMap::new();
    for (_, Puppet { name, .. }, call) in trace {
        let before = last.get(name).copied();
        let is_running = matches!(before, Some(Call::Start | Call::Update | Call::Resume));
        let is_allowed = match call {
            Call::Child | Call::Start => before.is_none(),
            Call::Update | Call::Suspend => is_running,
            Call::Resume => before == Some(Call::Suspend),
            Call::End | Call::Event(_) | Call::Query => is_running || before == Some(Call::Suspend),
        };
        assert!(is_allowed, "{name} got {call:?} after {before:?}");
        if !matches!(call, Call::Child | Call::Event(_) | Call::Query) {
            last.insert(name, *call);
        }
    }
    last.retain(|_, call| *call != Call::End);
    assert!(last.is_empty(), "never ended: {last:?}");
}

type Actors = Vec<(u64, Vec<(&'static str, Stack)>)>;

fn run_model(model: &mut Model, actors: &mut Actors, step: Step, first: &str) -> Option<Puppet> {
    let (Step::Add(id, _) | Step::Send(id) | Step::Ask(id) | Step::Remove(id)) = step else {
        for (id, behaviours) in actors {
            model.actor = *id;
            behaviours.iter_mut().for_each(|it| model.update(&mut it.1));
        }
        return None;
    };
    model.actor = id;
    if matches!(step, Step::Add(..)) && actors.iter().all(|it| it.0 != id) {
        actors.push((id, Vec::new()));
    }
    let position = actors.iter().position(|it| it.0 == id)?;
    let all = &mut actors[position].1;
    match step {
        Step::Add(_, name) => match all.iter_mut().find(|it| it.0 == name) {
            Some((_, stack)) if stack.is_empty() => stack.push(waiting(puppet(first))),
            Some(_) => {}
            None => all.push((name, vec![waiting(puppet(first))])),
        },
        Step::Send(_) => all.iter_mut().for_each(|it| _ = model.offer(&mut it.1, Call::Event(0))),
        Step::Ask(_) => return all.iter_mut().find_map(|it| model.offer(&mut it.1, Call::Query)),
        _ => actors.remove(position).1.into_iter().for_each(|it| model.end(it.1)),
    }
    None
}

/// Gives the name of the action that answered.
fn run(game: &mut Game, step: Step, first: &str) -> Option<String> {
    let bot = game.word("bot");
    let speakers = [0, 1, 2].map(|id| game.speaker(id));
    let _ = match step {
        Step::Add(id, behaviour) => game.add(id, behaviour, first),
        Step::Send(id) => game.actions.send(&mut game.stage, speakers[id as usize], 0),
        Step::Remove(id) => game.actions.remove(&mut game.stage, speakers[id as usize]),
        Step::Ask(id) => {
            let answer =
                game.actions.ask(&mut game.stage, &Request::new(speakers[id as usize], bot));
            let Source::Action { action, .. } = answer.ok()??.source else { return None };
            return Some(action.to_string());
        }
        _ => game.update(),
    };
    None
}

/// Loads a save, and forgets the callbacks since it was made.
fn go_back(game: &mut Game, (save, calls): &(Vec<u8>, usize), is_new: bool) {
    if is_new {
        let new = Game::new(game.stage.script, |it| *it = *game.actions.config());
        let old = std::mem::replace(game, new);
        (game.stage.trace, game.stage.seed) = (old.stage.trace, old.stage.seed);
    }
    assert_eq!(game.load(save), Ok(Vec::new()));
    game.stage.trace.truncate(*calls);
    assert_eq!(&game.save(), save);
}

proptest! {
    #[test]
    fn it_does_what_the_plain_model_does(seed: u64, steps in steps()) {
        let mut game = Game::new(random, |_| ());
        game.stage.seed = seed;
        let (mut model, mut actors) = (Model { seed, ..Model::default() }, Actors::new());
        let (mut save, mut saved_actors) = ((game.save(), 0), Actors::new());
        let endings = (0..3).map(Step::Remove);
        for (number, step) in steps.into_iter().chain(endings).enumerate() {
            match step {
                Step::Save => (save, saved_actors) = ((game.save(), model.trace.len()), actors.clone()),
                Step::Load { is_new } => {
                    go_back(&mut game, &save, is_new);
                    model.trace.truncate(save.1);
                    actors = saved_actors.clone();
                }
                _ => {
                    let (first, before) = (format!("first{number}"), model.trace.len());
                    let expected = run_model(&mut model, &mut actors, step, &first);
                    assert_eq!(run(&mut game, step, &first), expected.map(|it| it.name));
                    assert_eq!(game.stage.trace[before..], model.trace[before..]);
                }
            }
            let mut found = Vec::new();
            for speaker in game.actions.actors() {
                game.actions.stack(speaker, |_, frame, action| {
                    found.push((action.unwrap().clone(), frame.level, frame.status));
                }).unwrap();
            }
            let stacks = actors.iter().flat_map(|it| &it.1);
            assert_eq!(found, stacks.flat_map(|it| frames(&it.1, 0)).collect::<Vec<_>>());
        }
        check_lifetimes(&game.stage.trace);
    }

    #[test]
    fn every_start_has_one_end_whatever_callbacks_do_and_however_little_room_there_is(
        seed: u64, steps in steps(), room in prop::array::uniform5(1..12u32),
    ) {
        let mut game = Game::new(meddling, |it| {
            [it.actors, it.actions, it.depth, it.events, it.transitions] = room;
        });
        game.stage.seed = seed;
        let mut save = (game.save(), 0);
        for (number, step) in steps.into_iter().enumerate() {
            match step {
                Step::Save => save = (game.save(), game.stage.trace.len()),
                Step::Load { is_new } => go_back(&mut game, &save, is_new),
                _ => drop(run(&mut game, step, &format!("first{number}"))),
            }
        }
        game.stage.script = |_, _, _| None;
        (0..3).for_each(|id| drop(run(&mut game, Step::Remove(id), "")));
        game.update().unwrap();
        check_lifetimes(&game.stage.trace);
        // No room has leaked.
        let bot = game.word("bot");
        (0..3).for_each(|id| drop(game.stage.runtime.add_speaker(id, bot)));
        let fits = (0..12).filter(|it| game.add(it / 4, &it.to_string(), "A").is_ok()).count();
        assert_eq!(fits as u32, room[1].min(room[0] * 4));
    }

    #[test]
    fn a_log_shows_each_stack_with_no_game_code(seed: u64, steps in steps(), late in 0..40usize) {
        let (mut game, log) = (Game::new(meddling, |it| it.history = 16), Arc::new(Mutex::new(Vec::new())));
        game.stage.seed = seed;
        // This one has no section.
        let mut save = game.stage.runtime.save().unwrap();
        let start = late.min(steps.len());
        for (number, step) in steps.into_iter().chain([Step::Update]).enumerate() {
            if number == start {
                let log = Arc::clone(&log);
                let sink = Box::new(move |bytes: &[u8]| log.lock().unwrap().extend(bytes));
                game.stage.runtime.start_recording_with(sink, &[&game.actions]).unwrap();
            }
            match step {
                Step::Save => save = game.save(),
                Step::Load { .. } => drop(game.load(&save).unwrap()),
                _ => drop(run(&mut game, step, "first")),
            }
        }
        game.stage.script = |_, _, _| None;
        game.update().unwrap();

        let (log, mut reader) = (log.lock().unwrap(), LogReader::default());
        let mut replay = Replay::open(&log, Vec::new()).unwrap();
        while let Some(step) = replay.step().unwrap() {
            step.sections.iter().for_each(|it| _ = reader.read(it).unwrap());
        }
        assert_eq!(reader.actors().count(), game.actions.actors().count());
        for (logged, speaker) in reader.actors().zip(game.actions.actors()) {
            let mut live = Vec::new();
            game.actions.stack(speaker, |behaviour, frame, _| live.push((behaviour, frame))).unwrap();
            let frames = logged.behaviours.iter().flat_map(|(name, all)| all.iter().map(|it| (*name, *it)));
            assert_eq!((game.speaker(logged.id), frames.collect()), (speaker, live));
            assert!(logged.history.iter().eq(game.actions.history(speaker).unwrap()));
        }
    }
}
