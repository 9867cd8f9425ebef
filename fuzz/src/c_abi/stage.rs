//! The calls on group behaviours.

use super::{Kind, Program, Runtime, buffer, list, read_texts};
use sayso_ffi::*;
use std::ffi::c_char;

impl Program<'_> {
    pub(super) unsafe fn start_stage(&mut self, r: Runtime) -> sayso_status {
        let mut config = self.sized::<sayso_stage_config>();
        sayso_stage_config_default(&mut config);
        config.performances = self.choices.pick([2, 2, 2, 1, 0, u32::MAX]);
        config.cues = self.choices.pick([24, 24, 24, 3, 0, u32::MAX]);
        sayso_stage_start(r, &config)
    }

    pub(super) unsafe fn perform(
        &mut self,
        r: Runtime,
        strategy: *const c_char,
        roles: usize,
    ) -> sayso_status {
        let cast: Box<[_]> = (0..roles).map(|_| self.handle(Kind::Speaker)).collect();
        let mut begun = 0;
        let status = sayso_performance_start(r, strategy, cast.as_ptr(), roles, &mut begun);
        self.keep(Kind::Performance, [begun]);
        status
    }

    pub(super) unsafe fn stage(&mut self, r: Runtime) -> sayso_status {
        let (performance, speaker) = (self.handle(Kind::Performance), self.handle(Kind::Speaker));
        let (mut cue, mut begun) = (self.sized::<sayso_stage_cue>(), 0);
        let status = match self.choices.below(16) {
            0 | 1 => {
                let (strategy, roles) = (self.name(), self.choices.below(10));
                self.perform(r, strategy, roles)
            }
            2 => self.perform(r, c"Blackout".as_ptr(), 2),
            3 | 4 => {
                let (event, facts) = (self.id(Kind::Word), self.facts());
                let mut outcome = 0;
                sayso_performance_event(
                    r,
                    performance,
                    event,
                    facts.as_ptr(),
                    facts.len(),
                    &mut outcome,
                )
            }
            5 => sayso_performance_stop(r, performance),
            6 => sayso_speaker_performance(r, speaker, self.or_null(&mut begun)),
            7 => sayso_performance_action(r, performance, self.choices.below(3), &mut cue),
            8 => buffer(|text| sayso_performance_explain(r, performance, text)).0,
            9 => sayso_stage_end_action(r, self.handle(Kind::Action)),
            10 => sayso_stage_leave(r, speaker),
            11 => sayso_stage_set_explaining(r, self.choices.one_in(2)),
            12 | 13 => sayso_stage_update(r),
            _ => sayso_stage_poll(r, self.or_null(&mut cue)),
        };
        read_texts(&[cue.strategy, cue.block, cue.behaviour, cue.role, cue.name]);
        self.keep(Kind::Action, [cue.ticket]);
        let fields = list(2, |a, n, c| sayso_stage_cue_payload(r, &cue, a, n, c)).1;
        fields.iter().for_each(|field| read_texts(&[field.name, field.text]));
        status
    }
}
