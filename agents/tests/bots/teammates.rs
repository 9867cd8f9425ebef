//! Bots are fair, and can be trusted.

use crate::world::{Floor, Solid, TICK, World, distance, open_floor, point_on};
use sayso::SECOND;
use sayso_agents::navigation::{Link, LinkKind, Point};
use sayso_agents::teammates::{Act, Condition, Config, Controls, Teammates};

pub struct Squad {
    pub world: World,
    pub team: Teammates,
}

fn condition(change: impl FnOnce(&mut Condition)) -> Condition {
    let mut condition = Condition::default();
    change(&mut condition);
    condition
}

impl Squad {
    pub fn new(drawing: &str, script: &str) -> Self {
        let (mut world, mut config) =
            (World::with(drawing, &[], script, Default::default()), Config::default());
        config.kit = world.runtime.word("Kit").ok();
        Self { team: Teammates::new(&mut world.runtime, config).unwrap(), world }
    }

    pub fn join(&mut self, id: u64, position: Point, is_human: bool) {
        self.world.add_speaker(id, "mate");
        self.world.add(id, "Mate", position, |it| (it.notices, it.enemies) = (0b110, 0b10));
        self.team.add(&mut self.world.runtime, &mut self.world.bodies, id, is_human).unwrap();
    }

    pub fn enemy(&mut self, id: u64, kind: &str, position: Point) {
        self.world.add(id, kind, position, |it| it.team = 1);
    }

    pub fn item(&mut self, id: u64, kind: &str, position: Point) {
        self.world.add(id, kind, position, |it| {
            (it.team, it.radius, it.speed, it.height) = (2, 0.0, 0.0, 0.3)
        });
    }

    pub fn tick(&mut self) {
        self.world.tick();
        let World { runtime, bodies, physics, .. } = &mut self.world;
        self.team.update(runtime, bodies, physics).unwrap();
    }

    pub fn controls(&self, id: u64) -> Controls {
        self.team.controls(id).unwrap()
    }

    fn wait(&mut self, seconds: u64) {
        (0..seconds * SECOND / TICK).for_each(|_| self.tick());
    }

    /// What the bot next does with its hands, within ten seconds.
    fn next_act(&mut self, id: u64) -> Option<Act> {
        (0..10 * SECOND / TICK).find_map(|_| {
            self.tick();
            self.controls(id).act
        })
    }
}

#[test]
fn a_bot_fires_only_after_its_reaction_time_and_after_turning() {
    let mut squad = Squad::new(&open_floor(10, 10), "");
    squad.join(1, [2.0, 0.0, 10.0], false);
    squad.enemy(9, "Wolf", [14.0, 0.0, 10.0]);
    assert_eq!(squad.next_act(1), Some(Act::Fire(9)));
    assert!(squad.world.runtime.now() >= SECOND / 4);

    let mut errors = Vec::new();
    squad.world.bodies.set_position(9, [2.0, 0.0, 19.0]).unwrap();
    for _ in 0..200 {
        let before = squad.controls(1).aim;
        squad.world.bodies.alert(&squad.world.runtime, 1, 9).unwrap();
        squad.tick();
        let Controls { aim, act, .. } = squad.controls(1);
        assert!(distance(before, aim) <= (400f32 / 25.0).to_radians() + 1e-4);
        errors.extend((act.is_some() && aim[2] > 0.9).then(|| aim[0].asin().abs().to_degrees()));
    }
    assert!(
        errors.len() > 100
            && errors.iter().any(|&it| it > 0.7)
            && errors[5..].iter().all(|&it| it < 2.0),
        "{errors:?}"
    );
}

#[test]
fn what_a_bot_cannot_sense_changes_nothing_that_it_does() {
    for seed in 0..10 {
        let run = |has_hidden: bool| {
            let random = &mut fastrand::Rng::with_seed(seed);
            let mut squad = Squad::new(&open_floor(20, 8), "");
            squad.world.physics.walls = vec![Solid::new([-9.0, 0.0, 16.1], [99.0, 9.0, 16.2])];
            (1..4).for_each(|id| squad.join(id, point_on(&squad.world.mesh, random), false));
            squad.enemy(8, "Wolf", point_on(&squad.world.mesh, random));
            squad.team.set_goal(Some([39.0, 0.0, 15.0])).unwrap();
            squad.item(
                20,
                "Kit",
                [random.f32() * 40.0, 0.0, if has_hidden { 17.0 } else { 900.0 }],
            );
            squad.enemy(
                9,
                "Wolf",
                [random.f32() * 40.0, 0.0, if has_hidden { 18.5 } else { 900.0 }],
            );
            Vec::from_iter((0..400).map(|_| {
                squad.tick();
                [1, 2, 3].map(|id| (squad.controls(id), squad.world.position(id)))
            }))
        };
        assert!(run(true) == run(false), "seed {seed}");
    }
}

