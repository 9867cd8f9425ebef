//! The append-only table that gives every key and word one id, whatever is mounted.

use crate::{Key, Value, Word, number};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::hash::{BuildHasher, Hasher};
use hashbrown::HashTable;

/// There was no room for a name, or memory to make room with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoRoom;

/// For tables in memory. Seeded from ASLR, since `no_std` has no other entropy, so that a file
/// cannot be filled with names that are known to collide.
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

/// A name as its spellings share it, eight bytes at a time. Most names are all in `head`, so
/// hashing and comparing them takes no loop.
struct Folded<'a> {
    /// The first 32 bytes, in overlapping chunks if there are fewer.
    head: [u64; 4],
    tail: &'a [u8],
    /// Twice the length, plus 1 if `world` or `world.` came before it.
    shape: u64,
}

/// ASCII capitals to lower case, in each byte.
#[inline(always)]
fn lower_case(bytes: u64) -> u64 {
    const EACH: u64 = u64::MAX / 255;
    let low_bits = bytes & (0x7f * EACH);
    let from_a = low_bits + (0x80 - b'A' as u64) * EACH;
    let past_z = low_bits + (0x7f - b'Z' as u64) * EACH;
    bytes | (from_a & !past_z & !bytes & (0x80 * EACH)) >> 2
}

/// The `N` bytes at `at`, or the last `N` if there are too few.
#[inline(always)]
fn chunk<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes[at.min(bytes.len() - N)..].first_chunk().copied().unwrap_or([0; N])
}

impl Spelling {
    #[inline(always)]
    fn fold(self, name: &[u8]) -> Folded<'_> {
        let is_world = self == Self::Key
            && name.len() >= 5
            && (u32::from_le_bytes(chunk(name, 0)) | 0x2020_2020, name[4] | 0x20)
                == (u32::from_le_bytes(*b"worl"), b'd');
        let name = if is_world { name[5..].strip_prefix(b".").unwrap_or(&name[5..]) } else { name };
        let head = match name.len() {
            8.. => [0, 8, 16, 24].map(|at| u64::from_le_bytes(chunk(name, at))),
            4.. => [0, 4, 4, 4].map(|at| u32::from_le_bytes(chunk(name, at)).into()),
            1.. => [0, 1, 2, 2].map(|at| u8::from_le_bytes(chunk(name, at)).into()),
            0 => [0; 4],
        };
        Folded {
            head: if self == Self::Exact { head } else { head.map(lower_case) },
            tail: name.get(32..).unwrap_or_default(),
            shape: 2 * name.len() as u64 + u64::from(is_world),
        }
    }

    #[inline(always)]
    fn is_same(self, a: &Folded<'_>, b: &Folded<'_>) -> bool {
        let differences = (0..4).fold(a.shape ^ b.shape, |all, at| all | a.head[at] ^ b.head[at]);
        differences == 0
            && (a.tail.is_empty()
                || a.tail.eq_ignore_ascii_case(b.tail) && (self != Self::Exact || a.tail == b.tail))
    }
}

impl Folded<'_> {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let (mut hasher, [a, b, c, d]) = (hasher(), self.head.map(u128::from));
        hasher.write_u128(a << 64 | b);
        hasher.write_u128(c << 64 | d);
        hasher.write_u64(self.shape);
        self.tail.iter().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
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
    #[inline(always)]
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
        let name = |id: u32| name_in(text, starts, id).unwrap_or_default().as_bytes();
        let rehash = |&id: &u32| spelling.fold(name(id)).hash();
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

    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.look_up(name).ok()
    }

    /// The id, or else the name's hash.
    fn look_up(&self, name: &str) -> Result<u32, u64> {
        let Self { spelling, text, starts, ids } = self;
        let name = spelling.fold(name.as_bytes());
        let is_it = |&id: &u32| {
            let known = starts[id as usize - 1] as usize..starts[id as usize] as usize - 1;
            spelling.is_same(&name, &spelling.fold(&text.as_bytes()[known]))
        };
        let hash = name.hash();
        ids.find(hash, is_it).copied().ok_or(hash)
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> Result<u32, NoRoom> {
        self.look_up(name).or_else(|hash| self.add(name, hash))
    }

    fn add(&mut self, name: &str, hash: u64) -> Result<u32, NoRoom> {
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
    fn two_names_share_an_id_exactly_if_they_fold_to_one_text() {
        let long = "abcdefghijklmnopqrstuvwxyz0123456789ABC";
        let mut names = Vec::new();
        for (length, prefix) in
            (0..long.len()).flat_map(|n| ["", "World", "world."].map(|it| (n, it)))
        {
            for (at, other) in
                (0..=length).flat_map(|at| ["", "@", "`", ".", "Z", "z", "é"].map(|it| (at, it)))
            {
                names.push([prefix, &long[..at], other, &long[at..length]].concat());
            }
        }
        let folds: [fn(&str) -> Cow<'_, str>; 3] = [|name| name.into(), fold_word, fold_key];
        for (spelling, fold) in
            [Spelling::Exact, Spelling::Word, Spelling::Key].into_iter().zip(folds)
        {
            let (mut table, mut plain) =
                (Table::new(spelling), alloc::collections::BTreeMap::new());
            table.reserve(names.len(), 50 * names.len()).unwrap();
            for name in &names {
                let next = plain.len() as u32 + 1;
                assert_eq!(
                    table.intern(name),
                    Ok(*plain.entry(fold(name)).or_insert(next)),
                    "{name}"
                );
            }
        }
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
