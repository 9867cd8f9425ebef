//! What a performance does next, and when. This only reads.
//!
//! A performance changes by moves that give one cue at most, and its next move follows from its
//! state alone. So it can stop between any two, for a full queue or a save, and go on from there.

use super::format::{Action, Afterwards, Behaviour, Input, Kind, MAX_DEPTH, Name, Strategy};
use super::repertoire::Repertoire;
use super::state::{Frame, NEVER, Phase, Reason, Run, Step};
use sayso::Time;

/// The positions of a frame and of one of its actions.
pub(super) type Spot = (usize, usize);

#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Announce,
    End(Spot, Reason),
    Halt(Spot, Afterwards),
    /// Starts a halt.
    Notice(Spot),
    Start(Spot),
    /// Counts an action as done without running it.
    Skip(Spot),
    Close(usize),
    Open(usize),
    Branch,
    Finish,
}

impl Move {
    /// The order of moves that are due together. A clip that reaches its boundary ends and is not
    /// halted; and a held event sees whether the next action is uninterruptible too.
    fn rank(self) -> u8 {
        match self {
            Self::Announce | Self::End(..) => 0,
            Self::Notice(_) | Self::Halt(..) | Self::Skip(_) => 1,
            Self::Start(_) => 2,
            Self::Close(_) | Self::Open(_) => 3,
            Self::Branch => 4,
            Self::Finish => 5,
        }
    }
}

/// A performance, with what its editions stand for.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub run: &'a Run,
    pub strategy: &'a Strategy,
    pub repertoire: &'a Repertoire,
}

impl<'a> View<'a> {
    pub fn new(run: &'a Run, repertoire: &'a Repertoire) -> Self {
        Self { run, strategy: repertoire.strategy(run.strategy), repertoire }
    }

