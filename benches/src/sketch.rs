//! The least that a matcher in lanes can do, on a database's own index, and then what sayso must
//! add to that, one step at a time.
#![allow(unsafe_code)]

use fearless_simd::{Level, Simd, dispatch, i32x8, prelude::*};
use sayso::Fact;
use sayso_kernel::criteria::{ScalarEvaluator, Seen};
use sayso_kernel::format::NONE;
use sayso_kernel::index::encoding::{self, FIRST_WORD, MISSING_EXACT, MISSING_READING};
use sayso_kernel::index::{Entry, Node, NodeKind, Row};
use sayso_kernel::matcher::Matcher;
use sayso_kernel::names::Names;
use sayso_kernel::{Database, Key, Value, Word};
use std::collections::HashMap;
use std::hint::select_unpredictable;

/// Facts come ready, and are laid over the speaker's own array while the query runs.
pub const BARE: u8 = 0;
/// Facts come as the game's ids and values.
pub const ENCODING: u8 = 1;
/// Threads share the speakers, so a query's facts go in an array of its own, with a stamp.
pub const STAMPS: u8 = 2;
/// Crowds read the same store, so 16 speakers' cells for a key lie together.
pub const TILES: u8 = 3;

const TILE: usize = 16;
/// In a speaker's cell, leaves the key to the world. No view of a fact that is present is -0.
const ABSENT: u32 = encoding::SIGN;
const MISSING: [u32; 2] = [MISSING_EXACT, MISSING_READING];

/// A key's position, and a fact's exact view and reading.
pub type Ready = (u32, [u32; 2]);

/// An entry, with those of its block that have its score, and those that lanes cannot score.
#[derive(Clone, Copy, Default)]
struct Way {
    rule: u32,
    score: u32,
    equals: u32,
    evaluated: u32,
}

/// Where one query's cells lie. Its slots must be those of the sketch's own index.
#[derive(Clone, Copy)]
struct Cells<'a, const STEP: u8, const KEPT: bool> {
    given: &'a [u32],
    stamp: u32,
    own: &'a [u32],
    world: &'a [u32],
}

impl<const STEP: u8, const KEPT: bool> Cells<'_, STEP, KEPT> {
    #[inline(always)]
    fn get(self, slot: u16) -> u32 {
        let own = at(self.own, Sketch::<STEP>::STRIDE, slot);
        let kept = select_unpredictable(KEPT && own != ABSENT, own, at(self.world, 1, slot));
        let is_given = STEP >= STAMPS && at(&self.given[1..], 2, slot) == self.stamp;
        select_unpredictable(is_given, at(self.given, 2, slot), kept)
    }

    #[inline(always)]
    fn gather<S: Simd>(self, simd: S, slots: &[u16; 8]) -> i32x8<S> {
        let mut cells = gather(simd, self.world, 1, slots);
        if KEPT {
            let own = gather(simd, self.own, Sketch::<STEP>::STRIDE, slots);
            cells = own.simd_eq(ABSENT as i32).select(cells, own);
        }
        if STEP >= STAMPS {
            let is_given = gather(simd, &self.given[1..], 2, slots).simd_eq(self.stamp as i32);
            cells = is_given.select(gather(simd, self.given, 2, slots), cells);
        }
        cells
    }
}

#[inline(always)]
fn at(cells: &[u32], stride: usize, slot: u16) -> u32 {
    debug_assert!(usize::from(slot) * stride < cells.len());
    // SAFETY: the slots are those of a validated index, and each of its arrays has room for them.
    unsafe { *cells.get_unchecked(usize::from(slot) * stride) }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, cells: &[u32], stride: usize, slots: &[u16; 8]) -> i32x8<S> {
    let mut lanes = [0; 8];
    for nth in 0..8 {
        lanes[nth] = at(cells, stride, slots[nth]) as i32;
    }
    i32x8::from_slice(simd, &lanes)
}

/// A key has two slots, one for each view. Rows and splits here name slots.
pub struct Sketch<const STEP: u8> {
    level: Level,
    database: Database,
    nodes: Vec<Node>,
    rows: Vec<Row>,
    /// The last stands for no match.
    ways: Vec<Way>,
    /// By the game's ids.
    positions: Vec<u32>,
    views: Vec<[u32; 2]>,
    /// By slot: a cell and its stamp.
    given: Vec<[u32; 2]>,
    stamp: u32,
    own: Vec<u32>,
    world: Vec<u32>,
    ties: Vec<u32>,
}

impl<const STEP: u8> Sketch<STEP> {
    /// From one slot of a speaker's to the next.
    const STRIDE: usize = if STEP >= TILES { TILE } else { 1 };

