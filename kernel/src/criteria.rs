//! What a criterion means, one test at a time. Lanes answer most tests; this answers the rest,
//! and is what explanations are made of.

use crate::format::{Criterion, Relation, Tables, TestFlags, TestKind};
use crate::names::Names;
use crate::number::sortable;
use crate::pattern::{Numeral, bits_of};
use crate::{DIALECTS, Score};

/// A fact as one database's tests see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Missing,
    Number(f32),
    /// `position` is in the database's word table, or for a word that it does not know, past
    /// that table's end by the game's id.
    Word {
        position: u32,
        reading: f32,
    },
}

/// A score in billionths. Weights multiply, and only a rule's total is rounded.
pub type FineScore = i128;

const FINE_PER_THOUSANDTH: FineScore = 1_000_000;
/// Keeps nested products far from overflow. No script within the limits on weights needs more.
const FINE_LIMIT: FineScore = 1 << 80;

/// Rounds to the nearest thousandth, halves away from zero.
pub fn round(fine: FineScore) -> Score {
    let rounded = (fine + fine.signum() * (FINE_PER_THOUSANDTH / 2)) / FINE_PER_THOUSANDTH;
    Score::from_thousandths(rounded.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

/// `fine` times a weight in thousandths.
pub fn weigh(fine: FineScore, weight: i64) -> FineScore {
    (fine.clamp(-FINE_LIMIT, FINE_LIMIT) * FineScore::from(weight) / 1000)
        .clamp(-FINE_LIMIT, FINE_LIMIT)
}

/// A weight in thousandths, as a [`FineScore`].
pub fn fine(thousandths: i64) -> FineScore {
    FineScore::from(thousandths) * FINE_PER_THOUSANDTH
}

/// Scores criteria against the facts that `fact` gives for each position in the key table.
pub struct ScalarEvaluator<'a, F> {
    pub tables: &'a Tables<'a>,
    /// The game's, which spell the words that the database lacks.
    pub names: &'a Names,
    pub fact: F,
}

impl<F: Fn(u32) -> Seen> ScalarEvaluator<'_, F> {
    /// What the criterion scores, or `None` if it fails.
    pub fn criterion(&self, position: u32) -> Option<FineScore> {
        let criterion = &self.tables.rules.criteria[position as usize];
        let weight = criterion.weight.signed();
        let negated = criterion.flags.has(TestFlags::NEGATED);
        let members = || {
            criterion.list.of(self.tables.rules.lists).iter().map(|&member| self.criterion(member))
        };
        match criterion.kind() {
            TestKind::Sum => {
                let sum: FineScore = members().flatten().sum();
                (sum != 0).then(|| weigh(sum, weight))
            }
            TestKind::Any => {
                (members().any(|score| score.is_some()) != negated).then(|| fine(weight))
            }
            TestKind::All => {
                (members().all(|score| score.is_some()) != negated).then(|| fine(weight))
            }
            TestKind::Game => Some(fine(weight)),
            TestKind::Word
            | TestKind::Number
            | TestKind::Compare
            | TestKind::Pattern
            | TestKind::Bits => {
                match (self.fact)(criterion.key) {
                    Seen::Missing => {
                        criterion.flags.has(TestFlags::PASSES_IF_MISSING).then(|| fine(weight))
                    }
                    seen => self.passes(criterion, seen).then(|| {
                        // Thousandths times thousandths are millionths, so this is exact.
                        let fact_weight =
                            self.tables.names.keys[criterion.key as usize].weight.signed();
                        FineScore::from(weight) * FineScore::from(fact_weight) * 1000
                    }),
                }
            }
        }
    }

    /// Whether a fact that is present passes a test of it.
    fn passes(&self, criterion: &Criterion, seen: Seen) -> bool {
        let flags = criterion.flags;
        let inside = match (criterion.kind(), seen) {
            (TestKind::Word, Seen::Word { position, .. }) => {
                criterion.list.of(self.tables.rules.lists).contains(&position)
            }
            (TestKind::Word, _) => false,
            (TestKind::Compare, _) => {
                let (relation, other) = criterion.comparison();
                return holds(relation, seen, (self.fact)(other));
            }
            (TestKind::Pattern, _) => DIALECTS && self.fits(criterion.low, seen),
            (TestKind::Bits, Seen::Number(number) | Seen::Word { reading: number, .. }) => {
                DIALECTS && bits_of(number) & criterion.low != 0
            }
            (_, Seen::Number(number)) => in_bounds(criterion, number),
            (_, Seen::Word { reading, .. }) if flags.has(TestFlags::READS_WORDS) => {
                in_bounds(criterion, reading)
            }
            _ => return false,
        };
        inside != flags.has(TestFlags::NEGATED)
    }

    #[inline(never)]
    fn fits(&self, pattern: u32, seen: Seen) -> bool {
        let fits = |text: &[u8]| self.tables.pattern_matches(pattern, text);
        match seen {
            Seen::Missing => fits(b""),
            Seen::Number(number) => fits(Numeral::new(number).as_bytes()),
            Seen::Word { position, .. } => {
                let text = match position.checked_sub(self.tables.names.words.len() as u32) {
                    Some(id) => self.names.words.name(id).unwrap_or_default(),
                    None => self.tables.word_name(position),
                };
                fits(text.as_bytes())
            }
        }
    }

    /// The sum of `criteria`, or `None` if a required one fails.
    pub fn sum(&self, criteria: &[u32]) -> Option<FineScore> {
        criteria.iter().try_fold(0, |sum: FineScore, &position| {
            let required =
                self.tables.rules.criteria[position as usize].flags.has(TestFlags::REQUIRED);
            Some(sum + self.criterion(position).or((!required).then_some(0))?)
        })
    }

    /// Whether the required tests of the rule that lanes only screen all pass.
    pub fn passes_deferred(&self, rule: u32) -> bool {
        self.tables.rules.rules[rule as usize].criteria.of(self.tables.rules.lists).iter().all(
            |&position| {
                let criterion = &self.tables.rules.criteria[position as usize];
                !(criterion.kind().is_deferred() && criterion.flags.has(TestFlags::REQUIRED))
                    || self.criterion(position).is_some()
            },
        )
    }

    /// The rule's score, or `None` if it does not match or scores too little to win.
    pub fn rule(&self, position: u32) -> Option<Score> {
        let rule = &self.tables.rules.rules[position as usize];
        let sum = round(self.sum(rule.criteria.of(self.tables.rules.lists))?);
        let forced = self.tables.rules.options[rule.options as usize].forced_score.signed();
        (sum > Score::ZERO).then(|| if forced > 0 { Score::from_thousandths(forced) } else { sum })
    }
}

