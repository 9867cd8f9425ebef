//! Cues, with their payloads and listeners.

use crate::characters::Characters;
use crate::guard::{Outcome, read, write};
use crate::pointers::{GrowableOut, List, Out, growable, text};
use crate::status::Fault;
use crate::strings;
use crate::{
    SAYSO_NEVER, sayso_runtime, sayso_speaker, sayso_status, sayso_ticket, sayso_time, sayso_value,
    sayso_word,
};
use core::ffi::c_char;
use sayso::{Cue, CueKind, Error, Line, Payload, Runtime, Speaker, StopReason, Value};

/// The line will start after its predelay, so its audio can be fetched. Other lines skip this.
pub const SAYSO_CUE_CHOSEN: u32 = 1;
/// Play it.
pub const SAYSO_CUE_STARTED: u32 = 2;
/// It is over. Every line gets exactly one of these, even if it never started.
pub const SAYSO_CUE_STOPPED: u32 = 3;

/// The line reached its end.
pub const SAYSO_STOP_ENDED: u32 = 1;
/// Someone nearby cut it off.
pub const SAYSO_STOP_INTERRUPTED: u32 = 2;
/// Its speaker began another.
pub const SAYSO_STOP_REPLACED: u32 = 3;
/// Its speaker was removed or parked.
pub const SAYSO_STOP_SPEAKER_GONE: u32 = 4;
/// The game called `sayso_line_cut`.
pub const SAYSO_STOP_CUT_BY_GAME: u32 = 5;
/// The game called `sayso_line_fail`.
pub const SAYSO_STOP_AUDIO_FAILED: u32 = 6;
/// It was unmounted before the game could be told to play it.
pub const SAYSO_STOP_UNMOUNTED: u32 = 7;
/// A limit on voices gave its voice to a line that has a higher priority or is nearer.
pub const SAYSO_STOP_VOICE_STOLEN: u32 = 8;

/// News of a line. Its strings are "" once the line's database is unmounted.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_cue {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// A `SAYSO_CUE_` constant.
    pub kind: u32,
    /// For `SAYSO_CUE_STOPPED`, a `SAYSO_STOP_` constant. Otherwise 0.
    pub stop_reason: u32,
    /// When it happened.
    pub time: sayso_time,
    /// What to give `sayso_line_end` and the like.
    pub ticket: sayso_ticket,
    /// Who speaks. It is stale if the speaker has been removed.
    pub speaker: sayso_speaker,
    /// The speaker's lasting id.
    pub speaker_id: u64,
    /// The name that the speaker was added with.
    pub speaker_name: sayso_word,
    /// The concept that the line answers.
    pub concept_id: sayso_word,
    /// The id of the rule that won, the same in every build and on every machine.
    pub rule_id: u64,
    /// The line's id, likewise.
    pub line_id: u64,
    /// How long the line says it lasts, or `SAYSO_NEVER` if it does not say.
    pub duration: sayso_time,
    /// The rule's name.
    pub rule_name: *const c_char,
    /// The line's id as written.
    pub line_name: *const c_char,
    /// The words that are spoken, as they are written. `sayso_cue_text` fills in their values.
    pub text: *const c_char,
    /// The line's priority: its rule's, its concept's, or that of the line that it answers.
    pub priority: i32,
    /// Unused. It keeps the struct free of padding, so that it can grow.
    pub reserved: u32,
}

impl From<Cue<'_>> for sayso_cue {
    #[inline(always)]
    fn from(cue: Cue<'_>) -> Self {
        let (kind, stop_reason) = match cue.kind() {
            CueKind::Started => (SAYSO_CUE_STARTED, 0),
            CueKind::Stopped(reason) => (SAYSO_CUE_STOPPED, stop_reason(reason)),
            _ => (SAYSO_CUE_CHOSEN, 0),
        };
        let line = cue.line();
        Self {
            size: 0,
            kind,
            stop_reason,
            time: cue.time(),
            ticket: cue.ticket().to_bits(),
            speaker: cue.speaker().to_bits(),
            speaker_id: cue.speaker_id(),
            speaker_name: cue.speaker().name().0,
            concept_id: cue.concept().0,
            rule_id: cue.rule_id(),
            line_id: cue.line_id(),
            duration: line.and_then(Line::duration).unwrap_or(SAYSO_NEVER),
            rule_name: strings::rule_name(cue.rule()),
            line_name: strings::line_name(line),
            text: strings::line_text(line),
            priority: cue.priority(),
            reserved: 0,
        }
    }
}

#[inline(never)]
fn give(out: &GrowableOut<sayso_cue>, cue: Cue<'_>) -> Outcome {
    out.set(cue.into())
}

fn stop_reason(reason: StopReason) -> u32 {
    match reason {
        StopReason::Ended => SAYSO_STOP_ENDED,
        StopReason::Replaced => SAYSO_STOP_REPLACED,
        StopReason::SpeakerGone => SAYSO_STOP_SPEAKER_GONE,
        StopReason::CutByGame => SAYSO_STOP_CUT_BY_GAME,
        StopReason::AudioFailed => SAYSO_STOP_AUDIO_FAILED,
        StopReason::Unmounted => SAYSO_STOP_UNMOUNTED,
        StopReason::VoiceStolen => SAYSO_STOP_VOICE_STOLEN,
        _ => SAYSO_STOP_INTERRUPTED,
    }
}

