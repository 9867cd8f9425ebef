//! Random models and facts, drawn from few enough names and numbers that they meet.

use super::required;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sayso_compiler::model::*;
use std::collections::BTreeMap;
use std::ops::{Bound, Range};

const KEYS: &[&str] = &["concept", "who", "a", "b", "c", "world.d"];
const WORDS: &[&str] = &["cat", "dog", "Elk", "2nd", "-0th", "[Mood::calm]", "fox", "gnu", "hen"];
/// Some of these the game knows before the mount, and some only after.
pub const STRANGERS: &[&str] = &["early", "1early", "2", "late", "1late", "1", "02", "1.0", "*a*"];
const PATTERNS: &[&str] = &[
    "*",
    "?*",
    "???",
    "??",
    "*o?",
    "*a*",
    "E*k",
    "0*",
    "*.5",
    "-*",
    "1*e",
    "*n*",
    "@/[cd].*",
    "@/-?\\d+",
    "@/(1|e)?\\w{4}",
    "@/(",
];
const NUMBERS: &[f32] = &[
    0.0,
    -0.0,
    1.0,
    2.0,
    -1.0,
    0.5,
    -7.5,
    1e-45,
    -1e-45,
    f32::MIN_POSITIVE,
    f32::MAX,
    f32::MIN,
    f32::INFINITY,
    f32::NEG_INFINITY,
];

fn name(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    select(names).prop_map(String::from)
}

fn number() -> impl Strategy<Value = f32> {
    prop_oneof![select(&NUMBERS[..4]), select(NUMBERS)]
}

fn bound() -> impl Strategy<Value = Bound<f32>> {
    prop_oneof![
        number().prop_map(Bound::Included),
        number().prop_map(Bound::Excluded),
        Just(Bound::Unbounded)
    ]
}

fn weight() -> impl Strategy<Value = Score> {
    let odd: &[i64] = &[0, 0, 1, 333, 500, 2000, -1000, -1, 5_000_000_000, 1_000_000_000_000];
    prop_oneof![2 => Just(1000), 1 => select(odd)].prop_map(Score::from_thousandths)
}

fn simple_test() -> impl Strategy<Value = Test> {
    let flags = any::<[bool; 3]>();
    let equal = number().prop_map(|number| (Bound::Included(number), Bound::Included(number)));
    let bounds = prop_oneof![equal, (bound(), bound())];
    prop_oneof![
        2 => (name(&KEYS[..3]), name(WORDS)).prop_map(|(key, word)| {
            Test::Word { key, words: vec![word], negated: false, if_missing: false }
        }),
        2 => (name(KEYS), vec(name(WORDS), 0..4), flags).prop_map(|(key, words, flags)| {
            Test::Word { key, words, negated: flags[0], if_missing: flags[1] }
        }),
        2 => (name(&KEYS[1..]), bounds, flags).prop_map(|(key, (low, high), flags)| {
            let [negated, if_missing, reads_words] = flags;
            Test::Number { key, low, high, negated, if_missing, reads_words }
        }),
        1 => (name(KEYS), select(&Relation::ALL[..]), name(KEYS))
            .prop_map(|(key, relation, other)| Test::Compare { key, relation, other }),
        2 => prop_oneof![
            (name(KEYS), name(PATTERNS), any::<bool>())
                .prop_map(|(key, pattern, negated)| Test::Pattern { key, pattern, negated }),
            (name(&KEYS[1..]), select(&[0, 1, 2, 6, 1 << 31, u32::MAX][..]), any::<bool>())
                .prop_map(|(key, mask, negated)| Test::Bits { key, mask, negated }),
        ],
    ]
}