#[test]
fn no_shot_could_hit_a_teammate() {
    let mut shots = 0;
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut squad = Squad::new(&open_floor(6, 3), "");
        (1..6).for_each(|id| squad.join(id, point_on(&squad.world.mesh, random), id > 3));
        (10..14).for_each(|id| squad.enemy(id, "Wolf", point_on(&squad.world.mesh, random)));
        for _ in 0..150 {
            let _ = squad.world.bodies.go_to(
                random.u64(10..40),
                point_on(&squad.world.mesh, random),
                0.0,
            );
            squad.tick();
            for id in (1..4).filter(|&it| matches!(squad.controls(it).act, Some(Act::Fire(_)))) {
                let ([x, y, z], aim) = (squad.world.position(id), squad.controls(id).aim);
                let eyes = [x, y + 1.62, z];
                let end = [0, 1, 2]
                    .map(|axis| eyes[axis] + 25.0 * (aim[axis] + (random.f32() - 0.5) * 0.03));
                for [x, y, z] in (1..6).filter(|&it| it != id).map(|it| squad.world.position(it)) {
                    assert_eq!(
                        Solid::new([x - 0.35, y, z - 0.35], [x + 0.35, y + 1.8, z + 0.35])
                            .sweep(eyes, end, 0.0, 0.0),
                        1.0,
                        "seed {seed}"
                    );
                }
                shots += 1;
            }
        }
    }
    assert!(shots > 3000, "{shots}");
}

#[test]
fn a_human_is_helped_up_and_healed_before_a_nearer_bot() {
    let down = condition(|it| (it.is_down, it.health) = (true, 0.0));
    let mut squad = Squad::new(&open_floor(10, 4), "");
    [(1, 2.0, false), (2, 4.0, false), (3, 16.0, true)]
        .into_iter()
        .for_each(|(id, x, is_human)| squad.join(id, [x, 0.0, 4.0], is_human));
    squad.team.set_condition(1, condition(|it| (it.has_kit, it.health) = (true, 0.1))).unwrap();
    squad.team.set_condition(2, down).unwrap();
    assert_eq!(squad.next_act(1), Some(Act::Revive(2)));
    squad.team.set_condition(3, down).unwrap();
    assert_eq!(squad.next_act(1), Some(Act::Revive(3)));
    squad.team.set_condition(3, condition(|it| it.health = 0.3)).unwrap();
    assert_eq!(squad.next_act(1), Some(Act::Revive(2)));
    squad.team.set_condition(2, condition(|it| it.health = 0.3)).unwrap();
    assert_eq!(squad.next_act(1), Some(Act::Heal(3)));
    [2, 3].into_iter().for_each(|id| squad.team.set_condition(id, Condition::default()).unwrap());
    assert_eq!(squad.next_act(1), Some(Act::Heal(1)));
}

#[test]
fn whoever_holds_a_teammate_comes_first_and_is_shoved_if_it_cannot_be_shot() {
    let mut squad = Squad::new(&open_floor(10, 4), "");
    [(1, 2.0, false), (2, 14.0, true)]
        .into_iter()
        .for_each(|(id, x, is_human)| squad.join(id, [x, 0.0, 4.0], is_human));
    squad.enemy(8, "Wolf", [9.0, 0.0, 7.5]);
    squad.world.add(9, "Hunter", [14.3, 0.0, 4.0], |it| (it.team, it.speed) = (1, 0.0));
    squad.team.set_condition(2, condition(|it| it.held_by = Some(9))).unwrap();
    squad.wait(1);
    assert_eq!((squad.next_act(1), squad.team.task(1)), (Some(Act::Shove(9)), Ok("Free")));
}

