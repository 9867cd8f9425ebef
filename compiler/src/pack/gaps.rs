//! Word and number tests as the intervals of a slot's bits that fail them.
//!
//! "And" is then only a union of gaps, and each gap that is left is one lane of a row.

use sayso_kernel::criteria::bounds;
use sayso_kernel::format::{Criterion, NONE, Tables, TestFlags, TestKind};
use sayso_kernel::index::Slot;
use sayso_kernel::index::encoding::{self, FIRST_WORD, INFINITY, SIGN};

/// The bits from `first` to `last`, both included.
type Interval = (u32, u32);

/// The values of a slot that fail. In a lane it may wrap around, and elsewhere it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gap {
    pub slot: Slot,
    pub first: u32,
    pub last: u32,
}

impl Gap {
    /// The values that pass, from the first around to the last.
    pub fn passing(self) -> Interval {
        (self.last.wrapping_add(1), self.first.wrapping_sub(1))
    }
}

/// Sorts and merges `gaps`. Gives `None` if they leave some slot no value that passes.
pub fn merged(mut gaps: Vec<Gap>) -> Option<Vec<Gap>> {
    gaps.sort_unstable();
    gaps.dedup_by(|next, kept| {
        let touches = next.slot == kept.slot && next.first <= kept.last.saturating_add(1);
        if touches {
            kept.last = kept.last.max(next.last);
        }
        touches
    });
    gaps.iter().all(|gap| (gap.first, gap.last) != (0, u32::MAX)).then_some(gaps)
}

/// Merged gaps as lanes: those at the two ends of a slot's values become one.
pub fn lanes(gaps: &[Gap]) -> Vec<Gap> {
    let mut lanes = Vec::new();
    for of_slot in gaps.chunk_by(|a, b| a.slot == b.slot) {
        match of_slot {
            [low, between @ .., high] if low.first == 0 && high.last == u32::MAX => {
                lanes.extend(between);
                lanes.push(Gap { last: low.last, ..*high });
            }
            _ => lanes.extend(of_slot),
        }
    }
    lanes.shrink_to_fit();
    lanes
}

/// The values that pass all of one slot's `lanes`, unless some of them come in ranges.
pub fn single_values(lanes: &[Gap]) -> Option<impl Iterator<Item = u32> + '_> {
    let following = lanes.iter().cycle().skip(1);
    let single = lanes.iter().zip(following).all(|(a, b)| {
        // Words with consecutive codes pass as a range, but can be listed.
        let (first, last) = (a.passing().0, b.passing().1);
        first == last || (FIRST_WORD <= first && first < last && last < encoding::UNKNOWN_WORD)
    });
    let following = lanes.iter().cycle().skip(1);
    single.then(|| lanes.iter().zip(following).flat_map(|(a, b)| a.passing().0..=b.passing().1))
}

/// A set of one slot's values.
#[derive(Clone)]
pub struct Values {
    slot: Slot,
    /// Sorted, and none overlaps another.
    intervals: Vec<Interval>,
}

impl Values {
    pub fn new(slot: Slot, mut intervals: Vec<Interval>) -> Self {
        intervals.sort_unstable();
        intervals.dedup();
        Self { slot, intervals }
    }

    pub fn with(&self, other: &Self) -> Self {
        Self::new(self.slot, [&self.intervals[..], &other.intervals].concat())
    }

    pub fn complement(&self) -> Self {
        let mut intervals = Vec::new();
        let mut from = Some(0);
        for &(first, last) in &self.intervals {
            intervals.extend(from.filter(|&from| from < first).map(|from| (from, first - 1)));
            from = last.checked_add(1);
        }
        intervals.extend(from.map(|from| (from, u32::MAX)));
        Self { slot: self.slot, intervals }
    }

    /// The gaps that only these values pass. `None` if there are no values.
    pub fn gaps(&self) -> Option<Vec<Gap>> {
        let Self { slot, intervals } = self.complement();
        merged(intervals.into_iter().map(|(first, last)| Gap { slot, first, last }).collect())
    }
}

/// The code of each word.
pub struct Codes {
    /// By position.
    codes: Vec<u32>,
    /// Positions, by code.
    pub words: Vec<u32>,
}

