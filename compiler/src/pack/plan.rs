//! Chooses the keys that sort rules into buckets.

use super::Budget;
use super::clauses::Clause;
use super::gaps::{Gap, single_values};
use sayso_kernel::index::encoding::{FIRST_WORD, UNKNOWN_WORD};
use sayso_kernel::index::{BLOCK_ENTRIES, NodeKind, Slot, Split};

/// A bucket with no more distinct tests than this is as quick to test as to split.
const SMALL_BUCKET: usize = 40;
/// The same for the first levels. Most queries then take as many splits, so their branches are
/// predictable, and come to one or two rows.
const SMALL_TOP_BUCKET: usize = 16;
const TOP_LEVELS: u32 = 2;
/// So few clauses that a split cannot file are copied into its branches, which saves a block's visit.
const SMALL_REST: usize = 8;
/// They may have this many distinct tests.
const SMALL_REST_TESTS: usize = 16;
/// Bounds the time spent planning, which looks at each clause once on each level.
const MAX_DEPTH: u32 = 12;
/// How many buckets one clause may be filed in, for the sake of its "one of" tests.
const MAX_COPIES: usize = 32;
/// How many nodes a direct split may spend on each value that it has a bucket for.
const MAX_SPARSENESS: usize = 4;
/// How many multipliers a hashed split chooses from.
const HASH_TRIES: u32 = 16;

pub enum Plan {
    /// In descending order of score.
    Bucket(Vec<Clause>),
    Split(Box<Fork>),
}

pub struct Fork {
    pub slot: Slot,
    /// All but its place in the file.
    pub split: Split,
    pub branches: Vec<Branch>,
    /// The clauses that need no particular value. Every query goes on to them.
    pub rest: Plan,
}

pub struct Branch {
    /// Its place in the split's table.
    pub choice: u32,
    /// The values that rules need which lead here.
    pub values: Vec<u32>,
    /// It has copies of the rest, so a query that comes here need not go on to them.
    pub has_rest: bool,
    pub plan: Plan,
}

pub fn plan(clauses: Vec<Clause>, budget: &Budget) -> Plan {
    plan_at(clauses, 0, budget)
}

fn plan_at(mut clauses: Vec<Clause>, depth: u32, budget: &Budget) -> Plan {
    let small = if depth < TOP_LEVELS { SMALL_TOP_BUCKET } else { SMALL_BUCKET };
    if depth < MAX_DEPTH && clauses.len() > 1 && !has_few_tests(&clauses, small) {
        if !budget.spend(clauses.iter().map(cost_of_copies).sum()) {
            clauses.iter_mut().for_each(|clause| clause.copies = MAX_COPIES);
        }
        if let Some((slot, values)) = best_slot(&clauses) {
            return Plan::Split(Box::new(fork(clauses, slot, &values, depth + 1, budget)));
        }
    }
    clauses.sort_by_key(|clause| std::cmp::Reverse(clause.score));
    Plan::Bucket(clauses)
}

fn fork(clauses: Vec<Clause>, slot: Slot, values: &[u32], depth: u32, budget: &Budget) -> Fork {
    let split = choose_split(slot, values);
    let mut table: Vec<(Vec<u32>, Vec<Clause>)> = vec![Default::default(); split.size as usize];
    values.iter().for_each(|&value| table[split.choose(value) as usize].0.push(value));

    let mut rest = Vec::new();
    for mut clause in clauses {
        let mut choices: Vec<u32> =
            filings(&clause, slot).map(|value| split.choose(value)).collect();
        choices.sort_unstable();
        choices.dedup();
        let Some(last) = choices.pop() else {
            rest.push(clause);
            continue;
        };
        clause.copies *= choices.len() + 1;
        if split.kind == NodeKind::DIRECT {
            clause.lanes.retain(|lane| lane.slot != slot);
        }
        choices.into_iter().for_each(|choice| table[choice as usize].1.push(clause.clone()));
        table[last as usize].1.push(clause);
    }
    let is_small_rest = rest.len() <= SMALL_REST && has_few_tests(&rest, SMALL_REST_TESTS);
    let branch = |(choice, (values, mut clauses)): (u32, (Vec<u32>, Vec<Clause>))| {
        let has_rest = is_small_rest && budget.spend(rest.iter().map(cost_of_a_copy).sum());
        clauses.extend(rest.iter().filter(|_| has_rest).cloned());
        Branch { choice, values, has_rest, plan: plan_at(clauses, depth, budget) }
    };
    let branches =
        (0..).zip(table).filter(|(_, (_, clauses))| !clauses.is_empty()).map(branch).collect();
    Fork { slot, split, branches, rest: plan_at(rest, depth, budget) }
}

