//! Conversations, scenes and stimuli.

use crate::guard::{Outcome, read, write};
use crate::pointers::{List, Out, array};
use crate::types::{fact_array, optional_word};
use crate::{
    sayso_conversation, sayso_fact, sayso_runtime, sayso_speaker, sayso_status, sayso_word,
};
use sayso::{Conversation, Speaker, Word};

/// A conversation that a speaker is in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_membership {
    /// Which conversation.
    pub conversation: sayso_conversation,
    /// Its name.
    pub name: sayso_word,
}

/// A `Speaker` is laid out as its bits, and any bits make one.
unsafe fn speaker_array<'a>(first: *const sayso_speaker, count: usize) -> Outcome<&'a [Speaker]> {
    const { assert!(size_of::<Speaker>() == size_of::<sayso_speaker>()) };
    array(first.cast(), count)
}

/// Begins a conversation. Until it ends or a member begins another, only its members hear that
/// member's lines, wherever they are. Rules see its name as the fact `conversation`. Unless `scene`
/// is 0, it ends when that open scene closes. `conversation` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_conversation_begin(
    runtime: *mut sayso_runtime,
    name: sayso_word,
    members: *const sayso_speaker,
    member_count: usize,
    scene: sayso_word,
    conversation: *mut sayso_conversation,
) -> sayso_status {
    write(runtime, |runtime| {
        let (out, members) = (Out::optional(conversation)?, speaker_array(members, member_count)?);
        out.emptied()
            .set(runtime.begin_conversation(Word(name), members, optional_word(scene))?.to_bits())
    })
}

/// Ends a conversation. Its members go back to their latest that has not ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_conversation_end(
    runtime: *mut sayso_runtime,
    conversation: sayso_conversation,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.end_conversation(Conversation::from_bits(conversation))?))
}

/// Lists a speaker's conversations, latest first. The first is the one that counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_conversations(
    runtime: *const sayso_runtime,
    speaker: sayso_speaker,
    memberships: *mut sayso_membership,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let list = List::new(memberships, capacity, count)?;
        let found = runtime.conversations_of(Speaker::from_bits(speaker))?;
        list.fill(
            found.map(|(it, name)| sayso_membership { conversation: it.to_bits(), name: name.0 }),
        )
    })
}

/// Opens a scene. While it is open, the fact `scene.NAME` is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_scene_open(
    runtime: *mut sayso_runtime,
    scene: sayso_word,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.open_scene(Word(scene))?))
}

/// Closes a scene, and ends the conversations that it owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_scene_close(
    runtime: *mut sayso_runtime,
    scene: sayso_word,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.close_scene(Word(scene))?))
}

/// Lets `perceivers`, and nobody else, notice something. The concept is raised on each after its
/// own delay, and interrupts unless it declares otherwise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stimulate(
    runtime: *mut sayso_runtime,
    concept_id: sayso_word,
    facts: *const sayso_fact,
    fact_count: usize,
    perceivers: *const sayso_speaker,
    perceiver_count: usize,
) -> sayso_status {
    write(runtime, |runtime| {
        let perceivers = speaker_array(perceivers, perceiver_count)?;
        Ok(runtime.stimulate(Word(concept_id), fact_array(facts, fact_count)?, perceivers)?)
    })
}

/// Reports that a speaker could react now, as between two animations. The next `sayso_advance`
/// raises the stimuli that it is holding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_report_safe_moment(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.report_safe_moment(Speaker::from_bits(speaker))?))
}

/// Gives up the interrupted talks that a speaker began or can hear, so that none resumes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_abandon_talk(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.abandon_talk(Speaker::from_bits(speaker))?))
}
