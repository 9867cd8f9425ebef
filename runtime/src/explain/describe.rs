//! Criteria put back into the words of `.say`.

use super::Outcome;
use alloc::{string::String, vec::Vec};
use sayso_kernel::describe::{Form, try_describe};
use sayso_kernel::fallible::{Grow, list, reserved, try_list};
use sayso_kernel::format::{Criterion, RuleView, Tables, TestFlags, TestKind};

/// The positions of the keys that a criterion looks at, each once.
pub(super) fn keys_tested(rules: &RuleView<'_>, criterion: &Criterion) -> Outcome<Vec<u32>> {
    let mut keys = Vec::new();
    match criterion.kind() {
        TestKind::Word
        | TestKind::Number
        | TestKind::Compare
        | TestKind::Pattern
        | TestKind::Bits
        | TestKind::Game => keys.try_extend(criterion.keys())?,
        TestKind::Sum | TestKind::Any | TestKind::All => {
            for &member in criterion.list.of(rules.lists) {
                keys.try_extend(keys_tested(rules, &rules.criteria[member as usize])?)?;
            }
            crate::sort::by(&mut keys, Ord::cmp);
        }
    }
    keys.dedup();
    Ok(keys)
}

/// For each criterion, the position of the key that it tests, if it tests only one.
pub(super) fn sole_keys(rules: &RuleView<'_>) -> Outcome<Vec<Option<u32>>> {
    let mut keys: Vec<Option<u32>> = reserved(rules.criteria.len())?;
    for criterion in rules.criteria {
        keys.push(match criterion.kind() {
            TestKind::Word | TestKind::Number | TestKind::Pattern | TestKind::Bits => {
                Some(criterion.key)
            }
            TestKind::Game | TestKind::Compare => None,
            TestKind::Sum | TestKind::Any | TestKind::All => {
                let members = criterion.list.of(rules.lists).iter().map(|&at| keys[at as usize]);
                members.reduce(|key, other| key.filter(|_| key == other)).flatten()
            }
        });
    }
    Ok(keys)
}

/// The most tests that are blamed for one criterion.
const MAX_BLAMED: usize = 8;

/// The tests that fail a criterion of several. None if all of them do.
pub(super) fn blamed<'t>(
    tables: &'t Tables<'t>,
    position: u32,
    passes: &dyn Fn(u32) -> bool,
) -> Outcome<Vec<String>> {
    let mut failed = Vec::new();
    let has_passes = find_failed(&tables.rules, position, passes, &mut failed)?;
    let blamed = failed.iter().filter(|_| has_passes);
    try_list(blamed.map(|&at| test(tables, &tables.rules.criteria[at as usize])))
}

/// Gives whether it met a member that passes.
fn find_failed(
    rules: &RuleView<'_>,
    position: u32,
    passes: &dyn Fn(u32) -> bool,
    failed: &mut Vec<u32>,
) -> Outcome<bool> {
    let (criterion, mut has_passes) = (&rules.criteria[position as usize], passes(position));
    let is_compound = matches!(criterion.kind(), TestKind::Sum | TestKind::Any | TestKind::All);
    match has_passes {
        true => {}
        false if is_compound && !criterion.flags.has(TestFlags::NEGATED) => {
            for &member in criterion.list.of(rules.lists) {
                has_passes |= find_failed(rules, member, passes, failed)?;
            }
        }
        false if failed.len() == MAX_BLAMED || failed.contains(&position) => {}
        false => failed.try_push(position)?,
    }
    Ok(has_passes)
}

/// How many words and members of one criterion are spelled out.
const MAX_ITEMS: usize = 256;

pub(super) fn test<'t>(tables: &'t Tables<'t>, criterion: &'t Criterion) -> Outcome<String> {
    let derived = tables.extensions.derived;
    let is_derived = |key: &str| {
        key.contains([' ', '(']) && derived.iter().any(|it| tables.key_name(it.key) == key)
    };
    Ok(try_describe(criterion, MAX_ITEMS, &is_derived, &|criterion| {
        let items = || criterion.list.of(tables.rules.lists).iter().take(MAX_ITEMS + 1);
        let members = || list(items().map(|&at| &tables.rules.criteria[at as usize]));
        let key = || tables.key_name(criterion.key);
        let end = |bits, excluded| (f32::from_bits(bits), criterion.flags.has(excluded));
        let form = match criterion.kind() {
            TestKind::Game => Form::Name(tables.word_name(criterion.key)),
            TestKind::Word => Form::Words(key(), list(items().map(|&at| tables.word_name(at)))?),
            TestKind::Number => Form::Range(
                key(),
                end(criterion.low, TestFlags::LOW_EXCLUDED),
                end(criterion.high, TestFlags::HIGH_EXCLUDED),
            ),
            TestKind::Compare => {
                let (relation, other) = criterion.comparison();
                Form::Compare(key(), relation, tables.key_name(other))
            }
            TestKind::Pattern => Form::Pattern(key(), tables.pattern_text(criterion.low)),
            TestKind::Bits => Form::Bits(key(), criterion.low),
            TestKind::All => Form::All(members()?),
            TestKind::Sum | TestKind::Any => Form::Any(members()?),
        };
        Ok((form, criterion.flags.has(TestFlags::NEGATED)))
    })?)
}
