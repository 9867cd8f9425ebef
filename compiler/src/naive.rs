//! What the rule model means, said plainly: every rule is tested against every query.
//!
//! Tests, benchmarks and the fuzzer check the kernel against this, so it shares none of the
//! kernel's tables, layout or tricks. It compares floats as floats, and so must run with denormals
//! switched on.

use crate::model::{Constant, Criterion, Model, Relation, Rule, Score, Test, fold_key, fold_word};
use crate::regex::{self, Interpreter};
use sayso_kernel::number::{reading, whole_decimal};
use std::collections::HashMap;
use std::ops::RangeBounds;

/// A score in billionths, since weights multiply and only a rule's total is rounded.
type Billionths = i128;
/// Where the score of nested composites stops growing.
const LIMIT: Billionths = 1 << 80;

/// A fact's value as a file of queries spells it. Empty text is missing.
pub fn value_of(text: &str) -> Option<Constant> {
    let word = || (!text.is_empty()).then(|| Constant::Word(text.into()));
    whole_decimal(text).map(Constant::Number).or_else(word)
}

pub struct Naive<'a> {
    model: &'a Model,
    /// A number for each folded key that is tested.
    keys: HashMap<String, usize>,
    /// For each word or number test, its key's number.
    key_of_criterion: Vec<usize>,
    /// By the key's number.
    fact_weights: Vec<Score>,
    /// Each pattern that is tested, with its engine if it is a regular expression.
    patterns: HashMap<&'a str, Option<Interpreter>>,
}

/// The facts of one query.
pub struct Query(Vec<Option<Fact>>);

#[derive(Clone)]
struct Fact {
    word: Option<String>,
    /// The number, or the word's reading.
    number: f32,
}

impl<'a> Naive<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut keys = HashMap::new();
        let mut number = |key: &str| {
            let next = keys.len();
            *keys.entry(fold_key(key).into_owned()).or_insert(next)
        };
        let key_of_criterion =
            model.criteria.iter().map(|it| it.test.key().map_or(0, &mut number)).collect();
        model.criteria.iter().flat_map(|it| it.test.keys()).for_each(|key| _ = number(key));
        let mut fact_weights = vec![Score::ONE; keys.len()];
        for declared in &model.fact_weights {
            if let Some(&key) = keys.get(&*fold_key(&declared.key)) {
                fact_weights[key] = declared.weight;
            }
        }
        // A database leaves out a criterion that has neither a name nor a use.
        let mut kept: Vec<_> = model.criteria.iter().map(|it| it.name.is_some()).collect();
        model.rules.iter().flat_map(|rule| &rule.criteria).for_each(|&id| kept[id] = true);
        for (id, criterion) in model.criteria.iter().enumerate().rev() {
            criterion.test.members().iter().for_each(|&member| kept[member] |= kept[id]);
        }
        let kept = model.criteria.iter().zip(kept).filter(|it| it.1);
        let patterns = kept.filter_map(|(criterion, _)| match &criterion.test {
            Test::Pattern { pattern, .. } => {
                Some((&**pattern, pattern.strip_prefix(regex::PREFIX).map(Interpreter::new)))
            }
            _ => None,
        });
        Self { model, keys, key_of_criterion, fact_weights, patterns: patterns.collect() }
    }

    /// The first of `facts` that has a key wins, then a memory's default. NaN is no fact.
    pub fn query<'f>(&self, facts: impl IntoIterator<Item = (&'f str, Constant)>) -> Query {
        let mut query = vec![None; self.keys.len()];
        let mut offer = |key: &str, value: &Constant| {
            if let Some(&key) = self.keys.get(&*fold_key(key)).filter(|&&key| query[key].is_none())
            {
                query[key] = self.fact(value);
            }
        };
        facts.into_iter().for_each(|(key, value)| offer(key, &value));
        for memory in &self.model.memories {
            memory.default.iter().for_each(|default| offer(&memory.key, default));
        }
        Query(query)
    }

    fn fact(&self, value: &Constant) -> Option<Fact> {
        let word = match value {
            Constant::Number(number) if number.is_nan() => return None,
            &Constant::Number(number) => return Some(Fact { word: None, number }),
            Constant::Word(word) => word,
        };
        // A numeral stays a word only if some pattern would take its number otherwise.
        let is_as_good = |number: &f32| {
            self.patterns.keys().all(|it| self.fits(it, word) == self.fits(it, &spelled(*number)))
        };
        if let Some(number) = whole_decimal(word).filter(is_as_good) {
            return Some(Fact { word: None, number });
        }
        let member = self.model.enumerations.iter().find(|it| it.word.eq_ignore_ascii_case(word));
        let number = member.map_or_else(|| reading(word), |member| member.value);
        Some(Fact { word: Some(fold_word(word).into_owned()), number })
    }

    fn fits(&self, pattern: &str, text: &str) -> bool {
        match &self.patterns[pattern] {
            Some(expression) => expression.matches(text),
            None => {
                !pattern.starts_with("???") && fits_wildcards(pattern.as_bytes(), text.as_bytes())
            }
        }
    }

    /// Every rule that matches and could win, by its position in the model, with its score.
    pub fn matches(&self, query: &Query) -> Vec<(usize, Score)> {
        let rules = self.model.rules.iter().enumerate();
        rules.filter_map(|(at, rule)| Some((at, self.score(rule, query)?))).collect()
    }

    /// The best score and every rule that has it. With no match, 0 and none.
    pub fn best(&self, query: &Query) -> (Score, Vec<usize>) {
        let matches = self.matches(query);
        let best = matches.iter().map(|&(_, score)| score).max().unwrap_or(Score::ZERO);
        (best, matches.into_iter().filter(|&(_, score)| score == best).map(|(at, _)| at).collect())
    }

    pub fn score(&self, rule: &Rule, query: &Query) -> Option<Score> {
        let mut sum = 0;
        for &criterion in &rule.criteria {
            match self.criterion(criterion, query) {
                Some(score) => sum += score,
                None if self.model.criteria[criterion].required => return None,
                None => {}
            }
        }
        let thousandths = i64::try_from((sum.max(0) + 500_000) / 1_000_000).unwrap_or(i64::MAX);
        (thousandths > 0).then(|| rule.forced_score.unwrap_or(Score::from_thousandths(thousandths)))
    }

    /// What a criterion scores, or `None` if it fails.
    pub fn criterion(&self, id: usize, query: &Query) -> Option<Billionths> {
        let Criterion { test, weight, .. } = &self.model.criteria[id];
        let weight = Billionths::from(weight.thousandths());
        let mut members = test.members().iter().map(|&member| self.criterion(member, query));
        let passes = match test {
            Test::Sum(_) => {
                let sum: Billionths = members.flatten().sum();
                let weighed = sum.clamp(-LIMIT, LIMIT) * weight / 1000;
                return (sum != 0).then_some(weighed.clamp(-LIMIT, LIMIT));
            }
            Test::Any { negated, .. } => members.any(|score| score.is_some()) != *negated,
            Test::All { negated, .. } => members.all(|score| score.is_some()) != *negated,
            Test::Game { .. } => true,
            Test::Compare { relation, other, .. } => {
                let fact = query.0[self.key_of_criterion[id]].as_ref()?;
                let other = query.0[self.keys[&*fold_key(other)]].as_ref()?;
                return fact.is_to(*relation, other).then(|| self.weigh(id, weight));
            }
            Test::Pattern { pattern, negated, .. } => {
                if let Some(Fact { word, number }) = &query.0[self.key_of_criterion[id]] {
                    let fits =
                        self.fits(pattern, &word.clone().unwrap_or_else(|| spelled(*number)));
                    return (fits != *negated).then(|| self.weigh(id, weight));
                }
                self.fits(pattern, "") != *negated
            }
            &Test::Bits { negated: if_missing, .. }
            | &Test::Word { if_missing, .. }
            | &Test::Number { if_missing, .. } => {
                if let Some(fact) = &query.0[self.key_of_criterion[id]] {
                    return fact.passes(test).then(|| self.weigh(id, weight));
                }
                if_missing
            }
        };
        passes.then_some(weight * 1_000_000)
    }

    /// What a test of a fact that is present scores.
    fn weigh(&self, id: usize, weight: Billionths) -> Billionths {
        weight * Billionths::from(self.fact_weights[self.key_of_criterion[id]].thousandths()) * 1000
    }
}

