//! The tests of group behaviours, in one program so that they link once.

mod allocation;
mod cases;
mod counting;
mod game;
mod model;
mod properties;
mod script;
