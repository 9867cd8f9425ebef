//! Comparing a project with itself after a rename.

use super::super::analysis::Analysis;
use super::super::index::fold;
use super::{Rename, obstacle};
use crate::{Failure, Result};
use sayso_compiler::export::vocabulary;
use sayso_compiler::model::Symbol;
use std::collections::BTreeSet;

fn renamed<'a>(renames: &'a [Rename], symbol: Symbol, name: &'a str) -> String {
    fold(symbol, renames.iter().fold(name, |name, it| it.of(symbol, name))).into()
}

/// Every name that the databases would hold, however it came to be in them.
fn names(analysis: &Analysis, renames: &[Rename]) -> BTreeSet<(Symbol, String)> {
    let mut names = BTreeSet::new();
    for part in &analysis.parts {
        let (model, words) = (&part.project.model, vocabulary(&part.project));
        let mut add =
            |symbol, name: &str| _ = names.insert((symbol, renamed(renames, symbol, name)));
        // One that is derived, as `trust for from` is, follows from its parts.
        words.keys.iter().filter(|it| !it.contains([' ', '('])).for_each(|it| add(Symbol::Key, it));
        words.concepts.iter().for_each(|it| add(Symbol::Concept, it));
        model.criteria.iter().flat_map(|it| &it.name).for_each(|it| add(Symbol::Criterion, it));
        model.rules.iter().filter(|it| !it.generated).for_each(|it| add(Symbol::Rule, &it.name));
        model.groups.iter().filter(|it| !it.inline).for_each(|it| add(Symbol::Group, &it.name));
        let lines =
            model.groups.iter().flat_map(|it| &it.lines).filter(|it| it.has_own_id && !it.lacks_id);
        lines.for_each(|it| add(Symbol::Line, &it.name));
    }
    names
}

pub fn compare(
    before: &Analysis,
    after: &Analysis,
    renames: &[Rename],
    obstacles: &mut Vec<String>,
) -> Result {
    let Rename { symbol, old, new } = &renames[0];
    let misread = |place: String| {
        Failure::new(format_args!(
            "\"{new}\" would be read as a keyword, a number or another name, at {place}"
        ))
    };
    for (was, now) in before.index.files.iter().zip(&after.index.files) {
        let mut later = now.xref().occurrences.iter();
        for it in &was.xref().occurrences {
            let (name, symbol) = (was.xref().name(it), it.role.symbol().unwrap_or(Symbol::Word));
            let is_same = later.next().is_some_and(|other| {
                other.role == it.role
                    && fold(symbol, now.xref().name(other)) == renamed(renames, symbol, name)
            });
            if !is_same && obstacle(before, was, it).is_none() {
                return Err(misread(was.describe(was.span(it).start.line)));
            }
        }
    }
    let (known, expected, found) = (names(before, &[]), names(before, renames), names(after, &[]));
    if !renames[0].is_old(new) && known.contains(&(*symbol, fold(*symbol, new).into())) {
        return Err(Failure::new(format_args!(
            "the name \"{new}\" is already put together from parameters"
        )));
    }
    // With uses that are left as they were, the project is known not to be whole.
    if !obstacles.is_empty() {
        return Ok(());
    }
    let errors = |it: &Analysis| {
        Vec::from_iter(
            it.parts
                .iter()
                .flat_map(|it| it.project.diagnostics())
                .filter(|it| it.is_error())
                .cloned(),
        )
    };
    let (earlier, later) = (errors(before), errors(after));
    let is_new = |it: &&sayso_compiler::Diagnostic| {
        !earlier.iter().any(|other| (&other.file, other.line) == (&it.file, it.line))
    };
    if let Some(error) = later.iter().find(is_new) {
        return Err(Failure::new(format_args!(
            "renaming \"{old}\" would bring an error:\n{error}"
        )));
    }
    if let Some((_, name)) = expected.symmetric_difference(&found).next() {
        obstacles.push(format!(
            "\"{name}\" is put together from parameters, or is in a cell that sayso had to tidy"
        ));
    }
    Ok(())
}
