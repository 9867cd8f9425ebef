//! The compiler's packing and the kernel, at every SIMD level, against the naive matcher.

use crate::{choices::Choices, pace::goes_deep};
use sayso::{AlignedBytes, Database, Fact, Query, RuleHandle, Runtime, Score, Simd, Value};
use sayso_compiler::model::{
    Constant, Criterion, EnumerationMember, FactWeight, Memory, Model, Relation, Rule, Test,
};
use sayso_compiler::{Options, emit::emit, naive::Naive};
use std::ops::Bound;

/// The bytes that are read of an input that does not go deep: enough for a few rules.
const SHALLOW: usize = 64;
const KEYS: [&str; 6] = ["concept", "who", "a", "b", "c", "world.d"];
const WORDS: [&str; 8] = ["cat", "dog", "Elk", "2nd", "-0th", "[Mood::calm]", "fox", "gnu"];
const PATTERNS: [&str; 6] = ["?*", "*o?", "*a*", "E*k", "-*", "@/[cd].*"];
const STRANGERS: [&str; 4] = ["owl", "1owl", "2", "DOG"];

fn weight(choices: &mut Choices<'_>) -> Score {
    let odd = [0, 0, 1, 333, 500, 2000, -1000, -1, 5_000_000_000, 1_000_000_000_000];
    Score::from_thousandths(if choices.one_in(3) { choices.pick(odd) } else { 1000 })
}

/// Scripts cannot say NaN.
fn number(choices: &mut Choices<'_>) -> f32 {
    Some(choices.number()).filter(|number| !number.is_nan()).unwrap_or(0.0)
}

fn bound(choices: &mut Choices<'_>) -> Bound<f32> {
    let number = number(choices);
    choices.pick([Bound::Included(number), Bound::Excluded(number), Bound::Unbounded])
}

fn test(choices: &mut Choices<'_>, earlier: usize) -> Test {
    let (key, flags) = (choices.pick(KEYS).to_owned(), choices.byte());
    let [negated, if_missing, reads_words] = [1, 2, 4].map(|flag| flags & flag != 0);
    let word = |choices: &mut Choices<'_>| choices.pick(WORDS).to_owned();
    let members = |choices: &mut Choices<'_>| choices.up_to(earlier.min(4), |it| it.below(earlier));
    match choices.below(16) {
        0..5 => Test::Word { key, words: vec![word(choices)], negated: false, if_missing: false },
        5..8 => Test::Word { key, words: choices.up_to(3, word), negated, if_missing },
        8 | 9 => {
            let only = Bound::Included(number(choices));
            Test::Number { key, low: only, high: only, negated, if_missing, reads_words }
        }
        10 => {
            let other = choices.pick(KEYS).to_owned();
            Test::Compare { key, relation: choices.pick(Relation::ALL), other }
        }
        11 if if_missing => Test::Pattern { key, pattern: choices.pick(PATTERNS).into(), negated },
        11 => Test::Bits { key, mask: choices.pick([0, 1, 6, 1 << 31, u32::MAX]), negated },
        12 => {
            let (low, high) = (bound(choices), bound(choices));
            Test::Number { key, low, high, negated, if_missing, reads_words }
        }
        13 => Test::Sum(members(choices)),
        14 => Test::Any { members: members(choices), negated },
        _ => Test::All { members: members(choices), negated },
    }
}

fn constant(choices: &mut Choices<'_>) -> Constant {
    match choices.below(2) {
        0 => Constant::Word(choices.pick(WORDS).into()),
        _ => Constant::Number(number(choices)),
    }
}

