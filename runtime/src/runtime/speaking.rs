//! Raising concepts, letting time pass, and the lines and cues that come of it.

use super::{Runtime, Scratch};
use crate::agenda::{Job, Task};
use crate::clock::Time;
use crate::cues::{Cue, StopReason, Ticket};
use crate::error::{Error, Refusal};
use crate::persist::Call;
use crate::playback::{ActiveLine, Phase};
use crate::precedence::Cause;
use crate::request::{Choice, Outcome, Request};
use crate::speakers::Speaker;
use crate::speech::must_wait;
use crate::speech::{self, Engine, RuleSource, lines};
use crate::state::State;
use crate::voices::Voices;

/// # Speaking
impl Runtime {
    /// Raises a concept on a speaker, and speaks the answer.
    #[inline]
    pub fn raise(&mut self, request: &Request<'_>) -> Result<Outcome, Error> {
        let Request { speaker, concept, facts } = *request;
        Ok(Self::in_zone(self, c"sayso raise", |runtime| {
            runtime.recorded(
                || Call::Raise { speaker, concept, facts: facts.into() },
                |engine| engine.raise(request, &Cause::default()),
            )
        })?)
    }

    /// Raises with the draws of an earlier preview.
    pub(crate) fn raise_as(&mut self, request: &Request<'_>, raise: u64) -> Result<Outcome, Error> {
        Ok(self.engine.raise_with(request, &Cause::default(), raise, RuleSource::Search)?)
    }

    /// What [`Runtime::raise`] would choose if it were called next. Changes nothing.
    pub fn preview(&mut self, request: &Request<'_>) -> Result<Option<Choice>, Error> {
        let Engine { state, scratch, plan, .. } = &mut self.engine;
        Ok(speech::preview(state, scratch, plan, request, false)?)
    }

    /// Previews each request into the same position of `choices`. To share a crowd between threads,
    /// give each a part of both slices and a scratch of its own, then [speak](Runtime::speak) the
    /// choices on the game thread. A speaker who is stale or parked gets `None`.
    ///
    /// Keep requests with the same concept and facts together: they are matched in SIMD lanes.
    pub fn preview_batch(
        &self,
        scratch: &mut Scratch,
        requests: &[Request<'_>],
        choices: &mut [Option<Choice>],
    ) -> Result<(), Error> {
        if choices.len() < requests.len() {
            return Err(Error::Invalid("there are more requests than places for choices"));
        }
        let mut places = choices.iter_mut();
        self.preview_each(scratch, requests.iter().copied(), |choice| {
            places.next().into_iter().for_each(|place| *place = choice);
        })
    }

    /// [`Runtime::preview_batch`] for C, whose arrays hold other types.
    #[doc(hidden)]
    pub fn preview_each<'a>(
        &self,
        Scratch { search: scratch, plan }: &mut Scratch,
        requests: impl Iterator<Item = Request<'a>> + Clone,
        put: impl FnMut(Option<Choice>),
    ) -> Result<(), Error> {
        self.state().search().check(scratch)?;
        Self::in_zone(self, c"sayso preview batch", |_| {
            speech::preview_each(self.state(), scratch, plan, requests, put);
        });
        Ok(())
    }

    /// Speaks what a preview of `request` chose, without matching again.
    ///
    /// If the rule has since been spent or unmounted, the outcome is silence; if the line has since
    /// been used, the rule picks another, and the host gets [`Notice::OtherLine`](crate::Notice::OtherLine).
    pub fn speak(&mut self, request: &Request<'_>, choice: &Choice) -> Result<Outcome, Error> {
        let Request { speaker, concept, facts } = *request;
        let Choice { rule_id: rule, line_id: line, raise, .. } = *choice;
        let source = RuleSource::Previewed { rule, line };
        Ok(Self::in_zone(self, c"sayso speak", |runtime| {
            runtime.recorded(
                || Call::Speak { speaker, concept, facts: facts.into(), rule, raise },
                |engine| engine.raise_with(request, &Cause::default(), raise, source),
            )
        })?)
    }

