//! What each step from a bare matching loop to the C ABI costs, on the same queries.

use crate::c_abi::Engine;
use crate::game::{Game, TIES};
use crate::script::{FactAt, SPEAKERS, Script};
use crate::sketch::{BARE, ENCODING, STAMPS, Sketch, TILES};
use crate::timing::{Pass, cold_pass, pass};
use crate::workload::Packed;
use sayso::{Fact, Owner, Query, RuleHandle, Score, Simd, Value, Word};
use sayso_compiler::model::Constant;
use sayso_kernel::matcher::{Columns, Event, Frame, Lanes, Layers, Matcher, Ties};
use sayso_kernel::names::Names;

pub const STEPS: [&str; 7] = [
    "a bare loop",
    "encoding facts",
    "stamped facts",
    "speakers in tiles",
    "the kernel",
    "the runtime",
    "the C ABI",
];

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

/// A pass for each of [`STEPS`], whose scores are seen to agree.
struct Steps<'a> {
    count: usize,
    is_cold: bool,
    scores: Option<Vec<i64>>,
    passes: Vec<Pass<'a>>,
}

impl<'a> Steps<'a> {
    fn new(count: usize, is_cold: bool) -> Self {
        Self { count, is_cold, scores: None, passes: Vec::new() }
    }

    fn add(&mut self, mut step: impl FnMut(usize) -> i64 + 'a) {
        let (count, name) = (self.count, STEPS[self.passes.len()]);
        let scores: Vec<_> = (0..count).map(&mut step).collect();
        assert!(*self.scores.get_or_insert_with(|| scores.clone()) == scores, "{name} disagrees");
        self.passes.push(if self.is_cold { cold_pass(count, step) } else { pass(count, step) });
    }
}

fn kept_sketch<const STEP: u8>(
    script: &Script<'_>,
    (kernel, queries): &(Kernel, Packed<Fact>),
) -> impl FnMut(usize) -> i64 + use<STEP> {
    let mut sketch = Sketch::<STEP>::new(&kernel.matcher, &kernel.names, SPEAKERS);
    let own = (0..SPEAKERS).flat_map(|it| script.kept(it).map(move |at| (Some(it), at)));
    for (owner, at) in own.chain(script.impersonal(SPEAKERS).map(|at| (None, at))) {
        sketch.set(owner, &queries[at]);
    }
    let events = script.events.iter().map(|it| (it.speaker, it.facts.map(|at| queries[at])));
    let ready = |(speaker, facts): (_, [Fact; 4])| (speaker, facts.map(|it| sketch.encode(&it)));
    let (events, ready): (Vec<_>, Vec<_>) = events.map(|it| (it, ready(it))).unzip();
    move |nth| {
        let speaker = if STEP == BARE { ready[nth].0 } else { events[nth].0 };
        sketch.kept(speaker, &events[nth].1, &ready[nth].1).into()
    }
}

fn handed_sketch<'a, const STEP: u8>(script: &'a Script<'_>) -> impl FnMut(usize) -> i64 + 'a {
    let (kernel, queries) = Kernel::new(script).expect("there is room");
    let mut sketch = Sketch::<STEP>::new(&kernel.matcher, &kernel.names, 1);
    let (ready, order) = (queries.map(|fact| sketch.encode(fact)), &script.order);
    move |nth| {
        if STEP == BARE {
            ready.warm(order[nth + 2])
        } else {
            queries.warm(order[nth + 2])
        }
        sketch.handed(&queries[order[nth]], &ready[order[nth]]).into()
    }
}

pub fn kept<'a>(script: &Script<'_>, is_cold: bool) -> Vec<Pass<'a>> {
    let (mut steps, named) =
        (Steps::new(script.events.len(), is_cold), Kernel::new(script).expect("there is room"));
    steps.add(kept_sketch::<BARE>(script, &named));
    steps.add(kept_sketch::<ENCODING>(script, &named));
    steps.add(kept_sketch::<STAMPS>(script, &named));
    steps.add(kept_sketch::<TILES>(script, &named));

    let (mut kernel, queries) = named;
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
    steps.add(move |nth| {
        let (slot, concept, facts) = &for_kernel[nth];
        kernel.find(Event { concept: *concept, facts, speaker: Some(*slot as u32) }).thousandths()
    });
    steps.add(move |nth| {
        let (slot, concept, facts) = &for_runtime[nth];
        let layers = [&facts[..]];
        let mut query = Query::new(&layers);
        (query.concept, query.speaker) = (*concept, Some(speakers[*slot]));
        game.runtime
            .find_best(&query, &mut game.ties)
            .expect("the query is sound")
            .score
            .thousandths()
    });
    steps.add(move |nth| engine.event(nth).score);
    steps.passes
}

pub fn handed<'a>(script: &'a Script<'_>) -> Vec<Pass<'a>> {
    let (mut kernel, queries) = Kernel::new(script).expect("there is room");
    let (workload, order) = (script.workload, &script.order);
    let (mut game, mut engine) = (Game::verified(workload, Simd::best()), Engine::new(workload));
    let mut steps = Steps::new(order.len() - 2, false);
    steps.add(handed_sketch::<BARE>(script));
    steps.add(handed_sketch::<ENCODING>(script));
    steps.add(handed_sketch::<STAMPS>(script));
    steps.add(handed_sketch::<TILES>(script));
    steps.add(move |nth| {
        queries.warm(order[nth + 2]);
        kernel
            .find(Event { concept: None, facts: &queries[order[nth]], speaker: None })
            .thousandths()
    });
    steps.add(move |nth| {
        game.queries.warm(order[nth + 2]);
        game.query(order[nth]).score.thousandths()
    });
    steps.add(move |nth| {
        engine.queries.warm(order[nth + 2]);
        engine.query(order[nth]).score
    });
    steps.passes
}
