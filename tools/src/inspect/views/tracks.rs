//! One performance's blocks and tracks over time.

use super::Request;
use crate::Result;
use crate::event::Seconds;
use crate::inspect::stage::{Lane, Performance, Span};
use serde_json::{Value, json};

/// How many performances are listed, and how many spans a lane shows. The latest are kept.
const MOST_PERFORMANCES: usize = 500;
const MOST_SPANS: usize = 500;

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let all = &recording.stage.performances;
    let chosen =
        params.number("performance")?.filter(|&at| at < all.len()).or(all.len().checked_sub(1));
    let span = |Span { at, end, label, reason }: &Span| {
        let status = reason.map_or("running", |it| it.code());
        let label = if matches!(status, "running" | "complete") {
            label.clone()
        } else {
            format!("{label} ({status})")
        };
        json!({"at": Seconds(*at), "end": Seconds(end.unwrap_or(recording.index.end)), "status": status, "label": label})
    };
    let lane = |Lane { name, is_block, spans, .. }: &Lane| {
        let hidden = spans.len().saturating_sub(MOST_SPANS);
        json!({"name": name, "is_block": is_block, "hidden": hidden, "spans": Value::from_iter(spans[hidden..].iter().map(span))})
    };
    let entry = |(number, it): (usize, &Performance)| {
        let at = it.lanes.iter().flat_map(|lane| lane.spans.first()).map(|span| span.at).min();
        json!({"number": number, "strategy": it.strategy, "at": Seconds(at.unwrap_or(0))})
    };
    let listed = all.iter().enumerate().skip(all.len().saturating_sub(MOST_PERFORMANCES));
    Ok(json!({
        "performances": Value::from_iter(listed.map(entry)),
        "chosen": chosen,
        "lanes": Value::from_iter(chosen.iter().flat_map(|&at| &all[at].lanes).map(lane)),
    }))
}
