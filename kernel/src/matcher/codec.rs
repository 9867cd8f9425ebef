//! Turning the game's keys and values into one database's cells, and back.
//!
//! Nearly every key is tested in one view only, and its cell holds that view. The cell of a key
//! with both holds the exact one, which says which of the game's words it is, so nothing is lost.
#![allow(unsafe_code)]

use super::try_collect;
use crate::criteria::Seen;
use crate::format::KeyFlags;
use crate::index::encoding::{
    self, FIRST_WORD, INFINITY, MAX_WORDS, MISSING_EXACT, MISSING_READING, SIGN, UNKNOWN_WORD,
};
use crate::names::{Names, NoRoom};
use crate::{Database, Fact, Key, Value, Word, number};
use alloc::vec::Vec;
use core::hint::select_unpredictable;

/// Where a key's cell is, and what it holds.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Place {
    position: u16,
    /// 1 if the cell holds the reading.
    view: u8,
    has_both_views: bool,
}

impl Place {
    /// In the key table. Keys that the database lacks share the spare position after its last.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.position.into()
    }

    pub fn has_both_views(&self) -> bool {
        self.has_both_views
    }

    pub fn missing(&self) -> u32 {
        [MISSING_EXACT, MISSING_READING][usize::from(self.view)]
    }
}

/// The exact view of a word, and its reading.
type Views = [u32; 2];

/// In place of a word that has not been encoded yet. No view is -0.
const UNLEARNT: Views = [SIGN; 2];

#[repr(C)]
pub struct Codec {
    /// By the game's id. Id 0 is no key, and so has the spare position.
    places: Vec<Place>,
    /// By the game's id. Id 0 marks a number.
    views: Vec<Views>,
    /// The game's id for each position in the database's tables.
    keys: Vec<u32>,
    words: Vec<u32>,
    /// The database, if it has patterns, which may tell a numeral from its number.
    #[cfg(feature = "dialects")]
    with_patterns: Vec<Database>,
}

impl Codec {
    pub fn new(database: &Database, names: &mut Names) -> Result<Self, NoRoom> {
        let tables = database.tables();
        let (key_count, word_count) = (tables.names.keys.len(), tables.names.words.len());
        let keys = names.keys.intern_all((0..key_count as u32).map(|at| tables.key_name(at)))?;
        let words =
            names.words.intern_all((0..word_count as u32).map(|at| tables.word_name(at)))?;
        let mut codec = Self {
            places: Vec::new(),
            views: Vec::new(),
            keys,
            words,
            #[cfg(feature = "dialects")]
            with_patterns: try_collect(
                tables.dialect.patterns.iter().take(1).map(|_| database.clone()),
            )?,
        };
        codec.reserve(names)?;

        codec.places.resize(names.keys.end(), codec.spare());
        for (position, flags) in (0..).zip(key_views(database)?) {
            let [exact, reading] =
                [KeyFlags::EXACT_VIEW, KeyFlags::READING_VIEW].map(|view| flags.has(view));
            codec.places[codec.keys[usize::from(position)] as usize] = Place {
                position,
                view: (reading && !exact).into(),
                has_both_views: exact && reading,
            };
        }

        codec.views.resize(names.words.end(), UNLEARNT);
        codec.views[0] = [0; 2];
        for (code, &at) in (0..).zip(database.index().words) {
            if number::whole_decimal(tables.word_name(at)).is_none() {
                let reading = encoding::number(tables.names.words[at as usize].reading);
                codec.views[codec.words[at as usize] as usize] = [FIRST_WORD + code, reading];
            }
        }
        for word in 1..codec.views.len() {
            if codec.views[word] == UNLEARNT {
                codec.views[word] = codec.foreign(names, word as u32);
            }
        }
        Ok(codec)
    }

    pub fn reserve(&mut self, names: &Names) -> Result<(), NoRoom> {
        // Each word that the game may name needs a code of its own.
        if self.words.len() + names.words.capacity() > MAX_WORDS {
            return Err(NoRoom);
        }
        let more = |capacity: usize, len| capacity.max(1).saturating_sub(len);
        let keys = self.places.try_reserve_exact(more(names.keys.capacity(), self.places.len()));
        let words = self.views.try_reserve_exact(more(names.words.capacity(), self.views.len()));
        keys.and(words).map_err(|_| NoRoom)
    }

    /// Takes in as many new names as there is room for.
    pub fn learn(&mut self, names: &Names) {
        while self.places.len() < names.keys.end().min(self.places.capacity()) {
            self.places.push(self.spare());
        }
        while self.views.len() < names.words.end().min(self.views.capacity()) {
            self.views.push(self.foreign(names, self.views.len() as u32));
        }
    }

    fn spare(&self) -> Place {
        Place { position: self.keys.len() as u16, view: 0, has_both_views: false }
    }

    /// A word that the database lacks has the code that is its id past the database's last.
    #[cold]
    fn foreign(&self, names: &Names, word: u32) -> Views {
        let text = names.words.name(word).unwrap_or_default();
        if let Some(number) = number::whole_decimal(text)
            && !self.needs_spelling(text, number)
        {
            return [encoding::number(number.to_bits()); 2];
        }
        let exact = (FIRST_WORD + self.words.len() as u32).saturating_add(word).min(UNKNOWN_WORD);
        [exact, encoding::number(number::reading(text).to_bits())]
    }

    #[cfg(feature = "dialects")]
    fn needs_spelling(&self, text: &str, number: f32) -> bool {
        self.with_patterns.iter().any(|database| database.tables().needs_spelling(text, number))
    }

