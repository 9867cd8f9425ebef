//! A game made from a workload's queries: what its speakers know, and what happens, in random order.

use crate::workload::Workload;
use fastrand::Rng;
use sayso_compiler::model::Constant;

/// A recent CPU learns the branches of a few thousand by heart.
pub const EVENTS: usize = 64_000;
/// Speaker `n` keeps the facts of query `n`, and the world those of the next.
pub const SPEAKERS: usize = 64;
/// In a crowd, likewise.
pub const CROWD: usize = 1024;

/// A fact, as its query and its position there.
pub type FactAt = (usize, usize);

/// Four facts, and the speaker whom they concern.
#[derive(Clone, Copy)]
pub struct Step {
    pub speaker: usize,
    pub facts: [FactAt; 4],
}

pub struct Script<'a> {
    pub workload: &'a Workload,
    /// Queries to hand over whole.
    pub order: Vec<usize>,
    /// Each is a query's concept and three more of its facts, for a speaker of the name it asks for.
    pub events: Vec<Step>,
    /// Each sets four of a speaker's facts again.
    pub changes: Vec<Step>,
}

impl<'a> Script<'a> {
    pub fn new(workload: &'a Workload, count: usize) -> Self {
        let (rng, queries) = (&mut Rng::with_seed(12), workload.queries.len());
        let mut script =
            Self { workload, order: Vec::new(), events: Vec::new(), changes: Vec::new() };
        let name = |query| script.find(query, workload.speaker_key).map(|at| script.value(at));
        let names: Vec<_> = (0..queries).map(name).collect();
        let event = |rng: &mut Rng| {
            let (query, from) = (rng.usize(..queries), rng.usize(..SPEAKERS));
            let mut speakers = (from..from + SPEAKERS).map(|it| it % SPEAKERS);
            let speaker = speakers.find(|&it| names[it] == names[query]).unwrap_or(from);
            let mut others = script.impersonal(query);
            let facts = [script.concept(query)?, others.next()?, others.next()?, others.next()?];
            Some(Step { speaker, facts })
        };
        let change = |rng: &mut Rng| {
            let speaker = rng.usize(..SPEAKERS);
            let own: Vec<_> = script.kept(speaker).collect();
            Step { speaker, facts: [(); 4].map(|()| own[rng.usize(..own.len())]) }
        };
        let events = std::iter::repeat_with(|| event(rng)).flatten().take(count).collect();
        let changes = (0..count).map(|_| change(rng)).collect();
        (script.events, script.changes) = (events, changes);
        script.order = (0..count).map(|_| rng.usize(..queries)).collect();
        script
    }

    fn value(&self, (query, at): FactAt) -> &'a Constant {
        &self.workload.queries[query][at].1
    }

    fn is(&self, (query, at): FactAt, key: &str) -> bool {
        self.workload.queries[query][at].0.eq_ignore_ascii_case(key)
    }

    pub fn all(&self, query: usize) -> impl Iterator<Item = FactAt> + use<> {
        (0..self.workload.queries[query].len()).map(move |at| (query, at))
    }

    fn find(&self, query: usize, key: &str) -> Option<FactAt> {
        self.all(query).find(|&at| self.is(at, key))
    }

    pub fn concept(&self, query: usize) -> Option<FactAt> {
        self.find(query, "concept").filter(|&at| matches!(self.value(at), Constant::Word(_)))
    }

    /// What a speaker keeps of a query.
    pub fn kept(&self, query: usize) -> impl Iterator<Item = FactAt> {
        self.all(query).filter(|&at| !self.is(at, "concept"))
    }

    /// What an event or the world takes from one.
    pub fn impersonal(&self, query: usize) -> impl Iterator<Item = FactAt> {
        self.kept(query).filter(|&at| !self.is(at, self.workload.speaker_key))
    }
}
