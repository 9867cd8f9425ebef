//! Every level gives the naive matcher's answers, in every floating-point mode.

use super::random::{self, Layer};
use super::{LEVELS, Mounted, build, in_float_mode, repacked};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso_compiler::model::{Constant, Model};
use sayso_compiler::naive::Naive;
use sayso_kernel::{Database, Fact, Score, Value, format::NONE, index::keys_read};

/// `PROPTEST_CASES` asks for more.
pub fn config(cases: u32) -> ProptestConfig {
    let asked = std::env::var("PROPTEST_CASES").ok().and_then(|count| count.parse().ok());
    ProptestConfig {
        cases: asked.unwrap_or(cases),
        rng_seed: RngSeed::Fixed(2012),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// An event's facts, a speaker's and the shared ones, and a floor.
fn queries() -> impl Strategy<Value = Vec<([Layer; 3], i64)>> {
    let floor = prop::sample::select(&[-5, 1, 1, 1, 1000, 2000, 3000, 5_000_000_000][..]);
    let layers = (random::layer(), random::layer(), random::short_layer()).prop_map(Into::into);
    vec((layers, floor), 24)
}

/// Backwards, since the later of two facts in a layer counts.
pub fn named(facts: &[(String, Constant)]) -> impl Iterator<Item = (&str, Constant)> {
    facts.iter().rev().map(|(key, value)| (key.as_str(), value.clone()))
}

/// A missing value in a layer is passed over, where setting it would remove its key.
pub fn present(facts: &[Fact]) -> Vec<Fact> {
    facts.iter().copied().filter(|fact| !fact.value.is_missing()).collect()
}

const SLOT: u32 = 21;

fn check(model: &Model, database: Database, queries: &[([Layer; 3], i64)]) {
    let naive = Naive::new(model);
    let mut game = Mounted::new(database, &random::STRANGERS[..3]);
    let accept = |name: &str| !name.ends_with(['1', '4', '7']);
    for (layers, floor) in queries {
        let floor = Score::from_thousandths(*floor);
        let matches = naive.matches(&naive.query(layers.iter().flat_map(|layer| named(layer))));
        let reaching = matches.into_iter().filter(|&(_, score)| score >= floor);
        let mut all: Vec<_> =
            reaching.map(|(rule, score)| (model.rules[rule].name.clone(), score)).collect();
        all.sort();
        let accepted = || all.iter().filter(|(name, _)| accept(name));
        let best = accepted().map(|&(_, score)| score).max().unwrap_or(floor);
        let ties = accepted().filter(|it| it.1 == best).map(|it| it.0.clone()).collect();
        let expected = (all.clone(), (best, ties));

        let query = naive.query(layers.iter().flat_map(|layer| named(layer)));
        let (score, ties) = naive.best(&query);
        let mut ties: Vec<_> = ties.into_iter().map(|it| model.rules[it].name.clone()).collect();
        ties.sort();

        let [event, own, shared]: [Vec<Fact>; 3] = layers
            .each_ref()
            .map(|layer| layer.iter().map(|(key, value)| game.fact(key, value)).collect());
        let keep = |game: &mut Mounted, own: &[Fact], shared: &[Fact]| {
            let Mounted { names, matcher, frame, columns } = game;
            matcher.set_own(columns, names, SLOT as usize, own);
            shared.iter().for_each(|&fact| matcher.set_shared(frame, names, fact));
        };
        keep(&mut game, &present(&own), &present(&shared));
        for (&lanes, flush) in LEVELS.iter().flat_map(|lanes| [(lanes, false), (lanes, true)]) {
            let case = format!("{:?}, flushing: {flush}, {layers:?}", lanes.level());
            // The speaker's facts count the same where they are kept, and handed over.
            for query in [(&[&event[..]][..], Some(SLOT)), (&[&event, &own], None)] {
                let search =
                    || (game.all(lanes, query, floor), game.best(lanes, query, floor, accept));
                assert_eq!(in_float_mode(flush, search), expected, "{case}");
            }
            let usual = in_float_mode(flush, || game.best_usual(lanes, &event, Some(SLOT)));
            assert!(
                usual.as_ref().is_none_or(|it| (it.0, &it.1) == (score, &ties)),
                "{case}: {usual:?}"
            );
        }
        let [own, shared] = [own, shared].map(|facts| {
            facts.iter().map(|fact| Fact::new(fact.key, Value::MISSING)).collect::<Vec<_>>()
        });
        keep(&mut game, &own, &shared);
    }
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn short_rules_match_as_the_model_says(model in random::model(0..40, 0..4), queries in queries()) {
        check(&model, build(&model), &queries);
    }

    #[test]
    fn facts_that_a_concept_cannot_read_change_no_match(
        model in random::model(1..8, 1..4),
        facts in random::layer(),
    ) {
        let database = build(&model);
        let tables = database.tables();
        let naive = Naive::new(&model);
        for concept in (0..tables.names.words.len() as u32).chain([NONE]) {
            let word = if concept == NONE { "unheard" } else { tables.word_name(concept) };
            let read: Vec<_> = keys_read(tables, concept).iter().map(|&at| tables.key_name(at)).collect();
            let matches = |keep: &dyn Fn(&str) -> bool| {
                let concept = ("concept", Constant::Word(word.into()));
                let facts = named(&facts).filter(|(key, _)| keep(key));
                naive.matches(&naive.query([concept].into_iter().chain(facts)))
            };
            prop_assert_eq!(matches(&|key| read.contains(&key)), matches(&|_| true));
        }
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn many_rules_match_through_splits(model in random::model(200..400, 2..6), queries in queries()) {
        check(&model, build(&model), &queries);
    }

    #[test]
    fn answers_stay_right_when_packing_runs_out_of_budget(
        model in random::model(50..200, 1..5),
        budget in prop_oneof![Just(0usize), 0..2000usize],
        queries in queries(),
    ) {
        check(&model, repacked(&build(&model), budget), &queries);
    }

    #[test]
    fn rules_with_many_optional_criteria_match(
        mut model in random::model(1..20, 3..120),
        queries in queries(),
    ) {
        model.criteria.iter_mut().rev().skip(2).for_each(|criterion| criterion.required = false);
        check(&model, build(&model), &queries);
    }
}
