//! Slips in one line that builds all the same.

use super::{Context, Findings, quoted};
use crate::model::Language;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    for (group, facts) in context.model.groups.iter().zip(&context.survey.groups) {
        for line in &group.lines {
            for field in &line.options_as_fields {
                let finding = findings.add("option-as-field", field.at, field.message());
                let subject = format!("{} {}", line.name, field.name);
                finding.about(subject).rule(facts.first_rule).help(&field.help);
            }
            if let Some(mark) = broken_mark(&line.text)
                && context.language(line.at) != Language::Txt
            {
                let (name, mark) = (quoted(&line.name), quoted(mark));
                let message =
                    format!("the line {name} has {mark} in its text, which marks nothing");
                let finding = findings.add("broken-mark", line.at, message);
                finding.about(&line.name).rule(facts.first_rule).help(
                    "a beat's point of no return is written [!]; anything else is shown to the player",
                );
            }
        }
    }
}

/// What is left of a `[!]`. Brackets that pair up around words, as in `[Gasp!]`, are the writer's.
fn broken_mark(text: &str) -> Option<&str> {
    let mut open = Vec::new();
    for (at, bracket) in text.match_indices(['[', ']']) {
        if bracket == "[" {
            open.push(at);
            continue;
        }
        match open.pop().map(|start| &text[start..=at]) {
            Some(pair) if pair != "[!]" && pair[1..pair.len() - 1].trim() == "!" => {
                return Some(pair);
            }
            None if text[..at].ends_with('!') => return Some("!]"),
            _ => {}
        }
    }
    open.iter().any(|&start| text[start..].starts_with("[!")).then_some("[!")
}
