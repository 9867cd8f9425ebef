//! Climbing generated ledges, overhangs and boxes.

use crate::world::{Solid, World, open_floor};
use sayso::library::identity;
use sayso_agents::bodies::{Config, Crossing, EventKind, EventKind::*, Failure};
use sayso_agents::navigation::{Link, LinkKind, Mesh, MeshData, Point};

/// Walks body 1 to `goal`. Gives its climbs, and how it ended.
fn climbs(world: &mut World, goal: Point) -> (Vec<Crossing>, EventKind) {
    let mut climbs = Vec::new();
    world.bodies.go_to(1, goal, 0.0).unwrap();
    while world.state(1).goal.is_some() {
        world.tick();
        if world.bodies.events().iter().any(|it| it.kind == Crossing) {
            climbs.extend(world.state(1).crossing);
        }
    }
    (climbs, *world.events_of(1).last().unwrap())
}

/// A floor, and from x = 10 a higher one, with a link up to it.
fn ledge(height: f32) -> World {
    let square = |x: f32, y: f32| [[x, y, 0.0], [x + 9.6, y, 0.0], [x + 9.6, y, 8.0], [x, y, 8.0]];
    let vertices = [square(0.0, 0.0), square(10.4, height)].concat();
    let links = [Link::new(LinkKind::Climb, [9.4, 0.0, 4.0], [10.6, height, 4.0])];
    let mut data = MeshData::new(&vertices, &[0, 1, 2, 3, 4, 5, 6, 7], &[4, 4]);
    data.links = &links;
    World::on(Mesh::new(&data).unwrap(), "", Config::default())
}

fn assert_found(climbs: &[Crossing], height: f32, edge: f32, seed: u64) {
    let &[Crossing { kind: LinkKind::Climb, ledge: Some(ledge), .. }] = climbs else {
        panic!("seed {seed}: {climbs:?}")
    };
    assert!(
        (ledge.height - height).abs() < 1e-3 && (ledge.edge[0] - edge).abs() < 0.04,
        "seed {seed}: {ledge:?} for {height} {edge}"
    );
}

#[test]
fn a_ledge_or_an_overhang_is_found_to_its_height_and_its_edge() {
    for seed in 0..300 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (height, lip) = (0.6 + 2.4 * random.f32(), 10.0 + 0.3 * random.f32());
        let mut world = ledge(height);
        // A wall; a slab that juts out of one; or a balcony with nothing under it.
        let slab =
            Solid::new([lip, height - 0.05 - 0.3 * random.f32(), -9.0], [20.0, height, 19.0]);
        let wall = [lip, lip + 0.5 * random.f32(), 19.0][seed as usize % 3];
        world.physics.walls = vec![slab, Solid::new([wall, 0.0, -9.0], [20.0, height, 19.0])];
        world.add(1, "a", [1.0, 0.0, 4.0], |it| it.climb = 3.0);
        let (climbs, ending) = climbs(&mut world, [15.0, height, 4.0]);
        assert_found(&climbs, height, lip, seed);
        assert!(ending == Arrived && (world.position(1)[1] - height).abs() < 1e-3);
    }
}

#[test]
fn a_ledge_with_no_room_above_it_or_before_it_is_not_climbed() {
    for seed in 0..100 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (height, gap) = (1.0 + 2.0 * random.f32(), 1.7 * random.f32());
        let mut world = ledge(height);
        let [from, to] = [[10.0, 20.0], [0.0, 9.9]][seed as usize % 2];
        let roof = Solid::new([from, (height + gap).max(1.9), -9.0], [to, 9.0, 19.0]);
        world.physics.walls = vec![Solid::new([10.0, 0.0, -9.0], [20.0, height, 19.0]), roof];
        world.add(1, "a", [1.0, 0.0, 4.0], |it| it.climb = 3.0);
        assert_eq!(
            climbs(&mut world, [15.0, height, 4.0]),
            (vec![], Failed(Failure::NoWay)),
            "seed {seed}"
        );
    }
}

#[test]
fn a_box_is_climbed_wherever_it_has_been_moved_to_unless_it_is_too_high() {
    for seed in 0..100 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut world = World::new(&open_floor(12, 2));
        world.add(1, "a", [1.0, 0.0, 2.0], |it| it.climb = 2.0);
        for is_too_high in [false, false, true] {
            let (x, depth) = (6.0 + 8.0 * random.f32(), 0.1 + 3.0 * random.f32());
            let height = if is_too_high { 2.1 } else { 0.6 } + 1.4 * random.f32();
            world.physics.props = vec![Solid::new([x, 0.0, -1.0], [x + depth, height, 5.0])];
            world.bodies.set_position(1, [1.0, 0.0, 2.0]).unwrap();
            let (climbs, ending) = climbs(&mut world, [23.0, 0.0, 2.0]);
            if is_too_high {
                assert_eq!((climbs, ending), (vec![], Failed(Failure::Stuck)), "seed {seed}");
            } else {
                assert_found(&climbs, height, x, seed);
                assert_eq!((ending, world.position(1)[1]), (Arrived, 0.0), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_stack_is_climbed_a_box_at_a_time() {
    let mut world = World::new(&open_floor(12, 2));
    world.physics.props = vec![
        Solid::new([8.0, 0.0, -1.0], [14.0, 1.2, 5.0]),
        Solid::new([10.5, 1.2, -1.0], [13.0, 2.4, 5.0]),
    ];
    world.add(1, "a", [1.0, 0.0, 2.0], |it| it.climb = 1.5);
    let (climbs, ending) = climbs(&mut world, [23.0, 0.0, 2.0]);
    assert_eq!(
        (Vec::from_iter(climbs.iter().map(|it| (it.to[1] * 10.0).round())), ending),
        (vec![12.0, 24.0], Arrived)
    );
}

#[test]
fn the_rule_that_wins_gives_its_line_of_the_nearest_height() {
    let script = r#"
        rule Climbs {
            concept ChooseClimb
            line vault "" height=0.7 anim=vault
            line mantle "" height=1.3 anim=mantle duration 3
            line haul "" height=2 anim=haul
        }
        rule Limping { concept ChooseClimb  criteria limping=1  line drag "" height=1 }
        rule Cat { concept ChooseClimb  criteria kind=cat height>1  line leap "" }"#;
    for (height, kind, is_limping, line) in [
        (0.9, "a", false, "vault"),
        (1.1, "a", false, "mantle"),
        (1.9, "a", false, "haul"),
        (1.9, "a", true, "drag"),
        (1.9, "cat", false, "leap"),
    ] {
        let mut world = World::with(&open_floor(8, 1), &[], script, Config::default());
        world.physics.props = vec![Solid::new([8.0, 0.0, -1.0], [9.0, height, 5.0])];
        world.add(1, kind, [1.0, 0.0, 1.0], |it| it.climb = 2.0);
        if is_limping {
            let (speaker, key) = (world.add_speaker(1, "a"), world.runtime.key("limping").unwrap());
            world.runtime.set_facts(speaker, &[sayso::Fact::new(key, 1.0)]).unwrap();
        }
        assert_eq!(climbs(&mut world, [15.0, 0.0, 1.0]).0[0].line, Some(identity(line)), "{line}");
        let lasted = world.events[1].0 - world.events[0].0;
        assert_eq!(lasted.abs_diff(3 * sayso::SECOND) <= crate::world::TICK, line == "mantle");
    }
}
