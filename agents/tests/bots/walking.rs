//! Following paths, among props and other bodies.

use crate::world::{Floor, Solid, World, distance, maze, open_floor, point_on};
use sayso::SECOND;
use sayso_agents::bodies::{Config, EventKind::*, Failure};
use sayso_agents::navigation::{
    Error, Link, LinkKind, Mesh, MeshData, Open, PathQuery, Pathfinder,
};

fn crate_at(x: f32, z: f32, [wide, deep]: [f32; 2]) -> Solid {
    Solid::new([x - wide / 2.0, 0.0, z - deep / 2.0], [x + wide / 2.0, 2.5, z + deep / 2.0])
}

#[test]
fn every_trip_in_a_maze_ends_once_as_its_path_says_and_stays_on_the_mesh() {
    for seed in 0..60 {
        let (random, mut config) = (&mut fastrand::Rng::with_seed(seed), Config::default());
        config.path = 16;
        let mut world = World::with(&maze(random, 16), &[], "", config);
        world.physics.do_feelers_hit_walls = seed % 2 == 0;
        let (start, speed) = (point_on(&world.mesh, random), 1.0 + 9.0 * random.f32());
        world.add(1, "a", start, |it| {
            (it.speed, it.look_ahead) = (speed, 1.0 + 12.0 * random.f32())
        });
        let mut pathfinder = Pathfinder::new(&world.mesh).unwrap();
        for _ in 0..5 {
            let goal = point_on(&world.mesh, random);
            let path =
                pathfinder.find(&PathQuery::new(world.position(1), goal), &mut Open).unwrap();
            world.bodies.go_to(1, goal, 0.0).unwrap();
            let mut walked = 0.0;
            while world.state(1).goal.is_some() {
                let from = world.position(1);
                world.tick();
                let stride = distance(from, world.position(1));
                assert!(
                    stride <= speed / 25.0 + 1e-4
                        && world.mesh.locate(world.position(1), 1e-4).is_some(),
                    "seed {seed}"
                );
                walked += stride;
            }
            let events = Vec::from_iter(world.events.drain(..).map(|it| it.2));
            assert_eq!(
                events,
                [if path.is_complete() { Arrived } else { Failed(Failure::NoWay) }],
                "seed {seed}"
            );
            assert!(
                distance(world.position(1), path.waypoints().last().unwrap().point) < 0.4,
                "seed {seed}"
            );
            assert!(
                walked < 1.3 * path.length() + 2.0,
                "seed {seed}: {walked} for {}",
                path.length()
            );
        }
    }
}

#[test]
fn the_same_walk_scales_with_the_unit() {
    let walk = |unit: f32| {
        let mut floor = Floor::new("....# ###.# .....");
        floor.vertices.iter_mut().flatten().for_each(|it| *it *= unit);
        let mut world = World::on(floor.mesh(&[]), "", Config::default());
        world.add(1, "a", [unit, 0.0, unit], |it| {
            let lengths = [
                &mut it.radius,
                &mut it.height,
                &mut it.step,
                &mut it.speed,
                &mut it.acceleration,
                &mut it.look_ahead,
            ];
            lengths.into_iter().for_each(|it| *it *= unit);
        });
        let (walked, event) = world.walk(1, [unit, 0.0, 5.0 * unit]);
        (walked / unit, event, world.runtime.now())
    };
    assert_eq!(walk(1.0), walk(64.0));
}

#[test]
fn a_walk_over_open_squares_is_nearly_straight_and_still_goes_round_what_costs_more() {
    for seed in 0..30 {
        let (random, mut world) =
            (&mut fastrand::Rng::with_seed(seed), World::new(&open_floor(25, 25)));
        let [from, to] = [(); 2].map(|()| point_on(&world.mesh, random));
        world.add(1, "a", from, |_| {});
        let (walked, _) = world.walk(1, to);
        assert!(
            walked < 1.02 * distance(from, to) + 0.1,
            "seed {seed}: {walked} for {}",
            distance(from, to)
        );
    }
    let mut world = World::new(&open_floor(7, 2));
    world.physics.areas = vec![(3, 50.0)];
    world.add(1, "a", [1.0, 0.0, 0.5], |_| {});
    world.bodies.go_to(1, [13.0, 0.0, 0.5], 0.0).unwrap();
    while world.state(1).goal.is_some() {
        world.tick();
        assert_ne!(world.state(1).area, Some(3));
    }
}

