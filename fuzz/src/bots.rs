//! Meshes, bodies and teammates: any mesh and any calls, their saved forms, and levels as .obj files.

use crate::choices::Choices;
use crate::pace::{Spare, goes_deep, reuse};
use sayso::library::{Library, Section, Setup};
use sayso::{Runtime, SECOND};
use sayso_agents::bodies::{Bodies, Body, Config, Logged};
use sayso_agents::navigation::{Link, LinkKind, Mesh, MeshData, Point, Surroundings, Trace};
use sayso_agents::teammates::{self, Condition, Teammates};
use sayso_tools::simulation::bots::{Level, Scene};
use std::sync::LazyLock;

/// Its answers go round a short list.
struct Physics(Vec<f32>, usize);

impl Physics {
    fn next(&mut self) -> f32 {
        self.1 += 1;
        self.0.get(self.1 % (self.0.len() + 2)).copied().unwrap_or(1.0)
    }
}

impl Surroundings for Physics {
    fn trace(&mut self, it: &Trace) -> f32 {
        assert!(
            [it.from, it.to, [it.radius, it.height, 0.0]]
                .as_flattened()
                .iter()
                .all(|it| it.is_finite()),
            "{it:?}"
        );
        self.next()
    }

    fn area_cost(&mut self, _: u64, _: u32) -> f32 {
        self.next()
    }

    fn link_cost(&mut self, _: u64, _: u32) -> f32 {
        self.next()
    }
}

pub fn length(choices: &mut Choices<'_>) -> f32 {
    match choices.below(32) {
        31 => choices.number(),
        30 => choices.pick([1e6, -1e6, 1e-3, 1e-6]),
        _ => f32::from(choices.byte()) / 32.0,
    }
}

pub fn point(choices: &mut Choices<'_>) -> Point {
    [length(choices), length(choices) / 4.0, length(choices)]
}

/// Some of the squares of a grid whose points are moved, and any other polygons: their vertices,
/// corners and sizes.
pub fn polygons(choices: &mut Choices<'_>) -> (Vec<Point>, Vec<u32>, Vec<u32>) {
    let mut vertices =
        Vec::from_iter((0..25).map(|it| [f32::from(it % 5u8 * 2), 0.0, f32::from(it / 5 * 2)]));
    for _ in 0..choices.below(4) {
        vertices[choices.below(25)] = point(choices);
    }
    let squares = (0..19).filter(|it| it % 5 < 4 && !choices.one_in(5));
    let mut polygons = Vec::from_iter(squares.map(|it| vec![it, it + 1, it + 6, it + 5]));
    polygons.extend(choices.up_to(2, |it| it.up_to(5, |it| it.below(26) as u32)));
    (vertices, polygons.concat(), polygons.iter().map(|it| it.len() as u32).collect())
}

fn mesh(choices: &mut Choices<'_>) -> Option<Mesh> {
    let (vertices, corners, sizes) = polygons(choices);
    let kinds = [LinkKind::Ladder, LinkKind::Drop, LinkKind::Jump, LinkKind::Climb];
    let links = choices.up_to(4, |it| Link::new(it.pick(kinds), point(it), point(it)));
    let mut data = MeshData::new(&vertices, &corners, &sizes);
    (data.links, data.weld, data.reach) = (&links, choices.pick([0.01, 0.0, 0.7]), 3.0);
    let mesh = Mesh::new(&data).ok()?;
    mesh.connections(0).unwrap();
    Some(mesh)
}

static FLOOR: LazyLock<Mesh> = LazyLock::new(|| mesh(&mut Choices(&[])).unwrap());

struct Game {
    runtime: Runtime,
    bodies: Bodies,
    team: Teammates,
    physics: Physics,
}

