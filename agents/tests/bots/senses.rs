//! Sight, against a plain model; memory; and what rules make of both.

use crate::world::{TICK, World, distance, maze, open_floor, point_on};
use sayso::{CueKind, SECOND};
use sayso_agents::bodies::{Body, Config, EventKind::*};

fn watcher(body: &mut Body) {
    (body.notices, body.enemies, body.radius) = (0b110, 0b10, 0.0);
}

fn of_team(team: u32) -> impl Fn(&mut Body) {
    move |it| (it.team, it.radius) = (team, 0.0)
}

fn every_tick() -> Config {
    let mut config = Config::default();
    config.look_every = 0;
    config
}

fn could_see(world: &World, id: u64) -> bool {
    let (me, body, [x, y, z]) = (world.state(0), world.bodies.body(0).unwrap(), world.position(id));
    let eyes = [me.position[0], me.position[1] + 0.9 * 1.8, me.position[2]];
    [0.1, 0.5, 0.9].map(|share| [x, y + share * 1.8, z]).into_iter().any(|point| {
        let along: f32 = (0..3).map(|axis| me.facing[axis] * (point[axis] - eyes[axis])).sum();
        let angle = (along / distance(eyes, point)).acos().to_degrees();
        distance(eyes, point) <= body.sight
            && angle <= body.field_of_view / 2.0
            && world.physics.is_clear(eyes, point)
    })
}

#[test]
fn what_is_in_sight_and_what_is_remembered_agree_with_a_plain_model() {
    let mut sightings = 0;
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut world = World::with(&maze(random, 8), &[], "", every_tick());
        let (reaction, memory) = (random.u64(..10) * TICK, random.u64(..60) * TICK);
        world.add(0, "a", point_on(&world.mesh, random), |it| {
            watcher(it);
            (it.reaction, it.memory, it.sight, it.field_of_view) =
                (reaction, memory, 4.0 + 12.0 * random.f32(), 350.0 * random.f32());
        });
        (1..7).for_each(|id| {
            world.add(id, "b", point_on(&world.mesh, random), of_team(id as u32 % 4))
        });
        // For each: since when it has been visible, whether that was told, and where and when it was seen.
        let mut model = [(None, false, None); 7];
        for _ in 0..300 {
            let walker = random.u64(..70);
            let _ = world.bodies.go_to(walker, point_on(&world.mesh, random), 0.0);
            // An update looks before anyone walks.
            let (now, mut events) = (world.runtime.now() + TICK, Vec::new());
            for (id, (since, was_told, last)) in
                (0..).zip(&mut model).filter(|it| [1, 2].contains(&(it.0 % 4)))
            {
                *since = could_see(&world, id).then(|| since.unwrap_or(now));
                let is_in_sight = since.is_some_and(|it| now - it >= reaction);
                if std::mem::replace(was_told, is_in_sight) != is_in_sight {
                    events.push(if is_in_sight { Sight(id) } else { LostSight(id) });
                }
                *last = if is_in_sight {
                    Some((now, world.position(id)))
                } else {
                    last.filter(|it| now - it.0 <= memory)
                };
            }
            world.tick();
            let told = Vec::from_iter(
                world
                    .bodies
                    .events()
                    .iter()
                    .map(|it| it.kind)
                    .filter(|it| matches!(it, Sight(_) | LostSight(_))),
            );
            assert!(
                told.len() == events.len() && events.iter().all(|it| told.contains(it)),
                "seed {seed}: {told:?} {events:?}"
            );
            let known = world
                .bodies
                .known(0)
                .unwrap()
                .map(|it| (it.id, it.is_in_sight, it.is_enemy, (it.time, it.position)));
            let expected =
                (0..).zip(&model).filter_map(|(id, it)| Some((id, it.1, id % 4 == 1, it.2?)));
            assert_eq!(Vec::from_iter(known), Vec::from_iter(expected), "seed {seed}");
            sightings += events.len();
        }
    }
    assert!(sightings > 300, "{sightings}");
}

#[test]
fn a_blow_from_behind_is_known_after_the_reaction_time_and_then_looked_for() {
    let mut world = World::new(&open_floor(8, 8));
    world.add(0, "a", [8.0, 0.0, 8.0], watcher);
    world.add(1, "b", [5.0, 0.0, 8.0], of_team(1));
    world.bodies.alert(&world.runtime, 0, 1).unwrap();
    world.bodies.set_position(1, [8.0, 0.0, 1.0]).unwrap();
    let known = |world: &World| {
        Vec::from_iter(
            world.bodies.known(0).unwrap().map(|it| (it.position, it.is_in_sight, it.has_left)),
        )
    };
    world.wait(0.24);
    assert_eq!(known(&world), []);
    world.wait(0.2);
    assert_eq!(known(&world), [([5.0, 0.0, 8.0], false, false)]);
    world.bodies.set_facing(0, Some([-1.0, 0.0, 0.0])).unwrap();
    world.wait(0.2);
    assert_eq!(known(&world), [([5.0, 0.0, 8.0], false, true)]);
    world.bodies.remove(1).unwrap();
    world.wait(0.2);
    assert_eq!((known(&world), world.events_of(0)), (vec![], vec![]));
}

