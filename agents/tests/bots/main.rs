//! Meshes, bodies and teammates.

mod allocation;
mod climbing;
mod corpus;
#[path = "../stage/counting.rs"]
mod counting;
mod meshes;
mod paths;
mod saves;
mod senses;
mod teammates;
mod walking;
mod world;
