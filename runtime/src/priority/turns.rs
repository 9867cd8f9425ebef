//! Whose turn has come, of the requests and beats that wait.

use super::budget::{self, Bid};
use super::{NextLine, blocks, each_claim_over, each_guard_between_lines, next_line};
use crate::agenda::{ActiveBeat, BeatPhase, Job, Obstacle, Task};
use crate::precedence::Cause;
use crate::speakers::{Speaker, SpeakerRecord};
use crate::state::{EarshotCandidates, State};
use crate::voices::Voices;
use sayso_kernel::Word;

fn line_in_the_way(state: &State, speaker: &SpeakerRecord, cause: &Cause) -> Option<Obstacle> {
    let mut found = None;
    state.any_busy_near(speaker, &mut |slot| {
        found = blocks(state, slot, speaker, cause).then_some(Obstacle::LineOf(slot));
        found.is_some()
    });
    found
}

/// The first speaker that `search` visits, who is there.
fn task_in_the_way(
    state: &State,
    search: impl FnOnce(&mut dyn FnMut(Speaker) -> bool),
) -> Option<Obstacle> {
    let mut found = None;
    search(&mut |speaker| {
        found = state.speakers.find_slot(speaker);
        true
    });
    found.map(Obstacle::TaskOf)
}

fn no_voice(
    state: &State,
    speaker: &SpeakerRecord,
    concept: Word,
    priority: i32,
) -> Option<Obstacle> {
    let bid = Bid { speaker, concept, priority, cause: None, interrupts: false };
    let (voices, _) = budget::has_limits(state).then(|| budget::admit(state, &bid))?.err()?;
    Some(if let Voices::Around(_) = voices { Obstacle::VoicesAround } else { Obstacle::Voices })
}

/// Who would say what the task waits to say.
fn voice_of<'a>(state: &'a State, task: &Task) -> Option<&'a SpeakerRecord> {
    let voice = task.voice().and_then(|voice| state.speakers.present(voice).ok());
    voice.or_else(|| state.speakers.get(task.speaker).ok())
}

fn claim_in_the_way(
    state: &State,
    speaker: &SpeakerRecord,
    priority: i32,
    cause: &Cause,
) -> Option<Obstacle> {
    task_in_the_way(state, |visit| {
        each_claim_over(state, speaker, priority, cause, &mut |claim, _| visit(claim.voice));
    })
}

/// Interrupted talk waits until all around it is quiet, with no reply or reaction to come.
#[inline(never)]
pub(crate) fn noise_around(
    state: &State,
    speaker: &SpeakerRecord,
    concept: Word,
    priority: i32,
) -> Option<Obstacle> {
    let coming = |visit: &mut dyn FnMut(Speaker) -> bool| {
        state.any_task_near(speaker, &mut |id| {
            let task = state.agenda.get(id);
            matches!(task.job, Job::Followup { .. } | Job::Stimulus { .. })
                && state.is_near(task.speaker, speaker)
                && visit(task.speaker)
        });
    };
    line_in_the_way(state, speaker, &Cause::default())
        .or_else(|| task_in_the_way(state, coming))
        .or_else(|| claim_in_the_way(state, speaker, priority, &Cause::default()))
        .or_else(|| no_voice(state, speaker, concept, priority))
}

/// Something that keeps a request or a beat waiting, if anything does.
fn obstacle(state: &State, task: &Task) -> Option<Obstacle> {
    let speaker = voice_of(state, task)?;
    match task.job {
        Job::Waiting { concept, precedence, is_reaction, is_held, .. } => {
            let cause = &Cause { precedence, is_reaction, ..Cause::default() };
            let guard = || {
                task_in_the_way(state, |visit| {
                    each_guard_between_lines(state, speaker, cause, &mut |_, by| visit(by));
                })
            };
            let talk = (!is_held).then(|| line_in_the_way(state, speaker, cause).or_else(guard));
            talk.flatten()
                .or_else(|| claim_in_the_way(state, speaker, precedence.priority, cause))
                .or_else(|| no_voice(state, speaker, concept, precedence.priority))
        }
        Job::Beat(ActiveBeat { phase: BeatPhase::Paused(voice), precedence, .. }) => {
            let slot = state.speakers.find_slot(voice)?;
            (next_line(state, &precedence, slot) == NextLine::Pause)
                .then_some(Obstacle::LineOf(slot))
        }
        Job::Beat(ActiveBeat { concept, precedence, .. }) => {
            noise_around(state, speaker, concept, precedence.priority)
        }
        _ => None,
    }
}

/// Which of those that wait may have their turn.
#[derive(Clone, Copy)]
pub(crate) enum Among {
    RequestsAbove(i32),
    Requests,
    RequestsAndBeats,
}

impl Among {
    fn has(self, task: &Task) -> bool {
        match (self, task.job) {
            (Self::RequestsAbove(least), Job::Waiting { precedence, .. }) => {
                precedence.priority > least
            }
            (_, Job::Waiting { .. }) | (Self::RequestsAndBeats, _) => true,
            _ => false,
        }
    }
}

/// The id of the most urgent request that nothing blocks, or with none of a beat that can go on.
/// Those that it finds blocked are put to sleep.
#[inline(never)]
pub(crate) fn next_in_turn(state: &mut State, among: Among) -> Option<u32> {
    debug_assert!(sleepers_are_blocked(state));
    loop {
        let id = state.agenda.first_awake().filter(|&id| among.has(state.agenda.get(id)))?;
        match obstacle(state, state.agenda.get(id)) {
            Some(obstacle) => state.agenda.sleep(id, obstacle),
            None if budget::has_limits(state) => return Some(nearest_equal(state, id)),
            None => return Some(id),
        }
    }
}

/// Voices are scarce, so of the requests of one priority the nearest to a listener goes first.
fn nearest_equal(state: &State, first: u32) -> u32 {
    let rank = |id| {
        let (task, voice) = (state.agenda.get(id), voice_of(state, state.agenda.get(id))?);
        let Job::Waiting { precedence, .. } = task.job else { return None };
        let far = budget::distance_to_nearest_listener(state, voice);
        Some((precedence.priority, (far, task.serial, id)))
    };
    let task = state.agenda.get(first);
    let is_counted = |(voice, concept)| budget::any_limit(state, voice, concept, &mut |_, _| true);
    let Some((priority, mut best)) = rank(first)
        .filter(|_| voice_of(state, task).zip(task.job.concept()).is_some_and(is_counted))
    else {
        return first;
    };
    for (other, rank) in state.agenda.awake().filter_map(rank) {
        if other == priority && rank < best && obstacle(state, state.agenda.get(rank.2)).is_none() {
            best = rank;
        }
    }
    best.2
}

/// The plain way, which looks at every task. It would ask the game, and so is left out if that
/// decides earshot, as it is for a long agenda.
fn sleepers_are_blocked(state: &State) -> bool {
    let is_right =
        |id| !state.agenda.is_asleep(id) || obstacle(state, state.agenda.get(id)).is_some();
    state.callbacks.earshot_candidates() != EarshotCandidates::Nobody
        || state.agenda.len() > 64
        || state.agenda.ids().all(is_right)
}
