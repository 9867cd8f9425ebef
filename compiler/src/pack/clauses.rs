//! Each rule in disjunctive normal form. A clause is one way for it to match: lanes that must all
//! pass, and the score if they do.
//!
//! An "or" or an optional criterion multiplies a rule's clauses, and no two of them can pass at once.
//! What would take too many is left for the kernel to evaluate, test by test, for survivors only.
//! A test that lanes can only screen is *deferred*: if it is required, survivors take it alone.

use super::Budget;
use super::gaps::{self, Codes, Gap};
use super::screens::{Screen, screen};
use sayso_kernel::criteria::{FineScore, fine, round, weigh};
use sayso_kernel::format::{Criterion, Rule, Tables, TestFlags, TestKind};
use sayso_kernel::index::Entry;

/// The most cases that a criterion or a rule is expanded into.
const MAX_CASES: usize = 16;
/// The most gaps in a case of a criterion.
const MAX_CRITERION_GAPS: usize = 128;
/// A plain test has no more gaps than this, and gets its lanes whatever the budget.
const FREE_GAPS: usize = 3;
/// The most lanes of one clause. A block has room for more.
pub const MAX_LANES: usize = 1024;

#[derive(Clone, Debug)]
pub struct Clause {
    pub rule: u32,
    /// In thousandths. If `evaluated`, the most that it can be.
    pub score: u32,
    pub evaluated: bool,
    /// It matches only if the rule's deferred tests pass too.
    pub deferred: bool,
    /// In order of slot.
    pub lanes: Vec<Gap>,
    /// In how many buckets it has been filed.
    pub copies: usize,
}

impl Clause {
    /// What its entry has beside the rule's position.
    pub fn mark(&self) -> u32 {
        match (self.evaluated, self.deferred) {
            (true, _) => Entry::EVALUATED,
            (_, true) => Entry::DEFERRED,
            _ => 0,
        }
    }
}

/// Some facts, and what they lead to.
#[derive(Clone)]
struct Case<T> {
    gaps: Vec<Gap>,
    result: T,
    /// They lead to it only if a deferred test passes.
    deferred: bool,
}

impl<T> Case<T> {
    fn new(gaps: Vec<Gap>, result: T) -> Self {
        Self { gaps, result, deferred: false }
    }
}

/// What a criterion scores, or `None` if it fails.
type Outcome = Option<FineScore>;

struct Expanded {
    /// Any facts fall in exactly one. `None` if there would be too many.
    cases: Option<Vec<Case<Outcome>>>,
    /// Bounds on what it adds to a sum, 0 included.
    least: FineScore,
    most: FineScore,
}

impl Expanded {
    /// A deferred case has no lanes for its failing, so it serves only where the test is required.
    fn cases(&self, required: bool) -> Option<&[Case<Outcome>]> {
        self.cases.as_deref().filter(|cases| required || cases.iter().all(|case| !case.deferred))
    }
}

/// Every clause of every rule that can win, in order of rule.
pub fn of_all_rules(tables: &Tables<'_>, codes: &Codes, budget: &Budget) -> Vec<Clause> {
    let mut criteria = Vec::with_capacity(tables.rules.criteria.len());
    for criterion in tables.rules.criteria {
        criteria.push(match criterion.kind() {
            TestKind::Word | TestKind::Number => expand_test(criterion, tables, codes),
            TestKind::Compare => expand_comparison(criterion, tables),
            TestKind::Pattern | TestKind::Bits => {
                expand_screened(criterion, tables, screen(criterion, tables, codes, budget))
            }
            TestKind::Game => {
                let score = fine(criterion.weight.signed());
                expanded(Some(vec![Case::new(Vec::new(), Some(score))]), [score; 2])
            }
            TestKind::Sum | TestKind::Any | TestKind::All => {
                expand_composite(criterion, tables, &criteria, budget)
            }
        });
    }
    let rules = (0..).zip(tables.rules.rules);
    rules.flat_map(|(position, rule)| of_rule(position, rule, tables, &criteria, budget)).collect()
}

fn expanded(cases: Option<Vec<Case<Outcome>>>, [a, b]: [FineScore; 2]) -> Expanded {
    let is_small = |case: &Case<Outcome>| case.gaps.len() <= MAX_CRITERION_GAPS;
    Expanded {
        cases: cases.filter(|cases| cases.iter().all(is_small)),
        least: a.min(b).min(0),
        most: a.max(b).max(0),
    }
}

