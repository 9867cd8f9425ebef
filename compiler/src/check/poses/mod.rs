//! Follows each role through a strategy, with every branch at every boundary, and finds where its
//! clips would not join. Any specialisation is taken to be possible at any time.

mod judge;

use super::{Findings, quoted};
use crate::behaviour::{Repertoire, Site};
use crate::model::Model;
use ahash::{AHashMap, AHashSet};
use sayso_agents::stage::format::{
    Action, Afterwards, Behaviour, Clip, FOREVER, Kind, MAX_DEPTH, Name, Stance, Strategy, members,
};
use std::collections::{BTreeMap, BTreeSet};

/// How many more steps may be taken, over all strategies.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(2_000_000)
    }
}

/// A character at a boundary.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    stance: Stance,
    /// The set of things that are not as they began.
    changed: u64,
    /// The identity of the clip that it has played last.
    last: u64,
}

/// What a behaviour runs inside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Nesting {
    block: usize,
    /// The innermost branch, and how it found the character.
    branch: Option<(usize, Stance)>,
    locks: u64,
    depth: usize,
}

/// A branch that can take the role, filled with one of its behaviours.
#[derive(Clone, Copy)]
struct Reaction<'a> {
    branch: usize,
    behaviour: &'a Behaviour,
    within: u64,
    afterwards: Afterwards,
}

struct Walk<'a, 'f> {
    model: &'a Model,
    strategy: &'a Strategy,
    role: &'a Name,
    reactions: Vec<Reaction<'a>>,
    things: Vec<&'a Name>,
    clips: AHashMap<u64, &'a Clip>,
    exits: BTreeMap<(u64, Nesting, State), BTreeSet<State>>,
    /// For each block and clip, the changes that it was first played with.
    played: AHashMap<(usize, u64), u64>,
    reported: AHashSet<(&'static str, String)>,
    budget: &'a mut Budget,
    findings: &'a mut Findings<'f>,
}

pub fn check(
    model: &Model,
    all: &Repertoire,
    strategy: &Strategy,
    budget: &mut Budget,
    findings: &mut Findings<'_>,
) {
    let mut blocks: Vec<_> =
        (0..strategy.blocks.len()).filter(|&at| !strategy.blocks[at].is_branch()).collect();
    blocks.sort_by_cached_key(|&at| strategy.before(at).count_ones());
    for role in &strategy.roles {
        let branches = strategy.blocks.iter().enumerate().filter(|(_, it)| it.is_branch());
        let filled = branches
            .flat_map(|(branch, it)| all.category(&it.category).map(move |it| (branch, it)));
        let reactions = filled.filter_map(|(branch, behaviour)| {
            match behaviour.actions[behaviour.track(role)?].kind {
                Kind::Halt { within, afterwards } => {
                    Some(Reaction { branch, behaviour, within, afterwards })
                }
                _ => None,
            }
        });
        let (reactions, (things, clips, exits, played, reported)) =
            (reactions.collect(), Default::default());
        Walk {
            model,
            strategy,
            role,
            reactions,
            things,
            clips,
            exits,
            played,
            reported,
            budget,
            findings,
        }
        .all_blocks(all, &blocks);
    }
    if let Some(place) = Site::Block(&strategy.name, 0).place(model).filter(|_| budget.0 == 0) {
        let message = format!(
            "there are too many ways through {} to check all its poses",
            quoted(&strategy.name)
        );
        findings
            .add("unchecked-poses", place, message)
            .about(&*strategy.name)
            .help("let its branches lock each other out");
    }
}

/// Whether the action starts in the same instant as its behaviour.
fn starts_at_once(behaviour: &Behaviour, action: &Action) -> bool {
    let mut at_once = 0u64;
    let is_ready = |action: &Action, at_once: u64| {
        action.inputs.iter().all(|input| {
            let is_instant = |at: u32| {
                let takes_no_time = matches!(
                    behaviour.actions[at as usize].kind,
                    Kind::Halt { .. } | Kind::Remember(_)
                );
                at_once >> at & 1 == 1 && (input.on_start || takes_no_time)
            };
            input.delay.high == 0 && input.action.is_none_or(is_instant)
        })
    };
    for (at, other) in behaviour.actions.iter().enumerate() {
        at_once |= u64::from(is_ready(other, at_once)) << at;
    }
    is_ready(action, at_once)
}

/// Whether a held event stays held from the action at `from` to the one at `to`, on one track.
fn is_unbroken(behaviour: &Behaviour, from: usize, to: usize) -> bool {
    let follows = |it: &Action| {
        it.inputs.iter().all(|input| input.delay.high == 0)
            && members(it.sources()).all(|at| behaviour.actions[at].track == it.track)
    };
    behaviour.actions[from..=to].iter().all(|it| it.is_uninterruptible)
        && behaviour.actions[from + 1..=to].iter().all(follows)
}

impl<'a> Walk<'a, '_> {
    fn all_blocks(&mut self, all: &'a Repertoire, order: &[usize]) {
        let (blocks, role) = (&self.strategy.blocks, self.role);
        let (mut states, mut done) = (BTreeSet::from([State::default()]), 0u64);
        for &block in order {
            let behaviours = all.category(&blocks[block].category);
            if behaviours.clone().all(|it| it.track(role).is_none()) {
                continue;
            }
            let nesting = Nesting { block, branch: None, locks: blocks[block].locks, depth: 0 };
            if blocks[block].after & !done != 0 {
                states = self.idle(states, nesting);
            }
            let ways = behaviours.flat_map(|it| states.iter().map(move |&state| (it, state)));
            states = ways
                .flat_map(|(behaviour, state)| self.behaviour(behaviour, nesting, state))
                .collect();
            done |= 1 << block | self.strategy.before(block);
        }
        if let Some(&block) = order.iter().find(|&&block| done >> block & 1 == 0) {
            self.idle(states, Nesting { block, branch: None, locks: 0, depth: 0 });
        }
    }