#[test]
fn a_body_crosses_the_crack_between_two_tiles() {
    let vertices = [
        [0., 0., 0.],
        [4., 0., 0.],
        [4., 0., 8.],
        [0., 0., 8.],
        [4.008, 0.2, 5.],
        [9., 0.2, 5.],
        [9., 0.2, 6.],
        [4.008, 0.2, 6.],
    ];
    let mesh = Mesh::new(&MeshData::new(&vertices, &[0, 1, 2, 3, 4, 5, 6, 7], &[4, 4])).unwrap();
    let mut world = World::on(mesh, "", Config::default());
    world.add(1, "a", [3.9, 0.0, 0.5], |it| it.speed = 0.15);
    assert_eq!([[8.0, 0.2, 5.5], [1.0, 0.0, 1.0]].map(|it| world.walk(1, it).1), [Arrived; 2]);
}

#[test]
fn feelers_take_a_body_round_props_and_seldom_let_it_stick() {
    let mut stuck = 0;
    for seed in 0..150 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut world = World::new(&open_floor(20, 5));
        let mut prop =
            |x| crate_at(x, 1.0 + 8.0 * random.f32(), [(); 2].map(|()| 0.3 + 3.5 * random.f32()));
        world.physics.props = vec![prop(8.0), prop(16.0), prop(24.0), prop(32.0)];
        world.add(1, "a", [1.0, 0.0, 1.0 + 8.0 * random.f32()], |_| {});
        let (walked, _) = world.walk(1, [39.0, 0.0, 1.0 + 8.0 * random.f32()]);
        assert!(
            world.events_of(1).ends_with(&[Arrived]) && walked < 75.0,
            "seed {seed}: {walked} {:?}",
            world.events
        );
        stuck += u32::from(world.events_of(1).contains(&Stuck));
    }
    assert!(stuck <= 7, "{stuck}");
}

#[test]
fn a_passage_that_a_prop_fills_is_left_for_another() {
    let mut world = World::new("....... .#####. .#####. .......");
    world.physics.props = vec![crate_at(7.0, 1.0, [1.0, 4.0])];
    world.add(1, "a", [1.0, 0.0, 1.0], |_| {});
    let (walked, event) = world.walk(1, [13.0, 0.0, 1.0]);
    assert!(event == Arrived && walked > 18.0, "{walked} {:?}", world.events);
}

#[test]
fn a_body_that_is_held_back_sticks_and_comes_free_or_gives_up() {
    for (held_for, ending) in
        [(3.0, &[Stuck, Unstuck, Arrived][..]), (30.0, &[Stuck, Failed(Failure::Stuck)])]
    {
        let mut world = World::new("..........");
        world.add(1, "a", [1.0, 0.0, 1.0], |_| {});
        world.bodies.go_to(1, [19.0, 0.0, 1.0], 0.0).unwrap();
        while (world.runtime.now() as f32) < held_for * SECOND as f32 {
            world.tick();
            world.bodies.set_position(1, [1.0, 0.0, 1.0]).unwrap();
        }
        assert_eq!(world.state(1).is_stuck, held_for < 9.0);
        world.wait(10.0);
        assert_eq!(world.events_of(1), ending);
    }
}

#[test]
fn a_body_plans_again_when_its_way_is_blocked_or_it_is_thrown_far_off() {
    let mut world = World::new("......... .#######. .........");
    world.add(1, "a", [1.0, 0.0, 1.0], |_| {});
    world.bodies.go_to(1, [17.0, 0.0, 1.0], 0.0).unwrap();
    world.wait(0.5);
    world.physics.areas = vec![(7, f32::INFINITY)];
    world.wait(0.6);
    assert!(
        world.bodies.path(1).unwrap().any(|it| it.point[2] >= 4.0) && world.position(1)[0] < 7.0
    );
    world.physics.areas.clear();
    world.bodies.set_position(1, [13.0, 0.0, 1.0]).unwrap();
    let (walked, _) = world.finish(1);
    assert!(walked < 10.0 && world.events_of(1) == [Arrived], "{walked}");
}

#[test]
fn a_body_in_a_doorway_that_shuts_leaves_by_the_nearer_side() {
    for (frames, ending) in [(20, Failed(Failure::NoWay)), (27, Arrived)] {
        let mut world = World::new(".....");
        world.add(1, "a", [1.0, 0.0, 1.0], |_| {});
        world.bodies.go_to(1, [9.0, 0.0, 1.0], 0.0).unwrap();
        (0..frames).for_each(|_| world.tick());
        assert_eq!(world.state(1).area, Some(2));
        world.physics.areas = vec![(2, f32::INFINITY)];
        assert_eq!(world.finish(1).1, ending);
    }
}

