//! The runtime, driven through its public API as a game would.

mod allocation;
mod beats;
mod capacities;
mod clashes;
mod corpus;
mod explain;
mod followups;
mod frozen;
mod groups;
mod hearing;
mod hostile;
mod labels;
mod memory;
mod mounts;
mod priorities;
mod promises;
mod random_game;
mod reactions;
mod replay;
mod saves;
mod speaking;
mod stage;
mod store;
mod turns;
mod unsaid;
mod valve;
