//! Recast's three levels, from the folder `navigation` beside `SAYSO_CORPUS`.

use sayso::{Runtime, SECOND};
use sayso_agents::bodies::{Bodies, Body, EventKind};
use sayso_agents::navigation::{Open, PathQuery, Pathfinder, Point};
use sayso_tools::simulation::bots::{Level, Scene};
use std::path::PathBuf;

const TRIPS: usize = 400;

fn open(name: &str) -> Level {
    let corpus = PathBuf::from(
        std::env::var_os("SAYSO_CORPUS").expect("SAYSO_CORPUS names the corpus folder"),
    );
    let path = corpus.join("../navigation/recast").join(name);
    Level::new(&Scene::from_obj(&path, &std::fs::read_to_string(&path).unwrap()).unwrap()).unwrap()
}

fn between(from: Point, to: Point, share: f32) -> Point {
    [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

fn distance(a: Point, b: Point) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()
}

/// How many trips arrive. Each has three boxes on the very way that was walked without them. Half of
/// the bodies can climb the lower boxes, and for the others a box is put only where it leaves room.
fn arrivals(mut level: Level) -> usize {
    let (mut runtime, random) =
        (Runtime::new(Default::default()).unwrap(), &mut fastrand::Rng::with_seed(1));
    let mut bodies = Bodies::new(&mut runtime, Default::default()).unwrap();
    let (mesh, mut body) = (level.mesh.clone(), Body::new(runtime.word("walker").unwrap()));
    let mut pathfinder = Pathfinder::new(&mesh).unwrap();
    bodies.set_mesh(&mesh).unwrap();
    let mut walk = |level: &Level, body: &Body, [from, to]: [Point; 2]| {
        bodies.add(&mut runtime, 1, body, from).and_then(|()| bodies.go_to(1, to, 0.1)).unwrap();
        let mut trail = Vec::new();
        while let Ok(state) = bodies.state(1)
            && state.goal.is_some()
        {
            trail.extend(state.crossing.is_none().then_some(state.position));
            runtime.advance(SECOND / 30).unwrap();
            level.physics.step(&mut runtime, &mut bodies).unwrap();
        }
        let has_arrived = bodies.events().iter().any(|it| it.kind == EventKind::Arrived);
        if !has_arrived {
            println!("{from:?} to {to:?}, climbing {}: {:?}", body.climb, bodies.events());
        }
        bodies.remove(1).unwrap();
        (has_arrived, trail)
    };
    let (mut trips, mut arrived) = (0, 0);
    while trips < TRIPS {
        let ends = [(); 2].map(|()| {
            let area = random.u32(..mesh.area_count());
            let corner = mesh.corners(area).nth(random.usize(..3)).unwrap();
            level.physics.ground(between(mesh.centre(area).unwrap(), corner, random.f32()))
        });
        let mut query = PathQuery::new(ends[0], ends[1]);
        query.reach = 1.5 * body.height;
        let path = pathfinder.find(&query, &mut Open).unwrap();
        if !path.is_complete() || path.length() < 12.0 {
            continue;
        }
        level.physics.set_props([].into_iter());
        body.climb = 0.0;
        let (_, trail) = walk(&level, &body, ends);
        body.climb = [0.0, 1.5][trips % 2];
        let mut props = Vec::<[Point; 2]>::new();
        for _ in 0..60 {
            let (place @ [x, y, z], half, height) = (
                trail[random.usize(..trail.len())],
                0.2 + 0.5 * random.f32(),
                0.6 + 1.4 * random.f32(),
            );
            let room = half + 0.6;
            let is_floor = |[dx, dz]: [f32; 2]| {
                let point = [x + dx * room, y, z + dz * room];
                mesh.locate(point, 1.0).is_some_and(|it| {
                    (it.1[0] - point[0]).abs() + (it.1[2] - point[2]).abs() < 0.01
                })
            };
            let ring = [
                [1., 0.],
                [1., 1.],
                [0., 1.],
                [-1., 1.],
                [-1., 0.],
                [-1., -1.],
                [0., -1.],
                [1., -1.],
            ]
            .map(is_floor);
            let leaves_room = (0..8).any(|first| (first..first + 5).all(|it| ring[it % 8]));
            let mut others =
                ends.into_iter().chain(props.iter().map(|it| between(it[0], it[1], 0.5)));
            if props.len() < 3
                && (leaves_room || height < body.climb - 0.4)
                && others.all(|it| distance(it, place) > 3.0)
            {
                props.push([[x - half, y - 0.5, z - half], [x + half, y + height, z + half]]);
            }
        }
        if !props.is_empty() {
            level.physics.set_props(props.into_iter());
            (trips, arrived) = (trips + 1, arrived + usize::from(walk(&level, &body, ends).0));
        }
    }
    arrived
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn bodies_cross_recast_s_levels_with_props_in_their_way() {
    let counts = ["nav_test.obj", "dungeon.obj", "undulating.obj"].map(|name| {
        let level = open(name);
        assert!(super::play(&level, &[], 0, |_| {}).run.finished, "{name}");
        let arrived = arrivals(level);
        println!("{name}: {arrived} of {TRIPS} arrive");
        arrived
    });
    assert!(counts.iter().all(|it| it * 100 >= TRIPS * 99), "{counts:?}");
}
