//! A line's life once it is chosen: started, ended or cut off, and the quiet after it.

use super::Standing;
use crate::cue::{Heard, Queued, Take};
use crate::persist::Call;
use crate::runtime::{Engine, Work};
use crate::state::Job;
use crate::{Cue, CueKind, Error, NEVER, Runtime, Speaker, StopReason, Ticket, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Chosen,
    Started,
    /// It has ended, but its speaker is busy until then.
    QuietUntil(Time),
}

/// Where a beat's point of no return lies in a line, until it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    Elsewhere,
    After(Time),
    /// So many thousandths of the way through.
    Mark(u32),
    /// At the end, unless the game reports it sooner.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Speaking {
    pub take: Take,
    pub phase: Phase,
    pub starts: Time,
    /// How long it lasts. Unless `is_timed`, only a guess by which to place a mark.
    pub length: Time,
    pub is_timed: bool,
    /// How long its speaker stays busy after it.
    pub quiet: Time,
    pub point: Point,
    pub standing: Standing,
    pub is_reaction: bool,
    pub in_beat: bool,
}

impl Speaking {
    #[inline]
    fn ends(&self) -> Time {
        if self.is_timed { self.starts.saturating_add(self.length) } else { NEVER }
    }

    #[inline]
    fn reaches_point(&self) -> Time {
        self.starts.saturating_add(match self.point {
            Point::After(time) => time,
            Point::Mark(thousandths) => self.length.saturating_mul(thousandths.into()) / 1000,
            Point::Elsewhere | Point::End => NEVER,
        })
    }

    /// When something next happens to it.
    #[inline]
    pub fn due(&self) -> Time {
        match self.phase {
            Phase::Chosen => self.starts,
            Phase::Started => self.ends().min(self.reaches_point()),
            Phase::QuietUntil(time) => time,
        }
    }
}

impl Engine {
    #[inline]
    pub(crate) fn line_of(&mut self, speaker: Speaker) -> Option<&mut Speaking> {
        self.state.speakers.get_mut(speaker).ok()?.speaking.as_mut()
    }

    /// The speaker must have no line in progress, and there must be room for the cues.
    #[inline]
    pub(super) fn begin_line(&mut self, line: &Speaking) {
        let (state, speaker) = (&mut self.state, line.take.speaker);
        let Ok(character) = state.speakers.get_mut(speaker) else { return };
        (character.speaking, character.last_line) = (Some(*line), line.take.ticket);
        state.speakers.busy.push(speaker);
        state.guards_in_use |= line.standing.guard.is_some();
        if line.starts > state.now {
            state.cues.queue.push_back(Queued {
                kind: CueKind::Chosen,
                time: state.now,
                listeners: 0,
                take: line.take,
            });
            return state.wake_at(line.starts);
        }
        self.start_line(speaker);
        if line.ends() <= self.state.now && !line.in_beat {
            self.end_line(speaker);
        }
    }

    /// There must be room for the listeners.
    #[inline]
    fn start_line(&mut self, speaker: Speaker) {
        let listeners =
            if self.state.cues.listener_capacity == 0 { 0 } else { self.list_listeners(speaker) };
        let state = &mut self.state;
        let Some(line) = state.speakers.get_mut(speaker).ok().and_then(|it| it.speaking.as_mut())
        else {
            return;
        };
        line.phase = Phase::Started;
        state.cues.queue.push_back(Queued {
            kind: CueKind::Started,
            time: state.now,
            listeners,
            take: line.take,
        });
        state.next_due = state.next_due.min(line.due());
    }

    fn list_listeners(&mut self, speaker: Speaker) -> u32 {
        let mut listeners = core::mem::take(&mut self.state.cues.listeners);
        let before = listeners.len();
        if let Ok(voice) = self.state.speakers.get(speaker) {
            for listener in self.listeners_of(voice) {
                let label = self.label_for(listener, voice);
                listeners.push_back(Heard {
                    speaker: listener.handle,
                    speaker_id: listener.id,
                    label,
                });
            }
        }
        self.state.cues.listeners = listeners;
        (self.state.cues.listeners.len() - before) as u32
    }

    /// Ends a started line, and sets its followups' clocks going.
    fn end_line(&mut self, speaker: Speaker) {
        let now = self.state.now;
        let Some(line) = self.line_of(speaker) else { return };
        line.phase = Phase::QuietUntil(now.saturating_add(line.quiet));
        let (take, is_free) = (line.take, line.quiet == 0 && !line.in_beat);
        let kind = CueKind::Stopped(StopReason::Ended);
        self.state.cues.queue.push_back(Queued { kind, time: now, listeners: 0, take });
        for task in self.state.agenda.tasks.iter_mut().filter(|task| task.ticket == take.ticket) {
            if let Some(delay) = task.after_end.take() {
                task.due = now.saturating_add(delay);
            }
        }
        if is_free {
            self.release(speaker);
        }
        self.state.wake_at(now);
    }

    /// Takes the speaker's line from it, with no more ado.
    #[inline]
    pub(crate) fn release(&mut self, speaker: Speaker) -> Option<Speaking> {
        let speakers = &mut self.state.speakers;
        let line = speakers.get_mut(speaker).ok()?.speaking.take()?;
        speakers.busy.retain(|&other| other != speaker);
        Some(line)
    }

