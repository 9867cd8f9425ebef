//! The manual's rules, done plainly: every action is looked at in every tick, and timers count down.

use crate::script::{Action, BLOCKS, Behaviour, CLIPS, LINE, Pose, ROLES, Script, Then, Verb};

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Waiting,
    Running,
    BetweenRounds,
    Halted(Then),
    Done,
}

#[derive(Clone, Default)]
struct Progress {
    state: State,
    started: Option<u64>,
    ended: Option<u64>,
    age: u64,
    rounds: u32,
    clip: usize,
    taken_from: Option<Pose>,
}

struct Playing<'a> {
    block: usize,
    behaviour: &'a Behaviour,
    began: u64,
    progress: Vec<Progress>,
}

type Spot = (usize, usize);

/// A pose that no clip starts from.
const BETWEEN: Pose = ('?', true);

pub fn fits(stance: Option<Pose>, from: Pose) -> bool {
    stance.is_none_or(|(pose, is_lower)| pose == from.0 && (from.1 || !is_lower))
}

pub struct Model<'a> {
    script: &'a Script,
    now: u64,
    /// Blocks, and then branches.
    playing: Vec<Playing<'a>>,
    begun: Vec<usize>,
    held: Option<(usize, &'a Behaviour)>,
    poses: [Option<Pose>; ROLES],
    pub is_gone: [bool; ROLES],
    pub is_tense: bool,
    pub is_over: bool,
    /// Each cue's tick and text.
    pub log: Vec<(u64, String)>,
}

impl<'a> Model<'a> {
    pub fn new(script: &'a Script) -> Self {
        let (playing, begun, poses, is_gone, log) = Default::default();
        let mut model = Self {
            script,
            now: 0,
            playing,
            begun,
            held: None,
            poses,
            is_gone,
            is_tense: false,
            is_over: false,
            log,
        };
        model.settle();
        model
    }

    pub fn tick(&mut self) {
        self.now += 1;
        let all = self.playing.iter_mut().flat_map(|it| &mut it.progress);
        all.filter(|it| it.state == State::Running).for_each(|it| it.age += 1);
        self.settle();
    }

    pub fn event(&mut self, branch: usize) {
        self.held = self.held.or(Some((branch, self.choose(branch))));
        self.settle();
    }

    /// The labels of the game's actions that are running.
    pub fn games_actions(&self) -> Vec<String> {
        let running = self.spots().into_iter().filter(|&it| self.at(it).state == State::Running);
        running.filter(|&it| self.action(it).verb == Verb::Do).map(|it| self.label(it)).collect()
    }

    /// Of several with this label, the outermost.
    pub fn done(&mut self, label: &str) {
        let found = self
            .spots()
            .into_iter()
            .find(|&it| self.at(it).state == State::Running && self.label(it) == label);
        self.end(found.unwrap(), "complete");
        self.settle();
    }

