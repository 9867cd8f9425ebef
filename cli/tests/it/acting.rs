//! Logs of games that use the action stack.

use crate::support::Folder;
use sayso::{Request, Runtime, SECOND, library::Setup};
use sayso_agents::actions::{Action, Actions, Context, Transition};
use serde_json::json;
use std::sync::{Arc, Mutex};

struct Guard(&'static str);

impl Action for Guard {
    type World<'w> = Runtime;
    type Event = ();

    fn name(&self) -> &str {
        self.0
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        Ok(Vec::new())
    }

    fn load(_: &str, _: &[u8], _: &mut Setup) -> Result<Option<Self>, sayso::Error> {
        Ok(None)
    }

    fn update(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        if self.0 == "Patrol" {
            return Transition::suspend_for(Self("Chase"), "saw <b>a thief</b>");
        }
        let request = Request::new(cx.speaker, cx.runtime().word("Lost").unwrap());
        cx.runtime().raise(&request).unwrap();
        Transition::done("gone\u{1b}[2J")
    }
}

/// A folder with `a.log`, in which a chase runs from 2 s to 3 s.
pub fn recorded() -> Folder {
    let (folder, log) = (Folder::new(), Arc::new(Mutex::new(Vec::new())));
    let script = "rule Lost { concept Lost line lost \"Gone.\" }";
    let database = sayso_compiler::compile_text("main.say", script, &Default::default()).database();
    let (database, mut runtime) = (database.unwrap(), Runtime::new(Default::default()).unwrap());
    folder.write("main.saydb", database.bytes());
    runtime.mount(database).unwrap();
    let (mut actions, sink) = (Actions::new(Default::default()).unwrap(), Arc::clone(&log));
    let sink = Box::new(move |bytes: &[u8]| sink.lock().unwrap().extend(bytes));
    runtime.start_recording_with(sink, &[&actions]).unwrap();
    let name = runtime.word("ilse").unwrap();
    let ilse = runtime.add_speaker(7, name).unwrap();
    actions.add(&mut runtime, ilse, "main", Guard("Patrol")).unwrap();
    for _ in 0..3 {
        runtime.advance(SECOND).unwrap();
        actions.update(&mut runtime).unwrap();
    }
    folder.write("a.log", &*log.lock().unwrap());
    folder
}

#[test]
fn a_replay_prints_transitions_among_the_lines() {
    let folder = recorded();
    let printed = folder.run("replay a.log main.saydb").ok();
    let expected = "   0.0  ilse, main: Patrol begins
   2.0  ilse, main: Patrol suspends for Chase (saw <b>a thief</b>)
   3.0  ilse: Gone.  [Lost]
   3.0  ilse, main: Chase is done (gone";
    assert!(printed.starts_with(expected) && !printed.contains('\u{1b}'), "{printed}");
    assert_eq!(
        folder.run("replay a.log main.saydb --format json").json()[1],
        json!({
            "type": "transition", "time": 2.0, "speaker": "ilse", "speaker_id": "7",
            "behaviour": "main", "change": "suspend-for", "action": "Patrol", "next": "Chase",
            "reason": "saw <b>a thief</b>",
        })
    );
}

#[test]
fn play_says_that_an_event_is_ignored_while_another_is_held() {
    let folder = Folder::new();
    folder.write(
        "main.say",
        "strategy S { roles a block W branch B on Thrown }
        behaviour W { track a { wait 5 uninterruptible } }
        behaviour B { track a { wait 1 } }",
    );
    let heard = folder.play("speaker a\nperform S with a\nwait 1\nevent Thrown\nevent Thrown").ok();
    assert_eq!(heard.matches("Thrown is ignored, as an earlier event is still held").count(), 1);
}
