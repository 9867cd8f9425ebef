//! Each matcher as a pass through a workload's queries. All have had their answers checked.

use crate::game::{Game, HandOver};
use crate::talk::Talk;
use crate::timing::{Pass, pass};
use crate::workload::{Workload, answer, borrowed};
use sayso::Simd;
use sayso_compiler::naive::Naive;

/// Whole queries, and the part of them that only sets and clears facts. Matching alone is the
/// difference.
pub type Parts<'a> = [Pass<'a>; 2];

/// Through the Rust API. What the runtime adds around the kernel counts as matching.
pub fn sayso<'a>(workload: &Workload, level: Simd) -> Parts<'a> {
    let (mut game, mut facts) = (Game::verified(workload, level), HandOver::new(workload, level));
    let count = workload.queries.len();
    [pass(count, move |query| game.query(query)), pass(count, move |query| facts.query(query))]
}

/// Whole queries, through the C ABI.
pub fn c_abi<'a>(workload: &Workload) -> Pass<'a> {
    let mut engine = crate::c_abi::Engine::new(workload);
    pass(workload.queries.len(), move |query| engine.query(query))
}

pub fn talk<'a>(workload: &Workload, speaker_key: &str) -> Parts<'a> {
    let [mut whole, mut facts] = [(); 2].map(|()| Talk::new(workload, speaker_key));
    let count = workload.queries.len();
    [pass(count, move |query| whole.query(query)), pass(count, move |query| facts.hand_over(query))]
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