impl Codes {
    /// Gives consecutive codes to the words that one key is tested for. Where keys share a word,
    /// the key that more rules test keeps it.
    pub fn new(tables: &Tables<'_>) -> Self {
        let rules = &tables.rules;
        let is_word_test = |criterion: &&Criterion| criterion.kind() == TestKind::Word;
        let mut uses = vec![0u32; tables.names.keys.len()];
        let listed = rules.rules.iter().flat_map(|rule| rule.criteria.of(rules.lists));
        for test in listed.map(|&at| &rules.criteria[at as usize]).filter(is_word_test) {
            uses[test.key as usize] += 1;
        }
        let mut tests: Vec<_> = rules.criteria.iter().filter(is_word_test).collect();
        tests.sort_by_key(|test| (std::cmp::Reverse(uses[test.key as usize]), test.key));

        let count = tables.names.words.len();
        let (mut codes, mut words) = (vec![NONE; count], Vec::with_capacity(count));
        let tested = tests.iter().flat_map(|test| test.list.of(rules.lists).iter().copied());
        for word in tested.chain(0..count as u32) {
            if codes[word as usize] == NONE {
                codes[word as usize] = words.len() as u32;
                words.push(word);
            }
        }
        Self { codes, words }
    }
}

/// The values of a fact that is present that pass a word or number test, and the value of one that
/// is missing.
pub fn passing_and_missing(
    test: &Criterion,
    tables: &Tables<'_>,
    codes: &Codes,
) -> (Values, Values) {
    let reading = test.kind() == TestKind::Number && test.flags.has(TestFlags::READS_WORDS);
    let slot = Slot { key: test.key as u16, reading };
    let one = |value| (value, value);
    let missing = if reading { encoding::MISSING_READING } else { encoding::MISSING_EXACT };
    let missing = Values::new(slot, vec![one(missing)]);

    let (inside, never) = if test.kind() == TestKind::Word {
        let words = test.list.of(tables.rules.lists).iter();
        let words = words.map(|&word| one(FIRST_WORD + codes.codes[word as usize]));
        (Values::new(slot, words.collect()), missing.clone())
    } else if reading {
        (Values::new(slot, numbers(test, true)), missing.clone())
    } else {
        let not_numbers = vec![(FIRST_WORD, encoding::MISSING_EXACT)];
        (Values::new(slot, numbers(test, false)), Values::new(slot, not_numbers))
    };
    let negated = test.flags.has(TestFlags::NEGATED);
    (if negated { inside.with(&never).complement() } else { inside }, missing)
}

/// The values of either fact that fail a comparison of two, whatever the other is.
pub fn not_comparable(test: &Criterion) -> Vec<Gap> {
    let last = encoding::MISSING_EXACT;
    let first = if test.comparison().0.needs_numbers() { FIRST_WORD } else { last };
    let gap = |key| Gap { slot: Slot { key: key as u16, reading: false }, first, last };
    test.keys().map(gap).collect()
}

/// The bits of the numbers within a test's bounds.
///
/// Bits that no slot ever holds go with the number beside them, so that they never cost a lane and
/// are never all that is left of a set.
fn numbers(test: &Criterion, reading: bool) -> Vec<Interval> {
    const NEGATIVE_INFINITY: u32 = SIGN | INFINITY;
    let (above_infinity, above_negative_infinity) =
        if reading { (SIGN - 1, encoding::MISSING_READING - 1) } else { (INFINITY, u32::MAX) };
    // These are in sortable form, where a negative number's bits are inverted.
    let (low, high) = bounds(test);
    let mut intervals = Vec::new();

    let (first, last) = (low.max(SIGN), high.min(SIGN | INFINITY));
    if first <= last {
        let last = if last ^ SIGN == INFINITY { above_infinity } else { last ^ SIGN };
        intervals.push((first ^ SIGN, last));
    }
    let (first, last) = ((!high).max(SIGN + 1), (!low).min(NEGATIVE_INFINITY));
    if first <= last {
        let first = if first == SIGN + 1 { SIGN } else { first };
        intervals
            .push((first, if last == NEGATIVE_INFINITY { above_negative_infinity } else { last }));
    }
    intervals
}
