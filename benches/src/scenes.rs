//! What a game does besides bare matching: speaking, updating, opening and sharing between threads.

use crate::game::{Game, TIES};
use crate::generate;
use crate::timing::{Pass, clock_cost, once, pass};
use crate::workload::{Workload, build};
use sayso::*;
use std::hint::black_box;
use std::time::Instant;

const ROOM: &str = "there is room";

fn concept_of(game: &Game, query: usize) -> Word {
    word_of(game, query, "concept")
}

/// A query that lacks `key` is given some word that means nothing to the rules.
fn word_of(game: &Game, query: usize, key: &str) -> Word {
    let key = game.runtime.find_key(key);
    let fact = game.queries[query].iter().find(|fact| Some(fact.key) == key);
    fact.and_then(|fact| fact.value.as_word()).or(game.runtime.find_word("nobody")).expect(ROOM)
}

fn game(config: Config, databases: &[Database], workload: &Workload) -> Game {
    let mut game = Game::new(config, databases, &workload.queries).expect(ROOM);
    game.runtime.word("nobody").expect(ROOM);
    game
}

/// A workload's queries, each raised on the speaker that it names.
pub struct Cast {
    pub game: Game,
    requests: Vec<(Speaker, Word)>,
}

impl Cast {
    pub fn new(workload: &Workload) -> Self {
        let mut config = Config::default();
        (config.speaker_memory, config.pending, config.cues) = (256, 256, 1024);
        let mut game = game(config, std::slice::from_ref(&workload.database), workload);
        let request = |query| {
            let (name, concept) =
                (word_of(&game, query, workload.speaker_key), concept_of(&game, query));
            let id = u64::from(name.0);
            let known = game.runtime.find_speaker(id);
            (known.unwrap_or_else(|| game.runtime.add_speaker(id, name).expect(ROOM)), concept)
        };
        Self { requests: (0..workload.queries.len()).map(request).collect(), game }
    }

    /// Matches, picks a line, writes back, and takes the cues. Says whether a line was spoken.
    #[inline]
    pub fn speak(&mut self, query: usize) -> bool {
        let (speaker, concept) = self.requests[query];
        let request = Request::new(speaker, concept).with(&self.game.queries[query]);
        let outcome = self.game.runtime.raise(&request).expect(ROOM);
        while black_box(self.game.runtime.poll()).is_some() {}
        matches!(outcome, Outcome::Spoken(_))
    }

    /// The bare match of the same facts, speaker and memory.
    #[inline]
    pub fn find(&mut self, query: usize) -> Best {
        let (speaker, concept) = self.requests[query];
        let layers = [&self.game.queries[query]];
        let query = Query::new(&layers).concept(concept).speaker(speaker);
        self.game.runtime.find_best(&query, &mut self.game.ties).expect("the query is sound")
    }

    /// Lets a minute pass, so that lines end, followups play out and memory expires.
    pub fn rest(&mut self) {
        let mut elapsed = 60 * SECOND;
        while self.game.runtime.advance(std::mem::take(&mut elapsed)).is_err() | self.drain() {}
    }

    fn drain(&mut self) -> bool {
        std::iter::from_fn(|| self.game.runtime.poll().map(drop)).count() > 0
    }

    /// Times speaking every query, a few at a time, with untimed rests between.
    fn in_turns(&mut self) -> f64 {
        const TURN: usize = 20;
        let (count, fresh) = (self.requests.len(), self.game.runtime.save().expect(ROOM));
        let clock = clock_cost();
        let turn = |first: usize| {
            let queries = first..count.min(first + TURN);
            let time = once(|| queries.for_each(|query| _ = self.speak(query))) - clock;
            self.rest();
            time
        };
        let total: f64 = (0..count).step_by(TURN).map(turn).sum();
        self.game.runtime.load(&fresh).expect("the save is its own");
        total / count as f64
    }

    pub fn speaking<'a>(mut self) -> Pass<'a> {
        let spoken = (0..self.requests.len().min(100)).filter(|&query| self.speak(query)).count();
        assert!(spoken > 30, "only {spoken} of 100 requests were answered");
        self.rest();
        Box::new(move || self.in_turns())
    }