/// A number test's bounds as [`sortable`] bits, both included. An empty range has `low > high`.
pub fn bounds(criterion: &Criterion) -> (u32, u32) {
    let step = |flag| u32::from(criterion.flags.has(flag));
    (
        sortable(f32::from_bits(criterion.low)) + step(TestFlags::LOW_EXCLUDED),
        sortable(f32::from_bits(criterion.high)) - step(TestFlags::HIGH_EXCLUDED),
    )
}

fn in_bounds(criterion: &Criterion, number: f32) -> bool {
    let (low, high) = bounds(criterion);
    (low..=high).contains(&sortable(number))
}

fn holds(relation: Relation, a: Seen, b: Seen) -> bool {
    let order = match (a, b) {
        (Seen::Number(a), Seen::Number(b)) => sortable(a).cmp(&sortable(b)),
        (Seen::Missing, _) | (_, Seen::Missing) => return false,
        _ if relation.needs_numbers() => return false,
        (Seen::Word { position: a, .. }, Seen::Word { position: b, .. }) => a.cmp(&b),
        _ => return relation == Relation::Unequal,
    };
    match relation {
        Relation::Equal => order.is_eq(),
        Relation::Unequal => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::LessOrEqual => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::GreaterOrEqual => order.is_ge(),
    }
}
