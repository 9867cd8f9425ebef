//! The action stack: actors. It needs `SAYSO_FEATURE_AGENTS`.
#![cfg_attr(not(feature = "agents"), allow(unused_imports, unused_variables))]

use crate::pointers::{GrowableOut, List, Out, growable, growable_or_default, required, text};
use crate::{
    sayso_action, sayso_action_class, sayso_action_event, sayso_request, sayso_runtime,
    sayso_speaker, sayso_status, sayso_time, sayso_value,
};
use core::ffi::c_char;
use sayso::Speaker;

#[cfg(feature = "agents")]
mod callbacks;
#[cfg(feature = "agents")]
mod convert;
#[cfg(feature = "agents")]
mod enabled;
#[cfg(feature = "agents")]
pub(crate) use enabled::send_if_actor;
#[cfg(feature = "agents")]
use {callbacks::Event, convert::*, enabled::*};

/// An export's body, which a build without agents leaves out.
macro_rules! if_built {
    ($body:expr) => {{
        #[cfg(feature = "agents")]
        return $body;
        #[cfg(not(feature = "agents"))]
        $crate::guard::call(|| Err($crate::status::Fault::Lacks("agents; turn on SAYSO_AGENTS")))
    }};
}
pub(crate) use if_built;

/// The room that the action stack reserves, once.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_actions_config {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Speakers that have behaviours.
    pub actors: u32,
    /// Behaviours of each actor.
    pub behaviours: u32,
    /// Actions of all actors together, with those that are buried and children.
    pub actions: u32,
    /// Actions in any one stack.
    pub depth: u32,
    /// Events that follow from one event, or from one actor's update.
    pub events: u32,
    /// Transitions that each actor remembers.
    pub history: u32,
    /// Starts and resumes in one update of one behaviour. More are taken to be endless.
    pub transitions: u32,
    /// 0.
    pub reserved: u32,
}

impl Default for sayso_actions_config {
    fn default() -> Self {
        #[cfg(feature = "agents")]
        return describe_config(Default::default());
        #[cfg(not(feature = "agents"))]
        // SAFETY: its fields are numbers.
        unsafe {
            core::mem::zeroed()
        }
    }
}

/// An action that has not started.
pub const SAYSO_ACTION_WAITING: u32 = 0;
/// One that is updated.
pub const SAYSO_ACTION_RUNNING: u32 = 1;
/// One that is buried, or whose parent is.
pub const SAYSO_ACTION_SUSPENDED: u32 = 2;

/// One action of an actor.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_action_frame {
    /// The name of its behaviour.
    pub behaviour: [c_char; 32],
    /// Its own.
    pub action: [c_char; 32],
    /// How many parents it has.
    pub level: u32,
    /// `SAYSO_ACTION_WAITING`, `_RUNNING` or `_SUSPENDED`.
    pub status: u32,
    /// When it started, or began to wait.
    pub since: sayso_time,
}

/// A transition that was made.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_action_record {
    /// When.
    pub time: sayso_time,
    /// In which behaviour.
    pub behaviour: [c_char; 32],
    /// Whose result it was.
    pub action: [c_char; 32],
    /// The action that it led to, or "".
    pub next: [c_char; 32],
    /// The reason that was given.
    pub reason: [c_char; 64],
    /// `SAYSO_TRANSITION_BEGIN`, `_CHANGE_TO`, `_SUSPEND_FOR`, `_DONE` or `_STOPPED`.
    pub kind: u32,
}

/// The answer to a query, and who gave it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_query_answer {
    /// Yes is the number 1, and no is 0. It is missing if there is no answer.
    pub value: sayso_value,
    /// The identity of the rule that gave it, or 0. `sayso_request_explain` says why that won.
    pub rule_id: u64,
    /// The behaviour that gave it, or "".
    pub behaviour: [c_char; 32],
    /// Its action that did, or "".
    pub action: [c_char; 32],
}

/// Fills in the default settings: 64 actors and 512 actions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actions_config_default(
    config: *mut sayso_actions_config,
) -> sayso_status {
    if_built!(crate::guard::call(|| GrowableOut::new(config)?.set(Default::default())))
}

/// Gives the runtime an action stack, once. A null `config` gives the defaults. From then on saves,
/// loads and logs take it in; before, a save that has actions is refused. Like destroying the
/// runtime, a load replaces actions without ending them. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actions_start(
    runtime: *mut sayso_runtime,
    config: *const sayso_actions_config,
) -> sayso_status {
    if_built!(crate::libraries::write_with(runtime, |_, libraries| {
        start(&mut libraries.actions, to_config(growable_or_default(config)?)?)
    }))
}

