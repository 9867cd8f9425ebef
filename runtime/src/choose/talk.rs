//! Whether talk that keeps its place may go on.

use super::rule::game_rejection;
use crate::agenda::{Job, KeptPhase, Talk};
use crate::marks::Mark;
use crate::mounts::Rule;
use crate::state::{Context, State};
use sayso_kernel::format::{Opener, TestKind, Write};
use sayso_kernel::identity::of_name;
use sayso_kernel::{Value, Word};

/// The rule that opened it, while that is mounted.
pub(crate) fn opening_rule(state: &State, talk: Talk) -> Option<Rule<'_>> {
    let spot = state.mounts.find_rule(of_name(state.names.word_name(talk.rule)))?;
    Some(Rule::new(&state.mounts, spot))
}

/// The write that makes a rule `once` for each value of a fact, and the mark that it leaves.
pub(crate) fn once_for_value(context: &Context<'_>, rule: Rule<'_>) -> Option<(Mark, Value)> {
    let writes = rule.record.writes.of(rule.mounted.tables().rules.writes).iter();
    let mark = |write: &Write| context.mark_of(rule.mounted.matcher(), write.key);
    let mut marks = writes.filter(|it| it.expiry.get() == 0).filter_map(mark);
    marks.find(|it| matches!(it.0, Mark::Keyed { spends: true, .. }))
}

/// Which of the `wanted` criteria of a rule pass for the speaker, with no event.
fn passing(context: &Context<'_>, rule: Rule<'_>, wanted: u32) -> u32 {
    let rules = &rule.mounted.tables().rules;
    let passes = |&(bit, &position): &(usize, &u32)| {
        let criterion = &rules.criteria[position as usize];
        wanted >> bit & 1 == 1
            && match criterion.kind() {
                TestKind::Game => game_rejection(context, rule.mounted, criterion).is_none(),
                _ => context.passes(rule.mounted.matcher(), position),
            }
    };
    let criteria = rule.record.criteria.of(rules.lists).iter().take(Opener::CRITERIA);
    criteria.enumerate().filter(passes).fold(0, |bits, (bit, _)| bits | 1 << bit)
}

/// The talk that `rule` opens, if it keeps its place. It cannot wait on what only the event says.
#[inline(never)]
pub(crate) fn open(context: &Context<'_>, rule: Rule<'_>) -> Option<Talk> {
    let (state, speaker) = (context.state, context.speaker?);
    let opener = rule.mounted.tables().extensions.opener(rule.spot.position)?;
    let lasting = Context::without_event(state, speaker, context.concept?);
    Some(Talk {
        rule: rule.mounted.matcher().word(opener.name),
        opener: speaker.handle,
        criteria: passing(&lasting, rule, opener.criteria),
        index: once_for_value(context, rule).map_or(Value::MISSING, |it| it.1),
    })
}

/// Whether its criteria hold. `None` if its first rule or speaker is gone.
#[inline(never)]
pub(crate) fn may_go_on(state: &State, talk: Talk, concept: Word) -> Option<bool> {
    let (rule, opener) = (opening_rule(state, talk)?, state.speakers.present(talk.opener).ok()?);
    // A patch may have left the rule with other criteria.
    let now = rule.mounted.tables().extensions.opener(rule.spot.position);
    let wanted = talk.criteria & now.map_or(0, |it| it.criteria);
    Some(passing(&Context::without_event(state, opener, concept), rule, wanted) == wanted)
}

/// Whether talk that `rule` opened waits to go on, where the query's speaker would hear it.
pub(super) fn is_waiting(context: &Context<'_>, rule: Rule<'_>) -> bool {
    let (state, Some(speaker)) = (context.state, context.speaker) else { return false };
    let opener = rule.mounted.tables().extensions.opener(rule.spot.position);
    let name = opener.map(|it| rule.mounted.matcher().word(it.name));
    state.any_task_near(speaker, &mut |id| {
        let task = state.agenda.get(id);
        matches!(task.job, Job::Kept(kept) if kept.phase != KeptPhase::Speaking)
            && Talk::among(&task.facts).map(|it| it.rule) == name
            && state.is_near(task.speaker, speaker)
    })
}
