//! Storing the facts that come with a query in its thread's frame.
#![allow(unsafe_code)]

use super::codec::{Codec, Encoder};
use super::columns::{ABSENT, OwnCells};
use super::frame::{Cells, KeyCells};
use super::{Frame, Lanes, Matcher};
use crate::index::encoding::{INFINITY, SIGN};
use crate::names::Names;
use crate::simd::Job;
use crate::{Fact, Word};
use core::hint::select_unpredictable;
use fearless_simd::{i32x8, prelude::*, u32x8};

/// Eight facts fill three vectors.
const BATCH: usize = 8;

/// The facts of one query that are kept nowhere else. Within a layer, the later of two counts.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    pub names: &'a Names,
    /// The value of the matcher's concept key, over all else.
    pub concept: Option<Word>,
    /// Over the game's layers.
    pub top: &'a [Fact],
    /// The game's layers, the first uppermost.
    pub given: &'a [&'a [Fact]],
    /// The slot of the speaker whose own facts lie under those.
    pub speaker: Option<u32>,
    /// Between the speaker's own and the shared ones.
    pub supplied: &'a [Fact],
}

/// A query of one layer.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub concept: Option<Word>,
    pub facts: &'a [Fact],
    pub speaker: Option<u32>,
}

impl Matcher {
    /// Starts a query. Gives its cells, and the position of the node that its concept leads to.
    #[inline(always)]
    pub(super) fn begin<'a>(
        &self,
        lanes: Lanes,
        frame: &'a mut Frame,
        own: Option<OwnCells<'a>>,
        layers: &Layers<'_>,
    ) -> (Cells<'a>, u32) {
        let (codec, names) = (&self.codec, layers.names);
        let mut giver = Giver::new(codec, frame);
        for fact in layers.supplied {
            let Some((position, cell)) = giver.encode(codec, names, fact) else { continue };
            // SAFETY: the codec gave the position, and the columns are its database's.
            unsafe {
                let own = own.map_or(ABSENT, |own| own.get(position));
                giver.store(position, select_unpredictable(own == ABSENT, cell, own));
            }
        }
        for layer in layers.given.iter().rev() {
            if layer.len() < BATCH || !giver.give_usual(lanes, layer) {
                giver.give_any(codec, names, layer);
            }
        }
        giver.give_any(codec, names, layers.top);
        let concept = layers.concept.map(|it| codec.encode_word(names, &self.start.concept, it));
        self.finish_giving(giver, concept, own)
    }

    /// [`Matcher::begin`] for an event whose facts are all usual.
    #[inline(always)]
    pub(super) fn begin_usual<'a>(
        &self,
        lanes: Lanes,
        frame: &'a mut Frame,
        own: Option<OwnCells<'a>>,
        event: Event<'_>,
    ) -> Option<(Cells<'a>, u32)> {
        let mut giver = Giver::new(&self.codec, frame);
        let concept = match event.concept {
            Some(word) => Some(giver.encoder.encode_word(&self.start.concept, word)?),
            None => None,
        };
        giver.give_usual(lanes, event.facts).then(|| self.finish_giving(giver, concept, own))
    }

    #[inline(always)]
    fn finish_giving<'a>(
        &self,
        mut giver: Giver<'_, 'a>,
        concept: Option<u32>,
        own: Option<OwnCells<'a>>,
    ) -> (Cells<'a>, u32) {
        let mut start = self.start.root;
        if let Some(cell) = concept {
            // SAFETY: the place is the codec's.
            unsafe { giver.store(self.start.concept.position(), cell) };
            start = self.start.for_concept(cell);
        }
        (Cells { keys: giver.keys, stamp: giver.stamp, own }, start)
    }
}

/// Stores one query's facts. `keys` has an item for each of the encoder's places.
struct Giver<'c, 'a> {
    encoder: Encoder<'c>,
    keys: &'a mut [KeyCells],
    stamp: u32,
}

impl<'c, 'a> Giver<'c, 'a> {
    #[inline(always)]
    fn new(codec: &'c Codec, frame: &'a mut Frame) -> Self {
        let (keys, stamp) = frame.next_query();
        assert!(keys.len() > codec.key_count(), "the frame is another database's");
        Self { encoder: codec.encoder(), keys, stamp }
    }

    /// # Safety
    /// `position` must be a place's.
    #[inline(always)]
    unsafe fn store(&mut self, position: usize, cell: u32) {
        debug_assert!(position < self.keys.len());
        // SAFETY: the caller's promise.
        let cells = unsafe { self.keys.get_unchecked_mut(position) };
        (cells.given, cells.stamp) = (cell, self.stamp);
    }

