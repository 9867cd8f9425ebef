//! Whether a line may be said now, given who else is talking. It changes nothing.

use crate::agenda::{Job, Task};
use crate::choose::Answer;
use crate::clock::Time;
use crate::mounts::{Mounts, Spot};
use crate::playback::ActiveLine;
use crate::precedence::{Cause, Guard, Precedence};
use crate::speakers::SpeakerRecord;
use crate::state::{Context, State};
use sayso_kernel::Word;
use sayso_kernel::format::{self, Policy, PolicyFlags, WhenBusy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    /// Speak, replacing the speaker's own line but leaving others to talk on.
    Speak,
    /// Cut off whoever is in the way, and speak.
    Interrupt,
    Wait(Time),
    Drop,
}

/// Decides on a request that has `answer`, or that meets silence for now.
#[inline]
pub(crate) fn decide(
    context: &Context<'_>,
    answer: Option<&Answer>,
    cause: &Cause,
) -> (Decision, Precedence) {
    let (state, rule) = (context.state, answer.map(|answer| answer.rule));
    let (Some(speaker), Some(concept)) = (speaker_of(context, answer), context.concept) else {
        return (Decision::Drop, cause.precedence);
    };
    let policy = policy(&state.mounts, rule, concept);
    let has_priority = policy.flags.has(PolicyFlags::PRIORITY);
    let priority = if has_priority { policy.priority } else { cause.precedence.priority };
    let guard = match policy.guard {
        format::Guard::WAIT => Some(Guard::Wait(policy.guard_wait_limit.get())),
        format::Guard::IGNORE => Some(Guard::Ignore),
        _ => None,
    };
    let beat = rule.filter(|&rule| state.mounts.is_beat(rule) && !cause.is_reaction);
    let when_busy = match (policy.when_busy, beat) {
        (WhenBusy::WAIT, _) => Decision::Wait(policy.wait_limit.get()),
        (WhenBusy::DROP, _) => Decision::Drop,
        (WhenBusy::INTERRUPT, _) => Decision::Interrupt,
        (_, Some(beat)) => Decision::Wait(state.mounts.rule_options(beat).lapse.get()),
        _ if has_priority || cause.is_reaction => Decision::Interrupt,
        _ => Decision::Speak,
    };
    let outranks = |line: &ActiveLine| {
        line.precedence.priority > priority && line.utterance.ticket != cause.issuer
    };
    let blocking = || blocking_lines(state, speaker, cause);
    let decision = match (guard_over(state, speaker, cause), when_busy) {
        (Some(Guard::Ignore), _) => Decision::Drop,
        (Some(Guard::Wait(limit)), _) => Decision::Wait(limit),
        (None, Decision::Speak) if state.playback.get(speaker.slot).is_some_and(outranks) => {
            Decision::Drop
        }
        (None, Decision::Speak) => Decision::Speak,
        (None, Decision::Interrupt) if blocking().any(outranks) => Decision::Drop,
        (None, _) if blocking().next().is_none() => Decision::Speak,
        (None, when_busy) => when_busy,
    };
    (decision, Precedence { priority, guard, ..cause.precedence })
}

/// Who would speak: in a beat, perhaps not who was asked.
#[inline]
pub(crate) fn speaker_of<'a>(
    context: &Context<'a>,
    answer: Option<&Answer>,
) -> Option<&'a SpeakerRecord> {
    answer.map(|answer| context.state.speakers.at(answer.slot)).or(context.speaker)
}

/// What a rule declares, or failing that its concept. With no rule, only the concept's.
#[inline]
fn policy(mounts: &Mounts, rule: Option<Spot>, concept: Word) -> Policy {
    let mut policy = rule.map_or_else(Policy::default, |rule| mounts.rule_options(rule).policy);
    if let Some((_, format::Concept { policy: shared, .. })) = mounts.concept(concept) {
        if !policy.flags.has(PolicyFlags::PRIORITY) {
            (policy.flags, policy.priority) = (shared.flags, shared.priority);
        }
        if policy.when_busy == WhenBusy::UNDECLARED {
            (policy.when_busy, policy.wait_limit) = (shared.when_busy, shared.wait_limit);
        }
        if policy.guard == format::Guard::UNDECLARED {
            (policy.guard, policy.guard_wait_limit) = (shared.guard, shared.guard_wait_limit);
        }
    }
    policy
}

/// Whether the line in the slot `other` stands in the way of `speaker`.
pub(crate) fn blocks(state: &State, other: u32, speaker: &SpeakerRecord, cause: &Cause) -> bool {
    let Some(line) = state.playback.get(other) else { return false };
    let is_own = other == speaker.slot;
    // Those who are startled together do not wait for each other.
    let reacts_too = cause.is_reaction && line.is_reaction && !is_own;
    line.utterance.ticket != cause.issuer
        && !reacts_too
        && (is_own || state.hears(state.speakers.at(other), speaker))
}

pub(crate) fn blocking_lines<'a>(
    state: &'a State,
    speaker: &SpeakerRecord,
    cause: &Cause,
) -> impl Iterator<Item = &'a ActiveLine> {
    let lines = state.playback.lines();
    lines.filter(|&(other, _)| blocks(state, other, speaker, cause)).map(|(_, line)| line)
}

/// The strictest guard over `speaker`. One lasts until its line's followups have been asked,
/// and lets those through.
fn guard_over(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Guard> {
    if !state.playback.guards_in_use() || cause.precedence.guard.is_some() {
        return None;
    }
    let between_lines = state.agenda.tasks().iter().filter_map(|task| {
        let Job::Followup { precedence, .. } = task.job else { return None };
        precedence.guard.filter(|_| state.is_near(task.speaker, speaker))
    });
    blocking_lines(state, speaker, cause)
        .filter_map(|line| line.precedence.guard)
        .chain(between_lines)
        .max()
}

/// The position of the most urgent waiting request, of a priority above `above`, that nothing blocks.
pub(crate) fn next_in_turn(state: &State, above: Option<i32>) -> Option<usize> {
    let ready = state.agenda.tasks().iter().enumerate().filter_map(|(position, task)| {
        let Job::Waiting { precedence, is_reaction, .. } = task.job else { return None };
        let speaker = state.speakers.get(task.speaker).ok()?;
        let cause = Cause { precedence, is_reaction, ..Cause::default() };
        let is_ready = Some(precedence.priority) > above
            && blocking_lines(state, speaker, &cause).next().is_none()
            && guard_over(state, speaker, &cause).is_none();
        is_ready.then_some((core::cmp::Reverse(precedence.priority), position))
    });
    ready.min().map(|(_, position)| position)
}

/// The position of an interrupted beat around which all is quiet, with no reply or reaction to come.
pub(crate) fn next_to_resume(state: &State) -> Option<usize> {
    let is_settled = |speaker: &SpeakerRecord| {
        let is_coming = |task: &Task| {
            matches!(task.job, Job::Followup { .. } | Job::Stimulus { .. })
                && state.is_near(task.speaker, speaker)
        };
        blocking_lines(state, speaker, &Cause::default()).next().is_none()
            && !state.agenda.tasks().iter().any(is_coming)
    };
    let mut beats = state.agenda.interrupted_beats();
    beats
        .find(|(_, task)| state.speakers.get(task.speaker).is_ok_and(is_settled))
        .map(|(position, _)| position)
}
