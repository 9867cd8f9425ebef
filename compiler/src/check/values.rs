//! Sets of the values that a fact can have.

use crate::model::Test;
use crate::survey::NameId;
use sayso_kernel::number::sortable;
use std::ops::Bound;

const LOWEST: u32 = sortable(f32::NEG_INFINITY);
const END: u32 = sortable(f32::INFINITY) + 1;

/// Numbers, as the rising `sortable` bits at which the set starts and stops in turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Ranges(Vec<u32>);

impl Ranges {
    fn all_if(all: bool) -> Self {
        Self(if all { vec![LOWEST, END] } else { Vec::new() })
    }

    fn between(low: Bound<f32>, high: Bound<f32>, negated: bool) -> Self {
        let start = match low {
            Bound::Included(number) => sortable(number),
            Bound::Excluded(number) => sortable(number) + 1,
            Bound::Unbounded => LOWEST,
        };
        let end = match high {
            Bound::Included(number) => sortable(number) + 1,
            Bound::Excluded(number) => sortable(number),
            Bound::Unbounded => END,
        };
        let holds = |x| (LOWEST..END).contains(&x) && (start..end).contains(&x) != negated;
        Self::of(vec![LOWEST, start, end, END], holds)
    }

    /// The set for which `holds`, which changes only at `edges`.
    fn of(mut edges: Vec<u32>, holds: impl Fn(u32) -> bool) -> Self {
        edges.sort_unstable();
        let mut inside = false;
        edges.retain(|&edge| std::mem::replace(&mut inside, holds(edge)) != inside);
        Self(edges)
    }

    fn has(&self, number: u32) -> bool {
        self.0.partition_point(|&edge| edge <= number) % 2 == 1
    }

    fn and(&self, other: &Self) -> Self {
        Self::of([&self.0[..], &other.0].concat(), |x| self.has(x) && other.has(x))
    }

    fn has_some(&self, other: &Self, inside: bool) -> bool {
        self.0.iter().chain(&other.0).any(|&x| self.has(x) && other.has(x) == inside)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    pub id: NameId,
    /// As `sortable` bits.
    pub reading: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Values {
    missing: bool,
    numbers: Ranges,
    /// A word is in the set if its reading is in these, and it is not an exception, or the reverse.
    readings: Ranges,
    /// In order.
    exceptions: Vec<Word>,
}

impl Values {
    /// What passes a word or number test. `word` identifies those that it lists.
    pub fn passing<'m>(test: &'m Test, word: impl FnMut(&'m String) -> Word) -> Option<Self> {
        match *test {
            Test::Word { ref words, negated, if_missing, .. } => {
                let mut exceptions: Vec<_> = words.iter().map(word).collect();
                exceptions.sort_unstable();
                exceptions.dedup();
                let others = Ranges::all_if(negated);
                let numbers = others.clone();
                Some(Self { missing: if_missing, numbers, readings: others, exceptions })
            }
            Test::Number { low, high, negated, if_missing, reads_words, .. } => {
                let numbers = Ranges::between(low, high, negated);
                let readings = if reads_words { numbers.clone() } else { Ranges::default() };
                Some(Self { missing: if_missing, numbers, readings, exceptions: Vec::new() })
            }
            _ => None,
        }
    }

    /// The numbers from `low` to `high`.
    pub fn numbers(low: f32, high: f32) -> Self {
        let numbers = Ranges::between(Bound::Included(low), Bound::Included(high), false);
        Self { missing: false, numbers, readings: Ranges::default(), exceptions: Vec::new() }
    }

    /// For a key with a default, which its tests never see missing.
    pub fn never_missing(self) -> Self {
        Self { missing: false, ..self }
    }

    pub fn has_missing(&self) -> bool {
        self.missing
    }

    pub fn has_number(&self, number: f32) -> bool {
        self.numbers.has(sortable(number))
    }

    fn has_word(&self, word: &Word) -> bool {
        self.readings.has(word.reading) != self.exceptions.binary_search(word).is_ok()
    }

    /// The words in the set, if it is a list of words and nothing else.
    pub fn listed_words(&self) -> Option<&[Word]> {
        let is_list = !self.missing && self.numbers.0.is_empty() && self.readings.0.is_empty();
        is_list.then_some(&self.exceptions)
    }

    pub fn is_one_number(&self) -> bool {
        !self.missing && matches!(self.numbers.0[..], [start, end] if end - start == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.listed_words().is_some_and(<[Word]>::is_empty)
    }

    pub fn and(&self, other: &Self) -> Self {
        let readings = self.readings.and(&other.readings);
        let mut exceptions = [&self.exceptions[..], &other.exceptions].concat();
        exceptions.sort_unstable();
        exceptions.dedup();
        exceptions.retain(|w| (self.has_word(w) && other.has_word(w)) != readings.has(w.reading));
        let numbers = self.numbers.and(&other.numbers);
        Self { missing: self.missing && other.missing, numbers, readings, exceptions }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.has_some(other, true)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        !self.has_some(other, false)
    }

    /// Whether any of these values lies `inside` the other set, or else outside it. Endless words
    /// share each reading, so exceptions never use a reading up.
    fn has_some(&self, other: &Self, inside: bool) -> bool {
        let mut words = self.exceptions.iter().chain(&other.exceptions);
        self.missing && other.missing == inside
            || self.numbers.has_some(&other.numbers, inside)
            || self.readings.has_some(&other.readings, inside)
            || words.any(|word| self.has_word(word) && other.has_word(word) == inside)
    }
}
