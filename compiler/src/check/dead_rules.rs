//! Rules that can never match or never win, and rules that repeat one another.

use super::logic::{Bounds, Constraints};
use super::rivals::Rivals;
use super::{Context, Findings, quoted};
use crate::emit::fingerprint;
use crate::model::{CriterionId, Model, Rule, Score};
use crate::survey::{RuleId, describe_with_name};
use ahash::AHashMap;
use sayso_kernel::criteria::round;
use sayso_kernel::identity::of_name;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let fingerprints = fingerprint::of_criteria(context.model);
    let mut rivals = Rivals::new(context, &fingerprints);
    for (id, rule) in context.rules() {
        match why_it_never_matches(context, rule) {
            Err(reason) => {
                let message = format!("rule {} can never match: {reason}", quoted(&rule.name));
                findings.add("never-matches", rule.at, message).rule(id);
            }
            Ok(known) => {
                if let Some(rival) = rivals.always_outscoring(id, &known) {
                    never_wins(context.model, id, rival, findings);
                }
            }
        }
    }
    duplicates(context, &fingerprints, findings);
}

pub fn why_it_never_matches<'l>(
    context: &'l Context<'_>,
    rule: &Rule,
) -> Result<Constraints<'l>, String> {
    let Context { model, logic, .. } = context;
    let describe = |&id: &CriterionId| describe_with_name(model, id);
    let known = logic.constraints(rule).map_err(|tests| match &tests[..] {
        [test] => format!("nothing passes {}", describe(test)),
        [a, b] => format!("it needs both {} and {}", describe(a), describe(b)),
        _ => {
            format!("it needs all of {}", tests.iter().map(describe).collect::<Vec<_>>().join(", "))
        }
    })?;
    let mut required = rule.criteria.iter().filter(|&&id| model.criteria[id].required);
    if let Some(id) = required.find(|&&id| !logic.evaluation(id, &known).can_pass) {
        return Err(match logic.evaluation(*id, &Constraints::default()).can_pass {
            true => format!("its other criteria rule out {}", describe(id)),
            false => format!("nothing passes {}", describe(id)),
        });
    }
    if round(logic.scores(rule, &known).sum::<Bounds>().high) < Score::LOWEST_WINNING {
        return Err("its criteria never score above 0".into());
    }
    if rule.chance == Some(0) {
        return Err("its chance is 0%".into());
    }
    Ok(known)
}

fn never_wins(model: &Model, id: RuleId, rival: RuleId, findings: &mut Findings<'_>) {
    let (rule, rival) = (&model.rules[id], &model.rules[rival]);
    let message = format!(
        "rule {} can never win: whenever it matches, {} matches too and scores more",
        quoted(&rule.name),
        quoted(&rival.name)
    );
    let help = format!(
        "{} is at {}; give it a criterion that this rule lacks, or change a weight",
        quoted(&rival.name),
        super::location(model, rival.at)
    );
    findings.add("never-wins", rule.at, message).rule(id).help(help);
}

fn duplicates(context: &Context<'_>, fingerprints: &[u64], findings: &mut Findings<'_>) {
    let model = context.model;
    let groups: Vec<_> = model
        .groups
        .iter()
        .map(|group| {
            let lines =
                group.lines.iter().map(|l| of_name(if l.has_own_id { &l.text } else { &l.name }));
            let is_known_by_name =
                group.imported || group.lines.iter().any(|l| l.has_own_id && l.text.is_empty());
            if is_known_by_name { of_name(&group.name) } else { fingerprint::of_unordered(lines) }
        })
        .collect();
    let (mut by_criteria, mut by_lines) = (AHashMap::new(), AHashMap::new());
    for (id, rule) in context.rules() {
        let criteria = fingerprint::of_unordered(rule.criteria.iter().map(|&at| fingerprints[at]));
        let criteria = (criteria, rule.forced_score);
        let lines = fingerprint::of_unordered(rule.groups.iter().map(|&at| groups[at]));
        let other = |first: RuleId| {
            let first = &model.rules[first];
            format!("{} at {}", quoted(&first.name), super::location(model, first.at))
        };
        let name = quoted(&rule.name);
        let same_criteria = *by_criteria.entry(criteria).or_insert(id);
        let same_lines = *by_lines.entry((criteria, lines)).or_insert(id);
        if same_lines != id {
            let message =
                format!("rule {name} has the same criteria and lines as {}", other(same_lines));
            findings.add("duplicate-rule", rule.at, message).rule(id);
        } else if same_criteria != id {
            let message = format!("rule {name} has the same criteria as {}", other(same_criteria));
            let help = "the two always tie, and one is picked at random";
            findings.add("same-criteria", rule.at, message).rule(id).help(help);
        }
    }
}
