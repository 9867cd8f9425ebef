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
mod languages;
mod matching;
mod parts;
mod persist;
mod programs;
mod samples;
mod sources;
mod stage;
mod story;

pub use database::mutate_database;

use std::{env, fs, path::Path};

pub struct Target {
    name: &'static str,
    /// Returns whether the input was sound enough to get past the first line of defence.
    body: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
    /// The files whose words make its dictionary, besides its seeds' own.
    vocabulary: &'static [&'static str],
}

pub const SAY: Target = Target {
    name: "say",
    body: sources::say,
    seeds: || samples::of_kind("say"),
    vocabulary: &["docs/language.md", "docs/behaviours.md", "docs/quests.md", "docs/director.md"],
};
pub const TXT: Target = Target {
    name: "txt",
    body: sources::txt,
    seeds: || samples::of_kind("txt"),
    vocabulary: &["docs/source-scripts.md"],
};
pub const SHEET: Target = Target {
    name: "sheet",
    body: sources::sheet,
    seeds: sources::sheet_seeds,
    vocabulary: &["docs/spreadsheets.md", "docs/language.md"],
};
pub const PLAY: Target = Target {
    name: "play",
    body: programs::play,
    seeds: programs::play_seeds,
    vocabulary: &["docs/cli.md"],
};
pub const EDITOR: Target = Target {
    name: "editor",
    body: editor::run,
    seeds: editor::seeds,
    vocabulary: &["docs/language.md", "docs/cli.md", "docs/projects.md"],
};
pub const QUERIES: Target = Target {
    name: "queries",
    body: programs::queries,
    seeds: programs::query_seeds,
    vocabulary: &[],
};
pub const LEVEL: Target = Target {
    name: "level",
    body: programs::level,
    seeds: || samples::of_kind("level"),
    vocabulary: &[],
};
pub const DATABASE: Target =
    Target { name: "database", body: database::run, seeds: database::seeds, vocabulary: &[] };
pub const SAVE: Target =
    Target { name: "save", body: persist::save, seeds: persist::save_seeds, vocabulary: &[] };
pub const LOG: Target =
    Target { name: "log", body: persist::log, seeds: persist::log_seeds, vocabulary: &[] };
pub const MESSAGE: Target = Target {
    name: "message",
    body: persist::message,
    seeds: persist::message_seeds,
    vocabulary: &[],
};
pub const LANGUAGE: Target = Target {
    name: "language",
    body: languages::run,
    seeds: languages::seeds,
    vocabulary: &["docs/localization.md"],
};
pub const C_ABI: Target =
    Target { name: "c_abi", body: c_abi::run, seeds: choices::seeds, vocabulary: &[] };
pub const ACTIONS: Target =
    Target { name: "actions", body: actions::run, seeds: actions::seeds, vocabulary: &[] };
pub const MATCHING: Target =
    Target { name: "matching", body: matching::run, seeds: choices::seeds, vocabulary: &[] };

pub const STAGE: Target =
    Target { name: "stage", body: stage::run, seeds: stage::seeds, vocabulary: &[] };
pub const BODIES: Target =
    Target { name: "bodies", body: bots::calls, seeds: choices::seeds, vocabulary: &[] };
pub const STORED_BODIES: Target = Target {
    name: "stored_bodies",
    body: bots::stored,
    seeds: bots::stored_seeds,
    vocabulary: &[],
};
pub const OBJ: Target =
    Target { name: "obj", body: bots::obj, seeds: bots::obj_seeds, vocabulary: &[] };

impl Target {
    pub fn run(&self, input: &[u8]) {
        (self.body)(input);
    }

    /// If `SAYSO_FUZZ_FOLDER` is set, writes `seeds/` and `dictionary` there. libFuzzer calls this
    /// before it reads either.
    pub fn prepare(&self) {
        let Some(folder) = env::var_os("SAYSO_FUZZ_FOLDER") else { return };
        let (folder, seeds) = (Path::new(&folder), (self.seeds)());
        fs::create_dir_all(folder.join("seeds")).unwrap();
        fs::write(folder.join("dictionary"), samples::dictionary(&seeds, self.vocabulary)).unwrap();
        for (number, seed) in seeds.into_iter().chain(self.regressions()).enumerate() {
            fs::write(folder.join(format!("seeds/{number}")), seed).unwrap();
        }
    }

    fn regressions(&self) -> Vec<Vec<u8>> {
        let files = samples::files_under(&format!("fuzz/regressions/{}", self.name));
        files.iter().map(|file| fs::read(file).unwrap()).collect()
    }
}

#[cfg(test)]
mod tests {
    macro_rules! replay {
        ($($test:ident: $target:ident),*) => {$(
            #[test]
            fn $test() {
                let target = super::$target;
                let seeds = (target.seeds)();
                let sound = seeds.iter().filter(|seed| (target.body)(seed)).count();
                assert!(sound > 0, "none of the {} seeds gets far", seeds.len());
                target.regressions().iter().for_each(|input| target.run(input));
            }
        )*};
    }

    replay!(say: SAY, txt: TXT, sheet: SHEET, play: PLAY, queries: QUERIES, level: LEVEL);
    replay!(database: DATABASE, save: SAVE, log: LOG, c_abi: C_ABI, matching: MATCHING);
    replay!(message: MESSAGE, language: LANGUAGE, stage: STAGE, actions: ACTIONS);
    replay!(editor: EDITOR, bodies: BODIES, stored_bodies: STORED_BODIES, obj: OBJ);
}
