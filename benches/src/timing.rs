//! Timing that holds up on a busy machine: rivals take turns, and each keeps its best round.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Some work, which says how long one item of it took, in nanoseconds.
pub type Pass<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// A pass that calls `work` with each number below `count`.
///
/// It goes through them once before the clock starts, so what ran before it makes no difference.
pub fn pass<'a, T>(count: usize, mut work: impl FnMut(usize) -> T + 'a) -> Pass<'a> {
    Box::new(move || {
        let times =
            [(); 2].map(|()| once(|| (0..count).for_each(|item| _ = black_box(work(item)))));
        times[1] / count as f64
    })
}

/// The best time of each pass, after they have taken turns for `duration`, and at least thrice.
pub fn race<const N: usize>(duration: Duration, mut passes: [Pass<'_>; N]) -> [f64; N] {
    race_all(duration, &mut passes).try_into().expect("there is a time for each")
}

pub fn race_all(duration: Duration, passes: &mut [Pass<'_>]) -> Vec<f64> {
    let (start, mut rounds) = (Instant::now(), 0);
    let mut best = vec![f64::INFINITY; passes.len()];
    while rounds < 3 || start.elapsed() < duration {
        passes.iter_mut().zip(&mut best).for_each(|(pass, best)| *best = best.min(pass()));
        rounds += 1;
    }
    best
}

/// How long `work` takes, with what reading the clock adds.
#[inline(always)]
pub fn once<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_nanos() as f64
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// What reading the clock adds to [`once`].
pub fn clock_cost() -> f64 {
    median((0..1001).map(|_| once(|| ())).collect())
}

/// The time of each item by itself: its median over some rounds through them all.
pub fn each<T>(count: usize, mut work: impl FnMut(usize) -> T) -> Vec<f64> {
    let mut times = vec![Vec::new(); count];
    for _ in 0..15 {
        times.iter_mut().enumerate().for_each(|(item, times)| times.push(once(|| work(item))));
    }
    let clock = clock_cost();
    times.into_iter().map(|times| (median(times) - clock).max(0.0)).collect()
}

pub fn slowest<T>(count: usize, work: impl FnMut(usize) -> T) -> f64 {
    each(count, work).into_iter().fold(0.0, f64::max)
}

/// The median time of an item that comes after a frame's worth of other work has emptied the caches.
pub fn cold<T>(count: usize, mut work: impl FnMut(usize) -> T) -> f64 {
    const SAMPLES: usize = 41;
    let mut other_data = vec![1u64; (96 << 20) / 8];
    let sample = |nth: usize| {
        black_box(&mut other_data).iter_mut().step_by(8).for_each(|word| *word += 1);
        // The clock's own code and data have gone cold too.
        once(|| ());
        once(|| work(nth * count / SAMPLES))
    };
    median((0..SAMPLES).map(sample).collect()) - clock_cost()
}

/// A pass that times `work` as [`cold`] does.
pub fn cold_pass<'a, T>(count: usize, mut work: impl FnMut(usize) -> T + 'a) -> Pass<'a> {
    Box::new(move || cold(count, &mut work))
}
