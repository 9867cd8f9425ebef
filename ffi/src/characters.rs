//! Writing a text into the caller's buffer.

use crate::guard::Outcome;
use crate::pointers::{Out, check_room, uninit_array};
use core::ffi::c_char;
use core::fmt::{self, Write};
use core::mem::MaybeUninit;

/// The caller's array of characters. It keeps as many whole ones as fit before a NUL.
pub(crate) struct Characters<'a> {
    room: &'a mut [MaybeUninit<u8>],
    kept: usize,
    needed: usize,
    count: Out<usize>,
}

impl Write for Characters<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let left = if self.kept == self.needed {
            self.room.len().saturating_sub(self.kept + 1)
        } else {
            0
        };
        let fits = (0..=left.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        let places = self.room.iter_mut().skip(self.kept);
        places
            .zip(text.bytes().take(fits).chain([0]))
            .for_each(|(place, byte)| _ = place.write(byte));
        (self.kept, self.needed) = (self.kept + fits, self.needed.saturating_add(text.len()));
        Ok(())
    }
}

impl Characters<'_> {
    pub unsafe fn new(first: *mut c_char, capacity: usize, count: *mut usize) -> Outcome<Self> {
        let (room, count) =
            (uninit_array(first.cast(), capacity)?, Out::optional(count)?.emptied());
        room.first_mut().map(|first| first.write(0));
        Ok(Self { room, kept: 0, needed: 0, count })
    }

    pub fn fill(mut self, text: &dyn fmt::Display) -> Outcome {
        _ = write!(self, "{text}");
        let first = if self.room.is_empty() { core::ptr::null() } else { self.room.as_ptr() };
        self.count.set(self.needed.saturating_add(1))?;
        check_room(first, self.room.len(), self.needed.saturating_add(1))
    }
}
