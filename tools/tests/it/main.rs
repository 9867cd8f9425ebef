//! The tools, with no disk.

mod editor;
mod inspecting;
mod playing;
mod simulation;