impl Game {
    fn new() -> Self {
        let (config, mut room) = (crate::game::config(0), Config::default());
        (room.bodies, room.path, room.known) = (6, 16, 2);
        let mut runtime = Runtime::new(config).unwrap();
        let (mut bodies, name) =
            (Bodies::new(&mut runtime, room).unwrap(), runtime.word("a").unwrap());
        (0..4).for_each(|id| _ = runtime.add_speaker(id, name));
        bodies.set_mesh(&FLOOR).unwrap();
        let mut squad = teammates::Config::default();
        squad.members = 3;
        let team = Teammates::new(&mut runtime, squad).unwrap();
        Self { runtime, bodies, team, physics: Physics(Vec::new(), 0) }
    }

    fn body(&mut self, choices: &mut Choices<'_>) -> Body {
        let mut it = Body::new(self.runtime.word(choices.pick(["a", "b"])).unwrap());
        (it.team, it.notices, it.enemies, it.climb) = (choices.below(3) as u32, 7, 2, 2.0);
        for _ in 0..choices.below(3) {
            let Body {
                radius,
                height,
                step,
                climb,
                speed,
                acceleration,
                crossing_speed,
                look_ahead,
                flocking,
                sight,
                ..
            } = &mut it;
            let fields = [
                radius,
                height,
                step,
                climb,
                speed,
                acceleration,
                crossing_speed,
                look_ahead,
                flocking,
                sight,
            ];
            *fields[choices.below(10)] = length(choices);
        }
        (it.reaction, it.memory) = (choices.time(), choices.time());
        it
    }

    fn frame(&mut self, elapsed: u64) {
        let Self { runtime, bodies, team, physics } = self;
        _ = runtime.advance(elapsed);
        _ = bodies.update(runtime, physics);
        _ = team.update(runtime, bodies, physics);
        for id in bodies.ids() {
            let it = bodies.state(id).unwrap();
            assert!(
                [it.position, it.velocity, it.facing]
                    .as_flattened()
                    .iter()
                    .all(|it| it.is_finite()),
                "{it:?}"
            );
            std::hint::black_box((
                bodies.path(id).unwrap().count(),
                bodies.known(id).unwrap().count(),
            ));
        }
    }

    fn call(&mut self, choices: &mut Choices<'_>) {
        let (id, body) = (choices.below(7) as u64, self.body(choices));
        let Self { runtime, bodies, team, physics } = self;
        let mut condition = Condition::default();
        _ = match choices.below(24) {
            0..3 => bodies.add(runtime, id, &body, point(choices)),
            3..6 => bodies.go_to(id, point(choices), length(choices) / 8.0),
            6 => bodies.change(runtime, id, &body),
            7 => bodies.remove(id),
            8 => bodies.set_position(id, point(choices)),
            9 => bodies.set_facing(id, Some(point(choices))),
            10 => bodies.set_driven(id, choices.one_in(2)).and(bodies.end_crossing(id)),
            11 => bodies.alert(runtime, id, choices.below(7) as u64),
            12 => mesh(choices).map_or(Ok(()), |it| bodies.set_mesh(&it)),
            13 => team.add(runtime, bodies, id, choices.one_in(4)),
            14 => team.set_human(runtime, bodies, id, choices.one_in(2)),
            15 => team.set_goal(Some(point(choices))).and(team.order(id, Some(point(choices)))),
            16 => {
                (condition.health, condition.is_down, condition.has_kit) =
                    (length(choices) / 8.0, choices.one_in(3), true);
                condition.held_by = choices.one_in(3).then_some(id + 1);
                team.set_condition(id, condition)
            }
            17 => return physics.0 = choices.up_to(6, |it| length(it) / 6.0),
            18 => return self.reload(),
            19 => return self.frame(choices.time()),
            _ => return (0..2).for_each(|_| self.frame(SECOND / 4)),
        };
    }

    /// Whatever it has come to, its own save must load.
    fn reload(&mut self) {
        let save = self.runtime.save_with(&[&self.bodies, &self.team]).unwrap();
        self.runtime.load_with(&save, &mut [&mut self.bodies, &mut self.team]).unwrap();
    }

