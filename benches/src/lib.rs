//! Workloads and rival matchers for the benchmarks.
