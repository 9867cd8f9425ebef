//! The JSON and the words that several views share.

use crate::event::Seconds;
use crate::inspect::catalog::Line;
use crate::inspect::index::{Index, Kind, Mark, MarkId, Row};
use crate::inspect::{Params, recording::Recording};
use crate::{Failure, Result};
use sayso::StopReason;
use serde_json::{Value, json};

/// Speakers of one name are told apart by number.
pub fn row_name(index: &Index, row: &Row) -> String {
    match index.namesakes.get(&row.name) {
        Some(2..) if row.speaker_id.is_some() => format!("{} {}", row.name, row.ordinal),
        _ => row.name.clone(),
    }
}

pub fn kind_code(mark: &Mark) -> &'static str {
    match mark.kind {
        Kind::Line if mark.stop.is_some_and(|it| it != StopReason::Ended) => "cut-off",
        Kind::Line => "line",
        Kind::Wait => "wait",
        Kind::Silence => "silence",
        Kind::Dropped => "dropped",
        Kind::Notice => "notice",
    }
}

/// A line with no text shows its id.
pub fn words_of(line: &Line) -> &str {
    if line.text.is_empty() { &line.name } else { &line.text }
}

/// A line's words, a notice, or else the concept.
pub fn label<'a>(recording: &'a Recording, mark: &'a Mark) -> &'a str {
    match mark.kind {
        Kind::Line => {
            let written = || recording.catalog().lines.get(mark.line).map_or("", words_of);
            mark.filled.as_deref().unwrap_or_else(written)
        }
        Kind::Notice => mark.notice.as_deref().unwrap_or_default(),
        _ => mark.concept.map_or("", |it| &recording.index.concepts[it as usize].name),
    }
}

/// What became of it, as a sentence.
fn fate(mark: &Mark) -> String {
    let length = mark.end.map(|end| (Seconds(end - mark.start).as_f64() * 100.0).round() / 100.0);
    match (mark.kind, length, &mark.notice) {
        (Kind::Line, Some(length), _) => match mark.stop {
            Some(StopReason::Ended) => format!("Said in full, in {length} s."),
            Some(reason) => format!("Cut off after {length} s: {}.", stop_text(reason)),
            None => format!("A save was loaded {length} s into it."),
        },
        (Kind::Line, None, _) => "The log has no end for it.".into(),
        (Kind::Wait, Some(length), Some(notice)) => {
            format!("Waited {length} s, and then {notice}.")
        }
        (Kind::Wait, Some(length), None) => format!("Waited {length} s, and was asked again."),
        (Kind::Wait, None, _) => "Still waiting at the end of the log.".into(),
        (Kind::Silence, ..) => "Nothing was said.".into(),
        (Kind::Dropped, ..) => "It had a line, which was dropped.".into(),
        (Kind::Notice, ..) => "The runtime told the game so.".into(),
    }
}

fn stop_text(reason: StopReason) -> &'static str {
    match reason {
        StopReason::Replaced => "its speaker began another line",
        StopReason::SpeakerGone => "its speaker was removed or parked",
        StopReason::CutByGame => "the game cut it",
        StopReason::AudioFailed => "the game could not play it",
        StopReason::Unmounted => "it was unmounted",
        StopReason::VoiceStolen => "another line took its voice",
        _ => "it was interrupted",
    }
}

pub fn mark(recording: &Recording, id: MarkId) -> Value {
    let (index, catalog) = (&recording.index, recording.catalog());
    let mark = index.mark(id);
    let row = &index.rows[mark.row as usize];
    json!({
        "id": id,
        "kind": kind_code(mark),
        "speaker": row_name(index, row),
        "speaker_id": row.speaker_id.map(|id| id.to_string()),
        "at": Seconds(mark.at),
        "end": Seconds(mark.end.unwrap_or(index.end)),
        "clock": Seconds(index.clock(mark.at)),
        "concept": mark.concept.map(|it| &index.concepts[it as usize].name),
        "label": label(recording, mark),
        "fate": fate(mark),
        "rule": catalog.rules.get(mark.rule).map(|it| &it.name),
        "line": catalog.lines.get(mark.line).map(|it| &it.name),
        "is_later_line": mark.is_later_line,
    })
}

/// The mark that the parameter `mark` names, if it is given.
pub fn chosen_mark(index: &Index, params: &Params) -> Result<Option<MarkId>> {
    match params.number::<MarkId>("mark")? {
        Some(id) if id as usize >= index.marks.len() => Err(Failure::new("there is no such mark")),
        id => Ok(id),
    }
}

pub fn times_heard(index: &Index, line: &Line) -> usize {
    index.lines.get(&line.id).map_or(0, Vec::len)
}

pub fn line(recording: &Recording, line: &Line) -> Value {
    let rules = recording.catalog().rules_of(line);
    json!({
        "line": line.name,
        "text": words_of(line),
        "location": line.location,
        "rule": rules.first().map(|it| &it.name),
        "speakers": rules.first().map_or(&[][..], |it| &it.speakers),
        "heard": times_heard(&recording.index, line),
    })
}
