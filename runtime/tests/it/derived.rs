//! Others' facts and who is here, against a plain model of the world and the naive matcher.

use crate::promises::Random;
use crate::stage::{Stage, build, build_with, config};
use sayso::{Fact, Outcome, Request, Runtime, Simd, Speaker, Value};
use sayso_compiler::model::{Constant, Derivation, Model, Target};
use sayso_compiler::naive::{Naive, value_of};
use sayso_compiler::{Options, read_text};
use std::collections::BTreeMap;

const NAMES: [&str; 4] = ["ann", "bo", "cy", "dee"];
const EARSHOT: f32 = 3.0;

type Facts = BTreeMap<String, String>;

/// A world with nothing clever in it. Each speaker's name is its own.
#[derive(Default)]
struct World {
    own: [Facts; 4],
    shared: Facts,
    positions: [f32; 4],
    parked: [bool; 4],
    /// By owner and index.
    trust: BTreeMap<(usize, String), String>,
}

struct Asking<'a> {
    world: &'a World,
    model: &'a Model,
    speaker: usize,
    event: Facts,
}

impl Asking<'_> {
    fn plain(&self, owner: usize, key: &str) -> Option<String> {
        let event = self.event.get(key).filter(|_| owner == self.speaker);
        let found = event.or(self.world.own[owner].get(key)).or(self.world.shared.get(key));
        let supplied = [("who", NAMES[owner]), ("trust", "0")].into_iter().find(|it| it.0 == key);
        found.cloned().or(supplied.map(|it| it.1.into()))
    }

    fn value(&self, target: &Target) -> Option<String> {
        match target {
            Target::Named(name) => Some(name.clone()),
            Target::Fact(key) => self.plain(self.speaker, key),
            _ => Some(NAMES[self.speaker].into()),
        }
    }

    fn speaker(&self, target: &Target) -> Option<usize> {
        let name = self.value(target)?;
        NAMES.iter().position(|it| *it == name).filter(|&at| !self.world.parked[at])
    }

    fn hears(&self, other: usize) -> bool {
        let World { positions, parked, .. } = self.world;
        !parked[other] && (positions[other] - positions[self.speaker]).abs() <= EARSHOT
    }

    /// As `subject`'s tests see it.
    fn fact(&self, subject: usize, key: &str) -> Option<String> {
        match self.model.derivation(key) {
            None => self.plain(subject, key),
            Some(Derivation::Fact { key, index, owner }) => {
                let owner = owner.as_ref().map_or(Some(subject), |it| self.speaker(it))?;
                let index = index.as_ref().map(|it| self.value(it).unwrap_or_default());
                let kept = index.and_then(|index| self.world.trust.get(&(owner, index)));
                kept.cloned().or_else(|| self.plain(owner, key))
            }
            Some(Derivation::Hears(whom)) => {
                Some(u8::from(self.speaker(whom).is_some_and(|it| self.hears(it))).to_string())
            }
            Some(Derivation::Count(criterion)) => {
                let others = (0..4).filter(|&other| other != self.speaker && self.hears(other));
                let naive = Naive::new(self.model);
                let passes = |&other: &usize| {
                    criterion.is_none_or(|id| {
                        naive.criterion(id, &naive.query(self.all(other))).is_some()
                    })
                };
                Some(others.filter(passes).count().to_string())
            }
        }
    }

    fn all(&self, subject: usize) -> impl Iterator<Item = (&str, Constant)> {
        let keys = self.model.criteria.iter().flat_map(|it| it.test.keys());
        let is_count =
            |key: &&str| matches!(self.model.derivation(key), Some(Derivation::Count(_)));
        let keys = keys.filter(move |key| subject == self.speaker || !is_count(key));
        keys.filter_map(move |key| Some((key, value_of(&self.fact(subject, key)?)?)))
    }
}

