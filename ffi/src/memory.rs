//! Budgeting memory.

use crate::guard::{Outcome, call, read};
use crate::pointers::{GrowableOut, Out, array, growable_or_default, required};
use crate::status::Fault;
use crate::{sayso_config, sayso_database, sayso_runtime, sayso_status};
use alloc::vec::Vec;
use core::ffi::c_char;
use sayso::Capacity;

/// A `SAYSO_CAPACITY_` constant, which stands for the field of `sayso_config` with its name.
pub type sayso_capacity = u32;
/// `speakers`.
pub const SAYSO_CAPACITY_SPEAKERS: sayso_capacity = 0;
/// `speaker_facts`.
pub const SAYSO_CAPACITY_SPEAKER_FACTS: sayso_capacity = 1;
/// `speaker_memory`.
pub const SAYSO_CAPACITY_SPEAKER_MEMORY: sayso_capacity = 2;
/// `world_facts`.
pub const SAYSO_CAPACITY_WORLD_FACTS: sayso_capacity = 3;
/// `world_memory`.
pub const SAYSO_CAPACITY_WORLD_MEMORY: sayso_capacity = 4;
/// `region_facts`.
pub const SAYSO_CAPACITY_REGION_FACTS: sayso_capacity = 5;
/// `names`.
pub const SAYSO_CAPACITY_NAMES: sayso_capacity = 6;
/// `marks`.
pub const SAYSO_CAPACITY_MARKS: sayso_capacity = 7;
/// `used_lines`.
pub const SAYSO_CAPACITY_USED_LINES: sayso_capacity = 8;
/// `pending`.
pub const SAYSO_CAPACITY_PENDING: sayso_capacity = 9;
/// `pending_facts`.
pub const SAYSO_CAPACITY_PENDING_FACTS: sayso_capacity = 10;
/// `cues`.
pub const SAYSO_CAPACITY_CUES: sayso_capacity = 11;
/// `listeners`.
pub const SAYSO_CAPACITY_LISTENERS: sayso_capacity = 12;
/// `conversations`.
pub const SAYSO_CAPACITY_CONVERSATIONS: sayso_capacity = 13;
/// `members`.
pub const SAYSO_CAPACITY_MEMBERS: sayso_capacity = 14;
/// How many this header has.
pub const SAYSO_CAPACITY_COUNT: sayso_capacity = 15;

/// How much of a capacity a runtime uses. For one that each speaker, region, task or conversation
/// has, these are the figures of the fullest.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_usage {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The capacity's name, which is static.
    pub name: *const c_char,
    /// What the config gives.
    pub capacity: u32,
    /// What is in use now.
    pub used: u32,
    /// The high-water mark: the most that has been in use at once.
    pub peak: u32,
    /// The most that a refused call needed, or 0 if none has been refused.
    pub needed: u32,
}

/// Gives the most bytes that a runtime with this config holds while these databases are mounted,
/// not counting their own bytes. A null `config` means the defaults. Allocates, if there are any.
///
/// The names of a database stay after it is unmounted, at some 50 bytes each. Saves, loads,
/// explanations, logs, scratches and the story take more for as long as they last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_config_bytes(
    config: *const sayso_config,
    databases: *const *const sayso_database,
    database_count: usize,
    bytes: *mut u64,
) -> sayso_status {
    call(|| {
        let (out, config) = (Out::required(bytes)?, growable_or_default(config)?.to_config()?);
        let (given, mut opened) = (array(databases, database_count)?, Vec::new());
        opened.try_reserve_exact(given.len())?;
        given
            .iter()
            .try_for_each(|&it| -> Outcome { required(it).map(|it| opened.push(it.0.clone())) })?;
        out.set(config.bytes(&opened)? + size_of::<sayso_runtime>() as u64)
    })
}

/// Gives how much of a capacity is in use, the most that has been, and what a refused call needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_usage(
    runtime: *const sayso_runtime,
    capacity: sayso_capacity,
    usage: *mut sayso_usage,
) -> sayso_status {
    read(runtime, |runtime| {
        let unknown = Fault::invalid("the capacity is not a SAYSO_CAPACITY_ constant");
        let kind = *Capacity::ALL.get(capacity as usize).ok_or(unknown)?;
        let sayso::Usage { capacity, used, peak, needed, .. } = runtime.usage(kind);
        let name = kind.c_name().as_ptr();
        GrowableOut::new(usage)?.set(sayso_usage { size: 0, name, capacity, used, peak, needed })
    })
}
