//! Reading a library's section of a save.

use sayso::Error;
use sayso::wire::{self, Wire};

/// Any failure but a lack of memory gives `damaged`, which names the library.
pub fn decode<T: Wire>(bytes: &[u8], damaged: Error) -> Result<T, Error> {
    wire::decode(bytes).map_err(|error| if error == Error::OutOfMemory { error } else { damaged })
}
