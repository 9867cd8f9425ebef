//! A database tied to the game's names, and the facts that it is matched against.
#![allow(unsafe_code)]

use crate::criteria::{Judge, Seen};
use crate::format::{Operand, OperandKind};
use crate::index::cell::Cell;
use crate::index::{self, Entry, Survivors};
use crate::names::{Names, NoRoom};
pub use crate::simd::Lanes;
use crate::{Database, Fact, Key, Score, Value, Word, number};
use alloc::vec::Vec;

/// A database, and the maps between its numbering and the game's. Shared between threads.
pub struct Matcher {
    database: Database,
    /// The game's id for each position.
    keys: Vec<u32>,
    words: Vec<u32>,
    /// By the game's id. A key that the database lacks has the position of a frame's spare cell.
    key_positions: Vec<u16>,
    /// By the game's id.
    word_cells: Vec<Cell>,
}

/// One thread's facts for one [`Matcher`]: those that are kept, under those of the query at hand.
pub struct Frame {
    /// A cell for each key, and a spare one that no test reads.
    seen: Vec<Cell>,
    kept: Vec<Cell>,
}

fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, NoRoom> {
    let mut all = Vec::new();
    all.try_reserve_exact(items.len()).map_err(|_| NoRoom)?;
    all.extend(items);
    Ok(all)
}

/// The cell of a word that the database does not have.
fn foreign_word(names: &Names, word: u32) -> Cell {
    let text = names.words.name(word).unwrap_or_default();
    number::whole_decimal(text)
        .map_or_else(|| Cell::word(None, number::reading(text)), Cell::number)
}

impl Matcher {
    /// Adds the database's names to `names`, making room for them. Costs nothing for each rule.
    pub fn new(database: Database, names: &mut Names) -> Result<Self, NoRoom> {
        let tables = database.tables();
        let (key_count, word_count) = (tables.names.keys.len(), tables.names.words.len());
        let keys = names.keys.intern_all((0..key_count as u32).map(|at| tables.key_name(at)))?;
        let words =
            names.words.intern_all((0..word_count as u32).map(|at| tables.word_name(at)))?;

        let mut key_positions = try_collect((0..names.keys.end()).map(|_| key_count as u16))?;
        (0..).zip(&keys).for_each(|(at, &key)| key_positions[key as usize] = at);

        let mut word_cells = try_collect((0..names.words.end()).map(|_| Cell::MISSING))?;
        for (code, &at) in (0..).zip(database.index().words) {
            if number::whole_decimal(tables.word_name(at)).is_none() {
                let reading = f32::from_bits(tables.names.words[at as usize].reading);
                word_cells[words[at as usize] as usize] = Cell::word(Some(code), reading);
            }
        }
        for (word, cell) in (0..).zip(&mut word_cells).filter(|(_, cell)| **cell == Cell::MISSING) {
            *cell = foreign_word(names, word);
        }
        Ok(Self { database, keys, words, key_positions, word_cells })
    }

    #[inline]
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The game's id for a position in the database's key table.
    #[inline]
    pub fn key(&self, position: u32) -> Key {
        Key(self.keys[position as usize])
    }

    /// The game's id for a position in the database's word table.
    #[inline]
    pub fn word(&self, position: u32) -> Word {
        Word(self.words[position as usize])
    }

    /// Where the database's key table has `key`, if it does.
    #[inline]
    pub fn key_position(&self, key: Key) -> Option<u32> {
        let at = *self.key_positions.get(key.0 as usize)?;
        (usize::from(at) < self.keys.len()).then_some(at.into())
    }

    /// A number or word operand as a value. Any other is missing.
    #[inline]
    pub fn constant(&self, operand: &Operand) -> Value {
        match operand.kind {
            OperandKind::NUMBER => Value::number(f32::from_bits(operand.a)),
            OperandKind::WORD => Value::word(self.word(operand.a)),
            _ => Value::MISSING,
        }
    }

    /// What this database's tests see for the key at `position` while no layer has it.
    pub fn default_of(&self, position: u32) -> Value {
        self.constant(&self.database.tables().names.keys[position as usize].default)
    }

    /// How this database's tests see `value`.
    pub fn see(&self, names: &Names, value: Value) -> Seen {
        self.cell(names, value).seen(self.database.index().words)
    }

    fn cell(&self, names: &Names, value: Value) -> Cell {
        match value.as_word() {
            Some(Word(word)) => {
                let known = self.word_cells.get(word as usize).copied();
                known.unwrap_or_else(|| foreign_word(names, word))
            }
            None => value.as_number().map_or(Cell::MISSING, Cell::number),
        }
    }

    /// A frame that holds the database's defaults and nothing else.
    pub fn new_frame(&self, names: &Names) -> Result<Frame, NoRoom> {
        let count = self.keys.len() as u32;
        let default = |at| if at < count { self.default_of(at) } else { Value::MISSING };
        let kept = try_collect((0..count + 1).map(|at| self.cell(names, default(at))))?;
        Ok(Frame { seen: try_collect(kept.iter().copied())?, kept })
    }

    /// Unchecked access to a frame rests on this. Its two tables are always of one length.
    #[inline(always)]
    fn assert_fits(&self, frame: &Frame) {
        assert!(frame.seen.len() == self.keys.len() + 1, "the frame is another database's");
    }

