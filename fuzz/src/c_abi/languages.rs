//! The calls on language packs.

use super::{Kind, Program, Runtime, list, read_texts};
use crate::languages::PACK;
use sayso_ffi::*;
use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

const TAGS: [&CStr; 7] = [c"ru", c"ru-RU", c"fr, ru", c"game", c"", c"-", c"\xff"];

/// Makes a call that writes a text, which must be whole letters however little room it has.
unsafe fn text(
    capacity: usize,
    call: impl FnOnce(*mut c_char, usize, *mut usize) -> sayso_status,
) -> sayso_status {
    list(capacity, |first: *mut c_char, capacity, count| {
        let status = call(first, capacity, count);
        if capacity > 0 {
            read_texts(&[first]);
        }
        status
    })
    .0
}

impl Program<'_> {
    fn tag(&mut self) -> *const c_char {
        let tag = self.choices.pick(TAGS).as_ptr();
        self.or_null(tag.cast_mut())
    }

    pub(super) unsafe fn languages(&mut self, r: Runtime) -> sayso_status {
        let (all, capacity) = (self.or_null(self.languages), self.choices.pick([99, 4, 1, 0]));
        let (mut cue, listener) = (self.sized::<sayso_cue>(), self.handle(Kind::Speaker));
        sayso_speaker_current_line(r, self.handle(Kind::Speaker), &mut cue);
        match self.choices.below(9) {
            0 | 1 => {
                let (mut pack, length) = (null_mut(), PACK.len() - usize::from(capacity == 0));
                sayso_pack_open(
                    PACK.as_ptr().cast(),
                    length,
                    self.choices.below(3) as _,
                    &mut pack,
                );
                if capacity == 1 {
                    sayso_pack_close(std::mem::take(&mut pack));
                }
                sayso_languages_mount(all, pack)
            }
            2 => sayso_languages_unmount(all, self.tag(), self.tag()),
            3 => sayso_languages_set_subtitles(all, self.tag()),
            4 => sayso_languages_set_voice(all, self.tag()),
            5 | 6 => text(capacity, |a, n, c| sayso_cue_subtitle(r, all, &cue, listener, a, n, c)),
            7 => {
                let mut voice = self.sized::<sayso_voice>();
                let status = text(capacity, |a, n, c| {
                    sayso_cue_voice(r, all, &cue, listener, &mut voice, a, n, c)
                });
                read_texts(&[voice.language]);
                status
            }
            _ => {
                let (kind, name, source) = (self.choices.below(5) as u32, self.name(), self.name());
                text(capacity, |a, n, c| {
                    sayso_languages_string(r, all, kind, name, source, listener, a, n, c)
                })
            }
        }
    }
}
