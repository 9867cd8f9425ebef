//! Rule names and line ids that the base uses too.

use super::{Context, Findings, quoted};
use crate::model::Model;
use ahash::AHashSet;
use sayso_kernel::format::Tables;
use sayso_kernel::identity::{of_inline_group, of_name};

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let (model, Some(base)) = (context.model, context.base) else { return };
    let replaced = model.rules.iter().filter(|rule| rule.replaces).map(|rule| &rule.name);
    let retired = replaced.chain(model.disabled.iter().map(|it| &it.rule));
    let retired: AHashSet<_> = retired.map(|name| of_name(name)).collect();

    for (id, rule) in model.rules.iter().enumerate() {
        let (identity, name) = (of_name(&rule.name), quoted(&rule.name));
        if base.find_rule(identity).is_some() && !retired.contains(&identity) {
            let message = format!(
                "the base has a rule called {name} too, so both compete, and share their once and cooldown"
            );
            findings
                .add("repeated-name", rule.at, message)
                .help("rename this one; or, to take the other's place, write \"replace rule\" in a .say file")
                .rule(id);
        }
    }
    lines(model, base, &retired, findings);
}

/// A rule that takes another's place may keep the ids of that one's lines.
fn lines(model: &Model, base: &Tables<'_>, retired: &AHashSet<u64>, findings: &mut Findings<'_>) {
    let groups = retired.iter().filter_map(|&rule| base.find_group(of_inline_group(rule)));
    let free: AHashSet<_> =
        groups.flat_map(|group| base.lines.groups[group as usize].lines.range()).collect();
    for line in model.groups.iter().flat_map(|group| &group.lines).filter(|it| it.has_own_id) {
        if base.find_line(of_name(&line.name)).is_some_and(|at| !free.contains(&(at as usize))) {
            let name = quoted(&line.name);
            let message = format!(
                "the base has a line with the id {name} too, so the id alone does not say which to play"
            );
            findings
                .add("repeated-name", line.at, message)
                .help("give each line its own id")
                .about(name);
        }
    }
}
