//! Chance, and timers that are set by it.

use super::tuning::Span;
use sayso::Time;
use sayso::library::{combine, identity};
use sayso::wire::wire_struct;

/// A stream of draws. Each kind has its own, so that adding one leaves the others' luck alone.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Rng {
    stream: u64,
    count: u64,
}

wire_struct!(Rng { stream, count });

impl Rng {
    pub fn new(seed: u64, purpose: &str, kind: &str) -> Self {
        Self { stream: combine(combine(seed, identity(purpose)), identity(kind)), count: 0 }
    }

    /// From 0 up to, but not including, `end`.
    pub fn below(&mut self, end: u64) -> u64 {
        self.count = self.count.wrapping_add(1);
        ((u128::from(combine(self.stream, self.count)) * u128::from(end)) >> 64) as u64
    }

    pub fn within(&mut self, span: Span) -> u64 {
        span.low + self.below(span.high - span.low + 1)
    }

    pub fn pick<T>(&mut self, mut choices: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = choices.clone().count() as u64;
        if count == 0 { None } else { choices.nth(self.below(count) as usize) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timer {
    elapsed: Time,
    length: Time,
}

wire_struct!(Timer { elapsed, length });

impl Timer {
    pub fn new(span: Span, rng: &mut Rng) -> Self {
        Self { elapsed: 0, length: rng.within(span) }
    }

    /// Lets `step` pass, and says whether the time is up. It is up a step early rather than leave
    /// `span`, so the range holds as the game sees it, frame by frame.
    pub fn run(&mut self, step: Time, span: Span) -> bool {
        self.elapsed = self.elapsed.saturating_add(step);
        let is_last_chance = self.elapsed.saturating_add(step) > span.high;
        self.elapsed >= span.low && (self.elapsed >= self.length || is_last_chance)
    }
}
