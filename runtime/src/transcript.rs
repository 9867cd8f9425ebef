//! What a log needs from inside a call: the host's answers, and the lines that were chosen.

use crate::clock::Time;
use crate::cues::Utterance;
use crate::error::Refusal;
use crate::mounts::Mounts;
use crate::storage::{IdMap, lengthen};
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use sayso_kernel::Word;
use sayso_kernel::identity::{combine, of_name};

/// How many answers of the host's one call can record.
const ANSWERS: usize = 1 << 16;

/// A hash of something asked of the host. Its lowest bit is left for the answer.
#[derive(Clone, Copy)]
pub(crate) struct Question(u64);

impl Question {
    pub fn test(name: &str, speaker_id: u64) -> Self {
        Self(combine(of_name(name), speaker_id) & !1)
    }

    pub fn earshot(speaker_id: u64, listener_id: u64) -> Self {
        Self(combine(combine(0, speaker_id), listener_id) & !1)
    }
}

/// A line that was chosen and committed to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpokenLine {
    /// When it was chosen.
    pub time: Time,
    /// The speaker's lasting id.
    pub speaker_id: u64,
    /// The speaker's name.
    pub speaker_name: Word,
    /// The concept that it answered.
    pub concept: Word,
    /// The rule's identity.
    pub rule_id: u64,
    /// The rule's name.
    pub rule: String,
    /// The line's identity.
    pub line_id: u64,
    /// The line's name.
    pub line: String,
}

impl SpokenLine {
    #[cold]
    pub(crate) fn new(mounts: &Mounts, time: Time, utterance: &Utterance) -> Self {
        Self {
            time,
            speaker_id: utterance.speaker_id,
            speaker_name: utterance.speaker.name(),
            concept: utterance.concept,
            rule_id: utterance.rule.id,
            rule: mounts.rule_name(utterance.rule).into(),
            line_id: utterance.line.id,
            line: mounts.line_name(utterance.line).into(),
        }
    }
}

/// Gathers for the call in progress while a log is recorded or replayed.
#[derive(Default)]
pub(crate) struct Transcript {
    /// Each in two halves. They are atomic only because the host is asked through `&self`.
    answers: Vec<[AtomicU32; 2]>,
    answer_count: AtomicUsize,
    spoken: Vec<SpokenLine>,
}

impl Transcript {
    /// One with room for the host's answers. The default keeps only the lines.
    pub fn with_answers() -> Result<Self, Refusal> {
        let mut transcript = Self::default();
        lengthen(&mut transcript.answers, ANSWERS, Default::default).map(|()| transcript)
    }

    pub fn note_answer(&self, question: Question, answer: bool) {
        if let Some([low, high]) = self.answers.get(self.answer_count.fetch_add(1, Relaxed)) {
            let bits = question.0 | u64::from(answer);
            low.store(bits as u32, Relaxed);
            high.store((bits >> 32) as u32, Relaxed);
        }
    }

    pub fn note_spoken(&mut self, line: SpokenLine) {
        self.spoken.push(line);
    }

    /// Each question, with its answer in the lowest bit.
    pub fn answers(&self) -> impl ExactSizeIterator<Item = u64> + Clone {
        let noted = self.answers.iter().take(self.answer_count.load(Relaxed));
        noted.map(|[low, high]| u64::from(low.load(Relaxed)) | u64::from(high.load(Relaxed)) << 32)
    }

    pub fn spoken(&self) -> &[SpokenLine] {
        &self.spoken
    }

    pub fn take_spoken(&mut self) -> Vec<SpokenLine> {
        core::mem::take(&mut self.spoken)
    }

    pub fn clear(&mut self) {
        *self.answer_count.get_mut() = 0;
        self.spoken.clear();
    }
}

/// The host's answers in the latest call that asked each question. They are given out in order, and
/// then the last again, so that edited rules that ask more get a likely answer.
#[derive(Default)]
pub(crate) struct Answers(IdMap<u64, (Vec<bool>, AtomicUsize)>);

impl Answers {
    pub fn answer(&self, question: Question) -> Option<bool> {
        let (answers, given) = self.0.get(&question.0)?;
        answers.get(given.fetch_add(1, Relaxed)).or(answers.last()).copied()
    }

    pub fn learn(&mut self, recorded: &[u64]) {
        recorded.iter().for_each(|bits| _ = self.0.remove(&(bits & !1)));
        recorded.iter().for_each(|bits| self.0.entry(bits & !1).or_default().0.push(bits & 1 == 1));
    }
}
