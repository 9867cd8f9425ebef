//! The lines that the rules as they are now would say otherwise, and those that are reworded.

use super::{Request, describe};
use crate::Result;
use crate::event::Seconds;
use crate::inspect::are_same_builds;
use crate::inspect::catalog::Catalog;
use crate::inspect::changes::Said;
use serde_json::{Value, json};

const MOST_LISTED: usize = 300;

fn said(said: &Said, catalog: &Catalog) -> Value {
    let Said { line, speaker, at, mark } = said;
    json!({
        "at": Seconds(*at),
        "clock": Seconds(line.time),
        "speaker": speaker,
        "speaker_id": line.speaker_id.to_string(),
        "rule": line.rule,
        "text": catalog.lines.get(line.line_id).map_or(&*line.line, describe::words_of),
        "mark": mark,
    })
}

pub fn answer(&Request { inspector, recording, .. }: &Request<'_>) -> Result<Value> {
    let (changes, now) = (&recording.changes, recording.catalog());
    let is_edited = !are_same_builds(&inspector.first_databases, &recording.databases);
    let first = is_edited.then(|| Catalog::of(&inspector.first_databases));
    let first = first.as_ref().unwrap_or(now);
    let differences = changes.differences().iter().take(MOST_LISTED).map(|it| {
        json!({
            "was": it.was.map(|at| said(&changes.recorded[at], first)),
            "now": it.now.map(|at| said(&changes.replayed[at], now)),
        })
    });
    let heard = now.lines.all.iter().filter(|it| recording.index.lines.contains_key(&it.id));
    let reworded = heard.filter_map(|line| {
        let old = first.lines.get(line.id).filter(|old| old.text != line.text)?;
        let mut json = describe::line(recording, line);
        json["was"] = old.text.as_str().into();
        Some(json)
    });
    Ok(json!({
        "is_edited": is_edited || !recording.edited.is_empty(),
        "count": changes.differences().len(),
        "differences": Value::from_iter(differences),
        "reworded": Value::from_iter(reworded.take(MOST_LISTED)),
    }))
}
