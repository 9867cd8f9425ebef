//! Group behaviours: the stage and its performances. It needs `SAYSO_FEATURE_AGENTS`.
#![cfg_attr(not(feature = "agents"), allow(unused_imports, unused_variables))]

use crate::actors::if_built;
use crate::pointers::{GrowableOut, List, Out, array, growable, growable_or_default, text};
use crate::status::Fault;
use crate::types::fact_array;
use crate::{
    sayso_buffer, sayso_fact, sayso_field, sayso_runtime, sayso_speaker, sayso_status, sayso_time,
    sayso_word,
};
use core::ffi::c_char;
use sayso::Speaker;

#[cfg(feature = "agents")]
mod enabled;
#[cfg(feature = "agents")]
use enabled::*;

/// A strategy that is under way. It is never 0, and stays good through a save, a load and a reload.
pub type sayso_performance = u64;

/// The first cue of a performance.
pub const SAYSO_STAGE_CUE_PERFORMANCE_BEGAN: u32 = 0;
/// Its last.
pub const SAYSO_STAGE_CUE_PERFORMANCE_ENDED: u32 = 1;
/// A behaviour fills a block or a branch.
pub const SAYSO_STAGE_CUE_BEHAVIOUR_BEGAN: u32 = 2;
/// It is over.
pub const SAYSO_STAGE_CUE_BEHAVIOUR_ENDED: u32 = 3;
/// Do it. Each round of a loop starts anew, and so does what comes back after a branch.
pub const SAYSO_STAGE_CUE_ACTION_STARTED: u32 = 4;
/// Stop doing it. Each start gets exactly one of these.
pub const SAYSO_STAGE_CUE_ACTION_ENDED: u32 = 5;
/// An event's branch was not taken.
pub const SAYSO_STAGE_CUE_EVENT_IGNORED: u32 = 6;

/// An action of the game's. It lasts until `sayso_stage_end_action`.
pub const SAYSO_STAGE_ACTION_DO: u32 = 1;
/// A clip for the game to play. It ends by itself.
pub const SAYSO_STAGE_ACTION_PLAY: u32 = 2;
/// A concept is raised. The line comes from `sayso_poll`.
pub const SAYSO_STAGE_ACTION_SAY: u32 = 3;
/// A pause.
pub const SAYSO_STAGE_ACTION_WAIT: u32 = 4;
/// A write to memory.
pub const SAYSO_STAGE_ACTION_REMEMBER: u32 = 5;

/// It ran its course. For an event: its branch has begun.
pub const SAYSO_STAGE_REASON_COMPLETE: u32 = 0;
/// A branch halted it.
pub const SAYSO_STAGE_REASON_HALTED: u32 = 1;
/// Its participant has gone. For a performance, all have.
pub const SAYSO_STAGE_REASON_GONE: u32 = 2;
/// The game stopped the performance.
pub const SAYSO_STAGE_REASON_STOPPED: u32 = 3;
/// An outro ended the performance, or is under way.
pub const SAYSO_STAGE_REASON_OUTRO: u32 = 4;
/// The strategy, or a category that it needs, is no longer mounted.
pub const SAYSO_STAGE_REASON_UNMOUNTED: u32 = 5;
/// No rule answered, or the speaker was not free in time.
pub const SAYSO_STAGE_REASON_SILENT: u32 = 6;
/// What is under way locks the event's branch out.
pub const SAYSO_STAGE_REASON_LOCKED_OUT: u32 = 7;
/// As many branches are under way as may be.
pub const SAYSO_STAGE_REASON_TOO_DEEP: u32 = 8;
/// An earlier event is still held.
pub const SAYSO_STAGE_REASON_BUSY: u32 = 9;
/// The strategy has no branch for the event.
pub const SAYSO_STAGE_REASON_NO_BRANCH: u32 = 10;
/// The event waits for an uninterruptible action to end, or for room in the cues.
pub const SAYSO_STAGE_REASON_HELD: u32 = 11;

