//! A scratch folder to run the program in.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const SCRIPT: &str = r#"
memory hits default 0
memory world.alarm default 0
criterion Hurt health<0.3

rule Ouch {
    concept Hit
    line ouch_01 "Ow."
    remember hits+=1
}

rule NearlyDown {
    concept Hit
    criteria Hurt
    line down_01 "No more." then any Comfort
    remember world.alarm:=1 for 10
    once
}

rule Comfort {
    concept Comfort
    criteria who=bea
    line comfort_01 "Lean on me."
}
"#;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    /// A folder with a blank and an accent in its name, holding [`SCRIPT`] as `main.say`.
    pub fn new() -> Self {
        let folder = Self(tempfile::Builder::new().prefix("sayso café ").tempdir().unwrap());
        folder.write("main.say", SCRIPT);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The program, with `arguments` split at blanks.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sayso"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs `commands` as `test.play`, with `main.say` mounted.
    pub fn play(&self, commands: &str) -> Run {
        self.write("test.play", commands).run("play main.say --file test.play")
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// The results of a run that had nothing to complain of.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.status, &*self.err), (0, ""), "{}", self.out);
        self.out
    }

    #[track_caller]
    /// Each object's type and fields must be in the reference, since they are promised to last.
    pub fn json(self) -> Vec<Value> {
        let page = crate::manual::page("cli.md");
        let reference = page.split("\n## JSON\n").nth(1).unwrap();
        let documented = |line| {
            let object: Value = serde_json::from_str(line).unwrap();
            let fields = object.as_object().unwrap().keys().map(String::as_str);
            for name in fields.chain(object["type"].as_str()) {
                assert!(reference.contains(&format!("`{name}`")), "{name} of {object}");
            }
            object
        };
        self.ok().lines().map(documented).collect()
    }

    #[track_caller]
    pub fn fails(self, status: i32, message: &str) {
        assert!(
            self.status == status && self.err.contains(message),
            "wanted {message}\ngot {}: {}",
            self.status,
            self.err
        );
    }
}
