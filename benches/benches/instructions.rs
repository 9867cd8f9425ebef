//! Instruction counts, which are the same on a busy machine. See `benches/check-instructions`.
#![allow(missing_docs)]

use iai_callgrind::{library_benchmark, library_benchmark_group, main};
use sayso::{AlignedBytes, Config, Database, Fact, Query, Runtime, Simd, Speaker, Word};
use sayso_benches::game::Game;
use sayso_benches::generate;
use sayso_benches::scenes::Cast;
use sayso_benches::script::{SPEAKERS, Script, Step};
use sayso_benches::workload::{Workload, build};
use sayso_compiler::model::Constant;
use std::hint::black_box;

const RULES: usize = 1000;
const QUERIES: usize = 100;
const ROOM: &str = "there is room";

fn workload() -> Workload {
    generate::game_with(RULES, QUERIES)
}

/// The level is fixed, so that the counts do not depend on the CPU.
fn game() -> Box<Game> {
    Box::new(Game::verified(&workload(), Simd::Avx2))
}

fn cast() -> Box<Cast> {
    let mut cast = Box::new(Cast::new(&workload()));
    cast.game.runtime.set_simd(Simd::Avx2).expect("the counts were recorded with AVX2");
    // The first query with each new name costs more.
    (0..QUERIES).for_each(|query| _ = cast.find(query));
    cast
}

/// The speakers keep the facts of the first queries.
struct Kept {
    game: Game,
    speakers: Vec<Speaker>,
    /// Each is a speaker, a concept and three facts.
    events: Vec<(Speaker, Word, [Fact; 3])>,
    texts: Vec<(String, String)>,
}

fn kept() -> Box<Kept> {
    let workload = workload();
    let (mut game, script) = (*game(), Script::new(&workload, QUERIES));
    let Game { runtime, queries, .. } = &mut game;
    let add = |query| {
        let name = runtime.word("anyone").expect(ROOM);
        let speaker = runtime.add_speaker(query as u64, name).expect(ROOM);
        let facts: Vec<_> = script.kept(query).map(|at| queries[at]).collect();
        runtime.set_facts(speaker, &facts).map(|()| speaker).expect(ROOM)
    };
    let speakers: Vec<_> = (0..SPEAKERS).map(add).collect();
    let event = |step: &Step| {
        let [concept, facts @ ..] = step.facts.map(|at| queries[at]);
        (speakers[step.speaker], concept.value.as_word().expect("a concept is a word"), facts)
    };
    let events = script.events.iter().map(event).collect();
    let text = |(key, value): &(String, Constant)| match value {
        Constant::Number(number) => (key.clone(), number.to_string()),
        Constant::Word(word) => (key.clone(), word.clone()),
    };
    let texts = workload.queries.iter().flatten().take(QUERIES).map(text).collect();
    Box::new(Kept { game, speakers, events, texts })
}

fn database() -> Database {
    build(&generate::rules("game", RULES))
}

// Each returns what it was given, so that dropping it is not counted.

#[library_benchmark]
#[bench::generated(game())]
fn matching(mut game: Box<Game>) -> Box<Game> {
    (0..QUERIES).for_each(|query| _ = black_box(game.query(query)));
    game
}

#[library_benchmark]
#[bench::generated(kept())]
fn kept_query(mut kept: Box<Kept>) -> Box<Kept> {
    let Game { runtime, ties, .. } = &mut kept.game;
    for (speaker, concept, facts) in &kept.events {
        let layers = [&facts[..]];
        let query = Query::new(&layers).concept(*concept).speaker(*speaker);
        black_box(runtime.find_best(&query, ties).expect("the query is sound"));
    }
    kept
}

#[library_benchmark]
#[bench::generated(kept())]
fn crowd(mut kept: Box<Kept>) -> Box<Kept> {
    for &(_, concept, _) in &kept.events {
        let query = Query::new(&[]).concept(concept);
        let winners = kept.game.runtime.find_best_for_crowd(&query, &kept.speakers);
        winners.expect("the query is sound").for_each(|winner| _ = black_box(winner));
    }
    kept
}

#[library_benchmark]
#[bench::generated(kept())]
fn set_column(mut kept: Box<Kept>) -> Box<Kept> {
    let key = kept.events[0].2[0].key;
    for frame in 0..QUERIES {
        let values = kept.speakers.iter().map(|&speaker| (speaker, frame as f32));
        kept.game.runtime.set_crowd_fact(key, values).expect(ROOM);
    }
    kept
}

#[library_benchmark]
#[bench::generated(kept())]
fn names(mut kept: Box<Kept>) -> Box<Kept> {
    let runtime = &mut kept.game.runtime;
    kept.texts
        .iter()
        .for_each(|(key, text)| _ = black_box((runtime.find_key(key), runtime.value(text))));
    kept
}

#[library_benchmark]
#[bench::generated(cast())]
fn speak(mut cast: Box<Cast>) -> Box<Cast> {
    assert!((0..QUERIES).filter(|&query| cast.speak(query)).count() > QUERIES / 2);
    cast
}

#[library_benchmark]
#[bench::generated(cast())]
fn set_facts(mut cast: Box<Cast>) -> Box<Cast> {
    let Game { runtime, queries, .. } = &mut cast.game;
    let speaker = runtime.speakers()[0];
    // A game sets the same keys frame after frame.
    (0..QUERIES).for_each(|_| runtime.set_facts(speaker, &queries[0]).expect(ROOM));
    cast
}

#[library_benchmark]
#[bench::generated(AlignedBytes::from(database().bytes()))]
fn open(bytes: AlignedBytes) -> Database {
    Database::open(bytes).expect("the database is sound")
}

#[library_benchmark]
#[bench::generated(Runtime::new(Config::default()).expect(ROOM), database())]
fn mount(mut runtime: Runtime, database: Database) -> Runtime {
    runtime.mount(database).expect(ROOM);
    runtime
}

library_benchmark_group!(name = counts; benchmarks = matching, kept_query, crowd, set_column, names, speak, set_facts, open, mount);
main!(library_benchmark_groups = counts);
