//! Finding what a writer asks about in the databases' tables.

use crate::failure::{Failure, Result, did_you_mean};
use sayso::Database;
use sayso_kernel::format::{NONE, Tables, TargetKind, TestFlags, TestKind};
use std::collections::BTreeSet;

/// `name`, if one of `databases` has such a rule, or else the rule that has such a line.
pub fn find_rule(name: String, databases: &[Database]) -> Result<String> {
    let tables = || databases.iter().map(Database::tables);
    let rules = || tables().flat_map(|it| it.rules.rules.iter().map(|rule| it.text.get(rule.name)));
    if rules().any(|known| known.eq_ignore_ascii_case(&name)) {
        return Ok(name);
    }
    match tables().flat_map(|tables| rules_with_line(tables, &name)).collect::<Vec<_>>()[..] {
        [] => {
            let hint = did_you_mean(&name, rules().chain(tables().flat_map(line_names)));
            Err(Failure::new(format_args!(
                "no rule called \"{name}\" is mounted, nor any such line{hint}"
            )))
        }
        [rule] => Ok(rule.into()),
        ref several => Err(Failure::new(format_args!(
            "several rules have the line \"{name}\"; ask about one, such as {}",
            several[..several.len().min(5)].join(" or ")
        ))),
    }
}

fn line_names<'a>(tables: &'a Tables<'a>) -> impl Iterator<Item = &'a str> {
    tables.lines.lines.iter().map(|line| tables.text.get(line.name))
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

/// The speakers to whom followups put a concept of the rule `name`.
pub fn speakers_asked_for<'a>(name: &str, databases: &'a [Database]) -> BTreeSet<&'a str> {
    let tables = || databases.iter().map(Database::tables);
    let concepts: BTreeSet<_> = tables()
        .flat_map(|tables| concepts_of(tables, name))
        .map(str::to_ascii_lowercase)
        .collect();
    let asked = |tables: &'a Tables<'a>| {
        let followups = tables.rules.followups.iter();
        followups
            .filter(|it| it.target.kind == TargetKind::NAMED)
            .filter(|it| concepts.contains(&tables.word_name(it.concept).to_ascii_lowercase()))
            .map(|it| tables.word_name(it.target.name))
    };
    tables().flat_map(asked).collect()
}

fn concepts_of<'a>(tables: &'a Tables<'a>, name: &str) -> impl Iterator<Item = &'a str> {
    let view = &tables.rules;
    let rules = view.rules.iter().filter(|it| tables.text.get(it.name).eq_ignore_ascii_case(name));
    rules
        .flat_map(|rule| rule.criteria.of(view.lists))
        .map(|&at| &view.criteria[at as usize])
        .filter(|test| test.kind == TestKind::WORD && !test.flags.has(TestFlags::NEGATED))
        .filter(|test| tables.key_name(test.key).eq_ignore_ascii_case("concept"))
        .flat_map(|test| test.list.of(view.lists))
        .map(|&word| tables.word_name(word))
}
