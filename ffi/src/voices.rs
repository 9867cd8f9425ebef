//! The voice budget, and preloading audio.

use crate::guard::{Outcome, write};
use crate::pointers::List;
use crate::types::{fact_array, optional_word};
use crate::{
    sayso_fact, sayso_mount, sayso_runtime, sayso_speaker, sayso_status, sayso_ticket, sayso_word,
};
use sayso::{LineFilter, Mount, Runtime, Speaker, Ticket, Voices, Word};

/// In place of a limit on voices: go back to what the scripts say, which may be no limit.
pub const SAYSO_VOICES_AS_WRITTEN: u32 = 0xFFFF_FFFF;

fn limit_voices(runtime: &mut Runtime, voices: Voices, limit: u32) -> Outcome {
    Ok(runtime.set_voice_limit(voices, Some(limit).filter(|&it| it != SAYSO_VOICES_AS_WRITTEN))?)
}

/// Limits how many lines play at once. A save holds the limits, and a game may set 256.
///
/// A line that would be one too many takes the voice of the weakest that is counted, if it has a
/// higher priority, or the same and is nearer to a listener: one with a limit around it. Otherwise
/// it waits if it may, or is dropped, and spends nothing. Lowering a limit cuts no line off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_voices_set_limit(
    runtime: *mut sayso_runtime,
    limit: u32,
) -> sayso_status {
    write(runtime, |runtime| limit_voices(runtime, Voices::All, limit))
}

/// The same for the lines that answer one concept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_voices_set_limit_concept(
    runtime: *mut sayso_runtime,
    concept_id: sayso_word,
    limit: u32,
) -> sayso_status {
    write(runtime, |runtime| limit_voices(runtime, Voices::Concept(Word(concept_id)), limit))
}

/// The same for the lines that a listener speaks or hears. It goes when the listener is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_voices_set_limit_around(
    runtime: *mut sayso_runtime,
    listener: sayso_speaker,
    limit: u32,
) -> sayso_status {
    write(runtime, |runtime| {
        limit_voices(runtime, Voices::Around(Speaker::from_bits(listener)), limit)
    })
}

/// Lists the id of every line that may play, once, and of some that will not. Each of these that
/// is not 0 narrows the list: the database that holds the line, the `who` of a speaker who may say
/// it, a concept that it may answer, and other facts that will hold, such as a voice type.
///
/// It takes time for each rule. Allocates a bit for each line, if more are mounted than before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_list_possible(
    runtime: *mut sayso_runtime,
    mount: sayso_mount,
    speaker_name: sayso_word,
    concept_id: sayso_word,
    facts: *const sayso_fact,
    fact_count: usize,
    line_ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    write(runtime, |runtime| {
        let (mut list, mut filter) = (List::new(line_ids, capacity, count)?, LineFilter::default());
        filter.mount = (mount != 0).then(|| Mount::from_bits(mount));
        (filter.speaker, filter.concept) = (optional_word(speaker_name), optional_word(concept_id));
        filter.facts = fact_array(facts, fact_count)?;
        runtime.find_lines(&filter, |line| list.push(line.id()))?;
        list.finish()
    })
}

/// The same for the lines that may come of one in progress: the rest of its beat, and the answers
/// to its followups and stimuli. The ticket may also be that of the cue last polled, whose line is
/// already over or is a server's. Allocates likewise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_list_after(
    runtime: *mut sayso_runtime,
    ticket: sayso_ticket,
    line_ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    write(runtime, |runtime| {
        let mut list = List::new(line_ids, capacity, count)?;
        runtime.find_lines_after(Ticket::from_bits(ticket), |line| list.push(line.id()))?;
        list.finish()
    })
}
