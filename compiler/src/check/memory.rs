//! Memory that is tested and never written, written and never tested, or overwritten.

use super::usage::{Name, Sites};
use super::{Context, Findings, and_others, quoted};
use crate::model::{Language, Operand, Rule, Write, WriteOp, fold_key};
use crate::suggest::Suggester;
use crate::survey::RuleId;
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    if !context.may_lack_parts {
        unpaired(context, findings);
    }
    for (id, rule) in context.rules() {
        overwritten(id, rule, findings);
    }
}

/// `.txt` declares no memory, so there a key's name has to tell.
pub fn is_named_like_memory(key: &str) -> bool {
    let key = fold_key(key);
    key.starts_with("world") || key.contains("said")
}

/// The folded keys that the runtime, the game or the base deals with too.
pub fn shared_keys<'m>(context: &Context<'m>) -> AHashSet<Cow<'m, str>> {
    let escalations = context.model.concepts.iter().filter_map(|it| it.escalation.as_ref());
    let shared = escalations.map(|escalation| &*escalation.level);
    let shared = shared.chain(context.schema.iter().map(|&entry| &*entry.key));
    shared.chain(context.base_keys()).map(fold_key).collect()
}

fn unpaired(context: &Context<'_>, findings: &mut Findings<'_>) {
    let Context { model, usage, .. } = context;
    let declared = model.memories.iter().filter(|memory| !memory.imported);
    let declared: AHashSet<_> = declared.map(|memory| fold_key(&memory.key)).collect();
    let shared = shared_keys(context);
    let malformed = findings.subjects(&["malformed-write"]);
    let keys = || usage.keys.iter().filter(|key| !malformed.contains(key.spelling));
    let spellings = |wanted: fn(&Name<'_>) -> bool| {
        Suggester::new(keys().filter(|key| wanted(key)).map(|key| key.spelling))
    };
    let only_read = spellings(|key| !key.written.any());
    let only_written = spellings(|key| !key.read.any());

    for key in keys().filter(|key| !key.is_paired()) {
        let (name, folded) = (key.spelling, fold_key(key.spelling));
        if shared.contains(&folded) || folded.starts_with("quest.") {
            continue;
        }
        let mut report = |code, sites: Sites, verb: &str, lack: &str, others: &Suggester<'_>| {
            let Some(rule) = sites.uses.first_rule else { return };
            let message = format!(
                "no rule {lack} the memory {}, which rule {} {verb}{}",
                quoted(name),
                quoted(&model.rules[rule].name),
                and_others(sites.uses.count, "rule")
            );
            let finding = findings.add(code, sites.first, message).about(name).rule(rule);
            match in_other_memory(context, name) {
                Some(help) => finding.help(help),
                None => finding.suggest(others.nearest(name)),
            };
        };
        let in_txt = context.language(key.all_sites().first) == Language::Txt;
        if key.read.any() && (declared.contains(&folded) || in_txt && is_named_like_memory(name)) {
            report("never-written", key.read, "tests", "writes", &only_written);
        }
        // Source games show the player's memory to others with `player` before each key.
        if key.written.any() && !(in_txt && usage.key(&format!("player{name}")).read.any()) {
            report("never-tested", key.written, "writes", "tests", &only_read);
        }
    }
}

/// A hint, if rules write the key to the speaker and test it in the world, or the reverse.
fn in_other_memory(context: &Context<'_>, name: &str) -> Option<String> {
    let folded = fold_key(name);
    let other =
        folded.strip_prefix("world").map_or_else(|| format!("world{folded}"), str::to_owned);
    let (key, other) = (context.usage.key(name), context.usage.key(&other));
    let (verb, fits) = match key.read.any() {
        true => ("write", other.written.any()),
        false => ("test", other.read.any()),
    };
    let owner = if folded.starts_with("world") { "speaker's" } else { "world's" };
    fits.then(|| format!("rules do {verb} {}, in the {owner} memory", quoted(other.spelling)))
}

fn overwritten(id: RuleId, rule: &Rule, findings: &mut Findings<'_>) {
    let mut earlier = AHashMap::<_, &Write>::new();
    for write in &rule.writes {
        let Some(lost) = earlier.insert(fold_key(&write.key), write) else { continue };
        let replaces = matches!(write.op, WriteOp::Set(Operand::Constant(_)) | WriteOp::Forget);
        if replaces && (&lost.op, lost.expiry) != (&write.op, write.expiry) {
            let (rule, key) = (quoted(&rule.name), quoted(&write.key));
            let message = format!("rule {rule} writes {key} twice, and only the last counts");
            findings
                .add("written-twice", write.at, message)
                .about(format!("{rule} {key}"))
                .rule(id);
        }
    }
}