/// How much room a stage reserves.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_stage_config {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// How many may be under way at once: 16 by default, and 4,096 at most.
    pub performances: u32,
    /// How many cues may wait to be polled: 256 by default, and 65,536 at most.
    pub cues: u32,
}

impl Default for sayso_stage_config {
    fn default() -> Self {
        #[cfg(feature = "agents")]
        let sayso_agents::stage::Config { performances, cues, .. } = Default::default();
        #[cfg(not(feature = "agents"))]
        let (performances, cues) = (0, 0);
        Self { size: size_of::<Self>(), performances, cues }
    }
}

/// News of a performance. A name is "" where the kind of cue has none. Its strings last until the
/// stage next catches up with a mount, unmount or reload, or until a load.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_stage_cue {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// From `SAYSO_STAGE_CUE_PERFORMANCE_BEGAN` to `SAYSO_STAGE_CUE_EVENT_IGNORED`.
    pub kind: u32,
    /// Why it ended or was ignored: from `SAYSO_STAGE_REASON_COMPLETE` on.
    pub reason: u32,
    /// When it happened, which may be before the end of the frame.
    pub time: sayso_time,
    /// Where.
    pub performance: sayso_performance,
    /// What to give `sayso_stage_end_action`, or 0.
    pub ticket: u64,
    /// Whose action it is, or 0 if there is none or they have been removed.
    pub speaker: sayso_speaker,
    /// Their lasting id.
    pub speaker_id: u64,
    /// How much of the action had been played before a branch, if it resumes.
    pub offset: sayso_time,
    /// What is being performed.
    pub strategy: *const c_char,
    /// The block or the branch.
    pub block: *const c_char,
    /// What fills it.
    pub behaviour: *const c_char,
    /// The action's track.
    pub role: *const c_char,
    /// The game's action, the clip, the concept, or the first key that is written.
    pub name: *const c_char,
    /// From `SAYSO_STAGE_ACTION_DO` to `SAYSO_STAGE_ACTION_REMEMBER`, or 0.
    pub action: u32,
    /// 1 if the clip does not start from the character's pose, so the game must blend.
    pub blends: u32,
}

/// Fills in the default settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_config_default(
    config: *mut sayso_stage_config,
) -> sayso_status {
    if_built!(crate::guard::call(|| GrowableOut::new(config)?.set(Default::default())))
}

/// Gives the runtime a stage, once. A null `config` gives the defaults. From then on saves, loads and
/// logs take it in; before, a save that has a stage is refused. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_start(
    runtime: *mut sayso_runtime,
    config: *const sayso_stage_config,
) -> sayso_status {
    if_built!(crate::libraries::write_with(runtime, |runtime, libraries| {
        let config = growable_or_default(config)?;
        libraries.stage.start(|| new_stage(runtime, config))
    }))
}

/// Brings every performance up to the runtime's clock. Call it after each `sayso_advance`, and then
/// poll. If the cues fill up, it gives `SAYSO_ERROR_FULL` and loses nothing: poll, and call it again.
/// Like each call that changes the stage, it allocates only to catch up with a mount.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_update(runtime: *mut sayso_runtime) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| Ok(stage.update(runtime)?)))
}

/// Takes the stage's oldest cue, or gives `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_poll(
    runtime: *mut sayso_runtime,
    cue: *mut sayso_stage_cue,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| {
        let out = GrowableOut::new(cue)?;
        out.set(describe(stage.poll().ok_or(Fault::NONE)?, runtime))
    }))
}

/// Lists the fields of an action's payload. A `{role}` is a value that holds its speaker. The cue must
/// be the last one polled, or its action still running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_cue_payload(
    runtime: *const sayso_runtime,
    cue: *const sayso_stage_cue,
    fields: *mut sayso_field,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_stage(runtime, |stage, runtime| {
        let list = List::new(fields, capacity, count)?;
        list.fill(recall(stage, growable(cue)?)?.payload().map(|it| describe_field(it, runtime)))
    }))
}

