//! The marks between two times, in order and in full, for the list under the timeline.

use super::{Request, describe, timeline};
use crate::Result;
use crate::inspect::index::MarkId;
use serde_json::{Value, json};

const MOST_LISTED: usize = 60;

/// If there are too many, those around `mark` are given, or else the first.
pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let index = &recording.index;
    let mut is_shown = vec![false; index.rows.len()];
    timeline::rows(index, params).into_iter().for_each(|row| is_shown[row as usize] = true);
    let (from, to) = (params.time("from")?.unwrap_or(0), params.time("to")?.unwrap_or(index.end));
    let span = index.marks.partition_point(|it| it.at < from)
        ..index.marks.partition_point(|it| it.at <= to);
    let ids = Vec::from_iter(span.filter(|&id| is_shown[index.marks[id].row as usize]));
    let chosen = params.number("mark")?.and_then(|id| ids.binary_search(&id).ok());
    let first = chosen
        .unwrap_or(0)
        .saturating_sub(MOST_LISTED / 2)
        .min(ids.len().saturating_sub(MOST_LISTED));
    let marks =
        ids[first..].iter().take(MOST_LISTED).map(|&id| describe::mark(recording, id as MarkId));
    Ok(json!({"count": ids.len(), "marks": Value::from_iter(marks)}))
}