    /// Limits how many lines play at once, or with `None` goes back to what the scripts say.
    ///
    /// A line that would be one too many takes the voice of the weakest that is counted, if it has a
    /// higher priority, or the same and is nearer to a listener: one with a limit
    /// [around it](Voices::Around). Otherwise it waits if it may, or is dropped, and spends nothing.
    /// Lowering a limit cuts no line off. A save holds the limits.
    pub fn set_voice_limit(&mut self, voices: Voices, limit: Option<u32>) -> Result<(), Error> {
        let state = self.state_mut();
        match voices {
            Voices::Concept(concept) => state.names.check_word(concept)?,
            Voices::Around(listener) => state.speakers.get(listener).map(drop)?,
            Voices::All => {}
        }
        state.voice_limits.set(voices, limit)?;
        state.agenda.wake_all();
        self.record(|| Call::SetVoiceLimit { voices, limit });
        Ok(())
    }
}

/// # Time
impl Runtime {
    /// Lets time pass. Lines start and end, followups are asked and memory expires, each at its own
    /// moment within `elapsed`, so the length of a frame does not change what is said.
    ///
    /// If the cues fill up, it stops short with [`Error::Full`] and loses nothing: poll, and the
    /// next call (`advance(0)` will do) catches up. If a line needs some other capacity that is used
    /// up, that line goes unsaid with a notice, the rest of the update happens, and the error is returned.
    pub fn advance(&mut self, elapsed: Time) -> Result<(), Error> {
        // A signed difference that went below 0 would take the clock to the end of time.
        if elapsed.cast_signed() < 0 {
            return Err(Error::Invalid("the time that has passed is negative"));
        }
        if let Some(recorder) = self.recorder.as_deref_mut() {
            recorder.end_windows(&self.engine.state, self.engine.state.clock.after(elapsed));
        }
        Ok(Self::in_zone(self, c"sayso advance", |runtime| {
            runtime.recorded(|| Call::Advance { elapsed }, |engine| engine.advance(elapsed))
        })?)
    }
}

/// # Cues
impl Runtime {
    /// Takes the oldest cue. Call it after each [`Runtime::advance`] until there is none.
    #[inline]
    pub fn poll(&mut self) -> Option<Cue<'_>> {
        if self.state().cues.is_empty() {
            return None;
        }
        self.recorded(|| Call::Poll {}, |engine| lines::poll(&mut engine.state));
        self.last_cue()
    }

    /// The cue that [`Runtime::poll`] last gave.
    #[inline]
    pub fn last_cue(&self) -> Option<Cue<'_>> {
        let State { cues, names, mounts, .. } = self.state();
        cues.polled(names, mounts)
    }
}

/// # Lines in progress
///
/// A ticket whose line is over gives [`Error::StaleTicket`] and does no harm, so a report that
/// comes late cannot end the speaker's next line.
impl Runtime {
    /// Reports that a line has really ended. Its followups count from now, and are asked by the
    /// next [`Runtime::advance`]. A timed line may be ended early this way.
    ///
    /// It does not fail for lack of room: what a beat cannot write or issue is told in a notice.
    pub fn end_line(&mut self, ticket: Ticket) -> Result<(), Error> {
        let (slot, speaker, line) = self.find_active(ticket)?;
        if line.phase == Phase::Chosen {
            return Err(Error::Invalid("the line has not started"));
        }
        _ = self.recorded(|| Call::EndLine { speaker }, |engine| engine.finish_line(slot));
        Ok(())
    }

    /// Says how long a line lasts from its start. It will end by itself then.
    pub fn set_duration(&mut self, ticket: Ticket, duration: Time) -> Result<(), Error> {
        let (slot, speaker, _) = self.find_active(ticket)?;
        self.recorded(
            || Call::SetDuration { speaker, duration },
            |Engine { state, .. }| {
                let timed = |line: &mut ActiveLine| (line.length, line.is_timed) = (duration, true);
                state.playback.change(slot, timed).ok_or(Error::StaleTicket)?;
                state.clock.wake_now();
                Ok(())
            },
        )
    }

