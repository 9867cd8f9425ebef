//! Which keys can matter to a concept, so that a game need compute no others.

use crate::fallible::{filled, list, reserved};
use crate::format::{Criterion, NONE, Tables, TestFlags, TestKind};
use alloc::{collections::TryReserveError, vec::Vec};

/// [`try_keys_read`], for tools.
pub fn keys_read(tables: &Tables<'_>, concept: u32) -> Vec<u32> {
    try_keys_read(tables, concept).expect("out of memory")
}

/// The positions of the keys that are tested by any rule that can answer `concept`, rising.
///
/// `concept` is a position in the word table, or `NONE` for a word that is not in it.
pub fn try_keys_read(tables: &Tables<'_>, concept: u32) -> Result<Vec<u32>, TryReserveError> {
    let rules = &tables.rules;
    let mut used = filled(rules.criteria.len(), false)?;
    for rule in rules_answering(tables, concept)? {
        let criteria = rules.rules[rule as usize].criteria.of(rules.lists);
        criteria.iter().for_each(|&at| used[at as usize] = true);
    }
    let mut read = filled(tables.names.keys.len(), false)?;
    // Members come before their composites.
    for (at, criterion) in rules.criteria.iter().enumerate().rev() {
        match criterion.kind() {
            _ if !used[at] => {}
            TestKind::Sum | TestKind::Any | TestKind::All => {
                criterion.list.of(rules.lists).iter().for_each(|&at| used[at as usize] = true)
            }
            _ => criterion.keys().for_each(|key| read[key as usize] = true),
        }
    }
    list((0..).zip(read).filter_map(|(key, read)| read.then_some(key)))
}

/// The positions of the rules that their tests on `concept` do not rule out.
pub fn rules_answering<'a>(
    tables: &Tables<'a>,
    concept: u32,
) -> Result<impl Iterator<Item = u32> + use<'a>, TryReserveError> {
    let rules = tables.rules;
    let mut may_pass: Vec<bool> = reserved(rules.criteria.len())?;
    for criterion in rules.criteria {
        may_pass.push(criterion_may_pass(tables, criterion, concept, &may_pass));
    }
    Ok((0..rules.rules.len() as u32).filter(move |&rule| {
        rules.rules[rule as usize].criteria.of(rules.lists).iter().all(|&at| {
            may_pass[at as usize] || !rules.criteria[at as usize].flags.has(TestFlags::REQUIRED)
        })
    }))
}

fn criterion_may_pass(
    tables: &Tables<'_>,
    criterion: &Criterion,
    concept: u32,
    earlier: &[bool],
) -> bool {
    let negated = criterion.flags.has(TestFlags::NEGATED);
    let list = || criterion.list.of(tables.rules.lists).iter();
    let is_on_concept = || tables.key_name(criterion.key).eq_ignore_ascii_case("concept");
    match criterion.kind() {
        TestKind::Word if is_on_concept() => list().any(|&word| word == concept) != negated,
        TestKind::Pattern if crate::DIALECTS && concept != NONE && is_on_concept() => {
            tables.pattern_matches(criterion.low, tables.word_name(concept).as_bytes()) != negated
        }
        TestKind::Sum => list().any(|&member| earlier[member as usize]),
        TestKind::Any if !negated => list().any(|&member| earlier[member as usize]),
        TestKind::All if !negated => list().all(|&member| earlier[member as usize]),
        TestKind::Word
        | TestKind::Number
        | TestKind::Any
        | TestKind::All
        | TestKind::Game
        | TestKind::Compare
        | TestKind::Pattern
        | TestKind::Bits => true,
    }
}
