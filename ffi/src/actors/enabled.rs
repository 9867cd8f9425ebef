//! Reaching a runtime's action stack.
//!
//! Its callbacks call back in. So no borrow of the runtime or of its libraries lasts across one, and
//! a call from inside one reaches the actions through the borrow that the callback was lent.

use super::callbacks::{Class, Event, Game, Instance};
use super::convert::fault;
use crate::guard::{Outcome, call};
use crate::libraries::{ActionsSlot, read_with};
use crate::pointers::{required, text, try_box};
use crate::status::Fault;
use crate::{
    SAYSO_ERROR_DUPLICATE, SAYSO_MAX_ACTION_BYTES, sayso_action_class, sayso_runtime, sayso_status,
};
use alloc::vec::Vec;
use core::ptr::NonNull;
use sayso::library::{Library, Section, Setup, fallible};
use sayso::{Error, Lost, Runtime};
pub(super) use sayso_agents::actions::World;
use sayso_agents::actions::{Actions, Config, Name};

struct Stacks {
    actions: Actions<Instance>,
    /// In order of name.
    classes: Vec<Class>,
}

impl Library for Stacks {
    const TAG: [u8; 4] = ActionsSlot::TAG;
    const VERSION: u32 = Actions::<Instance>::VERSION;

    fn save_section(&self, runtime: &Runtime) -> Result<Vec<u8>, Error> {
        const { assert!(matches!(Actions::<Instance>::TAG, ActionsSlot::TAG)) };
        self.actions.save_section(runtime)
    }

    fn load_section(
        current: Option<&Self>,
        _: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, Error> {
        let Self { actions, classes } = current.ok_or(Error::Invalid(NOT_STARTED))?;
        let load = &mut |name: &str, state: &[u8]| Ok(Instance::restore(classes, name, state));
        let actions = Actions::from_section(*actions.config(), section, lost, load)?;
        Ok(Self { actions, classes: fallible::list(classes.iter().copied())? })
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        self.actions.resume(runtime);
    }
}

const NOT_STARTED: &str = "there is no action stack yet: call sayso_actions_start first";

fn stacks(slot: &ActionsSlot) -> Outcome<*mut Stacks> {
    slot.started().map(|it| it.cast().as_ptr()).ok_or(Fault::invalid(NOT_STARTED))
}

fn actions(slot: &ActionsSlot) -> Outcome<*mut Actions<Instance>> {
    let stacks = stacks(slot)?;
    // SAFETY: the slot holds nothing but a `Stacks`.
    Ok(slot.lent.map_or(unsafe { &raw mut (*stacks).actions }, |lent| lent.cast().as_ptr()))
}

pub(super) fn start(slot: &mut ActionsSlot, config: Config) -> Outcome {
    if slot.started().is_some() {
        return Err(Fault::invalid("the action stack has already been started"));
    }
    let actions = Actions::new(config).map_err(fault)?;
    slot.start(try_box(Stacks { actions, classes: Vec::new() })?);
    Ok(())
}

pub(super) unsafe fn register(slot: &ActionsSlot, given: sayso_action_class) -> Outcome {
    slot.check_idle()?;
    let (stacks, written) = (stacks(slot)?, text(given.name)?);
    let name = Name::from(written);
    if written.is_empty() || &*name != written {
        return Err(Fault::invalid("a class's name takes 1 to 31 bytes"));
    }
    if given.state_size > SAYSO_MAX_ACTION_BYTES {
        return Err(Fault::invalid("state_size is more than SAYSO_MAX_ACTION_BYTES"));
    }
    // SAFETY: no action is in a callback, and the caller has the runtime to itself.
    let classes = unsafe { &mut (*stacks).classes };
    let taken = Fault::Told(SAYSO_ERROR_DUPLICATE, "another class has this name");
    let rank = Class::rank(classes, written).err().ok_or(taken)?;
    classes.try_reserve(1)?;
    classes.insert(rank, Class { name, given });
    Ok(())
}

pub(super) unsafe fn write_actions(
    runtime: *mut sayso_runtime,
    body: impl FnOnce(&mut Actions<Instance>, &mut Game<'_>) -> Outcome,
) -> sayso_status {
    call(|| {
        let shell = required(runtime)?;
        shell.usage.alone(|| {
            // SAFETY: `alone` refuses any other borrow, and this one ends before a callback runs.
            let slot = unsafe { &(*shell.libraries.get()).actions };
            let (stacks, actions) = (stacks(slot)?, actions(slot)?);
            // SAFETY: the actions are idle or were lent, and classes cannot change in a callback.
            let (actions, classes) = unsafe { (&mut *actions, &(*stacks).classes) };
            let mut game = Game { shell: NonNull::from(shell), classes, mistake: None };
            let outcome = body(actions, &mut game);
            game.mistake.map_or(outcome, |why| Err(Fault::invalid(why)))
        })
    })
}

pub(super) unsafe fn read_actions(
    runtime: *const sayso_runtime,
    body: impl FnOnce(&Actions<Instance>) -> Outcome,
) -> sayso_status {
    // SAFETY: they are idle or were lent, and no call is changing them.
    read_with(runtime, |_, it| body(unsafe { &*actions(&it.actions)? }))
}

/// As `sayso_actor_send`, except that a speaker with no behaviours is no error.
pub(crate) unsafe fn send_if_actor(
    runtime: *mut sayso_runtime,
    speaker: sayso::Speaker,
    event: &crate::sayso_action_event,
) -> sayso_status {
    write_actions(runtime, |actions, game| {
        match actions.send(game, speaker, Event::copy_of(event)?) {
            Err(sayso_agents::actions::Error::NoActor) => Ok(()),
            sent => sent.map_err(fault),
        }
    })
}
