//! Saves and logs. Both refer to things by name or identity, never by position.

mod call;
mod encodings;
mod load;
pub(crate) mod record;
mod save;
pub(crate) mod wire;

pub(crate) use call::Call;
pub use load::Lost;
pub(crate) use load::{load, open_save, read_region};
pub(crate) use record::{Recorder, Sink};
pub(crate) use save::{OWN_SECTIONS, save, save_region};
pub(crate) use wire::{Blob, LabelText};
