//! Random draws. Each is a hash of what it is for, so none need be stored or made in any order.

use super::format::Interval;
use sayso::Time;
use sayso::library::{combine, flush_denormal};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dice(pub u64);

sayso::wire::wire_struct!(Dice { 0 });

impl Dice {
    pub fn of(self, part: impl TryInto<u64>) -> Self {
        Self(combine(self.0, part.try_into().unwrap_or(0)))
    }

    pub fn time(self, Interval { low, high }: Interval) -> Time {
        low + (((u128::from(high - low) + 1) * u128::from(self.0)) >> 64) as Time
    }

    pub fn number(self, low: f32, high: f32) -> f32 {
        let [low, high] = [low, high].map(|end| f64::from(flush_denormal(end)));
        let share = (self.0 >> 40) as f64 / f64::from((1 << 24) - 1);
        flush_denormal((low + (high - low) * share) as f32)
    }
}
