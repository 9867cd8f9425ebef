//! The inspector's answers, with no disk and no server.

mod actions;
mod following;
mod properties;
mod views;

use sayso_compiler::MemoryFiles;
use sayso_tools::inspect::{Input, Inspector, Params};
use sayso_tools::play::{Session, Settings};
use sayso_tools::{Event, Sources};
use serde_json::Value;
use std::path::Path;

const SCRIPT: &str = r#"
memory hits default 0
test Calm
concept Chat { when busy wait 3 }
concept Mutter { when busy drop }
concept Alarm { priority 5 }

rule Ouch {
    concept Hit
    line ouch_01 "Ow."
    line ouch_02 "That’ll bruise, señor."
    remember hits+=1
}
rule NearlyDown {
    concept Hit
    criteria health<0.3 hits>0
    line down_01 "No more." then any Comfort
    cooldown 20
}
rule Comfort { concept Comfort criteria who=bea line comfort_01 "Lean on me." then from Thanks }
rule Chat { concept Chat criteria Calm line chat_01 "Nice day." duration 4 }
rule Mutter { concept Mutter chance 70% line mutter_01 "Hm." predelay 0.5 }
rule Alarm { concept Alarm line alarm_01 "Run!" }
"#;

const CAST: &str = "speaker al\nspeaker bea\ntest Calm yes\n";

/// Files in memory, with [`SCRIPT`] as `main.say`.
struct Project(Sources);

impl Project {
    fn new() -> Self {
        let project = Self(MemoryFiles::default().into());
        project.write("main.say", SCRIPT);
        project
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.0.workspace.write(Path::new(name), contents.as_ref()).unwrap();
    }

    fn record(&self, commands: &str) -> Vec<u8> {
        let settings = Settings { sources: self.0.clone(), ..Settings::default() };
        let (mut session, mut events) = (Session::new(settings).unwrap(), Vec::<Event>::new());
        let result =
            session.run_text("a.play", &format!("mount main.say\n{commands}"), &mut events);
        assert!(result.is_ok(), "{:?}", events.last());
        session.log()
    }

    fn open(&self, spacing: Option<usize>) -> Inspector {
        let input = Input::Log("a.saylog".into());
        Inspector::open_with_spacing(input, vec!["main.say".into()], self.0.clone(), spacing)
    }

    fn inspect(&self, commands: &str) -> Inspector {
        self.write("a.saylog", self.record(commands));
        self.open(None)
    }
}

/// `request` is a view's name, and then `NAME=VALUE` after each `&`.
fn try_ask(inspector: &Inspector, request: &str) -> Result<Value, String> {
    let mut parts = request.split('&');
    let view = parts.next().unwrap();
    let params = Params::from_iter(parts.map(|it| it.split_once('=').unwrap()));
    inspector.answer(view, &params).unwrap().map_err(|it| it.to_string())
}

#[track_caller]
fn ask(inspector: &Inspector, request: &str) -> Value {
    try_ask(inspector, request).unwrap()
}

/// One field of each object in a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

fn marks(inspector: &Inspector) -> Value {
    let count = ask(inspector, "status")["log"]["marks"].as_u64().unwrap_or(0);
    (0..count).map(|id| ask(inspector, &format!("find&mark={id}"))["mark"].clone()).collect()
}

fn problems(inspector: &Inspector) -> String {
    inspector.problems().iter().map(|it| it.message.clone()).collect()
}

/// The commands of a game with waits, cuts, saves, streaming and a region that comes and goes.
fn random_game(seed: u64, length: usize) -> String {
    let mut rng = sayso_story::Rng::new(seed, "", "");
    let mut below = |count| rng.below(count) as usize;
    let mut commands = format!("seed {seed}\n{CAST}speaker g1 as guard\nsave a.save\n");
    for _ in 0..length {
        let who = ["al", "bea", "g1"][below(3)];
        commands += &match below(16) {
            0..3 => format!("say {who} Hit health=0.{}\n", below(6)),
            3..8 => {
                format!("say {who} {}\n", ["Chat", "Chat", "Mutter", "Alarm", "Comfort"][below(5)])
            }
            8 => format!("test Calm {} for {who}\n", ["yes", "no"][below(2)]),
            9 => format!("set {who} mood=mood{}\n", below(1000)),
            10 => {
                ["save a.save\n", "load a.save\n", "stream out g1\nstream in g1\n"][below(3)].into()
            }
            11 => format!(
                "mount region.say\nset region region wet=1\nsay {who} Hit\nunmount region\n"
            ),
            _ => format!("wait {}.{}\n", below(4), below(10)),
        };
    }
    commands
}

impl Project {
    /// Writes the log of a [`random_game`], and gives it.
    fn random(seed: u64, length: usize) -> (Self, Vec<u8>) {
        let project = Self::new();
        project
            .write("region.say", "rule Wet { concept Hit criteria wet=1 line wet_01 \"Splash.\" }");
        let log = project.record(&random_game(seed, length));
        project.write("a.saylog", &log);
        (project, log)
    }

    fn open_with_region(&self, spacing: Option<usize>) -> Inspector {
        let (input, paths) =
            (Input::Log("a.saylog".into()), ["main.say", "region.say"].map(Into::into));
        Inspector::open_with_spacing(input, paths.into(), self.0.clone(), spacing)
    }
}
