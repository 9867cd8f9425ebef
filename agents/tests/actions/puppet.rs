//! An action that writes down each callback, and does what a script tells it to.

use sayso::library::Setup;
use sayso::{Host, Notice, Request, Runtime, Speaker, Value, Word, wire};
use sayso_agents::actions::{
    Action, Actions, Config, Context, Error, Priority, Response, Transition, World,
};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Child,
    Start,
    Update,
    Suspend,
    Resume,
    End,
    Event(u32),
    Query,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Puppet {
    pub name: String,
    /// Its own state, which a save must keep.
    pub updates: u32,
}
wire::wire_struct!(Puppet { name, updates });

pub fn puppet(name: &str) -> Puppet {
    Puppet { name: name.into(), updates: 0 }
}

/// For `Call::Child`, a change gives the child. For `Call::Query`, any reply answers.
pub type Reply = Option<Response<Puppet>>;
pub type Script = fn(&mut Context<'_, '_, Puppet>, &str, Call) -> Reply;

pub struct Stage {
    pub runtime: Runtime,
    /// The actor's id, the action and the callback.
    pub trace: Vec<(u64, Puppet, Call)>,
    pub script: Script,
    pub seed: u64,
}

impl World for Stage {
    fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }
}

impl Puppet {
    fn reply(&self, cx: &mut Context<Self>, call: Call) -> Reply {
        cx.world.trace.push((cx.id, self.clone(), call));
        (cx.world.script)(cx, &self.name, call)
    }

    fn result(&self, cx: &mut Context<Self>, call: Call) -> Transition<Self> {
        self.reply(cx, call).map_or(Transition::Continue, |it| it.transition)
    }
}

impl Action for Puppet {
    type World<'w> = Stage;
    type Event = u32;

    fn name(&self) -> &str {
        &self.name
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(self)
    }

    fn load(name: &str, state: &[u8], _: &mut Setup) -> Result<Option<Self>, sayso::Error> {
        (name != "Cut").then(|| wire::decode(state)).transpose()
    }

    fn child(&self, cx: &mut Context<Self>) -> Option<Self> {
        match self.result(cx, Call::Child) {
            Transition::ChangeTo(child, _) => Some(child),
            _ => None,
        }
    }

    fn start(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        self.result(cx, Call::Start)
    }

    fn update(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        self.updates += 1;
        self.result(cx, Call::Update)
    }

    fn suspend(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        self.result(cx, Call::Suspend)
    }

    fn resume(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        self.result(cx, Call::Resume)
    }

    fn end(&mut self, cx: &mut Context<Self>) {
        self.reply(cx, Call::End);
    }

    fn on_event(&mut self, cx: &mut Context<Self>, event: &u32) -> Reply {
        self.reply(cx, Call::Event(*event))
    }

    fn answer(&self, cx: &mut Context<Self>, _: &Request) -> Option<Value> {
        self.reply(cx, Call::Query).map(|_| Value::number(self.updates as f32))
    }
}

pub fn change(name: &str) -> Reply {
    Transition::change_to(puppet(name), "why").at(Priority::Try)
}

pub fn suspend(name: &str) -> Reply {
    Transition::suspend_for(puppet(name), "why").at(Priority::Try)
}

pub fn done() -> Reply {
    Transition::done("why").at(Priority::Try)
}

pub fn sustain() -> Reply {
    Transition::Continue.at(Priority::Try)
}

struct Notices(Arc<Mutex<Vec<String>>>);

impl Host for Notices {
    fn notice(&self, notice: &Notice<'_>) {
        self.0.lock().unwrap().push(notice.to_string());
    }
}

/// Speakers with the ids 0, 1 and 2.
pub struct Game {
    pub stage: Stage,
    pub actions: Actions<Puppet>,
    notices: Arc<Mutex<Vec<String>>>,
    shown: usize,
}

impl Game {
    pub fn new(script: Script, tune: impl FnOnce(&mut Config)) -> Self {
        let (mut config, mut small) = (Config::default(), sayso::Config::default());
        (config.actors, config.actions, small.speakers) = (8, 256, 4);
        tune(&mut config);
        let (mut runtime, notices) = (Runtime::new(small).unwrap(), Arc::default());
        runtime.set_host(Box::new(Notices(Arc::clone(&notices))));
        let name = runtime.word("bot").unwrap();
        (0..3).for_each(|id| _ = runtime.add_speaker(id, name).unwrap());
        let stage = Stage { runtime, trace: Vec::new(), script, seed: 0 };
        Self { stage, actions: Actions::new(config).unwrap(), notices, shown: 0 }
    }

    /// Actor 0 has the behaviour `main`, whose action `A` has had `updates`.
    pub fn after(updates: usize, script: Script) -> Self {
        let mut game = Self::new(script, |_| ());
        game.add(0, "main", "A").unwrap();
        (0..updates).for_each(|_| _ = game.tick());
        game
    }

    pub fn speaker(&self, id: u64) -> Speaker {
        self.stage.runtime.find_speaker(id).unwrap_or(Speaker::from_bits(0))
    }

    pub fn word(&mut self, name: &str) -> Word {
        self.stage.runtime.word(name).unwrap()
    }

    pub fn add(&mut self, id: u64, behaviour: &str, first: &str) -> Result<(), Error> {
        let speaker = self.speaker(id);
        self.actions.add(&mut self.stage.runtime, speaker, behaviour, puppet(first))
    }

    pub fn update(&mut self) -> Result<(), Error> {
        self.stage.runtime.advance(100).unwrap();
        self.actions.update(&mut self.stage)
    }

    /// The callbacks since this was last called.
    pub fn calls(&mut self) -> String {
        let new = &self.stage.trace[std::mem::replace(&mut self.shown, self.stage.trace.len())..];
        let new = new.iter().filter(|it| it.2 != Call::Child);
        let new = new.map(|(_, it, call)| format!("{}.{call:?}", it.name));
        new.collect::<Vec<_>>().join(" ")
    }

    pub fn tick(&mut self) -> String {
        self.update().unwrap();
        self.calls()
    }

    pub fn send(&mut self, event: u32) -> String {
        let speaker = self.speaker(0);
        self.actions.send(&mut self.stage, speaker, event).unwrap();
        self.calls()
    }

    pub fn save(&self) -> Vec<u8> {
        self.stage.runtime.save_with(&[&self.actions]).unwrap()
    }

    pub fn load(&mut self, save: &[u8]) -> Result<Vec<sayso::Lost>, sayso::Error> {
        self.stage.runtime.load_with(save, &mut [&mut self.actions])
    }

    pub fn notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap())
    }
}
