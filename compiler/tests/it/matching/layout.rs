//! Models that are built to reach each corner of the layout.

use super::{LEVELS, Mounted, add_rule, build, repacked, required};
use sayso_compiler::model::{Constant, Criterion, Model, Test};
use sayso_compiler::naive::Naive;
use sayso_compiler::pack::{Cause, shape};
use sayso_kernel::index::{NodeKind, keys_read};
use sayso_kernel::{Fact, Key, Score, Word};
use std::ops::Bound::Included;

fn between(key: &str, low: usize, high: usize) -> Criterion {
    let (low, high) = (Included(low as f32), Included(high as f32));
    let (negated, if_missing, reads_words) = (false, false, false);
    required(Test::Number { key: key.into(), low, high, negated, if_missing, reads_words })
}

fn one_of(key: &str, words: impl IntoIterator<Item = impl ToString>) -> Criterion {
    let words = words.into_iter().map(|word| word.to_string()).collect();
    required(Test::Word { key: key.into(), words, negated: false, if_missing: false })
}

fn number(key: &str, number: usize) -> (String, Constant) {
    (key.into(), Constant::Number(number as f32))
}

fn word(key: &str, word: impl ToString) -> (String, Constant) {
    (key.into(), Constant::Word(word.to_string()))
}

/// Checks every query at every level, and gives how many rules each matched.
fn check(model: &Model, queries: impl Iterator<Item = Vec<(String, Constant)>>) -> Vec<usize> {
    let naive = Naive::new(model);
    let mut game = Mounted::new(build(model), &[]);
    let check_one = |query: Vec<(String, Constant)>| {
        let matches = naive.matches(&naive.query(query.iter().map(|it| (&*it.0, it.1.clone()))));
        let mut expected: Vec<_> =
            matches.into_iter().map(|(at, score)| (model.rules[at].name.clone(), score)).collect();
        expected.sort();
        let facts: Vec<_> = query.iter().map(|(key, value)| game.fact(key, value)).collect();
        for &lanes in LEVELS.iter() {
            let found = game.all(lanes, (&[&facts], None), Score::LOWEST_WINNING);
            assert_eq!(found, expected, "{:?}", lanes.level());
        }
        expected.len()
    };
    queries.map(check_one).collect()
}

#[test]
fn any_one_of_a_rules_many_criteria_rules_it_out() {
    for count in [7, 8, 9, 300, 1024, 1500] {
        let mut model = Model::default();
        add_rule(&mut model, (0..count).map(|at| between(&format!("k{at}"), 1, 2)));
        let query = |miss| (0..count).map(move |at| number(&format!("k{at}"), (at != miss).into()));
        let misses = (0..count).step_by(count / 10 + 1).chain([count - 1]);
        assert!(check(&model, misses.map(|miss| query(miss).collect())).iter().all(|&n| n == 0));
        assert_eq!(check(&model, [query(count).collect()].into_iter()), [1]);
    }
}

#[test]
fn a_winner_is_found_in_every_lane_of_every_block() {
    let mut model = Model::default();
    for at in 0..100 {
        add_rule(&mut model, [between("x", 2 * at, 2 * at + 1), between(&format!("k{at}"), 0, 1)]);
    }
    let database = build(&model);
    assert!(database.index().nodes.iter().any(|node| node.as_block().uniform_pairs > 0));
    let queries = (0..100).map(|at| vec![number("x", 2 * at), number(&format!("k{at}"), 1)]);
    assert_eq!(check(&model, queries), [1; 100]);
}

#[test]
fn numbers_that_share_a_hashed_bucket_are_told_apart() {
    let mut model = Model::default();
    (0..200).for_each(|at| add_rule(&mut model, [between("stage", 2 * at, 2 * at)]));
    assert_eq!(build(&model).index().nodes.last().unwrap().kind, NodeKind::HASHED);
    let found = check(&model, (0..400).map(|at| vec![number("stage", at)]));
    assert_eq!(found, [1, 0].repeat(200));
}

