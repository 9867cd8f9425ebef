//! Names: keys, words, and the labels by which listeners know speakers.

use crate::error::{Capacity, Error};
use crate::storage::has_room;
use alloc::vec::Vec;
use sayso_kernel::names::{self, NoRoom, Spelling, Table};
use sayso_kernel::{Fact, Key, Value, Word};

/// The room for text that each name in [`Config::names`](crate::Config::names) brings.
const BYTES_PER_NAME: usize = 32;

/// The keys that the runtime gives a meaning to. They are named first, so their ids are fixed.
pub(crate) mod keys {
    use sayso_kernel::Key;

    pub const CONCEPT: Key = Key(1);
    pub const WHO: Key = Key(2);
    pub const FROM: Key = Key(3);
    pub const SUBJECT: Key = Key(4);
    pub const RANDOM_NUMBER: Key = Key(5);
    pub const DISTANCE: Key = Key(6);
    pub const PLACE: Key = Key(7);
    pub const CONVERSATION: Key = Key(8);
    pub const FROM_KNOWN_AS: Key = Key(9);
    pub const SUBJECT_KNOWN_AS: Key = Key(10);

    pub const NAMES: [&str; 10] = [
        "concept",
        "who",
        "from",
        "subject",
        "randomnum",
        "dist_from_issuer",
        "place",
        "conversation",
        "from.knownAs",
        "subject.knownAs",
    ];
}

/// The concept that bridges back to an interrupted beat that names no other.
pub(crate) const REJOIN: Word = Word(1);

/// What a listener calls a speaker. Unlike a word it keeps its letter case, for subtitles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

pub(crate) struct Names {
    tables: names::Names,
    labels: Table,
    /// The word that tests see for each label, from label 1.
    label_words: Vec<Word>,
    /// How many new names the game was promised room for.
    spare: usize,
}

fn full(_: NoRoom) -> Error {
    Error::Full(Capacity::Names)
}

fn room_for(count: usize) -> (usize, usize) {
    (count, count * BYTES_PER_NAME)
}

pub(crate) fn check_name(name: &str) -> Result<&str, Error> {
    if name.is_empty() { Err(Error::Invalid("a name cannot be empty")) } else { Ok(name) }
}

impl Names {
    pub fn new(spare: u32) -> Result<Self, Error> {
        let (tables, labels) = (names::Names::default(), Table::new(Spelling::Exact));
        let mut names = Self { tables, labels, label_words: Vec::new(), spare: spare as usize };
        let (count, label_count) = (spare as usize + keys::NAMES.len(), spare as usize / 4);
        let names::Names { keys, words } = &mut names.tables;
        for table in [keys, words] {
            table.reserve(count, count * BYTES_PER_NAME).map_err(|_| Error::OutOfMemory)?;
        }
        names
            .labels
            .reserve(label_count, label_count * BYTES_PER_NAME)
            .map_err(|_| Error::OutOfMemory)?;
        names.label_words.try_reserve_exact(label_count)?;
        for name in keys::NAMES {
            names.key(name)?;
        }
        names.word("Rejoin")?;
        Ok(names)
    }

    /// The kernel's tables of keys and words, for its matcher.
    #[inline]
    pub fn tables(&self) -> &names::Names {
        &self.tables
    }

    /// For a matcher that is being made, which adds its database's names.
    pub fn tables_mut(&mut self) -> &mut names::Names {
        &mut self.tables
    }

    pub fn key(&mut self, name: &str) -> Result<Key, Error> {
        self.tables.key(name).map_err(full)
    }

    pub fn word(&mut self, name: &str) -> Result<Word, Error> {
        self.tables.word(name).map_err(full)
    }

    pub fn value(&mut self, text: &str) -> Result<Value, Error> {
        self.tables.value(text).map_err(full)
    }

    pub fn label(&mut self, text: &str) -> Result<Label, Error> {
        if let Some(known) = self.labels.find(text) {
            return Ok(Label(known));
        }
        Capacity::Names.check(has_room(&self.label_words, 1))?;
        let word = self.word(text)?;
        let label = self.labels.intern(text).map_err(full)?;
        self.label_words.push(word);
        Ok(Label(label))
    }

    /// For mounting and loading, which may allocate: names that they bring use up no spare room.
    pub fn key_growing(&mut self, name: &str) -> Result<Key, Error> {
        self.tables
            .keys
            .intern_growing(name, room_for(self.spare))
            .map(Key)
            .map_err(|_| Error::OutOfMemory)
    }

    pub fn word_growing(&mut self, name: &str) -> Result<Word, Error> {
        self.tables
            .words
            .intern_growing(name, room_for(self.spare))
            .map(Word)
            .map_err(|_| Error::OutOfMemory)
    }

    pub fn label_growing(&mut self, text: &str) -> Result<Label, Error> {
        let word = self.word_growing(text)?;
        let label = self
            .labels
            .intern_growing(text, room_for(self.spare / 4))
            .map_err(|_| Error::OutOfMemory)?;
        self.label_words.try_reserve_exact(self.labels.capacity() - self.label_words.len())?;
        if label as usize > self.label_words.len() {
            self.label_words.push(word);
        }
        Ok(Label(label))
    }

    pub fn find_key(&self, name: &str) -> Option<Key> {
        self.tables.keys.find(name).map(Key)
    }

    pub fn find_word(&self, name: &str) -> Option<Word> {
        self.tables.words.find(name).map(Word)
    }

    pub fn key_text(&self, key: Key) -> Option<&str> {
        self.tables.keys.name(key.0)
    }

    pub fn word_text(&self, word: Word) -> Option<&str> {
        self.tables.words.name(word.0)
    }

    /// Empty if the key has no name.
    pub fn key_name(&self, key: Key) -> &str {
        self.key_text(key).unwrap_or_default()
    }

    /// Empty if the word has no name.
    pub fn word_name(&self, word: Word) -> &str {
        self.word_text(word).unwrap_or_default()
    }

    pub fn label_text(&self, label: Label) -> &str {
        self.labels.name(label.0).unwrap_or_default()
    }

    pub fn label_word(&self, label: Label) -> Word {
        self.label_words[label.0 as usize - 1]
    }

    /// One more than the highest key. Ids start at 1.
    pub fn keys_end(&self) -> usize {
        self.tables.keys.end()
    }

    pub fn words_end(&self) -> usize {
        self.tables.words.end()
    }

    /// No key reaches this before the next call that may allocate.
    pub fn key_capacity(&self) -> usize {
        self.tables.keys.capacity()
    }

    #[inline]
    pub fn check_key(&self, key: Key) -> Result<(), Error> {
        let known = (1..self.keys_end()).contains(&(key.0 as usize));
        if known { Ok(()) } else { Err(Error::UnknownName) }
    }

    #[inline]
    pub fn check_word(&self, word: Word) -> Result<(), Error> {
        let known = (1..self.words_end()).contains(&(word.0 as usize));
        if known { Ok(()) } else { Err(Error::UnknownName) }
    }

    /// Facts that will be kept must have real names. Those of one query need not.
    #[inline]
    pub fn check_fact(&self, fact: &Fact) -> Result<(), Error> {
        self.check_key(fact.key)?;
        fact.value.as_word().map_or(Ok(()), |word| self.check_word(word))
    }
}
