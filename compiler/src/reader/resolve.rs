//! Name resolution, and the checks that must wait until every file has been read.

use super::criteria::UNKNOWN;
use super::{Override, Reader};
use crate::diagnostic::Diagnostic;
use crate::model::{Criterion, Language, Model, Place, Restrictions, Rule, Score, Test, fold_word};
use crate::options::Options;
use crate::suggest::Suggester;
use ahash::{AHashMap, AHashSet};
use sayso_kernel::Database;
use std::collections::hash_map::Entry;
use std::mem::take;

impl Reader {
    /// The model, and all that is wrong with it.
    pub fn finish(mut self) -> (Model, Vec<Diagnostic>) {
        let diagnostics = self.take_diagnostics();
        self.model.files.iter_mut().for_each(|file| file.xref.finish());
        if self.has_stopped() {
            // What was read is incomplete, and may be too deep for anything else to walk.
            let Model { name, files, .. } = self.model;
            return (Model { name, files, ..Model::default() }, diagnostics);
        }
        (self.model, diagnostics)
    }

    /// Binds every reference, and drops the rules that are overridden or lack a part.
    pub fn resolve(&mut self, options: &Options) {
        for (key, weight) in &options.fact_weights {
            self.weigh_fact(key, *weight, Place::default());
        }
        self.model.fact_weights.retain(|entry| entry.weight != Score::ONE);
        self.resolve_members();
        self.resolve_memories();
        self.skip_cyclic_members();
        self.resolve_criteria();
        self.resolve_groups();
        if let Some(base) = &options.base {
            self.check_overrides(base);
        }
        let mut stands = self.apply_overrides().into_iter();
        let mut rules = take(&mut self.model.rules);
        self.check_rule_names(&rules);
        let (written, mut dropped) = (rules.len(), 0);
        rules.retain(|rule| {
            let is_whole = !rule.criteria.contains(&UNKNOWN) && !rule.groups.contains(&UNKNOWN);
            dropped += usize::from(!is_whole);
            let is_kept = stands.next() == Some(true) && is_whole;
            if !is_kept {
                self.discard_lines(rule);
            }
            is_kept
        });
        self.check_concepts(&rules);
        self.model.rules = rules;
        self.exempt_from_priority();
        self.check_line_ids();
        self.check_needs(dropped, written);
        self.check_not_empty();
        if !options.keep_cut {
            self.leave_out_cut_lines();
        }
    }

    fn discard_lines(&mut self, rule: &Rule) {
        for &id in &rule.groups {
            if let Some(group) = self.model.groups.get_mut(id).filter(|group| group.inline) {
                group.lines.clear();
            }
        }
    }

    fn overridden(&self, entry: &Override) -> (String, Place) {
        match entry {
            Override::Replace(rule) => {
                (self.model.rules[*rule].name.clone(), self.model.rules[*rule].at)
            }
            Override::Disable(disabled) => (disabled.rule.clone(), disabled.at),
        }
    }

    fn check_overrides(&mut self, base: &Database) {
        if self.overrides.is_empty() {
            return;
        }
        let tables = base.tables();
        let in_base: Vec<_> =
            tables.rules.rules.iter().map(|rule| tables.text.get(rule.name)).collect();
        let own =
            self.model.rules.iter().filter(|rule| !rule.replaces).map(|rule| rule.name.as_str());
        let known: AHashSet<_> =
            in_base.iter().copied().chain(own).map(|name| fold_word(name).into_owned()).collect();
        let overridden = self.overrides.iter().map(|entry| self.overridden(entry));
        let unknown: Vec<_> =
            overridden.filter(|(name, _)| !known.contains(&*fold_word(name))).collect();
        let names = Suggester::new(in_base.iter().copied());
        for (name, at) in unknown {
            self.warning(at, "unknown-rule", format!("the base has no rule called \"{name}\""))
                .help("this has an effect only if another mounted database has one")
                .suggest_from(&name, &names)
                .rule(Some(&name));
        }
    }

    /// Whether each rule still stands, given that the last override of a name wins.
    fn apply_overrides(&mut self) -> Vec<bool> {
        let mut winners = AHashMap::new();
        for entry in take(&mut self.overrides).into_iter().rev() {
            if let Entry::Vacant(winner) =
                winners.entry(fold_word(&self.overridden(&entry).0).into_owned())
            {
                match entry {
                    Override::Replace(rule) => winner.insert(Some(rule)),
                    Override::Disable(disabled) => {
                        self.model.disabled.push(disabled);
                        winner.insert(None)
                    }
                };
            }
        }
        self.model.disabled.reverse();
        let stands = |(position, rule): (usize, &Rule)| {
            winners.is_empty()
                || winners
                    .get(&*fold_word(&rule.name))
                    .is_none_or(|&winner| winner == Some(position))
        };
        self.model.rules.iter().enumerate().map(stands).collect()
    }

