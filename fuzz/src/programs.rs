//! The files that only the `sayso` program reads: play files, query files and level files.

use crate::samples::{self, GAME, MOD};
use sayso::{Config, Runtime, SECOND};
use sayso_cli::output::Output;
use sayso_cli::play::{Session, Settings, read_level};
use sayso_compiler::decode;
use sayso_story::{Director, Report};
use std::io::Write;

/// A play file stops at its first mistake. This goes on, as the prompt does.
pub fn play(input: &[u8]) -> bool {
    let settings = Settings { sealed: true, details: true, ..Settings::default() };
    let mut session = Session::new(settings, Output::nowhere()).ok().unwrap();
    assert!([&GAME, &MOD].iter().all(|it| session.mount_database((**it).clone(), None).is_ok()));
    let text = decode(input);
    let lines = (1..).zip(text.lines());
    let failed = lines.filter(|&(at, line)| session.run_line("fuzz.play", at, line).is_err());
    failed.count() * 4 <= text.lines().count()
}

/// The other samples are written for other rules, so little of them would run.
pub fn play_seeds() -> Vec<Vec<u8>> {
    let (cast, scenes) = include_str!("../samples/game.play").split_once("\n\n").unwrap();
    scenes.split("\n\n").map(|scene| format!("{cast}\n{scene}\n").into_bytes()).collect()
}

pub fn queries(input: &[u8]) -> bool {
    let mut config = Config::default();
    // So few that running out of names is reached.
    config.names = 8;
    let mut runtime = Runtime::new(config).unwrap();
    runtime.mount(GAME.clone()).unwrap();
    let wants_ties = input.len().is_multiple_of(2);
    sayso_cli::answer_queries(runtime, &decode(input), wants_ties, &mut Output::nowhere()).is_ok()
}

pub fn query_seeds() -> Vec<Vec<u8>> {
    samples::of_kind("queries")
}

/// A player walks through whatever level is accepted.
pub fn level(input: &[u8]) -> bool {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let Ok(level) = read_level(file.path()) else { return false };
    let Ok(mut director) = Director::new(Default::default(), level, &[0], 0) else { return false };
    for area in 0..16 {
        _ = director.report(0, Report::Moved(area));
        director.advance(40 * SECOND);
        director.spawns().for_each(drop);
        assert!(director.progress() <= 100);
    }
    true
}
