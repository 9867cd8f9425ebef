//! A*, against a plain search of the same squares.

use crate::world::{Floor, Physics, distance, maze, point_on};
use sayso_agents::navigation::{Link, LinkKind, Mesh, Open, PathQuery, Pathfinder};

/// The cost from the centre of `start` to that of each square, by relaxing until nothing changes.
fn plain_costs(mesh: &Mesh, start: u32, rate: impl Fn(u32) -> f32) -> Vec<f32> {
    let centres = Vec::from_iter((0..mesh.area_count()).map(|it| mesh.centre(it).unwrap()));
    let mut costs = vec![f32::INFINITY; centres.len()];
    costs[start as usize] = 0.0;
    let all = (0..centres.len()).flat_map(|a| (0..centres.len()).map(move |b| (a, b)));
    let pairs = Vec::from_iter(all.filter(|&(a, b)| distance(centres[a], centres[b]) == 2.0));
    loop {
        let before = costs.clone();
        for &(a, b) in &pairs {
            costs[b] = costs[b].min(costs[a] + rate(a as u32) + rate(b as u32));
        }
        if costs == before {
            return costs;
        }
    }
}

#[test]
fn a_path_is_cheap_keeps_out_of_blocked_areas_and_ends_as_near_as_it_can() {
    let (mut complete, mut partial) = (0, 0);
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mesh = Floor::new(&maze(random, 12)).mesh(&[]);
        let mut pathfinder = Pathfinder::new(&mesh).unwrap();
        let start = random.u32(..mesh.area_count());
        let odd = (0..20).map(|_| {
            (
                random.u32(..mesh.area_count()),
                [f32::INFINITY, f32::NAN, 3.0, 0.1][random.usize(..4)],
            )
        });
        let mut physics =
            Physics { areas: odd.filter(|it| it.0 != start).collect(), ..Physics::default() };
        let areas = physics.areas.clone();
        let rate = |area| {
            areas
                .iter()
                .find(|it| it.0 == area)
                .map_or(1.0, |it| if it.1.is_nan() { f32::INFINITY } else { it.1.max(1.0) })
        };
        let costs = plain_costs(&mesh, start, rate);
        for _ in 0..20 {
            let goal = point_on(&mesh, random);
            let path = pathfinder
                .find(&PathQuery::new(mesh.centre(start).unwrap(), goal), &mut physics)
                .unwrap();
            let (points, area) =
                (Vec::from_iter(path.waypoints()), mesh.locate(goal, 0.1).unwrap().0);
            assert_eq!(path.is_complete(), costs[area as usize].is_finite());
            assert!(points.windows(2).all(|it| distance(it[0].point, it[1].point) < 2.83));
            let cost: f32 = points
                .windows(2)
                .map(|it| distance(it[0].point, it[1].point) * rate(it[0].area))
                .sum();
            let end = points[points.len() - 1];
            assert!(
                cost <= 1.15 * costs[end.area as usize] + 2.0 * rate(end.area),
                "seed {seed}: {cost} {points:?}"
            );

            let gap = |area: u32| {
                let [x, _, z] = mesh.centre(area).unwrap();
                distance(
                    goal,
                    [goal[0].clamp(x - 1.0, x + 1.0), 0.0, goal[2].clamp(z - 1.0, z + 1.0)],
                )
            };
            let least = (0..mesh.area_count())
                .filter(|&it| costs[it as usize].is_finite())
                .map(gap)
                .fold(f32::MAX, f32::min);
            assert!((distance(end.point, goal) - least).abs() < 1e-3);
            *if path.is_complete() { &mut complete } else { &mut partial } += 1;
        }
    }
    assert!(complete > 200 && partial > 100, "{complete} {partial}");
}

#[test]
fn links_go_the_ways_that_they_say_and_climbs_need_a_climber() {
    let (low, high) = ([1.5, 0.0, 1.0], [2.5, 3.0, 1.0]);
    let takes = |link: Link, [from, to]: [_; 2], climb: f32, cost: f32| {
        let mut query = PathQuery::new(from, to);
        query.climb = climb;
        let mut pathfinder = Pathfinder::new(&Floor::new(".3").mesh(&[link])).unwrap();
        let path = pathfinder
            .find(&query, &mut Physics { links: vec![(0, cost)], ..Physics::default() })
            .unwrap();
        assert_eq!(path.is_complete(), path.waypoints().any(|it| it.link == Some(0)));
        path.is_complete()
    };
    let (ladder, drop, climb) = (
        Link::new(LinkKind::Ladder, low, high),
        Link::new(LinkKind::Drop, high, low),
        Link::new(LinkKind::Climb, low, high),
    );
    assert!(takes(ladder, [low, high], 0.0, 1.0) && takes(ladder, [high, low], 0.0, 9.0));
    assert!(!takes(ladder, [low, high], 0.0, f32::INFINITY));
    assert!(takes(drop, [high, low], 0.0, 1.0) && !takes(drop, [low, high], 9.0, 1.0));
    assert!(takes(climb, [low, high], 3.0, 1.0) && !takes(climb, [low, high], 2.9, 1.0));
}

#[test]
fn a_start_off_the_mesh_is_an_error_and_a_goal_off_it_is_neared() {
    let mut pathfinder = Pathfinder::new(&Floor::new("...").mesh(&[])).unwrap();
    let mut end = |from, to| {
        let path =
            pathfinder.find(&PathQuery::new(from, to), &mut Open).map_err(|it| it.to_string())?;
        Ok::<_, String>((path.is_complete(), path.waypoints().last().unwrap().point))
    };
    assert_eq!(end([1.0, 0.0, 1.0], [50.0, 0.0, 1.0]), Ok((false, [6.0, 0.0, 1.0])));
    assert_eq!(end([1.0, 0.0, 1.0], [7.0, 0.0, 1.0]), Ok((true, [6.0, 0.0, 1.0])));
    assert!(end([50.0, 0.0, 1.0], [1.0; 3]).unwrap_err().contains("the start is further"));
    assert!(end([1.0; 3], [f32::INFINITY; 3]).unwrap_err().contains("a coordinate"));
}
