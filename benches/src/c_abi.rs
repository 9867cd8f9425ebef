//! sayso, driven as a C++ engine drives it.
#![allow(unsafe_code)]

use crate::game::TIES;
use crate::script::{CROWD, SPEAKERS, Script, Step};
use crate::workload::{Packed, Workload, answer};
use sayso::Score;
use sayso_compiler::model::Constant;
use sayso_ffi::*;
use std::ffi::{CStr, CString};
use std::hint::black_box;
use std::ptr::null_mut;

/// Calls an export as C does, where the optimiser cannot see into it, and checks its status.
macro_rules! call {
    ($export:ident($($argument:expr),*)) => {{
        let export: unsafe extern "C" fn($(call!(@any $argument)),*) -> _ = $export;
        ok(black_box(export)($($argument),*))
    }};
    (@any $argument:expr) => { _ };
}

type Change = (sayso_speaker, [sayso_fact; 4]);

/// Its methods are sound because the runtime lives as long as it does, and every other pointer is
/// to a live local or an array as long as it is said to be.
pub struct Engine {
    runtime: *mut sayso_runtime,
    pub queries: Packed<sayso_fact>,
    ties: [sayso_rule; TIES],
    speakers: Vec<sayso_speaker>,
    events: Vec<Change>,
    changes: Vec<Change>,
    pub winners: Vec<sayso_winner>,
}

fn text(name: &str) -> CString {
    CString::new(name).expect("no name holds a NUL")
}

fn of_speaker(handle: sayso_speaker) -> sayso_owner {
    sayso_owner { kind: SAYSO_OWNER_SPEAKER, handle }
}

#[track_caller]
fn ok(status: sayso_status) {
    assert_eq!(status, SAYSO_OK);
}

impl Engine {
    /// Mounts the workload, looks its names up, and checks its own answers.
    pub fn new(workload: &Workload) -> Self {
        Self::with_room(workload, SPEAKERS)
    }

    fn with_room(workload: &Workload, speakers: usize) -> Self {
        let mut config = sayso_config { size: size_of::<sayso_config>(), ..Default::default() };
        (config.speakers, config.speaker_facts, config.world_facts) = (speakers as u32, 1024, 1024);
        (config.speaker_memory, config.world_memory, config.marks) = (1024, 2048, 16384);
        (config.used_lines, config.pending, config.cues, config.names) = (32768, 1024, 4096, 16384);
        let (bytes, mut database, mut runtime) =
            (workload.database.bytes(), null_mut(), null_mut());
        // SAFETY: each pointer is to a live local, or is one that the library has just given.
        unsafe {
            let (start, flags) = (bytes.as_ptr().cast(), SAYSO_OPEN_COPY);
            ok(sayso_database_open(start, bytes.len(), flags, None, null_mut(), &mut database));
            ok(sayso_runtime_create(&config, &mut runtime));
            ok(sayso_runtime_mount(runtime, database, &mut 0));
            sayso_database_close(database);
        }
        let queries = Packed::new(&workload.queries, |key, value| {
            let mut fact = sayso_fact::default();
            // SAFETY: the runtime is live, and so are the texts and the fact.
            unsafe {
                ok(sayso_key_get(runtime, text(key).as_ptr(), &mut fact.key));
                match value {
                    Constant::Number(number) => fact.value.bits = number.to_bits(),
                    Constant::Word(word) => {
                        ok(sayso_word_get(runtime, text(word).as_ptr(), &mut fact.value.word));
                    }
                }
            }
            fact
        });
        let [events, changes] = Default::default();
        let (ties, speakers, winners) = ([0; TIES], Vec::new(), Vec::new());
        let mut engine = Self { runtime, queries, ties, speakers, events, changes, winners };
        workload.verify("the C ABI", |query| {
            let best = engine.query(query);
            engine.answer(best)
        });
        engine
    }

    /// With the script's speakers and world.
    pub fn kept(script: &Script<'_>) -> Self {
        let engine = Self::cast(script, SPEAKERS);
        let world: Vec<_> = script.impersonal(SPEAKERS).map(|at| engine.queries[at]).collect();
        engine.set(sayso_owner { kind: SAYSO_OWNER_WORLD, handle: 0 }, &world);
        engine
    }

    /// With the script's crowd.
    pub fn crowded(script: &Script<'_>) -> Self {
        Self::cast(script, CROWD.min(script.workload.queries.len()))
    }

    fn cast(script: &Script<'_>, count: usize) -> Self {
        let (mut engine, mut name) = (Self::with_room(script.workload, count), 0);
        // SAFETY: see `Engine`.
        unsafe { call!(sayso_word_get(engine.runtime, c"anyone".as_ptr(), &mut name)) };
        for query in 0..count {
            let mut speaker = 0;
            // SAFETY: see `Engine`.
            unsafe { call!(sayso_speaker_add(engine.runtime, query as u64, name, &mut speaker)) };
            let facts: Vec<_> = script.kept(query).map(|at| engine.queries[at]).collect();
            engine.set(of_speaker(speaker), &facts);
            engine.speakers.push(speaker);
        }
        let change =
            |it: &Step| (engine.speakers[it.speaker], it.facts.map(|at| engine.queries[at]));
        let [events, changes] =
            [&script.events, &script.changes].map(|it| it.iter().map(change).collect());
        (engine.events, engine.changes) = (events, changes);
        engine.winners.resize(count, sayso_winner::default());
        engine
    }

