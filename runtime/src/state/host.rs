//! What the runtime asks of the game, and tells it.

use super::{Context, Moment, State};
use crate::notice::Notice;
use crate::request::Outcome;
use crate::speakers::{Speaker, SpeakerRecord};
use crate::transcript::{Answers, Question, Transcript};
use alloc::boxed::Box;
use core::ffi::CStr;
use sayso_kernel::Word;

/// The game's side of the runtime. Every method is optional.
///
/// Methods are called from inside the runtime's own, on whichever thread called those.
pub trait Host: Send + Sync {
    /// Answers the game-defined test called `name`, for a rule that passes everything else.
    /// `None` means that there is no such test: the rule fails, and a notice is given once.
    fn test(&self, name: Word, moment: &Moment<'_>) -> Option<bool> {
        let _ = (name, moment);
        None
    }

    /// Whether the listener is in earshot of the speaker. `None` leaves it to places and positions.
    fn in_earshot(&self, pair: &Pair) -> Option<bool> {
        let _ = pair;
        None
    }

    /// Whom [`Host::in_earshot`] is asked about. It is read once, when the host is set. A game with
    /// many speakers should not leave it at the default, which no spatial index can serve.
    fn earshot_candidates(&self) -> EarshotCandidates {
        EarshotCandidates::Everyone
    }

    /// While [profiling](crate::Runtime::set_profiling) is on, opens a zone in the game's profiler.
    /// Zones nest, and each is closed on the thread that opened it.
    fn begin_zone(&self, name: &'static CStr) {
        let _ = name;
    }

    /// Closes the latest zone that is open, which has this name.
    fn end_zone(&self, name: &'static CStr) {
        let _ = name;
    }

    /// Something for the game's log.
    fn notice(&self, notice: &Notice<'_>) {
        let _ = notice;
    }

    /// While [tracing](crate::Runtime::set_tracing) is on, shows each query that is really
    /// made, followups included, before its outcome changes anything.
    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        let _ = (moment, outcome);
    }

    /// While tracing is on, shows how a followup would go with each speaker whom it may pass over.
    #[doc(hidden)]
    fn trace_respondent(&self, moment: &Moment<'_>) {
        let _ = moment;
    }
}

/// Whom the game is asked about, when the runtime needs to know who hears a speaker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EarshotCandidates {
    /// Every speaker, so the game can let a line carry anywhere.
    Everyone,
    /// Only those in its place and within [earshot](crate::Config::earshot), so the game can afford
    /// a ray cast.
    Nearby,
    /// Nobody: places and positions decide.
    #[default]
    Nobody,
}

/// A speaker, and someone who may hear it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// Who speaks.
    pub speaker: Speaker,
    /// Its lasting id.
    pub speaker_id: u64,
    /// Who may hear.
    pub listener: Speaker,
    /// Its lasting id.
    pub listener_id: u64,
}

/// Who answers the runtime's questions, and who takes note of them.
#[derive(Default)]
pub(crate) struct Callbacks {
    host: Option<Box<dyn Host>>,
    earshot_candidates: EarshotCandidates,
    tracing: bool,
    profiling: bool,
    /// While a log is recorded or replayed.
    transcript: Option<Box<Transcript>>,
    /// In a replay, these answer in the host's place.
    replayed: Option<Box<Answers>>,
}

impl Callbacks {
    pub fn set_host(&mut self, host: Box<dyn Host>) {
        self.host = Some(host);
    }

    #[inline(always)]
    pub fn earshot_candidates(&self) -> EarshotCandidates {
        self.earshot_candidates
    }

    pub fn set_earshot_candidates(&mut self, candidates: EarshotCandidates) {
        self.earshot_candidates = candidates;
    }

    pub fn set_profiling(&mut self, on: bool) {
        self.profiling = on;
    }

    /// Opens or closes a zone, while profiling is on.
    #[inline(always)]
    pub fn zone(&self, name: &'static CStr, opens: bool) {
        if self.profiling {
            self.tell_profiler(name, opens);
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_profiler(&self, name: &'static CStr, opens: bool) {
        self.host().inspect(|host| if opens { host.begin_zone(name) } else { host.end_zone(name) });
    }

    pub fn set_tracing(&mut self, on: bool) {
        self.tracing = on;
    }

    pub fn host(&self) -> Option<&dyn Host> {
        self.host.as_deref()
    }

    /// The host, while tracing is on.
    #[inline]
    pub fn tracer(&self) -> Option<&dyn Host> {
        self.host().filter(|_| self.tracing)
    }

    pub fn notify(&self, notice: Notice<'_>) {
        if let Some(host) = &self.host {
            host.notice(&notice);
        }
    }

    pub fn set_transcript(&mut self, transcript: Option<Box<Transcript>>) {
        self.transcript = transcript;
    }

    #[inline]
    pub fn transcript(&self) -> Option<&Transcript> {
        self.transcript.as_deref()
    }

    #[inline]
    pub fn transcript_mut(&mut self) -> Option<&mut Transcript> {
        self.transcript.as_deref_mut()
    }

    #[cold]
    pub fn clear_transcript(&mut self) {
        self.transcript_mut().into_iter().for_each(Transcript::clear);
    }

    /// The facts or the position of the speaker in `slot` are being read, so a log must have them.
    #[inline(always)]
    pub fn note_read(&self, slot: u32) {
        if let Some(transcript) = self.transcript() {
            transcript.note_read(slot);
        }
    }

    /// A log's answers. From the first call on, the host is no longer asked.
    pub fn replayed_answers(&mut self) -> &mut Answers {
        self.replayed.get_or_insert_default()
    }

    /// Asks for a game-defined test. One that the game lacks is reported once.
    pub fn test(&self, name: Word, context: &Context<'_>) -> Option<bool> {
        let State { names, mounts, .. } = context.state;
        let question = || Question::test(names.word_name(name), context.speaker_id());
        let answer = self.ask(question, |host| host.test(name, &context.moment()));
        if answer.is_none() && mounts.report_unknown_test(name) {
            self.notify(Notice::UnknownTest(names.word_name(name)));
        }
        answer
    }

    pub(super) fn in_earshot(
        &self,
        speaker: &SpeakerRecord,
        listener: &SpeakerRecord,
    ) -> Option<bool> {
        let (speaker_id, listener_id) = (speaker.id, listener.id);
        let pair =
            Pair { speaker: speaker.handle, speaker_id, listener: listener.handle, listener_id };
        self.ask(|| Question::earshot(speaker_id, listener_id), |host| host.in_earshot(&pair))
    }

    #[inline]
    fn ask(
        &self,
        question: impl Fn() -> Question,
        ask_host: impl FnOnce(&dyn Host) -> Option<bool>,
    ) -> Option<bool> {
        if let Some(answers) = &self.replayed {
            return answers.answer(question());
        }
        let answer = ask_host(self.host()?)?;
        if let Some(transcript) = self.transcript() {
            transcript.note_answer(question(), answer);
        }
        Some(answer)
    }
}
