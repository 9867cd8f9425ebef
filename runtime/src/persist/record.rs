//! Recording a log.
//!
//! A log is a magic number and a version, then records: a length, that many bytes, and a two-byte
//! check. The first record is the [`Config`](crate::Config). Each other is a call, followed, if
//! there were any, by the host's answers and the lines that were chosen during it.
//!
//! A library's entry follows those, in the record of a call that does nothing. So a release that
//! knows of no entries still replays the log.

use super::Call;
use super::wire::{Blob, Output, Wire, Writer};
use crate::error::Refusal;
use crate::request::Owner;
use crate::state::State;
use crate::transcript::{SpokenLine, Transcript};
use alloc::boxed::Box;
use sayso_kernel::container::Section;
use sayso_kernel::identity::combine;

pub(crate) const MAGIC: [u8; 8] = *b"SAYSOLOG";
pub(crate) const VERSION: u32 = 2;

pub(crate) fn check_of(record: &[u8]) -> [u8; 2] {
    (record.iter().fold(record.len() as u64, |hash, &byte| combine(hash, byte.into())) as u16)
        .to_le_bytes()
}

/// Where a log's bytes go.
pub(crate) type Sink = Box<dyn FnMut(&[u8]) + Send + Sync>;

pub(crate) struct Recorder {
    sink: Sink,
    record: Output,
    frame: Output,
}

impl Recorder {
    /// Writes the head of a log, and starts the state's transcript.
    pub fn start(state: &mut State, mut sink: Sink) -> Result<Self, Refusal> {
        state.callbacks.set_transcript(Some(Transcript::with_answers()?));
        sink(&[&MAGIC[..], &VERSION.to_le_bytes()].concat());
        let mut recorder = Self { sink, record: Output::default(), frame: Output::default() };
        recorder.begin(state, &(state.config.clone(), state.config.when_full));
        recorder.end(state);
        Ok(recorder)
    }

    /// Begins a record, while the speakers that `call` names still exist.
    #[cold]
    pub fn begin(&mut self, state: &mut State, call: &impl Wire) {
        Writer { out: &mut self.record, names: &state.names, speakers: &state.speakers }.put(call);
        // Previews ask the host too, and what they were told is not part of any call.
        if let Some(transcript) = state.callbacks.transcript() {
            transcript.clear();
        }
    }

    pub fn entry(&mut self, state: &mut State, Section { tag, version, bytes }: Section<'_>) {
        let nothing = Call::SetFacts { owner: Owner::World, facts: Default::default() };
        let (answers, lines) = (0u64, 0u64);
        let entry = ((u32::from_le_bytes(tag), version), Blob(bytes.into()));
        self.begin(state, &((nothing, (answers, lines)), entry));
        self.end(state);
    }

    /// Sends the record to the sink, whole. Once memory has run out, the log ends.
    #[cold]
    pub fn end(&mut self, state: &mut State) {
        if let Some(transcript) = state.callbacks.transcript()
            && transcript.answers().len() + transcript.spoken().len() > 0
        {
            let mut writer =
                Writer { out: &mut self.record, names: &state.names, speakers: &state.speakers };
            writer.list::<u64>(transcript.answers());
            writer.list::<SpokenLine>(transcript.spoken().iter());
        }
        self.frame.counted(&self.record.bytes);
        self.frame.raw(&check_of(&self.record.bytes));
        if !self.record.failed && !self.frame.failed {
            (self.sink)(&self.frame.bytes);
        }
        self.frame.bytes.clear();
        self.record.bytes.clear();
    }
}
