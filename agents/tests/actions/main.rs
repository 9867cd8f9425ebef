//! The action stack, through its public interface.

mod allocation;
mod cases;
mod model;
mod properties;
mod puppet;
