//! Behaviours that are never chosen or never end, and clips that nothing plays.
//!
//! Cycles, missing defaults and unknown roles are errors, found while they are read.

use super::{Context, Findings, dead_rules, poses, quoted};
use crate::behaviour::{Repertoire, Site};
use ahash::AHashSet;
use sayso_agents::stage::format::{
    Afterwards, Behaviour, FOREVER, Kind, Name, RULE_PREFIX, Strategy,
};

pub fn check(context: &Context<'_>, all: &Repertoire, findings: &mut Findings<'_>) {
    for rule in context.model.rules.iter().filter(|rule| rule.generated) {
        if let Some(name) = rule.name.strip_prefix(RULE_PREFIX)
            && let Err(why) = dead_rules::why_it_never_matches(context, rule)
        {
            let message = format!("the behaviour {} can never be chosen: {why}", quoted(name));
            findings.add("never-matches", rule.at, message).about(&rule.name);
        }
    }
    // What has an error is left out, so the rest would be blamed wrongly.
    if context.may_lack_parts {
        return;
    }
    let mut budget = poses::Budget::default();
    for strategy in &all.book.strategies {
        poses::check(context.model, all, strategy, &mut budget, findings);
        endless(context, all, strategy, findings);
    }
    unused(context, all, findings);
}

fn endless(
    context: &Context<'_>,
    all: &Repertoire,
    strategy: &Strategy,
    findings: &mut Findings<'_>,
) {
    for (at, block) in strategy.blocks.iter().enumerate() {
        let can_end = |role: &Name| {
            let ends = |other: &Behaviour, is_branch: bool| {
                let halt =
                    other.track(role).filter(|_| is_branch).map(|track| &other.actions[track].kind);
                other.is_outro
                    || matches!(halt, Some(Kind::Halt { afterwards: Afterwards::Drop, .. }))
            };
            strategy.blocks.iter().enumerate().any(|(other, it)| {
                let is_open = match it.is_branch() {
                    true => block.locks >> other & 1 == 0,
                    false => {
                        other != at
                            && (strategy.before(other) >> at | strategy.before(at) >> other) & 1
                                == 0
                    }
                };
                is_open
                    && all.category(&it.category).any(|behaviour| ends(behaviour, it.is_branch()))
            })
        };
        for behaviour in all.category(&block.category) {
            for (position, action) in behaviour.actions.iter().enumerate() {
                if matches!(action.kind, Kind::Play { times: FOREVER, .. })
                    && (behaviour.is_outro || !can_end(behaviour.role_of(action)))
                    && let Some(place) =
                        Site::Action(&behaviour.name, position).place(context.model)
                {
                    let [clip, block, strategy] =
                        [&action.label, &block.name, &strategy.name].map(|it| quoted(it));
                    let message = format!(
                        "{clip} plays forever and nothing in {strategy} can end it, so {block} never finishes"
                    );
                    let help = "give it a number of times, or add a branch that has \"halt then drop\" or is an outro";
                    findings
                        .add("never-ends", place, message)
                        .about(format!("{strategy} {block} {clip}"))
                        .help(help);
                }
            }
        }
    }
}

fn unused(context: &Context<'_>, all: &Repertoire, findings: &mut Findings<'_>) {
    let book = &all.book;
    let categories: AHashSet<_> =
        book.strategies.iter().flat_map(|it| &it.blocks).map(|it| it.category.id()).collect();
    let actions = book.behaviours.iter().flat_map(|it| &it.actions);
    let played: AHashSet<_> = actions.flat_map(|it| it.clips()).map(|it| it.name.id()).collect();
    let mut report = |code, site: Site<'_>, name: &Name, message: &str| {
        if let Some(place) = site.place(context.model) {
            findings.add(code, place, format!("{message} {}", quoted(name))).about(&**name);
        }
    };
    for it in
        book.behaviours.iter().filter(|it| it.is_default() && !categories.contains(&it.name.id()))
    {
        report(
            "unused-behaviour",
            Site::Behaviour(&it.name),
            &it.name,
            "no strategy uses the behaviour",
        );
    }
    for (it, _) in book.clips.iter().filter(|it| !played.contains(&it.0.name.id())) {
        report("unused-clip", Site::Clip(&it.name), &it.name, "no behaviour plays the clip");
    }
}
