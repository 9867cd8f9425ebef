//! The reserved room: actors, their behaviours and history, and the pool of actions.

use super::config::{Capacity, Config, Error};
use super::text::Name;
use super::transition::Response;
use super::view::{Frame, Record, Status};
use alloc::vec::Vec;
use core::ops::Range;
use sayso::library::fallible::{filled, reserved};
use sayso::{Speaker, Time};

/// An action's place in a stack.
pub struct Node<A> {
    /// `None` while one of its callbacks runs, or if a load lost it.
    pub action: Option<A>,
    pub name: Name,
    pub status: Status,
    pub since: Time,
    pub response: Option<Response<A>>,
    pub below: Option<usize>,
    /// The top of its child's stack.
    pub child: Option<usize>,
}

impl<A> Node<A> {
    pub fn waiting(action: Option<A>, name: Name, since: Time, below: Option<usize>) -> Self {
        Self { action, name, status: Status::Waiting, since, response: None, below, child: None }
    }
}

#[derive(Clone, Copy)]
pub struct Behaviour {
    pub name: Name,
    pub top: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Actor {
    /// Counts the actors ever added. Two may have one `id`, while the earlier waits to be ended.
    pub number: u64,
    pub id: u64,
    pub speaker: Speaker,
    pub is_removed: bool,
    pub updated_at: Time,
    behaviours: usize,
    records: u64,
}

/// Who holds the top of a stack.
#[derive(Clone, Copy)]
pub enum Stack {
    Behaviour(usize),
    ChildOf(usize),
    /// The part of a stack that is under this action.
    Under(usize),
}

/// Things at positions that stay good until they are freed.
pub struct Pool<T> {
    items: Vec<T>,
    free: Vec<usize>,
    capacity: usize,
}

impl<T> Pool<T> {
    fn new(capacity: u32) -> Result<Self, Error> {
        let capacity = capacity as usize;
        Ok(Self { items: reserved(capacity)?, free: reserved(capacity)?, capacity })
    }

    pub fn used(&self) -> usize {
        self.items.len() - self.free.len()
    }

    pub fn is_full(&self) -> bool {
        self.used() == self.capacity
    }

    /// The caller has made sure that it is not full.
    pub fn insert(&mut self, item: T) -> usize {
        debug_assert!(!self.is_full());
        let position = self.free.pop().unwrap_or(self.items.len());
        match self.items.get_mut(position) {
            Some(place) => *place = item,
            None => self.items.push(item),
        }
        position
    }

    pub fn free(&mut self, position: usize) {
        self.free.push(position);
    }
}

impl<T> core::ops::Index<usize> for Pool<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.items[position]
    }
}

impl<T> core::ops::IndexMut<usize> for Pool<T> {
    fn index_mut(&mut self, position: usize) -> &mut T {
        &mut self.items[position]
    }
}

pub struct Table<A> {
    pub config: Config,
    pub nodes: Pool<Node<A>>,
    pub actors: Pool<Actor>,
    /// `config.behaviours` for each actor.
    pub behaviours: Vec<Behaviour>,
    /// A ring of `config.history` for each actor.
    history: Vec<Record>,
    /// Actors by rising number, which is the order of updates.
    pub order: Vec<usize>,
    /// Those that are not removed, by rising handle.
    by_speaker: Vec<(u64, usize)>,
    pub next_number: u64,
}

impl<A> Table<A> {
    pub fn new(config: Config) -> Result<Self, Error> {
        let actors = config.actors as usize;
        let for_all = |each: u32| actors.saturating_mul(each as usize);
        let unused = Behaviour { name: Name::EMPTY, top: None };
        Ok(Self {
            config,
            nodes: Pool::new(config.actions)?,
            actors: Pool::new(config.actors)?,
            behaviours: filled(for_all(config.behaviours), unused)?,
            history: filled(for_all(config.history), Record::BLANK)?,
            order: reserved(actors)?,
            by_speaker: reserved(actors)?,
            next_number: 0,
        })
    }

    fn rank(&self, speaker: Speaker) -> Result<usize, usize> {
        self.by_speaker.binary_search_by_key(&speaker.to_bits(), |it| it.0)
    }

    pub fn find(&self, speaker: Speaker) -> Result<usize, Error> {
        self.rank(speaker).map(|rank| self.by_speaker[rank].1).map_err(|_| Error::NoActor)
    }

