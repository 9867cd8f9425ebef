//! The matching data: buckets and blocks.

use crate::OpenError;
use crate::format::{Tables, section};

section! {
    /// Buckets and blocks.
    b"INDX", 1, "index section", IndexTables, IndexView, {
        arena: u32,
    }
}

pub(crate) fn validate(_index: &IndexView<'_>, _tables: &Tables<'_>) -> Result<(), OpenError> {
    Ok(())
}
