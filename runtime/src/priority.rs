//! Whether a line may be said now, given who else is talking. It changes nothing.

use crate::agenda::{ActiveBeat, BeatPhase, Claim, Job, Task};
use crate::choose::Answer;
use crate::clock::Time;
use crate::mounts::Rule;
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
    /// Be asked again once more urgent requests have had their turn, in so long at most.
    Hold(Time),
    Drop,
}

/// What a beat does about its next line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NextLine {
    /// Speak, replacing any line of that speaker's.
    Speak,
    Pause,
    BeInterrupted,
}

/// Decides on a request that has `answer`, or that meets silence for now.
#[inline(always)]
pub(crate) fn decide(
    context: &Context<'_>,
    answer: Option<&Answer<'_>>,
    cause: &Cause,
) -> (Decision, Precedence) {
    let (Some(speaker), Some(concept)) = (speaker_of(context, answer), context.concept) else {
        return (Decision::Drop, cause.precedence);
    };
    let state = context.state;
    let (when_busy, precedence) = terms(state, answer.map(|answer| &answer.rule), concept, cause);
    let priority = precedence.priority;
    let replaced =
        state.playback.get(speaker.slot).filter(|_| !answer.is_some_and(Answer::is_passing));
    let decision = match (guard_over(state, speaker, cause), when_busy) {
        (Some(guard), _) => submit_to(guard),
        (None, Decision::Speak) if replaced.is_some_and(|it| outranks(it, priority, cause)) => {
            Decision::Drop
        }
        (None, Decision::Speak) => Decision::Speak,
        (None, _) => contend(state, speaker, cause, when_busy, priority),
    };
    let may_defer = cause.issuer != 0
        || cause.precedence.guard.is_some()
        || state.agenda.may_have_claims_above(priority);
    if may_defer && matches!(decision, Decision::Speak | Decision::Interrupt) && !state.is_format_1
    {
        return (
            defer(state, speaker, cause, replaced, [decision, when_busy], priority),
            precedence,
        );
    }
    (decision, precedence)
}

/// What a request does if someone is talking, and its precedence. What its rule does not declare,
/// it takes from its concept.
#[inline(always)]
fn terms(
    state: &State,
    rule: Option<&Rule<'_>>,
    concept: Word,
    cause: &Cause,
) -> (Decision, Precedence) {
    let own = rule.map(|rule| &rule.options.policy);
    let shared = state.mounts.concept(concept).map(|(_, concept)| &concept.policy);
    let declares_nothing = own.is_none_or(Policy::is_empty) && shared.is_none();
    if declares_nothing && !cause.is_reaction && !rule.is_some_and(|rule| rule.is_beat()) {
        return (Decision::Speak, Precedence { guard: None, ..cause.precedence });
    }
    declared_terms(state, rule, shared, cause)
}

#[inline(never)]
fn declared_terms(
    state: &State,
    rule: Option<&Rule<'_>>,
    shared: Option<&Policy>,
    cause: &Cause,
) -> (Decision, Precedence) {
    let own = rule.map(|rule| &rule.options.policy);
    let declaring =
        |declares: fn(&&Policy) -> bool| own.filter(declares).or(shared.filter(declares));
    let priority = declaring(|it| it.flags.has(PolicyFlags::PRIORITY)).map(|it| it.priority);
    let guard = declaring(|it| it.guard != format::Guard::UNDECLARED).map(|it| match it.guard {
        format::Guard::WAIT => Guard::Wait(it.guard_wait_limit.get()),
        _ => Guard::Ignore,
    });
    let beat = rule.filter(|rule| rule.is_beat() && (cause.resumes || !cause.is_reaction));
    let when_busy = match (declaring(|it| it.when_busy != WhenBusy::UNDECLARED), beat) {
        (Some(it), _) if it.when_busy == WhenBusy::WAIT => Decision::Wait(it.wait_limit.get()),
        (Some(it), _) if it.when_busy == WhenBusy::DROP => Decision::Drop,
        (_, Some(beat)) if cause.resumes => Decision::Wait(beat.options.lapse.get()),
        (Some(_), _) => Decision::Interrupt,
        (_, Some(beat)) if priority.is_none() || state.is_format_1 => {
            Decision::Wait(beat.options.lapse.get())
        }
        _ if priority.is_some() || cause.is_reaction => Decision::Interrupt,
        _ => Decision::Speak,
    };
    let priority = priority.unwrap_or(cause.precedence.priority);
    (when_busy, Precedence { priority, guard, ..cause.precedence })
}

