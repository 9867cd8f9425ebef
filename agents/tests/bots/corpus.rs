//! A shipped game's mesh and its problems, from the folder `navigation` beside `SAYSO_CORPUS`.

use crate::world::{World, distance};
use sayso_agents::bodies::EventKind;
use sayso_agents::navigation::{Mesh, MeshData, Point};
use std::path::PathBuf;

fn rows(file: &str) -> Vec<Vec<f32>> {
    let corpus = PathBuf::from(
        std::env::var_os("SAYSO_CORPUS").expect("SAYSO_CORPUS names the corpus folder"),
    );
    let text =
        std::fs::read_to_string(corpus.join("../navigation/iron-harvest").join(file)).unwrap();
    text.lines().map(|line| line.split_whitespace().flat_map(str::parse).collect()).collect()
}

/// Whether `point` is within a thousandth of the triangle, by the file's own numbers.
fn is_in(corners: [Point; 3], [x, _, z]: Point) -> bool {
    (0..3).all(|at| {
        let ([ax, _, az], [bx, _, bz]) = (corners[at], corners[(at + 1) % 3]);
        let (dx, dz) = (f64::from(bx - ax), f64::from(bz - az));
        (dx * f64::from(z - az) - dz * f64::from(x - ax)) / dx.hypot(dz) > -1e-3
    })
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn every_iron_harvest_problem_is_walked_by_nearly_the_shortest_way() {
    let file = rows("scene_mp_2p_01.mesh");
    let (vertices, faces) = file[3..].split_at(file[2][0] as usize);
    let vertices = Vec::from_iter(vertices.iter().map(|it| [it[0], 0.0, it[1]]));
    let faces = faces.iter().filter(|it| it.first() == Some(&1.0));
    let corners = Vec::from_iter(faces.flat_map(|it| it[2..5].iter().map(|&it| it as u32 - 1)));
    let mesh = Mesh::new(&MeshData::new(&vertices, &corners, &vec![3; corners.len() / 3])).unwrap();

    let (mut world, mut ratios) = (World::on(mesh, "", Default::default()), Vec::new());
    for problem in &rows("scene_mp_2p_01.mesh.scen")[1..] {
        let &[.., x, z, to_x, to_z, shortest] = &problem[..] else { panic!("{problem:?}") };
        let (goal, mut walked) = ([to_x, 0.0, to_z], 0.0);
        world.add(1, "walker", [x, 0.0, z], |_| {});
        world.bodies.go_to(1, goal, 0.0).unwrap();
        while world.state(1).goal.is_some() {
            let from = world.position(1);
            world.tick();
            let state = world.state(1);
            let triangle = [0, 1, 2]
                .map(|it| vertices[corners[state.area.unwrap() as usize * 3 + it] as usize]);
            assert!(is_in(triangle, state.position), "{problem:?} leaves the mesh: {state:?}");
            walked += distance(from, state.position);
        }
        let events = Vec::from_iter(world.events.drain(..).map(|it| it.2));
        assert_eq!(events, [EventKind::Arrived], "{problem:?}: {:?}", world.state(1));
        let ratio = (walked + distance(world.position(1), goal)) / shortest;
        assert!(ratio > 0.995, "{problem:?} goes through a wall");
        ratios.push((ratio, shortest));
        world.bodies.remove(1).unwrap();
    }

    let mean = ratios.iter().map(|it| it.0).sum::<f32>() / ratios.len() as f32;
    let mut long = Vec::from_iter(ratios.iter().filter(|it| it.1 > 10.0).map(|it| it.0));
    long.sort_by(f32::total_cmp);
    let (most, worst) = (long[long.len() * 99 / 100], long[long.len() - 1]);
    println!(
        "{} problems: {mean:.3} on average; of {} long ones, {most:.3} for 99 in 100 and {worst:.3} at worst",
        ratios.len(),
        long.len()
    );
    assert!(ratios.len() == 2000 && mean <= 1.08 && most <= 1.3);
}
