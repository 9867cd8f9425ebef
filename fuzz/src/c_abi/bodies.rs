//! The calls on bodies and teammates.

use super::{Kind, Program, Runtime, list, read_texts};
use crate::bots::length;
use sayso_ffi::*;

impl Program<'_> {
    /// Now and then one of them is given any value.
    fn disturb<const N: usize>(&mut self, fields: [&mut f32; N]) {
        if self.choices.one_in(3) {
            *fields[self.choices.below(N)] = length(&mut self.choices);
        }
    }

    pub(super) unsafe fn start_bodies(&mut self, r: Runtime) -> sayso_status {
        let mut it = self.sized::<sayso_bodies_config>();
        sayso_bodies_config_default(&mut it);
        (it.bodies, it.path, it.known) = (5, 16, 2);
        for field in [&mut it.bodies, &mut it.path, &mut it.known, &mut it.search] {
            if self.choices.one_in(16) {
                *field = self.choices.pick([0, 1, 2, u32::MAX]);
            }
        }
        (it.look_every, it.log_every) = (self.choices.time(), self.choices.time());
        sayso_bodies_start(r, &it);
        sayso_bodies_set_mesh(r, self.mesh);

        let mut it = self.sized::<sayso_teammates_config>();
        sayso_teammates_config_default(&mut it);
        (it.patience, it.kit) = (self.choices.time(), self.id(Kind::Word));
        it.members = self.choices.pick([4, 4, 4, 1, 0, u32::MAX]);
        self.disturb([&mut it.keep_near, &mut it.too_far, &mut it.reach, &mut it.danger]);
        self.disturb([&mut it.scavenge, &mut it.heal_below, &mut it.range]);
        self.disturb([&mut it.spread, &mut it.aim_error, &mut it.turn_speed]);
        sayso_teammates_start(r, &it)
    }

    unsafe fn body(&mut self) -> sayso_body {
        let mut it = self.sized::<sayso_body>();
        sayso_body_default(&mut it);
        (it.kind, it.team) = (self.id(Kind::Word), self.choices.pick([0, 1, 2, 40]));
        (it.notices, it.enemies, it.reaction) = (7, 2, self.choices.time());
        self.disturb([&mut it.radius, &mut it.height, &mut it.step, &mut it.climb]);
        self.disturb([&mut it.speed, &mut it.acceleration, &mut it.crossing_speed]);
        self.disturb([&mut it.look_ahead, &mut it.flocking, &mut it.sight, &mut it.field_of_view]);
        it
    }

    pub(super) unsafe fn bodies(&mut self, r: Runtime) -> sayso_status {
        let (id, other, mut at) =
            (self.choices.below(5) as u64, self.choices.below(5), self.point());
        match self.choices.below(24) {
            0..3 => sayso_body_add(r, id, &self.body(), at),
            3..6 => sayso_body_go_to(r, id, at, length(&mut self.choices) / 8.0),
            6 => sayso_body_change(r, id, &self.body()),
            7 => sayso_body_remove(r, id),
            8 => sayso_body_stop(r, id),
            9 => sayso_body_set_position(r, id, at),
            10 => sayso_body_set_facing(r, id, self.or_null(&mut at)),
            11 => sayso_body_set_driven(r, id, other == 0),
            12 => sayso_body_end_crossing(r, id),
            13 => sayso_body_alert(r, id, other as u64),
            14 => sayso_body_describe(r, id, &mut self.sized()),
            15 => sayso_body_crossing(r, id, &mut self.sized()),
            16 => list(other, |a, n, c| sayso_body_path(r, id, a, n, c)).0,
            17 => list(other, |a, n, c| sayso_body_known(r, id, a, n, c)).0,
            18 => list(other, |a, n, c| sayso_bodies_events(r, a, n, c)).0,
            19 => sayso_bodies_send_events(r),
            20 => sayso_bodies_set_mesh(r, self.or_null(self.mesh)),
            21 => sayso_bodies_log_mesh(r),
            _ => sayso_bodies_update(r, &self.surroundings()),
        }
    }

    pub(super) unsafe fn teammates(&mut self, r: Runtime) -> sayso_status {
        let (id, flags, mut at) = (self.choices.below(5) as u64, self.choices.byte(), self.point());
        match self.choices.below(9) {
            0 | 1 => sayso_teammate_add(r, id, flags > 200),
            2 => sayso_teammate_set_human(r, id, flags > 128),
            3 => sayso_teammates_set_goal(r, self.or_null(&mut at)),
            4 => sayso_teammate_order(r, id, self.or_null(&mut at)),
            5 => {
                let mut it = self.sized::<sayso_condition>();
                (it.health, it.held_by) = (at.x / 8.0, (flags >> 5).into());
                [it.is_down, it.is_held, it.has_kit] = [1, 2, 4].map(|bit| (flags & bit).into());
                sayso_teammate_set_condition(r, id, &it)
            }
            6 => {
                let mut controls = self.sized::<sayso_controls>();
                let status = sayso_teammate_controls(r, id, &mut controls);
                read_texts(&[controls.task.as_ptr()]);
                status
            }
            _ => sayso_teammates_update(r, &self.surroundings()),
        }
    }
}
