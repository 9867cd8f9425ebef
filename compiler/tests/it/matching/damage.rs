//! A damaged database is refused, or matches harmlessly.
//!
//! Debug builds check the kernel's unchecked accesses, so one out of bounds would fail here.

use super::{LEVELS, Mounted, add_rule, build, required};
use sayso_compiler::model::{Criterion, Model, Relation, Test};
use sayso_kernel::container::reseal;
use sayso_kernel::index::{IndexTables, NodeKind};
use sayso_kernel::{AlignedBytes, Database, Fact, OpenError, Score, Value};
use std::ops::Bound::Included;

/// Has both kinds of split, a rule that is judged, and each kind of deferred test.
fn small_database() -> Database {
    let is = |key: &str, number: f32| {
        let (low, high) = (Included(number), Included(number));
        let (negated, if_missing, reads_words) = (false, false, true);
        required(Test::Number { key: key.into(), low, high, negated, if_missing, reads_words })
    };
    let concept = |word: &str| {
        let (key, words) = ("concept".into(), vec![word.into()]);
        required(Test::Word { key, words, negated: false, if_missing: false })
    };
    let mut model = Model::default();
    for at in 0..24 {
        add_rule(&mut model, [concept(["a", "b", "c", "d"][at % 4]), is("x", (at / 4) as f32)]);
    }
    let optional = |key| Criterion { required: false, ..is(key, 1.0) };
    add_rule(&mut model, ["p", "q", "r", "s", "t"].map(optional));
    (0..26).for_each(|at| add_rule(&mut model, [concept("a"), is("y", (at % 2) as f32)]));
    let (key, other) = ("x".into(), "y".into());
    add_rule(&mut model, [required(Test::Compare { key, relation: Relation::LessOrEqual, other })]);
    for pattern in ["*b", "@/a+|1"] {
        let (key, pattern) = ("y".into(), pattern.into());
        add_rule(&mut model, [required(Test::Pattern { key, pattern, negated: false })]);
    }
    add_rule(&mut model, [required(Test::Bits { key: "x".into(), mask: 5, negated: false })]);
    build(&model)
}

fn open(bytes: &[u8]) -> Result<Database, OpenError> {
    Database::open(AlignedBytes::from(bytes))
}

fn query_thoroughly(database: Database) {
    let tables = database.tables();
    let (keys, words) = (tables.names.keys.len() as u32, tables.names.words.len() as u32);
    let mut game = Mounted::new(database, &[]);
    for at in 0..6 {
        let word = if at % 3 < words { game.matcher.word(at % 3).into() } else { Value::MISSING };
        let value = |key| if key == 0 { word } else { Value::number(at as f32) };
        let facts: Vec<_> =
            (0..keys).map(|key| Fact::new(game.matcher.key(key), value(key))).collect();
        let lanes = LEVELS[at as usize % LEVELS.len()];
        game.all(lanes, (&[&facts], None), Score::ZERO);
        game.matcher.set_own(&mut game.columns, &game.names, at as usize, &facts);
        game.best_usual(lanes, &[], Some(at));
        game.crowd(lanes, &[], &[0, 1, 2, 3, 4, 5], |_| true);
    }
}

#[test]
fn every_truncation_is_refused_as_one() {
    let database = small_database();
    let bytes = database.bytes();
    for length in 0..bytes.len() {
        assert!(matches!(open(&bytes[..length]), Err(OpenError::Truncated { .. })), "{length}");
    }
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_harmless() {
    let database = small_database();
    let has = |kind| database.index().nodes.iter().any(|node| node.kind == kind);
    assert!(has(NodeKind::DIRECT) && has(NodeKind::HASHED));
    let index = database.container().section(IndexTables::TAG).unwrap().bytes.as_ptr_range();

    let (mut refused, mut opened) = (0, 0);
    for (at, byte) in database.bytes().iter().enumerate() {
        // Fields outside the index are four bytes wide, and their low byte is the telling one.
        let changes: &[u8] = match at % 4 {
            _ if index.contains(&std::ptr::from_ref(byte)) => &[0x01, 0xa0][at % 2..],
            0 => &[0x01],
            _ => &[],
        };
        for change in changes {
            let mut bytes = database.bytes().to_vec();
            bytes[at] ^= change;
            reseal(&mut bytes);
            match open(&bytes).map(query_thoroughly) {
                Ok(()) => opened += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 500 && opened > 500, "{refused} refused, {opened} opened");
}
