//! An action whose callbacks are C's.

use crate::guard::Outcome;
use crate::status::Fault;
use crate::types::fact_array;
use crate::*;
use alloc::vec::Vec;
use bytemuck::{Zeroable, bytes_of, bytes_of_mut, cast, cast_ref};
use core::ffi::c_char;
use core::ptr::NonNull;
use sayso::library::{Setup, fallible, notify};
use sayso::{Error, Fact, Request, Runtime, Value};
use sayso_agents::actions::{Action, Context, Name, Priority, Response, Text, Transition, World};

type State = [u64; SAYSO_MAX_ACTION_BYTES / 8];

#[derive(Clone, Copy)]
pub(super) struct Class {
    pub name: Name,
    pub given: sayso_action_class,
}

impl Class {
    pub fn rank(classes: &[Self], name: &str) -> Result<usize, usize> {
        classes.binary_search_by(|class| (*class.name).cmp(name))
    }

    fn instance(classes: &[Self], name: &str) -> Option<Instance> {
        let class = classes[Self::rank(classes, name).ok()?];
        Some(Instance { class, state: State::default() })
    }
}

/// The runtime and the classes, for the length of one export.
pub(super) struct Game<'a> {
    pub shell: NonNull<sayso_runtime>,
    pub classes: &'a [Class],
    /// What was wrong with the first result that made no sense.
    pub mistake: Option<&'static str>,
}

impl World for Game<'_> {
    fn runtime(&mut self) -> &mut Runtime {
        // SAFETY: the export has the runtime to itself, except while `call` has borrowed the game.
        unsafe { &mut *self.shell.as_ref().inner.get() }
    }
}

/// Up to the NUL, or to what is not UTF-8, such as a character that was cut in two.
fn text_of(array: &[c_char; 64]) -> &str {
    let bytes = cast_ref::<_, [u8; 64]>(array).split(|&byte| byte == 0).next();
    bytes.and_then(|it| it.utf8_chunks().next()).map_or("", |it| it.valid())
}

impl Game<'_> {
    pub fn instance(&self, action: &sayso_action) -> Result<Instance, &'static str> {
        let found = Class::instance(self.classes, text_of(&action.name));
        let instance = found.ok_or("no class of action has this name")?;
        if ![0, instance.class.given.state_size].contains(&action.state_size) {
            return Err("the action's state is not of its class's size");
        }
        Ok(Instance { state: action.state, ..instance })
    }
}

pub(super) struct Event {
    given: sayso_action_event,
    facts: [Fact; SAYSO_MAX_EVENT_FACTS],
}

