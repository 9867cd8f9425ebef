//! Weights that were meant to make a line rare or common, in a group that says each once a round.

use super::{Context, Findings, quoted};
use crate::model::{Group, Language, Line, Score};

/// A line that is this many times lighter than another was meant to be rare, not just to come late.
const RARE: i64 = 4;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    for (group, facts) in context.model.groups.iter().zip(&context.survey.groups) {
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

fn advice(language: Language, group: &Group, weight: i64, other: i64) -> String {
    let repeats = if language == Language::Txt { "permitrepeats" } else { "permit repeats" };
    if group.sequential {
        return format!("weight does nothing here; write \"{repeats}\" in place of \"sequential\"");
    }
    let odds = match weight < other {
        true => {
            let percent = (weight * 100 / other).max(weight.min(1));
            format!("write \"odds {percent}\" in its place, or ")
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
