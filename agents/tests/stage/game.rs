//! A game with a stage and one performance.

use sayso::{Capacity, Database, Error, Mount, Runtime, Speaker, Time};
use sayso_agents::stage::{
    self, ActionKind, ActionTicket, Cue, CueKind, Outcome, Performance, Reason, Stage,
};
use sayso_compiler::{Options, compile_text};

pub const TICK: Time = 100_000;

/// A cue that owns its names.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub time: Time,
    pub kind: CueKind,
    pub reason: Reason,
    pub block: String,
    pub behaviour: String,
    pub role: String,
    pub label: String,
    pub name: String,
    pub action: Option<ActionKind>,
    pub ticket: Option<ActionTicket>,
    pub offset: Time,
    pub blends: bool,
}

impl Seen {
    pub fn of(cue: Cue<'_>) -> Self {
        let [block, behaviour, role, label, name] =
            [cue.block(), cue.behaviour(), cue.role(), cue.label(), cue.name()].map(String::from);
        let (time, kind, reason, action) = (cue.time(), cue.kind(), cue.reason(), cue.action());
        Self {
            time,
            kind,
            reason,
            block,
            behaviour,
            role,
            label,
            name,
            action,
            ticket: cue.ticket(),
            offset: cue.offset(),
            blends: cue.blends(),
        }
    }
}

#[track_caller]
pub fn build(name: &str, script: &str, base: Option<&Database>) -> Database {
    let mut options = Options::default();
    options.base = base.cloned();
    let compiled = compile_text(name, script, &options);
    compiled.database().unwrap_or_else(|| panic!("{script}\n{:#?}", compiled.diagnostics()))
}

pub struct Game {
    pub runtime: Runtime,
    pub stage: Stage,
    pub mount: Mount,
    pub database: Database,
    pub config: stage::Config,
    pub performance: Performance,
    pub seen: Vec<Seen>,
}

impl Game {
    pub fn new(script: &str) -> Self {
        Self::with_room(build("main.say", script, None), 256)
    }

    /// Begins the strategy `S`. Each role is played by a speaker of its name, whose id is its position.
    pub fn with_room(database: Database, cues: u32) -> Self {
        let mut runtime = Runtime::new(Default::default()).unwrap();
        let mount = runtime.mount(database.clone()).unwrap();
        let mut config = stage::Config::default();
        (config.performances, config.cues) = (2, cues);
        let mut stage = Stage::new(&mut runtime, config).unwrap();
        let add =
            |(id, role)| runtime.word(role).and_then(|it| runtime.add_speaker(id, it)).unwrap();
        let cast: Vec<_> = (0..).zip(stage.roles("S").unwrap()).map(add).collect();
        let performance = stage.start(&mut runtime, "S", &cast).unwrap();
        let mut game =
            Self { runtime, stage, mount, database, config, performance, seen: Vec::new() };
        game.wait(0);
        game
    }

    pub fn speaker(&self, id: u64) -> Speaker {
        self.runtime.find_speaker(id).unwrap()
    }

    /// In one frame.
    pub fn wait(&mut self, ticks: u64) {
        self.runtime.advance(ticks * TICK).unwrap();
        loop {
            let updated = self.stage.update(&mut self.runtime);
            while self.runtime.poll().is_some() {}
            while let Some(cue) = self.stage.poll() {
                self.seen.push(Seen::of(cue));
            }
            if updated != Err(Error::Full(Capacity::Cues)) {
                return updated.unwrap();
            }
        }
    }

    /// In a frame for each tick.
    pub fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.wait(1));
    }

    pub fn event(&mut self, name: &str) -> Outcome {
        let concept = self.runtime.word(name).unwrap();
        let outcome = self.stage.event(&mut self.runtime, self.performance, concept, &[]).unwrap();
        self.wait(0);
        outcome
    }

    pub fn is_running(&self) -> bool {
        self.stage.is_running(self.performance)
    }

    /// Ends the game's action with this label, if it is running.
    pub fn done(&mut self, label: &str) {
        let ticket = self
            .stage
            .running(self.performance)
            .find(|it| it.label() == label)
            .and_then(Cue::ticket);
        ticket.into_iter().for_each(|it| self.stage.end_action(&mut self.runtime, it).unwrap());
        self.wait(0);
    }

    /// Goes on in a new runtime, from a save.
    pub fn restart(&mut self) {
        let save = self.runtime.save_with(&[&self.stage]).unwrap();
        self.runtime = Runtime::new(Default::default()).unwrap();
        self.mount = self.runtime.mount(self.database.clone()).unwrap();
        self.stage = Stage::new(&mut self.runtime, self.config).unwrap();
        assert_eq!(self.runtime.load_with(&save, &mut [&mut self.stage]).unwrap(), []);
    }

    /// What has started or been cut short since the last call, as `TICK +name` or `TICK -name:reason`.
    pub fn news(&mut self) -> String {
        let brief = |it: Seen| {
            let (tick, name) =
                (it.time / TICK, if it.name.is_empty() { &it.label } else { &it.name });
            let from = if it.offset > 0 { format!("@{}", it.offset / TICK) } else { String::new() };
            match (it.kind, it.reason) {
                (CueKind::ActionStarted, _) => {
                    Some(format!("{tick} +{name}{from}{}", if it.blends { "~" } else { "" }))
                }
                (CueKind::PerformanceEnded, reason) => {
                    Some(format!("{tick} end:{}", reason.code()))
                }
                (CueKind::ActionEnded, Reason::Complete) => None,
                (CueKind::ActionEnded, reason) => Some(format!("{tick} -{name}:{}", reason.code())),
                _ => None,
            }
        };
        Vec::from_iter(self.seen.drain(..).filter_map(brief)).join(", ")
    }
}