/// What a test scores if it passes while its fact is present.
fn score_if_present(test: &Criterion, tables: &Tables<'_>) -> FineScore {
    let fact_weight = tables.names.keys[test.key as usize].weight.signed();
    FineScore::from(test.weight.signed()) * FineScore::from(fact_weight) * 1000
}

fn expand_comparison(test: &Criterion, tables: &Tables<'_>) -> Expanded {
    let score = score_if_present(test, tables);
    let case = Case { gaps: gaps::not_comparable(test), result: Some(score), deferred: true };
    expanded(Some(vec![case]), [score; 2])
}

fn expand_screened(test: &Criterion, tables: &Tables<'_>, screen: Screen) -> Expanded {
    let Screen { passing, open, missing } = screen;
    let (if_present, if_missing) = (score_if_present(test, tables), fine(test.weight.signed()));
    let passes_if_missing = test.flags.has(TestFlags::PASSES_IF_MISSING);
    let mut sets = vec![(passing, if_present, false), (open, if_present, true)];
    if passes_if_missing && if_present == if_missing {
        sets[0].0 = sets[0].0.with(&missing);
    } else if passes_if_missing {
        sets.push((missing, if_missing, false));
    }
    // With nothing left open, the test can be optional or a member too.
    let others = sets.iter().skip(1).fold(sets[0].0.clone(), |all, set| all.with(&set.0));
    let failing = others.complement().gaps().map(|gaps| Case::new(gaps, None));
    let cases = sets.into_iter().filter_map(|(set, score, deferred)| {
        Some(Case { gaps: set.gaps()?, result: Some(score), deferred })
    });
    let scores = [if_present, if passes_if_missing { if_missing } else { 0 }];
    expanded(Some(cases.chain(failing).collect()), scores)
}

fn expand_test(test: &Criterion, tables: &Tables<'_>, codes: &Codes) -> Expanded {
    let (if_present, if_missing) = (score_if_present(test, tables), fine(test.weight.signed()));
    let (present, missing) = gaps::passing_and_missing(test, tables, codes);

    let passes_if_missing = test.flags.has(TestFlags::PASSES_IF_MISSING);
    let passing = if passes_if_missing { present.with(&missing) } else { present.clone() };
    let mut sets = vec![(passing.complement(), None)];
    if passes_if_missing && if_present != if_missing {
        sets.extend([(present, Some(if_present)), (missing, Some(if_missing))]);
    } else {
        sets.push((passing, Some(if_present)));
    }
    let cases = sets.into_iter().filter_map(|(set, result)| Some(Case::new(set.gaps()?, result)));
    expanded(Some(cases.collect()), [if_present, if passes_if_missing { if_missing } else { 0 }])
}

fn expand_composite(
    composite: &Criterion,
    tables: &Tables<'_>,
    earlier: &[Expanded],
    budget: &Budget,
) -> Expanded {
    let weight = composite.weight.signed();
    let members = composite.list.of(tables.rules.lists).iter().map(|&at| &earlier[at as usize]);
    if composite.kind() == TestKind::Sum {
        let add = |sum: FineScore, outcome: Outcome| sum + outcome.unwrap_or(0);
        let cases = fold(
            members.clone(),
            budget,
            0,
            |_| false,
            add,
            |sum| (sum != 0).then(|| weigh(sum, weight)),
        );
        let (least, most) = members.fold((0, 0), |(a, b), it| (a + it.least, b + it.most));
        return expanded(cases, [weigh(least, weight), weigh(most, weight)]);
    }
    // "Any" is settled by the first member that passes, and "all" by the first that fails.
    let any = composite.kind() == TestKind::Any;
    let negated = composite.flags.has(TestFlags::NEGATED);
    let settle = |_, outcome: Outcome| outcome.is_some() == any;
    let cases = fold(
        members,
        budget,
        false,
        |settled| settled,
        settle,
        |settled| ((settled == any) != negated).then(|| fine(weight)),
    );
    expanded(cases, [fine(weight); 2])
}

