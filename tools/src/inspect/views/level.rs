//! The level from above, at one moment: bodies, their paths, what they see and what they say.

use super::Request;
use super::describe::{mark, row_name};
use crate::Result;
use crate::event::Seconds;
use crate::inspect::index::{Kind, Row};
use sayso::{SECOND, Time};
use sayso_agents::bodies::{Logged, Rough};
use serde_json::{Value, json};

/// How long a line stays in view after its end.
const LINGER: Time = SECOND;

fn point(&Rough(it): &Rough) -> Value {
    json!(it.map(|it| (f64::from(it) * 100.0).round() / 100.0))
}

fn points(all: &[Rough]) -> Value {
    all.iter().map(point).collect()
}

/// The outline of the mesh with the number `mesh`.
pub fn ground(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let found = params.number("mesh")?.map(|it| recording.level.mesh(it)).transpose()?;
    let Some(Logged::Mesh { areas, links }) = found.flatten() else {
        return Ok(json!({"areas": [], "links": []}));
    };
    Ok(json!({
        "areas": Value::from_iter(areas.iter().map(|it| points(it))),
        "links": Value::from_iter(links.iter().map(|it| points(&[it.0, it.1]))),
    }))
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let index = &recording.index;
    let at = params.time("at")?.unwrap_or(index.end).min(index.end);
    let Some(Logged::Picture { kinds, bodies }) = recording.level.picture_at(at)? else {
        return Ok(Value::Null);
    };
    let saying = |row: &Row| {
        let begun = &row.marks[..row.marks.partition_point(|&it| index.mark(it).at <= at)];
        let &last = begun
            .iter()
            .rfind(|&&it| index.mark(it).kind == Kind::Line && index.mark(it).start <= at)?;
        index
            .mark(last)
            .end
            .is_none_or(|end| at < end.saturating_add(LINGER))
            .then(|| mark(recording, last))
    };
    let rows: std::collections::HashMap<_, _> =
        index.rows.iter().map(|it| (it.speaker_id, it)).collect();
    let bodies = bodies.iter().map(|it| {
        let (row, Rough([radius, sight, field_of_view])) = (rows.get(&Some(it.id)), it.measures);
        json!({
            "id": it.id.to_string(),
            "name": row.map(|it| row_name(index, it)),
            "kind": kinds.get(it.kind as usize),
            "team": it.team,
            "radius": radius,
            "sight": sight,
            "field_of_view": field_of_view,
            "position": point(&it.position),
            "facing": point(&it.facing),
            "is_stuck": it.is_stuck,
            "path": points(&it.path),
            "in_sight": Value::from_iter(it.in_sight.iter().map(u64::to_string)),
            "saying": row.and_then(|it| saying(it)),
        })
    });
    Ok(json!({
        "at": Seconds(at),
        "clock": Seconds(index.clock(at)),
        "mesh": recording.level.mesh_at(at),
        "bodies": Value::from_iter(bodies),
    }))
}
