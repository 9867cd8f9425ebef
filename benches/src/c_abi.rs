//! sayso, driven as a C++ engine drives it.
#![allow(unsafe_code)]

use crate::game::TIES;
use crate::workload::{Packed, Workload, answer};
use sayso::Score;
use sayso_compiler::model::Constant;
use sayso_ffi::*;
use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

type Match = unsafe extern "C" fn(
    *mut sayso_runtime,
    *const sayso_query,
    *mut sayso_rule,
    usize,
    *mut sayso_best,
) -> sayso_status;

pub struct Engine {
    runtime: *mut sayso_runtime,
    /// Hidden from the optimiser, which could not see into a C library either.
    sayso_match: Match,
    queries: Packed<sayso_fact>,
    ties: [sayso_rule; TIES],
}

#[track_caller]
fn ok(status: sayso_status) {
    assert_eq!(status, SAYSO_OK);
}

impl Engine {
    /// Mounts the workload, looks its names up, and checks its own answers.
    pub fn new(workload: &Workload) -> Self {
        let (bytes, mut database, mut runtime) =
            (workload.database.bytes(), null_mut(), null_mut());
        // SAFETY: each pointer is to a live local, or is one that the library has just given.
        unsafe {
            let (start, flags) = (bytes.as_ptr().cast(), SAYSO_OPEN_COPY);
            ok(sayso_database_open(start, bytes.len(), flags, None, null_mut(), &mut database));
            ok(sayso_runtime_create(null(), &mut runtime));
            ok(sayso_runtime_mount(runtime, database, &mut 0));
            sayso_database_close(database);
        }
        let queries = Packed::new(&workload.queries, |key, value| {
            let text = |name: &str| CString::new(name).expect("no name holds a NUL");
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
        let sayso_match = std::hint::black_box(sayso_match as Match);
        let mut engine = Self { runtime, sayso_match, queries, ties: [0; TIES] };
        workload.verify("the C ABI", |query| {
            let best = engine.query(query);
            let names = engine.ties[..best.count].iter().map(|&rule| engine.name(rule));
            answer(Score::from_thousandths(best.score), names)
        });
        engine
    }

    fn name(&self, rule: sayso_rule) -> &str {
        let mut info = sayso_rule_info { size: size_of::<sayso_rule_info>(), ..Default::default() };
        // SAFETY: the runtime is live, and a rule's name lasts while its database is mounted.
        unsafe {
            ok(sayso_rule_describe(self.runtime, rule, &mut info));
            CStr::from_ptr(info.name).to_str().expect("names are UTF-8")
        }
    }

    /// A bare match, with all of a query's facts handed over.
    #[inline]
    pub fn query(&mut self, query: usize) -> sayso_best {
        let (facts, fact_count) = (self.queries[query].as_ptr(), self.queries[query].len());
        let query =
            sayso_query { size: size_of::<sayso_query>(), facts, fact_count, ..Default::default() };
        let mut best = sayso_best::default();
        // SAFETY: the runtime is live, and each array is as long as it is said to be.
        ok(unsafe {
            (self.sayso_match)(self.runtime, &query, self.ties.as_mut_ptr(), TIES, &mut best)
        });
        best
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the runtime is live, and is not used again.
        unsafe { sayso_runtime_destroy(self.runtime) };
    }
}
