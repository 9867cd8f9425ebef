//! The runtime, driven through its public API as a game would.

mod allocation;
mod beats;
mod capacities;
mod corpus;
mod explain;
mod followups;
mod frozen;
mod groups;
mod hearing;
mod hostile;
mod memory;
mod mounts;
mod priorities;
mod random_game;
mod reactions;
mod replay;
mod saves;
mod speaking;
mod stage;
mod store;