#[test]
fn rules_say_what_is_dangerous_what_to_take_and_whom_to_heal() {
    let script = r#"
        rule Bears { concept HowDangerous  criteria kind=Bear  line bears "" answer=10 }
        rule Witch { concept HowDangerous  criteria kind=Witch  line witch "" answer=0 }
        rule Ammo { concept ShouldPickUp  criteria kind=Ammo  line ammo "" answer=yes }
        rule Early { concept ShouldHeal  criteria subject.health<0.9  line early "" answer=yes }"#;
    let mut squad = Squad::new(&open_floor(10, 4), script);
    squad.join(1, [1.0, 0.0, 4.0], false);
    squad.team.set_condition(1, condition(|it| (it.has_kit, it.health) = (true, 0.8))).unwrap();
    [(7, "Witch", 6.0), (8, "Wolf", 9.0), (9, "Bear", 18.0)]
        .into_iter()
        .for_each(|(id, kind, x)| squad.enemy(id, kind, [x, 0.0, 4.0]));
    [(20, "Rock", 5.0), (21, "Kit", 7.0), (22, "Ammo", 12.0)]
        .into_iter()
        .for_each(|(id, kind, x)| squad.item(id, kind, [x, 0.0, 3.0]));
    squad.wait(1);
    for (act, gone) in
        [(Act::Fire(9), 9), (Act::Fire(8), 8), (Act::Heal(1), 0), (Act::PickUp(22), 22)]
    {
        assert_eq!(squad.next_act(1), Some(act));
        if squad.world.bodies.remove(gone).is_err() {
            squad.team.set_condition(1, condition(|it| it.has_kit = true)).unwrap();
        }
    }
    assert_eq!(squad.next_act(1), None);
    squad.team.set_condition(1, Condition::default()).unwrap();
    assert_eq!(squad.next_act(1), Some(Act::PickUp(21)));
    let [x, y, z] = squad.world.position(1);
    squad.world.bodies.remove(21).and(squad.world.bodies.set_position(7, [x + 1.0, y, z])).unwrap();
    squad.world.bodies.alert(&squad.world.runtime, 1, 7).unwrap();
    squad.join(2, [x + 1.0, y, z + 1.0], true);
    squad.team.set_condition(2, condition(|it| it.held_by = Some(7))).unwrap();
    assert!(matches!(squad.next_act(1), Some(Act::Fire(7) | Act::Shove(7))));
}

#[test]
fn a_bot_goes_on_when_its_speaker_is_streamed_out_and_in_within_a_frame() {
    let mut squad = Squad::new(&open_floor(10, 4), "");
    squad.join(1, [1.0, 0.0, 4.0], false);
    squad.wait(1);
    squad.world.runtime.remove_speaker(squad.world.runtime.find_speaker(1).unwrap()).unwrap();
    squad.world.add_speaker(1, "mate");
    squad.enemy(9, "Wolf", [9.0, 0.0, 4.0]);
    assert_eq!(squad.next_act(1), Some(Act::Fire(9)));
}

#[test]
fn a_bot_keeps_healing_a_human_who_walks_on() {
    let mut squad = Squad::new(&open_floor(20, 2), "");
    [(1, false), (2, true)]
        .into_iter()
        .for_each(|(id, is_human)| squad.join(id, [id as f32, 0.0, 2.0], is_human));
    squad.team.set_condition(1, condition(|it| (it.has_kit, it.health) = (true, 1.2))).unwrap();
    squad.team.set_condition(2, condition(|it| it.health = -0.1)).unwrap();
    squad.next_act(1);
    for frame in 0..200 {
        squad.world.bodies.set_position(2, [2.0 + 2.7 * frame as f32 / 25.0, 0.0, 2.0]).unwrap();
        squad.tick();
        assert_eq!(squad.controls(1).act, Some(Act::Heal(2)), "{frame}");
    }
}

#[test]
fn a_bot_drops_for_a_kit_only_if_there_is_a_way_back() {
    for (kind, act) in [(LinkKind::Drop, None), (LinkKind::Ladder, Some(Act::PickUp(20)))] {
        let mut squad = Squad::new("22....", "");
        let mesh = Floor::new("22....").mesh(&[Link::new(kind, [3.5, 2.0, 1.0], [4.5, 0.0, 1.0])]);
        squad.world.bodies.set_mesh(&mesh).unwrap();
        squad.join(1, [1.0, 2.0, 1.0], false);
        squad.item(20, "Kit", [10.0, 0.0, 1.0]);
        assert_eq!(squad.next_act(1), act);
    }
}

