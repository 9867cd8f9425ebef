//! A small game: a floor drawn as text, boxes to trace against, and bodies on it.

use sayso::{Runtime, SECOND, Time};
use sayso_agents::bodies::{Bodies, Body, Config, EventKind, State};
use sayso_agents::navigation::{Link, Mesh, MeshData, Point, Purpose, Surroundings, Trace};

pub const TICK: Time = SECOND / 25;

pub fn distance(a: Point, b: Point) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()
}

#[derive(Clone, Copy, Debug)]
pub struct Solid {
    pub low: Point,
    pub high: Point,
}

impl Solid {
    pub fn new(low: Point, high: Point) -> Self {
        Self { low, high }
    }

    /// The share of a hull's way that is clear of it.
    pub fn sweep(&self, from: Point, to: Point, radius: f32, height: f32) -> f32 {
        let (mut enters, mut leaves) = (0f32, 1f32);
        for (axis, [under, over]) in
            [[radius; 2], [height, 0.0], [radius; 2]].into_iter().enumerate()
        {
            let (low, high, way) =
                (self.low[axis] - under, self.high[axis] + over, to[axis] - from[axis]);
            if way == 0.0 && (from[axis] <= low || from[axis] >= high) {
                return 1.0;
            } else if way != 0.0 {
                let [a, b] = [low, high].map(|it| (it - from[axis]) / way);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            }
        }
        if enters < leaves { enters } else { 1.0 }
    }
}

#[derive(Clone, Default)]
pub struct Physics {
    pub walls: Vec<Solid>,
    pub props: Vec<Solid>,
    /// Areas and links that cost other than 1.
    pub areas: Vec<(u32, f32)>,
    pub links: Vec<(u32, f32)>,
    /// What every trace gives instead.
    pub answer: Option<f32>,
    pub do_feelers_hit_walls: bool,
}

impl Physics {
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        self.walls.iter().chain(&self.props).all(|it| it.sweep(from, to, 0.0, 0.0) == 1.0)
    }
}

impl Surroundings for Physics {
    fn trace(&mut self, it: &Trace) -> f32 {
        let walls = if it.purpose != Purpose::Feeler || self.do_feelers_hit_walls {
            &self.walls[..]
        } else {
            &[]
        };
        let shares = walls
            .iter()
            .chain(&self.props)
            .map(|solid| solid.sweep(it.from, it.to, it.radius, it.height));
        self.answer.unwrap_or(shares.fold(1.0, f32::min))
    }

    fn area_cost(&mut self, _: u64, area: u32) -> f32 {
        self.areas.iter().find(|it| it.0 == area).map_or(1.0, |it| it.1)
    }

    fn link_cost(&mut self, _: u64, link: u32) -> f32 {
        self.links.iter().find(|it| it.0 == link).map_or(1.0, |it| it.1)
    }
}

/// A square of this side for each `.` of a drawing, or for each digit, which is its height. `x` runs
/// along a row, and `z` down the rows.
pub const SIDE: f32 = 2.0;

pub struct Floor {
    pub vertices: Vec<Point>,
    pub corners: Vec<u32>,
    pub sizes: Vec<u32>,
    pub walls: Vec<Solid>,
}

impl Floor {
    pub fn new(drawing: &str) -> Self {
        let mut floor = Self { vertices: vec![], corners: vec![], sizes: vec![], walls: vec![] };
        for (row, text) in drawing.split_whitespace().enumerate() {
            for (column, mark) in text.chars().enumerate() {
                let [x, z] = [column, row].map(|it| it as f32 * SIDE);
                let y = mark.to_digit(10).unwrap_or(0) as f32;
                if mark == '#' {
                    // The mesh keeps a body's radius from the walls, as a baked one does.
                    floor.walls.push(Solid::new(
                        [x + 0.4, 0.0, z + 0.4],
                        [x + SIDE - 0.4, 9.0, z + SIDE - 0.4],
                    ));
                    continue;
                }
                for point in
                    [[x, y, z], [x + SIDE, y, z], [x + SIDE, y, z + SIDE], [x, y, z + SIDE]]
                {
                    let known = floor.vertices.iter().position(|&it| it == point);
                    floor.corners.push(known.unwrap_or(floor.vertices.len()) as u32);
                    floor.vertices.extend(known.is_none().then_some(point));
                }
                floor.sizes.push(4);
            }
        }
        floor
    }

    pub fn data(&self) -> MeshData<'_> {
        MeshData::new(&self.vertices, &self.corners, &self.sizes)
    }

    pub fn mesh(&self, links: &[Link]) -> Mesh {
        let mut data = self.data();
        data.links = links;
        Mesh::new(&data).unwrap()
    }
}

pub fn open_floor(columns: usize, rows: usize) -> String {
    vec![".".repeat(columns); rows].join(" ")
}

pub fn maze(random: &mut fastrand::Rng, side: usize) -> String {
    let row =
        |_| String::from_iter((0..side).map(|_| if random.u8(..100) < 27 { '#' } else { '.' }));
    Vec::from_iter((0..side).map(row)).join(" ") + " ."
}

