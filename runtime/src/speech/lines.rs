//! A line's life once it is chosen: started, then ended or cut off. Lines go by their speakers' slots.

use crate::cues::{CueKind, QueuedListener, StopReason};
use crate::playback::{ActiveLine, Phase};
use crate::state::State;

/// The slot must have no line, and there must be room for the cues.
#[inline]
pub(super) fn begin(state: &mut State, slot: u32, line: &ActiveLine) {
    let now = state.clock.now();
    state.playback.add(slot, line);
    state.speakers.set_last_line(slot, line.utterance.ticket);
    if line.starts > now {
        state.cues.push(CueKind::Chosen, now, &line.utterance, 0);
        return state.clock.wake_at(line.starts);
    }
    start(state, slot);
    if line.ends() <= now && !line.in_beat {
        end(state, slot);
    }
}

/// There must be room for the listeners.
#[inline]
pub(super) fn start(state: &mut State, slot: u32) {
    let listeners = if state.cues.lists_listeners() { list_listeners(state, slot) } else { 0 };
    let Some(line) = state.playback.get_mut(slot) else { return };
    line.phase = Phase::Started;
    state.cues.push(CueKind::Started, state.clock.now(), &line.utterance, listeners);
    state.clock.wake_at(line.due());
}

fn list_listeners(state: &mut State, slot: u32) -> u32 {
    let mut count = 0;
    _ = state.for_each_listener(state.speakers.at(slot).handle, |state, listener| {
        let listener = state.speakers.at(listener);
        let label = state.label_for(listener, state.speakers.at(slot));
        state.cues.push_listener(QueuedListener {
            speaker: listener.handle,
            speaker_id: listener.id,
            label,
        });
        count += 1;
        Ok(())
    });
    count
}

/// Ends a started line, and sets its followups' clocks going.
pub(super) fn end(state: &mut State, slot: u32) {
    let (Some(line), now) = (state.playback.get_mut(slot), state.clock.now()) else { return };
    line.phase = Phase::QuietUntil(now.saturating_add(line.quiet));
    state.cues.push(CueKind::Stopped(StopReason::Ended), now, &line.utterance, 0);
    state.agenda.line_ended(line.utterance.ticket, now);
    if line.quiet == 0 && !line.in_beat {
        state.playback.remove(slot);
    }
    state.clock.wake_now();
}

/// Cuts off a line, or the quiet after it. Returns whether the speaker was busy.
#[inline]
pub(crate) fn stop(state: &mut State, slot: u32, reason: StopReason) -> bool {
    let Some(line) = state.playback.get(slot) else { return false };
    let (now, ticket) = (state.clock.now(), line.utterance.ticket);
    if line.cue_kind().is_some() {
        state.cues.push(CueKind::Stopped(reason), now, &line.utterance, 0);
        state.agenda.line_cut(ticket, now, reason == StopReason::AudioFailed);
    }
    if line.in_beat {
        state.agenda.interrupt_beat(ticket, now);
    }
    state.playback.remove(slot);
    state.clock.wake_now();
    true
}

/// Takes a speaker out of all that it is saying and is about to say.
pub(crate) fn withdraw(state: &mut State, slot: u32) {
    let speaker = state.speakers.at(slot).handle;
    stop(state, slot, StopReason::SpeakerGone);
    state.agenda.cancel_speech_of(speaker);
    state.conversations.leave(speaker);
}
