//! Memory that never changes, because each rule that writes it waits for such memory to change.

use super::{Context, Findings, memory, quoted};
use crate::model::{Constant, CriterionId, Memory, Rule, fold_key};
use crate::survey::{RuleId, describe_with_name};
use ahash::AHashMap;
use std::borrow::Cow;

/// By folded key: memory that is not known to change, and the rules that wait for it to.
type Stuck<'m> = AHashMap<Cow<'m, str>, (&'m Memory, Vec<RuleId>)>;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    if context.may_lack_parts {
        return;
    }
    let (model, mut stuck) = (context.model, written_only_by_rules(context));
    let mut waits = vec![0usize; model.rules.len()];
    for (id, rule) in model.rules.iter().enumerate() {
        for (_, memory) in failing_at_first(context, rule, &stuck) {
            stuck.entry(fold_key(&memory.key)).and_modify(|(_, waiting)| waiting.push(id));
            waits[id] += 1;
        }
    }
    let mut playable: Vec<_> = (0..waits.len()).filter(|&id| waits[id] == 0).collect();
    while let Some(id) = playable.pop() {
        let freed = model.rules[id]
            .writes
            .iter()
            .filter_map(|it| stuck.remove(&fold_key(model.source_key(&it.key)?)));
        for waiting in freed.flat_map(|(_, waiting)| waiting) {
            waits[waiting] -= 1;
            playable.extend((waits[waiting] == 0).then_some(waiting));
        }
    }
    for (id, rule) in context.rules().filter(|&(id, _)| waits[id] > 0) {
        let writes_stuck = rule
            .writes
            .iter()
            .filter_map(|it| model.source_key(&it.key))
            .any(|key| stuck.contains_key(&fold_key(key)));
        let failing = failing_at_first(context, rule, &stuck);
        // A rule that contradicts itself has been reported already.
        if writes_stuck && super::dead_rules::why_it_never_matches(context, rule).is_ok() {
            failing
                .first()
                .into_iter()
                .for_each(|&(test, memory)| report(context, id, test, memory, findings));
        }
    }
}

fn written_only_by_rules<'m>(context: &Context<'m>) -> Stuck<'m> {
    let shared = memory::shared_keys(context);
    let own = context.model.memories.iter().filter(|memory| {
        let usage = context.usage.key(&memory.key);
        !memory.imported && usage.written.any() && !usage.carried.any()
    });
    let mut stuck: Stuck<'m> = own.map(|it| (fold_key(&it.key), (it, Vec::new()))).collect();
    stuck.retain(|key, _| !shared.contains(key));
    for fact in context.survey.followups().flat_map(|issued| &issued.followup.facts) {
        stuck.remove(&fold_key(&fact.key));
    }
    stuck
}

/// The rule's required tests of `stuck` memory that fail in a new game.
fn failing_at_first<'m>(
    context: &Context<'m>,
    rule: &Rule,
    stuck: &Stuck<'m>,
) -> Vec<(CriterionId, &'m Memory)> {
    let failing = context.logic.required_tests(rule).into_iter().filter_map(|(id, condition)| {
        let key = context.model.source_key(context.model.criteria[id].test.key()?)?;
        let &(memory, _) = stuck.get(&fold_key(key))?;
        let passes = match &memory.default {
            None => condition.values.has_missing(),
            Some(Constant::Number(number)) => condition.values.has_number(*number),
            Some(_) => true,
        };
        (!passes).then_some((id, memory))
    });
    failing.collect()
}

fn report(
    context: &Context<'_>,
    id: RuleId,
    test: CriterionId,
    memory: &Memory,
    findings: &mut Findings<'_>,
) {
    let (rule, key) = (&context.model.rules[id], &memory.key);
    let message = format!(
        "rule {} can never play: it needs {}, and no rule that can play writes {}",
        quoted(&rule.name),
        describe_with_name(context.model, test),
        quoted(key),
    );
    let help = match memory.default {
        None => format!(
            "memory is missing until it is written; give it a value to start from, as in: memory {key} default 0"
        ),
        Some(_) => format!("change the default of {key}, or have another rule write it first"),
    };
    findings.add("never-written", rule.at, message).rule(id).help(help);
}
