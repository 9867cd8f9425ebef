//! Which rules use a criterion or a key, however indirectly.

use sayso_compiler::model::{CriterionId, Derivation, FieldValue, Line, Model, Operand, Rule};
use sayso_compiler::model::{Target, WriteOp};

/// The plain keys that a key is worked out from: `trust` and `squad` for `trust for {squad}`.
pub fn keys_read<'m>(model: &'m Model, key: &'m str) -> impl Iterator<Item = &'m str> {
    let targets = model.derivation(key).into_iter().flat_map(Derivation::targets);
    let named =
        targets.filter_map(|it| if let Target::Fact(key) = it { Some(&**key) } else { None });
    model.source_key(key).into_iter().chain(named)
}

/// The rules that have a criterion for which `is_meant`: among their own, in a line's `if`, or in
/// a `here(...)`.
pub fn rules_with(model: &Model, is_meant: impl Fn(&Model, CriterionId) -> bool) -> Vec<usize> {
    let counts = |has: &[bool], key: &str| matches!(model.derivation(key), Some(&Derivation::Count(Some(id))) if has.get(id) == Some(&true));
    let mut has = Vec::from_iter((0..model.criteria.len()).map(|id| is_meant(model, id)));
    // A count may come before what it counts, but holds no other count.
    for _ in 0..2 {
        for (id, criterion) in model.criteria.iter().enumerate() {
            has[id] = has[id]
                || criterion.test.members().iter().any(|&it| has[it])
                || criterion.test.keys().any(|key| counts(&has, key));
        }
    }
    let in_line = |line: &Line| {
        line.options.condition.is_some_and(|id| has.get(id) == Some(&true))
            || line
                .payload
                .iter()
                .any(|it| matches!(&it.value, FieldValue::Fact(key) if counts(&has, key)))
    };
    let groups = groups_with(model, in_line);
    let in_rule = |rule: &Rule| {
        rule.criteria.iter().any(|&it| has[it])
            || rule.groups.iter().any(|&it| groups.get(it) == Some(&true))
            || rule.writes.iter().any(|it| match &it.op {
                WriteOp::Set(value) | WriteOp::Add(value) | WriteOp::Subtract(value) => {
                    matches!(value, Operand::Fact(key) if counts(&has, key))
                }
                _ => false,
            })
    };
    (0..model.rules.len()).filter(|&id| in_rule(&model.rules[id])).collect()
}

/// For each group, whether it has such a line, or leads to a group that has.
fn groups_with(model: &Model, is_meant: impl Fn(&Line) -> bool) -> Vec<bool> {
    let (mut holders, mut found) = (vec![Vec::new(); model.groups.len()], Vec::new());
    for (id, group) in model.groups.iter().enumerate() {
        for inner in group.lines.iter().filter_map(|it| it.group) {
            holders.get_mut(inner).into_iter().for_each(|it| it.push(id));
        }
        found.extend(group.lines.iter().any(&is_meant).then_some(id));
    }
    let mut has = vec![false; holders.len()];
    while let Some(id) = found.pop() {
        has[id] = true;
        found.append(&mut holders[id]);
    }
    has
}
