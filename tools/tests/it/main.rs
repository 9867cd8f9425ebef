//! The tools, with no disk.

mod inspecting;
mod playing;
mod simulation;
