//! The append-only table that gives every key and word one id, whatever is mounted.

use crate::{Key, Value, Word, number};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::hash::{BuildHasher, Hasher};
use hashbrown::HashTable;

/// There was no room for a name, or memory to make room with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoRoom;

/// For tables in memory. Its keys come from an address, which is the only chance to be had without
/// an operating system, so that a file cannot be filled with names that are known to collide.
#[inline]
pub fn hasher() -> ahash::AHasher {
    static ANCHOR: u8 = 0;
    let seed = ((&raw const ANCHOR).addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let [a, b, c, d] = [0, 16, 32, 48].map(|bits| seed.rotate_left(bits));
    ahash::RandomState::with_seeds(a, b, c, d).build_hasher()
}

/// `world.bell` and `worldbell` are one key: `.say` writes the first, Valve's scripts the second.
/// Returns the key's text without that dot, in two parts.
fn key_parts(name: &str) -> [&str; 2] {
    match name.split_at_checked(6) {
        Some((head, rest)) if head.eq_ignore_ascii_case("world.") => [&head[..5], rest],
        _ => ["", name],
    }
}

/// The text that all spellings of a key share.
pub fn fold_key(name: &str) -> Cow<'_, str> {
    match key_parts(name) {
        ["", rest] => fold_word(rest),
        parts => Cow::Owned(parts.concat().to_ascii_lowercase()),
    }
}

/// The text that all spellings of a word, or of a rule's or group's name, share.
pub fn fold_word(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|b| b.is_ascii_uppercase()) {
        Cow::Owned(name.to_ascii_lowercase())
    } else {
        Cow::Borrowed(name)
    }
}

/// Which spellings a [`Table`] takes to be the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Exact,
    Word,
    Key,
}

impl Spelling {
    fn bytes(self, name: &str) -> impl Iterator<Item = u8> {
        let [head, rest] = if self == Self::Key { key_parts(name) } else { ["", name] };
        let fold = move |b: u8| if self == Self::Exact { b } else { b.to_ascii_lowercase() };
        head.bytes().chain(rest.bytes()).map(fold)
    }

    fn hash(self, name: &str) -> u64 {
        let mut hasher = hasher();
        let (mut chunk, mut filled) = (0u64, 0);
        for byte in self.bytes(name) {
            chunk = chunk << 8 | u64::from(byte);
            filled += 1;
            if filled % 8 == 0 {
                hasher.write_u64(chunk);
            }
        }
        hasher.write_u64(chunk);
        hasher.finish()
    }
}

/// Names, numbered from 1 in order of arrival. Only [`Table::reserve`] allocates.
pub struct Table {
    spelling: Spelling,
    /// Every name as first spelled, each followed by a NUL for the sake of C.
    text: String,
    /// Where each name starts in `text`, then where the next one will.
    starts: Vec<u32>,
    ids: HashTable<u32>,
}

fn name_in<'a>(text: &'a str, starts: &[u32], id: u32) -> Option<&'a str> {
    let end = *starts.get(id as usize)?;
    let start = *starts.get((id as usize).checked_sub(1)?)?;
    text.get(start as usize..end as usize - 1)
}

impl Table {
    pub const fn new(spelling: Spelling) -> Self {
        Self { spelling, text: String::new(), starts: Vec::new(), ids: HashTable::new() }
    }

    /// One more than the highest id.
    pub fn end(&self) -> usize {
        self.starts.len().max(1)
    }

    /// What [`Table::end`] can reach without another reservation.
    pub fn capacity(&self) -> usize {
        self.starts.capacity()
    }

    /// Makes room for `count` more names of `bytes` in all.
    pub fn reserve(&mut self, count: usize, bytes: usize) -> Result<(), NoRoom> {
        let bytes = bytes.saturating_add(count);
        u32::try_from(self.text.len().saturating_add(bytes)).map_err(|_| NoRoom)?;
        self.text.try_reserve_exact(bytes).map_err(|_| NoRoom)?;
        self.starts
            .try_reserve_exact(count + usize::from(self.starts.is_empty()))
            .map_err(|_| NoRoom)?;
        if self.starts.is_empty() {
            self.starts.push(0);
        }
        let Self { spelling, text, starts, ids } = self;
        let rehash = |&id: &u32| spelling.hash(name_in(text, starts, id).unwrap_or_default());
        ids.try_reserve(count, rehash).map_err(|_| NoRoom)
    }

