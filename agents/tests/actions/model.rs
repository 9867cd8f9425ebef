//! The action stack written plainly: lists that own their children, and recursion.

use crate::puppet::{Call, Puppet, Reply, change, done, suspend, sustain};
use sayso::library::combine;
use sayso_agents::actions::{Priority, Status, Transition};

/// What the callback with this number replies. Each new action gets a name of its own.
pub fn random_reply(seed: u64, number: usize, call: Call) -> Reply {
    let (draw, name) = (combine(seed, number as u64), format!("a{number}"));
    let sides = match call {
        Call::Child => 4,
        Call::Event(_) => 8,
        Call::Update => 12,
        _ => 24,
    };
    let mut reply = match draw % sides {
        0 => change(&name),
        1 | 2 => suspend(&name),
        3 => done(),
        4 => sustain(),
        _ => None,
    }?;
    reply.priority =
        [Priority::Try, Priority::Important, Priority::Critical][(draw >> 40) as usize % 3];
    Some(reply)
}

#[derive(Clone)]
pub struct Node {
    puppet: Puppet,
    status: Status,
    response: Reply,
    child: Stack,
}

/// The top is last.
pub type Stack = Vec<Node>;

pub fn waiting(puppet: Puppet) -> Node {
    Node { puppet, status: Status::Waiting, response: None, child: Vec::new() }
}

pub fn frames(stack: &Stack, level: u32) -> Vec<(Puppet, u32, Status)> {
    let with_children = |node: &Node| {
        [vec![(node.puppet.clone(), level, node.status)], frames(&node.child, level + 1)].concat()
    };
    stack.iter().rev().flat_map(with_children).collect()
}

#[derive(Default)]
pub struct Model {
    pub trace: Vec<(u64, Puppet, Call)>,
    pub seed: u64,
    pub actor: u64,
}

impl Model {
    fn reply(&mut self, node: &Node, call: Call) -> Reply {
        self.trace.push((self.actor, node.puppet.clone(), call));
        random_reply(self.seed, self.trace.len(), call)
    }

    fn result(&mut self, node: &Node, call: Call) -> Transition<Puppet> {
        self.reply(node, call).map_or(Transition::Continue, |it| it.transition)
    }

    pub fn end(&mut self, stack: Stack) {
        for mut node in stack.into_iter().rev() {
            self.end(std::mem::take(&mut node.child));
            if node.status != Status::Waiting {
                self.reply(&node, Call::End);
            }
        }
    }

    fn suspend(&mut self, stack: &mut Stack) {
        if let Some(top) = stack.last_mut().filter(|it| it.status == Status::Running) {
            self.suspend(&mut top.child);
            top.status = Status::Suspended;
            let result = self.result(top, Call::Suspend);
            self.apply(stack, stack.len() - 1, result);
        }
    }

    fn apply(&mut self, stack: &mut Stack, at: usize, transition: Transition<Puppet>) {
        match transition {
            Transition::Continue => {}
            Transition::Done(_) => self.end(stack.split_off(at)),
            Transition::ChangeTo(next, _) => {
                self.end(stack.split_off(at));
                stack.push(waiting(next));
            }
            Transition::SuspendFor(next, _) => {
                self.suspend(stack);
                stack.push(waiting(next));
            }
            _ => unreachable!("the puppets give no other"),
        }
    }

    fn settle(&mut self, stack: &mut Stack) {
        let Some(top) = stack.len().checked_sub(1) else { return };
        for node in stack.iter_mut() {
            node.response.take_if(|it| it.transition == Transition::Continue);
        }
        let ending = stack.iter().position(|node| {
            node.response
                .as_ref()
                .is_some_and(|it| !matches!(it.transition, Transition::SuspendFor(..)))
        });
        let burying = stack.iter().rposition(|it| it.response.is_some());
        let (at, result) = match (ending, burying, stack[top].status) {
            (Some(at), ..) | (None, Some(at), Status::Running | Status::Suspended) => {
                (at, stack[at].response.take().unwrap().transition)
            }
            (.., Status::Running) => return,
            (.., status) => {
                let (node, is_new) = (&mut stack[top], status == Status::Waiting);
                if is_new && let Transition::ChangeTo(child, _) = self.result(node, Call::Child) {
                    node.child.push(waiting(child));
                }
                self.settle(&mut node.child);
                node.status = Status::Running;
                (top, self.result(node, if is_new { Call::Start } else { Call::Resume }))
            }
        };
        self.apply(stack, at, result);
        self.settle(stack);
    }

    pub fn update(&mut self, stack: &mut Stack) {
        let before = self.trace.len();
        self.settle(stack);
        if let Some(top) = stack.last_mut().filter(|_| self.trace.len() == before) {
            self.update(&mut top.child);
            top.puppet.updates += 1;
            let result = self.result(top, Call::Update);
            self.apply(stack, stack.len() - 1, result);
            self.settle(stack);
        }
    }

    /// Offers an event or a query, and gives the action that takes it.
    pub fn offer(&mut self, stack: &mut Stack, call: Call) -> Option<Puppet> {
        self.offer(&mut stack.last_mut()?.child, call).or_else(|| {
            stack.iter_mut().rev().filter(|it| it.status != Status::Waiting).find_map(|node| {
                let new = self.reply(node, call)?;
                let is_outranked =
                    node.response.as_ref().is_some_and(|it| it.priority > new.priority);
                if call != Call::Query && !is_outranked {
                    node.response = Some(new);
                }
                Some(node.puppet.clone())
            })
        })
    }
}
