//! How much lanes can settle of Mapbase's patterns and bit tests.

use super::Budget;
use super::gaps::{Codes, Values};
use sayso_kernel::format::{Criterion, Tables, TestFlags, TestKind};
use sayso_kernel::index::Slot;
use sayso_kernel::index::encoding::{FIRST_WORD, MISSING_EXACT, MISSING_READING, UNKNOWN_WORD};

/// Past so many runs of words that pass, evaluating the pattern is quicker than their lanes.
const MAX_RUNS: usize = 6;

/// The values of a test's fact, by what lanes know of them. All others fail.
pub struct Screen {
    pub passing: Values,
    /// Only evaluating the test tells.
    pub open: Values,
    pub missing: Values,
}

pub fn screen(test: &Criterion, tables: &Tables<'_>, codes: &Codes, budget: &Budget) -> Screen {
    let (reading, negated) = (test.kind() == TestKind::Bits, test.flags.has(TestFlags::NEGATED));
    let values = |intervals| Values::new(Slot { key: test.key as u16, reading }, intervals);
    let absent = if reading { MISSING_READING } else { MISSING_EXACT };
    let missing = values(vec![(absent, absent)]);
    let (passing, settled) = match reading {
        true => {
            // From 0 up to the mask's lowest bit, no number has any of them.
            let lowest = test.low & test.low.wrapping_neg();
            let last = if lowest == 0 { absent } else { (lowest as f32).to_bits() } - 1;
            (Vec::from_iter(negated.then_some((0, last))), vec![(0, last)])
        }
        false => match passing_words(test, tables, codes, budget) {
            Some(runs) => {
                let last = (FIRST_WORD + codes.words.len() as u32 - 1).min(UNKNOWN_WORD);
                (runs, Vec::from_iter((last >= FIRST_WORD).then_some((FIRST_WORD, last))))
            }
            None => (Vec::new(), Vec::new()),
        },
    };
    Screen { passing: values(passing), open: values(settled).with(&missing).complement(), missing }
}

/// The runs of codes of the database's own words that pass, unless that takes too many or too long.
fn passing_words(
    test: &Criterion,
    tables: &Tables<'_>,
    codes: &Codes,
    budget: &Budget,
) -> Option<Vec<(u32, u32)>> {
    let (negated, length) =
        (test.flags.has(TestFlags::NEGATED), tables.pattern_text(test.low).len());
    let mut runs: Vec<(u32, u32)> = Vec::new();
    for (code, &word) in (FIRST_WORD..).zip(&codes.words) {
        let text = tables.word_name(word).as_bytes();
        (runs.len() <= MAX_RUNS && budget.spend(1 + length * text.len() / 64)).then_some(())?;
        match runs.last_mut() {
            _ if tables.pattern_matches(test.low, text) == negated => {}
            Some((_, last)) if *last + 1 == code => *last = code,
            _ => runs.push((code, code)),
        }
    }
    Some(runs)
}
