//! Workloads, rival matchers and timing for sayso's benchmarks. See `docs/performance.md`.
#![allow(missing_docs)]

pub mod game;
pub mod generate;
pub mod rivals;
pub mod scenes;
pub mod talk;
pub mod timing;
#[cfg(feature = "a-tree")]
pub mod tree;
pub mod workload;
