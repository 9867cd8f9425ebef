//! A database tied to the game's names, and the facts that it is matched against.

use crate::criteria::{Judge, Seen};
use crate::format::{NONE, Operand, OperandKind};
use crate::names::{Names, NoRoom};
pub use crate::simd::Lanes;
use crate::{Database, Fact, Key, Score, Value, Word, number};
use alloc::vec::Vec;

/// A database, and the maps between its numbering and the game's. Shared between threads.
pub struct Matcher {
    database: Database,
    keys: Vec<Key>,
    words: Vec<Word>,
    key_positions: Vec<u32>,
    word_positions: Vec<u32>,
}

/// One thread's facts for one [`Matcher`]: those that are kept, under those of the query at hand.
pub struct Frame {
    seen: Vec<Seen>,
    kept: Vec<Seen>,
}

impl Matcher {
    /// Adds the database's names to `names`, making room for them. Costs nothing for each rule.
    pub fn new(database: Database, names: &mut Names) -> Result<Self, NoRoom> {
        let tables = database.tables();
        let key_names = || (0..tables.names.keys.len() as u32).map(|key| tables.key_name(key));
        let word_names = || (0..tables.names.words.len() as u32).map(|word| tables.word_name(word));
        names.keys.reserve(key_names().len(), key_names().map(str::len).sum())?;
        names.words.reserve(word_names().len(), word_names().map(str::len).sum())?;
        let keys: Vec<Key> = key_names().map(|name| names.key(name)).collect::<Result<_, _>>()?;
        let words: Vec<Word> =
            word_names().map(|name| names.word(name)).collect::<Result<_, _>>()?;
        let mut key_positions = alloc::vec![NONE; names.keys.end()];
        let mut word_positions = alloc::vec![NONE; names.words.end()];
        (0..).zip(&keys).for_each(|(at, key)| key_positions[key.0 as usize] = at);
        (0..).zip(&words).for_each(|(at, word)| word_positions[word.0 as usize] = at);
        Ok(Self { database, keys, words, key_positions, word_positions })
    }

    #[inline]
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The game's id for a position in the database's key table.
    #[inline]
    pub fn key(&self, position: u32) -> Key {
        self.keys[position as usize]
    }

    /// The game's id for a position in the database's word table.
    #[inline]
    pub fn word(&self, position: u32) -> Word {
        self.words[position as usize]
    }

    /// Where the database's key table has `key`, if it does.
    pub fn key_position(&self, key: Key) -> Option<u32> {
        self.key_positions.get(key.0 as usize).copied().filter(|&at| at != NONE)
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
        let Some(word) = value.as_word() else {
            return value.as_number().map_or(Seen::Missing, Seen::Number);
        };
        let text = names.words.name(word.0).unwrap_or_default();
        if let Some(number) = number::whole_decimal(text) {
            return Seen::Number(number);
        }
        let position = self.word_positions.get(word.0 as usize).copied().unwrap_or(NONE);
        let known = self.database.tables().names.words.get(position as usize);
        let reading =
            known.map_or_else(|| number::reading(text), |word| f32::from_bits(word.reading));
        Seen::Word { position, reading }
    }

    /// A frame that holds the database's defaults and nothing else.
    pub fn new_frame(&self, names: &Names) -> Result<Frame, NoRoom> {
        let kept: Vec<_> =
            (0..self.keys.len() as u32).map(|at| self.see(names, self.default_of(at))).collect();
        Ok(Frame { seen: kept.clone(), kept })
    }

    /// Sets a fact that outlasts queries. A missing value brings back the default.
    pub fn keep(&self, frame: &mut Frame, names: &Names, fact: Fact) {
        if let Some(at) = self.key_position(fact.key) {
            let value = if fact.value.is_missing() { self.default_of(at) } else { fact.value };
            frame.kept[at as usize] = self.see(names, value);
            frame.seen[at as usize] = frame.kept[at as usize];
        }
    }

    /// Lays `layer` over what the frame holds, so the first layer goes on last. Missing values and
    /// unknown keys change nothing.
    pub fn cover(&self, frame: &mut Frame, names: &Names, layer: &[Fact]) {
        for fact in layer.iter().filter(|fact| !fact.value.is_missing()) {
            if let Some(at) = self.key_position(fact.key) {
                frame.seen[at as usize] = self.see(names, fact.value);
            }
        }
    }

    /// Brings back the kept value of each key in `layer`.
    pub fn uncover(&self, frame: &mut Frame, layer: &[Fact]) {
        for at in layer.iter().filter_map(|fact| self.key_position(fact.key)) {
            frame.seen[at as usize] = frame.kept[at as usize];
        }
    }

    /// Shows `visit` each matching rule that scores `floor` or more, once, by its position.
    ///
    /// `visit` returns the floor from then on: the rule's score to accept it as the best so far,
    /// or the old floor to pass it over. The last floor is returned, for the next database.
    pub fn search(
        &self,
        frame: &Frame,
        _lanes: Lanes,
        mut floor: Score,
        visit: &mut dyn FnMut(u32, Score) -> Score,
    ) -> Score {
        let tables = self.database.tables();
        let judge = Judge {
            names: &tables.names,
            rules: &tables.rules,
            fact: |key| frame.seen[key as usize],
        };
        for rule in 0..tables.rules.rules.len() as u32 {
            if let Some(score) = judge.rule(rule).filter(|&score| score >= floor) {
                floor = visit(rule, score);
            }
        }
        floor
    }
}
