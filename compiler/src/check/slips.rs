//! Slips in one line that builds all the same.

use super::{Context, Findings};

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    for (group, facts) in context.model.groups.iter().zip(&context.survey.groups) {
        for line in &group.lines {
            for field in &line.options_as_fields {
                let finding = findings.add("option-as-field", field.at, field.message());
                let subject = format!("{} {}", line.name, field.name);
                finding.about(subject).rule(facts.first_rule).help(&field.help);
            }
        }
    }
}
