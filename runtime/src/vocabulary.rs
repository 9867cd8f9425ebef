//! Names: keys, words, and the labels by which listeners know speakers.

use crate::error::has_room;
use crate::{Capacity, Error, Fact, Key, Runtime, Value, Word};
use alloc::vec::Vec;
use sayso_kernel::names::{Names, NoRoom, Spelling, Table};

/// The room for text that each name in [`Config::names`](crate::Config::names) brings.
const BYTES_PER_NAME: usize = 32;

/// The keys that the runtime gives a meaning to. They are named first, so their ids are fixed.
pub(crate) mod keys {
    use crate::Key;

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

pub(crate) struct Vocabulary {
    pub names: Names,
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

fn check_name(name: &str) -> Result<&str, Error> {
    if name.is_empty() { Err(Error::Invalid("a name cannot be empty")) } else { Ok(name) }
}

impl Vocabulary {
    pub fn new(spare: u32) -> Result<Self, Error> {
        let (names, labels) = (Names::default(), Table::new(Spelling::Exact));
        let mut vocabulary = Self { names, labels, label_words: Vec::new(), spare: spare as usize };
        let (count, label_count) = (spare as usize + keys::NAMES.len(), spare as usize / 4);
        let Names { keys, words } = &mut vocabulary.names;
        for table in [keys, words] {
            table.reserve(count, count * BYTES_PER_NAME).map_err(|_| Error::OutOfMemory)?;
        }
        vocabulary
            .labels
            .reserve(label_count, label_count * BYTES_PER_NAME)
            .map_err(|_| Error::OutOfMemory)?;
        vocabulary.label_words.try_reserve_exact(label_count)?;
        for name in keys::NAMES {
            vocabulary.key(name)?;
        }
        vocabulary.word("Rejoin")?;
        Ok(vocabulary)
    }

    pub fn key(&mut self, name: &str) -> Result<Key, Error> {
        self.names.key(name).map_err(full)
    }

    pub fn word(&mut self, name: &str) -> Result<Word, Error> {
        self.names.word(name).map_err(full)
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
        self.names
            .keys
            .intern_growing(name, room_for(self.spare))
            .map(Key)
            .map_err(|_| Error::OutOfMemory)
    }

    pub fn word_growing(&mut self, name: &str) -> Result<Word, Error> {
        self.names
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

    pub fn key_name(&self, key: Key) -> &str {
        self.names.keys.name(key.0).unwrap_or_default()
    }

    pub fn word_name(&self, word: Word) -> &str {
        self.names.words.name(word.0).unwrap_or_default()
    }

    pub fn label_text(&self, label: Label) -> &str {
        self.labels.name(label.0).unwrap_or_default()
    }

    pub fn label_word(&self, label: Label) -> Word {
        self.label_words[label.0 as usize - 1]
    }

    #[inline]
    pub fn check_key(&self, key: Key) -> Result<(), Error> {
        let known = (1..self.names.keys.end()).contains(&(key.0 as usize));
        if known { Ok(()) } else { Err(Error::UnknownName) }
    }

    #[inline]
    pub fn check_word(&self, word: Word) -> Result<(), Error> {
        let known = (1..self.names.words.end()).contains(&(word.0 as usize));
        if known { Ok(()) } else { Err(Error::UnknownName) }
    }

    /// Facts that will be kept must have real names. Those of one query need not.
    #[inline]
    pub fn check_fact(&self, fact: &Fact) -> Result<(), Error> {
        self.check_key(fact.key)?;
        fact.value.as_word().map_or(Ok(()), |word| self.check_word(word))
    }
}

/// # Names
///
/// Look a name up once and keep its id: it stays valid through every mount, unmount, reload and
/// load. ASCII letter case does not matter, and no database need know the name. A string that
/// comes back is followed in memory by a NUL.
impl Runtime {
    /// The id of a key. `world.bell` and `worldbell` are the same key.
    pub fn key(&mut self, name: &str) -> Result<Key, Error> {
        self.engine.vocabulary.key(check_name(name)?)
    }

    /// The id of a word, such as a concept or a speaker's name.
    pub fn word(&mut self, name: &str) -> Result<Word, Error> {
        self.engine.vocabulary.word(check_name(name)?)
    }

    /// As [`Runtime::key`], for a name that a database brings: it may allocate, and takes no spare room.
    #[doc(hidden)]
    pub fn key_growing(&mut self, name: &str) -> Result<Key, Error> {
        let key = self.engine.vocabulary.key_growing(check_name(name)?)?;
        self.engine.state.world.fit(&self.engine.vocabulary).map(|()| key)
    }

    /// As [`Runtime::key_growing`], for a word.
    #[doc(hidden)]
    pub fn word_growing(&mut self, name: &str) -> Result<Word, Error> {
        self.engine.vocabulary.word_growing(check_name(name)?)
    }

    /// The value that `text` stands for: missing if it is empty, a number if all of it is a
    /// decimal, and otherwise a word.
    pub fn value(&mut self, text: &str) -> Result<Value, Error> {
        self.engine.vocabulary.names.value(text).map_err(full)
    }

    /// The id of a key that has been named before, by the game or a database.
    pub fn find_key(&self, name: &str) -> Option<Key> {
        self.engine.vocabulary.names.keys.find(name).map(Key)
    }

    /// The id of a word that has been named before, by the game or a database.
    pub fn find_word(&self, name: &str) -> Option<Word> {
        self.engine.vocabulary.names.words.find(name).map(Word)
    }

    /// A key's name, as it was first spelled.
    pub fn key_name(&self, key: Key) -> Option<&str> {
        self.engine.vocabulary.names.keys.name(key.0)
    }

    /// A word, as it was first spelled.
    pub fn word_name(&self, word: Word) -> Option<&str> {
        self.engine.vocabulary.names.words.name(word.0)
    }

    /// Every key named so far.
    pub fn keys(&self) -> impl Iterator<Item = Key> + use<> {
        (1..self.engine.vocabulary.names.keys.end() as u32).map(Key)
    }

    /// Every word named so far.
    pub fn words(&self) -> impl Iterator<Item = Word> + use<> {
        (1..self.engine.vocabulary.names.words.end() as u32).map(Word)
    }
}
