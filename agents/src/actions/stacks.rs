//! The calls that a game makes.

use super::action::{Action, World};
use super::config::{Capacity, Config, Error, MAX_NESTING};
use super::log::Entry;
use super::machine::Machine;
use super::rules::{Answer, ask_rules};
use super::table::{Node, Stack, Table};
use super::text::Name;
use super::view::{Change, Frame, Record};
use alloc::collections::VecDeque;
use sayso::library::fallible::reserved;
use sayso::{Request, Runtime, Speaker, Time};

/// The behaviours of every actor. An actor is a speaker that has been given one.
///
/// It is a [`Library`](sayso::library::Library), for saves and logs. A load, like a drop, replaces
/// actions without ending them.
pub struct Actions<A: Action> {
    pub(super) table: Table<A>,
    /// How many callbacks are under way. The queues wait until there are none.
    pub(super) callbacks: usize,
    /// The first thing that went wrong since the outermost call began.
    pub(super) error: Option<Error>,
    events: VecDeque<(Speaker, A::Event)>,
    /// The events since the queue was last empty. Bounding this stops those that answer each other.
    sent: u32,
    removed: VecDeque<usize>,
}

impl<A: Action> Actions<A> {
    /// Reserves all the room that `config` asks for.
    pub fn new(config: Config) -> Result<Self, Error> {
        let Config { behaviours, depth, events, transitions, .. } = config;
        if [behaviours, depth, events, transitions].contains(&0) {
            return Err(Error::Invalid("behaviours, depth, events and transitions cannot be 0"));
        }
        Ok(Self {
            table: Table::new(config)?,
            callbacks: 0,
            error: None,
            events: reserved(events as usize)?.into(),
            sent: 0,
            removed: reserved(config.actors as usize)?.into(),
        })
    }

    /// What it was made with.
    pub fn config(&self) -> &Config {
        &self.table.config
    }

    /// Gives a speaker a behaviour, which runs beside its others. `first` starts in the next update.
    /// A behaviour whose last action is done can be added again, and keeps its place.
    pub fn add(
        &mut self,
        runtime: &mut Runtime,
        speaker: Speaker,
        behaviour: &str,
        first: A,
    ) -> Result<(), Error> {
        let (id, now, name) = (runtime.speaker_id(speaker)?, runtime.now(), Name::from(behaviour));
        if behaviour.is_empty() || &*name != behaviour {
            return Err(Error::Invalid("a behaviour's name takes 1 to 31 bytes"));
        }
        let table = &mut self.table;
        if table.nodes.is_full() {
            return Err(Error::Full(Capacity::Actions));
        }
        let actor = table.find(speaker).or_else(|_| table.add_actor(table.next_number, id, now))?;
        table.bind(actor, speaker);
        let position = match table.find_behaviour(actor, behaviour) {
            Some(found) if table.behaviours[found].top.is_none() => found,
            Some(_) => return Err(Error::Invalid("the actor is already running this behaviour")),
            None => table.add_behaviour(actor, name)?,
        };
        let action = first.name().into();
        let record =
            Record { time: now, behaviour: name, change: Change::Begin, action, ..Record::BLANK };
        table.remember(actor, record);
        self.push(Stack::Behaviour(position), first, now);
        self.log(runtime, actor, Entry::Transition(record));
        self.log_stack(runtime, actor, position);
        Ok(())
    }

    /// Ends all of an actor's actions, and forgets it. The speaker stays. If the speaker is removed
    /// instead, the next update does this.
    pub fn remove(&mut self, world: &mut A::World<'_>, speaker: Speaker) -> Result<(), Error> {
        self.doom(self.table.find(speaker)?);
        self.drain(world);
        self.outcome()
    }

    /// Updates every actor that is not parked, in the order they were added. Call it after
    /// [`Runtime::advance`].
    ///
    /// A transition that there is no room for is not made, and gives a notice. The rest of the
    /// update happens, and the first error is returned.
    pub fn update(&mut self, world: &mut A::World<'_>) -> Result<(), Error> {
        self.check_idle()?;
        // Callbacks add and remove actors. Those that they add wait, so that the update ends.
        let (mut next, end) = (0, self.table.next_number);
        while let Some(&actor) = self.table.order.get(self.table.position_from(next))
            && self.table.actors[actor].number < end
        {
            next = self.table.actors[actor].number + 1;
            self.run(world, actor);
        }
        self.outcome()
    }

    /// Updates one actor, for a game that spreads them over frames.
    pub fn update_actor(
        &mut self,
        world: &mut A::World<'_>,
        speaker: Speaker,
    ) -> Result<(), Error> {
        self.check_idle()?;
        self.run(world, self.table.find(speaker)?);
        self.outcome()
    }

