//! Making facts and owners, and reading values.
//!
//! C and C++ get these inline, from `header/inline.h`. They are exported for other languages.

use crate::facts::{SAYSO_OWNER_REGION, SAYSO_OWNER_SPEAKER, SAYSO_OWNER_WORLD, sayso_owner};
use crate::types::{sayso_fact, sayso_key, sayso_mount, sayso_speaker, sayso_value, sayso_word};

/// A fact that holds a number. NaN makes it missing.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_fact_number(key: sayso_key, number: f32) -> sayso_fact {
    sayso_fact { key, value: sayso_value { word: 0, bits: number.to_bits() } }
}

/// A fact with no value. In a query, it leaves the key to the layers below.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_fact_missing(key: sayso_key) -> sayso_fact {
    sayso_fact { key, value: sayso_value { word: 0, bits: 0x7FC0_0000 } }
}

/// A fact that holds a word. Word 0 makes it missing.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_fact_word(key: sayso_key, word: sayso_word) -> sayso_fact {
    let value = sayso_value { word, bits: 0 };
    if word == 0 { sayso_fact_missing(key) } else { sayso_fact { key, value } }
}

/// A fact that is tested as the speaker's name, and by which followups find that very speaker.
/// Speaker 0 makes it missing.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_fact_speaker(key: sayso_key, speaker: sayso_speaker) -> sayso_fact {
    let value = sayso_value { word: speaker as u32, bits: (speaker >> 32) as u32 };
    if speaker == 0 { sayso_fact_missing(key) } else { sayso_fact { key, value } }
}

/// Whether a value is missing.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_value_is_missing(value: sayso_value) -> bool {
    value.word == 0 && f32::from_bits(value.bits).is_nan()
}

/// The number that a value holds, or `otherwise`.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_value_number(value: sayso_value, otherwise: f32) -> f32 {
    let is_number = value.word == 0 && !sayso_value_is_missing(value);
    if is_number { f32::from_bits(value.bits) } else { otherwise }
}

/// The speaker that a value holds, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_value_speaker(value: sayso_value) -> sayso_speaker {
    let is_speaker = value.word != 0 && value.bits != 0;
    if is_speaker { u64::from(value.bits) << 32 | u64::from(value.word) } else { 0 }
}

/// The world, as an owner of facts and memory.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_of_world() -> sayso_owner {
    sayso_owner { kind: SAYSO_OWNER_WORLD, handle: 0 }
}

/// A speaker, as an owner of facts and memory.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_of_speaker(speaker: sayso_speaker) -> sayso_owner {
    sayso_owner { kind: SAYSO_OWNER_SPEAKER, handle: speaker }
}

/// A mounted database, as an owner of facts.
#[unsafe(no_mangle)]
pub extern "C" fn sayso_of_region(mount: sayso_mount) -> sayso_owner {
    sayso_owner { kind: SAYSO_OWNER_REGION, handle: mount.into() }
}
