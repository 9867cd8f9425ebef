//! A script that uses every feature, and a game that makes calls at random. It allocates nothing.

use crate::stage::{build, config};
use sayso::{
    Config, Database, Error, Fact, Host, Key, LineEnds, Moment, Owner, Request, Runtime, Speaker,
    Word,
};
use std::sync::LazyLock;

const RULES: [&str; 13] = [
    "rule Greet {; concept Greet; line g1 \"\" then any Answer with mood={n}; line g2 \"\" weight 3 predelay 0..1 at={subject}; line g3 \"\" odds 50 then all Answer after 0.2; remember n+=1 for 9; }",
    "rule GreetOnce {; concept Greet; criteria hp<3; line g4 \"\" then subject Tale after 0.5 from start; once each; introduce self as \"Friend\"; }",
    "rule GreetRare {; concept Greet; criteria Lucky n>=1; line g5 \"\" respeak 4; cooldown 7; remember world.seen:={subject} for 20; }",
    "rule Answer {; concept Answer; response Stock; chance 70%; toggle world.lamp; }",
    "rule AnswerFriend {; concept Answer; criteria from.knownAs=friend world.lamp=1; line a1 \"\" delay 0.5..1 then last Greet; cooldown 5 each; }",
    "rule AnswerSeen {; concept Answer; criteria world.seen is present hp>5; line a2 \"\" duration 0 then {world.seen} Urgent; forget n; }",
    "rule Tale {; concept Tale; beat {; line t1 \"ab[!]cd\" delay 0.2; line t2 \"\" by subject; lapse 15; }; remember world.tales+=1; then any Answer; }",
    "rule Rejoin {; concept Rejoin; line r1 \"\"; line r2 \"\"; sequential; }",
    "rule Urgent {; concept Urgent; line u1 \"\"; line u2 \"\" once; priority 5; when busy wait 3; }",
    "rule Vow {; concept Urgent; criteria hp=9; line v1 \"\" then self Answer after 1; uninterruptible others wait 2; stimulus Bang; }",
    "rule Mild {; concept Bang; criteria anger=1; line b1 \"\"; open scene Row; begin conversation Row with subject, last in scene Row; }",
    "rule Wild {; concept Bang; criteria anger=2; line b2 \"\"; close scene Row; forget anger; }",
    "response Stock {; line s1 \"\"; line s2 \"\" first; response Rare; }; response Rare {; no repeat; line s3 \"\"; line s4 \"\"; }",
];
/// What the first release could not say.
const LATER_RULES: [&str; 6] = [
    "rule GreetKnown {; concept Greet; criteria subject is here met for subject<3 hp>{hp of subject}; line k1 \"{met for subject}\" fill; line k2 \"\" if here(hp>=4)>=1; line k3 \"\" rare 20%; remember met for subject+=1, world.greeted for {hp}:={subject} for 9; cooldown 3 for each subject; }",
    "rule AnswerKnown {; concept Answer; criteria met for self of from>=1; line k4 \"\"; once each for each from; forget met for from; }",
    "rule Banter {; concept Greet; criteria hp>=7 world.lamp=1; line k5 \"\" then subject Retort after 0.2; once for each hp; keep its place for 6; score 9; }",
    "rule Retort {; concept Retort; line k6 \"\" then any Answer; }",
    "rule Saga {; concept Tale; criteria hp>=5 here(anyone)>0; beat {; line k7 \"\" delay 0.3; line k8 \"\" by subject; line k9 \"\"; }; keep its place for 9; }",
    "memory met default 0; memory world.greeted; concept Tale {; cooldown 1 for each subject; }",
];
const DECLARATIONS: &str =
    "test Lucky; memory n default 0; memory world.seen; memory world.lamp; memory world.tales;
    concept Bang {; escalates anger up to 2; hold 1; };";

pub static FIRST_DATABASE: LazyLock<Database> =
    LazyLock::new(|| build("game.say", &format!("{DECLARATIONS}{}", RULES.join(";"))));

pub static DATABASE: LazyLock<Database> = LazyLock::new(|| {
    build("game.say", &format!("{DECLARATIONS}{};{}", RULES.join(";"), LATER_RULES.join(";")))
});

/// The same rules in the opposite order, among others, so that no position or id is the same.
pub static REORDERED: LazyLock<Database> = LazyLock::new(|| {
    let rules: Vec<_> = RULES.into_iter().chain(LATER_RULES).rev().collect();
    build(
        "game.say",
        &format!(
            "rule New {{; concept New; criteria zebra=stripe; line new \"\"; }}; {DECLARATIONS}{}",
            rules.join(";")
        ),
    )
});