    fn choose(&self, block: usize) -> &'a Behaviour {
        let behaviours = &self.script.blocks[block].behaviours;
        behaviours.get(usize::from(self.is_tense)).unwrap_or(&behaviours[0])
    }

    fn spots(&self) -> Vec<Spot> {
        self.playing
            .iter()
            .enumerate()
            .flat_map(|(at, it)| (0..it.progress.len()).map(move |action| (at, action)))
            .collect()
    }

    fn action(&self, spot: Spot) -> &'a Action {
        &self.playing[spot.0].behaviour.actions[spot.1]
    }

    fn at(&self, spot: Spot) -> &Progress {
        &self.playing[spot.0].progress[spot.1]
    }

    fn at_mut(&mut self, spot: Spot) -> &mut Progress {
        &mut self.playing[spot.0].progress[spot.1]
    }

    fn label(&self, spot: Spot) -> String {
        let it = &self.playing[spot.0];
        format!("a{}_{}_{}", it.block, usize::from(it.behaviour.name.ends_with("Tense")), spot.1)
    }

    fn note(&mut self, spot: Spot, what: String) {
        if !matches!(self.action(spot).verb, Verb::Halt(..)) {
            self.log.push((self.now, format!("{} {what}", self.label(spot))));
        }
    }

    /// The halts of the branches that have taken a role from the behaviour at `playing`.
    fn takers(&self, playing: usize, role: usize) -> Vec<Spot> {
        let above =
            self.playing.iter().enumerate().skip(playing + 1).filter(|it| it.1.block >= BLOCKS);
        above.filter_map(|(at, it)| Some((at, it.behaviour.halt(role)?))).collect()
    }

    fn has_inputs(&self, spot: Spot) -> bool {
        self.action(spot).inputs.iter().all(|&(source, on_start, delay)| {
            let fired = match source.map(|it| self.at((spot.0, it))) {
                Some(it) => {
                    if on_start {
                        it.started
                    } else {
                        it.ended
                    }
                }
                None => Some(self.playing[spot.0].began),
            };
            fired.is_some_and(|time| time + delay <= self.now)
        })
    }

    fn to_halt(&self, halt: Spot) -> Vec<Spot> {
        let is_current = |&it: &Spot| {
            matches!(self.at(it).state, State::Running | State::BetweenRounds)
                && !matches!(self.action(it).verb, Verb::Halt(..))
                && self.takers(it.0, self.action(it).role).contains(&halt)
        };
        self.spots().into_iter().filter(is_current).collect()
    }

    fn is_mid_clip(&self, spot: Spot) -> bool {
        let it = self.at(spot);
        matches!(self.action(spot).verb, Verb::Play(..)) && it.state == State::Running && it.age > 0
    }

    fn start(&mut self, spot: Spot) {
        let (action, mut it) = (self.action(spot), self.at(spot).clone());
        if it.state == State::Halted(Then::Restart) || action.verb == Verb::Say {
            (it.age, it.rounds) = (0, 0);
        }
        let mut what = format!("starts at {}", it.age);
        if let Verb::Play(clips, _) = &action.verb {
            let home = self
                .at((spot.0, self.playing[spot.0].behaviour.halt(action.role).unwrap()))
                .taken_from;
            let fitting = Vec::from_iter(
                clips.iter().copied().filter(|&it| fits(self.poses[action.role], CLIPS[it].1)),
            );
            let homing =
                fitting.iter().find(|&&it| home.is_some_and(|home| home.0 == CLIPS[it].2.0));
            it.clip =
                if it.age > 0 { it.clip } else { *homing.or(fitting.first()).unwrap_or(&clips[0]) };
            what += &format!(" c{}", it.clip);
        }
        (it.state, it.started) = (State::Running, it.started.or(Some(self.now)));
        *self.at_mut(spot) = it;
        self.note(spot, what);
    }

    fn end(&mut self, spot: Spot, reason: &str) {
        self.note(spot, format!("ends {reason}"));
        let (action, mut it) = (self.action(spot), self.at(spot).clone());
        (it.age, it.rounds, it.taken_from) = (0, it.rounds + 1, self.poses[action.role]);
        (it.state, it.ended) = (State::Done, Some(self.now));
        if let (Verb::Play(_, times), "complete") = (&action.verb, reason) {
            self.poses[action.role] = Some(CLIPS[it.clip].2);
            if times.is_none_or(|times| it.rounds < times) {
                (it.state, it.ended) = (State::BetweenRounds, None);
            }
        }
        *self.at_mut(spot) = it;
    }

    fn try_end(&mut self, spot: Spot) -> bool {
        let (action, it) = (self.action(spot), self.at(spot));
        let is_over = match action.verb {
            Verb::Halt(..) => self.to_halt(spot).is_empty(),
            Verb::Do => false,
            Verb::Say => it.age == LINE,
            Verb::Wait(time) => it.age == time,
            Verb::Play(..) => it.age == CLIPS[it.clip].0,
        };
        let is_gone = self.is_gone[action.role];
        let ends = it.state == State::Running && (is_over || is_gone);
        ends.then(|| self.end(spot, if is_gone { "gone" } else { "complete" })).is_some()
    }

    fn try_halt_or_skip(&mut self, spot: Spot) -> bool {
        let (action, it, now) = (self.action(spot), self.at(spot), self.now);
        let (is_gone, is_here) =
            (self.is_gone[action.role], self.takers(spot.0, action.role).is_empty());
        match (it.state, &action.verb) {
            (State::Done, _) => return false,
            (State::Running, &Verb::Halt(within, mut then)) => {
                let current = self.to_halt(spot);
                if it.age < within
                    && current.iter().any(|&it| self.is_mid_clip(it) && self.at(it).clip != 5)
                {
                    return false;
                }
                let first = current[0];
                if self.is_mid_clip(first) {
                    self.poses[action.role] =
                        Some(if self.at(first).clip == 5 { CLIPS[5].2 } else { BETWEEN });
                } else if matches!(self.action(first).verb, Verb::Play(_, Some(1))) {
                    then = Then::Restart;
                }
                if self.at(first).state == State::Running {
                    self.note(first, "ends halted".into());
                }
                self.at_mut(first).state = State::Halted(then);
            }
            (State::Running, _) => return false,
            (state, _)
                if is_gone && self.has_inputs(spot)
                    || state == State::Halted(Then::Drop) && is_here =>
            {
                let it = self.at_mut(spot);
                (it.state, it.started, it.ended) =
                    (State::Done, it.started.or(Some(now)), Some(now));
            }
            (State::Waiting, Verb::Halt(..)) if is_here && self.has_inputs(spot) => {
                self.start(spot)
            }
            _ => return false,
        }
        true
    }

    fn try_start(&mut self, spot: Spot) -> bool {
        let takers = self.takers(spot.0, self.action(spot).role);
        let starts = match self.at(spot).state {
            State::Waiting | State::Halted(_) => takers.is_empty() && self.has_inputs(spot),
            State::BetweenRounds => takers.iter().all(|&it| self.at(it).state == State::Waiting),
            _ => false,
        };
        starts.then(|| self.start(spot)).is_some()
    }

    fn begin(&mut self, block: usize, behaviour: &'a Behaviour) {
        self.log.push((self.now, format!("{} begins", behaviour.name)));
        let progress = vec![Progress::default(); behaviour.actions.len()];
        self.playing.push(Playing { block, behaviour, began: self.now, progress });
        self.playing.sort_by_key(|it| it.block >= BLOCKS);
    }

    fn try_blocks(&mut self) -> bool {
        let is_back = |it: Spot| {
            self.is_gone[self.action(it).role] || self.takers(it.0, self.action(it).role).is_empty()
        };
        let is_complete = |&at: &usize| {
            self.spots()
                .into_iter()
                .all(|it| it.0 != at || self.at(it).state == State::Done && is_back(it))
        };
        if let Some(at) = (0..self.playing.len()).find(is_complete) {
            let behaviour = self.playing.remove(at).behaviour;
            self.log.push((self.now, format!("{} ends complete", behaviour.name)));
            behaviour.is_outro.then(|| self.finish("outro"));
            return true;
        }
        let is_done = |block: &usize| {
            self.begun.contains(block) && self.playing.iter().all(|it| it.block != *block)
        };
        let is_ready = |block: &usize| {
            !self.begun.contains(block) && self.script.blocks[*block].after.iter().all(is_done)
        };
        let Some(block) = (0..BLOCKS).find(is_ready) else { return false };
        self.begun.push(block);
        for action in &self.choose(block).actions {
            if let Verb::Play(clips, _) = &action.verb {
                self.poses[action.role].get_or_insert(CLIPS[clips[0]].1);
            }
        }
        self.begin(block, self.choose(block));
        true
    }

    fn try_branch(&mut self) -> bool {
        let Some((branch, behaviour)) = self.held else { return false };
        let concerns = |it: &Action| behaviour.halt(it.role).is_some();
        let locks = |it: &Playing<'_>| {
            self.script.blocks[it.block].locks.contains(&branch)
                && it.behaviour.actions.iter().any(concerns)
        };
        let holds = |it: Spot| {
            self.at(it).state == State::Running
                && self.action(it).is_uninterruptible
                && concerns(self.action(it))
        };
        if self.playing.iter().any(|it| it.behaviour.is_outro || locks(it))
            || self.playing.iter().filter(|it| it.block >= BLOCKS).count() == 4
        {
            self.log.push((self.now, format!("{} is ignored", behaviour.name)));
        } else if self.spots().into_iter().any(holds) {
            return false;
        } else {
            self.begin(branch, behaviour);
        }
        self.held = None;
        true
    }

    fn finish(&mut self, reason: &str) {
        for spot in self.spots() {
            (self.at(spot).state == State::Running).then(|| self.end(spot, reason));
        }
        self.log.extend(
            self.playing
                .drain(..)
                .map(|it| (self.now, format!("{} ends {reason}", it.behaviour.name))),
        );
        self.log.push((self.now, format!("S ends {reason}")));
        self.is_over = true;
    }

    pub fn settle(&mut self) {
        if !self.is_over && self.is_gone == [true; ROLES] {
            self.finish("gone");
        }
        while !self.is_over {
            let tries = [Self::try_end, Self::try_halt_or_skip, Self::try_start];
            if !tries.iter().any(|it| self.spots().into_iter().any(|spot| it(self, spot)))
                && !self.try_blocks()
                && !self.try_branch()
            {
                if self.playing.is_empty() {
                    self.finish("complete")
                }
                return;
            }
        }
    }
}
