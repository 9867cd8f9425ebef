//! Reads back from a database what a mod or region built against it may use.

use crate::model::{
    Constant, Criterion, CriterionId, Derivation, Derived, Dialect, EnumerationMember, FactWeight,
    Group, Memory, Model, Place, Score, Target, Test, fold_key,
};
use sayso_kernel::Database;
use sayso_kernel::format::dialect::{MAPBASE, SOURCE2};
use sayso_kernel::format::{
    self, DerivedFlags, DerivedKind, GroupFlags, KeyFlags, OperandKind, Tables, TargetKind,
    TestFlags, TestKind,
};
use std::ops::Bound;

/// The base's named criteria and groups, memory declarations, enumerations and fact weights, all
/// marked as imported. A stripped database has them too.
pub fn import(base: &Database) -> Model {
    let tables = base.tables();
    let dialect = match tables.dialect.code {
        [MAPBASE] => Some(Dialect::Mapbase),
        [SOURCE2] => Some(Dialect::Source2),
        _ => None,
    };
    let (criteria, ids) = criteria(tables);
    let mut model = Model { criteria, dialect, ..Model::default() };
    for record in tables.extensions.derived.iter().filter(|it| !it.flags.has(DerivedFlags::SPENDS))
    {
        let (key, derivation) = (tables.key_name(record.key), derivation(tables, record, &ids));
        let derived =
            Derived { key: key.to_owned(), derivation, imported: true, at: Place::default() };
        model.derived.insert(fold_key(key).into_owned(), derived);
    }

    let is_named = |group: &&format::Group| {
        !group.flags.has(GroupFlags::INLINE) && !group.flags.has(GroupFlags::IMPORTED)
    };
    for group in tables.lines.groups.iter().filter(is_named) {
        let name = tables.text.get(group.name).to_owned();
        model.groups.push(Group { name, imported: true, ..Group::default() });
    }
    for record in tables.names.keys {
        let key = || tables.text.get(record.name).to_owned();
        if record.flags.has(KeyFlags::MEMORY) {
            let default = constant(tables, &record.default);
            model.memories.push(Memory {
                key: key(),
                default,
                imported: true,
                at: Place::default(),
            });
        }
        let weight = Score::from_thousandths(record.weight.signed());
        if weight != Score::ONE {
            model.fact_weights.push(FactWeight { key: key(), weight });
        }
    }
    for &word in tables.names.enumerated {
        model.enumerations.push(EnumerationMember {
            word: tables.word_name(word).to_owned(),
            value: f32::from_bits(tables.names.words[word as usize].reading),
            imported: true,
        });
    }
    model
}

fn derivation(tables: &Tables<'_>, record: &format::Derived, ids: &[CriterionId]) -> Derivation {
    let target = |target: format::Target| match target.kind {
        TargetKind::NAMED => Target::Named(tables.word_name(target.name).to_owned()),
        TargetKind::FACT => Target::Fact(tables.key_name(target.name).to_owned()),
        TargetKind::LAST => Target::Last,
        _ => Target::Issuer,
    };
    match record.kind {
        DerivedKind::HEARS => Derivation::Hears(target(record.owner)),
        DerivedKind::COUNT => Derivation::Count(ids.get(record.source as usize).copied()),
        _ => Derivation::Fact {
            key: tables.key_name(record.source).to_owned(),
            index: record.flags.has(DerivedFlags::INDEXED).then(|| target(record.index)),
            owner: record.flags.has(DerivedFlags::OWNED).then(|| target(record.owner)),
        },
    }
}

fn constant(tables: &Tables<'_>, operand: &format::Operand) -> Option<Constant> {
    match operand.kind {
        OperandKind::NUMBER => Some(Constant::Number(f32::from_bits(operand.a))),
        OperandKind::WORD => Some(Constant::Word(tables.word_name(operand.a).to_owned())),
        _ => None,
    }
}

fn members<'a>(tables: &Tables<'a>, record: &format::Criterion) -> &'a [u32] {
    match record.kind() {
        TestKind::Sum | TestKind::Any | TestKind::All => record.list.of(tables.rules.lists),
        TestKind::Word
        | TestKind::Number
        | TestKind::Game
        | TestKind::Compare
        | TestKind::Pattern
        | TestKind::Bits => &[],
    }
}

/// The named criteria and those of counts, with the members that they are made of; and the id of each
/// by its position in the base.
fn criteria(tables: &Tables<'_>) -> (Vec<Criterion>, Vec<CriterionId>) {
    let records = tables.rules.criteria;
    let mut is_named = vec![false; records.len()];
    tables.rules.named_criteria.iter().for_each(|&at| is_named[at as usize] = true);
    let mut kept = is_named.clone();
    for count in tables.extensions.derived.iter().filter(|it| it.kind == DerivedKind::COUNT) {
        kept.get_mut(count.source as usize).into_iter().for_each(|kept| *kept = true);
    }
    for (at, record) in records.iter().enumerate().rev() {
        if kept[at] {
            members(tables, record).iter().for_each(|&member| kept[member as usize] = true);
        }
    }

    let mut ids = vec![0; records.len()];
    let mut criteria = Vec::new();
    for (at, record) in records.iter().enumerate().filter(|&(at, _)| kept[at]) {
        ids[at] = criteria.len();
        criteria.push(Criterion {
            name: is_named[at].then(|| tables.text.get(record.name).to_owned()),
            test: test(tables, record, &ids),
            weight: Score::from_thousandths(record.weight.signed()),
            required: record.flags.has(TestFlags::REQUIRED),
            imported: true,
            at: Place::default(),
        });
    }
    (criteria, ids)
}

fn test(tables: &Tables<'_>, record: &format::Criterion, ids: &[CriterionId]) -> Test {
    let negated = record.flags.has(TestFlags::NEGATED);
    let if_missing = record.flags.has(TestFlags::PASSES_IF_MISSING);
    let members = members(tables, record).iter().map(|&member| ids[member as usize]).collect();
    let key = || tables.key_name(record.key).to_owned();
    let bound = |bits, excluded, absent| match f32::from_bits(bits) {
        number if record.flags.has(excluded) => Bound::Excluded(number),
        number if number == absent => Bound::Unbounded,
        number => Bound::Included(number),
    };
    match record.kind() {
        TestKind::Word => {
            let words = record.list.of(tables.rules.lists).iter();
            let words = words.map(|&word| tables.word_name(word).to_owned()).collect();
            Test::Word { key: key(), words, negated, if_missing }
        }
        TestKind::Number => Test::Number {
            key: key(),
            low: bound(record.low, TestFlags::LOW_EXCLUDED, f32::NEG_INFINITY),
            high: bound(record.high, TestFlags::HIGH_EXCLUDED, f32::INFINITY),
            negated,
            if_missing,
            reads_words: record.flags.has(TestFlags::READS_WORDS),
        },
        TestKind::Compare => {
            let (relation, other) = record.comparison();
            Test::Compare { key: key(), relation, other: tables.key_name(other).to_owned() }
        }
        TestKind::Pattern => Test::Pattern {
            key: key(),
            pattern: tables.pattern_text(record.low).to_owned(),
            negated,
        },
        TestKind::Bits => Test::Bits { key: key(), mask: record.low, negated },
        TestKind::Sum => Test::Sum(members),
        TestKind::Any => Test::Any { members, negated },
        TestKind::All => Test::All { members, negated },
        TestKind::Game => Test::Game { name: tables.word_name(record.key).to_owned(), negated },
    }
}
