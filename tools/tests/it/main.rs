//! The tools, with no disk.

mod playing;
mod simulation;
