//! What a mesh accepts, what adjoins what, and what it tells the Director.

use crate::world::{Floor, Physics, distance, maze};
use sayso_agents::navigation::{
    Error, Link, LinkKind, Mesh, MeshData, Open, PathQuery, Pathfinder, Point,
};

fn of(polygons: &[&[Point]], change: impl FnOnce(&mut MeshData<'_>)) -> Result<Mesh, Error> {
    let (vertices, sizes) =
        (polygons.concat(), Vec::from_iter(polygons.iter().map(|it| it.len() as u32)));
    let corners = Vec::from_iter(0..vertices.len() as u32);
    let mut data = MeshData::new(&vertices, &corners, &sizes);
    change(&mut data);
    Mesh::new(&data)
}

fn square([x, y, z]: Point, side: f32) -> [Point; 4] {
    [[x, y, z], [x + side, y, z], [x + side, y, z + side], [x, y, z + side]]
}

fn refusal(result: Result<Mesh, Error>) -> String {
    result.err().expect("it is refused").to_string()
}

#[test]
fn a_degenerate_area_is_named_with_the_cause() {
    let cases: [(&[Point], &str); 6] = [
        (&[[0., 0., 0.], [1., 0., 0.]], "has fewer than 3 corners"),
        (&[[0., 0., 0.], [1., 0., 0.], [2., 0., 0.]], "has no surface"),
        (
            &[[0., 0., 0.], [1., 0., 0.], [1., 1., 0.]],
            "has two corners in one place, seen from above; y must be up",
        ),
        (&[[0., 0., 0.], [4., 0., 0.], [1., 0., 1.], [0., 0., 4.]], "is not convex"),
        (&[[0., 0., 0.], [4., 0., 4.], [4., 0., 0.], [0., 0., 4.]], "is not convex"),
        (
            &[[0., 0., 0.], [1., f32::NAN, 0.], [0., 0., 1.]],
            "has a coordinate that is not a number",
        ),
    ];
    for (polygon, why) in cases {
        let message = refusal(of(&[&square([9.0; 3], 1.0), polygon], |_| {}));
        assert!(message.starts_with(&format!("area 1 {why}")), "{message}");
    }
}

#[test]
fn lists_that_do_not_agree_are_refused() {
    let floor = square([0.0; 3], 4.0);
    assert_eq!(refusal(of(&[], |_| {})), "the mesh has no areas");
    assert_eq!(
        refusal(of(&[&floor], |it| it.corners = &[0, 1, 2, 4])),
        "area 0 has a corner that is no vertex"
    );
    assert!(refusal(of(&[&floor], |it| it.sizes = &[3])).contains("do not add up"));
    assert!(refusal(of(&[&floor], |it| it.visible = &[[0, 1]])).contains("visible pair"));
    assert!(refusal(of(&[&floor], |it| it.weld = f32::NAN)).contains("weld"));
    let links = vec![Link::new(LinkKind::Drop, [1.0, 0.0, 1.0], [1.0, -5.0, 1.0])].leak();
    assert_eq!(
        refusal(of(&[&floor], |it| it.links = links)),
        "link 0 ends further from the mesh than its reach"
    );
    assert!(refusal(of(&[&floor[..]; 20_000], |_| {})).contains("too many others that overlap"));
}

#[test]
fn edges_that_run_together_are_joined_and_corners_are_not() {
    let adjoin = |other: [Point; 4], weld: f32| {
        let mesh = of(&[&square([0.0; 3], 4.0), &other], |it| it.weld = weld).unwrap();
        let query = PathQuery::new(mesh.centre(0).unwrap(), mesh.centre(1).unwrap());
        Pathfinder::new(&mesh).unwrap().find(&query, &mut Open).unwrap().is_complete()
    };
    let mut reversed = square([4.0, 0.0, 0.0], 4.0);
    reversed.reverse();
    assert!(adjoin(reversed, 0.01) && !adjoin(reversed, 0.0));
    // As between two tiles: part of an edge, a crack, and a step.
    assert!(adjoin(square([4.005, 0.4, 3.0], 2.0), 0.01));
    assert!(!adjoin(square([4.05, 0.0, 0.0], 4.0), 0.01));
    assert!(!adjoin(square([4.0, 3.0, 0.0], 4.0), 0.01));
    assert!(!adjoin(square([4.0, 0.0, 4.0], 4.0), 0.01));
}

#[test]
fn locating_agrees_with_looking_at_every_square() {
    for seed in 0..30 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let drawing = maze(random, 12).replace("..", if seed % 2 == 0 { ".3" } else { ".." });
        let mesh = Floor::new(&drawing).mesh(&[]);
        for _ in 0..100 {
            let (point, reach) = ([(); 3].map(|()| random.f32() * 30.0 - 3.0), random.f32() * 20.0);
            let nearest = |area| {
                let [x, y, z] = mesh.centre(area).unwrap();
                [point[0].clamp(x - 1.0, x + 1.0), y, point[2].clamp(z - 1.0, z + 1.0)]
            };
            let rank = |it: Point| {
                distance(
                    it.map(|it| 4.0 * it),
                    [4.0 * point[0], 3.0 * it[1] + point[1], 4.0 * point[2]],
                )
            };
            let within =
                (0..mesh.area_count()).map(nearest).filter(|&it| distance(it, point) <= reach);
            let (least, found) =
                (within.map(rank).min_by(f32::total_cmp), mesh.locate(point, reach));
            assert_eq!(least.is_some(), found.is_some());
            for (least, (area, found)) in least.into_iter().zip(found) {
                assert!((rank(found) - least).abs() + distance(found, nearest(area)) < 1e-3);
            }
        }
    }
}

