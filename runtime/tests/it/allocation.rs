//! Counts what each thread allocates.
#![allow(unsafe_code)]

use crate::random_game::{DATABASE, Game};
use crate::stage::build;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

pub fn live_bytes() -> isize {
    LIVE_BYTES.get()
}

// SAFETY: every call goes on to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_million_mixed_calls_allocate_nothing() {
    let mut games = [2, 3].map(|seed| Game::new(&DATABASE, seed));
    let (before, mut cues) = (ALLOCATIONS.get(), 0);
    for game in &mut games {
        for _ in 0..500_000 {
            _ = game.step();
            while let Some(cue) = game.runtime.poll() {
                cues += 1 + usize::from(
                    cue.text().len() + cue.payload().count() + cue.listeners().count() > 99,
                );
            }
        }
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(cues > 100_000, "{cues}");
}

#[test]
fn bare_matches_and_crowds_allocate_nothing() {
    let mut runtime = sayso::Runtime::new(sayso::Config::default()).unwrap();
    runtime
        .mount(build("a.say", "rule Ow {; concept Hit; criteria pain>1; line ow \"\"; }"))
        .unwrap();
    let (hit, pain) = (runtime.word("Hit").unwrap(), runtime.key("pain").unwrap());
    let crowd: Vec<_> = (0..40).map(|id| runtime.add_speaker(id, hit).unwrap()).collect();
    let (before, query) = (ALLOCATIONS.get(), sayso::Query::new(&[]).concept(hit));
    runtime
        .set_crowd_fact(pain, crowd.iter().copied().zip([0.0, 2.0].into_iter().cycle()))
        .unwrap();
    let hurt =
        runtime.find_best_for_crowd(&query, &crowd).unwrap().filter(|it| it.count > 0).count();
    let best = runtime.find_best(&query.speaker(crowd[1]), &mut []).unwrap();
    assert_eq!((hurt, best.count, ALLOCATIONS.get()), (20, 1, before));
}

#[test]
fn ten_thousand_mounts_leave_memory_flat() {
    let region = build(
        "cave.say",
        "rule Drip {; concept Greet; criteria damp=1; line drip \"\"; introduce self as \"Caver\"; }",
    );
    let (mut game, mut settled) = (Game::new(&DATABASE, 1), 0);
    for cycle in 0..10_000 {
        let mount = game.runtime.mount(region.clone()).unwrap();
        _ = game.step();
        game.runtime.unmount(mount).unwrap();
        while game.runtime.poll().is_some() {}
        if cycle == 1000 {
            settled = live_bytes();
        }
    }
    assert_eq!(live_bytes(), settled);
}

#[test]
fn the_default_capacities_take_what_the_manual_says() {
    let before = live_bytes();
    let _runtime = sayso::Runtime::new(sayso::Config::default()).unwrap();
    assert!((1_100_000..1_300_000).contains(&(live_bytes() - before)), "{}", live_bytes() - before);
}
