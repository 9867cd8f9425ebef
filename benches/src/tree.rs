//! The `a-tree` crate, an index of boolean expressions, on the rules that it can express.
//!
//! It has no scores, so rules with optional or composite criteria are left out. Everything is an
//! integer, which it compares fastest, and its events are built before the clock starts.

use crate::workload::{Workload, answer};
use a_tree::{ATree, AttributeDefinition, Event};
use sayso::Score;
use sayso_compiler::model::{Constant, Model, Rule, Test, fold_key, fold_word};
use sayso_kernel::number::{reading, sortable};
use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;

/// Events are large, and a query is slow enough that so many are plenty.
const QUERIES: usize = 500;
/// What a missing fact is given as, since "is null" would double the tests.
const MISSING: i64 = -1;

/// `workload` without the rules that a-tree cannot express, for both sides to run.
pub fn expressible(workload: &Workload) -> Workload {
    let mut model = workload.model.clone();
    let is_plain = |&id: &usize| {
        let criterion = &workload.model.criteria[id];
        criterion.required && criterion.test.key().is_some()
    };
    model
        .rules
        .retain(|rule| rule.criteria.iter().all(is_plain) && score(&workload.model, rule) > 0);
    Workload::new(&workload.name, model, workload.speaker_key, workload.queries.clone())
}

fn score(model: &Model, rule: &Rule) -> i64 {
    let sum = rule.criteria.iter().map(|&id| model.criteria[id].weight.thousandths()).sum();
    rule.forced_score.filter(|_| sum > 0).map_or(sum, Score::thousandths)
}

#[derive(Default)]
struct Translator {
    ids: HashMap<String, i64>,
    attributes: BTreeSet<String>,
}

impl Translator {
    fn id(&mut self, name: &str) -> i64 {
        let next = self.ids.len() as i64;
        *self.ids.entry(name.into()).or_insert(next)
    }

    /// Each key is an attribute as a word (`w`), and another as a number (`n`).
    fn attribute(&mut self, kind: char, key: &str) -> String {
        format!("{kind}{}", self.id(&fold_key(key)))
    }

    fn expression(&mut self, test: &Test) -> String {
        let end = |bound, step, absent| match bound {
            Bound::Included(number) => i64::from(sortable(number)),
            Bound::Excluded(number) => i64::from(sortable(number)) + step,
            Bound::Unbounded => absent,
        };
        let (name, low, high, negated, if_missing) = match *test {
            Test::Word { ref key, ref words, negated, if_missing } => {
                let word = self.id(&fold_word(&words[0]));
                (self.attribute('w', key), word, word, negated, if_missing)
            }
            Test::Number { ref key, low, high, negated, if_missing, .. } => (
                self.attribute('n', key),
                end(low, 1, 0),
                end(high, -1, i64::MAX),
                negated,
                if_missing,
            ),
            _ => unreachable!("such rules were left out"),
        };
        self.attributes.insert(name.clone());
        let test = match (low == high, negated) {
            (true, false) => format!("{name} = {low}"),
            (true, true) => format!("{name} <> {low}"),
            (false, false) if high == i64::MAX => format!("{name} >= {low}"),
            (false, false) if low == 0 && if_missing => return format!("{name} <= {high}"),
            (false, false) => format!("({name} >= {low} and {name} <= {high})"),
            (false, true) => format!("({name} < {low} or {name} > {high})"),
        };
        match (negated, if_missing) {
            (false, true) => format!("({test} or {name} = {MISSING})"),
            (true, false) => format!("({test} and {name} <> {MISSING})"),
            _ => test,
        }
    }

    fn values(&mut self, model: &Model, key: &str, value: &Constant) -> [(String, i64); 2] {
        let (word, number) = match value {
            Constant::Number(number) => (i64::MAX, *number),
            Constant::Word(word) => {
                let member =
                    model.enumerations.iter().find(|it| it.word.eq_ignore_ascii_case(word));
                (self.id(&fold_word(word)), member.map_or_else(|| reading(word), |it| it.value))
            }
        };
        [(self.attribute('w', key), word), (self.attribute('n', key), sortable(number).into())]
    }
}

pub struct Tree {
    tree: ATree<u32>,
    scores: Vec<i64>,
    events: Vec<Event>,
    ties: Vec<u32>,
}

impl Tree {
    /// Takes what [`expressible`] gives, and checks its own answers.
    pub fn new(workload: &Workload) -> Self {
        let (model, mut translator) = (&workload.model, Translator::default());
        let expression = |rule: &Rule| {
            let tests =
                rule.criteria.iter().map(|&id| translator.expression(&model.criteria[id].test));
            tests.collect::<Vec<_>>().join(" and ")
        };
        let expressions: Vec<String> = model.rules.iter().map(expression).collect();
        let attributes = translator.attributes.clone();
        let definitions: Vec<_> =
            attributes.iter().map(|it| AttributeDefinition::integer(it)).collect();
        let mut tree = ATree::new(&definitions).expect("the attributes are distinct");
        for (rule, expression) in (0..).zip(&expressions) {
            tree.insert(&rule, expression).expect("the expression parses");
        }
        let events = workload.queries.iter().take(QUERIES).map(|facts| {
            let values: HashMap<_, _> = facts
                .iter()
                .flat_map(|(key, value)| translator.values(model, key, value))
                .collect();
            let mut event = tree.make_event();
            for name in &attributes {
                let value = values.get(name).copied().unwrap_or(MISSING);
                event.with_integer(name, value).expect("the attribute exists");
            }
            event.build().expect("the event is whole")
        });
        let events = events.collect();
        let scores = model.rules.iter().map(|rule| score(model, rule)).collect();
        let mut tree = Self { tree, scores, events, ties: Vec::new() };
        workload.verify_first(QUERIES, "a-tree", |query| {
            let score = Score::from_thousandths(tree.query(query));
            answer(score, tree.ties.iter().map(|&rule| &*model.rules[rule as usize].name))
        });
        tree
    }

    pub fn count(&self) -> usize {
        self.events.len()
    }

    pub fn query(&mut self, query: usize) -> i64 {
        let report = self.tree.search(&self.events[query]).expect("the event fits the tree");
        let matches = report.matches().iter().map(|&&rule| rule);
        let best = matches.clone().map(|rule| self.scores[rule as usize]).max().unwrap_or(0);
        self.ties.clear();
        self.ties.extend(matches.filter(|&rule| self.scores[rule as usize] == best));
        best
    }
}
