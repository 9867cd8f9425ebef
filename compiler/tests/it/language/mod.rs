//! The two script languages, from text to the rule model.

mod addons;
mod any_text;
mod behaviours;
mod corpus;
mod derived;
mod diagnostics;
mod dialects;
mod encodings;
mod includes;
mod limits;
mod manual;
mod mods;
mod say;
mod say_mistakes;
mod templates;
mod txt;
mod txt_mistakes;
mod xref;

use sayso_compiler::model::{Line, Model};
use sayso_compiler::naive::{Naive, value_of};
use sayso_compiler::{Diagnostic, Options, Project, read_text};

fn read(file_name: &str, source: &str) -> Project {
    read_text(file_name, source, &Options::default())
}

/// The model of a project that has no errors, and that compiles.
#[track_caller]
fn sound(project: Project) -> Model {
    let compiled = project.compile(&Options::default());
    assert!(compiled.bytes().is_some(), "{}", shown(compiled.diagnostics()));
    project.model
}

fn shown(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

/// Each diagnostic's code, and the text that it marks.
fn marks(diagnostics: &[Diagnostic]) -> String {
    let mark = |d: &Diagnostic| {
        let marked = d.source_line.chars().skip(d.source_offset as usize).take(d.length as usize);
        format!("{} `{}`", d.code, marked.collect::<String>())
    };
    diagnostics.iter().map(mark).collect::<Vec<_>>().join("; ")
}

/// Each case is a source, its [`marks`], and something that is said about it.
#[track_caller]
fn check(cases: &[(&str, &str, &str)], are_errors: bool, read: impl Fn(&str) -> Project) {
    let mut failures = String::new();
    for (source, expected, said) in cases {
        let project = read(source);
        let (found, text) = (marks(project.diagnostics()), shown(project.diagnostics()));
        if found != *expected || !text.contains(said) || project.has_errors() != are_errors {
            failures +=
                &format!("{source}\nexpected {expected}, saying {said}\nfound {found}\n{text}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// The best score and the rules that have it, for facts written as `key=value key=value`.
fn best(model: &Model, facts: &str) -> String {
    let facts = facts.split(' ').filter_map(|fact| fact.split_once('='));
    let naive = Naive::new(model);
    let (score, rules) =
        naive.best(&naive.query(facts.filter_map(|(key, value)| Some((key, value_of(value)?)))));
    rules.iter().fold(score.to_string(), |text, &rule| format!("{text} {}", model.rules[rule].name))
}

fn rule_names(model: &Model) -> Vec<&str> {
    model.rules.iter().map(|rule| rule.name.as_str()).collect()
}

#[track_caller]
fn line<'m>(model: &'m Model, name: &str) -> &'m Line {
    let mut lines = model.groups.iter().flat_map(|group| &group.lines);
    lines.find(|line| line.name == name).expect("there is a line of that name")
}
