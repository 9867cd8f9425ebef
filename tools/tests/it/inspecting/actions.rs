//! The action stack's view.

use super::Project;
use sayso::{Runtime, SECOND, library::Setup, wire};
use sayso_agents::actions::{Action, Actions, Context, Transition};
use sayso_tools::inspect::Params;
use std::sync::{Arc, Mutex};

/// Each update changes it to the next number.
struct Count(String);

impl Action for Count {
    type World<'w> = Runtime;
    type Event = ();

    fn name(&self) -> &str {
        &self.0
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(&true)
    }

    fn load(name: &str, _: &[u8], _: &mut Setup) -> Result<Option<Self>, sayso::Error> {
        Ok(Some(Self(name.into())))
    }

    fn update(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        Transition::change_to(Self((cx.runtime().now() / SECOND).to_string()), "tick")
    }
}

#[test]
fn each_moment_shows_the_stack_of_its_time_across_checkpoints_and_a_load() {
    let (mut runtime, log) =
        (Runtime::new(Default::default()).unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (mut actions, sink) = (Actions::new(Default::default()).unwrap(), Arc::clone(&log));
    let name = runtime.word("ilse").unwrap();
    let ilse = runtime.add_speaker(7, name).unwrap();
    actions.add(&mut runtime, ilse, "main", Count("0".into())).unwrap();
    actions.update(&mut runtime).unwrap();
    let save = runtime.save_with(&[&actions]).unwrap();
    let sink = Box::new(move |bytes: &[u8]| sink.lock().unwrap().extend(bytes));
    runtime.start_recording_with(sink, &[&actions]).unwrap();
    for second in 1..=600 {
        runtime.advance(SECOND).unwrap();
        actions.update(&mut runtime).unwrap();
        if second == 500 {
            runtime.load_with(&save, &mut [&mut actions]).unwrap();
        }
    }

    let project = Project::new();
    project.write("a.saylog", &*log.lock().unwrap());
    let inspector = project.open(None);
    for second in 0..=600 {
        let params = Params::from_iter([("at", second.to_string()), ("actor", "ILSE".into())]);
        let answer = inspector.answer("actions", &params).unwrap().unwrap();
        let top = &answer["actors"][0]["behaviours"][0]["frames"][0];
        assert_eq!(top["action"], (second % 500).to_string());
        assert_eq!(answer["after"].as_f64(), (second < 600).then_some(f64::from(second + 1)));
    }
}