#[test]
fn a_rule_for_several_concepts_is_filed_under_each_and_found_once() {
    let mut model = Model::default();
    for at in 0..60 {
        let concepts = [at, (at + 1) % 60, (at + 7) % 60].map(|concept| format!("c{concept}"));
        add_rule(&mut model, [one_of("concept", concepts)]);
    }
    assert_eq!(shape(&build(&model), 0).most_rules, 3);
    add_rule(&mut model, [one_of("concept", (0..999).map(|at| format!("c{}", 2 * at)))]);
    let found = check(&model, (0..60).map(|at| vec![word("concept", format!("c{at}"))]));
    assert_eq!(found, [4, 3].repeat(30));
}

#[test]
fn lists_on_many_keys_do_not_blow_up() {
    let mut model = Model::default();
    for rule in 0..200 {
        let words = |key| (0..4).map(move |nth| format!("w{}", (rule * (key + 3) + nth * 11) % 97));
        add_rule(&mut model, (0..8).map(|key| one_of(&format!("k{key}"), words(key))));
    }
    let database = build(&model);
    assert!((201..=200 * 32).contains(&database.index().entries.len()));
    assert_eq!(repacked(&database, 0).index().entries.len(), 200);
}

#[test]
fn a_fact_never_comes_back_in_a_later_query() {
    let mut model = Model::default();
    add_rule(&mut model, [between("x", 1, 1)]);
    let queries = (0..1100).map(|nth| if nth == 3 { vec![number("x", 1)] } else { Vec::new() });
    assert_eq!(check(&model, queries).iter().sum::<usize>(), 1);
}

#[test]
fn ids_that_name_nothing_are_harmless_anywhere_in_a_layer() {
    let mut model = Model::default();
    add_rule(&mut model, [between("x", 1, 1)]);
    let mut game = Mounted::new(build(&model), &[]);
    let (x, other) = (game.matcher.key(0), game.names.key("other").unwrap());
    let ids = [0, 1, 3, 4, 5000, 1 << 31, u32::MAX];
    let strays = ids.map(|id| [Fact::new(Key(id), 5.0), Fact::new(other, Word(id))]).concat();
    for (at, stray) in (0..19).flat_map(|at| strays.iter().map(move |&stray| (at, stray))) {
        let mut layer = [Fact::new(x, 1.0); 19];
        layer[at] = stray;
        for &lanes in LEVELS.iter() {
            assert_eq!(game.all(lanes, (&[&layer], None), Score::ONE).len(), 1);
            assert!(game.best_usual(lanes, &layer, None).is_none_or(|(_, ties)| ties.len() == 1));
        }
    }
}

fn two_concepts() -> Model {
    let mut model = Model::default();
    for at in 0..30 {
        add_rule(&mut model, [one_of("concept", ["hurt"]), between("health", at, at + 5)]);
        add_rule(&mut model, [one_of("concept", [format!("c{at}")]), between("ammo", 0, 1)]);
    }
    model
}

#[test]
fn the_shape_names_the_costliest_bucket_and_its_cause() {
    let mut model = two_concepts();
    let optional = |at| Criterion { required: false, ..between(&format!("k{at}"), 0, 1) };
    add_rule(&mut model, (0..9).map(optional).chain([one_of("concept", ["idle"])]));
    let shape = shape(&build(&model), 2);
    assert_eq!((shape.buckets, shape.median_rules, shape.most_rules), (32, 1, 30));
    let [idle, hurt] = &shape.costliest[..] else { panic!("{shape:?}") };
    assert_eq!([&idle.path[..], &hurt.path].concat(), ["concept=idle", "concept=hurt"]);
    assert_eq!(idle.causes[0], Cause::Judged(1, vec!["r60".into()]));
    assert_eq!(hurt.causes, [Cause::ManyTests(vec![("health".into(), 30)])]);
}

#[test]
fn a_concept_reads_only_the_keys_of_its_rules() {
    let database = build(&two_concepts());
    let tables = database.tables();
    let hurt = (0..).find(|&word| tables.word_name(word) == "hurt").unwrap();
    let keys: Vec<_> = keys_read(tables, hurt).into_iter().map(|at| tables.key_name(at)).collect();
    assert_eq!(keys, ["concept", "health"]);
}

#[test]
fn packing_gives_the_same_bytes_every_time() {
    assert_eq!(build(&two_concepts()).bytes(), build(&two_concepts()).bytes());
}
