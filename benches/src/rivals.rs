//! Each matcher as a pass through a workload's queries. All have had their answers checked.

use crate::game::Game;
use crate::talk::Talk;
use crate::timing::{Pass, pass};
use crate::workload::{Workload, answer, borrowed};
use sayso::Simd;
use sayso_compiler::naive::Naive;

/// Through the Rust API, with all facts handed over.
pub fn sayso<'a>(workload: &Workload, level: Simd) -> Pass<'a> {
    let mut game = Game::verified(workload, level);
    pass(workload.queries.len(), move |query| game.query(query))
}

pub fn talk<'a>(workload: &Workload) -> Pass<'a> {
    let mut talk = Talk::new(workload, workload.speaker_key);
    pass(workload.queries.len(), move |query| talk.query(query))
}

/// Matching alone, on only as many queries as it can answer in a moment.
pub fn naive(workload: &Workload) -> Pass<'_> {
    let (naive, rules) = (Naive::new(&workload.model), &workload.model.rules);
    let queries = workload.queries.iter().take((1_000_000 / rules.len()).max(4));
    let queries: Vec<_> = queries.map(|facts| naive.query(borrowed(facts))).collect();
    workload.verify_first(queries.len(), "the naive scan", |query| {
        let (score, ties) = naive.best(&queries[query]);
        answer(score, ties.into_iter().map(|rule| &*rules[rule].name))
    });
    pass(queries.len(), move |query| naive.best(&queries[query]))
}

/// Matching alone. `workload` must be one that a-tree can express.
#[cfg(feature = "a-tree")]
pub fn a_tree<'a>(workload: &Workload) -> Pass<'a> {
    let mut tree = crate::tree::Tree::new(workload);
    pass(tree.count(), move |query| tree.query(query))
}