/// Adds a kind of action. Register them all before a load, which loses those that it does not know.
/// Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_register(
    runtime: *mut sayso_runtime,
    action_class: *const sayso_action_class,
) -> sayso_status {
    if_built!(crate::libraries::write_with(runtime, |_, libraries| {
        register(&libraries.actions, growable(action_class)?)
    }))
}

/// Updates every actor that is not parked, in the order they were added. Call it after `sayso_advance`.
///
/// A transition that makes no sense, or that there is no room for, is not made, and gives a notice.
/// The rest of the update happens, and an error is returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actions_update(runtime: *mut sayso_runtime) -> sayso_status {
    if_built!(write_actions(runtime, |actions, game| actions.update(game).map_err(fault)))
}

/// Updates one actor, for a game that spreads them over frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_update(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
) -> sayso_status {
    if_built!(write_actions(runtime, |actions, game| {
        actions.update_actor(game, Speaker::from_bits(speaker)).map_err(fault)
    }))
}

/// Gives a speaker a behaviour, which runs beside its others. Its name takes 1 to 31 bytes. `first`
/// starts in the next update. A behaviour whose last action is done can be added again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_add(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
    behaviour: *const c_char,
    first: sayso_action,
) -> sayso_status {
    if_built!(write_actions(runtime, |actions, game| {
        let first = game.instance(&first).map_err(crate::status::Fault::invalid)?;
        let speaker = Speaker::from_bits(speaker);
        actions.add(game.runtime(), speaker, text(behaviour)?, first).map_err(fault)
    }))
}

/// Ends all of an actor's actions, and forgets it. The speaker stays. If the speaker is removed
/// instead, the next update does this. From inside an action, the ends come once the update, event
/// or query in hand is over, and the actor gets no other callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_remove(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
) -> sayso_status {
    if_built!(write_actions(runtime, |actions, game| {
        actions.remove(game, Speaker::from_bits(speaker)).map_err(fault)
    }))
}

/// Offers an event to each of the actor's behaviours: to the innermost child, then to the actions
/// that it has buried, then to its parent, until one responds. From inside an action, it arrives
/// once the update, event or query in hand is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_send(
    runtime: *mut sayso_runtime,
    speaker: sayso_speaker,
    event: *const sayso_action_event,
) -> sayso_status {
    if_built!(write_actions(runtime, |actions, game| {
        let event = Event::copy_of(required(event)?)?;
        actions.send(game, Speaker::from_bits(speaker), event).map_err(fault)
    }))
}

/// Asks the speaker's actions in that same order, one behaviour after another, and then the rules.
/// Actions that are in a callback are passed over. `SAYSO_NONE` if nobody answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_ask(
    runtime: *mut sayso_runtime,
    query: *const sayso_request,
    answer: *mut sayso_query_answer,
) -> sayso_status {
    if_built!(write_actions(runtime, |actions, game| {
        let (out, query) = (Out::required(answer)?, required(query)?.as_request()?);
        set_answer(&out, actions.ask(game, &query))
    }))
}

/// Asks only the rules: gives the `answer` field of the line that raising `query` would choose. That
/// is a number, yes, no, or a word that the game has named. Nothing is spoken or spent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_rules_ask(
    runtime: *mut sayso_runtime,
    query: *const sayso_request,
    answer: *mut sayso_query_answer,
) -> sayso_status {
    if_built!(crate::guard::write(runtime, |runtime| {
        let (out, query) = (Out::required(answer)?, required(query)?.as_request()?);
        set_answer(&out, sayso_agents::actions::ask_rules(runtime, &query))
    }))
}

/// Lists the actors, in the order of updates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_list(
    runtime: *const sayso_runtime,
    speakers: *mut sayso_speaker,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_actions(runtime, |actions| {
        List::new(speakers, capacity, count)?.fill(actions.actors().map(Speaker::to_bits))
    }))
}

/// Lists an actor's actions: each behaviour from its top down, with each action followed by its
/// child's stack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_stack(
    runtime: *const sayso_runtime,
    speaker: sayso_speaker,
    frames: *mut sayso_action_frame,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_actions(runtime, |actions| {
        let (mut list, speaker) =
            (List::new(frames, capacity, count)?, Speaker::from_bits(speaker));
        actions.stack(speaker, |name, it, _| list.push(describe_frame(name, it))).map_err(fault)?;
        list.finish()
    }))
}

/// Lists an actor's last transitions, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_actor_history(
    runtime: *const sayso_runtime,
    speaker: sayso_speaker,
    records: *mut sayso_action_record,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_actions(runtime, |actions| {
        let list = List::new(records, capacity, count)?;
        list.fill(actions.history(Speaker::from_bits(speaker)).map_err(fault)?.map(describe_record))
    }))
}
