//! What each layer over the matching loop costs: the same queries through the kernel alone, through
//! `Runtime`, and through the C ABI.

use crate::c_abi::Engine;
use crate::game::{Game, TIES};
use crate::script::{FactAt, SPEAKERS, Script};
use crate::timing::{Pass, pass};
use crate::workload::Packed;
use sayso::{Fact, Owner, Query, RuleHandle, Score, Simd, Value, Word};
use sayso_compiler::model::Constant;
use sayso_kernel::matcher::{Columns, Event, Frame, Lanes, Layers, Matcher, Ties};
use sayso_kernel::names::Names;

pub const STEPS: [&str; 3] = ["the kernel alone", "with the runtime", "with the C ABI"];

/// One database, with no handles, mounts or checks of arguments.
struct Kernel {
    names: Names,
    matcher: Matcher,
    lanes: Lanes,
    frame: Frame,
    columns: Columns,
    ties: [RuleHandle; TIES],
}

impl Kernel {
    /// Also gives the workload's queries in its names.
    fn new(script: &Script<'_>) -> Option<(Self, Packed<Fact>)> {
        let mut names = Names::default();
        for table in [&mut names.keys, &mut names.words] {
            table.reserve(1 << 14, 1 << 20).ok()?;
        }
        let concept = names.key("concept").ok()?;
        let queries = Packed::new(&script.workload.queries, |key, value| {
            let value = match value {
                Constant::Number(number) => Value::number(*number),
                Constant::Word(word) => names.word(word).expect("there is room").into(),
            };
            Fact::new(names.key(key).expect("there is room"), value)
        });
        let matcher =
            Matcher::new(script.workload.database.clone(), 1, concept, &mut names).ok()?;
        let (frame, columns) =
            (matcher.new_frame(&names).ok()?, matcher.new_columns(SPEAKERS).ok()?);
        let (lanes, ties) = (Lanes::new(Simd::best())?, [RuleHandle::default(); TIES]);
        Some((Self { names, matcher, lanes, frame, columns, ties }, queries))
    }

    #[inline(never)]
    fn find(&mut self, event: Event<'_>) -> Score {
        let Self { names, matcher, lanes, frame, columns, ties } = self;
        let mut found = Ties::new(ties);
        if matcher.search_usual(*lanes, (frame, columns), event, &mut found) {
            return found.finish().0;
        }
        let (Event { concept, speaker, .. }, given) = (event, &[event.facts]);
        let layers = Layers { names, concept, top: &[], given, speaker, supplied: &[] };
        let mut found = Ties::new(ties);
        matcher.search(*lanes, (frame, columns), &layers, &mut found, &mut |_, _| true);
        found.finish().0
    }
}

/// Each event's speaker, concept and three facts.
fn events(script: &Script<'_>, queries: &Packed<Fact>) -> Vec<(usize, Option<Word>, [Fact; 3])> {
    let all = script.events.iter().map(|it| (it.speaker, it.facts.map(|at| queries[at])));
    all.map(|(speaker, [concept, facts @ ..])| (speaker, concept.value.as_word(), facts)).collect()
}

fn facts(queries: &Packed<Fact>, places: impl Iterator<Item = FactAt>) -> Vec<Fact> {
    places.map(|at| queries[at]).collect()
}

/// A pass for each of [`STEPS`], once their scores are seen to agree.
fn agreeing<'a>(
    count: usize,
    mut kernel: impl FnMut(usize) -> Score + 'a,
    mut runtime: impl FnMut(usize) -> Score + 'a,
    mut c_abi: impl FnMut(usize) -> i64 + 'a,
) -> [Pass<'a>; 3] {
    for nth in 0..count {
        let scores = [kernel(nth), runtime(nth)].map(Score::thousandths);
        assert_eq!(scores, [c_abi(nth); 2], "query {nth}");
    }
    [pass(count, kernel), pass(count, runtime), pass(count, c_abi)]
}

pub fn kept<'a>(script: &Script<'_>) -> [Pass<'a>; 3] {
    let (mut kernel, queries) = Kernel::new(script).expect("there is room");
    let (mut game, mut engine) =
        (Game::verified(script.workload, Simd::best()), Engine::kept(script));
    let Game { runtime, queries: ours, .. } = &mut game;
    let (name, mut speakers) = (runtime.word("anyone").expect("there is room"), Vec::new());
    for slot in 0..SPEAKERS {
        let own = facts(&queries, script.kept(slot));
        kernel.matcher.set_own(&mut kernel.columns, &kernel.names, slot, &own);
        speakers.push(runtime.add_speaker(slot as u64, name).expect("there is room"));
        runtime.set_facts(speakers[slot], &facts(ours, script.kept(slot))).expect("there is room");
    }
    for fact in facts(&queries, script.impersonal(SPEAKERS)) {
        kernel.matcher.set_shared(&mut kernel.frame, &kernel.names, fact);
    }
    let world = facts(ours, script.impersonal(SPEAKERS));
    runtime.set_facts(Owner::World, &world).expect("there is room");

    let (for_kernel, for_runtime) = (events(script, &queries), events(script, ours));
    let alone = move |nth: usize| {
        let (slot, concept, facts) = &for_kernel[nth];
        kernel.find(Event { concept: *concept, facts, speaker: Some(*slot as u32) })
    };
    let in_runtime = move |nth: usize| {
        let (slot, concept, facts) = &for_runtime[nth];
        let layers = [&facts[..]];
        let mut query = Query::new(&layers);
        (query.concept, query.speaker) = (*concept, Some(speakers[*slot]));
        game.runtime.find_best(&query, &mut game.ties).expect("the query is sound").score
    };
    agreeing(script.events.len(), alone, in_runtime, move |nth| engine.event(nth).score)
}

pub fn handed<'a>(script: &'a Script<'_>) -> [Pass<'a>; 3] {
    let (mut kernel, queries) = Kernel::new(script).expect("there is room");
    let (workload, order) = (script.workload, &script.order);
    let (mut game, mut engine) = (Game::verified(workload, Simd::best()), Engine::new(workload));
    let alone = move |nth: usize| {
        queries.warm(order[nth + 2]);
        kernel.find(Event { concept: None, facts: &queries[order[nth]], speaker: None })
    };
    let in_runtime = move |nth: usize| {
        game.queries.warm(order[nth + 2]);
        game.query(order[nth]).score
    };
    let from_c = move |nth: usize| {
        engine.queries.warm(order[nth + 2]);
        engine.query(order[nth]).score
    };
    agreeing(order.len() - 2, alone, in_runtime, from_c)
}
