//! The concepts that start conversations, and the graph of one, laid out as a tree.

use super::{Request, describe};
use crate::Result;
use crate::inspect::catalog::{Followup, Rule};
use crate::inspect::recording::Recording;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

const MOST_NODES: usize = 400;
const MOST_STARTS: usize = 1000;

/// By concept in lower case, its name and the rules that answer it, with their followups.
type Answers<'a> = BTreeMap<String, (&'a str, Vec<(&'a Rule, Vec<&'a Followup>)>)>;

fn answers(recording: &Recording) -> Answers<'_> {
    let (catalog, mut answers) = (recording.catalog(), Answers::new());
    for rule in &catalog.rules.all {
        for concept in &rule.concepts {
            let entry =
                answers.entry(concept.to_ascii_lowercase()).or_insert((concept, Vec::new()));
            entry.1.push((rule, catalog.followups_of(rule)));
        }
    }
    answers
}

/// Those that lead on and that no followup leads to; and of a loop that nothing enters, its first.
fn starts<'a>(answers: &'a Answers<'_>) -> Vec<&'a str> {
    let next = |concept: &str| {
        let rules = answers.get(concept).into_iter().flat_map(|it| &it.1);
        rules.flat_map(|it| &it.1).map(|it| it.concept.to_ascii_lowercase())
    };
    let raised: HashSet<_> = answers.keys().flat_map(|it| next(it)).collect();
    let mut leading = Vec::from_iter(answers.keys().filter(|it| next(it).next().is_some()));
    leading.sort_by_key(|it| raised.contains(*it));
    let mut reached = HashSet::new();
    leading.retain(|&start| {
        let (is_new, mut pending) = (!reached.contains(start), vec![start.clone()]);
        while let Some(concept) = pending.pop() {
            if reached.insert(concept.clone()) {
                pending.extend(next(&concept));
            }
        }
        is_new
    });
    leading.into_iter().map(|it| &**it).collect()
}

/// Nodes have a column, and a row. A concept has the row of its first answer.
struct Graph<'a> {
    recording: &'a Recording,
    answers: &'a Answers<'a>,
    nodes: Vec<Value>,
    edges: Vec<Value>,
    /// By concept in lower case, its node and its column.
    concepts: HashMap<String, (usize, usize)>,
    rules: HashMap<u64, usize>,
    joined: HashSet<(usize, usize)>,
    next_row: usize,
    is_cut: bool,
}

impl<'a> Graph<'a> {
    fn join(&mut self, from: usize, to: usize, label: &str) {
        if self.joined.insert((from, to)) {
            self.edges.push(json!({"from": from, "to": to, "label": label}));
        }
    }

    /// Also adds the answers that one of `speakers` can give, or with none, everyone's.
    fn concept(&mut self, name: &str, speakers: &[String], column: usize) -> usize {
        let (key, row) = (name.to_ascii_lowercase(), self.next_row);
        let rules = self.answers.get(&key).map_or(&[][..], |it| &it.1);
        let is_new = !self.concepts.contains_key(&key);
        let (node, column) = *self.concepts.entry(key).or_insert((self.nodes.len(), column));
        if is_new {
            let counts =
                self.recording.index.concepts.iter().find(|it| it.name.eq_ignore_ascii_case(name));
            self.nodes.push(json!({
                "kind": "concept",
                "name": name,
                "column": column,
                "row": row,
                "queries": counts.map_or(0, |it| it.queries),
                "has_rules": !rules.is_empty(),
            }));
        }
        let is_asked = |name: &String| speakers.iter().any(|it| it.eq_ignore_ascii_case(name));
        for (rule, followups) in rules {
            if speakers.is_empty() || rule.speakers.is_empty() || rule.speakers.iter().any(is_asked)
            {
                self.rule(rule, followups, column + 1)
                    .into_iter()
                    .for_each(|to| self.join(node, to, ""));
            }
        }
        self.next_row = self.next_row.max(row + usize::from(is_new));
        node
    }

    fn rule(&mut self, rule: &Rule, followups: &[&Followup], column: usize) -> Option<usize> {
        if let Some(&node) = self.rules.get(&rule.id) {
            return Some(node);
        }
        let (node, row, index) = (self.nodes.len(), self.next_row, &self.recording.index);
        self.is_cut |= node >= MOST_NODES;
        if self.is_cut {
            return None;
        }
        let lines = self.recording.catalog().lines_of(rule);
        let heard = lines.iter().filter(|it| describe::times_heard(index, it) > 0).count();
        let said = index.rules.get(&rule.id).map_or(0, |it| it.0);
        self.rules.insert(rule.id, node);
        self.nodes.push(json!({
            "kind": "rule",
            "name": rule.name,
            "column": column,
            "row": row,
            "speakers": rule.speakers,
            "text": lines.first().map(|it| describe::words_of(it)),
            "lines": lines.len(),
            "lines_heard": if said == 0 { 0 } else { heard },
            "coverage": match (lines.len(), said) {
                (0, _) => "no-lines",
                (_, 0) => "never",
                (all, _) if heard < all => "some",
                _ => "all",
            },
        }));
        for followup in followups {
            let speakers = match &*followup.target {
                _ if followup.is_named => std::slice::from_ref(&followup.target),
                "self" => &rule.speakers,
                _ => &[],
            };
            let to = self.concept(&followup.concept, speakers, column + 1);
            self.join(node, to, &followup.target);
        }
        self.next_row = self.next_row.max(row + 1);
        Some(node)
    }
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let answers = &answers(recording);
    let concepts = recording.index.concepts.iter();
    let queries: HashMap<_, _> =
        concepts.map(|it| (it.name.to_ascii_lowercase(), it.queries)).collect();
    let named = |key: &str| (answers[key].0, queries.get(key).copied().unwrap_or(0));
    let mut starts = Vec::from_iter(starts(answers).into_iter().map(named));
    starts.sort_by_key(|&(_, queries)| Reverse(queries));
    let start = params.text("concept").or(starts.first().map(|it| it.0));
    let (nodes, edges, concepts, rules, joined, next_row, is_cut) = Default::default();
    let mut graph =
        Graph { recording, answers, nodes, edges, concepts, rules, joined, next_row, is_cut };
    start.into_iter().for_each(|start| _ = graph.concept(start, &[], 0));
    let listed =
        starts.iter().take(MOST_STARTS).map(|it| json!({"concept": it.0, "queries": it.1}));
    Ok(json!({
        "starts": Value::from_iter(listed),
        "concept": start,
        "nodes": graph.nodes,
        "edges": graph.edges,
        "is_cut": graph.is_cut,
    }))
}
