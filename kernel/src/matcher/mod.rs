//! A database tied to the game's names, and the facts that it is matched against.
#![allow(unsafe_code)]

mod bulk;
mod frame;

pub use frame::Frame;

use crate::criteria::{Judge, Seen};
use crate::format::{Operand, OperandKind};
use crate::index::cell::{Cell, Cells, Stamp, Tagged};
use crate::index::{self, Entry, Survivors};
use crate::names::{Names, NoRoom};
pub use crate::simd::Lanes;
use crate::{Database, Key, Score, Value, Word, number};
use alloc::vec::Vec;

/// In place of a word that the database lacks. No word has this tag.
const FOREIGN: Tagged = Tagged(0);

/// A database, and the maps between its numbering and the game's. Shared between threads.
pub struct Matcher {
    database: Database,
    /// The game's id for each position.
    keys: Vec<u32>,
    words: Vec<u32>,
    /// By the game's id. A key that the database lacks has a position past its last.
    key_positions: Vec<u16>,
    /// By the game's id.
    tagged_words: Vec<Tagged>,
}

fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, NoRoom> {
    let mut all = Vec::new();
    all.try_reserve_exact(items.len()).map_err(|_| NoRoom)?;
    all.extend(items);
    Ok(all)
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

        let mut tagged_words = try_collect((0..names.words.end()).map(|_| FOREIGN))?;
        for (code, &at) in (0..).zip(database.index().words) {
            if number::whole_decimal(tables.word_name(at)).is_none() {
                let reading = f32::from_bits(tables.names.words[at as usize].reading);
                tagged_words[words[at as usize] as usize] = Tagged::word(Some(code), reading);
            }
        }
        Ok(Self { database, keys, words, key_positions, tagged_words })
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
        Cell::keeping(self.tagged(names, value)).seen(Stamp::FIRST, self.database.index().words)
    }

    fn tagged(&self, names: &Names, value: Value) -> Option<Tagged> {
        let word = value.as_word().map(|word| self.tagged_word(names, word));
        word.or(value.as_number().map(Tagged::number))
    }

    fn tagged_word(&self, names: &Names, word: Word) -> Tagged {
        let own = self.tagged_words.get(word.0 as usize).copied().filter(|&it| it != FOREIGN);
        own.unwrap_or_else(|| {
            let text = names.words.name(word.0).unwrap_or_default();
            let number = number::whole_decimal(text).map(Tagged::number);
            number.unwrap_or_else(|| Tagged::word(None, number::reading(text)))
        })
    }

    /// Shows `visit` each matching rule that scores `floor` or more, once, by its position.
    ///
    /// `visit` returns the floor from then on: the rule's score to accept it as the best so far,
    /// or the old floor to pass it over. The last floor is returned, for the next database.
    #[inline(always)]
    pub fn search(
        &self,
        frame: &Frame,
        lanes: Lanes,
        floor: Score,
        visit: impl FnMut(u32, Score) -> Score,
    ) -> Score {
        self.assert_fits(frame);
        let mut search = Search { matcher: self, frame, floor, judged: 0, visit };
        // SAFETY: an open database's index is valid, the frame fits it, and `narrow` never gives 0.
        unsafe {
            index::walk(lanes, self.database.index(), frame.cells(), narrow(floor), &mut search);
        }
        search.floor
    }

    /// Scores a rule test by test. `judged` counts the criteria that this search has so scored.
    #[cold]
    #[inline(never)]
    fn judge(&self, frame: &Frame, rule: u32, judged: usize) -> (Option<Score>, usize) {
        let (tables, words) = (self.database.tables(), self.database.index().words);
        let judged = judged.saturating_add(tables.rules.rules[rule as usize].criteria.len as usize);
        // A sound index offers each rule once. This keeps a hostile one from taking longer.
        if judged > tables.rules.lists.len() {
            return (None, judged);
        }
        let Cells { cells, now } = frame.cells();
        let fact = |key: u32| cells[key as usize].seen(now, words);
        (Judge { names: &tables.names, rules: &tables.rules, fact }.rule(rule), judged)
    }
}

/// A floor as the index compares it.
#[inline(always)]
fn narrow(floor: Score) -> u32 {
    floor.thousandths().clamp(1, u32::MAX.into()) as u32
}

struct Search<'a, V> {
    matcher: &'a Matcher,
    frame: &'a Frame,
    floor: Score,
    /// How many criteria have been scored test by test.
    judged: usize,
    visit: V,
}

impl<V: FnMut(u32, Score) -> Score> Survivors for Search<'_, V> {
    #[inline(always)]
    fn visit(&mut self, entry: Entry) -> u32 {
        let rule = entry.rule & !Entry::JUDGED;
        let mut score = Some(Score::from_thousandths(entry.score.into()));
        if rule != entry.rule {
            (score, self.judged) = self.matcher.judge(self.frame, rule, self.judged);
            score = score.filter(|&score| score >= self.floor);
        }
        if let Some(score) = score {
            self.floor = (self.visit)(rule, score);
        }
        narrow(self.floor)
    }
}
