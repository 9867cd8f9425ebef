//! Whether a line may be said now, given who else is talking. It changes nothing that a save holds.

pub(crate) mod budget;
mod source2;
mod turns;

pub(crate) use turns::{Among, next_in_turn, noise_around};

use crate::agenda::{ActiveBeat, BeatPhase, Claim, Job};
use crate::choose::Answer;
use crate::clock::Time;
use crate::mounts::Rule;
use crate::playback::ActiveLine;
use crate::precedence::{Cause, Guard, Precedence};
use crate::speakers::{Speaker, SpeakerRecord};
use crate::state::{Context, State};
use crate::voices::Voices;
use budget::Bid;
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

impl Decision {
    #[inline(always)]
    pub fn speaks(self) -> bool {
        matches!(self, Self::Speak | Self::Interrupt)
    }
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
    let (decision, when_busy, precedence) = decide_on_turns(context, answer, cause);
    if budget::has_limits(context.state)
        && bid(context, answer, decision, precedence.priority, cause)
            .is_some_and(|bid| budget::admit(context.state, &bid).is_err())
    {
        return (
            if let Decision::Wait(_) = when_busy { when_busy } else { Decision::Drop },
            precedence,
        );
    }
    (decision, precedence)
}

/// The limit on voices that a request waits or is dropped for, if nothing else is in its way.
#[cold]
pub(crate) fn limit_in_the_way(
    context: &Context<'_>,
    answer: Option<&Answer<'_>>,
    cause: &Cause,
) -> Option<(Voices, u32)> {
    let has_limits = budget::has_limits(context.state);
    let (decision, _, precedence) = has_limits.then(|| decide_on_turns(context, answer, cause))?;
    budget::admit(context.state, &bid(context, answer, decision, precedence.priority, cause)?).err()
}

/// As [`decide`] with no limits on voices. It also gives what the request does when busy.
#[inline(always)]
fn decide_on_turns(
    context: &Context<'_>,
    answer: Option<&Answer<'_>>,
    cause: &Cause,
) -> (Decision, Decision, Precedence) {
    let (Some(speaker), Some(concept)) = (speaker_of(context, answer), context.concept) else {
        return (Decision::Drop, Decision::Drop, cause.precedence);
    };
    let state = context.state;
    let (when_busy, precedence) = terms(state, answer.map(|answer| &answer.rule), concept, cause);
    let priority = precedence.priority;
    let replaced =
        state.playback.get(speaker.slot).filter(|_| !answer.is_some_and(Answer::is_passing));
    let mut decision = match (guard_over(state, speaker, cause), when_busy) {
        (Some(guard), _) => submit_to(guard),
        (None, Decision::Speak) if replaced.is_some_and(|it| outranks(it, priority, cause)) => {
            Decision::Drop
        }
        (None, Decision::Speak) => Decision::Speak,
        (None, _) => match answer.filter(|it| source2::governs(it)) {
            Some(answer) => source2::decide(answer, replaced, priority, cause),
            None => contend(state, speaker, cause, when_busy, priority),
        },
    };
    let may_defer = cause.issuer != 0
        || cause.precedence.guard.is_some()
        || state.agenda.may_have_claims_above(priority);
    if may_defer && decision.speaks() && !state.is_format_1 {
        decision = defer(state, speaker, cause, replaced, [decision, when_busy], priority);
    }
    (decision, when_busy, precedence)
}

