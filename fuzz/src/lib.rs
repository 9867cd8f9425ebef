//! The bodies of the fuzz targets. Each takes any bytes, and panics only if it has found a fault.
//!
//! `fuzz/run` fuzzes them. `cargo test` runs each on its seeds, and on the inputs in
//! `regressions/TARGET`, which once found a fault.

mod actions;
mod bots;
mod c_abi;
mod choices;
mod database;
mod editor;
mod game;
mod inspector;
mod languages;
mod matching;
mod pace;
mod parts;
mod persist;
mod production;
mod programs;
mod protocol;
mod samples;
mod sources;
mod stage;
mod story;

pub use database::mutate_database;

use std::{env, fs, path::PathBuf};

pub struct Target {
    name: &'static str,
    /// Returns whether the input was sound enough to get past the first line of defence.
    body: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
    /// The most bytes of an input. Short ones run many times faster.
    longest: usize,
    /// The pages of the manual whose words make its dictionary, besides its seeds' own.
    vocabulary: &'static [&'static str],
}

macro_rules! targets {
    ($($target:ident $name:ident: $body:expr, $seeds:expr, $longest:expr, $pages:expr;)*) => {
        $(pub const $target: Target = Target {
            name: stringify!($name),
            body: $body,
            seeds: $seeds,
            longest: $longest,
            vocabulary: &$pages,
        };)*

        #[cfg(test)]
        mod replay {
            $(#[test] fn $name() { super::$target.replay() })*
        }
    };
}

targets! {
    SAY say: sources::say, || samples::pieces("say", 600), 600, ["language", "behaviours", "quests", "director"];
    TXT txt: sources::txt, || samples::pieces("txt", 600), 600, ["source-scripts"];
    SHEET sheet: sources::sheet, sources::sheet_seeds, 2500, ["spreadsheets", "language"];
    PLAY play: programs::play, programs::play_seeds, 500, ["cli"];
    EDITOR editor: editor::run, editor::seeds, 300, ["language", "cli", "projects"];
    PROTOCOL protocol: protocol::run, protocol::seeds, 700, [];
    QUERIES queries: programs::queries, programs::query_seeds, 500, [];
    LEVEL level: programs::level, || samples::of_kind("level"), 1000, [];
    DATABASE database: database::run, database::seeds, 24000, [];
    SAVE save: persist::save, persist::save_seeds, 3000, [];
    LOG log: persist::log, persist::log_seeds, 3000, [];
    MESSAGE message: persist::message, persist::message_seeds, 400, [];
    LANGUAGE language: languages::run, languages::seeds, 1500, ["localization"];
    PRODUCTION production: production::run, production::seeds, 3000, ["recording"];
    C_ABI c_abi: c_abi::talk, choices::seeds, 300, [];
    C_AGENTS c_agents: c_abi::agents, choices::seeds, 300, [];
    ACTIONS actions: actions::run, actions::seeds, 800, [];
    MATCHING matching: matching::run, choices::seeds, 400, [];
    STAGE stage: stage::run, stage::seeds, 4000, [];
    BODIES bodies: bots::calls, choices::seeds, 200, [];
    STORED_BODIES stored_bodies: bots::stored, bots::stored_seeds, 1500, [];
    OBJ obj: bots::obj, bots::obj_seeds, 600, [];
}

fn folder() -> Option<PathBuf> {
    env::var_os("SAYSO_FUZZ_FOLDER").map(Into::into)
}

impl Target {
    /// Keeps a count of the deep inputs in `SAYSO_FUZZ_FOLDER`.
    pub fn run(&self, input: &[u8]) {
        (self.body)(input);
        let (inputs, deep) = pace::count();
        if let Some(folder) = inputs.is_multiple_of(500).then(folder).flatten() {
            fs::write(folder.join("deep"), deep.to_string()).unwrap();
        }
    }

    /// If `SAYSO_FUZZ_FOLDER` is set, writes `seeds/`, `dictionary` and `longest` there. libFuzzer
    /// calls this before it reads its flags.
    pub fn prepare(&self) {
        let Some(folder) = folder() else { return };
        let seeds = self.seeds();
        fs::create_dir_all(folder.join("seeds")).unwrap();
        fs::write(folder.join("longest"), self.longest.to_string()).unwrap();
        fs::write(folder.join("dictionary"), samples::dictionary(&seeds, self.vocabulary)).unwrap();
        for (number, seed) in seeds.into_iter().chain(self.regressions()).enumerate() {
            fs::write(folder.join(format!("seeds/{number}")), seed).unwrap();
        }
        pace::start();
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        (self.seeds)().into_iter().filter(|seed| seed.len() <= self.longest).collect()
    }

    fn regressions(&self) -> Vec<Vec<u8>> {
        let files = samples::files_under(&format!("fuzz/regressions/{}", self.name));
        files.iter().map(|file| fs::read(file).unwrap()).collect()
    }

    #[cfg(test)]
    fn replay(&self) {
        let seeds = self.seeds();
        let sound = seeds.iter().filter(|seed| (self.body)(seed)).count();
        assert!(sound > 0, "none of the {} seeds gets far", seeds.len());
        self.regressions().iter().for_each(|input| _ = (self.body)(input));
    }
}

#[test]
fn every_c_function_is_called() {
    let files = samples::files_under("fuzz/src").into_iter();
    let code = String::from_iter(files.map(|file| fs::read_to_string(file).unwrap()));
    let words = Vec::from_iter(code.split(|it: char| it != '_' && !it.is_alphanumeric()));
    let header = include_str!("../../include/sayso.h");
    let declared = header.split("SAYSO_API\n").skip(1).filter_map(|rest| {
        rest.split_once('(')?.0.rsplit([' ', '*']).next().filter(|it| it.starts_with("sayso_"))
    });
    let (called, missed): (Vec<_>, Vec<_>) = declared.partition(|name| words.contains(name));
    assert!(called.len() > 200 && missed.is_empty(), "no target calls {missed:?}");
}