fn test(random: &mut Random, may_count: bool) -> String {
    let whom = |random: &mut Random| random.pick(&["from", "subject", "{target}", "bo", "self"]);
    let (a, b, sign) = (whom(random), whom(random), random.pick(&["=", "!=", "<", ">="]));
    let (number, squad) = (random.below(3), random.pick(&["red", "blue"]));
    match random.below(if may_count { 11 } else { 8 }) {
        0 => format!("hp{sign}{number}"),
        1 => format!("hp of {a}{sign}{number}"),
        2 => format!("squad of {a}={squad}"),
        3 => format!("hp{sign}{{hp of {a}}}"),
        4 => format!("trust for {}{sign}{number}", random.pick(&[a, "{squad}", "{hp}"])),
        5 => format!("trust for {a} of {b}{sign}{number}"),
        6 => format!("{a} is {}here", random.pick(&["", "not "])),
        7 => format!("squad={{squad{}}}", if may_count { " of from" } else { "" }),
        8 => format!("here(anyone){sign}{number}"),
        9 => format!("here({}){sign}{number}", test(random, false)),
        _ => format!("({} or hp of {a} is missing)", test(random, true)),
    }
}

fn script(random: &mut Random) -> String {
    let rule = |number| {
        let concept = random.pick(&["A", "A", "B", "A|B", "any"]);
        let tests = Vec::from_iter((0..1 + random.below(3)).map(|_| test(random, true))).join(" ");
        let optional = test(random, true);
        format!(
            "rule R{number} {{; concept {concept}; criteria {tests}; optional {optional} weight 0.5; line r{number} \"\"; }};"
        )
    };
    format!("memory trust default 0;{}", String::from_iter((0..12).map(rule)))
}

fn some_facts(random: &mut Random, keys: &[&str]) -> Facts {
    let fact = |&key: &&str| {
        let values: &[&str] = match key {
            "hp" | "trust" => &["0", "1", "2"],
            "squad" => &["red", "blue"],
            _ => &["ann", "bo", "cy", "dee", "barrel"],
        };
        (!random.one_in(4)).then(|| (key.into(), random.pick(values).into()))
    };
    keys.iter().filter_map(fact).collect()
}

fn facts_in(runtime: &mut Runtime, facts: &Facts, handles: Option<&[Speaker]>) -> Vec<Fact> {
    let fact = |(key, text): (&String, &String)| {
        let handle = NAMES.iter().position(|it| it == text).and_then(|at| Some(handles?[at]));
        let value = handle.map_or_else(|| runtime.value(text).unwrap(), Value::from);
        Fact::new(runtime.key(key).unwrap(), value)
    };
    facts.iter().map(fact).collect()
}

fn populate(random: &mut Random, runtime: &mut Runtime) -> (World, Vec<Speaker>) {
    let mut world = World { shared: some_facts(random, &["squad"]), ..World::default() };
    let shared = facts_in(runtime, &world.shared, None);
    runtime.set_facts(sayso::Owner::World, &shared).unwrap();
    let add = |(id, name)| runtime.word(name).and_then(|it| runtime.add_speaker(id, it)).unwrap();
    let speakers = Vec::from_iter((1..).zip(NAMES).map(add));
    let trust = runtime.key("trust").unwrap();
    for (at, &speaker) in speakers.iter().enumerate() {
        world.own[at] = some_facts(random, &["hp", "squad", "target", "trust"]);
        let facts = facts_in(runtime, &world.own[at], random.one_in(2).then_some(&speakers));
        runtime.set_facts(speaker, &facts).unwrap();
        (world.positions[at], world.parked[at]) =
            (random.below(7) as f32, at > 0 && random.one_in(6));
        runtime.set_position(speaker, Some([world.positions[at], 0.0, 0.0])).unwrap();
        runtime.set_parked(speaker, world.parked[at]).unwrap();
        for _ in 0..4 {
            let (index, number) =
                (random.pick(&["ann", "bo", "cy", "barrel", "red", "1"]), random.below(3));
            world.trust.insert((at, index.into()), number.to_string());
            let index = runtime.value(index).unwrap();
            runtime.remember_for(speaker, index, Fact::new(trust, number as f32), None).unwrap();
        }
    }
    (world, speakers)
}

