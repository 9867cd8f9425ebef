//! Which rules have a line, and which followups lead to a rule, read from the databases' tables.

use crate::runtime::Runtime;
use alloc::{collections::BTreeSet, string::String, vec, vec::Vec};
use sayso_kernel::Database;
use sayso_kernel::format::{self, NONE, Tables, TargetKind, TestFlags, TestKind};

/// `name`, if one of `databases` has such a rule, or else the rules that have such a line.
pub fn rules_meant<'a>(name: &'a str, databases: &'a [Database]) -> Vec<&'a str> {
    let tables = || databases.iter().map(Database::tables);
    let mut rules =
        tables().flat_map(|it| it.rules.rules.iter().map(|rule| it.text.get(rule.name)));
    if rules.any(|known| known.eq_ignore_ascii_case(name)) {
        return vec![name];
    }
    tables().flat_map(|tables| rules_with_line(tables, name)).collect()
}

/// Whether the rule `rule` can pick the line `line`.
pub(super) fn has_line(rule: &str, line: &str, databases: &[Database]) -> bool {
    let mut rules = databases.iter().flat_map(|it| rules_with_line(it.tables(), line));
    rules.any(|it| it.eq_ignore_ascii_case(rule))
}

fn options_of<'a>(tables: &Tables<'a>, line: &str) -> Option<&'a format::LineOptions> {
    let view = &tables.lines;
    let line = view.lines.iter().find(|it| tables.text.get(it.name).eq_ignore_ascii_case(line))?;
    Some(&view.options[view.details[line.details as usize].options as usize])
}

/// The percentage of picks that the line `name` takes part in.
pub(super) fn odds_of(name: &str, databases: &[Database]) -> Option<u32> {
    databases.iter().rev().find_map(|it| Some(options_of(it.tables(), name)?.odds))
}

/// Who speaks the beat's line `name`, if it names them.
pub(super) fn speaker_of<'a>(name: &str, databases: &'a [Database]) -> Option<&'a str> {
    databases.iter().rev().map(Database::tables).find_map(|tables| {
        let by = &options_of(tables, name)?.by;
        (by.kind == TargetKind::NAMED).then(|| tables.word_name(by.name))
    })
}

/// The rules that can pick the line `name`, through however many groups.
fn rules_with_line<'a>(tables: &'a Tables<'a>, name: &str) -> Vec<&'a str> {
    let (view, mut found) = (&tables.lines, Vec::new());
    let mut referrers = vec![Vec::new(); view.groups.len()];
    for (position, group) in view.groups.iter().enumerate() {
        for line in group.lines.of(view.lines) {
            match view.details[line.details as usize].group {
                NONE if tables.text.get(line.name).eq_ignore_ascii_case(name) => {
                    found.push(position)
                }
                NONE => {}
                inner => referrers[inner as usize].push(position),
            }
        }
    }
    let mut has_line = vec![false; view.groups.len()];
    while let Some(group) = found.pop() {
        has_line[group] = true;
        found.append(&mut referrers[group]);
    }
    let rules = tables.rules.rules.iter();
    rules
        .filter(|rule| rule.groups.of(tables.rules.lists).iter().any(|&at| has_line[at as usize]))
        .map(|rule| tables.text.get(rule.name))
        .collect()
}

/// A followup, by its names.
pub(super) struct Followup<'a> {
    pub concept: &'a str,
    /// Whom it asks, if it names them.
    pub speaker: Option<&'a str>,
}

fn followup<'a>(tables: &Tables<'a>, it: &format::Followup) -> Followup<'a> {
    let is_named = it.target.kind == TargetKind::NAMED;
    Followup {
        concept: tables.word_name(it.concept),
        speaker: is_named.then(|| tables.word_name(it.target.name)),
    }
}

/// Those of the line and the rule that have these identities.
pub(super) fn followups_of<'a>(runtime: &'a Runtime, rule: u64, line: u64) -> Vec<Followup<'a>> {
    let tables = || runtime.mounts().map(|(_, database)| database.tables());
    let of_line = tables().filter_map(|it| {
        let details = it.lines.lines[it.find_line(line)? as usize].details;
        Some((it, it.lines.details[details as usize].followups))
    });
    let of_rule = tables().filter_map(|it| {
        let options = it.rules.rules[it.find_rule(rule)? as usize].options;
        Some((it, it.rules.options[options as usize].followups))
    });
    let spans = of_line.last().into_iter().chain(of_rule.last());
    spans
        .flat_map(|(it, span)| {
            span.of(it.rules.followups).iter().map(|record| followup(it, record))
        })
        .collect()
}

/// The concepts that the rule `name` answers, in lower case.
pub fn concepts(name: &str, databases: &[Database]) -> BTreeSet<String> {
    let concepts = databases.iter().flat_map(|database| concepts_of(database.tables(), name));
    concepts.map(str::to_ascii_lowercase).collect()
}

/// The speakers to whom followups put a concept of the rule `name`.
pub(super) fn speakers_asked_for<'a>(name: &str, databases: &'a [Database]) -> BTreeSet<&'a str> {
    let concepts = concepts(name, databases);
    let all = databases
        .iter()
        .map(Database::tables)
        .flat_map(|tables| tables.rules.followups.iter().map(|record| followup(tables, record)));
    all.filter(|it| concepts.contains(&it.concept.to_ascii_lowercase()))
        .filter_map(|it| it.speaker)
        .collect()
}

fn concepts_of<'a>(tables: &'a Tables<'a>, name: &str) -> impl Iterator<Item = &'a str> {
    let view = &tables.rules;
    let rules = view.rules.iter().filter(|it| tables.text.get(it.name).eq_ignore_ascii_case(name));
    rules
        .flat_map(|rule| rule.criteria.of(view.lists))
        .map(|&at| &view.criteria[at as usize])
        .filter(|test| test.kind() == TestKind::Word && !test.flags.has(TestFlags::NEGATED))
        .filter(|test| tables.key_name(test.key).eq_ignore_ascii_case("concept"))
        .flat_map(|test| test.list.of(view.lists))
        .map(|&word| tables.word_name(word))
}
