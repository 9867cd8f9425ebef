//! Reads sayso's source languages into one rule model, checks it, and builds databases from it.

pub mod diagnostic;
#[doc(hidden)]
pub mod model;
