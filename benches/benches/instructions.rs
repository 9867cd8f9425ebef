//! Instruction counts, which are the same on a busy machine. See `benches/check-instructions`.
#![allow(missing_docs)]

use iai_callgrind::{library_benchmark, library_benchmark_group, main};
use sayso::{AlignedBytes, Config, Database, Runtime, Simd};
use sayso_benches::game::Game;
use sayso_benches::generate;
use sayso_benches::scenes::Cast;
use sayso_benches::workload::{Workload, build};
use std::hint::black_box;

const RULES: usize = 1000;
const QUERIES: usize = 100;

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
    (0..QUERIES).for_each(|_| runtime.set_facts(speaker, &queries[0]).expect("there is room"));
    cast
}

#[library_benchmark]
#[bench::generated(AlignedBytes::from(database().bytes()))]
fn open(bytes: AlignedBytes) -> Database {
    Database::open(bytes).expect("the database is sound")
}

#[library_benchmark]
#[bench::generated(Runtime::new(Config::default()).expect("there is room"), database())]
fn mount(mut runtime: Runtime, database: Database) -> Runtime {
    runtime.mount(database).expect("there is room");
    runtime
}

library_benchmark_group!(name = counts; benchmarks = matching, speak, set_facts, open, mount);
main!(library_benchmark_groups = counts);
