//! The action stack: a hierarchical state machine whose states can be suspended and resumed.

mod transition;

pub use transition::{Priority, Transition};
