//! A description of a database's matching data, for whoever wants its queries faster.

use super::Budget;
use super::clauses::{self, Clause};
use super::gaps::Codes;
use super::layout::{blocks_of, rows_of};
use super::plan::{Plan, plan};
use sayso_kernel::Database;
use sayso_kernel::format::Tables;
use sayso_kernel::index::Slot;
use sayso_kernel::index::encoding::{FIRST_WORD, MISSING_EXACT, MISSING_READING, UNKNOWN_WORD};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Scoring one criterion by itself takes about as long as this many tests in lanes.
const JUDGED_CRITERION_COST: usize = 32;
/// How many keys or rules a cause names.
const NAMED: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub splits: usize,
    pub buckets: usize,
    pub blocks: usize,
    /// The size of the matching data.
    pub bytes: usize,
    /// How many rules the median bucket has.
    pub median_rules: usize,
    /// How many rules the fullest bucket has.
    pub most_rules: usize,
    /// How many rules are too intricate for lanes alone, and are scored test by test.
    pub judged_rules: usize,
    /// The costliest first.
    pub costliest: Vec<Bucket>,
}

#[derive(Clone, Debug)]
pub struct Bucket {
    /// What a query must hold to get here: `concept=hurt`, or `any who` for the rules that need no
    /// particular `who`. Empty if all rules are in one bucket.
    pub path: Vec<String>,
    pub rules: usize,
    /// How many distinct tests its blocks have.
    pub tests: usize,
    /// The most that a query spends here, in tests.
    pub cost: usize,
    pub causes: Vec<Cause>,
}

/// Something in the rules that makes a bucket costly. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The keys with the most distinct tests, and how many each has.
    ManyTests(Vec<(String, usize)>),
    /// So many rules, such as those named, take several entries each.
    Alternatives(usize, Vec<String>),
    /// So many rules, such as those named, are scored test by test.
    Judged(usize, Vec<String>),
    /// Its rules need no particular value of this key, so queries with every value come here.
    Unfiled(String),
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let some = |count: usize, names: &[String]| {
            let more = count - names.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            names.join(", ") + &more
        };
        match self {
            Self::ManyTests(keys) => {
                let keys: Vec<_> = keys.iter().map(|(key, n)| format!("{key} ({n})")).collect();
                write!(f, "the keys with the most different tests are {}", keys.join(", "))
            }
            Self::Alternatives(count, names) => write!(
                f,
                "\"or\" and optional criteria multiply the tests of {}",
                some(*count, names)
            ),
            Self::Judged(count, names) => write!(
                f,
                "too many \"or\" and optional criteria for lanes, so scored one test at a time: {}",
                some(*count, names)
            ),
            Self::Unfiled(key) => {
                write!(f, "these rules require no one value of {key}, so every value comes here")
            }
        }
    }
}

/// The shape of `database`, with its `most` costliest buckets.
pub fn shape(database: &Database, most: usize) -> Shape {
    let tables = database.tables();
    let codes = Codes::new(tables);
    // The file keeps only what matching needs, so the reasons come from planning it again.
    let clauses = clauses::of_all_rules(tables, &codes, &Budget::of(tables));
    let judged_rules = rules_among(clauses.iter().filter(|clause| clause.evaluated)).len();
    let plan = plan(clauses, &Budget::of(tables));
    let mut survey =
        Survey { tables, codes: &codes, path: Vec::new(), splits: 0, found: Vec::new() };
    survey.visit(&plan);

    let mut sizes: Vec<usize> = survey.found.iter().map(|found| found.rules).collect();
    sizes.sort_unstable();
    survey.found.sort_by_key(|found| Reverse(found.cost));
    Shape {
        splits: survey.splits,
        buckets: sizes.len(),
        blocks: survey.found.iter().map(|found| blocks_of(found.clauses).len()).sum(),
        bytes: database.index().bytes(),
        median_rules: sizes.get(sizes.len() / 2).copied().unwrap_or(0),
        most_rules: sizes.last().copied().unwrap_or(0),
        judged_rules,
        costliest: survey.found.iter().take(most).map(|found| survey.describe(found)).collect(),
    }
}

fn rules_among<'a>(clauses: impl Iterator<Item = &'a Clause>) -> BTreeSet<u32> {
    clauses.map(|clause| clause.rule).collect()
}

/// A slot, and the values that lead on. None, for the rules that need no particular one.
type Step<'a> = (Slot, &'a [u32]);

