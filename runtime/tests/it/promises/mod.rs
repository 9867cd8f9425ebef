//! The promises of `docs/runtime.md`, held to long random games with little room.
//!
//! `script` writes the rules, `game` makes the calls, and `referee` judges what comes of them.
//! `SAYSO_GAMES` says how many games to play, and `SAYSO_FIRST_GAME` the seed of the first. A game
//! that is played alone prints its script and its calls.

mod game;
mod referee;
mod script;

use game::{Call, Game, Step};
use referee::{Promise, Referee};
use script::Script;
use std::collections::BTreeMap;

const STEPS: usize = 600;

/// A seeded generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (sayso_kernel::identity::mix(self.0) % end as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// One game, and a twin that gets the same calls but is now and then saved and loaded afresh.
struct Match<'a> {
    game: Game<'a>,
    twin: Game<'a>,
    referee: Referee<'a>,
    is_shown: bool,
}

impl Match<'_> {
    fn play(&mut self, call: Call) -> Step {
        let forecast = self.game.forecast(&call);
        self.referee.look_around(&self.game);
        let step = self.game.perform(&call);
        if self.is_shown {
            step.show(&call, self.game.script);
        }
        // The twin has not made the call yet, so it is as the game was.
        if step.result.is_err() && !matches!(call, Call::Advance(_)) && !self.referee.has_parted() {
            let is_unchanged = self.game.runtime.save() == self.twin.runtime.save();
            self.referee.expect(Promise::FailureChangesNothing, is_unchanged, || {
                format!("{call:?} gave {:?}, and changed the state", step.result)
            });
        }
        let twins = self.twin.perform(&call);
        self.referee.expect(Promise::SavesChangeNothing, step == twins, || {
            format!("{call:?} gave {step:#?}, but after a load {twins:#?}")
        });
        self.referee.judge(&call, forecast, &step);
        step
    }

    /// Makes a call, and then polls until the runtime has caught up.
    fn play_and_poll(&mut self, call: Call) {
        let mut is_behind = self.play(call).is_stalled();
        self.play(Call::Poll);
        while is_behind {
            is_behind = self.play(Call::Advance(0)).is_stalled();
            self.play(Call::Poll);
        }
    }

    /// Lets all talk run out, so that the books can be closed.
    fn hush(&mut self) {
        self.play_and_poll(Call::Hush(true));
        for _ in 0..100 {
            if self.game.runtime.is_idle() {
                break;
            }
            (0..script::CAST.len()).for_each(|speaker| self.play_and_poll(Call::End(speaker)));
            self.play_and_poll(Call::Advance(sayso::SECOND));
        }
        self.referee.close_books(self.game.runtime.is_idle());
        self.play_and_poll(Call::Hush(false));
    }
}

fn referee_of(script: &Script, seed: u64, is_shown: bool) -> Referee<'_> {
    let random = &mut Random(!seed);
    let config = game::config(seed, random);
    let [game, twin] = [(); 2].map(|()| Game::new(script, config.clone()));
    let mut session = Match { game, twin, referee: Referee::new(script), is_shown };
    let mut tags = 1..;
    let mut tag = || tags.next().unwrap();
    for number in 1..=STEPS {
        // Some requests are left unpolled, to meet full cues, a save or an unmount.
        while random.one_in(5) {
            session.play(Call::request(script, random, tag()));
        }
        if random.one_in(12) {
            session.twin.save_and_load_afresh();
        }
        let call = Call::any(script, random, tag());
        if !matches!(call, Call::Advance(_) | Call::ToggleRegion) {
            session.play(Call::Poll);
        }
        session.play_and_poll(call);
        if number % 60 == 0 {
            session.hush();
        }
    }
    session.referee
}

#[test]
fn random_games_keep_every_promise() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, games) = (setting("SAYSO_FIRST_GAME", 0), setting("SAYSO_GAMES", 100));
    let (mut broken, mut seen) = (BTreeMap::new(), BTreeMap::new());
    for seed in first..first + games {
        let script = Script::new(&mut Random(seed));
        if games == 1 {
            println!("{}", script.text);
        }
        let (faults, sights) = referee_of(&script, seed, games == 1).verdict();
        for (promise, fault) in faults {
            let first = || (0, format!("game {seed}: {fault}"));
            broken.entry(promise).or_insert_with(first).0 += 1;
        }
        sights.into_iter().for_each(|(sight, count)| *seen.entry(sight).or_insert(0) += count);
    }
    for (promise, (count, first)) in &broken {
        println!("{promise:?} is broken in {count} of {games} games, first in {first}\n");
    }
    println!("{seen:#?}");
    assert!(broken.is_empty(), "broken: {:?}", broken.keys());
    if games >= 100 {
        let unseen = Vec::from_iter(referee::sights().filter(|sight| !seen.contains_key(sight)));
        assert!(unseen.is_empty(), "the games never came to {unseen:?}");
    }
}