/// Simple tests, then composites of what comes before, then a game's test.
fn criteria() -> impl Strategy<Value = Vec<Criterion>> {
    let options = || (weight(), prop::bool::weighted(0.75));
    let composite = (0..3, vec(any::<Index>(), 0..5), any::<bool>());
    (vec((simple_test(), options()), 1..40), vec((composite, options()), 0..5)).prop_map(
        |(simple, composites)| {
            let criterion =
                |test, (weight, needed)| Criterion { weight, required: needed, ..required(test) };
            let mut all: Vec<_> =
                simple.into_iter().map(|(test, it)| criterion(test, it)).collect();
            for ((kind, members, negated), options) in composites {
                let members = members.iter().map(|member| member.index(all.len())).collect();
                let test = match kind {
                    0 => Test::Sum(members),
                    1 => Test::Any { members, negated },
                    _ => Test::All { members, negated },
                };
                all.push(criterion(test, options));
            }
            all.push(required(Test::Game { name: "can_see".into(), negated: false }));
            all
        },
    )
}

pub fn model(rules: Range<usize>, criteria_each: Range<usize>) -> impl Strategy<Value = Model> {
    let forced = prop::option::weighted(0.1, select(&[1, 1500, 4_294_967_295, 9_000_000_000][..]));
    let rules = vec((vec(any::<Index>(), criteria_each), forced), rules);
    let default =
        prop_oneof![number().prop_map(Constant::Number), name(WORDS).prop_map(Constant::Word)];
    let weighted = prop::option::of((name(KEYS), weight()));
    (criteria(), rules, prop::option::of(default), weighted).prop_map(
        |(criteria, rules, default, weighted)| {
            let rule = |(at, (own, forced)): (usize, (Vec<Index>, Option<i64>))| Rule {
                name: format!("r{at}"),
                criteria: own.iter().map(|it| it.index(criteria.len())).collect(),
                forced_score: forced.map(Score::from_thousandths),
                ..Rule::default()
            };
            let (at, imported) = (Place::default(), false);
            Model {
                rules: rules.into_iter().enumerate().map(rule).collect(),
                criteria,
                memories: vec![Memory { key: "c".into(), default, imported, at }],
                enumerations: vec![EnumerationMember {
                    word: WORDS[5].into(),
                    value: 2.0,
                    imported,
                }],
                fact_weights: Vec::from_iter(
                    weighted.map(|(key, weight)| FactWeight { key, weight }),
                ),
                ..Model::default()
            }
        },
    )
}

pub type Layer = Vec<(String, Constant)>;

/// Facts on, just above and just below each bound, and ones that no rule expects.
fn fact() -> impl Strategy<Value = (String, Constant)> {
    let not_numbers = [0x7fc0_0000, 0x7f80_0001, 0xff80_0001, 0xffff_ffff].map(f32::from_bits);
    let number = prop_oneof![
        4 => number(),
        2 => number().prop_map(f32::next_up),
        2 => number().prop_map(f32::next_down),
        1 => select(not_numbers.to_vec()),
    ];
    let value = prop_oneof![
        4 => number.prop_map(Constant::Number),
        4 => name(WORDS).prop_map(Constant::Word),
        2 => name(STRANGERS).prop_map(Constant::Word),
    ];
    (prop_oneof![9 => name(KEYS), 1 => name(STRANGERS)], value)
}

/// No key comes twice.
pub fn short_layer() -> impl Strategy<Value = Layer> {
    vec(fact(), 0..7).prop_map(|facts| Vec::from_iter(BTreeMap::from_iter(facts)))
}

/// A long layer is handed over in bulk unless it has a NaN or -0, so it is given one at most.
pub fn layer() -> impl Strategy<Value = Layer> {
    let is_usual = |(_, value): &(String, Constant)| !matches!(value, Constant::Number(it) if it.is_nan() || it.to_bits() == 1 << 31);
    let long = (vec(fact(), 8..24), fact(), any::<Index>()).prop_map(move |(mut all, odd, at)| {
        all.retain(is_usual);
        all.insert(at.index(all.len() + 1), odd);
        all
    });
    prop_oneof![2 => short_layer(), 1 => long]
}
