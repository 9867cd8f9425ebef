//! A line's life once it is chosen: started, then ended or cut off. Lines go by their speakers' slots.

use super::talk;
use crate::cues::{CueKind, QueuedCue, QueuedListener, StopReason, Ticket, Utterance};
use crate::error::Refusal;
use crate::notice::UnsaidReason;
use crate::playback::{ActiveLine, Phase};
use crate::state::State;

/// The slot must have no line, and there must be room for the cues.
#[inline]
pub(super) fn begin(state: &mut State, slot: u32, line: &ActiveLine) {
    let now = state.clock.now();
    state.speakers.set_last_line(slot, line.utterance.ticket);
    if line.starts > now {
        state.playback.add(slot, line, Phase::Chosen);
        state.cues.push(CueKind::Chosen, now, &line.utterance, 0);
        return state.clock.wake_at(line.starts);
    }
    let listeners = list_listeners(state, slot);
    state.cues.push(CueKind::Started, now, &line.utterance, listeners);
    state.clock.wake_at(state.playback.add(slot, line, Phase::Started).due());
    if line.ends() <= now && !line.in_beat {
        end(state, slot);
    }
}

/// Starts and ends a line at once, beside the one that the speaker in `slot` is saying.
#[inline(never)]
pub(super) fn pass_by(state: &mut State, slot: u32, line: &ActiveLine) {
    let (now, ticket) = (state.clock.now(), line.utterance.ticket);
    let listeners = list_listeners(state, slot);
    state.speakers.set_last_line(slot, ticket);
    state.playback.note_guard(&line.precedence);
    state.cues.push(CueKind::Started, now, &line.utterance, listeners);
    state.cues.push(CueKind::Stopped(StopReason::Ended), now, &line.utterance, 0);
    state.agenda.line_ended(ticket, line.starts);
    state.clock.wake_now();
}

/// Starts a line whose predelay is over, unless it has been unmounted meanwhile.
pub(super) fn start_chosen(state: &mut State, slot: u32) -> Result<(), Refusal> {
    let Some(utterance) = state.playback.get(slot).map(|line| line.utterance) else {
        return Ok(());
    };
    if is_blank(state, &utterance) {
        give_up_blank(state, &utterance);
        return Ok(());
    }
    state.cues.check_room_to_start()?;
    state.check_room_for_listeners(slot, || None)?;
    let listeners = list_listeners(state, slot);
    state.cues.push(CueKind::Started, state.clock.now(), &utterance, listeners);
    state.playback.change(slot, |it| it.phase = Phase::Started);
    Ok(())
}

/// Takes the oldest cue off the queue. The game is never told to play a line that is not mounted.
#[inline]
pub(crate) fn poll(state: &mut State) {
    if state.cues.may_be_blank() {
        skip_blank_starts(state);
    }
    state.cues.pop();
}

#[cold]
fn skip_blank_starts(state: &mut State) {
    while let Some(&QueuedCue { kind: CueKind::Started, utterance, .. }) =
        state.cues.next_in_doubt()
        && is_blank(state, &utterance)
    {
        state.cues.pop();
        give_up_blank(state, &utterance);
    }
}

fn is_blank(state: &State, utterance: &Utterance) -> bool {
    state.mounts.resolve_line(utterance.line).is_none() && !state.is_format_1
}

#[cold]
fn give_up_blank(state: &mut State, utterance: &Utterance) {
    state.reporter().request(Some(utterance.speaker), utterance.concept, UnsaidReason::Unmounted);
    match state.playback.find(Ticket::from_bits(utterance.ticket)) {
        Ok((slot, _)) => _ = stop(state, slot, StopReason::Unmounted),
        Err(_) => state.cues.restate_stop(utterance.ticket, StopReason::Unmounted),
    }
}

/// Queues the listeners of the cue that is pushed next, and counts them. There must be room.
#[inline(always)]
fn list_listeners(state: &mut State, slot: u32) -> u32 {
    if state.cues.lists_listeners() { queue_listeners(state, slot) } else { 0 }
}

#[inline(never)]
fn queue_listeners(state: &mut State, slot: u32) -> u32 {
    let mut count = 0;
    _ = state.for_each_listener(state.speakers.at(slot).handle, &mut |state, listener| {
        let listener = state.speakers.at(listener);
        let label = state.label_for(listener, state.speakers.at(slot));
        let queued = QueuedListener { speaker: listener.handle, speaker_id: listener.id, label };
        count += u32::from(state.cues.push_listener(queued));
        Ok(())
    });
    count
}

/// Ends a started line, and sets its followups' clocks going.
pub(super) fn end(state: &mut State, slot: u32) {
    let now = state.clock.now();
    let Some(line) = state.playback.get(slot) else { return };
    state.cues.push(CueKind::Stopped(StopReason::Ended), now, &line.utterance, 0);
    state.agenda.line_ended(line.utterance.ticket, now);
    if line.delay == 0 && !line.in_beat {
        state.playback.remove(slot);
    } else {
        state
            .playback
            .change(slot, |it| it.phase = Phase::QuietUntil(now.saturating_add(it.delay)));
    }
    state.agenda.line_gone(slot);
    state.clock.wake_now();
}

/// Cuts off a line, or the quiet after it. Returns whether the speaker was busy.
#[inline]
pub(crate) fn stop(state: &mut State, slot: u32, reason: StopReason) -> bool {
    if state.mounts.keeps_places() {
        talk::line_stopped(state, slot, reason);
    }
    let Some(line) = state.playback.get(slot) else { return false };
    let (now, ticket, in_beat) = (state.clock.now(), line.utterance.ticket, line.in_beat);
    if line.cue_kind().is_some() {
        state.cues.push(CueKind::Stopped(reason), now, &line.utterance, 0);
        // Nothing of an unmounted line was heard, so even what is due this instant goes.
        let (unsaid, unmet) = match reason {
            StopReason::Unmounted => (UnsaidReason::Unmounted, now),
            StopReason::AudioFailed => (UnsaidReason::AudioFailed, now + 1),
            _ => (UnsaidReason::CutOff, now + 1),
        };
        let (agenda, lost) = state.cancelling(unsaid);
        agenda.line_cut(ticket, [now, unmet], unsaid != UnsaidReason::CutOff, lost);
    }
    if in_beat {
        state.agenda.interrupt_beat(ticket, now);
    }
    state.remove_line(slot);
    state.clock.wake_now();
    true
}

/// Takes a speaker out of all that it is saying and is about to say.
pub(crate) fn withdraw(state: &mut State, slot: u32) {
    let speaker = state.speakers.at(slot).handle;
    if state.mounts.keeps_places() {
        talk::speaker_leaves(state, slot);
    }
    stop(state, slot, StopReason::SpeakerGone);
    let (agenda, lost) = state.cancelling(UnsaidReason::SpeakerGone);
    agenda.cancel_speech_of(speaker, lost);
    state.leave_conversations(speaker);
}
