//! What is heard most, what meets silence most, and what is never heard.

use super::{Request, describe};
use crate::Result;
use crate::event::Seconds;
use crate::inspect::catalog::Line;
use serde_json::{Value, json};
use std::cmp::Reverse;

const MOST_LISTED: usize = 100;

pub fn answer(&Request { recording, .. }: &Request<'_>) -> Result<Value> {
    let (index, lines) = (&recording.index, &recording.catalog().lines.all);
    let (mut heard, unheard): (Vec<_>, Vec<_>) =
        lines.iter().partition(|it| index.lines.contains_key(&it.id));
    heard.sort_by_cached_key(|it| Reverse(describe::times_heard(index, it)));
    let with_gap = |line: &&Line| {
        let marks = &index.lines[&line.id];
        let gap = marks.windows(2).map(|it| index.mark(it[1]).at - index.mark(it[0]).at).min();
        let mut json = describe::line(recording, line);
        json["shortest_gap"] = json!(gap.map(Seconds));
        json
    };
    let mut concepts = Vec::from_iter(index.concepts.iter().filter(|it| it.queries > 0));
    concepts.sort_by_key(|it| Reverse(it.queries));
    let concepts = concepts.iter().take(MOST_LISTED).map(|it| {
        json!({"concept": it.name, "queries": it.queries, "silences": it.silences, "lines": it.lines})
    });
    Ok(json!({
        "line_count": lines.len(),
        "heard_count": heard.len(),
        "heard": Value::from_iter(heard.iter().take(MOST_LISTED).map(with_gap)),
        "unheard": Value::from_iter(unheard.iter().take(MOST_LISTED).map(|it| describe::line(recording, it))),
        "concepts": Value::from_iter(concepts),
    }))
}
