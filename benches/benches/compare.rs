//! Every matcher side by side on the same queries. Each time is for one query, or one call.
//!
//! The four games run if `SAYSO_CORPUS` names their folder. Generated games always do.
#![allow(missing_docs)]

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use sayso::Simd;
use sayso_benches::game::{Game, levels};
use sayso_benches::paths::{COLD_PATHS, PATHS};
use sayso_benches::scenes::{self, Cast};
use sayso_benches::script::{EVENTS, Script};
use sayso_benches::timing::{Pass, once};
use sayso_benches::workload::{GAMES, Workload, build, corpus, entry_file};
use sayso_benches::{generate, rivals, tree};
use std::cell::LazyCell;
use std::time::Duration;

type Group<'a> = BenchmarkGroup<'a, WallTime>;
/// Made only if a benchmark that needs it passes the filter.
type Lazy<'a> = LazyCell<Workload, Box<dyn FnOnce() -> Workload + 'a>>;

/// a-tree takes minutes to load more.
const MOST_RULES_FOR_A_TREE: usize = 10_000;

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    group
}

/// An iteration is a whole pass, and is reported as the time of one item of it.
fn bench<'a>(group: &mut Group<'_>, name: &str, make: impl FnOnce() -> Pass<'a>) {
    let (mut make, mut pass) = (Some(make), None);
    group.bench_function(name, |bencher| {
        let pass = pass.get_or_insert_with(|| make.take().expect("it is made once")());
        bencher.iter_custom(|count| {
            let nanoseconds: f64 = (0..count).map(|_| pass().max(1.0)).sum();
            Duration::from_secs_f64(nanoseconds / 1e9)
        });
    });
}

fn matching(criterion: &mut Criterion, name: &str, workload: &Lazy<'_>, with_a_tree: bool) {
    let group = &mut group(criterion, name);
    for level in levels() {
        bench(group, &format!("whole queries/{}", level.name()), || rivals::sayso(workload, level));
    }
    bench(group, "whole queries/talk", || rivals::talk(workload));
    bench(group, "whole queries/naive", || rivals::naive(workload));
    if with_a_tree {
        let plain = LazyCell::new(|| tree::expressible(workload));
        bench(group, "plain rules/a-tree", || rivals::a_tree(&plain));
        bench(group, "plain rules/sayso", || rivals::sayso(&plain, Simd::best()));
    }
}

fn paths(criterion: &mut Criterion, name: &str, workload: &Lazy<'_>) {
    let script = LazyCell::new(|| Script::new(workload, EVENTS));
    let group = &mut group(criterion, name);
    for (what, path) in PATHS.into_iter().chain(COLD_PATHS) {
        for (side, who) in ["talk", "sayso"].into_iter().enumerate() {
            bench(group, &format!("{what}/{who}"), || Vec::from(path(&script)).swap_remove(side));
        }
    }
}

fn in_a_game(criterion: &mut Criterion, name: &str, workload: &Lazy<'_>) {
    let game = LazyCell::new(|| Game::verified(workload, Simd::best()));
    let group = &mut group(criterion, &format!("{name} in a game"));
    bench(group, "speak", || Cast::new(workload).speaking());
    bench(group, "speak/tracing and recording off", || {
        Cast::new(workload).watched(false).speaking()
    });
    for count in [10, 1000] {
        bench(group, &format!("update/{count} speakers"), || scenes::idle_update(workload, count));
    }
    for count in [0, 8] {
        bench(group, &format!("query/{count} regions"), || scenes::with_regions(workload, count));
    }
    for count in [1, 2] {
        bench(group, &format!("query/{count} threads"), || scenes::threads(&game, count));
    }
    bench(group, "validated open", || scenes::open(&workload.database));
    bench(group, "build from parsed rules", || Box::new(|| once(|| build(&workload.model))));
}

fn games(criterion: &mut Criterion) {
    let Some(corpus) = &corpus() else { return };
    for game @ (name, _) in GAMES {
        let workload = Lazy::new(Box::new(move || Workload::game(corpus, game)));
        matching(criterion, name, &workload, true);
        paths(criterion, name, &workload);
        if name == "l4d2" {
            in_a_game(criterion, name, &workload);
            let compile =
                || sayso_compiler::compile_file(entry_file(corpus, name), &Default::default());
            bench(&mut group(criterion, name), "compile", || Box::new(|| once(compile)));
        }
    }
}

fn generated(criterion: &mut Criterion) {
    matching(criterion, "one-bucket", &Lazy::new(Box::new(generate::one_bucket)), true);
    for rules in [1000, 10_000, 100_000, 1_000_000] {
        let (name, workload) = (format!("generated-{rules}"), move || generate::game(rules));
        let workload = Lazy::new(Box::new(workload));
        matching(criterion, &name, &workload, rules <= MOST_RULES_FOR_A_TREE);
        if rules == 10_000 {
            paths(criterion, &name, &workload);
            in_a_game(criterion, &name, &workload);
        }
    }
}

criterion_group!(benches, games, generated);
criterion_main!(benches);
