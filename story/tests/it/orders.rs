//! The engine against the plain model, in every order of events.

use crate::game::{DRAGON, Game, seeded};
use crate::model::{Point, Quest};
use proptest::prelude::*;
use std::collections::HashMap;

fn assert_agree(game: &Game, model: &Quest, history: &dyn std::fmt::Debug) {
    for (path, status) in model.statuses() {
        assert_eq!(game.status(&path), status.name(), "{path} after {history:?}");
    }
}

const EVENTS: [&str; 8] = [
    "Talked with=elder",
    "Killed victim=dragon",
    "Argued with=dragon result=won",
    "Argued with=dragon result=lost",
    "Acquired item=gem",
    "Gave item=gem to=dragon",
    "Destroyed item=gem",
    "Killed victim=elder",
];

fn dragon_model() -> Quest {
    let [talk, slay, win, lose, find, give, smash, murder] = std::array::from_fn(|event| event);
    let point = |name: &str, after: &[usize], succeeds_on: &[usize], fails_on: &[usize]| Point {
        name: name.into(),
        after: after.into(),
        needs: after.len().min(1),
        succeeds_on: succeeds_on.into(),
        fails_on: fails_on.into(),
        times: 1,
        ..Point::default()
    };
    let gem = vec![
        point("Start", &[], &[], &[]),
        point("Acquire", &[0], &[find], &[smash]),
        point("End", &[1], &[give], &[slay, smash]),
    ];
    let points = vec![
        point("TakeJob", &[], &[talk], &[]),
        point("Slay", &[0], &[slay], &[]),
        point("Persuade", &[0], &[win], &[lose, slay]),
        Point {
            subquest: Some(Quest { name: "Gem".into(), points: gem, result: None }),
            ..point("Appease", &[0], &[], &[])
        },
        point("Solved", &[1, 2, 3], &[], &[]),
        Point { not_early: true, ..point("Report", &[4], &[talk], &[murder]) },
    ];
    let mut quest = Quest { name: "Dragon".into(), points, result: None };
    quest.run(true);
    quest
}

/// Orders that come to the same save with the same events left share the rest of their walk.
type Seen = HashMap<(Vec<u8>, Quest, Vec<usize>), [u32; 3]>;

/// How many orders of `left` end with the quest open, won and lost.
fn walk(
    game: &mut Game,
    model: &Quest,
    left: &[usize],
    history: &mut Vec<&str>,
    seen: &mut Seen,
) -> [u32; 3] {
    assert_agree(game, model, &history.as_slice());
    assert_eq!(game.fact("world.renown"), if model.result == Some(true) { "1" } else { "" });
    if left.is_empty() {
        return [None, Some(true), Some(false)].map(|result| u32::from(result == model.result));
    }
    let key = (game.save(), model.clone(), left.to_vec());
    if let Some(&endings) = seen.get(&key) {
        return endings;
    }
    if let Some(won) = model.result {
        // If no event changes anything now, then nor does any order of them.
        left.iter().for_each(|&event| assert!(game.events(EVENTS[event]).save() == key.0));
        let orders = (1..=left.len() as u32).product();
        return if won { [0, orders, 0] } else { [0, 0, orders] };
    }
    let mut endings = [0; 3];
    for (at, &event) in left.iter().enumerate() {
        let (mut model, mut left) = (model.clone(), left.to_vec());
        left.remove(at);
        if at > 0 {
            game.load(&key.0).unwrap();
        }
        game.events(EVENTS[event]);
        model.event(event);
        history.push(EVENTS[event]);
        let more = walk(game, &model, &left, history, seen);
        history.pop();
        endings = std::array::from_fn(|ending| endings[ending] + more[ending]);
    }
    seen.insert(key, endings);
    endings
}

#[test]
fn the_dragon_quest_follows_the_model_in_every_order() {
    let quests = &DRAGON[..DRAGON.find("// Mira").unwrap()];
    let mut config = sayso::Config::default();
    (config.speakers, config.pending, config.names, config.marks, config.used_lines) =
        (1, 1, 32, 1, 1);
    let mut game = Game::with(crate::game::compile(quests), config);
    // The elder is talked to twice: for the job, and for the pay.
    let endings = walk(
        &mut game,
        &dragon_model(),
        &[0, 0, 1, 2, 3, 4, 5, 6, 7],
        &mut Vec::new(),
        &mut Seen::new(),
    );
    assert_eq!(endings.iter().sum::<u32>(), (1..=9).product::<u32>());
    assert!(endings[0] == 0 && endings[1] > 0 && endings[2] > 0, "{endings:?}");
}

fn random_quest(depth: u32) -> BoxedStrategy<Quest> {
    let subquest = if depth == 0 {
        Just(None).boxed()
    } else {
        prop::option::weighted(0.2, random_quest(depth - 1)).boxed()
    };
    let events = |most| prop::collection::vec(0..12usize, 0..=most);
    let point = (
        any::<u8>(),
        0..8usize,
        events(3),
        events(1),
        1..3u32,
        prop::bool::weighted(0.2),
        subquest,
    );
    let quest = prop::collection::vec(point, 1..7).prop_map(|points| {
        let point = |(at, (mask, needs, succeeds_on, fails_on, times, not_early, subquest))| {
            let (after, succeeds_on): (Vec<_>, Vec<_>) =
                ((0..at).filter(|bit| mask >> bit & 1 == 1u8).collect(), succeeds_on);
            let (needs, times) = (
                after.len().min(1 + needs % after.len().max(1)),
                if succeeds_on.is_empty() { 1 } else { times },
            );
            Point {
                name: format!("P{at}"),
                after,
                needs,
                succeeds_on,
                fails_on,
                times,
                not_early,
                subquest,
                ..Point::default()
            }
        };
        Quest { points: points.into_iter().enumerate().map(point).collect(), ..Quest::default() }
    });
    quest.boxed()
}

fn name(quest: &mut Quest, path: String) {
    for point in &mut quest.points {
        point
            .subquest
            .iter_mut()
            .for_each(|subquest| name(subquest, format!("{path}{}", point.name)));
    }
    quest.name = path;
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn random_quests_follow_the_model_through_reloads(
        mut model in random_quest(2),
        events in prop::collection::vec((0..12usize, prop::bool::weighted(0.1)), 0..20),
    ) {
        name(&mut model, "Q".into());
        let script = model.script();
        let mut game = Game::new(&script);
        model.run(true);
        assert_agree(&game, &model, &script);
        for (event, reloads) in events {
            if reloads {
                game.load(&game.save()).unwrap();
            }
            game.events(&format!("E{event}"));
            model.event(event);
            assert_agree(&game, &model, &format_args!("{event} in {script}"));
        }
    }
}
