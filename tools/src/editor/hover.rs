//! What a name stands for, in Markdown.

use super::View;
use super::analysis::Part;
use super::text::{Position, Span};
use super::usage::{keys_read, rules_with};
use super::view::Name;
use crate::count;
use sayso::Score;
use sayso_compiler::diagnostic::printable;
use sayso_compiler::editing::{describe, describe_with_name, is_supplied};
use sayso_compiler::model::{Model, Role, Symbol, fold_key};
use std::cmp::Reverse;

const MOST_LISTED: usize = 8;

/// Any text as a code span, in which it stays text.
fn code(text: &str) -> String {
    let text = printable(text);
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        run => format!("{0} {text} {0}", "`".repeat(run + 1)),
    }
}

/// A heading and the first few of `items`, or nothing if there are none.
fn list<T>(heading: &str, items: &[T], show: impl Fn(&T) -> String) -> String {
    let shown =
        String::from_iter(items.iter().take(MOST_LISTED).map(|it| format!("\n- {}", show(it))));
    match items.len() {
        0 => String::new(),
        1..=MOST_LISTED => format!("\n\n{heading}:{shown}"),
        all => format!("\n\n{heading}:{shown}\n- and {} more", all - MOST_LISTED),
    }
}

fn score((low, high): (Score, Score)) -> String {
    if low == high { low.to_string() } else { format!("{low} to {high}") }
}

