//! Saves, logs and network messages. All refer to things by name or identity, never by position.

mod call;
mod encodings;
mod forgetting;
mod held;
mod load;
mod lost;
pub(crate) mod message;
pub(crate) mod record;
pub(crate) mod ring;
mod save;
mod snapshot;
pub(crate) mod wire;

pub(crate) use call::Call;
pub(crate) use held::Changes;
pub(crate) use load::{load, load_speaker, open_save, read_region};
pub use lost::Lost;
pub use message::Received;
pub(crate) use record::{Destination, Log, Recorder, Sink};
pub(crate) use save::{OWN_SECTIONS, save_region, save_speaker};
pub use snapshot::{SaveOptions, Snapshot};
pub(crate) use wire::{Blob, LabelText};