#[test]
fn a_goal_waits_while_a_body_is_driven_or_stunned_and_being_driven_ends_a_crossing() {
    let ladder = Link::new(LinkKind::Ladder, [3.5, 0.0, 1.0], [4.5, 3.0, 1.0]);
    let mut world = World::with("..33", &[ladder], "", Config::default());
    world.add(1, "a", [1.0, 0.0, 1.0], |_| {});
    world.bodies.go_to(1, [7.0, 3.0, 1.0], 0.0).unwrap();
    world.wait(0.8);
    world.bodies.set_driven(1, true).unwrap();
    world.bodies.set_position(1, [3.0, 0.0, 1.0]).unwrap();
    world.wait(60.0);
    let (whole, mut stunned) = (*world.bodies.body(1).unwrap(), *world.bodies.body(1).unwrap());
    stunned.speed = 0.0;
    world
        .bodies
        .change(&mut world.runtime, 1, &stunned)
        .and(world.bodies.set_driven(1, false))
        .unwrap();
    world.wait(60.0);
    assert_eq!((world.position(1), world.events_of(1)), ([3.0, 0.0, 1.0], vec![Crossing, Crossed]));
    world.bodies.change(&mut world.runtime, 1, &whole).unwrap();
    assert_eq!(world.finish(1).1, Arrived);
}

#[test]
fn a_body_comes_down_to_the_mesh_unless_the_game_keeps_reporting_its_height() {
    for (is_reported, height) in [(false, 0.0), (true, 1.0)] {
        let mut world = World::new("........");
        world.add(1, "a", [1.0, 1.0, 1.0], |_| {});
        world.bodies.go_to(1, [15.0, 0.0, 1.0], 0.0).unwrap();
        while world.state(1).goal.is_some() {
            let _ = world.bodies.set_position(is_reported.into(), world.position(1));
            world.tick();
        }
        assert_eq!(world.position(1)[1], height);
    }
}

#[test]
fn a_goal_under_a_prop_is_soon_given_up() {
    let mut world = World::new(&open_floor(6, 6));
    world.physics.props = vec![crate_at(6.0, 6.0, [1.0; 2])];
    world.add(1, "a", [1.0, 0.0, 6.0], |_| {});
    assert_eq!(
        (world.walk(1, [6.0, 0.0, 6.0]).1, world.runtime.now() < 6 * SECOND),
        (Failed(Failure::Stuck), true)
    );
}

#[test]
fn what_cannot_be_walked_fails_or_is_refused() {
    let mut world = World::new("....");
    world.add(1, "a", [1.0, 30.0, 1.0], |_| {});
    assert_eq!(
        (world.state(1).area, world.walk(1, [7.0, 0.0, 1.0]).1),
        (None, Failed(Failure::OffMesh))
    );
    world.bodies.set_position(1, [1.0, 0.0, -1.5]).unwrap();
    assert_eq!(world.walk(1, [7.0, 0.0, 1.0]).1, Arrived);
    for answer in [f32::NAN, -0.5, f32::INFINITY] {
        world.physics.answer = Some(answer);
        assert_eq!(world.walk(1, [1.0, 0.0, 1.0]).1, Failed(Failure::BadTrace));
    }
    // Every trace starts inside something.
    world.physics.answer = Some(0.0);
    assert_eq!(world.walk(1, [-0.0, 0.0, 0.1]).1, Failed(Failure::Stuck));

    let body = *world.bodies.body(1).unwrap();
    assert_eq!(world.bodies.add(&mut world.runtime, 1, &body, [0.0; 3]), Err(Error::Duplicate(1)));
    assert_eq!(world.bodies.go_to(2, [0.0; 3], 0.0), Err(Error::Unknown(2)));
    let bad = [f32::NAN, 0.0, 0.0];
    assert!(world.bodies.go_to(1, bad, 0.0).is_err() && world.bodies.set_position(1, bad).is_err());
    assert!(
        world.bodies.set_facing(1, Some([0.0; 3])).is_err()
            && world.bodies.end_crossing(1).is_err()
    );
    world.bodies.set_driven(1, true).unwrap();
    assert!(world.bodies.go_to(1, [0.0; 3], 0.0).unwrap_err().to_string().contains("driven"));
}