    #[cfg(not(feature = "dialects"))]
    fn needs_spelling(&self, _: &str, _: f32) -> bool {
        false
    }

    #[inline(always)]
    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn key(&self, position: u32) -> Key {
        Key(self.keys[position as usize])
    }

    #[inline]
    pub fn word(&self, position: u32) -> Word {
        Word(self.words[position as usize])
    }

    #[inline(always)]
    pub fn encoder(&self) -> Encoder<'_> {
        Encoder { places: &self.places, views: &self.views }
    }

    /// Its position is at most [`Codec::key_count`].
    #[inline(always)]
    pub fn place(&self, key: Key) -> &Place {
        self.places.get(key.0 as usize).unwrap_or(&self.places[0])
    }

    /// The place and cell of any fact that is not missing.
    #[cold]
    pub fn encode_any(&self, names: &Names, fact: &Fact) -> (usize, u32) {
        let place = self.place(fact.key);
        (place.position(), self.encode(names, place, fact.value))
    }

    #[inline(always)]
    pub fn encode_word(&self, names: &Names, place: &Place, word: Word) -> u32 {
        let usual = self.encoder().encode_word(place, word);
        usual.unwrap_or_else(|| self.encode(names, place, Value::word(word)))
    }

    /// The cell for a value that is not missing.
    #[inline(never)]
    pub fn encode(&self, names: &Names, place: &Place, value: Value) -> u32 {
        let view = usize::from(place.view & 1);
        let as_word = match self.views.get(value.word as usize) {
            Some(views) => views[view],
            None => self.foreign(names, value.word)[view],
        };
        select_unpredictable(value.word == 0, encoding::number(value.bits), as_word)
    }

    /// The reading view of a cell that holds the exact one.
    pub fn reading(&self, database: &Database, names: &Names, exact: u32) -> u32 {
        match exact {
            MISSING_EXACT => MISSING_READING,
            FIRST_WORD..=UNKNOWN_WORD => {
                let code = exact - FIRST_WORD;
                let word = match database.index().words.get(code as usize) {
                    Some(&position) => self.word(position).0,
                    None => code - self.words.len() as u32,
                };
                self.views.get(word as usize).map_or_else(|| self.foreign(names, word), |it| *it)[1]
            }
            number => number,
        }
    }

    /// What scalar tests see in a cell of either view.
    pub fn decode(&self, database: &Database, names: &Names, cell: u32) -> Seen {
        match cell {
            MISSING_EXACT | MISSING_READING => Seen::Missing,
            FIRST_WORD..=UNKNOWN_WORD => Seen::Word {
                position: *database
                    .index()
                    .words
                    .get((cell - FIRST_WORD) as usize)
                    .unwrap_or(&(cell - FIRST_WORD)),
                reading: f32::from_bits(self.reading(database, names, cell)),
            },
            number => Seen::Number(f32::from_bits(number)),
        }
    }

    pub fn see(&self, database: &Database, names: &Names, value: Value) -> Seen {
        if value.is_missing() {
            return Seen::Missing;
        }
        self.decode(database, names, self.encode(names, &self.spare(), value))
    }
}

/// The tables that encode a usual fact: one that is not missing or -0, and whose names are learnt.
#[derive(Clone, Copy)]
pub struct Encoder<'a> {
    places: &'a [Place],
    views: &'a [Views],
}

impl Encoder<'_> {
    /// One more than the highest key and word that have been learnt.
    #[inline(always)]
    pub fn ends(self) -> (usize, usize) {
        (self.places.len(), self.views.len())
    }

    #[inline(always)]
    pub fn encode_word(self, place: &Place, word: Word) -> Option<u32> {
        Some(self.views.get(word.0 as usize)?[usize::from(place.view & 1)])
    }

    /// The position and cell of a fact, if it is usual.
    #[inline(always)]
    pub fn encode_usual(self, fact: &Fact) -> Option<(usize, u32)> {
        let Fact { key, value: Value { word, bits } } = *fact;
        let is_usual = (key.0 as usize) < self.places.len()
            && (word as usize) < self.views.len()
            && bits << 1 <= INFINITY << 1
            && bits != SIGN;
        // SAFETY: it is usual.
        is_usual.then(|| unsafe { self.encode_unchecked(fact) })
    }

    /// # Safety
    /// The fact's key and word must be below [`Encoder::ends`].
    #[inline(always)]
    pub unsafe fn encode_unchecked(self, fact: &Fact) -> (usize, u32) {
        let (key, word) = (fact.key.0 as usize, fact.value.word as usize);
        debug_assert!(key < self.places.len() && word < self.views.len());
        // SAFETY: the caller's promise, and a view is 0 or 1.
        let (place, as_word) = unsafe {
            let place = self.places.get_unchecked(key);
            (place, *self.views.get_unchecked(word).get_unchecked(usize::from(place.view)))
        };
        // A number's word is 0, whose views are 0. As a select, this would wait to load `bits`.
        (place.position(), as_word | select_unpredictable(word == 0, fact.value.bits, 0))
    }
}

/// By position, the views that each key is tested in. A database from the first release does not
/// say, so its criteria are read.
fn key_views(database: &Database) -> Result<Vec<KeyFlags>, NoRoom> {
    let tables = database.tables();
    let mut views = try_collect(tables.names.keys.iter().map(|key| key.flags))?;
    if !views.iter().any(|it| it.has(KeyFlags::EXACT_VIEW) || it.has(KeyFlags::READING_VIEW)) {
        for (key, view) in tables.rules.criteria.iter().flat_map(encoding::views_of) {
            views[key as usize] = views[key as usize].with(view, true);
        }
    }
    Ok(views)
}