/// In tests. A clause takes as much memory as several of its lanes.
fn cost_of_a_copy(clause: &Clause) -> usize {
    clause.lanes.len() + 4
}

/// What it would cost to file `clause` under each value of every list that it has.
fn cost_of_copies(clause: &Clause) -> usize {
    let slots = clause.lanes.chunk_by(|a, b| a.slot == b.slot);
    slots.map(|lanes| values_of(clause, lanes).skip(1).count()).sum::<usize>()
        * cost_of_a_copy(clause)
}

fn has_few_tests(clauses: &[Clause], most: usize) -> bool {
    let mut tests = Vec::with_capacity(most + 1);
    let mut lanes = clauses.iter().flat_map(|clause| &clause.lanes);
    clauses.len() <= BLOCK_ENTRIES
        && lanes.all(|lane| {
            if !tests.contains(&lane) {
                tests.push(lane);
            }
            tests.len() <= most
        })
}

/// The values that `clause` would be filed under, given its `lanes` on one slot.
fn values_of<'a>(clause: &Clause, lanes: &'a [Gap]) -> impl Iterator<Item = u32> + use<'a> {
    let room = MAX_COPIES / clause.copies;
    let few = single_values(lanes).is_some_and(|mut values| values.nth(room).is_none());
    few.then(|| single_values(lanes)).flatten().into_iter().flatten()
}

fn filings(clause: &Clause, slot: Slot) -> impl Iterator<Item = u32> + '_ {
    let from = clause.lanes.partition_point(|lane| lane.slot < slot);
    let to = clause.lanes.partition_point(|lane| lane.slot <= slot);
    values_of(clause, &clause.lanes[from..to])
}

/// The slot that leaves a query the fewest clauses to look at, and its values in rising order.
/// `None` if no slot leaves much fewer.
fn best_slot(clauses: &[Clause]) -> Option<(Slot, Vec<u32>)> {
    // The slot, the value, and whether this is the first value of its clause.
    let mut filed = Vec::new();
    for clause in clauses {
        for lanes in clause.lanes.chunk_by(|a, b| a.slot == b.slot) {
            let values = values_of(clause, lanes).enumerate();
            filed.extend(values.map(|(nth, value)| (lanes[0].slot, value, nth == 0)));
        }
    }
    filed.sort_unstable();

    let count = clauses.len() as u64;
    let costs = filed.chunk_by(|a, b| a.0 == b.0).map(|of_slot| {
        let rest = count - of_slot.iter().filter(|filing| filing.2).count() as u64;
        // A query is taken to be meant for one of the clauses, each as likely as another.
        let buckets = of_slot.chunk_by(|a, b| a.1 == b.1).map(|bucket| bucket.len() as u64);
        let crowding: u64 = buckets.map(|size| size * size).sum();
        (16 * rest + 16 * crowding / (rest + of_slot.len() as u64), of_slot)
    });
    let (cost, of_slot) = costs.min_by_key(|&(cost, _)| cost)?;
    let mut values: Vec<u32> = of_slot.iter().map(|filing| filing.1).collect();
    values.dedup();
    (cost <= 14 * count).then_some((of_slot[0].0, values))
}

fn choose_split(slot: Slot, values: &[u32]) -> Split {
    let on_slot = Split { key: slot.key, reading: slot.reading.into(), ..Split::default() };
    let (lowest, spread) = (values[0], values[values.len() - 1] - values[0]);
    let are_words = lowest >= FIRST_WORD && lowest + spread < UNKNOWN_WORD;
    if are_words && (spread as usize) < values.len() * MAX_SPARSENESS + 8 {
        let kind = NodeKind::DIRECT;
        return Split { kind, factor: lowest, size: spread + 2, ..on_slot };
    }
    let size = values.len() as u32 * 2 + 6;
    let hashed = |nth: u32| {
        let factor = 0x9e37_79b9u32.wrapping_mul(2 * nth + 1).rotate_left(nth) | 1;
        Split { kind: NodeKind::HASHED, factor, size, ..on_slot }
    };
    let collisions = |split: &Split| {
        let mut taken = vec![false; size as usize];
        let mut take = |value| std::mem::replace(&mut taken[split.choose(value) as usize], true);
        values.iter().filter(|&&value| take(value)).count()
    };
    (0..HASH_TRIES).map(hashed).min_by_key(collisions).unwrap_or_else(|| hashed(0))
}