/// One field of a line's payload.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_field {
    /// Its name.
    pub name: *const c_char,
    /// Its text, or null if it holds a value.
    pub text: *const c_char,
    /// A number, or a fact's value when the line was chosen. Missing if it holds text.
    pub value: sayso_value,
}

impl From<(&str, Payload<'_>)> for sayso_field {
    fn from(field: (&str, Payload<'_>)) -> Self {
        let value = if let Payload::Value(value) = field.1 { value } else { Value::MISSING };
        let (name, text) = strings::field(field);
        Self { name, text, value: bytemuck::cast(value) }
    }
}

/// Someone who hears a line.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_listener {
    /// Who hears it.
    pub speaker: sayso_speaker,
    /// Their lasting id.
    pub speaker_id: u64,
    /// What they call the one who speaks it, for subtitles.
    pub knows_as: *const c_char,
}

/// The runtime's own record of a cue that it gave out.
unsafe fn recall(runtime: &Runtime, cue: *const sayso_cue) -> Outcome<Cue<'_>> {
    let cue = growable(cue)?;
    let is_meant = |found: &Cue<'_>| found.ticket().to_bits() == cue.ticket;
    let in_progress = || runtime.current_line(Speaker::from_bits(cue.speaker)).ok().flatten();
    let found = runtime.last_cue().filter(is_meant).or_else(|| in_progress().filter(is_meant));
    Ok(found.ok_or(Error::StaleTicket)?)
}

/// Takes the oldest cue, or gives `SAYSO_NONE`. After each `sayso_advance`, call it until it does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_poll(
    runtime: *mut sayso_runtime,
    cue: *mut sayso_cue,
) -> sayso_status {
    write(runtime, |runtime| {
        let out = GrowableOut::new(cue)?;
        runtime.poll().map_or(Err(Fault::NONE), |cue| give(&out, cue))
    })
}

/// Gives the line that a speaker is saying or about to say, with the time of its start, or
/// `SAYSO_NONE`. After a load, this tells the game what to play again. A line whose cue was not
/// polled before the save is polled as well, so poll before saving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_current_line(
    runtime: *const sayso_runtime,
    speaker: sayso_speaker,
    cue: *mut sayso_cue,
) -> sayso_status {
    read(runtime, |runtime| {
        let out = GrowableOut::new(cue)?;
        give(&out, runtime.current_line(Speaker::from_bits(speaker))?.ok_or(Fault::NONE)?)
    })
}

/// Gives one field of a cue's payload, or `SAYSO_NONE`. The cue must be the last one polled, or
/// its line still in progress.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_field(
    runtime: *const sayso_runtime,
    cue: *const sayso_cue,
    name: *const c_char,
    field: *mut sayso_field,
) -> sayso_status {
    read(runtime, |runtime| {
        let (out, name) = (Out::required(field)?, text(name)?);
        let found =
            recall(runtime, cue)?.payload().find(|field| field.0.eq_ignore_ascii_case(name));
        out.set(found.ok_or(Fault::NONE)?.into())
    })
}

/// Writes a cue's text, with any values filled in, on the same terms. If it does not all fit, it is
/// cut between two characters, and `count` is the capacity that it needs. Allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_text(
    runtime: *const sayso_runtime,
    cue: *const sayso_cue,
    text: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        Characters::new(text, capacity, count)?.fill(&recall(runtime, cue)?.filled_text())
    })
}

/// Lists the fields of a cue's payload, on the same terms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_payload(
    runtime: *const sayso_runtime,
    cue: *const sayso_cue,
    fields: *mut sayso_field,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        List::new(fields, capacity, count)?.fill(recall(runtime, cue)?.payload().map(Into::into))
    })
}

/// Gives the name of the database that holds a cue's line, on the same terms, or `SAYSO_NONE` if it
/// is unmounted. With the line's id, it tells a client which line to play where two share that id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_database(
    runtime: *const sayso_runtime,
    cue: *const sayso_cue,
    name: *mut *const c_char,
) -> sayso_status {
    read(runtime, |runtime| {
        let (out, line) = (Out::required(name)?, recall(runtime, cue)?.line());
        out.set(strings::database_name(line.ok_or(Fault::NONE)?.database()))
    })
}

/// Lists who heard a line start. Only a `SAYSO_CUE_STARTED` that was the last cue polled has any,
/// and only if `sayso_config.listeners` gives them room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_listeners(
    runtime: *const sayso_runtime,
    cue: *const sayso_cue,
    listeners: *mut sayso_listener,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let list = List::new(listeners, capacity, count)?;
        list.fill(recall(runtime, cue)?.listeners().map(|listener| sayso_listener {
            speaker: listener.speaker.to_bits(),
            speaker_id: listener.speaker_id,
            knows_as: strings::knows_as(&listener),
        }))
    })
}