#[test]
fn a_point_takes_the_height_of_a_slope() {
    let ramp = [[0., 0., 0.], [4., 2., 0.], [6., 3., 2.], [4., 2., 4.], [0., 0., 4.]];
    let mesh = of(&[&ramp], |_| {}).unwrap();
    for [x, z] in [[1.0, 0.5], [5.0, 2.0], [3.0, 3.5], [0.5, 3.0]] {
        assert!(distance(mesh.locate([x, 1.0, z], 9.0).unwrap().1, [x, x / 2.0, z]) < 1e-5);
    }
    assert_eq!(
        (mesh.locate([f32::NAN; 3], 9.0), mesh.centre(1), mesh.corners(1).len()),
        (None, None, 0)
    );
}

#[test]
fn flow_is_the_walk_from_the_start_and_leaves_islands_out() {
    let mesh = Floor::new("...#. ##.#. 3#.##").mesh(&[Link::new(
        LinkKind::Drop,
        [1.0, 3.0, 5.0],
        [5.0, 0.0, 5.0],
    )]);
    let far = f32::INFINITY;
    assert_eq!(mesh.flow(0).unwrap(), [0.0, 2.0, 4.0, far, 6.0, far, 13.0, 8.0]);
    let pairs = Vec::from_iter(mesh.connections(0).unwrap().iter().map(|it| it.areas));
    assert_eq!(pairs, [[0, 1], [1, 2], [2, 4], [4, 7], [6, 7]]);
    assert_eq!(mesh.flow(8).unwrap_err().to_string(), "area 8 is not in the mesh");
}

#[test]
fn a_survey_finds_what_may_be_seen_within_its_range() {
    let floor = Floor::new("........ #######.");
    let wall = crate::world::Solid::new([5.99, 0.0, -1.0], [6.01, 9.0, 9.0]);
    let mut physics = Physics { walls: vec![wall], ..Physics::default() };
    let pairs = floor.mesh(&[]).survey(1.6, 3.0, &mut physics).unwrap();
    let mut data = floor.data();
    data.visible = &pairs;
    let mesh = Mesh::new(&data).unwrap();
    // The area beyond the wall counts only for the one that adjoins it.
    assert_eq!(
        [1, 2, 3].map(|it| mesh.visible_from(it)),
        [&[0, 1, 2][..], &[0, 1, 2, 3], &[2, 3, 4, 5]]
    );
    physics.answer = Some(f32::NAN);
    assert!(mesh.survey(1.6, 3.0, &mut physics).unwrap_err().to_string().contains("NaN"));
}
