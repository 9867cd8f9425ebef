//! Bytes read as a series of decisions.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Once the bytes run out, every decision is 0.
#[derive(Default)]
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn is_over(&self) -> bool {
        self.0.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn bits(&mut self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|_| self.byte()))
    }

    pub fn below(&mut self, end: usize) -> usize {
        let high = if end > 256 { usize::from(self.byte()) << 8 } else { 0 };
        (high | usize::from(self.byte())) % end.max(1)
    }

    /// Never true once the bytes have run out.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    pub fn any<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).copied()
    }

    pub fn pick<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }

    pub fn up_to<T>(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| item(self)).collect()
    }

    /// Mostly a small whole number, and sometimes one at an edge or NaN.
    pub fn number(&mut self) -> f32 {
        let edges = [-0.0, 0.5, 1e-45, f32::MIN_POSITIVE, 16_777_216.0, f32::MAX, f32::INFINITY];
        match self.below(16) {
            11 => self.pick(edges),
            12 => -self.pick(edges),
            13 => (self.below(4) as f32).next_up(),
            14 => (self.below(4) as f32).next_down(),
            15 => f32::from_bits(self.bits() as u32),
            small => (small % 6) as f32,
        }
    }

    /// Mostly a few seconds, and sometimes near the end of time.
    pub fn time(&mut self) -> u64 {
        match self.byte() {
            255 => u64::MAX - u64::from(self.byte()),
            254 => 1 << self.below(64),
            short => u64::from(short) * 12_500,
        }
    }
}

/// Bytes that depend only on `seed`.
pub fn noise(seed: u64, count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.u8(..)).collect()
}

/// A seed that any change to `input` changes.
pub fn lot(input: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(input)
}

/// Seeds for a target whose whole input is choices.
pub fn seeds() -> Vec<Vec<u8>> {
    (1..=24).map(|seed| noise(seed, 16 * seed as usize)).collect()
}
