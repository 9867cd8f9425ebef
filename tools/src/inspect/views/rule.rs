//! One rule, or one line of it: when it was heard, and what stood in its way.

use super::{Request, describe};
use crate::inspect::index::Index;
use crate::logs::tally::Strides;
use crate::logs::{Log, Subject};
use crate::{Failure, Result};
use serde_json::{Value, json};

/// Explaining a query scores every rule. Of a concept that is raised more often, a sample is taken.
const MOST_EXAMINED: usize = 2000;
/// How long each list may be.
const MOST_LISTED: usize = 30;

fn strides(index: &Index) -> Strides {
    let often = index.concepts.iter().filter(|it| it.queries > MOST_EXAMINED);
    often.map(|it| (it.name.to_ascii_lowercase(), it.queries.div_ceil(MOST_EXAMINED))).collect()
}

pub fn answer(&Request { inspector, recording, params }: &Request<'_>) -> Result<Value> {
    let (catalog, index) = (recording.catalog(), &recording.index);
    let name = params.text("rule").unwrap_or_default();
    let rule = catalog.rules.all.iter().find(|it| it.name.eq_ignore_ascii_case(name));
    let rule = rule.ok_or_else(|| Failure::new(format_args!("no rule is called \"{name}\"")))?;
    let lines = catalog.lines_of(rule);
    let line =
        params.text("line").and_then(|name| lines.iter().copied().find(|it| it.name == name));

    let log = Log {
        path: inspector.input.path(),
        bytes: &recording.log,
        databases: &recording.databases,
        workspace: &*inspector.sources.workspace,
    };
    let subject = Subject { rule: &rule.name, line: line.map(|it| &*it.name) };
    let (tally, _) = log.count_obstacles(subject, strides(index), false, &mut |_, _| Ok(()));
    let obstacles = tally.obstacles.iter().take(MOST_LISTED).map(|it| {
        let mut json = json!(it);
        json["mark"] = json!(it.moment.and_then(|number| index.query_marks.get(number - 1)));
        json
    });

    let asked_about = line.map_or(lines.clone(), |line| vec![line]);
    let marks = asked_about.iter().filter_map(|it| index.lines.get(&it.id)).flatten().copied();
    let mut marks =
        Vec::from_iter(marks.filter(|&id| line.is_some() || index.mark(id).rule == rule.id));
    marks.sort_unstable();
    let sharers = line.map(|it| catalog.rules_of(it)).unwrap_or_default().into_iter();
    let sharers = sharers.filter(|it| it.id != rule.id).take(MOST_LISTED).map(|it| &*it.name);
    let brief = |it: &&crate::inspect::catalog::Line| json!({"line": it.name, "text": describe::words_of(it), "heard": describe::times_heard(index, it)});
    Ok(json!({
        "rule": rule.name,
        "location": rule.location,
        "concepts": rule.concepts,
        "line": line.map(|it| describe::line(recording, it)),
        "other_rules": Value::from_iter(sharers),
        "summary": tally.summary(),
        "asked": tally.asked,
        "examined": tally.examined,
        "obstacles": Value::from_iter(obstacles),
        "unsaid": tally.unsaid,
        "heard": marks.len(),
        "marks": Value::from_iter(marks.iter().take(MOST_LISTED).map(|&id| describe::mark(recording, id))),
        "line_count": lines.len(),
        "lines": Value::from_iter(lines.iter().take(MOST_LISTED).map(brief)),
    }))
}