    pub fn behaviour(self, frame: usize) -> &'a Behaviour {
        self.repertoire.behaviour(self.run.frames[frame].behaviour)
    }

    pub fn is_branch(self, frame: &Frame) -> bool {
        self.strategy.blocks[frame.block as usize].is_branch()
    }

    /// Every action under way or to come, with its role.
    pub fn steps(self) -> impl Iterator<Item = (Spot, &'a Name, &'a Action, &'a Step)> {
        self.run.frames.iter().enumerate().flat_map(move |(frame, it)| {
            let behaviour = self.behaviour(frame);
            let steps = behaviour.actions.iter().zip(&it.steps).enumerate();
            steps.map(move |(at, (action, step))| {
                ((frame, at), behaviour.role_of(action), action, step)
            })
        })
    }

    /// The position in the cast of whoever plays `role`, if someone does.
    pub fn player(self, role: &Name) -> Option<usize> {
        self.strategy.role(role).filter(|&at| self.run.cast[at].is_present)
    }

    /// The branches that have taken `role` away from `frame`, each with its halt of that role.
    pub fn takers(self, frame: usize, role: &'a Name) -> impl Iterator<Item = Spot> {
        let above = (frame + 1..self.run.frames.len())
            .filter(move |&at| self.is_branch(&self.run.frames[at]));
        above.filter_map(move |at| Some((at, self.behaviour(at).track(role)?)))
    }

    pub fn step(self, (frame, action): Spot) -> &'a Step {
        &self.run.frames[frame].steps[action]
    }

    /// When the input at `position` of an action fires, once that is known.
    pub fn fires(self, (frame, action): Spot, position: usize, input: &Input) -> Option<Time> {
        let frame = &self.run.frames[frame];
        let from = match input.action.map(|source| &frame.steps[source as usize]) {
            Some(source) if input.on_start => source.started?,
            Some(source) => source.ended?,
            None => frame.began,
        };
        Some(from.saturating_add(frame.dice.of(action).of(position).time(input.delay)))
    }

    fn inputs_fire(self, spot: Spot, action: &Action) -> Option<Time> {
        let mut inputs = action.inputs.iter().enumerate();
        inputs.try_fold(0, |latest, (at, input)| Some(self.fires(spot, at, input)?.max(latest)))
    }

    /// What the halt at `spot` has still to stop.
    pub fn to_halt(
        self,
        (frame, track): Spot,
    ) -> impl Iterator<Item = (Spot, &'a Action, &'a Step)> {
        let role = &self.behaviour(frame).tracks[track];
        let below = if self.is_branch(&self.run.frames[frame]) { frame } else { 0 };
        self.steps().take_while(move |&((at, _), ..)| at < below).filter_map(
            move |(spot, its, action, step)| {
                let is_current =
                    matches!(step.phase, Phase::Running | Phase::Looping | Phase::Queued);
                let is_halt = matches!(action.kind, Kind::Halt { .. });
                (is_current && !is_halt && its == role).then_some((spot, action, step))
            },
        )
    }

    /// When a halt that has started takes effect: at the boundary, or at its limit.
    pub fn halts_at(self, spot: Spot, within: Time) -> Time {
        let boundaries = self.to_halt(spot).filter_map(|(_, action, step)| {
            let clip = action.clips().get(step.clip as usize)?;
            let has_moved = step.since < self.run.clock || step.played > 0;
            (step.phase == Phase::Running && has_moved && !clip.holds_pose()).then_some(step.until)
        });
        boundaries.max().unwrap_or(0).min(self.step(spot).since.saturating_add(within))
    }

    fn next_of(
        self,
        spot: Spot,
        role: &'a Name,
        action: &Action,
        step: &Step,
    ) -> Option<(Time, Move)> {
        let is_present = self.player(role).is_some();
        let is_here = || self.takers(spot.0, role).next().is_none();
        match step.phase {
            Phase::Done => None,
            Phase::Running if !is_present => Some((0, Move::End(spot, Reason::Gone))),
            Phase::Running => Some(match action.kind {
                Kind::Halt { within, afterwards } => match self.to_halt(spot).next() {
                    Some((current, ..)) => {
                        (self.halts_at(spot, within), Move::Halt(current, afterwards))
                    }
                    None => (0, Move::End(spot, Reason::Complete)),
                },
                Kind::Say(_) if step.rule.is_none() => (0, Move::End(spot, Reason::Silent)),
                _ => (step.until, Move::End(spot, Reason::Complete)),
            }),
            // Those who are left keep their order, since it still waits for its inputs.
            _ if !is_present => Some((self.inputs_fire(spot, action)?, Move::Skip(spot))),
            // A character who has not noticed yet goes on with its loop.
            Phase::Looping => {
                let is_unaware = |halt| self.step(halt).phase == Phase::Waiting;
                self.takers(spot.0, role).all(is_unaware).then_some((0, Move::Start(spot)))
            }
            Phase::Waiting => {
                let start = if matches!(action.kind, Kind::Halt { .. }) {
                    Move::Notice
                } else {
                    Move::Start
                };
                Some((self.inputs_fire(spot, action)?, start(spot))).filter(|_| is_here())
            }
            Phase::Queued => is_here().then_some((step.until, Move::Start(spot))),
            Phase::Halted(Afterwards::Drop) => is_here().then_some((0, Move::Skip(spot))),
            Phase::Halted(_) => is_here().then_some((0, Move::Start(spot))),
        }
    }

    /// A behaviour is not complete until the branches that took its characters are.
    fn is_complete(self, frame: usize) -> bool {
        let is_back =
            |role| self.player(role).is_none() || self.takers(frame, role).next().is_none();
        self.run.frames[frame].steps.iter().all(|step| step.phase == Phase::Done)
            && self.behaviour(frame).tracks.iter().all(is_back)
    }

    /// Why `branch` cannot begin, if it cannot.
    pub fn refusal(self, branch: &Frame) -> Option<Reason> {
        let (frames, wanted) = (&self.run.frames, self.repertoire.behaviour(branch.behaviour));
        let locks = |at: usize| {
            self.strategy.blocks[frames[at].block as usize].locks >> branch.block & 1 == 1
                && wanted.tracks.iter().any(|role| self.behaviour(at).track(role).is_some())
        };
        let depth = frames.iter().filter(|frame| self.is_branch(frame)).count();
        if (0..frames.len()).any(|at| self.behaviour(at).is_outro) {
            Some(Reason::Outro)
        } else if (0..frames.len()).any(locks) {
            Some(Reason::LockedOut)
        } else {
            (depth >= MAX_DEPTH).then_some(Reason::TooDeep)
        }
    }

    /// The uninterruptible action that holds `branch` back.
    pub fn holder(self, branch: &Frame) -> Option<&'a Action> {
        let wanted = self.repertoire.behaviour(branch.behaviour);
        let holds = |(_, role, action, step): &(Spot, &Name, &Action, &Step)| {
            action.is_uninterruptible
                && step.phase == Phase::Running
                && wanted.track(role).is_some()
        };
        self.steps().find(holds).map(|(_, _, action, _)| action)
    }

    /// The move that is due first. Its time is not before that of the last.
    pub fn next(self) -> Option<(Time, Move)> {
        let Self { run, strategy, .. } = self;
        if !run.is_announced {
            return Some((run.clock, Move::Announce));
        }
        if let Some(reason) = run.ending {
            let running = self.steps().find(|(.., step)| step.phase == Phase::Running);
            let top = run.frames.len().checked_sub(1).map_or(Move::Finish, Move::Close);
            return Some((run.clock, running.map_or(top, |(spot, ..)| Move::End(spot, reason))));
        }
        let actions = self
            .steps()
            .filter_map(|(spot, role, action, step)| self.next_of(spot, role, action, step));
        let closing = (0..run.frames.len()).filter(|&at| self.is_complete(at)).map(Move::Close);
        // Blocks that run together share no role, unless a mod has made them.
        let has_room = run.frames.iter().filter(|it| !self.is_branch(it)).count() < run.cast.len();
        let opening = strategy.blocks.iter().enumerate().filter(|(at, block)| {
            has_room
                && !block.is_branch()
                && run.begun >> at & 1 == 0
                && block.after & !run.complete == 0
        });
        let branching =
            run.held.iter().filter(|it| self.refusal(it).is_some() || self.holder(it).is_none());
        let others = closing
            .chain(opening.map(|(at, _)| Move::Open(at)))
            .chain(run.frames.is_empty().then_some(Move::Finish));
        let moves = actions
            .chain(others.map(|it| (0, it)))
            .chain(branching.map(|it| (it.began, Move::Branch)));
        let moves =
            moves.filter(|&(due, _)| due != NEVER).map(|(due, it)| (due.max(run.clock), it));
        moves.min_by_key(|&(due, it)| (due, it.rank()))
    }
}
