//! The way that events and queries go: to the innermost child, then to the actions that it has
//! buried, then to its parent. The children of buried actions hear nothing.

use super::action::Action;
use super::machine::Machine;
use super::rules::{Answer, Source};
use super::table::Stack;
use super::transition::{Priority, Transition};
use super::view::Status;
use sayso::Request;

impl<A: Action> Machine<'_, '_, A> {
    /// The first thing that `offer` gets from an action.
    fn first<T>(
        &mut self,
        stack: Stack,
        offer: &mut impl FnMut(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let mut node = self.table().top(stack)?;
        if self.node(node).status != Status::Suspended
            && let Some(found) = self.first(Stack::ChildOf(node), offer)
        {
            return Some(found);
        }
        while !self.is_halted() {
            if self.node(node).status != Status::Waiting
                && let Some(found) = offer(self, node)
            {
                return Some(found);
            }
            node = self.node(node).below?;
        }
        None
    }

    pub fn deliver(&mut self, event: &A::Event) {
        self.first(Stack::Behaviour(self.behaviour), &mut |machine, node| {
            let new = machine.call(node, |action, cx| action.on_event(cx, event))??;
            let slot = &mut machine.node(node).response;
            if slot.as_ref().is_none_or(|old| old.priority <= new.priority)
                && let Some(old) = slot.replace(new)
                && old.priority == Priority::Critical
                && let Transition::ChangeTo(_, why)
                | Transition::SuspendFor(_, why)
                | Transition::Done(why) = old.transition
            {
                machine.notify(node, format_args!("replaced a critical response ({why})"));
            }
            Some(())
        });
    }

    pub fn answer(&mut self, query: &Request<'_>) -> Option<Answer> {
        let behaviour = self.actions.table.behaviours[self.behaviour].name;
        self.first(Stack::Behaviour(self.behaviour), &mut |machine, node| {
            let value = machine.call(node, |action, cx| action.answer(cx, query))??;
            let source = Source::Action { behaviour, action: machine.node(node).name };
            (!value.is_missing()).then_some(Answer { value, source })
        })
    }
}