    fn check_rule_names(&mut self, rules: &[Rule]) {
        let mut firsts = AHashMap::<_, &Rule>::with_capacity(rules.len());
        for rule in rules.iter().filter(|rule| !rule.replaces && !rule.generated) {
            let first = match firsts.entry(fold_word(&rule.name)) {
                Entry::Occupied(first) => *first.get(),
                Entry::Vacant(first) => {
                    first.insert(rule);
                    continue;
                }
            };
            let (at, other) = if self.is_txt(rule.at) && !self.is_txt(first.at) {
                (first.at, rule.at)
            } else {
                (rule.at, first.at)
            };
            let help = match self.language(at) {
                Some(Language::Txt) => "both rules compete",
                Some(Language::Sheet) if at.file == other.file => {
                    "rename one of them; rows are one rule only if they agree in concept, speaker, criteria, memory and rule options, such as cooldown"
                }
                _ => "rename one of them, or write \"replace rule\" to stand in for the other",
            };
            let stamped = super::stamps::help_if_stamped_twice(at, other);
            // A row's id may name its rule too, and is then reported as an id.
            let groups = rule.groups.iter().filter_map(|&id| self.model.groups.get(id));
            if stamped.is_some() && groups.flat_map(|it| it.lines.first()).any(|it| it.at == at) {
                continue;
            }
            let help = stamped.unwrap_or(help);
            let message =
                format!("another rule is called \"{}\", at {}", rule.name, self.location(other));
            self.mistake(at, "repeated-name", message).help(help).rule(Some(&rule.name));
        }
    }

    fn check_concepts(&mut self, rules: &[Rule]) {
        let restrictions = Restrictions::on("concept", &self.model);
        // A concept that is only inside a composite does not count.
        let lists_concepts = |id: usize| !self.model.criteria[id].test.words().is_empty();
        let has_pattern = |&id: &usize| {
            let Criterion { test, required, .. } = &self.model.criteria[id];
            *required
                && matches!(test, Test::Pattern { key, negated: false, .. } if key.eq_ignore_ascii_case("concept"))
        };
        let is_exempt = |rule: &Rule| {
            rule.criteria.iter().any(has_pattern)
                || rule.generated
                || self.any_concept.contains(&rule.at)
        };
        let lacking =
            |rule: &&Rule| !is_exempt(rule) && !restrictions.of_rule(rule).any(lists_concepts);
        for rule in rules.iter().filter(lacking).collect::<Vec<_>>() {
            let (outcome, help) = match self.is_txt(rule.at) {
                true => (
                    ", so it can answer any",
                    "give it a required criterion that tests \"concept\" for one word",
                ),
                false => {
                    ("", "add \"concept NAME\", or \"concept any\" if it should answer them all")
                }
            };
            let message = format!("the rule \"{}\" requires no concept{outcome}", rule.name);
            self.mistake(rule.at, "no-concept", message).help(help).rule(Some(&rule.name));
        }
    }

    fn check_line_ids(&mut self) {
        let groups = take(&mut self.model.groups);
        let mut lines: Vec<_> =
            groups.iter().flat_map(|group| &group.lines).filter(|line| line.has_own_id).collect();
        lines.sort_by_key(|line| line.at);
        let mut firsts = AHashMap::with_capacity(lines.len());
        for line in lines {
            if let Some(first) = firsts.insert(fold_word(&line.name), line.at) {
                self.repeated("line", &line.name, line.at, first)
                    .help("give each line its own id; to use one line in several rules, put it in a \"response\" group");
            }
        }
        self.model.groups = groups;
    }

    fn check_not_empty(&mut self) {
        let model = &self.model;
        if self.errors() > 0
            || !model.rules.is_empty()
            || !model.disabled.is_empty()
            || !model.sections.is_empty()
        {
            return;
        }
        // A base may hold nothing but names for mods to use.
        let offers_names = model.criteria.iter().any(|c| !c.imported)
            || model.groups.iter().any(|group| !group.imported)
            || model.memories.iter().any(|memory| !memory.imported)
            || !model.concepts.is_empty()
            || !model.schema.is_empty();
        let is_say = model.files.first().is_some_and(|file| file.language == Language::Say);
        match offers_names && is_say {
            true => self.warning(Place::default(), "no-rules", "there are no rules here"),
            false => self.error(Place::default(), "no-rules", "there are no rules here"),
        };
    }
}