fn model(choices: &mut Choices<'_>) -> Model {
    let (mut model, at, imported) = (Model::default(), Default::default(), false);
    let default = choices.one_in(2).then(|| constant(choices));
    model.memories.push(Memory { key: "c".into(), default, imported, at });
    model.enumerations.push(EnumerationMember { word: WORDS[5].into(), value: 2.0, imported });
    if choices.one_in(2) {
        model
            .fact_weights
            .push(FactWeight { key: choices.pick(KEYS).into(), weight: weight(choices) });
    }
    let count = 1 + choices.below(24);
    for earlier in 0..count {
        let (test, weight, required) =
            (test(choices, earlier), weight(choices), !choices.one_in(4));
        model.criteria.push(Criterion { name: None, test, weight, required, imported, at });
    }
    while !choices.is_over() {
        let most = if choices.one_in(64) { 120 } else { 5 };
        let criteria = choices.up_to(most, |choices| choices.below(count));
        let forced = choices.one_in(16).then(|| choices.pick([1, 1500, 4_294_967_295, 9 << 30]));
        let (name, forced_score) =
            (format!("r{}", model.rules.len()), forced.map(Score::from_thousandths));
        model.rules.push(Rule { name, criteria, forced_score, ..Rule::default() });
    }
    model
}

/// A long one is handed over in bulk.
fn layer(choices: &mut Choices<'_>) -> Vec<(&'static str, Constant)> {
    let most = choices.pick([4, 4, 8, 20]);
    choices.up_to(most, |choices| match choices.below(12) {
        0 => (choices.pick(STRANGERS), constant(choices)),
        1 => (choices.pick(KEYS), Constant::Word(choices.pick(STRANGERS).into())),
        2 => (choices.pick(KEYS), Constant::Number(choices.number())),
        _ => (choices.pick(KEYS), constant(choices)),
    })
}

/// The first quarter of the input gives the queries, and the rest the rules.
pub fn run(input: &[u8]) -> bool {
    let input = if goes_deep() { input } else { &input[..input.len().min(SHALLOW)] };
    let (queries, rules) = input.split_at(input.len() / 4);
    let model = model(&mut Choices(rules));
    // Composites can nest past the limits.
    let Ok(bytes) = emit(&model, &Options::default()) else { return false };
    let mut runtime = Runtime::new(crate::game::config(0)).unwrap();
    runtime.mount(Database::open(AlignedBytes::from(&bytes[..])).unwrap()).unwrap();
    let (naive, choices, mut has_matched) = (Naive::new(&model), &mut Choices(queries), false);
    while !choices.is_over() {
        let layers = [layer(choices), layer(choices)];
        // Within a layer, the later of two facts counts.
        let facts = layers.iter().flat_map(|layer| layer.iter().rev().cloned());
        let expected = naive.matches(&naive.query(facts));
        has_matched |= !expected.is_empty();
        let facts = layers.each_ref().map(|layer| name_facts(&mut runtime, layer));
        for &level in Simd::ALL.iter().filter(|level| level.is_available()) {
            runtime.set_simd(level).unwrap();
            compare(&mut runtime, &Query::new(&[&facts[0], &facts[1]]), &expected, &layers);
        }
    }
    has_matched
}

fn name_facts(runtime: &mut Runtime, layer: &[(&str, Constant)]) -> Vec<Fact> {
    let fact = |(key, value): &(&str, Constant)| {
        let value = match value {
            Constant::Number(number) => Value::number(*number),
            Constant::Word(word) => runtime.word(word).unwrap().into(),
        };
        Fact::new(runtime.key(key).unwrap(), value)
    };
    layer.iter().map(fact).collect()
}

fn compare(
    runtime: &mut Runtime,
    query: &Query<'_>,
    expected: &[(usize, Score)],
    facts: &dyn std::fmt::Debug,
) {
    let position = |rule: sayso::Rule<'_>| rule.name()[1..].parse::<usize>().unwrap();
    let mut all = Vec::new();
    runtime.find_all(query, |rule, score| all.push((position(rule), score))).unwrap();
    all.sort();
    assert_eq!(all, expected, "{:?}, {facts:?}", runtime.simd());

    let mut ties = vec![RuleHandle::from_bits(0); expected.len()];
    let best = runtime.find_best(query, &mut ties).unwrap();
    let ties =
        ties[..best.count].iter().map(|&it| (position(runtime.rule(it).unwrap()), best.score));
    let mut ties: Vec<_> = ties.collect();
    ties.sort();
    let top = expected.iter().map(|it| it.1).max();
    all.retain(|it| Some(it.1) == top);
    assert_eq!(ties, all, "{:?}, {facts:?}", runtime.simd());
}
