//! Which behaviour fills a block: one query of the kernel.

use super::choice::Choice;
use super::draw::Dice;
use super::format::RULE_PREFIX;
use super::repertoire::Candidate;
use super::schedule::View;
use super::shared::Shared;
use super::speech::{Facts, speaker};
use super::state::{Frame, Performance, slot_of};
use alloc::vec::Vec;
use sayso::library::fallible::{Grow, display, string};
use sayso::{Error, Fact, Query, RuleReport, Runtime, Score, Value};

/// A frame with no steps yet, unless nothing of the block's category is mounted.
///
/// The query is that of the first track of the default whose participant is still there.
pub(super) fn fill(
    view: View<'_>,
    block: usize,
    event: &[Fact],
    dice: Dice,
    runtime: &mut Runtime,
    shared: &mut Shared,
) -> Option<Frame> {
    let candidates = view.repertoire.candidates(&view.strategy.blocks[block].category);
    let default = candidates.iter().find(|it| it.is_default)?;
    let mut roles = view.repertoire.behaviour(default.edition).tracks.iter();
    let lead = roles.find_map(|role| speaker(view, view.player(role)?, runtime));
    let mut cast = Facts::of_cast(view, runtime);
    cast.add(runtime, "who", lead.map(Value::from));
    let layers = [event, cast.as_slice()];
    let mut query = Query::new(&layers).concept(default.concept);
    query.speaker = lead;

    let mut best: Option<((Score, u64), &Candidate)> = None;
    shared.note(runtime.find_all(&query, |rule, score| {
        let found =
            candidates.binary_search_by_key(&rule.id(), |it| it.rule).map(|at| &candidates[at]);
        let rank = (score, dice.of(rule.id()).0);
        if let Ok(it) = found
            && !it.is_default
            && it.database == rule.database().checksum()
            && best.is_none_or(|(best, _)| rank > best)
        {
            best = Some((rank, it));
        }
    }));
    let behaviour = best.map_or(default, |(_, it)| it).edition;
    let frame =
        Frame { block: block as u32, behaviour, began: runtime.now(), dice, steps: Vec::new() };
    if let Some(choices) = &mut shared.choices {
        let kept = explain(view, &frame, candidates, &query, runtime).and_then(|new| {
            let (this, slot) = (new.performance, slot_of(new.performance.0));
            let is_older = |it: &Choice| it.performance != this || it.block == new.block;
            choices.retain(|it| slot_of(it.performance.0) != slot || !is_older(it));
            Ok(choices.try_push(new)?)
        });
        shared.note(kept);
    }
    Some(frame)
}

fn explain(
    view: View<'_>,
    frame: &Frame,
    candidates: &[Candidate],
    query: &Query<'_>,
    runtime: &Runtime,
) -> Result<Choice, Error> {
    let (moment, mut specialisations) = (runtime.bare_moment(query)?, Vec::new());
    for candidate in candidates.iter().filter(|it| !it.is_default) {
        let name = &view.repertoire.behaviour(candidate.edition).name;
        // Of namesakes, that of the latest database counts.
        let reports = moment.try_explain_rule(&display(&format_args!("{RULE_PREFIX}{name}"))?)?;
        let database =
            runtime.mounts().map(|it| it.1).find(|it| it.checksum() == candidate.database);
        let is_its = |it: &RuleReport| database.is_some_and(|its| its.name() == it.database);
        if let Some(mut report) = reports.into_iter().find(is_its) {
            report.name = string(name)?;
            specialisations.try_push(report)?;
        }
    }
    specialisations.sort_unstable_by(|a: &RuleReport, b| a.name.cmp(&b.name));
    Ok(Choice {
        performance: Performance(view.run.id),
        time: runtime.now(),
        block: string(&view.strategy.blocks[frame.block as usize].name)?,
        behaviour: string(&view.repertoire.behaviour(frame.behaviour).name)?,
        specialisations,
    })
}
