//! After set-up nothing allocates, and a mount or a load survives a refusal.

use crate::cases::blackout;
use crate::counting::{ALLOCATIONS, REFUSED};
use crate::game::{Game, TICK, build};
use sayso::Error;
use sayso_agents::stage::{ActionKind, CueKind};

#[test]
fn performing_allocates_nothing() {
    let mut game = blackout();
    game.restart();
    let cast = [game.speaker(0), game.speaker(1)];
    let Game { runtime, stage, performance, .. } = &mut game;
    let events = ["LampOut", "LidSlams", "Doorbell"].map(|it| runtime.word(it).unwrap());
    let (before, mut cues, mut restarts) = (ALLOCATIONS.get(), 0, 0);
    for frame in 0..3000 {
        runtime.advance_with(TICK, &mut [stage]).unwrap();
        while runtime.poll().is_some() {}
        while let Some(cue) = stage.poll() {
            cues += 1 + cue.payload().count();
            if let (CueKind::ActionStarted, Some(ActionKind::Do), Some(ticket)) =
                (cue.kind(), cue.action(), cue.ticket())
            {
                stage.end_action(runtime, ticket).unwrap();
            }
        }
        if !stage.is_running(*performance) {
            (*performance, restarts) = (stage.start(runtime, "S", &cast).unwrap(), restarts + 1);
        } else if frame % 500 == 499 {
            stage.leave(runtime, cast[0]).unwrap();
        } else if frame % 17 == 0 {
            stage.event(runtime, *performance, events[frame % 3], &[]).unwrap();
        }
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(cues > 500 && restarts > 5, "{cues} {restarts}");
}

#[test]
fn each_refused_allocation_is_an_error_that_loses_nothing() {
    let mut game =
        Game::new("strategy S { roles a  block B }\nbehaviour B { track a { do One  say Two } }");
    let save = game.runtime.save_with(&[&game.stage]).unwrap();
    game.runtime.mount(build("more.say", "behaviour C { track a { do Three } }", None)).unwrap();
    let Game { runtime, stage, .. } = &mut game;
    for is_load in [false, true] {
        let refusals = (1..).take_while(|nth| {
            REFUSED.set(ALLOCATIONS.get() + nth);
            let result = if is_load {
                runtime.load_with(&save, &mut [stage]).map(drop)
            } else {
                stage.update(runtime)
            };
            REFUSED.set(0);
            result.inspect_err(|error| assert_eq!(*error, Error::OutOfMemory)).is_err()
        });
        assert!(refusals.count() > 20);
    }
    game.done("One");
    assert_eq!(game.news(), "0 +One, 0 +Two, 0 -Two:silent, 0 end:complete");
}
