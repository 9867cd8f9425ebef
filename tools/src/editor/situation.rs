//! The play commands that put a speaker in a rule's situation.

use super::analysis::Analysis;
use super::witness::Witness;
use sayso_compiler::model::{CriterionId, Derivation, Model, Rule, Symbol, Target, fold_key};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many of the project's speakers stand by to answer followups, and how many a count is given.
const MOST_LISTENERS: usize = 8;

/// By folded key: its spelling, and its value.
type Facts<'m> = BTreeMap<String, (&'m str, String)>;

struct Situation<'m> {
    model: &'m Model,
    /// The first is the one who speaks.
    speakers: Vec<String>,
    /// Those who are put out of earshot.
    absent: Vec<String>,
    /// What is sent with the concept.
    request: Facts<'m>,
    commands: String,
}

fn word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    if is_plain { text.into() } else { format!("\"{}\"", text.replace('"', "\\\"")) }
}

fn pairs(facts: &Facts<'_>) -> String {
    facts.values().map(|(key, value)| format!(" {}={}", word(key), word(value))).collect()
}

fn plain_and_derived<'m>(model: &Model, facts: Facts<'m>) -> (Facts<'m>, Facts<'m>) {
    facts.into_iter().partition(|(_, it)| model.derivation(it.0).is_none())
}

impl<'m> Situation<'m> {
    fn add_speaker(&mut self, name: &str) {
        if !self.speakers.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            self.speakers.push(name.into());
        }
    }

    /// Even in a count, a target is the speaker's. A fact that it needs is added to the request.
    fn value(&mut self, target: &'m Target) -> Option<String> {
        match target {
            Target::Issuer => Some(self.speakers[0].clone()),
            Target::Named(name) => Some(name.clone()),
            Target::Fact(key) if key.eq_ignore_ascii_case("who") => Some(self.speakers[0].clone()),
            Target::Fact(key) => {
                let fact = self.request.entry(fold_key(key).into());
                Some(fact.or_insert_with(|| (key, format!("some_{key}"))).1.clone())
            }
            _ => None,
        }
    }

    fn speaker(&mut self, target: &'m Target) -> Option<String> {
        self.value(target).inspect(|name| self.add_speaker(name))
    }

    /// Brings about these facts of `me`'s, which are derived.
    fn arrange(&mut self, me: &str, facts: Facts<'m>) {
        let model = self.model;
        let derived = facts
            .into_values()
            .filter_map(|(key, value)| Some((key, model.derivation(key)?, value)));
        let mut derived = Vec::from_iter(derived);
        // A count of everyone includes those whom the rest bring.
        derived.sort_by_key(|it| {
            (*it.1 == Derivation::Count(None), matches!(it.1, Derivation::Count(_)))
        });
        for (key, derivation, value) in derived {
            if self.derive(derivation, &value, me).is_none() {
                self.commands +=
                    &format!("// sayso cannot make up \"{key}\"; try it in a play file\n");
            }
        }
    }

    fn derive(&mut self, derivation: &'m Derivation, value: &str, me: &str) -> Option<()> {
        match derivation {
            Derivation::Fact { key, index, owner } => {
                let is_memory =
                    self.model.memories.iter().any(|it| fold_key(&it.key) == fold_key(key));
                let verb = if is_memory || index.is_some() { "remember" } else { "set" };
                let (owner, key) = match owner {
                    Some(owner) => (word(&self.speaker(owner)?), &**key),
                    None if fold_key(key).len() < key.len() => {
                        ("world".into(), key.split_once('.')?.1)
                    }
                    None => (word(me), &**key),
                };
                let index = match index {
                    Some(index) => format!(" for {}", word(&self.value(index)?)),
                    None => String::new(),
                };
                self.commands += &format!("{verb} {owner} {}{index}={}\n", word(key), word(value));
            }
            Derivation::Hears(target) => {
                let other = self.speaker(target)?;
                if value != "1" {
                    self.commands += &format!("earshot {} {} no\n", word(me), word(&other));
                    self.absent.push(other);
                }
            }
            Derivation::Count(criterion) => self.add_listeners(*criterion, value.parse().ok()?)?,
        }
        Some(())
    }

    fn add_listeners(&mut self, criterion: Option<CriterionId>, wanted: usize) -> Option<()> {
        let others = self.speakers[1..].iter().filter(|it| !self.absent.contains(it));
        let present = if criterion.is_none() { others.count() } else { 0 };
        for _ in 0..wanted.checked_sub(present).filter(|&it| it <= MOST_LISTENERS)? {
            let mut facts = Witness::of(self.model, criterion.as_slice()).facts();
            facts
                .retain(|_, it| !matches!(self.model.derivation(it.0), Some(Derivation::Count(_))));
            let name = facts.remove("who").map(|it| it.1);
            let name = name.unwrap_or_else(|| format!("listener{}", self.speakers.len()));
            self.add_speaker(&name);
            let (facts, derived) = plain_and_derived(self.model, facts);
            self.arrange(&name, derived);
            if !facts.is_empty() {
                self.commands += &format!("set {}{}\n", word(&name), pairs(&facts));
            }
        }
        Some(())
    }
}

pub fn commands_for(analysis: &Analysis, model: &Model, rule: &Rule) -> String {
    let witness = Witness::of(model, &rule.criteria);
    let mut facts = witness.facts();
    let [who, concept] = [("who", "someone"), ("concept", "Anything")]
        .map(|(key, or)| facts.remove(key).map_or(or.into(), |it| it.1));
    let counts =
        facts.values().any(|it| matches!(model.derivation(it.0), Some(Derivation::Count(_))));
    let (request, derived) = plain_and_derived(model, facts);
    let mut situation = Situation {
        model,
        speakers: vec![who.clone()],
        absent: Vec::new(),
        request,
        commands: String::new(),
    };
    situation.arrange(&who, derived);
    let facts = pairs(&situation.request);
    // They would be counted too.
    if !counts {
        let others = analysis.index.all(Symbol::Speaker);
        let mut others =
            Vec::from_iter(others.filter(|it| !it.spelling.eq_ignore_ascii_case(&who)));
        others.sort_by_key(|it| (Reverse(it.uses.len()), &it.spelling));
        others.iter().take(MOST_LISTENERS).for_each(|it| situation.add_speaker(&it.spelling));
    }
    let Situation { speakers, commands, .. } = situation;
    let speakers = String::from_iter(speakers.iter().map(|name| format!("speaker \"{name}\"\n")));
    let tests = String::from_iter(witness.tests.iter().map(|(name, answer)| {
        format!("test {} {}\n", word(name), if *answer { "yes" } else { "no" })
    }));
    let (who, concept, name) = (word(&who), word(&concept), word(&rule.name));
    format!("{speakers}{tests}{commands}say {who} {concept}{facts}\nwait\nwhy {name} 1\n")
}
