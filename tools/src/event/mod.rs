//! Every result of every tool. An event serializes to its JSON object, and displays as its text.
//!
//! Fields are in the order that the JSON has them. Those that it skips serve only the text.

mod shapes;
mod tally;
mod text;
mod track;
mod verdict;

pub use shapes::*;
pub use tally::{Counted, Obstacle, Tally};
pub use text::count;
pub use track::{BlockState, Track, TrackState};
pub use verdict::{Explanation, Verdict};

use crate::Result;
use sayso::why::Why;
use sayso_compiler::Diagnostic;
use serde::Serialize;
use std::path::PathBuf;

/// Where events go. If it fails, the work stops.
pub trait Sink {
    fn emit(&mut self, event: Event) -> Result;

    fn warn(&mut self, message: String) -> Result {
        self.emit(Remark::Warning { place: None, message }.into())
    }
}

impl Sink for Vec<Event> {
    fn emit(&mut self, event: Event) -> Result {
        self.push(event);
        Ok(())
    }
}

impl<F: FnMut(Event) -> Result> Sink for F {
    fn emit(&mut self, event: Event) -> Result {
        self(event)
    }
}

#[rustfmt::skip]
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Event {
    // The transcript of a session.
    /// A line that waits out its predelay.
    Chosen(Chosen),
    /// A line starts. It has an `audience` unless everyone hears it and knows the speaker by name.
    Line {
        #[serde(flatten)] chosen: Chosen, payload: Map<String>, listeners: Vec<Listener>,
        #[serde(skip)] audience: Option<String>,
    },
    Stopped { #[serde(flatten)] chosen: Chosen, reason: &'static str },
    Silence(Unspoken),
    Waiting(Unspoken),
    Dropped(Unspoken),
    Notice { message: String, time: Seconds },
    Saved { file: String, time: Seconds },
    Loaded { file: String, lost: Vec<String>, time: Seconds },
    Note { text: String },

    // A session's listings.
    Speaker { speaker: String, name: String, parked: bool, conversations: Vec<String>, heard_by: Vec<String> },
    Fact(OwnedFact),
    Memory { #[serde(flatten)] fact: OwnedFact, written_by: Option<String>, written_at: Seconds, expires_at: Option<Seconds> },
    Moment { moment: usize, time: Seconds, speaker: String, concept: String, outcome: &'static str },
    /// A line that `audition` or `find` shows.
    Listed { line: String, text: String, location: Option<String>, payload: Map<String>, duration: Seconds, #[serde(skip)] is_brief: bool },
    /// Its times count from the first line.
    Wear { heard: usize, different: usize, span: Seconds, last_new: Option<Seconds> },
    WornLine { line: String, rule: String, text: String, heard: usize, soonest: Seconds, median: Seconds },
    Help { form: &'static str, about: &'static str },

    // Quests and the director.
    Quest {
        quest: String, title: String, status: &'static str, points: Vec<PointState>, explanation: String,
        #[serde(skip)] is_brief: bool,
    },
    /// It has a `goal` while a point is part of the way there.
    Change {
        quest: String, point: Option<String>, status: &'static str, count: Option<u32>, time: Seconds,
        #[serde(skip)] goal: Option<u32>,
    },
    Journal { time: Seconds, entry: String, text: String, quest: String, point: Option<String>, succeeded: bool },
    Director { phase: &'static str, progress: u32, players: Vec<Player>, time: Seconds },
    Phase { phase: &'static str, time: Seconds },
    Spawn(Spawn),
    Despawn(Spawn),
    Simulation {
        seed: u64, finished: bool, duration: Seconds, peaks: usize, mobs: usize, specials: usize, bosses: usize,
        percent_in_relax: usize, #[serde(skip)] summary: String,
    },
    Playtest {
        seed: u64, finished: bool, duration: Seconds, peaks: usize, mobs: usize, specials: usize, bosses: usize,
        percent_in_relax: usize, bots: Vec<String>, alive: usize, kills: u32, downs: usize, revives: u32, heals: u32,
        stuck: usize, moved: usize, lines: usize, unspoken: Vec<&'static str>, unwritten: Vec<&'static str>,
        #[serde(skip)] summary: String,
    },

    // Group behaviours.
    Track(Box<Track>),
    Tracks { performance: u64, strategy: String, blocks: Vec<BlockState>, explanation: String },
    Filled { time: Seconds, performance: u64, block: String, behaviour: String, explanation: String },

    // Matching, and why.
    Answer { rule: Option<String>, score: Points, line: Option<String>, text: Option<String> },
    /// Its text is two fields with a tab between.
    Ties { score: Points, rules: Vec<String> },
    Explanation(Box<Explanation>),
    /// Its JSON is the `Verdict`s and `WhyNotice`s that follow it, which have no text.
    #[serde(skip)]
    Why(Box<Why>),
    #[serde(rename = "notice")]
    WhyNotice { time: Seconds, message: String },

    // Logs.
    #[serde(rename = "chosen")]
    Logged(Chosen),
    Restored { time: Seconds },
    Transition {
        time: Seconds, speaker: String, #[serde(serialize_with = "shapes::as_string")] speaker_id: u64,
        behaviour: String, change: &'static str,
        action: String, next: Option<String>, reason: String, #[serde(skip)] text: String,
    },
    Difference { was: Option<Tagged>, now: Option<Tagged> },
    Replayed { calls: usize, time: Seconds, lines: usize, differences: usize, edited: Vec<String>, cut_short: bool },
    Tally(Box<Tally>),
    /// After the answers that it counts. Their JSON stays a list of verdicts.
    #[serde(skip)]
    ClosingTally(Box<Tally>),
    /// A log has no `peak` for names.
    Capacity { name: &'static str, given: u32, peak: Option<u32>, was_full: bool, suggested: u32 },
    /// Bytes, with all the log's databases mounted. A config that is past the limits has none.
    Budget { given: Option<u64>, suggested: Option<u64> },
    Listening { address: String },
    Coverage { rules: usize, rules_heard: usize, lines: usize, lines_heard: usize },
    SilentConcept {
        concept: String, raised: usize, silences: usize, examined: usize,
        obstacle: Option<String>, obstacle_count: Option<usize>,
    },
    OverusedLine { line: String, location: Option<String>, heard: usize, within: usize, #[serde(skip)] text: String },
    UnheardRule { rule: String, location: Option<String> },
    UnheardLine { line: String, location: Option<String>, #[serde(skip)] text: String },

    // Sources, and the files made from them.
    Diagnostic(#[serde(serialize_with = "shapes::diagnostic")] Box<Diagnostic>),
    /// Of a check. It has no text.
    Summary { errors: usize, warnings: usize, notes: usize, codes: Map<usize>, allowed: usize, known: usize, fixed: usize },
    Baseline { file: String, findings: usize },
    Built { file: String, rules: usize, bytes: usize, warnings: usize },
    Pack { file: String, language: String, translated: usize, texts: usize, bytes: usize },
    Ids { file: String, count: usize },
    Renamed { file: String, count: usize },
    CallSheet { actor: String, lines: usize, words: usize },
    Created { files: [String; 4] },
    Exported { file: String, count: usize, unit: &'static str },
    Info(Box<Info>),

    /// A heading or a gap, for people only.
    #[serde(skip)]
    Caption(&'static str),
    #[serde(skip)]
    Remark(Remark),
    #[serde(untagged)]
    Verdict(Box<Verdict>),
}

impl Event {
    /// Whether it can be serialized.
    pub fn has_json(&self) -> bool {
        !matches!(self, Self::Why(_) | Self::ClosingTally(_) | Self::Caption(_) | Self::Remark(_))
    }
}

/// What is said beside the results, as on standard error.
#[derive(Debug)]
pub enum Remark {
    Warning {
        place: Option<String>,
        message: String,
    },
    /// In a play file. At the prompt, its line is 0.
    Mistake(Box<Diagnostic>),
    /// The errors and warnings, if any, of a source that was compiled on the way.
    Compiled(Vec<Diagnostic>),
    Reloaded(PathBuf),
    /// With the cause, unless that was in a `Compiled`.
    NotReloaded(PathBuf, Option<String>),
}

impl From<Remark> for Event {
    fn from(remark: Remark) -> Self {
        Self::Remark(remark)
    }
}

impl From<&Diagnostic> for Event {
    fn from(diagnostic: &Diagnostic) -> Self {
        Self::Diagnostic(diagnostic.clone().into())
    }
}