struct Found<'a> {
    path: Vec<Step<'a>>,
    clauses: &'a [Clause],
    rules: usize,
    tests: usize,
    cost: usize,
}

struct Survey<'a> {
    tables: &'a Tables<'a>,
    codes: &'a Codes,
    path: Vec<Step<'a>>,
    splits: usize,
    found: Vec<Found<'a>>,
}

impl<'a> Survey<'a> {
    fn visit(&mut self, plan: &'a Plan) {
        match plan {
            Plan::Bucket(clauses) if clauses.is_empty() => {}
            Plan::Bucket(clauses) => self.measure(clauses),
            Plan::Split(fork) => {
                self.splits += 1;
                let branches =
                    fork.branches.iter().map(|branch| (&branch.values[..], &branch.plan));
                for (values, plan) in branches.chain([(&[][..], &fork.rest)]) {
                    self.path.push((fork.slot, values));
                    self.visit(plan);
                    self.path.pop();
                }
            }
        }
    }

    fn measure(&mut self, clauses: &'a [Clause]) {
        let rows = blocks_of(clauses).into_iter().flat_map(|block| rows_of(block).0);
        let tests = rows.flat_map(|row| row.needed_by).filter(|&entries| entries != 0).count();
        let evaluated = rules_among(clauses.iter().filter(|clause| clause.evaluated)).into_iter();
        let criteria: usize = evaluated
            .map(|rule| self.tables.rules.rules[rule as usize].criteria.len as usize)
            .sum();
        let (rules, cost) =
            (rules_among(clauses.iter()).len(), tests + criteria * JUDGED_CRITERION_COST);
        self.found.push(Found { path: self.path.clone(), clauses, rules, tests, cost });
    }

    fn describe(&self, found: &Found<'_>) -> Bucket {
        let mut entries = BTreeMap::<u32, usize>::new();
        found.clauses.iter().for_each(|clause| *entries.entry(clause.rule).or_default() += 1);
        let multiplied = entries.into_iter().filter(|&(_, count)| count > 1).map(|(rule, _)| rule);
        let evaluated = rules_among(found.clauses.iter().filter(|clause| clause.evaluated));
        let unfiled = found.path.iter().filter(|(_, values)| values.is_empty());

        let mut causes = Vec::new();
        causes.extend(self.name_rules(&evaluated, Cause::Judged));
        causes.extend(self.most_tested(found.clauses));
        causes.extend(self.name_rules(&multiplied.collect(), Cause::Alternatives));
        causes.extend(unfiled.map(|&(slot, _)| Cause::Unfiled(self.key(slot).into())));
        Bucket {
            path: found.path.iter().map(|&step| self.step(step)).collect(),
            rules: found.rules,
            tests: found.tests,
            cost: found.cost,
            causes,
        }
    }

    fn name_rules(
        &self,
        rules: &BTreeSet<u32>,
        cause: fn(usize, Vec<String>) -> Cause,
    ) -> Option<Cause> {
        let name =
            |&at: &u32| self.tables.text.get(self.tables.rules.rules[at as usize].name).into();
        (!rules.is_empty())
            .then(|| cause(rules.len(), rules.iter().take(NAMED).map(name).collect()))
    }

    fn most_tested(&self, clauses: &[Clause]) -> Option<Cause> {
        let tests: BTreeSet<_> = clauses.iter().flat_map(|clause| &clause.lanes).collect();
        let mut counts = BTreeMap::<&str, usize>::new();
        tests.iter().for_each(|test| *counts.entry(self.key(test.slot)).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().map(|(key, n)| (key.to_owned(), n)).collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.truncate(NAMED);
        (!counts.is_empty()).then_some(Cause::ManyTests(counts))
    }

    fn key(&self, slot: Slot) -> &'a str {
        self.tables.key_name(slot.key.into())
    }

    fn step(&self, (slot, values): Step<'_>) -> String {
        let value = |&bits: &u32| match bits {
            MISSING_EXACT | MISSING_READING => "(missing)".into(),
            FIRST_WORD..=UNKNOWN_WORD => {
                let word = self.codes.words.get((bits - FIRST_WORD) as usize);
                word.map_or("(another word)", |&word| self.tables.word_name(word)).into()
            }
            _ => f32::from_bits(bits).to_string(),
        };
        match values {
            [] => format!("any {}", self.key(slot)),
            _ => format!(
                "{}={}",
                self.key(slot),
                values.iter().map(value).collect::<Vec<_>>().join("|")
            ),
        }
    }
}
