//! Batch previews and followups to `any` choose in lanes what a search for each speaker chooses.

use crate::stage::{Event, build, config, drain, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use sayso::{Fact, Request, Runtime, SECOND, Speaker, Value};

const SPEAKERS: usize = 40;

/// Its answers test each kind of fact that differs by listener, tie, and step aside.
fn script() -> String {
    let tests = [
        "mood=1",
        "mood>1",
        "who=guard",
        "who!=cook",
        "randomnum<30",
        "dist_from_issuer<9",
        "place=hall",
        "conversation=Chat",
        "alarm=1",
        "seen>0",
        "topic=2",
    ];
    let options = ["", "once", "once each", "cooldown 7", "remember seen += 1"];
    let answer = |nth: usize| {
        let tests: Vec<_> =
            (0..2 + nth % 3).map(|at| tests[(nth + at * (1 + nth / 11)) % 11]).collect();
        let (tests, option) = (tests.join(" "), options[nth % 5]);
        format!(
            "rule R{nth} {{; criteria concept=Reply {tests}; {option}; line r{nth} \"Aye.\"; }};"
        )
    };
    let asking = "memory seen default 0;
        rule Ask {; criteria concept=Ask; line ask \"Who?\" then any Reply with topic={topic}; };";
    (0..33).map(answer).fold(asking.into(), |all, rule| all + &rule)
}

struct Game {
    runtime: Runtime,
    speakers: Vec<Speaker>,
    events: Vec<Event>,
}

impl Game {
    fn new(seed: u64, in_lanes: bool) -> Self {
        let config = config(|it| {
            (it.speakers, it.members, it.seed, it.earshot) = (SPEAKERS as u32, 32, seed, 30.0);
        });
        let mut runtime = Runtime::new(config).unwrap();
        runtime.mount(build("game.say", &script())).unwrap();
        if !in_lanes {
            // Lanes are not used while any rule tests a label.
            let rule = "rule Other {; criteria concept=Other from.knownAs=x; line other \"Hm.\"; }";
            runtime.mount(build("other.say", rule)).unwrap();
        }
        let add = |id: usize| {
            let name = runtime.word(["guard", "cook", "child"][id % 3]).unwrap();
            let speaker = runtime.add_speaker(id as u64, name).unwrap();
            runtime.set_position(speaker, Some([id as f32, 0.0, 0.0])).unwrap();
            speaker
        };
        let speakers = (0..SPEAKERS).map(add).collect();
        Self { runtime, speakers, events: Vec::new() }
    }

    fn fact(&mut self, key: &str, value: usize) -> Fact {
        let value = if value == 0 { Value::MISSING } else { Value::number(value as f32) };
        Fact::new(self.runtime.key(key).unwrap(), value)
    }

    fn step(&mut self, (action, who, value): (u8, usize, usize)) {
        let key = ["mood", "mood", "dist_from_issuer", "randomnum", "alarm", "topic"];
        let (fact, speaker) =
            (self.fact(key[usize::from(action).min(5)], value), self.speakers[who]);
        let [ask, hall, chat] = ["Ask", "hall", "Chat"].map(|it| self.runtime.word(it).unwrap());
        let runtime = &mut self.runtime;
        match action {
            0..=3 => runtime.set_facts(speaker, &[fact]).unwrap(),
            4 => runtime.set_facts(sayso::Owner::World, &[fact]).unwrap(),
            5 => {
                for &speaker in &self.speakers[..who] {
                    runtime.set_place(speaker, (value > 1).then_some(hall)).unwrap();
                }
            }
            6 if value == 0 => {
                _ = runtime.begin_conversation(chat, &self.speakers[who / 2..][..15], None)
            }
            6 => runtime.set_parked(speaker, value == 1).unwrap(),
            _ => {
                _ = runtime.raise(&Request::new(speaker, ask).with(&[fact]));
                runtime.advance(5 * SECOND).unwrap();
            }
        }
        drain(runtime, &mut self.events);
    }
}

fn steps() -> impl Strategy<Value = Vec<(u8, usize, usize)>> {
    vec((0..10u8, 0..SPEAKERS, 0..4usize), 30..90)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_is_answered_as_it_is_without_lanes(seed: u64, steps in steps()) {
        let [lanes, plain] = [true, false].map(|in_lanes| {
            let mut game = Game::new(seed, in_lanes);
            steps.iter().for_each(|&step| game.step(step));
            game.events
        });
        prop_assert!(plain.iter().any(|event| event.rule.starts_with('R')));
        prop_assert_eq!(lanes, plain);
    }

    #[test]
    fn a_batch_previews_what_single_previews_do(seed: u64, steps in steps()) {
        let mut game = Game::new(seed, true);
        let mut scratch = game.runtime.new_scratch().unwrap();
        let (reply, mut chosen) = (game.runtime.word("Reply").unwrap(), 0);
        for step @ (_, split, value) in steps {
            game.step(step);
            let facts = [[game.fact("topic", value)], [game.fact("mood", 3 - value)]];
            let request = |(at, &speaker)| Request::new(speaker, reply).with(&facts[usize::from(at < split)]);
            let requests: Vec<_> = game.speakers.iter().enumerate().map(request).collect();
            let mut choices = vec![None; SPEAKERS];
            game.runtime.preview_batch(&mut scratch, &requests, &mut choices).unwrap();
            for (request, choice) in requests.iter().zip(choices) {
                prop_assert_eq!(choice, game.runtime.preview(request).ok().flatten());
                chosen += usize::from(choice.is_some());
            }
        }
        prop_assert!(chosen > 0);
    }
}