    pub fn new(matcher: &Matcher, names: &Names, speakers: usize) -> Self {
        let index = matcher.database().index();
        let (mut nodes, mut rows) = (index.nodes.to_vec(), index.rows.to_vec());
        for row in &mut rows {
            for (key, needed_by) in row.keys.iter_mut().zip(&mut row.needed_by) {
                (*key, *needed_by) = (2 * *key + (*needed_by >> 31) as u16, *needed_by << 1 >> 1);
            }
        }
        let mut ways = vec![Way::default(); index.entries.len() + 1];
        for node in &mut nodes {
            if node.kind != NodeKind::BLOCK {
                let mut split = *node.as_split();
                split.key = 2 * split.key + u16::from(split.reading != 0);
                *node = split.into();
                continue;
            }
            let (first, entries) = (node.as_block().first_entry, node.as_block().entries_in(index));
            let mask = |is_in: &dyn Fn(&Entry) -> bool| {
                (0..).zip(entries).filter(|it| is_in(it.1)).map(|it| 1 << it.0).sum()
            };
            let evaluated = mask(&|it| it.rule >= Entry::EVALUATED);
            for (way, &Entry { rule, score }) in ways[first as usize..].iter_mut().zip(entries) {
                *way = Way { rule, score, equals: mask(&|it| it.score == score), evaluated };
            }
        }
        let spare = matcher.database().tables().names.keys.len();
        let position = |key| matcher.key_position(Key(key)).unwrap_or(spare as u32);
        let codes: HashMap<_, _> = index.words.iter().copied().zip(FIRST_WORD..).collect();
        let views = |word| match matcher.see(names, Value::word(Word(word))) {
            Seen::Word { position, reading } => {
                let exact = codes.get(&position).copied().unwrap_or(encoding::UNKNOWN_WORD);
                [exact, encoding::number(reading.to_bits())]
            }
            Seen::Number(number) => [number.to_bits(); 2],
            Seen::Missing => [0; 2],
        };
        let world = MISSING.repeat(spare + 1);
        Self {
            level: Level::new(),
            database: matcher.database().clone(),
            nodes,
            rows,
            ways,
            positions: (0..names.keys.end() as u32).map(position).collect(),
            views: [[0; 2]].into_iter().chain((1..names.words.end() as u32).map(views)).collect(),
            given: vec![[0; 2]; world.len()],
            stamp: 0,
            own: vec![ABSENT; speakers.next_multiple_of(TILE) * world.len()],
            ties: vec![0; index.entries.len() + 1],
            world,
        }
    }

    #[inline(always)]
    pub fn encode(&self, fact: &Fact) -> Ready {
        encode(&self.positions, &self.views, fact)
    }

    #[inline(always)]
    fn first_cell(&self, speaker: usize) -> usize {
        speaker / Self::STRIDE * Self::STRIDE * self.world.len() + speaker % Self::STRIDE
    }

    /// Sets a fact of a speaker, or of the world.
    pub fn set(&mut self, speaker: Option<usize>, fact: &Fact) {
        let (key, views) = self.encode(fact);
        let (first, stride, cells) = match speaker {
            Some(speaker) => (self.first_cell(speaker), Self::STRIDE, &mut self.own),
            None => (0, 1, &mut self.world),
        };
        for (view, cell) in views.into_iter().enumerate() {
            cells[first + (2 * key as usize + view) * stride] = cell;
        }
    }

    #[inline(always)]
    fn give(&mut self, facts: &[Fact]) {
        self.stamp += 1;
        let (positions, views, stamp) = (&*self.positions, &*self.views, self.stamp);
        let given = self.given.as_chunks_mut().0;
        for fact in facts {
            let (key, [exact, reading]) = encode(positions, views, fact);
            given[key as usize] = [[exact, stamp], [reading, stamp]];
        }
    }

    /// The best score for an event of a speaker's, whose facts are given in both forms.
    #[inline(never)]
    pub fn kept(&mut self, speaker: usize, facts: &[Fact; 4], ready: &[Ready; 4]) -> u32 {
        if STEP >= STAMPS {
            self.give(facts);
            return self.search::<true>(speaker);
        }
        let (mut swapped, first) = (*ready, self.first_cell(speaker));
        if STEP >= ENCODING {
            swapped.iter_mut().zip(facts).for_each(|(ready, fact)| *ready = self.encode(fact));
        }
        let own = self.own[first..].as_chunks_mut().0;
        swapped.iter_mut().for_each(|(key, views)| std::mem::swap(&mut own[*key as usize], views));
        let score = self.search::<true>(speaker);
        let own = self.own[first..].as_chunks_mut().0;
        swapped.iter().rev().for_each(|&(key, views)| own[key as usize] = views);
        score
    }

