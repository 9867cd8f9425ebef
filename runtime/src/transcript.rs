//! What a log needs from inside a call: the host's answers, the speakers who were read, and the lines
//! that were chosen.

use crate::clock::Time;
use crate::cues::Utterance;
use crate::error::Refusal;
use crate::mounts::{Mounts, Reference};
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

/// A [`SpokenLine`] whose names are still in their databases.
pub(crate) struct Said {
    pub time: Time,
    pub speaker_id: u64,
    pub speaker_name: Word,
    pub concept: Word,
    pub rule: Reference,
    pub line: Reference,
}

impl Said {
    pub fn spelled_out(&self, mounts: &Mounts) -> SpokenLine {
        let &Self { time, speaker_id, speaker_name, concept, rule, line } = self;
        let (rule_id, line_id) = (rule.id, line.id);
        let (rule, line) = (mounts.rule_name(rule).into(), mounts.line_name(line).into());
        SpokenLine { time, speaker_id, speaker_name, concept, rule_id, rule, line_id, line }
    }
}

/// Gathers for the call in progress while a log is recorded or replayed. Some fields are atomic only
/// because queries are made through `&self`.
#[derive(Default)]
pub(crate) struct Transcript {
    /// Each in two halves.
    answers: Vec<[AtomicU32; 2]>,
    answer_count: AtomicUsize,
    /// A bit for each slot, and a bit for each word of those that is not 0.
    reads: [Vec<AtomicU32>; 2],
    spoken: Vec<Said>,
    /// There was no memory for a line.
    has_failed: bool,
}

impl Transcript {
    /// The default keeps only the lines.
    pub fn for_recording(speakers: u32) -> Result<Self, Refusal> {
        let (mut transcript, words) = (Self::default(), speakers.div_ceil(32) as usize);
        lengthen(&mut transcript.answers, ANSWERS, Default::default)?;
        lengthen(&mut transcript.reads[0], words, Default::default)?;
        lengthen(&mut transcript.reads[1], words.div_ceil(32), Default::default)?;
        Ok(transcript)
    }

    #[inline(never)]
    pub fn note_read(&self, slot: u32) {
        for (words, bit) in self.reads.iter().zip([slot, slot / 32]) {
            if let Some(word) = words.get(bit as usize / 32) {
                word.fetch_or(1 << (bit % 32), Relaxed);
            }
        }
    }

    /// Gives `each` the slots that have been read since this was last called.
    pub fn take_reads(&self, each: &mut dyn FnMut(u32)) {
        fn take(words: &[AtomicU32], nth: u32) -> impl Iterator<Item = u32> {
            let word = &words[nth as usize];
            let bits = if word.load(Relaxed) == 0 { 0 } else { word.swap(0, Relaxed) };
            let rest = core::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0).map(move |bits| 32 * nth + bits.trailing_zeros())
        }
        let [slots, words] = &self.reads;
        (0..words.len() as u32)
            .flat_map(|nth| take(words, nth))
            .for_each(|word| take(slots, word).for_each(&mut *each));
    }

    pub fn note_answer(&self, question: Question, answer: bool) {
        if let Some([low, high]) = self.answers.get(self.answer_count.fetch_add(1, Relaxed)) {
            let bits = question.0 | u64::from(answer);
            low.store(bits as u32, Relaxed);
            high.store((bits >> 32) as u32, Relaxed);
        }
    }

    #[cold]
    pub fn note_spoken(&mut self, time: Time, utterance: &Utterance) {
        let &Utterance { speaker, speaker_id, concept, rule, line, .. } = utterance;
        self.has_failed |= self.spoken.try_reserve(1).is_err();
        if !self.has_failed {
            self.spoken.push(Said {
                time,
                speaker_id,
                speaker_name: speaker.name(),
                concept,
                rule,
                line,
            });
        }
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Each question, with its answer in the lowest bit.
    pub fn answers(&self) -> impl ExactSizeIterator<Item = u64> + Clone {
        let noted = self.answers.iter().take(self.answer_count.load(Relaxed));
        noted.map(|[low, high]| u64::from(low.load(Relaxed)) | u64::from(high.load(Relaxed)) << 32)
    }

    pub fn spoken(&self) -> &[Said] {
        &self.spoken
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

impl Clone for Answers {
    fn clone(&self) -> Self {
        let copy = |(&question, (answers, given)): (_, &(Vec<bool>, AtomicUsize))| {
            (question, (answers.clone(), given.load(Relaxed).into()))
        };
        Self(self.0.iter().map(copy).collect())
    }
}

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
