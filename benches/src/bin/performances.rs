//! What an update costs with 10 performances that wait and with 1,000.
//!
//! `cargo run --release -p sayso-benches --bin performances`. It fails if a ratio is above 2.

use sayso::{Config, Runtime};
use sayso_agents::stage::{self, Stage};
use sayso_benches::timing::{Pass, once, race};
use std::process::ExitCode;
use std::time::Duration;

const FRAMES: u32 = 1000;
const FRAME: u64 = 16_667;

/// Those that wait do so for the game, for a timer and for a signal.
const SCRIPT: &str = "
    strategy Waiting { roles a b  block Idle }
    behaviour Idle {
        track a { do Walk as Arrive  play step }
        track b { wait 9000000min  play step after Arrive }
    }
    strategy Busy { roles a b  block Pace }
    behaviour Pace { track a { play step forever } }
    clip step { length 0.016667  from Up  to Up }";

/// The time for a frame, beside `busy` performances that each start a clip in it.
fn frames<'a>(waiting: u32, busy: u32) -> Pass<'a> {
    let compiled = sayso_compiler::compile_text("stage.say", SCRIPT, &Default::default());
    let (mut config, mut room) = (Config::default(), stage::Config::default());
    (config.speakers, room.performances) = (2 * (waiting + busy), waiting + busy);
    let mut runtime = Runtime::new(config).expect("the capacities are in range");
    runtime.mount(compiled.database().expect("the script is sound")).expect("there is room");
    let mut stage = Stage::new(&mut runtime, room).expect("there is room");
    let name = runtime.word("extra").expect("there is room");
    for number in 0..waiting + busy {
        let cast = [0, 1]
            .map(|it| runtime.add_speaker((2 * number + it).into(), name).expect("there is room"));
        let strategy = if number < busy { "Busy" } else { "Waiting" };
        stage.start(&mut runtime, strategy, &cast).expect("there is room");
        while stage.poll().is_some() {}
    }
    Box::new(move || {
        let mut cues = 0;
        let time = once(|| {
            for _ in 0..FRAMES {
                runtime.advance_with(FRAME, &mut [&mut stage]).expect("there is room");
                cues += std::iter::from_fn(|| stage.poll().map(drop)).count() as u32;
            }
        });
        assert_eq!(
            (cues, stage.performances().count() as u32),
            (2 * busy * FRAMES, waiting + busy)
        );
        time / f64::from(FRAMES)
    })
}

fn main() -> ExitCode {
    println!("| An update in which | 10 wait | 1,000 wait | Ratio |\n| --- | --- | --- | --- |");
    let mut status = ExitCode::SUCCESS;
    for (name, busy) in [("nothing is due", 0), ("three others start a clip", 3)] {
        let [few, many] = race(Duration::from_secs(3), [10, 1000].map(|it| frames(it, busy)));
        println!("| {name} | {few:.0} ns | {many:.0} ns | {:.2} |", many / few);
        status = if many > 2.0 * few { ExitCode::FAILURE } else { status };
    }
    status
}
