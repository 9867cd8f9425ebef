//! What a game implements, and what its callbacks are given.

use super::config::Error;
use super::rules::Answer;
use super::stacks::Actions;
use super::transition::{Response, Transition};
use alloc::vec::Vec;
use sayso::library::Setup;
use sayso::{Request, Runtime, Speaker, Time, Value};

/// All of the game that actions work on, which includes the runtime.
pub trait World {
    /// The runtime whose speakers the actors are.
    fn runtime(&mut self) -> &mut Runtime;
}

impl World for Runtime {
    fn runtime(&mut self) -> &mut Runtime {
        self
    }
}

/// A game's actions: usually an enum, with a variant for each and its state in the fields.
///
/// Each action that starts gets one end, though perhaps no update. Children start, update, suspend,
/// resume and end before their parent.
#[allow(unused_variables)]
pub trait Action: Sized {
    /// What callbacks work on. The lifetime lets it be a bundle of borrows.
    type World<'w>: World;
    /// What can happen to an actor, such as arriving, getting stuck or seeing someone.
    type Event;

    /// The last byte of the section's tag. Two types that share a save need one each.
    const SET: u8 = b'S';

    /// What saves, logs and the history call it. Only its first 31 bytes are kept.
    fn name(&self) -> &str;

    /// Its state, for a save. Name speakers by their lasting ids, and words by their text.
    fn save(&self, runtime: &Runtime) -> Result<Vec<u8>, sayso::Error>;

    /// The action that was saved. `None`, or any error but a lack of memory, means that the game no
    /// longer has it: the load reports that, and the next update takes it to be done.
    fn load(name: &str, state: &[u8], setup: &mut Setup<'_>) -> Result<Option<Self>, sayso::Error>;

    /// The action that runs inside this one. It is asked for just before the start.
    fn child(&self, cx: &mut Context<'_, '_, Self>) -> Option<Self> {
        None
    }

    /// It has been changed to, suspended for, or added.
    fn start(&mut self, cx: &mut Context<'_, '_, Self>) -> Transition<Self> {
        Transition::Continue
    }

    /// Does its work.
    fn update(&mut self, cx: &mut Context<'_, '_, Self>) -> Transition<Self> {
        Transition::Continue
    }

    /// It is about to be buried, or its parent is. An action that this leads to is buried too, and
    /// starts when it is uncovered.
    fn suspend(&mut self, cx: &mut Context<'_, '_, Self>) -> Transition<Self> {
        Transition::Continue
    }

    /// It is uncovered, and has no response waiting that would end or bury it again.
    fn resume(&mut self, cx: &mut Context<'_, '_, Self>) -> Transition<Self> {
        Transition::Continue
    }

    /// It is over, for whatever reason.
    fn end(&mut self, cx: &mut Context<'_, '_, Self>) {}

    /// Responds to an event, or with `None` passes it on.
    fn on_event(
        &mut self,
        cx: &mut Context<'_, '_, Self>,
        event: &Self::Event,
    ) -> Option<Response<Self>> {
        None
    }

    /// Answers a query, or with `None` passes it on.
    fn answer(&self, cx: &mut Context<'_, '_, Self>, query: &Request<'_>) -> Option<Value> {
        None
    }
}

/// What a callback is given.
pub struct Context<'a, 'w, A: Action> {
    /// The game.
    pub world: &'a mut A::World<'w>,
    /// The actor. In an end, the speaker may have been removed.
    pub speaker: Speaker,
    /// Its lasting id.
    pub id: u64,
    /// In an update, the time since the actor's last. In an event or a query, 0.
    pub elapsed: Time,
    /// The time since this action started.
    pub age: Time,
    pub(super) actions: &'a mut Actions<A>,
}

impl<A: Action> Context<'_, '_, A> {
    /// The world's runtime, to speak or to set facts.
    pub fn runtime(&mut self) -> &mut Runtime {
        self.world.runtime()
    }

    /// Every actor, to read.
    pub fn actions(&self) -> &Actions<A> {
        self.actions
    }

    /// For the C interface, whose calls are the same inside a callback as outside.
    #[doc(hidden)]
    pub fn actions_mut(&mut self) -> &mut Actions<A> {
        self.actions
    }

    /// As [`Actions::send`]. It arrives once the update, event or query in hand is over.
    pub fn send(&mut self, actor: Speaker, event: A::Event) -> Result<(), Error> {
        self.actions.send(self.world, actor, event)
    }

    /// As [`Actions::ask`]. Actions that are in a callback, such as this one, are passed over.
    pub fn ask(&mut self, query: &Request<'_>) -> Result<Option<Answer>, Error> {
        self.actions.ask(self.world, query)
    }

    /// As [`Actions::add`].
    pub fn add(&mut self, actor: Speaker, behaviour: &str, first: A) -> Result<(), Error> {
        self.actions.add(self.world.runtime(), actor, behaviour, first)
    }

    /// As [`Actions::remove`]. The actor gets no more callbacks but its ends, which come once the
    /// update, event or query in hand is over.
    pub fn remove(&mut self, actor: Speaker) -> Result<(), Error> {
        self.actions.remove(self.world, actor)
    }
}