#[inline(always)]
fn outranks(line: &ActiveLine, priority: i32, cause: &Cause) -> bool {
    line.precedence.priority > priority && line.utterance.ticket != cause.issuer
}

/// Decides on a request that does not talk over others.
#[inline(never)]
fn contend(
    state: &State,
    speaker: &SpeakerRecord,
    cause: &Cause,
    when_busy: Decision,
    priority: i32,
) -> Decision {
    let blocking = || blocking_lines(state, speaker, cause);
    match when_busy {
        Decision::Interrupt if blocking().any(|it| outranks(it, priority, cause)) => Decision::Drop,
        _ if blocking().next().is_none() => Decision::Speak,
        _ => when_busy,
    }
}

/// Whether a request that could be spoken must still give way: to a guarded line, to the line that
/// issued it, or to a more urgent request that is waiting.
#[inline(never)]
fn defer(
    state: &State,
    speaker: &SpeakerRecord,
    cause: &Cause,
    replaced: Option<&ActiveLine>,
    [decision, when_busy]: [Decision; 2],
    priority: i32,
) -> Decision {
    let blocking = || blocking_lines(state, speaker, cause);
    let give_way =
        |otherwise| if let Decision::Wait(_) = when_busy { when_busy } else { otherwise };
    let is_unfinished = |line: &&ActiveLine| line.cue_kind().is_some() || line.in_beat;
    // A guard lets its own followups through, but they must not cut off another guarded line.
    let passed_guard = cause.precedence.guard.is_some();
    let interrupted = (passed_guard && decision == Decision::Interrupt).then(blocking);
    let cut = replaced.into_iter().chain(interrupted.into_iter().flatten());
    let guarded = cut.filter(is_unfinished).filter(|line| line.utterance.ticket != cause.issuer);
    if let Some(guard) = guarded.filter_map(|line| line.precedence.guard).max() {
        submit_to(guard)
    } else if replaced.filter(is_unfinished).is_some_and(|it| it.precedence.priority > priority) {
        // Only the line that issued it can be left here.
        give_way(Decision::Drop)
    } else if let Some(claim) = claim_over(state, speaker, priority, cause) {
        let hold = Decision::Hold(claim.until.saturating_sub(state.clock.now()));
        give_way(if cause.followup.is_some() { hold } else { Decision::Drop })
    } else {
        decision
    }
}

fn submit_to(guard: Guard) -> Decision {
    match guard {
        Guard::Wait(limit) => Decision::Wait(limit),
        Guard::Ignore => Decision::Drop,
    }
}

/// Of the claims above `priority` that a line of `speaker`'s would delay, the one that lasts longest.
pub(crate) fn claim_over(
    state: &State,
    speaker: &SpeakerRecord,
    priority: i32,
    cause: &Cause,
) -> Option<Claim> {
    claims_over(state, speaker, priority, cause)
        .filter(|claim| cause.followup.is_some() || !claim.admits_requests)
        .max_by_key(|claim| claim.until)
}

/// An uninterruptible exchange goes on regardless, as the claims are waiting for it to end.
fn claims_over(
    state: &State,
    speaker: &SpeakerRecord,
    priority: i32,
    cause: &Cause,
) -> impl Iterator<Item = Claim> {
    let applies = state.agenda.may_have_claims_above(priority) && cause.precedence.guard.is_none();
    let tasks = if applies && !state.is_format_1 { state.agenda.tasks() } else { &[] };
    tasks.iter().filter_map(Task::claim).filter(move |claim| {
        claim.priority > priority
            && state.speakers.get(claim.voice).is_ok_and(|it| state.is_near(speaker.handle, it))
    })
}

