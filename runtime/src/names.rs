//! Names: keys, words, and the labels by which listeners know speakers.

use crate::error::{Capacity, Error, Refusal};
use crate::labels::{Label, Labels};
use crate::storage::{Gauge, table_bytes};
use sayso_kernel::names::{self, NoRoom};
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
    /// Holds a `Talk`. It is no fact of the writer's or the game's.
    pub const TALK: Key = Key(11);

    pub const NAMES: [&str; 11] = [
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
        "(kept talk)",
    ];
}

/// The concept that bridges back to an interrupted beat that names no other.
pub(crate) const REJOIN: Word = Word(1);

/// From here on, a word's id stands for a label that no word spells. No table of words reaches it.
const LABEL_WORDS: u32 = 1 << 31;

pub(crate) struct Names {
    tables: names::Names,
    labels: Labels,
    /// A rule may keep a label in memory or a payload, so each needs a word that lasts.
    labels_are_words: bool,
    /// How many new names the game was promised room for.
    spare: usize,
    pub room: Gauge,
}

fn room_for(count: usize) -> (usize, usize) {
    (count, count * BYTES_PER_NAME)
}

pub(crate) fn check_name(name: &str) -> Result<&str, Refusal> {
    if name.is_empty() { Err(Refusal(&Error::Invalid("a name cannot be empty"))) } else { Ok(name) }
}

impl Names {
    pub fn new(spare: u32) -> Result<Self, Refusal> {
        let (tables, labels) = (names::Names::default(), Labels::default());
        let room = Gauge::new(Capacity::Names, spare);
        let mut names =
            Self { tables, labels, labels_are_words: false, spare: spare as usize, room };
        let count = spare as usize + keys::NAMES.len();
        let names::Names { keys, words } = &mut names.tables;
        for table in [keys, words] {
            table
                .reserve(count, count * BYTES_PER_NAME)
                .map_err(|_| Refusal(&Error::OutOfMemory))?;
        }
        names.labels.grow(spare as usize)?;
        for name in keys::NAMES {
            names.key(name)?;
        }
        names.word("Rejoin")?;
        Ok(names)
    }

    /// The most that a table of keys or words takes, with `count` more names of `text` bytes.
    pub fn table_bytes(spare: u32, (count, text): (u64, u64)) -> u64 {
        let own = u64::from(spare) + keys::NAMES.len() as u64;
        let (count, text) = (own + count, own * BYTES_PER_NAME as u64 + text);
        text + count + 4 * (count + 1) + table_bytes::<u32>(count)
    }

    /// How much of the room that was promised is gone, in the fullest of keys, words and labels.
    pub fn used(&self) -> usize {
        let left = |table: &names::Table| table.room_for(BYTES_PER_NAME);
        let left = left(&self.tables.keys).min(left(&self.tables.words));
        self.spare.saturating_sub(left.min(self.labels.free_cells()))
    }

    /// Whether the labels in so many bytes of a save are likely to fit.
    pub fn has_room_for_labels(&self, bytes: usize) -> bool {
        self.labels.free_cells() >= (bytes / BYTES_PER_NAME).min(self.spare / 8)
    }

    /// One more than the highest label.
    pub fn labels_end(&self) -> usize {
        self.labels.end()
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

    pub fn key(&mut self, name: &str) -> Result<Key, Refusal> {
        self.tables.key(name).map_err(|NoRoom| self.room.refuse(0))
    }

    pub fn word(&mut self, name: &str) -> Result<Word, Refusal> {
        self.tables.word(name).map_err(|NoRoom| self.room.refuse(0))
    }

    pub fn value(&mut self, text: &str) -> Result<Value, Refusal> {
        self.tables.value(text).map_err(|NoRoom| self.room.refuse(0))
    }

    pub fn label(&mut self, text: &str) -> Result<Label, Refusal> {
        let label = self.labels.intern(text);
        let label = label.ok_or(Capacity::Names.used_up())?;
        self.room.note(self.used());
        if self.labels_are_words {
            self.word(text)?;
        }
        Ok(label)
    }

    /// Frees every label but these and the ones that databases brought.
    pub fn keep_labels(&mut self, used: impl Iterator<Item = Label>) {
        self.labels.keep(used);
    }

    /// Gives every label a word, from now on. Allocates.
    pub fn make_labels_words(&mut self) -> Result<(), Refusal> {
        for text in self.labels.all() {
            let word = self.tables.words.intern_growing(text, room_for(self.spare));
            word.map_err(|_| Refusal(&Error::OutOfMemory))?;
        }
        self.labels_are_words = true;
        Ok(())
    }

    /// For mounting and loading, which may allocate: names that they bring use up no spare room.
    pub fn key_growing(&mut self, name: &str) -> Result<Key, Refusal> {
        self.tables
            .keys
            .intern_growing(name, room_for(self.spare))
            .map(Key)
            .map_err(|_| Refusal(&Error::OutOfMemory))
    }

    pub fn word_growing(&mut self, name: &str) -> Result<Word, Refusal> {
        self.tables
            .words
            .intern_growing(name, room_for(self.spare))
            .map(Word)
            .map_err(|_| Refusal(&Error::OutOfMemory))
    }

    pub fn label_growing(&mut self, text: &str) -> Result<Label, Refusal> {
        if self.labels_are_words {
            self.word_growing(text)?;
        }
        self.labels.intern_growing(text)
    }

    /// A label that a database brings. It is never freed.
    pub fn lasting_label(&mut self, text: &str) -> Result<Label, Refusal> {
        self.word_growing(text)?;
        let label = self.labels.intern_growing(text)?;
        self.labels.pin(label).map(|()| label)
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
        self.text_in_query(word).unwrap_or_default()
    }

    /// As [`Names::word_text`], for a word that may have come from [`Names::label_word`].
    pub fn text_in_query(&self, word: Word) -> Option<&str> {
        self.word_text(word).or_else(|| self.labels.text(Label(word.0.checked_sub(LABEL_WORDS)?)))
    }

    pub fn label_text(&self, label: Label) -> &str {
        self.labels.text(label).unwrap_or_default()
    }

    /// What tests see of a label. If no word spells it, the id is good for one query.
    pub fn label_word(&self, label: Label) -> Word {
        self.find_word(self.label_text(label)).unwrap_or(Word(LABEL_WORDS + label.0))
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
    pub fn check_key(&self, key: Key) -> Result<(), Refusal> {
        let known = (1..self.keys_end()).contains(&(key.0 as usize));
        if known { Ok(()) } else { Err(Refusal(&Error::UnknownName)) }
    }

    #[inline]
    pub fn check_word(&self, word: Word) -> Result<(), Refusal> {
        let known = (1..self.words_end()).contains(&(word.0 as usize));
        if known { Ok(()) } else { Err(Refusal(&Error::UnknownName)) }
    }

    /// Facts that will be kept must have real names. Those of one query need not.
    #[inline]
    pub fn check_fact(&self, fact: &Fact) -> Result<(), Refusal> {
        self.check_key(fact.key)?;
        fact.value.as_word().map_or(Ok(()), |word| self.check_word(word))
    }
}