    /// Moves a beat's point of no return to this `share` of the way through the line, from 0 to 1,
    /// as a translation does. If the point is in another line or has been passed, nothing changes.
    pub fn move_point_of_no_return(&mut self, ticket: Ticket, share: f32) -> Result<(), Error> {
        let (slot, speaker, _) = self.find_active(ticket)?;
        if !(0.0..=1.0).contains(&share) {
            return Err(Error::Invalid("a share must be from 0 to 1"));
        }
        let thousandths = (share * 1000.0 + 0.5) as u32;
        self.recorded(
            || Call::MovePointOfNoReturn { speaker, thousandths },
            |Engine { state, .. }| {
                state.playback.change(slot, |line| line.point.move_to(thousandths));
                state.clock.wake_now();
            },
        );
        Ok(())
    }

    /// Cuts a line off. Its followups are cancelled; if it is in a beat, that resumes when all is quiet.
    pub fn cut_line(&mut self, ticket: Ticket) -> Result<(), Error> {
        self.stop_line(ticket, StopReason::CutByGame)
    }

    /// Reports that a line could not be played. Its followups are cancelled, and its beat is given up.
    pub fn fail_line(&mut self, ticket: Ticket) -> Result<(), Error> {
        self.stop_line(ticket, StopReason::AudioFailed)
    }

    pub(crate) fn stop_line(&mut self, ticket: Ticket, reason: StopReason) -> Result<(), Error> {
        let (slot, speaker, _) = self.find_active(ticket)?;
        self.recorded(
            || Call::StopLine { speaker, reason },
            |engine| lines::stop(&mut engine.state, slot, reason),
        );
        Ok(())
    }

    /// The line that the speaker is saying or about to say, with the time of its start. After a
    /// load, this tells the game what to play again.
    pub fn current_line(&self, speaker: Speaker) -> Result<Option<Cue<'_>>, Error> {
        let State { speakers, playback, names, mounts, .. } = self.state();
        let line = playback.get(speakers.get(speaker)?.slot);
        Ok(line.and_then(|line| {
            Some(Cue::new(names, mounts, line.cue_kind()?, line.starts, &line.utterance, &[]))
        }))
    }

    /// Whether the speaker is busy: from the choice of a line until its `delay` after the end.
    pub fn is_busy(&self, speaker: Speaker) -> Result<bool, Error> {
        Ok(self.state().playback.get(self.state().speakers.get(speaker)?.slot).is_some())
    }

    /// Whether nobody is busy, and nothing is waiting to be said. Talk that keeps its place does not
    /// count while its criteria fail.
    pub fn is_idle(&self) -> bool {
        let state = self.state();
        let is_dormant = |task: &Task| matches!(task.job, Job::Kept(_)) && must_wait(state, task);
        state.playback.busy().len() == 0 && state.agenda.tasks().all(is_dormant)
    }

    /// The line that `ticket` names, after its speaker's slot and handle.
    fn find_active(&self, ticket: Ticket) -> Result<(u32, Speaker, &ActiveLine), Refusal> {
        self.state().playback.find(ticket).map(|(slot, line)| (slot, line.utterance.speaker, line))
    }
}

/// # Beats
impl Runtime {
    /// Reports that a line's audio has reached its beat's point of no return. What there is no room
    /// to write is told in a notice.
    pub fn report_point_of_no_return(&mut self, ticket: Ticket) -> Result<(), Error> {
        let (slot, speaker, line) = self.find_active(ticket)?;
        if !line.in_beat {
            return Err(Error::Invalid("the line is not in a beat"));
        }
        _ = self.recorded(|| Call::PointOfNoReturn { speaker }, |engine| engine.pass_point(slot));
        Ok(())
    }

    /// Gives up the interrupted beats that the speaker began or can hear, so that none resumes.
    pub fn abandon_talk(&mut self, speaker: Speaker) -> Result<(), Error> {
        self.state().speakers.get(speaker)?;
        self.recorded(
            || Call::AbandonTalk { speaker },
            |engine| engine.state.abandon_beats(speaker),
        );
        Ok(())
    }
}
