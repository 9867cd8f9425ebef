//! The action stack, through its public interface.

mod allocation;
mod cases;
#[path = "../stage/counting.rs"]
mod counting;
mod model;
mod properties;
mod puppet;
