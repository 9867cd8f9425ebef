//! Handing over a long layer: one pass on vector lanes finds that nothing in it needs care, and a
//! second stores its facts with no check and no branch.
#![allow(unsafe_code)]

use crate::Fact;
use crate::index::cell::{Cell, INFINITY, SIGN, Stamp, Tagged};
use core::hint::select_unpredictable;
use fearless_simd::{i32x8, prelude::*, u32x8};

/// Eight facts fill three vectors.
pub const BATCH: usize = 8;

/// The most that each of a batch's 24 numbers may be, unsigned.
#[derive(Default)]
pub struct Limits([[u32; 8]; 3]);

impl Limits {
    /// For tables of so many keys and words, at least one of each.
    pub fn new(keys: usize, words: usize) -> Self {
        let (k, w, n) = (keys as u32 - 1, words as u32 - 1, SIGN | INFINITY);
        Self([[k, w, n, k, w, n, k, w], [n, k, w, n, k, w, n, k], [w, n, k, w, n, k, w, n]])
    }

    /// Whether `layer` has a batch or more, with every id in its table, and neither NaN nor -0.
    #[inline(always)]
    pub fn allow<S: Simd>(&self, simd: S, layer: &[Fact]) -> bool {
        if layer.len() < BATCH {
            return false;
        }
        let Self(limits) = self;
        let load = |numbers: &[u32; 8]| u32x8::from_slice(simd, numbers);
        let limits = [load(&limits[0]), load(&limits[1]), load(&limits[2])];
        let mut highest = limits;
        // As signed integers, -0 is the lowest of all, and a positive NaN is above infinity.
        let (mut least, mut most) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
        for_batches::<BATCH>(
            layer,
            #[inline(always)]
            |batch| {
                let numbers: &[[u32; 8]; 3] = bytemuck::cast_ref(batch);
                for nth in 0..3 {
                    let vector = load(&numbers[nth]);
                    highest[nth] = highest[nth].max(vector);
                    least = least.min(vector.bitcast::<i32x8<S>>());
                    most = most.max(vector.bitcast::<i32x8<S>>());
                }
            },
        );
        let excess = (highest[0] ^ limits[0]) | (highest[1] ^ limits[1]) | (highest[2] ^ limits[2]);
        (excess.simd_eq(0) & least.simd_gt(i32::MIN) & most.simd_le(INFINITY as i32)).all_true()
    }
}

/// Shows `each` all of `layer`, `N` facts at a time. The last batch overlaps the one before, so
/// there is no remainder to branch on. Shows nothing if there are too few.
#[inline(always)]
fn for_batches<const N: usize>(layer: &[Fact], mut each: impl FnMut(&[Fact; N])) {
    let Some(last) = layer.last_chunk::<N>().map(core::ptr::from_ref) else { return };
    let mut next = layer.as_ptr().cast::<[Fact; N]>();
    loop {
        let is_last = next >= last;
        // SAFETY: it starts between the first fact and the last batch.
        each(unsafe { &*select_unpredictable(is_last, last, next) });
        if is_last {
            return;
        }
        next = next.wrapping_add(1);
    }
}

/// A fact's value, given what its word has in the table. Not for NaN or -0.
#[inline(always)]
pub fn tagged(fact: &Fact, as_word: Tagged) -> Tagged {
    // A number is laid out as it is when tagged.
    // SAFETY: a value is eight bytes with no padding.
    let raw = unsafe { core::ptr::from_ref(&fact.value).cast::<u64>().read_unaligned() };
    select_unpredictable(fact.value.word == 0, Tagged(raw), as_word)
}

/// Stores each fact at its key's place.
///
/// # Safety
/// The limits for `places` and `words` must allow `layer`, and every place must be in `cells`.
#[inline(always)]
pub unsafe fn store(
    layer: &[Fact],
    places: &[u16],
    words: &[Tagged],
    now: Stamp,
    cells: &mut [Cell],
) {
    const GROUP: usize = 4;
    for_batches::<GROUP>(
        layer,
        #[inline(always)]
        |batch| {
            // Many CPUs hold loads back until every earlier store knows its address, so a group's
            // addresses are all found before its first store.
            let mut at = [0; GROUP];
            for nth in 0..GROUP {
                // SAFETY: the limits have checked the key.
                at[nth] = usize::from(*unsafe { places.get_unchecked(batch[nth].key.0 as usize) });
            }
            for nth in 0..GROUP {
                // SAFETY: the limits have checked the word, and the caller the place.
                unsafe {
                    let as_word = *words.get_unchecked(batch[nth].value.word as usize);
                    cells.get_unchecked_mut(at[nth]).given =
                        tagged(&batch[nth], as_word).stamped(now);
                }
            }
        },
    );
}
