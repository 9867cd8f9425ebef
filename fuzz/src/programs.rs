//! The files that only the tools read: play files, query files and level files.

use crate::pace::{Spare, goes_deep, reuse};
use crate::samples::{self, GAME, MOD};
use sayso::{Runtime, SECOND};
use sayso_compiler::decode;
use sayso_story::{Director, Report};
use sayso_tools::play::{Session, Settings, parse};
use sayso_tools::{Event, level, query::Queries};
use std::{hint::black_box, path::Path};

/// Puts each event into words, as the program would.
fn show(event: Event) -> sayso_tools::Result {
    black_box(format!("{event:#}"));
    Ok(())
}

/// A play file stops at its first mistake. This goes on, as the prompt does.
pub fn play(input: &[u8]) -> bool {
    let text = decode(input);
    let statements = text.lines().filter_map(|line| parse(line, |name| name.len() == 1));
    if statements.filter(|it| it.command.is_err()).count() > 2 || !goes_deep() {
        return false;
    }
    let mut session = Session::with_config(Settings::default(), crate::game::config(0)).unwrap();
    for database in [&GAME, &MOD] {
        session.mount_database((**database).clone(), None, &mut show).unwrap();
    }
    session.limit_steps(200);
    let lines = (1..).zip(text.lines());
    let failed =
        lines.filter(|&(at, line)| session.run_line("fuzz.play", at, line, &mut show).is_err());
    failed.count() * 4 <= text.lines().count()
}

/// The other samples are written for other rules, so little of them would run.
pub fn play_seeds() -> Vec<Vec<u8>> {
    let (cast, scenes) = include_str!("../samples/game.play").split_once("\n\n").unwrap();
    scenes.split("\n\n").map(|scene| format!("{cast}\n{scene}\n").into_bytes()).collect()
}

thread_local!(static SPARE: Spare<Queries> = Spare::default());

pub fn queries(input: &[u8]) -> bool {
    let begin = || {
        let mut config = crate::game::config(0);
        // So few that running out of names is reached.
        config.names = 8;
        let mut runtime = Runtime::new(config).unwrap();
        runtime.mount(GAME.clone()).unwrap();
        Queries::new(runtime, input.len().is_multiple_of(2))
    };
    reuse(&SPARE, begin, |it| it.answer_file(Path::new(""), &decode(input), &mut show).is_ok())
}

pub fn query_seeds() -> Vec<Vec<u8>> {
    samples::of_kind("queries")
}

/// A player walks through whatever level is accepted.
pub fn level(input: &[u8]) -> bool {
    let Ok(level) = level::parse(Path::new(""), &decode(input)) else { return false };
    if !goes_deep() {
        return true;
    }
    let Ok(mut director) = Director::new(Default::default(), level, &[0], 0) else { return false };
    for area in 0..16 {
        _ = director.report(0, Report::Moved(area));
        director.advance(40 * SECOND);
        director.spawns().for_each(drop);
        assert!(director.progress() <= 100);
    }
    true
}