    /// While it waits for other roles' blocks, nothing locks a branch out.
    fn idle(&mut self, mut states: BTreeSet<State>, nesting: Nesting) -> BTreeSet<State> {
        let mut pending = Vec::from_iter(states.iter().copied());
        while let Some(state) = pending.pop() {
            let returns = self.react(Nesting { locks: 0, ..nesting }, state);
            pending.extend(returns.into_iter().map(|it| it.1).filter(|&it| states.insert(it)));
        }
        states
    }

    fn open(&self, nesting: Nesting) -> Vec<Reaction<'a>> {
        let is_open =
            |it: &&Reaction<'_>| nesting.depth < MAX_DEPTH && nesting.locks >> it.branch & 1 == 0;
        self.reactions.iter().filter(is_open).copied().collect()
    }

    /// How the character can come back from a branch. Between poses, only `halt at once` takes it.
    fn react(&mut self, nesting: Nesting, state: State) -> Vec<(Afterwards, State)> {
        let mut returns = Vec::new();
        self.budget.0 = self.budget.0.saturating_sub(self.reactions.len());
        for it in self
            .open(nesting)
            .into_iter()
            .filter(|it| state.stance != Stance::Between || it.within == 0)
        {
            let (branch, locks) = (
                Some((it.branch, state.stance)),
                nesting.locks | self.strategy.blocks[it.branch].locks,
            );
            let inner = Nesting { branch, locks, depth: nesting.depth + 1, ..nesting };
            returns.extend(
                self.behaviour(it.behaviour, inner, state)
                    .into_iter()
                    .map(|state| (it.afterwards, state)),
            );
        }
        returns
    }

    /// The states in which the character can finish `behaviour`.
    fn behaviour(
        &mut self,
        behaviour: &'a Behaviour,
        nesting: Nesting,
        entry: State,
    ) -> BTreeSet<State> {
        let nesting =
            Nesting { locks: if behaviour.is_outro { u64::MAX } else { nesting.locks }, ..nesting };
        let key = (behaviour.edition, nesting, entry);
        if !self.exits.contains_key(&key) {
            let exits = self.track(behaviour, nesting, entry);
            self.exits.insert(key, if behaviour.is_outro { BTreeSet::new() } else { exits });
        }
        self.exits[&key].clone()
    }

    fn track(
        &mut self,
        behaviour: &'a Behaviour,
        nesting: Nesting,
        entry: State,
    ) -> BTreeSet<State> {
        let Some(track) = behaviour.track(self.role) else { return [entry].into() };
        let is_opening = entry.stance == Stance::Free && nesting.branch.is_none();
        let entry = match behaviour.first_clip(track).filter(|_| is_opening) {
            Some(clip) => State { stance: clip.from.stance(), last: self.note(clip), ..entry },
            None => entry,
        };
        let on_track = || {
            (0..behaviour.actions.len()).filter(|&at| behaviour.actions[at].track as usize == track)
        };
        let plays: Vec<_> =
            on_track().filter(|&at| !behaviour.actions[at].clips().is_empty()).collect();
        // Each is the boundary before so many plays, and whether a branch can be taken there.
        let (mut pending, mut seen, mut exits) =
            (vec![(0usize, entry, true)], BTreeSet::new(), BTreeSet::new());
        while let Some((next, state, may_branch)) = pending.pop() {
            if self.budget.0 == 0 || !seen.insert((next, state, may_branch)) {
                continue;
            }
            self.budget.0 -= 1;
            let may_branch = may_branch
                && match (next.checked_sub(1).map(|it| plays[it]), plays.get(next)) {
                    (Some(from), Some(&to)) => !is_unbroken(behaviour, from, to),
                    // A loop that is under way from the first is dropped, which is followed below.
                    (None, Some(&to)) => {
                        let first = &behaviour.actions[to];
                        let loops = matches!(first.kind, Kind::Play { times: 2.., .. });
                        !(loops && nesting.depth == 0 && starts_at_once(behaviour, first))
                    }
                    _ => true,
                };
            if may_branch {
                pending
                    .extend(self.react(nesting, state).into_iter().map(|(_, it)| (next, it, true)));
            }
            let Some(&at) = plays.get(next) else {
                exits.insert(state);
                continue;
            };
            let action = &behaviour.actions[at];
            let times = if let Kind::Play { times, .. } = action.kind { times } else { 1 };
            let clip = &action.clips()
                [action.clip_for(state.stance, nesting.branch.map_or(Stance::Free, |it| it.1))];
            self.judge(behaviour, at, nesting, state, clip, next == 0 && state == entry);
            self.judge_wait(behaviour, &plays[next..], nesting, clip);
            let after = self.apply(clip, state);
            let last = self.note(clip);
            let midway = (!action.is_uninterruptible).then_some(State {
                stance: clip.midway(),
                last,
                ..state
            });
            let rounds = [state, after].into_iter().filter(|_| times > 1);
            let is_last = on_track().next_back() == Some(at);
            for halted in midway.into_iter().chain(rounds) {
                for (afterwards, back) in self.react(nesting, halted) {
                    // What resumes midway is the same clip, whichever others would fit.
                    if afterwards == Afterwards::Resume
                        && clip.holds_pose()
                        && Some(halted) == midway
                    {
                        self.judge(behaviour, at, nesting, back, clip, false);
                    }
                    pending.push(match (afterwards, halted.stance) {
                        (Afterwards::Drop, _) => (next + 1, back, !is_last),
                        // It is blended into, from any pose.
                        (Afterwards::Resume, Stance::Between) => {
                            (next + 1, self.apply(clip, back), true)
                        }
                        _ => (next, back, false),
                    });
                }
            }
            pending.extend((times > 1).then_some((next, after, false)));
            pending.extend((times != FOREVER).then_some((next + 1, after, true)));
        }
        exits
    }

    fn note(&mut self, clip: &'a Clip) -> u64 {
        self.clips.insert(clip.name.id(), clip);
        clip.name.id()
    }

    fn apply(&mut self, clip: &'a Clip, State { mut changed, .. }: State) -> State {
        for (thing, is_changed) in &clip.changes {
            if !self.things.contains(&thing) && self.things.len() < 64 {
                self.things.push(thing);
            }
            if let Some(at) = self.things.iter().position(|&it| it == thing) {
                changed = changed & !(1 << at) | u64::from(*is_changed) << at;
            }
        }
        State { stance: clip.to.stance(), changed, last: self.note(clip) }
    }
}