    /// The best score for these facts alone, which are given in both forms.
    #[inline(never)]
    pub fn handed(&mut self, facts: &[Fact], ready: &[Ready]) -> u32 {
        if STEP >= STAMPS {
            self.give(facts);
            return self.search::<false>(0);
        }
        let (positions, views) = (&*self.positions, &*self.views);
        let world = self.world.as_chunks_mut().0;
        let put = |(key, views): Ready| world[key as usize] = views;
        match STEP {
            BARE => ready.iter().copied().for_each(put),
            _ => facts.iter().map(|fact| encode(positions, views, fact)).for_each(put),
        }
        let score = self.search::<false>(0);
        let (positions, world) = (&*self.positions, self.world.as_chunks_mut().0);
        let clear = |key: u32| world[key as usize] = MISSING;
        match STEP {
            BARE => ready.iter().map(|it| it.0).for_each(clear),
            _ => facts.iter().map(|fact| positions[fact.key.0 as usize]).for_each(clear),
        }
        score
    }

    #[inline(always)]
    fn search<const KEPT: bool>(&mut self, speaker: usize) -> u32 {
        dispatch!(self.level, simd => self.walk::<_, KEPT>(simd, speaker))
    }

    #[inline(always)]
    fn walk<S: Simd, const KEPT: bool>(&mut self, simd: S, speaker: usize) -> u32 {
        let (own, given) = (&self.own[self.first_cell(speaker)..], self.given.as_flattened());
        let cells = Cells::<STEP, KEPT> { given, stamp: self.stamp, own, world: &self.world };
        let (mut node, mut best, mut count) = (&self.nodes[self.nodes.len() - 1], 0, 0);
        while node.best >= best.max(1) {
            while node.kind != NodeKind::BLOCK {
                let split = node.as_split();
                node = &self.nodes[(split.table + split.choose(cells.get(split.key))) as usize];
            }
            let (block, mut out) = (node.as_block(), i32x8::splat(simd, 0));
            for row in &self.rows[block.first_row as usize..][..block.rows()] {
                let (low, span) =
                    (i32x8::from_slice(simd, &row.low), i32x8::from_slice(simd, &row.span));
                let failed = (cells.gather(simd, &row.keys) - low).simd_gt(span);
                out |= simd.to_vector_mask32x8(failed)
                    & i32x8::from_slice(simd, bytemuck::cast_slice(&row.needed_by));
            }
            let out = <[i32; 8]>::from(out).into_iter().fold(0, |all, lane| all | lane) as u32;
            let passed = !out & ((1 << block.entries) - 1);
            let first = |entries: u32| (block.first_entry + entries.trailing_zeros()) as usize;
            let way =
                self.ways[select_unpredictable(passed == 0, self.ways.len() - 1, first(passed))];
            node = &self.nodes[block.next as usize];
            if passed & way.evaluated != 0 {
                for entry in (0..block.entries).map(|it| passed & 1 << it).filter(|&it| it != 0) {
                    let way = self.ways[first(entry)];
                    let score = evaluate(&self.database, way, move |slot| cells.get(slot));
                    if score >= best.max(1) {
                        (count, best) = (if score > best { 1 } else { count + 1 }, score);
                        self.ties[count - 1] = way.rule & !Entry::DEFERRED;
                    }
                }
                continue;
            }
            let mut ties = select_unpredictable(way.score >= best, passed & way.equals, 0);
            (count, best) = (select_unpredictable(way.score > best, 0, count), best.max(way.score));
            self.ties[count] = way.rule;
            count += usize::from(ties != 0);
            while ties & ties.wrapping_sub(1) != 0 {
                ties &= ties - 1;
                self.ties[count] = self.ways[first(ties)].rule;
                count += 1;
            }
        }
        best
    }
}

#[inline(always)]
fn encode(positions: &[u32], views: &[[u32; 2]], fact: &Fact) -> Ready {
    let [word, bits]: [u32; 2] = bytemuck::cast(fact.value);
    // A number's word is 0, whose views are 0.
    let number = select_unpredictable(word == 0, encoding::number(bits), 0);
    let [exact, reading] = views[word as usize];
    (positions[fact.key.0 as usize], [exact | number, reading | number])
}

/// The score of an entry that has passed its rows. `cell` reads a slot.
#[cold]
#[inline(never)]
fn evaluate(database: &Database, way: Way, cell: impl Fn(u16) -> u32) -> u32 {
    if way.rule < Entry::EVALUATED {
        return way.score;
    }
    let rule = way.rule & !Entry::DEFERRED;
    let fact = |key: u32| match cell(2 * key as u16) {
        MISSING_EXACT => Seen::Missing,
        code @ FIRST_WORD..=encoding::UNKNOWN_WORD => Seen::Word {
            position: *database.index().words.get((code - FIRST_WORD) as usize).unwrap_or(&NONE),
            reading: f32::from_bits(cell(2 * key as u16 + 1)),
        },
        number => Seen::Number(f32::from_bits(number)),
    };
    let tables = database.tables();
    // Only patterns spell words, and no workload has one.
    static NAMES: std::sync::LazyLock<Names> = std::sync::LazyLock::new(Names::default);
    let score = ScalarEvaluator { tables, names: &NAMES, fact }.rule(rule);
    score.map_or(0, |it| it.thousandths().max(0) as u32)
}
