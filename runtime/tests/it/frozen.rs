//! Files that released formats wrote. They are never made again: every later release must open them.
//!
//! They come from one session of the random game, with a region mounted, reloaded and unmounted.
//! The saves are of its last moment.

use crate::replay::run;
use sayso::{AlignedBytes, Database, Replay, Runtime};

fn fixture(name: &str) -> Vec<u8> {
    let path = format!("{}/tests/fixtures/format-1/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read(path).unwrap()
}

fn databases() -> Vec<Database> {
    let open = |name| Database::open(AlignedBytes::from(&fixture(name)[..])).unwrap();
    vec![open("game.saydb"), open("cave.saydb")]
}

#[test]
fn a_format_1_log_replays_exactly_on_its_databases() {
    let log = fixture("game.saylog");
    let mut replay = Replay::open(&log, databases()).unwrap();
    let [recorded, replayed] = run(&mut replay).unwrap();
    assert!(recorded.len() > 200 && !replay.was_cut_short() && replay.edited().is_empty());
    assert_eq!(recorded, replayed);

    let runtime = replay.runtime();
    let drip = runtime.lines().find(|line| line.name() == "drip").unwrap();
    assert_eq!(
        (drip.text(), drip.location().unwrap().to_string().as_str()),
        ("Drip.", "cave.say:4:7")
    );
    assert_eq!((runtime.rules().count(), runtime.mount_notices().count()), (13, 0));
}

#[test]
fn format_1_saves_hold_all_that_the_log_leads_to() {
    let log = fixture("game.saylog");
    let mut replay = Replay::open(&log, databases()).unwrap();
    run(&mut replay).unwrap();

    let mut runtime = Runtime::new(replay.runtime().config().clone()).unwrap();
    let mounts: Vec<_> = databases().into_iter().map(|it| runtime.mount(it).unwrap()).collect();
    assert_eq!(runtime.load(&fixture("game.saysave")).unwrap(), []);
    assert!(!runtime.is_idle());
    runtime.clear_facts(mounts[1]).unwrap();
    assert_ne!(runtime.save(), replay.runtime().save());
    runtime.load_region(mounts[1], &fixture("cave.saysave")).unwrap();
    assert_eq!(runtime.save(), replay.runtime().save());
}
