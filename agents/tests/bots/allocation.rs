//! After set-up nothing allocates, and set-up survives a refusal.

use crate::counting::{ALLOCATIONS, REFUSED};
use crate::saves::{busy, play};
use crate::world::{Floor, World};
use sayso_agents::navigation::{Error, Link, LinkKind, Mesh};

#[test]
fn playing_allocates_nothing() {
    for seed in 0..4 {
        let mut squad = busy(seed);
        let before = ALLOCATIONS.get();
        for frame in 0..1000 {
            play(&mut squad, seed << 16 | frame);
            let World { runtime, bodies, .. } = &mut squad.world;
            if frame % 50 == 0 {
                squad.team.set_human(runtime, bodies, 2, frame % 200 == 0).unwrap();
                squad.enemy(100 + frame, "Bear", [3.0, 0.0, 7.0]);
            }
        }
        assert_eq!(ALLOCATIONS.get(), before);
        assert!(squad.world.events.len() > 100);
    }
}

/// How many times `work` fails for lack of memory, as each of its allocations is refused in turn.
fn refusals(mut work: impl FnMut() -> Result<(), Error>) -> usize {
    let fails = |nth: &u64| {
        REFUSED.set(ALLOCATIONS.get() + nth);
        let result = work();
        REFUSED.set(0);
        result.inspect_err(|error| assert_eq!(*error, sayso::Error::OutOfMemory.into())).is_err()
    };
    (1..).take_while(fails).count()
}

#[test]
fn each_refused_allocation_is_an_error() {
    let (floor, links) =
        (Floor::new("..3 ..3"), [Link::new(LinkKind::Drop, [4.5, 3.0, 1.0], [3.5, 0.0, 1.0])]);
    let mut data = floor.data();
    data.links = &links;
    let with_mesh = |mesh: Mesh| {
        mesh.connections(0)
            .and(mesh.survey(1.0, 9.0, &mut sayso_agents::navigation::Open))
            .map(drop)
    };
    assert!(refusals(|| Mesh::new(&data).and_then(with_mesh)) > 20);

    let mut squad = busy(0);
    (0..50).for_each(|frame| play(&mut squad, frame));
    let (World { runtime, bodies, .. }, team) = (&mut squad.world, &mut squad.team);
    let mut save = Vec::new();
    assert!(refusals(|| Ok(runtime.save_with(&[bodies, team]).map(|it| save = it)?)) > 10);
    assert!(refusals(|| Ok(runtime.load_with(&save, &mut [bodies, team]).map(drop)?)) > 250);
}
