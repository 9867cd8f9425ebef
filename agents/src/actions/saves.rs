//! The section of a save: each action by name, with its state and its waiting response.

use super::action::Action;
use super::config::{Config, Error, MAX_NESTING};
use super::log::VERSION;
use super::stacks::Actions;
use super::table::{Node, Stack};
use super::text::{Name, Reason};
use super::transition::{Priority, Response, Transition};
use super::view::{Change, Frame, Record};
use crate::section::decode;
use alloc::vec::Vec;
use sayso::library::fallible::{display, list, try_list};
use sayso::library::{Library, Section, Setup};
use sayso::wire::{self, MALFORMED, Reader, Wire, Writer, wire_struct};
use sayso::{Lost, OpenError, Runtime, Time};

const DAMAGED: sayso::Error = sayso::Error::Open(OpenError::Damaged { part: "actions" });

pub(super) struct Saved {
    next_number: u64,
    pub actors: Vec<SavedActor>,
}

pub(super) struct SavedActor {
    pub number: u64,
    pub id: u64,
    /// Its speaker was removed, and it is still owed its ends.
    is_gone: bool,
    updated_at: Time,
    pub behaviours: Vec<(Name, Vec<SavedNode>)>,
    pub history: Vec<Record>,
}

pub(super) struct SavedNode {
    pub frame: Frame,
    /// `None` if an earlier load lost it.
    state: Option<Bytes>,
    response: Option<SavedResponse>,
}

struct SavedResponse {
    priority: Priority,
    /// `None` sustains.
    change: Option<Change>,
    reason: Reason,
    next: Option<(Name, Bytes)>,
}

pub(crate) struct Bytes(pub Vec<u8>);

wire_struct!(Saved { next_number, actors });
wire_struct!(SavedActor { number, id, is_gone, updated_at, behaviours, history });
wire_struct!(SavedNode { frame, state, response });
wire_struct!(SavedResponse { priority, change, reason, next });

impl Wire for Bytes {
    fn write(&self, writer: &mut Writer) {
        writer.put(&(self.0.len() as u64));
        self.0.iter().for_each(|&byte| writer.put(&u32::from(byte)));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let numbers = reader.get::<Vec<u32>>()?.into_iter();
        try_list(numbers.map(|it| u8::try_from(it).map_err(|_| MALFORMED))).map(Self)
    }
}

impl SavedNode {
    fn of<A: Action>(
        frame: Frame,
        node: &Node<A>,
        runtime: &Runtime,
    ) -> Result<Self, sayso::Error> {
        let state = |action: &A| action.save(runtime).map(Bytes);
        let response = node.response.as_ref().map(|Response { transition, priority }| {
            let (change, reason, next) = match transition {
                Transition::Continue => (None, &Reason::EMPTY, None),
                Transition::ChangeTo(next, why) => (Some(Change::ChangeTo), why, Some(next)),
                Transition::SuspendFor(next, why) => (Some(Change::SuspendFor), why, Some(next)),
                Transition::Done(why) => (Some(Change::Done), why, None),
            };
            let next = next.map(|it| state(it).map(|state| (it.name().into(), state))).transpose();
            next.map(|next| SavedResponse { priority: *priority, change, reason: *reason, next })
        });
        let state = node.action.as_ref().map(state).transpose()?;
        Ok(Self { frame, state, response: response.transpose()? })
    }

    fn restore<A>(&self, load: &mut Loader<'_, A>) -> Result<Node<A>, sayso::Error> {
        let Frame { action: name, status, since, .. } = self.frame;
        let action = self.state.as_ref().map_or(Ok(None), |state| load(&name, &state.0))?;
        let response = match &self.response {
            // So what is above and inside it gets its end, and what is under it resumes.
            _ if action.is_none() => Transition::done("lost in a load").at(Priority::Critical),
            None => None,
            Some(SavedResponse { priority, change, reason, next }) => {
                let mut make = |(name, state): &(Name, Bytes), kind: fn(A, Reason) -> _| {
                    load(name, &state.0).map(|next| next.map(|next| kind(next, *reason)))
                };
                let transition = match (change, next) {
                    (None, None) => Some(Transition::Continue),
                    (Some(Change::Done), None) => Some(Transition::Done(*reason)),
                    (Some(Change::ChangeTo), Some(next)) => make(next, Transition::ChangeTo)?,
                    (Some(Change::SuspendFor), Some(next)) => make(next, Transition::SuspendFor)?,
                    _ => return Err(DAMAGED),
                };
                transition.and_then(|it| it.at(*priority))
            }
        };
        Ok(Node { status, response, ..Node::waiting(action, name, since, None) })
    }
}

/// Makes an action from its name and state.
type Loader<'a, A> = dyn FnMut(&str, &[u8]) -> Result<Option<A>, sayso::Error> + 'a;