/// What a beat does when its next line is for the speaker in `slot`.
pub(crate) fn next_line(state: &State, beat: &Precedence, slot: u32) -> NextLine {
    let Some(other) = state.playback.get(slot).map(|line| line.precedence) else {
        return NextLine::Speak;
    };
    match (other.priority < beat.priority, other.guard) {
        _ if state.is_format_1 => NextLine::BeInterrupted,
        (true, None) => NextLine::Speak,
        (true, Some(_)) => NextLine::Pause,
        (false, _) if beat.guard.is_some() => NextLine::Pause,
        (false, _) => NextLine::BeInterrupted,
    }
}

/// Who would speak: in a beat, perhaps not who was asked.
#[inline]
pub(crate) fn speaker_of<'a>(
    context: &Context<'a>,
    answer: Option<&Answer<'a>>,
) -> Option<&'a SpeakerRecord> {
    answer.map(|answer| answer.voice).or(context.speaker)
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
#[inline(always)]
pub(crate) fn guard_over(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Guard> {
    let applies = state.playback.guards_in_use() && cause.precedence.guard.is_none();
    if applies { strictest_guard(state, speaker, cause) } else { None }
}

#[inline(never)]
fn strictest_guard(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Guard> {
    let between_lines = state.agenda.tasks().iter().filter_map(|task| {
        let (Job::Followup { precedence, .. }
        | Job::Beat(ActiveBeat { precedence, phase: BeatPhase::Paused(_), .. })) = task.job
        else {
            return None;
        };
        precedence.guard.filter(|_| state.is_near(task.speaker, speaker))
    });
    blocking_lines(state, speaker, cause)
        .filter_map(|line| line.precedence.guard)
        .chain(between_lines)
        .max()
}

/// The position of the most urgent waiting request, of a priority above `above`, that nothing blocks.
pub(crate) fn next_in_turn(state: &State, mut above: Option<i32>) -> Option<usize> {
    let mut next = None;
    for (position, task) in state.agenda.tasks().iter().enumerate() {
        let Job::Waiting { precedence, is_reaction, voice, is_held, .. } = task.job else {
            continue;
        };
        let voice = voice.and_then(|voice| state.speakers.present(voice).ok());
        let Some(speaker) = voice.or_else(|| state.speakers.get(task.speaker).ok()) else {
            continue;
        };
        let cause = Cause { precedence, is_reaction, ..Cause::default() };
        let is_quiet = || {
            blocking_lines(state, speaker, &cause).next().is_none()
                && guard_over(state, speaker, &cause).is_none()
        };
        if Some(precedence.priority) > above
            && (is_held || is_quiet())
            && claims_over(state, speaker, precedence.priority, &cause).next().is_none()
        {
            (next, above) = (Some(position), Some(precedence.priority));
        }
    }
    next
}

/// The position of a beat that can go on: one that is paused for a speaker who is now free, or an
/// interrupted one around which all is quiet, with no reply or reaction to come.
pub(crate) fn next_to_resume(state: &State) -> Option<usize> {
    let is_settled = |speaker: &SpeakerRecord, priority| {
        let is_coming = |task: &Task| {
            matches!(task.job, Job::Followup { .. } | Job::Stimulus { .. })
                && state.is_near(task.speaker, speaker)
        };
        blocking_lines(state, speaker, &Cause::default()).next().is_none()
            && !state.agenda.tasks().iter().any(is_coming)
            && claims_over(state, speaker, priority, &Cause::default()).next().is_none()
    };
    let can_go_on = |task: &Task| match task.job {
        Job::Beat(ActiveBeat { phase: BeatPhase::Paused(voice), precedence, .. }) => {
            let voice = state.speakers.get(voice);
            !voice.is_ok_and(|it| next_line(state, &precedence, it.slot) == NextLine::Pause)
        }
        Job::Beat(beat) => state
            .speakers
            .get(task.speaker)
            .is_ok_and(|it| is_settled(it, beat.precedence.priority)),
        _ => false,
    };
    state.agenda.interrupted_beats().find(|(_, task)| can_go_on(task)).map(|(position, _)| position)
}
