//! Bare matching, and each thread's scratch.

use crate::guard::{Outcome, Usage, call, read, read_maybe_calling_back, write};
use crate::pointers::{
    List, Out, array, check_room, growable, required, try_box, uninit_array, whole,
};
use crate::status::Fault;
use crate::types::{fact_array, optional_speaker, optional_word};
use crate::{
    sayso_fact, sayso_rule, sayso_runtime, sayso_score, sayso_speaker, sayso_status, sayso_word,
};
use alloc::boxed::Box;
use core::{cell::UnsafeCell, ffi::c_void, slice};
use sayso::{Best, Fact, Query, RuleHandle, Runtime, Scratch, Speaker, Word};
use sayso_kernel::matcher::Ties;

/// The most layers that a `sayso_query` may have below its facts.
pub const SAYSO_MAX_LAYERS: usize = 15;

/// One thread's room for queries. With one each, threads can share a runtime without a lock.
pub struct sayso_scratch {
    usage: Usage,
    inner: UnsafeCell<Scratch>,
}

impl sayso_scratch {
    #[inline(always)]
    pub(crate) fn lend(&self, body: impl FnOnce(&mut Scratch) -> Outcome) -> Outcome {
        // SAFETY: `alone` refuses a second borrow, and the header forbids sharing between threads.
        self.usage.alone(|| body(unsafe { &mut *self.inner.get() }))
    }
}

/// An array of facts. Of two with one key, the later counts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_layer {
    /// The first of them.
    pub facts: *const sayso_fact,
    /// How many there are.
    pub fact_count: usize,
}

/// Facts for a bare match. The first layer that has a key wins: the concept, `facts`, `layers` in
/// order, the speaker's memory and facts, the regions' facts, and the world's memory and facts.
/// Its ids are not checked: one that names nothing is a key or word that no rule tests.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_query {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The concept, or 0. It may be an ordinary fact instead, but given here it spares a visit to
    /// each database that has no rule for it.
    pub concept_id: sayso_word,
    /// Whose memory and facts lie under the layers, or 0.
    pub speaker: sayso_speaker,
    /// The first layer.
    pub facts: *const sayso_fact,
    /// How many facts it has.
    pub fact_count: usize,
    /// Any further layers.
    pub layers: *const sayso_layer,
    /// How many there are, up to `SAYSO_MAX_LAYERS`.
    pub layer_count: usize,
}

pub(crate) unsafe fn with_query(
    query: *const sayso_query,
    body: impl FnOnce(&Query<'_>) -> Outcome,
) -> Outcome {
    let query = growable(query)?;
    let first = [fact_array(query.facts, query.fact_count)?];
    let all;
    let mut converted = Query::new(if query.layer_count == 0 {
        &first
    } else {
        all = stack(first[0], array(query.layers, query.layer_count)?)?;
        &all[..=query.layer_count]
    });
    converted.concept = optional_word(query.concept_id);
    converted.speaker = optional_speaker(query.speaker);
    body(&converted)
}

#[inline(never)]
unsafe fn stack<'a>(
    first: &'a [Fact],
    rest: &[sayso_layer],
) -> Outcome<[&'a [Fact]; SAYSO_MAX_LAYERS + 1]> {
    if rest.len() > SAYSO_MAX_LAYERS {
        return Err(Fault::invalid("a query has more than SAYSO_MAX_LAYERS layers"));
    }
    let mut all = [first; SAYSO_MAX_LAYERS + 1];
    for (place, layer) in all[1..].iter_mut().zip(rest) {
        *place = fact_array(layer.facts, layer.fact_count)?;
    }
    Ok(all)
}

/// The result of a bare match.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_best {
    /// The best score, or 0 if no rule matches.
    pub score: sayso_score,
    /// How many rules have it.
    pub count: usize,
}

/// A rule that matches.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_scored {
    /// The rule.
    pub rule: sayso_rule,
    /// Its score.
    pub score: sayso_score,
}

/// Says whether a rule that matches may win. It may make calls that only read the runtime.
pub type sayso_filter_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, rule: sayso_rule) -> bool>;

/// Where a match's results go.
type Results = (*mut sayso_rule, usize, *mut sayso_best);

// A `RuleHandle` is laid out as its bits, so the kernel writes straight into the caller's array.
const _: () = assert!(size_of::<RuleHandle>() == size_of::<sayso_rule>());

#[inline(never)]
unsafe fn find_ties(
    query: *const sayso_query,
    (ties, capacity, best): Results,
    find: &mut dyn FnMut(&Query<'_>, Ties<'_>) -> Result<Best, sayso::Error>,
) -> Outcome {
    let (out, places) = (Out::required(best)?, uninit_array(ties.cast(), capacity)?);
    with_query(query, |query| {
        let Best { score, count, .. } = find(query, Ties::uninit(places))?;
        out.set(sayso_best { score: score.thousandths(), count })?;
        check_room(ties, capacity, count)
    })
}