impl<A: Action> Actions<A> {
    /// [`Library::load_section`] for the C interface, whose kinds of action are registered.
    #[doc(hidden)]
    pub fn from_section(
        config: Config,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
        load: &mut Loader<'_, A>,
    ) -> Result<Self, Error> {
        let mut actions = Self::new(config)?;
        let Some(section) = section else { return Ok(actions) };
        let saved: Saved = decode(section.bytes, DAMAGED)?;
        // No game adds so many, and counting on from here cannot overflow.
        if saved.next_number > u64::MAX / 2 {
            return Err(DAMAGED.into());
        }
        for it in &saved.actors {
            if !(actions.table.next_number..saved.next_number).contains(&it.number) {
                return Err(DAMAGED.into());
            }
            let actor = actions.table.add_actor(it.number, it.id, it.updated_at)?;
            // `resume` reads this, and clears it.
            actions.table.actors[actor].is_removed = it.is_gone;
            it.history.iter().for_each(|&record| actions.table.remember(actor, record));
            for (behaviour, nodes) in &it.behaviours {
                let stack = Stack::Behaviour(actions.table.add_behaviour(actor, *behaviour)?);
                actions.restore(stack, nodes, &mut |name, state| match load(name, state) {
                    result @ (Ok(Some(_)) | Err(sayso::Error::OutOfMemory)) => result,
                    _ => {
                        let id = it.id;
                        lost.try_reserve(1)?;
                        lost.push(Lost::Library(display(&format_args!(
                            "the action {name:?}, in the behaviour {behaviour:?} of speaker {id}"
                        ))?));
                        Ok(None)
                    }
                })?;
            }
        }
        actions.table.next_number = saved.next_number;
        Ok(actions)
    }

    fn restore(
        &mut self,
        behaviour: Stack,
        nodes: &[SavedNode],
        load: &mut Loader<'_, A>,
    ) -> Result<(), Error> {
        // For each level: its stack, and where the next action of that goes.
        let mut places = [(behaviour, behaviour); MAX_NESTING + 1];
        let mut deepest = 0;
        for saved in nodes {
            let level = saved.frame.level as usize;
            if level > deepest || level == MAX_NESTING {
                return Err(DAMAGED.into());
            }
            let (stack, place) = places[level];
            self.table.check_room(stack, 1)?;
            let node = self.table.nodes.insert(saved.restore(load)?);
            self.table.set_top(place, Some(node));
            places[level].1 = Stack::Under(node);
            deepest = level + 1;
            places[deepest] = (Stack::ChildOf(node), Stack::ChildOf(node));
        }
        Ok(())
    }

    fn save_stack(&self, stack: Stack, runtime: &Runtime) -> Result<Vec<SavedNode>, sayso::Error> {
        let (mut nodes, mut outcome) = (Vec::new(), Ok(()));
        self.table.visit(stack, 0, &mut |frame, node| {
            if outcome.is_ok() {
                outcome = (nodes.try_reserve(1).map_err(Into::into))
                    .and_then(|()| SavedNode::of(frame, node, runtime))
                    .map(|saved| nodes.push(saved));
            }
        });
        outcome.map(|()| nodes)
    }
}

impl<A: Action> Library for Actions<A> {
    const TAG: [u8; 4] = [b'A', b'C', b'T', A::SET];
    const VERSION: u32 = VERSION;

    fn save_section(&self, runtime: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        self.check_idle()?;
        let table = &self.table;
        let actors = try_list(table.order.iter().map(|&actor| {
            let behaviours = try_list(table.behaviours_of(actor).map(|it| {
                let nodes = self.save_stack(Stack::Behaviour(it), runtime);
                nodes.map(|nodes| (table.behaviours[it].name, nodes))
            }))?;
            let it = &table.actors[actor];
            Ok::<_, sayso::Error>(SavedActor {
                number: it.number,
                id: it.id,
                is_gone: self.is_gone(runtime, actor),
                updated_at: it.updated_at,
                behaviours,
                history: list(table.history(actor).copied())?,
            })
        }))?;
        wire::encode(&Saved { next_number: table.next_number, actors })
    }

    fn load_section(
        current: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, sayso::Error> {
        let config = current.map_or_else(Config::default, |it| *it.config());
        Ok(Self::from_section(config, section, lost, &mut |name, it| A::load(name, it, setup))?)
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        for position in 0..self.table.order.len() {
            let actor = self.table.order[position];
            let is_gone = core::mem::take(&mut self.table.actors[actor].is_removed);
            // One that is left with no speaker is ended by the next update.
            if let Some(speaker) = runtime.find_speaker(self.table.actors[actor].id)
                && !is_gone
            {
                self.table.bind(actor, speaker);
            }
        }
        if self.table.order.is_empty() {
            Self::log_emptied(runtime);
        }
    }
}
