//! One behaviour's update: the transitions, and the order of the callbacks that they make.
//!
//! A transition only ends or buries what is running, and leaves the next action waiting on top.
//! `settle` then starts or resumes whatever is there. So a chain of transitions is a loop, which
//! can stop between any two of them and go on in the next update.

use super::action::{Action, Context, World};
use super::config::{Error, MAX_NESTING};
use super::log::Entry;
use super::stacks::Actions;
use super::table::{Node, Stack, Table};
use super::text::{Name, Reason, notify};
use super::transition::Transition;
use super::view::{Change, Record, Status};
use core::fmt;
use sayso::Time;

/// Work on one behaviour of one actor.
pub struct Machine<'a, 'w, A: Action> {
    pub actions: &'a mut Actions<A>,
    pub world: &'a mut A::World<'w>,
    pub actor: usize,
    pub behaviour: usize,
    pub elapsed: Time,
    /// The starts and resumes so far.
    activations: u32,
    has_changed: bool,
}

impl<'a, 'w, A: Action> Machine<'a, 'w, A> {
    pub fn new(
        actions: &'a mut Actions<A>,
        world: &'a mut A::World<'w>,
        (actor, behaviour): (usize, usize),
    ) -> Self {
        Self { actions, world, actor, behaviour, elapsed: 0, activations: 0, has_changed: false }
    }

    pub fn table(&mut self) -> &mut Table<A> {
        &mut self.actions.table
    }

    pub fn node(&mut self, node: usize) -> &mut Node<A> {
        &mut self.actions.table.nodes[node]
    }

    /// Whether a callback has removed the actor or its speaker, so that only ends are left to call.
    pub fn is_halted(&mut self) -> bool {
        self.actions.is_gone(self.world.runtime(), self.actor)
    }

    /// Runs a callback, unless the action is in one already or was lost.
    pub fn call<T>(
        &mut self,
        node: usize,
        callback: impl FnOnce(&mut A, &mut Context<'_, 'w, A>) -> T,
    ) -> Option<T> {
        // It is taken out, so that the callback can be lent all the others.
        let mut action = self.node(node).action.take()?;
        let age = self.world.runtime().now().saturating_sub(self.node(node).since);
        let actor = &self.actions.table.actors[self.actor];
        let (speaker, id, elapsed) = (actor.speaker, actor.id, self.elapsed);
        self.actions.callbacks += 1;
        let (world, actions) = (&mut *self.world, &mut *self.actions);
        let result =
            callback(&mut action, &mut Context { world, speaker, id, elapsed, age, actions });
        self.actions.callbacks -= 1;
        self.node(node).action = Some(action);
        Some(result)
    }

    pub fn notify(&mut self, node: usize, what: fmt::Arguments<'_>) {
        let (table, runtime) = (&self.actions.table, &*self.world.runtime());
        let (actor, behaviour) = (&table.actors[self.actor], &table.behaviours[self.behaviour]);
        let who = runtime.word_name(actor.speaker.name()).unwrap_or_default();
        let (id, behaviour, action) = (actor.id, behaviour.name, table.nodes[node].name);
        notify(runtime, format_args!("{who} ({id}), {behaviour}: {action} {what}"));
    }

    fn refuse(&mut self, node: usize, what: &str, next: &A, error: Error) {
        self.notify(node, format_args!("cannot {what} {}: {error}", next.name()));
        self.actions.error.get_or_insert(error);
    }

    pub fn update(&mut self) {
        self.tick(Stack::Behaviour(self.behaviour), 0);
        if self.has_changed {
            self.actions.log_stack(self.world.runtime(), self.actor, self.behaviour);
        }
    }

    fn tick(&mut self, stack: Stack, level: usize) {
        // An action that has just started or resumed is first updated next time.
        if self.settle(stack, level) {
            return;
        }
        let Some(top) = self.table().top(stack) else { return };
        self.tick(Stack::ChildOf(top), level + 1);
        if !self.is_halted()
            && let Some(result) = self.call(top, A::update)
            && self.apply(stack, top, result)
        {
            self.settle(stack, level);
        }
    }

    /// Applies responses, and starts or resumes the top action, until that is running with nothing
    /// left to apply. Says whether there was anything to do.
    fn settle(&mut self, stack: Stack, level: usize) -> bool {
        let mut was_busy = false;
        while let Some(top) = self.table().top(stack) {
            if self.is_halted() {
                return true;
            }
            if let Some(node) = self.next_response(stack) {
                if let Some(response) = self.node(node).response.take() {
                    was_busy |= self.apply(stack, node, response.transition);
                }
            } else if self.node(top).status == Status::Running {
                break;
            } else if let Some(result) = self.activate(top, level) {
                self.apply(stack, top, result);
                was_busy = true;
            } else {
                return true;
            }
        }
        was_busy
    }

