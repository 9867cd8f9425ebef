//! Facts as a game hands them over: plain data, with the layout that the C header shows.

use crate::cold;
use bytemuck::{Pod, Zeroable};

/// The id of a fact's name. Look it up once; it stays valid through every mount and reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Key(#[doc(hidden)] pub u32);

/// The id of a word: a fact's value, a concept, a speaker's name or a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Word(#[doc(hidden)] pub u32);

/// What a fact holds: a number, a word, or nothing.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Value {
    /// 0 for a number; word ids start at 1.
    pub(crate) word: u32,
    /// A number's bits. Beside a word, a tag that matching ignores.
    pub(crate) bits: u32,
}

impl Value {
    /// No value. A layer that holds it leaves the key to the layers below.
    pub const MISSING: Self = Self::number(f32::NAN);

    /// A number. NaN is [`Value::MISSING`].
    pub const fn number(number: f32) -> Self {
        Self { word: 0, bits: number.to_bits() }
    }

    /// A word.
    pub const fn word(word: Word) -> Self {
        Self::tagged_word(word, 0)
    }

    /// A word that also says which speaker of that name is meant.
    #[doc(hidden)]
    pub const fn tagged_word(word: Word, tag: u32) -> Self {
        if word.0 == 0 { Self::MISSING } else { Self { word: word.0, bits: tag } }
    }

    #[doc(hidden)]
    pub const fn tag(self) -> u32 {
        if self.word == 0 { 0 } else { self.bits }
    }

    /// Whether this is [`Value::MISSING`].
    #[inline]
    pub const fn is_missing(self) -> bool {
        // The test that is nearly always false comes first, and so the branch is predictable.
        self.bits << 1 > f32::INFINITY.to_bits() << 1 && {
            cold();
            self.word == 0
        }
    }

    /// The number, if this is one.
    pub const fn as_number(self) -> Option<f32> {
        if self.word == 0 && !self.is_missing() { Some(f32::from_bits(self.bits)) } else { None }
    }

    /// The word, if this is one. A speaker counts as its name.
    pub const fn as_word(self) -> Option<Word> {
        if self.word == 0 { None } else { Some(Word(self.word)) }
    }
}

impl core::fmt::Debug for Value {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match (self.as_word(), self.as_number()) {
            (Some(word), _) => word.fmt(f),
            (_, Some(number)) => number.fmt(f),
            _ => f.write_str("Missing"),
        }
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::number(number)
    }
}

impl From<Word> for Value {
    fn from(word: Word) -> Self {
        Self::word(word)
    }
}

/// A key and its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Fact {
    /// What the fact is about.
    pub key: Key,
    /// What it says.
    pub value: Value,
}

impl Fact {
    /// A fact from a number, a word or a speaker.
    pub fn new(key: Key, value: impl Into<Value>) -> Self {
        Self { key, value: value.into() }
    }
}