    fn after(bytes: &[u8]) -> Self {
        let (mut game, mut choices) = (Self::new(), Choices(bytes));
        while !choices.is_over() {
            game.call(&mut choices);
        }
        game
    }
}

pub fn calls(bytes: &[u8]) -> bool {
    let mut game = Game::after(bytes);
    if goes_deep() {
        (0..16).for_each(|_| game.frame(SECOND / 10));
        game.reload();
    }
    true
}

fn load<L: Library>(runtime: &mut Runtime, library: &mut L, bytes: &[u8]) -> bool {
    let section = Section { tag: L::TAG, version: L::VERSION, bytes };
    let loaded =
        L::load_section(Some(library), &mut Setup::new(runtime), Some(section), &mut Vec::new());
    loaded.map(|it| *library = it).map(|()| library.resume(runtime)).is_ok()
}

thread_local!(static SPARE: Spare<Game> = Spare::default());

/// A save's section of bodies or of teammates, or a log's entry.
pub fn stored(bytes: &[u8]) -> bool {
    _ = Logged::read(bytes);
    let begin = || {
        let mut game = Game::new();
        let body = game.body(&mut Choices(&[]));
        (0..4).for_each(|id| game.bodies.add(&mut game.runtime, id, &body, [1.0; 3]).unwrap());
        game
    };
    let load = |Game { runtime, bodies, team, .. }: &mut Game| {
        load(runtime, bodies, bytes) || load(runtime, team, bytes)
    };
    let is_sound = reuse(&SPARE, begin, load);
    if is_sound && goes_deep() {
        let mut game = begin();
        load(&mut game);
        (0..12).for_each(|_| game.frame(SECOND / 5));
        game.reload();
    }
    is_sound
}

pub fn stored_seeds() -> Vec<Vec<u8>> {
    let games = crate::choices::seeds().into_iter().map(|it| Game::after(&it));
    games
        .flat_map(|it| {
            [
                it.bodies.save_section(&it.runtime).unwrap(),
                it.team.save_section(&it.runtime).unwrap(),
            ]
        })
        .collect()
}

pub fn logs() -> impl Iterator<Item = Vec<u8>> {
    crate::choices::seeds().into_iter().take(8).map(|bytes| {
        let mut game = Game::after(&bytes);
        let recorder = crate::parts::Recorder::start(&mut game.runtime);
        game.bodies.log_mesh(&mut game.runtime).unwrap();
        (0..3).for_each(|_| game.frame(SECOND));
        recorder.parts()
    })
}

pub fn obj(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    // A large level takes seconds under the sanitizer, and has no more ways to go wrong.
    let is_small = text
        .split_whitespace()
        .flat_map(str::parse::<f32>)
        .all(|it| !(20.0..500.0).contains(&it.abs()));
    Scene::from_obj("a.obj".as_ref(), &text)
        .is_ok_and(|it| is_small && goes_deep() && Level::new(&it).is_ok())
}

pub fn obj_seeds() -> Vec<Vec<u8>> {
    let floor = |name: &str, x: f32, y: f32, side: f32| {
        format!(
            "o {name}\nv {x} {y} 0\nv {x} {y} 3\nv {0} {y} 3\nv {0} {y} 0\nf -4 -3 -2 -1\n",
            x + side
        )
    };
    let things = ["prop", "item", "start"].map(|it| floor(it, 1.0, 0.0, 0.5)).concat()
        + "g ladder\nv 7 0 1\nv 7 2 1\nv 7 2 2\nf -1 -2 -3\n";
    let level = floor("low", 0.0, 0.0, 7.0) + &floor("high", 7.0, 2.0, 7.0);
    vec![level.clone().into(), (level + &things + &floor("exit", 12.0, 2.0, 1.0)).into()]
}