    /// Whose response is applied next: the deepest that ends its action, since that ends all above
    /// it too, and otherwise the highest. An action that waits on top starts before it is buried.
    fn next_response(&self, stack: Stack) -> Option<usize> {
        let table = &self.actions.table;
        let responses =
            || table.walk(stack).filter_map(|it| Some((it, table.nodes[it].response.as_ref()?)));
        let (highest, _) = responses().next()?;
        let ending = responses().filter(|(_, it)| it.transition.ends()).last();
        let has_started = table.nodes[table.top(stack)?].status != Status::Waiting;
        ending.map(|(node, _)| node).or(has_started.then_some(highest))
    }

    /// Starts or resumes an action, after its child. `None` if it has to wait for another update.
    fn activate(&mut self, node: usize, level: usize) -> Option<Transition<A>> {
        let most = self.table().config.transitions;
        self.activations = self.activations.saturating_add(1);
        if self.activations > most {
            if self.activations - 1 == most {
                self.notify(node, format_args!("is held back: {most} transitions in one update"));
                self.record(Change::Stopped, node, None, "endless transitions".into());
            }
            return None;
        }
        let is_new = self.node(node).status == Status::Waiting;
        if is_new {
            self.node(node).since = self.world.runtime().now();
            if let Some(Some(child)) = self.call(node, |action, cx| action.child(cx)) {
                let too_deep = Error::Invalid("children nest more than 16 deep");
                let room = self.table().check_room(Stack::ChildOf(node), 1);
                if let Err(error) = if level + 1 < MAX_NESTING { room } else { Err(too_deep) } {
                    self.refuse(node, "start, with its child", &child, error);
                    return None;
                }
                self.push(Stack::ChildOf(node), child);
            }
        }
        self.has_changed = true;
        self.settle(Stack::ChildOf(node), level + 1);
        if self.is_halted() {
            return None;
        }
        self.node(node).status = Status::Running;
        self.call(node, if is_new { A::start } else { A::resume })
    }

    /// Makes the transition that `node` asked for, and says whether that changed anything.
    fn apply(&mut self, stack: Stack, node: usize, transition: Transition<A>) -> bool {
        match transition {
            Transition::Continue => return false,
            _ if self.is_halted() => return false,
            Transition::Done(reason) => {
                self.record(Change::Done, node, None, reason);
                self.end_down_to(stack, node);
            }
            Transition::ChangeTo(next, reason) => {
                self.record(Change::ChangeTo, node, Some(&next), reason);
                self.end_down_to(stack, node);
                self.push(stack, next);
            }
            Transition::SuspendFor(next, reason) => {
                if let Err(error) = self.table().check_room(stack, 1) {
                    self.refuse(node, "suspend for", &next, error);
                    return false;
                }
                self.record(Change::SuspendFor, node, Some(&next), reason);
                // It goes on first, so that what the suspends ask for cannot take its room.
                let new = self.push(stack, next);
                self.suspend(Stack::Under(new), stack);
            }
        }
        true
    }

    /// Suspends the top of `part`, which is `whole` or the part of it under a newcomer.
    fn suspend(&mut self, part: Stack, whole: Stack) {
        let Some(top) = self.table().top(part) else { return };
        if self.node(top).status != Status::Running {
            return;
        }
        self.suspend(Stack::ChildOf(top), Stack::ChildOf(top));
        if self.is_halted() {
            return;
        }
        self.node(top).status = Status::Suspended;
        let Some(result) = self.call(top, A::suspend) else { return };
        match (&result, self.table().check_room(whole, 1)) {
            (Transition::SuspendFor(next, _), Err(error)) => {
                self.refuse(top, "suspend for", next, error);
            }
            _ => _ = self.apply(part, top, result),
        }
    }

    fn push(&mut self, stack: Stack, action: A) -> usize {
        let now = self.world.runtime().now();
        self.actions.push(stack, action, now)
    }

    fn end_down_to(&mut self, stack: Stack, last: usize) {
        while self.end_top(stack).is_some_and(|node| node != last) {}
    }

    pub fn end_all(&mut self, stack: Stack) {
        while self.end_top(stack).is_some() {}
    }

    fn end_top(&mut self, stack: Stack) -> Option<usize> {
        let top = self.table().top(stack)?;
        self.end_all(Stack::ChildOf(top));
        if self.node(top).status != Status::Waiting {
            self.call(top, A::end);
        }
        let node = self.node(top);
        (node.action, node.response) = (None, None);
        let below = node.below;
        self.table().set_top(stack, below);
        self.table().nodes.free(top);
        Some(top)
    }

    fn record(&mut self, change: Change, node: usize, next: Option<&A>, reason: Reason) {
        let (runtime, table) = (self.world.runtime(), &mut self.actions.table);
        let record = Record {
            time: runtime.now(),
            behaviour: table.behaviours[self.behaviour].name,
            change,
            action: table.nodes[node].name,
            next: next.map_or(Name::EMPTY, |next| next.name().into()),
            reason,
        };
        table.remember(self.actor, record);
        self.actions.log(runtime, self.actor, Entry::Transition(record));
        self.has_changed = true;
    }
}
