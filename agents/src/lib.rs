//! What sayso's characters do. The game moves and animates; this crate says what and when.
//!
//! Each system is a [`sayso::library::Library`] that stands beside a [`sayso::Runtime`]. The same
//! calls give the same results on every platform, and nothing allocates after set-up.
#![no_std]

extern crate alloc;

pub mod actions;
pub mod bodies;
pub mod navigation;
pub mod stage;
pub mod teammates;

mod section;
mod vector;
