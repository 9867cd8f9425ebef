//! The marks of some rows between two times. Those too close to tell apart come as one run, so
//! the answer's size depends on the screen and not on the log.

use super::{Request, describe};
use crate::Result;
use crate::event::Seconds;
use crate::inspect::index::{Index, MarkId, Row};
use crate::inspect::{Params, recording::Recording};
use sayso::Time;
use serde_json::{Value, json};
use std::cmp::Reverse;

const MOST_ROWS: usize = 200;
const MOST_PIXELS: u64 = 16_384;
/// In pixels: a mark that is narrower may join a run, and one that is wider has room for words.
const NARROW: u64 = 3;
const LABELLED: u64 = 24;

/// The rows whose names have `speaker` in them, in the `order` that is asked for.
pub fn rows(index: &Index, params: &Params) -> Vec<u32> {
    let wanted = params.text("speaker").map(|it| it.trim().to_lowercase());
    let has_name = |row: &Row| {
        wanted.as_ref().is_none_or(|wanted| {
            describe::row_name(index, row).to_lowercase().contains(wanted)
                || row.speaker_id.is_some_and(|id| id.to_string() == *wanted)
        })
    };
    let row = |&at: &u32| &index.rows[at as usize];
    let mut rows = Vec::from_iter((0..index.rows.len() as u32).filter(|at| has_name(row(at))));
    match params.text("order") {
        Some("lines") => rows.sort_by_key(|at| Reverse(row(at).lines)),
        Some("name") => rows.sort_by_cached_key(|at| row(at).name.to_lowercase()),
        _ => {}
    }
    rows.sort_by_key(|at| row(at).speaker_id.is_some());
    rows
}

struct Run {
    first: MarkId,
    kind: &'static str,
    end: Time,
    count: usize,
}

fn runs(index: &Index, row: &Row, (from, to): (Time, Time), pixel: Time) -> Vec<Run> {
    let position = |at: Time| row.marks.partition_point(|&id| index.mark(id).at < at);
    let earliest = from.saturating_sub(row.longest);
    let open = row.open.iter().filter(|&&id| index.mark(id).at < earliest);
    let near =
        row.marks.get(position(earliest)..position(to.saturating_add(1))).unwrap_or_default();
    // For each kind, the run that may still grow.
    let (mut runs, mut growing) = (Vec::<Run>::new(), Vec::<(&str, usize)>::new());
    for &id in open.chain(near) {
        let mark = index.mark(id);
        let (kind, end) = (describe::kind_code(mark), mark.end.unwrap_or(index.end).max(mark.at));
        if end < from {
            continue;
        }
        let is_narrow = end - mark.at < pixel.saturating_mul(NARROW);
        let last = growing.iter().position(|it| it.0 == kind).map(|at| growing.swap_remove(at).1);
        let joined = last.filter(|&at| {
            is_narrow && mark.at.saturating_sub(runs[at].end) < pixel.saturating_mul(NARROW)
        });
        let at = joined.unwrap_or_else(|| {
            runs.push(Run { first: id, kind, end, count: 0 });
            runs.len() - 1
        });
        (runs[at].end, runs[at].count) = (runs[at].end.max(end), runs[at].count + 1);
        growing.extend(is_narrow.then_some((kind, at)));
    }
    runs
}

fn run_json(recording: &Recording, run: Run, pixel: Time) -> Value {
    let mark = recording.index.mark(run.first);
    let mut json = json!({"kind": run.kind, "at": Seconds(mark.at), "end": Seconds(run.end), "count": run.count});
    if run.count == 1 {
        json["id"] = run.first.into();
        let has_room = run.end - mark.at >= pixel.saturating_mul(LABELLED);
        if has_room || pixel <= sayso::SECOND / LABELLED {
            json["start"] = json!(Seconds(mark.start));
            json["label"] = describe::label(recording, mark).into();
        }
    }
    json
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let index = &recording.index;
    let span =
        (params.time("from")?.unwrap_or(index.start()), params.time("to")?.unwrap_or(index.end));
    let pixels = params.number("pixels")?.unwrap_or(1000).clamp(1, MOST_PIXELS);
    let (first, count) =
        (params.number("first")?.unwrap_or(0), params.number("count")?.unwrap_or(MOST_ROWS));
    let (all, pixel) = (rows(index, params), (span.1.saturating_sub(span.0) / pixels).max(1));
    let shown = all.iter().skip(first).take(count.min(MOST_ROWS)).map(|&at| {
        let row = &index.rows[at as usize];
        let runs =
            runs(index, row, span, pixel).into_iter().map(|it| run_json(recording, it, pixel));
        let mut json = json!({
            "name": describe::row_name(index, row),
            "speaker_id": row.speaker_id.map(|id| id.to_string()),
            "lines": row.lines,
        });
        json["runs"] = runs.collect();
        json
    });
    let mut json = json!({"total": all.len(), "first": first});
    json["rows"] = shown.collect();
    Ok(json)
}