/// What a request that is otherwise free to speak asks of the budget.
#[inline(never)]
pub(crate) fn bid<'a>(
    context: &Context<'a>,
    answer: Option<&Answer<'a>>,
    decision: Decision,
    priority: i32,
    cause: &'a Cause,
) -> Option<Bid<'a>> {
    let speaker = answer.filter(|it| decision.speaks() && it.needs_a_voice())?.voice;
    let interrupts = decision == Decision::Interrupt;
    Some(Bid { speaker, concept: context.concept?, priority, cause: Some(cause), interrupts })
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
    let mut decision = Decision::Speak;
    each_blocking_line(state, speaker, cause, &mut |line| {
        let is_outranked = when_busy == Decision::Interrupt && outranks(line, priority, cause);
        decision = if is_outranked { Decision::Drop } else { when_busy };
        decision != Decision::Interrupt
    });
    decision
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
    let give_way =
        |otherwise| if let Decision::Wait(_) = when_busy { when_busy } else { otherwise };
    let guard_of = |line: &ActiveLine| {
        line.precedence
            .guard
            .filter(|_| line.is_unfinished() && line.utterance.ticket != cause.issuer)
    };
    let mut guard = replaced.and_then(guard_of);
    // A guard lets its own followups through, but they must not cut off another guarded line.
    if cause.precedence.guard.is_some() && decision == Decision::Interrupt {
        each_blocking_line(state, speaker, cause, &mut |line| {
            guard = guard.max(guard_of(line));
            false
        });
    }
    if let Some(guard) = guard {
        submit_to(guard)
    } else if replaced.is_some_and(|it| it.is_unfinished() && it.precedence.priority > priority) {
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
    let mut longest: Option<(Claim, u64)> = None;
    each_claim_over(state, speaker, priority, cause, &mut |claim, serial| {
        let is_longer = longest.is_none_or(|(it, other)| (claim.until, serial) > (it.until, other));
        if is_longer && (cause.followup.is_some() || !claim.admits_requests) {
            longest = Some((claim, serial));
        }
        false
    });
    longest.map(|(claim, _)| claim)
}

/// Visits each with its task's serial. An uninterruptible exchange goes on regardless, as the claims
/// are waiting for it to end.
#[inline]
fn each_claim_over(
    state: &State,
    speaker: &SpeakerRecord,
    priority: i32,
    cause: &Cause,
    visit: &mut dyn FnMut(Claim, u64) -> bool,
) {
    let applies = state.agenda.may_have_claims_above(priority) && cause.precedence.guard.is_none();
    if applies && !state.is_format_1 {
        state.any_task_near(speaker, &mut |id| {
            let task = state.agenda.get(id);
            task.claim().is_some_and(|claim| {
                claim.priority > priority
                    && state
                        .speakers
                        .get(claim.voice)
                        .is_ok_and(|it| state.is_near(speaker.handle, it))
                    && visit(claim, task.serial)
            })
        });
    }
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

#[inline(never)]
pub(crate) fn each_blocking_line(
    state: &State,
    speaker: &SpeakerRecord,
    cause: &Cause,
    visit: &mut dyn FnMut(&ActiveLine) -> bool,
) {
    state.any_busy_near(speaker, &mut |slot| {
        blocks(state, slot, speaker, cause) && state.playback.get(slot).is_some_and(&mut *visit)
    });
}

/// The strictest guard over `speaker`. One lasts until its line's followups have been asked,
/// and lets those through.
#[inline(always)]
pub(crate) fn guard_over(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Guard> {
    if heeds_guards(state, cause) { strictest_guard(state, speaker, cause) } else { None }
}

#[inline(always)]
fn heeds_guards(state: &State, cause: &Cause) -> bool {
    state.playback.guards_in_use() && cause.precedence.guard.is_none()
}

#[inline(never)]
fn strictest_guard(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Guard> {
    let mut strictest = None;
    state.any_busy_near(speaker, &mut |slot| {
        let guard = state.playback.get(slot).and_then(|line| line.precedence.guard);
        if guard > strictest && blocks(state, slot, speaker, cause) {
            strictest = guard;
        }
        false
    });
    each_guard_between_lines(state, speaker, cause, &mut |guard, _| {
        strictest = strictest.max(Some(guard));
        false
    });
    strictest
}

/// Visits the guard of each followup or paused beat near `speaker`, with who issued it.
fn each_guard_between_lines(
    state: &State,
    speaker: &SpeakerRecord,
    cause: &Cause,
    visit: &mut dyn FnMut(Guard, Speaker) -> bool,
) {
    if !heeds_guards(state, cause) {
        return;
    }
    state.any_task_near(speaker, &mut |id| {
        let task = state.agenda.get(id);
        let (Job::Followup { precedence, .. }
        | Job::Beat(ActiveBeat { precedence, phase: BeatPhase::Paused(_), .. })) = task.job
        else {
            return false;
        };
        let guard = precedence.guard.filter(|_| state.is_near(task.speaker, speaker));
        guard.is_some_and(|guard| visit(guard, task.speaker))
    });
}