    /// Offers an event to each of the actor's behaviours. In each, it stops at the first action that
    /// responds. Responses take effect in the actor's next update.
    pub fn send(
        &mut self,
        world: &mut A::World<'_>,
        speaker: Speaker,
        event: A::Event,
    ) -> Result<(), Error> {
        self.table.find(speaker)?;
        if self.sent == self.table.config.events {
            // The action that sent it may not look, so the outermost call says so too.
            self.error.get_or_insert(Error::Full(Capacity::Events));
            return Err(Error::Full(Capacity::Events));
        }
        self.sent += 1;
        self.events.push_back((speaker, event));
        self.drain(world);
        self.outcome()
    }

    /// Asks the speaker's behaviours in the order they were added, and then [the rules](ask_rules).
    /// The first answer counts. A speaker that is no actor has only the rules.
    pub fn ask(
        &mut self,
        world: &mut A::World<'_>,
        query: &Request<'_>,
    ) -> Result<Option<Answer>, Error> {
        if self.callbacks >= MAX_NESTING {
            return Err(Error::Invalid("queries nest more than 16 deep"));
        }
        let from_actions = self.table.find(query.speaker).ok().and_then(|actor| {
            let mut behaviours = self.table.behaviours_of(actor);
            behaviours.find_map(|it| Machine::new(self, world, (actor, it)).answer(query))
        });
        let answer =
            from_actions.map_or_else(|| ask_rules(world.runtime(), query), |it| Ok(Some(it)));
        self.drain(world);
        self.outcome().and(answer)
    }

    /// Every actor, in the order of updates.
    pub fn actors(&self) -> impl Iterator<Item = Speaker> {
        let actors = self.table.order.iter().map(|&actor| &self.table.actors[actor]);
        actors.filter(|it| !it.is_removed && it.speaker.to_bits() != 0).map(|it| it.speaker)
    }

    /// Shows `each` every action of an actor, with the name of its behaviour. It also gets the
    /// action itself, unless that is in a callback or was lost in a load.
    pub fn stack(
        &self,
        speaker: Speaker,
        mut each: impl FnMut(Name, Frame, Option<&A>),
    ) -> Result<(), Error> {
        for behaviour in self.table.behaviours_of(self.table.find(speaker)?) {
            let name = self.table.behaviours[behaviour].name;
            self.table.visit(Stack::Behaviour(behaviour), 0, &mut |frame, node| {
                each(name, frame, node.action.as_ref());
            });
        }
        Ok(())
    }

    /// An actor's last transitions, oldest first.
    pub fn history(
        &self,
        speaker: Speaker,
    ) -> Result<impl DoubleEndedIterator<Item = &Record>, Error> {
        Ok(self.table.history(self.table.find(speaker)?))
    }

    pub(super) fn check_idle(&self) -> Result<(), Error> {
        if self.callbacks == 0 { Ok(()) } else { Err(Error::InCallback) }
    }

    pub(super) fn is_gone(&self, runtime: &Runtime, actor: usize) -> bool {
        let actor = &self.table.actors[actor];
        actor.is_removed || runtime.speaker_id(actor.speaker).is_err()
    }

    /// The caller has made sure of the room.
    pub(super) fn push(&mut self, stack: Stack, action: A, now: Time) -> usize {
        let (name, below) = (action.name().into(), self.table.top(stack));
        let node = self.table.nodes.insert(Node::waiting(Some(action), name, now, below));
        self.table.set_top(stack, Some(node));
        node
    }

    fn run(&mut self, world: &mut A::World<'_>, actor: usize) {
        let (runtime, state) = (world.runtime(), &mut self.table.actors[actor]);
        let now = runtime.now();
        let elapsed = now.saturating_sub(core::mem::replace(&mut state.updated_at, now));
        if runtime.is_parked(state.speaker) == Ok(false) {
            for behaviour in self.table.behaviours_of(actor) {
                let mut machine = Machine::new(self, world, (actor, behaviour));
                machine.elapsed = elapsed;
                machine.update();
            }
        }
        if self.is_gone(world.runtime(), actor) {
            self.doom(actor);
        }
        self.drain(world);
    }

    fn doom(&mut self, actor: usize) {
        if !self.table.actors[actor].is_removed {
            self.table.unbind(actor);
            self.removed.push_back(actor);
        }
    }

    /// Ends removed actors and delivers events, unless a callback is under way.
    fn drain(&mut self, world: &mut A::World<'_>) {
        while self.callbacks == 0 {
            if let Some(actor) = self.removed.pop_front() {
                for behaviour in self.table.behaviours_of(actor) {
                    Machine::new(self, world, (actor, behaviour))
                        .end_all(Stack::Behaviour(behaviour));
                }
                self.log(world.runtime(), actor, Entry::Removed);
                self.table.free_actor(actor);
            } else if let Some((speaker, event)) = self.events.pop_front() {
                let Ok(actor) = self.table.find(speaker) else { continue };
                for behaviour in self.table.behaviours_of(actor) {
                    Machine::new(self, world, (actor, behaviour)).deliver(&event);
                }
            } else {
                self.sent = 0;
                break;
            }
        }
    }

    fn outcome(&mut self) -> Result<(), Error> {
        self.error.take_if(|_| self.callbacks == 0).map_or(Ok(()), Err)
    }
}