    /// Adds one that has no speaker yet. Its number must be the highest so far.
    pub fn add_actor(&mut self, number: u64, id: u64, updated_at: Time) -> Result<usize, Error> {
        if self.actors.is_full() {
            return Err(Error::Full(Capacity::Actors));
        }
        let speaker = Speaker::from_bits(0);
        let new =
            Actor { number, id, speaker, is_removed: false, updated_at, behaviours: 0, records: 0 };
        let actor = self.actors.insert(new);
        self.order.push(actor);
        self.next_number = number + 1;
        Ok(actor)
    }

    /// Does nothing if another actor has this speaker.
    pub fn bind(&mut self, actor: usize, speaker: Speaker) {
        if let Err(rank) = self.rank(speaker) {
            self.by_speaker.insert(rank, (speaker.to_bits(), actor));
            self.actors[actor].speaker = speaker;
        }
    }

    pub fn unbind(&mut self, actor: usize) {
        self.actors[actor].is_removed = true;
        if let Ok(rank) = self.rank(self.actors[actor].speaker) {
            self.by_speaker.remove(rank);
        }
    }

    /// The position in `order` of the first actor with this number or a higher.
    pub fn position_from(&self, number: u64) -> usize {
        self.order.partition_point(|&actor| self.actors[actor].number < number)
    }

    pub fn free_actor(&mut self, actor: usize) {
        self.order.remove(self.position_from(self.actors[actor].number));
        self.actors.free(actor);
    }

    pub fn behaviours_of(&self, actor: usize) -> Range<usize> {
        let first = actor * self.config.behaviours as usize;
        first..first + self.actors[actor].behaviours
    }

    pub fn find_behaviour(&self, actor: usize, name: &str) -> Option<usize> {
        self.behaviours_of(actor).find(|&it| &*self.behaviours[it].name == name)
    }

    pub fn add_behaviour(&mut self, actor: usize, name: Name) -> Result<usize, Error> {
        let taken = self.behaviours_of(actor);
        if taken.len() == self.config.behaviours as usize {
            return Err(Error::Full(Capacity::Behaviours));
        }
        self.actors[actor].behaviours += 1;
        self.behaviours[taken.end] = Behaviour { name, top: None };
        Ok(taken.end)
    }

    fn place_of_record(&self, actor: usize, nth: u64) -> Option<usize> {
        let ring = self.config.history;
        Some(actor * ring as usize + nth.checked_rem(ring.into())? as usize)
    }

    pub fn remember(&mut self, actor: usize, record: Record) {
        if let Some(place) = self.place_of_record(actor, self.actors[actor].records) {
            self.history[place] = record;
            self.actors[actor].records += 1;
        }
    }

    pub fn history(&self, actor: usize) -> impl DoubleEndedIterator<Item = &Record> {
        let count = self.actors[actor].records;
        let kept = count.saturating_sub(self.config.history.into())..count;
        kept.filter_map(move |nth| Some(&self.history[self.place_of_record(actor, nth)?]))
    }

    pub fn top(&self, stack: Stack) -> Option<usize> {
        match stack {
            Stack::Behaviour(behaviour) => self.behaviours[behaviour].top,
            Stack::ChildOf(parent) => self.nodes[parent].child,
            Stack::Under(above) => self.nodes[above].below,
        }
    }

    pub fn set_top(&mut self, stack: Stack, top: Option<usize>) {
        match stack {
            Stack::Behaviour(behaviour) => self.behaviours[behaviour].top = top,
            Stack::ChildOf(parent) => self.nodes[parent].child = top,
            Stack::Under(above) => self.nodes[above].below = top,
        }
    }

    /// From the top down.
    pub fn walk(&self, stack: Stack) -> impl Iterator<Item = usize> {
        core::iter::successors(self.top(stack), |&node| self.nodes[node].below)
    }

    /// Whether `more` actions fit on a stack.
    pub fn check_room(&self, stack: Stack, more: usize) -> Result<(), Error> {
        if self.walk(stack).count() + more > self.config.depth as usize {
            Err(Error::Full(Capacity::Depth))
        } else if self.nodes.used() + more > self.nodes.capacity {
            Err(Error::Full(Capacity::Actions))
        } else {
            Ok(())
        }
    }

    /// Shows `each` the actions of a stack and of their children, in the order of [`Frame`].
    pub fn visit(&self, stack: Stack, level: u32, each: &mut dyn FnMut(Frame, &Node<A>)) {
        for position in self.walk(stack) {
            let node = &self.nodes[position];
            each(Frame { action: node.name, level, status: node.status, since: node.since }, node);
            self.visit(Stack::ChildOf(position), level + 1, each);
        }
    }
}
