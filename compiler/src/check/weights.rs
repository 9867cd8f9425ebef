//! Weights that were meant to make a line rare or common, in a group that says each once a round.

use super::{Context, Findings, quoted};
use crate::model::{Group, Language, Line, Score};
use crate::survey::RuleId;

/// A line that is this many times lighter than another was meant to be rare, not just to come late.
const RARE: i64 = 4;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    for (group, facts) in context.model.groups.iter().zip(&context.survey.groups) {
        facts.first_rule.into_iter().for_each(|rule| check_rare(group, rule, findings));
        let Some(rule) = facts.first_rule.filter(|_| deals_rounds(group)) else { continue };
        let lines = || group.lines.iter().filter(|line| goes_by_weight(line));
        let (Some(lightest), Some(heaviest)) =
            (lines().min_by_key(|it| weight(it)), lines().rev().max_by_key(|it| weight(it)))
        else {
            continue;
        };
        if weight(lightest) == weight(heaviest) {
            continue;
        }
        let is_rare = |line: &Line| weight(line) * RARE <= weight(heaviest);
        let is_weighted = |line: &&Line| line.options.weight.is_some();
        let mut faulty: Vec<_> = lines().filter(is_weighted).filter(|it| is_rare(it)).collect();
        // One heavy line among plain ones may be there to open most rounds.
        let code = if faulty.is_empty() { "uneven-weights" } else { "not-rare" };
        if faulty.is_empty() {
            faulty.extend([lightest, heaviest].into_iter().find(is_weighted));
        }
        for line in faulty {
            let other = if weight(line) < weight(heaviest) { heaviest } else { lightest };
            let (name, written) = (quoted(&line.name), Score::from_thousandths(weight(line)));
            let message = format!(
                "the line {name} has weight {written}, but comes up once in each round, as {} does",
                quoted(&other.name),
            );
            let help = advice(context.language(line.at), group, weight(line), weight(other));
            let finding = findings.add(code, line.at, message);
            finding.about(format!("{} {name}", group.name)).rule(rule).help(help);
        }
    }
}

/// `rare` needs other lines to be heard in its place.
fn check_rare(group: &Group, rule: RuleId, findings: &mut Findings<'_>) {
    let Some(line) = group.lines.iter().find(|line| line.options.rare) else { return };
    let (harm, help) = if group.sequential {
        (
            "comes up in its turn",
            "a sequential group has no rare lines; move it out, or drop \"sequential\"",
        )
    } else if group.lines.iter().all(|line| line.options.rare) {
        (
            "has no other line beside it, so the rest of the time nothing is said",
            "to make a whole rule rare, so that another answers in its place, write \"chance 5%\" in it",
        )
    } else if group.no_repeat {
        (
            "outlasts the group's one round, after which its rule wins and mostly says nothing",
            "give it a rule of its own, with \"chance 5%\" and \"once\"",
        )
    } else {
        return;
    };
    let name = quoted(&line.name);
    let finding = findings.add("not-rare", line.at, format!("the rare line {name} {harm}"));
    finding.about(format!("{} {name}", group.name)).rule(rule).help(help);
}

fn advice(language: Language, group: &Group, weight: i64, other: i64) -> String {
    let repeats = if language == Language::Txt { "permitrepeats" } else { "permit repeats" };
    if group.sequential {
        return format!("weight does nothing here; write \"{repeats}\" in place of \"sequential\"");
    }
    let odds = match weight < other {
        true => {
            let percent = (weight * 100 / other).max(weight.min(1));
            let is_plain = language != Language::Txt && percent > 0;
            let option =
                if is_plain { format!("rare {percent}%") } else { format!("odds {percent}") };
            format!("write \"{option}\" in its place, or ")
        }
        false => String::new(),
    };
    format!("weight only orders a round; {odds}give the group \"{repeats}\"")
}

/// With only one round, the order is all that a weight could be meant for.
fn deals_rounds(group: &Group) -> bool {
    group.sequential || !group.permit_repeats && !group.no_repeat
}

fn goes_by_weight(line: &Line) -> bool {
    !line.options.first && !line.options.last && line.options.odds.is_none_or(|odds| odds >= 100)
}

fn weight(line: &Line) -> i64 {
    line.options.weight.unwrap_or(Score::ONE).thousandths()
}
