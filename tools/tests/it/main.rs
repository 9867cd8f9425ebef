//! The tools, with no disk.

mod inspecting;
mod editor;
mod playing;
mod simulation;
