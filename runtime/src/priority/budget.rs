//! The voice budget: whether a line may play beside those that are playing, and whose voice it takes.

use super::blocks;
use crate::mounts::Declared;
use crate::precedence::Cause;
use crate::speakers::SpeakerRecord;
use crate::state::{State, Visit};
use crate::voices::Voices;
use core::cmp::Reverse;
use sayso_kernel::Word;

/// A line that wants a voice.
#[derive(Clone, Copy)]
pub(crate) struct Bid<'a> {
    pub speaker: &'a SpeakerRecord,
    pub concept: Word,
    pub priority: i32,
    /// `None` if it is still waiting. It then gains nothing by being nearer, since that would have
    /// to be looked at again whenever anyone moved.
    pub cause: Option<&'a Cause>,
    /// It cuts off those in its way, which frees their voices.
    pub interrupts: bool,
}

/// The slots of the lines that must stop. Each limit takes one at most.
#[derive(Default)]
pub(crate) struct Stolen {
    slots: [u32; 16],
    len: usize,
}

impl Stolen {
    pub fn slots(&self) -> &[u32] {
        &self.slots[..self.len]
    }
}

#[inline(always)]
pub(crate) fn has_limits(state: &State) -> bool {
    !state.voice_limits.all().is_empty() || state.mounts.limits_voices()
}

/// The game's limit, or else the writers'.
fn limit_on(state: &State, voices: Voices) -> Option<u32> {
    let declared = match voices {
        Voices::All => Declared::All,
        Voices::Concept(concept) => Declared::Concept(concept),
        Voices::Around(listener) => Declared::Around(listener.name()),
    };
    let written = || state.mounts.voice_limits().find(|it| it.0 == declared).map(|it| it.1);
    state.voice_limits.get(voices).or_else(written)
}

/// Visits each speaker who has a limit around it. One may come twice.
#[inline(never)]
fn each_listener(state: &State, each: &mut dyn FnMut(&SpeakerRecord)) {
    for &(voices, _) in state.voice_limits.all() {
        if let Voices::Around(listener) = voices {
            state.speakers.present(listener).into_iter().for_each(&mut *each);
        }
    }
    for (declared, _) in state.mounts.voice_limits() {
        if let Declared::Around(name) = declared {
            let namesakes = state.neighbours.namesakes(name).map(|slot| state.speakers.at(slot));
            namesakes.filter(|it| it.handle.name() == name).for_each(&mut *each);
        }
    }
}

/// As bits, which are in the order of the distances. Without positions it is 0, as it is within a
/// conversation, and from another place it is endless.
fn distance(state: &State, speaker: &SpeakerRecord, listener: &SpeakerRecord) -> u32 {
    match state.conversations.current(speaker.handle) {
        Some(it) if it.members.contains(&listener.handle) => 0,
        _ if speaker.status.place != listener.status.place => u32::MAX,
        _ => state.distance(speaker, listener).map_or(0, f32::to_bits),
    }
}

pub(super) fn distance_to_nearest_listener(state: &State, speaker: &SpeakerRecord) -> u32 {
    let mut nearest = u32::MAX;
    each_listener(state, &mut |it| nearest = nearest.min(distance(state, speaker, it)));
    nearest
}

/// Visits each limit that would count a line on `concept`, narrowest first. Listeners come in the
/// order they were added, since what one limit steals can spare the next.
#[inline(never)]
pub(super) fn any_limit(
    state: &State,
    speaker: &SpeakerRecord,
    concept: Word,
    visit: &mut dyn FnMut(Voices, u32) -> bool,
) -> bool {
    let mut visit = |voices| limit_on(state, voices).is_some_and(|limit| visit(voices, limit));
    let (mut is_over, mut from) = (visit(Voices::Concept(concept)), 0);
    while !is_over {
        let mut next = None;
        each_listener(state, &mut |it| {
            let is_sooner = it.ordinal >= from && next.is_none_or(|(next, _)| it.ordinal < next);
            if is_sooner && state.is_near(speaker.handle, it) {
                next = Some((it.ordinal, it.handle));
            }
        });
        let Some((ordinal, listener)) = next else { return visit(Voices::All) };
        (is_over, from) = (visit(Voices::Around(listener)), ordinal + 1);
    }
    true
}

