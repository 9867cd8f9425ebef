//! Stored text.

use alloc::string::String;
use core::{fmt, ops::Deref};
use sayso::library::identity;
use sayso::wire::{MALFORMED, Reader, Wire, Writer};

/// Text that compares as names do, and ends in a NUL so that C can read it in place.
#[derive(Clone, Debug)]
pub struct Name {
    terminated: String,
    id: u64,
}

impl Name {
    pub fn id(&self) -> u64 {
        self.id
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { terminated: [text, "\0"].concat(), id: identity(text) }
    }
}

impl Default for Name {
    fn default() -> Self {
        "".into()
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.terminated[..self.terminated.len() - 1]
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl Wire for Name {
    fn write(&self, writer: &mut Writer) {
        writer.put(&self.terminated);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let terminated: String = reader.get()?;
        let id = identity(terminated.strip_suffix('\0').ok_or(MALFORMED)?);
        Ok(Self { terminated, id })
    }
}