    /// Gives each speaker so many more facts, which no rule reads.
    pub fn knowing_more(self, count: usize) -> Self {
        let fact = |nth| self.look_up(&text(&format!("extra{nth}")), c"1", true);
        let facts: Vec<_> = (0..count).map(fact).collect();
        self.speakers.iter().for_each(|&speaker| self.set(of_speaker(speaker), &facts));
        self
    }

    /// The last query's answer.
    pub fn answer(&self, best: sayso_best) -> String {
        let names = self.ties[..best.count].iter().map(|&rule| self.name(rule));
        answer(Score::from_thousandths(best.score), names)
    }

    fn name(&self, rule: sayso_rule) -> &str {
        let mut info = sayso_rule_info { size: size_of::<sayso_rule_info>(), ..Default::default() };
        // SAFETY: the runtime is live, and a rule's name lasts while its database is mounted.
        unsafe {
            ok(sayso_rule_describe(self.runtime, rule, &mut info));
            CStr::from_ptr(info.name).to_str().expect("names are UTF-8")
        }
    }

    #[inline(always)]
    fn find(
        &mut self,
        speaker: sayso_speaker,
        concept_id: sayso_word,
        facts: *const [sayso_fact],
    ) -> sayso_best {
        let (size, fact_count, facts) = (size_of::<sayso_query>(), facts.len(), facts.cast());
        let query =
            sayso_query { size, concept_id, speaker, facts, fact_count, ..Default::default() };
        let mut best = sayso_best::default();
        // SAFETY: see `Engine`.
        unsafe {
            call!(sayso_match(self.runtime, &query, self.ties.as_mut_ptr(), TIES, &mut best))
        };
        best
    }

    /// A bare match, with all of a query's facts handed over.
    #[inline]
    pub fn query(&mut self, query: usize) -> sayso_best {
        self.find(0, 0, &raw const self.queries[query])
    }

    /// A bare match of one of the script's events.
    #[inline]
    pub fn event(&mut self, nth: usize) -> sayso_best {
        let (speaker, [concept, facts @ ..]) = &self.events[nth];
        self.find(*speaker, concept.value.word, &raw const facts[..])
    }

    /// Raises one, lets a quarter of a second pass, and polls. Gives how many lines started.
    #[inline]
    pub fn speak(&mut self, nth: usize) -> usize {
        let (speaker, [concept, facts @ ..]) = &self.events[nth];
        let (concept_id, fact_count, facts) = (concept.value.word, facts.len(), facts.as_ptr());
        let request = sayso_request { speaker: *speaker, concept_id, facts, fact_count };
        let mut cue = sayso_cue { size: size_of::<sayso_cue>(), ..Default::default() };
        let poll: unsafe extern "C" fn(_, _) -> _ = sayso_poll;
        let (poll, mut started) = (black_box(poll), 0);
        // SAFETY: see `Engine`.
        unsafe {
            call!(sayso_raise(self.runtime, &request, null_mut()));
            call!(sayso_advance(self.runtime, 250_000));
            while poll(self.runtime, &mut cue) == SAYSO_OK {
                started += usize::from(cue.kind == SAYSO_CUE_STARTED);
            }
        }
        started
    }

    #[inline(always)]
    fn set(&self, owner: sayso_owner, facts: &[sayso_fact]) {
        // SAFETY: see `Engine`.
        unsafe { call!(sayso_facts_set(self.runtime, owner, facts.as_ptr(), facts.len())) };
    }

    /// Makes one of the script's changes.
    #[inline]
    pub fn change(&mut self, nth: usize) {
        self.set(of_speaker(self.changes[nth].0), &self.changes[nth].1);
    }

    /// Matches the concept of an event for all of the speakers, into `winners`.
    #[inline]
    pub fn crowd(&mut self, event: usize) {
        let (size, concept_id) = (size_of::<sayso_query>(), self.events[event].1[0].value.word);
        let query = sayso_query { size, concept_id, ..Default::default() };
        let (speakers, count, winners) =
            (self.speakers.as_ptr(), self.speakers.len(), self.winners.as_mut_ptr());
        // SAFETY: see `Engine`.
        unsafe { call!(sayso_match_crowd(self.runtime, &query, speakers, count, winners)) };
    }

    /// A fact from its text.
    #[inline]
    pub fn look_up(&self, key: &CStr, value: &CStr, is_new: bool) -> sayso_fact {
        let mut fact = sayso_fact::default();
        // SAFETY: see `Engine`.
        unsafe {
            match is_new {
                true => call!(sayso_key_get(self.runtime, key.as_ptr(), &mut fact.key)),
                false => call!(sayso_key_find(self.runtime, key.as_ptr(), &mut fact.key)),
            }
            call!(sayso_value_parse(self.runtime, value.as_ptr(), &mut fact.value));
        }
        fact
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the runtime is live, and is not used again.
        unsafe { sayso_runtime_destroy(self.runtime) };
    }
}