pub fn game_config(seed: u64) -> Config {
    config(|config| {
        (config.seed, config.earshot, config.listeners) = (seed, 6.0, 512);
        config.line_ends =
            if seed.is_multiple_of(3) { LineEnds::Reported } else { LineEnds::Timed };
    })
}

struct Luck;

impl Host for Luck {
    fn test(&self, _: Word, moment: &Moment<'_>) -> Option<bool> {
        Some((moment.time() / 1000 + moment.speaker_id()?).is_multiple_of(2))
    }
}

pub struct Game {
    pub runtime: Runtime,
    pub random: u64,
    concepts: [Word; 5],
    names: [Word; 3],
    keys: [Key; 3],
}

impl Game {
    pub fn new(database: &Database, seed: u64) -> Self {
        let mut runtime = Runtime::new(game_config(seed)).unwrap();
        runtime.set_host(Box::new(Luck));
        runtime.mount(database.clone()).unwrap();
        let concepts =
            ["Greet", "Answer", "Tale", "Urgent", "Bang"].map(|name| runtime.word(name).unwrap());
        let names = ["a", "b", "c"].map(|name| runtime.word(name).unwrap());
        let keys = ["hp", "subject", "n"].map(|name| runtime.key(name).unwrap());
        Self { runtime, random: seed, concepts, names, keys }
    }

    fn below(&mut self, end: u64) -> u64 {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) % end
    }

    /// Now and then it is one that does not exist.
    fn speaker(&mut self) -> Speaker {
        let id = self.below(6);
        self.runtime.find_speaker(id).unwrap_or(Speaker::from_bits(0))
    }

    /// Makes one call. Many fail, as calls on speakers who are gone or parked do.
    pub fn step(&mut self) -> Result<(), Error> {
        let (speaker, other, number) = (self.speaker(), self.speaker(), self.below(10));
        let (concept, name) =
            (self.concepts[self.below(5) as usize], self.names[self.below(3) as usize]);
        let ([hp, subject, n], time) = (self.keys, self.below(1_500_000));
        let facts = [Fact::new(subject, other), Fact::new(hp, number as f32)];
        let request = Request::new(speaker, concept).with(&facts[..1 + number as usize % 2]);
        let (choice, runtime) = (self.below(48), &mut self.runtime);
        let ticket = runtime
            .current_line(speaker)
            .ok()
            .flatten()
            .map(|cue| cue.ticket())
            .ok_or(Error::StaleTicket);
        match choice {
            0..10 => runtime.advance(time),
            10..18 => runtime.raise(&request).map(drop),
            18..20 => runtime
                .preview(&request)?
                .map_or(Ok(()), |choice| runtime.speak(&request, &choice).map(drop)),
            20..24 => runtime.add_speaker(time % 6, name).map(drop),
            24 if number < 3 => runtime.remove_speaker(speaker),
            24..27 => runtime.set_parked(speaker, number == 0),
            27..29 => runtime.set_facts(speaker, &facts),
            29 => runtime.set_facts(Owner::World, &facts),
            30 => runtime.clear_facts(speaker),
            31 if number < 3 && runtime.find_key("met").is_some() => {
                let met = runtime.key("met")?;
                runtime.remember_for(speaker, other, Fact::new(met, 1.0), Some(time))
            }
            31 => runtime.remember(speaker, Fact::new(n, number as f32), Some(time)),
            32 => runtime.set_position(speaker, Some([number as f32, 0.0, 0.0])),
            33 => runtime.set_place(speaker, (number == 0).then_some(name)),
            34..39 => runtime.end_line(ticket?),
            39 => runtime.cut_line(ticket?),
            40 if number < 5 => runtime.fail_line(ticket?),
            40 => runtime.set_duration(ticket?, time),
            41 => runtime.report_point_of_no_return(ticket?),
            42 => runtime.stimulate(self.concepts[4], &facts, &[speaker, other]),
            43 => runtime.report_safe_moment(speaker),
            44 => runtime.begin_conversation(name, &[speaker, other], None).map(drop),
            45 | 46 => {
                let latest = runtime.conversations_of(speaker)?.next();
                runtime.end_conversation(latest.ok_or(Error::StaleConversation)?.0)
            }
            _ if number < 5 => runtime.set_known_as(speaker, Some(other), "Stranger"),
            _ => runtime.abandon_talk(speaker),
        }
    }

    /// Plays on, polling now and then, and gives what happened.
    pub fn play(&mut self, steps: usize) -> (Vec<crate::stage::Event>, Vec<Result<(), Error>>) {
        let (mut events, mut results) = (Vec::new(), Vec::new());
        for _ in 0..steps {
            results.push(self.step());
            if self.below(4) == 0 {
                crate::stage::drain(&mut self.runtime, &mut events);
            }
        }
        (events, results)
    }
}