/// [`find_ties`] for the usual call. It says whether that was all: on anything else, a fault
/// included, it gives up, so that this path has next to no code but its own.
#[inline(always)]
unsafe fn find_usual_ties(
    query: *const sayso_query,
    (ties, capacity, best): Results,
    find: impl FnOnce(Option<Word>, Option<Speaker>, &[Fact], Ties<'_>) -> Option<Best>,
) -> bool {
    let Some(query) = whole(query).filter(|query| query.layer_count == 0) else { return false };
    let (facts, count) = (query.facts.cast::<Fact>(), query.fact_count);
    // One test for all three, but for null.
    let low_bits =
        ((best.addr() | ties.addr()) % align_of::<u64>()) | (facts.addr() % align_of::<Fact>());
    if low_bits | (capacity | count) >> (usize::BITS - 5) != 0 || best.is_null() || ties.is_null() {
        return false;
    }
    let facts = match facts.is_null() {
        false => slice::from_raw_parts(facts, count),
        true if count == 0 => &[],
        true => return false,
    };
    let places = Ties::uninit(slice::from_raw_parts_mut(ties.cast(), capacity));
    let (concept, speaker) = (optional_word(query.concept_id), optional_speaker(query.speaker));
    let Some(Best { score, count, .. }) = find(concept, speaker, facts, places) else {
        return false;
    };
    best.write(sayso_best { score: score.thousandths(), count });
    count <= capacity
}

/// Finds the best score, and lists the rules that have it in no promised order. This is a bare
/// match: it spends nothing, draws nothing and adds no facts. Spent rules take part, and so do
/// those that rest on chance or on a game-defined test.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_match(
    runtime: *mut sayso_runtime,
    query: *const sayso_query,
    ties: *mut sayso_rule,
    capacity: usize,
    best: *mut sayso_best,
) -> sayso_status {
    write(runtime, |runtime| {
        let is_done = find_usual_ties(
            query,
            (ties, capacity, best),
            #[inline(always)]
            |concept, speaker, facts, ties| runtime.find_usual(concept, speaker, facts, ties),
        );
        if is_done {
            return Ok(());
        }
        sayso_kernel::cold();
        find_ties(query, (ties, capacity, best), &mut |query, ties| {
            runtime.find_best_into(query, ties)
        })
    })
}

/// As `sayso_match`, from any thread, and among only the rules that `filter` allows, unless it is
/// null. It is not asked about rules that score less than one that it has allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_match_in(
    runtime: *const sayso_runtime,
    scratch: *mut sayso_scratch,
    query: *const sayso_query,
    filter: sayso_filter_fn,
    user: *mut c_void,
    ties: *mut sayso_rule,
    capacity: usize,
    best: *mut sayso_best,
) -> sayso_status {
    let body = |runtime: &Runtime| {
        required(scratch)?.lend(|scratch| {
            let results = (ties, capacity, best);
            let is_done = filter.is_none()
                && find_usual_ties(
                    query,
                    results,
                    #[inline(always)]
                    |concept, speaker, facts, ties| {
                        runtime.find_usual_in(scratch, concept, speaker, facts, ties)
                    },
                );
            if is_done {
                return Ok(());
            }
            // SAFETY: the game gave this function for this use.
            let mut accept =
                |rule: RuleHandle| filter.is_none_or(|it| unsafe { it(user, rule.to_bits()) });
            find_ties(query, results, &mut |query, ties| {
                runtime.find_best_into_in(scratch, query, ties, &mut accept)
            })
        })
    };
    read_maybe_calling_back(runtime, filter.is_some(), body)
}

/// Lists every rule that matches, in no promised order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_match_all(
    runtime: *mut sayso_runtime,
    query: *const sayso_query,
    matches: *mut sayso_scored,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    write(runtime, |runtime| {
        let mut list = List::new(matches, capacity, count)?;
        with_query(query, |query| {
            Ok(runtime.find_all(query, |rule, score| {
                list.push(sayso_scored {
                    rule: rule.handle().to_bits(),
                    score: score.thousandths(),
                });
            })?)
        })?;
        list.finish()
    })
}

/// Creates room for one thread's queries on this runtime. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_scratch_create(
    runtime: *const sayso_runtime,
    scratch: *mut *mut sayso_scratch,
) -> sayso_status {
    read(runtime, |runtime| {
        let out = Out::required(scratch)?.emptied();
        let inner = UnsafeCell::new(runtime.new_scratch()?);
        out.set(Box::into_raw(try_box(sayso_scratch { usage: Usage::default(), inner })?))
    })
}

/// Makes a scratch fit again after a mount, unmount or reload. Allocates only if it did not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_scratch_refresh(
    runtime: *const sayso_runtime,
    scratch: *mut sayso_scratch,
) -> sayso_status {
    read(runtime, |runtime| {
        required(scratch)?.lend(|scratch| Ok(runtime.refresh_scratch(scratch)?))
    })
}

/// Destroys a scratch, before or after its runtime. Null does nothing. It fails only inside a
/// callback of a call that is using the scratch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_scratch_destroy(scratch: *mut sayso_scratch) -> sayso_status {
    call(|| {
        if !scratch.is_null() {
            required(scratch)?.usage.retire()?;
            // SAFETY: it came from `sayso_scratch_create`, and `retire` found it unused.
            drop(unsafe { Box::from_raw(scratch) });
        }
        Ok(())
    })
}
