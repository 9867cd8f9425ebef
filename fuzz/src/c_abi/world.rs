//! The calls for large worlds: budgets, voices, messages, partial saves and the latest log.

use super::{Kind, Program, Runtime, buffer, list, read_texts};
use sayso_ffi::*;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

impl Program<'_> {
    pub(super) unsafe fn budgets(&mut self, r: Runtime) -> sayso_status {
        let (mut config, mut usage) = (self.sized::<sayso_config>(), self.sized::<sayso_usage>());
        let status = match self.choices.below(8) {
            0 => {
                sayso_runtime_config(r, &mut config);
                config.marks = self.choices.pick([0, 7, 1 << 21, u32::MAX]);
                let (databases, count) = (self.databases.as_ptr().cast(), self.choices.below(3));
                sayso_config_bytes(&config, databases, count, self.or_null(&mut 0))
            }
            1 => sayso_runtime_usage(r, self.choices.below(17) as u32, &mut usage),
            2 => sayso_runtime_simd(r, self.or_null(&mut 0)),
            3 => sayso_runtime_now(r, self.or_null(&mut 0)),
            4 => sayso_runtime_is_idle(r, self.or_null(&mut false)),
            5 => list(self.choices.below(3), |a, n, c| sayso_mount_list(r, a, n, c)).0,
            _ => sayso_mount_set_place(r, self.id(Kind::Mount), self.id(Kind::Word)),
        };
        read_texts(&[usage.name]);
        status
    }

    pub(super) unsafe fn voices(&mut self, r: Runtime) -> sayso_status {
        let (speaker, concept) = (self.handle(Kind::Speaker), self.id(Kind::Concept));
        let limit = self.choices.pick([0, 1, 2, 1 << 20, SAYSO_VOICES_AS_WRITTEN]);
        let capacity = self.choices.below(6);
        match self.choices.below(6) {
            0 => sayso_voices_set_limit(r, limit),
            1 => sayso_voices_set_limit_concept(r, concept, limit),
            2 => sayso_voices_set_limit_around(r, speaker, limit),
            3 => list(capacity, |a, n, c| sayso_speaker_listeners(r, speaker, a, n, c)).0,
            4 => {
                let ticket = self.handle(Kind::Ticket);
                list(capacity, |a, n, c| sayso_line_list_after(r, ticket, a, n, c)).0
            }
            _ => {
                let (mount, name, facts) =
                    (self.id(Kind::Mount), self.id(Kind::Word), self.facts());
                let (first, count) = (facts.as_ptr(), facts.len());
                let (status, lines) = list(capacity, |a, n, c| {
                    sayso_line_list_possible(r, mount, name, concept, first, count, a, n, c)
                });
                self.keep(Kind::Identity, lines);
                status
            }
        }
    }

    /// The runtime is its own client.
    pub(super) unsafe fn messages(&mut self, r: Runtime) -> sayso_status {
        let (listener, capacity) =
            (self.handle(Kind::Speaker), self.choices.pick([400, 400, 9, 0]));
        let encode = self.choices.pick([sayso_message_of_cue, sayso_message_of_lines_in_progress]);
        let (_, bytes) = list::<u8>(capacity, |a, n, c| encode(r, listener, a.cast(), n, c));
        sayso_message_receive(r, bytes.as_ptr().cast(), bytes.len(), self.or_null(&mut zeroed()))
    }

    pub(super) unsafe fn partial_saves(&mut self, r: Runtime) -> sayso_status {
        let (speaker, leave_out) = (self.handle(Kind::Speaker), self.choices.below(9) as u32);
        let (mut snapshot, mut loaded) = (null_mut(), 0);
        let status = match self.choices.below(3) {
            0 => {
                sayso_snapshot_create(r, leave_out, self.or_null(&mut snapshot));
                sayso_speaker_remove(r, speaker);
                self.keep_save(|save| sayso_snapshot_encode(snapshot, save))
            }
            1 => self.keep_save(|save| sayso_speaker_save(r, speaker, leave_out, save)),
            _ => sayso_speaker_load(r, self.save.as_ptr().cast(), self.save.len(), &mut loaded),
        };
        sayso_snapshot_destroy(snapshot);
        self.keep(Kind::Speaker, [loaded]);
        status
    }

    /// Records a few calls, and asks the log about them.
    pub(super) unsafe fn latest_log(&mut self, r: Runtime) -> sayso_status {
        let (size, mut log) = (self.choices.pick([4000, 9000, 100, 0]), null());
        let status = sayso_recording_start_latest(r, size, self.or_null(&mut log));
        if log.is_null() {
            return status;
        }
        (0..self.choices.below(8)).for_each(|_| _ = self.speech(r));
        let (mut why, mut text, mut reason) = (null_mut(), null(), self.sized::<sayso_reason>());
        let (databases, count) = (self.databases.as_ptr(), self.choices.pick([1, 2, 0]));
        let status = sayso_log_why(log, size as usize, databases, count, self.name(), &mut why);
        sayso_why_text(why, self.or_null(&mut text));
        sayso_why_reason(why, self.choices.below(3), &mut reason);
        read_texts(&[text, reason.code, reason.subject, reason.detail]);
        sayso_why_destroy(why);
        status
    }

    /// What needs no runtime. No file has any of the names.
    pub(super) unsafe fn process(&mut self) -> sayso_status {
        let (number, mut database) = (self.choices.byte(), null_mut());
        read_texts(&[sayso_version(), sayso_status_message(i32::from(number as i8))]);
        match self.choices.below(4) {
            0 => sayso_check_version(number.into(), sayso_features()),
            1 => sayso_set_hooks(&self.sized()),
            2 => sayso_database_open_file(self.name(), number.into(), &mut database),
            _ => sayso_compile_file(self.name(), null(), &mut database),
        }
    }

    pub(super) unsafe fn keep_save(
        &mut self,
        call: impl FnOnce(*mut sayso_buffer) -> sayso_status,
    ) -> sayso_status {
        let status;
        (status, self.game.save) = buffer(call);
        status
    }
}