#[test]
fn derived_facts_give_the_answers_of_a_plain_world() {
    let mut answered = 0;
    for seed in 0..120 {
        let random = &mut Random::new(seed);
        let text = script(random);
        let model = read_text("a.say", &text.replace(';', "\n"), &Options::default()).model;
        let mut runtime = Runtime::new(config(|config| config.earshot = EARSHOT)).unwrap();
        runtime.mount(build("a.say", &text)).unwrap();
        let (world, speakers) = populate(random, &mut runtime);
        let naive = Naive::new(&model);
        for level in Simd::ALL.iter().copied().filter(|it| it.is_available()).cycle().take(12) {
            runtime.set_simd(level).unwrap();
            let (speaker, concept) = (random.below(4), random.pick(&["A", "B", "C"]));
            let mut event = some_facts(random, &["from", "subject", "hp"]);
            let facts = facts_in(&mut runtime, &event, random.one_in(2).then_some(&speakers));
            let request =
                Request::new(speakers[speaker], runtime.word(concept).unwrap()).with(&facts);
            let Ok(choice) = runtime.preview(&request) else { continue };
            event.insert("concept".into(), concept.into());
            let asking = Asking { world: &world, model: &model, speaker, event };
            let (_, best) = naive.best(&naive.query(asking.all(speaker)));
            let best = Vec::from_iter(best.iter().map(|&rule| &*model.rules[rule].name));
            let chosen = choice.map(|it| runtime.find_rule(it.rule_id).unwrap().name());
            let explained = runtime.moment(&request).unwrap().explain(0);
            assert_eq!(explained.winner().map(|it| &*it.name), chosen, "seed {seed}");
            assert!(
                chosen.map_or(best.is_empty(), |it| best.contains(&it)),
                "seed {seed}: {explained}\nnot {best:?}"
            );
            answered += usize::from(chosen.is_some());
        }
    }
    assert!(answered > 800, "{answered}");
}

#[test]
fn a_followup_to_many_finds_the_one_whom_a_derived_fact_picks() {
    let script = "rule Ask {; concept Ask; line ask \"\" then any Reply; };
        rule Mate {; concept Reply; criteria squad={squad of from}; line mate \"\"; }";
    let mut stage = Stage::new(build("a.say", script), config(|config| config.speakers = 64));
    for id in 10..50 {
        let name = stage.word(&format!("n{id}"));
        stage.runtime.add_speaker(id, name).unwrap();
        stage.set(&format!("n{id}"), &format!("squad={id}"));
    }
    stage.set("a", "squad=33");
    stage.raise("a Ask");
    stage.wait(5.0);
    assert_eq!(stage.heard(), "a:ask@0 n33:mate@2");
}

#[test]
fn the_game_is_told_the_keys_that_derived_facts_come_from() {
    let script = "memory met; concept Hi {; cooldown 3 for each room; };
        rule Hi {; concept Hi; criteria mood of {buddy}=1 here(kind=guard)>0; once for each squad;
        line hi \"{gold of from}\" fill if rain=1; remember met for subject:=1; };
        rule Other {; concept Other; criteria age of last=1; line other \"\"; }";
    let mut stage = Stage::say_script(script);
    let concept = stage.word("Hi");
    let keys = stage.runtime.keys_read_by(concept).into_iter();
    let mut keys = Vec::from_iter(keys.map(|key| stage.runtime.key_name(key).unwrap()));
    keys.sort_unstable();
    assert_eq!(keys.join(" "), "buddy concept from gold kind met mood rain room squad subject");
}

#[test]
fn a_mod_may_use_a_criterion_of_the_bases_that_derives() {
    let base = "criterion Guard kind=guard; criterion Outnumbered here(Guard)>{allies of b};
        criterion Unused here(kind=cat)>0; rule Plain {; concept Look; line plain \"\"; }";
    let mut stage = Stage::say_script(base);
    let mut options = Options::default();
    options.base = stage.runtime.mounts().next().map(|it| it.1.clone());
    let script = "rule Many {; concept Look; criteria Outnumbered; line many \"\"; }";
    stage.runtime.mount(build_with("mod.say", script, &options)).unwrap();
    stage.set("b", "allies=1 kind=guard");
    assert_eq!(stage.lines("a Look", 1), ["plain"]);
    stage.set("c", "kind=guard");
    assert_eq!(stage.lines("a Look", 1), ["many"]);
}

#[test]
fn a_request_may_give_a_derived_fact_itself() {
    let mut stage = Stage::say_script("rule R {; concept Go; criteria hp of b=1; line r \"\"; }");
    let (speaker, concept) = (stage.speaker("a"), stage.word("Go"));
    let facts = [Fact::new(stage.runtime.key("hp of b").unwrap(), 1.0)];
    assert_eq!(stage.raise("a Go"), Outcome::Silence);
    let request = Request::new(speaker, concept).with(&facts);
    assert!(matches!(stage.runtime.raise(&request), Ok(Outcome::Spoken(_))));
}