    /// The same cast after tracing and recording have been turned on, and then perhaps off again.
    pub fn watched(mut self, leave_on: bool) -> Self {
        struct Watcher;
        impl Host for Watcher {
            fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
                black_box((moment.concept(), outcome));
            }
        }
        let runtime = &mut self.game.runtime;
        runtime.set_host(Box::new(Watcher));
        runtime.set_tracing(true);
        runtime.start_recording(Box::new(|bytes: &[u8]| _ = black_box(bytes))).expect(ROOM);
        if !leave_on {
            runtime.set_tracing(false);
            runtime.stop_recording();
        }
        self
    }
}

/// One frame's update, with so many speakers who have facts, memory that will expire, and no line.
pub fn idle_update<'a>(workload: &Workload, speakers: u32) -> Pass<'a> {
    let mut config = Config::default();
    config.speakers = speakers;
    let Game { mut runtime, queries, .. } =
        game(config, std::slice::from_ref(&workload.database), workload);
    let name = runtime.word("extra").expect(ROOM);
    for id in 0..speakers {
        let speaker = runtime.add_speaker(id.into(), name).expect(ROOM);
        runtime.set_facts(speaker, &queries[0][..8]).expect(ROOM);
        runtime.remember(speaker, queries[0][8], Some(100_000_000 * SECOND)).expect(ROOM);
    }
    pass(10_000, move |_| {
        black_box(&mut runtime).advance(16_667).is_ok() && runtime.poll().is_none()
    })
}

/// Queries that name their concept, with so many regions mounted that have other concepts.
pub fn with_regions<'a>(workload: &Workload, regions: usize) -> Pass<'a> {
    let regions = (0..regions).map(|nth| build(&generate::rules(&format!("region{nth}_"), 1000)));
    let databases: Vec<_> = [workload.database.clone()].into_iter().chain(regions).collect();
    let mut game = game(Config::default(), &databases, workload);
    let concepts: Vec<_> =
        (0..game.queries.count()).map(|query| concept_of(&game, query)).collect();
    let find = move |game: &mut Game, query: usize| {
        let layers = [&game.queries[query]];
        let query = Query::new(&layers).concept(concepts[query]);
        game.runtime.find_best(&query, &mut game.ties).expect("the query is sound")
    };
    workload.verify("a game with regions", |query| {
        let best = find(&mut game, query);
        game.answer(best)
    });
    pass(game.queries.count(), move |query| find(&mut game, query))
}

/// Opens a database, with every check.
pub fn open<'a>(database: &Database) -> Pass<'a> {
    let bytes = Shared(AlignedBytes::from(database.bytes()).into());
    pass(4, move |_| Database::open(bytes.clone()).expect("the database is sound"))
}

/// Bytes that can be opened many times without a copy.
#[derive(Clone)]
pub struct Shared(pub std::sync::Arc<AlignedBytes>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// The time that passes for each query answered, while so many threads share one runtime.
///
/// A busy machine seldom lends every thread a core, so this takes the quickest stretch in which the
/// threads together answer the workload twice over.
pub fn threads(game: &Game, count: usize) -> Pass<'_> {
    const BETWEEN_TICKS: usize = 20;
    const ROUNDS: usize = 40;
    let queries = game.queries.count();
    let work = move || {
        let mut scratch = game.runtime.new_scratch().expect(ROOM);
        let (mut ties, mut ticks) = ([RuleHandle::from_bits(0); TIES], Vec::new());
        for (nth, query) in (0..ROUNDS).flat_map(|_| 0..queries).enumerate() {
            let layers = [&game.queries[query]];
            let query = Query::new(&layers);
            let best = game.runtime.find_best_in(&mut scratch, &query, &mut ties, |_| true);
            black_box(best.expect("the scratch is fresh"));
            ticks.extend(nth.is_multiple_of(BETWEEN_TICKS).then(Instant::now));
        }
        ticks
    };
    Box::new(move || {
        let mut ticks: Vec<Instant> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
            threads.into_iter().flat_map(|thread| thread.join().expect("none panics")).collect()
        });
        ticks.sort();
        let stretch = 2 * queries / BETWEEN_TICKS;
        let times = ticks.windows(stretch + 1).map(|ticks| ticks[stretch] - ticks[0]);
        times.min().expect("there are many rounds").as_nanos() as f64 / (2 * queries) as f64
    })
}