    /// Cuts off the speaker's line, or the quiet after it. Returns whether it was busy.
    #[inline]
    pub(crate) fn stop_speaking(&mut self, speaker: Speaker, reason: StopReason) -> bool {
        let Some(line) = self.release(speaker) else { return false };
        let (now, ticket) = (self.state.now, line.take.ticket);
        if !matches!(line.phase, Phase::QuietUntil(_)) {
            let kind = CueKind::Stopped(reason);
            self.state.cues.queue.push_back(Queued {
                kind,
                time: now,
                listeners: 0,
                take: line.take,
            });
            self.state.agenda.cancel(|task| match task.job {
                _ if task.ticket != ticket || task.due <= now => false,
                Job::Talk(_) => reason == StopReason::AudioFailed,
                Job::Deed(deed) if deed.survives_a_cut() => {
                    (task.due, task.after_end) = (now, None);
                    false
                }
                _ => true,
            });
        }
        if line.in_beat {
            self.suspend_talk(ticket);
        }
        self.state.wake_at(now);
        true
    }

    /// Does the next thing that is due for the speaker's line.
    pub(super) fn step_line(&mut self, work: &mut Work, speaker: Speaker) -> Result<(), Error> {
        let now = self.state.now;
        let Some(&mut line) = self.line_of(speaker) else { return Ok(()) };
        match line.phase {
            Phase::Chosen => {
                self.state.cues.check_room_for_listeners(self.state.speakers.order.len())?;
                self.start_line(speaker);
                Ok(())
            }
            Phase::Started if line.reaches_point() <= now => self.pass_point(work, speaker),
            Phase::Started => self.finish_line(work, speaker, &line),
            Phase::QuietUntil(_) if line.in_beat => self.continue_beat(work, speaker),
            Phase::QuietUntil(_) => {
                self.release(speaker);
                Ok(())
            }
        }
    }

    /// The line ends even if there is no room for what its beat writes.
    fn finish_line(
        &mut self,
        work: &mut Work,
        speaker: Speaker,
        line: &Speaking,
    ) -> Result<(), Error> {
        let passed =
            if line.point == Point::Elsewhere { Ok(()) } else { self.pass_point(work, speaker) };
        let finished = if line.in_beat { self.finish_beat_if_last(work, speaker) } else { Ok(()) };
        self.end_line(speaker);
        passed.and(finished)
    }

    /// The line that `ticket` names, unless it is over.
    pub(crate) fn find_line(&self, ticket: Ticket) -> Result<Speaking, Error> {
        let mut lines = self.state.speakers.lines().map(|(_, line)| line);
        let line = lines.find(|line| {
            line.take.ticket == ticket.0 && !matches!(line.phase, Phase::QuietUntil(_))
        });
        line.copied().ok_or(Error::StaleTicket)
    }
}

/// # Lines in progress
///
/// A ticket whose line is over gives [`Error::StaleTicket`] and does no harm, so a report that
/// comes late cannot end the speaker's next line.
impl Runtime {
    /// Reports that a line has really ended. Its followups count from now, and are asked by the
    /// next [`Runtime::advance`]. A timed line may be ended early this way.
    pub fn end_line(&mut self, ticket: Ticket) -> Result<(), Error> {
        let line = self.engine.find_line(ticket)?;
        if line.phase == Phase::Chosen {
            return Err(Error::Invalid("the line has not started"));
        }
        let speaker = line.take.speaker;
        self.recorded(
            || Call::EndLine { speaker },
            |engine, work| engine.finish_line(work, speaker, &line),
        )
    }

    /// Says how long a line lasts from its start. It will end by itself then.
    pub fn set_duration(&mut self, ticket: Ticket, duration: Time) -> Result<(), Error> {
        let speaker = self.engine.find_line(ticket)?.take.speaker;
        self.recorded(
            || Call::SetDuration { speaker, duration },
            |engine, _| {
                let line = engine.line_of(speaker).ok_or(Error::StaleTicket)?;
                (line.length, line.is_timed) = (duration, true);
                engine.state.wake_at(engine.state.now);
                Ok(())
            },
        )
    }

    /// Cuts a line off. Its followups are cancelled; if it is in a beat, the talk resumes when all is quiet.
    pub fn cut_line(&mut self, ticket: Ticket) -> Result<(), Error> {
        self.stop_line(ticket, StopReason::CutByGame)
    }

    /// Reports that a line could not be played. Its followups are cancelled, and its beat is given up.
    pub fn fail_line(&mut self, ticket: Ticket) -> Result<(), Error> {
        self.stop_line(ticket, StopReason::AudioFailed)
    }

    pub(crate) fn stop_line(&mut self, ticket: Ticket, reason: StopReason) -> Result<(), Error> {
        let speaker = self.engine.find_line(ticket)?.take.speaker;
        self.recorded(
            || Call::StopLine { speaker, reason },
            |engine, _| engine.stop_speaking(speaker, reason),
        );
        Ok(())
    }

    /// The line that the speaker is saying or about to say, with the time of its start. After a
    /// load, this tells the game what to play again.
    pub fn current_line(&self, speaker: Speaker) -> Result<Option<Cue<'_>>, Error> {
        Ok(self.engine.state.speakers.get(speaker)?.speaking.as_ref().and_then(|line| {
            let kind = match line.phase {
                Phase::Chosen => CueKind::Chosen,
                Phase::Started => CueKind::Started,
                Phase::QuietUntil(_) => return None,
            };
            Some(Cue::in_progress(&self.engine, kind, line.starts, &line.take))
        }))
    }

    /// Whether the speaker is busy: from the choice of a line until its `delay` after the end.
    pub fn is_busy(&self, speaker: Speaker) -> Result<bool, Error> {
        Ok(self.engine.state.speakers.get(speaker)?.speaking.is_some())
    }

    /// Whether nobody is busy, and nothing is waiting to be said.
    pub fn is_idle(&self) -> bool {
        self.engine.state.speakers.busy.is_empty() && self.engine.state.agenda.tasks.is_empty()
    }
}