#[test]
fn links_are_crossed_at_a_speed_or_when_the_game_says() {
    let links = [
        Link::new(LinkKind::Ladder, [3.5, 0.0, 1.0], [4.5, 3.0, 1.0]),
        Link::new(LinkKind::Jump, [7.5, 3.0, 1.0], [10.5, 3.0, 1.0]),
        Link::new(LinkKind::Drop, [13.5, 3.0, 1.0], [14.5, 0.0, 1.0]),
    ];
    let mut world = World::with("..33#33..", &links, "", Config::default());
    world.add(1, "a", [1.0, 0.0, 1.0], |_| {});
    world.walk(1, [17.0, 0.0, 1.0]);
    assert_eq!(
        world.events_of(1),
        [Crossing, Crossed, Crossing, Crossed, Crossing, Crossed, Arrived]
    );
    assert_eq!(world.walk(1, [1.0, 0.0, 1.0]).1, Failed(Failure::NoWay));

    world.add(2, "a", [1.0, 0.0, 1.0], |it| it.crossing_speed = 0.0);
    world.bodies.go_to(2, [6.0, 3.0, 1.0], 0.0).unwrap();
    world.wait(60.0);
    world.bodies.set_position(2, [3.6, 1.5, 1.0]).unwrap();
    world.tick();
    assert_eq!(
        world.state(2).crossing.map(|it| (it.kind, it.link)),
        Some((LinkKind::Ladder, Some(0)))
    );
    world.bodies.end_crossing(2).unwrap();
    assert_eq!(world.finish(2).1, Arrived);
}

#[test]
fn two_crowds_pass_through_one_door_and_keep_apart() {
    let mut config = Config::default();
    config.search = 1;
    let mut world =
        World::with(".....#..... .....#..... ........... .....#..... .....#.....", &[], "", config);
    let place = |id: u64, is_left: bool| {
        [
            1.0 + (id % 4) as f32 * 1.5 + if is_left { 0.0 } else { 15.0 },
            0.0,
            1.0 + (id % 20 / 4) as f32 * 2.0,
        ]
    };
    for id in 0..40 {
        world.add(id, "a", place(id, id < 20), |_| {});
        world.bodies.go_to(id, place(id, id >= 20), 0.6).unwrap();
    }
    world.wait(25.0);
    for id in 0..40 {
        assert_eq!(world.events_of(id).last(), Some(&Arrived), "{id}");
        assert!((0..id).all(|other| distance(world.position(id), world.position(other)) > 0.68));
    }
}

#[test]
fn two_who_meet_head_on_and_one_who_meets_a_player_give_way_before_they_touch() {
    for is_driven in [false, true] {
        let mut world = World::new(&open_floor(10, 3));
        world.add(1, "a", [1.0, 0.0, 3.0], |it| it.speed = 2.0);
        world.add(2, "a", [11.0, 0.0, 3.0], |it| it.speed = 2.0);
        world.bodies.set_driven(2, is_driven).unwrap();
        world.bodies.go_to(1, [19.0, 0.0, 3.0], 0.0).unwrap();
        assert_eq!(world.bodies.go_to(2, [1.0, 0.0, 3.0], 0.0).is_err(), is_driven);
        while world.state(1).goal.is_some() {
            world.tick();
            assert!(distance(world.position(1), world.position(2)) > 0.66);
        }
        assert_eq!(
            (world.events_of(1), world.position(2) == [11.0, 0.0, 3.0]),
            (vec![Arrived], is_driven)
        );
    }
}

#[test]
fn a_flock_keeps_closer_together() {
    let spread = |flocking: f32| {
        let field = [[0., 0., 0.], [80., 0., 0.], [80., 0., 40.], [0., 0., 40.]];
        let mesh = Mesh::new(&MeshData::new(&field, &[0, 1, 2, 3], &[4])).unwrap();
        let mut world = World::on(mesh, "", Config::default());
        for id in 0..9 {
            world.add(id, "a", [1.0, 0.0, 16.0 + id as f32], |it| it.flocking = flocking);
            world.bodies.go_to(id, [79.0, 0.0, 8.0 + 3.0 * id as f32], 0.0).unwrap();
        }
        world.wait(8.0);
        let spread = distance(world.position(0), world.position(8));
        (0..9).for_each(|id| assert_eq!(world.finish(id).1, Arrived));
        spread
    };
    assert!(spread(1.0) < 0.8 * spread(0.0), "{} {}", spread(1.0), spread(0.0));
}
