//! The C interface. `include/sayso.h` is generated from this crate by `ffi/generate-header`, so
//! items have their C names, their comments are written for C, and modules are in reading order.
//!
//! # Safety
//! Every export has one contract, which opens the header: each pointer is null or valid for what
//! its type and count say, and a call that changes a runtime overlaps no other thread's call on it.
//! The unsafe functions of this crate ask exactly that, so a call of one needs no reason of its
//! own. Every other unsafe operation stands in a block, with its reason.
#![no_std]
#![allow(non_camel_case_types, unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod allocator;
mod characters;
mod guard;
mod libraries;
mod pointers;
mod sizes;
mod strings;

// Each of these is a section of the header, and uses only the types of those before it.
mod status;

mod hooks;

mod process;

mod types;

mod database;

mod runtime;

mod memory;

mod names;

mod speakers;

mod facts;

mod helpers;

mod matching;

mod crowds;

mod speech;

mod cues;

mod scenes;

mod host;

mod rules;

mod voices;

mod messages;

mod languages;

mod saves;

mod explain;

mod why;

mod compile;

mod story;

mod story_director;

mod actions;

mod actors;

mod stage;

mod navigation;

mod bodies;

mod teammates;

pub use {
    actions::*, actors::*, allocator::HookedAllocator, bodies::*, compile::*, crowds::*, cues::*,
    database::*, explain::*, facts::*, helpers::*, hooks::*, host::*, languages::*, matching::*,
    memory::*, messages::*, names::*, navigation::*, process::*, rules::*, runtime::*, saves::*,
    scenes::*, speakers::*, speech::*, stage::*, status::*, story::*, story_director::*,
    teammates::*, types::*, voices::*, why::*,
};
