//! What goes into a log, and how tools read each actor's stack from it with no game code.
//!
//! An entry has a behaviour's whole stack, so a log of only the latest calls can be read too.

use super::action::Action;
use super::saves::Saved;
use super::stacks::Actions;
use super::table::Stack;
use super::text::Name;
use super::view::{Frame, Record};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use sayso::wire::{decode, wire_enum, wire_struct};
use sayso::{LoggedSection, Runtime};

pub(super) const VERSION: u32 = 1;

pub(super) enum Entry {
    Transition(Record),
    /// How a behaviour stands after an update that changed it.
    Stack {
        behaviour: Name,
        frames: Vec<Frame>,
    },
    Removed,
    /// A load has left no actors. If its save had no section, nothing else would tell.
    Emptied,
}

wire_enum!(Entry {
    0 => Transition(record), 1 => Stack { behaviour, frames }, 2 => Removed, 3 => Emptied,
});

struct Logged {
    number: u64,
    id: u64,
    entry: Entry,
}

wire_struct!(Logged { number, id, entry });

// A log that cannot get memory for an entry goes without it. The game's call is none the worse.
impl<A: Action> Actions<A> {
    pub(super) fn log(&self, runtime: &mut Runtime, actor: usize, entry: Entry) {
        let actor = &self.table.actors[actor];
        let _ = runtime.log_entry::<Self>(&Logged { number: actor.number, id: actor.id, entry });
    }

    pub(super) fn log_emptied(runtime: &mut Runtime) {
        let _ = runtime.log_entry::<Self>(&Logged { number: 0, id: 0, entry: Entry::Emptied });
    }

    /// For a library that keeps its actions inside its own section, which a log's reader passes over.
    pub(crate) fn log_afresh(&self, runtime: &mut Runtime) {
        Self::log_emptied(runtime);
        for &actor in &self.table.order {
            self.table.behaviours_of(actor).for_each(|it| self.log_stack(runtime, actor, it));
        }
    }

    pub(super) fn log_stack(&self, runtime: &mut Runtime, actor: usize, behaviour: usize) {
        if !sayso::library::is_recording(runtime) {
            return;
        }
        let (stack, mut count, mut frames) = (Stack::Behaviour(behaviour), 0, Vec::new());
        self.table.visit(stack, 0, &mut |_, _| count += 1);
        if frames.try_reserve(count).is_ok() {
            self.table.visit(stack, 0, &mut |frame, _| frames.push(frame));
            let behaviour = self.table.behaviours[behaviour].name;
            self.log(runtime, actor, Entry::Stack { behaviour, frames });
        }
    }
}

/// An actor, as a log shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedActor {
    /// Its speaker's lasting id.
    pub id: u64,
    /// Each behaviour's name and stack.
    pub behaviours: Vec<(Name, Vec<Frame>)>,
    /// Its last transitions, oldest first: up to [`LogReader::HISTORY`].
    pub history: Vec<Record>,
}

/// Follows the actors of a log. It is for tools, and allocates as it goes.
#[derive(Clone, Debug, Default)]
pub struct LogReader {
    /// By set and number.
    actors: BTreeMap<(u8, u64), LoggedActor>,
}

impl LogReader {
    /// How many transitions it keeps for each actor.
    pub const HISTORY: usize = 16;

    /// Whether a section is the action stack's.
    pub fn reads(section: &LoggedSection) -> bool {
        section.tag.starts_with(b"ACT")
    }

    /// Takes the next of a replay's [sections](sayso::ReplayStep::sections), of any library. If that
    /// is a transition, gives it with its actor's lasting id.
    pub fn read(&mut self, section: &LoggedSection) -> Result<Option<(u64, Record)>, sayso::Error> {
        if !Self::reads(section) {
            return Ok(None);
        }
        let (tag, version, bytes) = (section.tag, section.version, &*section.bytes);
        sayso::library::Section { tag, version, bytes }.up_to(VERSION)?;
        self.read_bytes(tag[3], section.is_state, bytes)
    }

    /// For the fuzzer, which cannot make a section.
    #[doc(hidden)]
    pub fn read_bytes(
        &mut self,
        set: u8,
        is_state: bool,
        bytes: &[u8],
    ) -> Result<Option<(u64, Record)>, sayso::Error> {
        if is_state {
            let saved: Saved = decode(bytes)?;
            self.actors.retain(|key, _| key.0 != set);
            self.actors.extend(saved.actors.into_iter().map(|mut actor| {
                let behaviours = actor.behaviours.into_iter();
                let behaviours = behaviours
                    .map(|(name, nodes)| (name, nodes.iter().map(|it| it.frame).collect()));
                let older = actor.history.len().saturating_sub(Self::HISTORY);
                let (id, history) = (actor.id, actor.history.split_off(older));
                ((set, actor.number), LoggedActor { id, behaviours: behaviours.collect(), history })
            }));
            return Ok(None);
        }
        let Logged { number, id, entry } = decode(bytes)?;
        let blank = LoggedActor { id, ..LoggedActor::default() };
        match entry {
            Entry::Transition(record) => {
                let history = &mut self.actors.entry((set, number)).or_insert(blank).history;
                history.push(record);
                history.drain(..history.len().saturating_sub(Self::HISTORY));
                return Ok(Some((id, record)));
            }
            Entry::Stack { behaviour, frames } => {
                let behaviours = &mut self.actors.entry((set, number)).or_insert(blank).behaviours;
                match behaviours.iter_mut().find(|it| it.0 == behaviour) {
                    Some(known) => known.1 = frames,
                    None => behaviours.push((behaviour, frames)),
                }
            }
            Entry::Removed => _ = self.actors.remove(&(set, number)),
            Entry::Emptied => self.actors.retain(|key, _| key.0 != set),
        }
        Ok(None)
    }

    /// The actors as they stand, in the order they were added.
    pub fn actors(&self) -> impl Iterator<Item = &LoggedActor> {
        self.actors.values()
    }
}