pub fn point_on(mesh: &Mesh, random: &mut fastrand::Rng) -> Point {
    let [x, y, z] = mesh.centre(random.u32(..mesh.area_count())).unwrap();
    [x + random.f32() * 1.9 - 0.95, y, z + random.f32() * 1.9 - 0.95]
}

pub struct World {
    pub runtime: Runtime,
    pub bodies: Bodies,
    pub physics: Physics,
    pub mesh: Mesh,
    /// All so far, each with its time and body.
    pub events: Vec<(Time, u64, EventKind)>,
}

impl World {
    pub fn new(drawing: &str) -> Self {
        Self::with(drawing, &[], "", Config::default())
    }

    pub fn with(drawing: &str, links: &[Link], script: &str, config: Config) -> Self {
        let floor = Floor::new(drawing);
        let mut world = Self::on(floor.mesh(links), script, config);
        world.physics.walls = floor.walls;
        world
    }

    pub fn on(mesh: Mesh, script: &str, config: Config) -> Self {
        let mut runtime = Runtime::new(Default::default()).unwrap();
        let script = format!("{script}\nrule Hello {{ concept Hello  line hello \"Hello.\" }}");
        let compiled = sayso_compiler::compile_text("test.say", &script, &Default::default());
        runtime.mount(compiled.database().unwrap()).unwrap();
        let mut bodies = Bodies::new(&mut runtime, config).unwrap();
        bodies.set_mesh(&mesh).unwrap();
        Self {
            runtime,
            bodies,
            physics: Physics::default(),
            mesh,
            events: Vec::with_capacity(1 << 14),
        }
    }

    pub fn add(&mut self, id: u64, kind: &str, position: Point, change: impl FnOnce(&mut Body)) {
        let mut body = Body::new(self.runtime.word(kind).unwrap());
        change(&mut body);
        self.bodies.add(&mut self.runtime, id, &body, position).unwrap();
    }

    pub fn add_speaker(&mut self, id: u64, name: &str) -> sayso::Speaker {
        let name = self.runtime.word(name).unwrap();
        self.runtime.add_speaker(id, name).unwrap()
    }

    pub fn state(&self, id: u64) -> State {
        self.bodies.state(id).unwrap()
    }

    pub fn position(&self, id: u64) -> Point {
        self.state(id).position
    }

    fn is_in_a_prop(&self, id: u64, [x, y, z]: Point) -> bool {
        let (body, knees) = (self.bodies.body(id).unwrap(), [x, y + 0.45, z]);
        self.physics
            .props
            .iter()
            .any(|it| it.sweep(knees, knees, body.radius, body.height - 0.45) < 1.0)
    }

    /// An update, after which props stop those who have walked into them.
    pub fn tick(&mut self) {
        let mut before = [(0, [0.0; 3]); 16];
        let count = if self.physics.props.is_empty() { 0 } else { self.bodies.ids().len().min(16) };
        before.iter_mut().zip(self.bodies.ids()).for_each(|(it, id)| *it = (id, self.position(id)));
        self.runtime.advance(TICK).unwrap();
        self.bodies.update(&mut self.runtime, &mut self.physics).unwrap();
        let now = self.runtime.now();
        self.events.extend(self.bodies.events().iter().map(|it| (now, it.body, it.kind)));
        for &(id, old) in &before[..count] {
            let new = self.position(id);
            if self.state(id).crossing.is_none() && !self.is_in_a_prop(id, old) {
                let tries = [new, [new[0], new[1], old[2]], [old[0], new[1], new[2]], old];
                let is_free = |&it: &Point| {
                    !self.is_in_a_prop(id, it)
                        && self.mesh.locate([it[0], 0.0, it[2]], 1e-3).is_some()
                };
                let free = tries.into_iter().find(is_free).filter(|_| self.is_in_a_prop(id, new));
                self.bodies.set_position(id, free.unwrap_or(new)).unwrap();
            }
        }
    }

    pub fn wait(&mut self, seconds: f32) {
        (0..(seconds * SECOND as f32) as u64 / TICK).for_each(|_| self.tick());
    }

    /// Runs until the body has no goal. Gives how far it went, and its last event.
    pub fn finish(&mut self, id: u64) -> (f32, EventKind) {
        let (mut walked, limit) = (0.0, self.runtime.now() + 1000 * SECOND);
        while self.state(id).goal.is_some() {
            let from = self.position(id);
            self.tick();
            walked += distance(from, self.position(id));
            assert!(self.runtime.now() < limit, "it never ends: {:?}", self.state(id));
        }
        (walked, *self.events_of(id).last().unwrap())
    }

    pub fn walk(&mut self, id: u64, goal: Point) -> (f32, EventKind) {
        self.bodies.go_to(id, goal, 0.0).unwrap();
        self.finish(id)
    }

    pub fn events_of(&self, id: u64) -> Vec<EventKind> {
        self.events.iter().filter(|it| it.1 == id).map(|it| it.2).collect()
    }
}