#[test]
fn a_kit_is_left_for_a_human_who_has_none() {
    let mut squad = Squad::new(&open_floor(6, 2), "");
    [(1, 1.0, false), (2, 3.0, true)]
        .into_iter()
        .for_each(|(id, x, is_human)| squad.join(id, [x, 0.0, 1.0], is_human));
    squad.item(20, "Kit", [9.0, 0.0, 3.0]);
    assert_eq!(squad.next_act(1), None);
    squad.team.set_condition(2, condition(|it| it.has_kit = true)).unwrap();
    assert_eq!(squad.next_act(1), Some(Act::PickUp(20)));
}

#[test]
fn legs_keep_near_a_human_unless_told_otherwise_and_a_player_can_take_over() {
    let mut squad = Squad::new(&open_floor(15, 3), "");
    [(1, false), (2, true)]
        .into_iter()
        .for_each(|(id, is_human)| squad.join(id, [id as f32, 0.0, 3.0], is_human));
    squad.team.set_goal(Some([0.0; 3])).unwrap();
    let gap_after = |squad: &mut Squad, x| {
        squad.world.bodies.set_position(2, [x, 0.0, 3.0]).unwrap();
        squad.wait(8);
        distance(squad.world.position(1), squad.world.position(2))
    };
    assert!(gap_after(&mut squad, 28.0) < 5.0);
    squad.team.order(1, Some([10.0, 0.0, 3.0])).unwrap();
    assert!((gap_after(&mut squad, 28.0) - 18.0).abs() < 1.0);
    squad.team.order(1, None).unwrap();
    squad.enemy(9, "Wolf", [20.0, 0.0, 5.5]);
    squad.next_act(1).unwrap();

    for is_human in [true, false] {
        let World { runtime, bodies, .. } = &mut squad.world;
        squad.team.set_human(runtime, bodies, 1, is_human).unwrap();
        let before = squad.world.position(1);
        assert_eq!(squad.next_act(1).is_none(), is_human);
        assert_eq!(
            (gap_after(&mut squad, 2.0) < 5.0, squad.world.position(1) == before),
            (!is_human, is_human)
        );
    }
}

#[test]
fn a_bot_asks_to_be_moved_only_when_far_out_of_place_and_unseen() {
    let drawing = format!("..#{0} ..#{0}", ".".repeat(30));
    // The bot is on an island. The human looks at it, or away, from near or far.
    for (x, facing, asks) in [(50.0, 1.0, true), (50.0, -1.0, false), (10.0, 1.0, false)] {
        let mut squad = Squad::new(&drawing, "");
        squad.world.physics.walls.clear();
        [(1, 1.0, false), (2, x, true)]
            .into_iter()
            .for_each(|(id, x, is_human)| squad.join(id, [x, 0.0, 2.0], is_human));
        squad.world.bodies.set_facing(2, Some([facing, 0.0, 0.0])).unwrap();
        squad.wait(7);
        assert_eq!(squad.controls(1).move_to, None);
        squad.wait(9);
        assert_eq!(squad.controls(1).move_to, asks.then_some([x - 5.0, 0.0, 2.0]));
    }
}

#[test]
fn with_no_human_the_team_makes_for_its_goal_unless_rules_hold_it_back() {
    for (script, x) in
        [("", 58.0), (r#"rule Hold { concept ShouldAdvance  line hold "" answer=no }"#, 2.0)]
    {
        let mut squad = Squad::new(&open_floor(30, 2), script);
        (1..5).for_each(|id| squad.join(id, [2.0, 0.0, 2.0], false));
        squad.team.set_goal(Some([58.0, 0.0, 2.0])).unwrap();
        squad.wait(5);
        squad.world.bodies.remove(1).unwrap();
        squad.wait(20);
        assert!(
            squad.team.controls(1).is_err()
                && (2..5).all(|id| distance(squad.world.position(id), [x, 0.0, 2.0]) < 5.5)
        );
    }
}