impl View<'_> {
    pub fn hover(&self, at: Position) -> Option<(Span, String)> {
        let name = self.name_at(at)?;
        let text = match name.symbol {
            Symbol::Rule => self.of_rule(&name.text, at.line)?,
            Symbol::Key => self.of_key(&name.text),
            Symbol::Concept => self.of_concept(&name.text),
            Symbol::Criterion => self.of_criterion(&name.text)?,
            Symbol::Group | Symbol::Line => self.of_lines(&name)?,
            _ => return None,
        };
        Some((name.span, text))
    }

    fn rule_with_place(&self, part: &Part, rule: usize) -> String {
        let rule = &part.project.model.rules[rule];
        let place =
            self.analysis.file_at(part, rule.at).map(|it| code(&it.describe(rule.at.line - 1)));
        format!("{} in {}", code(&rule.name), place.unwrap_or_default())
    }

    fn rule_with_score(&self, &(part, rule): &(&Part, usize)) -> String {
        format!(
            "{} scores {}",
            self.rule_with_place(part, rule),
            score(part.standings.rules[rule].score)
        )
    }

    fn of_rule(&self, name: &str, line: u32) -> Option<String> {
        let (part, id) = self.analysis.rule(name, &self.document.real, line)?;
        let (model, standings) = (&part.project.model, &part.standings.rules);
        let own = standings.get(id)?.score;
        let mut text =
            format!("**Rule** {} scores **{}**", code(&model.rules[id].name), score(own));
        text += &list("Criteria", &model.rules[id].criteria, |&it| {
            let optional = if model.criteria[it].required { "" } else { ", optional" };
            let weight = model.criteria[it].weight;
            let weight =
                if weight == Score::ONE { String::new() } else { format!(", weight {weight}") };
            format!("{}{optional}{weight}", code(&describe_with_name(model, it)))
        });
        let mut rivals =
            Vec::from_iter(part.standings.rivals(id).filter(|&it| !model.rules[it].generated));
        rivals.sort_by_key(|&it| Reverse(standings[it].score.1));
        let kind = |(low, high): (Score, Score)| match () {
            _ if low > own.1 => 0,
            _ if high < own.0 => 2,
            _ => 1,
        };
        for (at, heading) in ["Loses to", "May tie with", "Beats"].into_iter().enumerate() {
            let these = rivals.iter().filter(|&&it| kind(standings[it].score) == at);
            let these = Vec::from_iter(these.map(|&it| (part, it)));
            text += &list(&format!("{heading}, when both match"), &these, |it| {
                self.rule_with_score(it)
            });
        }
        Some(if rivals.is_empty() {
            text + "\n\nNo other rule can match when it does."
        } else {
            text
        })
    }

    /// The rules that have a criterion for which `is_meant`, however deep.
    fn rules_with(&self, is_meant: impl Fn(&Model, usize) -> bool) -> Vec<(&Part, usize)> {
        let parts = self.analysis.parts.iter();
        let found = parts.flat_map(|part| {
            let rules = rules_with(&part.project.model, &is_meant);
            rules.into_iter().map(move |id| (part, id))
        });
        found.collect()
    }

    /// Each place that has the name in this role, with the definition that it is part of.
    fn places(&self, heading: &str, role: Role, name: &str) -> String {
        let uses =
            role.symbol().into_iter().flat_map(|symbol| self.analysis.index.uses(symbol, name));
        let uses =
            Vec::from_iter(uses.filter(|(file, it)| it.role == role && file.source().is_some()));
        list(heading, &uses, |(file, it)| {
            let (xref, place) = (file.xref(), code(&file.describe(file.span(it).start.line)));
            let before = &xref.occurrences
                [..xref.occurrences.partition_point(|other| other.bytes.start < it.bytes.start)];
            let owner = before.iter().rfind(
                |it| matches!(it.role, Role::Defines(it) if super::outline::is_outermost(it)),
            );
            owner.map_or(place.clone(), |owner| format!("{} in {place}", code(xref.name(owner))))
        })
    }

    fn of_key(&self, name: &str) -> String {
        let key = fold_key(name);
        let is_key = |other: &str| other.len().abs_diff(key.len()) <= 1 && fold_key(other) == key;
        let writers = self.places("Written by", Role::Writes(Symbol::Key), name);
        let source =
            match self.analysis.models().flat_map(|it| &it.memories).find(|it| is_key(&it.key)) {
                _ if is_supplied(&key) => "is supplied by sayso",
                Some(memory) if memory.default.is_some() => "is memory, with a default",
                Some(_) => "is memory, which is missing until it is written",
                None if writers.is_empty() => "is written by no rule, so the game must send it",
                None => "is written by rules",
            };
        let testers = self.rules_with(|model, id| {
            model.criteria[id].test.keys().flat_map(|it| keys_read(model, it)).any(is_key)
        });
        let tested = list(&format!("Tested by {}", count(testers.len(), "rule")), &testers, |it| {
            self.rule_with_place(it.0, it.1)
        });
        let mut words = Vec::from_iter(
            self.analysis.index.values_of(name).map(|(it, uses)| (Reverse(uses), &it.spelling)),
        );
        words.sort();
        format!(
            "**Key** {} {source}.{writers}{tested}{}",
            code(name),
            list("Its words", &words, |it| code(it.1))
        )
    }

    fn of_concept(&self, name: &str) -> String {
        let mut answers = self.analysis.answers(name, None);
        answers.sort_by_key(|(part, rule)| Reverse(part.standings.rules[*rule].score.1));
        let raisers = self.places("Raised by", Role::Writes(Symbol::Concept), name);
        let (answered, listed) = (
            count(answers.len(), "rule"),
            list("Best first", &answers, |it| self.rule_with_score(it)),
        );
        format!("**Concept** {} is answered by {answered}.{listed}{raisers}", code(name))
    }

    fn of_criterion(&self, name: &str) -> Option<String> {
        let (part, id) = self.analysis.index.find(Symbol::Criterion, name)?.criterion?;
        let model = &self.analysis.parts[part].project.model;
        let users = self.rules_with(|model, id| {
            model.criteria[id].name.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name))
        });
        let used = list(&format!("Used by {}", count(users.len(), "rule")), &users, |it| {
            self.rule_with_place(it.0, it.1)
        });
        let (test, weight) = (code(&describe(model, id)), model.criteria[id].weight);
        Some(format!("**Criterion** {} is {test}, with weight {weight}.{used}", code(name)))
    }

    fn of_lines(&self, name: &Name) -> Option<String> {
        let (mut groups, is_meant) =
            (self.analysis.models().flat_map(|it| &it.groups), |it: &str| {
                it.eq_ignore_ascii_case(&name.text)
            });
        if name.symbol == Symbol::Line {
            let line =
                groups.flat_map(|it| &it.lines).find(|it| it.has_own_id && is_meant(&it.name))?;
            return Some(format!(
                "**Line** {}{}",
                code(&line.name),
                list("Says", &[line], |it| code(&format!("\"{}\"", it.text)))
            ));
        }
        let group = groups.find(|it| !it.inline && is_meant(&it.name))?;
        let lines = list("Lines", &group.lines, |it| {
            code(if it.text.trim().is_empty() { &it.name } else { &it.text })
        });
        Some(format!("**Group** {}{lines}", code(&group.name)))
    }
}
