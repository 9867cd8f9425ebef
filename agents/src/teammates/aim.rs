//! Simulated aim: it takes time, it is a little off, and it never fires toward a teammate.

use super::member::{Act, Errand, Member};
use super::squad::Squad;
use super::steps::Step;
use crate::navigation::Tracer;
use crate::vector::{TINY, Vec2, Vec3, direction, flat, radians, raised};
use sayso::SECOND;

/// Turns `from` toward `to` by `angle` at most. All are of length 1.
fn turned(from: Vec3, to: Vec3, angle: f32) -> Vec3 {
    let (sine, cosine) = libm::sincosf(angle.min(3.0));
    if from.dot(to) >= cosine {
        return to;
    }
    let across = to - from * from.dot(to);
    let across = if across.length_squared() > 1e-6 {
        across.normalize()
    } else {
        from.any_orthonormal_vector()
    };
    (from * cosine + across * sine).normalize()
}

fn tangent(degrees: f32) -> f32 {
    libm::tanf(radians(degrees))
}

impl Squad<'_> {
    pub fn eyes(&self, me: &Member) -> Vec3 {
        let feet = self.position(me);
        self.body(me.id).map_or(feet, |it| it.eyes(feet))
    }

    /// How far above its feet a body is aimed at.
    pub fn chest(&self, id: u64) -> f32 {
        self.body(id).map_or(0.0, |it| it.height / 2.0)
    }

    /// Whether a shot toward `point` would pass every teammate, even if it missed.
    pub fn is_clear(&self, me: &Member, point: Vec3) -> bool {
        let (config, eyes) = (&self.roster.config, self.eyes(me));
        let (aim, spread) = ((point - eyes).normalize_or_zero(), tangent(config.spread));
        self.others(me).all(|other| {
            let Some(body) = self.body(other.id) else { return true };
            // Three balls enclose its box.
            let sixth = body.height / 6.0;
            let radius = libm::sqrtf(2.0 * body.radius * body.radius + sixth * sixth);
            [1.0, 3.0, 5.0].into_iter().all(|nth| {
                let toward = self.position(other) + Vec3::Y * (nth * sixth) - eyes;
                let along = toward.dot(aim).clamp(0.0, config.range);
                toward.distance(aim * along) > radius + (along + radius) * spread
            })
        })
    }

    pub fn look_at(&self, me: &mut Member, point: Vec3, elapsed: f32) {
        if let Some(wanted) = (point - self.eyes(me)).try_normalize() {
            me.aim = turned(me.aim, wanted, radians(self.roster.config.turn_speed) * elapsed);
        }
    }

    /// Looks about: mostly ahead while it walks, and all round while it stands.
    pub fn glance(&self, me: &mut Member, elapsed: f32) {
        let heading =
            self.bodies.state(me.id).map_or(Vec2::ZERO, |it| direction(flat(it.velocity.into())));
        let toward = heading * 1.2 + Vec2::from(self.draw(me, SECOND));
        self.look_at(me, self.eyes(me) + raised(direction(toward), -0.15), elapsed / 2.0);
    }

    /// Turns on its target, and shoots or shoves it when it can. False if it has none.
    pub fn attack(&mut self, me: &mut Member, elapsed: f32) -> bool {
        let target = self.known(me).find(|it| Some(it.id) == me.target);
        let Some((target, body)) = target.and_then(|it| Some((it, self.body(it.id)?))) else {
            return false;
        };
        let (config, eyes) = (self.roster.config, self.eyes(me));
        // Between looks its eye follows what it can see of the target, which cover may partly hide.
        let feet =
            self.bodies.state(target.id).ok().filter(|_| target.is_in_sight).map(|it| it.position);
        let mut tracer = Tracer::new(self.game, me.id);
        let seen = feet
            .and_then(|it| body.outline(it.into()).into_iter().find(|&it| tracer.sees(eyes, it)));
        let chest = seen.unwrap_or(body.outline(target.position.into())[0]);
        let (distance, toward) = (chest.distance(eyes), (chest - eyes).normalize_or_zero());
        let ([across, up], error) =
            (self.draw(me, SECOND / 3), tangent(config.aim_error) * distance);
        let miss = raised(direction(flat(toward)).perp() * across, up) * (0.7 * error);
        self.look_at(me, chest + miss, elapsed);

        let is_on_target = me.aim.distance(toward) <= (body.radius + error) / (distance + TINY);
        let is_at_hand =
            self.position(me).distance(target.position.into()) <= config.reach + body.radius;
        if me.task == Step::Defend && target.is_in_sight && !self.is_clear(me, chest) {
            // It circles round, until no teammate is in the way.
            let (there, side) =
                (Vec3::from(target.position), self.draw(me, 4 * SECOND)[0].signum());
            let round = Vec2::new(0.6, 0.8 * side).rotate(direction(flat(eyes - there)));
            let goal = self.bodies.walk_toward(me.id, flat(there) + round * (0.7 * config.danger));
            me.errand = goal.map(|goal| Errand { goal, within: config.reach / 4.0 });
        }
        me.act = if !target.is_in_sight {
            None
        } else if is_on_target && distance <= config.range && self.is_clear(me, eyes + me.aim) {
            Some(Act::Fire(target.id))
        } else {
            is_at_hand.then_some(Act::Shove(target.id))
        };
        true
    }
}