    /// Says whether all of the facts were usual. If not, they must be given again.
    #[inline(always)]
    fn give_usual(&mut self, lanes: Lanes, facts: &[Fact]) -> bool {
        if facts.len() >= BATCH {
            let copy = Giver { encoder: self.encoder, keys: self.keys, stamp: self.stamp };
            return Batches(copy, facts).give(lanes);
        }
        for fact in facts {
            let Some((position, cell)) = self.encoder.encode_usual(fact) else { return false };
            // SAFETY: the encoder gave the position.
            unsafe { self.store(position, cell) };
        }
        true
    }

    #[inline(always)]
    fn encode(&self, codec: &Codec, names: &Names, fact: &Fact) -> Option<(usize, u32)> {
        let unusual =
            || if fact.value.is_missing() { None } else { Some(codec.encode_any(names, fact)) };
        self.encoder.encode_usual(fact).or_else(unusual)
    }

    #[inline(always)]
    fn give_any(&mut self, codec: &Codec, names: &Names, facts: &[Fact]) {
        for fact in facts {
            if let Some((position, cell)) = self.encode(codec, names, fact) {
                // SAFETY: the codec gave the position.
                unsafe { self.store(position, cell) };
            }
        }
    }
}

/// [`Giver::give_usual`] for a long layer, which is checked on vector lanes.
struct Batches<'c, 'a>(Giver<'c, 'a>, &'a [Fact]);

impl Batches<'_, '_> {
    // Not inlined, so that it is compiled once, and not again in each caller's crate.
    #[inline(never)]
    fn give(&mut self, lanes: Lanes) -> bool {
        lanes.run(self)
    }
}

impl Job for &mut Batches<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> bool {
        let Batches(Giver { encoder, ref mut keys, stamp }, layer) = *self;
        let mut giver = Giver { encoder, keys, stamp };
        if !are_usual(simd, layer, encoder.ends()) {
            return false;
        }
        for_batches::<4>(
            layer,
            #[inline(always)]
            |[a, b, c, d]| {
                // Many CPUs hold loads back until every earlier store knows its address, so a
                // batch's addresses are all found before its first store.
                // SAFETY: each key and word has been checked, and the encoder gives the positions.
                unsafe {
                    let encode = |fact| encoder.encode_unchecked(fact);
                    let cells = [encode(a), encode(b), encode(c), encode(d)];
                    let mut put = |nth: usize| giver.store(cells[nth].0, cells[nth].1);
                    put(0);
                    put(1);
                    put(2);
                    put(3);
                }
            },
        );
        true
    }
}

/// Whether a batch or more of facts have every key and word below these ends, and neither NaN nor -0.
#[inline(always)]
fn are_usual<S: Simd>(simd: S, layer: &[Fact], (keys, words): (usize, usize)) -> bool {
    let (k, w, n) = (keys as u32 - 1, words as u32 - 1, SIGN | INFINITY);
    let load = |numbers: &[u32; 8]| u32x8::from_slice(simd, numbers);
    let limits = [
        load(&[k, w, n, k, w, n, k, w]),
        load(&[n, k, w, n, k, w, n, k]),
        load(&[w, n, k, w, n, k, w, n]),
    ];
    let mut highest = limits;
    // As signed integers, -0 is the lowest of all, and a positive NaN is above infinity.
    let (mut least, mut most) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
    for_batches::<BATCH>(
        layer,
        #[inline(always)]
        |batch| {
            let numbers: &[[u32; 8]; 3] = bytemuck::cast_ref(batch);
            let (a, b, c) = (load(&numbers[0]), load(&numbers[1]), load(&numbers[2]));
            highest = [highest[0].max(a), highest[1].max(b), highest[2].max(c)];
            let (a, b, c): (i32x8<S>, i32x8<S>, i32x8<S>) = (a.bitcast(), b.bitcast(), c.bitcast());
            (least, most) = (least.min(a).min(b).min(c), most.max(a).max(b).max(c));
        },
    );
    let excess = (highest[0] ^ limits[0]) | (highest[1] ^ limits[1]) | (highest[2] ^ limits[2]);
    (excess.simd_eq(0) & least.simd_gt(i32::MIN) & most.simd_le(INFINITY as i32)).all_true()
}

/// Shows `each` all of `layer`, `N` facts at a time. The last batch overlaps the one before, so
/// there is no remainder to branch on. Shows nothing if there are too few.
#[inline(always)]
fn for_batches<const N: usize>(layer: &[Fact], mut each: impl FnMut(&[Fact; N])) {
    let Some(last) = layer.last_chunk::<N>().map(core::ptr::from_ref) else { return };
    let mut next = layer.as_ptr().cast::<[Fact; N]>();
    loop {
        let is_last = next >= last;
        let start = select_unpredictable(is_last, last, next);
        debug_assert!((layer.as_ptr().cast()..=last).contains(&start));
        // SAFETY: it starts between the first fact and the last batch.
        each(unsafe { &*start });
        if is_last {
            return;
        }
        next = next.wrapping_add(1);
    }
}