    /// Sets a fact that outlasts queries. A missing value brings back the default.
    pub fn keep(&self, frame: &mut Frame, names: &Names, fact: Fact) {
        if let Some(at) = self.key_position(fact.key) {
            let value = if fact.value.is_missing() { self.default_of(at) } else { fact.value };
            frame.kept[at as usize] = self.cell(names, value);
            frame.seen[at as usize] = frame.kept[at as usize];
        }
    }

    /// Lays `layer` over what the frame holds, so the first layer goes on last. Missing values and
    /// unknown keys change nothing.
    #[inline]
    pub fn cover(&self, frame: &mut Frame, names: &Names, layer: &[Fact]) {
        self.assert_fits(frame);
        let (positions, words, seen) = (&*self.key_positions, &*self.word_cells, &mut *frame.seen);
        for fact in layer {
            let Value { word, bits } = fact.value;
            match (positions.get(fact.key.0 as usize), words.get(word as usize)) {
                (Some(&at), Some(&as_word)) if Cell::is_plain(bits) => {
                    let cell =
                        core::hint::select_unpredictable(word == 0, Cell::plain(bits), as_word);
                    // SAFETY: no position is past the spare cell, which `assert_fits` found.
                    *unsafe { seen.get_unchecked_mut(usize::from(at)) } = cell;
                }
                _ => self.cover_unusual(seen, names, fact),
            }
        }
    }

    /// Takes NaN, -0, and names that are newer than this matcher.
    #[cold]
    #[inline(never)]
    fn cover_unusual(&self, seen: &mut [Cell], names: &Names, fact: &Fact) {
        if let Some(at) = self.key_position(fact.key).filter(|_| !fact.value.is_missing()) {
            seen[at as usize] = self.cell(names, fact.value);
        }
    }

    /// Brings back the kept value of each key in `layer`.
    #[inline]
    pub fn uncover(&self, frame: &mut Frame, layer: &[Fact]) {
        self.assert_fits(frame);
        let (positions, seen, kept) = (&*self.key_positions, &mut *frame.seen, &*frame.kept);
        for &at in layer.iter().filter_map(|fact| positions.get(fact.key.0 as usize)) {
            let at = usize::from(at);
            // SAFETY: no position is past the spare cell, which `assert_fits` found.
            unsafe { *seen.get_unchecked_mut(at) = *kept.get_unchecked(at) };
        }
    }

    /// Shows `visit` each matching rule that scores `floor` or more, once, by its position.
    ///
    /// `visit` returns the floor from then on: the rule's score to accept it as the best so far,
    /// or the old floor to pass it over. The last floor is returned, for the next database.
    pub fn search(
        &self,
        frame: &Frame,
        lanes: Lanes,
        floor: Score,
        visit: &mut dyn FnMut(u32, Score) -> Score,
    ) -> Score {
        self.assert_fits(frame);
        let mut search = Search {
            database: &self.database,
            cells: &frame.seen,
            floor,
            narrow_floor: narrow(floor),
            judged: 0,
            visit,
        };
        let slots = bytemuck::cast_slice(&frame.seen);
        // SAFETY: an open database's index is valid, and `assert_fits` found a cell for each key.
        unsafe { index::search(self.database.index(), slots, lanes, &mut search) };
        search.floor
    }
}

/// A floor as the index compares it.
#[inline(always)]
fn narrow(floor: Score) -> u32 {
    floor.thousandths().clamp(1, u32::MAX.into()) as u32
}

struct Search<'a> {
    database: &'a Database,
    cells: &'a [Cell],
    floor: Score,
    narrow_floor: u32,
    /// How many criteria have been scored test by test.
    judged: usize,
    visit: &'a mut dyn FnMut(u32, Score) -> Score,
}

impl Search<'_> {
    #[inline(always)]
    fn offer(&mut self, rule: u32, score: Score) {
        self.floor = (self.visit)(rule, score);
        self.narrow_floor = narrow(self.floor);
    }

    #[cold]
    #[inline(never)]
    fn judge(&mut self, rule: u32) {
        let (tables, words) = (self.database.tables(), self.database.index().words);
        // A sound index offers each rule once. This keeps a hostile one from taking longer.
        let criteria = tables.rules.rules[rule as usize].criteria.len as usize;
        self.judged = self.judged.saturating_add(criteria);
        if self.judged > tables.rules.lists.len() {
            return;
        }
        let fact = |key: u32| self.cells[key as usize].seen(words);
        let score = Judge { names: &tables.names, rules: &tables.rules, fact }.rule(rule);
        if let Some(score) = score.filter(|&score| score >= self.floor) {
            self.offer(rule, score);
        }
    }
}

impl Survivors for Search<'_> {
    #[inline(always)]
    fn floor(&self) -> u32 {
        self.narrow_floor
    }

    #[inline(always)]
    fn visit(&mut self, entry: Entry) {
        if entry.rule & Entry::JUDGED == 0 {
            self.offer(entry.rule, Score::from_thousandths(entry.score.into()));
        } else {
            self.judge(entry.rule & !Entry::JUDGED);
        }
    }
}
