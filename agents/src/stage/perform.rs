//! Making a move.

use super::cue::{CueKind, Record};
use super::draw::Dice;
use super::format::{Afterwards, FOREVER, Kind, Stance};
use super::repertoire::Repertoire;
use super::schedule::{Move, Spot, View};
use super::state::{Frame, NEVER, Phase, Reason, Run, Step, slot_of};
use super::{choose, shared::Shared, speech};
use sayso::{Runtime, SECOND, Time};

/// How long speech waits for its speaker to be free.
const PATIENCE: Time = 10 * SECOND;

pub(super) struct Performer<'a> {
    pub run: &'a mut Run,
    pub repertoire: &'a Repertoire,
    pub shared: &'a mut Shared,
    pub runtime: &'a mut Runtime,
}

impl Performer<'_> {
    fn view(&self) -> View<'_> {
        View::new(self.run, self.repertoire)
    }

    fn step(&mut self, (frame, action): Spot) -> &mut Step {
        &mut self.run.frames[frame].steps[action]
    }

    /// There is room for one.
    fn emit(&mut self, record: Record) {
        let logged = self.runtime.log_entry::<super::Stage>(&record.entry(self.repertoire));
        self.shared.note(logged);
        self.shared.cues.push_back(record);
    }

    fn emit_action(&mut self, kind: CueKind, spot: Spot, reason: Reason) {
        // A halt shows in the ends of what it stops.
        if spot.1 >= self.view().behaviour(spot.0).tracks.len() {
            self.emit(Record { reason, ..Record::of_action(kind, self.run, spot) });
        }
    }

    pub fn make(&mut self, time: Time, next: Move) {
        self.run.clock = time;
        match next {
            Move::Announce => {
                self.run.is_announced = true;
                self.emit(Record::new(CueKind::PerformanceBegan, self.run));
            }
            Move::Notice(spot) | Move::Start(spot) => self.start(spot),
            Move::End(spot, reason) => self.end(spot, reason),
            Move::Halt(spot, afterwards) => self.halt(spot, afterwards),
            Move::Skip(spot) => {
                let step = self.step(spot);
                (step.phase, step.ended) = (Phase::Done, Some(time));
                step.started.get_or_insert(time);
            }
            Move::Open(block) => self.open(block),
            Move::Branch => self.branch(),
            Move::Close(frame) => self.close(frame),
            Move::Finish => {
                let reason = self.run.ending.unwrap_or_default();
                self.emit(Record { reason, ..Record::new(CueKind::PerformanceEnded, self.run) });
                self.run.id = 0;
            }
        }
    }

    fn open(&mut self, block: usize) {
        let view = View::new(self.run, self.repertoire);
        let dice = Dice(self.runtime.config().seed).of(self.run.id).of(block);
        let blocks = self.run.frames.iter().filter(|frame| !view.is_branch(frame)).count();
        match choose::fill(view, block, &[], dice, self.runtime, self.shared) {
            Some(frame) => {
                let behaviour = self.repertoire.behaviour(frame.behaviour);
                for (role, member) in
                    self.repertoire.strategy(self.run.strategy).roles.iter().zip(&mut self.run.cast)
                {
                    let first = behaviour.track(role).and_then(|track| behaviour.first_clip(track));
                    if let (Some(clip), Stance::Free) = (first, member.stance) {
                        member.stance = clip.from.stance();
                    }
                }
                self.run.begun |= 1 << block;
                self.begin(frame, blocks);
            }
            None => self.run.ending = Some(Reason::Unmounted),
        }
    }

    fn branch(&mut self) {
        let Some(frame) = self.run.held.take() else { return };
        match self.view().refusal(&frame) {
            Some(reason) => self.emit(Record {
                reason,
                ..Record::of_frame(CueKind::EventIgnored, self.run, &frame)
            }),
            None => self.begin(frame, self.run.frames.len()),
        }
    }

    fn begin(&mut self, frame: Frame, position: usize) {
        let mut steps = self.shared.spare.pop().unwrap_or_default();
        steps.resize(self.repertoire.behaviour(frame.behaviour).actions.len(), Step::default());
        self.emit(Record::of_frame(CueKind::BehaviourBegan, self.run, &frame));
        self.run.frames.insert(position, Frame { steps, began: self.run.clock, ..frame });
    }

    fn close(&mut self, position: usize) {
        let (is_outro, reason) = (self.view().behaviour(position).is_outro, self.run.ending);
        let mut frame = self.run.frames.remove(position);
        let record = Record::of_frame(CueKind::BehaviourEnded, self.run, &frame);
        self.emit(Record { reason: reason.unwrap_or_default(), ..record });
        self.run.complete |= 1 << frame.block;
        self.run.ending = reason.or(is_outro.then_some(Reason::Outro));
        frame.steps.clear();
        self.shared.spare.push(frame.steps);
    }

    fn start(&mut self, spot: Spot) {
        let (view, now) = (View::new(self.run, self.repertoire), self.run.clock);
        let behaviour = self.repertoire.behaviour(self.run.frames[spot.0].behaviour);
        let (action, mut step) = (&behaviour.actions[spot.1], *view.step(spot));
        let Some(player) = view.player(behaviour.role_of(action)) else { return };
        let dice = self.run.frames[spot.0].dice.of(spot.1);
        if step.phase == Phase::Halted(Afterwards::Restart) {
            (step.played, step.round) = (0, 0);
        }
        let length = match &action.kind {
            Kind::Halt { .. } | Kind::Do(_) => NEVER,
            Kind::Wait(time) => dice.time(*time),
            Kind::Remember(writes) => {
                for (at, write) in writes.iter().enumerate() {
                    self.shared.note(speech::remember(
                        view,
                        player,
                        write,
                        dice.of(at),
                        self.runtime,
                    ));
                }
                0
            }
            Kind::Play { clips, .. } => {
                let stance = self.run.cast[player].stance;
                if step.played == 0 {
                    let left = view.step((spot.0, action.track as usize)).left;
                    step.clip = action.clip_for(stance, left) as u32;
                }
                let clip = &clips[step.clip as usize];
                step.blends = !stance.fits(&clip.from) || step.played > 0 && !clip.holds_pose();
                clip.length
            }
            Kind::Say(_) => {
                let queued = if step.phase == Phase::Queued { step.since } else { now };
                let said = self.shared.note(speech::say(view, spot, player, dice, self.runtime));
                if said == Some(speech::Said::NotYet) && now.saturating_sub(queued) < PATIENCE {
                    *self.step(spot) =
                        Step { phase: Phase::Queued, since: queued, until: NEVER, ..step };
                    return;
                }
                step.rule =
                    if let Some(speech::Said::Rule(rule)) = said { Some(rule) } else { None };
                (step.talker, step.played) = (player as u32, 0);
                NEVER
            }
        };
        let left = if length == NEVER { NEVER } else { length.saturating_sub(step.played) };
        (step.phase, step.since, step.until) = (Phase::Running, now, now.saturating_add(left));
        step.ticket = self.shared.handle(slot_of(self.run.id));
        step.started.get_or_insert(now);
        *self.step(spot) = step;
        self.emit_action(CueKind::ActionStarted, spot, Reason::Complete);
    }

    fn end(&mut self, spot: Spot, reason: Reason) {
        let (view, now) = (View::new(self.run, self.repertoire), self.run.clock);
        let behaviour = self.repertoire.behaviour(self.run.frames[spot.0].behaviour);
        let (action, mut step) = (&behaviour.actions[spot.1], *view.step(spot));
        let player = view.strategy.role(behaviour.role_of(action));
        if reason != Reason::Complete {
            speech::cut(view, spot, self.runtime);
        }
        self.emit_action(CueKind::ActionEnded, spot, reason);
        (step.phase, step.played, step.round) = (Phase::Done, 0, step.round.saturating_add(1));
        match (&action.kind, player.map(|at| &mut self.run.cast[at].stance)) {
            (Kind::Halt { .. }, Some(stance)) => step.left = *stance,
            (Kind::Play { clips, times }, Some(stance)) if reason == Reason::Complete => {
                *stance = clips[step.clip as usize].to.stance();
                if *times == FOREVER || step.round < *times {
                    step.phase = Phase::Looping;
                }
            }
            _ => {}
        }
        step.ended = (step.phase == Phase::Done).then_some(now);
        *self.step(spot) = step;
    }

    fn halt(&mut self, spot: Spot, mut afterwards: Afterwards) {
        let view = View::new(self.run, self.repertoire);
        let behaviour = self.repertoire.behaviour(self.run.frames[spot.0].behaviour);
        let (action, mut step) = (&behaviour.actions[spot.1], *view.step(spot));
        if step.phase == Phase::Running {
            let player = view.strategy.role(behaviour.role_of(action));
            speech::cut(view, spot, self.runtime);
            self.emit_action(CueKind::ActionEnded, spot, Reason::Halted);
            step.played = step.played.saturating_add(self.run.clock.saturating_sub(step.since));
            match (&action.kind, player) {
                (Kind::Play { clips, .. }, Some(player)) if step.played > 0 => {
                    self.run.cast[player].stance = clips[step.clip as usize].midway();
                }
                // Nothing of it was seen, and what follows starts from its last pose.
                (Kind::Play { times: 1, .. }, _) => afterwards = Afterwards::Restart,
                _ => {}
            }
        }
        *self.step(spot) = Step { phase: Phase::Halted(afterwards), ..step };
    }
}
