//! Counter-based random numbers. A draw is a hash of the seed, the count of raises, the speaker, the
//! thing drawn for and the purpose. None depends on an earlier one, so previews tell the truth and
//! order cannot matter.

use crate::clock::Time;
use sayso_kernel::format::Interval;
use sayso_kernel::identity::{combine, mix};

/// Replays depend on these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    RandomNumber = 1,
    Tie = 2,
    Chance = 3,
    Group = 4,
    Odds = 5,
    Line = 6,
    Predelay = 7,
    Delay = 8,
    Respeak = 9,
    Respondent = 10,
    Reaction = 11,
    Payload = 12,
}

/// The draws of one speaker in one raise.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dice(pub u64);

impl Dice {
    #[inline]
    pub fn new(seed: u64, raise: u64, speaker_id: u64) -> Self {
        Self(combine(combine(seed, raise), speaker_id))
    }

    #[inline]
    pub fn bits(self, purpose: Purpose, thing: u64) -> u64 {
        mix(self.0.wrapping_add((purpose as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)) ^ thing)
    }

    /// From 0 up to, but not including, `end`.
    #[inline]
    pub fn below(self, purpose: Purpose, thing: u64, end: u64) -> u64 {
        ((u128::from(self.bits(purpose, thing)) * u128::from(end)) >> 64) as u64
    }

    #[inline]
    pub fn time(self, purpose: Purpose, thing: u64, interval: &Interval) -> Time {
        let (low, high) = (interval.low.get(), interval.high.get());
        if low == high { low } else { low + self.below(purpose, thing, high - low + 1) }
    }
}
