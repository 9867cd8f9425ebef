//! Recording a log.
//!
//! A log is a magic number and a version, then records: a length, that many bytes, and a two-byte
//! check. The first record is the [`Config`](crate::Config). Each other is a call, followed, if
//! there were any, by the host's answers and the lines that were chosen during it.

use super::wire::{Blob, Output, Writer};
use super::{Call, SpokenLine};
use crate::cue::Take;
use crate::error::lengthen;
use crate::runtime::{Engine, Work};
use crate::{Error, Moment, Runtime, Word};
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use sayso_kernel::identity::{combine, of_name};

pub(super) const MAGIC: [u8; 8] = *b"SAYSOLOG";
pub(super) const VERSION: u32 = 1;
/// How many answers of the host's one call can record.
const ANSWERS: usize = 1 << 16;

pub(super) fn check_of(record: &[u8]) -> [u8; 2] {
    (record.iter().fold(record.len() as u64, |hash, &byte| combine(hash, byte.into())) as u16)
        .to_le_bytes()
}

/// The identity of something asked of the host. Its lowest bit is left for the answer.
#[derive(Clone, Copy)]
pub(crate) struct Question(pub u64);

impl Question {
    pub fn test(name: Word, moment: &Moment<'_>) -> Self {
        let name = of_name(moment.engine.vocabulary.word_name(name));
        Self(combine(name, moment.speaker_id().unwrap_or(0)) & !1)
    }

    pub fn earshot(speaker_id: u64, listener_id: u64) -> Self {
        Self(combine(combine(0, speaker_id), listener_id) & !1)
    }
}

/// Where a log's bytes go.
type Sink = Box<dyn FnMut(&[u8]) + Send + Sync>;

pub(crate) struct Recorder {
    /// `None` in a replay, which wants only the lines.
    sink: Option<Sink>,
    record: Output,
    frame: Output,
    /// Each in two halves. They are atomic only because the host is asked through `&self`.
    answers: Vec<[AtomicU32; 2]>,
    answer_count: AtomicUsize,
    pub spoken: Vec<SpokenLine>,
}

impl Recorder {
    pub(super) fn new(sink: Option<Sink>) -> Result<Self, Error> {
        let mut answers = Vec::new();
        lengthen(&mut answers, if sink.is_some() { ANSWERS } else { 0 }, Default::default)?;
        let (record, frame, answer_count, spoken) = Default::default();
        Ok(Self { sink, record, frame, answers, answer_count, spoken })
    }

    /// Sends the record to the sink, whole. Once memory has run out, the log ends.
    fn flush(&mut self) {
        self.frame.counted(&self.record.bytes);
        self.frame.raw(&check_of(&self.record.bytes));
        if let Some(sink) = self.sink.as_mut().filter(|_| !self.record.failed && !self.frame.failed)
        {
            sink(&self.frame.bytes);
        }
        self.frame.bytes.clear();
        self.record.bytes.clear();
    }
}

impl Engine {
    fn log(&mut self, write: impl FnOnce(&mut Writer<'_>, &[[AtomicU32; 2]], &[SpokenLine])) {
        if let Some(Recorder { sink: Some(_), record, answers, answer_count, spoken, .. }) =
            self.recorder.as_deref_mut()
        {
            let mut writer = Writer {
                out: record,
                vocabulary: &self.vocabulary,
                speakers: &self.state.speakers,
            };
            write(&mut writer, &answers[..ANSWERS.min(*answer_count.get_mut())], spoken);
            // Previews ask the host too, and what they were told is not part of any call.
            *answer_count.get_mut() = 0;
            spoken.clear();
        }
    }

    #[cold]
    fn begin_record(&mut self, call: &Call<'_>) {
        self.log(|writer, _, _| writer.put(call));
    }

    #[cold]
    fn end_record(&mut self) {
        self.log(|writer, answers, spoken| {
            if !answers.is_empty() || !spoken.is_empty() {
                writer.list(answers.iter().map(|[low, high]| {
                    u64::from(low.load(Relaxed)) | u64::from(high.load(Relaxed)) << 32
                }));
                writer.list::<SpokenLine>(spoken.iter());
            }
        });
        if let Some(recorder) = &mut self.recorder {
            recorder.flush();
        }
    }

    #[inline]
    pub(crate) fn note_answer(&self, question: impl FnOnce() -> Question, answer: bool) {
        let Some(recorder) = &self.recorder else { return };
        if let Some([low, high]) = recorder.answers.get(recorder.answer_count.fetch_add(1, Relaxed))
        {
            let bits = question().0 | u64::from(answer);
            low.store(bits as u32, Relaxed);
            high.store((bits >> 32) as u32, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn note_spoken(&mut self, take: &Take) {
        if let Some(mut recorder) = self.recorder.take() {
            recorder.spoken.push(SpokenLine::new(self, take));
            self.recorder = Some(recorder);
        }
    }
}

/// # Recording
impl Runtime {
    /// Runs a call, and logs it if a log is being kept.
    #[inline(always)]
    pub(crate) fn recorded<'a, T>(
        &mut self,
        call: impl FnOnce() -> Call<'a>,
        run: impl FnOnce(&mut Engine, &mut Work) -> T,
    ) -> T {
        let is_recording = self.engine.recorder.is_some();
        if is_recording {
            self.engine.begin_record(&call());
        }
        let result = run(&mut self.engine, &mut self.work);
        if is_recording {
            self.engine.end_record();
        }
        result
    }

    /// Starts a log of the state as it is now and every call from now on, for [`Replay`](crate::Replay).
    ///
    /// `sink` gets each call's bytes as the call ends, and should append them to a file. A log that
    /// is cut short anywhere replays up to the cut. Recording allocates.
    pub fn start_recording(&mut self, mut sink: Sink) -> Result<(), Error> {
        let (save, engine) = (self.save()?, &mut self.engine);
        sink(&[&MAGIC[..], &VERSION.to_le_bytes()].concat());
        engine.recorder = Some(Box::new(Recorder::new(Some(sink))?));
        let config = engine.config.clone();
        engine.log(|writer, _, _| writer.put(&config));
        engine.end_record();
        let mounted: Vec<_> =
            self.mounts().map(|(mount, database)| (mount, database.clone())).collect();
        for (mount, database) in mounted {
            self.recorded(
                || Call::Mount {
                    mount,
                    name: database.name().into(),
                    checksum: database.checksum(),
                },
                |_, _| (),
            );
        }
        self.recorded(|| Call::Load { save: Blob(save.into()) }, |_, _| ());
        Ok(())
    }

    /// Ends the log, and drops its sink.
    pub fn stop_recording(&mut self) {
        self.engine.recorder = None;
    }
}
