//! The action stack: classes of action, and their results. It needs `SAYSO_FEATURE_AGENTS`.

use crate::pointers::{array, text_bytes};
use crate::{
    sayso_fact, sayso_request, sayso_runtime, sayso_speaker, sayso_time, sayso_value, sayso_word,
};
use core::ffi::{c_char, c_void};

/// The most bytes of state that an action has. It is aligned as a `uint64_t` is.
pub const SAYSO_MAX_ACTION_BYTES: usize = 128;
/// The most facts that an event has.
pub const SAYSO_MAX_EVENT_FACTS: usize = 8;

/// An action that has yet to start. Make one with `sayso_action_make`. All zeros is none.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_action {
    /// The name of its class.
    pub name: [c_char; 64],
    /// How many bytes of state it was given.
    pub state_size: usize,
    /// Those bytes, and then zeros.
    pub state: [u64; 16],
}

/// Carry on. For an event: no response, so it goes on to the next action.
pub const SAYSO_TRANSITION_CONTINUE: u32 = 0;
/// End this action, and start another in its place.
pub const SAYSO_TRANSITION_CHANGE_TO: u32 = 1;
/// Bury this action under another, until that is done.
pub const SAYSO_TRANSITION_SUSPEND_FOR: u32 = 2;
/// End this action, and resume the one that it buried.
pub const SAYSO_TRANSITION_DONE: u32 = 3;
/// Carry on. An event goes no further, and until the next update this action's responses of lower
/// priority are ignored.
pub const SAYSO_TRANSITION_SUSTAIN: u32 = 4;
/// Only in a history: the behaviour was added.
pub const SAYSO_TRANSITION_BEGIN: u32 = 5;
/// Only in a history: endless transitions were stopped.
pub const SAYSO_TRANSITION_STOPPED: u32 = 6;

/// The usual priority of a response to an event.
pub const SAYSO_RESPONSE_TRY: u32 = 0;
/// It outranks that.
pub const SAYSO_RESPONSE_IMPORTANT: u32 = 1;
/// It outranks both. If another replaces its transition, there is a notice.
pub const SAYSO_RESPONSE_CRITICAL: u32 = 2;

/// An action's result. Make one with the functions below.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_transition {
    /// From `SAYSO_TRANSITION_CONTINUE` to `SAYSO_TRANSITION_SUSTAIN`.
    pub kind: u32,
    /// A `SAYSO_RESPONSE_` constant. Of one action's responses to events between two updates, the
    /// highest counts, and of equals the latest.
    pub priority: u32,
    /// What it changes to or suspends for.
    pub next: sayso_action,
    /// Why.
    pub reason: [c_char; 64],
}

/// Something that has happened to an actor.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_action_event {
    /// Which kind, in the game's own words.
    pub name: sayso_word,
    /// The game's own number, such as an entity's id.
    pub subject: u64,
    /// Its details.
    pub facts: *const sayso_fact,
    /// How many there are: at most `SAYSO_MAX_EVENT_FACTS`.
    pub fact_count: usize,
}

/// What an action's callback is given, until it returns. Only sayso makes one, so it may grow.
#[repr(C)]
#[derive(Debug)]
pub struct sayso_action_context {
    /// Unlike other callbacks, these may make any call on the runtime, except to update actions,
    /// register a class, save, load, start a log or destroy it.
    pub runtime: *mut sayso_runtime,
    /// The class's `user`.
    pub user: *mut c_void,
    /// The action's state, which moves between callbacks. `child` and `answer` get a copy.
    pub state: *mut c_void,
    /// The actor. In `end`, the speaker may have been removed.
    pub speaker: sayso_speaker,
    /// Its lasting id.
    pub id: u64,
    /// In an update, the time since the actor's last. In an event or a query, 0.
    pub elapsed: sayso_time,
    /// The time since this action started.
    pub age: sayso_time,
}

/// A callback that may make a transition.
pub type sayso_action_fn =
    Option<unsafe extern "C" fn(context: *const sayso_action_context) -> sayso_transition>;

