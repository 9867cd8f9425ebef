//! The parts of events.

use sayso::{Outcome, SECOND, Score, Time};
use serde::{Serialize, Serializer};
use std::fmt::Display;

/// A time, which JSON has in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seconds(pub Time);

impl Seconds {
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / SECOND as f64
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(self.as_f64())
    }
}

/// A score, which JSON has as an integer if it is whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Points(pub Score);

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0.thousandths() {
            whole if whole % 1000 == 0 => to.serialize_i64(whole / 1000),
            thousandths => to.serialize_f64(thousandths as f64 / 1000.0),
        }
    }
}

/// An object whose keys keep their order.
#[derive(Clone, Debug)]
pub struct Map<V>(pub Vec<(String, V)>);

impl<V: Serialize> Serialize for Map<V> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

pub(super) fn as_string<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

/// A line that was chosen. Its start and its stop have these fields too.
#[derive(Clone, Debug, Serialize)]
pub struct Chosen {
    pub time: Seconds,
    pub speaker: String,
    /// Many JSON readers would round a number this large.
    #[serde(serialize_with = "as_string")]
    pub speaker_id: u64,
    pub concept: String,
    pub rule: String,
    pub line: String,
    pub text: String,
}

/// A [`Chosen`] that keeps its `type` inside another event.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Tagged {
    Chosen(Box<Chosen>),
}

impl From<Chosen> for Tagged {
    fn from(chosen: Chosen) -> Self {
        Self::Chosen(chosen.into())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Listener {
    pub speaker: String,
    pub knows_as: String,
}

/// A query that brought no line.
#[derive(Debug, Serialize)]
pub struct Unspoken {
    pub speaker: String,
    pub concept: String,
    pub moment: usize,
    pub time: Seconds,
    /// Otherwise it is a followup's, and the speaker may stand for everyone in earshot.
    #[serde(skip)]
    pub was_requested: bool,
    /// The limit on voices that had it dropped.
    pub voice_limit: Option<String>,
}

pub fn outcome_code(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Spoken(_) => "spoken",
        Outcome::Waiting => "waiting",
        Outcome::Dropped => "dropped",
        _ => "silence",
    }
}

#[derive(Debug, Serialize)]
pub struct OwnedFact {
    pub owner: String,
    pub key: String,
    pub value: String,
}

#[derive(Debug, Serialize)]
pub struct PointState {
    pub point: String,
    pub status: &'static str,
    pub count: u32,
    pub times: u32,
    pub subquest: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Player {
    pub player: String,
    pub intensity: u32,
}

#[derive(Debug, Serialize)]
pub struct Spawn {
    pub role: &'static str,
    pub kind: String,
    pub count: u32,
    pub area: u32,
    pub side: &'static str,
    pub time: Seconds,
    /// Wanderers and caches are shown only with the other details.
    #[serde(skip)]
    pub is_detail: bool,
}

#[derive(Debug, Serialize)]
pub struct Info {
    pub name: String,
    pub format_version: u32,
    pub checksum: String,
    /// Rules come first.
    pub counts: Map<usize>,
    pub bytes: usize,
    pub sections: Map<usize>,
    pub matching_bytes: usize,
    pub buckets: usize,
    pub splits: usize,
    pub blocks: usize,
    pub median_bucket_rules: usize,
    pub most_bucket_rules: usize,
    pub rules_outside_lanes: usize,
    pub costliest: Vec<Bucket>,
}

#[derive(Debug, Serialize)]
pub struct Bucket {
    pub path: Vec<String>,
    pub rules: usize,
    pub tests: usize,
    pub cost: usize,
    pub causes: Vec<String>,
}

pub(super) fn diagnostic<S: Serializer>(
    it: &sayso_compiler::Diagnostic,
    to: S,
) -> Result<S::Ok, S::Error> {
    use serde::ser::SerializeStruct;
    let mut object = to.serialize_struct("Diagnostic", 10)?;
    object.serialize_field("severity", &it.severity.to_string())?;
    object.serialize_field("code", it.code)?;
    object.serialize_field("message", &it.message)?;
    object.serialize_field("help", &it.help)?;
    object.serialize_field("rule", &it.rule)?;
    object.serialize_field("file", &it.file)?;
    object.serialize_field("line", &it.line)?;
    object.serialize_field("column", &it.column)?;
    object.serialize_field("length", &it.length)?;
    object.serialize_field("cell", &it.cell)?;
    object.end()
}
