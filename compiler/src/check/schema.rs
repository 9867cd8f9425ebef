//! Tests of keys, words, numbers and concepts that the game says it never sends.

use super::usage::Name;
use super::values::Values;
use super::{Context, Findings, and_others, quoted};
use crate::model::{SchemaEntry, SchemaValues, Test, fold_key, fold_word};
use crate::suggest::Suggester;
use crate::survey::describe_with_name;
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;

/// Facts that sayso supplies itself. An entry that ends in a dot stands for all that start so.
pub const SUPPLIED: [&str; 13] = [
    "concept",
    "who",
    "from",
    "subject",
    "dist_from_issuer",
    "randomnum",
    "place",
    "conversation",
    "from.knownas",
    "subject.knownas",
    "scene.",
    "quest.",
    "director.",
];

/// Whether sayso supplies the fact with this folded key.
pub fn is_supplied(key: &str) -> bool {
    SUPPLIED.iter().any(|name| *name == key || name.ends_with('.') && key.starts_with(name))
}

/// All that the schema allows for one key.
#[derive(Default)]
struct Allowed<'m> {
    anything: bool,
    /// From the lowest to the highest.
    numbers: Option<(f32, f32)>,
    words: Vec<&'m str>,
}

type Schema<'m> = AHashMap<Cow<'m, str>, Allowed<'m>>;

fn gather<'m>(entries: &[&'m SchemaEntry]) -> Schema<'m> {
    let mut schema = Schema::new();
    for entry in entries {
        let allowed = schema.entry(fold_key(&entry.key)).or_default();
        let mut allow = |low: f32, high: f32| {
            let (lowest, highest) = allowed.numbers.unwrap_or((low, high));
            allowed.numbers = Some((lowest.min(low), highest.max(high)));
        };
        match &entry.values {
            SchemaValues::Anything => allowed.anything = true,
            SchemaValues::Numbers { low, high } => allow(*low, *high),
            SchemaValues::Words(words) => {
                let numbers = words.iter().filter_map(|w| sayso_kernel::number::whole_decimal(w));
                numbers.for_each(|number| allow(number, number));
                allowed.words.extend(words.iter().map(String::as_str));
            }
        }
    }
    schema
}

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let Context { model, usage, .. } = context;
    let schema = gather(&context.schema);
    // A schema of concepts alone says nothing of keys.
    let lists_keys = schema.keys().any(|key| key != "concept");
    let from_base: AHashSet<_> = context.base_keys().map(fold_key).collect();
    let declared = context.schema.iter().map(|entry| &*entry.key);
    let suggester = Suggester::new(declared.chain(model.memories.iter().map(|m| &*m.key)));

    for (key, words) in usage.keys.iter().zip(&usage.words) {
        let folded = fold_key(key.spelling);
        if let Some(allowed) = schema.get(&folded) {
            check_words(context, key, words, allowed, findings);
            continue;
        }
        let is_known = is_supplied(&folded)
            || context.declared_memory.contains(&folded)
            || context.roles.contains(&folded)
            || from_base.contains(&folded)
            || super::quests::is_detail(context, &folded);
        if lists_keys && !is_known {
            let subject = format!("the fact {}", quoted(key.spelling));
            report(context, key, subject, || suggester.nearest(key.spelling), findings);
        }
    }
    check_numbers(context, &schema, findings);
}

fn check_words(
    context: &Context<'_>,
    key: &Name<'_>,
    words: &[Name<'_>],
    allowed: &Allowed<'_>,
    findings: &mut Findings<'_>,
) {
    let is_concept = key.spelling.eq_ignore_ascii_case("concept");
    let mut listed: AHashSet<_> = allowed.words.iter().copied().map(fold_word).collect();
    if is_concept {
        listed.insert("rejoin".into());
        listed.extend(sayso_story::format::CONCEPTS.map(fold_word));
        listed.extend(context.base_concepts().chain(context.base_followups()).map(fold_word));
    }
    let suggester = Suggester::new(allowed.words.iter().copied());
    for word in
        words.iter().filter(|w| !allowed.anything && !listed.contains(&fold_word(w.spelling)))
    {
        let subject = match is_concept {
            true => format!("the concept {}", quoted(word.spelling)),
            false => format!("{} as {}", quoted(word.spelling), key.spelling),
        };
        report(context, word, subject, || suggester.nearest(word.spelling), findings);
    }
}

/// Reports a name that rules read, unless rules supply it too.
fn report<'s>(
    context: &Context<'_>,
    name: &Name<'_>,
    subject: String,
    suggestion: impl FnOnce() -> Option<&'s str>,
    findings: &mut Findings<'_>,
) {
    let Some(rule) = name.read.uses.first_rule.filter(|_| !name.is_paired()) else { return };
    let message = format!(
        "the game never sends {subject}, which rule {} tests{}",
        quoted(&context.model.rules[rule].name),
        and_others(name.read.uses.count, "rule")
    );
    let finding = findings.add("outside-schema", name.read.first, message);
    finding.about(subject).rule(rule).suggest(suggestion());
}

fn check_numbers(context: &Context<'_>, schema: &Schema<'_>, findings: &mut Findings<'_>) {
    let Context { model, usage, logic, survey, .. } = context;
    for (id, criterion) in model.criteria.iter().enumerate().filter(|(_, c)| !c.imported) {
        let Test::Number { key, reads_words, .. } = &criterion.test else { continue };
        let (Some(allowed), Some(condition), Some(rule)) =
            (schema.get(&fold_key(key)), logic.condition(id), survey.criterion_uses[id].first_rule)
        else {
            continue;
        };
        if allowed.anything
            || *reads_words && !allowed.words.is_empty()
            || usage.key(key).is_paired()
        {
            continue;
        }
        let sent = match allowed.numbers {
            Some((low, high)) if Values::numbers(low, high).overlaps(&condition.values) => continue,
            Some((low, high)) => format!("from {low} to {high}"),
            None => "as a word".into(),
        };
        let (test, name) = (describe_with_name(model, id), quoted(&model.rules[rule].name));
        let message =
            format!("the game sends {key} {sent}, which never passes {test} in rule {name}");
        findings.add("outside-schema", criterion.at, message).about(test).rule(rule);
    }
}
