//! Structural hashes of definitions, whatever their spelling and position. Rule identities and the
//! detection of stale copies rest on them, so they are part of the format and never change.

use crate::model::{Constant, Criterion, Model, Test, fold_key, stored_bound};
use sayso_kernel::identity::{combine, of_name};
use sayso_kernel::number::sortable;
use std::ops::Bound;

/// One for each of the model's criteria. Names play no part.
pub fn of_criteria(model: &Model) -> Vec<u64> {
    let mut fingerprints = Vec::with_capacity(model.criteria.len());
    for criterion in &model.criteria {
        fingerprints.push(of_criterion(criterion, &fingerprints));
    }
    fingerprints
}

fn of_criterion(criterion: &Criterion, earlier: &[u64]) -> u64 {
    let members = || of_unordered(criterion.test.members().iter().map(|&member| earlier[member]));
    let test = match &criterion.test {
        Test::Word { key, words, negated, if_missing } => {
            let words = of_unordered(words.iter().map(|word| of_name(word)));
            of_parts([0, of_key(key), words, of_flags([*negated, *if_missing])])
        }
        Test::Number { key, low, high, negated, if_missing, reads_words } => of_parts([
            1,
            of_key(key),
            of_bound(*low, f32::NEG_INFINITY),
            of_bound(*high, f32::INFINITY),
            of_flags([*negated, *if_missing, *reads_words]),
        ]),
        Test::Sum(_) => of_parts([2, members()]),
        Test::Any { negated, .. } => of_parts([3, members(), u64::from(*negated)]),
        Test::All { negated, .. } => of_parts([4, members(), u64::from(*negated)]),
        Test::Game { name, negated } => of_parts([5, of_name(name), u64::from(*negated)]),
        Test::Pattern { key, pattern, negated } => {
            of_parts([7, of_key(key), of_name(pattern), u64::from(*negated)])
        }
        Test::Bits { key, mask, negated } => {
            of_parts([8, of_key(key), (*mask).into(), u64::from(*negated)])
        }
        Test::Compare { key, relation, other } => {
            of_parts([6, of_key(key), *relation as u64, of_key(other)])
        }
    };
    of_parts([test, criterion.weight.thousandths() as u64, u64::from(criterion.required)])
}

pub fn of_default(default: Option<&Constant>) -> u64 {
    match default {
        None => of_parts([0]),
        Some(Constant::Number(number)) => of_parts([1, of_number(*number)]),
        Some(Constant::Word(word)) => of_parts([2, of_name(word)]),
    }
}

pub fn of_number(number: f32) -> u64 {
    sortable(number).into()
}

pub fn of_key(key: &str) -> u64 {
    of_name(&fold_key(key))
}

pub fn of_unordered(parts: impl Iterator<Item = u64>) -> u64 {
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    of_parts(parts)
}

fn of_parts(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, combine)
}

fn of_flags<const N: usize>(flags: [bool; N]) -> u64 {
    flags.into_iter().fold(0, |bits, flag| bits << 1 | u64::from(flag))
}

fn of_bound(bound: Bound<f32>, absent: f32) -> u64 {
    let (number, excluded) = stored_bound(bound, absent);
    of_number(number) << 1 | u64::from(excluded)
}
