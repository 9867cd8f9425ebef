//! What an event costs with 10 quests mounted and with 1,000, when it concerns the same three.
//!
//! `cargo run --release -p sayso-benches --bin quests`. It fails if a ratio is above 2.

use sayso::{Config, Fact, Runtime, Word};
use sayso_benches::timing::{Pass, once, race};
use sayso_story::{Event, Status, Story};
use std::process::ExitCode;
use std::time::Duration;

const SIZES: [usize; 2] = [10, 1000];
const KILLS: u32 = 20;

/// Every quest waits for the same concepts. The first three share a giver, a prey and an item.
fn script(quests: usize) -> String {
    let quest = |number: usize| {
        let own = if number < 3 { 0 } else { number };
        format!(
            "quest Q{number} {{
                point Start {{ succeeds on Talked with=giver{own}  journal start{number} \"Begun.\" }}
                point Hunt {{ succeeds on Killed victim=prey{own}  times {KILLS} }}
                point Fetch after Start {{ succeeds on Acquired item=item{own} }}
                point End after Hunt and Fetch {{
                    succeeds on Talked with=giver{own}
                    not early
                    fails on Killed victim=giver{own}
                }}
            }}
            rule Done{number} {{ concept Idle  criteria quest.Q{number}=succeeded  line done{number} \"Done.\" }}\n"
        )
    };
    (0..quests).map(quest).collect()
}

struct World {
    runtime: Runtime,
    story: Story,
    start: Vec<u8>,
}

impl World {
    fn new(quests: usize) -> Self {
        let compiled =
            sayso_compiler::compile_text("quests.say", &script(quests), &Default::default());
        let mut config = Config::default();
        config.world_facts = 2048;
        let mut runtime = Runtime::new(config).expect("the capacities are in range");
        runtime.mount(compiled.database().expect("the script is sound")).expect("there is room");
        let story = Story::new(&mut runtime).expect("there is room");
        Self { start: story.save(&runtime).expect("there is room"), runtime, story }
    }

    fn event(&mut self, concept: &str, key: &str, word: &str) -> (Word, [Fact; 1]) {
        let [concept, word] =
            [concept, word].map(|name| self.runtime.word(name).expect("there is room"));
        (concept, [Fact::new(self.runtime.key(key).expect("there is room"), word)])
    }

    /// The time for each of `events`.
    fn time(&mut self, events: &[(Word, [Fact; 1])]) -> f64 {
        let show = |(concept, facts): &(Word, [Fact; 1])| {
            self.story
                .event(&mut self.runtime, &Event::new(*concept).with(facts))
                .expect("there is room");
        };
        once(|| events.iter().for_each(show)) / events.len() as f64
    }
}

/// Each pass plays the three quests from start to end.
fn playing<'a>(quests: usize) -> Pass<'a> {
    let mut world = World::new(quests);
    let (talk, kill) =
        (world.event("Talked", "with", "giver0"), world.event("Killed", "victim", "prey0"));
    let mut events = vec![talk, world.event("Acquired", "item", "item0")];
    events.extend((0..KILLS).map(|_| kill).chain([talk]));
    let idle = [world.event("Killed", "victim", "nobody")];
    Box::new(move || {
        world.story.load(&mut world.runtime, &world.start).expect("the save is sound");
        // The first query after a load takes in every fact afresh.
        world.time(&idle);
        let time = world.time(&events);
        assert_eq!(
            world.story.quests().filter(|quest| quest.status() == Status::Succeeded).count(),
            3
        );
        time
    })
}

fn passing_by<'a>(quests: usize) -> Pass<'a> {
    let mut world = World::new(quests);
    let events = vec![world.event("Killed", "victim", "nobody"); 1000];
    Box::new(move || world.time(&events))
}

fn main() -> ExitCode {
    println!("| An event that | 10 quests | 1,000 quests | Ratio |\n| --- | --- | --- | --- |");
    let cases = [
        ("moves three quests on", SIZES.map(playing)),
        ("concerns no quest", SIZES.map(passing_by)),
    ];
    let ratios = cases.map(|(name, passes)| {
        let [few, many] = race(Duration::from_secs(3), passes);
        println!("| {name} | {few:.0} ns | {many:.0} ns | {:.2} |", many / few);
        many / few
    });
    if ratios.iter().all(|&ratio| ratio <= 2.0) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
