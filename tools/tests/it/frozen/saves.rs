//! What a save or a message leaves in a game, and how the game goes on.

use sayso::library::{AnyLibrary, Setup};
use sayso::{Config, Database, Error, Owner, Runtime, SECOND};
use sayso_agents::actions::{Action, Actions, Frame, Record};
use sayso_agents::stage::{Cue, Stage};
use sayso_agents::{bodies::Bodies, teammates::Teammates};

/// An action of any name.
struct Any(String, Vec<u8>);

impl Action for Any {
    type World<'w> = Runtime;
    type Event = ();

    fn name(&self) -> &str {
        &self.0
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
        Ok(self.1.clone())
    }

    fn load(name: &str, state: &[u8], _: &mut Setup<'_>) -> Result<Option<Self>, Error> {
        Ok(Some(Self(name.into(), state.into())))
    }
}

pub fn frame(id: u64, behaviour: &str, it: &Frame) -> String {
    format!("actor {id} {behaviour} {} {} {:?} {}", it.action, it.level, it.status, it.since)
}

pub fn record(id: u64, it: &Record) -> String {
    let Record { time, behaviour, change, action, next, reason, .. } = it;
    format!("{time} actor {id} {behaviour} {action} {change:?} {next} {reason}")
}

pub fn stage_cue(it: Cue<'_>) -> String {
    let names = [it.block(), it.behaviour(), it.role(), it.label(), it.name()];
    let (kind, reason, fields) = (it.kind(), it.reason().code(), it.payload().count());
    format!("{} {kind:?} {reason} {names:?} {} {fields}", it.time(), it.offset())
}

fn list_speakers(runtime: &Runtime, heard: &mut Vec<String>) {
    let speakers = runtime.speakers().iter().map(|&it| (runtime.speaker_id(it).ok(), it.into()));
    for (id, owner) in speakers.chain([(None, Owner::World)]) {
        let counts = (runtime.facts(owner).unwrap().len(), runtime.memory(owner).unwrap().count());
        heard.push(format!("{id:?} has facts and memory {counts:?}"));
    }
}

fn list_actors(runtime: &Runtime, actions: &Actions<Any>, heard: &mut Vec<String>) {
    for speaker in actions.actors() {
        let id = runtime.speaker_id(speaker).unwrap();
        let each = |behaviour: sayso_agents::actions::Name, it, state: Option<&Any>| {
            heard.push(format!("{} {:?}", frame(id, &behaviour, &it), state.unwrap().1));
        };
        actions.stack(speaker, each).unwrap();
        heard.extend(actions.history(speaker).unwrap().map(|it| record(id, it)));
    }
}

fn list_bodies(bodies: &Bodies, team: &Teammates, heard: &mut Vec<String>) {
    for id in bodies.ids() {
        let it = bodies.state(id).unwrap();
        let crossing = it.crossing.map(|it| (it.kind, it.link, it.from, it.to, it.progress));
        heard.push(format!("body {id} {:?}", (it.position, it.velocity, it.goal, crossing)));
        for it in bodies.known(id).unwrap() {
            heard.push(format!(
                "knows {:?}",
                (it.id, it.is_enemy, it.is_in_sight, it.position, it.time)
            ));
        }
        let controls = team.controls(id).ok();
        heard.extend(controls.map(|it| format!("teammate {:?}", (it.aim, it.act, it.move_to))));
    }
}

pub fn read(kind: &str, bytes: &[u8], databases: impl Iterator<Item = Database>) -> Vec<String> {
    let (mut runtime, mut heard) = (Runtime::new(Config::default()).unwrap(), Vec::new());
    databases.for_each(|database| _ = runtime.mount(database).unwrap());
    let mut actions = Actions::<Any>::new(Default::default()).unwrap();
    let mut stage = Stage::new(&mut runtime, Default::default()).unwrap();
    let mut bodies = Bodies::new(&mut runtime, Default::default()).unwrap();
    let mut team = Teammates::new(&mut runtime, Default::default()).unwrap();
    match kind {
        "message" => heard.push(format!("sent at {}", runtime.receive(bytes).unwrap().time)),
        "speaker" => _ = runtime.load_speaker(bytes).unwrap(),
        _ => {
            let all: &mut [&mut dyn AnyLibrary] =
                &mut [&mut actions, &mut stage, &mut bodies, &mut team];
            assert_eq!(runtime.load_with(bytes, all).unwrap(), []);
        }
    }
    list_speakers(&runtime, &mut heard);
    list_actors(&runtime, &actions, &mut heard);
    list_bodies(&bodies, &team, &mut heard);
    for _ in 0..40 {
        super::poll(&mut runtime, &mut heard);
        while let Some(cue) = stage.poll() {
            heard.push(stage_cue(cue));
        }
        runtime.advance(SECOND / 4).unwrap();
        stage.update(&mut runtime).unwrap();
    }
    heard
}
