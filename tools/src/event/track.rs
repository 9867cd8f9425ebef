//! A cue of the stage's.

use super::{Event, Map, Seconds};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Track {
    pub time: Seconds,
    pub change: &'static str,
    pub performance: u64,
    pub strategy: String,
    pub block: Option<String>,
    pub behaviour: Option<String>,
    pub role: Option<String>,
    pub action: Option<&'static str>,
    pub name: Option<String>,
    pub ticket: Option<u64>,
    pub offset: Seconds,
    pub blends: bool,
    pub payload: Map<String>,
    /// Of an end, and of an event that is ignored.
    pub reason: Option<&'static str>,
}

impl From<Track> for Event {
    fn from(track: Track) -> Self {
        Self::Track(track.into())
    }
}

impl Track {
    /// Without `details`, it leaves out what the next row or a line shows anyway.
    pub(super) fn text(&self, details: bool) -> Option<String> {
        let Self { strategy, change, reason, offset, .. } = self;
        let [block, behaviour, role, name] = [&self.block, &self.behaviour, &self.role, &self.name]
            .map(|it| it.as_deref().unwrap_or(""));
        let filled =
            if block == behaviour { block.into() } else { format!("{block}, as {behaviour},") };
        let why =
            reason.filter(|&it| it != "complete").map(|it| format!(": {}", it.replace('-', " ")));
        let (is_plain, why) = (why.is_none(), why.unwrap_or_default());
        let action = self.action.unwrap_or("");
        let named = format!("{action} {name}");
        Some(match *change {
            "performance-began" => format!("(strategy {strategy} begins)"),
            "performance-ended" => format!("(strategy {strategy} ends{why})"),
            "behaviour-began" => format!("({filled} begins)"),
            "behaviour-ended" => format!("({filled} ends{why})"),
            "action-started" if details || matches!(action, "do" | "play") => {
                let fields: String =
                    self.payload.0.iter().map(|(name, it)| format!(" {name}={it}")).collect();
                let from = if offset.0 > 0 { format!(", from {offset}") } else { String::new() };
                format!(
                    "{role} | {}{fields}{from}{}",
                    named.trim_end(),
                    if self.blends { ", blended" } else { "" }
                )
            }
            "action-ended" if details || action == "do" || action == "play" && !is_plain => {
                format!("{role} | ({} ends{why})", if name.is_empty() { action } else { name })
            }
            "event-ignored" => format!("({block} is not taken{why})"),
            _ => return None,
        })
    }
}

/// A block or a branch, in `tracks`.
#[derive(Debug, Serialize)]
pub struct BlockState {
    pub block: String,
    pub state: &'static str,
    pub detail: String,
    pub actions: Vec<TrackState>,
}

#[derive(Debug, Serialize)]
pub struct TrackState {
    pub role: String,
    pub label: String,
    pub state: &'static str,
    pub detail: String,
}
