//! Each actor's stacks and last transitions, at one moment.

use super::Request;
use crate::Result;
use crate::event::Seconds;
use sayso_agents::actions::{Frame, LoggedActor, Status};
use serde_json::{Value, json};
use std::collections::HashMap;

const MOST_ACTORS: usize = 50;

fn frame(it: &Frame) -> Value {
    let status = match it.status {
        Status::Waiting => "waiting",
        Status::Running => "running",
        Status::Suspended => "suspended",
    };
    json!({"action": &*it.action, "level": it.level, "status": status, "since": Seconds(it.since)})
}

fn actor(name: &str, it: &LoggedActor) -> Value {
    let behaviours = it.behaviours.iter().map(|(name, frames)| {
        json!({"name": &**name, "frames": Value::from_iter(frames.iter().map(frame))})
    });
    let history = it.history.iter().rev();
    let history = history.map(|it| json!({"clock": Seconds(it.time), "text": it.to_string()}));
    json!({
        "name": name,
        "id": it.id.to_string(),
        "behaviours": Value::from_iter(behaviours),
        "history": Value::from_iter(history),
    })
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let (index, tracks) = (&recording.index, &recording.actions);
    let at = params.time("at")?.unwrap_or(index.end).min(index.end);
    let wanted = params.text("actor").unwrap_or_default().to_lowercase();
    let names: HashMap<_, _> = index.rows.iter().map(|it| (it.speaker_id, &*it.name)).collect();
    let reader = tracks.at(at)?;
    let mut found = (reader.actors())
        .map(|it| (names.get(&Some(it.id)).copied().unwrap_or_default(), it))
        .filter(|(name, it)| name.to_lowercase().contains(&wanted) || it.id.to_string() == wanted);
    let actors = Value::from_iter(found.by_ref().take(MOST_ACTORS).map(|it| actor(it.0, it.1)));
    let [before, after] = tracks.around(at).map(|time| time.map(Seconds));
    Ok(json!({
        "has_actions": !tracks.is_empty(),
        "at": Seconds(at),
        "clock": Seconds(index.clock(at)),
        "before": before,
        "after": after,
        "actors": actors,
        "more_actors": found.count(),
    }))
}
