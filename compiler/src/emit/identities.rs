//! The identities by which saves and logs refer to rules, groups and lines. Adding, removing or
//! moving one thing leaves the identities of the others as they were.

use super::fingerprint;
use crate::model::{Line, Model};
use ahash::AHashMap;
use sayso_kernel::identity::{combine, of_name};

/// Hands out each identity once. Those who ask for it again get it combined with an ordinal.
#[derive(Default)]
pub struct Distinct(AHashMap<u64, u64>);

impl Distinct {
    pub fn claim(&mut self, wanted: u64) -> u64 {
        let mut id = wanted;
        loop {
            let claims = self.0.entry(id).or_insert(0);
            *claims += 1;
            if *claims == 1 {
                return id;
            }
            id = combine(id, *claims - 1);
        }
    }
}

/// One for each of the model's rules.
pub fn of_rules(model: &Model, fingerprints: &[u64]) -> Vec<u64> {
    let names: Vec<_> = model.rules.iter().map(|rule| of_name(&rule.name)).collect();
    let mut is_repeated = AHashMap::with_capacity(names.len());
    for &name in &names {
        is_repeated.entry(name).and_modify(|repeated| *repeated = true).or_insert(false);
    }
    let mut distinct = Distinct::default();
    let wanted = model.rules.iter().zip(&names).map(|(rule, &name)| {
        let criteria = rule.criteria.iter().map(|&criterion| fingerprints[criterion]);
        if is_repeated[&name] { combine(name, fingerprint::of_unordered(criteria)) } else { name }
    });
    wanted.map(|id| distinct.claim(id)).collect()
}

pub fn of_line(line: &Line, group: u64) -> u64 {
    if line.has_own_id { of_name(&line.name) } else { combine(group, of_name(&line.name)) }
}

/// `kind` is the keyword that defines it.
pub fn of_definition(kind: &str, name: u64, fingerprint: u64) -> u64 {
    combine(combine(of_name(kind), name), fingerprint)
}
