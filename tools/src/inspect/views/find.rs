//! One mark and the position of its row: the nearest to a time, or a step from another.

use super::{Request, describe, timeline};
use crate::inspect::index::{Index, MarkId};
use crate::{Failure, Result};
use sayso::Time;
use serde_json::{Value, json};

/// Of marks in order, the one that is under way at `at`, or else nearest to it.
fn nearest(index: &Index, marks: &[MarkId], at: Time, kinds: &[&str]) -> Option<MarkId> {
    let (before, after) = marks.split_at(marks.partition_point(|&id| index.mark(id).at <= at));
    let is_wanted =
        |id: &&MarkId| kinds.is_empty() || kinds.contains(&describe::kind_code(index.mark(**id)));
    let distance = |&id: &MarkId| {
        let mark = index.mark(id);
        mark.at.saturating_sub(at) + at.saturating_sub(mark.end.unwrap_or(at))
    };
    let found = before.iter().rfind(is_wanted).into_iter().chain(after.iter().find(is_wanted));
    found.copied().min_by_key(distance)
}

fn step(index: &Index, rows: &[u32], from: MarkId, way: &str) -> Result<Option<MarkId>> {
    let (mark, marks_of) = (index.mark(from), |&row: &u32| &index.rows[row as usize].marks[..]);
    let after = |marks: &[MarkId]| marks.get(marks.partition_point(|&id| id <= from)).copied();
    let before = |marks: &[MarkId]| marks[..marks.partition_point(|&id| id < from)].last().copied();
    let (above, below) = rows.split_at(rows.iter().position(|&row| row == mark.row).unwrap_or(0));
    let level = |row: &u32| nearest(index, marks_of(row), mark.at, &[]);
    Ok(match way {
        "right" => after(marks_of(&mark.row)),
        "left" => before(marks_of(&mark.row)),
        "up" => above.iter().rev().find_map(level),
        "down" => below.iter().filter(|&&row| row != mark.row).find_map(level),
        "next" => rows.iter().map(marks_of).filter_map(after).min(),
        "previous" => rows.iter().map(marks_of).filter_map(before).max(),
        "first" => rows.iter().filter_map(|row| marks_of(row).first().copied()).min(),
        "last" => rows.iter().filter_map(|row| marks_of(row).last().copied()).max(),
        _ => return Err(Failure::Usage(format!("there is no step \"{way}\""))),
    })
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let (index, speaker) = (&recording.index, params.text("speaker_id"));
    let rows = timeline::rows(index, params);
    let found = match (describe::chosen_mark(index, params)?, params.text("step")) {
        (Some(from), Some(way)) => step(index, &rows, from, way)?,
        (Some(id), None) => Some(id),
        (None, _) => {
            let (at, kinds) = (params.time("at")?.unwrap_or(0), Vec::from_iter(params.all("kind")));
            let is_theirs = |row: &&crate::inspect::index::Row| {
                speaker.is_none_or(|id| row.speaker_id.is_some_and(|it| it.to_string() == id))
            };
            let rows = rows.iter().map(|&row| &index.rows[row as usize]).filter(is_theirs);
            let mut each =
                Vec::from_iter(rows.filter_map(|row| nearest(index, &row.marks, at, &kinds)));
            each.sort_unstable();
            nearest(index, &each, at, &[])
        }
    };
    Ok(found.map_or(Value::Null, |id| {
        let position = rows.iter().position(|&row| row == index.mark(id).row);
        json!({"mark": describe::mark(recording, id), "position": position})
    }))
}
