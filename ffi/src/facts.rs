//! Facts and memory that last between queries.

use crate::guard::{Outcome, read, write};
use crate::pointers::{List, Out};
use crate::status::Fault;
use crate::types::fact_array;
use crate::{
    SAYSO_NEVER, sayso_fact, sayso_key, sayso_runtime, sayso_status, sayso_time, sayso_value,
};
use bytemuck::cast;
use sayso::Value;
use sayso::{Error, Key, Mount, Owner, Speaker};

/// Seen in every query. Rules know the world's memory by keys that start with `world.`.
pub const SAYSO_OWNER_WORLD: u32 = 1;
/// Seen in one speaker's queries.
pub const SAYSO_OWNER_SPEAKER: u32 = 2;
/// Seen in every query while one database is mounted. It has facts, but no memory.
pub const SAYSO_OWNER_REGION: u32 = 3;

/// Whose facts or memory are meant. Make one with `sayso_of_world`, `_speaker` or `_region`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_owner {
    /// A `SAYSO_OWNER_` constant.
    pub kind: u32,
    /// The speaker or mount.
    pub handle: u64,
}

impl sayso_owner {
    #[inline]
    fn to_owner(self) -> Outcome<Owner> {
        match self.kind {
            SAYSO_OWNER_WORLD => Ok(Owner::World),
            SAYSO_OWNER_SPEAKER => Ok(Speaker::from_bits(self.handle).into()),
            SAYSO_OWNER_REGION => {
                Ok(Mount::from_bits(self.handle.try_into().map_err(|_| Error::StaleMount)?).into())
            }
            _ => Err(Fault::invalid("the owner's kind is not a SAYSO_OWNER_ constant")),
        }
    }
}

/// One thing in a memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_remembered {
    /// What is remembered.
    pub fact: sayso_fact,
    /// The id of the rule that wrote it, or 0 if the game did.
    pub rule_id: u64,
    /// When it was written.
    pub written_at: sayso_time,
    /// When it will be forgotten, or `SAYSO_NEVER`.
    pub expires_at: sayso_time,
}

/// Sets all of `facts`, or none. They last until changed, and a missing value removes its key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_facts_set(
    runtime: *mut sayso_runtime,
    owner: sayso_owner,
    facts: *const sayso_fact,
    count: usize,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.set_facts(owner.to_owner()?, fact_array(facts, count)?)?))
}

/// Removes all of an owner's facts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_facts_clear(
    runtime: *mut sayso_runtime,
    owner: sayso_owner,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.clear_facts(owner.to_owner()?)?))
}

/// Lists an owner's facts, in order of key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_facts_list(
    runtime: *const sayso_runtime,
    owner: sayso_owner,
    facts: *mut sayso_fact,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let list = List::new(facts, capacity, count)?;
        list.fill(runtime.facts(owner.to_owner()?)?.iter().copied().map(cast))
    })
}

/// Writes to memory, to expire after so long or `SAYSO_NEVER`. A missing value forgets the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_memory_set(
    runtime: *mut sayso_runtime,
    owner: sayso_owner,
    fact: sayso_fact,
    expires_after: sayso_time,
) -> sayso_status {
    write(runtime, |runtime| {
        let lasts = (expires_after != SAYSO_NEVER).then_some(expires_after);
        Ok(runtime.remember(owner.to_owner()?, cast(fact), lasts)?)
    })
}

/// Gives what is remembered under `key`: missing if it is unwritten or expired, whatever its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_memory_get(
    runtime: *const sayso_runtime,
    owner: sayso_owner,
    key: sayso_key,
    value: *mut sayso_value,
) -> sayso_status {
    read(runtime, |runtime| {
        Out::required(value)?.set(cast(runtime.recall(owner.to_owner()?, Key(key))?))
    })
}

/// As `sayso_memory_set`, for what a script calls `trust for from`. `index` is a speaker, a word or
/// a number. Each takes one of `sayso_config.marks`. It allocates, once, if no mounted database has
/// had such memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_memory_set_for(
    runtime: *mut sayso_runtime,
    owner: sayso_owner,
    index: sayso_value,
    fact: sayso_fact,
    expires_after: sayso_time,
) -> sayso_status {
    write(runtime, |runtime| {
        let (index, lasts) =
            (cast::<_, Value>(index), (expires_after != SAYSO_NEVER).then_some(expires_after));
        Ok(runtime.remember_for(owner.to_owner()?, index, cast(fact), lasts)?)
    })
}

/// As `sayso_memory_get`, for one index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_memory_get_for(
    runtime: *const sayso_runtime,
    owner: sayso_owner,
    index: sayso_value,
    key: sayso_key,
    value: *mut sayso_value,
) -> sayso_status {
    read(runtime, |runtime| {
        let (out, index) = (Out::required(value)?, cast::<_, Value>(index));
        out.set(cast(runtime.recall_for(owner.to_owner()?, index, Key(key))?))
    })
}

/// Lists all that an owner remembers, in order of key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_memory_list(
    runtime: *const sayso_runtime,
    owner: sayso_owner,
    memory: *mut sayso_remembered,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let list = List::new(memory, capacity, count)?;
        list.fill(runtime.memory(owner.to_owner()?)?.map(|remembered| sayso_remembered {
            fact: cast(remembered.fact),
            rule_id: remembered.rule_id.unwrap_or(0),
            written_at: remembered.written_at,
            expires_at: remembered.expires_at.unwrap_or(SAYSO_NEVER),
        }))
    })
}