    /// The ids of `names`. Room is made for those that are new, so the spare room stays as it was.
    pub fn intern_all<'a>(
        &mut self,
        names: impl ExactSizeIterator<Item = &'a str> + Clone,
    ) -> Result<Vec<u32>, NoRoom> {
        let mut ids = Vec::new();
        ids.try_reserve_exact(names.len()).map_err(|_| NoRoom)?;
        ids.extend(names.clone().map(|name| self.find(name).unwrap_or(0)));
        let new = names.clone().zip(&ids).filter(|&(_, &id)| id == 0);
        let (count, bytes) = new.fold((0, 0), |(n, bytes), (name, _)| (n + 1, bytes + name.len()));
        if count > 0 {
            let spare = self.starts.capacity() - self.starts.len();
            let spare_bytes = (self.text.capacity() - self.text.len()).saturating_sub(spare);
            self.reserve(count + spare, bytes + spare_bytes)?;
            for (name, id) in names.zip(&mut ids).filter(|(_, id)| **id == 0) {
                *id = self.intern(name)?;
            }
        }
        Ok(ids)
    }

    /// Interns one name, growing the table so that room for `count` more, of `bytes` in all, is left.
    pub fn intern_growing(
        &mut self,
        name: &str,
        (count, bytes): (usize, usize),
    ) -> Result<u32, NoRoom> {
        if let Some(id) = self.find(name) {
            return Ok(id);
        }
        let has_surplus = self.starts.capacity() > self.starts.len() + count
            && self.ids.capacity() > self.ids.len() + count
            && self.text.capacity() > self.text.len() + count + bytes + name.len();
        if !has_surplus {
            self.reserve(count + 1 + self.end() / 4, bytes + name.len() + self.text.len() / 4)?;
        }
        self.intern(name)
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        name_in(&self.text, &self.starts, id)
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.find_hashed(name, self.spelling.hash(name))
    }

    fn find_hashed(&self, name: &str, hash: u64) -> Option<u32> {
        let same =
            |known| known == name || self.spelling.bytes(known).eq(self.spelling.bytes(name));
        self.ids.find(hash, |&id| self.name(id).is_some_and(same)).copied()
    }

    pub fn intern(&mut self, name: &str) -> Result<u32, NoRoom> {
        let hash = self.spelling.hash(name);
        if let Some(id) = self.find_hashed(name, hash) {
            return Ok(id);
        }
        if self.starts.len() == self.starts.capacity()
            || self.ids.len() == self.ids.capacity()
            || self.text.capacity() - self.text.len() <= name.len()
        {
            return Err(NoRoom);
        }
        let id = self.starts.len() as u32;
        self.text.push_str(name);
        self.text.push('\0');
        self.starts.push(self.text.len() as u32);
        // There is room, so the table never asks for the hash of another entry.
        self.ids.insert_unique(hash, id, |_| hash);
        Ok(id)
    }
}

/// Every key and word that the game or any database has named. Id 0 is neither.
pub struct Names {
    pub keys: Table,
    pub words: Table,
}

impl Default for Names {
    fn default() -> Self {
        Self { keys: Table::new(Spelling::Key), words: Table::new(Spelling::Word) }
    }
}

impl Names {
    pub fn key(&mut self, name: &str) -> Result<Key, NoRoom> {
        self.keys.intern(name).map(Key)
    }

    pub fn word(&mut self, name: &str) -> Result<Word, NoRoom> {
        self.words.intern(name).map(Word)
    }

    /// Empty text is missing, a whole decimal is a number, and anything else is a word.
    pub fn value(&mut self, text: &str) -> Result<Value, NoRoom> {
        match number::whole_decimal(text) {
            Some(number) => Ok(Value::number(number)),
            None if text.is_empty() => Ok(Value::MISSING),
            None => self.word(text).map(Value::word),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_key_share_an_id_and_keep_the_first() {
        let mut names = Names::default();
        names.keys.reserve(2, 32).unwrap();
        let bell = names.key("world.Bell").unwrap();
        assert_eq!(names.key("WORLDbell"), Ok(bell));
        assert_ne!(names.key("bell"), Ok(bell));
        assert_eq!(names.keys.name(bell.0), Some("world.Bell"));
        assert_eq!(fold_key("World.Bell"), "worldbell");
    }

    #[test]
    fn interning_a_list_grows_the_table_only_by_what_is_new() {
        let mut table = Table::new(Spelling::Word);
        table.reserve(1, 4).unwrap();
        assert_eq!(table.intern_all(["axe", "saw"].into_iter()), Ok(alloc::vec![1, 2]));
        let room = (table.capacity(), table.text.capacity());
        assert_eq!(table.intern_all(["SAW", "axe"].into_iter()), Ok(alloc::vec![2, 1]));
        assert_eq!((table.capacity(), table.text.capacity()), room);
        assert_eq!((table.intern("rope"), table.intern("nail")), (Ok(3), Err(NoRoom)));
    }

    #[test]
    fn a_full_table_refuses_new_names_and_still_finds_old_ones() {
        let mut table = Table::new(Spelling::Word);
        table.reserve(1, 4).unwrap();
        assert_eq!(table.intern("axe"), Ok(1));
        assert_eq!(table.intern("saw"), Err(NoRoom));
        assert_eq!(table.intern("AXE"), Ok(1));
        assert_eq!((table.name(0), table.name(2)), (None, None));
    }
}