#[test]
fn a_new_body_with_an_old_id_is_a_stranger() {
    let mut world = World::new(&open_floor(8, 1));
    world.add(0, "a", [8.0, 0.0, 1.0], watcher);
    world.add(1, "b", [12.0, 0.0, 1.0], of_team(1));
    world.wait(1.0);
    world.bodies.remove(1).unwrap();
    world.add(1, "b", [1.0, 0.0, 1.0], of_team(1));
    assert_eq!(world.bodies.known(0).unwrap().count(), 0);
    world.wait(1.0);
    assert_eq!(
        (world.bodies.known(0).unwrap().count(), world.events_of(0)),
        (0, vec![Sight(1), LostSight(1)])
    );
}

#[test]
fn a_full_memory_keeps_the_nearest_and_every_sight_is_lost_once() {
    let mut config = every_tick();
    config.known = 3;
    let mut world = World::with(&open_floor(20, 1), &[], "", config);
    world.add(0, "a", [0.0, 0.0, 1.0], watcher);
    for id in 1..9 {
        world.add(id, "b", [36.0 / (1.0 + id as f32 * id as f32 / 4.0), 0.0, 1.0], of_team(1));
        world.wait(0.5);
    }
    assert_eq!(Vec::from_iter(world.bodies.known(0).unwrap().map(|it| it.id)), [6, 7, 8]);
    (1..9).for_each(|id| world.bodies.remove(id).unwrap());
    world.tick();
    let events = world.events_of(0);
    assert!(
        events.len() == 16
            && (1..9).all(|id| events.contains(&Sight(id)) && events.contains(&LostSight(id)))
    );
}

#[test]
fn rules_test_what_a_speaker_knows_and_answer_the_first_of_a_kind() {
    let script = r#"
        rule Spotted { concept Sight  criteria kind=Wolf enemy=1  line spotted "{count} at {distance}!" fill }
        rule Gone { concept LostSight  criteria kind=Wolf  line gone "Where did they go?" }
        rule Wary { concept Idle  criteria knows.Wolf=2 threat=Wolf threat.unseen>=3 threat.distance=8  line wary "Still out there." }
        rule Pack { concept Idle  criteria sees.Wolf=2  line pack "Two of them." }
        rule Calm { concept Idle  line calm "All quiet." }"#;
    let mut world = World::with(&open_floor(8, 2), &[], script, every_tick());
    let speaker = world.add_speaker(0, "ada");
    world.add(0, "a", [1.0, 0.0, 1.0], watcher);
    [(1, 9.0), (2, 12.0)]
        .into_iter()
        .for_each(|(id, x)| world.add(id, "Wolf", [x, 0.0, 1.0], of_team(1)));
    let mut said = Vec::new();
    for (facing, seconds) in [(1.0, 4.0), (-1.0, 4.0), (-1.0, 8.0)] {
        world.bodies.set_facing(0, Some([facing, 0.0, 0.0])).unwrap();
        world.wait(seconds);
        let idle = world.runtime.word("Idle").unwrap();
        world.runtime.raise(&sayso::Request::new(speaker, idle)).unwrap();
        world.runtime.advance(2 * SECOND).unwrap();
        while let Some(cue) = world.runtime.poll() {
            said.extend((cue.kind() == CueKind::Started).then(|| cue.filled_text().to_string()));
        }
    }
    assert_eq!(
        said,
        ["2 at 8!", "Two of them.", "Where did they go?", "Still out there.", "All quiet."]
    );
    assert_eq!(world.runtime.facts(speaker).unwrap(), []);
}

#[test]
fn nan_from_a_line_of_sight_is_an_error_and_shows_nothing() {
    let mut world = World::with("....", &[], "", every_tick());
    world.add(0, "a", [1.0, 0.0, 1.0], |it| (it.notices, it.reaction) = (1, 0));
    world.add(1, "b", [5.0, 0.0, 1.0], |_| {});
    world.physics.answer = Some(f32::NAN);
    let error = world.bodies.update(&mut world.runtime, &mut world.physics).unwrap_err();
    assert!(error.to_string().contains("NaN") && world.bodies.known(0).unwrap().count() == 0);
}
