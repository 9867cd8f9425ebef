//! Memory for each value, others' facts and values in text, that miss what they were meant for.

use super::memory::shared_keys;
use super::{Context, Findings, quoted};
use crate::model::{Derivation, Target, fold_key, fold_word};
use ahash::{AHashMap, AHashSet};

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    one_memory_for_all(context, findings);
    braces_without_fill(context, findings);
    if !context.model.derived.is_empty() {
        keys_as_speakers(context, findings);
        tests_without_for(context, findings);
    }
}

/// `from.trust` looks as if it were kept for each who asks.
fn one_memory_for_all(context: &Context<'_>, findings: &mut Findings<'_>) {
    for memory in context.model.memories.iter().filter(|memory| !memory.imported) {
        let Some((whom, stem)) = memory.key.split_once('.') else { continue };
        if matches!(&*fold_word(whom), "from" | "subject") {
            let message = format!(
                "the memory {} is one and the same, whoever {whom} is",
                quoted(&memory.key)
            );
            let help = format!(
                "to keep it apart for each, declare \"memory {stem}\", and write and test \"{stem} for {whom}\""
            );
            findings.add("not-for-each", memory.at, message).about(&memory.key).help(help);
        }
    }
}

/// Only known keys count, since the game may have placeholders of its own.
fn braces_without_fill(context: &Context<'_>, findings: &mut Findings<'_>) {
    let (model, mut shared) = (context.model, shared_keys(context));
    shared.extend(model.memories.iter().map(|memory| fold_key(&memory.key)));
    let lines = model.groups.iter().flat_map(|group| &group.lines);
    for line in lines.filter(|line| line.has_own_id && !line.options.filled) {
        let mut names = line.text.split('{').skip(1).filter_map(|it| Some(it.split_once('}')?.0));
        let is_key = |name: &&str| {
            (context.usage.key_id(name).is_some() || shared.contains(&fold_key(name)))
                && !line.payload.iter().any(|field| field.name.eq_ignore_ascii_case(name))
        };
        if let Some(name) = names.find(is_key) {
            let message = format!("the line {} says {{{name}}} as it is", quoted(&line.name));
            let help = "to put the fact's value there, write \"fill\" after the text";
            findings.add("not-filled", line.at, message).about(&line.name).help(help);
        }
    }
}

/// `alerts for squad` is about a speaker called squad.
fn keys_as_speakers(context: &Context<'_>, findings: &mut Findings<'_>) {
    let (shared, usage) = (shared_keys(context), &context.usage);
    let is_speaker = |name| usage.key_id("who").is_some_and(|who| usage.word(who, name).is_some());
    for derived in context.model.derived.values().filter(|derived| !derived.imported) {
        for target in derived.derivation.targets() {
            let Target::Named(name) = target else { continue };
            if (usage.key_id(name).is_some() || shared.contains(&fold_key(name)))
                && !is_speaker(name)
            {
                let message =
                    format!("in {}, {name} is taken for a speaker's name", quoted(&derived.key));
                let help = format!("for the value of the fact, write {{{name}}}");
                findings.add("key-as-word", derived.at, message).about(&derived.key).help(help);
            }
        }
    }
}

/// A test of `trust`, where rules write only `trust for from`.
fn tests_without_for(context: &Context<'_>, findings: &mut Findings<'_>) {
    let (model, mut keyed, mut plain) = (context.model, AHashMap::new(), shared_keys(context));
    for write in model.rules.iter().flat_map(|rule| &rule.writes) {
        match model.derivation(&write.key) {
            Some(Derivation::Fact { key, .. }) => {
                _ = keyed.entry(fold_key(key)).or_insert(&write.key)
            }
            _ => _ = plain.insert(fold_key(&write.key)),
        }
    }
    let mut reported = AHashSet::new();
    for (criterion, uses) in model.criteria.iter().zip(&context.survey.criterion_uses) {
        let Some(rule) = uses.first_rule.filter(|_| !criterion.imported) else { continue };
        for key in criterion.test.keys() {
            let source = match model.derivation(key) {
                None => fold_key(key),
                Some(Derivation::Fact { key, index: None, .. }) => fold_key(key),
                Some(_) => continue,
            };
            let Some(written) = keyed.get(&source).filter(|_| !plain.contains(&source)) else {
                continue;
            };
            if reported.insert(criterion.at) {
                let message =
                    format!("this tests {}, but rules write only {}", quoted(key), quoted(written));
                let help = "say whom or what it is for here too; without \"for\" it is the value that each starts from";
                findings
                    .add("not-for-each", criterion.at, message)
                    .about(key)
                    .rule(rule)
                    .help(help);
            }
        }
    }
}