/// The cases of `members` taken together. Those that are settled look at no further member.
fn fold<'a, T: Copy>(
    members: impl Iterator<Item = &'a Expanded>,
    budget: &Budget,
    start: T,
    is_settled: impl Fn(T) -> bool,
    step: impl Fn(T, Outcome) -> T,
    finish: impl Fn(T) -> Outcome,
) -> Option<Vec<Case<Outcome>>> {
    let mut cases = vec![Case::new(Vec::new(), start)];
    for member in members {
        let (settled, open): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|case| is_settled(case.result));
        let member_cases = member.cases(false)?.iter();
        cases = product(&open, member_cases, &step, MAX_CRITERION_GAPS, budget)?;
        cases.extend(settled);
        if cases.len() > MAX_CASES {
            return None;
        }
    }
    Some(cases.into_iter().map(|it| Case::new(it.gaps, finish(it.result))).collect())
}

/// Each of `cases` with each of `others` that can hold beside it, unless that is too much.
fn product<'a, T: Copy>(
    cases: &[Case<T>],
    others: impl Iterator<Item = &'a Case<Outcome>> + Clone,
    step: impl Fn(T, Outcome) -> T,
    max_gaps: usize,
    budget: &Budget,
) -> Option<Vec<Case<T>>> {
    let mut all = Vec::new();
    for case in cases {
        for other in others.clone() {
            budget.spend(case.gaps.len() + other.gaps.len()).then_some(())?;
            let Some(gaps) = gaps::merged([&case.gaps[..], &other.gaps].concat()) else { continue };
            if all.len() == MAX_CASES || gaps.len() > max_gaps {
                return None;
            }
            let deferred = case.deferred || other.deferred;
            all.push(Case { gaps, result: step(case.result, other.result), deferred });
        }
    }
    Some(all)
}

/// The cases of a criterion that leave its rule in.
fn allowed(
    cases: &[Case<Outcome>],
    required: bool,
) -> impl Iterator<Item = &Case<Outcome>> + Clone {
    cases.iter().filter(move |case| !required || case.result.is_some())
}

fn of_rule(
    position: u32,
    rule: &Rule,
    tables: &Tables<'_>,
    criteria: &[Expanded],
    budget: &Budget,
) -> Vec<Clause> {
    let mut plain = Case::new(Vec::new(), 0);
    let mut branching = Vec::new();
    for &at in rule.criteria.of(tables.rules.lists) {
        let required = tables.rules.criteria[at as usize].flags.has(TestFlags::REQUIRED);
        let criterion = &criteria[at as usize];
        let mut cases = allowed(criterion.cases(required).unwrap_or_default(), required);
        match (cases.next(), cases.next()) {
            _ if !required && criterion.least == 0 && criterion.most == 0 => {}
            (Some(only), None) if budget.spend(only.gaps.len().saturating_sub(FREE_GAPS)) => {
                plain.gaps.extend(&only.gaps);
                plain.result += only.result.unwrap_or(0);
                plain.deferred |= only.deferred;
            }
            _ => branching.push((criterion, required)),
        }
    }
    let Some(mut gaps) = gaps::merged(plain.gaps) else { return Vec::new() };
    let mut evaluated = gaps.len() > MAX_LANES;
    gaps.truncate(MAX_LANES);

    // Required criteria go first, since they are what rules a rule out.
    branching.sort_by_key(|&(_, required)| !required);
    let mut cases = vec![Case { gaps, ..plain }];
    let mut at_most = 0;
    for (tried, (criterion, required)) in branching.into_iter().enumerate() {
        let add = |sum, outcome: Outcome| sum + outcome.unwrap_or(0);
        let others = criterion.cases(required).filter(|_| tried < MAX_CASES);
        // An evaluated rule is scored anyway, so its optional criteria would only cost space.
        let others = others.filter(|_| required || !evaluated);
        match others
            .and_then(|others| product(&cases, allowed(others, required), add, MAX_LANES, budget))
        {
            Some(product) => cases = product,
            None => (evaluated, at_most) = (true, at_most + criterion.most),
        }
    }

    let forced = tables.rules.options[rule.options as usize].forced_score.signed();
    let clause = |case: Case<FineScore>| {
        let sum = round(case.result + at_most).thousandths();
        let score = u32::try_from(if forced > 0 { forced } else { sum }).unwrap_or(u32::MAX);
        let evaluated = evaluated || score == u32::MAX;
        (sum > 0).then(|| Clause {
            rule: position,
            score,
            evaluated,
            deferred: case.deferred,
            lanes: gaps::lanes(&case.gaps),
            copies: 1,
        })
    };
    cases.into_iter().filter_map(clause).collect()
}
