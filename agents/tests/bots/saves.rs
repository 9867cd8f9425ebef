//! A game goes on from a save exactly as it would have.

use crate::teammates::Squad;
use crate::world::{Floor, Solid, World, open_floor, point_on};
use sayso_agents::bodies::{Bodies, EventKind};
use sayso_agents::navigation::{Link, LinkKind};
use sayso_agents::teammates::Condition;

const DRAWING: &str = "........#..... ..##....#..33. ..##.......33. ........#.....";

/// Four bots, enemies, a kit, a ladder and a box.
pub fn busy(seed: u64) -> Squad {
    let (mut squad, random) = (Squad::new(DRAWING, ""), &mut fastrand::Rng::with_seed(seed));
    let world = &mut squad.world;
    world.mesh = Floor::new(DRAWING).mesh(&[Link::new(
        LinkKind::Ladder,
        [21.5, 0.0, 3.0],
        [22.5, 3.0, 3.0],
    )]);
    world.bodies.set_mesh(&world.mesh).unwrap();
    world.physics.props = vec![Solid::new([12.0, 0.0, -1.0], [13.0, 1.0, 6.0])];
    (1..5).for_each(|id| squad.join(id, point_on(&squad.world.mesh, random), false));
    (10..16).for_each(|id| {
        squad.world.add(id, "Wolf", point_on(&squad.world.mesh, random), |it| {
            (it.team, it.climb, it.flocking) = (1, 2.0, 0.5)
        })
    });
    squad.item(20, "Kit", [1.0, 0.0, 1.0]);
    squad.team.set_goal(Some([25.0, 3.0, 5.0])).unwrap();
    squad
}

/// A frame, in which the game does something that depends on `draw` alone.
pub fn play(squad: &mut Squad, draw: u64) {
    let random = &mut fastrand::Rng::with_seed(draw);
    let _ = squad.world.bodies.go_to(random.u64(10..150), point_on(&squad.world.mesh, random), 0.5);
    let _ = squad.world.bodies.alert(&squad.world.runtime, random.u64(..40), random.u64(10..16));
    let _ = squad.world.bodies.remove(random.u64(10..900));
    let mut condition = Condition::default();
    (condition.health, condition.is_down, condition.has_kit) =
        (random.f32(), random.u8(..4) == 0, random.bool());
    let _ = squad.team.set_condition(random.u64(..150), condition);
    squad.tick();
}

fn picture(squad: &Squad) -> String {
    let bodies = &squad.world.bodies;
    let all = bodies.ids().map(|id| {
        (bodies.state(id), Vec::from_iter(bodies.known(id).unwrap()), squad.team.controls(id))
    });
    format!("{:?} {:?}", Vec::from_iter(all), bodies.events())
}

#[test]
fn a_game_that_is_saved_and_loaded_at_any_moment_goes_on_alike() {
    let mut crossings = 0;
    for seed in 0..12 {
        let (mut steady, mut loaded) = (busy(seed), busy(seed));
        for frame in 0..400 {
            if frame % 7 == seed % 7 {
                let save =
                    loaded.world.runtime.save_with(&[&loaded.world.bodies, &loaded.team]).unwrap();
                loaded = busy(seed + 1);
                let World { runtime, bodies, .. } = &mut loaded.world;
                assert_eq!(runtime.load_with(&save, &mut [bodies, &mut loaded.team]), Ok(vec![]));
            }
            [&mut steady, &mut loaded].into_iter().for_each(|it| play(it, seed << 16 | frame));
            assert_eq!(picture(&steady), picture(&loaded), "seed {seed}, frame {frame}");
        }
        crossings += steady.world.events.iter().filter(|it| it.2 == EventKind::Crossed).count();
    }
    assert!(crossings > 20, "{crossings}");
}

fn digest() -> u64 {
    let mut squad = busy(1);
    (0..600).fold(0, |sum, frame| {
        play(&mut squad, frame);
        let states = squad.world.bodies.ids().map(|id| squad.world.state(id));
        let numbers = states.flat_map(|it| [it.position, it.facing]).flatten();
        numbers.fold(sum, |sum, it| sayso::library::combine(sum, (it + 0.0).to_bits().into()))
    })
}

#[test]
fn a_game_is_the_same_on_every_platform() {
    assert_eq!(digest(), 0xa8804d5d59c71f50);
}

#[test]
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn a_game_is_the_same_when_denormals_are_flushed() {
    let usual = digest();
    let flushed = std::thread::spawn(|| {
        // SAFETY: flush-to-zero and denormals-are-zero are set as an engine sets them, on a thread of its own.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &0x9fc0u32) };
        digest()
    });
    assert_eq!(flushed.join().unwrap(), usual);
}

#[test]
fn a_save_loads_before_its_mesh_or_onto_another_and_is_refused_if_it_does_not_fit() {
    let mut world = World::new("........ #######. ........");
    (1..3).for_each(|id| world.add(id, "a", [1.0, 0.0, id as f32 - 0.5], |_| {}));
    world.bodies.go_to(1, [1.0, 0.0, 5.0], 0.0).unwrap();
    world.wait(0.5);
    let save = world.runtime.save_with(&[&world.bodies]).unwrap();
    let (long, _) = world.finish(1);

    for (mesh, is_short) in
        [(world.mesh.clone(), false), (Floor::new(&open_floor(3, 3)).mesh(&[]), true)]
    {
        world.bodies = Bodies::new(&mut world.runtime, Default::default()).unwrap();
        world.runtime.load_with(&save, &mut [&mut world.bodies]).unwrap();
        world.bodies.set_mesh(&mesh).unwrap();
        let (walked, event) = world.finish(1);
        assert!(
            event == EventKind::Arrived && if is_short { walked < 8.0 } else { walked == long }
        );
    }
    let mut config = sayso_agents::bodies::Config::default();
    config.bodies = 1;
    let mut small = Bodies::new(&mut world.runtime, config).unwrap();
    let refusal = world.runtime.load_with(&save, &mut [&mut small]).unwrap_err();
    assert!(
        refusal.to_string().contains("the capacity \"bodies\" is used up")
            && small.ids().len() == 0
    );
}
