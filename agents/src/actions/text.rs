//! Short texts that need no allocation.

use core::fmt::{self, Write};
use core::ops::Deref;
use sayso::wire::{MALFORMED, Reader, Wire, Writer};

/// The name of an action or a behaviour: up to 31 bytes.
pub type Name = Text<32>;
/// Why a transition was made: up to 63 bytes.
pub type Reason = Text<64>;

/// A text of fewer than `N` bytes, made from a `&str` or from `format_args!`. A longer one is cut
/// between characters, or at a NUL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Text<const N: usize>([u8; N]);

impl<const N: usize> Text<N> {
    /// No text.
    pub const EMPTY: Self = Self([0; N]);

    /// It as a C string, with zeros to the end.
    #[doc(hidden)]
    pub fn to_array(self) -> [u8; N] {
        self.0
    }
}

impl<const N: usize> Deref for Text<N> {
    type Target = str;

    fn deref(&self) -> &str {
        let bytes = self.0.split(|&byte| byte == 0).next().unwrap_or_default();
        str::from_utf8(bytes).unwrap_or_default()
    }
}

/// What is left of a text, before its NUL.
struct Room<'a>(&'a mut [u8]);

impl Write for Room<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| {
            let place = self.0.split_off_mut(..character.len_utf8());
            character.encode_utf8(place.filter(|_| character != '\0').ok_or(fmt::Error)?);
            Ok(())
        })
    }
}

impl<const N: usize> From<fmt::Arguments<'_>> for Text<N> {
    fn from(arguments: fmt::Arguments<'_>) -> Self {
        let mut text = Self::EMPTY;
        let _ = Room(&mut text.0[..N - 1]).write_fmt(arguments);
        text
    }
}

impl<const N: usize> From<&str> for Text<N> {
    fn from(text: &str) -> Self {
        format_args!("{text}").into()
    }
}

impl<const N: usize> fmt::Display for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl<const N: usize> fmt::Debug for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<const N: usize> Wire for Text<N> {
    fn write(&self, writer: &mut Writer) {
        self.chars().chain(['\0']).for_each(|character| writer.put(&u32::from(character)));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let mut text = Self::EMPTY;
        let mut room = Room(&mut text.0[..N - 1]);
        loop {
            match char::from_u32(reader.get()?).ok_or(MALFORMED)? {
                '\0' => return Ok(text),
                character => room.write_char(character).map_err(|_| MALFORMED)?,
            }
        }
    }
}

/// Gives the runtime's host a notice.
pub(super) fn notify(runtime: &sayso::Runtime, message: fmt::Arguments<'_>) {
    sayso::library::notify(runtime, &Text::<256>::from(message));
}
