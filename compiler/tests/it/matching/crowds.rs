//! A speaker in each lane gives each one the naive matcher's answer.

use super::properties::{config, named, present};
use super::random::{self, Layer};
use super::{LEVELS, Mounted, SLOTS, build, in_float_mode, name_of};
use proptest::collection::vec;
use proptest::prelude::*;
use sayso_compiler::model::Model;
use sayso_compiler::naive::Naive;
use sayso_kernel::matcher::{Crowd, Lanes, Layers};
use sayso_kernel::{Fact, Winner};

impl Mounted {
    /// Each member's winner, or `None` if lanes leave it undecided.
    pub fn crowd(
        &mut self,
        lanes: Lanes,
        event: &[Fact],
        members: &[u32],
        accept: fn(&str) -> bool,
    ) -> Vec<Option<Winner>> {
        let Self { names, matcher, frame, columns } = self;
        let mut crowd = Crowd::new(SLOTS).unwrap();
        assert!(crowd.gather(members.iter().copied().map(Some)));
        let given = &[event];
        let layers = Layers { names, concept: None, top: &[], given, speaker: None, supplied: &[] };
        let mut filter = |rule, _| accept(name_of(matcher, rule));
        matcher.search_crowd(
            lanes,
            (frame, columns),
            (&layers, sayso_kernel::matcher::Supplied::NONE),
            &mut crowd,
            &mut filter,
        );
        members.iter().map(|&slot| crowd.decided(slot)).collect()
    }
}

/// Speakers are of a few `kinds`, so that enough go the same way. Gives how many lanes decided.
fn check(model: &Model, kinds: &[Layer], shared: &Layer, events: &[Layer]) -> usize {
    let (naive, mut game) =
        (Naive::new(model), Mounted::new(build(model), &random::STRANGERS[..3]));
    let accept = |name: &str| !name.ends_with('4');
    let facts = |game: &mut Mounted, layer: &Layer| -> Vec<Fact> {
        layer.iter().map(|(key, value)| game.fact(key, value)).collect()
    };
    let kind_of = |slot: usize| slot * slot / 3 % kinds.len();
    for slot in 0..SLOTS {
        let own = present(&facts(&mut game, &kinds[kind_of(slot)]));
        game.matcher.set_own(&mut game.columns, &game.names, slot, &own);
    }
    for fact in present(&facts(&mut game, shared)) {
        game.matcher.set_shared(&mut game.frame, &game.names, fact);
    }
    let members: Vec<u32> = (0..SLOTS as u32).rev().filter(|slot| slot % 7 != 3).collect();
    let mut decided = 0;
    for event in events {
        let best = |own: &Layer| {
            let mut all = naive
                .matches(&naive.query([event, own, shared].into_iter().flat_map(|it| named(it))));
            all.retain(|&(rule, _)| accept(&model.rules[rule].name));
            let score = all.iter().map(|it| it.1).max().unwrap_or_default();
            let ties = all.iter().filter(|it| it.1 == score).map(|it| &*model.rules[it.0].name);
            (score, ties.collect::<Vec<_>>())
        };
        let (expected, event) =
            (kinds.iter().map(best).collect::<Vec<_>>(), facts(&mut game, event));
        for (nth, &lanes) in LEVELS.iter().enumerate() {
            let found = in_float_mode(nth % 2 == 1, || game.crowd(lanes, &event, &members, accept));
            for (winner, &slot) in found.into_iter().zip(&members) {
                let (Some(winner), (score, ties)) = (winner, &expected[kind_of(slot as usize)])
                else {
                    continue;
                };
                assert_eq!(
                    (winner.score, winner.count),
                    (*score, ties.len()),
                    "{:?}, slot {slot}",
                    lanes.level()
                );
                assert!(winner.rule().is_none_or(|rule| ties.contains(&game.name(rule.position))));
                decided += usize::from(winner.count > 0);
            }
        }
    }
    decided
}

#[test]
fn a_crowd_matches_as_the_model_says() {
    let models = prop_oneof![random::model(0..40, 0..4), random::model(100..300, 2..5)];
    let cases =
        (models, vec(random::layer(), 1..40), random::layer(), vec(random::short_layer(), 6));
    let (mut config, decided) = (config(48), std::cell::Cell::new(0));
    // Lanes decide nothing for some models, and a handful of cases may hold only those.
    config.cases = config.cases.max(16);
    let enough = 210 * config.cases as usize;
    let run = proptest::test_runner::TestRunner::new(config).run(&cases, |case| {
        decided.set(decided.get() + check(&case.0, &case.1, &case.2, &case.3));
        Ok(())
    });
    run.unwrap();
    assert!(decided.get() > enough, "lanes found only {} winners", decided.get());
}
