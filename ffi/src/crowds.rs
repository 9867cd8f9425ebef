//! Crowds: one call for many speakers.

use crate::guard::{Outcome, read, write};
use crate::matching::with_query;
use crate::pointers::{Strided, array, required, uninit_array};
use crate::status::Fault;
use crate::{
    sayso_key, sayso_query, sayso_rule, sayso_runtime, sayso_score, sayso_scratch, sayso_speaker,
    sayso_status,
};
use core::{ffi::c_void, mem::MaybeUninit};
use sayso::{Error, Key, RuleHandle, Runtime, Speaker, Value, Winner, Word};

/// The best match for one speaker of a crowd.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_winner {
    /// The best score, or 0 if no rule matches.
    pub score: sayso_score,
    /// A rule with that score, or 0. Of several, it is the first in the earliest mounted database.
    pub rule: sayso_rule,
    /// How many rules have it.
    pub count: usize,
}

/// What the items of a game's array are.
pub type sayso_column_type = u32;
/// `float`. NaN is missing.
pub const SAYSO_COLUMN_FLOAT: sayso_column_type = 0;
/// `int32_t`, as the nearest float.
pub const SAYSO_COLUMN_INT32: sayso_column_type = 1;
/// `uint8_t` or `bool`, as a number.
pub const SAYSO_COLUMN_UINT8: sayso_column_type = 2;
/// `sayso_word`. 0 is missing.
pub const SAYSO_COLUMN_WORD: sayso_column_type = 3;
/// `sayso_value`.
pub const SAYSO_COLUMN_VALUE: sayso_column_type = 4;

unsafe fn arrays<'a>(
    speakers: *const sayso_speaker,
    count: usize,
    winners: *mut sayso_winner,
) -> Outcome<(&'a [Speaker], &'a mut [MaybeUninit<sayso_winner>])> {
    // A `Speaker` is laid out as its bits, so the caller's array is read in place.
    const { assert!(size_of::<Speaker>() == size_of::<sayso_speaker>()) };
    Ok((array(speakers.cast(), count)?, uninit_array(winners, count)?))
}

#[inline(always)]
fn tell(found: impl Iterator<Item = Winner>, places: &mut [MaybeUninit<sayso_winner>]) -> Outcome {
    for (place, winner) in places.iter_mut().zip(found) {
        let rule = winner.rule().map_or(0, RuleHandle::to_bits);
        place.write(sayso_winner { score: winner.score.thousandths(), rule, count: winner.count });
    }
    Ok(())
}

/// Says which speaker it was, if the fault is a stale one.
#[cold]
fn locate(fault: Fault, runtime: &Runtime, speakers: impl IntoIterator<Item = Speaker>) -> Fault {
    let Fault::Runtime(Error::StaleSpeaker) = fault else { return fault };
    let is_stale = |speaker| runtime.speaker_id(speaker).is_err();
    speakers.into_iter().position(is_stale).map_or(fault, Fault::StaleAt)
}

/// As `sayso_match` for each of `count` speakers, into the same position of `winners`, with a
/// speaker in each SIMD lane. They all share `query`, which must name no speaker. It fails if a
/// handle is stale, and the message says which. Parked speakers are matched like the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_match_crowd(
    runtime: *mut sayso_runtime,
    query: *const sayso_query,
    speakers: *const sayso_speaker,
    count: usize,
    winners: *mut sayso_winner,
) -> sayso_status {
    write(runtime, |runtime| {
        let (speakers, winners) = arrays(speakers, count, winners)?;
        with_query(query, |query| tell(runtime.find_best_for_crowd(query, speakers)?, winners))
            .map_err(|fault| locate(fault, runtime, speakers.iter().copied()))
    })
}

/// As `sayso_match_crowd`, from any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_match_crowd_in(
    runtime: *const sayso_runtime,
    scratch: *mut sayso_scratch,
    query: *const sayso_query,
    speakers: *const sayso_speaker,
    count: usize,
    winners: *mut sayso_winner,
) -> sayso_status {
    read(runtime, |runtime| {
        let (speakers, winners) = arrays(speakers, count, winners)?;
        required(scratch)?.lend(|scratch| {
            with_query(query, |query| {
                tell(runtime.find_best_for_crowd_in(scratch, query, speakers)?, winners)
            })
            .map_err(|fault| locate(fault, runtime, speakers.iter().copied()))
        })
    })
}

/// Sets one fact of each of `count` speakers, straight from the game's own arrays. If it fails, none
/// is set. A missing value removes the key, and of two values for one speaker the later counts.
///
/// Each stride is the bytes from one item to the next, so either array may be a field of the game's
/// structs, aligned or not. With a `value_stride` of 0, all get the first value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_facts_set_column(
    runtime: *mut sayso_runtime,
    key: sayso_key,
    speakers: *const sayso_speaker,
    speaker_stride: usize,
    values: *const c_void,
    value_stride: usize,
    value_type: sayso_column_type,
    count: usize,
) -> sayso_status {
    write(runtime, |runtime: &mut Runtime| {
        let value_size = match value_type {
            SAYSO_COLUMN_UINT8 => 1,
            SAYSO_COLUMN_FLOAT | SAYSO_COLUMN_INT32 | SAYSO_COLUMN_WORD => 4,
            SAYSO_COLUMN_VALUE => size_of::<Value>(),
            _ => return Err(Fault::invalid("the column's type is not a SAYSO_COLUMN_ constant")),
        };
        let steps_over = |stride: usize, size: usize| stride.cast_signed() >= size.cast_signed();
        if count > 1 && !steps_over(speaker_stride, size_of::<sayso_speaker>()) {
            return Err(Fault::invalid("speaker_stride is less than the size of a sayso_speaker"));
        }
        if count > 1 && value_stride != 0 && !steps_over(value_stride, value_size) {
            return Err(Fault::invalid("value_stride is less than the size of a value, and not 0"));
        }
        let speakers = Strided::new(speakers.cast(), speaker_stride, count)?;
        let values = Strided::new(values, value_stride, count)?;
        // SAFETY: the caller vouches for `count` items of each array, and for the values' type.
        let item = |nth| unsafe {
            let value = match value_type {
                SAYSO_COLUMN_FLOAT => Value::number(values.get(nth)),
                SAYSO_COLUMN_INT32 => Value::number(values.get::<i32>(nth) as f32),
                SAYSO_COLUMN_UINT8 => Value::number(values.get::<u8>(nth).into()),
                SAYSO_COLUMN_WORD => Value::word(Word(values.get(nth))),
                _ => values.get(nth),
            };
            (Speaker::from_bits(speakers.get(nth)), value)
        };
        let set = runtime.set_crowd_fact(Key(key), (0..count).map(item));
        set.map_err(|error| locate(error.into(), runtime, (0..count).map(|nth| item(nth).0)))
    })
}
