//! Runs the `sayso` program as its users do.

mod acting;
mod behaviours;
mod bots;
mod building;
mod client;
mod editing;
mod encodings;
mod frozen;
mod header;
mod inspecting;
mod logs;
mod long_runs;
mod manual;
mod outputs;
mod playing;
mod production;
mod projects;
mod querying;
mod robustness;
mod story;
mod support;
mod tools;
mod why;
mod worlds;
