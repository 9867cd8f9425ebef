//! Recording and replaying.

use crate::random_game::{DATABASE, Game};
use crate::stage::{Stage, build, seeded};
use proptest::prelude::*;
use sayso::{Database, Error, Host, Moment, OpenError, Outcome, Replay, Runtime, SpokenLine};
use std::sync::{Arc, Mutex};

pub fn record(runtime: &mut Runtime) -> impl Fn() -> Vec<u8> + use<> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    runtime
        .start_recording(Box::new(move |bytes| sink.lock().unwrap().extend_from_slice(bytes)))
        .unwrap();
    move || log.lock().unwrap().clone()
}

/// The lines as recorded, and as replayed.
pub fn run(replay: &mut Replay<'_>) -> Result<[Vec<SpokenLine>; 2], Error> {
    let mut lines = [Vec::new(), Vec::new()];
    while let Some(step) = replay.step()? {
        lines[0].extend(step.recorded);
        lines[1].extend(step.replayed);
    }
    Ok(lines)
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_log_started_at_any_moment_replays_exactly(seed: u64, before in 0..200usize) {
        let mut game = Game::new(&DATABASE, seed);
        game.play(before);
        let log = record(&mut game.runtime);
        game.play(400);
        let save = game.runtime.save().unwrap();
        game.play(100);
        game.runtime.load(&save).unwrap();
        game.play(400);

        let log = log();
        let mut replay = Replay::open(&log, vec![DATABASE.clone()]).unwrap();
        let [recorded, replayed] = run(&mut replay).unwrap();
        prop_assert!(recorded.len() > 10 && !replay.was_cut_short() && replay.edited().is_empty());
        prop_assert_eq!(recorded, replayed);
        prop_assert_eq!(replay.runtime().now(), game.runtime.now());
    }
}

const SCRIPT: &str = "test YesReally; rule Ask {; concept Ask; line ask \"\" then any Reply; };
    rule Reply {; concept Reply; criteria YesReally who=b; line reply \"\"; }";

fn cave() -> Database {
    build("cave.say", "rule Echo {; concept Reply; criteria who=c damp=1 from=a; line echo \"\"; }")
}

fn short_log() -> Vec<u8> {
    let mut stage = Stage::say_script(SCRIPT);
    let log = record(&mut stage.runtime);
    stage.lines("a Ask", 1);
    let (mount, facts) = (stage.runtime.mount(cave()).unwrap(), stage.facts("damp=1"));
    stage.runtime.set_facts(mount, &facts).unwrap();
    stage.lines("a Ask", 1);
    log()
}

fn names(lines: &[SpokenLine]) -> String {
    lines.iter().map(|line| line.line.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn edited_rules_give_the_lines_that_would_now_differ() {
    let log = short_log();
    let mut replay = Replay::open(
        &log,
        vec![cave(), build("game.say", &SCRIPT.replace("line reply", "line retort"))],
    )
    .unwrap();
    assert_eq!(
        run(&mut replay).unwrap().map(|lines| names(&lines)),
        ["ask reply ask echo", "ask retort ask echo"]
    );
    assert_eq!(replay.edited(), ["game"]);
}

#[test]
fn a_database_that_the_log_needs_is_named() {
    let log = short_log();
    assert_eq!(
        run(&mut Replay::open(&log, vec![build("game.say", SCRIPT)]).unwrap()),
        Err(Error::DatabaseNeeded("cave".into()))
    );
}

#[test]
fn a_log_cut_anywhere_replays_up_to_the_cut() {
    let (log, databases, mut most) = (short_log(), vec![build("game.say", SCRIPT), cave()], 0);
    for length in 0..=log.len() {
        match Replay::open(&log[..length], databases.clone()) {
            Err(error) => {
                assert!(length < 80 && matches!(error, Error::Open(OpenError::Truncated { .. })))
            }
            Ok(mut replay) => {
                let [recorded, replayed] = run(&mut replay).unwrap();
                assert!(recorded == replayed && recorded.len() >= most);
                most = recorded.len();
            }
        }
    }
    assert_eq!(most, 4);
    let zeroed = [&log[..log.len() - 3], &[0; 50]].concat();
    let mut replay = Replay::open(&zeroed, databases).unwrap();
    assert!(run(&mut replay).is_ok() && replay.was_cut_short());
}

#[test]
fn damage_in_the_middle_is_an_error() {
    let mut log = short_log();
    log[120] ^= 1;
    assert_eq!(
        run(&mut Replay::open(&log, vec![build("game.say", SCRIPT), cave()]).unwrap()),
        Err(OpenError::Damaged { part: "record" }.into())
    );
}

#[test]
fn any_moment_of_a_replay_can_be_explained() {
    struct Why(Arc<Mutex<Vec<String>>>);
    impl Host for Why {
        fn trace(&self, moment: &Moment<'_>, _: Outcome) {
            self.0.lock().unwrap().push(moment.explain(0).winner().unwrap().name.clone());
        }
    }
    let (log, winners) = (short_log(), Arc::default());
    let mut replay = Replay::open(&log, vec![build("game.say", SCRIPT), cave()]).unwrap();
    replay.trace(Box::new(Why(Arc::clone(&winners))));
    run(&mut replay).unwrap();
    assert_eq!(*winners.lock().unwrap(), ["Ask", "Reply", "Ask", "Echo"]);
}
