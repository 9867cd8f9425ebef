//! Asking to be moved, when far out of place and unseen.

use super::member::Member;
use super::squad::Squad;
use crate::navigation::{Spot, Tracer, is_open};
use crate::vector::{Vec2, Vec3, flat};

impl Squad<'_> {
    /// Where `me` would be moved to, if it has been out of place for long enough.
    pub fn find_place(&mut self, me: &mut Member) -> Option<Vec3> {
        let (config, leader, now) = (self.roster.config, *self.leader(me), self.now());
        let limit = if me.is_cut_off { 2.0 * config.keep_near } else { config.too_far };
        let is_astray =
            me.order.is_none() && me.condition.is_able() && self.distance(me, &leader) > limit;
        me.astray_since = is_astray.then(|| me.astray_since.unwrap_or(now));
        if now.saturating_sub(me.astray_since?) < config.patience
            || self.is_watched(me, self.position(me))
        {
            return None;
        }
        let state = self.bodies.state(leader.id).ok().filter(|it| it.crossing.is_none())?;
        let start = Spot { area: state.area?, point: state.position.into() };
        // Behind the leader first, and then further and further round.
        let behind = -flat(state.facing.into()).normalize_or(Vec2::X);
        let turns = [
            [1., 0.],
            [0.7, 0.7],
            [0.7, -0.7],
            [0., 1.],
            [0., -1.],
            [-0.7, 0.7],
            [-0.7, -0.7],
            [-1., 0.],
        ];
        turns.into_iter().find_map(|turn| {
            let target = flat(start.point) + Vec2::from(turn).rotate(behind) * config.keep_near;
            let (graph, game) = (self.bodies.graph()?, &mut *self.game);
            let point = graph
                .slide(start, target, |_, it, _| is_open(game.area_cost(me.id, it.to)))
                .0
                .point;
            let is_free =
                self.others(me).all(|it| self.position(it).distance(point) > config.reach);
            (is_free && !self.is_watched(me, point)).then_some(point)
        })
    }

    /// Whether a human could see `me` at `feet`, however far off, with a view of at least a half turn.
    fn is_watched(&mut self, me: &Member, feet: Vec3) -> bool {
        let Some(body) = self.body(me.id) else { return true };
        (0..self.roster.members.len()).any(|at| {
            let human = self.roster.members[at];
            let found = self.bodies.state(human.id).ok().zip(self.body(human.id));
            let Some((state, own)) = found.filter(|_| human.is_human) else { return false };
            let (eyes, facing) = (own.eyes(state.position.into()), Vec3::from(state.facing));
            let mut tracer = Tracer::new(self.game, human.id);
            let is_in_view =
                |it: &Vec3| facing.dot(*it - eyes) >= own.cone().min(0.0) * it.distance(eyes);
            body.outline(feet).into_iter().filter(is_in_view).any(|it| tracer.sees(eyes, it))
                || tracer.has_failed
        })
    }
}