/// A kind of action. Any callback may be null. Each action that starts gets one `end`, though
/// perhaps no `update`. Children start, update, suspend, resume and end before their parent.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct sayso_action_class {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// What transitions, saves and logs call it: 1 to 31 bytes. It is copied.
    pub name: *const c_char,
    /// How many bytes of state each has. A save holds them as they are, so they should have no
    /// padding, pointer, handle, key or word: name speakers by their lasting ids.
    pub state_size: usize,
    /// Raise it when the state changes its meaning. A load loses actions of another version or size.
    pub version: u32,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Gives the action that runs inside this one, if any. It is asked just before `start`.
    pub child: Option<unsafe extern "C" fn(context: *const sayso_action_context) -> sayso_action>,
    /// It has been changed to, suspended for, or added.
    pub start: sayso_action_fn,
    /// Does its work.
    pub update: sayso_action_fn,
    /// It is about to be buried, or its parent is. An action that this leads to is buried too, and
    /// starts when it is uncovered.
    pub suspend: sayso_action_fn,
    /// It is uncovered, and has no response waiting that would end or bury it again.
    pub resume: sayso_action_fn,
    /// It is over, for whatever reason.
    pub end: Option<unsafe extern "C" fn(context: *const sayso_action_context)>,
    /// Responds to an event. The response takes effect in the actor's next update.
    pub on_event: Option<
        unsafe extern "C" fn(
            context: *const sayso_action_context,
            event: *const sayso_action_event,
        ) -> sayso_transition,
    >,
    /// Answers a query through `value` and returns true, or returns false to pass it on.
    pub answer: Option<
        unsafe extern "C" fn(
            context: *const sayso_action_context,
            query: *const sayso_request,
            value: *mut sayso_value,
        ) -> bool,
    >,
}

/// As much of a string as fits. Null is "".
unsafe fn copied(text: *const c_char) -> [c_char; 64] {
    let mut copy = [0; 64];
    let bytes = text_bytes(text).unwrap_or_default();
    copy[..63].iter_mut().zip(bytes).for_each(|(place, &byte)| *place = byte as c_char);
    copy
}

const NO_ACTION: sayso_action = sayso_action { name: [0; 64], state_size: 0, state: [0; 16] };

unsafe fn transition(kind: u32, next: sayso_action, reason: *const c_char) -> sayso_transition {
    sayso_transition { kind, priority: SAYSO_RESPONSE_TRY, next, reason: copied(reason) }
}

/// An action of the class called `name`, with a copy of `state`, which must be of the class's size.
/// Null and 0 give it zeros. It is checked when it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_make(
    name: *const c_char,
    state: *const c_void,
    state_size: usize,
) -> sayso_action {
    let mut action = sayso_action { name: copied(name), state_size, ..NO_ACTION };
    let room = bytemuck::bytes_of_mut(&mut action.state).get_mut(..state_size);
    match room.and_then(|room| Some((room, array(state.cast(), state_size).ok()?))) {
        Some((room, bytes)) => room.copy_from_slice(bytes),
        // No class has this size.
        None => action.state_size = usize::MAX,
    }
    action
}

/// `SAYSO_TRANSITION_CONTINUE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_continue() -> sayso_transition {
    transition(SAYSO_TRANSITION_CONTINUE, NO_ACTION, c"".as_ptr())
}

/// `SAYSO_TRANSITION_CHANGE_TO`. The first 63 bytes of a reason are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_change_to(
    next: sayso_action,
    reason: *const c_char,
) -> sayso_transition {
    transition(SAYSO_TRANSITION_CHANGE_TO, next, reason)
}

/// `SAYSO_TRANSITION_SUSPEND_FOR`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_suspend_for(
    next: sayso_action,
    reason: *const c_char,
) -> sayso_transition {
    transition(SAYSO_TRANSITION_SUSPEND_FOR, next, reason)
}

/// `SAYSO_TRANSITION_DONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_done(reason: *const c_char) -> sayso_transition {
    transition(SAYSO_TRANSITION_DONE, NO_ACTION, reason)
}

/// `SAYSO_TRANSITION_SUSTAIN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_action_sustain() -> sayso_transition {
    transition(SAYSO_TRANSITION_SUSTAIN, NO_ACTION, c"".as_ptr())
}
