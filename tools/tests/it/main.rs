//! The tools, with no disk.

mod bots;
mod editor;
mod inspecting;
mod playing;
mod simulation;
