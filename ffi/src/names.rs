//! Keys and words.

use crate::guard::{Outcome, read, write};
use crate::pointers::{List, Out, text, text_bytes};
use crate::status::Fault;
use crate::strings;
use crate::{sayso_key, sayso_runtime, sayso_status, sayso_value, sayso_word};
use core::ffi::c_char;
use sayso::{Key, Word};
use sayso_kernel::names::Table;

/// A name that is found is UTF-8, so only one that is not needs checking.
#[inline(always)]
unsafe fn find(table: &Table, name: *const c_char) -> Outcome<Option<u32>> {
    match table.find_bytes(text_bytes(name)?) {
        None => text(name).map(|_| None),
        found => Ok(found),
    }
}

/// Gives a key's id, whether or not any database knows it yet. Names ignore ASCII case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_key_get(
    runtime: *mut sayso_runtime,
    name: *const c_char,
    key: *mut sayso_key,
) -> sayso_status {
    write(runtime, |runtime| {
        let out = Out::required(key)?;
        match runtime.name_tables().keys.find_bytes(text_bytes(name)?) {
            Some(id) if *name != 0 => out.set(id),
            _ => out.set(runtime.key(text(name)?)?.0),
        }
    })
}

/// Gives the id of a key that the game or a database has named before, or `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_key_find(
    runtime: *const sayso_runtime,
    name: *const c_char,
    key: *mut sayso_key,
) -> sayso_status {
    read(runtime, |runtime| {
        Out::required(key)?.set(find(&runtime.name_tables().keys, name)?.ok_or(Fault::NONE)?)
    })
}

/// Gives a key's name, as it was first spelled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_key_name(
    runtime: *const sayso_runtime,
    key: sayso_key,
    name: *mut *const c_char,
) -> sayso_status {
    read(runtime, |runtime| Out::required(name)?.set(strings::key_name(runtime, Key(key))?))
}

/// Lists every key named so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_key_list(
    runtime: *const sayso_runtime,
    keys: *mut sayso_key,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| List::new(keys, capacity, count)?.fill(runtime.keys().map(|key| key.0)))
}

/// Gives a word's id, whether or not any database knows it yet. Words ignore ASCII case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_word_get(
    runtime: *mut sayso_runtime,
    name: *const c_char,
    word: *mut sayso_word,
) -> sayso_status {
    write(runtime, |runtime| {
        let out = Out::required(word)?;
        match runtime.name_tables().words.find_bytes(text_bytes(name)?) {
            Some(id) if *name != 0 => out.set(id),
            _ => out.set(runtime.word(text(name)?)?.0),
        }
    })
}

/// Gives the id of a word that the game or a database has named before, or `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_word_find(
    runtime: *const sayso_runtime,
    name: *const c_char,
    word: *mut sayso_word,
) -> sayso_status {
    read(runtime, |runtime| {
        Out::required(word)?.set(find(&runtime.name_tables().words, name)?.ok_or(Fault::NONE)?)
    })
}

/// Gives a word, as it was first spelled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_word_name(
    runtime: *const sayso_runtime,
    word: sayso_word,
    name: *mut *const c_char,
) -> sayso_status {
    read(runtime, |runtime| Out::required(name)?.set(strings::word_name(runtime, Word(word))?))
}

/// Lists every word named so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_word_list(
    runtime: *const sayso_runtime,
    words: *mut sayso_word,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        List::new(words, capacity, count)?.fill(runtime.words().map(|word| word.0))
    })
}

/// Gives the value that text stands for: missing if it is empty, a number if all of it is a
/// decimal, and otherwise a word.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_value_parse(
    runtime: *mut sayso_runtime,
    written: *const c_char,
    value: *mut sayso_value,
) -> sayso_status {
    write(runtime, |runtime| {
        let out = Out::required(value)?;
        out.set(bytemuck::cast(match runtime.find_value(text_bytes(written)?) {
            Some(value) => value,
            None => runtime.value(text(written)?)?,
        }))
    })
}

/// Lists every concept that some rule is written for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_concept_list(
    runtime: *const sayso_runtime,
    concepts: *mut sayso_word,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        List::new(concepts, capacity, count)?.fill(runtime.concepts().map(|word| word.0))
    })
}

/// Lists every key that can matter when a concept is raised, in rising order, so that the game need
/// compute no others. Keys that only a game-defined test reads are not known. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_concept_keys(
    runtime: *const sayso_runtime,
    concept_id: sayso_word,
    keys: *mut sayso_key,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let list = List::new(keys, capacity, count)?;
        list.fill(runtime.try_keys_read_by(Word(concept_id))?.iter().map(|key| key.0))
    })
}
