//! Watches a run for bots that act on what they could not have sensed. It uses the level's geometry,
//! and nothing that the bots' own senses say. The benchmark shares it.

use sayso::{SECOND, Time};
use sayso_agents::teammates::Act;
use sayso_tools::simulation::bots::{Game, Level, TICK};
use std::collections::HashMap;

#[derive(Default)]
pub struct Referee {
    /// For a bot and another body, the first and the last time that it could be sensed.
    sensed: HashMap<(u64, u64), (Time, Time)>,
    pub acts: u64,
    pub fouls: u64,
}

impl Referee {
    fn could_see(game: &Game<'_>, level: &Level, bot: u64, other: u64) -> Option<bool> {
        let [(me, own), (it, body)] =
            [bot, other].map(|id| (game.bodies.state(id).ok(), game.bodies.body(id).ok()));
        let ([x, y, z], [its_x, its_y, its_z], own, height) =
            (me?.position, it?.position, own?, body?.height);
        let (eyes, facing) = ([x, y + 0.9 * own.height, z], me?.facing);
        Some([0.5, 0.9, 0.1].map(|share| [its_x, its_y + share * height, its_z]).into_iter().any(
            |point| {
                let way = [0, 1, 2].map(|axis| point[axis] - eyes[axis]);
                let [length, along] =
                    [way, facing].map(|it| (0..3).map(|axis| it[axis] * way[axis]).sum::<f32>());
                let angle = (along / length.sqrt()).min(1.0).acos().to_degrees();
                length.sqrt() <= own.sight
                    && angle <= own.field_of_view / 2.0
                    && level.physics.ray(eyes, point) == 1.0
            },
        ))
    }

    /// Call it after each frame. It holds bots to their own reaction time, and `slower` more.
    pub fn watch(&mut self, game: &Game<'_>, level: &Level, slower: Time) {
        let now = game.now();
        for (bot, controls) in
            game.bodies.ids().filter_map(|id| Some((id, game.team.controls(id).ok()?)))
        {
            for other in game.bodies.ids().filter(|&it| game.team.controls(it).is_err()) {
                if game.blows.contains(&(bot, other))
                    || Self::could_see(game, level, bot, other) == Some(true)
                {
                    self.sensed.entry((bot, other)).or_insert((now, now)).1 = now;
                }
            }
            let own = game.bodies.body(bot).expect("it has a body");
            // A bot looks every second frame, at how the frame before ended.
            let is_fair = |other, within: Time| {
                let times = self.sensed.get(&(bot, other));
                times.is_some_and(|&(first, last)| {
                    now >= first + own.reaction + slower && now - last <= within + 2 * TICK
                })
            };
            let is_fair = match controls.act {
                Some(Act::Fire(other) | Act::Shove(other)) => is_fair(other, 0),
                Some(Act::PickUp(other)) => is_fair(other, own.memory),
                _ if matches!(game.team.task(bot), Ok("Fight" | "Defend")) => {
                    self.sensed.keys().any(|it| it.0 == bot && is_fair(it.1, 4 * SECOND))
                }
                _ => continue,
            };
            if !is_fair {
                let (act, task) = (controls.act, game.team.task(bot));
                println!("unfair at {now}: bot {bot}, {task:?}, {act:?}");
            }
            (self.acts, self.fouls) = (self.acts + 1, self.fouls + u64::from(!is_fair));
        }
    }
}
