//! The tools, with no disk.

mod bots;
mod editor;
mod frozen;
mod inspecting;
mod playing;
mod simulation;