/// Reports that an action of the game's is over. A clip or a pause may be ended early this way. A
/// ticket whose action has ended is stale, and does no harm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_end_action(
    runtime: *mut sayso_runtime,
    ticket: u64,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| Ok(
        stage.end_action(runtime, ActionTicket::from_bits(ticket))?
    )))
}

/// Takes a speaker out of its performance, if it is in one. One that is removed leaves by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_leave(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| Ok(
        stage.leave(runtime, Speaker::from_bits(speaker))?
    )))
}

/// Has the stage keep why it chose each behaviour, for `sayso_performance_explain`. That allocates at
/// each choice, so it starts off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_stage_set_explaining(
    runtime: *mut sayso_runtime,
    on: bool,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, _| {
        stage.set_explaining(on);
        Ok(())
    }))
}

/// Begins a strategy, with a speaker for each of its roles, in their order. A speaker takes part in
/// one performance at a time. `performance` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_performance_start(
    runtime: *mut sayso_runtime,
    strategy: *const c_char,
    cast: *const sayso_speaker,
    cast_count: usize,
    performance: *mut sayso_performance,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| {
        let out = Out::optional(performance)?.emptied();
        out.set(start(stage, runtime, text(strategy)?, array(cast, cast_count)?)?.to_bits())
    }))
}

/// Tells a performance of an event, whose facts the branch's specialisations see. `outcome` may be
/// null. It gets `SAYSO_STAGE_REASON_COMPLETE`, `SAYSO_STAGE_REASON_HELD`, or why the event was ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_performance_event(
    runtime: *mut sayso_runtime,
    performance: sayso_performance,
    concept_id: sayso_word,
    facts: *const sayso_fact,
    fact_count: usize,
    outcome: *mut u32,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| {
        let (out, facts) = (Out::optional(outcome)?, fact_array(facts, fact_count)?);
        let performance = Performance::from_bits(performance);
        out.set(outcome_code(stage.event(runtime, performance, sayso::Word(concept_id), facts)?))
    }))
}

/// Ends a performance where it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_performance_stop(
    runtime: *mut sayso_runtime,
    performance: sayso_performance,
) -> sayso_status {
    if_built!(write_stage(runtime, |stage, runtime| Ok(
        stage.stop(runtime, Performance::from_bits(performance))?
    )))
}

/// Gives the performance that a speaker takes part in, or `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_speaker_performance(
    runtime: *const sayso_runtime,
    speaker: sayso_speaker,
    performance: *mut sayso_performance,
) -> sayso_status {
    if_built!(read_stage(runtime, |stage, runtime| {
        let out = Out::required(performance)?.emptied();
        let id = runtime.speaker_id(Speaker::from_bits(speaker))?;
        out.set(stage.performance_of(id).ok_or(Fault::NONE)?.to_bits())
    }))
}

/// Gives the `nth` of the actions under way as the cue of its start, or `SAYSO_NONE`. After a load,
/// this tells the game what to play again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_performance_action(
    runtime: *const sayso_runtime,
    performance: sayso_performance,
    nth: usize,
    cue: *mut sayso_stage_cue,
) -> sayso_status {
    if_built!(read_stage(runtime, |stage, runtime| {
        let out = GrowableOut::new(cue)?;
        let found = stage.running(Performance::from_bits(performance)).nth(nth);
        out.set(describe(found.ok_or(Fault::NONE)?, runtime))
    }))
}

/// Says what each block and action is doing or waiting for, and then any choices that were kept, as
/// lines of text. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_performance_explain(
    runtime: *const sayso_runtime,
    performance: sayso_performance,
    explanation: *mut sayso_buffer,
) -> sayso_status {
    if_built!(read_stage(runtime, |stage, runtime| {
        let out = Out::required(explanation)?.emptied();
        out.set(explain(stage, runtime, Performance::from_bits(performance))?)
    }))
}