fn listener_of(state: &State, voices: Voices) -> Option<&SpeakerRecord> {
    if let Voices::Around(listener) = voices { state.speakers.get(listener).ok() } else { None }
}

/// Visits the slots of the lines that a limit counts.
#[inline(never)]
fn each_counted(state: &State, voices: Voices, visit: Visit<'_>) {
    let listener = listener_of(state, voices);
    let mut count = |slot| {
        let line = state.playback.get(slot).filter(|line| line.is_unfinished());
        let is_counted = line.is_some_and(|line| match voices {
            Voices::Concept(concept) => line.utterance.concept == concept,
            _ => listener.is_none_or(|it| state.is_near(line.utterance.speaker, it)),
        });
        is_counted && visit(slot)
    };
    match (voices, listener) {
        (Voices::Concept(concept), _) => state.playback.busy_with(concept).any(count),
        (_, Some(listener)) => state.any_busy_near(listener, &mut count),
        _ => state.playback.busy().any(count),
    };
}

/// Whether `bid` keeps within one limit, perhaps by adding to `stolen`.
fn fits(state: &State, bid: &Bid<'_>, voices: Voices, limit: u32, stolen: &mut Stolen) -> bool {
    if state.playback.busy().len() < limit as usize {
        return true;
    }
    let interrupted = bid.cause.filter(|_| bid.interrupts);
    let stays = |slot| {
        let is_replaced = slot == bid.speaker.slot && bid.cause.is_some();
        let is_cut = || interrupted.is_some_and(|cause| blocks(state, slot, bid.speaker, cause));
        !is_replaced && !stolen.slots().contains(&slot) && !is_cut()
    };
    let (mut count, mut takes_a_place) = (0, false);
    each_counted(state, voices, &mut |slot| {
        (count, takes_a_place) = (count + 1, !stays(slot));
        takes_a_place
    });
    if takes_a_place || count < limit {
        return true;
    }
    let standing = |speaker, priority| {
        let far = match listener_of(state, voices) {
            Some(listener) => distance(state, speaker, listener),
            None => distance_to_nearest_listener(state, speaker),
        };
        (priority, Reverse(far))
    };
    let (mut weakest, issuer) = (None, bid.cause.map_or(0, |cause| cause.issuer));
    each_counted(state, voices, &mut |slot| {
        if let Some(line) = state.playback.get(slot)
            && line.precedence.guard.is_none()
            && line.utterance.ticket != issuer
        {
            // Of equals, the oldest has had most of its say.
            let standing = standing(state.speakers.at(slot), line.precedence.priority);
            let rank = (standing, line.utterance.ticket, slot);
            weakest = Some(weakest.map_or(rank, |other| rank.min(other)));
        }
        false
    });
    let outranked = weakest.filter(|&(theirs, ..)| match bid.cause {
        Some(_) => standing(bid.speaker, bid.priority) > theirs,
        None => bid.priority > theirs.0,
    });
    let Some(((.., slot), place)) = outranked.zip(stolen.slots.get_mut(stolen.len)) else {
        return false;
    };
    (*place, stolen.len) = (slot, stolen.len + 1);
    true
}

/// The lines that must stop for `bid` to play, or the limit that denies it.
#[inline(never)]
pub(crate) fn admit(state: &State, bid: &Bid<'_>) -> Result<Stolen, (Voices, u32)> {
    let (mut stolen, mut denial) = (Stolen::default(), None);
    any_limit(state, bid.speaker, bid.concept, &mut |voices, limit| {
        denial = (!fits(state, bid, voices, limit, &mut stolen)).then_some((voices, limit));
        denial.is_some()
    });
    denial.map_or(Ok(stolen), Err)
}

/// [`admit`] for the next line of talk that is under way, if there are any limits.
pub(crate) fn admit_next(
    state: &State,
    speaker: &SpeakerRecord,
    concept: Word,
    priority: i32,
) -> Result<Option<Stolen>, (Voices, u32)> {
    let bid = Bid { speaker, concept, priority, cause: Some(&Cause::default()), interrupts: false };
    has_limits(state).then(|| admit(state, &bid)).transpose()
}