impl Fact {
    fn is_to(&self, relation: Relation, other: &Self) -> bool {
        let are_numbers = self.word.is_none() && other.word.is_none();
        let is_same = self.word == other.word && self.number == other.number;
        match relation {
            Relation::Equal => is_same,
            Relation::Unequal => !is_same,
            Relation::Less => are_numbers && self.number < other.number,
            Relation::LessOrEqual => are_numbers && self.number <= other.number,
            Relation::Greater => are_numbers && self.number > other.number,
            Relation::GreaterOrEqual => are_numbers && self.number >= other.number,
        }
    }

    fn passes(&self, test: &Test) -> bool {
        match test {
            Test::Word { words, negated, .. } => {
                let is = |word: &String| words.iter().any(|it| it.eq_ignore_ascii_case(word));
                self.word.as_ref().is_some_and(is) != *negated
            }
            Test::Number { low, high, negated, reads_words, .. } => {
                (self.word.is_none() || *reads_words)
                    && (*low, *high).contains(&self.number) != *negated
            }
            Test::Bits { mask, negated, .. } => {
                let bits = i32::try_from(self.number as i64).unwrap_or(i32::MIN);
                (bits as u32 & mask != 0) != *negated
            }
            _ => false,
        }
    }
}

/// A number as patterns see it.
fn spelled(number: f32) -> String {
    if number.abs() < f32::MIN_POSITIVE { "0".into() } else { number.to_string() }
}

/// Mapbase's steps, in order. A pattern with many `*` takes exponential time.
fn fits_wildcards(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        (_, []) => matches!(pattern, [] | [b'*', ..]),
        ([], _) => false,
        ([wanted, more @ ..], [found, rest @ ..])
            if *wanted == b'?' || wanted.eq_ignore_ascii_case(found) =>
        {
            fits_wildcards(more, rest)
        }
        ([b'*', more @ ..], _) => {
            more.is_empty() || (0..text.len()).any(|at| fits_wildcards(more, &text[at..]))
        }
        _ => false,
    }
}