impl Event {
    pub unsafe fn copy_of(given: &sayso_action_event) -> Outcome<Self> {
        let mut facts = [Fact::zeroed(); SAYSO_MAX_EVENT_FACTS];
        let too_many = Fault::invalid("an event has more than SAYSO_MAX_EVENT_FACTS facts");
        let room = facts.get_mut(..given.fact_count).ok_or(too_many)?;
        room.copy_from_slice(fact_array(given.facts, given.fact_count)?);
        Ok(Self { given: *given, facts })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Instance {
    class: Class,
    state: State,
}

type Cx<'a, 'w> = Context<'a, 'w, Instance>;

impl Instance {
    pub fn restore(classes: &[Class], name: &str, saved: &[u8]) -> Option<Self> {
        let mut it = Class::instance(classes, name)?;
        let state = saved.strip_prefix(&it.class.given.version.to_le_bytes())?;
        let room = &mut bytes_of_mut(&mut it.state)[..it.class.given.state_size];
        (room.len() == state.len()).then(|| room.copy_from_slice(state))?;
        Some(it)
    }

    /// Lends the runtime and the actions to one of the game's callbacks.
    fn call<T>(
        &mut self,
        cx: &mut Cx<'_, '_>,
        callback: impl FnOnce(*const sayso_action_context) -> T,
    ) -> T {
        let context = sayso_action_context {
            runtime: cx.world.shell.as_ptr(),
            user: self.class.given.user,
            state: self.state.as_mut_ptr().cast(),
            speaker: cx.speaker.to_bits(),
            id: cx.id,
            elapsed: cx.elapsed,
            age: cx.age,
        };
        // SAFETY: it cannot be destroyed while the actions are lent.
        let shell = unsafe { cx.world.shell.as_ref() };
        // SAFETY: this runs only while the export has the runtime to itself.
        let set_lent =
            |to| unsafe { core::mem::replace(&mut (*shell.libraries.get()).actions.lent, to) };
        let outer = set_lent(Some(NonNull::from(cx.actions_mut()).cast()));
        let (result, is_broken) = shell.usage.lend(|| callback(&context));
        set_lent(outer);
        assert!(!is_broken, "a call from inside an action met a bug");
        result
    }

    /// Reports a result that makes no sense, which then counts as none.
    fn reject<T>(&self, cx: &mut Cx<'_, '_>, next: &sayso_action, why: &'static str) -> Option<T> {
        let (id, name, next) = (cx.id, self.class.name, text_of(&next.name));
        let message = Text::<256>::from(format_args!(
            "speaker {id}: a result of {name} is ignored: {why} (the next action is {next:?})"
        ));
        notify(cx.runtime(), &message);
        cx.world.mistake.get_or_insert(why);
        None
    }

    fn next(&self, cx: &mut Cx<'_, '_>, next: &sayso_action) -> Option<Self> {
        cx.world.instance(next).map_or_else(|why| self.reject(cx, next, why), Some)
    }

    fn response(&self, cx: &mut Cx<'_, '_>, given: &sayso_transition) -> Option<Response<Self>> {
        let (next, reason) = (&given.next, text_of(&given.reason));
        let transition = match given.kind {
            SAYSO_TRANSITION_CONTINUE => return None,
            SAYSO_TRANSITION_SUSTAIN => Transition::Continue,
            SAYSO_TRANSITION_CHANGE_TO => Transition::change_to(self.next(cx, next)?, reason),
            SAYSO_TRANSITION_SUSPEND_FOR => Transition::suspend_for(self.next(cx, next)?, reason),
            SAYSO_TRANSITION_DONE => Transition::done(reason),
            _ => return self.reject(cx, next, "its kind is not one that an action may return"),
        };
        transition.at(match given.priority {
            SAYSO_RESPONSE_TRY => Priority::Try,
            SAYSO_RESPONSE_IMPORTANT => Priority::Important,
            SAYSO_RESPONSE_CRITICAL => Priority::Critical,
            _ => return self.reject(cx, next, "its priority is not a SAYSO_RESPONSE_ constant"),
        })
    }

    fn transition(&mut self, cx: &mut Cx<'_, '_>, callback: sayso_action_fn) -> Transition<Self> {
        // SAFETY: the game gave this function for this use.
        let given = callback.map(|callback| self.call(cx, |context| unsafe { callback(context) }));
        let response = given.and_then(|given| self.response(cx, &given));
        response.map_or(Transition::Continue, |it| it.transition)
    }
}

impl Action for Instance {
    type World<'w> = Game<'w>;
    type Event = Event;

    fn name(&self) -> &str {
        &self.class.name
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
        let sayso_action_class { version, state_size, .. } = self.class.given;
        let state = bytes_of(&self.state)[..state_size].iter().copied();
        Ok(fallible::list(version.to_le_bytes().into_iter().chain(state))?)
    }

    /// A load goes through `restore`, which has the classes.
    fn load(_: &str, _: &[u8], _: &mut Setup<'_>) -> Result<Option<Self>, Error> {
        Ok(None)
    }

    fn child(&self, cx: &mut Cx<'_, '_>) -> Option<Self> {
        let callback = self.class.given.child?;
        // SAFETY: the game gave this function for this use.
        let child = { *self }.call(cx, |context| unsafe { callback(context) });
        (child.name[0] != 0).then(|| self.next(cx, &child))?
    }

    fn start(&mut self, cx: &mut Cx<'_, '_>) -> Transition<Self> {
        self.transition(cx, self.class.given.start)
    }

    fn update(&mut self, cx: &mut Cx<'_, '_>) -> Transition<Self> {
        self.transition(cx, self.class.given.update)
    }

    fn suspend(&mut self, cx: &mut Cx<'_, '_>) -> Transition<Self> {
        self.transition(cx, self.class.given.suspend)
    }

    fn resume(&mut self, cx: &mut Cx<'_, '_>) -> Transition<Self> {
        self.transition(cx, self.class.given.resume)
    }

    fn end(&mut self, cx: &mut Cx<'_, '_>) {
        if let Some(callback) = self.class.given.end {
            // SAFETY: the game gave this function for this use.
            self.call(cx, |context| unsafe { callback(context) });
        }
    }

    fn on_event(&mut self, cx: &mut Cx<'_, '_>, event: &Event) -> Option<Response<Self>> {
        let callback = self.class.given.on_event?;
        let event = sayso_action_event { facts: event.facts.as_ptr().cast(), ..event.given };
        // SAFETY: the game gave this function for this use.
        let given = self.call(cx, |context| unsafe { callback(context, &event) });
        self.response(cx, &given)
    }

    fn answer(&self, cx: &mut Cx<'_, '_>, query: &Request<'_>) -> Option<Value> {
        let (callback, mut value) = (self.class.given.answer?, cast(Value::MISSING));
        let query = sayso_request {
            speaker: query.speaker.to_bits(),
            concept_id: query.concept.0,
            facts: query.facts.as_ptr().cast(),
            fact_count: query.facts.len(),
        };
        // SAFETY: the game gave this function for this use.
        let has_answered = { *self }.call(cx, |it| unsafe { callback(it, &query, &mut value) });
        has_answered.then(|| cast(value))
    }
}
