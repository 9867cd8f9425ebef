//! Keys and words.

use super::Runtime;
use crate::error::Error;
use crate::names::{Names, check_name};
use crate::state::State;
use sayso_kernel::number::whole_decimal;
use sayso_kernel::{Key, Value, Word};

/// # Names
///
/// Look a name up once and keep its id: it stays valid through every mount, unmount, reload and
/// load. ASCII letter case does not matter, and no database need know the name. A string that
/// comes back is followed in memory by a NUL.
impl Runtime {
    /// The id of a key. `world.bell` and `worldbell` are the same key.
    pub fn key(&mut self, name: &str) -> Result<Key, Error> {
        Ok(self.naming(|names| names.key(check_name(name)?))?)
    }

    /// The id of a word, such as a concept or a speaker's name.
    pub fn word(&mut self, name: &str) -> Result<Word, Error> {
        Ok(self.naming(|names| names.word(check_name(name)?))?)
    }

    /// As [`Runtime::key`], for a name that a database brings: it may allocate, and takes no spare room.
    pub(crate) fn key_growing(&mut self, name: &str) -> Result<Key, Error> {
        let State { names, facts, .. } = self.state_mut();
        let key = names.key_growing(check_name(name)?)?;
        Ok(facts.fit(names).map(|()| key)?)
    }

    /// As [`Runtime::key_growing`], for a word.
    pub(crate) fn word_growing(&mut self, name: &str) -> Result<Word, Error> {
        Ok(self.state_mut().names.word_growing(check_name(name)?)?)
    }

    /// The value that `text` stands for: missing if it is empty, a number if all of it is a
    /// decimal, and otherwise a word. A numeral also stays a word if a mounted Mapbase pattern needs
    /// its spelling, as `0*` needs that of `02`.
    pub fn value(&mut self, text: &str) -> Result<Value, Error> {
        if self.state().facts.has_mapbase() && self.needs_spelling(text) {
            return self.word(text).map(Value::word);
        }
        Ok(self.naming(|names| names.value(text))?)
    }

    #[cold]
    fn needs_spelling(&self, text: &str) -> bool {
        let mut mounts = self.state().mounts.list().iter();
        whole_decimal(text)
            .is_some_and(|number| mounts.any(|it| it.tables().needs_spelling(text, number)))
    }

    /// [`Runtime::value`], if that is quick and adds no name. The bytes need not be UTF-8.
    #[doc(hidden)]
    #[inline(always)]
    pub fn find_value(&self, text: &[u8]) -> Option<Value> {
        if self.state().facts.has_mapbase() { None } else { self.name_tables().find_value(text) }
    }

    #[inline(always)]
    fn naming<T>(&mut self, name: impl FnOnce(&mut Names) -> T) -> T {
        let State { names, mounts, .. } = self.state_mut();
        let id = name(names);
        mounts.learn_names(names);
        id
    }

    /// The tables themselves, in which C looks a name up before it checks that the name is UTF-8.
    #[doc(hidden)]
    #[inline(always)]
    pub fn name_tables(&self) -> &sayso_kernel::names::Names {
        self.state().names.tables()
    }

    /// The id of a key that has been named before, by the game or a database.
    pub fn find_key(&self, name: &str) -> Option<Key> {
        self.state().names.find_key(name)
    }

    /// The id of a word that has been named before, by the game or a database.
    pub fn find_word(&self, name: &str) -> Option<Word> {
        self.state().names.find_word(name)
    }

    /// A key's name, as it was first spelled.
    pub fn key_name(&self, key: Key) -> Option<&str> {
        self.state().names.key_text(key)
    }

    /// A word, as it was first spelled.
    pub fn word_name(&self, word: Word) -> Option<&str> {
        self.state().names.word_text(word)
    }

    /// Every key named so far.
    pub fn keys(&self) -> impl Iterator<Item = Key> + use<> {
        (1..self.state().names.keys_end() as u32).map(Key)
    }

    /// Every word named so far.
    pub fn words(&self) -> impl Iterator<Item = Word> + use<> {
        (1..self.state().names.words_end() as u32).map(Word)
    }
}
